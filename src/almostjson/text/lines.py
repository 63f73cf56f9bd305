"""From offsets to lines and columns."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

_BLOCK = 8192  # characters between the places that are remembered of a long text
_MOST_TEXTS = 8


class Place(NamedTuple):
    """An offset, counted from 0, with its line and column, counted from 1."""

    pos: int = 0
    line: int = 1
    column: int = 1

    def after(self, passed: str) -> Place:
        breaks = passed.count("\n")
        column = len(passed) - passed.rfind("\n") if breaks else self.column + len(passed)
        return Place(self.pos + len(passed), self.line + breaks, column)

    def plus(self, further: Place) -> Place:
        """`further` counts from this place."""
        column = further.column + (self.column - 1 if further.line == 1 else 0)
        return Place(self.pos + further.pos, self.line + further.line - 1, column)


# Many results and errors may share one long text. They are keyed by its hash, so that it is not kept alive.
_milestones: dict[tuple[int, int], list[Place]] = {}


def _milestone_before(text: str, pos: int) -> Place:
    if min(pos, len(text)) < _BLOCK:
        return Place()
    key = hash(text), len(text)
    places = _milestones.get(key)
    if places is None:
        places = [Place()]
        for start in range(0, len(text), _BLOCK):
            places.append(places[-1].after(text[start : start + _BLOCK]))
        if len(_milestones) >= _MOST_TEXTS:
            _milestones.clear()
        _milestones[key] = places
    return places[min(pos, len(text)) // _BLOCK]


def line_and_column(text: str, pos: int) -> tuple[int, int]:
    return next(lines_and_columns(text, (pos,)))


def lines_and_columns(text: str, positions: Iterable[int]) -> Iterator[tuple[int, int]]:
    """For ascending offsets, in one pass."""
    counted = None
    for pos in positions:
        if counted is None:
            counted, line, column = _milestone_before(text, pos)
            line_start = counted - column
        if breaks := text.count("\n", counted, pos):
            line += breaks
            line_start = text.rfind("\n", counted, pos)
        counted = pos
        yield line, pos - line_start
