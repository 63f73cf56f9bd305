"""Text with a record on each line: where the records end, and whether a text is such a log.

The syntax of the lines is that of grammars/surroundings/logs.lark.
"""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from almostjson.caching import cached_property
from almostjson.dialect import Dialect
from almostjson.parser.reading import Reading
from almostjson.reply.patterns import Patterns, any_of, patterns_of
from almostjson.reply.source import MARKER, SCALAR
from almostjson.text.edits import Span
from almostjson.text.strict import is_strict, skip_blank, value_at

# How far the bracket that closes a record is looked for: in lines, and in lines that may begin a record.
# The second also bounds how many cut records ask about one line.
_MOST_LINES = 10_000
_MOST_RECORDS = 50
_MOST_SIBLINGS = 3  # so many that begin just as the open one did show that it was cut off

_BLANK = " \t\r\n"
_LINE_BREAK = re.compile(r"\n|\r(?:\r?\n)?")  # CR CR LF is what Windows makes of a CR LF written as text
_LINE_ENDS = re.compile(r"[ \t\r]*(?:\n|\Z)")


class Line(NamedTuple):
    number: int
    start: int  # its offset in the text
    text: str  # with its line end
    part_of: int | None = None  # if a record is spread over several lines: the number of the first
    may_be_in: int | None = None  # the line that leaves a string open, of which this one may be a part
    is_strict: bool = False

    @property
    def continues(self) -> bool:
        return self.part_of not in (None, self.number)


class RecordSplitter:
    """Cuts text into lines, and marks those that are one record. How the text is chunked changes nothing.

    A line that leaves a bracket or string open takes in the lines up to the one that closes it. If none does
    soon, it was cut off, and takes in only those that are laid out as its parts. A lone CR ends a line only
    between records. A string that was cut off may still hold the lines up to the next sibling of its record.
    """

    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect
        self._unended: list[str] = []  # the pieces of the last line
        self._returns = ""  # the CRs after it, to which an LF may yet be added
        self._waiting: deque[_Shape] = deque()
        self._record: _OpenRecord | None = None
        self._cut_in_string: _OpenRecord | None = None
        self._given: list[Line] = []
        self._number, self._start = 1, 0

    @cached_property
    def _marks(self) -> _Marks:
        return _marks_of(self._dialect)

    def feed(self, text: str) -> list[Line]:
        """The lines that no later text can change."""
        text = self._returns + text
        end = len(text) - text.endswith("\r") - text.endswith("\r\r")
        self._returns = text[end:]
        self._cut(text[:end])
        return self._settled()

    def goes_on(self, line: Line) -> bool:
        """Whether a line that was given is part of a long record that has not ended."""
        return self._record is not None and line.part_of == self._record.number

    def close(self) -> list[Line]:
        self._cut(self._returns)
        if last := "".join(self._unended):
            self._waiting.append(_Shape(last, self._marks, is_strict(last)))
        lines = self._settled()
        while self._record:
            self._end(self._record, self._record.laid_out)
            lines += self._settled()
        return lines

    def _cut(self, text: str) -> None:
        start = 0
        for found in _LINE_BREAK.finditer(text):
            line = "".join([*self._unended, text[start : found.end()]])
            self._unended, start = [], found.end()
            is_strict_json = is_strict(line)
            if is_strict_json and not (self._waiting or self._record or self._cut_in_string):
                self._give(line, None, is_strict=True)
            else:
                self._waiting.append(_Shape(line, self._marks, is_strict_json))
        if start < len(text):
            self._unended.append(text[start:])

    def _settled(self) -> list[Line]:
        while self._waiting:
            line, record = self._waiting.popleft(), self._record
            if record is None and self._cut_in_string and self._cut_in_string.is_followed_by(line):
                self._cut_in_string = None
            if record is None and line.leaves_open():
                self._record = _OpenRecord(line, self._number)
            elif record is None:
                self._give(line.text, None, line.is_strict)
            elif (count := record.take(line)) is not None:
                self._end(record, count)
            elif record.is_overdue():
                if record.may_go_on():  # a long document is given bit by bit, so that memory stays constant
                    for part in record.release():
                        self._give(part.text, record.number)
                else:
                    self._end(record, record.laid_out)
        given, self._given = self._given, []
        return given

    def _end(self, record: _OpenRecord, count: int) -> None:
        """The first `count` lines in hand are the record's. The others are looked at afresh."""
        texts = [line.text for line in record.lines[:count]]
        if self._number == record.number and all(text.endswith("\r") for text in texts[:-1]):
            self._give("".join(texts), None)
        else:
            for text in texts:
                self._give(text, record.number)
        self._waiting.extendleft(reversed(record.lines[count:]))
        self._record = None
        if record.cut_quote and not self._cut_in_string:
            self._cut_in_string = record

    def _give(self, text: str, part_of: int | None, is_strict: bool = False) -> None:
        may_be_in = self._cut_in_string.number if self._cut_in_string else None
        self._given.append(Line(self._number, self._start, text, part_of, may_be_in, is_strict))
        self._number += 1
        self._start += len(text)


