"""Reads one value as its text arrives.

Valid JSON, and the inside of a string in any quotes, is copied as it comes. At anything else the copy stops,
and the parser resumes from its checkpoint once a comma, bracket, quote or line end may have settled it. Both
happen at places that the text alone decides, so nothing depends on how it was cut into chunks.
"""

from __future__ import annotations

import re
import string
import sys
from bisect import bisect_left
from collections.abc import Callable, Container
from enum import Enum, auto
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple
from unicodedata import category

from almostjson.actions.hints import may_hold_raw_backslashes
from almostjson.caching import cached_property
from almostjson.compiler.loader import syntax_of
from almostjson.dialect import Dialect
from almostjson.errors import RepairError
from almostjson.grammar.syntax import Syntax
from almostjson.limits import DEFAULT_LIMITS, HORIZON, Budget, Limits, Pace
from almostjson.parser.plain import PlainSpellings, plain_spellings, reading_of_sample
from almostjson.parser.reading import no_cost
from almostjson.rules import Rule
from almostjson.text.buffer import Buffer
from almostjson.text.edits import Edit, patch, unbundled
from almostjson.text.growing import ESCAPE, GrowingJson
from almostjson.text.positions import OffsetMap, Path

if TYPE_CHECKING:
    from almostjson.parser.checkpoint import Progress, ResumingParser
    from almostjson.parser.driver import RestCost

_BLOCK = 8192  # characters that are looked at in one go, so that a failed scan is cheap
_AFTERWARDS = 400  # how much text after the value may still show that it had not ended
_WORTH_A_RUN, _LONGEST_RUN = 32, 2048  # characters that are respelled in one go
_LONGEST_OPENER = 12  # with its prefix
_DEPTHS = {"Ps": 1, "Pe": -1}  # what a bracket adds to the depth, by its Unicode category
_STEPS_PER_CHARACTER = 3
_AFTER_A_SEARCH = 12  # characters, for which the next would likely find the same
_BARE_KEY = re.compile(r"\w{1,64}(?=:|\Z)").match  # a word before JSON's colon, if the grammar agrees

# What a backslash may begin in any language, taken whole so that no chunk parts it. `\frac` is one too.
_ANY_ESCAPE = rf"(?!\\[bf]){ESCAPE}|\\(?:\w{{9}}|\w{{1,8}}(?=\W)|\r\n|\r(?=[\s\S])|[^\w\r])"


class Status(Enum):
    INSIDE = auto()  # all the text so far belongs to the value
    UNSURE = auto()  # the latest text is no JSON, and the parser waits for more
    STUCK = auto()  # it has no reading, though later text may give it one
    ENDED = auto()


