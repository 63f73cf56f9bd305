"""One way to read one stretch of text."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from almostjson.errors import RepairError
from almostjson.grammar.names import RuleId
from almostjson.text.edits import Edit


class Reading:
    """A value with the edits within `start:end` that give it, or the `error` that refuses it."""

    # Defaults on the class, since most readings never set them.
    strict = ""  # the text with its edits
    error: RepairError | None = None
    stuck: RepairError | None = None  # where no rule could go on; `end` is then only a guess
    failures: Sequence[int] = ()  # where the fast route had to search
    rivals: Sequence[Reading] = ()  # as cheap, with other values
    costlier: Callable[[], list[Reading]] | None = None  # works out all plausible readings, cheapest first

    def __init__(self, start: int, end: int, value: Any = None, *, cost: int = 0, stop: int = 0) -> None:
        self.start = start
        self.end = end
        self.value = value
        self.cost = cost
        self.stop = stop or end  # after any comments that follow the value
        self.edits: list[Edit] = []
        self.margins: list[Edit] = []  # the edits of comments before and after the value

    def take_edits(self, edits: list[Edit]) -> None:
        first, last = 0, len(edits)
        while first < last and edits[first].start < self.start:
            first += 1
        while last > first and edits[last - 1].start >= self.end and not edits[last - 1].replacement.strip():
            last -= 1
        if last > first and edits[last - 1].rule.id == edits[-1].rule.id == RuleId.CUT_OFF:
            # With the half comment that the cut falls in.
            last, self.end = len(edits), max(self.end, edits[-1].end)
        self.margins = edits[:first] + edits[last:]
        self.edits = edits[first:last] if self.margins else edits


def no_cost(text: str, pos: int) -> int:
    """The price of the text after a reading, where any may follow."""
    return 0