def lines_of(chunks: Iterable[str], dialect: Dialect) -> Iterator[Line]:
    splitter = RecordSplitter(dialect)
    for chunk in chunks:
        yield from splitter.feed(chunk)
    yield from splitter.close()


class _Marks(NamedTuple):
    """The grammar's brackets and quotes."""

    patterns: Patterns
    outside_strings: re.Pattern[str]
    string_ends: dict[str, re.Pattern[str]]  # by the opening quote
    own_quote: str  # JSON's


def _rest_of_string(closers: list[str]) -> re.Pattern[str]:
    closer, firsts = any_of(map(re.escape, closers)), "".join(re.escape(each[0]) for each in closers)
    plain = rf"[^\\{firsts}]*"
    return re.compile(rf"{plain}(?:(?:\\.|(?!{closer})[{firsts}]){plain})*{closer}", re.S)


@lru_cache(maxsize=32)
def _marks_of(dialect: Dialect) -> _Marks:
    from almostjson.compiler.loader import syntax_of

    quotes = sorted(syntax_of(dialect).quotes, key=lambda each: -len(each.opener))
    own = next(each.opener for each in quotes if not each.rule)
    ends = {
        opener: _rest_of_string([each.closer for each in quotes if each.opener == opener])
        for opener, _, _ in quotes
    }
    # Within a word, a quote of another language is an apostrophe. One letter may be a prefix.
    opening = any_of(r"(?<!\w\w)" * bool(each.rule) + re.escape(each.opener) for each in quotes)
    longer = any_of(re.escape(opener) for opener in ends if opener != own and opener.startswith(own))
    firsts = "".join(re.escape(opener[0]) for opener in ends)
    # For speed, one look rules out most places, and one match passes over a run of JSON's strings.
    strings = rf"(?:(?!{longer}){re.escape(own)}{ends[own].pattern}(?:[ \d]|(?#comma)|(?#colon))*)+"
    mark = rf"{strings}|\\.|(?P<opener>(?#opener))|(?P<closer>(?#closer))|(?P<quote>{opening})"
    patterns = patterns_of(dialect)
    return _Marks(patterns, patterns[rf"(?=[\\{firsts}]|(?#opener)|(?#closer))(?:{mark})"], ends, own)