class ValueReader:
    """The value begins at `start` in the text. `rest_cost` tells whether what follows looks like more of it.

    If it `is_embedded` in other text, even valid strings are weighed as LaTeX and paths, once it has ended.
    With `watched` it keeps no value, but its `offsets`, and in `json.spans` the entries of the array there.
    """

    def __init__(
        self,
        dialect: Dialect,
        limits: Limits = DEFAULT_LIMITS,
        *,
        source: Buffer | None = None,
        start: int = 0,
        rest_cost: RestCost = no_cost,
        is_embedded: bool = True,
        watched: Path | None = None,
    ) -> None:
        self.source = source or Buffer()
        self.start = self._end = start
        self.json = GrowingJson(limits.max_depth, watched)
        self.status = Status.INSIDE
        self.pos = start  # the text up to here is in `json`; once the value has ended, this is its end
        self.parsed = start  # how much text the parser has seen
        self.is_json = True  # the text up to `pos` needed no repair, or only plain spellings
        self._is_respelled = False  # it has those, of which only bare keys leave edits here
        self._edits: list[Edit] = []
        self._shift = start  # from `json` to the source, after the last of them
        self._altered_at: int | None = None  # where a copy has since changed a character
        self._dialect, self._limits, self._rest_cost = dialect, limits, rest_cost
        self._is_embedded = is_embedded
        self._watched, self._keeps_edits = watched, watched is not None
        self._empty = self.json.snapshot()
        self._parser: ResumingParser | None = None  # valid JSON needs none
        self._style: _Style | None = None  # of the open string, unless it is valid JSON so far
        self._has_raw_backslash = False  # then the parser weighs the string's escapes once it has ended
        self._looked = start  # for a place to parse at
        self._retry_at = 0
        self._run_length = _LONGEST_RUN
        self._unclosed = 0  # brackets, by a count that ignores strings
        self._pace = Pace(_STEPS_PER_CHARACTER)
        self._taken = 0
        self._is_overturned = False

    @property
    def started(self) -> bool:
        return self.json.shown > 0

    @property
    def value(self) -> Any:
        return self.json.value

    @property
    def path(self) -> Path | None:
        """Of the innermost value that is open. None once the value has ended."""
        return None if self.status is Status.ENDED else self.json.path or ()

    def take(self) -> tuple[bool, str]:
        """Whether the pieces taken so far are void, and the strict JSON that follows those that stand."""
        is_overturned, start = self._is_overturned, 0 if self._is_overturned else self._taken
        self._is_overturned, self._taken = False, max(start, self.json.shown)
        return is_overturned, self.json.text.between(start, self._taken)

    def feed(self, text: str) -> None:
        self.source.append(text)
        self.advance(self.source.end)

    def advance(self, end: int, until: Container[Status] = ()) -> int:
        """Reads the source up to `end`, or to where its status becomes one of `until`. Gives that place."""
        self._end = end
        while self._copy() if self.status is Status.INSIDE else self._wait():
            if self.status in until:
                self._end = max(self.pos, self.parsed)
                break
        return self._end

    def review(self, end: int | None = None) -> None:
        """Parses now, as when no more text is coming. Later values may then depend on when this was."""
        self._resume(end or (self.pos if self.status is Status.INSIDE else self._end))
        self.advance(self._end)

    @property
    def edited(self) -> int:
        """How much of `json` the `offsets` hold for."""
        return self.json.text.end if self._altered_at is None else self._altered_at

    def offsets(self) -> OffsetMap:
        growth = sum(len(replacement) - (end - start) for start, end, replacement, _ in self._edits)
        return OffsetMap(self._edits.copy(), self._shift + growth)

    def distrust_respelling(self) -> None:
        """From now on the `offsets` hold only as far as the parser has read."""
        if self.is_json and self._is_respelled:
            self._note_change(0)

    def forget(self, pos: int, json_pos: int) -> None:
        """Lets go of the edits and of the JSON before one place."""
        del self._edits[: bisect_left(self._edits, (pos,))]
        self.json.text.forget(json_pos)

    def needs_parser(self, start: int, end: int) -> bool:
        """Whether text that was copied may mean something else than the copy."""
        if self.is_json and self._is_respelled:
            text = self.source.between(start, end)
            return "\\" in text and len(self._plain.run(f"{text} ")) <= len(text)
        if self.is_json and self._is_embedded:
            return may_hold_raw_backslashes(self.source.between(start, end), 0, end - start)
        return not self.is_json

    def plain_until(self, start: int, end: int) -> int:
        """How far it will get with no need of the parser, from the end of an entry of the watched array."""
        lead = "[" * (len(self._watched or ()) + 1) + "[]"
        probe = ValueReader(self._dialect, self._limits, is_embedded=self._is_embedded, watched=())
        probe._is_respelled = self._is_respelled
        probe.source.append(lead + self.source.between(start, end))
        probe.advance(probe.source.end, until=(Status.UNSURE, Status.ENDED))
        copied = min(probe.edited, probe.json.string_start or sys.maxsize)
        stop = min(probe.pos, probe.offsets().start_in_source(copied))
        probe.is_json = True  # up to there
        return start if probe.needs_parser(0, stop) else start + stop - len(lead)

    def _copy(self) -> bool:
        """Whether there is more to do."""
        json, start = self.json, self.pos
        text = self.source.between(start, min(start + _BLOCK, self._end))
        before, pos, is_stuck = -1, 0, False
        while before < pos < len(text) and not is_stuck:
            before = pos
            if self._style:
                pos, is_stuck = self._copy_string(self._style, text, pos)
            else:
                pos = json.read(text, pos)
                if not json.is_stuck:
                    break
                pos, is_stuck = self._copy_other(text, pos)
        self.pos = start + pos
        if json.has_ended:
            is_checked = not self.needs_parser(self.start, self.pos)
            self._stop(Status.ENDED if is_checked else Status.UNSURE, self.pos - 1)
        elif is_stuck:
            self._stop(Status.UNSURE, self.pos)
        else:
            return start + len(text) < self._end
        return True

    def _stop(self, status: Status, pos: int) -> None:
        self.status, self._unclosed = status, self.json.depth
        self._looked = max(pos, self.parsed)

    def _copy_other(self, text: str, pos: int) -> tuple[int, bool]:
        """Takes the opening quote of another kind of string, or what JSON's own may not hold."""
        json = self.json
        if json.string_start is not None:
            self._style = _style_of(self._dialect, '"', '"')
            return self._copy_special(self._style, text, pos) if self._style else (pos, True)
        if json.takes_key and (key := _BARE_KEY(text, pos)):
            if key.end() == len(text):
                return pos, False
            if rule := self._plain.rule_of_key(key[0]):
                self._write_key(self.pos + pos, key[0], rule)
                return key.end(), False
        if text[pos] in self._plain.firsts and (text[pos].isalpha() or len(text) - pos > _WORTH_A_RUN):
            end = pos + json.read(self._plain.run(text[pos : pos + self._run_length]))
            self._run_length = min(2 * (end - pos + _WORTH_A_RUN), _LONGEST_RUN)
            if end > pos:
                self._note_respelling(json.text.end - (end - pos))
                return end, False
            if self._plain.may_become_literal(text, pos):
                return pos, False
        for quotes in self._syntax.quotes_by_start.get(text[pos], ()) if json.takes_string else ():
            if text.startswith(quotes.opener, pos):
                self._style = _style_of(self._dialect, quotes.opener, quotes.closer)
                if not self._style:
                    break
                self._write_quote(self._style)
                return pos + len(quotes.opener), False
            if quotes.opener.startswith(text[pos : pos + _LONGEST_OPENER]):
                return pos, False
        return pos, True

    def _copy_string(self, style: _Style, text: str, pos: int) -> tuple[int, bool]:
        end = style.plain(text, pos).end()
        if end > pos:
            self.json.read(text[pos:end])
        if text.startswith(style.closer, end):
            self._write_quote(style)
            is_in_doubt, self._style, self._has_raw_backslash = self._has_raw_backslash, None, False
            return end + len(style.closer), is_in_doubt
        if style.closer.startswith(text[end : end + len(style.closer)]):
            return end, False
        return self._copy_special(style, text, end)

    def _copy_special(self, style: _Style, text: str, pos: int) -> tuple[int, bool]:
        special = style.special(text, pos)
        if special is None:
            return pos, False
        written = _as_json(self._dialect, style.opener, style.closer, special[0])
        if written is None or special[0] in style.stops:
            return pos, True
        if not (style.is_plain and written == special[0]):
            self._note_change(self.json.text.end)
        self.json.read(written)
        self._has_raw_backslash |= written.startswith("\\\\") and written != special[0] and not style.is_raw
        return special.end(), False

    def _write_key(self, start: int, word: str, rule: Rule) -> None:
        self._note_respelling(self.json.text.end)
        self.json.read(key := f'"{word}"')
        self._shift -= len(key) - len(word)
        if self._keeps_edits:
            self._edits.append(Edit(start, start + len(word), key, rule))

    def _write_quote(self, style: _Style) -> None:
        (self._note_respelling if style.is_plain else self._note_change)(self.json.text.end)
        self.json.read('"')

    def _note_change(self, json_pos: int) -> None:
        if self._altered_at is None:
            self._altered_at = 0 if self.is_json and self._is_respelled else json_pos
            self.is_json = False

    def _note_respelling(self, json_pos: int) -> None:
        self._is_respelled = True
        if not self.is_json:
            self._note_change(json_pos)

    def _wait(self) -> bool:
        """Parses at the next place that may settle something. Whether there is more to do."""
        start, has_ended = self._looked, self.status is Status.ENDED
        stop = min(self._end, self.pos + _AFTERWARDS) if has_ended else self._end
        if start >= stop or (has_ended and self._rest_cost is no_cost):
            return False
        first = max(0, start - _LONGEST_OPENER)
        text = self.source.between(first, min(start + _BLOCK, stop))
        for mark in _marks_of(self._syntax).finditer(text, start - first):
            end = self._looked = first + mark.end()
            change = _DEPTHS.get(category(mark[0]), 0)
            self._unclosed += change
            # What may be the value's last character is worth more, since nothing need follow it.
            is_last = self._unclosed <= 0 and (change < 0 or not (has_ended or self.json.depth))
            is_due = (is_last or end >= self._retry_at) and self._pace.allows(end - self.start, is_last)
            if is_due and (not has_ended or self._goes_on(end)):
                self._resume(end)
                return True
        self._looked = first + len(text)
        return self._looked < stop

    def _goes_on(self, end: int) -> bool:
        first = max(0, self.pos - _LONGEST_OPENER)
        return self._rest_cost(self.source.between(first, end), self.pos - first) != 0

    def _resume(self, end: int) -> None:
        from almostjson.parser.checkpoint import ResumingParser

        if self._parser is None:
            self._parser = ResumingParser(self._dialect, self._rest_cost, self.start, self._empty)
        text, budget = self.source.whole()[:end], Budget(self._limits, 0)
        unread, allowed = end - self._parser.committed, budget.steps
        self._looked = self.parsed = max(end, self.parsed)
        try:
            self._follow(text, self._parser.parse(text, budget))
        except (RepairError, RecursionError):
            if self.status is not Status.ENDED:
                self.status = Status.STUCK
            self._retry_at = end + 3 * (end - self.pos)
            if self._unclosed <= 0 and end > self.pos + HORIZON and self.json.string_start is None:
                self._unclosed = sys.maxsize  # it was tried at its end, and later brackets are not its own
        steps = allowed - budget.steps
        if steps > _AFTER_A_SEARCH + unread:
            pause = HORIZON // 2 if self._keeps_edits else _AFTER_A_SEARCH  # no one sees an unfinished entry
            self._retry_at = max(self._retry_at, end + pause)
        self._pace.charge(steps, unread, end)

    def _follow(self, text: str, progress: Progress) -> None:
        """Puts the parser's reading in the place of all that came after its commit."""
        json, since, edits, stop = self.json, progress.since, progress.edits, progress.stop
        strict, start, read = patch(text, edits, since.pos, stop), since.state.length, 0
        if self._taken > start and not strict.startswith(json.text.between(start, self._taken)):
            self._is_overturned = True
        json.restore(since.state)
        if (commit := progress.commit) is not None:
            before = (edit for edit in edits if edit.start < commit.pos)
            read = json.read_whole(patch(text, before, since.pos, commit.pos))
            commit.state = json.snapshot()
        may_go_on = progress.is_cut and stop == len(text)
        read = json.read(strict, read) if may_go_on else json.read_whole(strict, read)
        self.pos = stop
        if read < len(strict):
            self.pos = OffsetMap(edits, since.pos).start_in_source(read)
            edits = [edit for edit in edits if edit.start < self.pos]
        if self._keeps_edits:
            del self._edits[bisect_left(self._edits, (since.pos,)) :]
            self._edits += unbundled(edits)
        self.is_json = self.is_json and not edits
        self._shift, self._altered_at, self._retry_at, self._style = self.pos - json.text.end, None, 0, None
        if json.has_ended:
            self._stop(Status.UNSURE if progress.is_cut else Status.ENDED, stop)
        elif json.string_start is None or self._reopen(text, progress.last_token, progress.is_settled):
            self.status = Status.INSIDE
        else:
            self._stop(Status.UNSURE, stop)

    def _reopen(self, text: str, start: int, is_settled: bool) -> bool:
        """Whether the copy can go on in the string that is open from `start`."""
        prefix = self._syntax.pattern(r"\w{0,2}(?=(?#opening-quote))").match(text, start)
        for quotes in self._syntax.quotes_by_start.get(text[prefix.end()], ()) if prefix else ():
            if prefix and text.startswith(quotes.opener, prefix.end()):
                is_sure = is_settled or len(quotes.opener) > 1  # a long quote is no slip
                self._style = _style_of(self._dialect, prefix[0] + quotes.opener, quotes.closer, is_sure)
                break
        return self._style is not None

    @cached_property
    def _syntax(self) -> Syntax:
        return syntax_of(self._dialect)

    @cached_property
    def _plain(self) -> PlainSpellings:
        return plain_spellings(self._dialect)


