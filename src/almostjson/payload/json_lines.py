"""Text with a record on each line."""

from __future__ import annotations

import re
from collections.abc import Iterator

from almostjson.errors import RepairError
from almostjson.parsing.reading import Reading
from almostjson.payload import appearance
from almostjson.payload.outcomes import Entry, Placed
from almostjson.payload.page import KEY, SCALAR, Page
from almostjson.payload.rules import STRAY_LINE
from almostjson.text.edits import Edit, Span
from almostjson.text.strict import skip_blank, value_at

_LINE = re.compile(r"[^ \t\r\n](?:[^\n]*[^ \t\r\n])?")
_LINE_ENDS = re.compile(r"[ \t\r]*(?:\n|\Z)")
_MARKUP = r"(?#fence)[ \t]*(?:(?#label)\w*)?|(?:(?#tag)[ \t]*){1,9}|(?#front-matter)"
_PART_OF_A_DOCUMENT = rf"(?#closer)\s*(?:(?#closer)|(?#comma)|\Z)|(?#comma)|{KEY}"
_HOLDS_DATA = r'(?#opener)|(?#closer)|"|\A\W*\d'
_SENTENCE_END = ".!?。！？"


def valid_records(text: str, start: int) -> Iterator[Reading]:
    """The strict values from `start` on, for as long as there are any. A scalar must end its line."""
    pos = skip_blank(text, start)
    while (found := value_at(text, pos)) and (text[pos] in "{[" or _LINE_ENDS.match(text, found[1])):
        yield Reading(pos, found[1], found[0])
        pos = skip_blank(text, found[1])


def is_log(page: Page, start: int) -> bool:
    """Whether half of the lines or more are whole records, and none shows that a value holds such lines."""
    text = page.text
    lines = whole = 0
    is_open = False  # whether an earlier line may have left a container open
    for line in _LINE.finditer(text, start):
        first, last = line.span()
        opener = page.match("(?#opener)", first)
        if opener and _ends_with(page, "(?#closer)", first, last):
            whole += 1
        elif page.patterns[_MARKUP].fullmatch(text, first, last) and not page.match("(?#reasoning)", first):
            continue
        elif page.patterns[SCALAR].fullmatch(text, first, last):
            whole += 1
        elif (not opener and page.patterns.divider.search(text, first, last)) or (
            _ends_with(page, r"(?#closer)\s*(?#comma)", first, last)
            or (is_open and page.match(_PART_OF_A_DOCUMENT, first, last))
            or (not whole and _ends_with(page, "(?#array-opener)", first, last))
        ):
            return False
        else:
            is_open = is_open or bool(page.search("(?#opener)", first, last))
        lines += 1
    return lines > 1 and 2 * whole >= lines


def _is_last(page: Page, end: int) -> bool:
    return skip_blank(page.text, end) == len(page.text)


def _ends_with(page: Page, regex: str, first: int, last: int) -> bool:
    return bool(page.search(rf"(?:{regex})\Z", max(first, last - 12), last))


def records(page: Page, start: int) -> Iterator[Span]:
    """Each line. A record that is open at the end of its line takes in those that close it."""
    pending: list[Span] = []
    for line in _LINE.finditer(page.text, start):
        first, last = line.span()
        opens, closes = page.match("(?#opener)", first), _ends_with(page, "(?#closer)", first, last)
        if opens:
            yield from pending
            pending = []
        if pending and closes:
            yield pending[0][0], last
            pending = []
        elif pending or (opens and not closes):
            pending.append((first, last))
        else:
            yield first, last
    yield from pending


def stray(page: Page, start: int, first: int, last: int) -> Iterator[Entry]:
    """For a line that holds no value: nothing if it is markup or a remark, or else a loss or an error."""
    text, line = page.text, page.text[first:last]
    if page.patterns[_MARKUP].fullmatch(line) or appearance.margin_at(page, first)[0] >= last:
        return
    is_outermost = skip_blank(text, start) == first or _is_last(page, last)
    if line.endswith((":", "：")) or (is_outermost and line[-1] in _SENTENCE_END):
        return
    if page.patterns[_HOLDS_DATA].search(line):
        yield Placed(
            first, RepairError("this line holds no JSON value", text, first, expected="a JSON value")
        )
    else:
        yield Edit(first, last, "", STRAY_LINE)
