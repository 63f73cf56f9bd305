"""The text of a reply that is still arriving. A match that more text could change raises Incomplete."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from contextvars import ContextVar
from functools import lru_cache
from typing import Any, cast

from almostjson.caching import cached_property
from almostjson.dialect import Dialect
from almostjson.limits import Budget, Limits, check_length
from almostjson.reply.patterns import Patterns, patterns_of
from almostjson.reply.source import Incomplete, Source
from almostjson.text.partial import is_final, partial

_STEPS_PER_CHARACTER = 4

arriving: ContextVar[str | None] = ContextVar("arriving", default=None)  # while a stream takes its steps


class OpenPattern:
    """On any other text than the one that is `arriving`, or with an end given, it is the pattern."""

    def __init__(self, pattern: re.Pattern[str]) -> None:
        self._pattern = pattern
        self.fullmatch = pattern.fullmatch

    def __getattr__(self, name: str) -> Any:
        return getattr(self._pattern, name)

    @cached_property
    def partial(self) -> re.Pattern[str]:
        return partial(self._pattern)

    def match(self, text: str, pos: int = 0, end: int = sys.maxsize) -> re.Match[str] | None:
        if end <= len(text) or text is not arriving.get():
            return self._pattern.match(text, pos, end)
        found = self.partial.match(text, pos)
        if found and not is_final(found):
            raise Incomplete
        return found

    def search(self, text: str, pos: int = 0, end: int = sys.maxsize) -> re.Match[str] | None:
        if end <= len(text) or text is not arriving.get():
            return self._pattern.search(text, pos, end)
        found = self.scan(text, pos)[1]
        if found is None:
            raise Incomplete
        return found

    def finditer(self, text: str, pos: int = 0, end: int = sys.maxsize) -> Iterator[re.Match[str]]:
        while pos <= len(text) and (found := self.search(text, pos, end)):
            yield found
            pos = max(found.end(), found.start() + 1)

    def scan(self, text: str, pos: int) -> tuple[int, re.Match[str] | None]:
        """The first place where it may match, and the match if that is final."""
        found = self.partial.search(text, pos)
        assert found is not None  # at the end, anything may yet come
        return found.start(), found if is_final(found) else None


def open_pattern(pattern: re.Pattern[str]) -> re.Pattern[str]:
    return cast("re.Pattern[str]", OpenPattern(pattern))


class _OpenPatterns(Patterns):
    def __init__(self, dialect: Dialect) -> None:
        super().__init__(dialect)
        self._whole = patterns_of(dialect)

    def __missing__(self, regex: str) -> re.Pattern[str]:
        return self.setdefault(regex, open_pattern(self._whole[regex]))


_open_patterns_of = lru_cache(maxsize=32)(_OpenPatterns)


class OpenSource(Source):
    is_open = True

    def __init__(self, dialect: Dialect, limits: Limits) -> None:
        super().__init__("", dialect, Budget(limits, 0))
        self.patterns = _open_patterns_of(dialect)

    def feed(self, chunk: str) -> None:
        text, self.text = self.text, ""  # with no other reference to it, Python extends a string in place
        text += chunk
        self.text = text
        self.budget.steps += _STEPS_PER_CHARACTER * len(chunk)
        check_length(text, self.budget.limits)

    def scan(self, regex: str, pos: int) -> tuple[int, re.Match[str] | None]:
        return cast(OpenPattern, self.patterns[regex]).scan(self.text, pos)
