"""Coercions as edits of a result's strict text. A writer gives those for one value, wherever it stands."""

from __future__ import annotations

import json
import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from almostjson.result import Result, offsets_of, recorded_edits
from almostjson.rules import UNWRAP_STRING, Rule
from almostjson.schema import rules
from almostjson.schema.keywords import shown
from almostjson.schema.record import with_edits
from almostjson.text.edits import Edit, Span
from almostjson.text.positions import Path, walk

_ESCAPE = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.")


class Entry(NamedTuple):
    step: str | int
    key: Span  # empty for an item
    spot: Spot


class Layout:
    """Where each value of a result stands in its strict text."""

    def __init__(self, result: Result) -> None:
        self.result = result
        self.offsets = offsets_of(result)
        top = Spot(self, 0, 0)
        open_spots, key = [top], (0, 0)
        for role, start, end, path in walk(result.text):
            if role == "key":
                key = start, end
            elif role == "close":
                open_spots.pop().end = end
            elif role in ("open", "scalar"):
                step, spot = path[-1] if path else 0, Spot(self, start, end)
                open_spots[-1].entries.append(
                    Entry(step, key if isinstance(step, str) else (start, start), spot)
                )
                if role == "open":
                    open_spots.append(spot)
        self.root = top.entries[0].spot


class Spot:
    __slots__ = ("end", "entries", "layout", "start")

    def __init__(self, layout: Layout, start: int, end: int) -> None:
        self.layout = layout
        self.start = start
        self.end = end
        self.entries: list[Entry] = []

    @property
    def text(self) -> str:
        return self.layout.result.text[self.start : self.end]

    @property
    def source(self) -> str:
        offsets = self.layout.offsets
        return self.layout.result.source[
            offsets.start_in_source(self.start) : offsets.end_in_source(self.end)
        ]

    def inner(self) -> dict[str | int, Spot]:
        """Of duplicate keys the last wins, as in the value."""
        return {entry.step: entry.spot for entry in self.entries}


Writer = Callable[[Spot], Iterable[Edit]]


def written(result: Result, write: Writer | None, bend: Callable[[Any], Any] | None = None) -> Result:
    return with_edits(result, list(write(Layout(result).root)), bend) if write else result


def replace(text: str, rule: Rule, spot: Spot) -> Iterator[Edit]:
    yield Edit(spot.start, spot.end, text, rule)


def quote_number(spot: Spot) -> Iterator[Edit]:
    """The digits as they were written, so `+4930` and `0x1F` do not become "4930" and "31"."""
    is_plain = spot.source == spot.text or not spot.source.isprintable() or " " in spot.source
    if is_plain:
        return replace(shown(spot.text), rules.NUMBER_TO_STRING, spot)
    return replace(shown(spot.source), rules.LITERAL_TO_STRING, spot)


def quote_object(spot: Spot) -> Iterator[Edit]:
    return replace(shown(spot.text), rules.OBJECT_TO_STRING, spot)


def enclose(before: str, after: str, rule: Rule, inner: Writer | None, spot: Spot) -> Iterator[Edit]:
    yield Edit(spot.start, spot.start, before, rule)
    yield from inner(spot) if inner else ()
    yield Edit(spot.end, spot.end, after, rule)


def keep_only(step: str | int, rule: Rule, inner: Writer | None, spot: Spot) -> Iterator[Edit]:
    kept = spot.inner()[step]
    yield Edit(spot.start, kept.start, "", rule)
    yield from inner(kept) if inner else ()
    yield Edit(kept.end, spot.end, "", rule)


def edit_entries(
    writers: Mapping[str | int, Writer], renamed: Mapping[str, str], dropped: Mapping[str, Rule], spot: Spot
) -> Iterator[Edit]:
    entries, inner = spot.entries, spot.inner()
    last_kept = max((at for at, entry in enumerate(entries) if entry.step not in dropped), default=-1)
    for at, (step, key, value) in enumerate(entries):
        if isinstance(step, str) and step in dropped:
            # With the comma after it, or at the end with the one before it.
            if at < last_kept:
                yield Edit(key[0], entries[at + 1].key[0], "", dropped[step])
            else:
                yield Edit(entries[at - 1].spot.end if at else key[0], value.end, "", dropped[step])
            continue
        if isinstance(step, str) and step in renamed:
            yield Edit(*key, shown(renamed[step]), rules.KEY_SPELLING)
        if step in writers and inner[step] is value:
            yield from writers[step](value)


def at_paths(writers: Mapping[Path, Writer]) -> Writer:
    """One writer for those at several places. Of two that nest, only the outer writes."""
    if () in writers:
        return writers[()]
    below: dict[str | int, dict[Path, Writer]] = {}
    for path, write in writers.items():
        below.setdefault(path[0], {})[path[1:]] = write
    return lambda spot: edit_entries({step: at_paths(each) for step, each in below.items()}, {}, {}, spot)


def unquote(held: Result, inner: Writer | None, spot: Spot) -> Iterator[Edit]:
    """The string gives way to the JSON that it holds. Each repair of that keeps its own place."""
    literal = spot.text
    escapes, shifts = [], [1]  # where each escape stands once decoded, and how far the literal is ahead
    for escape in _ESCAPE.finditer(literal):
        escapes.append(escape.start() - shifts[-1])
        shifts.append(shifts[-1] + len(escape[0]) - len(json.loads(f'"{escape[0]}"')))

    def in_literal(pos: int) -> int:
        return pos + shifts[bisect_left(escapes, pos)]

    def unescaped(start: int, end: int, text: str) -> Iterator[Edit]:
        if literal[start:end] != text:
            yield Edit(spot.start + start, spot.start + end, text, UNWRAP_STRING)

    done = done_in_literal = 0
    for edit in recorded_edits(written(held, inner)):
        start, end = in_literal(edit.start), in_literal(edit.end)
        yield from unescaped(done_in_literal, start, held.source[done : edit.start])
        yield edit._replace(start=spot.start + start, end=spot.start + end)
        done, done_in_literal = edit.end, end
    yield from unescaped(done_in_literal, len(literal), held.source[done:])
