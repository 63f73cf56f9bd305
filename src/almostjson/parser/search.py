"""Finds the cheapest readings of a window of text, where the fast route was stuck.

This is Dijkstra's algorithm over every way to cut the text into terminals. The grammar prices each
step, through the same moves that the fast route uses.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

from almostjson.grammar.composed import Terminal
from almostjson.grammar.states import Option
from almostjson.limits import exceeded
from almostjson.parser.cursor import Cursor, future_of, place_of, take
from almostjson.parser.fast import FastRoute
from almostjson.parser.lexer import Expected, Tier
from almostjson.text.strict import skip_blank

_TOKENS_TO_RECOVER = 3  # free tokens in a row that show a reading to have recovered
_BEAM = 16  # a reading this much costlier than one that got further is dropped
_GIVE_UP = 26  # the most that getting any further may cost
_REACH = 20_000  # characters that a terminal is tried on, so that a failed match is cheap
_CHARACTERS_PER_STEP = 100
_STEPS_OF_A_SETUP = 4  # for setting up a window, or looking at what follows the payload
_STEPS_OF_A_FORK = 3  # ordinary damage has few, and hostile text little else
_WORK_PER_TOKEN = 6
_WINDOWS_IN_A_BUDGET = 8  # one window holds all its nodes in memory, so it gets only a share
_OVERRUN = 100  # characters past the horizon, from where one free token will do
_MOST_MATCHES = 20_000  # that are remembered from one window to the next
_MOST_TIES = 8
_MOST_GOALS = 24
_REPLAYS_PER_STEP = 4


class Lexeme(NamedTuple):
    option: Option
    start: int
    end: int


class SearchNode:
    """A cursor, and the token that led to it. With no token, the payload ends here."""

    __slots__ = ("choice", "cursor", "parent", "rivals", "since_error", "tiers", "token")

    def __init__(
        self, cursor: Cursor, parent: SearchNode | None, token: Lexeme | None, choice: int, since_error: int
    ) -> None:
        self.cursor = cursor
        self.parent = parent
        self.token = token
        self.choice = choice  # among the token's moves
        self.since_error = since_error  # free tokens in a row
        self.tiers: list[Tier] | None = None  # what may come next, once the search has got here
        self.rivals: tuple[SearchNode, ...] = ()  # other ways to this node's future

    @property
    def finished(self) -> bool:
        return self.token is None and self.parent is not None

    def ancestor(self, generations: int) -> SearchNode:
        return self.parent.ancestor(generations - 1) if generations and self.parent else self

    def lineage(self) -> list[SearchNode]:
        nodes = []
        node: SearchNode | None = self
        while node:
            nodes.append(node)
            node = node.parent
        return nodes[::-1]

    def path(self) -> list[Cursor]:
        """The earlier cursors that the fast route could start from."""
        return [node.cursor for node in self.lineage()[:-1] if not node.cursor.state.verbatim]


class Window(NamedTuple):
    start: Cursor
    horizon: int  # a reading must get past here, or to the end of the payload
    ceiling: int  # the most that it may add to the cost
    margin: int = 0  # how much costlier a reading may be and still be kept
    strings_from: int = 0  # before here, a string is taken as it stands
    patience: int = 0  # work, beside what its progress earns, after which DenseDamage is raised


class DenseDamage(Exception):
    pass


class WindowSearch:
    """`finish` gives the cursors, with their whole cost, that end the payload at a cursor."""

    def __init__(self, route: FastRoute, finish: Callable[[Cursor], list[Cursor]], slack: int) -> None:
        self._document = route.document
        self._text = route.document.text
        self._lexers = route.lexers
        self._budget = route.budget
        self._finish = finish
        self._slack = slack  # how much costlier a reading may be and still count as a rival
        self._ends: dict[tuple[Terminal, int], int] = {}
        self.work = 0  # the steps that do not depend on the length of tokens

    def run(self, window: Window) -> list[SearchNode]:
        """The cheapest way through the window, then those that tie with it or may yet win."""
        self._budget.steps -= _STEPS_OF_A_SETUP
        if len(self._ends) > _MOST_MATCHES:
            self._ends.clear()
        outcomes = []
        for goal in self._goals(window)[: _MOST_GOALS + self._slack]:
            lineage = goal.lineage()
            rivals = [(rival, at) for at, node in enumerate(lineage, 1) for rival in node.rivals]
            outcomes.append(goal)
            outcomes += [
                self._replay(rival, lineage[at:]) for rival, at in rivals[: _MOST_TIES + self._slack]
            ]
        return outcomes

    def _replay(self, node: SearchNode, rest: list[SearchNode]) -> SearchNode:
        self._budget.steps -= len(rest) // _REPLAYS_PER_STEP
        for step in rest:
            cursors = take(self._text, node.cursor, *step.token) if step.token else self._finish(node.cursor)
            node = SearchNode(cursors[step.choice], node, step.token, step.choice, step.since_error)
        return node

    def _goals(self, window: Window) -> list[SearchNode]:
        budget, base = self._budget, window.start.cost
        limit = base + window.ceiling
        # Of equal readings the latest is taken first, so ties go as they do on the fast route.
        order = count(-1, -1)
        heap = [(base, 0, SearchNode(window.start, None, None, 0, 0), 0)]
        settled: dict[object, SearchNode] = {}
        farthest, price_of_farthest = [window.start.pos], [base]
        goals: list[SearchNode] = []
        recovered_until = 0  # some reading has gone on with no error from here
        least_left = max(0, budget.steps - budget.limits.max_steps // _WINDOWS_IN_A_BUDGET)
        impatient_at = self.work + window.patience
        while heap:
            priority, _, node, tier = heappop(heap)
            if priority > limit or priority > price_of_farthest[-1] + _GIVE_UP:
                break
            cursor = pos, _, spans, stack, _, cost = node.cursor
            if node.token is None and node.parent:
                # Ending early spares a reading the faults that lie ahead, which does not make it better.
                if spans[-1] >= recovered_until or self._slack:
                    goals.append(node)
                    limit = min(limit, priority + self._slack)
                continue
            if pos < farthest[-1] and priority > price_of_farthest[bisect_right(farthest, pos)] + _BEAM:
                continue
            budget.steps -= 1
            if budget.steps < least_left:
                raise exceeded("max_steps", budget.limits, self._text, farthest[-1])
            self.work += 1
            if window.patience and self.work > impatient_at + _WORK_PER_TOKEN * len(farthest):
                raise DenseDamage
            children = []
            if node.tiers is None:
                first = settled.setdefault(future_of(cursor), node)
                if first is not node:
                    first.rivals += (node,) if cost <= first.cursor.cost + self._slack else ()
                    continue
                if pos > farthest[-1] or (pos == farthest[-1] and _was_eager(node)):
                    farthest.append(pos)
                    price_of_farthest.append(cost)
                if stack and node.since_error >= (
                    _TOKENS_TO_RECOVER if pos < window.horizon + _OVERRUN else 1
                ):
                    if pos > recovered_until:
                        recovered_until = max(recovered_until, node.ancestor(_TOKENS_TO_RECOVER).cursor.pos)
                    if pos >= window.horizon:
                        goals.append(node)
                        limit = min(limit, priority + window.margin)
                        continue
                children = self._arrive(node)
            tiers = node.tiers or ()
            if tier < len(tiers) and cost + tiers[tier].cost <= priority:
                children += self._children(node, tiers[tier].candidates, window.strings_from)
                tier += 1
            if tier < len(tiers) and cost + tiers[tier].cost <= limit:
                heappush(heap, (max(priority, cost + tiers[tier].cost), next(order), node, tier))
            if len(children) > 1:
                budget.steps -= _STEPS_OF_A_FORK * (len(children) - 1)
                self.work += _STEPS_OF_A_FORK * (len(children) - 1)
            for child in reversed(children):
                heappush(heap, (max(priority, child.cursor.cost), next(order), child, 0))
        return goals

    def _arrive(self, node: SearchNode) -> list[SearchNode]:
        """Looks up what may come next. Gives the ways to end the payload here."""
        text, (pos, state, _, stack, _, _) = self._text, node.cursor
        if stack and stack.depth > self._budget.limits.max_depth + 1:
            raise exceeded("max_depth", self._budget.limits, text, pos)
        key = text[pos : pos + 1]
        start = pos if key > " " or state.verbatim else skip_blank(text, pos)
        node.tiers = self._lexers[state][key + text[start : start + 1]].tiers
        if not state.endings:
            return []
        self._budget.steps -= _STEPS_OF_A_SETUP
        return [
            SearchNode(ending, node, None, choice, 0)
            for choice, ending in enumerate(self._finish(node.cursor))
        ]

    def _children(self, node: SearchNode, candidates: list[Expected], strings_from: int) -> list[SearchNode]:
        text, ends, cursor = self._text, self._ends, node.cursor
        pos, state, spans, stack, _, cost = cursor
        first = pos if state.verbatim or text[pos : pos + 1] > " " else skip_blank(text, pos)
        children: list[SearchNode] = []
        for option, terminal, guard in candidates:
            if option.opens and first < strings_from and option.opens[-1].verbatim:
                continue
            start = pos if terminal.zero_width else first
            end = ends.get((terminal, start))
            if end is None:
                end = ends[terminal, start] = self._end_of(terminal, start)
            if end < 0:
                continue
            if guard and not guard(place_of(self._document, spans, stack, start, end)):
                continue
            # Two terminals for the same text and role are no tie: the first in order wins.
            earlier = [(future_of(child.cursor), child.cursor.cost) for child in children]
            token = Lexeme(option, start, end)
            for choice, after in enumerate(take(text, cursor, option, start, end)):
                if not earlier or (future_of(after), after.cost) not in earlier:
                    free = after.cost == cost and not after.state.verbatim
                    children.append(
                        SearchNode(
                            after, node, token, choice, node.since_error + (end > start) if free else 0
                        )
                    )
        return children

    def _end_of(self, terminal: Terminal, start: int) -> int:
        """Or -1 if it does not match."""
        match = terminal.match(self._text, start, start + _REACH)
        if match and match.end() >= start + _REACH - 1:
            match = terminal.match(self._text, start)
        if not match:
            return -1
        self._budget.steps -= (match.end() - start) // _CHARACTERS_PER_STEP
        return match.end()


def _was_eager(node: SearchNode) -> bool:
    return node.token is not None and node.token.option.terminal.note.eager
