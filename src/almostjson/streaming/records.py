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
from almostjson.grammar.names import RuleId
from almostjson.limits import HORIZON, Budget, Pace, exceeded
from almostjson.parser.plain import plain_spellings
from almostjson.reply.json_lines import RecordSplitter, records_in
from almostjson.reply.outcomes import Outcome
from almostjson.reply.patterns import patterns_of
from almostjson.reply.policy import LEFT_OUT_RULES
from almostjson.reply.records import Earlier, Lines, all_results
from almostjson.reply.scan import Checkpoint, Scan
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
_AFTER_A_WORD = re.compile(r"\w ?\Z").search
_MAY_HOLD_VALUE = rf"(?#opener)|(?#call-opener)|(?<![^\n])[ \t]*{SCALAR}\s*\Z"
_MORE_THAN_RECORDS = r"(?<![^\n])(?!\s*(?#opener)|\s*\Z)|(?#reasoning)|(?#fence)"
_BLOCK = 8192  # characters that are searched in one go
_SURELY_A_LOG = 3  # more records than stray lines
_LONGEST_DOUBT = 1 << 16  # characters after a fault that may yet explain it, when no value follows
_STEPS_PER_CHARACTER = 0.5  # for reading text that gives no item yet
_INFERRED = {RuleId.SURPLUS_BRACKET, *(rule.id for rule in LEFT_OUT_RULES if rule.risk is Risk.INFERRED)}


