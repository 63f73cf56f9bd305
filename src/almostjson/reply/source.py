"""The text of a reply, whole or still arriving, with its dialect's patterns and a budget for all the work."""

from __future__ import annotations

import re
import sys
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from almostjson.actions.hints import may_hold_raw_backslashes
from almostjson.decoding import load_repaired
from almostjson.dialect import Dialect, extensions_of
from almostjson.errors import RepairError
from almostjson.grammar.names import RegionKind
from almostjson.limits import Budget, exceeded
from almostjson.parser.reading import Reading
from almostjson.reply.patterns import patterns_of
from almostjson.text.edits import patch
from almostjson.text.strict import BOM, skip_blank

if TYPE_CHECKING:
    from almostjson.parser.reader import Reader

# Parts of expressions. In running text, a quote that is also Markdown is taken for Markdown.
QUOTE = r"(?!(?#emphasis))(?#opening-quote)"
STRING = r"(?!(?#emphasis))(?#quoted-line)"
KEY = r"(?!(?#emphasis))(?#quoted-key)\s*(?#colon)"
CLOSER = r"(?!(?#call-closer))(?#closer)"  # a parenthesis is too common, even where it is a bracket
SCALAR = rf"(?:{STRING}|-?[0-9]+(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?|(?#literal)\b)"
# Or a string that holds an escaped quote. In a sentence, that may as well be a document.
ITEM = rf"(?:(?={STRING}(?<=[^\\]\\.))(?#quoted-text)|{SCALAR})"
MARKER = "(?#reasoning)|(?#thought-opener)|(?#fence)|(?#foreign-opener)"
VALUE_BEGINS = rf"\s*(?:{QUOTE}|(?#opener)|[0-9-]|(?#literal)\b)"

_FREE_PASSES = 4
_STEPS_PER_READING = 10  # what it takes to start the parser
_NEARBY = 100  # characters
_CHARACTERS_PER_STEP = 200  # that a regular expression passes over in about the time of one step


class Incomplete(Exception):
    """The text so far does not tell. Whoever raises it has changed nothing, and is asked again later."""


class Source:
    __slots__ = ("budget", "dialect", "forgotten", "goes_on", "parsed", "patterns", "text")
    is_open = False  # whether more text may come

    def __init__(self, text: str, dialect: Dialect, budget: Budget) -> None:
        self.text = text
        self.dialect = dialect
        self.budget = budget
        self.patterns = patterns_of(dialect)
        self.forgotten = 0  # characters of a stream that came before this text
        self.goes_on: dict[int, bool] = {}  # by where a value ends: whether more of it seems to follow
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

    def fills(self, regex: str, start: int, end: int) -> bool:
        return self.patterns[regex].fullmatch(self.text, start, end) is not None

    def scan(self, regex: str, pos: int) -> tuple[int, re.Match[str] | None]:
        """The first place where it may match, or else the end, and the match if that is final."""
        found = self.patterns[regex].search(self.text, pos)
        return found.start() if found else len(self.text), found

    def before(self, regex: str, pos: int) -> re.Match[str] | None:
        r"""The longest match that starts nearby, of an expression whose `\Z` stands for `pos`."""
        return self.patterns[regex].search(self.text, pos - _NEARBY, pos)

    def valid_reading(self, start: int, value: Any, end: int) -> Reading:
        """Of valid JSON in a text that is not valid as a whole, where an escape may be text."""
        reading = Reading(start, end, value)
        if may_hold_raw_backslashes(self.text, start, end):
            from almostjson.actions.editor import edits_of

            reader = self.reader
            reading.edits = edits_of(self.text, (), reader.grammar, reader.escapes, (start, end))
        if reading.edits:
            reading.strict = patch(self.text, reading.edits, start, end)
            reading.value = load_repaired(reading.strict, self.text, start)
        return reading

    def is_mention(self, start: int, end: int) -> bool:
        """Whether a sentence speaks of the marker there."""
        (mention,) = self.patterns.regions[RegionKind.MENTION]
        return bool(self.match(mention.opener, start) and self.match(mention.closer, end))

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


class Search:
    """The next match of one expression. No stretch is searched twice, so the places asked for must ascend.

    `final` is the place that `next_from` last gave, if no more text can change it, or else -1.
    """

    __slots__ = ("_at", "_found", "_regex", "_source", "final")

    def __init__(self, source: Source, regex: str) -> None:
        self._source = source
        self._regex = regex
        self._at = 0
        self._found: re.Match[str] | None = None
        self.final = -1

    def next_from(self, pos: int) -> int:
        """Where it may next match, or else the end of the text."""
        if pos > self.final:
            source = self._source
            self._at, self._found = source.scan(self._regex, pos if pos > self._at else self._at)
            self.final = self._at if self._found or not source.is_open else -1
        return self._at

    def found(self) -> re.Match[str] | None:
        """The match at that place."""
        if self.final < 0:
            raise Incomplete
        return self._found

    def first_from(self, pos: int) -> re.Match[str] | None:
        self.next_from(pos)
        return self.found()

    def skip(self) -> None:
        """Passes over the match."""
        self._at, self.final = self._at + 1, -1


@lru_cache(maxsize=8)
def _reader_of(dialect: Dialect) -> Reader:
    """Valid JSON in a fence never loads the parser."""
    from almostjson.parser.reader import reader_for

    return reader_for(dialect)


@lru_cache(maxsize=16)
def users_first_tokens(dialect: Dialect) -> list[str]:
    """The expressions with which a user's modules begin a value."""
    if not extensions_of(dialect):
        return []
    from almostjson.compiler.loader import automaton_of

    terminals = [option.terminal for option in automaton_of(dialect).root.options if not option.ignored]
    return [each.regex for each in dict.fromkeys(terminals) if not (each.built_in or each.zero_width)]
