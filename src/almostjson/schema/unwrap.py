"""JSON that was encoded twice, and so arrived as a string."""

from __future__ import annotations

import json
from bisect import bisect_left

from almostjson.result import Result, extent_of, offsets_of, recorded_edits
from almostjson.rules import UNWRAP_STRING, riskiest
from almostjson.text.edits import Edit, patch
from almostjson.text.positions import Path, find_values
from almostjson.text.strict import holds_json


def unwrapped(result: Result, paths: list[Path]) -> Result | None:
    """The result with each such string at these paths replaced by its JSON, or None if there is none."""
    strict, edits, offsets = result.text, recorded_edits(result), offsets_of(result)
    targets = [
        (start, end, inner)
        for start, end in sorted(set(find_values(strict, paths).values()) if paths else ())
        if strict[start] == '"' and holds_json(inner := json.loads(strict[start:end]))
    ]
    if not targets:
        return None
    record: list[Edit] = []
    done = 0
    for start, end, inner in targets:
        # The new edit takes the place of those that overlap the string.
        first = bisect_left(offsets.replacements, True, key=lambda span: span[1] > start)
        last = bisect_left(offsets.replacements, True, key=lambda span: span[0] >= end)
        if first < done:
            continue  # within a string that was just unwrapped: left for the next round
        before, after = (
            offsets.replacements[at] if first < last else (start, end) for at in (first, last - 1)
        )
        replacement = strict[min(before[0], start) : start] + inner + strict[end : max(after[1], end)]
        rule = riskiest(UNWRAP_STRING, *(edit.rule for edit in edits[first:last]))
        record += [
            *edits[done:first],
            Edit(offsets.start_in_source(start), offsets.end_in_source(end), replacement, rule),
        ]
        done = last
    record += edits[done:]
    text = patch(result.source, record, *(extent_of(result) or (0, len(result.source))))
    return Result(json.loads(text), result.source, result.span, record, extent_of(result))
