"""Finds the cheapest readings of a window of text, where the fast route was stuck.

This is Dijkstra's algorithm over every way to cut the text into terminals. The grammar prices each
step, through the same moves that the fast route uses.
"""

from __future__ import annotations

import re
import sys
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

from almostjson.grammar.composed import Terminal
from almostjson.grammar.states import Option, State
from almostjson.limits import exceeded
from almostjson.parser.cursor import (
    DEPTH,
    SHAPE,
    BareCursor,
    Cursor,
    Stack,
    future_of,
    history_of,
    named,
    place_of,
    take,
)
from almostjson.parser.fast import FastRoute
from almostjson.parser.lexer import Tier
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
_MOST_PLACES = 10_000  # whose matches are remembered from one window to the next
_MOST_TIES = 8
_MOST_GOALS = 24
_REPLAYS_PER_STEP = 4


Lexeme: TypeAlias = "tuple[Option, int, int]"  # with its start and end
# What may come next, where it starts unless it is a place, and the end of each terminal tried there, or -1.
Lookahead: TypeAlias = "tuple[list[Tier], int, dict[Terminal, int]]"


class SearchNode:
    """A cursor, and the token that led to it. With no token, the payload ends here."""

    __slots__ = ("ahead", "at", "choice", "parent", "rivals", "since_error", "tier", "token")

    def __init__(
        self, at: BareCursor, parent: SearchNode | None, token: Lexeme | None, choice: int, since_error: int
    ) -> None:
        self.at = at
        self.parent = parent
        self.token = token
        self.choice = choice  # among the token's moves
        self.since_error = since_error  # free tokens in a row
        self.ahead: Lookahead | None = None  # once the search has got here
        self.tier = 0  # the next to try
        self.rivals: tuple[SearchNode, ...] = ()  # other ways to this node's future

    @property
    def cursor(self) -> Cursor:
        return named(self.at)

    @property
    def finished(self) -> bool:
        return self.token is None and self.parent is not None

    def lineage(self) -> list[SearchNode]:
        nodes = []
        node: SearchNode | None = self
        while node:
            nodes.append(node)
            node = node.parent
        return nodes[::-1]

    def path(self) -> list[BareCursor]:
        """The earlier cursors that the fast route could start from."""
        return [node.at for node in self.lineage()[:-1] if not node.at[1].verbatim]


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
        self._route = route
        self._document = route.document
        self._text = route.document.text
        self._lexers = route.lexers
        self._budget = route.budget
        self._finish = finish
        self._slack = slack  # how much costlier a reading may be and still count as a rival
        self._ends: defaultdict[tuple[int, int], dict[Terminal, int]] = defaultdict(dict)
        self.work = 0  # the steps that do not depend on the length of tokens

    def run(self, window: Window) -> list[SearchNode]:
        """The cheapest way through the window, then those that tie with it or may yet win."""
        self._budget.steps -= _STEPS_OF_A_SETUP
        if len(self._ends) > _MOST_PLACES:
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
            cursors: Sequence[BareCursor] = (
                take(self._text, node.at, *step.token) if step.token else self._finish(node.cursor)
            )
            node = SearchNode(cursors[step.choice], node, step.token, step.choice, step.since_error)
        return node

    def _goals(self, window: Window) -> list[SearchNode]:
        """Most steps try one tier of terminals and find nothing, so such a step makes no call of its own."""
        text, budget = self._text, self._budget
        _, horizon, ceiling, margin, strings_from, patience = window
        priority, slack = window.start.cost, self._slack
        limit, give_up = priority + ceiling, priority + _GIVE_UP
        # By priority. Of equal readings the latest is taken first, so ties go as they do on the fast route.
        queue: defaultdict[int, list[SearchNode]] = defaultdict(list)
        waiting = [SearchNode(window.start[:], None, None, 0, 0)]
        settled: dict[object, SearchNode] = {}
        farthest, price_of_farthest = [window.start.pos], [priority]
        goals: list[SearchNode] = []
        recovered_until = 0  # some reading has gone on with no error from here
        least_left = max(0, budget.steps - budget.limits.max_steps // _WINDOWS_IN_A_BUDGET)
        impatient_at = self.work + patience + _WORK_PER_TOKEN if patience else sys.maxsize
        while waiting or queue:
            if not waiting:
                priority = min(queue)
                waiting = queue.pop(priority)
            if priority > limit or priority > give_up:
                break
            node = waiting.pop()
            pos, state, spans, stack, _, cost = node.at
            if node.token is None and node.parent:
                # Ending early spares a reading the faults that lie ahead, which does not make it better.
                if _read_until(node.parent) >= recovered_until or slack:
                    goals.append(node)
                    limit = min(limit, priority + slack)
                continue
            if (
                priority > price_of_farthest[0] + _BEAM
                and pos < farthest[-1]
                and priority > price_of_farthest[bisect_right(farthest, pos)] + _BEAM
            ):
                continue
            budget.steps -= 1
            if budget.steps < least_left:
                raise exceeded("max_steps", budget.limits, text, farthest[-1])
            self.work += 1
            if self.work > impatient_at:
                raise DenseDamage
            children: list[SearchNode] = []
            ahead = node.ahead
            if ahead is None:
                first = settled.setdefault((pos, state, stack[SHAPE] if stack else 0), node)
                if first is not node:
                    first.rivals += (node,) if cost <= first.at[5] + slack else ()
                    continue
                if pos >= farthest[-1] and (pos > farthest[-1] or _was_eager(node)):
                    farthest.append(pos)
                    price_of_farthest.append(cost)
                    give_up, impatient_at = cost + _GIVE_UP, impatient_at + _WORK_PER_TOKEN
                if stack and node.since_error >= (_TOKENS_TO_RECOVER if pos < horizon + _OVERRUN else 1):
                    if pos > recovered_until:
                        recovered_until = max(recovered_until, _recovered_from(node))
                    if pos >= horizon:
                        goals.append(node)
                        is_answer = margin and len(goals) == 1 and not slack and self._ends_freely(node)
                        limit = min(limit, priority if is_answer else priority + margin)
                        continue
                ahead = node.ahead = self._look_ahead(pos, state, stack, strings_from)
                if state.endings:
                    children = self._endings(node)
            tiers, after_blank, ends = ahead
            tier = node.tier
            price, options = tiers[tier]
            if cost + price <= priority:
                for option in options:
                    terminal = option.terminal
                    end = ends.get(terminal)
                    if end == -1:
                        continue
                    start = pos if option.zero_width else after_blank
                    if end is None:
                        match = terminal.match(text, start, start + _REACH)
                        end = match.end() if match else -1
                        if match and end - start >= _CHARACTERS_PER_STEP:
                            end = self._end_of(terminal, match)
                        ends[terminal] = end
                        if end < 0:
                            continue
                    guard = option.guard
                    if not guard or guard(place_of(self._document, spans, stack, start, end)):
                        self._add_children(children, node, (option, start, end))
                node.tier = tier = tier + 1
                price = tiers[tier][0]
            if (price := cost + price) <= limit:
                (queue[price] if price > priority else waiting).append(node)
            if children:
                if forks := _STEPS_OF_A_FORK * (len(children) - 1):
                    budget.steps -= forks
                    self.work += forks
                    children.reverse()
                for child in children:
                    price = child.at[5]
                    (queue[price] if price > priority else waiting).append(child)
        return goals

    def _ends_freely(self, goal: SearchNode) -> bool:
        """Whether the rest of the payload adds nothing to its cost, so that no costlier reading can win."""
        cursor = self._route.advance(goal.cursor, history_of(), len(self._text))
        return cursor.cost == goal.at[5] and any(each.cost == cursor.cost for each in self._finish(cursor))

    def _look_ahead(self, pos: int, state: State, stack: Stack | None, strings_from: int) -> Lookahead:
        text = self._text
        if stack and stack[DEPTH] > self._budget.limits.max_depth + 1:
            raise exceeded("max_depth", self._budget.limits, text, pos)
        key, start = text[pos : pos + 1], pos
        if key <= " ":
            start = pos if state.verbatim else skip_blank(text, pos)
            key += text[start : start + 1]
        lexer = self._lexers[state]
        tiers = (lexer.string_keeping_tiers if start < strings_from else lexer.tiers)[key]
        return tiers, start, self._ends[pos, start]

    def _add_children(self, children: list[SearchNode], node: SearchNode, token: Lexeme) -> None:
        option, start, end = token
        earlier, before, choice = children[:] if children else (), node.at[5], -1
        for after in take(self._text, node.at, option, start, end):
            state, cost, choice = after[1], after[5], choice + 1
            for child in earlier:
                # Two terminals for the same text and role are no tie: the first in order wins.
                other = child.at
                if other[1] is state and other[5] == cost and future_of(other) == future_of(after):
                    break
            else:
                since_error = node.since_error + (end > start) if cost == before and not state.verbatim else 0
                children.append(SearchNode(after, node, token, choice, since_error))

    def _endings(self, node: SearchNode) -> list[SearchNode]:
        self._budget.steps -= _STEPS_OF_A_SETUP
        return [
            SearchNode(ending, node, None, choice, 0)
            for choice, ending in enumerate(self._finish(node.cursor))
        ]

    def _end_of(self, terminal: Terminal, nearby: re.Match[str]) -> int:
        """Or -1 if it matched only since it was not shown the rest of the text."""
        start, end = nearby.span()
        if end >= start + _REACH - 1:
            match = terminal.match(self._text, start)
            if not match:
                return -1
            end = match.end()
        self._budget.steps -= (end - start) // _CHARACTERS_PER_STEP
        return end


def _recovered_from(node: SearchNode) -> int:
    for _ in range(_TOKENS_TO_RECOVER):
        node = node.parent or node
    return node.at[0]


def _read_until(last: SearchNode) -> int:
    """Comments after a payload are no part of it, unless its closers were put in only after them."""
    pos, _, spans, _, _, _ = last.at
    return pos if last.token and last.token[0].zero_width else spans[-1]


def _was_eager(node: SearchNode) -> bool:
    return node.token is not None and node.token[0].terminal.note.eager
