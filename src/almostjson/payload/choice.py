"""Turns a text into the results that compete to be its answer."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from operator import itemgetter
from typing import Any

from almostjson.dialect import Dialect, finds_payload
from almostjson.errors import RepairError
from almostjson.limits import Budget
from almostjson.options import Fit, Options
from almostjson.parsing.policy import result_of, settle
from almostjson.parsing.reading import Reading
from almostjson.payload import outside, rest
from almostjson.payload.looks import Grade
from almostjson.payload.survey import Candidate, Setting, Survey
from almostjson.result import Result
from almostjson.rules import BYTE_ORDER_MARK, REASONING_BLOCK
from almostjson.text.edits import Edit
from almostjson.text.strict import BOM, skip_blank, value_at


def best_result(text: str, options: Options, budget: Budget, known: Reading | None = None) -> Result:
    """The answer in a text that is not valid JSON as it stands."""
    dialect, fit = options.dialect, options.fit
    start = _first_character(text)
    bom: list[Edit] = [Edit(0, 1, "", BYTE_ORDER_MARK)][:start]
    if not finds_payload(dialect):
        reading = settle(text, _read_whole(text, start, dialect, budget), options)
        return result_of(
            text, reading, lambda: sorted([*bom, *reading.margins, *reading.edits], key=itemgetter(0))
        )
    survey = survey_of(text, dialect, budget, known, every_value=fit is not None)
    top = max(candidate.standing for candidate in survey.candidates)
    contenders = [candidate for candidate in survey.candidates if candidate.standing == top]
    if fit:
        contenders = [candidate for candidate in contenders if _may_fit(candidate, fit)] or contenders
    chosen, *rivals = contenders
    reading = settle(text, chosen.reading, options)
    marks = partial(survey.marks_around, chosen, rivals)
    return result_of(text, reading, lambda: bom + outside.removals(text, start, reading, marks()))


def first_choice(text: str, dialect: Dialect, budget: Budget) -> Reading | None:
    """The payload that would be chosen with no schema, even if it is then refused."""
    try:
        start = _first_character(text)
        if valid := _valid_whole(text, start):
            return valid
        if not finds_payload(dialect):
            return _read_whole(text, start, dialect, budget)
        return max(
            survey_of(text, dialect, budget, every_value=False).candidates,
            key=lambda candidate: candidate.standing,
        ).reading
    except RepairError as error:
        if error.code in ("empty", "no-json"):
            return None
        raise


def _may_fit(candidate: Candidate, fit: Callable[[Any], Fit]) -> bool:
    """A broken value might have been the one that fits."""
    reading = candidate.reading
    return reading.error is not None or any(
        fit(each.value) is Fit.FITS for each in (reading, *reading.rivals)
    )


def survey_of(
    text: str, dialect: Dialect, budget: Budget, known: Reading | None = None, every_value: bool = True
) -> Survey:
    survey = Survey(text, _first_character(text), dialect, budget, known).run(every_value)
    if survey.candidates:
        return survey
    if any(mark.rule is REASONING_BLOCK for mark in survey.marks):
        message, pos = "there is reasoning but no JSON after it", max(mark.end for mark in survey.marks)
    else:
        message, pos = "there is no JSON in the text", skip_blank(text, 0)
    hint = "it may be UTF-16 with no byte order mark, or not text" if "\0" in text else None
    raise RepairError(message, text, pos, code="no-json", expected="a JSON value", hint=hint)


def _first_character(text: str) -> int:
    start = int(text.startswith(BOM))
    if skip_blank(text, start) == len(text):
        raise RepairError("the input is empty", text, len(text), code="empty", expected="a JSON value")
    return start


def _valid_whole(text: str, start: int) -> Reading | None:
    first = skip_blank(text, start)
    found = value_at(text, first)
    return Reading(first, found[1], found[0]) if found and skip_blank(text, found[1]) == len(text) else None


def _read_whole(text: str, start: int, dialect: Dialect, budget: Budget) -> Reading:
    if valid := _valid_whole(text, start):
        return valid
    from almostjson.parsing.reader import reader_for

    reading = reader_for(dialect).read(text, start, budget, rest.cost_if_whole_text)
    error = reading.error
    if (
        error
        and not error.hint
        and (error.expected == "the end of the text" or error.pos == skip_blank(text, start))
    ):
        error.hint = "the llm dialect finds a value in surrounding text"
    return reading


def all_results(text: str, options: Options, budget: Budget) -> Iterator[Result | RepairError]:
    for found in _all_readings(text, options.dialect, budget):
        try:
            reading = settle(text, found, options)
        except RepairError as error:
            yield error
        else:
            yield result_of(text, reading, partial(getattr, reading, "edits"), (reading.start, reading.end))


def _all_readings(text: str, dialect: Dialect, budget: Budget) -> list[Reading]:
    pos = skip_blank(text, _first_character(text))
    readings = []
    while pos < len(text):
        # Lines of JSON may be scalars, which count for nothing among prose.
        found = value_at(text, pos)
        if found and (text[pos] in "{[" or text[found[1] : found[1] + 200].lstrip(" \t\r")[:1] in ("", "\n")):
            readings.append(Reading(pos, found[1], found[0]))
        elif finds_payload(dialect):
            return _surveyed_readings(text, dialect, budget, readings)
        else:
            from almostjson.parsing.reader import reader_for

            readings.append(reader_for(dialect).read(text, pos, budget, rest.no_cost))
            if readings[-1].error:
                break
        pos = skip_blank(text, readings[-1].stop)
    return readings


def _surveyed_readings(text: str, dialect: Dialect, budget: Budget, leading: list[Reading]) -> list[Reading]:
    candidates = survey_of(text, dialect, budget).candidates
    grade, setting = max(candidate.standing for candidate in candidates)
    readings = [
        candidate.reading
        for candidate in candidates
        if candidate.grade >= min(grade, Grade.LOOSE) and candidate.setting >= min(setting, Setting.BARE)
    ]
    for reading in readings:
        if not reading.error and rest.looks_like_more(text, reading.stop) and len(readings) == 1:
            raise rest.ended_too_soon(text, reading.end)
    scalars = [reading for reading in leading if text[reading.start] not in "{["]
    return sorted(
        {reading.start: reading for reading in scalars + readings}.values(), key=lambda each: each.start
    )
