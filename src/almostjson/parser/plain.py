"""Tokens that a stream can respell with no parser: bare keys, and those that take the same room in JSON."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any

from almostjson.dialect import Dialect, extensions_of
from almostjson.limits import DEFAULT_LIMITS, Budget
from almostjson.parser.collisions import mark_collisions
from almostjson.parser.reading import Reading, no_cost
from almostjson.rules import Risk, Rule
from almostjson.text.edits import Bundle, Edit

_NOT_PLAIN = "\0"
_MOST_TOKENS = 2000
_ONLY_PLAIN_ESCAPES = re.compile(r"[^\\]*(?:\\[nrt\\][^\\]*){0,1000}").fullmatch
_START_OF_LITERAL = re.compile(r"[A-Za-z]{1,5}\Z").match


class PlainSpellings(dict[str, str]):
    """The JSON of `'a'` or `None`. No token is plain beside a user's modules, which may want it."""

    def __init__(self, dialect: Dialect) -> None:
        from almostjson.parser.reader import reader_for
        from almostjson.parser.respelling import Spellings

        self._dialect = dialect
        self.rule_of_key = lru_cache(_MOST_TOKENS)(self._rule_of_key)
        respeller = reader_for(dialect).respeller
        assert respeller is not None
        self._respeller, self._spellings = respeller, partial(Spellings, respeller)
        self.firsts = frozenset() if extensions_of(dialect) else respeller.first_characters

    def __missing__(self, token: str) -> str:
        if len(self) > _MOST_TOKENS:
            self.clear()
        if token[0] not in self.firsts or not _ONLY_PLAIN_ESCAPES(token):
            strict = ""
        elif token.isalpha():
            strict = self._spellings()[token]
        else:  # no other string bears on how this one is read
            strict = self._respeller.as_plain_string(token) or ""
        is_plain = len(strict) == len(token) and (token.isalpha() or strict == f'"{token[1:-1]}"')
        return self.setdefault(token, strict if is_plain else _NOT_PLAIN)

    def run(self, text: str) -> str:
        """The text as JSON with the same offsets, up to the first token that is not plain or may go on."""
        parts = self._respeller.split(text)
        parts[1::2] = map(self.__getitem__, parts[1::2])
        return "".join(parts if parts[-1] else parts[:-2]).partition(_NOT_PLAIN)[0]

    def _rule_of_key(self, word: str) -> Rule | None:
        """That which puts it in quotes, if the grammar does no more."""
        if not self.firsts or len(self._respeller.split(word)) > 1:
            return None
        reading = reading_of_sample(f"{{{word}: 0}}", self._dialect)
        if reading and [edit[:3] for edit in reading.edits] == [(1, len(word) + 1, f'"{word}"')]:
            return reading.edits[0].rule if reading.edits[0].rule.risk is Risk.SAFE else None
        return None

    def may_become_literal(self, text: str, pos: int) -> bool:
        return text[pos] in self.firsts and _START_OF_LITERAL(text, pos) is not None

    def edits_of(self, written: str, strict: str, value: Any, keys: Sequence[Edit] = ()) -> list[Edit]:
        """Of a plain value, with those of its bare `keys`. They are bundled, unless a key repeats another."""
        bundle, reading = Bundle(strict), Reading(0, len(written), value)
        bundle.unpack = lambda: sorted([*keys, *self._respeller.edits_of_run(written, 0, len(written))])
        reading.edits, reading.strict = [Edit(0, len(written), bundle, bundle.rule)], strict
        mark_collisions(written, reading)
        return reading.edits


def reading_of_sample(text: str, dialect: Dialect) -> Reading | None:
    """How the grammar reads all of a short text, if that takes no guess. Its answer serves for the like."""
    from almostjson.parser.reader import reader_for

    reading = reader_for(dialect).read(text, 0, Budget(DEFAULT_LIMITS, 0), no_cost, widens=False)
    return None if reading.error or reading.cost or reading.rivals or reading.end < len(text) else reading


plain_spellings = lru_cache(maxsize=16)(PlainSpellings)
