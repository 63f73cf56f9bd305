"""The entries of one array, each as soon as it is settled.

At the end the whole text is repaired, and must agree with all that was given.
"""

from __future__ import annotations

import json
import re
import sys
from array import array
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import zip_longest
from typing import Any, NamedTuple

from almostjson.decoding import undecodable
from almostjson.errors import LimitError, Problem, RepairError, SchemaError
from almostjson.grammar.names import RuleId
from almostjson.limits import HORIZON, Budget, exceeded
from almostjson.options import Fit, Options
from almostjson.parser.collisions import mark_collisions
from almostjson.parser.incremental import Status, ValueReader
from almostjson.parser.plain import plain_spellings
from almostjson.parser.policy import result_of, settle
from almostjson.parser.reading import Reading
from almostjson.reply import appearance, continuation, shortcuts
from almostjson.reply.outcomes import Outcome
from almostjson.reply.source import STRING, Source
from almostjson.result import Result, offsets_of
from almostjson.rules import TRUNCATING, Risk
from almostjson.schema.acceptance import check_risk, too_risky
from almostjson.streaming.answer import Answer, up_to_cut
from almostjson.streaming.arrival import Arrival, overturned
from almostjson.streaming.excerpts import placed
from almostjson.text.buffer import Buffer
from almostjson.text.edits import Edit, Span, moved, patch, risk_of
from almostjson.text.growing import GrowingJson
from almostjson.text.lines import Place, line_and_column
from almostjson.text.positions import OffsetMap, Path, format_path, has_entry

_STEP = 16  # characters between looks, counted from the start, so that the chunks make no difference
_LONG_STEP = 128  # within a long entry, and far into the stream
_LONG, _FAR = 1000, 16_000
_LONGEST_LEAP = 16_000
_COPIES_PER_CHARACTER = 8000
_ONLY_A_COMMA = re.compile(r"\s*,\s*").fullmatch
# Another entry of its kind has begun. A string's end is never that sure.
_ITS_LIKE = re.compile(r"(?:([{\[])\s*,\s*\1\s*[^\s\]}]|[-0-9]\s*,\s*[-0-9]|[tf]\s*,\s*[tf]|n\s*,\s*n)").match
_BEFORE_ENTRY = r"(?:\s|(?#comma))*"
_REST_OF_ENTRY = rf"(?:{STRING}|(?!(?#comma)|(?#opener)|(?#closer))[\s\S])*"


class _Entry(NamedTuple):
    start: int
    alone: Result
    hash: int
    before: Sequence[Edit]  # the edits since the entry before it


