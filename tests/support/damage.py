"""A seeded generator that writes known values badly."""

import json
import random
import re

WORDS = (
    "harbour lantern copper meadow signal ticket window garden ledger bridge winter parcel engine market "
    "the a of and with before under was is not we they it 3 12 450 café naïve 서울 東京 données Привет"
).split()
KEYS = (
    "id name title note tags size owner items status price city count body meta score level path 이름".split()
)
LATEX = [
    r"\frac{a}{b}",
    r"\times",
    r"\beta",
    r"\theta",
    r"\right)",
    r"\neq",
    r"\text{cm}",
    r"\boxed{4}",
    r"\rho",
]
QUOTED = [
    'he said "{0} {1}" and left',
    '"{0}" is the word',
    'the word is "{0}"',
    'she wrote "{0}", then "{1}"',
    'pick "{0}", "{1}" or "{2}" today',
    'a 27" screen',
    'the board is 11"',
    "he is 6'2\" tall",
    '<a href="/{0}" class="{1}">{2}</a>',
    'call print("{0}", "{1}") first',
    'the input {{"{0}": 1, "{1}": "x"}} fails',
    'try ["{0}", "{1}"] instead',
    '他说"{0}"然后走了',
    '"{0}, {1}," she said. "{2}."',
    'set x = "{0}"; then y = "{1}"',
    'the sign read: "{0}: {1}"',
    'a so-called "{0}" ("{1}")',
]

# Faults that have one reading, whatever else is in the document.
UNAMBIGUOUS = (
    "trailing-comma comments single-quotes curly-quotes bare-keys python-literals missing-comma "
    "doubled-comma fullwidth invisible raw-newline latex fence prose think"
).split()
INFERRED = [
    "inner-quotes",
    "apostrophes",
    "missing-quote",
    "missing-bracket",
    "surplus-bracket",
    "missing-colon",
]


# For noise: text that means something to the grammar.
PIECES = [
    *"{}[]()\"',:\n\\“”‘’，：｛］`← a1-.…\0\u200b\u00a0\ufeff\ud800",
    *"true None NaN -1.5e3 0x1F 012 1_0 ... <think> </think> <a> /* */ r' b' {{ }} ]} set() Id(".split(),
    *r'''C:\temp "a" 'c' "} "" """ \" \n \frac \u00 \ud83d \x41'''.split(),
    *['"b": ', '{"k": ', '", "', "```json\n", "\n```", "// c\n", "# c\n", " + ", "\n  ", "word ", "\r\n"],
]


class Raw(str):
    """A string that is written with no escaping."""


def sentence(rng):
    words = rng.choices(WORDS, k=rng.randint(1, 9))
    if len(words) > 3 and rng.random() < 0.4:
        words[rng.randrange(len(words) - 1)] += rng.choice(",:.;")
    return " ".join(words)


def value(rng, depth=0):
    roll = rng.random()
    if depth == 0 or (depth < 3 and roll < 0.3):
        if rng.random() < (0.8 if depth == 0 else 0.5):
            return {key: value(rng, depth + 1) for key in rng.sample(KEYS, rng.randint(2, 5))}
        return [value(rng, depth + 1) for _ in range(rng.randint(2, 4))]
    if roll < 0.7:
        return sentence(rng)
    return rng.choice([rng.randint(-50, 9999), round(rng.uniform(0, 99), 2), True, False, None])


def slots(node):
    """Each (container, key) that holds a plain string."""
    for key, child in node.items() if isinstance(node, dict) else enumerate(node):
        if isinstance(child, (dict, list)):
            yield from slots(child)
        elif type(child) is str:
            yield node, key


def plant(rng, known, faults):
    """Puts into the value the strings that the faults need."""
    makers = {
        "inner-quotes": lambda: rng.choice(QUOTED).format(*rng.choices(WORDS[:14], k=3)),
        "apostrophes": lambda: rng.choice(["it's {}", "the dogs' {}", "rock 'n' {}", "O'Neil's {}"]).format(
            "end"
        ),
        "raw-newline": lambda: f"{sentence(rng)}\n{sentence(rng)}",
        "latex": lambda: rf"\( \alpha {rng.choice(LATEX)} x {rng.choice(LATEX)} \)",
    }
    for fault in faults:
        for _ in range(rng.choice([1, 1, 2]) if fault in makers else 0):
            if free := list(slots(known)):
                container, key = rng.choice(free)
                before, after = (sentence(rng) if rng.random() < 0.4 else "" for _ in range(2))
                container[key] = Raw(" ".join(filter(None, [before, makers[fault](), after])))


