"""Reads the values in a frame, and finds where one ends when damage keeps it from telling."""

from __future__ import annotations

import re
from functools import lru_cache, partial
from itertools import islice, takewhile

from almostjson.actions.hints import may_hold_raw_backslashes
from almostjson.caching import cached_property
from almostjson.calls.drafts import Piece, placed, quoted, rewritten, unreadable
from almostjson.calls.frames import Formats, FrameState
from almostjson.calls.rules import CLOSED_BY_FRAME, broken_call
from almostjson.compiler.loader import COMPILING, syntax_of
from almostjson.dialect import Dialect
from almostjson.errors import LimitError, RepairError
from almostjson.limits import Budget, exceeded
from almostjson.options import Options
from almostjson.parser.driver import RestCost
from almostjson.parser.plain import reading_of_sample
from almostjson.parser.policy import result_of, settle
from almostjson.parser.reader import reader_for
from almostjson.parser.reading import Reading
from almostjson.reply.continuation import cost_if_whole_text, cost_in_any_text
from almostjson.reply.patterns import any_of
from almostjson.result import recorded_edits
from almostjson.rules import TRUNCATING, Risk, Rule
from almostjson.text.edits import Edit, moved, patch, unbundled
from almostjson.text.strict import BOM, skip_blank, value_at

_CHARACTERS_PER_STEP = 40  # of text that was read in vain
_FEW_STEPS = 10
_MOST_ENDS = 16
_LONGEST_EXPRESSION = 2000
_SAMPLE = "a"
_MEMBER = '{"": '  # before a value, so that it gets the repairs that are only made inside an object


