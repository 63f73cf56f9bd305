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
    return _marking_spread_values(Line(number, text) for number, text in enumerate(_joined(pieces), 1))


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
    if others and _depth(_skeleton(first)) <= 0:
        return run
    return [whole] if whole.endswith("\n") or _depth(_skeleton(whole)) == 0 else run


def _marking_spread_values(lines: Iterable[Line]) -> Iterator[Line]:
    value: _OpenValue | None = None
    for line in lines:
        if value and value.take(line):
            if value.depth <= 0 or len(value.held) == _MOST_HELD:
                yield from value.release()
                value = value if value.depth > 0 and value.is_spread else None
            continue
        if value:
            yield from value.release()
        value = _OpenValue.begun_by(line)
        if value is None:
            yield line
    if value:
        yield from value.release()


class _OpenValue:
    """A line that leaves brackets open, and those that seem to go on with it."""

    def __init__(self, first: Line, skeleton: str) -> None:
        self.depth = _depth(skeleton)
        self.held = [first]
        self._first = first
        self._last_mark = skeleton[-1]
        self._further_lines = 0

    @classmethod
    def begun_by(cls, line: Line) -> _OpenValue | None:
        text = line.text
        # Counting is far quicker than telling strings apart, and settles nearly every line.
        if _depth(text) == 0 and "," not in text[-3:]:
            return None
        skeleton = _skeleton(text)
        return cls(line, skeleton) if _depth(skeleton) > 0 else None

    @property
    def is_spread(self) -> bool:
        """A record that was cut off is never closed: at most one more fits after it, or more cut ones."""
        return 2 * max(self.depth, 0) < self._further_lines

    def take(self, line: Line) -> bool:
        if skeleton := _skeleton(line.text):
            punctuated = self._last_mark in "{[,:" or skeleton[0] in "}],:"
            if not (punctuated or _indent(line) > _indent(self._first)):
                return False
            self.depth += _depth(skeleton)
            self._last_mark = skeleton[-1]
            self._further_lines += 1
        self.held.append(line)
        return True

    def release(self) -> list[Line]:
        held, self.held = self.held, []
        return [line._replace(part_of=self._first.number) for line in held] if self.is_spread else held


def _skeleton(text: str) -> str:
    """With each string, closed or not, as one quote."""
    return re.sub(f'{OPEN_STRING}"?', '"', text).strip()


def _depth(text: str) -> int:
    return text.count("{") + text.count("[") - text.count("}") - text.count("]")


def _indent(line: Line) -> int:
    return len(line.text) - len(line.text.lstrip(" \t"))
