"""Parses each shape once.

A derivation depends on token types alone. So the reader keeps only a short row of them for each open
frame (a container, or a string in doubt), in which every finished part is folded into one token:
`object_start members comma`. What Earley says about a row and one more token is kept as a Move.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property, lru_cache
from itertools import product
from operator import itemgetter
from typing import NamedTuple

from lark.grammar import NonTerminal
from lark.grammar import Rule as Production
from lark.grammar import Terminal as TerminalSymbol

from almostjson.engine.earley import Chart, Earley, Node
from almostjson.engine.grammar import ROOT, Grammar, Terminal
from almostjson.engine.transformer import FOLDED, Part, Plan, Step, plan_of
from almostjson.modules import Note

CLOSED = "CLOSED "  # before a frame's name: the token that stands for it in the outer row
TOKEN_NOTE = Note()  # marks the steps that only record a token, for the reference route
MOST_STATES = 5000
LONGEST_ROW = 100  # only a right-recursive rule gets here, as nothing of it can be folded

Spans = tuple[int, ...]  # start, end, start, end, ... of a row's tokens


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


class Option(NamedTuple):
    """A terminal that may come next, and the frames that it opens. `ignored` is a comment's plan."""

    terminal: Terminal
    cost: int
    opens: tuple[State, ...] = ()
    ignored: Plan | None = None


class State:
    """A folded row."""

    def __init__(self, shapes: Shapes, frames: tuple[str, ...], row: tuple[str, ...], chart: Chart) -> None:
        self.shapes = shapes
        self.frames = frames
        self.row = row
        self.verbatim = any(shapes.grammar.notes[frame].verbatim for frame in frames)
        root = chart.finished().get(ROOT)
        expected = chart.expected()
        self.floor = min([*expected.values(), *([chart.cost(root)] if root else [])]) if row else 0
        self.expects = {name: cost - self.floor for name, cost in expected.items()}
        self.endings = shapes.closing_moves(chart, root, self.floor) if root else []
        self.moves: dict[str, list[Move]] = {}

    def after(self, name: str) -> list[Move]:
        """The ways to take one more token, cheapest first."""
        if name not in self.moves:
            self.moves[name] = self.shapes.moves(self, name)
        return self.moves[name]

    @cached_property
    def options(self) -> list[Option]:
        return [*self.own_options(frozenset()), *(() if self.verbatim else self.shapes.ignored)]

    def own_options(self, opening: frozenset[str]) -> list[Option]:
        terminals = self.shapes.grammar.terminals
        options = [Option(terminals[name], cost) for name, cost in self.expects.items() if name in terminals]
        # Frames that begin alike share a row until they part: `{` may open an object or a set.
        alike: dict[tuple[Terminal, int, tuple[State, ...]], dict[str, int]] = {}
        for name, cost in self.expects.items():
            frame = name.removeprefix(CLOSED)
            if frame != name and frame not in opening:
                for inner in self.shapes.state((frame,), ()).own_options(opening | {frame}):
                    alike.setdefault((inner.terminal, cost, inner.opens), {})[frame] = inner.cost
        for (terminal, cost, deeper), frames in alike.items():
            opened = self.shapes.state(tuple(sorted(frames)), ())
            options.append(Option(terminal, cost + min(frames.values()), (opened, *deeper)))
        return options


