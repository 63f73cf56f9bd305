"""Keeps a stream's buffer short. Finished entries and the head of a long string leave it for the shelf."""

from __future__ import annotations

import json
from bisect import bisect_left
from typing import Any, NamedTuple

from almostjson.streaming.draft import Draft, signs_of_no_escaping
from almostjson.text.positions import Path
from almostjson.text.prefixes import open_values, whole_characters_end
from almostjson.text.strict import Entry, entries_of, scan_once, skip_blank

_KEPT = 40  # characters left in the buffer, so that what follows can still revise them
_LONGEST_QUOTATION = 200


class _Head(NamedTuple):
    """The start of a string. The `marker` stands for it in the buffer, if its writer was not escaping."""

    text: str = ""
    marker: str = ""


class _Removal(NamedTuple):
    start: int
    end: int
    replacement: str = ""


class Level(NamedTuple):
    """A value that has not ended, with its entries if it is a container."""

    entry: Entry
    entries: list[Entry]


def open_levels(draft: Draft) -> list[Level]:
    """From the root inwards. The root is there even if it has ended."""
    strict, levels, inner = draft.strict, [], None
    for start in reversed(open_values(strict[: draft.arrived]) or [skip_blank(strict, 0)]):
        # From the inside out, so that each level is scanned once.
        if strict[start] in "{[":
            entries = entries_of(strict, start, inner)
            end = skip_blank(strict, entries[-1].end if entries else start + 1) + 1
            value = (
                [each.value for each in entries]
                if strict[start] == "["
                else {each.key: each.value for each in entries}
            )
        else:
            entries, (value, end) = [], scan_once(strict, start)
        inner = Entry(0, value, start, start, end)
        levels.append(Level(inner, entries))
    return levels[::-1]


class Shelf:
    """What was taken out of each value, by where that value starts in the buffer."""

    def __init__(self) -> None:
        self._kept: dict[int, Any] = {}  # a list, a dict or a _Head
        self._places: list[int] = []  # its keys, in order

    def restore(self, draft: Draft, levels: list[Level]) -> tuple[Any, Path]:
        """The whole value, and the path in it of the innermost level."""
        path = []
        for entry, entries in levels[:-1]:
            key = entries[-1].key
            path.append(key if isinstance(key, str) else key + len(self._kept_of(draft, entry)))
        known = {level.entry.start: level.entries for level in levels}
        return self._whole(draft, levels[0].entry, known), tuple(path)

    def _kept_of(self, draft: Draft, entry: Entry) -> Any:
        kind = _Head if isinstance(entry.value, str) else type(entry.value)
        kept = self._kept.get(draft.offsets.start_in_source(entry.start))
        return kept if type(kept) is kind else kind()

    def _whole(self, draft: Draft, entry: Entry, known: dict[int, list[Entry]]) -> Any:
        if not self._kept or not isinstance(entry.value, (dict, list, str)):
            return entry.value
        start, end = draft.in_source(entry.start, entry.end)
        if bisect_left(self._places, start) == bisect_left(self._places, end):
            return entry.value
        kept = self._kept_of(draft, entry)
        if isinstance(kept, _Head):
            return kept.text + str(entry.value)[len(kept.marker) :]
        whole = kept.copy()
        for inner in known.get(entry.start) or entries_of(draft.strict, entry.start):
            _add(whole, inner.key, self._whole(draft, inner, known))
        return whole

    def shorten(self, draft: Draft, levels: list[Level]) -> str:
        """The buffer, less what could be shelved."""
        removals = []
        for entry, entries in levels:
            if isinstance(entry.value, str):
                removals += self._shelve_head(draft, entry)
            else:
                removals += self._shelve_entries(draft, entry, entries)
        text = draft.source
        for start, end, replacement in reversed(removals):
            text = text[:start] + replacement + text[end:]
            shift = end - start - len(replacement)
            self._kept = {
                pos if pos < start else pos - shift: kept
                for pos, kept in self._kept.items()
                if not start <= pos < end
            }
        self._places = sorted(self._kept)
        return text

    def _shelve_entries(self, draft: Draft, container: Entry, entries: list[Entry]) -> list[_Removal]:
        start, inside = draft.in_source(container.start, container.start + 1)
        count = sum(entry.first < draft.arrived - _KEPT for entry in entries[1:])
        # Other brackets than JSON's may need an entry to mean the same: `(1, 2` is a tuple, `(2` is not.
        count -= draft.source[start:inside] != draft.strict[container.start]
        if count < 1 or start == inside:
            return []
        kept = self._kept_of(draft, container)
        for entry in entries[:count]:
            _add(kept, entry.key, self._whole(draft, entry, {}))
        self._kept[start] = kept
        return [_Removal(inside, draft.offsets.start_in_source(entries[count].first))]

    def _shelve_head(self, draft: Draft, string: Entry) -> list[_Removal]:
        offsets, first = draft.offsets, string.start + 1
        opener, start = draft.in_source(string.start, first)
        last = whole_characters_end(draft.strict, max(first, draft.arrived - _KEPT))
        inside = _edits_between(draft, start, offsets.start_in_source(last))
        # A quote in the text needs its partner to be read again.
        quotes = [at for at in inside if draft.edits[at].replacement == '\\"']
        if len(quotes) % 2 and offsets.replacements[quotes[-1]][0] > last - _LONGEST_QUOTATION:
            last = offsets.replacements[quotes[-1]][0]
        end = offsets.start_in_source(last)
        if last - first <= _KEPT or end != offsets.end_in_source(last) or opener == start:
            return []
        text, marker = self._kept_of(draft, string)
        text += json.loads(f'"{draft.strict[first:last]}"')[len(marker) :]
        marker = signs_of_no_escaping((draft.edits[at] for at in inside), marker)
        self._kept[opener] = _Head(text, marker)
        return [_Removal(start, end, marker)]


def _add(container: Any, key: str | int, value: Any) -> None:
    if isinstance(container, list):
        container.append(value)
    else:
        container[key] = value


def _edits_between(draft: Draft, start: int, end: int) -> range:
    starts = [edit.start for edit in draft.edits]
    return range(bisect_left(starts, start), bisect_left(starts, end))
