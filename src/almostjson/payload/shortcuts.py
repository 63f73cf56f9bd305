"""The commonest inputs, answered with the least work. `choice` takes the rest, and would agree on these."""

from __future__ import annotations

from functools import lru_cache, partial
from typing import TYPE_CHECKING

from almostjson.dialect import Dialect, extensions_of, finds_payload
from almostjson.limits import Budget
from almostjson.options import Options
from almostjson.parsing.reading import Reading
from almostjson.payload import plain
from almostjson.result import Result
from almostjson.text.edits import Edit
from almostjson.text.strict import NOT_JSON, scan_once, skip_blank, value_at

if TYPE_CHECKING:
    from almostjson.parsing.driver import RestCost
    from almostjson.parsing.reader import Reader


def best_result(text: str, options: Options) -> Result:
    start = skip_blank(text, 0) if text[:1].isspace() else 0
    try:
        value, end = scan_once(text, start)
    except NOT_JSON:
        end = 0
    if end and (end == len(text) or skip_blank(text, end) == len(text)):
        return Result(value, text, (start, end))
    dialect = options.dialect
    budget = Budget(options.limits, len(text))
    known = None
    before = (
        plain.opening(text) if not end and finds_payload(dialect) and not extensions_of(dialect) else None
    )
    if before:
        if before.lastindex and (found := value_at(text, before.end())):
            reading = Reading(before.end(), found[1], found[0])
        else:
            reader, rest_cost = _reader(dialect)
            reading = known = reader.read(text, before.end(), budget, rest_cost)
        marks = None if reading.error or reading.rivals else plain.fences(text, before, reading.end)
        if marks is not None:
            return Result(
                reading.value, text, (reading.start, reading.end), partial(_record, text, reading, marks)
            )
    from almostjson.payload import choice

    return choice.best_result(text, options, budget, known)


@lru_cache(maxsize=8)
def _reader(dialect: Dialect) -> tuple[Reader, RestCost]:
    from almostjson.parsing.reader import reader_for
    from almostjson.payload.rest import cost_among_text

    return reader_for(dialect), cost_among_text


def _record(text: str, reading: Reading, marks: list[Edit]) -> list[Edit]:
    from almostjson.parsing.collisions import mark_collisions
    from almostjson.payload.outside import removals

    mark_collisions(text, reading)
    return removals(text, 0, reading, marks)
