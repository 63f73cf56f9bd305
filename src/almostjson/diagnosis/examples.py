"""Tries a module's examples: alone, in prose and in a stream."""

from __future__ import annotations

import json
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, NamedTuple

from almostjson.calls.reply import tool_calls
from almostjson.diagnosis import attempt
from almostjson.dialect import Dialect, finds_payload
from almostjson.errors import RepairError
from almostjson.grammar.examples import Example
from almostjson.result import Result
from almostjson.streaming.stream import Stream

_BEFORE, _AFTER = "Here is the result: ", "\n\nThat is all."


class Failure(NamedTuple):
    setting: str  # "alone", "in prose" or "in a stream"
    text: str
    expected: str
    got: str


def failures_of(example: Example, dialect: Dialect) -> list[Failure]:
    """If it fails alone, the other settings are not tried."""
    alone = attempt(example.text, dialect)
    failures = list(_compare("alone", example.text, example.json, alone))
    if failures or isinstance(alone, RepairError):
        return failures
    text, expected = example.text, example.json
    if not isinstance(alone.value, dict | list):
        # Only a container is looked for in prose, or shown while it grows.
        text, expected = f"[{text}{'' if alone.truncated else chr(10) + ']'}", f"[{expected}]"
        if list(_compare("alone", text, expected, attempt(text, dialect))):
            return []  # it is a whole document, and cannot be an item
    if finds_payload(dialect):
        prose = _BEFORE + text + ("" if alone.truncated else _AFTER)
        failures += _compare("in prose", prose, expected, attempt(prose, dialect))
    return [*failures, *_streamed(text, expected, dialect)]


def failures_of_calls(example: Example, dialect: Dialect) -> list[Failure]:
    """For a format of tool calls, whose examples give a list of calls."""
    try:
        got = json.dumps(
            [call.result.value for call in tool_calls(example.text, dialect=dialect)], ensure_ascii=False
        )
    except RepairError as error:
        return list(_compare("alone", example.text, example.json, error))
    return [] if _same(got, example.json) else [Failure("alone", example.text, example.json, got)]


def _streamed(text: str, expected: str, dialect: Dialect) -> Iterator[Failure]:
    stream = Stream(dialect=dialect)
    try:
        for character in text + "\n":  # a word has not ended until something follows it
            stream.feed(character)
            view = stream.value  # looking is what makes a stream read on
        result = stream.close()
    except RepairError as error:
        yield from _compare("in a stream", text, expected, error)
        return
    yield from _compare("in a stream", text, expected, result)
    shown = json.dumps(view, ensure_ascii=False)
    if not result.truncated and not _same(shown, json.dumps(result.value)):
        yield Failure("in a stream", text, expected, f"{shown} until it was closed")


def _compare(setting: str, text: str, expected: str, outcome: Result | RepairError) -> Iterator[Failure]:
    if isinstance(outcome, RepairError):
        yield Failure(setting, text, expected, f"a refusal: {outcome.msg}")
    elif not _same(outcome.text, expected):
        yield Failure(setting, text, expected, outcome.text)


def _same(one: str, other: str) -> bool:
    """Layout does not count, and numbers are compared by value."""
    return bool(_value(one) == _value(other))


def _value(text: str) -> Any:
    def number(digits: str) -> tuple[Decimal]:
        return (Decimal(digits),)  # wrapped, or 1 would equal true

    return json.loads(text, parse_int=number, parse_float=number)
