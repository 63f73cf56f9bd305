"""The readings that compete for a text, for people who ask why it was read as it was."""

from __future__ import annotations

import json
from contextlib import suppress
from typing import Any, NamedTuple

from almostjson.dialect import Dialect
from almostjson.errors import LimitError, RepairError
from almostjson.limits import DEFAULT_LIMITS, Budget
from almostjson.options import Options
from almostjson.parser.derivations import Derivation, derivations, outline
from almostjson.reply import choice, shortcuts
from almostjson.result import Result
from almostjson.text.edits import Span

_SLACK = 12  # how much dearer than the best a reading may be and still be worth showing


class Competitor(NamedTuple):
    cost: int
    value: Any
    refused: str | None  # why this reading is not allowed; it then has no value
    chosen: bool  # whether it is the answer; none is, where the text is refused
    rules: list[str]  # the ids of its rewrites, each once
    tree: list[str]


def competing_readings(text: str, dialect: Dialect, result: Result | None = None) -> list[Competitor]:
    """The answer first, then its rivals from the cheapest on, each value once.

    `result` is the repair to explain, if that is not a plain `repair`. A refused text has readings too, which
    show why. Only a text with no reading at all raises its RepairError.
    """
    try:
        result = result or shortcuts.best_result(text, Options(dialect))
        span = result.span
    except RepairError as error:
        span = _refused_span(text, dialect, error)
    found = derivations(text, span, dialect, Budget(DEFAULT_LIMITS, len(text)))
    with suppress(LimitError):  # a long text has too many rivals to look for
        found += derivations(text, span, dialect, Budget(DEFAULT_LIMITS, len(text)), _SLACK)
    answer = result and json.dumps(result.value)
    distinct: dict[str, Competitor] = {}
    for derivation in sorted(found, key=lambda derivation: derivation.cost):
        reading = derivation.reading
        key = reading.error.msg if reading.error else json.dumps(reading.value)
        distinct.setdefault(key, _competitor(derivation, chosen=key == answer))
    return sorted(distinct.values(), key=lambda competitor: not competitor.chosen)


def _refused_span(text: str, dialect: Dialect, error: RepairError) -> Span:
    reading = choice.first_choice(text, dialect, Budget(DEFAULT_LIMITS, len(text)))
    if reading is None or reading.stuck:
        raise error
    return reading.start, reading.end


def _competitor(derivation: Derivation, chosen: bool) -> Competitor:
    reading = derivation.reading
    rules = list(dict.fromkeys(edit.rule.id for edit in reading.edits))
    refused = reading.error.msg if reading.error else None
    return Competitor(derivation.cost, reading.value, refused, chosen, rules, list(outline(derivation.tree)))
