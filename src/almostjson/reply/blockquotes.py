"""A blockquote of several lines is a text of its own, once the marks that begin its lines are gone."""

from __future__ import annotations

from bisect import bisect_right
from copy import copy
from itertools import accumulate
from operator import itemgetter

from almostjson.parser.reading import Reading
from almostjson.reply.source import Source
from almostjson.rules import PROSE
from almostjson.text.edits import Edit, patch, unbundled

_MARKS = r"(?<![^\n\ufeff])(?#QUOTE_MARKS)"
_LINES = rf"{_MARKS}.*(?:\n{_MARKS}.*)+"


class Blockquote:
    """`inner` is its text. The methods give places and readings of that as the reply has them."""

    def __init__(self, source: Source, start: int, end: int) -> None:
        self.end = end
        self._text = source.text
        marks = source.patterns[_MARKS].finditer(source.text, start, end)
        self._marks = [Edit(*mark.span(), "", PROSE) for mark in marks]
        self._shifts = list(accumulate((mark.end - mark.start for mark in self._marks), initial=start))[1:]
        self._lines = [mark.end - shift for mark, shift in zip(self._marks, self._shifts, strict=True)]
        self.inner = Source(patch(source.text, self._marks, start, end), source.dialect, source.budget)

    def placed(self, reading: Reading) -> Reading:
        outer = copy(reading)
        outer.start, outer.end = self._span(reading.start, reading.end)
        outer.stop, outer.margins, outer.failures = outer.end, [], ()
        outer.edits = self._with_marks(reading.edits, outer.start, outer.end)
        outer.rivals = [self.placed(rival) for rival in reading.rivals]
        if costlier := reading.costlier:
            outer.costlier = lambda: [self.placed(each) for each in costlier()]
        if reading.error:
            outer.error = error = copy(reading.error)
            error.doc, error.pos = self._text, self._span(error.pos, error.pos)[0]
        return outer

    def _span(self, start: int, end: int) -> tuple[int, int]:
        first, last = (
            self._shifts[bisect_right(self._lines, pos) - 1] for pos in (start, max(start, end - 1))
        )
        return start + first, end + last

    def _with_marks(self, edits: list[Edit], start: int, end: int) -> list[Edit]:
        """An edit that spans lines removes their marks itself."""
        moved = [Edit(*self._span(*edit[:2]), *edit[2:]) for edit in unbundled(edits)]
        merged: list[Edit] = []
        first, last = (bisect_right(self._marks, pos, key=itemgetter(0)) for pos in (start, end - 1))
        for edit in sorted([*moved, *self._marks[first:last]], key=lambda edit: edit[:2]):
            if not merged or edit.start >= merged[-1].end:
                merged.append(edit)
        return merged


def blockquote_at(source: Source, pos: int) -> Blockquote | None:
    """The one that the line at `pos` and the next are part of."""
    lines = source.match(_LINES, max(source.text.rfind("\n", 0, pos) + 1, source.beginning()))
    return Blockquote(source, *lines.span()) if lines else None