@lru_cache(maxsize=16)
def _marks_of(syntax: Syntax) -> re.Pattern[str]:
    """A character that may end a token or a fault, as the middle of a long quote does not."""
    quotes = {each for pair in syntax.quotes for each in (pair.opener, pair.closer)}
    marks = [
        each
        for each in string.punctuation
        if category(each) in _DEPTHS or syntax.pattern("(?#comma)").match(each)
    ]
    marks += [each[-1] for each in quotes]
    halves = {each[:end] for each in quotes for end in range(2, len(each))}
    no_half = "".join(f"(?<!{re.escape(each)})" for each in halves)
    wholes = "".join(f"|(?<={re.escape(each)})" for each in quotes if len(each) > 1)
    return re.compile(rf"(?:[\n{re.escape(''.join(marks))}]|[^\w\s\0-\x7f])(?:{no_half}{wholes})")


class _Style(NamedTuple):
    opener: str
    closer: str
    is_raw: bool
    is_plain: bool  # its quotes only stand for JSON's, one character for one
    stops: str
    plain: Callable[[str, int], Any]  # matches a run that stands in JSON as it is
    special: Callable[[str, int], re.Match[str] | None]  # the next character or escape, once it is whole


@lru_cache(maxsize=64)
def _style_of(dialect: Dialect, opener: str, closer: str, is_sure: bool = True) -> _Style | None:
    """None if the dialect has no such string. Unless it `is_sure` to be open, a closing bracket stops it."""
    if _as_json(dialect, opener, closer, "") is None:
        return None
    is_raw = _as_json(dialect, opener, closer, "\\n") == "\\\\n"
    # Text that begins like a long closer may be a misspelt one.
    special = [re.escape(closer[:2]), r"\r\n|\r(?=[\s\S])", r"\\" if is_raw else _ANY_ESCAPE, r"[^\\\r]"]
    stops = "" if is_sure else "".join(each for each in string.punctuation if category(each) == "Pe")
    plain = rf'[^"\\\x00-\x1f{re.escape(closer[0] + stops)}]*'
    is_plain = plain_spellings(dialect)[f"{opener}a{closer}"] == '"a"'
    return _Style(
        opener, closer, is_raw, is_plain, stops, re.compile(plain).match, re.compile("|".join(special)).match
    )


@lru_cache(maxsize=4096)
def _as_json(dialect: Dialect, opener: str, closer: str, special: str) -> str | None:
    """What the grammar makes of this inside such a string, or None if that needs a guess."""
    reading = reading_of_sample(f"{opener} {special} {closer}", dialect)
    return reading.strict[2:-2] if reading and isinstance(reading.value, str) else None
