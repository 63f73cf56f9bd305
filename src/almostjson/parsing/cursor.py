"""A place in a reading. Cursors are immutable and share their past, so going back costs nothing."""

from __future__ import annotations

from typing import Any, TypeAlias

from almostjson.automaton.guards import Place
from almostjson.automaton.plans import Plan, Spans
from almostjson.automaton.states import CLOSED, Option, State
from almostjson.text.edits import Bundle
from almostjson.text.strict import skip_blank

# Plain tuples, since one is made for every token. Any stands for the rest of the chain.
Stack: TypeAlias = "tuple[State, Spans, Any, int, int] | None"  # state, spans, outer stack, depth, shape
Log: TypeAlias = "tuple[Any, Plan | Bundle, Spans] | None"  # earlier log, what to do, and on which spans
Cursor: TypeAlias = "tuple[int, State, Spans, Stack, Log, int]"  # pos, state, spans, stack, log, cost


def push(state: State, spans: Spans, stack: Stack) -> Stack:
    if stack is None:
        return state, spans, None, 1, id(state)
    return state, spans, stack, stack[3] + 1, hash((id(state), stack[4]))


def depth_of(stack: Stack) -> int:
    return stack[3] if stack else 0


def future_of(cursor: Cursor) -> tuple[int, State, int]:
    """Cursors that agree on this can go on in the same ways."""
    return cursor[0], cursor[1], cursor[3][4] if cursor[3] else 0


def place_of(text: str, origin: int, spans: Spans, stack: Stack, start: int, end: int) -> Place:
    return Place(text, origin, spans[0] if spans else start, depth_of(stack), start, end)


def take(text: str, cursor: Cursor, option: Option, start: int, end: int) -> list[Cursor]:
    """The cursors after one token, cheapest first."""
    _, state, spans, stack, log, cost = cursor
    if option.ignored:
        return [(end, state, spans, stack, (log, option.ignored, (start, end)), cost + option.cost)]
    pos = end
    if option.terminal.zero_width:
        start = end = spans[-1] if spans else skip_blank(text, pos)
    for inner in option.opens:
        cost += state.expects[CLOSED + inner.frames[0]]
        stack, state, spans = push(state, spans, stack), inner, ()
    return feed((pos, state, spans, stack, log, cost), option.terminal.name, start, end)


def feed(cursor: Cursor, name: str, start: int, end: int) -> list[Cursor]:
    pos, state, spans, stack, log, cost = cursor
    spans += (start, end)
    cursors: list[Cursor] = []
    for move in state.after(name):
        logged = (log, move.plan, spans) if move.plan else log
        if move.state:
            cursors.append(
                (pos, move.state, move.fold(spans) if move.fold else spans, stack, logged, cost + move.cost)
            )
        elif stack:
            # The outer row's price for this frame was paid when it opened.
            total = cost + move.cost - stack[0].expects[move.closes]
            cursors += feed((pos, stack[0], stack[1], stack[2], logged, total), move.closes, spans[0], end)
    return cursors


def entries_of(log: Log, since: Log = None) -> list[tuple[Plan | Bundle, Spans]]:
    entries = []
    while log is not since and log is not None:
        entries.append(log[1:])
        log = log[0]
    return entries[::-1]
