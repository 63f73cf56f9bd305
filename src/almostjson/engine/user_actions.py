"""Calls the Python functions that users pass to Dialect.extend."""

from __future__ import annotations

import json
from typing import Any

from almostjson.dialect import Action
from almostjson.edits import Edit, patch
from almostjson.engine.grammar import Grammar
from almostjson.engine.shapes import Spans
from almostjson.engine.transformer import Part, Step
from almostjson.errors import RepairError


def apply(action: Action, text: str, step: Step, spans: Spans, inner: list[Edit], grammar: Grammar) -> Edit:
    """The edit that replaces a rule's text with what the action makes of its children."""
    note, _, part = step
    assert note.rule is not None

    def argument(child: Part) -> Any:
        start, end = spans[child.start], spans[child.end]
        if child.symbol in grammar.terminals:
            return text[start:end]
        repaired = patch(text, (edit for edit in inner if start <= edit[0] and edit[1] <= end), start, end)
        try:
            return json.loads(repaired)
        except ValueError:
            return repaired  # a part such as `members` is no value by itself

    # As in Lark, punctuation written in quotes in the rule is left out.
    children = [
        child for child in part.children or (part,) if (part.symbol, child.symbol) not in grammar.punctuation
    ]
    start, end = spans[part.start], spans[part.end]
    try:
        replacement = json.dumps(action(*map(argument, children)), ensure_ascii=False, allow_nan=False)
    except Exception as error:
        message = f"the action {note.action} failed: {error}"
        raise RepairError(message, text, start, code="action", rule=note.rule.id) from error
    return start, end, replacement, note.rule
