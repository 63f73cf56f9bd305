"""Where a list is wanted, objects that stand one after another are its items. None may be left out."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterator

from almostjson.errors import RepairError
from almostjson.limits import Budget
from almostjson.options import Options
from almostjson.reply import records
from almostjson.result import Result, recorded_edits
from almostjson.rules import OTHER_VALUE, PROSE
from almostjson.schema.echoes import echoes_answer
from almostjson.schema.rules import TEXT_BETWEEN_ITEMS, VALUES_TO_LIST
from almostjson.schema.shapes import Slot
from almostjson.text.edits import Edit, Span


def read_gathered(read: Callable[[Options], Result], root: Slot, options: Options) -> Result:
    """What `read` gives, unless that is one of several such objects of equal standing."""
    result = read(options)
    if "object" in root.types or not _is_item(result, root):
        return result
    start, end = result.locate()
    removals = [edit for edit in recorded_edits(result) if edit.end <= start or edit.start >= end]
    peers = sorted([(start, end), *((edit.start, edit.end) for edit in removals if edit.rule is OTHER_VALUE)])
    items = list(_items_within(peers, result.source, options, root)) if len(peers) > 1 else []
    if len(items) < 2:
        return result
    spans = [item.span for item in items]
    gaps = _removals_between([edit for edit in removals if edit.start < edit.end], spans)
    record = [*next(gaps), Edit(spans[0][0], spans[0][0], "[", VALUES_TO_LIST)]
    for item, gap in zip(items, gaps, strict=True):
        is_last = item is items[-1]
        record += [
            *recorded_edits(item),
            Edit(item.span[1], item.span[1], "]" if is_last else ",", VALUES_TO_LIST),
        ]
        record += (
            edit if is_last or edit.rule is not PROSE else edit._replace(rule=TEXT_BETWEEN_ITEMS)
            for edit in gap
        )
    return Result([item.value for item in items], result.source, (spans[0][0], spans[-1][1]), record)


def _items_within(peers: list[Span], source: str, options: Options, root: Slot) -> Iterator[Result]:
    for outcome in records.all_results(source, options, Budget(options.limits, len(source))):
        pos = outcome.pos if isinstance(outcome, RepairError) else outcome.locate()[0]
        start, end = peers[bisect_right(peers, (pos, len(source))) - 1]
        if not start <= pos <= end:
            continue
        if isinstance(outcome, RepairError):
            raise outcome
        if _is_item(outcome, root):
            yield outcome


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
