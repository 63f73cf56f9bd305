"""Each top-level value, as `repair_all` reads them. Text that was handed out is forgotten.

The pending text is read where a record ends. Of the text before it, a tally of its lines and the scan's
context are kept.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from almostjson.decoding import Decoder, bad_byte_in, undecodable
from almostjson.dialect import extensions_of, finds_payload
from almostjson.errors import LimitError, RepairError
from almostjson.limits import HORIZON, Budget, Pace, exceeded
from almostjson.reply.json_lines import RecordSplitter, Tally, records_in
from almostjson.reply.outcomes import Outcome
from almostjson.reply.patterns import patterns_of
from almostjson.reply.policy import LEFT_OUT_RULES
from almostjson.reply.records import Earlier, all_results
from almostjson.reply.scan import Context, Scan
from almostjson.reply.source import MARKER, SCALAR, Source
from almostjson.result import Result, recorded_edits
from almostjson.rules import Risk
from almostjson.streaming.arrival import Arrival, overturned
from almostjson.streaming.excerpts import placed
from almostjson.text.edits import moved
from almostjson.text.lines import Place
from almostjson.text.strict import skip_blank, value_at

_RECORD_END = re.compile(r"\n|[}\]][ \t]?[{\[]").search  # a line's end, or JSON with no line between
_LINE_END = re.compile(r"[ \t\r]*\n").match
_MAY_HOLD_VALUE = rf"(?#opener)|(?#call-opener)|(?<![^\n])[ \t]*{SCALAR}\s*\Z"
_AROUND = r"(?<![^\n])(?!\s*(?#opener)|\s*\Z)|(?#reasoning)|(?#fence)"  # more than lines of records
_BLOCK = 8192  # characters that are searched in one go
_LONGEST_DOUBT = 1 << 16  # characters after a fault that may yet explain it, when no value follows
_STEPS_PER_CHARACTER = 0.5  # for reading text that gives no item yet


class Records:
    def __init__(self, arrival: Arrival) -> None:
        arrival.decoder = Decoder(goes_on=True)
        self._arrival, self._text, self._options = arrival, arrival.text, arrival.early_options
        self._count = 0  # of the items that were given
        self._place = Place()  # where the pending text starts
        self._earlier = Earlier()
        self._pos = 0  # how far the text was looked at
        self._splitter: RecordSplitter | None = None  # of the pending text, up to `_split`
        self._split = 0
        self._due: int | None = None  # where a value that was read will be settled
        self._is_waiting = False  # the pending text has something that a later line may settle
        self._is_likely = False  # a marker has come, and no value since
        self._pace = Pace(_STEPS_PER_CHARACTER)

    def feed(self, chunk: str | bytes) -> Iterator[Outcome]:
        self._text.append(self._arrival.decoder.decode(chunk))
        return self._read()

    def finish(self) -> Iterator[Outcome]:
        self._text.append(self._arrival.decoder.finish())
        yield from self._read()
        text = self._text.since(self._place.pos)
        if self._count:
            self._earlier_with(text)
        outcomes = self._outcomes(text, is_final=True)
        if self._count and self._arrival.max_risk is not Risk.SAFE:
            harmless = {rule.id for rule in LEFT_OUT_RULES if rule.risk is Risk.INFERRED}
            outcomes = [each for each in outcomes if isinstance(each, Result) or each.rule not in harmless]
        yield from self._give(text, outcomes, len(text))

    def _read(self) -> Iterator[Outcome]:
        text, limits = self._text, self._options.limits
        while self._pos < text.end:
            limit = self._place.pos + limits.max_length
            if self._pos >= limit:
                raise placed(
                    exceeded("max_length", limits, text.since(self._place.pos), limits.max_length),
                    self._place,
                    None,
                )
            first = max(self._place.pos, self._pos - 2)
            recent = text.between(first, min(self._pos + _BLOCK, self._due or limit, limit))
            found = _RECORD_END(recent)
            while found and first + found.end() <= self._pos:
                found = _RECORD_END(recent, found.start() + 1)
            self._pos = first + (found.end() if found else len(recent))
            if found and found[0] == "\n":
                yield from self._valid(self._pos) or self._at_line_end()
            elif found:
                yield from self._valid(self._pos - 1) or self._settled(self._pos, ends_record=False)
            if self._pos == self._due:
                self._due = None
                yield from self._settled(self._pos, ends_record=False)
        if failure := self._arrival.decoder.failure:
            raise placed(undecodable(failure, text.since(self._place.pos)), self._place, None)

    def _valid(self, end: int) -> list[Outcome]:
        """The commonest case, where the pending text is a line of JSON."""
        if self._splitter or self._arrival.decoder.is_torn or not self._pace.allows(end, True):
            return []
        text = self._text.between(self._place.pos, end)
        self._pace.charge(0, len(text))
        start = skip_blank(text, 0)
        value, stop = value_at(text, start) or (None, 0)
        if not stop or skip_blank(text, stop) < len(text):
            return []
        lines, whole, cut, surplus, leads, is_reply = self._earlier.tally
        tally = Tally._make(
            (lines + 1, whole + 1, cut, surplus + 1, leads if lines else text[start] in "{[", is_reply)
        )
        self._earlier = Earlier(tally, self._earlier.context._replace(begins_block=False))
        return self._give(text, [Result(value, text, (start, stop))], len(text))

    def _at_line_end(self) -> list[Outcome]:
        start, dialect = self._place.pos, self._options.dialect
        if self._splitter is None:
            if self._text.between(start, self._pos).isspace() and self._count:
                return self._give(self._text.between(start, self._pos), [], self._pos - start)
            self._splitter, self._split = RecordSplitter(dialect), start
        lines = self._splitter.feed(self._text.between(self._split, self._pos))
        self._split = self._pos
        holds_value = any(patterns_of(dialect)[_MAY_HOLD_VALUE].search(line.text) for line in lines)
        self._is_likely |= any(patterns_of(dialect)[MARKER].search(line.text) for line in lines)
        if not lines or not (holds_value or self._is_waiting or extensions_of(dialect)):
            return []
        self._is_waiting = True
        return self._settled(start + lines[-1].start + len(lines[-1].text), ends_record=True)

    def _settled(self, end: int, *, ends_record: bool) -> list[Outcome]:
        """Gives the values up to the last that no later text can plausibly change, and errors before it."""
        if not self._pace.allows(end, self._is_likely):
            return []
        text = self._text.between(self._place.pos, end)
        if not ends_record and patterns_of(self._options.dialect)["(?#reasoning)"].search(text):
            return []  # in a string that is cut off here, it would pass for a marker
        outcomes = self._outcomes(text, is_final=False)
        count = stop = 0
        has_container = self._count or any(
            isinstance(each, Result) and text[each.span[1] - 1] in "}])" for each in outcomes
        )
        for index, outcome in enumerate(outcomes if has_container else (), 1):
            if isinstance(outcome, RepairError) or outcome.truncated:
                if not ends_record:
                    break
                continue
            line_end = _LINE_END(text, outcome.span[1]) if ends_record else None
            if (line_end and outcome.risk is Risk.SAFE) or len(text) >= outcome.span[1] + HORIZON:
                count, stop = index, line_end.end() if line_end else outcome.span[1]
            elif self._due is None and self._place.pos + outcome.span[1] + HORIZON > self._pos:
                self._due = self._place.pos + outcome.span[1] + HORIZON
        if ends_record and outcomes and not count and len(text) > _LONGEST_DOUBT and self._count:
            count, stop = len(outcomes), len(text)
        self._is_likely &= not outcomes
        self._is_waiting = count < len(outcomes)
        earlier = self._earlier_with(text[:stop]) if count else None
        if earlier is None:
            return []
        self._earlier = earlier
        return self._give(text, outcomes[:count], stop)

    def _outcomes(self, text: str, *, is_final: bool) -> list[Outcome]:
        budget, is_whole = Budget(self._options.limits, len(text)), is_final and not self._place.pos
        allowed, is_torn = (
            budget.steps,
            self._arrival.decoder.is_torn and bool(bad_byte_in(text, 0, len(text))),
        )
        try:
            return list(
                all_results(text, self._options, budget, is_torn, None if is_whole else self._earlier)
            )
        except RepairError as error:
            if is_whole or (is_final and isinstance(error, LimitError)):
                raise placed(error, self._place, None) from None
            return [] if error.code == "empty" else [error]
        finally:
            self._pace.charge(max(0, allowed - budget.steps), len(text))

    def _earlier_with(self, text: str) -> Earlier | None:
        """None if the text ends in a quotation, which may yet be closed. Raises if it ends reasoning."""
        dialect, limits = self._options[:2]
        tally, context = records_in(text, 0, dialect, self._earlier.tally)[1], self._earlier.context
        if not finds_payload(dialect) or not patterns_of(dialect)[_AROUND].search(text):
            return Earlier(tally, context._replace(begins_block=False))
        try:
            scan = Scan(Source(text, dialect, Budget(limits, len(text))), 0, context=context).run()
        except LimitError as error:
            raise placed(error, self._place, None) from None
        if scan.has_discarded and self._count:
            raise placed(overturned(self._count - 1, text, 0), self._place, None)
        if any(each.in_quotation and not each.quoted for each in scan.candidates):
            return None
        fence = scan.segmenter.fence
        return Earlier(
            tally, Context(fence and fence._replace(start=0, content=0), scan.segmenter.is_settled)
        )

    def _give(self, text: str, outcomes: list[Outcome], stop: int) -> list[Outcome]:
        """Moves on to `stop` in the pending text."""
        given: list[Outcome] = []
        place, passed = self._place, 0
        for outcome in outcomes:
            if isinstance(outcome, RepairError):
                given.append(placed(outcome, self._place, None))
                continue
            start, end = outcome.span
            place, passed = place.after(text[passed:start]), start
            edits, others = moved(recorded_edits(outcome), -start), partial(getattr, outcome, "alternatives")
            alone = Result(outcome.value, text[start:end], (0, end - start), edits, None, others)
            given.append(self._arrival.item(alone, place, None))
            self._count += 1
        self._place, self._splitter, self._due = place.after(text[passed:stop]), None, None
        self._text.forget(self._place.pos)
        return given
