"""Where the payload is in a text that is still arriving."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, NamedTuple

from almostjson.dialect import Dialect
from almostjson.limits import Budget
from almostjson.parsing.reading import Reading
from almostjson.payload import looks, rest
from almostjson.payload.landmarks import THOUGHT_CLOSES
from almostjson.payload.looks import Grade
from almostjson.payload.survey import Setting, Survey
from almostjson.rules import REASONING_BLOCK

if TYPE_CHECKING:
    from almostjson.parsing.driver import RestCost

_JSON_FENCE = re.compile(r"```[ \t]*json", re.IGNORECASE)
_MAY_BEGIN = re.compile(r"""[{\[｛［("']""")


class Sighting(NamedTuple):
    reading: Reading | None = None  # the best candidate so far
    is_sure: bool = False  # `[` may yet be a tag or a citation, and a number the start of a sentence
    in_fence: bool = False
    in_json_fence: bool = False
    in_reasoning: bool = False  # the text ends in reasoning that is still open


def sighting_in(text: str, dialect: Dialect, budget: Budget) -> Sighting:
    survey = Survey(text, 0, dialect, budget).run()
    found = [candidate for candidate in survey.candidates if candidate.grade >= Grade.LOOSE]
    if not found:
        last = survey.marks[-1] if survey.marks else None
        if last and last.rule is REASONING_BLOCK and last.end == len(text):
            return Sighting(in_reasoning=not THOUGHT_CLOSES.search(text, last.start))
        return Sighting()
    reading, _, setting = max(found, key=lambda candidate: candidate.standing)
    has_content = reading.value and isinstance(reading.value, (dict, list, str))
    is_sure = bool(has_content or looks.has_quoted_member(text, reading.start))
    return Sighting(reading, is_sure, setting > Setting.BARE, setting is Setting.JSON_FENCE)


def may_begin(text: str, pos: int, dialect: Dialect) -> bool:
    """Whether anything from `pos` on could begin a payload."""
    return bool(_MAY_BEGIN.search(text, pos))


def reasoning_end(text: str, dialect: Dialect) -> int | None:
    closer = THOUGHT_CLOSES.search(text)
    return closer.end() if closer else None


def better_place(text: str, dialect: Dialect, in_json_fence: bool) -> int | None:
    """What has ended was a draft or a sample, if reasoning closes or a json fence opens after it."""
    mark = THOUGHT_CLOSES.search(text) or (None if in_json_fence else _JSON_FENCE.search(text))
    return mark.start() if mark else None


def rest_cost_of(dialect: Dialect) -> RestCost:
    return rest.cost_among_text