class Writer:
    def __init__(self, rng, faults):
        self.rng = rng
        self.faults = faults
        self.pretty = "missing-comma" in faults or rng.random() < 0.5

    def has(self, fault, chance=0.6):
        return fault in self.faults and self.rng.random() < chance

    def string(self, text):
        if isinstance(text, Raw):
            return f"'{text}'" if "apostrophes" in self.faults else f'"{text}"'
        if self.has("single-quotes") or "apostrophes" in self.faults:
            return f"'{text}'"
        return f"“{text}”" if self.has("curly-quotes") else json.dumps(text, ensure_ascii=False)

    def write(self, node, depth=0):
        if isinstance(node, str):
            return self.string(node)
        if not isinstance(node, (dict, list)):
            return repr(node) if self.has("python-literals", 0.9) else json.dumps(node)
        if isinstance(node, dict):
            entries = [self.key(key) + self.write(child, depth + 1) for key, child in node.items()]
        else:
            entries = [self.write(child, depth + 1) for child in node]
        opener, closer = "{}" if isinstance(node, dict) else "[]"
        inner, outer = ("\n" + "  " * level if self.pretty else "" for level in (depth + 1, depth))
        body = "".join(f"{inner}{entry}{self.after(at == len(entries))}"
                       for at, entry in enumerate(entries, 1))  # fmt: skip
        return f"{opener}{body}{outer}{closer}"

    def key(self, key):
        colon = "：" if self.has("fullwidth") else ": "
        return (
            (key if self.has("bare-keys") else self.string(key))
            + colon
            + "\u200b" * self.has("invisible", 0.3)
        )

    def after(self, last):
        if last:
            comma = "," * self.has("trailing-comma")
        elif self.has("missing-comma", 0.4):
            comma = ""
        else:
            comma = ",," if self.has("doubled-comma", 0.4) else "，" if self.has("fullwidth") else ","
        if self.has("comments", 0.3):
            remark = sentence(self.rng)
            comma += self.rng.choice([f" // {remark}", f" # {remark}"]) if self.pretty else f" /* {remark} */"
        return comma if self.pretty or last else comma + " "


def break_structure(rng, text, faults):
    """Takes away or adds one character of otherwise valid JSON."""
    for fault, pattern, replacement in (
        ("missing-quote", r'(?<=\w)"(?=,\s*"\w+":)|(?<=: )"(?=[a-z])', ""),
        ("missing-bracket", r"\](?=\s*\})|\}(?=\s*\])", ""),
        ("surplus-bracket", r"\](?=\s*\})|\}\Z", r"\g<0>\g<0>"),
        ("missing-colon", r'(?<="):(?= ["\[{])', ""),
    ):
        if fault in faults and (places := list(re.finditer(pattern, text))):
            place = rng.choice(places)
            text = text[: place.start()] + place.expand(replacement) + text[place.end() :]
    return text


def surround(rng, text, faults):
    if "fence" in faults:
        text = f"```{rng.choice(['json', 'JSON', ''])}\n{text}\n```"
    if "prose" in faults:
        before = rng.choice(["Here is the result:\n", "As [1] says, use {name}:\n\n", "결과입니다:\n"])
        text = before + text + rng.choice(["", "\nHope this helps!", '\n\nThe "name" field is optional.'])
    return f'<think>Maybe {{"draft": 1}}? No.</think>\n{text}' if "think" in faults else text


def case(rng, kind, faults):
    """A case in the format of the labelled sets. The text is never valid JSON."""
    while True:
        known = value(rng)
        plant(rng, known, faults)
        text = surround(rng, break_structure(rng, Writer(rng, faults).write(known), faults), faults)
        if "inner-quotes" in faults and '\\"' not in json.dumps(known):
            continue
        try:
            json.loads(text)
        except ValueError:
            return {"kind": kind, "input": text, "expect": "value", "value": known, "faults": faults}


def cases(seed, each):
    rng = random.Random(seed)
    for kind in UNAMBIGUOUS + INFERRED:
        yield from (case(rng, kind, [kind]) for _ in range(each))
    yield from (case(rng, "four unambiguous", rng.sample(UNAMBIGUOUS, 4)) for _ in range(each))
    yield from (
        case(rng, "inner-quotes and three more", ["inner-quotes", *rng.sample(UNAMBIGUOUS, 3)])
        for _ in range(each)
    )
