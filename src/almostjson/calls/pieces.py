"""A stretch of the reply with its JSON, and the parts of one."""

from __future__ import annotations

import json
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import Any

from almostjson.errors import RepairError
from almostjson.rules import TRUNCATING, Rule, riskiest
from almostjson.text.edits import Edit, Span, patch
from almostjson.text.positions import OffsetMap
from almostjson.text.strict import scan_once, skip_blank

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


class Strict:
    """A piece as strict JSON. Spans are of this text, and `part` leads back to the reply."""

    def __init__(self, source: str, piece: Piece) -> None:
        self._piece = piece
        self._offsets = OffsetMap(piece.edits, piece.start) if piece.edits else None
        self.text = patch(source, piece.edits, piece.start, piece.end)
        self.span = skip_blank(self.text, 0), len(self.text)

    def entries(self, span: Span) -> Iterator[tuple[str, Span]]:
        """The key and the value's span of each entry of a container. In an array the keys are empty."""
        text, key = self.text, ""
        is_object = text[span[0]] == "{"
        start = skip_blank(text, span[0] + 1)
        while start < span[1] and text[start] not in "]}":
            if is_object:
                key, end = scan_once(text, start)
                start = skip_blank(text, text.index(":", end) + 1)
            end = scan_once(text, start)[1]
            yield key, (start, end)
            start = skip_blank(text, end)
            start = skip_blank(text, start + (text[start] == ","))

    def place(self, span: Span) -> Span:
        if self._offsets is None:
            return self._piece.start + span[0], self._piece.start + span[1]
        return self._offsets.start_in_source(span[0]), self._offsets.end_in_source(span[1])

    def part(self, span: Span, value: Any = None) -> Piece:
        """An edit that reaches over the part's edge gives it what lies within."""
        if self._offsets is None:
            return Piece(*self.place(span), value)
        within = self._within(span)
        edits = [self._piece.edits[at] for at in within]
        for at in (0, -1) if edits else ():
            start, end = self._offsets.replacements[within[at]]
            edits[at] = edits[at]._replace(replacement=self.text[max(start, span[0]) : min(end, span[1])])
        part = Piece(*self.place(span), value, edits)
        refusal = self._piece.refusal
        part.refusal = refusal if refusal and any(edit.rule.id == refusal.rule for edit in edits) else None
        return part

    def edits_around(self, span: Span, parts: list[Span]) -> list[Edit]:
        """The edits within a span that are not wholly in one of these parts of it."""
        if self._offsets is None:
            return []
        places = self._offsets.replacements
        in_parts = {
            at
            for part in parts
            for at in self._within(part)
            if part[0] <= places[at][0] and places[at][1] <= part[1]
        }
        return [self._piece.edits[at] for at in self._within(span) if at not in in_parts]

    def _within(self, span: Span) -> range:
        places = self._offsets.replacements if self._offsets else []
        return range(
            bisect_left(places, True, key=lambda place: place[1] > span[0]),
            bisect_left(places, True, key=lambda place: place[0] >= span[1]),
        )


def quoted(text: str) -> str:
    return json.encoder.encode_basestring(text)