class _Shape:
    """What one line shows. It is kept, since each cut record before the line asks again."""

    __slots__ = ("_effects", "_marks", "_matches", "bare", "indent", "is_strict", "text")

    def __init__(self, text: str, marks: _Marks, is_strict: bool) -> None:
        self.text = text
        self.is_strict = is_strict
        self.bare = text.strip(_BLANK)
        self.indent = len(text) - len(text.lstrip(_BLANK))
        self._marks = marks
        self._effects: dict[str, tuple[int, str]] = {}
        self._matches: dict[str, str] = {}

    def matches(self, regex: str) -> str:
        """The part that does."""
        if regex not in self._matches:
            found = self._marks.patterns[regex].match(self.bare)
            self._matches[regex] = found.group() if found else ""
        return self._matches[regex]

    def leaves_open(self) -> bool:
        depth, quote = self.effect("")
        return depth > 0 or (bool(quote) and self.bare[0] == quote == self._marks.own_quote)

    def ends_string(self, quote: str) -> bool:
        return bool(self._marks.string_ends[quote].match(self.bare))

    def effect(self, quote: str) -> tuple[int, str]:
        """The brackets opened less those closed, and the quote left open, if it begins within `quote`."""
        if quote not in self._effects:
            # Strict JSON has its brackets and its own quotes in pairs.
            is_even = self.is_strict and (not quote or (self.bare[0] != quote == self._marks.own_quote))
            self._effects[quote] = (0, quote) if is_even else self._scan(quote)
        return self._effects[quote]

    def _scan(self, quote: str) -> tuple[int, str]:
        marks = self._marks
        depth = pos = 0
        while found := (marks.string_ends[quote].match if quote else marks.outside_strings.search)(
            self.bare, pos
        ):
            kind, pos = found.lastgroup, found.end()
            depth += (kind == "opener") - (kind == "closer")
            quote = found.group() if kind == "quote" else ""
        return depth, quote


class _OpenRecord:
    """A line that leaves something open, and the lines after it that are not yet given."""

    def __init__(self, first: _Shape, number: int) -> None:
        self.number = number
        self.lines = [first]
        self.laid_out = 1  # how many of them are the record's even if it never closes
        self._depth, self._quote = first.effect("")
        self.cut_quote = self._quote  # what those leave open, unless the record closes
        self._head = first.matches("(?#FIRST_KEY)")
        self._is_a_string = self._depth <= 0
        self._margin = first.indent
        self._last = first
        self._is_indented = self._is_interrupted = self._has_record = False
        self._records = self._siblings = 0

    def is_followed_by(self, line: _Shape) -> bool:
        """Whether the line is a sibling, with a quote that the string could not hold as it stands."""
        return self._is_sibling(line) and line.ends_string(self.cut_quote)

    def _is_sibling(self, line: _Shape) -> bool:
        return bool(self._head) and line.indent <= self._margin and line.bare.startswith(self._head)

    def take(self, line: _Shape) -> int | None:
        """How many of the lines are the record's, once that is known."""
        self.lines.append(line)
        if not line.bare:
            return None
        is_indented = line.indent > self._margin
        looks_like_a_record = not is_indented and bool(line.matches("(?#opener)"))
        begins_anew = looks_like_a_record and (self._is_indented or not self._last.matches("(?#AWAITS_MORE)"))
        was_in_string = bool(self._quote)
        is_all_string = was_in_string and not line.ends_string(self._quote)
        change, self._quote = line.effect(self._quote)
        self._depth += change
        if self._depth <= 0 and not self._quote:
            # Another broken record may happen to even out the brackets and quotes.
            if self._is_a_string:
                by_chance = not line.matches("(?#ENDS_IN_QUOTE)")
            else:
                by_chance = line.leaves_open() if was_in_string else begins_anew
            self.cut_quote = self.cut_quote if by_chance else ""
            return self.laid_out if by_chance else len(self.lines)
        self._siblings += begins_anew and not is_all_string and self._is_sibling(line)
        if self._siblings == _MOST_SIBLINGS:
            return self.laid_out
        # What is indented under a line that looks like a record is part of that one.
        self._is_interrupted |= begins_anew or (is_indented and self._has_record)
        self._is_indented |= is_indented
        self._has_record |= looks_like_a_record
        self._records += not is_all_string and (looks_like_a_record or line.leaves_open())
        self._last = line
        if not self._is_interrupted and (is_indented or _is_an_entry(line)):
            self.laid_out, self.cut_quote = len(self.lines), self._quote
        return None

    def is_overdue(self) -> bool:
        return len(self.lines) >= _MOST_LINES or self._records >= _MOST_RECORDS

    def may_go_on(self) -> bool:
        return self.laid_out > 1 and not self._is_interrupted

    def release(self) -> list[_Shape]:
        parts, self.lines = self.lines[: self.laid_out], self.lines[self.laid_out :]
        self.laid_out = self._records = 0
        return parts


