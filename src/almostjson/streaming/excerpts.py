"""An item is read and checked as a text of its own, and then given its place in the stream again."""

from __future__ import annotations

from typing import Any

from almostjson.errors import RepairError, SchemaError
from almostjson.result import Instance, Result, Rewrite, recorded_edits
from almostjson.text.buffer import Buffer
from almostjson.text.edits import Span, moved
from almostjson.text.lines import Place, line_and_column

_MOST_BLANKS = 1 << 18  # further into a stream that forgets its text, an error's `doc` is only what is left


class Item(Result[Instance]):
    """A result whose offsets, lines and columns count from the start of its stream."""

    __module__ = "almostjson"  # for pickles
    __slots__ = ("_alone", "_place", "_stream")

    def __init__(self, alone: Result, place: tuple[int, int, int], stream: Buffer | None = None) -> None:
        self._alone, self._place, self._stream = alone, Place(*place), stream
        super().__init__(
            alone.value,
            "",
            self._in_stream(alone.span),
            lambda: moved(recorded_edits(alone), place[0]),
            self._in_stream((0, len(alone.source))),
            lambda: alone.alternatives,
        )
        self.instance = alone.instance

    def _in_stream(self, span: Span) -> Span:
        return span[0] + self._place.pos, span[1] + self._place.pos

    @property
    def source(self) -> str:
        """The stream up to the item's end, with blanks for what the stream did not keep."""
        return _text_before(self._place, self._stream) + self._alone.source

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
        return Item, (self._alone, tuple(self._place))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Result):
            return NotImplemented
        return (self.span, self.text, self.rewrites) == (other.span, other.text, other.rewrites)

    __hash__ = Result.__hash__


def _text_before(place: Place, stream: Buffer | None) -> str:
    if stream:
        return stream.between(0, place.pos)
    return ("\n" * (place.line - 1) + " " * (place.column - 1)).rjust(place.pos)


def placed(error: RepairError, place: Place, stream: Buffer | None) -> RepairError:
    """Moves an error into its stream, where its `doc` stands at `place`."""
    doc = error.doc

    def in_stream(pos: int) -> Place:
        return place.plus(Place(pos, *line_and_column(doc, pos)))

    error.pos, error.lineno, error.colno = in_stream(error.pos)
    error.doc = _text_before(place, stream) + doc if stream or place.pos <= _MOST_BLANKS else doc
    if isinstance(error, SchemaError):
        error.problems = [each._replace(**in_stream(each.pos)._asdict()) for each in error.problems]
    return error
