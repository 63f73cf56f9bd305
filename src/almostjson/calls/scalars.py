"""The commonest values of keyword arguments, read without starting the reader for each."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from almostjson.calls.pieces import Piece, moved
from almostjson.compiler.door import syntax_of
from almostjson.dialect import Dialect
from almostjson.limits import DEFAULT_LIMITS, Budget
from almostjson.parsing.reader import reader_for
from almostjson.payload.patterns import any_of
from almostjson.rules import Risk
from almostjson.text.edits import Edit

_SAMPLE = "a"


class _Sample(NamedTuple):
    value: Any
    edits: Sequence[Edit]


class Scalars:
    """The reader is asked once about each literal and each style of quotes, and its edits serve for all alike."""

    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect
        syntax = syntax_of(dialect)
        self._literals = {word: sample for word in syntax.literals if (sample := self._sample(word))}
        self._quotes: dict[str, _Sample] = {}
        choices = [rf"{re.escape(word)}\b" for word in self._literals]
        for opener, closer, *_ in syntax.quotes:
            sample = self._sample(opener + _SAMPLE + closer) if len(opener + closer) == 2 else None
            if sample and sample.value == _SAMPLE and [edit[:2] for edit in sample.edits] == [(0, 1), (2, 3)]:
                self._quotes[opener] = sample
                choices.append(rf'{re.escape(opener)}[^{re.escape(closer)}"\\\x00-\x1f]*{re.escape(closer)}')
        self._match = re.compile(any_of(choices)).match

    def _sample(self, text: str) -> _Sample | None:
        budget = Budget(DEFAULT_LIMITS, len(text))
        reading = reader_for(self._dialect).read(text, 0, budget, lambda _, pos: 0 if pos == len(text) else None, False)
        is_safe = not (reading.error or reading.rivals) and all(edit.rule.risk is Risk.SAFE for edit in reading.edits)
        return _Sample(reading.value, reading.edits) if is_safe else None

    def at(self, text: str, start: int) -> Piece | None:
        found = self._match(text, start)
        if found is None:
            return None
        end = found.end()
        if sample := self._quotes.get(text[start]):
            opener, closer = sample.edits
            edits = [Edit(start, start + 1, '"', opener.rule), Edit(end - 1, end, '"', closer.rule)]
            return Piece(start, end, text[start + 1 : end - 1], edits)
        sample = self._literals[found.group()]
        return Piece(start, end, sample.value, moved(sample.edits, start))
