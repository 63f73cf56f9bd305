"""Puts the results, errors and losses of a text's parts together."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from typing import NamedTuple, TypeVar

from almostjson.errors import RepairError
from almostjson.result import Result, recorded_edits
from almostjson.retry import finding_in
from almostjson.rules import riskiest
from almostjson.text.edits import Edit, moved

Outcome = Result | RepairError


class Placed(NamedTuple):
    start: int
    outcome: Outcome


Entry = Placed | Edit  # an edit is the removal of something that is no value
Error = TypeVar("Error", bound=RepairError)


def moved_entry(entry: Entry, text: str, offset: int) -> Entry:
    """The entry of a piece that was read alone, at that piece's place in `text`."""
    if isinstance(entry, Edit):
        return moved([entry], offset)[0]
    start, outcome = entry
    if isinstance(outcome, RepairError):
        return Placed(start + offset, moved_error(outcome, text, offset))
    span = outcome.span[0] + offset, outcome.span[1] + offset

    def edits() -> list[Edit]:
        inside = (
            each for each in recorded_edits(outcome) if each.start < outcome.span[1] or each.replacement
        )
        return moved(inside, offset)

    return Placed(span[0], Result(outcome.value, text, span, edits, span, lambda: outcome.alternatives))


def moved_error(error: Error, text: str, offset: int) -> Error:
    error = copy(error)
    error.doc, error.pos = text, error.pos + offset
    return error


def with_losses(text: str, entries: Iterable[Entry]) -> Iterator[Outcome]:
    """A loss is recorded by the result before it, or else by the next, whose span grows to hold it."""
    held: Result | None = None
    before: list[Edit] = []
    after: list[Edit] = []
    for entry in entries:
        if isinstance(entry, Edit):
            (after if held else before).append(entry)
            continue
        if held:
            yield _widened(held, before, after, entry.start)
        elif before and isinstance(entry.outcome, RepairError):
            yield _refusal(text, before[0])
        if held or isinstance(entry.outcome, RepairError):
            held, before, after = None, [], []
        if isinstance(entry.outcome, RepairError):
            yield entry.outcome
        else:
            held = entry.outcome
    if held:
        yield _widened(held, before, after, len(text))
    elif before:
        yield _refusal(text, before[0])


def _refusal(text: str, loss: Edit) -> RepairError:
    """For a loss that has no result beside it."""
    return RepairError(
        finding_in(loss.rule.message), text, loss.start, expected="a JSON value", rule=loss.rule.id
    )


def _widened(result: Result, before: Sequence[Edit], after: Sequence[Edit], limit: int) -> Result:
    if not (before or after):
        return result
    start, end = result.span
    head = [Edit(before[0].start, start, "", riskiest(*(each.rule for each in before)))] if before else []
    tail = (
        [Edit(end, min(limit, after[-1].end), "", riskiest(*(each.rule for each in after)))] if after else []
    )
    span = head[0].start if head else start, tail[0].end if tail else end
    edits = [*head, *recorded_edits(result), *tail]
    return Result(result.value, result.source, span, edits, span, lambda: result.alternatives)
