"""Calls, reprs and brackets that were not read: constructs that may hold a value as one of their parts."""

from __future__ import annotations

import re
from typing import NamedTuple

from almostjson.parser.reading import Reading
from almostjson.reply import appearance
from almostjson.reply.source import QUOTE, VALUE_BEGINS, Source
from almostjson.rules import Risk
from almostjson.text.edits import Span

_TYPE_ARGUMENTS = r"(?:\[[A-Za-z][\w., \[\]]{0,80}\])?"
_NAME = rf"(?<![\\A-Za-z0-9_$])[A-Za-z_$](?:[A-Za-z0-9_$.]|\\_)*{_TYPE_ARGUMENTS}"
_NAME_BEFORE = rf"{_NAME}\Z"
_AFTER_NO_NAME = rf"\s*(?#call-opener)|{VALUE_BEGINS}"
_DATA_FIRST = rf"\s*(?:{QUOTE}|(?#opener))"
_FIELD_OR_STRING = f"=|{QUOTE}"
_FIRST_IS_A_VALUE = rf"\s*(?:{QUOTE}){{0,3}}\s*(?=(?#opener))|\s*{_NAME}(?=(?#call-opener))"
_MORE_ARGUMENTS = r"(?#closing-quote){0,3}[ \t]*(?:(?#comma)\s*(?!(?#call-closer))\S|[-+*|%]|\w)"
_FARTHEST_OPENER = 2000
_PROSE_OR_CODE = r"[.!?]\s+[A-Z]|;"


class Invocation(NamedTuple):
    """A name with arguments. With no name it is a tuple, or a remark in parentheses."""

    start: int
    opener: Span
    end: int

    @property
    def is_named(self) -> bool:
        return self.start < self.opener[0]


def call_at(source: Source, opener: re.Match[str]) -> Invocation | None:
    name = (
        source.before(_NAME_BEFORE, opener.start()) if source.match(r"(?<=[\w$\]])", opener.start()) else None
    )
    if not (name or source.match(_AFTER_NO_NAME, opener.end())):
        return None
    end = appearance.balanced_end(source, opener.start(), within_paragraph=True)
    return Invocation((name or opener).start(), opener.span(), end)


def is_wrapper(source: Source, call: Invocation) -> bool:
    """Whether its only argument is one container, or one more call."""
    argument = source.match(_FIRST_IS_A_VALUE, call.opener[1])
    return bool(
        argument and not source.match(_MORE_ARGUMENTS, appearance.balanced_end(source, argument.end()))
    )


def is_transparent(source: Source, call: Invocation) -> bool:
    """Whether a value in it may be the answer: it is a wrapper, or a remark in parentheses."""
    is_remark = not (call.is_named or source.match(_DATA_FIRST, call.opener[1]))
    return is_remark or is_wrapper(source, call)


def may_be_construct(source: Source, call: Invocation) -> bool:
    """A tuple that holds a container, or a repr that holds more than numbers. `P(X=1)` is mathematics."""
    (start, inside), end = call.opener, call.end
    if holds_container(source, start, end):
        return call.is_named or not is_wrapper(source, call)
    return start - call.start > 1 and bool(source.search(_FIELD_OR_STRING, inside, end))


def holds_container(source: Source, start: int, end: int) -> bool:
    return bool(source.search("(?#opener)", start + 1, end))


def begins_as_construct(source: Source, reading: Reading, call: Invocation) -> bool:
    """Not if the dialect lacks it, or would only drop the name at a loss, or put quotes around it all."""
    first = reading.edits[0] if reading.edits else None
    if first is None:
        # A construct is rewritten once it is whole, so one that breaks off has no edits yet.
        return bool(reading.stuck) and reading.end > call.opener[1]
    if first.start == call.start and first.rule.feature not in source.dialect.features:
        return False
    if first.start == call.start and first.rule.risk is Risk.LOSSY and is_wrapper(source, call):
        return False
    name = source.text[call.start : call.opener[1]]
    is_quoted = isinstance(reading.value, str) and reading.value.startswith(name)
    return reading.end > call.opener[1] and not is_quoted


def holds_as_entry(source: Source, bracket: Span, reading: Reading) -> bool:
    """Whether a value is an entry of a container that did not look like one, and was taken for prose."""
    start, end = bracket
    if not start < reading.start < end:
        return False
    is_closed = source.before(r"(?#closer)\Z", end) and end > reading.end
    if reading.start - start > _FARTHEST_OPENER:
        return bool(is_closed and source.before(r"(?:(?#colon)|(?#comma))\s*\Z", reading.start))
    if source.search(_PROSE_OR_CODE if not is_closed else ";", start, reading.start):
        return False
    if source.match("(?#object-opener)", start):
        if is_closed and appearance.may_be_data(source, start):
            return True
        return bool(source.before(r"(?:(?#colon)|(?#comma)|(?#array-opener)|=)\s*\Z", reading.start))
    return bool(source.before(r"(?#comma)\s*\Z", reading.start) or source.match(r"\s*(?#comma)", reading.end))