class Shapes:
    """The states of one grammar. Threads may share it: a race only works out the same entry twice."""

    def __init__(self, grammar: Grammar, records_tokens: bool) -> None:
        self.grammar = grammar
        self._records_tokens = records_tokens
        self._frames = {name for name, note in grammar.notes.items() if note.frame}
        self._foldable = {
            production.origin.name
            for production in grammar.productions
            if grammar.is_base(production.origin.name) or production.expansion[:1] == [production.origin]
        } - self._frames
        self.earley = Earley(self._framed_productions(), self._cost_of)
        self.ignored = [
            Option(terminal, terminal.note.cost, (), (self._step(terminal.note, terminal, 0),))
            for terminal in grammar.ignored
        ]
        self.states: dict[tuple[tuple[str, ...], tuple[str, ...]], State] = {}
        self.root = self.state((ROOT,), ())

    def _framed_productions(self) -> list[Production]:
        productions = [
            Production(NonTerminal(name), [TerminalSymbol(FOLDED + name)]) for name in sorted(self._foldable)
        ]
        for production in self.grammar.productions:
            expansion = [
                TerminalSymbol(CLOSED + symbol.name)
                if symbol.name in self._frames and (place or symbol != production.origin)
                else symbol
                for place, symbol in enumerate(production.expansion)
            ]
            productions.append(
                Production(production.origin, expansion, production.order, None, production.options)
            )
        return productions

    def _cost_of(self, production: Production) -> int:
        folded = production.expansion and production.expansion[0].name.startswith(FOLDED)
        return 0 if folded else self.grammar.cost_of(production)

    def state(self, frames: tuple[str, ...], row: tuple[str, ...], chart: Chart | None = None) -> State:
        key = frames, row
        if key not in self.states:
            self.states.setdefault(key, State(self, frames, row, chart or self.earley.chart(frames, row)))
        return self.states[key]

    def moves(self, state: State, name: str) -> list[Move]:
        row = (*state.row, name)
        if len(row) > LONGEST_ROW:
            raise RowTooLong
        chart = self.earley.chart(state.frames, row)
        finished = chart.finished()
        live = chart.unfinished()
        if root := finished.pop(ROOT, None):
            # The root never closes by a move: the reader decides where the payload ends.
            cost, nodes = chart.cost(root), chart.certain(root)
            live = (min(cost, live[0]), nodes & live[1]) if live else (cost, nodes)
        moves = self._folding_moves(chart, state, row, *live) if live else []
        for node in finished.values():
            moves += self.closing_moves(chart, node, state.floor)
        if self._records_tokens and name in self.grammar.terminals:
            token = self._step(TOKEN_NOTE, self.grammar.terminals[name], len(state.row))
            moves = [move._replace(plan=(token, *move.plan)) for move in moves]
        return sorted(moves, key=lambda move: move.cost)

    def closing_moves(self, chart: Chart, node: Node, floor: int) -> list[Move]:
        plans = self._plans(chart, node)
        return [
            Move(chart.cost(node) - floor, plan, None, None, CLOSED + node.s.name, len(plans) > 1)
            for plan in plans
        ]

    def _folding_moves(
        self, chart: Chart, state: State, row: tuple[str, ...], cost: int, certain: frozenset[Node]
    ) -> list[Move]:
        foldable = [node for node in certain if node.s.name in self._foldable and node.start < node.end]
        # Outermost first, so that it is the one that is kept for its start.
        foldable.sort(key=lambda node: (node.start, -node.end, -len(chart.certain(node)), node.s.name))
        outermost = {node.start: node for node in reversed(foldable)}
        folded_row, offsets, choices = [], [], []
        place = 0
        while place < len(row):
            node = outermost.get(place)
            end = node.end if node else place + 1
            folded_row.append(FOLDED + node.s.name if node else row[place])
            offsets += [2 * place, 2 * end - 1]
            if node:
                choices.append(self._plans(chart, node))
            place = end
        fold = itemgetter(*offsets) if len(folded_row) < len(row) else None
        next_state = self.state(state.frames, tuple(folded_row), chart if tuple(folded_row) == row else None)
        plans = [tuple(step for plan in choice for step in plan) for choice in product(*choices)][:2]
        return [Move(cost - state.floor, plan, next_state, fold, "", len(plans) > 1) for plan in plans]

    def _plans(self, chart: Chart, node: Node) -> list[Plan]:
        return list(dict.fromkeys(plan_of(tree, self.grammar) for tree in chart.trees(node)))

    @staticmethod
    def _step(note: Note, terminal: Terminal, place: int) -> Step:
        return Step(note, terminal.module, Part(terminal.name, 2 * place, 2 * place + 1, terminal.name))


@lru_cache(maxsize=16)
def shapes_of(grammar: Grammar, records_tokens: bool) -> Shapes:
    return Shapes(grammar, records_tokens)
