"""The places in a text that the survey stops at."""

from __future__ import annotations

import re
from enum import IntEnum, auto
from functools import lru_cache
from typing import NamedTuple

from almostjson.dialect import Dialect, extensions_of
from almostjson.reply.page import VALUE_BEGINS, Page

_ARGUMENTS = (
    r"(?!\s*[^\W\d]+ [^\W\d]+[ :])"  # not words,
    r"(?:(?!(?#call-closer))[\s\S]){0,400}?(?:=|(?#opening-quote)|(?#opener)|(?#call-opener))"  # but data
)


class Sign(IntEnum):
    """Of two at one place, the earlier here is taken."""

    MARKER = auto()  # of reasoning, a fence or a foreign construct
    OPENER = auto()
    MEMBER = auto()  # a quoted key and the start of its value
    CALL = auto()  # the bracket before some arguments
    CONSTRUCT = auto()  # a token with which a user's module begins a value


class Landmark(NamedTuple):
    sign: Sign
    found: re.Match[str]


class Lookout:
    """The next match of one pattern. No stretch is searched twice, so the places asked for must ascend."""

    def __init__(self, text: str, pattern: re.Pattern[str]) -> None:
        self._text = text
        self._pattern = pattern
        self._found: re.Match[str] | None = None
        self._at = -1

    def next_from(self, pos: int) -> re.Match[str] | None:
        if self._at < pos:
            self._found = self._pattern.search(self._text, pos)
            self._at = self._found.start() if self._found else len(self._text)
        return self._found


class Landmarks:
    """One search for each sign is quicker than one for all, as each can skip to its first character."""

    def __init__(self, page: Page) -> None:
        patterns = page.patterns
        sought = [
            (Sign.MARKER, patterns.divider),
            (Sign.OPENER, patterns["(?#opener)"]),
            (Sign.MEMBER, patterns[rf"(?#quoted-key)[ \t]*(?#colon)(?={VALUE_BEGINS})"]),
            (Sign.CALL, patterns[f"(?#call-opener)(?={_ARGUMENTS})"]),
            *((Sign.CONSTRUCT, pattern) for pattern in users_first_tokens(page.dialect)),
        ]
        self._lookouts = [(sign, Lookout(page.text, pattern)) for sign, pattern in sought]

    def next_from(self, pos: int) -> Landmark | None:
        nearest = None
        for sign, lookout in self._lookouts:
            found = lookout.next_from(pos)
            if found and (nearest is None or found.start() < nearest.found.start()):
                nearest = Landmark(sign, found)
        return nearest


@lru_cache(maxsize=16)
def users_first_tokens(dialect: Dialect) -> list[re.Pattern[str]]:
    if not extensions_of(dialect):
        return []
    from almostjson.compiler.loader import automaton_of

    terminals = [option.terminal for option in automaton_of(dialect).root.options if not option.ignored]
    return [each.pattern for each in dict.fromkeys(terminals) if not (each.built_in or each.zero_width)]
