"""Each top-level value, as `repair_all` reads them. Text that was handed out is forgotten."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial
from itertools import takewhile

from almostjson.compiler.loader import syntax_of
from almostjson.errors import RepairError
from almostjson.limits import Budget
from almostjson.reply import records
from almostjson.reply.blocks import fences
from almostjson.reply.outcomes import Placed, with_losses
from almostjson.result import Result, recorded_edits
from almostjson.rules import Risk
from almostjson.streaming.arrays import LOOK_AHEAD
from almostjson.streaming.excerpts import excerpt, placed
from almostjson.streaming.request import Request
from almostjson.streaming.watcher import Watcher, overturned
from almostjson.text.prefixes import may_become_json, unfinished_container
from almostjson.text.strict import BOM, skip_blank, value_at

_LINE_END = re.compile(r"[ \t\r]*\n")
_INTRODUCTION = "Values:\n"  # a text that begins with prose is a reply, and may have prose between its values
_RECORD = r"\n(?#opener)[^\n]*(?#closer)[ \t\r]*\n"
_NOTHING_YET = ("empty", "no-json")
_LONGEST_DOUBT = 1 << 16  # characters after a fault that may yet explain it, when no value follows


class ValueWatcher(Watcher):
    def __init__(self, request: Request) -> None:
        super().__init__(request)
        # What the head keeps of the last value's setting.
        self._introduction = ""
        self._fence = ""

    def is_due(self, new: str) -> bool:
        return "\n" in new or super().is_due(new)

    def shows_an_item(self) -> bool:
        return self.view().is_complete(())

    def read(self) -> Iterator[Result]:
        if self.is_worth_reading():
            yield from self._valid_lines()
            if self._may_hold_a_value():
                yield from self._read_pending(is_final=False)
            self.transcript.forget(self.place.pos)

    def read_up_to(self, fault: int) -> Iterator[Result]:
        return takewhile(lambda item: item.span[1] <= fault, self.read())

    def read_to_the_end(self) -> Iterator[Result]:
        return self._read_pending(is_final=True)

    def _valid_lines(self) -> Iterator[Result]:
        """The commonest case needs no survey."""
        shift, end = self.place.pos, 0
        text = self.transcript.since(shift)
        while not self.count or _LINE_END.match(text, end):
            start = skip_blank(text, end)
            value, end = value_at(text, start) or (None, start)
            if end == start or not _LINE_END.match(text, end):
                return
            yield self._give(Result(value, text[start:end], (0, end - start)), start + shift)

    def _may_hold_a_value(self) -> bool:
        """The first value must stand out. After that, the last one sets the standard."""
        if may_become_json(self.transcript.since(self.place.pos)):
            return False
        return self.count > 0 or self.view().start is not None

    def _read_pending(self, is_final: bool) -> Iterator[Result]:
        shift = self.place.pos - len(self.head)
        pending = self.transcript.since(self.place.pos)
        text = self.head + (pending if is_final else _less_open_json(pending))
        outcomes = self._outcomes(text)
        for index, outcome in enumerate(outcomes, 1):
            if not (is_final or self._has_ended(outcome, text)):
                return
            if isinstance(outcome, RepairError):
                doubt = LOOK_AHEAD if index < len(outcomes) else _LONGEST_DOUBT
                if is_final or (len(text) - outcome.pos > doubt and outcome.code not in _NOTHING_YET):
                    raise placed(outcome, self.place.pos - shift, self.place, None)
                return
            start, end = outcome.span
            settled_at = end + shift + LOOK_AHEAD
            if not (is_final or self.transcript.end >= settled_at or self._is_a_safe_line(outcome)):
                return self.wait_for(settled_at)
            self._note_setting(text[self.place.pos - shift : start])
            others = partial(getattr, outcome, "alternatives")
            alone = excerpt(outcome.value, text[start:end], start, recorded_edits(outcome), others)
            yield self._give(alone, start + shift)

    def _has_ended(self, outcome: Result | RepairError, text: str) -> bool:
        """The first lines of one document may look like a broken log, until it ends or a record follows."""
        if isinstance(outcome, Result) and outcome.risk is Risk.SAFE:
            return True
        pos = outcome.span[1] if isinstance(outcome, Result) else outcome.pos
        if len(text) - pos > _LONGEST_DOUBT or syntax_of(self.options.dialect).pattern(_RECORD).search(
            text, pos
        ):
            return True
        view = self.view()
        return not view.started or view.is_complete(())

    def _is_a_safe_line(self, result: Result) -> bool:
        ends_line = result.risk is Risk.SAFE and _LINE_END.match(result.source, result.span[1])
        return bool(ends_line) and (self.count > 0 or self.view().is_announced)

    def _note_setting(self, gap: str) -> None:
        """`gap` is the text before the next value."""
        if not self.count and gap.strip().strip(BOM):
            self._introduction = _INTRODUCTION
        text, self._fence = f"{self._fence}{gap}0", ""
        for fence in fences(text, self.options.dialect):
            if fence.content[1] == len(text):
                self._fence = text[fence.span[0] : fence.content[0]] + "\n"

    def _outcomes(self, text: str) -> list[Result | RepairError]:
        """Of the pending text. The last value is read again before it, and must come out the same."""
        try:
            outcomes = list(
                records.all_results(text, self.draft_options, Budget(self.options.limits, len(text)))
            )
        except RepairError as error:
            outcomes = [error]
        if not self.count:
            return outcomes
        last = outcomes[0] if outcomes else None
        if isinstance(last, Result) and last.text == self.context and last.span[0] < len(self.head):
            return self._with_late_loss(last, outcomes[1:])
        if isinstance(last, RepairError) and last.code not in _NOTHING_YET:
            return [last]
        return [overturned(self.count - 1, text, len(self.head))]

    def _with_late_loss(self, last: Result, rest: list[Result | RepairError]) -> list[Result | RepairError]:
        """Text lost after a value is on that value's record. If that was given, the next one takes it."""
        if last.span[1] <= len(self.head):
            return rest
        loss = recorded_edits(last)[-1]
        if not rest and loss.rule.risk is Risk.INFERRED and self.max_risk is not Risk.SAFE:
            return []  # no data is gone
        loss = loss._replace(start=skip_blank(last.source, len(self.head)))
        return list(with_losses(last.source, [loss, *(Placed(loss.end, each) for each in rest)]))

    def _give(self, alone: Result, start: int) -> Result:
        item = self.accepted(alone, self.place_of(start), None)
        # A value that was cut off would read otherwise once text follows it.
        written = "" if alone.truncated else alone.source
        self.move_on(start + len(alone.source), written, alone.text, self._introduction + self._fence)
        return item


def _less_open_json(pending: str) -> str:
    """Valid JSON waits for its end: read as cut off, its strings might pass for markup."""
    found = unfinished_container(pending)
    if found is None:
        return pending
    end, start = found
    if not end:
        return ""  # what comes before it may be its key, or a wrapper
    return pending[:start] if skip_blank(pending, end) == start else pending
