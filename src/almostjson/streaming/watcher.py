"""What the two kinds of item stream share: when to read the text that has not been handed out yet."""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator

from almostjson.decoding import undecodable
from almostjson.errors import RepairError
from almostjson.limits import exceeded
from almostjson.result import Result, recorded_edits
from almostjson.schema.acceptance import accepted
from almostjson.streaming.excerpts import Item, placed
from almostjson.streaming.request import Request
from almostjson.streaming.transcript import Chunk, Decoder, Pace, Transcript
from almostjson.streaming.view import View
from almostjson.text.lines import Place

_STEP = 32  # characters between readings
_STEP_IN_JSON = 8  # of text that needs no repair, and so is cheap to read
_LONG_STEP = 96  # of a long item, whose end is then still seen before it is settled
_LONGEST_CONTEXT = 500
_SHORT = 1000  # more pending text than this is read only when a view of it shows an item's end


class Watcher(ABC):
    """Takes the chunks, and gives the items."""

    def __init__(self, request: Request) -> None:
        self.options, self.schema, self.max_risk = request
        self.draft_options = self.options._replace(fit=None)  # the schema never sees a partial value
        if self.schema and self.schema.coerce:
            from almostjson.schema.readings import with_unquoted_text

            dialect = with_unquoted_text(self.options.dialect) or self.options.dialect
            self.draft_options = self.draft_options._replace(dialect=dialect)
        self.transcript = Transcript()
        self.count = 0  # of the items that were given
        self.place = Place()  # where the pending text starts
        self.head = ""  # is read before it: what opens the array, and the last item
        self.context = ""  # the JSON of that item
        self.due = 0  # the length at which it is next read
        self._decoder = Decoder()
        self._pace = Pace(times=8)
        self._view: View | None = None
        self._viewed = self._read_at = 0

    def feed(self, chunk: Chunk) -> Iterator[Result]:
        new = self._decoder.decode(chunk)
        self.transcript.append(new)
        if self.is_due(new):
            self.due = self.transcript.end + (_LONG_STEP if self._is_long else _STEP)
            yield from self.read()
        yield from self._check()

    def finish(self) -> Iterator[Result]:
        self.transcript.append(self._decoder.finish())
        yield from self._check()
        self._view = None  # it holds the pending text, and its value, once more
        yield from self.read_to_the_end()

    def _check(self) -> Iterator[Result]:
        """Raises if the input is bad, after the items before that."""
        origin, limits = self.transcript.origin, self.options.limits
        if self._decoder.failure:
            fault = undecodable(self._decoder.failure, self.transcript.since(origin.pos))
        elif self.transcript.end - origin.pos > limits.max_length:
            fault = exceeded("max_length", limits, self.transcript.since(origin.pos), limits.max_length)
        else:
            return
        yield from self.read_up_to(placed(fault, 0, origin, None).pos)
        raise fault

    @property
    def _is_long(self) -> bool:
        return self.transcript.end - self.place.pos > _SHORT

    def is_due(self, new: str) -> bool:
        return self.transcript.end >= self.due

    @abstractmethod
    def read(self) -> Iterator[Result]:
        """Gives the items that no later text can plausibly change."""

    @abstractmethod
    def read_to_the_end(self) -> Iterator[Result]: ...

    @abstractmethod
    def read_up_to(self, fault: int) -> Iterator[Result]:
        """Gives the items before the place that stops the stream."""

    @abstractmethod
    def shows_an_item(self) -> bool:
        """Whether a view of the pending text shows the end of the next item."""

    def place_of(self, pos: int) -> Place:
        return self.place.after(self.transcript.between(self.place.pos, pos))

    def accepted(self, alone: Result, place: Place, transcript: Transcript | None) -> Result:
        """Holds an item to the dialect, the schema and `max_risk`."""
        try:
            self._check_unquoted_text(alone)
            return Item(accepted(alone, self.schema, self.max_risk), place, transcript)
        except RepairError as error:
            raise placed(error, 0, place, transcript) from None

    def _check_unquoted_text(self, alone: Result) -> None:
        """With `coerce` it is read, but stands only where the schema accounts for it."""
        added = self.draft_options.dialect.features - self.options.dialect.features
        edit = next((edit for edit in recorded_edits(alone) if edit.rule.feature in added), None)
        if edit and self.schema:
            rule = edit.rule
            refusal = RepairError(rule.message, alone.source, edit.start, code="not-allowed", rule=rule.id)
            self.schema.read_again(refusal, lambda _: alone, self.options)

    def move_on(self, end: int, written: str, strict: str, opening: str = "") -> None:
        """Past an item that ends at `end`."""
        if not 0 < len(written) <= _LONGEST_CONTEXT:
            written = strict = _stand_in(written)
        self.count += 1
        self.head, self.context = opening + written, strict
        self.skip_to(end)

    def skip_to(self, pos: int) -> None:
        self.place, self._view, self._read_at = self.place_of(pos), None, 0
        self.due = min(self.due, self.transcript.end + _STEP)

    def view(self, head: str = "") -> View:
        """Of `head` and the pending text."""
        if self._view is None:
            self._view, self._viewed = View(self.draft_options), self.place.pos
            self._view.extend(head + self.transcript.since(self._viewed))
        elif self._viewed < self.transcript.end:
            self._view.extend(self.transcript.since(self._viewed))
        self._viewed = self.transcript.end
        return self._view

    def is_worth_reading(self) -> bool:
        """A view may miss an end, so the pending text is also read each time it doubles."""
        if not self._is_long:
            return True
        length = self.transcript.end - self.place.pos
        if length < 2 * self._read_at and not self.shows_an_item():
            return False
        if not self._pace.allows(length, self.transcript.end):
            return False
        self._read_at = length
        return True

    def hurry(self) -> None:
        self.due = self.transcript.end + _STEP_IN_JSON

    def wait_for(self, pos: int) -> None:
        """A long item is not read again before the text reaches `pos`, where it is settled."""
        if self._is_long:
            self.due = pos


def _stand_in(written: str) -> str:
    """For an item that is too long to read again. It has its look: long, and on one line or on several."""
    return json.dumps({"": " " * _LONGEST_CONTEXT}, indent=1 if "\n" in written else None)


def overturned(index: int, text: str, pos: int) -> RepairError:
    message = f"later text changes the reading of item {index}, which was already handed out"
    return RepairError(message, text, pos, code="overturned", hint="discard the items from that one on")
