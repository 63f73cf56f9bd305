"""Merges edits of a result's strict text into its record, which is of the source."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Sequence
from enum import IntEnum
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple

from almostjson.result import Result, extent_of, offsets_of, recorded_edits
from almostjson.rules import TRUNCATING, Rule, riskiest
from almostjson.schema.rules import MOVED_BRACKET
from almostjson.text.edits import Edit, patch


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


def with_edits(result: Result, edits: Sequence[Edit], bend: Callable[[Any], Any] | None = None) -> Result:
    """Edits that overlap become one, under the riskiest of their rules. `bend` is for the alternatives."""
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
        elif edit.rule.id in TRUNCATING and new[0].rule is not MOVED_BRACKET:
            record.append(edit._replace(replacement=edit.replacement + " "))  # the cut stays on the record
    value = json.loads(patch(text, edits, 0, len(text)))

    def alternatives() -> list[Any]:
        others = map(bend, result.alternatives) if bend else result.alternatives
        return [other for other in others if other != value]

    return Result(value, result.source, result.span, record, extent, alternatives)


def _rule_of(new: list[Edit], old: list[Edit]) -> Rule:
    rules = [edit.rule for edit in (*new, *old)]
    return next((rule for rule in rules if rule.id in TRUNCATING), None) or riskiest(*rules)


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
