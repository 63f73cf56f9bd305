"""Coercions as edits of a result's strict text, and their merging into its record, which is of the source.

A writer gives the edits for one value, wherever it stands.
"""

from __future__ import annotations

import json
import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from enum import IntEnum
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple

from almostjson.result import Result, extent_of, offsets_of, recorded_edits
from almostjson.rules import TRUNCATING, UNWRAP_STRING, Rule, riskiest
from almostjson.schema import rules
from almostjson.schema.shapes import shown
from almostjson.text.edits import Edit, patch
from almostjson.text.positions import OffsetMap, Path
from almostjson.text.strict import Entry, entries_of, skip_blank

_ESCAPE = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.")


class Spot(NamedTuple):
    """Where one value of a result stands in its strict text."""

    result: Result
    offsets: OffsetMap
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.result.text[self.start : self.end]

    @property
    def source(self) -> str:
        """As it was written. A value within a larger rewrite has no source of its own, and gives its text."""
        start, end = self.offsets.start_in_source(self.start), self.offsets.end_in_source(self.end)
        is_within = self.start > 0 and self.offsets.start_in_source(self.start - 1) == start
        return self.text if is_within else self.result.source[start:end]

    def entries(self) -> list[Entry]:
        return entries_of(self.result.text, self.start)

    def of(self, entry: Entry) -> Spot:
        return Spot(self.result, self.offsets, entry.start, entry.end)

    def key_end(self, member: Entry) -> int:
        return self.result.text.rindex('"', member.first, member.start) + 1


def _by_key(entries: list[Entry]) -> dict[str | int, Entry]:
    """Of duplicate keys the last wins, as in the value."""
    return {entry.key: entry for entry in entries}


Writer = Callable[[Spot], Iterable[Edit]]


def written(result: Result, write: Writer | None, coerce: Callable[[Any], Any] | None = None) -> Result:
    if write is None:
        return result
    root = Spot(result, offsets_of(result), skip_blank(result.text, 0), len(result.text.rstrip()))
    return with_edits(result, list(write(root)), coerce)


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
    kept = spot.of(_by_key(spot.entries())[step])
    yield Edit(spot.start, kept.start, "", rule)
    yield from inner(kept) if inner else ()
    yield Edit(kept.end, spot.end, "", rule)


def edit_entries(
    writers: Mapping[str | int, Writer], renamed: Mapping[str, str], dropped: Mapping[str, Rule], spot: Spot
) -> Iterator[Edit]:
    entries = spot.entries()
    winners = _by_key(entries)
    last_kept = max((at for at, entry in enumerate(entries) if entry.key not in dropped), default=-1)
    for at, entry in enumerate(entries):
        key = entry.key
        if isinstance(key, str) and key in dropped:
            # With the comma after it, or at the end with the one before it.
            if at < last_kept:
                yield Edit(entry.first, entries[at + 1].first, "", dropped[key])
            else:
                yield Edit(entries[at - 1].end if at else entry.first, entry.end, "", dropped[key])
            continue
        if isinstance(key, str) and key in renamed:
            yield Edit(entry.first, spot.key_end(entry), shown(renamed[key]), rules.KEY_SPELLING)
        if key in writers and winners[key] is entry:
            yield from writers[key](spot.of(entry))


