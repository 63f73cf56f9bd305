"""A seeded generator of hard damage: known values that hold awkward strings, written with faults anywhere.

Develop on `DEVELOPMENT`, and report on `HELD_OUT`. Once the misses on held-out strings have been read, move
those strings to the development file and write new ones.
"""

import json
import random
import re
from pathlib import Path

DEVELOPMENT, HELD_OUT = 0, 1
_FILES = {DEVELOPMENT: "material.txt", HELD_OUT: "material_held_out.txt"}
KEYS = "id name title note tags path content query status count body meta score text items args city".split()
LAYOUTS = {"compact": {"separators": (",", ":")}, "spaced": {}, "indented": {"indent": 2}}
MARKS = {"quote": '"', "comma": ",", "colon": ":", "bracket": "{}[]"}
RAW = {
    "nothing escaped": '"n\\',
    "raw quotes": '"',
    "raw newlines": "n",
    "raw backslashes": "\\",
}
PROSE = [
    ('Here is the "final" answer [1]:\n', '\nThe "id" field (see {above}) is optional.'),
    ("Using the template {name}, I get ", ". Tell me if [anything] is off."),
    ('You asked for "JSON", so:\n```json\n', '\n```\nNote that items[0] is "first".'),
    ("[Step 2] The result:\n\n", "\n\nThat's all; it's \"done\" :]"),
]
_ESCAPE = re.compile(r"\\(.)")
_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')


def material(half):
    """The strings of one half, by kind."""
    text = Path(__file__).with_name(_FILES[half]).read_text(encoding="utf-8")
    listed = (section.splitlines() for section in re.split(r"(?m)^== ", text)[1:])
    return {kind: [line.replace("⏎", "\n") for line in lines] for kind, *lines in listed}


def value(rng, strings, depth=0):
    roll = rng.random()
    if depth == 0 or (depth < 3 and roll < 0.28):
        shape = rng.random()
        if shape < 0.2:
            keys = rng.sample(KEYS, rng.randint(2, 3))
            return [{key: value(rng, strings, 3) for key in keys} for _ in range(rng.randint(2, 3))]
        if shape < (0.9 if depth == 0 else 0.6):
            return {key: value(rng, strings, depth + 1) for key in rng.sample(KEYS, rng.randint(2, 4))}
        return [value(rng, strings, depth + 1) for _ in range(rng.randint(2, 4))]
    if roll < 0.8:
        return rng.choice(strings["plain" if rng.random() < 0.45 else rng.choice(list(strings))])
    return rng.choice([rng.randint(0, 999), round(rng.uniform(0, 99), 2), True, False, None])


def left_raw(text, letters):
    """Undoes the escapes of these letters."""
    return _ESCAPE.sub(lambda found: json.loads(f'"{found[0]}"') if found[1] in letters else found[0], text)


def structure(text):
    """The text with the inside of each string blanked."""
    return _STRING.sub(lambda string: f'"{"_" * (len(string[0]) - 2)}"', text)


def one_raw_quote(rng, text):
    places = [found.start() for found in _ESCAPE.finditer(text) if found[1] == '"']
    return [(rng.choice(places), 1, "")] if places else []


def deleted(mark):
    def fault(rng, text):
        places = [at for at, character in enumerate(structure(text)) if character in MARKS[mark]]
        return [(rng.choice(places), 1, "")] if places else []

    return fault


def inserted(mark):
    def fault(rng, text):
        """Between tokens: within a string it would be text, and the value would be another."""
        tokens = re.finditer(r'"_*"|[-\w.]+|\S', structure(text))
        return [(rng.choice([token.end() for token in tokens]), 0, rng.choice(MARKS[mark]))]

    return fault


FAULTS = {
    "one raw quote": one_raw_quote,
    **{f"{mark} deleted": deleted(mark) for mark in MARKS},
    **{f"{mark} inserted": inserted(mark) for mark in MARKS},
}
KINDS = [*RAW, *FAULTS, "two faults", "prose around"]


def damaged(rng, text, kind):
    if kind in RAW:
        return left_raw(text, RAW[kind])
    if kind == "prose around":
        before, after = rng.choice(PROSE)
        return (
            before + (damaged(rng, text, rng.choice([*RAW, *FAULTS])) if rng.random() < 0.5 else text) + after
        )
    first, second = rng.sample([*RAW, *FAULTS], 2) if kind == "two faults" else (kind, None)
    changes = [change for name in (first, second) if name in FAULTS for change in FAULTS[name](rng, text)]
    for at, length, new in sorted(changes, reverse=True):
        text = text[:at] + new + text[at + length :]
    return left_raw(text, RAW.get(first, "") + RAW.get(second, ""))


def case(rng, strings, kind):
    """A case in the format of the labelled sets. The text is never valid JSON."""
    while True:
        known = value(rng, strings)
        text = damaged(rng, json.dumps(known, ensure_ascii=False, **rng.choice(list(LAYOUTS.values()))), kind)
        try:
            json.loads(text)
        except ValueError:
            return {"kind": kind, "input": text, "expect": "value", "value": known}


def cases(seed, each, half=DEVELOPMENT):
    rng, strings = random.Random(seed), material(half)
    return [case(rng, strings, kind) for kind in KINDS for _ in range(each)]