class Entries:
    def __init__(self, arrival: Arrival, path: Path, skips_faults: bool) -> None:
        self._arrival, self._path, self._skips_faults = arrival, path, skips_faults
        self._text = arrival.text
        fits = self._may_hold_array if arrival.schema else None
        self._answer = Answer(arrival.text, arrival.early_options, fits, path)
        self._given = array("q")  # a hash of each entry's value
        self._last, self._last_end = "", 0  # the JSON of the last of them, and where that ends
        self._place = Place()  # where it ends in the stream
        self._pos = self._reviewed = self._probed = 0
        self._due = _STEP
        self._has_erred = False
        self._is_past_fault = False  # from here on, each entry is read alone

    def feed(self, chunk: str | bytes) -> Iterator[Outcome]:
        self._text.append(self._arrival.decoder.decode(chunk))
        return self._read() if self._text.end >= self._due or self._arrival.decoder.failure else iter(())

    def _read(self) -> Iterator[Outcome]:
        text, options, failure = self._text, self._arrival.options, self._arrival.decoder.failure
        end = min(text.end, options.limits.max_length)
        while self._due <= end:
            pos = self._pos = self._due if end - self._due < _LONG else self._past_plain_entries(end)
            self._due = pos - pos % _LONG_STEP + _LONG_STEP
            if self._is_past_fault:
                yield from self._one_by_one(pos)
            elif options.prefer != "last":  # or else any later value may take its place
                self._answer.advance(pos)
                yield from self._settled()
            if pos - self._place.pos <= _LONG and pos <= _FAR and self._due <= pos + _LONG_STEP:
                self._due = min(self._due, pos - pos % _STEP + _STEP)
        if end < text.end or failure:
            yield from self._up_to(end)
            whole = text.whole()
            if failure and end == text.end:
                raise undecodable(failure, whole)
            raise exceeded("max_length", options.limits, whole, end)

    def _past_plain_entries(self, end: int) -> int:
        """Where to look next. Looks that call no parser can be left out, as the last gives what all would."""
        reader, start, due = self._answer.reader, self._place.pos, self._due
        if not (reader and self._given and reader.is_json and reader.status is Status.INSIDE):
            return due
        if due < self._probed or due - start > _LONG or self._is_past_fault:
            return due
        self._probed = min(end, start + _LONGEST_LEAP)
        last = reader.plain_until(start, self._probed) - 1
        return max(due, last - last % _LONG_STEP)

    def _settled(self, fault: int | None = None) -> Iterator[Outcome]:
        """After a `fault` no more text counts, and all the entries before it are settled."""
        answer, offsets = self._answer, None
        reader, candidate = answer.reader, answer.candidate
        if reader is None or (candidate and candidate.in_quotation):
            return
        strict, spans = reader.json.text, reader.json.spans
        while spans:
            span = start, end = spans[0]
            if start < self._last_end:
                spans.popleft()
                continue
            ahead = strict.between(start, start + 1) + strict.between(end, end + HORIZON)
            offsets = offsets or reader.offsets()
            ends_at = offsets.end_in_source(end)  # only roughly, beyond what is `edited`
            is_old = fault is not None or self._pos >= ends_at + HORIZON
            if not is_old and not (answer.is_announced and _ITS_LIKE(ahead)):
                self._due = min(self._due, ends_at + HORIZON)
                return
            if self._needs_review(reader, ends_at, is_old):
                if fault is None and (self._pos - self._reviewed) * _COPIES_PER_CHARACTER < self._pos:
                    return  # a parse copies the whole text, so far into a stream it serves several entries
                self._review(reader, is_old)
                offsets = None
                continue
            is_finished = ahead[0] in "{[" or ahead[1:].strip()
            if reader.edited < end or not is_finished or not self._follows_last(strict, start):
                break
            if fault is not None and ends_at > fault:
                break
            if not is_old and risk_of(offsets.edits_of((self._last_end, strict.end))) is not Risk.SAFE:
                return
            entry = self._entry(strict.between(start, end), span, offsets, is_copied=reader.is_json)
            outcomes = self._outcomes(entry)
            if isinstance(outcomes[0], RepairError) and not (self._given or answer.is_announced or fault):
                return answer.reject()  # it was only a sample
            answer.is_final = True
            self._move_past(entry, end)
            reader.forget(entry.start, start)
            yield from outcomes
        is_lost = reader.status is Status.STUCK and (fault is not None or self._pos > reader.pos + _LONG)
        if is_lost and self._skips_faults and (self._given or answer.is_announced):
            self._pass_fault(reader)

    def _needs_review(self, reader: ValueReader, end: int, is_old: bool) -> bool:
        """Whether the parser has yet to see the entry that ends there, or what follows it."""
        wanted = min(self._pos, end + HORIZON * is_old)
        return self._reviewed < wanted and reader.needs_parser(self._place.pos, end)

    def _review(self, reader: ValueReader, is_old: bool) -> None:
        self._reviewed = self._pos
        reader.distrust_respelling()
        if is_old and reader.status is Status.UNSURE:
            reader.review()
        if reader.status is Status.INSIDE or reader.edited < reader.json.text.end:
            reader.review(reader.pos)

    def _follows_last(self, strict: Buffer, start: int) -> bool:
        """If not, the reading has changed, and the end of the text decides."""
        last, end = self._last, self._last_end
        return not last or (
            strict.between(end - len(last), end) == last and bool(_ONLY_A_COMMA(strict.between(end, start)))
        )

    def _entry(
        self, strict: str, span: Span, offsets: OffsetMap, cut: Sequence[Edit] = (), is_copied: bool = False
    ) -> _Entry:
        start, end = offsets.start_in_source(span[0]), offsets.end_in_source(span[1])
        written, reading = self._text.between(start, end), Reading(0, end - start, json.loads(strict))
        reading.edits, reading.strict = moved(offsets.edits_of(span) or cut, -start), strict
        if is_copied and patch(written, reading.edits, 0, len(written)) != strict:
            plain = plain_spellings(self._arrival.early_options.dialect)
            reading.edits = plain.edits_of(written, strict, reading.value, reading.edits)
        elif reading.edits:
            mark_collisions(written, reading)
        others = partial(_alternatives, written, self._arrival.early_options)
        alone = Result(reading.value, written, (0, len(written)), reading.edits, None, others)
        return _Entry(start, alone, _hash_of(reading.value), offsets.edits_between(self._last_end, span[0]))

    def _outcomes(self, entry: _Entry) -> list[Outcome]:
        """The item, after any error for what stands before it. A cut there is only that of a `{{`."""
        max_risk = self._arrival.max_risk
        item = self._arrival.item(entry.alone, self._place_of(entry.start), self._text)
        for start, _, _, rule in entry.before:
            if rule.risk is not Risk.SAFE and rule.risk > max_risk and rule.id not in TRUNCATING:
                span = start, start
                gap = Result(None, self._text.between(0, entry.start), span, [Edit(*span, "", rule)], span)
                self._has_erred = True
                return [too_risky(gap, max_risk), item]
        self._has_erred |= isinstance(item, RepairError) and item.code == "risk"
        return [item]

    def _move_past(self, entry: _Entry, end: int) -> None:
        self._given.append(entry.hash)
        self._last, self._last_end = entry.alone.text, end
        self._place = self._place_of(entry.start + len(entry.alone.source))

    def _place_of(self, pos: int) -> Place:
        place = self._place if self._place.pos <= pos else Place()
        return place.after(self._text.between(place.pos, pos))

    def _up_to(self, fault: int) -> Iterator[Outcome]:
        if self._is_past_fault:
            return self._one_by_one(fault)
        self._pos = min(self._text.end, self._arrival.options.limits.max_length)
        self._answer.advance(self._pos)
        return self._settled(fault)

    # Past an entry that cannot be read.

    def _pass_fault(self, reader: ValueReader) -> None:
        if reader.json.array_start is not None and reader.json.depth > len(self._path):
            self._is_past_fault = True
            if not self._given:
                reader.review(reader.pos)
                self._place = self._place_of(reader.offsets().end_in_source(reader.json.array_start + 1))

    def _one_by_one(self, stop: int, is_final: bool = False) -> Iterator[Outcome]:
        """Entries are told apart by their brackets and commas alone."""
        shift, options = self._place.pos, self._arrival.early_options
        source = Source(
            self._text.between(shift, stop), options.dialect, Budget(options.limits, stop - shift)
        )
        text, end = source.text, 0
        while (start := source.patterns[_BEFORE_ENTRY].match(text, end).end()) < len(text):  # type: ignore[union-attr]
            if source.match("(?#closer)", start):
                self._due = self._arrival.options.limits.max_length + 1
                return
            end = appearance.balanced_end(source, start) if source.match("(?#opener)", start) else start
            if end == start:
                end = source.patterns[_REST_OF_ENTRY].match(text, start).end()  # type: ignore[union-attr]
            if end > len(text) - (1 if is_final else HORIZON):
                break
            place, written = self._place_of(start + shift), text[start:end].rstrip()
            self._place = place.after(text[start:end])
            try:
                found = source.reader.read(written, 0, source.budget, continuation.cost_if_whole_text)
                reading = settle(written, found, options)
            except RepairError as error:
                yield placed(error, place, self._text)
            else:
                yield self._arrival.item(
                    result_of(written, reading, partial(getattr, reading, "edits")), place, self._text
                )
        self._due += (stop - self._place.pos) // _STEP
        if is_final:
            message = f"the text was cut off inside {format_path(self._path)}"
            yield RepairError(message, self._text.whole(), stop, code="risk", rule=RuleId.CUT_OFF)

    # The end.

    def finish(self) -> Iterator[Outcome]:
        self._text.append(self._arrival.decoder.finish())
        yield from self._read()
        if not self._is_past_fault:
            try:
                result = self._repaired(self._text.whole())
            except RepairError as error:
                yield from self._up_to(error.pos)
                if not self._is_past_fault:
                    raise
            else:
                yield from self._rest_of(result)
                return
        yield from self._one_by_one(self._text.end, is_final=True)

    def _repaired(self, text: str) -> Result:
        arrival = self._arrival
        options = arrival.options._replace(fit=self._fit if arrival.schema else None)
        try:
            return shortcuts.best_result(text, options)
        except RepairError as refusal:
            if arrival.early_options.dialect != options.dialect and not isinstance(refusal, LimitError):
                with suppress(RepairError):
                    return shortcuts.best_result(
                        text, options._replace(dialect=arrival.early_options.dialect)
                    )
            raise

    def _rest_of(self, result: Result) -> Iterator[Outcome]:
        values, max_risk = self._array_in(result.value), self._arrival.max_risk
        if (index := self._first_changed(values or [])) is not None:
            pos = result.locate((*self._path, index) if has_entry(values, index) else ())[0]
            raise overturned(index, result.source, pos)
        if values is None:
            raise _no_array(check_risk(result, max_risk), self._path)
        if self._given and self._reader_has_the_rest(result, len(values)):
            yield from self._settled(self._text.end)
        if len(values) > len(self._given):
            yield from self._last_entries(result, len(values))
        if result.risk > max_risk:
            error = too_risky(result, max_risk)
            if result.truncated or not self._has_erred:
                yield error

    def _reader_has_the_rest(self, result: Result, count: int) -> bool:
        """If it needed no parser. That spares listing the edits of the whole text."""
        reader = self._answer.reader
        if not (reader and reader.is_json):
            return False
        self._answer.advance(self._text.end)
        pending = sum(start >= self._last_end for start, _ in reader.json.spans)
        is_same = reader.status is Status.ENDED and (reader.start, reader.pos) == result.span
        is_plain = is_same and not reader.needs_parser(self._place.pos, reader.pos)
        return is_plain and len(self._given) + pending == count

    def _last_entries(self, result: Result, count: int) -> Iterator[Outcome]:
        strict, offsets, walker = result.text, offsets_of(result), GrowingJson(sys.maxsize, self._path)
        walker.read(up_to_cut(result))
        arrived = walker.spans[-1][1] if walker.spans else 0
        if result.truncated:
            walker = GrowingJson(sys.maxsize, self._path)
            walker.read(strict)
        spans, given = list(walker.spans)[-count:], len(self._given)  # a repeated key may hold others
        self._last_end = spans[given - 1][1] if given else 0
        for start, end in spans[given:]:
            if end > arrived and self._arrival.max_risk is not Risk.LOSSY:
                return  # the whole text's error names the place of the cut
            # A number that the cut may have shortened has no edit of its own.
            cut = offsets.edits_of((end, end + 1))[:1] if end > arrived else []
            entry = self._entry(
                strict[start:end], (start, end), offsets, [each._replace(replacement="") for each in cut]
            )
            yield from self._outcomes(entry)
            self._move_past(entry, end)

    def _array_in(self, value: Any) -> list[Any] | None:
        for step in self._path:
            value = value[step] if has_entry(value, step) else None
        return value if isinstance(value, list) else None

    def _may_hold_array(self, value: Any, is_open: bool) -> bool:
        return is_open or self._array_in(value) is not None

    def _first_changed(self, values: list[Any]) -> int | None:
        hashes = zip_longest(self._given, map(_hash_of, values[: len(self._given)]))
        return next((index for index, (given, now) in enumerate(hashes) if given != now), None)

    def _fit(self, value: Any) -> Fit:
        """A value fits as well as the worst of its entries. Those that were given are not validated again."""
        values, schema = self._array_in(value), self._arrival.schema
        if values is None or schema is None:
            return Fit.MISSES
        pending = values[len(self._given) :] if self._first_changed(values) is None else values
        if schema.validator.runs_user_code:
            pending = pending[:1]  # only the next verdict is remembered, and validators must run once
        return min(map(schema.fit, pending), default=Fit.FITS if values else Fit.UNRELATED)


def _hash_of(value: Any) -> int:
    return hash(repr(value))  # in Python, True would equal 1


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
