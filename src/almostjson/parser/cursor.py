"""A place in a reading. Cursors are immutable and share their past, so going back costs nothing."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, Final, NamedTuple, TypeAlias

from almostjson.grammar.guards import Context, Input
from almostjson.grammar.plans import Plan, Spans
from almostjson.grammar.states import Option, State
from almostjson.text.edits import Bundle
from almostjson.text.strict import skip_blank

MOST_BRANCHES = 6
_REMEMBERED_TOKENS = 150

Log: TypeAlias = "tuple[Any, Plan | Bundle, Spans] | None"  # earlier log, what to do, and on which spans


# A row that waits for the frame inside it to close: its state and spans, the rows outside it, the number
# of rows, and a hash of their states.
Stack: TypeAlias = "tuple[State, Spans, Any, int, int]"
DEPTH: Final = 3
SHAPE: Final = 4


class Cursor(NamedTuple):
    pos: int
    state: State
    spans: Spans
    stack: Stack | None
    log: Log
    cost: int


# The parser makes one for every token, and a bare tuple takes a fifth of the time.
BareCursor: TypeAlias = "tuple[int, State, Spans, Stack | None, Log, int]"
named = partial(tuple.__new__, Cursor)


History: TypeAlias = "deque[BareCursor]"  # the cursor before each of the latest tokens
# What the text between two cursors comes to, so that readings that differ in nothing can be told.
Wording = Callable[[str, Cursor, Cursor], object]


class Branch(NamedTuple):
    """A reading under way, with enough of its past to take its last steps back."""

    cursor: Cursor
    history: History
    finished: bool = False


def history_of(cursors: Iterable[BareCursor] = ()) -> History:
    return deque(cursors, _REMEMBERED_TOKENS)


def push(state: State, spans: Spans, stack: Stack | None) -> Stack:
    if stack:
        return state, spans, stack, stack[DEPTH] + 1, hash((state, stack[SHAPE]))
    return state, spans, None, 1, id(state)


def depth_of(stack: Stack | None) -> int:
    return stack[DEPTH] if stack else 0


def future_of(cursor: BareCursor) -> tuple[int, State, int]:
    """Cursors that agree on this can go on in the same ways."""
    stack = cursor[3]
    return cursor[0], cursor[1], stack[SHAPE] if stack else 0


def is_same_reading(one: Cursor, other: Cursor) -> bool:
    """As when two searches went back to one place, and found the same way on."""
    if one.cost != other.cost or future_of(one) != future_of(other):
        return False
    log, others_log = one.log, other.log
    while log is not others_log:
        if not (log and others_log and log[1] is others_log[1] and log[2] == others_log[2]):
            return False
        log, others_log = log[0], others_log[0]
    return True


def place_of(document: Input, spans: Spans, stack: Stack | None, start: int, end: int) -> Context:
    return Context(document, spans[0] if spans else start, stack[DEPTH] if stack else 0, start, end)


def take(text: str, cursor: BareCursor, option: Option, start: int, end: int) -> list[BareCursor]:
    """The cursors after one token, cheapest first."""
    _, state, spans, stack, log, cost = cursor
    if option.ignored:
        return [(end, state, spans, stack, (log, option.ignored, (start, end)), cost + option.cost)]
    pos = end
    if option.zero_width:
        start = end = spans[-1] if spans else skip_blank(text, pos)
    for inner in option.opens:
        cost += state.expects[inner.closed]
        stack, state, spans = push(state, spans, stack), inner, ()
    return _feed(pos, state, spans + (start, end), stack, log, cost, option.name)  # noqa: RUF005


def _feed(
    pos: int, state: State, spans: Spans, stack: Stack | None, log: Log, cost: int, name: str
) -> list[BareCursor]:
    """`spans` end with those of the token."""
    cursors: list[BareCursor] = []
    for price, plan, next_state, fold, closes, _ in state.moves.get(name) or state.work_out(name):
        logged = (log, plan, spans) if plan else log
        if next_state:
            cursors.append((pos, next_state, fold(spans) if fold else spans, stack, logged, cost + price))
        elif stack:
            outer, before, rest, _, _ = stack
            # The outer row's price for this frame was paid when it opened.
            total = cost + price - outer.expects[closes]
            cursors += _feed(pos, outer, (*before, spans[0], spans[-1]), rest, logged, total, closes)
    return cursors


def entries_of(log: Log, since: Log = None) -> list[tuple[Plan | Bundle, Spans]]:
    entries = []
    while log is not since and log is not None:
        log, plan, spans = log
        entries.append((plan, spans))
    return entries[::-1]
