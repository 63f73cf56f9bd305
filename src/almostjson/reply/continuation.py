"""Whether the text beside a value looks like more of it, so that the value may have ended too soon."""

from __future__ import annotations

from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from almostjson.dialect import Dialect
from almostjson.errors import RepairError
from almostjson.limits import Budget
from almostjson.reply.source import CLOSER, ITEM, KEY, SCALAR, VALUE_BEGINS, Source
from almostjson.text.strict import skip_blank

if TYPE_CHECKING:
    from almostjson.parser.driver import RestCost

STRAY_COST = 22  # costlier than two bracket repairs, so that a reading which uses the text wins
_REACH = 4000
_MOST_MARKS = 40
_MARKS_PER_STEP = 8

_BLOCK_END = "(?#block-end)"
_FORMULA_END = r"(?#object-closer)\s*(?:\$|\\[\])])"  # as after \boxed{[1, 2]
_SOMETHING_ELSE = rf"{_BLOCK_END}|(?#opener)(?!(?<!\s.)\\)|(?#tag)|{_FORMULA_END}"
_WORD = r"(?!(?#literal)|(?#opening-quote))[^\W\d]"  # the commonest case, and far less to compile
_GOES_ON = "|".join(
    (
        rf"\s*{CLOSER}",
        rf"{ITEM}(?#comma){VALUE_BEGINS}",  # items, right after a closer that is one too many
        rf"\s*(?#comma)\s*(?:(?#opener)|{KEY}|\w+(?#colon)[ \t]*{SCALAR})",  # the next entry
        rf"\s*(?#comma)\s*{ITEM}\s*(?:(?#comma)|{CLOSER}|\Z)",  # the next item
        rf"\s*(?:{ITEM}\s*(?#comma)\s*){{0,50}}{ITEM}\s*{CLOSER}",  # the last items
        rf"(?:\s*{KEY}|(?#colon)){VALUE_BEGINS}",  # a member, or the value of this key
    )
)
_MEMBER = rf"\s*(?:(?#comma)\s*)?{KEY}{VALUE_BEGINS}"
_LAST_ITEM = rf"(?={SCALAR}\s*{CLOSER})"
_MARK = (
    r"(?P<fence>\n[ \t]*(?#fence))"
    rf"|(?P<opener>(?#opener))(?=(?P<record>\s*{KEY})?)"
    rf"|(?P<string_end>(?<![\s(])(?!(?#emphasis))(?P<quote>(?#closing-quote))\s*"
    rf"(?:(?P<shut>{CLOSER})|(?#comma)\s*(?:{KEY}|{_LAST_ITEM})))"
    rf"|(?P<closer>{CLOSER})"
    rf"|(?P<member>(?#comma)\s*{KEY})"
)
_ENDS_STRING = rf"(?#quote-end)\s*(?:(?#closer)|(?#comma)\s*{_LAST_ITEM})"
_NEXT_KEY = rf"(?#comma)\s*{KEY}"
_AFTER_KEY = rf"{KEY}\s*\Z"
_AFTER_MEMBER = (
    rf"(?:(?:(?#closing-quote)|(?#closer)|[0-9]|(?#literal))\s*(?#comma)|(?#opener))\s*{_AFTER_KEY}"
)
_AFTER_ITEM = rf"(?:{SCALAR}|{CLOSER})(?#comma)\s*\Z"
_AFTER_LAST_ITEM = rf"(?:(?#closing-quote)|[0-9]|(?#literal))\s*(?:{CLOSER}\s*){{1,9}}(?#comma)\s*\Z"
_CLOSES = rf"\s*{CLOSER}"
_AFTER_VALUE = rf"\s*(?:{_NEXT_KEY}|{CLOSER})"


def looks_like_more(source: Source, pos: int) -> bool:
    goes_on = source.goes_on.get(pos)
    if goes_on is None:
        following = skip_blank(source.text, pos)
        if following == len(source.text) or source.match(_SOMETHING_ELSE, following):
            goes_on = False
        elif not source.match(_WORD, following) and source.match(_GOES_ON, pos):
            goes_on = True
        else:
            goes_on = _closes_what_is_not_open(source, following)
        source.goes_on[pos] = goes_on
    return goes_on


def _closes_what_is_not_open(source: Source, pos: int) -> bool:
    """A closer that nothing has opened counts after a comma, a member or the end of a string."""
    text = source.text
    after_entry, end = bool(source.match("(?#comma)", pos)), pos + _REACH
    closer = "(?#closer)" if after_entry else _ENDS_STRING
    if not (source.search(closer, pos, end) or source.search(_NEXT_KEY, pos, end)):
        return False
    depth, passed = 0, pos
    for count, mark in enumerate(islice(source.patterns[_MARK].finditer(text, pos, end), _MOST_MARKS)):
        source.charge(pos, int(count % _MARKS_PER_STEP == 0), mark.end() - passed)
        passed = mark.end()
        is_next_record = mark["record"] and not (depth or after_entry) and text.find("\n", pos, passed) >= 0
        if mark["fence"] or is_next_record:
            return False
        if depth == 0:
            ends_string = mark["quote"] and not text.startswith(mark["quote"], mark.end())
            if ends_string or (after_entry and mark["closer"]):
                return True
            after_entry = after_entry or bool(mark["member"])
        depth = max(0, depth + bool(mark["opener"]) - bool(mark["closer"] or mark["shut"]))
    return False


def is_member(source: Source, pos: int) -> bool:
    return bool(source.match(_MEMBER, pos))


def is_entry(source: Source, floor: int, start: int, end: int) -> bool:
    """Whether the text from `floor` up to a value is the middle of a container that holds the value."""
    lead = source.text[max(floor, start - 40) : start].rstrip()
    if not lead or lead[-1].isalnum() or not source.search("(?#closer)|(?#closing-quote)", start - 40, start):
        return False
    if source.before(r"(?#comma)\s*\Z", start):
        if source.match(_CLOSES, end) and source.before(_AFTER_ITEM, start):
            return True
        entries = source.before(_AFTER_LAST_ITEM, start)
    elif source.before(_AFTER_KEY, start):
        if source.match(_AFTER_VALUE, end):
            return True
        entries = source.before(_AFTER_MEMBER, start)
    else:
        return False
    return bool(entries and entries.start() >= floor)


def ended_too_soon(text: str, end: int) -> RepairError:
    message = "the value seems to go on after its closing bracket"
    return RepairError(message, text, skip_blank(text, end), expected="the end of the value")


def has_no_beginning(text: str, start: int) -> RepairError:
    return RepairError("the container that this belongs to has no beginning", text, start)


def ends_block(source: Source, pos: int) -> bool:
    """Whether nothing follows in the text, or in the fence or tag."""
    pos = skip_blank(source.text, pos)
    return pos == len(source.text) or bool(source.match(_BLOCK_END, pos))


# What it costs a reading to leave the text from `pos` on unread.


def cost_among_text(source: Source) -> RestCost:
    return partial(_cost_among_text, source)


def cost_in_any_text(dialect: Dialect, budget: Budget) -> RestCost:
    return lambda text, pos: _cost_among_text(Source(text, dialect, budget), text, pos)


def _cost_among_text(source: Source, text: str, pos: int) -> int:
    return STRAY_COST if looks_like_more(source, pos) else 0


def cost_if_whole_block(source: Source) -> RestCost:
    return lambda text, pos: 0 if ends_block(source, pos) else None


def cost_if_whole_text(text: str, pos: int) -> int | None:
    return 0 if skip_blank(text, pos) == len(text) else None
