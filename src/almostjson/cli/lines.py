"""Where the lines of a log end, and which of them are only part of a value."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from almostjson.text.strict import OPEN_STRING

_MOST_HELD = 200  # lines, while it is not yet known whether they belong together


class Line(NamedTuple):
    number: int
    text: str  # with its line end
    part_of: int | None = None  # if a value is spread over several lines: the number of the first

    @property
    def continues(self) -> bool:
        return self.part_of not in (None, self.number)


def lines_of(pieces: Iterable[str]) -> Iterator[Line]:
    """`pieces` end in LF, CR LF or a lone CR."""
    lines = (Line(number, text) for number, text in enumerate(_joined(pieces), 1))
    return _marking_spread_strings(_marking_spread_values(lines))


def _joined(pieces: Iterable[str]) -> Iterator[str]:
    """A lone CR ends a line only between two records. Within one, it is white space."""
    run: list[str] = []
    for piece in pieces:
        if not run and piece.endswith("\n"):
            yield piece
            continue
        run.append(piece)
        if piece.endswith("\n") or len(run) == _MOST_HELD:
            yield from _one_or_several(run)
            run = []
    yield from _one_or_several(run) if run else ()


def _one_or_several(run: list[str]) -> list[str]:
    first, *others = [piece for piece in run if piece.strip()] or [""]
    whole = "".join(run)
    if others and _depth(first) <= 0:
        return run
    return [whole] if whole.endswith("\n") or _depth(whole) == 0 else run


def _marking_spread_strings(lines: Iterable[Line]) -> Iterator[Line]:
    """A record with raw line breaks in a string. If the next record begins first, it was only cut off."""
    held: list[Line] = []
    depth = 0
    for line in lines:
        if line.part_of or line.text.startswith(("{", "[")) or len(held) == _MOST_HELD:
            yield from held
            held = []
        if not held and (line.part_of or line.text.rstrip().endswith(("}", "]"))):
            yield line
            continue
        text = '"' + line.text if held else line.text
        depth = _depth(text) + (depth if held else 0)
        held.append(line)
        if depth <= 0 or not _ends_in_string(text):
            is_spread = len(held) > 1 and depth == 0
            yield from (each._replace(part_of=held[0].number) for each in held) if is_spread else held
            held = []
    yield from held


def _marking_spread_values(lines: Iterable[Line]) -> Iterator[Line]:
    group: _Group | None = None
    for line in lines:
        if group and group.take(line):
            yield from group.release() if len(group.held) == _MOST_HELD else ()
        else:
            yield from group.release() if group else ()
            group = _Group(line)
    yield from group.release() if group else ()


class _Group:
    """A line and, if it leaves brackets open, the lines that seem to go on with it."""

    def __init__(self, first: Line) -> None:
        self.held = [first]
        self._first = first
        self._last_mark = first.text.rstrip()[-1:]
        self._depth: int | None = None  # worked out only if a line follows that may go on with it
        self._further_lines = 0

    def take(self, line: Line) -> bool:
        text = line.text.strip()
        goes_on = self._last_mark in "{[,:" or text[:1] in "}],:" or _indent(line) > _indent(self._first)
        if goes_on and self._depth is None:
            self._depth = _depth(self._first.text)
        if not goes_on or self._depth is None or self._depth <= 0:
            return False
        self.held.append(line)
        if text:
            self._depth += _depth(text)
            self._last_mark = text[-1]
            self._further_lines += 1
        return True

    def release(self) -> list[Line]:
        held, self.held = self.held, []
        # A record that was cut off stays open: at most one whole record fits after it, or more cut ones.
        if self._further_lines > 2 * max(self._depth or 0, 0):
            return [line._replace(part_of=self._first.number) for line in held]
        self._depth = 0
        return held


def _depth(text: str) -> int:
    """How many more brackets it opens than it closes."""
    marks = re.sub(f'{OPEN_STRING}"?', "", text)
    return marks.count("{") + marks.count("[") - marks.count("}") - marks.count("]")


def _ends_in_string(text: str) -> bool:
    return any(not string["end"] for string in re.finditer(f'{OPEN_STRING}(?P<end>")?', text))


def _indent(line: Line) -> int:
    return len(line.text) - len(line.text.lstrip(" \t"))
