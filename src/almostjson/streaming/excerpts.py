"""An item is read and checked as a text of its own. Here it is cut out, and then given its place again."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from almostjson.errors import RepairError, SchemaError
from almostjson.result import Result, Rewrite, recorded_edits
from almostjson.streaming.transcript import Transcript
from almostjson.text.edits import Edit, Span
from almostjson.text.lines import Place, line_and_column

Alternatives = Callable[[], Sequence[Any]]

_MOST_BLANKS = 1 << 18  # further into a stream that forgets its text, an error's `doc` is only what is left


def excerpt(value: Any, written: str, start: int, edits: Iterable[Edit], others: Alternatives) -> Result:
    """The result whose source is only what was `written` at `start`."""
    return Result(value, written, (0, len(written)), _moved(edits, -start), None, others)


def _moved(edits: Iterable[Edit], by: int) -> list[Edit]:
    return [Edit(start + by, end + by, replacement, rule) for start, end, replacement, rule in edits]


class Item(Result):
    """A result whose offsets, lines and columns count from the start of its stream."""

    __slots__ = ("_alone", "_place", "_transcript")

    def __init__(self, alone: Result, place: Place, transcript: Transcript | None = None) -> None:
        self._alone, self._place, self._transcript = alone, place, transcript
        super().__init__(
            alone.value,
            "",
            self._in_stream(alone.span),
            lambda: _moved(recorded_edits(alone), place.pos),
            self._in_stream((0, len(alone.source))),
            lambda: alone.alternatives,
        )
        self.instance = alone.instance

    def _in_stream(self, span: Span) -> Span:
        return span[0] + self._place.pos, span[1] + self._place.pos

    @property
    def source(self) -> str:
        """The stream up to the item's end, with blanks for what the stream did not keep."""
        return _text_before(self._place, self._transcript) + self._alone.source

    @source.setter
    def source(self, _: str) -> None:
        """It is as long as the stream, so it is not stored, and nothing else here needs it."""

    @property
    def text(self) -> str:
        return self._alone.text

    @property
    def rewrites(self) -> list[Rewrite]:
        if self._rewrites is None:
            self._rewrites = []
            for rewrite in self._alone.rewrites:
                start, line, column = self._place.plus(Place(rewrite.start, rewrite.line, rewrite.column))
                end = start + len(rewrite.original)
                self._rewrites.append(rewrite._replace(start=start, end=end, line=line, column=column))
        return self._rewrites

    def __reduce__(self) -> tuple[Any, ...]:
        return Item, (self._alone, self._place)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Result):
            return NotImplemented
        return (self.span, self.text, self.rewrites) == (other.span, other.text, other.rewrites)

    __hash__ = Result.__hash__


def _text_before(place: Place, transcript: Transcript | None) -> str:
    if transcript:
        return transcript.between(0, place.pos)
    return ("\n" * (place.line - 1) + " " * (place.column - 1)).rjust(place.pos)


def placed(error: RepairError, start: int, place: Place, transcript: Transcript | None) -> RepairError:
    """Moves an error into its stream. From `start` on, its `doc` is the stream's text at `place`."""
    doc = error.doc[start:]

    def in_stream(pos: int) -> Place:
        pos = max(0, pos - start)
        return place.plus(Place(pos, *line_and_column(doc, pos)))

    error.pos, error.lineno, error.colno = in_stream(error.pos)
    error.doc = _text_before(place, transcript) + doc if transcript or place.pos <= _MOST_BLANKS else doc
    if isinstance(error, SchemaError):
        error.problems = [each._replace(**in_stream(each.pos)._asdict()) for each in error.problems]
    return error
