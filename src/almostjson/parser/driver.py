"""Drives one payload through the fast route, and through the search wherever that is stuck."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from almostjson.caching import cached_property
from almostjson.parser.cursor import (
    MOST_BRANCHES,
    Branch,
    Cursor,
    History,
    Wording,
    future_of,
    history_of,
    is_same_reading,
    named,
    take,
)
from almostjson.parser.fast import FastRoute
from almostjson.text.strict import skip_blank

if TYPE_CHECKING:
    from almostjson.parser.recovery import Recovery

_BEAM = 16  # a branch that is this much costlier than one that got as far is dropped

# The price of leaving the text from an offset on unread, or None if it must be read.
RestCost = Callable[[str, int], "int | None"]


class Parse:
    """`endings` are the cheapest complete readings. With none, `stuck` is where the best attempt ended.

    `slack` is how much costlier than the best a reading may be and still be wanted. `on_refusal` is shown
    the readings under way once none of them can be allowed any more. It may raise to spare the rest.
    """

    stuck: Cursor | None = None
    on_refusal: Callable[[list[Cursor]], None] | None = None

    def __init__(
        self, route: FastRoute, rest_cost: RestCost, wording: Wording, widens: bool = True, slack: int = 0
    ) -> None:
        self._route = route
        self._text = route.document.text
        # Not a method, so that the search holds no cycle, and is freed at once.
        self._finish = partial(_finish, self._text, rest_cost)
        self._wording = wording
        self._widens = widens
        self._slack = slack
        self.endings: list[Cursor] = []
        self.failures: list[int] = []
        self.history = history_of()  # of the first ending

    @cached_property
    def _recovery(self) -> Recovery:
        from almostjson.parser.recovery import Recovery  # most texts never need the search

        return Recovery(self._route, self._finish, self._wording, self._widens, self._slack)

    def run(self, pos: int, checkpoint: Branch | None = None) -> Parse:
        start = named((pos, self._route.lexers.automaton.root, (), None, None, 0))
        branches = [checkpoint or Branch(start, history_of())]
        visits: dict[object, list[int]] = {}
        root_reopened = not self._widens
        while branches:
            cursor, history, finished = branches.pop(0)
            if self.endings and cursor.cost > self.endings[0].cost + self._slack:
                break
            if not self.endings:
                self.history = history
            if finished:
                self.endings.append(cursor)
                continue
            cursor = self._route.advance(cursor, history, len(self._text))
            endings = self._finish(cursor)
            if (
                endings
                and endings[0].cost == cursor.cost
                and not (self._slack or _cut_after_comment(cursor, history))
            ):
                if self._ends_in_a_guess(cursor, history) and self._is_promising(cursor, visits):
                    branches += self._recovery.by_evidence(cursor, history)
                if not branches and not self.endings:
                    self.endings = endings
                    break
                branches += [Branch(ending, history, True) for ending in endings]
            elif self._is_promising(cursor, visits):
                if self.on_refusal and cursor.cost and not self.endings:
                    under_way = [cursor, *(branch.cursor for branch in branches)]
                    if all(map(self._recovery.is_past_saving, under_way)):
                        self.on_refusal(under_way)
                        self.on_refusal = None
                branches += self._get_past(cursor, history, branches)
                if cursor.stack is None and not root_reopened:
                    root_reopened = True
                    branches += self._with_missing_root(start)
            branches.sort(key=lambda branch: branch.cursor.cost)
            del branches[MOST_BRANCHES + self._slack :]
        return self

    def _ends_in_a_guess(self, cursor: Cursor, history: History) -> bool:
        """Whether the last token was costlier than a closer that the document shows elsewhere."""
        return bool(history) and cursor.cost - history[-1][5] > self._route.lexers.price_of_evidence

    def _is_promising(self, cursor: Cursor, visits: dict[object, list[int]]) -> bool:
        """A costlier branch that fails where another did has lost. Two of equal cost are enough for a tie."""
        costs = visits.setdefault(future_of(cursor), [])
        costs.append(cursor.cost)
        others = visits.setdefault(cursor.pos, [])
        others.append(cursor.cost)
        # Where the same fault is in every record, one that trails would be carried to the end.
        beam = 0 if others[1:] and self._recovery.is_routine(cursor.pos) else _BEAM
        if cursor.cost > min(others) + beam or len(others) > MOST_BRANCHES + self._slack:
            return False
        return cursor.cost == min(costs) and costs.count(cursor.cost) <= 2

    def _get_past(self, stuck: Cursor, history: History, others: list[Branch]) -> list[Branch]:
        self.failures.append(skip_blank(self._text, stuck.pos))
        if self.stuck is None or stuck.pos > self.stuck.pos:
            self.stuck = stuck
        found = self._recovery.get_past(stuck, history)
        if others and self._recovery.is_routine(stuck.pos):  # a twin would be carried to the end
            return [each for each in found if not any(is_same_reading(each[0], other[0]) for other in others)]
        return found

    def _with_missing_root(self, start: Cursor) -> list[Branch]:
        """That the outer bracket is missing may show long after the window has left the start."""
        origin = self._route.document.origin
        if self._recovery.reaches_back(self.failures[-1], origin):
            return []
        start = start._replace(pos=origin)
        return [
            Branch(named(cursor), history_of())
            for option in start.state.options
            if option.terminal.zero_width and option.terminal.match(self._text, origin)
            for cursor in take(self._text, start, option, origin, origin)[:1]
        ]


def _finish(text: str, rest_cost: RestCost, cursor: Cursor) -> list[Cursor]:
    pos, state, spans, stack, log, cost = cursor
    rest = rest_cost(text, pos) if state.endings and stack is None else None
    if rest is None:
        return []
    return [
        named((pos, state, spans, None, (log, move.plan, spans), cost + move.cost + rest))
        for move in state.endings
    ]


def _cut_after_comment(cursor: Cursor, history: History) -> bool:
    """Such a comment may be more of a string, and hold the closers."""
    return cursor.pos > cursor.spans[-1] and bool(history) and history[-1][5] < cursor.cost
