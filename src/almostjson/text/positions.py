"""From offsets in strict JSON to paths, and back."""

from __future__ import annotations

import json
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence

from almostjson.text.edits import Edit, Span
from almostjson.text.strict import entries_of, skip_blank, tokens_in

Path = tuple[str | int, ...]


def format_path(path: Path) -> str:
    """`items[3].title`, or `the top level` for the empty path."""
    parts = (
        f".{part}"
        if isinstance(part, str) and part.isidentifier()
        else f"[{json.dumps(part, ensure_ascii=False)}]"
        for part in path
    )
    return "".join(parts).removeprefix(".") or "the top level"


def has_entry(value: object, key: str | int) -> bool:
    """Whether one step of a path leads anywhere from `value`."""
    return key in value if isinstance(value, dict) else isinstance(value, list) and key in range(len(value))


def walk(strict: str) -> Iterator[tuple[str, int, int, list[str | int]]]:
    """Each token of strict JSON as (role, start, end, path). The path is one list, changed in place.

    The roles are key, scalar, open, close, comma and colon. Commas and brackets have their container's path.
    """
    path: list[str | int] = []
    indexes: list[int | None] = []  # for each open container: the next index, or None in an object
    wants_key = False
    for match in tokens_in(strict):
        start, end = match.span()
        mark = strict[start]
        if mark in "}],":
            del path[len(indexes) - 1 :]
            if mark == ",":
                wants_key = indexes[-1] is None
                yield "comma", start, end, path
            else:
                indexes.pop()
                wants_key = False
                yield "close", start, end, path
        elif mark == ":":
            yield "colon", start, end, path
        elif wants_key:
            wants_key = False
            token = match.group()
            path.append(json.loads(token) if "\\" in token else token[1:-1])
            yield "key", start, end, path
        else:
            if indexes and (index := indexes[-1]) is not None:
                path.append(index)
                indexes[-1] = index + 1
            if mark in "{[":
                wants_key = mark == "{"
                indexes.append(None if wants_key else 0)
                yield "open", start, end, path
            else:
                yield "scalar", start, end, path


def paths_at(strict: str, places: Iterable[Span]) -> Iterator[Path]:
    """The path of the value that holds each of these ascending spans of strict JSON."""
    tokens = walk(strict)
    role, token_start, token_end = "", 0, -1
    path: list[str | int] = []
    for start, end in places:
        while token_end <= start:
            role, token_start, token_end, path = next(tokens, ("", 0, start + 1, []))
        # Removed text that lay before an entry belongs to the container.
        before_entry = start == end <= token_start and (
            role == "key" or (role in ("open", "scalar") and start < token_start and _is_item(path))
        )
        yield tuple(path[:-1] if before_entry else path)


def _is_item(path: list[str | int]) -> bool:
    return bool(path) and isinstance(path[-1], int)


class OffsetMap:
    """Between the source and the text that edits make of `source[origin:]`."""

    def __init__(self, edits: Sequence[Edit], origin: int) -> None:
        self._edits = edits
        self._origin = origin
        self.replacements: list[Span] = []
        shift = -origin
        for start, end, replacement, _ in edits:
            self.replacements.append((start + shift, start + shift + len(replacement)))
            shift += len(replacement) - (end - start)
        self._starts = [start for start, _ in self.replacements]

    def start_in_source(self, pos: int) -> int:
        index = bisect_right(self._starts, pos) - 1
        if index < 0:
            return pos + self._origin
        past = pos - self.replacements[index][1]
        return self._edits[index].start if past < 0 else self._edits[index].end + past

    def end_in_source(self, pos: int) -> int:
        index = bisect_left(self._starts, pos) - 1
        if index < 0:
            return pos + self._origin
        return self._edits[index].end + max(0, pos - self.replacements[index][1])

    def edits_of(self, span: Span) -> list[Edit]:
        """Those that write part of the span or delete text within it, each with only its share."""
        start, end = span
        return [
            edit._replace(replacement=edit.replacement[max(0, start - first) : end - first])
            for at in range(self._first_from(start), bisect_left(self._starts, end))
            for edit, first in [(self._edits[at], self._starts[at])]
        ]

    def edits_between(self, start: int, end: int) -> Sequence[Edit]:
        """Those between a value that ends at `start` and one that starts at `end`."""
        return self._edits[bisect_left(self._starts, start) : self._first_from(end)]

    def _first_from(self, pos: int) -> int:
        first = bisect_left(self.replacements, (pos, pos + 1))
        return first - (first > 0 and self.replacements[first - 1][1] > pos)


class Locator:
    """Finds values in the source by their paths. Each container is scanned once, when a path enters it."""

    def __init__(self, strict: str, offsets: OffsetMap | None = None) -> None:
        self._strict = strict
        self._offsets = offsets or OffsetMap((), 0)
        start = skip_blank(strict, 0)
        self._root = start, start, len(strict.rstrip())
        # By where each container opens: where each entry's key starts, and where its value starts and ends.
        self._entries: dict[int, dict[str | int, tuple[int, int, int]]] = {}

    def span_of(self, path: Path) -> Span:
        """Of duplicate keys the last wins, as in the value. Raises KeyError if there is none."""
        _, start, end = self._find(path)
        return self._offsets.start_in_source(start), self._offsets.end_in_source(end)

    def start_of_key(self, path: Path) -> int:
        return self._offsets.start_in_source(self._find(path)[0])

    def _find(self, path: Path) -> tuple[int, int, int]:
        found = self._root
        for part in path:
            start = found[1]
            if start not in self._entries and self._strict[start] in "{[":
                self._entries[start] = {
                    each.key: (each.first, each.start, each.end) for each in entries_of(self._strict, start)
                }
            if part not in self._entries.get(start, ()):
                raise KeyError(path)
            found = self._entries[start][part]
        return found
