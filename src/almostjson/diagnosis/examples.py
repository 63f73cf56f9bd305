"""Tries a module's examples: alone, in prose and in a stream."""

from __future__ import annotations

import json
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, NamedTuple

from almostjson.calls.context import ReplyContext
from almostjson.calls.drafts import Evidence
from almostjson.calls.frames import formats_of, skip_space
from almostjson.calls.reply import tool_calls
from almostjson.calls.runs import Run
from almostjson.diagnosis import attempt
from almostjson.dialect import Dialect, finds_payload
from almostjson.errors import RepairError
from almostjson.grammar.examples import Example
from almostjson.grammar.modules import Module
from almostjson.limits import DEFAULT_LIMITS, Budget
from almostjson.options import Options
from almostjson.result import Result
from almostjson.streaming.stream import Stream

_BEFORE, _AFTER = "Here is the result: ", "\n\nThat is all."


class Failure(NamedTuple):
    setting: str  # "alone", "in prose" or "in a stream"
    text: str
    expected: str
    got: str
    stop: tuple[int, str] | None = None  # where a family stopped matching, and what it expected there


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


def failures_in(module: Module, example: Example, dialect: Dialect) -> list[Failure]:
    if module.is_call_family:
        return _failures_of_calls(example, dialect, module.name)
    return failures_of(example, dialect)


def _failures_of_calls(example: Example, dialect: Dialect, family: str) -> list[Failure]:
    """For a format of tool calls, whose examples give a list of calls."""
    try:
        calls = tool_calls(example.text, dialect=dialect)
    except RepairError as error:
        got = f"a refusal: {error.msg}"
    else:
        got = json.dumps([call.result.value for call in calls], ensure_ascii=False)
        if _same(got, example.json):
            return []
    return [Failure("alone", example.text, example.json, got, _stop_of(family, example.text, dialect))]


def _stop_of(name: str, text: str, dialect: Dialect) -> tuple[int, str] | None:
    """Of the walk that takes the most text. None if the family takes all of it, and so is not the cause."""
    formats = formats_of(dialect)
    family = next(each for each in formats.families if each.table.name == name)
    reply = ReplyContext(text, formats, None, Options(dialect), Budget(DEFAULT_LIMITS, len(text)))
    starts = [pos for pos in range(len(text)) if not text[pos].isspace()]
    firsts = filter(None, (family.start.next(text, pos) for pos in starts))
    runs = [Run(reply, first, Evidence.MARKER, Evidence.NONE).walk() for first in firsts]
    if not runs:
        return skip_space(text, 0), family.start.expected
    run = max(runs, key=lambda run: run.pos - run.start)
    pos = skip_space(text, run.pos)
    return None if run.is_whole and pos == len(text) else (pos, run.expected or "the end of the call")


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
