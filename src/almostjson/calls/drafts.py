"""A call as it was written, before any tool has had its say."""

from __future__ import annotations

from enum import IntEnum
from typing import NamedTuple

from almostjson.calls.pieces import Piece
from almostjson.errors import RepairError
from almostjson.rules import Rule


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
