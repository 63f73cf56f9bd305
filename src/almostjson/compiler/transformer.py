"""Turns a parse tree into a plan."""

from __future__ import annotations

from typing import Any

from lark import Token, Tree
from lark.visitors import Transformer_NonRecursive

from almostjson.grammar.composed import Grammar
from almostjson.grammar.plans import FOLDED, REPETITION, Part, Plan, Step


class _Planner(Transformer_NonRecursive[Token, "Part | None"]):
    def __init__(self, grammar: Grammar) -> None:
        super().__init__()
        self._grammar = grammar
        self.steps: list[Step] = []

    def _call_userfunc(self, tree: Tree[Token], new_children: Any = None) -> Part | None:
        # Directives, not methods, say what a rule does, so no rule name can clash with a method.
        children: list[Part] = []
        for child in filter(None, new_children):
            # As in Lark, the children of a _rule or of a repetition belong to its parent.
            inlined = child.symbol.startswith("_") and child.children and not self._rewrites(child.symbol)
            children.extend(child.children if inlined else (child,))
        if not children:
            return None
        first = children[0]
        if first.symbol == FOLDED + tree.data:
            return first._replace(symbol=str(tree.data))  # its rewrites were made when it was folded
        shallow = tuple(child._replace(children=()) for child in children)
        return self._visit(Part(str(tree.data), first.start, children[-1].end, first.first_token, shallow))

    def _call_userfunc_token(self, token: Token) -> Part:
        return self._visit(Part(token.type, 2 * token.value, 2 * token.value + 1, token.type))

    def _rewrites(self, symbol: str) -> bool:
        return symbol in self._grammar.notes and self._grammar.notes[symbol].rewrites

    def _visit(self, part: Part) -> Part:
        if self._rewrites(part.symbol):
            self.steps.append(Step(self._grammar.notes[part.symbol], self._grammar.owners[part.symbol], part))
        return part


def plan_of(tree: Tree[Token], grammar: Grammar) -> Plan:
    planner = _Planner(grammar)
    part = planner.transform(tree)
    if part and part.symbol.startswith("_") and part.children:
        planner.steps.append(Step(REPETITION, grammar.modules[0], part))
    return tuple(planner.steps)
