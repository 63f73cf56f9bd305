"""The array at a path in a draft, and how far its entries can be trusted."""

from __future__ import annotations

import json
from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from almostjson.rules import TRUNCATING, Risk
from almostjson.streaming.draft import Draft
from almostjson.text.edits import Edit, Span, risk_of
from almostjson.text.positions import Path
from almostjson.text.strict import Entry, entries_of, skip_blank

LOOK_AHEAD = 150  # characters after an item that may still change how it is read


class Array(NamedTuple):
    draft: Draft
    entries: list[Entry]
    opening: str  # the brackets and keys that lead to it, as they were written

    @property
    def has_ended(self) -> bool:
        """For one that has entries."""
        return skip_blank(self.draft.strict, self.entries[-1].end) < self.draft.arrived

    def span_of(self, index: int) -> Span:
        return self.draft.in_source(self.entries[index].start, self.entries[index].end)

    def json_of(self, index: int) -> str:
        return self.draft.strict[self.entries[index].start : self.entries[index].end]

    def has(self, index: int, strict: str) -> bool:
        """Whether the entry is there, with the value of this JSON. In Python, `True` would equal `1`."""
        if index >= len(self.entries):
            return False
        return self.json_of(index) == strict or repr(self.entries[index].value) == repr(json.loads(strict))

    def edits_of(self, index: int) -> list[Edit]:
        """One edit may close the entry and what holds it, and then only the entry's share counts."""
        draft, entry = self.draft, self.entries[index]
        edits = []
        for at in self._between(entry.start, entry.end):
            start, edit = draft.offsets.replacements[at][0], draft.edits[at]
            share = edit.replacement[max(0, entry.start - start) : entry.end - start]
            edits.append(edit._replace(replacement=share))
        if not (edits or draft.is_whole(entry)):  # a number that the cut may have shortened
            return [
                draft.edits[at]._replace(replacement="") for at in self._between(entry.end, entry.end + 1)[:1]
            ]
        return edits

    def edits_before(self, index: int) -> Sequence[Edit]:
        """Those since the entry before it, less what the cut at the end made of an opener such as `{{`."""
        places = self.draft.offsets.replacements
        first = bisect_left(places, (self.entries[index - 1].end, 0)) if index else 0
        edits = self.draft.edits[first : self._between(self.entries[index].start, 0).start]
        return [edit for edit in edits if edit.rule.id not in TRUNCATING]

    def _between(self, start: int, end: int) -> range:
        """The edits that write part of `strict[start:end]`, or delete text within it."""
        places = self.draft.offsets.replacements
        first = bisect_left(places, (start, start + 1))
        first -= first > 0 and places[first - 1][1] > start
        return range(first, bisect_left(places, (end, 0)))

    def is_finished(self, index: int) -> bool:
        """A string or number is not, until something else than a fault follows it."""
        entry = self.entries[index]
        is_closed = isinstance(entry.value, (dict, list)) or index + 1 < len(self.entries)
        return self.draft.is_whole(entry) and (
            is_closed or bool(self.draft.source[self.span_of(index)[1] :].strip())
        )

    def is_beyond_doubt(self, index: int) -> bool:
        """Whether it needed no guess, and its like has begun after it. A string's end is never sure."""
        entry, *following = (each.value for each in self.entries[index : index + 2])
        if (
            isinstance(entry, str)
            or not following
            or type(following[0]) is not type(entry)
            or following[0] in ({}, [])
        ):
            return False
        return (
            risk_of([*self.edits_of(index), *self.edits_before(index + 1), *self.edits_of(index + 1)])
            is Risk.SAFE
        )


def array_at(draft: Draft, path: Path) -> Array | None:
    strict, start, opening = draft.strict, skip_blank(draft.strict, 0), ""
    for part in path:
        inner = _place_of(part, strict, start)
        if inner is None:
            return None
        opening += draft.text_of(start, start + 1) + draft.text_of(*inner)
        start = inner[1]
    if strict[start] != "[":
        return None
    return Array(draft, entries_of(strict, start), opening + draft.text_of(start, start + 1))


def _place_of(part: str | int, strict: str, container: int) -> Span | None:
    """From the start of an entry to that of its value. The values may be large, and are not kept."""
    entries = entries_of(strict, container) if strict[container] in "{[" else []
    return {each.key: (each.first, each.start) for each in entries}.get(part)
