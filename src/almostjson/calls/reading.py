"""Has the dialect's reader read a part of the reply, or a text made from one."""

from __future__ import annotations

from almostjson.calls.frames import Formats
from almostjson.calls.pieces import Piece, moved, placed, unreadable
from almostjson.calls.rules import CLOSED_BY_FRAME, broken_call
from almostjson.errors import LimitError, RepairError
from almostjson.limits import Budget, exceeded
from almostjson.options import Options
from almostjson.parser.driver import RestCost
from almostjson.parser.policy import result_of, settle
from almostjson.parser.reader import reader_for
from almostjson.parser.reading import Reading
from almostjson.reply.continuation import cost_if_whole_text
from almostjson.result import recorded_edits
from almostjson.rules import TRUNCATING
from almostjson.schema.readings import with_unquoted_text
from almostjson.text.edits import unbundled
from almostjson.text.strict import skip_blank, value_at

_CHARACTERS_PER_STEP = 40  # of text that was read in vain
_FEW_STEPS = 10
_MEMBER = '{"": '  # before a value, so that it gets the repairs that are only made inside an object


class PieceReader:
    def __init__(self, text: str, formats: Formats, options: Options, budget: Budget) -> None:
        self.text = text
        self.formats = formats
        self.options = options
        self.budget = budget

    def read(self, text: str, pos: int, shift: int, rest_cost: RestCost) -> Piece:
        """`text` stands at `shift` in the reply. With `coerce`, unquoted words are left to the schema."""
        options = self.options
        piece = self._read_in(options, text, pos, shift, rest_cost)
        if piece.error and options.coerce and (wider := with_unquoted_text(options.dialect)):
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

    def between(self, start: int, end: int) -> Piece:
        """The one value that fills a stretch of the frame."""
        written = self.text[start:end].rstrip()
        if valid := _valid(written):
            return Piece(start + valid.start, start + valid.end, valid.value)
        end = start + len(written)
        if (scalar := self.formats.scalars.at(self.text, start)) and scalar.end == end:
            return scalar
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
