"""Turns a text into the results that compete to be its answer."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from functools import partial
from operator import itemgetter
from typing import Any

from almostjson.collisions import mark_collisions
from almostjson.dialect import Dialect
from almostjson.edits import Edit, Span
from almostjson.errors import RepairError
from almostjson.limits import Budget
from almostjson.payload import outside, rest
from almostjson.payload.looks import Grade
from almostjson.payload.survey import Candidate, Setting, Survey
from almostjson.reading import Reading
from almostjson.result import Result
from almostjson.retry import clip
from almostjson.rules import BYTE_ORDER_MARK, REASONING_BLOCK
from almostjson.strict import BOM, skip_blank, value_at

Fits = Callable[[Any], bool]


def best_result(
    text: str, dialect: Dialect, budget: Budget, fits: Fits | None = None, known: Reading | None = None
) -> Result:
    """The answer in a text that is not valid JSON as it stands. `fits` is a schema's say."""
    start = _first_character(text)
    bom: list[Edit] = [(0, 1, "", BYTE_ORDER_MARK)][:start]
    if not dialect._finds_payload:
        reading = settle(text, _read_whole(text, start, dialect, budget), fits)
        return _result(
            text, reading, lambda: sorted([*bom, *reading.margins, *reading.edits], key=itemgetter(0))
        )
    survey = survey_of(text, dialect, budget, known, every_value=fits is not None)
    top = max(candidate.standing for candidate in survey.candidates)
    contenders = [candidate for candidate in survey.candidates if candidate.standing == top]
    if fits:
        contenders = [candidate for candidate in contenders if _may_fit(candidate, fits)] or contenders
    chosen, *rivals = contenders
    reading = settle(text, chosen.reading, fits)
    marks = partial(survey.marks_around, chosen, rivals)
    return _result(text, reading, lambda: bom + outside.removals(text, start, reading, marks()))


def _result(
    text: str, reading: Reading, edits: Callable[[], list[Edit]], extent: Span | None = None
) -> Result:
    def record() -> list[Edit]:
        mark_collisions(text, reading)
        return edits()

    return Result(reading.value, text, (reading.start, reading.end), record, extent)


def first_choice(text: str, dialect: Dialect, budget: Budget) -> Reading | None:
    """The payload that would be chosen with no schema, even if it is then refused."""
    try:
        start = _first_character(text)
        if valid := _valid_whole(text, start):
            return valid
        if not dialect._finds_payload:
            return _read_whole(text, start, dialect, budget)
        return max(
            survey_of(text, dialect, budget, every_value=False).candidates,
            key=lambda candidate: candidate.standing,
        ).reading
    except RepairError as error:
        if error.code in ("empty", "no-json"):
            return None
        raise


def _may_fit(candidate: Candidate, fits: Fits) -> bool:
    """A broken value might have been the one that fits."""
    reading = candidate.reading
    return reading.error is not None or any(fits(each.value) for each in (reading, *reading.rivals))


def survey_of(
    text: str, dialect: Dialect, budget: Budget, known: Reading | None = None, every_value: bool = True
) -> Survey:
    survey = Survey(text, _first_character(text), dialect, budget, known).run(every_value)
    if survey.candidates:
        return survey
    if any(mark[3] is REASONING_BLOCK for mark in survey.marks):
        message, pos = "there is reasoning but no JSON after it", max(mark[1] for mark in survey.marks)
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
    from almostjson.engine.reader import reader_for

    reading = reader_for(dialect).read(text, start, budget, rest.cost_if_whole_text)
    error = reading.error
    if (
        error
        and not error.hint
        and (error.expected == "the end of the text" or error.pos == skip_blank(text, start))
    ):
        error.hint = "the llm dialect finds a value in surrounding text"
    return reading


def settle(text: str, reading: Reading, fits: Fits | None) -> Reading:
    """The one reading that stands, of those that tie."""
    if reading.error:
        raise reading.error
    if not reading.rivals:
        return reading
    tied = [reading, *reading.rivals]
    tied = [each for each in tied if fits and fits(each.value)] or tied
    if len(tied) == 1:
        return tied[0]
    raise _ambiguous(text, tied)


def _ambiguous(text: str, tied: list[Reading]) -> RepairError:
    one, other = tied[:2]
    pos = min((edit[0] for edit in set(one.edits) ^ set(other.edits)), default=min(one.end, other.end))
    shown = [json.dumps(each.value, ensure_ascii=False) for each in (one, other)]
    same = next((at for at, pair in enumerate(zip(*shown, strict=False)) if pair[0] != pair[1]), 0)
    first, second = (clip(("…" if same > 60 else "") + each[max(0, same - 60) :], 150) for each in shown)
    return RepairError(
        f"two readings are equally good: {first} or {second}",
        text,
        pos,
        code="ambiguous",
        expected="text with one reading",
        hint="mend the text here, or pass a schema that only one of them fits",
        readings=tuple(each.value for each in tied),
    )


def all_results(text: str, dialect: Dialect, budget: Budget, fits: Fits | None = None) -> Iterator[Result]:
    for found in _all_readings(text, dialect, budget):
        reading = settle(text, found, fits)
        yield _result(text, reading, partial(getattr, reading, "edits"), (reading.start, reading.end))


def _all_readings(text: str, dialect: Dialect, budget: Budget) -> list[Reading]:
    pos = skip_blank(text, _first_character(text))
    readings = []
    while pos < len(text):
        # Lines of JSON may be scalars, which count for nothing among prose.
        found = value_at(text, pos)
        if found and (text[pos] in "{[" or text[found[1] : found[1] + 200].lstrip(" \t\r")[:1] in ("", "\n")):
            readings.append(Reading(pos, found[1], found[0]))
        elif dialect._finds_payload:
            return _surveyed_readings(text, dialect, budget, readings)
        else:
            from almostjson.engine.reader import reader_for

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
