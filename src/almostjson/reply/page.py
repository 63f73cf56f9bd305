"""One text as payload finding sees it: with its dialect's patterns, and a budget for all the work."""

from __future__ import annotations

import re
import sys
from functools import lru_cache
from typing import TYPE_CHECKING

from almostjson.dialect import Dialect
from almostjson.errors import RepairError
from almostjson.limits import Budget, exceeded
from almostjson.reply.patterns import patterns_of
from almostjson.text.strict import BOM, skip_blank

if TYPE_CHECKING:
    from almostjson.parser.reader import Reader

# Parts of expressions. In running text, a quote that is also Markdown is taken for Markdown.
QUOTE = r"(?!(?#emphasis))(?#opening-quote)"
STRING = r"(?!(?#emphasis))(?#quoted-line)"
KEY = r"(?!(?#emphasis))(?#quoted-key)\s*(?#colon)"
CLOSER = r"(?!(?#call-closer))(?#closer)"  # a parenthesis is too common, even where it is a bracket
SCALAR = rf"(?:{STRING}|-?[0-9]+(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?|(?#literal)\b)"
VALUE_BEGINS = rf"\s*(?:{QUOTE}|(?#opener)|[0-9-]|(?#literal)\b)"

_FREE_PASSES = 4
_STEPS_PER_READING = 10  # what it takes to start the parser
_NEARBY = 100  # characters
_CHARACTERS_PER_STEP = 200  # that a regular expression passes over in about the time of one step


class Page:
    __slots__ = ("budget", "dialect", "parsed", "patterns", "text")

    def __init__(self, text: str, dialect: Dialect, budget: Budget) -> None:
        self.text = text
        self.dialect = dialect
        self.budget = budget
        self.patterns = patterns_of(dialect)
        self.parsed = 0  # characters, counting each time that the parser went over them

    @property
    def reader(self) -> Reader:
        return _reader_of(self.dialect)

    @property
    def salvages(self) -> bool:
        """Whether a doubtful answer is better than none."""
        return self.dialect.name == "salvage"

    def beginning(self) -> int:
        """Where the text starts, after any byte order mark. Raises if there is nothing there."""
        text, start = self.text, int(self.text.startswith(BOM))
        if skip_blank(text, start) == len(text):
            raise RepairError("the input is empty", text, len(text), code="empty", expected="a JSON value")
        return start

    def match(self, regex: str, pos: int, end: int = sys.maxsize) -> re.Match[str] | None:
        return self.patterns[regex].match(self.text, pos, end)

    def search(self, regex: str, pos: int, end: int = sys.maxsize) -> re.Match[str] | None:
        return self.patterns[regex].search(self.text, pos, end)

    def before(self, regex: str, pos: int) -> re.Match[str] | None:
        """The longest match that ends at `pos` and starts nearby."""
        return self.patterns[rf"(?:{regex})\Z"].search(self.text, max(0, pos - _NEARBY), pos)

    def charge_for_reading(self, start: int, end: int) -> None:
        """The parser counts only its searches. Going over the text a few times is free, and then is not."""
        self.parsed += end - start
        is_repeated = self.parsed > _FREE_PASSES * len(self.text)
        self.charge(start, _STEPS_PER_READING + is_repeated * 2 * (end - start))

    def charge(self, pos: int, steps: int = 1, characters: int = 0) -> None:
        budget = self.budget
        budget.steps -= steps + characters // _CHARACTERS_PER_STEP
        if budget.steps < 0:
            raise exceeded("max_steps", budget.limits, self.text, pos)


@lru_cache(maxsize=8)
def _reader_of(dialect: Dialect) -> Reader:
    """Valid JSON in a fence never loads the parser."""
    from almostjson.parser.reader import reader_for

    return reader_for(dialect)
