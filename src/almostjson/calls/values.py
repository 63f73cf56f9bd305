"""Hands a frame's values to the dialect's reader, and tells it where they end."""

from __future__ import annotations

import re
from itertools import islice

from almostjson.calls.frames import Formats, State
from almostjson.calls.pieces import Piece, placed, unreadable
from almostjson.calls.rules import CLOSED_BY_FRAME, broken_call
from almostjson.errors import LimitError, RepairError
from almostjson.limits import Budget, exceeded
from almostjson.options import Options
from almostjson.parsing.driver import RestCost
from almostjson.parsing.policy import result_of, settle
from almostjson.parsing.reader import reader_for
from almostjson.payload import continuation
from almostjson.result import recorded_edits
from almostjson.rules import TRUNCATING
from almostjson.schema.unquoted import with_unquoted_text
from almostjson.text.edits import Edit
from almostjson.text.strict import skip_blank, value_at

_CHARACTERS_PER_STEP = 200  # of text that was read in vain
_MOST_ENDS = 16
_MEMBER = '{"": '  # before a value, so that it gets the repairs that are only made inside an object


class Values:
    def __init__(self, text: str, formats: Formats, options: Options, budget: Budget) -> None:
        self._text = text
        self._formats = formats
        self._options = options
        self._budget = budget
        self._rest_cost = continuation.cost_in_any_text(options.dialect, budget)
        self._marker = (0, -1)  # there is none from the one offset up to the other
        self._stretch = 0, ""  # the text up to that marker, and where it starts
        self._last: tuple[int, Piece] | None = None  # several families may ask for the same container

    def container(self, start: int, after: State, repairs: bool) -> Piece | None:
        """The object or array at `start`. Without `repairs`, only if it is valid."""
        if self._last and self._last[0] == start:
            return self._last[1]
        if found := value_at(self._text, start):
            piece = Piece(start, found[1], found[0])
            if not repairs or not self._rest_cost(self._text, piece.end):
                self._last = start, piece
                return piece
        return self._damaged_container(start, after) if repairs else None

    def _damaged_container(self, start: int, after: State) -> Piece:
        """It ends at the next marker at the latest, unless that marker is inside one of its strings."""
        text, marker = self._text, self._next_marker(start)
        if marker == len(text):
            self._last = start, self._read(text, start, 0, self._rest_cost)
            return self._last[1]
        shift, stretch = self._stretch
        near = self._read(stretch, start - shift, shift, self._rest_cost)
        if not near.error and not near.is_cut:
            self._last = start, near
            return near
        far = self._read(text, start, 0, self._rest_cost, widens=False)
        if not (far.error or far.cost or far.is_cut):
            return far
        self.spend(far.end - marker, start)
        in_string = any(edit.rule.id in TRUNCATING and edit.replacement == '"' for edit in near.edits)
        if after.way_on.match(text, marker) or not (near.error or in_string):
            return unreadable(near.error, start, marker) if near.error else self._closed(near)
        if near.error and self._formats.opener.match(text, marker):
            return unreadable(near.error, start, marker)
        far = self._read(text, start, 0, self._rest_cost)
        return self._ended_at(far, near, marker)

    def _ended_at(self, far: Piece, near: Piece, marker: int) -> Piece:
        """A guess that takes in the opener of a call at the start of a line would swallow that call."""
        opener = self._formats.opener.search(self._text, marker, far.end)
        if far.error or (opener and self._text[opener.start() - 1] == "\n"):
            self.spend(far.end - marker, near.start)
            return near
        return far

    def _next_marker(self, pos: int) -> int:
        if not self._marker[0] <= pos <= self._marker[1]:
            found = self._formats.marker.search(self._text, pos)
            self._marker = pos, found.start() if found else len(self._text)
            self._stretch = pos, self._text[pos : found.start()].rstrip() if found else ""
        return self._marker[1]

    def value(self, start: int, after: State) -> Piece:
        """Any value that the frame goes on after."""
        text = self._text

        def rest_cost(text: str, pos: int) -> int | None:
            return 0 if after.goes_on(text, pos) else None

        found = value_at(text, start)
        if found and after.goes_on(text, found[1]):
            return Piece(start, found[1], found[0])
        plain = self._read(text, start, 0, rest_cost, widens=False, plainly=True)
        if not plain.error:
            return plain
        self.spend(plain.end - start, start)
        end = self._value_end(start, after.way_on)
        if end is None:
            self.spend(len(text) - start, start)
            return self._read(text, start, 0, rest_cost)
        return self.between(start, end)

    def _value_end(self, start: int, way_on: re.Pattern[str]) -> int | None:
        """The first place where the frame goes on, but not within the parentheses of an expression."""
        text, patterns = self._text, self._formats.patterns
        first = way_on.search(text, start + 1)
        if first is None:
            return None
        line_end = text.find("\n", first.start(), first.start() + 2000)
        for found in islice(
            way_on.finditer(text, first.start(), max(line_end, first.start() + 2000)), _MOST_ENDS
        ):
            opened, closed = (
                len(patterns[side].findall(text, start, found.start()))
                for side in ("(?#call-opener)", "(?#call-closer)")
            )
            if opened <= closed:
                return found.start()
        return first.start()

    def between(self, start: int, end: int) -> Piece:
        """The one value that fills a stretch of the frame."""
        written = self._text[start:end].rstrip()
        end = start + len(written)
        shift = start - len(_MEMBER)
        member = self._read(f"{_MEMBER}{written}}}", 0, shift, continuation.cost_if_whole_text)
        if member.error:
            return unreadable(member.error, start, end)
        inside = [edit for edit in member.edits if edit.start >= start]
        if not isinstance(member.value, dict) or list(member.value) != [""] or inside != list(member.edits):
            return unreadable(broken_call("this is not one value", self._text, start, "a value"), start, end)
        if any(edit.end > end for edit in inside):  # the brace was taken for the value's own
            member = self._closed(self._read(written, 0, start, continuation.cost_if_whole_text))
            return unreadable(member.error, start, end) if member.error else member
        piece = Piece(skip_blank(self._text, start), end, member.value[""], inside)
        piece.cost, piece.refusal = member.cost, member.refusal
        return piece

    def held(self, string: str, pos: int) -> Piece:
        """The value that a string at `pos` holds. Its offsets are of that string."""
        found = value_at(string, start := skip_blank(string, 0))
        if found and skip_blank(string, found[1]) == len(string):
            return Piece(start, found[1], found[0])
        piece = self._read(string, 0, 0, continuation.cost_if_whole_text)
        for error in filter(None, (piece.error, piece.refusal)):
            placed(error, self._text, pos)
        return piece

    @staticmethod
    def _closed(piece: Piece) -> Piece:
        """The frame goes on after the piece, so what it lacks at its end was left out, and not cut off."""
        cuts = [edit for edit in piece.edits if edit.rule.id in TRUNCATING]
        if all(
            edit.start == edit.end or not edit.replacement.strip('"]}') and edit.replacement for edit in cuts
        ):
            piece.edits = [
                edit._replace(rule=CLOSED_BY_FRAME) if edit.rule.id in TRUNCATING else edit
                for edit in piece.edits
            ]
        return piece

    def _read(
        self, text: str, pos: int, shift: int, rest_cost: RestCost, widens: bool = True, plainly: bool = False
    ) -> Piece:
        """`text` stands at `shift` in the reply. With `plainly`, a reading that needed a search is refused."""
        options = self._options
        piece = self._read_in(options, text, pos, shift, rest_cost, widens, plainly)
        if piece.error and options.coerce and not plainly and (wider := with_unquoted_text(options.dialect)):
            again = self._read_in(options._replace(dialect=wider), text, pos, shift, rest_cost, widens, False)
            if not again.error:
                again.refusal = piece.error
                return again
        return piece

    def _read_in(
        self,
        options: Options,
        text: str,
        pos: int,
        shift: int,
        rest_cost: RestCost,
        widens: bool,
        plainly: bool,
    ) -> Piece:
        try:
            reading = reader_for(options.dialect).read(text, pos, self._budget, rest_cost, widens)
        except LimitError as error:
            raise placed(error, self._text, error.pos + shift) from None
        try:
            reading = settle(text, reading, options)
            if plainly and reading.failures:
                raise broken_call("the value is damaged", text, pos)
        except RepairError as error:
            return unreadable(placed(error, self._text, error.pos + shift), pos + shift, reading.end + shift)
        edits = recorded_edits(result_of(text, reading, lambda: reading.edits))
        if shift:
            edits = [Edit(start + shift, end + shift, new, rule) for start, end, new, rule in edits]
        piece = Piece(reading.start + shift, reading.end + shift, reading.value, edits)
        piece.cost, piece.stop = reading.cost, max(reading.stop, reading.end) + shift
        return piece

    def spend(self, characters: int, pos: int) -> None:
        """Charges for text that will be read again, so that the time stays linear."""
        self._budget.steps -= max(0, characters) // _CHARACTERS_PER_STEP
        if self._budget.steps < 0:
            raise exceeded("max_steps", self._budget.limits, self._text, pos)
