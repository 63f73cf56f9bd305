"""Every value in a text. What is no value and no prose becomes an error or a recorded loss."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

from almostjson.dialect import finds_payload
from almostjson.errors import LimitError, RepairError
from almostjson.limits import Budget
from almostjson.options import Options
from almostjson.parser.policy import result_of, settle
from almostjson.parser.reading import Reading
from almostjson.reply import appearance, continuation, json_lines, left_out, probes
from almostjson.reply.candidates import Candidate, Grade, Setting
from almostjson.reply.contest import Contest, contest_in
from almostjson.reply.ordinary import ordinary_result
from almostjson.reply.outcomes import Entry, Outcome, Placed, moved, moved_error, with_losses
from almostjson.reply.page import SCALAR, Page
from almostjson.reply.rules import BURIED_VALUE, LESSER_VALUE, UNFINISHED_REASONING
from almostjson.result import Result
from almostjson.rules import REASONING_BLOCK
from almostjson.text.edits import Edit, Span
from almostjson.text.strict import skip_blank, value_at

_SCALAR_LINE = rf"(?<![^\n])[ \t]*(?P<scalar>{SCALAR})[ \t\r]*(?![^\n])"
_STEPS_PER_CHARACTER = 4  # each line of a log brings its own allowance, so that no log is too long


def all_results(text: str, options: Options, budget: Budget) -> Iterator[Outcome]:
    page = Page(text, options.dialect, budget)
    start = page.beginning()
    valid = list(json_lines.valid_records(text, start))
    if valid and skip_blank(text, valid[-1].end) == len(text):
        return (_outcome(page, reading, options) for reading in valid)
    records = json_lines.records_of_log(page, start)
    return with_losses(text, _in_log(page, start, records, options) if records else _in_text(page, options))


def _in_log(page: Page, start: int, records: list[Span], options: Options) -> Iterator[Entry]:
    """Each record is read alone, so that a broken one cannot take its neighbours with it."""
    text = page.text
    for first, last in records:
        valid = value_at(line := text[first:last], 0)
        if valid and valid[1] == len(line):
            yield _placed(page, Reading(first, last, valid[0]), options)
            continue
        page.budget.steps += _STEPS_PER_CHARACTER * (last - first)
        try:
            entries = _in_line(Page(line, page.dialect, page.budget), options, valid)
        except LimitError as error:
            raise moved_error(error, text, first) from None
        except RepairError:
            yield from json_lines.stray(page, start, first, last)
        else:
            yield from (moved(entry, text, first) for entry in entries)


def _in_line(line: Page, options: Options, valid: tuple[Any, int] | None) -> list[Entry]:
    if finds_payload(line.dialect) and line.text[0] in "{[":
        result = ordinary_result(line, options, valid)
        if isinstance(result, Result):
            return [Placed(0, result)]
        return _in_text(line, options, result)
    return _in_text(line, options)


def _in_text(page: Page, options: Options, known: Reading | None = None) -> list[Entry]:
    if not finds_payload(page.dialect):
        return [_placed(page, reading, options) for reading in _one_after_another(page)]
    contest = contest_in(page, known)
    taken = _records_among(page, contest)
    readings = [candidate.reading for candidate in taken]
    covers = [Edit(each.start, each.stop, "", LESSER_VALUE) for each in readings]
    losses = left_out.outside(list(_losses(page, contest, taken)), covers)
    entries = [_placed(page, each, options) for each in (*readings, *_scalar_lines(page, contest))]
    if len(readings) == 1 and not readings[0].error and continuation.looks_like_more(page, readings[0].stop):
        entries[0] = Placed(readings[0].start, continuation.ended_too_soon(page.text, readings[0].end))
    return sorted([*entries, *losses], key=lambda entry: entry.start)


def _records_among(page: Page, contest: Contest) -> list[Candidate]:
    """Those that look like answers, and any that has a line to itself."""
    grade, setting = max(candidate.standing for candidate in contest.entrants)
    return [
        each
        for each in contest.entrants
        if each.setting >= min(setting, Setting.BARE)
        and (each.grade >= min(grade, Grade.LOOSE) or _has_own_line(page, each))
    ]


def _has_own_line(page: Page, candidate: Candidate) -> bool:
    start, end = candidate.reading.start, candidate.reading.stop
    is_output = candidate.setting is Setting.FENCE and not isinstance(candidate.reading.value, dict | list)
    return not is_output and appearance.starts_line(page, start) and appearance.stands_out(page, start, end)


def _losses(page: Page, contest: Contest, taken: list[Candidate]) -> Iterator[Edit]:
    text = page.text
    yield from left_out.calls_in(contest.survey)
    for each in set(contest.candidates).difference(taken):
        if each.grade >= Grade.LOOSE:
            yield Edit(each.reading.start, each.reading.end, "", LESSER_VALUE)
    for reading, grade, setting in taken:
        if setting is Setting.DRAFT or grade is Grade.MENTIONED:
            goes_on = setting is Setting.DRAFT and not appearance.ends_text(page, reading.stop)
            pos = reading.stop if reading.stop < len(text) else reading.start - 1
            yield Edit(pos, pos + 1, "", UNFINISHED_REASONING if goes_on else BURIED_VALUE)
        elif not reading.error:
            yield from left_out.continuation_of(page, reading)


def _scalar_lines(page: Page, contest: Contest) -> Iterator[Reading]:
    """A scalar counts for nothing in a sentence, but alone on a line it is a record."""
    layout = contest.survey.layout
    covers = [mark for mark in layout.marks if mark.rule is REASONING_BLOCK]
    spans = [
        *((each.reading.start, each.reading.stop) for each in contest.candidates),
        *contest.survey.found.foreign,
    ]
    covers += [Edit(start, end, "", LESSER_VALUE) for start, end in spans]
    lines = page.patterns[_SCALAR_LINE].finditer(page.text)
    for start, end, _, _ in left_out.outside(
        [Edit(*line.span("scalar"), "", LESSER_VALUE) for line in lines], sorted(covers)
    ):
        if not layout.is_in_code(start):
            reading = probes.among_text(page, start, widens=False)
            if reading.end == end and not reading.error:
                yield reading


def _one_after_another(page: Page) -> Iterator[Reading]:
    """In a dialect that has no prose. After an error, the next line that opens a container is read."""
    text = page.text
    pos = appearance.margin_at(page, page.beginning())[0]
    while pos < len(text):
        valid = next(json_lines.valid_records(text, pos), None)
        reading = valid or page.reader.read(text, pos, page.budget, continuation.no_cost)
        yield reading
        if reading.error:
            following = page.search(r"(?<=\n)(?#opener)", max(reading.end, pos + 1))
            pos = following.start() if following else len(text)
        else:
            pos = appearance.margin_at(page, reading.stop)[0]


def _placed(page: Page, reading: Reading, options: Options) -> Placed:
    return Placed(reading.start, _outcome(page, reading, options))


def _outcome(page: Page, found: Reading, options: Options) -> Outcome:
    try:
        reading = settle(page.text, found, options)
    except RepairError as error:
        return error
    return result_of(page.text, reading, partial(getattr, reading, "edits"), (reading.start, reading.end))
