"""The entries of one array, each as soon as it is settled.

While the text arrives, a reading covers the array's opening, the last entry that was given and what follows
it. At the end the whole text is repaired, and must agree with all that was given.
"""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from almostjson.errors import LimitError, Problem, RepairError, SchemaError
from almostjson.options import Fit, Options
from almostjson.reply import shortcuts
from almostjson.result import Result
from almostjson.rules import Risk
from almostjson.schema.acceptance import check_risk, too_risky
from almostjson.streaming.arrays import LOOK_AHEAD, Array, array_at
from almostjson.streaming.draft import cut_draft, draft_before_any_fault, signs_of_no_escaping
from almostjson.streaming.excerpts import excerpt
from almostjson.streaming.request import Request
from almostjson.streaming.view import View
from almostjson.streaming.watcher import Watcher, overturned
from almostjson.text.edits import Edit
from almostjson.text.lines import Place, line_and_column
from almostjson.text.positions import Path, format_path, has_entry

_NEVER = sys.maxsize


class EntryWatcher(Watcher):
    def __init__(self, request: Request, path: Path) -> None:
        super().__init__(request)
        self._path = path
        self._given: list[str] = []  # the JSON of each entry
        self._signs = ""  # of how the text so far was escaped; they stand as a first entry in the head
        self._passed_over: int | None = None  # the start of a payload that may be only a sample
        if self.options.prefer == "last":
            self.due = _NEVER  # any later value may take its place

    @property
    def _pending_path(self) -> Path:
        """The head leaves out the items before those on the path."""
        return tuple(0 if self.count and isinstance(part, int) else part for part in self._path)

    @property
    def _entries_in_head(self) -> int:
        return bool(self._signs) + bool(self.count)

    def shows_an_item(self) -> bool:
        return self.view(self.head).is_complete((*self._pending_path, self._entries_in_head))

    def read(self) -> Iterator[Result]:
        start, is_sample = self.place.pos, False
        if not self.count:
            view = self.view()
            if view.start is None:
                return
            start, is_sample = start + view.start, not view.is_announced
            if start == self._passed_over:
                return self.skip_to(self.place.pos + view.end) if view.is_complete(()) else None
        if self.is_worth_reading():
            yield from self._read_from(start, is_sample)

    def read_up_to(self, fault: int) -> Iterator[Result]:
        start = self.place.pos
        if not self.count:
            view = View(self.draft_options)
            view.extend(self.transcript.between(start, fault))
            if view.start is None:
                return
            start += view.start
        yield from self._read_from(start, False, fault)

    def _read_from(self, start: int, is_sample: bool, fault: int | None = None) -> Iterator[Result]:
        """`is_sample` if the payload may be only that. After a `fault`, no more text is coming."""
        shift = start - len(self.head)  # from the text that is read to the stream
        draft = draft_before_any_fault(self.head + self.transcript.since(start), self.draft_options)
        array = array_at(draft, self._pending_path) if draft else None
        first = self._entries_in_head
        if array is None or (first and not array.has(first - 1, self.context)):
            return
        if not array.draft.edits:
            self.hurry()
        for index in range(first, len(array.entries)):
            end = array.span_of(index)[1] + shift
            if not array.is_finished(index) or (fault is not None and end > fault):
                return
            is_recent = fault is None and self.transcript.end < end + LOOK_AHEAD
            if is_recent and (is_sample or not array.is_beyond_doubt(index)):
                return self.wait_for(end + LOOK_AHEAD)
            try:
                item = self._give(array, index, shift)
            except RepairError:
                if self.count or not is_sample:
                    raise
                self._passed_over = start
                return
            yield item
        if self.count and array.has_ended and self.transcript.end > self.place.pos + LOOK_AHEAD:
            self.due = _NEVER

    def read_to_the_end(self) -> Iterator[Result]:
        text = self.transcript.whole()
        try:
            result = self._repaired(text)
        except RepairError as error:
            yield from self.read_up_to(error.pos)
            raise
        if not self.count:
            self.place = Place()  # what was passed over may be the answer after all
        array = array_at(cut_draft(result), self._path)
        self._check_given(array, result)
        if array is None:
            raise _no_array(check_risk(result, self.max_risk), self._path)
        for index in range(self.count, len(array.entries)):
            if not array.draft.is_whole(array.entries[index]) and self.max_risk is not Risk.LOSSY:
                break  # the whole text's error names the place of the cut
            yield self._give(array, index, 0)
        check_risk(result, self.max_risk)

    def _repaired(self, text: str) -> Result:
        options = self.options._replace(fit=self._fit if self.schema else None)
        try:
            return shortcuts.best_result(text, options)
        except RepairError as refusal:
            if self.draft_options.dialect != options.dialect and not isinstance(refusal, LimitError):
                with suppress(RepairError):
                    return shortcuts.best_result(text, options._replace(dialect=self.draft_options.dialect))
            raise

    def _fit(self, value: Any) -> Fit:
        """A value fits as well as the worst of its entries. Those that were given are not validated again."""
        for part in self._path:
            value = value[part] if has_entry(value, part) else None
        if not isinstance(value, list) or self.schema is None:
            return Fit.MISSES
        is_ours = value[: self.count] == [json.loads(given) for given in self._given[: len(value) + 1]]
        pending = value[self.count :] if is_ours else value
        if self.schema.validator.runs_user_code:
            pending = pending[:1]  # only the next verdict is remembered, and validators must run once
        return min(map(self.schema.fit, pending), default=Fit.FITS if value else Fit.UNRELATED)

    def _check_given(self, array: Array | None, result: Result) -> None:
        for index, given in enumerate(self._given):
            if not (array and array.has(index, given)):
                pos = array.span_of(index)[0] if array and index < len(array.entries) else result.span[0]
                raise overturned(index, result.source, pos)

    def _give(self, array: Array, index: int, shift: int) -> Result:
        self._check_risk(array.edits_before(index), shift)
        start, end = array.span_of(index)
        written = array.draft.source[start:end]
        others = partial(_alternatives, written, self.draft_options)
        alone = excerpt(array.entries[index].value, written, start, array.edits_of(index), others)
        item = self.accepted(alone, self.place_of(start + shift), self.transcript)
        self._given.append(array.json_of(index))
        self._signs = signs_of_no_escaping([*array.edits_before(index), *array.edits_of(index)], self._signs)
        opening = f'{array.opening}"{self._signs}", ' if self._signs else array.opening
        self.move_on(end + shift, alone.source, self._given[-1], opening)
        return item

    def _check_risk(self, edits: Sequence[Edit], shift: int) -> None:
        """For edits that are in no entry."""
        for edit in edits:
            if edit.rule.risk > self.max_risk:
                span = edit.start + shift, edit.start + shift
                stub = Result(None, self.transcript.since(0), span, [Edit(*span, "", edit.rule)], span)
                raise too_risky(stub, self.max_risk)


def _alternatives(entry: str, options: Options) -> list[Any]:
    """The entry's other readings, as the only item of a list."""
    try:
        lists = shortcuts.best_result(f"[{entry}]", options).alternatives
    except RepairError:
        return []
    return [each[0] for each in lists if isinstance(each, list) and len(each) == 1]


def _no_array(result: Result, path: Path) -> RepairError:
    try:
        pos, message = result.locate(path)[0], "the value is not an array"
    except KeyError:
        pos, message = result.span[0], "the array is missing"
    problem = Problem(path, message, *line_and_column(result.source, pos), pos)
    return SchemaError(f"{message} at {format_path(path)}", result.source, pos, problems=[problem])
