"""The readings that compete for a text, for people who ask why it was read as it was."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import tee
from typing import Any, NamedTuple

from almostjson.dialect import BUILT_IN, Dialect
from almostjson.errors import LimitError, RepairError
from almostjson.limits import DEFAULT_LIMITS, Budget
from almostjson.parser.derivations import Derivation, derivations, outline
from almostjson.parser.policy import PLAUSIBLE
from almostjson.reply import choice
from almostjson.result import Result, recorded_edits
from almostjson.rules import SURROUNDING_TEXT
from almostjson.text.edits import Edit, Span


class Competitor(NamedTuple):
    cost: int | None  # None for an answer that the grammar alone does not give, such as a coerced one
    value: Any
    refused: str | None  # why this reading is not allowed; it then has no value
    chosen: bool  # whether it is the answer; none is, where the text is refused
    rules: list[str]  # the ids of its rewrites, each once
    tree: list[str]


def competing_readings(outcome: Result | RepairError, dialect: Dialect) -> Iterator[Competitor]:
    """The answer first, then its rivals from the cheapest on, each value once.

    Each is worked out when it is asked for. A refused text has readings too, which show why. A refusal that
    has none is raised.
    """
    if isinstance(outcome, RepairError):
        found = _derivations(outcome.doc, _refused_span(outcome, dialect), dialect)
        seen = set()
    else:
        candidates, found = tee(_derivations(outcome.source, outcome.span, dialect))
        seen = {json.dumps(outcome.value)}
        yield _answer(outcome, next((each for each in candidates if _key(each) in seen), None))
    cheapest = None
    for each in found:
        cost, error = each.reading.cost, each.reading.error
        cheapest = cost if cheapest is None else cheapest
        # A reading that is not allowed matters only where it is the cause of the refusal.
        is_rival = not error or (isinstance(outcome, RepairError) and cost == cheapest)
        if is_rival and _key(each) not in seen:
            seen.add(_key(each))
            refused, rules = error.msg if error else None, _rule_ids(each.reading.edits)
            yield Competitor(cost, each.reading.value, refused, False, rules, list(outline(each.tree)))


def _answer(result: Result, derivation: Derivation | None) -> Competitor:
    """With no derivation of the source that gives its value, the tree is that of the strict JSON."""
    cost = derivation.reading.cost if derivation else None
    strict = result.text.strip()
    derivation = derivation or next(_derivations(strict, (0, len(strict)), BUILT_IN["json"]))
    rules = _rule_ids(edit for edit in recorded_edits(result) if edit.rule.feature != SURROUNDING_TEXT)
    return Competitor(cost, result.value, None, True, rules, list(outline(derivation.tree)))


def _derivations(text: str, span: Span, dialect: Dialect) -> Iterator[Derivation]:
    """The cheapest, then the other plausible ones. As in a repair, only a guess has rivals."""
    cheapest = derivations(text, span, dialect, Budget(DEFAULT_LIMITS, len(text)))
    yield from cheapest
    if cheapest and cheapest[0].reading.cost:
        with suppress(LimitError):  # a long text has too many rivals to look for
            yield from derivations(text, span, dialect, Budget(DEFAULT_LIMITS, len(text)), PLAUSIBLE)


def _refused_span(error: RepairError, dialect: Dialect) -> Span:
    reading = choice.first_choice(error.doc, dialect, Budget(DEFAULT_LIMITS, len(error.doc)))
    # The error may be about another value in the text, which a schema or a preference chose.
    if reading is None or reading.stuck or not (reading.error or reading.rivals):
        raise error
    return reading.start, reading.end


def _key(derivation: Derivation) -> str:
    reading = derivation.reading
    return reading.error.msg if reading.error else json.dumps(reading.value)


def _rule_ids(edits: Iterable[Edit]) -> list[str]:
    return list(dict.fromkeys(edit.rule.id for edit in edits))
