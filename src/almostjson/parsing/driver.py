"""Drives one payload through the fast route, and through the search wherever that is stuck."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from typing import NamedTuple

from almostjson.automaton.guards import Document
from almostjson.limits import Budget
from almostjson.parsing.cursor import BareCursor, Cursor, future_of, named, take
from almostjson.parsing.fast import advance
from almostjson.parsing.indentation import close_at_dedents, looks_finished
from almostjson.parsing.lexer import Lexers
from almostjson.parsing.respelling import Respeller
from almostjson.parsing.search import Outcome, Search, Window
from almostjson.parsing.skim import Skimmer
from almostjson.text.strict import skip_blank

_HISTORY = 150  # tokens
_BACK = 200  # characters before the failure where its cause may lie
_AHEAD = 160  # characters after it that a reading must survive
_NARROW_CEILING = 6  # the price of a string that holds plain quotations and an inch mark
_DENSE_CEILING = 13  # of one with any single quote in it
_MANY = 20  # wide searches, after which the damage counts as dense
_MARGIN = 3
_MOST_BRANCHES = 6
_UNBOUNDED = 1 << 30

# The price of leaving the text from an offset on unread, or None if it must be read.
RestCost = Callable[[str, int], "int | None"]


class _Branch(NamedTuple):
    cursor: Cursor
    history: deque[BareCursor]
    finished: bool = False


class Parse:
    """`endings` are the cheapest complete readings. With none, `stuck` is where the best attempt ended."""

    def __init__(
        self,
        document: Document,
        lexers: Lexers,
        budget: Budget,
        rest_cost: RestCost,
        same_text: Callable[[Cursor, Cursor, Cursor], bool],
        *,
        respeller: Respeller | None,
        widens: bool = True,
        slack: int = 0,
    ) -> None:
        self._document = document
        self._text = document.text
        self._origin = document.origin
        self._lexers = lexers
        self._budget = budget
        self._rest_cost = rest_cost
        self._same_text = same_text
        self._respeller = respeller  # with none, nothing is skimmed
        self._wide_searches = 0
        self._widens = widens
        self._slack = slack
        self._first_history: deque[BareCursor] = deque(maxlen=_HISTORY)
        self.endings: list[Cursor] = []
        self.failures: list[int] = []
        self.stuck: Cursor | None = None

    def run(self, pos: int, resume: Cursor | None = None) -> Parse:
        start = Cursor(pos, self._lexers.automaton.root, (), None, None, 0)
        branches = [_Branch(resume or start, self._first_history)]
        visits: dict[object, list[int]] = {}
        root_reopened = not self._widens
        while branches:
            cursor, history, finished = branches.pop(0)
            if self.endings and cursor.cost > self.endings[0].cost + self._slack:
                break
            if finished:
                self.endings.append(cursor)
                continue
            cursor = self._advance(cursor, history, len(self._text))
            endings = self._finish(cursor)
            if endings and endings[0].cost == cursor.cost and not self._slack:
                if not branches and not self.endings:
                    self.endings = self._by_indentation(start, cursor) or endings
                    break
                branches += [_Branch(ending, history, True) for ending in endings]
            elif self._is_new(cursor, visits):
                branches += self._get_past(cursor, history)
                if cursor.stack is None and not root_reopened:
                    root_reopened = True
                    branches += self._with_missing_root(start)
            branches.sort(key=lambda branch: branch.cursor.cost)
            del branches[_MOST_BRANCHES + self._slack :]
        return self

    def last_comma(self) -> Cursor | None:
        """A place to resume from when more text has come, if all before it was plain sailing."""
        for cursor in () if self.failures else map(named, reversed(self._first_history)):
            if self._lexers[cursor.state].takes_entries_of and cursor.pos == cursor.spans[-1]:
                return cursor
        return None

    def _by_indentation(self, start: Cursor, ending: Cursor) -> list[Cursor]:
        """The reading that indentation gives to text that was read as cut off, though it looks finished."""
        end = ending.spans[-1]
        if self.failures or not ending.cost or not looks_finished(self._text, self._origin, end):
            return []
        cursor = close_at_dedents(self._document, end, start, self._advance)
        return self._finish(cursor) if cursor and cursor.pos == end else []

    def _advance(self, cursor: Cursor, history: deque[BareCursor], stop: int) -> Cursor:
        skimmer = Skimmer(self._text, self._origin, stop, self._respeller) if self._respeller else None
        return advance(self._document, self._lexers, cursor, history, stop, self._budget.limits, skimmer)

    @staticmethod
    def _is_new(cursor: Cursor, visits: dict[object, list[int]]) -> bool:
        """A dearer branch that fails where another did has lost. Two of equal cost are enough for a tie."""
        costs = visits.setdefault(future_of(cursor), [])
        costs.append(cursor.cost)
        return cursor.cost == min(costs) and costs.count(cursor.cost) <= 2

    def _finish(self, cursor: Cursor) -> list[Cursor]:
        pos, state, spans, stack, log, cost = cursor
        rest = self._rest_cost(self._text, pos) if state.endings and stack is None else None
        if rest is None:
            return []
        return [
            Cursor(pos, state, spans, None, (log, move.plan, spans), cost + move.cost + rest)
            for move in state.endings
        ]

    def _get_past(self, stuck: Cursor, history: deque[BareCursor]) -> list[_Branch]:
        failure = skip_blank(self._text, stuck.pos)
        self.failures.append(failure)
        if self.stuck is None or stuck.pos > self.stuck.pos:
            self.stuck = stuck
        history.append(stuck)
        search = Search(self._document, self._lexers, self._budget, self._finish, self._slack)
        for window, kept in self._windows(failure, list(map(named, history))):
            if outcomes := search.run(window):
                return [
                    _Branch(outcome.cursor, deque(kept + outcome.path, _HISTORY), outcome.finished)
                    for outcome in self._distinct(window.start, outcomes)
                ]
        return []

    def _windows(self, failure: int, history: list[Cursor]) -> Iterator[tuple[Window, list[Cursor]]]:
        """Each window to try, with the history before it."""
        text = self._text
        # Most often the last string ended too soon, and reading on from its start settles it.
        for at in range(len(history) - 2, max(len(history) - 5, -1), -1):
            if not self._slack and text.startswith(('"', "'"), skip_blank(text, history[at].pos)):
                if (
                    history[at + 1].state is not history[at].state
                ):  # or it began a skimmed run, not one string
                    ceiling = _NARROW_CEILING if self._wide_searches < _MANY else _DENSE_CEILING
                    yield Window(history[at], failure + 1, ceiling), history[:at]
                break
        if self._widens:
            self._wide_searches += 1
            history = self._retreat(history, 0 if self._slack else failure - _BACK)
            horizon = _UNBOUNDED if self._slack else failure + _AHEAD
            yield Window(history[-1], horizon, _UNBOUNDED, _MARGIN), history[:-1]

    def _retreat(self, history: list[Cursor], target: int) -> list[Cursor]:
        """The history up to its last cursor at or before `target`, and at least three tokens back."""
        at = max(len(history) - 4, 0)
        while at and history[at].pos > target:
            at -= 1
        cursor, following = history[at], history[min(at + 1, len(history) - 1)]
        skimmed = following.state is cursor.state or self._text.startswith(
            ("{", "["), skip_blank(self._text, cursor.pos)
        )
        if not (skimmed and cursor.pos < target < following.pos and cursor.cost == following.cost):
            return history[: at + 1]
        closer: deque[BareCursor] = deque(history[:at], _HISTORY)
        self._advance(cursor, closer, target)
        return list(map(named, closer)) or [cursor]

    def _distinct(self, start: Cursor, outcomes: list[Outcome]) -> list[Outcome]:
        kept: list[Outcome] = []
        for outcome in sorted(outcomes, key=lambda outcome: outcome.cursor.cost):
            if len(kept) < _MOST_BRANCHES + self._slack and not any(
                other.finished == outcome.finished
                and future_of(other.cursor) == future_of(outcome.cursor)
                and self._same_text(start, other.cursor, outcome.cursor)
                for other in kept
            ):
                kept.append(outcome)
        return kept

    def _with_missing_root(self, start: Cursor) -> list[_Branch]:
        """That the outer bracket is missing may show long after the window has left the start."""
        if self.failures[-1] - self._origin <= _BACK:
            return []
        start = start._replace(pos=self._origin)
        return [
            _Branch(cursor, deque(maxlen=_HISTORY))
            for option in start.state.options
            if option.terminal.zero_width and option.terminal.match(self._text, start.pos)
            for cursor in take(self._text, start, option, start.pos, start.pos)[:1]
        ]
