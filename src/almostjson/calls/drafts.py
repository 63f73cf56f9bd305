"""A call as it was written, before any tool has had its say, and the values in it."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from enum import IntEnum
from operator import attrgetter
from typing import Any, NamedTuple

from almostjson.errors import RepairError
from almostjson.parser.reading import Reading
from almostjson.rules import TRUNCATING, Rule, riskiest
from almostjson.text.edits import Edit, Span

_rule_id = attrgetter("rule.id")
_UNREADABLE = 1000  # a cost above that of any likely reading


class Piece(Reading):
    """A reading of a value in a frame."""

    refusal: RepairError | None = None  # it stands unless the tool's schema accounts for the unquoted words

    def __init__(self, start: int, end: int, value: Any = None, edits: Sequence[Edit] = ()) -> None:
        super().__init__(start, end, value)
        self.edits += edits

    @property
    def is_cut(self) -> bool:
        return bool(self.edits) and not TRUNCATING.isdisjoint(map(_rule_id, self.edits))


def rewritten(span: Span, value: Any, strict: str, rule: Rule, *others: Rule) -> Piece:
    """A piece that is one rewrite."""
    return Piece(*span, value, [Edit(*span, strict, riskiest(rule, *others) if others else rule)])


def unreadable(error: RepairError, start: int, end: int) -> Piece:
    piece = Piece(start, end)
    piece.error, piece.cost = error, _UNREADABLE
    return piece


def placed(error: RepairError, text: str, pos: int) -> RepairError:
    """An error that was found in a part of the reply, as an error in the reply."""
    error.doc, error.pos = text, min(pos, len(text))
    return error


quoted: Callable[[str], str] = json.encoder.encode_basestring


class Evidence(IntEnum):
    """How plainly the text shows a call, apart from its name and its place."""

    NONE = 0  # sqrt(16)
    KEYWORDS = 1  # plot(x=1), which any program has
    SHAPE = 2  # [plot(x=1)], or JSON with a name and arguments
    MARKER = 3


class Argument(NamedTuple):
    key: str | None  # None if it is positional
    piece: Piece
    is_raw: bool = False  # text whose type the schema decides
    members: list[Argument] | None = None  # of an element that holds others; `piece` is then only its place


class Draft:
    """Its arguments are either one object, `whole`, or a list."""

    # Defaults on the class, since most drafts never set them.
    name = ""
    id: str | None = None
    whole: Piece | None = None
    error: RepairError | None = None
    evidence = Evidence.NONE
    is_cut = False
    keeps_frame = False  # all but its arguments is the result's JSON already

    def __init__(self, start: int, end: int) -> None:
        self.start = self.name_end = start
        self.end = end
        self.arguments: list[Argument] = []
        self.doubts: list[Rule] = []

    @property
    def breaks_off(self) -> bool:
        return bool(self.error or self.is_cut or (self.whole and self.whole.is_cut))


def failed(error: RepairError, start: int, end: int, evidence: Evidence) -> Draft:
    draft = Draft(start, end)
    draft.error, draft.evidence = error, evidence
    return draft
