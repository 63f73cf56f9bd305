"""One way to read one stretch of text."""

from __future__ import annotations

from typing import Any

from almostjson.edits import Edit
from almostjson.errors import RepairError


class Reading:
    """A value with the edits within `start:end` that give it, or the `error` that refuses it."""

    __slots__ = ("complete", "cost", "edits", "end", "error", "margins", "rivals", "start", "stop", "value")

    def __init__(
        self, start: int, end: int, value: Any = None, *, cost: int = 0, stop: int = 0, complete: bool = True
    ) -> None:
        self.start = start
        self.end = end
        self.value = value
        self.cost = cost
        self.stop = stop or end  # after any comments that follow the value
        self.complete = complete  # if not, `end` is only where reading failed
        self.edits: list[Edit] = []
        self.margins: list[Edit] = []  # the edits of comments before and after the value
        self.error: RepairError | None = None
        self.rivals: list[Reading] = []  # as cheap, with other values

    def take_edits(self, edits: list[Edit]) -> None:
        first, last = 0, len(edits)
        while first < last and edits[first][0] < self.start:
            first += 1
        while last > first and edits[last - 1][1] > self.end:
            last -= 1
        self.margins = edits[:first] + edits[last:]
        self.edits = edits[first:last] if self.margins else edits
