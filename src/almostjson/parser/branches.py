"""A branch is a reading under way, with enough of its past to take its last steps back."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeAlias

from almostjson.parser.cursor import BareCursor, Cursor

MOST_BRANCHES = 6
_REMEMBERED_TOKENS = 150

History: TypeAlias = "deque[BareCursor]"  # the cursor before each of the latest tokens
# What the text between two cursors comes to, so that readings that differ in nothing can be told.
Wording = Callable[[str, Cursor, Cursor], object]


class Branch(NamedTuple):
    cursor: Cursor
    history: History
    finished: bool = False


def history_of(cursors: Iterable[BareCursor] = ()) -> History:
    return deque(cursors, _REMEMBERED_TOKENS)
