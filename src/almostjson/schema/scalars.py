"""The other scalars that a scalar may stand for."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator
from decimal import Decimal
from functools import partial
from typing import Any

from almostjson.rules import Rule
from almostjson.schema import editing, rules, words
from almostjson.schema.keywords import shown
from almostjson.schema.plans import Plan
from almostjson.schema.shapes import Shape


def conversions(value: Any, shape: Shape) -> Iterator[Plan]:
    """Those of a kind that the shape takes."""
    for plan in _from_string(value, shape) if isinstance(value, str) else _from_literal(value):
        if not shape.takes_kind_of(plan.value):
            continue
        if shape.allows(plan.value):
            yield plan
        elif shape.constants is None:
            yield plan._replace(misses=1)  # so that the error tells of the bound, not of the type


def _written(text: str, rule: Rule) -> Plan:
    return Plan(json.loads(text)).changed(rule, partial(editing.replace, text, rule))


def _from_string(text: str, shape: Shape) -> Iterator[Plan]:
    text = text.strip()
    word = text.casefold()
    bare = words.undecorated(text)
    if shape.constants:
        spelled = shape.constants_by_spelling
        for constant in spelled.get(words.spelling_of(text)) or spelled.get(words.spelling_of(bare), []):
            yield _written(shown(constant), rules.ENUM_SPELLING)
    if word in words.NULL_WORDS:
        # An enum's own "none" comes first.
        null = _written("null", rules.NULL_WORD)
        yield null._replace(cost=null.cost + 1)
    if word in words.BOOLEANS:
        yield _written(shown(words.BOOLEANS[word]), rules.STRING_TO_BOOLEAN)
    elif bare.casefold() in words.BOOLEAN_WORDS:
        yield _written(shown(words.BOOLEAN_WORDS[bare.casefold()]), rules.BOOLEAN_WORD)
    if "integer" in shape.types:
        yield from _number(text, shape)


def _number(text: str, shape: Shape) -> Iterator[Plan]:
    whole = "number" not in shape.types
    is_plain = words.PLAIN_NUMBER.fullmatch(text)
    digits = text if is_plain else words.formatted_number(text)
    if digits is None or (is_plain and whole and words.THOUSANDS_OR_FRACTION.fullmatch(text)):
        return
    try:
        number, exact = json.loads(digits), Decimal(digits)
    except (ValueError, ArithmeticError):  # too many digits
        return
    if isinstance(number, float):
        if math.isinf(number) or (exact and not number) or (whole and exact != exact.to_integral_value()):
            return  # it would be rounded
        if whole:
            digits = str(int(exact))
        elif Decimal(repr(number)) != exact and "string" in shape.types:
            digits = shown(digits)  # pydantic would round a Decimal that is written as a number
    yield _written(digits, rules.STRING_TO_NUMBER if is_plain else rules.FORMATTED_NUMBER)


def _from_literal(value: Any) -> Iterator[Plan]:
    if isinstance(value, bool):
        yield _written(shown(shown(value)), rules.LITERAL_TO_STRING)
    elif value is not None:
        yield Plan(shown(value)).changed(rules.NUMBER_TO_STRING, editing.quote_number)
        if isinstance(value, int) and value in (0, 1):
            yield _written(shown(bool(value)), rules.BOOLEAN_WORD)
