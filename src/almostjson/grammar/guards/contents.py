"""Guards that ask which quotes and brackets a string has opened itself, as code and prose do."""

from __future__ import annotations

import re
from typing import NamedTuple

from almostjson.grammar.guards.place import Place, guard

# These are the marks of the string's text, whatever the dialect.
_MARKS = re.compile(r"""\\[\s\S]|'[^'\\\n]'|"{3}|\}(?:\s*,\s*\{)?|["\n{}\[\]()]""").findall
_OPENER_OF = {"}": "{", "]": "[", ")": "("}
_MOST_OPEN = 100
_LONG = 500  # characters


class _Contents(NamedTuple):
    pos: int
    quoted: bool = False  # a quote on this line waits for its partner
    brackets: str = ""  # those that are open
    raw_lines: bool = False  # line breaks are raw, so `\n` is none

    def read_to(self, text: str, end: int) -> _Contents:
        pos, quoted, brackets, raw_lines = self
        for mark in _MARKS(text, pos, end):
            if mark == '"' or mark == '\\"':
                quoted = not quoted
            elif mark == "\n":
                quoted, raw_lines = False, True
            elif mark == "\\n":
                quoted = quoted and raw_lines
            elif quoted:
                continue
            elif mark in _OPENER_OF:
                opened = brackets.rfind(_OPENER_OF[mark])
                brackets = brackets if opened < 0 else brackets[:opened]
            elif mark in "{[(":  # not `}, {`, which opens nothing unless it also closes
                brackets = brackets[-_MOST_OPEN:] + mark
        return _Contents(end, quoted, brackets, raw_lines)


def _contents(place: Place) -> _Contents:
    """A string is read once, as the places in it are asked for from left to right."""
    text, start = place.text, place.start
    known: dict[int, _Contents] = place.document.remembered.setdefault((_contents, place.frame), {})
    if start not in known:
        earlier = next((each for each in reversed(known.values()) if each.pos < start), None)
        known[start] = (earlier or _Contents(place.frame + 1)).read_to(text, start)
    ends_docstring = text.endswith('""', place.frame + 1, start) and (
        text[start - 3] not in '"= (' or text.endswith("  ", 0, start - 2)
    )
    return known[start]._replace(quoted=True) if ends_docstring else known[start]


@guard
def all_closed(place: Place) -> bool:
    contents = _contents(place)
    return not (contents.quoted or contents.brackets)


@guard
def half_closed(place: Place) -> bool:
    """Whether a quote or a bracket is open, but not both."""
    contents = _contents(place)
    return contents.quoted != bool(contents.brackets)


@guard
def closes_quotation(place: Place) -> bool:
    return _contents(place).quoted


@guard
def within_brackets(place: Place) -> bool:
    contents = _contents(place)
    return bool(contents.brackets) and (contents.quoted or place.text[place.start - 1] in "([ ")


@guard
def within_braces(place: Place) -> bool:
    return _contents(place).brackets.endswith("{")


@guard
def own_closer_follows(place: Place) -> bool:
    closer = place.match(r"(?#comma)?\s*(.)", place.end)
    return closer is not None and _OPENER_OF.get(closer[1], '"') in _contents(place).brackets


@guard
def after_late_quotation(place: Place) -> bool:
    """Whether the string is long already, and its last quote closed a quotation on this line."""
    quote = place.text.rfind('"', max(place.frame + _LONG, place.start - 4), place.start)
    return quote >= 0 and _contents(place._replace(start=quote)).quoted


_MEMBER = r"(?#comma)?\s*(?#quoted-key)\s*(?#colon)\s*(?:(?#opening-quote)|(?#opener)|[-0-9]|(?#literal))"


@guard
def leaves_member(place: Place) -> bool:
    """False at a well-formed member if the string has had just one bare quote, which is then its end."""
    if not place.match(_MEMBER, place.start):
        return True
    content = place.so_far
    return content.count('"') - content.count('\\"') != 1 or bool(_contents(place).brackets)


_ESCAPES = re.compile(r'\\"|\\n(?![a-z])')
_UNESCAPED = re.compile(r'[^\\]"|\n|.\\[^"/bfnrtu]|\A[A-Za-z]:\\')


@guard
def escaped_throughout(place: Place) -> bool:
    """Whether the string so far has escapes and no fault, and none of its quotes waits for a partner."""
    content = place.so_far.replace("\\\\", "")
    return bool(_ESCAPES.search(content)) and not (_UNESCAPED.search(content) or _contents(place).quoted)


@guard
def after_quoted_key(place: Place) -> bool:
    return place.text[max(0, place.frame - 9) : place.frame].rstrip().endswith('":')
