"""A stretch of the reply with its JSON, and the parts of one."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any

from almostjson.errors import RepairError
from almostjson.rules import TRUNCATING, Rule, riskiest
from almostjson.text.edits import Edit, Span

_UNREADABLE = 1000  # a cost above that of any likely reading


class Piece:
    """The edits within `start:end` give `value`, unless there is an `error`."""

    error: RepairError | None = None
    refusal: RepairError | None = None  # it stands unless the tool's schema accounts for the unquoted words
    cost = 0

    def __init__(self, start: int, end: int, value: Any = None, edits: Sequence[Edit] = ()) -> None:
        self.start = start
        self.end = self.stop = end  # `stop` is after any comments
        self.value = value
        self.edits = edits

    @property
    def is_cut(self) -> bool:
        return any(edit.rule.id in TRUNCATING for edit in self.edits)


def rewritten(span: Span, value: Any, strict: str, *rules: Rule) -> Piece:
    """A piece that is one rewrite."""
    return Piece(*span, value, [Edit(*span, strict, riskiest(*rules))])


def moved(edits: Sequence[Edit], shift: int) -> list[Edit]:
    return [Edit(start + shift, end + shift, replacement, rule) for start, end, replacement, rule in edits]


def unreadable(error: RepairError, start: int, end: int) -> Piece:
    piece = Piece(start, end)
    piece.error, piece.cost = error, _UNREADABLE
    return piece


def placed(error: RepairError, text: str, pos: int) -> RepairError:
    """An error that was found in a part of the reply, as an error in the reply."""
    error.doc, error.pos = text, min(pos, len(text))
    return error


def quoted(text: str) -> str:
    return json.encoder.encode_basestring(text)
