"""Where the payload is in a text that is still arriving."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from almostjson.dialect import Dialect
from almostjson.limits import DEFAULT_LIMITS, Budget
from almostjson.parser.reading import Reading
from almostjson.reply import appearance, continuation
from almostjson.reply.blocks import REASONING_END
from almostjson.reply.candidates import Candidate, Grade, Setting
from almostjson.reply.patterns import patterns_of
from almostjson.reply.scan import Scan
from almostjson.reply.source import Source, users_first_tokens

if TYPE_CHECKING:
    from almostjson.parser.driver import RestCost

_LONGEST_ASIDE = 100  # characters


class Sighting(NamedTuple):
    reading: Reading | None = None  # the best candidate so far
    is_sure: bool = False  # `[` may yet be a tag or a citation, and a number the start of a sentence
    in_fence: bool = False
    in_json_fence: bool = False
    in_reasoning: bool = False  # the text ends in reasoning that is still open


def sighting_in(text: str, dialect: Dialect, budget: Budget, prefer: str = "first") -> Sighting:
    source = Source(text, dialect, budget)
    survey = Scan(source, 0).run()
    found = [each for each in survey.candidates if each.grade >= Grade.LOOSE or _is_long_and_open(text, each)]
    if not found:
        return Sighting(in_reasoning=survey.segmenter.reasoning_start is not None)
    best = max(found[::-1] if prefer == "last" else found, key=lambda candidate: candidate.rank)
    reading, setting = best.reading, best.setting
    has_content = reading.value and isinstance(reading.value, dict | list | str)
    is_sure = bool(has_content or appearance.has_quoted_member(source, reading.start))
    return Sighting(reading, is_sure, setting > Setting.BARE, setting is Setting.JSON_FENCE)


def _is_long_and_open(text: str, candidate: Candidate) -> bool:
    """Such a list is no citation or interval, whatever sentence it began in."""
    reading = candidate.reading
    return not reading.error and reading.end >= len(text.rstrip()) > reading.start + _LONGEST_ASIDE


def may_begin(text: str, pos: int, dialect: Dialect) -> bool:
    """Whether anything from `pos` on could begin a payload."""
    built_in = "(?#opener)|(?#call-opener)|(?#opening-quote)"
    return any(
        patterns_of(dialect)[regex].search(text, pos) for regex in (built_in, *users_first_tokens(dialect))
    )


def reasoning_end(text: str, dialect: Dialect) -> int | None:
    closer = patterns_of(dialect)[REASONING_END].search(text)
    return closer.end() if closer else None


def rest_cost_of(dialect: Dialect) -> RestCost:
    """Each look at what follows a value is short, and needs no budget but its own."""
    return lambda text, pos: continuation.cost_in_any_text(dialect, Budget(DEFAULT_LIMITS, 0))(text, pos)
