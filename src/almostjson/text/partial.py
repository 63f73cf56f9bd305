"""Partial matching, which `re` lacks: whether a match could change if the text went on.

An expression is rewritten so that each step which looks at the end of the text succeeds there and sets one
more group. The order of the choices is kept, so a match without that group is the original's, and final.
"""

from __future__ import annotations

import re
import sys
from functools import lru_cache
from importlib import import_module
from typing import Any

_NAMES = ("re._parser", "re._compiler") if sys.version_info >= (3, 11) else ("sre_parse", "sre_compile")
sre, sre_compiler = map(import_module, _NAMES)

_CHARACTER = (sre.LITERAL, sre.NOT_LITERAL, sre.IN, sre.ANY)
_BEGINNINGS = (sre.AT_BEGINNING, sre.AT_BEGINNING_STRING)

Parts = list[tuple[Any, Any]]


@lru_cache(maxsize=1024)
def partial(pattern: re.Pattern[str]) -> re.Pattern[str]:
    """Matches as `pattern` does, and also where it takes more text to tell: its last group is then set."""
    return _Rewriter(pattern).compiled()


def is_final(found: re.Match[str]) -> bool:
    """For the match of a partial pattern: whether it holds however the text goes on."""
    return found.start(found.re.groups) < 0


class _Rewriter:
    def __init__(self, pattern: re.Pattern[str]) -> None:
        self._tree = sre.parse(pattern.pattern, pattern.flags)
        self._state = self._tree.state
        self._group = self._state.opengroup()
        self._state.closegroup(self._group, self._node([]))
        self._end: Parts = [
            (sre.AT, sre.AT_END_STRING),
            (sre.SUBPATTERN, (self._group, 0, 0, self._node([]))),
        ]
        self._rest: Parts = list(sre.parse("(?s:.*)"))
        self._fail: Parts = [(sre.FAILURE, ())]

    def compiled(self) -> re.Pattern[str]:
        whole = self._either(self._end, self._sequence(self._tree, is_first=True))
        pattern: re.Pattern[str] = sre_compiler.compile(self._node([whole]))
        return pattern

    def _if_ended(self, then: Parts, otherwise: Parts) -> tuple[Any, Any]:
        return sre.GROUPREF_EXISTS, (self._group, self._node(then), self._node(otherwise))

    def _node(self, parts: Parts) -> Any:
        return sre.SubPattern(self._state, parts)

    def _either(self, *choices: Parts) -> tuple[Any, Any]:
        return sre.BRANCH, (None, [self._node(choice) for choice in choices])

    def _sequence(self, parts: Any, is_first: bool = False) -> Parts:
        """`is_first` if the text is known to go on here. A choice that begins with a literal fails sooner."""
        rewritten: Parts = []
        for part in parts:
            rewritten += self._part(part, is_first)
            is_first = is_first and part[0] in (sre.ASSERT, sre.ASSERT_NOT) and part[1][0] < 0
        return rewritten

    def _part(self, part: tuple[Any, Any], is_first: bool) -> Parts:
        kind, argument = part
        if kind in _CHARACTER:
            return [part if is_first else self._either([part], self._end)]
        if kind is sre.BRANCH:
            return [self._either(*(self._sequence(choice, is_first) for choice in argument[1]))]
        if kind is sre.SUBPATTERN:
            return [(kind, (*argument[:3], self._node(self._sequence(argument[3], is_first))))]
        if kind in (sre.MAX_REPEAT, sre.MIN_REPEAT):
            return self._repeat(part)
        if kind in (sre.ASSERT, sre.ASSERT_NOT) and argument[0] > 0:
            look = sre.ASSERT, (1, self._node(self._sequence(argument[1], is_first)))
            if kind is sre.ASSERT:
                return [look, self._if_ended(self._rest, [])]
            return [
                self._either([look, self._if_ended(self._rest, self._fail)], [self._if_ended([], [part])])
            ]
        if kind in (sre.ASSERT, sre.ASSERT_NOT, sre.FAILURE) or argument in _BEGINNINGS:
            return [part if is_first else self._if_ended([], [part])]
        if kind is sre.AT:
            last_line_break = [(sre.LITERAL, ord("\n")), *self._end] if argument is sre.AT_END else self._fail
            return [self._either(self._end, last_line_break, [part])]
        # Such as a reference to a group: it may need as much text as it can take.
        widest = min(self._node([part]).getwidth()[1], sre.MAXREPEAT - 1)
        return [self._either([*sre.parse(f"(?s:.{{0,{max(widest - 1, 0)}}})"), *self._end], [part])]

    def _repeat(self, part: tuple[Any, Any]) -> Parts:
        kind, (least, most, body) = part
        if kind is sre.MAX_REPEAT and most and len(body) == 1 and body[0][0] in _CHARACTER:
            fewer = most if most is sre.MAXREPEAT else most - 1  # a run of characters stays one quick step
            return [self._either([(kind, (0, fewer, body)), *self._end], [part])]
        return [(kind, (least, most, self._node(self._sequence(body))))]
