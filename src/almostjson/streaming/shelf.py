"""Keeps a stream's buffer short. Finished entries and the head of a long string leave it for the shelf."""

from __future__ import annotations

import json
import re
from typing import Any

from almostjson.parsing.reading import Reading
from almostjson.text.edits import Span, patch, unbundled
from almostjson.text.positions import OffsetMap, Path, walk

_KEPT = 40  # characters left in the buffer, so that what follows can still revise them
_WHOLE_CHARACTERS = re.compile(r"(?:[^\\]+|\\u[dD][89abAB]..\\u....|\\u(?![dD][89abAB])....|\\[^u])*")
_SHOWS_NO_ESCAPING = ("raw-newline", "stray-backslash")


class _Head:
    """The start of a string."""

    def __init__(self) -> None:
        self.text = ""
        self.marker = ""  # left in the buffer in its place, to show that its writer was not escaping


class Shelf:
    def __init__(self) -> None:
        self._kept: dict[Path, Any] = {}  # by path in the whole value: a list, a dict or a _Head

    def restore(self, value: Any, path: Path = (), *, forget: bool = False) -> Any:
        """The whole value, given the buffer's."""
        kept = self._kept.pop(path, None) if forget else self._kept.get(path)
        if kept is None:
            return value
        if isinstance(kept, _Head) and isinstance(value, str):
            return kept.text + value[len(kept.marker) :]
        if isinstance(kept, (list, dict)) and isinstance(value, type(kept)):
            return self._add_entries(kept.copy(), value, path, forget)
        return value

    def shorten(self, text: str, reading: Reading) -> str:
        """The buffer, less what could be shelved. `reading` is its cut-off reading."""
        reading.edits = unbundled(reading.edits)
        strict = patch(text, reading.edits, reading.start, reading.end)
        offsets = OffsetMap(reading.edits, reading.start)
        cut = offsets.replacements[-1][0]
        spine, tip = _open_values(strict, cut)
        removals: list[tuple[int, int, str]] = []
        path: Path = ()
        for opener, comma, local_key in spine:
            bracket = strict[opener]
            kept = self._kept.setdefault(path, [] if bracket == "[" else {})
            if not isinstance(kept, list if bracket == "[" else dict):
                return text
            key = local_key + len(kept) if isinstance(local_key, int) else local_key
            start = offsets.start_in_source(opener)
            # Only real brackets mean the same with fewer entries: `(1, 2` is a tuple, `(2` is not.
            if comma and text[start] == bracket and offsets.end_in_source(opener + 1) == start + 1:
                entries = json.loads(strict[opener:comma] + ("]" if bracket == "[" else "}"))
                self._add_entries(kept, entries, path, forget=True)
                removals.append((start + 1, offsets.end_in_source(comma + 1), ""))
            path = (*path, key)
        if tip and (removal := self._shelve_head(text, strict, reading, offsets, tip, path)):
            removals.append(removal)
        for start, end, marker in reversed(removals):
            text = text[:start] + marker + text[end:]
        return text

    def _add_entries(self, kept: Any, entries: Any, path: Path, forget: bool) -> Any:
        if isinstance(kept, list):
            kept += [
                self.restore(item, (*path, at), forget=forget) for at, item in enumerate(entries, len(kept))
            ]
        else:
            kept |= {key: self.restore(item, (*path, key), forget=forget) for key, item in entries.items()}
        return kept

    def _shelve_head(
        self, text: str, strict: str, reading: Reading, offsets: OffsetMap, tip: Span, path: Path
    ) -> tuple[int, int, str] | None:
        first = tip[0] + 1
        last = _WHOLE_CHARACTERS.match(strict, first, max(first, tip[1] - _KEPT)).end()  # type: ignore[union-attr]
        start, end = offsets.end_in_source(first), offsets.start_in_source(last)
        inside = [edit for edit in reading.edits if start <= edit.start < end]
        head = self._kept.get(path) or _Head()
        whole = isinstance(head, _Head) and last - first > _KEPT and end == offsets.end_in_source(last)
        # An inner quote needs its partner to be read again.
        if not whole or sum(edit.rule.id == "inner-quote" for edit in inside) % 2:
            return None
        head.text += json.loads(f'"{strict[first:last]}"')[len(head.marker) :]
        if any(edit.rule.id in _SHOWS_NO_ESCAPING for edit in inside):
            head.marker = "\n"
        self._kept[path] = head
        return start, end, head.marker


def _open_values(strict: str, cut: int) -> tuple[list[tuple[int, int, Any]], Span | None]:
    """For each container open at `cut`: its opener, last settled comma and open key. Then the open string."""
    spine: list[list[Any]] = []
    tip = None
    for role, start, end, path in walk(strict):
        if start >= cut:
            break
        if role in ("open", "scalar") and spine:
            spine[-1][2] = path[-1]
        if role == "open":
            spine.append([start, 0, None])
        elif role == "close":
            spine.pop()
        elif role == "comma" and start < cut - _KEPT:
            spine[-1][1] = start
        elif role == "scalar" and end > cut and strict[start] == '"':
            tip = start, cut
    return [(opener, comma, key) for opener, comma, key in spine], tip
