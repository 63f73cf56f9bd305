"""Where a list is wanted, objects that stand one after another are its items. None may be left out."""

from __future__ import annotations

from collections.abc import Iterator

from almostjson.errors import RepairError
from almostjson.limits import Budget
from almostjson.options import Options
from almostjson.payload import choice
from almostjson.result import Result, recorded_edits
from almostjson.rules import SURROUNDING_TEXT, Risk
from almostjson.schema.echoes import echoes_answer
from almostjson.schema.rules import VALUES_TO_LIST
from almostjson.schema.shapes import Slot
from almostjson.text.edits import Edit, Span


def gathered(result: Result, options: Options, root: Slot) -> Result:
    """The result itself, unless it is one of several such objects."""
    start, end = result.span
    removals = [edit for edit in recorded_edits(result) if edit.end <= start or edit.start >= end]
    left_out = any(
        edit.rule.feature == SURROUNDING_TEXT and edit.rule.risk is not Risk.SAFE for edit in removals
    )
    if not (left_out and "object" not in root.types and _is_item(result, root)):
        return result
    source, items = result.source, []
    for outcome in choice.all_results(source, options, Budget(options.limits, len(source))):
        if isinstance(outcome, RepairError):
            raise outcome
        if _is_item(outcome, root):
            items.append(outcome)
    spans = [item.span for item in items]
    if len(items) < 2 or result.span not in spans:
        return result
    gaps = _removals_between([edit for edit in removals if edit.start < edit.end], spans)
    record = [*next(gaps), Edit(spans[0][0], spans[0][0], "[", VALUES_TO_LIST)]
    for item, gap in zip(items, gaps, strict=True):
        mark = Edit(item.span[1], item.span[1], "]" if item is items[-1] else ",", VALUES_TO_LIST)
        record += [*recorded_edits(item), mark, *gap]
    return Result([item.value for item in items], source, (spans[0][0], spans[-1][1]), record)


def _is_item(result: Result, root: Slot) -> bool:
    value, slot = result.value, root.at(0)
    if not isinstance(value, dict) or "object" not in slot.types:
        return False
    if echoes_answer(value, root) or echoes_answer(value, slot):
        return False
    return not slot.properties or any(map(slot.knows, value))


def _removals_between(removals: list[Edit], spans: list[Span]) -> Iterator[list[Edit]]:
    """What is still removed before, between and after the spans. An item is no longer a loss."""
    pending = removals[::-1]
    for start, end in spans:
        gap = []
        while pending and pending[-1].start < end:
            edit = pending.pop()
            if edit.end <= start:
                gap.append(edit)
                continue
            if edit.start < start:
                gap.append(Edit(edit.start, start, "", VALUES_TO_LIST))
            if edit.end > end:
                pending.append(Edit(end, edit.end, "", VALUES_TO_LIST))
        yield gap
    yield pending[::-1]
