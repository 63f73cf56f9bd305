"""Which of a text's candidates may be its answer at all."""

from __future__ import annotations

from typing import NamedTuple

from almostjson.errors import RepairError
from almostjson.parser.reading import Reading
from almostjson.reply.candidates import Candidate, Grade, Setting
from almostjson.reply.page import Page
from almostjson.reply.survey import Survey
from almostjson.rules import REASONING_BLOCK
from almostjson.text.strict import skip_blank


class Contest(NamedTuple):
    survey: Survey
    candidates: list[Candidate]  # in order, with the drafts in reasoning that is never closed
    entrants: list[Candidate]  # those that may be chosen; never empty


def contest_in(page: Page, known: Reading | None = None, every_value: bool = True) -> Contest:
    """Raises if there is no entrant. A mention or a draft is one only in salvage, as a last resort."""
    survey = Survey(page, page.beginning(), known).run(every_value)
    entrants = [each for each in survey.found.candidates if each.grade > Grade.MENTIONED]
    candidates = [*survey.found.candidates, *(_drafts(survey) if entrants or page.salvages else ())]
    if page.salvages and not entrants:
        entrants = [each for each in candidates if each.grade is not Grade.SLIGHT or not each.reading.error]
    if not entrants:
        raise _no_json(survey, could_salvage=bool(candidates))
    return Contest(survey, candidates, entrants)


def _drafts(survey: Survey) -> list[Candidate]:
    start = survey.layout.open_reasoning
    found = [] if start is None else Survey(survey.page, start).run().found.candidates
    return [each._replace(setting=Setting.DRAFT) for each in found]


def _no_json(survey: Survey, could_salvage: bool) -> RepairError:
    text = survey.page.text
    message, pos, hint = "there is no JSON in the text", skip_blank(text, 0), None
    reasoning = [mark for mark in survey.layout.marks if mark.rule is REASONING_BLOCK]
    if survey.found.foreign:
        message, pos = "the only JSON is one part of a call or a repr", survey.found.foreign[0][0]
        hint = "tool_calls reads calls (almostjson calls)"
    elif reasoning:
        message, pos = "there is reasoning but no JSON after it", reasoning[-1].end
    elif could_salvage:
        hint = (
            'the salvage dialect takes a value from within a sentence (dialect="salvage", --dialect salvage)'
        )
    if "\0" in text:
        hint = "it may be UTF-16 with no byte order mark, or not text"
    return RepairError(message, text, pos, code="no-json", expected="a JSON value", hint=hint)
