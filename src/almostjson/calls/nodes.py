"""The values within a piece, each with its way back to the reply."""

from __future__ import annotations

from bisect import bisect_left
from typing import Any, NamedTuple

from almostjson.calls.pieces import Piece
from almostjson.text.edits import Edit, Span, patch
from almostjson.text.positions import OffsetMap
from almostjson.text.strict import scan_once, skip_blank


class Node(NamedTuple):
    """A value, and where it stands in the piece's strict JSON. In an array the key is empty."""

    key: str
    value: Any
    start: int
    end: int


class Nodes:
    def __init__(self, source: str, piece: Piece) -> None:
        self.piece = piece
        self._text = patch(source, piece.edits, piece.start, piece.end)
        self._offsets = OffsetMap(piece.edits, piece.start) if piece.edits else None
        self.root = Node("", piece.value, skip_blank(self._text, 0), len(self._text))

    def entries(self, container: Node) -> list[Node]:
        """With any key that repeats, which the container's value has lost."""
        text, key, entries = self._text, "", []
        start = skip_blank(text, container.start + 1)
        while text[start] not in "]}":
            if type(container.value) is dict:
                key, end = scan_once(text, start)
                start = skip_blank(text, text.index(":", end) + 1)
            value, end = scan_once(text, start)
            entries.append(Node(key, value, start, end))
            start = skip_blank(text, end)
            if text[start] == ",":
                start = skip_blank(text, start + 1)
        return entries

    def span_of(self, node: Node) -> Span:
        if self._offsets is None:
            return self.piece.start + node.start, self.piece.start + node.end
        return self._offsets.start_in_source(node.start), self._offsets.end_in_source(node.end)

    def piece_of(self, node: Node) -> Piece:
        """An edit that reaches over the node's edge gives it what lies within."""
        if self._offsets is None:
            return Piece(*self.span_of(node), node.value)
        touching = self._touching(node)
        edits = [self.piece.edits[at] for at in touching]
        for at in (0, -1) if edits else ():
            start, end = self._offsets.replacements[touching[at]]
            edits[at] = edits[at]._replace(
                replacement=self._text[max(start, node.start) : min(end, node.end)]
            )
        piece, refusal = Piece(*self.span_of(node), node.value, edits), self.piece.refusal
        piece.refusal = refusal if refusal and any(edit.rule.id == refusal.rule for edit in edits) else None
        return piece

    def edits_around(self, container: Node, entries: list[Node]) -> list[Edit]:
        """The container's edits, but for those that lie wholly in one of these entries."""
        if self._offsets is None:
            return []
        places = self._offsets.replacements
        inner = {
            at
            for entry in entries
            for at in self._touching(entry)
            if entry.start <= places[at][0] and places[at][1] <= entry.end
        }
        return [self.piece.edits[at] for at in self._touching(container) if at not in inner]

    def _touching(self, node: Node) -> range:
        places = self._offsets.replacements if self._offsets else []
        return range(
            bisect_left(places, True, key=lambda place: place[1] > node.start),
            bisect_left(places, True, key=lambda place: place[0] >= node.end),
        )
