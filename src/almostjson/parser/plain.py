"""Tokens that a stream can respell with no parser, as they take the same room in JSON: `'a'` and `None`."""

from __future__ import annotations

import re
from functools import lru_cache, partial
from typing import Any

from almostjson.dialect import Dialect, extensions_of
from almostjson.parser.collisions import mark_collisions
from almostjson.parser.reading import Reading
from almostjson.text.edits import Bundle, Edit

_NOT_PLAIN = "\0"
_MOST_TOKENS = 2000
_ONLY_PLAIN_ESCAPES = re.compile(r"[^\\]*(?:\\[nrt\\][^\\]*){0,1000}").fullmatch
_START_OF_LITERAL = re.compile(r"[A-Za-z]{1,5}\Z").match


class PlainSpellings(dict[str, str]):
    """Each token's JSON. None is plain in a dialect with a user's modules, since those may want it."""

    def __init__(self, dialect: Dialect) -> None:
        from almostjson.parser.reader import reader_for
        from almostjson.parser.respelling import Spellings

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

    def may_become_literal(self, text: str, pos: int) -> bool:
        return text[pos] in self.firsts and _START_OF_LITERAL(text, pos) is not None

    def edits_of(self, written: str, strict: str, value: Any) -> list[Edit]:
        """Of a plain value. They are bundled, unless a key now repeats another."""
        bundle, reading = Bundle(strict), Reading(0, len(written), value)
        bundle.unpack = partial(self._respeller.edits_of_run, written, 0, len(written))
        reading.edits, reading.strict = [Edit(0, len(written), bundle, bundle.rule)], strict
        mark_collisions(written, reading)
        return reading.edits


plain_spellings = lru_cache(maxsize=16)(PlainSpellings)
