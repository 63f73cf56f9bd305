"""Calls the Python functions that users pass to Dialect.extend."""

from __future__ import annotations

import json
from bisect import bisect_left
from typing import Any, NamedTuple

from almostjson.actions.values import failure, rule_of
from almostjson.dialect import Action
from almostjson.grammar.composed import Grammar
from almostjson.grammar.plans import Part, Spans, Step
from almostjson.text.edits import Edit, patch


class _Child(NamedTuple):
    symbol: str
    start: int
    end: int


class UserActions:
    def __init__(self, text: str, grammar: Grammar) -> None:
        self._text = text
        self._grammar = grammar
        self._repetitions: dict[tuple[str, int], list[_Child]] = {}

    def gather(self, part: Part, spans: Spans) -> None:
        """Keeps the children of a repetition that is being folded, for the action of the rule around it."""
        self._repetitions[part.symbol, spans[part.start]] = self._children(part, spans)

    def _children(self, part: Part, spans: Spans) -> list[_Child]:
        children: list[_Child] = []
        for child in part.children or (part,):
            start, end = spans[child.start], spans[child.end]
            more = self._repetitions.pop((child.symbol, start), None) or [_Child(child.symbol, start, end)]
            if children:
                children += more
            else:
                children = more  # a long repetition is extended, not copied
        return children

    def apply(self, action: Action, step: Step, spans: Spans, inner: list[Edit]) -> Edit:
        """The edit that replaces a rule's text with what the action makes of its children."""
        part = step.part
        # As in Lark, punctuation written in quotes in the rule is left out.
        arguments = [
            self._argument(child, inner)
            for child in self._children(part, spans)
            if (part.symbol, child.symbol) not in self._grammar.punctuation
        ]
        start, end = spans[part.start], spans[part.end]
        try:
            replacement = json.dumps(action(*arguments), ensure_ascii=False, allow_nan=False)
        except Exception as error:
            raise failure(self._text, start, step, error) from error
        return Edit(start, end, replacement, rule_of(step))

    def _argument(self, child: _Child, inner: list[Edit]) -> Any:
        symbol, start, end = child
        if symbol in self._grammar.terminals:
            return self._text[start:end]
        first = bisect_left(inner, start, key=lambda edit: edit.start)
        last = bisect_left(inner, True, key=lambda edit: edit.end > end)
        repaired = patch(self._text, inner[first:last], start, end)
        try:
            return json.loads(repaired)
        except ValueError:
            return repaired  # a part such as `members` is no value by itself
