"""Constructs that may hold a value as one of their parts: calls, reprs, and brackets that were not read."""

from __future__ import annotations

import re
from typing import NamedTuple

from almostjson.grammar.markers import Marker
from almostjson.parser.reading import Reading
from almostjson.reply import appearance, probes
from almostjson.reply.page import QUOTE, VALUE_BEGINS, Page
from almostjson.reply.patterns import any_of
from almostjson.rules import Risk
from almostjson.text.edits import Span

_TYPE_ARGUMENTS = r"(?:\[[A-Za-z][\w., \[\]]{0,80}\])?"
_NAME = rf"(?<![\\A-Za-z0-9_$])[A-Za-z_$](?:[A-Za-z0-9_$.]|\\_)*{_TYPE_ARGUMENTS}"
_FIRST_IS_A_VALUE = rf"\s*(?:{QUOTE}){{0,3}}\s*(?=(?#opener))|\s*{_NAME}(?=(?#call-opener))"
_MORE_ARGUMENTS = r"(?#closing-quote){0,3}[ \t]*(?:(?#comma)\s*(?!(?#call-closer))\S|[-+*|%]|\w)"
_FARTHEST_OPENER = 2000
_PROSE_OR_CODE = r"[.!?]\s+[A-Z]|;"


class Call(NamedTuple):
    """A name with arguments. With no name it is a tuple, or a remark in parentheses."""

    start: int
    opener: Span
    end: int

    @property
    def is_named(self) -> bool:
        return self.start < self.opener[0]


def call_at(page: Page, opener: re.Match[str]) -> Call | None:
    name = page.before(_NAME, opener.start()) if page.match(r"(?<=[\w$\]])", opener.start()) else None
    if not (name or page.match(rf"\s*(?#call-opener)|{VALUE_BEGINS}", opener.end())):
        return None
    end = appearance.balanced_end(page, opener.start(), within_paragraph=True)
    return Call((name or opener).start(), opener.span(), end)


def is_wrapper(page: Page, call: Call) -> bool:
    """Whether its only argument is one container, or one more call."""
    argument = page.match(_FIRST_IS_A_VALUE, call.opener[1])
    return bool(argument and not page.match(_MORE_ARGUMENTS, appearance.balanced_end(page, argument.end())))


def is_transparent(page: Page, call: Call) -> bool:
    """Whether a value in it may be the answer: it is a wrapper, or a remark in parentheses."""
    is_remark = not (call.is_named or page.match(rf"\s*(?:{QUOTE}|(?#opener))", call.opener[1]))
    return is_remark or is_wrapper(page, call)


def may_be_construct(page: Page, call: Call) -> bool:
    """A tuple that holds a container, or a repr that holds more than numbers. `P(X=1)` is mathematics."""
    (start, inside), end = call.opener, call.end
    if holds_container(page, start, end):
        return call.is_named or not is_wrapper(page, call)
    return start - call.start > 1 and bool(page.search(f"=|{QUOTE}", inside, end))


def holds_container(page: Page, start: int, end: int) -> bool:
    return bool(page.search("(?#opener)", start + 1, end))


def construct_at(page: Page, call: Call) -> Reading | None:
    """The reading of a call that the dialect knows as a value, whole or broken: `OrderedDict(...)`."""
    reading = probes.among_text(page, call.start, widens=False)
    if not _begins_as_construct(page, reading, call):
        return None
    if reading.stuck:
        reading = probes.among_text(page, call.start)
    if reading.error:
        reading.end = reading.stop = max(reading.stop, call.end)
    is_remark = (
        not call.is_named and reading.cost and not appearance.stands_out(page, call.start, reading.end)
    )
    return None if is_remark else reading


def _begins_as_construct(page: Page, reading: Reading, call: Call) -> bool:
    """Not if the dialect lacks it, or would only drop the name at a loss, or put quotes around it all."""
    first = reading.edits[0] if reading.edits else None
    if first is None:
        # A construct is rewritten once it is whole, so one that breaks off has no edits yet.
        return bool(reading.stuck) and reading.end > call.opener[1]
    if first.start == call.start and first.rule.feature not in page.dialect.features:
        return False
    if first.start == call.start and first.rule.risk is Risk.LOSSY and is_wrapper(page, call):
        return False
    name = page.text[call.start : call.opener[1]]
    is_quoted = isinstance(reading.value, str) and reading.value.startswith(name)
    return reading.end > call.opener[1] and not is_quoted


def foreign_end(page: Page, opener: re.Match[str], marker: Marker) -> int:
    """Its closer does not count inside a container. With none, it runs up to the next fence."""
    pos = opener.end()
    closer_or_container = rf"{any_of(marker.closers)}|(?P<container>(?#opener))"
    while (mark := page.search(closer_or_container, pos)) and mark["container"]:
        page.charge(pos)
        pos = appearance.balanced_end(page, mark.start(), within_paragraph=True)
    if mark:
        return mark.end()
    page.charge(pos, characters=len(page.text) - opener.end())
    fence = page.search(r"\n[ \t]*(?#fence)", opener.end())
    return fence.start() if fence else len(page.text)


def holds_as_entry(page: Page, bracket: Span, reading: Reading) -> bool:
    """Whether a value is an entry of a container that did not look like one, and was taken for prose."""
    start, end = bracket
    if not start < reading.start < end:
        return False
    is_closed = page.before("(?#closer)", end) and end > reading.end
    if reading.start - start > _FARTHEST_OPENER:
        return bool(is_closed and page.before(r"(?:(?#colon)|(?#comma))\s*", reading.start))
    if page.search(_PROSE_OR_CODE if not is_closed else ";", start, reading.start):
        return False
    if page.match("(?#object-opener)", start):
        if is_closed and appearance.may_be_data(page, start):
            return True
        return bool(page.before(r"(?:(?#colon)|(?#comma)|(?#array-opener)|=)\s*", reading.start))
    return bool(page.before(r"(?#comma)\s*", reading.start) or page.match(r"\s*(?#comma)", reading.end))