class Records:
    def __init__(self, arrival: Arrival) -> None:
        arrival.decoder = Decoder(goes_on=True)
        self._arrival, self._text, self._options = arrival, arrival.text, arrival.early_options
        self._count = 0  # of the items that were given
        self._place = Place()  # where the pending text starts
        self._tally, self._context = Earlier()[:2]
        self._lines: Lines = {}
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
        outcomes = self._outcomes(text, is_final=True)
        if self._count:
            if patterns_of(self._options.dialect)["(?#reasoning-closer)"].search(text):
                self._pass_over(text)
            outcomes = self._less_allowed(outcomes)
        yield from self._give(text, outcomes, len(text))

    def _less_allowed(self, outcomes: list[Outcome]) -> list[Outcome]:
        """What is left out after the last item has no record to go on. Above `max_risk` it is an error."""
        allowed = _INFERRED if self._arrival.max_risk >= Risk.INFERRED else ()
        return [each for each in outcomes if isinstance(each, Result) or each.rule not in allowed]

    def _read(self) -> Iterator[Outcome]:
        text, limits = self._text, self._options.limits
        while self._pos < text.end:
            limit = self._place.pos + limits.max_length
            if self._pos >= limit:
                pending = text.between(self._place.pos, limit + 1)
                raise self._placed(exceeded("max_length", limits, pending, limits.max_length))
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
            raise self._placed(undecodable(failure, text.since(self._place.pos)))

    def _placed(self, error: RepairError) -> RepairError:
        return placed(error, self._place, None)

    def _is_torn(self, text: str) -> bool:
        return self._arrival.decoder.is_torn and bad_byte_in(text, 0, len(text)) is not None

    def _valid(self, end: int) -> list[Outcome]:
        """The commonest case: the pending text is a line of JSON, or of a log and needs no parser."""
        if self._splitter or not self._pace.allows(end, is_likely=True):
            return []
        text = self._text.between(self._place.pos, end)
        self._pace.charge(0, len(text))
        start = skip_blank(text, 0)
        strict, found = text, value_at(text, start)
        if not found and self._tally.is_log and text.startswith(("{", "["), start):
            strict = plain_spellings(self._options.dialect).run(text)
            found = value_at(strict, start)
        value, stop = found or (None, 0)
        if not stop or skip_blank(text, stop) < len(text) or self._is_torn(text):
            return []
        self._tally = self._tally.with_record(text[start] in "{[")
        written, edits = text[start:stop], []
        if strict is not text:
            edits = plain_spellings(self._options.dialect).edits_of(written, strict[start:stop], value)
        place = self._place.after(text[:start])
        self._move_to(place.after(text[start:]))
        return [self._item(Result(value, written, (0, len(written)), edits), place)]

    def _at_line_end(self) -> list[Outcome]:
        start, dialect = self._place.pos, self._options.dialect
        if self._splitter is None:
            if self._count and (text := self._text.between(start, self._pos)).isspace():
                return self._give(text, [], len(text))
            self._splitter, self._split = RecordSplitter(dialect), start
        lines = self._splitter.feed(self._text.between(self._split, self._pos))
        self._split, patterns = self._pos, patterns_of(dialect)
        if not lines or self._splitter.goes_on(lines[-1]):
            return []
        self._is_likely |= any(patterns[MARKER].search(line.text) for line in lines)
        self._is_waiting |= bool(extensions_of(dialect) or lines[-1].part_of) or any(
            patterns[_MAY_HOLD_VALUE].search(line.text) for line in lines
        )
        end = start + lines[-1].start + len(lines[-1].text)
        return self._settled(end, ends_record=True) if self._is_waiting else []

    def _settled(self, end: int, *, ends_record: bool) -> list[Outcome]:
        """Gives the values up to the last that no later text can plausibly change, and errors before it."""
        if not self._pace.allows(end, self._is_likely):
            return []
        text, dialect = self._text.between(self._place.pos, end), self._options.dialect
        if not ends_record and patterns_of(dialect)["(?#reasoning)"].search(text):
            self._pace.charge(0, len(text))
            return []  # in a string that is cut off here, it would pass for a marker
        outcomes = self._outcomes(text, is_final=False)
        count, stop = self._ready(text, outcomes, ends_record)
        if any(isinstance(each, RepairError) or each.risk is Risk.LOSSY for each in outcomes[:count]):
            tally = records_in(text, 0, dialect, self._tally)[1]
            if tally.is_log and tally.surplus < _SURELY_A_LOG and len(text) < _LONGEST_DOUBT:
                count = 0  # more prose would show that its stray lines are no loss
        self._is_likely &= not outcomes
        self._is_waiting = count < len(outcomes)
        if not (count and self._pass_over(text[:stop])):
            return []
        return self._give(text, self._less_allowed(outcomes[:count]), stop)

    def _ready(self, text: str, outcomes: list[Outcome], ends_record: bool) -> tuple[int, int]:
        """How many of them are settled, and where the last of those ends."""
        results = [each for each in outcomes if isinstance(each, Result)]
        if not (self._count or any(isinstance(each.value, dict | list) for each in results)):
            return 0, 0  # a number on a line of prose is a record only among others
        if ends_record and len(text) > _LONGEST_DOUBT:
            return len(outcomes), len(text)
        ready = 0, 0
        for count, outcome in enumerate(outcomes, 1):
            if isinstance(outcome, RepairError) or outcome.truncated:
                if ends_record:
                    continue
                break
            start, end = outcome.span
            line_end = _LINE_END(text, end) if ends_record else None
            is_a_line = line_end and not _AFTER_A_WORD(text, max(0, start - 2), start)
            if (is_a_line and outcome.risk is Risk.SAFE) or len(text) >= end + HORIZON:
                # The rest of its line goes with it, or that would pass for a stray line.
                following = next((_start_of(each) for each in outcomes[count : count + 1]), len(text))
                ready = count, text.find("\n", end, following) + 1 or end
            elif self._due is None and self._place.pos + end + HORIZON > self._pos:
                self._due = self._place.pos + end + HORIZON
        return ready

    def _outcomes(self, text: str, *, is_final: bool) -> list[Outcome]:
        budget, passed = Budget(self._options.limits, len(text)), self._place.pos
        earlier = Earlier(self._tally, self._context, passed, self._lines) if passed or not is_final else None
        allowed = budget.steps
        try:
            return list(all_results(text, self._options, budget, self._is_torn(text), earlier))
        except RepairError as error:
            if earlier is None or (is_final and isinstance(error, LimitError)):
                raise self._placed(error) from None
            return [] if error.code == "empty" else [error]
        finally:
            self._pace.charge(allowed - min(allowed, budget.steps), len(text))

    def _pass_over(self, text: str) -> bool:
        """Takes note of text that will be forgotten, unless it is in a quotation that may yet be closed."""
        dialect, limits = self._options[:2]
        if finds_payload(dialect) and patterns_of(dialect)[_MORE_THAN_RECORDS].search(text):
            try:
                scan = Scan(Source(text, dialect, Budget(limits, len(text))), 0, context=self._context).run()
            except LimitError as error:
                raise self._placed(error) from None
            if scan.has_discarded and self._count:
                raise self._placed(overturned(self._count - 1, text, 0))
            if any(each.in_quotation and not each.quoted for each in scan.candidates):
                return False
            fence = scan.segmenter.fence
            self._context = Checkpoint(
                fence and fence._replace(start=0, content=0), scan.segmenter.is_settled
            )
        self._tally = records_in(text, 0, dialect, self._tally)[1]
        return True

    def _give(self, text: str, outcomes: list[Outcome], stop: int) -> list[Outcome]:
        """Moves on to `stop` in the pending text."""
        given: list[Outcome] = []
        place, passed = self._place, 0
        for outcome in outcomes:
            if isinstance(outcome, RepairError):
                given.append(self._placed(outcome))
                continue
            start, end = outcome.span
            place, passed = place.after(text[passed:start]), start
            edits, others = moved(recorded_edits(outcome), -start), partial(getattr, outcome, "alternatives")
            alone = Result(outcome.value, text[start:end], (0, end - start), edits, None, others)
            given.append(self._item(alone, place))
        self._move_to(place.after(text[passed:stop]))
        return given

    def _item(self, alone: Result, place: Place) -> Outcome:
        self._count += 1
        return self._arrival.item(alone, place, None)

    def _move_to(self, place: Place) -> None:
        if self._context.begins_block:
            self._context = self._context._replace(begins_block=False)
        self._place, self._splitter = place, None
        self._text.forget(place.pos)
        if self._lines:
            self._lines = {span: known for span, known in self._lines.items() if span[0] >= place.pos}


def _start_of(outcome: Outcome) -> int:
    return outcome.span[0] if isinstance(outcome, Result) else outcome.pos