class Values:
    _marker = 0, -1  # there is none from the one offset up to the other
    _stretch = ""  # the text between them
    _last: Piece | None = None  # several families may ask for the same container
    _broken: Piece | None = None  # the same, for one that has no plain reading

    def __init__(self, text: str, formats: Formats, options: Options, budget: Budget) -> None:
        self.text = text
        self.formats = formats
        self.options = options
        self.budget = budget

    @cached_property
    def _scalars(self) -> _Scalars:
        with COMPILING:
            return _scalars_of(self.options.dialect)

    def read(self, text: str, pos: int, shift: int, rest_cost: RestCost) -> Piece:
        """`text` stands at `shift` in the reply. With `coerce`, unquoted words are left to the schema."""
        options = self.options
        piece = self._read_in(options, text, pos, shift, rest_cost)
        if not (piece.error and options.coerce):
            return piece
        from almostjson.schema.readings import with_unquoted_text

        if wider := with_unquoted_text(options.dialect):
            again = self._read_in(options._replace(dialect=wider), text, pos, shift, rest_cost)
            if not again.error:
                again.refusal = piece.error
                return again
        return piece

    def plainly(self, start: int, rest_cost: RestCost) -> Piece | None:
        """The value at `start`, if no guess is needed to find its end."""
        budget = Budget(self.options.limits._replace(max_steps=_FEW_STEPS), 0)  # stops any search at once
        try:
            reading = reader_for(self.options.dialect).read(self.text, start, budget, rest_cost, False)
        except LimitError as error:
            if error.limit != "max_steps":
                raise
            self.spend(error.pos - start, start)
            return None
        if reading.error or reading.failures or reading.rivals:
            self.spend(reading.end - start, start)
            return None
        return _piece_of(self.text, reading, 0)

    def _has_doubtful_backslashes(self, start: int, end: int) -> bool:
        """Whether valid JSON needs the parser all the same. A text that is valid as a whole never does."""
        text = self.text
        if text.find("\\", start, end) < 0:
            return False
        is_whole = skip_blank(text, end) == len(text) and start == skip_blank(text, text.startswith(BOM))
        return not is_whole and may_hold_raw_backslashes(text, start, end)

    def between(self, start: int, end: int) -> Piece:
        """The one value that fills a stretch of the frame."""
        written = self.text[start:end].rstrip()
        if (valid := _valid(written)) and not self._has_doubtful_backslashes(start, end):
            return Piece(start + valid.start, start + valid.end, valid.value)
        end = start + len(written)
        member = self.read(f"{_MEMBER}{written}}}", 0, start - len(_MEMBER), cost_if_whole_text)
        if member.error:
            return unreadable(member.error, start, end)
        if any(edit.start < start for edit in member.edits) or list(member.value) != [""]:
            return unreadable(broken_call("this is not one value", self.text, start, "a value"), start, end)
        if any(edit.end > end for edit in member.edits):  # the brace was taken for the value's own
            alone = closed(self.read(written, 0, start, cost_if_whole_text))
            return unreadable(alone.error, start, end) if alone.error else alone
        piece = Piece(start, end, member.value[""], member.edits)
        piece.cost, piece.refusal = member.cost, member.refusal
        return piece

    def held(self, string: str, pos: int) -> Piece:
        """The value that a string at `pos` holds. Its offsets are of that string."""
        piece = _valid(string)
        if piece is None:
            first = value_at(string, skip_blank(string, 0))
            if first and self.formats.terminals["ARGUMENTS"].match(string, skip_blank(string, first[1])):
                error = broken_call("the arguments of several calls are run together", self.text, pos)
                return unreadable(error, 0, len(string))
            piece = self.read(string, 0, 0, cost_if_whole_text)
        for error in filter(None, (piece.error, piece.refusal)):
            placed(error, self.text, pos)
        return piece

    def unwrapped(self, string: Piece, rule: Rule) -> Piece:
        """That value in the string's place, as one rewrite."""
        held = self.held(string.value, string.start)
        if error := held.error or held.refusal:
            return unreadable(error, string.start, string.end)
        strict = patch(string.value, held.edits, held.start, held.end)
        rules = (edit.rule for edit in (*string.edits, *held.edits))
        return rewritten((string.start, string.end), held.value, strict, rule, *rules)

    def spend(self, characters: int, pos: int) -> None:
        """Charges for text that will be read again, so that the time stays linear."""
        self.budget.steps -= max(0, characters) // _CHARACTERS_PER_STEP
        if self.budget.steps < 0:
            raise exceeded("max_steps", self.budget.limits, self.text, pos)

    def _read_in(self, options: Options, text: str, pos: int, shift: int, rest_cost: RestCost) -> Piece:
        try:
            reading = reader_for(options.dialect).read(text, pos, self.budget, rest_cost)
        except LimitError as error:
            raise placed(error, self.text, error.pos + shift) from None
        try:
            return _piece_of(text, settle(text, reading, options), shift)
        except RepairError as error:
            return unreadable(placed(error, self.text, error.pos + shift), pos + shift, reading.end + shift)

    def container(self, start: int, after: FrameState, repairs: bool) -> Piece | None:
        """The object or array at `start`. Without `repairs`, only if it is valid."""
        if self._last and self._last.start == start and (repairs or not self._last.edits):
            return self._last
        found = value_at(self.text, start)
        if found and self._has_doubtful_backslashes(start, found[1]):
            return self._damaged_container(start, after)
        if found and not (repairs and self._rest_cost(after, self.text, found[1])):
            self._last = Piece(start, found[1], found[0])
            return self._last
        return self._damaged_container(start, after) if repairs else None

    def _rest_cost(self, after: FrameState, text: str, pos: int) -> int | None:
        """A bracket after the value may be the frame's own."""
        if self.formats.terminals["SOMETHING_ELSE"].match(text, pos) or after.way_on.match(text, pos):
            return 0
        return cost_in_any_text(self.options.dialect, self.budget)(text, pos)

    def _damaged_container(self, start: int, after: FrameState) -> Piece:
        """It ends at the next marker at the latest, unless that marker is inside one of its strings."""
        text, marker, rest_cost = self.text, self._next_marker(start), partial(self._rest_cost, after)
        if marker == len(text):
            self._last = self.read(text, start, 0, rest_cost)
            return self._last
        shift = self._marker[0]
        known = self._broken if self._broken and self._broken.start == start else None
        near = known or self.read(self._stretch, start - shift, shift, rest_cost)
        if not near.error and not near.is_cut:
            self._last = near
            return near
        far = None if known else self.plainly(start, rest_cost)
        self._broken = near if near.error and not far else None
        if far and not far.is_cut:
            return far
        self.spend(far.end - marker if far else 0, start)
        is_end = after.way_on.match(text, marker)
        if near.error:
            near = unreadable(near.error, start, marker)
        elif is_end or not _ends_in_string(near):
            return closed(near)
        if is_end or self._opens_call(marker, marker + 1):
            return near
        far = self.read(text, start, 0, rest_cost)
        if far.error or self._opens_call(marker, far.end):
            self.spend(far.end - marker, start)
            return near
        return far

    def _opens_call(self, start: int, end: int) -> bool:
        """Whether an opener begins a line here. A guess that took it in would swallow a call."""
        text = self.text
        openers = takewhile(lambda each: each.start() < end, self.formats.opener.finditer(text, start))
        return any(text[each.start() - 1] in "\n}" for each in openers)

    def _next_marker(self, pos: int) -> int:
        if not self._marker[0] <= pos <= self._marker[1]:
            found = self.formats.boundary.search(self.text, pos)
            self._marker = pos, found.start() if found else len(self.text)
            self._stretch = self.text[pos : found.start()].rstrip() if found else ""
        return self._marker[1]

    def value(self, start: int, after: FrameState) -> Piece:
        """Any value that the frame goes on after."""
        text = self.text
        piece = self._scalars.at(text, start)
        if piece is None and (found := value_at(text, start)):
            piece = (
                None if self._has_doubtful_backslashes(start, found[1]) else Piece(start, found[1], found[0])
            )
        if piece and after.goes_on(text, piece.end):
            return piece

        def rest_cost(text: str, pos: int) -> int | None:
            return 0 if after.goes_on(text, pos) else None

        piece = self.plainly(start, rest_cost)
        if piece and not piece.is_cut:
            return piece
        end = self._value_end(start, after)
        if piece and not (end and self.formats.boundary.match(text, end)):
            return piece  # only a marker shows that an open string was not cut off
        if end is not None:
            return self.between(start, end)
        self.spend(len(text) - start, start)
        piece = self.read(text, start, 0, rest_cost)
        if piece.error:  # what is left of the line is part of it, and no call of its own
            line_end = text.find("\n", piece.end)
            return unreadable(piece.error, start, line_end if line_end >= 0 else len(text))
        return piece

    def _value_end(self, start: int, after: FrameState) -> int | None:
        """The first place where the frame goes on, but not within the parentheses of an expression."""
        text, patterns = self.text, self.formats.patterns
        first = after.way_on.search(text, start + 1)
        if first is None:
            return None
        ends = after.way_on.finditer(text, first.start(), first.start() + _LONGEST_EXPRESSION)
        for end in (found.start() for found in islice(ends, _MOST_ENDS)):
            opened = patterns["(?#call-opener)"].findall(text, start, end)
            if len(opened) <= len(patterns["(?#call-closer)"].findall(text, start, end)):
                return end
        return first.start()


