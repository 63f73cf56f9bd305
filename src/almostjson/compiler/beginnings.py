"""The characters that a regular expression may begin with. For others it need not be compiled."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from lark.utils import sre_parse  # type: ignore[attr-defined]

from almostjson.grammar.composed import END_OF_TEXT

_ASCII = frozenset(map(chr, range(128)))
_NONE: frozenset[str] = frozenset()
_CATEGORIES = {"DIGIT": r"\d", "SPACE": r"\s", "WORD": r"\w"}


class _Next(NamedTuple):
    """The characters that a part of an expression may take first, and those before which it may take none."""

    taken: frozenset[str]
    passed: frozenset[str]


def beginnings(regex: str, beyond_ascii: str = "") -> str:
    """It may name too many, but never too few. A class or a range may match any of `beyond_ascii`."""
    alphabet = _Alphabet(frozenset(beyond_ascii))
    try:
        parsed = sre_parse.parse(regex)
    except re.error:  # a piece of other terminals, which is no expression alone
        return "".join(sorted(alphabet.all))
    taken, passed = alphabet.unknown if parsed.state.flags != re.UNICODE else alphabet.of_sequence(parsed)
    return "".join(sorted(taken | passed))


class _Alphabet:
    def __init__(self, others: frozenset[str]) -> None:
        self._others = others
        self._characters = _ASCII | others
        self.all = self._characters | {END_OF_TEXT}
        self.unknown = _Next(self.all, self.all)

    def of_sequence(self, parts: Any) -> _Next:
        taken, passed = _NONE, self.all
        for kind, argument in parts:
            if passed:
                part = self._of_part(str(kind), argument)
                taken, passed = taken | (passed & part.taken), passed & part.passed
        return _Next(taken, passed)

    def _of_part(self, kind: str, argument: Any) -> _Next:
        match kind, argument:
            case "LITERAL" | "NOT_LITERAL" | "IN", _:
                return _Next(self._matching(kind, argument), _NONE)
            case "BRANCH", (_, choices):
                taken, passed = zip(*map(self.of_sequence, choices), strict=True)
                return _Next(_NONE.union(*taken), _NONE.union(*passed))
            case "SUBPATTERN", (_, 0, 0, parts):  # with no flags of its own
                return self.of_sequence(parts)
            case "MAX_REPEAT" | "MIN_REPEAT", (least, _, parts):
                once = self.of_sequence(parts)
                return once if least else _Next(once.taken, self.all)
            case "ASSERT", (1, parts):  # a look-ahead
                return _Next(_NONE, _NONE.union(*self.of_sequence(parts)))
            case "ASSERT" | "ASSERT_NOT" | "AT", _:
                return _Next(_NONE, frozenset(END_OF_TEXT) if str(argument) == "AT_END_STRING" else self.all)
        return self.unknown

    def _matching(self, kind: str, argument: Any) -> frozenset[str]:
        match kind, argument:
            case "LITERAL", code:
                character = chr(code)
                return frozenset(character) if character in self._characters else self._others
            case "NOT_LITERAL", code:
                return _ASCII - {chr(code)} | self._others
            case "RANGE", (low, high):
                found = frozenset(each for each in _ASCII if low <= ord(each) <= high)
                return found if chr(high).isascii() else found | self._others
            case "CATEGORY", name:
                found = frozenset(filter(re.compile(_CATEGORIES[str(name).split("_")[-1]]).match, _ASCII))
                return (_ASCII - found if "_NOT_" in str(name) else found) | self._others
            case "IN", members:
                found = _NONE.union(*(self._matching(str(each), argument) for each, argument in members))
                return _ASCII - found | self._others if members[0][0] == sre_parse.NEGATE else found
        return _NONE
