"""The commonest values of keyword arguments, read without starting the reader for each."""

from __future__ import annotations

import re

from almostjson.calls.drafts import Piece, quoted
from almostjson.compiler.loader import syntax_of
from almostjson.dialect import Dialect
from almostjson.limits import DEFAULT_LIMITS, Budget
from almostjson.parser.reader import reader_for
from almostjson.parser.reading import Reading
from almostjson.reply.continuation import cost_if_whole_text
from almostjson.reply.patterns import any_of
from almostjson.rules import Risk
from almostjson.text.edits import Edit

_SAMPLE = "a"


class Scalars:
    """The reader is asked once about each literal and each style of quotes, and its answer serves for all."""

    def __init__(self, dialect: Dialect) -> None:
        syntax = syntax_of(dialect)
        self._literals = {word: sample for word in syntax.literals if (sample := _respelled(word, dialect))}
        self._quotes = {}
        choices = [rf"{re.escape(word)}\b" for word in self._literals]
        for opener, closer, *_ in syntax.quotes:
            sample = _respelled(opener + _SAMPLE + closer, dialect) if len(opener + closer) == 2 else None
            if sample and sample.value == _SAMPLE:
                self._quotes[opener] = sample.edits[0].rule
                choices.append(rf"{re.escape(opener)}[^{re.escape(closer)}\\\x00-\x1f]*{re.escape(closer)}")
        self._match = re.compile(any_of(choices)).match

    def at(self, text: str, start: int) -> Piece | None:
        found = self._match(text, start)
        if found is None:
            return None
        end = found.end()
        if rule := self._quotes.get(text[start]):
            string = text[start + 1 : end - 1]
            return Piece(start, end, string, [Edit(start, end, quoted(string), rule)])
        sample = self._literals[found.group()]
        return Piece(start, end, sample.value, [sample.edits[0]._replace(start=start, end=end)])


def _respelled(text: str, dialect: Dialect) -> Reading | None:
    """The reading of a token, if it is one safe rewrite of all of it."""
    reading = reader_for(dialect).read(text, 0, Budget(DEFAULT_LIMITS, len(text)), cost_if_whole_text, False)
    edits = [(edit.start, edit.end, edit.rule.risk) for edit in reading.edits]
    return reading if edits == [(0, len(text), Risk.SAFE)] and not (reading.error or reading.rivals) else None
