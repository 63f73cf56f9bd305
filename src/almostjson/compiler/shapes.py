"""Works out states and moves with Earley, once each: a derivation depends on token types alone."""

from __future__ import annotations

from functools import lru_cache
from itertools import product
from operator import itemgetter

from lark.grammar import NonTerminal
from lark.grammar import Rule as Production
from lark.grammar import Terminal as TerminalSymbol

from almostjson.compiler.composing import Composed
from almostjson.compiler.earley import Chart, Earley, Node
from almostjson.compiler.transformer import plan_of
from almostjson.grammar.names import Symbol
from almostjson.grammar.plans import FOLDED, TOKEN_NOTE, Plan
from almostjson.grammar.states import CLOSED, LONGEST_ROW, Automaton, Move, RowTooLong, State, token_step

_CHARTS_KEPT = 256  # each spares parsing the start of many rows


class Shapes(Automaton):
    grammar: Composed

    def __init__(self, grammar: Composed, records_tokens: bool) -> None:
        super().__init__(grammar)
        self._records_tokens = records_tokens
        self._frames = {name for name, note in grammar.notes.items() if note.frame}
        self._foldable = {
            production.origin.name
            for production in grammar.productions
            if grammar.is_base(production.origin.name) or production.expansion[:1] == [production.origin]
        } - self._frames
        self._foldable.update(name for name, note in grammar.notes.items() if "fold" in note.tags)
        self.earley = Earley(self._framed_productions(), self._cost_of)
        self._chart_of = lru_cache(_CHARTS_KEPT)(self._priced_chart)

    def _priced_chart(self, frames: tuple[str, ...], row: tuple[str, ...]) -> Chart:
        """Priced before it is kept, so that threads and longer charts only read it."""
        earley = self.earley
        chart = (
            earley.extended(self._chart_of(frames, row[:-1]), row[-1]) if row else earley.chart(frames, ())
        )
        chart.expected()
        for node in chart.finished().values():
            chart.cost(node)
        return chart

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
            chart = chart or self._chart_of(frames, row)
            root, expected = chart.finished().get(Symbol.ROOT), chart.expected()
            floor = min([*expected.values(), *([chart.cost(root)] if root else [])]) if row else 0
            expects = {name: cost - floor for name, cost in expected.items()}
            endings = self.closing_moves(chart, root, floor) if root else []
            self.states.setdefault(key, State(self, frames, row, floor, expects, endings))
        return self.states[key]

    def moves(self, state: State, name: str) -> list[Move]:
        row = (*state.row, name)
        if len(row) > LONGEST_ROW:
            raise RowTooLong
        chart = self.earley.extended(self._chart_of(state.frames, state.row), name)
        finished = chart.finished()
        live = chart.unfinished()
        if root := finished.pop(Symbol.ROOT, None):
            # The root never closes by a move: the reader decides where the payload ends.
            cost, nodes = chart.cost(root), chart.certain(root)
            live = (min(cost, live[0]), nodes & live[1]) if live else (cost, nodes)
        moves = self._folding_moves(chart, state, row, *live) if live else []
        for node in finished.values():
            moves += self.closing_moves(chart, node, state.floor)
        if self._records_tokens and name in self.grammar.terminals:
            token = token_step(TOKEN_NOTE, self.grammar.terminals[name], len(state.row))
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
