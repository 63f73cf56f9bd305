"""What it risks to leave out each thing that is not the answer."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from almostjson.parser.reading import Reading
from almostjson.reply import appearance, continuation, other_formats
from almostjson.reply.candidates import Candidate, Grade, Setting, is_trivial
from almostjson.reply.page import SCALAR, Page
from almostjson.reply.rules import BURIED_VALUE, CORRECTION, LESSER_VALUE, OTHER_DATA, UNFINISHED_REASONING
from almostjson.reply.survey import Survey
from almostjson.rules import OTHER_VALUE, REASONING_BLOCK, STRAY_MEMBERS, TRUNCATING, Rule
from almostjson.text.edits import Edit
from almostjson.text.strict import skip_blank

_LINE_ENDS = r"[ \t\r]*(?![^\n])"
_SCALARS_BESIDE = rf"(?:[ \t]*(?:(?#comma)[ \t]*)?{SCALAR}(?![0-9])){{1,50}}{_LINE_ENDS}"
_SCALAR_ABOVE = rf"(?<![^\n]){SCALAR}[ \t\r]*\n\s*"
_SCALAR_BELOW = rf"\s*(?<=\n){SCALAR}{_LINE_ENDS}"


def marks_around(survey: Survey, chosen: Candidate, reading: Reading, others: list[Candidate]) -> list[Edit]:
    """The stretches around the settled `reading` that are more than prose."""
    page = survey.page
    reasoning = [mark for mark in survey.layout.marks if mark.rule is REASONING_BLOCK]
    data = [*other_formats.data_around(page, survey.layout.start, reading), *calls_in(survey)]
    marks = [*survey.layout.marks, *outside(data, reasoning)]
    for other in others:
        if rule := rule_for(page, other, chosen):
            marks.append(Edit(other.reading.start, other.reading.end, "", rule))
    if survey.stopped_early:
        marks.append(Edit(others[-1].reading.start, len(page.text), "", OTHER_VALUE))  # it was not read
    return marks + list(_doubts(page, survey.layout.start, chosen, reading))


def calls_in(survey: Survey) -> Iterator[Edit]:
    """A call on a line of its own is data. One in a sentence or in code is only talked about."""
    page = survey.page
    for start, end in survey.found.foreign:
        if appearance.stands_out(page, start, end) and not survey.layout.is_in_code(start):
            yield Edit(start, end, "", OTHER_DATA)


def outside(marks: list[Edit], covers: list[Edit]) -> Iterator[Edit]:
    """The marks that start in none of the covers, which are in order."""
    at = 0
    for mark in sorted(marks):
        while at < len(covers) and covers[at].end <= mark.start:
            at += 1
        if at == len(covers) or mark.start < covers[at].start:
            yield mark


def _doubts(page: Page, start: int, chosen: Candidate, reading: Reading) -> Iterator[Edit]:
    """Those that come from where the answer itself stands."""
    text = page.text
    if chosen.setting is Setting.DRAFT and not appearance.ends_text(page, reading.stop):
        yield Edit(reading.stop, len(text), "", UNFINISHED_REASONING)
    if chosen.setting is Setting.DRAFT or chosen.grade is Grade.MENTIONED:
        yield Edit(start, reading.start, "", BURIED_VALUE)
        yield Edit(reading.stop, len(text), "", BURIED_VALUE)
    yield from continuation_of(page, reading)
    for scalar in (page.before(_SCALAR_ABOVE, reading.start), page.match(_SCALAR_BELOW, reading.stop)):
        if scalar:
            yield Edit(*scalar.span(), "", LESSER_VALUE)


def continuation_of(page: Page, reading: Reading) -> Iterator[Edit]:
    """The line that seems to go on where the value ends, if there is one."""
    if page.match(_SCALARS_BESIDE, reading.stop) or continuation.looks_like_more(page, reading.stop):
        line_end = page.text.find("\n", skip_blank(page.text, reading.stop))
        yield Edit(reading.stop, len(page.text) if line_end < 0 else line_end, "", STRAY_MEMBERS)


def rule_for(page: Page, other: Candidate, chosen: Candidate) -> Rule | None:
    """None for a candidate that is no more than prose."""
    reading, answer = other.reading, chosen.reading.value
    if other.standing >= chosen.standing and other.setting is not Setting.DRAFT:
        return OTHER_VALUE
    if other.grade is Grade.LOOSE:
        is_data = not reading.error or reading.error.code == "restarted" or other.setting >= chosen.setting
        return STRAY_MEMBERS if is_data else LESSER_VALUE
    if other.setting is not Setting.EMBEDDED and _is_cut_off(page, other):
        return OTHER_VALUE
    if not reading.error and reading.value == answer and repr(reading.value) == repr(answer):
        return None
    if corrects(page, other, chosen):
        return CORRECTION
    return LESSER_VALUE if other.grade is Grade.REAL or _resembles(reading.value, answer) else None


def corrects(page: Page, later: Candidate, chosen: Candidate) -> bool:
    """Whether it ends the text and has the answer's keys, or is broken and may have them."""
    reading = later.reading
    if reading.start < chosen.reading.start or later.setting is Setting.EMBEDDED:
        return False
    is_alike = later.grade is Grade.REAL if reading.error else _resembles(reading.value, chosen.reading.value)
    return is_alike and appearance.ends_text(page, reading.stop)


def _is_cut_off(page: Page, candidate: Candidate) -> bool:
    reading = candidate.reading
    if reading.error:
        return candidate.grade is Grade.REAL and not page.before("(?#closer)", reading.end)
    is_begun = bool(reading.value) or (
        page.text[reading.start - 1].isspace() and appearance.stands_out(page, reading.start, reading.end)
    )
    return is_begun and any(edit.rule.id in TRUNCATING for edit in reading.edits[-1:])


def _resembles(value: Any, answer: Any) -> bool:
    """Objects that share a key, or lists whose first items are of one kind."""
    if isinstance(value, dict) and isinstance(answer, dict):
        return any(key in answer for key in value)
    if isinstance(value, list) and isinstance(answer, list) and answer and not is_trivial(value):
        return (
            _resembles(value[0], answer[0])
            if isinstance(value[0], dict)
            else type(value[0]) is type(answer[0])
        )
    return False
