"""An edit is a rewrite before anyone has asked for its line, column or path."""

from __future__ import annotations

from collections.abc import Iterable

from almostjson.rules import Rule

Span = tuple[int, int]
Edit = tuple[int, int, str, Rule]  # start, end, replacement, rule


def patch(text: str, edits: Iterable[Edit], start: int, end: int) -> str:
    """`text[start:end]` with sorted edits applied."""
    pieces = []
    for edit_start, edit_end, replacement, _ in edits:
        pieces.append(text[start:edit_start])
        pieces.append(replacement)
        start = edit_end
    pieces.append(text[start:end])
    return "".join(pieces)
