"""A place in a reading. Cursors are immutable and share their past, so going back costs nothing."""

from __future__ import annotations

from functools import partial
from typing import Any, NamedTuple, TypeAlias

from almostjson.grammar.guards import Context, Input
from almostjson.grammar.plans import Plan, Spans
from almostjson.grammar.states import CLOSED, Option, State
from almostjson.text.edits import Bundle
from almostjson.text.strict import skip_blank

Log: TypeAlias = "tuple[Any, Plan | Bundle, Spans] | None"  # earlier log, what to do, and on which spans


class Stack(NamedTuple):
    """A row that waits for the frame inside it to close."""

    state: State
    spans: Spans
    outer: Stack | None
    depth: int
    shape: int  # a hash of the states from here outwards


class Cursor(NamedTuple):
    pos: int
    state: State
    spans: Spans
    stack: Stack | None
    log: Log
    cost: int


# The fast route makes one for every token, and a bare tuple takes a fifth of the time.
BareCursor: TypeAlias = "tuple[int, State, Spans, Stack | None, Log, int]"
named = partial(tuple.__new__, Cursor)


def push(state: State, spans: Spans, stack: Stack | None) -> Stack:
    depth, shape = (stack.depth, stack.shape) if stack else (0, 0)
    return tuple.__new__(Stack, (state, spans, stack, depth + 1, hash((id(state), shape))))


def depth_of(stack: Stack | None) -> int:
    return stack.depth if stack else 0


def future_of(cursor: Cursor) -> tuple[int, State, int]:
    """Cursors that agree on this can go on in the same ways."""
    return cursor.pos, cursor.state, cursor.stack.shape if cursor.stack else 0


def place_of(document: Input, spans: Spans, stack: Stack | None, start: int, end: int) -> Context:
    return tuple.__new__(Context, (document, spans[0] if spans else start, depth_of(stack), start, end))


def take(text: str, cursor: Cursor, option: Option, start: int, end: int) -> list[Cursor]:
    """The cursors after one token, cheapest first."""
    _, state, spans, stack, log, cost = cursor
    if option.ignored:
        return [named((end, state, spans, stack, (log, option.ignored, (start, end)), cost + option.cost))]
    pos = end
    if option.terminal.zero_width:
        start = end = spans[-1] if spans else skip_blank(text, pos)
    for inner in option.opens:
        cost += state.expects[CLOSED + inner.frames[0]]
        stack, state, spans = push(state, spans, stack), inner, ()
    return _feed(pos, state, (*spans, start, end), stack, log, cost, option.terminal.name)


def _feed(
    pos: int, state: State, spans: Spans, stack: Stack | None, log: Log, cost: int, name: str
) -> list[Cursor]:
    """`spans` end with those of the token."""
    cursors: list[Cursor] = []
    for price, plan, next_state, fold, closes, _ in state.moves.get(name) or state.after(name):
        logged = (log, plan, spans) if plan else log
        if next_state:
            cursors.append(
                named((pos, next_state, fold(spans) if fold else spans, stack, logged, cost + price))
            )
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
