"""A seeded generator of writers' habits: real text, in one layout, with one fault made once or throughout."""

import json
import pprint
import random
import re
from dataclasses import dataclass

from tests.support import real_text
from tests.support.hard_damage import DEVELOPMENT, KEYS, left_raw

_KEYS = [*KEYS, "type", "label", "first name", "content-type", "createdAt", "max_size", "description"]
_SETTINGS = ["{}", "{}", "{}\n", "```json\n{}\n```", "Here it is:\n\n{}\n\nTell me if it needs more."]
_REMARKS = ["change this", "optional", "in seconds, not ms", "see the docs (v2)", "don't edit", 'or "none"']


@dataclass
class Token:
    kind: str  # key, string, number, literal, blank, or the mark itself
    text: str
    parent: str = ""  # the opener of the container that it stands in
    ends_line: bool = False
    is_last: bool = False  # of its container's entries


def _leaf(rng, strings, kind):
    if kind == "number":
        return rng.choice([rng.randint(0, 9999), round(rng.uniform(-99, 99), 2)])
    if kind == "literal":
        return rng.choice([True, False, None])
    return rng.choice(strings[kind])


def _shape(rng, strings, depth=0):
    """A function that makes values of one shape, so that records have siblings."""
    roll = rng.random()
    if depth and (depth > 2 or roll < 0.65):
        kind = rng.choice([*strings, "field", "number", "number", "literal"])
        return lambda: _leaf(rng, strings, kind)
    if rng.random() < 0.6:
        fields = {key: _shape(rng, strings, depth + 1) for key in rng.sample(_KEYS, rng.randint(1, 4))}
        return lambda: {key: make() for key, make in fields.items()}
    item = _shape(rng, strings, depth + rng.choice([0, 0, 1]) if depth < 1 else depth + 1)
    count = rng.randint(2, 3)
    return lambda: [item() for _ in range(count)]


def value(rng, half):
    documents = real_text.documents(half)
    while True:
        known = (
            rng.choice(documents)
            if documents and rng.random() < 0.25
            else _shape(rng, real_text.strings(half))()
        )
        if len(json.dumps(known)) < 2500:
            return known


def _is_flat(node):
    return not any(
        isinstance(child, dict | list) for child in (node.values() if isinstance(node, dict) else node)
    )


# The indent, the space after a comma or colon, and which containers stay on one line.
LAYOUTS = {
    "compact": ("", "", lambda node, depth: True),
    "spaced": ("", " ", lambda node, depth: True),
    "two spaces": ("  ", " ", lambda node, depth: not node),
    "four spaces": ("    ", " ", lambda node, depth: not node),
    "tabs": ("\t", " ", lambda node, depth: not node),
    "flat ones inline": ("  ", " ", lambda node, depth: depth and _is_flat(node)),
    "an entry a line": ("  ", " ", lambda node, depth: depth),
}


def tokens(node, layout, depth=0, parent=""):
    indent, space, is_inline = layout
    if not isinstance(node, dict | list):
        kind = {str: "string", int: "number", float: "number"}.get(type(node), "literal")
        return [Token(kind, json.dumps(node, ensure_ascii=False), parent)]
    opener, closer = "{}" if isinstance(node, dict) else "[]"
    inner, outer = ("" if is_inline(node, depth) else "\n" + indent * level for level in (depth + 1, depth))
    found = [Token(opener, opener, parent), Token("blank", inner)]
    for at, entry in enumerate(node, 1):
        if opener == "{":
            found += [
                Token("key", json.dumps(entry, ensure_ascii=False)),
                Token(":", ":"),
                Token("blank", space),
            ]
        found += tokens(node[entry] if opener == "{" else entry, layout, depth + 1, opener)
        if at < len(node):
            found += [Token(",", ",", opener, bool(inner)), Token("blank", inner or space)]
        else:
            found[-1].is_last = True
    return [*found, Token("blank", outer), Token(closer, closer, parent)]


def _single_quoted(token):
    return "'" + token.text[1:-1].replace('\\"', '"') + "'"


def _wrapped(glue):
    return lambda token: re.sub(r'(\\n|.{60}[^\\] )(?!"$)', rf'\1"{glue}"', token.text)


def _is(*kinds, **traits):
    return lambda token: token.kind in kinds and all(getattr(token, name) == traits[name] for name in traits)


def _is_name(token):
    return token.kind == "key" and token.text[1:-1].isidentifier()


