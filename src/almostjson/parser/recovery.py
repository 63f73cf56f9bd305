"""Gets past a place where the fast route is stuck, by the least effort that settles it."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import dropwhile, islice, pairwise, takewhile
from typing import NamedTuple

from almostjson.grammar.states import Option, State
from almostjson.parser.cursor import (
    MOST_BRANCHES,
    BareCursor,
    Branch,
    Cursor,
    History,
    Log,
    Wording,
    depth_of,
    entries_of,
    future_of,
    history_of,
    named,
    place_of,
    take,
)
from almostjson.parser.fast import FastRoute
from almostjson.parser.search import DenseDamage, SearchNode, Window, WindowSearch
from almostjson.text.edits import Bundle
from almostjson.text.strict import skip_blank

# Distances count quotes, and punctuation that no word follows, so the length of a string does not matter.
# A search for them is quick since it begins with a set of characters.
_MARK = (
    r"(?#mark-start)(?<=(?=((?<!\\)(?:(?#opening-quote)|(?#closing-quote))(?<!\w'(?=\w))"
    r"|(?:(?#comma)|(?#colon)|(?#opener)|(?#closer))(?=\s*(?:[-0-9]|(?#literal)|(?#opener)|(?#closer))))).)"
)
_BACK = 24  # marks before the failure where its cause may lie
_NEAR = 10  # marks before it where any string is in doubt
_AHEAD = 14  # marks after it that a reading must survive
_REACH = 20_000  # characters, past which no mark is looked for
_TOKENS_BACK = 3
_TIMES_REOPENED = 3
_MARGIN = 3  # readings this close to the best are followed on, as later text may decide
_PATIENCE = 2500  # steps for a window, past which the damage counts as dense
_WINDOWS_OF_PATIENCE = 3  # each window uses up some, so that many small ones count too
_UNBOUNDED = 1 << 30
_SETTLED = 2  # times that the search must have chosen the same tokens, before they are tried first
_ROUTINE = 40  # faults
_MOST_KINDS = 12  # of cached repair, for one way of being stuck


class Recovery:
    def __init__(
        self,
        route: FastRoute,
        finish: Callable[[Cursor], list[Cursor]],
        wording: Wording,
        widens: bool,
        slack: int,
    ) -> None:
        self._route = route
        self._text = route.document.text
        self._find_marks = route.document.syntax.pattern(_MARK).finditer
        self._behind: tuple[int, list[int]] = (-1, [])  # the last failure, and the marks before it
        self._wording = wording
        self._widens = widens
        self._slack = slack
        self._search = WindowSearch(route, finish, slack)
        self._patience = _PATIENCE
        self._horizons: dict[tuple[int, int], list[int]] = {}  # of the windows with each start and ceiling
        self._spent: defaultdict[int, int] = defaultdict(int)  # the work of reading each string again
        self._paid_until = route.document.origin
        self._cache = RepairCache(route)
        self._routine: set[int] = set()  # the places where a cached repair served
        self._allowed_logs: dict[int, Log] = {}  # by id, so that each part of a log is checked once

    def reaches_back(self, failure: int, pos: int) -> bool:
        """Whether a window may begin as early as `pos`."""
        if failure - pos <= _BACK:
            return True
        marks = islice(self._marks(pos + 1, failure), _BACK - 1, None)
        return failure - pos <= _REACH and next(marks, None) is None

    def is_routine(self, pos: int) -> bool:
        """Whether the fault here is one of very many that were all mended in known ways."""
        return len(self._routine) > _ROUTINE and pos in self._routine

    def _marks(self, start: int, end: int) -> Iterator[int]:
        for mark in self._find_marks(self._text, start, end):
            first, last = mark.span(1)
            if first >= start:  # not within the last one
                start = last
                yield first

    def _before(self, pos: int, marks: int) -> int:
        floor, reach = max(self._route.document.origin, pos - _REACH), 16 * _BACK
        while self._behind[0] != pos:
            start = max(floor, pos - reach)
            found = list(self._marks(start, pos))
            if len(found) >= _BACK or start == floor:
                self._behind = pos, found
            reach *= 4
        found = self._behind[1]
        return found[-marks] if len(found) >= marks else floor

    def _after(self, pos: int, marks: int) -> int:
        return next(islice(self._marks(pos, pos + _REACH), marks, None), pos + _REACH)

    def get_past(self, stuck: Cursor, history: History) -> list[Branch]:
        failure = skip_blank(self._text, stuck.pos)
        if branch := self._cache.follow(stuck, history, failure, partial(self.reaches_back, failure)):
            self._routine.add(stuck.pos)
            return [branch]
        back = self._last_string(stuck, history)
        start = named(history[-back]) if back else stuck
        # Most often it ended too soon. A reading that is cheaper than any lost bracket settles that.
        if back and not self._slack and (branches := self._narrowly(start, failure, list(history)[:-back])):
            return branches
        if not self._widens:
            return []
        if not self._slack and (branches := self._plainly_refused(stuck, history, failure)):
            return branches
        near = self._before(failure, _NEAR)
        # A string with many quotes may be the rest of the one before.
        strings_from = near if start.pos >= near else 0
        widen = self._widely if self._patience > 0 else self._one_at_a_time
        return widen(stuck, history, failure, strings_from)

    def _run(self, window: Window) -> list[SearchNode]:
        """A string that keeps ending too soon is read anew each time, so it must then get twice as far."""
        pos, horizon = window.start.pos, window.horizon
        earlier = self._horizons.setdefault((pos, window.ceiling), [])
        if not earlier or earlier[-1] < horizon:
            earlier.append(horizon)
        if len(earlier) > _TIMES_REOPENED and (
            outcomes := self._search.run(window._replace(horizon=2 * horizon - pos))
        ):
            return outcomes
        return self._search.run(window)

    def _narrowly(self, start: Cursor, failure: int, earlier: list[BareCursor]) -> list[Branch]:
        """Reads the string at `start` again."""
        if self._spent[start.pos] >= _PATIENCE + failure - start.pos:
            return []
        budget = self._route.budget
        steps, work = budget.steps, self._search.work
        window = Window(start, failure + 1, self._route.lexers.price_of_evidence - 1)
        outcomes = self._run(window)
        self._spent[start.pos] += self._search.work - work
        if outcomes:
            # An inner quote in every record is ordinary, so the text that is gained pays for the search.
            gained = max(0, failure - self._paid_until)
            budget.steps, self._paid_until = min(steps, budget.steps + gained), self._paid_until + gained
        return self._branches(window, outcomes, earlier)

    def _plainly_refused(self, stuck: Cursor, history: History, failure: int) -> list[Branch]:
        """What the dialect forbids needs no look back, if it is as plain at the failing token as dots are."""
        if self._route.lexers.opens_string(self._text, failure):
            return []
        window = Window(stuck, failure + 1, self._route.lexers.price_of_evidence - 1)
        outcomes = self._search.run(window)
        if outcomes and all(self._refused_at(each.cursor.log, stuck.log) for each in outcomes):
            return self._branches(window, outcomes, history)
        return []

    def is_past_saving(self, stuck: Cursor) -> bool:
        """Whether it took a rule that the dialect does not allow, further back than any window reaches."""
        checked = log = stuck.log
        while checked and id(checked) not in self._allowed_logs:
            checked = checked[0]
        if end := self._refused_at(log, checked):
            return not self.reaches_back(skip_blank(self._text, stuck.pos), end)
        self._allowed_logs[id(log)] = log
        return False

    def _refused_at(self, log: Log, since: Log) -> int:
        """The end of the first rewrite that the dialect does not allow, or 0."""
        features = self._route.lexers.features
        for plan, spans in entries_of(log, since):
            for note, _, part in () if isinstance(plan, Bundle) else plan:
                if note.rewrites and note.rule and note.rule.feature not in features:
                    return spans[part.end]
        return 0

    def _last_string(self, stuck: Cursor, history: History) -> int:
        """How far back in the history it begins, or 0. Comments and skimmed runs are passed over."""
        following, tokens = stuck, 0
        for back, cursor in enumerate(map(named, reversed(history)), 1):
            if following.state is not cursor.state:
                if self._route.lexers.opens_string(self._text, skip_blank(self._text, cursor.pos)):
                    # With a comma that was put in before it, as it may instead be more of the last string.
                    return back + (back < len(history) and history[-back - 1][0] == cursor.pos)
                tokens += 1
                if tokens == _TOKENS_BACK:
                    break
            following = cursor
        return 0

    def _widely(self, stuck: Cursor, history: History, failure: int, strings_from: int) -> list[Branch]:
        cursors = [*map(named, history), stuck]
        *earlier, start = self._retreat(cursors, 0 if self._slack else self._before(failure, _BACK))
        if self._slack:
            window = Window(start, _UNBOUNDED, _UNBOUNDED, _MARGIN)
        else:
            strings_from = strings_from if start.cost == stuck.cost else 0  # an earlier repair may need them
            window = Window(
                start, self._after(failure, _AHEAD), _UNBOUNDED, _MARGIN, strings_from, self._patience
            )
        work = self._search.work
        try:
            outcomes = self._run(window)
        except DenseDamage:
            self._patience = 0
            return self._one_at_a_time(stuck, history, failure, strings_from)
        if not self._slack:
            self._patience -= (self._search.work - work) // _WINDOWS_OF_PATIENCE
        branches = self._branches(window, outcomes, earlier)
        if not branches or branches[0].cursor.cost - stuck.cost > self._route.lexers.price_of_evidence:
            branches += self.by_evidence(stuck, history)
        return branches

    def _one_at_a_time(
        self, stuck: Cursor, history: History, failure: int, strings_from: int
    ) -> list[Branch]:
        """For dense damage. Earlier repairs stand, and the way past this fault that goes on best wins."""
        cursors = [*map(named, history), stuck]
        repaired = max((cursor.pos for cursor in cursors if cursor.cost < stuck.cost), default=-1)
        *earlier, start = self._retreat(cursors, max(self._before(failure, _BACK), repaired + 1))
        window = Window(
            start, failure + 1, _UNBOUNDED, _MARGIN, strings_from if start.cost == stuck.cost else 0
        )
        outcomes = self._run(window)
        prospects = [self._prospect(stuck, outcome) for outcome in outcomes]
        if not outcomes or None in prospects:
            return self._branches(window, outcomes, earlier)
        least = min(filter(None, prospects))
        best = [outcome for outcome, prospect in zip(outcomes, prospects, strict=True) if prospect == least]
        self._cache.learn(stuck, failure, best[0])
        return self._branches(window, best, earlier)

    def _prospect(self, stuck: Cursor, outcome: SearchNode) -> tuple[int, int, int] | None:
        """Less is better: to get far, cheaply, and to a fault as deep as this one. None at the end."""
        cursor = (
            outcome.cursor
            if outcome.finished
            else self._route.advance(outcome.cursor, history_of(), len(self._text))
        )
        if cursor.stack is None:
            return None
        return -cursor.pos, cursor.cost, abs(depth_of(cursor.stack) - depth_of(stuck.stack))

    def by_evidence(self, stuck: Cursor, history: History) -> list[Branch]:
        """Reads the plain text before `stuck` again, closing containers where the document shows it.

        A closer that is lost in the middle of a long container is missed only at its end, out of any window.
        """
        cursors = list(map(named, history))
        # Closers that were put in at the end are what is in doubt.
        read = list(dropwhile(lambda cursor: cursor.pos == stuck.pos, reversed(cursors)))
        plain = list(takewhile(lambda cursor: cursor.cost == read[0].cost, read))
        if not plain or self._is_flat([*plain[::-1], stuck]):
            return []
        earlier = cursors[: len(read) - len(plain)]
        reach = stuck.pos - _REACH if stuck.stack else 0
        *before, start = self._retreat(plain[::-1], reach, tokens=len(plain) if not reach else 0)
        history = history_of(earlier + before)
        route = self._route.heeding_evidence()
        cursor = route.advance(start, history, stuck.pos - 1)
        if cursor.cost == start.cost or cursor.pos < stuck.pos:
            return []
        if stuck.stack:
            cursor = self._route.advance(cursor, history, stuck.pos)
        return [Branch(cursor, history)] if cursor.pos > stuck.pos or cursor.cost < stuck.cost else []

    def _is_flat(self, cursors: list[Cursor]) -> bool:
        """Whether they pass no inner container, which alone can have lost a closer before the end."""
        return all(
            depth_of(cursor.stack) <= 1 and not self._is_skimmed(cursor, following)
            for cursor, following in pairwise(cursors)
            if cursor.stack or following.stack is None
        )

    def _is_skimmed(self, cursor: Cursor, following: Cursor) -> bool:
        text = self._text
        return following.state is cursor.state or text.startswith(("{", "["), skip_blank(text, cursor.pos))

    def _retreat(self, history: list[Cursor], target: int, tokens: int = _TOKENS_BACK) -> list[Cursor]:
        """The history up to its last cursor at or before `target`, and at least `tokens` back."""
        at = max(len(history) - 1 - tokens, 0)
        while at and history[at].pos > target:
            at -= 1
        cursor, following = history[at], history[min(at + 1, len(history) - 1)]
        skimmed = self._is_skimmed(cursor, following)
        if not (skimmed and cursor.pos < target < following.pos and cursor.cost == following.cost):
            return history[: at + 1]
        closer = history_of(history[:at])
        self._route.advance(cursor, closer, target)
        return list(map(named, closer)) or [cursor]

    def _branches(
        self, window: Window, outcomes: list[SearchNode], earlier: Sequence[BareCursor]
    ) -> list[Branch]:
        """Cheapest first, with one for each different reading."""
        kept: list[SearchNode] = []
        wordings: dict[SearchNode, object] = {}

        def wording(node: SearchNode) -> object:
            if node not in wordings:
                wordings[node] = self._wording(self._text, window.start, node.cursor)
            return wordings[node]

        for outcome in sorted(outcomes, key=_cost):
            if len(kept) < MOST_BRANCHES + self._slack and not any(
                self._outdoes(other, outcome)
                or (_end_alike(other, outcome) and wording(other) == wording(outcome))
                for other in kept
            ):
                kept.append(outcome)
        return [Branch(each.cursor, history_of([*earlier, *each.path()]), each.finished) for each in kept]

    def _outdoes(self, one: SearchNode, other: SearchNode) -> bool:
        """Whether it got further for less with the same containers open, which later text cannot undo."""
        ahead, behind = one.cursor, other.cursor
        is_ahead = ahead.pos > behind.pos and ahead.cost < behind.cost
        return is_ahead and not self._slack and future_of(ahead)[2] == future_of(behind)[2]


def _end_alike(one: SearchNode, other: SearchNode) -> bool:
    return one.finished == other.finished and future_of(one.at) == future_of(other.at)


def _cost(outcome: SearchNode) -> int:
    return outcome.at[5]


class _Repair(NamedTuple):
    """The tokens from the first guess to the first that lies past the failure."""

    state: State
    tokens: tuple[tuple[Option, int], ...]  # each with the choice among its moves


class RepairCache:
    """A writer who makes a fault once makes it in every record. What the search settled is tried first."""

    def __init__(self, route: FastRoute) -> None:
        self._route = route
        self._document = route.document
        self._known: dict[State, Counter[_Repair]] = {}  # by the state that was stuck

    def learn(self, stuck: Cursor, failure: int, outcome: SearchNode | None) -> None:
        nodes = list(
            dropwhile(lambda node: node.cursor.cost <= stuck.cost, outcome.lineage() if outcome else ())
        )
        tokens = []
        for node in nodes:
            if not (node.token and nodes[0].parent):
                return
            tokens.append((node.token[0], node.choice))
            if node.cursor.pos > failure and node.since_error:
                repair = _Repair(nodes[0].parent.cursor.state, tuple(tokens))
                self._known.setdefault(stuck.state, Counter())[repair] += 1
                return

    def follow(
        self, stuck: Cursor, history: History, failure: int, is_near: Callable[[int], bool]
    ) -> Branch | None:
        known = self._known.get(stuck.state)
        settled = (
            [each for each, times in known.most_common(_MOST_KINDS) if times >= _SETTLED] if known else []
        )
        if not settled:
            return None
        history = self._token_by_token(stuck, history, is_near)
        while history:
            start = named(history.pop())
            if start.cost < stuck.cost or not is_near(start.pos):
                break
            for repair in settled:
                path = self._replay(start, repair) if repair.state is start.state else []
                if path and path[-1].pos > failure:
                    history.extend(cursor for cursor in path[:-1] if not cursor.state.verbatim)
                    return Branch(path[-1], history)
        return None

    def _token_by_token(self, stuck: Cursor, history: History, is_near: Callable[[int], bool]) -> History:
        """The history and `stuck`, with the last skimmed run taken apart."""
        history = history.copy()
        start = stuck
        for _ in range(min(4, len(history))):
            earlier = named(history[-1])
            if earlier.cost < stuck.cost or not is_near(earlier.pos):
                break
            start = named(history.pop())
        self._route.token_by_token().advance(start, history, stuck.pos - 1)
        history.append(stuck)
        return history

    def _replay(self, cursor: Cursor, repair: _Repair) -> list[Cursor]:
        """The cursors that its tokens lead through, if the text has them all."""
        text, path = self._document.text, [cursor]
        self._route.budget.steps -= 1
        for option, choice in repair.tokens:
            terminal = option.terminal
            start = (
                cursor.pos if terminal.zero_width or cursor.state.verbatim else skip_blank(text, cursor.pos)
            )
            match = terminal.match(text, start) if option in cursor.state.options else None
            guard = option.guard
            if not match or (
                guard and not guard(place_of(self._document, cursor.spans, cursor.stack, *match.span()))
            ):
                return []
            moves = take(text, cursor, option, *match.span())
            if choice >= len(moves):
                return []
            cursor = named(moves[choice])
            path.append(cursor)
        return path