def _is_an_entry(line: _Shape) -> bool:
    return bool(
        line.matches("(?#MIDDLE_OF_A_VALUE)")
        or (line.matches("(?#ENDS_IN_COMMA)") and not line.leaves_open())
    )


def valid_records(text: str, start: int) -> Iterator[Reading]:
    """The strict values from `start` on, for as long as there are any. A scalar must end its line."""
    pos = skip_blank(text, start)
    while (found := value_at(text, pos)) and (text[pos] in "{[" or _LINE_ENDS.match(text, found[1])):
        yield Reading(pos, found[1], found[0])
        pos = skip_blank(text, found[1])


class Tally(NamedTuple):
    """What the lines of a text show of whether it is a log."""

    lines: int = 0
    whole: int = 0
    cut: int = 0
    surplus: int = 0  # of records over stray lines
    begins_with_record: bool = False
    is_reply: bool = False  # or one document

    @property
    def is_log(self) -> bool:
        return not self.is_reply and (self.whole > 0 or self.cut > 1) and self.surplus >= 0 and self.lines > 1

    def with_record(self, is_container: bool) -> Tally:
        lines, whole, cut, surplus, leads, is_reply = self
        return Tally(lines + 1, whole + 1, cut, surplus + 1, leads if lines else is_container, is_reply)


def records_in(text: str, start: int, dialect: Dialect, earlier: Tally) -> tuple[list[Span], Tally]:
    """The records and other lines from `start` on, and the tally with them."""
    patterns = patterns_of(dialect)
    spans: list[Span] = []
    lines_before, whole, cut, surplus, leads, is_reply = earlier
    if is_reply:
        return [], earlier
    leads = leads if lines_before else bool(patterns[r"\s*(?#opener)"].match(text, start))
    for _, lines in groupby(lines_of([text[start:]], dialect), lambda line: line.part_of or line.number):
        head, *others = lines
        written = "".join(line.text for line in (head, *others))
        if not (record := written.strip(_BLANK)):
            continue
        first = skip_blank(text, start + head.start)
        spans.append((first, first + len(record)))
        if patterns["(?#opener)"].match(record) and not is_markup(record, dialect):
            if not whole and patterns["(?#AWAITS_ITEM)"].match(record):
                return [], Tally(is_reply=True)
            surplus += 1
            whole += bool(patterns["(?#WHOLE_RECORD)"].match(record))
            cut += bool(patterns["(?#CUT_RECORD)"].match(record))
        elif patterns[SCALAR].fullmatch(record):
            whole, surplus = whole + 1, surplus + 1
        elif is_markup(record, dialect) and not patterns["(?#reasoning)"].match(record):
            continue
        elif patterns[MARKER].search(record):
            return [], Tally(is_reply=True)
        else:  # unless it is one sentence at the end, prose after a record speaks for a reply
            goes_on = leads and skip_blank(text, spans[-1][1]) < len(text)
            surplus -= not is_prose(record, dialect, goes_on, "(?#SENTENCE_LINE)")
    return spans, Tally(lines_before + len(spans), whole, cut, surplus, leads)


def holds_data(line: str, dialect: Dialect) -> bool:
    """Whether a line with no value seems to be what is left of one."""
    return bool(patterns_of(dialect)["(?#REMAINS_OF_DATA)"].search(line))


def is_markup(line: str, dialect: Dialect) -> bool:
    return bool(patterns_of(dialect)["(?#MARKUP_LINE)"].fullmatch(line))


def is_prose(line: str, dialect: Dialect, is_amid_records: bool, wording: str = "(?#PROSE_LINE)") -> bool:
    """An introduction, or words that are not in the midst of a text that begins with a record."""
    wordings = ["(?#INTRODUCING_LINE)"] if is_amid_records else ["(?#INTRODUCING_LINE)", wording]
    return any(patterns_of(dialect)[each].fullmatch(line) for each in wordings)


def last_record(text: str, lines: list[Span], dialect: Dialect) -> int:
    """Where it starts."""
    begins = patterns_of(dialect)[rf"(?#opener)|{SCALAR}\Z"].match
    return next((first for first, last in reversed(lines) if begins(text, first, last)), 0)