# Which tokens a habit touches, and what it writes for them. These hold for the whole document.
STYLES = {
    "raw newlines": (_is("string"), lambda token: left_raw(token.text, "n")),
    "raw quotes": (_is("string"), lambda token: left_raw(token.text, '"')),
    "nothing escaped": (_is("string"), lambda token: left_raw(token.text, '"nt')),
    "raw apostrophes": (_is("string", "key"), _single_quoted),
    "curly quotes": (_is("string", "key"), lambda token: "“" + left_raw(token.text[1:-1], '"') + "”"),
    "bare keys": (_is_name, lambda token: token.text[1:-1]),
    "trailing commas": (lambda token: token.is_last, "{},"),
    "no commas at line ends": (_is(",", ends_line=True), ""),
    "adjacent strings": (_is("string", parent="{"), _wrapped("\n      ")),
    "joined strings": (_is("string"), _wrapped(" +\n      ")),
}
# These are made once, here and there, or throughout.
SLIPS = {
    "line comments": (_is(",", ends_line=True), ", // {remark}"),
    "hash comments": (_is(",", ends_line=True), ",  # {remark}"),
    "block comments": (_is(","), ", /* {remark} */"),
    "markup comments": (_is(","), ", <!-- {remark} -->"),
    "arrow notes": (_is(",", ends_line=True), ", <-- {remark}"),
    "bold keys": (_is("key"), "**{}**"),
    "no commas": (_is(","), " "),
    "full stops for commas": (_is(",", parent="{"), "."),
    "no colons": (_is(":"), " "),
    "keys not closed": (_is("key"), lambda token: token.text[:-1]),
    "keys not opened": (_is("key"), lambda token: token.text[1:]),
    "values not closed": (_is("string", parent="{", is_last=False), lambda token: token.text[:-1]),
    "quotes after numbers": (_is("number", "literal"), '{}"'),
    "parentheses after strings": (_is("string", parent="{"), "{})"),
    "records not opened": (_is("{", parent="["), ""),
    "records not closed": (_is("}", parent="["), ""),
    "records closed twice": (_is("}", parent="["), "{0}{0}"),
    "lists not closed": (_is("]", parent="{"), ""),
    "lists closed by braces": (_is("]", parent="{"), "}}"),
}
# These are made at one end of the text: a pattern, and what it becomes.
ENDS = {
    "last brace lost": (r"\}(?=\s*\}?\s*\]\Z)", ""),
    "last closer lost in a fence": (r"(?s)\A(.*\S)\s*[}\]]\Z", r"```json\n\1\n```"),
    "last closer doubled": (r"[}\]]\Z", r"\g<0>\g<0>"),
    "last closers swapped": (r"(\})(\s*)(\])\Z|(\])(\s*)(\})\Z", r"\3\2\1\6\5\4"),
    "last quote escaped": (r'(?<=[^"\\]{2})"(?=\}+\Z)', r'\\n\\"'),
    "next key only begun": (r'(?<=")(?=\}\Z)', ',"'),
    "beginning prefilled": (r'\A\{\s*"?(?=\w+")|\A\{', ""),
}
SERIALISERS = {"repr": repr, "pprint": lambda known: pprint.pformat(known, sort_dicts=False)}
KINDS = [*STYLES, *SLIPS, *ENDS, *SERIALISERS]


def written(rng, known, kind):
    if kind in SERIALISERS:
        return SERIALISERS[kind](known)
    parts = tokens(known, rng.choice(list(LAYOUTS.values())))
    if kind in ENDS:
        return re.sub(*ENDS[kind], "".join(token.text for token in parts), count=1)
    touches, write = {**STYLES, **SLIPS}[kind]
    touched = list(filter(touches, parts))
    if kind in SLIPS and touched:
        touched = rng.sample(touched, rng.choice([1, (len(touched) + 1) // 2, len(touched)]))
    for token in touched:
        token.text = (
            write(token) if callable(write) else write.format(token.text, remark=rng.choice(_REMARKS))
        )
    return "".join(token.text for token in parts)


def case(rng, half, kind):
    """A case in the format of the labelled sets. The text is never valid JSON."""
    while True:
        known = value(rng, half)
        text = written(rng, known, kind)
        try:
            json.loads(text)
        except ValueError:
            if kind == "last quote escaped":
                known = json.loads(re.sub(r'\\"(?=\}+\Z)', '"', text))
            if kind not in ENDS:
                text = rng.choice(_SETTINGS).format(text).replace("\n", rng.choice(["\n"] * 4 + ["\r\n"]))
            return {"kind": kind, "input": text, "expect": "value", "value": known}


def cases(seed, each, half=DEVELOPMENT, kinds=KINDS):
    for kind in kinds:
        rng = random.Random(f"{seed} {kind}")
        yield from (case(rng, half, kind) for _ in range(each))
