"""Where a value in a frame ends, when damage keeps the value itself from telling."""

from __future__ import annotations

from functools import partial
from itertools import islice, takewhile

from almostjson.actions.hints import may_hold_raw_backslashes
from almostjson.calls.frames import State
from almostjson.calls.pieces import Piece, unreadable
from almostjson.calls.reading import PieceReader, closed
from almostjson.reply.continuation import cost_in_any_text
from almostjson.rules import TRUNCATING
from almostjson.text.strict import value_at

_MOST_ENDS = 16
_LONGEST_EXPRESSION = 2000


class Values(PieceReader):
    _marker = 0, -1  # there is none from the one offset up to the other
    _stretch = ""  # the text between them
    _last: Piece | None = None  # several families may ask for the same container

    def container(self, start: int, after: State, repairs: bool) -> Piece | None:
        """The object or array at `start`. Without `repairs`, only if it is valid."""
        if self._last and self._last.start == start:
            return self._last
        found = value_at(self.text, start)
        if found and may_hold_raw_backslashes(self.text, start, found[1]) and self.text[:start].strip():
            return self._damaged_container(start, after)
        if found and not (repairs and self._rest_cost(after, self.text, found[1])):
            self._last = Piece(start, found[1], found[0])
            return self._last
        return self._damaged_container(start, after) if repairs else None

    def _rest_cost(self, after: State, text: str, pos: int) -> int | None:
        """A bracket after the value may be the frame's own."""
        if self.formats.terminals["SOMETHING_ELSE"].match(text, pos) or after.way_on.match(text, pos):
            return 0
        return cost_in_any_text(self.options.dialect, self.budget)(text, pos)

    def _damaged_container(self, start: int, after: State) -> Piece:
        """It ends at the next marker at the latest, unless that marker is inside one of its strings."""
        text, marker, rest_cost = self.text, self._next_marker(start), partial(self._rest_cost, after)
        if marker == len(text):
            self._last = self.read(text, start, 0, rest_cost)
            return self._last
        shift = self._marker[0]
        near = self.read(self._stretch, start - shift, shift, rest_cost)
        if not near.error and not near.is_cut:
            self._last = near
            return near
        far = self.plainly(start, rest_cost)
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
            found = self.formats.marker.search(self.text, pos)
            self._marker = pos, found.start() if found else len(self.text)
            self._stretch = self.text[pos : found.start()].rstrip() if found else ""
        return self._marker[1]

    def value(self, start: int, after: State) -> Piece:
        """Any value that the frame goes on after."""
        text = self.text
        piece = self.formats.scalars.at(text, start)
        if piece is None and (found := value_at(text, start)):
            piece = Piece(start, found[1], found[0])
        if piece and after.goes_on(text, piece.end):
            return piece

        def rest_cost(text: str, pos: int) -> int | None:
            return 0 if after.goes_on(text, pos) else None

        piece = self.plainly(start, rest_cost)
        if piece and not piece.is_cut:
            return piece
        end = self._value_end(start, after)
        if piece and not (end and self.formats.marker.match(text, end)):
            return piece  # only a marker shows that an open string was not cut off
        if end is not None:
            return self.between(start, end)
        self.spend(len(text) - start, start)
        piece = self.read(text, start, 0, rest_cost)
        if piece.error:  # what is left of the line is part of it, and no call of its own
            line_end = text.find("\n", piece.end)
            return unreadable(piece.error, start, line_end if line_end >= 0 else len(text))
        return piece

    def _value_end(self, start: int, after: State) -> int | None:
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


def _ends_in_string(piece: Piece) -> bool:
    return any(edit.rule.id in TRUNCATING and '"' in edit.replacement for edit in piece.edits)