def nest(paths: Mapping[str, Path], spot: Spot) -> Iterator[Edit]:
    """Each member goes to its path. `paths` has every key, in the order of the nested text.

    A value keeps its characters unless it has to move.
    """
    entries = spot.entries()
    winners, ordered = _by_key(entries), list(paths.values())
    shared = [0, *map(_shared_steps, ordered, ordered[1:]), 0]
    for at, (entry, (key, path)) in enumerate(zip(entries, paths.items(), strict=False)):
        first, *further = path[shared[at] :]
        head = f"{shown(first)}: " if isinstance(first, str) else ""
        head += "".join(f"{{{shown(step)}: " if isinstance(step, str) else "[" for step in further)
        if winners[key] is not entry:
            yield Edit(entry.first, entry.end, head + spot.of(winners[key]).text, rules.FLATTENED_KEYS)
        elif path != (key,):
            yield Edit(entry.first, entry.start, head, rules.FLATTENED_KEYS)
        if closed := path[shared[at + 1] + 1 :]:
            closers = "".join("}" if isinstance(step, str) else "]" for step in reversed(closed))
            yield Edit(entry.end, entry.end, closers, rules.FLATTENED_KEYS)
    if len(entries) > len(paths):  # some keys were repeated
        yield Edit(entries[len(paths) - 1].end, entries[-1].end, "", rules.FLATTENED_KEYS)


def _shared_steps(one: Path, other: Path) -> int:
    return next(at for at, steps in enumerate(zip(one, other, strict=False)) if steps[0] != steps[1])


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


class _Rank(IntEnum):
    """The order at one position. It keeps a new bracket next to its value, not beyond removed text."""

    CLOSER = 0
    REMOVAL = 1
    NEW = 2
    OLD = 3


class _Placed(NamedTuple):
    """An edit at its place in the strict text. They sort in the order in which they apply."""

    start: int
    rank: _Rank
    serial: int
    end: int
    edit: Edit
    is_new: bool


def with_edits(result: Result, edits: Sequence[Edit], coerce: Callable[[Any], Any] | None = None) -> Result:
    """Edits that overlap become one, under the riskiest of their rules. `coerce` is for the alternatives."""
    text, extent = result.text, extent_of(result)
    record = []
    ahead = extent[0] if extent else 0  # how far the source is ahead of the strict text
    for group, end in _overlapping(_placed(result, edits)):
        start = group[0].start
        old, new = ([each.edit for each in group if each.is_new is wanted] for wanted in (False, True))
        first = start + ahead
        ahead += sum(edit.end - edit.start - len(edit.replacement) for edit in old)
        if not new:
            record += old
            continue
        edit = Edit(first, end + ahead, patch(text, new, start, end), _rule_of(new, old))
        if edit.replacement != result.source[edit.start : edit.end]:
            record.append(edit)
        elif edit.rule.id in TRUNCATING and new[0].rule is not rules.MOVED_BRACKET:
            record.append(edit._replace(replacement=edit.replacement + " "))  # the cut stays on the record
    value = json.loads(patch(text, edits, 0, len(text)))

    def alternatives() -> list[Any]:
        others = map(coerce, result.alternatives) if coerce else result.alternatives
        return [other for other in others if other != value]

    return Result(value, result.source, result.span, record, extent, alternatives)


def _rule_of(new: list[Edit], old: list[Edit]) -> Rule:
    merged = [edit.rule for edit in (*new, *old)]
    return next((rule for rule in merged if rule.id in TRUNCATING), None) or riskiest(*merged)


def _placed(result: Result, edits: Sequence[Edit]) -> list[_Placed]:
    old = zip(recorded_edits(result), offsets_of(result).replacements, strict=True)
    placed = [
        _Placed(start, _Rank.REMOVAL if start == end else _Rank.OLD, serial, end, edit, False)
        for serial, (edit, (start, end)) in enumerate(old)
    ]
    for start, together in groupby(edits, key=attrgetter("start")):
        rank = _Rank.CLOSER
        for serial, edit in enumerate(together):
            if edit.end > start or not edit.replacement.startswith(("]", "}")):
                rank = _Rank.NEW
            placed.append(_Placed(start, rank, serial, edit.end, edit, True))
    return sorted(placed)


def _overlapping(placed: list[_Placed]) -> Iterator[tuple[list[_Placed], int]]:
    """Each run of edits that overlap, with its end."""
    group: list[_Placed] = []
    end = 0
    for each in placed:
        if group and each.start >= end:
            yield group, end
            group = []
        group.append(each)
        end = max(end, each.end)
    if group:
        yield group, end
