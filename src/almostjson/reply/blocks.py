"""The ends of reasoning and the fences in a text, also for callers that seek something other than a value."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from almostjson.dialect import Dialect
from almostjson.reply.patterns import patterns_of
from almostjson.text.edits import Span

REASONING_END = "(?#reasoning-closer)|(?#channel)"

_FENCE = r"(?#fence)(?:[ \t]*(?P<label>(?#label)[\w+-]*|[A-Za-z][\w+#.-]*(?=[ \t]*[\r\n])))?"


class Fence(NamedTuple):
    span: Span  # with its markers; one that is never closed runs to the end of the text
    content: Span
    label: str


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
