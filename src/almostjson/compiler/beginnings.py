"""The ASCII characters that a regular expression may begin with. For others it need not be compiled."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from lark.utils import sre_parse  # type: ignore[attr-defined]

from almostjson.grammar.composed import END_OF_TEXT

_ASCII = frozenset(map(chr, range(128)))
_ALL = _ASCII | {END_OF_TEXT}
_NONE: frozenset[str] = frozenset()
_CATEGORIES = {"DIGIT": r"\d", "SPACE": r"\s", "WORD": r"\w"}


class _Next(NamedTuple):
    """The characters that a part of an expression may take first, and those before which it may take none."""

    taken: frozenset[str]
    passed: frozenset[str]


_UNKNOWN = _Next(_ALL, _ALL)


def beginnings(regex: str) -> str:
    """It may name too many, but never too few."""
    try:
        parsed = sre_parse.parse(regex)
    except re.error:  # a piece of other terminals, which is no expression alone
        return "".join(sorted(_ALL))
    taken, passed = _UNKNOWN if parsed.state.flags != re.UNICODE else _of_sequence(parsed)
    return "".join(sorted(taken | passed))


def _of_sequence(parts: Any) -> _Next:
    taken, passed = _NONE, _ALL
    for kind, argument in parts:
        if passed:
            part = _of_part(str(kind), argument)
            taken, passed = taken | (passed & part.taken), passed & part.passed
    return _Next(taken, passed)


def _of_part(kind: str, argument: Any) -> _Next:
    match kind, argument:
        case "LITERAL" | "NOT_LITERAL" | "IN", _:
            return _Next(_characters(kind, argument), _NONE)
        case "BRANCH", (_, choices):
            taken, passed = zip(*map(_of_sequence, choices), strict=True)
            return _Next(_NONE.union(*taken), _NONE.union(*passed))
        case "SUBPATTERN", (_, 0, 0, parts):  # with no flags of its own
            return _of_sequence(parts)
        case "MAX_REPEAT" | "MIN_REPEAT", (least, _, parts):
            once = _of_sequence(parts)
            return once if least else _Next(once.taken, _ALL)
        case "ASSERT", (1, parts):  # a look-ahead
            return _Next(_NONE, _NONE.union(*_of_sequence(parts)))
        case "ASSERT" | "ASSERT_NOT" | "AT", _:
            return _Next(_NONE, _ALL - _ASCII if str(argument) == "AT_END_STRING" else _ALL)
    return _UNKNOWN


def _characters(kind: str, argument: Any) -> frozenset[str]:
    match kind, argument:
        case "LITERAL", code:
            return _ASCII & {chr(code)}
        case "NOT_LITERAL", code:
            return _ASCII - {chr(code)}
        case "RANGE", (low, high):
            return frozenset(each for each in _ASCII if low <= ord(each) <= high)
        case "CATEGORY", name:
            found = frozenset(filter(re.compile(_CATEGORIES[str(name).split("_")[-1]]).match, _ASCII))
            return _ASCII - found if "_NOT_" in str(name) else found
        case "IN", members:
            found = _NONE.union(*(_characters(str(each), argument) for each, argument in members))
            return _ASCII - found if members[0][0] == sre_parse.NEGATE else found
    return _NONE