def _piece_of(text: str, reading: Reading, shift: int) -> Piece:
    if _may_have_keys(reading.value):
        edits = recorded_edits(result_of(text, reading, lambda: reading.edits))
    else:
        edits = unbundled(reading.edits)
    piece = Piece(
        reading.start + shift, reading.end + shift, reading.value, moved(edits, shift) if shift else edits
    )
    piece.cost, piece.stop = reading.cost, max(reading.stop, reading.end) + shift
    return piece


def _may_have_keys(value: object) -> bool:
    """A repair may have made two of them alike, which only a result's record tells."""
    return type(value) is dict or (type(value) is list and not {dict, list}.isdisjoint(map(type, value)))


def _valid(text: str) -> Piece | None:
    start = skip_blank(text, 0)
    found = value_at(text, start)
    return Piece(start, found[1], found[0]) if found and skip_blank(text, found[1]) == len(text) else None


def closed(piece: Piece) -> Piece:
    """The frame goes on after the piece, so closers that it lacks were left out, and not cut off."""
    cuts = [edit for edit in piece.edits if edit.rule.id in TRUNCATING]
    if all(edit.replacement and not edit.replacement.strip('"]}') for edit in cuts):
        piece.edits = [edit._replace(rule=CLOSED_BY_FRAME) if edit in cuts else edit for edit in piece.edits]
    return piece


def _ends_in_string(piece: Piece) -> bool:
    return any(edit.rule.id in TRUNCATING and '"' in edit.replacement for edit in piece.edits)


class _Scalars:
    """The commonest values of keywords. Reading them here halves the time of a call in Python's syntax.

    The parser is asked once about each literal and each style of quotes, and its answer serves for all.
    """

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
    reading = reading_of_sample(text, dialect)
    edits = [(edit.start, edit.end, edit.rule.risk) for edit in reading.edits] if reading else []
    return reading if edits == [(0, len(text), Risk.SAFE)] else None


_scalars_of = lru_cache(maxsize=16)(_Scalars)
