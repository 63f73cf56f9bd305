"""Keys that repeat only because of a repair. The earlier value is lost, so the record must say so."""

from __future__ import annotations

import json
from bisect import bisect_left, bisect_right
from typing import Any

from almostjson.parsing.reading import Reading
from almostjson.rules import KEY_COLLISION, TRUNCATING
from almostjson.text.edits import Edit, Span, patch, unbundled
from almostjson.text.positions import OffsetMap, walk

_MOVES_MEMBERS = ("brackets", "missing-quotes", "missing-colons", "mismatched-quotes")


def repeated_keys(strict: str) -> list[tuple[Span, Span]]:
    """Each key that repeats one in its object, after the one that it repeats."""
    repeats = []

    def note_repeats(pairs: list[tuple[str, Any]]) -> None:
        if len(pairs) > 1 and len(dict(pairs)) < len(pairs):
            repeats.append(True)

    try:
        json.loads(strict, object_pairs_hook=note_repeats, parse_int=len)
    except RecursionError:
        repeats.append(True)  # too deep for the quick test, but not for the walk
    found = []
    keys: list[dict[str | int, Span]] = []
    for role, start, end, path in walk(strict) if repeats else ():
        if role == "open":
            keys.append({})
        elif role == "close":
            keys.pop()
        elif role == "key":
            if path[-1] in keys[-1]:
                found.append((keys[-1][path[-1]], (start, end)))
            keys[-1][path[-1]] = start, end
    return found


def mark_collisions(text: str, reading: Reading) -> None:
    edits = reading.edits = unbundled(reading.edits)
    if not edits:
        return
    repeats = repeated_keys(patch(text, edits, reading.start, reading.end))
    if not repeats:
        return
    offsets = OffsetMap(edits, reading.start)
    starts = [edit.start for edit in edits]
    structural = [at for at, edit in enumerate(edits) if edit.rule.feature in _MOVES_MEMBERS]
    for pair in repeats:
        earlier, later = ((offsets.start_in_source(start), offsets.end_in_source(end)) for start, end in pair)
        if text[slice(*earlier)] != text[slice(*later)]:
            causes = [*_within(edits, starts, later), *_within(edits, starts, earlier)]
        else:
            first = bisect_left(structural, bisect_left(starts, earlier[1]))
            causes = [at for at in structural[first : first + 1] if edits[at].start <= later[0]]
        if causes and edits[causes[0]].rule.id not in TRUNCATING:
            edits[causes[0]] = edits[causes[0]]._replace(rule=KEY_COLLISION)


def _within(edits: list[Edit], starts: list[int], span: Span) -> list[int]:
    nearby = range(bisect_left(starts, span[0]), bisect_right(starts, span[1]))
    return [at for at in nearby if edits[at].end <= span[1]]
