"""Each open frame (a container, or a string in doubt) has a short row of token types.

In a row every finished part is folded into one token: `object_start members comma`. A row is a state,
and what Earley says about a row and one more token is a move.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

from almostjson.caching import cached_property
from almostjson.grammar.composed import Grammar, Terminal
from almostjson.grammar.guards import GUARDS
from almostjson.grammar.modules import Directives
from almostjson.grammar.names import Symbol
from almostjson.grammar.plans import Part, Plan, Spans, Step

CLOSED = "CLOSED "  # before a frame's name: the token that stands for it in the outer row
BEYOND_ASCII = "\x80"  # stands for every such character
MOST_STATES = 5000
LONGEST_ROW = 100  # only a right-recursive rule gets here, as nothing of it can be folded


class RowTooLong(Exception):
    pass


class Move(NamedTuple):
    """One way to take a token: either the row goes on as `state`, or its frame `closes`."""

    cost: int
    plan: Plan
    state: State | None
    fold: Callable[[Spans], Spans] | None
    closes: str = ""
    tied: bool = False


# For the parser's loops, since a named tuple takes five times as long to unpack.
BareMove: TypeAlias = "tuple[int, Plan, State | None, Callable[[Spans], Spans] | None, str, bool]"


class Option:
    """A terminal that may come next, and the frames that it opens. `ignored` is a comment's plan."""

    __slots__ = ("beginnings", "cost", "guard", "ignored", "name", "opens", "terminal", "zero_width")

    def __init__(
        self, terminal: Terminal, cost: int, opens: tuple[State, ...] = (), ignored: Plan | None = None
    ) -> None:
        self.terminal, self.cost, self.opens, self.ignored = terminal, cost, opens, ignored
        self.name, self.zero_width = terminal.name, terminal.zero_width
        self.beginnings = terminal.beginnings + BEYOND_ASCII
        self.guard = GUARDS.get(terminal.note.guard or "")


class _Options(dict[tuple[Any, ...], Option]):
    """One for each set of fields, since most states share most of theirs."""

    def __missing__(self, fields: tuple[Any, ...]) -> Option:
        return self.setdefault(fields, Option(*fields))


class State:
    """A folded row."""

    def __init__(
        self,
        automaton: Automaton,
        frames: tuple[str, ...],
        row: tuple[str, ...],
        floor: int,
        expects: dict[str, int],
        endings: list[Move],
    ) -> None:
        self.automaton = automaton
        self.frames = frames
        self.closed = CLOSED + frames[0]  # its frames all have one price in the outer row
        self.row = row
        self.verbatim = any(automaton.grammar.notes[frame].verbatim for frame in frames)
        self.floor = floor  # what the row has cost so far
        self.expects = expects  # the least that each token would add to that
        self.endings = endings  # the ways to end the payload here
        self.moves: dict[str, list[BareMove]] = {}  # those that were asked for
        self._options: dict[frozenset[str], list[Option]] = {}

    def after(self, name: str) -> list[Move]:
        """The ways to take one more token, cheapest first."""
        return list(map(Move._make, self.moves.get(name) or self.work_out(name)))

    def work_out(self, name: str) -> list[BareMove]:
        return self.moves.setdefault(name, [move[:] for move in self.automaton.moves(self, name)])

    @cached_property
    def options(self) -> list[Option]:
        return [*self.own_options(frozenset()), *(() if self.verbatim else self.automaton.ignored)]

    def own_options(self, opening: frozenset[str]) -> list[Option]:
        """`opening` are the frames that are being opened here already."""
        return self._options.get(opening) or self._options.setdefault(opening, self._list_options(opening))

    def _list_options(self, opening: frozenset[str]) -> list[Option]:
        terminals, shared = self.automaton.grammar.terminals, self.automaton.options
        options = [shared[terminals[name], cost] for name, cost in self.expects.items() if name in terminals]
        # Frames that begin alike share a row until they part: `{` may open an object or a set.
        alike: dict[tuple[Terminal, int, tuple[State, ...]], dict[str, int]] = {}
        for name, cost in self.expects.items():
            frame = name.removeprefix(CLOSED)
            if frame != name and frame not in opening:
                for inner in self.automaton.state((frame,), ()).own_options(opening | {frame}):
                    alike.setdefault((inner.terminal, cost, inner.opens), {})[frame] = inner.cost
        for (terminal, cost, deeper), frames in alike.items():
            opened = self.automaton.state(tuple(sorted(frames)), ())
            options.append(shared[terminal, cost + min(frames.values()), (opened, *deeper)])
        return options


class Automaton(ABC):
    """The states of one grammar. Threads may share it: a race only works out the same entry twice."""

    def __init__(self, grammar: Grammar) -> None:
        self.grammar = grammar
        self.states: dict[tuple[tuple[str, ...], tuple[str, ...]], State] = {}
        self.options = _Options()
        self.ignored = [
            Option(terminal, terminal.note.cost, (), (token_step(terminal.note, terminal, 0),))
            for terminal in grammar.ignored
        ]

    @cached_property
    def root(self) -> State:
        return self.state((Symbol.ROOT,), ())

    @abstractmethod
    def state(self, frames: tuple[str, ...], row: tuple[str, ...]) -> State: ...

    @abstractmethod
    def moves(self, state: State, name: str) -> list[Move]: ...


def token_step(note: Directives, terminal: Terminal, place: int) -> Step:
    return Step(note, terminal.module, Part(terminal.name, 2 * place, 2 * place + 1, terminal.name))
