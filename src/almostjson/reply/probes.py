"""Reads the places that the survey picks out. The parser is asked only when strict JSON will not do."""

from __future__ import annotations

import re

from almostjson.actions.hints import may_hold_raw_backslashes
from almostjson.dialect import extensions_of
from almostjson.parser.reading import Reading
from almostjson.reply import appearance, continuation
from almostjson.reply.page import QUOTE, SCALAR, VALUE_BEGINS, Page
from almostjson.rules import TRUNCATING
from almostjson.text.strict import skip_blank, value_at

_MAY_BE_STRICT = re.compile(r"""\{\s*["}]|\[\s*[-0-9"tfn{\[\]]""")  # a failed scan is slow
_PREFIXED_STRING = rf"\w{{1,2}}(?:(?:{QUOTE}){{1,3}}\s*(?#opener)|(?#quoted-line)\s*\Z)"
_PROSE = rf"(?!{_PREFIXED_STRING}|(?#literal)\b)[^\W\d]|(?#emphasis)|(?#tag)|\Z"
_BARE_ITEMS = rf"{SCALAR}(?#comma)(?![0-9]{{3}}\b){VALUE_BEGINS}"  # but 1,000 is one number
_FENCE_LINE = r"\n[ \t]*(?#fence)"
_DATA = rf"(?#opener)|{QUOTE}|[0-9](?#comma)"


def strict(page: Page, start: int) -> Reading | None:
    """A valid container that does not seem to go on."""
    found = value_at(page.text, start) if _MAY_BE_STRICT.match(page.text, start) else None
    if found is None or continuation.looks_like_more(page, found[1]):
        return None
    if may_hold_raw_backslashes(page.text, start, found[1]):
        return among_text(page, start)
    return _with_trailing_comments(page, Reading(start, found[1], found[0]))


def among_text(page: Page, start: int, known: Reading | None = None, widens: bool = True) -> Reading:
    """The value at `start`, whatever follows it. `known` is the parser's reading there, if it was asked."""
    text = page.text
    reading = known or page.reader.read(text, start, page.budget, continuation.cost_among_text(page), widens)
    page.charge_for_reading(start, reading.end)
    if reading.stuck:
        if page.match("(?#opener)", start):
            reading.end = max(appearance.balanced_end(page, start), reading.end)
        reading.stop = reading.end
        return reading
    for each in (reading, *reading.rivals):
        _with_trailing_comments(page, each)
    if reading.edits and not reading.error and continuation.looks_like_more(page, reading.stop):
        is_plain = reading.cost <= continuation.STRAY_COST and continuation.is_member(page, reading.stop)
        reading.error = None if is_plain else continuation.ended_too_soon(text, reading.end)
    return reading


def within_fence(page: Page, reading: Reading) -> Reading:
    """A guess that takes in the end of the value's own fence yields to a whole reading of what is inside."""
    if not reading.failures or (not reading.error and page.match(r"\s*(?#fence)", reading.stop)):
        return reading
    fences = list(page.patterns[_FENCE_LINE].finditer(page.text, reading.start, reading.end))
    if len(fences) % 2 == 0 or not page.before(r"(?#closer)\s*", fences[-1].start()):
        return reading  # fences that come in pairs are those of a string
    end = fences[-1].end()
    page.charge(reading.start, characters=end)
    inside = among_text(Page(page.text[:end], page.dialect, page.budget), reading.start)
    is_whole = not (inside.error or any(edit.rule.id in TRUNCATING for edit in inside.edits))
    return inside if is_whole else reading


def _with_trailing_comments(page: Page, reading: Reading) -> Reading:
    """Comments belong to the value if nothing else follows. Otherwise one may be a Markdown heading."""
    stop, edits = appearance.margin_at(page, reading.end)
    is_margin = edits and continuation.ends_block(page, stop)
    reading.stop, reading.margins = (stop, edits) if is_margin else (reading.end, [])
    return reading


def starts_as_prose(page: Page, pos: int) -> bool:
    """With a word or a marker, and so with nothing worth asking the parser about before all else is tried."""
    if page.match("(?#fence)", pos):
        return True
    return not extensions_of(page.dialect) and bool(page.match(_PROSE, pos))


def whole_block(page: Page, start: int, fenced: bool) -> Reading | None:
    """A scalar, tuple or bare list that is all of the text or of its fence."""
    text = page.text
    rest_cost = continuation.cost_if_whole_block(page) if fenced else continuation.cost_if_whole_text
    scalar = value_at(text, start)
    if scalar and rest_cost(text, scalar[1]) == 0 and not may_hold_raw_backslashes(text, start, scalar[1]):
        return Reading(start, scalar[1], scalar[0])
    is_tuple = bool(page.match("(?#call-opener)", start))
    widens = is_tuple or bool(page.match(_BARE_ITEMS, start))
    reading = page.reader.read(text, start, page.budget, rest_cost, widens)
    page.charge_for_reading(start, reading.end)
    if reading.stuck:
        return None
    if reading.error:
        is_data = reading.error.code == "action" or (is_tuple and page.search(_DATA, start, reading.end))
        return reading if is_data else None
    # An apostrophe may open prose, and quotes may be put around a whole document.
    is_quoting = text[start] != '"' or page.match("(?#opener)", skip_blank(text, start + 1))
    return None if reading.cost and isinstance(reading.value, str) and is_quoting else reading
