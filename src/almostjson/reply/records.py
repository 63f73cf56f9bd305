"""Every value in a text. What is no value and no prose becomes an error or a recorded loss."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from almostjson.decoding import bad_byte_in
from almostjson.dialect import finds_payload
from almostjson.errors import LimitError, RepairError
from almostjson.grammar.names import RegionKind, RuleId
from almostjson.limits import Budget
from almostjson.options import Options
from almostjson.parser.policy import result_of, settle
from almostjson.parser.reading import Reading, no_cost
from almostjson.reply import appearance, continuation, json_lines, removals
from almostjson.reply.candidates import Candidate, Grade, Setting
from almostjson.reply.choice import Contest, contest_in
from almostjson.reply.json_lines import Tally
from almostjson.reply.outcomes import Entry, Outcome, Placed, moved_entry, moved_error, with_losses
from almostjson.reply.policy import BURIED_VALUE, LESSER_VALUE, STRAY_LINE, UNFINISHED_REASONING
from almostjson.reply.quotations import Quotation, Quotations
from almostjson.reply.scan import PREFILLED, Checkpoint, among_text
from almostjson.reply.shortcuts import ordinary_result
from almostjson.reply.source import SCALAR, Source
from almostjson.result import Result
from almostjson.text.edits import Edit, Span
from almostjson.text.strict import skip_blank, value_at

_SCALAR_LINE = rf"(?<![^\n])[ \t]*(?P<scalar>{SCALAR})[ \t\r]*(?![^\n])"
_SURPLUS_CLOSERS = r"(?:\s*(?#closer))*"
_STEPS_PER_CHARACTER = 4  # each line of a log brings its own allowance, so that no log is too long


Lines = dict[Span, tuple[list[Entry], int]]  # by their places in a stream: their entries, and the steps taken


class Earlier(NamedTuple):
    """What the text before a stretch of a stream has shown."""

    tally: Tally = Tally()
    context: Checkpoint = Checkpoint(begins_block=True)
    length: int = 0
    lines: Lines | None = None  # those that it has read, since it reads its pending text more than once


def all_results(
    text: str, options: Options, budget: Budget, is_torn: bool = False, earlier: Earlier | None = None
) -> Iterator[Outcome]:
    """If it `is_torn`, the text has bytes that were not UTF-8. Each costs a log one line."""
    source = Source(text, options.dialect, budget)
    start, source.forgotten = source.beginning(), earlier.length if earlier else 0
    valid = list(json_lines.valid_records(text, start))
    if valid and skip_blank(text, valid[-1].end) == len(text) and not is_torn:
        return (_outcome(source, reading, options) for reading in valid)
    records, tally = json_lines.records_in(text, start, options.dialect, (earlier or Earlier()).tally)
    if tally.is_log:
        return with_losses(text, _Log(source, options, is_torn, earlier).entries(records, tally))
    if is_torn and (error := bad_byte_in(text, 0, len(text))):
        raise error
    surplus = _surplus_closers(source) if source.forgotten else []
    return with_losses(text, [*surplus, *_in_text(source, options, context=earlier and earlier.context)])


def _surplus_closers(source: Source) -> list[Edit]:
    """At the start of a text that follows a value. They lose nothing, but what comes after them may."""
    text = source.text
    end = source.patterns[_SURPLUS_CLOSERS].match(text).end()  # type: ignore[union-attr]
    if continuation.looks_like_more(source, end):
        raise continuation.ended_too_soon(text, end)
    if not (end and finds_payload(source.dialect)):  # or else the parser refuses them
        return []
    return [Edit(skip_blank(text, 0), end, "", source.reader.grammar.rules[RuleId.SURPLUS_BRACKET])]


class _Log(NamedTuple):
    source: Source
    options: Options
    is_torn: bool
    earlier: Earlier | None

    def entries(self, records: list[Span], tally: Tally) -> Iterator[Entry]:
        """What is only quoted is left out, unless the whole text has no other value."""
        source = self.source
        quotations, has_value = Quotations(source, 0), self.earlier is not None
        held: list[tuple[Entry, Quotation | None]] = []
        last_record = json_lines.last_record(source.text, records, source.dialect)
        for first, last in records:
            for entry in self._in_record(first, last, tally.begins_with_record and first < last_record):
                outcome = entry.outcome if isinstance(entry, Placed) else None
                result = outcome if isinstance(outcome, Result) else None
                quotation = _quotation_at(quotations, entry.start)
                if isinstance(entry, Placed):
                    if result is None and quotation and quotation.kind == RegionKind.LINE_QUOTATION:
                        quotation = None  # the rest of a torn record may begin with any mark
                    quotations.pass_over(result.span[1] if result else last)
                elif entry.rule is STRAY_LINE:  # its words may introduce one
                    quotation = quotation or _quotation_at(quotations, last - 1)
                held.append((entry, quotation))
                has_value = has_value or not (result is None or quotation)
            if has_value:
                for entry, quotation in held:
                    yield Edit(quotation.start, quotation.end, "", LESSER_VALUE) if quotation else entry
                held.clear()
        yield from (entry for entry, _ in held)

    def _in_record(self, first: int, last: int, is_amid_records: bool) -> list[Entry]:
        """Each is read alone, so that a broken one cannot take its neighbours with it."""
        source, text = self.source, self.source.text
        if self.is_torn and (torn := bad_byte_in(text, first, last)):
            return [Placed(first, torn)]
        valid = value_at(line := text[first:last], 0)
        if valid and valid[1] == len(line):
            return [_placed(source, Reading(first, last, valid[0]), self.options)]
        try:
            entries = self._read_once(line, source.forgotten + first, valid)
        except LimitError as error:
            raise moved_error(error, text, first) from None
        except RepairError:
            return list(_stray(source, first, last, is_amid_records))
        return [moved_entry(entry, text, first) for entry in entries]

    def _read_once(self, line: str, start: int, valid: tuple[Any, int] | None) -> list[Entry]:
        budget, lines = self.source.budget, self.earlier and self.earlier.lines
        span = start, start + len(line)
        allowed = budget.steps = budget.steps + _STEPS_PER_CHARACTER * len(line)
        if lines and span in lines:
            budget.steps -= lines[span][1]
            return lines[span][0]
        entries = _in_line(Source(line, self.source.dialect, budget), self.options, valid)
        if lines is not None:
            lines[span] = entries, allowed - budget.steps
        return entries


def _quotation_at(quotations: Quotations, pos: int) -> Quotation | None:
    """That begins or goes on there. Quote marks make none of a value that has a line to itself."""
    found = quotations.around(pos + 1, pos + 1)
    return found if found and found.closed and found.kind != RegionKind.INLINE_QUOTATION else None


def _stray(source: Source, first: int, last: int, is_amid_records: bool) -> Iterator[Entry]:
    """For a line that holds no value: nothing if it is markup or prose, or else a loss or an error."""
    text, dialect = source.text, source.dialect
    line = Source(text[first:last], dialect, source.budget)
    if json_lines.is_markup(line.text, dialect) or appearance.margin_at(line, 0)[0] == len(line.text):
        return
    if json_lines.holds_data(line.text, dialect):
        error = RepairError("this line holds no JSON value", text, first, expected="a JSON value")
        yield Placed(first, error)
    elif not json_lines.is_prose(line.text, dialect, is_amid_records):
        yield Edit(first, last, "", STRAY_LINE)


def _in_line(line: Source, options: Options, valid: tuple[Any, int] | None) -> list[Entry]:
    if line.match(PREFILLED, 0):  # in a log, that is the end of a torn record
        raise continuation.has_no_beginning(line.text, 0)
    if finds_payload(line.dialect) and line.text[0] in "{[":
        result = ordinary_result(line, options, valid)
        if isinstance(result, Result):
            return [Placed(0, result)]
        return _in_text(line, options, result)
    return _in_text(line, options)


def _in_text(
    source: Source, options: Options, known: Reading | None = None, context: Checkpoint | None = None
) -> list[Entry]:
    if not finds_payload(source.dialect):
        return [_placed(source, reading, options) for reading in _one_after_another(source)]
    contest = contest_in(source, known, context=context)
    taken = _records_among(source, contest, is_part=context is not None)
    readings = [candidate.reading for candidate in taken]
    covers = [Edit(each.start, each.stop, "", LESSER_VALUE) for each in readings]
    losses = removals.outside(list(_losses(source, contest, taken)), covers)
    entries = [_placed(source, each, options) for each in (*readings, *_scalar_lines(source, contest))]
    if (
        len(readings) == 1
        and not readings[0].error
        and continuation.looks_like_more(source, readings[0].stop)
    ):
        entries[0] = Placed(readings[0].start, continuation.ended_too_soon(source.text, readings[0].end))
    return sorted([*entries, *losses], key=lambda entry: entry.start)


def _records_among(source: Source, contest: Contest, is_part: bool) -> list[Candidate]:
    """Those that look like answers, and any that has a line to itself. The rest of a text has good ones."""
    grade, setting = (Grade.REAL, Setting.BARE) if is_part else max(each.rank for each in contest.entrants)
    return [
        each
        for each in contest.entrants
        if each.setting >= min(setting, Setting.BARE)
        and (each.grade >= min(grade, Grade.LOOSE) or _has_own_line(source, each))
    ]


def _has_own_line(source: Source, candidate: Candidate) -> bool:
    start, end = candidate.reading.start, candidate.reading.stop
    is_output = candidate.setting is Setting.FENCE and not isinstance(candidate.reading.value, dict | list)
    return (
        not is_output and appearance.starts_line(source, start) and appearance.stands_out(source, start, end)
    )


def _losses(source: Source, contest: Contest, taken: list[Candidate]) -> Iterator[Edit]:
    text = source.text
    yield from removals.calls_in(contest.scan)
    for each in set(contest.candidates).difference(taken):
        if each.grade >= Grade.LOOSE:
            yield Edit(each.reading.start, each.reading.end, "", LESSER_VALUE)
    for each in taken:
        reading = each.reading
        if each.draft or each.grade is Grade.MENTIONED:
            goes_on = each.draft and not appearance.ends_text(source, reading.stop)
            pos = reading.stop if reading.stop < len(text) else reading.start - 1
            yield Edit(pos, pos + 1, "", UNFINISHED_REASONING if goes_on else BURIED_VALUE)
        elif not reading.error:
            yield from removals.continuation_of(source, reading)


def _scalar_lines(source: Source, contest: Contest) -> Iterator[Reading]:
    """A scalar counts for nothing in a sentence, but alone on a line it is a record."""
    covers = removals.reasoning_in(contest.scan)
    spans = [
        *((each.reading.start, each.reading.stop) for each in contest.candidates),
        *contest.scan.foreign,
    ]
    covers += [Edit(start, end, "", LESSER_VALUE) for start, end in spans]
    lines = source.patterns[_SCALAR_LINE].finditer(source.text)
    quotations = Quotations(source, 0)
    for start, end, _, _ in removals.outside(
        [Edit(*line.span("scalar"), "", LESSER_VALUE) for line in lines], sorted(covers)
    ):
        if not (contest.scan.is_in_code(start) or (contest.candidates and _quotation_at(quotations, start))):
            reading = among_text(source, start, widens=False)
            if reading.end == end and not reading.error:
                yield reading


def _one_after_another(source: Source) -> Iterator[Reading]:
    """In a dialect that has no prose. After an error, the next line that opens a container is read."""
    text = source.text
    pos = appearance.margin_at(source, source.beginning())[0]
    while pos < len(text):
        valid = next(json_lines.valid_records(text, pos), None)
        reading = valid or source.reader.read(text, pos, source.budget, no_cost)
        yield reading
        if reading.error:
            following = source.search(r"(?<=\n)(?#opener)", max(reading.end, pos + 1))
            pos = following.start() if following else len(text)
        else:
            pos = appearance.margin_at(source, reading.stop)[0]


def _placed(source: Source, reading: Reading, options: Options) -> Placed:
    return Placed(reading.start, _outcome(source, reading, options))


def _outcome(source: Source, found: Reading, options: Options) -> Outcome:
    try:
        reading = settle(source.text, found, options)
    except RepairError as error:
        return error
    return result_of(source.text, reading, partial(getattr, reading, "edits"), (reading.start, reading.end))
