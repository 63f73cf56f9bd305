"""The readings of backslashes that the evidence spoke against, for a result's alternatives."""

from __future__ import annotations

import json
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from almostjson.actions.escapes import VALID_ESCAPE
from almostjson.grammar.names import RuleId
from almostjson.text.edits import Edit, Span, patch, unbundled
from almostjson.text.positions import OffsetMap
from almostjson.text.regexes import compiled
from almostjson.text.strict import OPEN_STRING

_STRING = compiled(f'{OPEN_STRING}"')


def strings_with_escapes(
    text: str, edits: list[Edit], whole: Span, is_ordinary: Callable[[str], object] = lambda inside: False
) -> Iterator[Span]:
    """The places in the source of those that are not ordinary."""
    inside = [edit for edit in edits if whole[0] <= edit.start and edit.end <= whole[1]]
    strict, offsets, pos = patch(text, inside, *whole), None, 0
    while (backslash := strict.find("\\", pos)) >= 0:
        # It is the first of its string, so no quote before it is escaped.
        string = _STRING.match(strict, max(pos, strict.rfind('"', pos, backslash)))
        pos = string.end() if string else backslash + 1
        if string and not is_ordinary(string[0][1:-1]):
            offsets = offsets or OffsetMap(inside, whole[0])
            yield offsets.start_in_source(string.start()), offsets.end_in_source(pos)


def other_values(text: str, edits: list[Edit], whole: Span, value: Any) -> list[Any]:
    """Those that differ from `value`, which the edits give."""
    values = [value]
    for strict in _other_texts(text, edits, whole):
        with suppress(ValueError):  # an edit that was left out may have had other work too
            if (other := json.loads(strict)) not in values:
                values.append(other)
    return values[1:]


def _other_texts(text: str, edits: list[Edit], whole: Span) -> Iterator[str]:
    """Strict JSON with the escapes that were kept as text decoded; then with the doubtful ones as text."""
    edits = unbundled(edits)
    escape = re.compile(VALID_ESCAPE)
    decoded = [
        edit
        for edit in edits
        if edit.rule.id != RuleId.LITERAL_BACKSLASH or not escape.match(text, edit.start)
    ]
    if len(decoded) < len(edits):
        yield patch(text, decoded, *whole)
    if any(edit.rule.id == RuleId.DOUBTFUL_ESCAPE for edit in edits):
        yield patch(text, _as_text(text, edits, whole), *whole)


def _as_text(text: str, edits: list[Edit], whole: Span) -> list[Edit]:
    doubts = [edit for edit in edits if edit.rule.id == RuleId.DOUBTFUL_ESCAPE]
    changes = [edit for edit in edits if edit.replacement != text[edit.start : edit.end]]
    doubt_starts, change_ends = [edit.start for edit in doubts], [edit.end for edit in changes]
    added = []
    for start, end in strings_with_escapes(text, edits, whole):
        index = bisect_left(doubt_starts, start)
        if index == len(doubts) or doubt_starts[index] >= end:
            continue
        for found in re.compile(r"\\.", re.DOTALL).finditer(text, start, end):
            later = bisect_right(change_ends, found.start())
            is_changed = later < len(changes) and changes[later].start <= found.start()
            if found[0][1] not in '"u' and not is_changed:
                added.append(Edit(*found.span(), found[0].replace("\\", "\\\\"), doubts[index].rule))
    return sorted(changes + added, key=lambda edit: (edit.start, edit.end))
