"""Finds the cheapest readings of a window of text, where the fast route was stuck.

This is Dijkstra's algorithm over every way to cut the text into terminals. The grammar prices each
step, through the same moves that the fast route uses.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable
from heapq import heappop, heappush
from typing import NamedTuple

from almostjson.automaton.grammar import Terminal
from almostjson.automaton.guards import Document
from almostjson.automaton.states import Option
from almostjson.limits import Budget, exceeded
from almostjson.parsing.cursor import Cursor, depth_of, future_of, place_of, take
from almostjson.parsing.lexer import Candidate, Lexers, Tier
from almostjson.text.strict import skip_blank

_CALM = 3  # free tokens in a row that show a reading to be back on its feet
_BEAM = 22  # a reading this much dearer than one that got further is dropped
_GIVE_UP = 30  # the most that getting any further may cost
_REACH = 20_000  # characters that a terminal is tried on, so that a failed match is cheap
_CHARACTERS_PER_STEP = 100
_STEPS_OF_A_CHORE = 4  # for setting up a window, or looking at what follows the payload
_WINDOWS_IN_A_BUDGET = 8  # one window holds all its nodes in memory, so it gets only a share
_PATIENCE = 2500  # steps, beside one for each character
_MOST_MATCHES = 20_000  # that are remembered from one window to the next
_MOST_TIES = 8


class _Match(NamedTuple):
    option: Option
    start: int
    end: int


class Window(NamedTuple):
    start: Cursor
    horizon: int  # a reading must get past here, or to the end of the payload
    ceiling: int  # the most that it may add to the cost
    margin: int = 0  # how much dearer a reading may be and still be kept
    patient: bool = True  # if not, damage that is too dense to weigh at once raises Crowded


class Crowded(Exception):
    pass


class Step(NamedTuple):
    before: Cursor
    option: Option
    choice: int  # among the token's moves
    after: Cursor


class Outcome:
    def __init__(self, lineage: list[_Node]) -> None:
        self._lineage = lineage
        self.cursor = lineage[-1].cursor
        self.finished = lineage[-1].finished

    @property
    def path(self) -> list[Cursor]:
        """The cursors on the way that the fast route could start from."""
        return [node.cursor for node in self._lineage[:-1] if not node.cursor.state.verbatim]

    @property
    def steps(self) -> list[Step]:
        return [
            Step(node.parent.cursor, node.token.option, node.choice, node.cursor)
            for node in self._lineage
            if node.parent and node.token
        ]


class _Node:
    __slots__ = ("calm", "choice", "cursor", "finished", "parent", "rivals", "tiers", "token")

    def __init__(
        self, cursor: Cursor, parent: _Node | None, token: _Match | None, choice: int, calm: int
    ) -> None:
        self.cursor = cursor
        self.parent = parent
        self.token = token
        self.choice = choice
        self.calm = calm
        self.finished = False
        self.tiers: list[Tier] = []
        self.rivals: tuple[_Node, ...] = ()  # other ways to this node's future

    def ancestor(self, generations: int) -> _Node:
        return self.parent.ancestor(generations - 1) if generations and self.parent else self

    def lineage(self) -> list[_Node]:
        nodes = []
        node: _Node | None = self
        while node:
            nodes.append(node)
            node = node.parent
        return nodes[::-1]


class Search:
    """`finish` gives the cursors, with their whole cost, that end the payload at a cursor."""

    def __init__(
        self,
        document: Document,
        lexers: Lexers,
        budget: Budget,
        finish: Callable[[Cursor], list[Cursor]],
        slack: int = 0,
    ) -> None:
        self._document = document
        self._text = document.text
        self._lexers = lexers
        self._budget = budget
        self._finish = finish
        self._slack = slack  # how much dearer a reading may be and still count as a rival
        self._ends: dict[tuple[Terminal, int], int] = {}

    def run(self, window: Window) -> list[Outcome]:
        """The cheapest way through the window, then those that tie with it or may yet win."""
        self._budget.steps -= _STEPS_OF_A_CHORE
        if len(self._ends) > _MOST_MATCHES:
            self._ends.clear()
        outcomes = []
        for goal in self._goals(window):
            lineage = goal.lineage()
            outcomes.append(Outcome(lineage))
            rivals = [(rival, lineage[at + 1 :]) for at, node in enumerate(lineage) for rival in node.rivals]
            for rival, rest in rivals[: _MOST_TIES + self._slack]:
                outcomes.append(Outcome(self._replay(rival, rest).lineage()))
        return outcomes

    def _replay(self, node: _Node, rest: list[_Node]) -> _Node:
        for step in rest:
            cursors = take(self._text, node.cursor, *step.token) if step.token else self._finish(node.cursor)
            node = _Node(cursors[step.choice], node, step.token, step.choice, step.calm)
            node.finished = step.finished
        return node

    def _goals(self, window: Window) -> list[_Node]:
        text, budget = self._text, self._budget
        base = window.start.cost
        limit = base + window.ceiling
        # Of equal readings the latest is taken first, so ties go as they do on the fast route.
        heap = [(base, 0, _Node(window.start, None, None, 0, 0), 0)]
        pushed = 0
        settled: dict[object, _Node] = {}
        farthest, price_of_farthest = [window.start.pos], [base]
        goals: list[_Node] = []
        calm_until = 0  # some reading has gone on calmly from here
        first_steps = budget.steps
        least_left = max(0, budget.steps - budget.limits.max_steps // _WINDOWS_IN_A_BUDGET)
        while heap:
            priority, _, node, tier = heappop(heap)
            if priority > limit or priority > price_of_farthest[-1] + _GIVE_UP:
                break
            if node.finished:
                # Ending early spares a reading the faults that lie ahead, which does not make it better.
                if node.cursor.spans[-1] >= calm_until or self._slack:
                    goals.append(node)
                    limit = min(limit, priority + self._slack)
                continue
            cursor = pos, state, _, stack, _, cost = node.cursor
            ahead = bisect_right(farthest, pos)
            if ahead < len(farthest) and priority > price_of_farthest[ahead] + _BEAM:
                continue
            budget.steps -= 1
            if budget.steps < least_left:
                raise exceeded("max_steps", budget.limits, text, farthest[-1])
            if not window.patient and first_steps - budget.steps > _PATIENCE + farthest[-1] - farthest[0]:
                raise Crowded
            children = []
            if not node.tiers:
                first = settled.setdefault(future_of(cursor), node)
                if first is not node:
                    if cost <= first.cursor.cost + self._slack:
                        first.rivals += (node,)
                    continue
                if pos > farthest[-1] or (
                    pos == farthest[-1] and node.token and node.token.option.terminal.note.eager
                ):
                    farthest.append(pos)
                    price_of_farthest.append(cost)
                if node.calm >= _CALM and stack:
                    calm_until = max(calm_until, node.ancestor(_CALM).cursor.pos)
                    if pos >= window.horizon:
                        goals.append(node)
                        limit = min(limit, priority + window.margin)
                        continue
                if depth_of(stack) > budget.limits.max_depth + 1:
                    raise exceeded("max_depth", budget.limits, text, pos)
                for choice, finished in enumerate(self._finish(cursor) if state.endings else ()):
                    budget.steps -= _STEPS_OF_A_CHORE
                    children.append(_Node(finished, node, None, choice, 0))
                    children[-1].finished = True
                start = pos if state.verbatim else skip_blank(text, pos)
                node.tiers = self._lexers[state][text[pos : pos + 1] + text[start : start + 1]].tiers
                tier = 0 if node.tiers and not node.tiers[0].cost else -1
            tiers = node.tiers
            if tier + 1 < len(tiers) and cost + tiers[tier + 1].cost <= limit:
                pushed -= 1
                heappush(heap, (cost + tiers[tier + 1].cost, pushed, node, tier + 1))
            found = self._match(tiers[tier].candidates, cursor) if tier >= 0 else []
            earlier: list[tuple[object, int]] = []
            for token in found:
                option, start, end = token
                cursors = take(text, cursor, option, start, end)
                for choice, after in enumerate(cursors):
                    # Two terminals for the same text and role are no tie: the first in order wins.
                    if (future_of(after), after.cost) not in earlier:
                        free = after.cost == cost and not after.state.verbatim
                        children.append(
                            _Node(after, node, token, choice, node.calm + (end > start) if free else 0)
                        )
                earlier += [(future_of(after), after.cost) for after in cursors]
            for child in reversed(children):
                pushed -= 1
                heappush(heap, (max(priority, child.cursor.cost), pushed, child, 0))
        return goals

    def _match(self, candidates: list[Candidate], cursor: Cursor) -> list[_Match]:
        text, pos = self._text, cursor.pos
        start = pos if cursor.state.verbatim else skip_blank(text, pos)
        found = []
        for option, terminal, guard in candidates:
            at = pos if terminal.zero_width else start
            end = self._ends.get((terminal, at))
            if end is None:
                end = self._ends[terminal, at] = self._end_of(terminal, at)
            if end >= 0 and (
                not guard or guard(place_of(self._document, cursor.spans, cursor.stack, at, end))
            ):
                found.append(_Match(option, at, end))
        return found

    def _end_of(self, terminal: Terminal, start: int) -> int:
        """Or -1 if it does not match."""
        match = terminal.match(self._text, start, start + _REACH)
        if match and match.end() >= start + _REACH - 1:
            match = terminal.match(self._text, start)
        if not match:
            return -1
        self._budget.steps -= (match.end() - start) // _CHARACTERS_PER_STEP
        return match.end()
