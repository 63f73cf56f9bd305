"""A writer who makes a fault once makes it in every record. What the search settled is tried first."""

from __future__ import annotations

from collections import Counter
from itertools import dropwhile
from typing import NamedTuple

from almostjson.grammar.guards import GUARDS
from almostjson.grammar.states import Option, State
from almostjson.parser.branches import Branch, History
from almostjson.parser.cursor import Cursor, named, place_of, take
from almostjson.parser.fast import FastRoute
from almostjson.parser.nodes import Node
from almostjson.text.strict import skip_blank

_SETTLED = 2  # times that the search must have chosen the same tokens
_MOST_KINDS = 12  # of precedent, for one way of being stuck
_BACK = 400  # characters


class _Precedent(NamedTuple):
    """The tokens from the first guess to the first that lies past the failure."""

    state: State
    tokens: tuple[tuple[Option, int], ...]  # each with the choice among its moves


class Precedents:
    def __init__(self, route: FastRoute) -> None:
        self._route = route
        self._document = route.document
        self._known: dict[State, Counter[_Precedent]] = {}  # by the state that was stuck

    def learn(self, stuck: Cursor, failure: int, outcome: Node | None) -> None:
        nodes = list(
            dropwhile(lambda node: node.cursor.cost <= stuck.cost, outcome.lineage() if outcome else ())
        )
        tokens = []
        for node in nodes:
            if not (node.token and nodes[0].parent):
                return
            tokens.append((node.token.option, node.choice))
            if node.cursor.pos > failure and node.calm:
                precedent = _Precedent(nodes[0].parent.cursor.state, tuple(tokens))
                self._known.setdefault(stuck.state, Counter())[precedent] += 1
                return

    def follow(self, stuck: Cursor, history: History, failure: int) -> Branch | None:
        known = self._known.get(stuck.state)
        settled = (
            [each for each, times in known.most_common(_MOST_KINDS) if times >= _SETTLED] if known else []
        )
        if not settled:
            return None
        history = self._token_by_token(stuck, history)
        while history:
            start = named(history.pop())
            if start.cost < stuck.cost or start.pos < failure - _BACK:
                break
            for precedent in settled:
                path = self._replay(start, precedent) if precedent.state is start.state else []
                if path and path[-1].pos > failure:
                    history.extend(cursor for cursor in path[:-1] if not cursor.state.verbatim)
                    return Branch(path[-1], history)
        return None

    def _token_by_token(self, stuck: Cursor, history: History) -> History:
        """The history and `stuck`, with the last skimmed run taken apart."""
        history = history.copy()
        start = stuck
        for _ in range(min(4, len(history))):
            earlier = named(history[-1])
            if earlier.cost < stuck.cost or earlier.pos < stuck.pos - _BACK:
                break
            start = named(history.pop())
        self._route.token_by_token(self._route.lexers).advance(start, history, stuck.pos - 1)
        history.append(stuck)
        return history

    def _replay(self, cursor: Cursor, precedent: _Precedent) -> list[Cursor]:
        """The cursors that its tokens lead through, if the text has them all."""
        text, path = self._document.text, [cursor]
        self._route.budget.steps -= 1
        for option, choice in precedent.tokens:
            terminal = option.terminal
            start = (
                cursor.pos if terminal.zero_width or cursor.state.verbatim else skip_blank(text, cursor.pos)
            )
            match = terminal.match(text, start) if option in cursor.state.options else None
            guard = GUARDS.get(terminal.note.guard or "")
            if not match or (
                guard and not guard(place_of(self._document, cursor.spans, cursor.stack, *match.span()))
            ):
                return []
            moves = take(text, cursor, option, *match.span())
            if choice >= len(moves):
                return []
            cursor = moves[choice]
            path.append(cursor)
        return path
