"""The reasoning and the fences in a text, for callers that look for something other than one value."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from almostjson.dialect import Dialect
from almostjson.payload.patterns import patterns_of
from almostjson.text.edits import Span

REASONING_END = "(?#reasoning-closer)|(?#channel)"

# A marker in a string that is plainly an argument or an entry is text.
_STRING_ENTRY = (
    r"(?:=|(?#colon)|(?#comma)|(?#opener))[ \t]*"
    r'(?:"(?:[^"\\\n]|\\.)*"|(?#quoted-line))'
    r"(?=\s*(?:(?#comma)|(?#closer)|(?#call-closer)))"
)
_REASONING = f"(?P<opener>(?#reasoning-opener))|(?P<closer>(?#reasoning-closer))|{_STRING_ENTRY}"
_FENCE = r"(?#fence)(?:[ \t]*(?P<label>(?#label)[\w+-]*|[A-Za-z][\w+#.-]*(?=[ \t]*[\r\n])))?"


class Fence(NamedTuple):
    span: Span  # with its markers; one that is never closed runs to the end of the text
    content: Span
    label: str


def reasoning_spans(text: str, dialect: Dialect) -> list[Span]:
    """Each closed block of reasoning with its markers, in order. One with no opener starts at 0."""
    patterns = patterns_of(dialect)
    spans: list[Span] = []
    pos = 0 if patterns["(?#reasoning)"].search(text) else len(text)
    while found := patterns[_REASONING].search(text, pos):
        pos = found.end()
        if found["closer"]:
            spans = [(0, pos)]
        elif found["opener"]:
            closer = patterns[REASONING_END].search(text, pos)
            if closer is None:
                break
            pos = closer.end()
            spans.append((found.start(), pos))
    return spans


def fences(text: str, dialect: Dialect) -> Iterator[Fence]:
    """Each fenced block, in order. A marker within a line closes none unless it ends that line."""
    opening = None
    for mark in patterns_of(dialect)[_FENCE].finditer(text):
        if opening is None:
            opening = mark
        elif text[mark.start() - 1] == "\n" or text[mark.end() : mark.end() + 1] in "\r\n":
            end = mark.start() if mark["label"] else mark.end()
            yield Fence((opening.start(), end), (opening.end(), mark.start()), opening["label"] or "")
            opening = mark if mark["label"] else None
    if opening:
        yield Fence((opening.start(), len(text)), (opening.end(), len(text)), opening["label"] or "")
