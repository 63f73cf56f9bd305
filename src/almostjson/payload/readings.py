"""Reads the places that the survey picks out. The grammar is asked only when strict JSON will not do."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from almostjson.dialect import Dialect, extensions_of
from almostjson.limits import Budget
from almostjson.parsing.reading import Reading
from almostjson.payload import looks, rest
from almostjson.text.edits import Edit
from almostjson.text.strict import skip_blank, value_at

if TYPE_CHECKING:
    from almostjson.parsing.reader import Reader

_NO_COMMENT = re.compile(r"[^\W_]|[!-\"$-.:-~]|\Z")  # no built-in comment or space starts with these
_PLAIN_START = re.compile(r"""(?![uUrRbBfF]{1,2}["'])[^\W\d]|[<`*\[{]|\Z""")
_MAY_BE_STRICT = re.compile(r"""\{\s*["}]|\[\s*[-0-9"tfn{\[\]]""")  # a failed scan is slow
_DATA = re.compile(r"""[{\["']|[0-9],""")
_BARE_ITEMS = re.compile(
    r"""(?:"[^"\n]*"|'[^'\n]*'|-?[0-9][0-9.]*)(?:, |,(?![0-9]{3}\b))\s*["'0-9{\[tfnTFN-]"""
)


class Readings:
    def __init__(self, text: str, dialect: Dialect, budget: Budget, known: Reading | None) -> None:
        self._text = text
        self._dialect = dialect
        self._budget = budget
        self._known = {known.start: known} if known else {}
        self.is_extended = bool(extensions_of(dialect))  # then nothing can be told by its looks

    @property
    def _reader(self) -> Reader:
        from almostjson.parsing.reader import reader_for

        return reader_for(self._dialect)

    def strict(self, start: int) -> Reading | None:
        """Valid JSON that does not seem to go on."""
        found = value_at(self._text, start) if _MAY_BE_STRICT.match(self._text, start) else None
        if found is None or rest.looks_like_more(self._text, found[1]):
            return None
        return self._with_trailing_comments(Reading(start, found[1], found[0]))

    def among_text(self, start: int) -> Reading:
        text = self._text
        reading = self._known.pop(start, None) or self._reader.read(
            text, start, self._budget, rest.cost_among_text
        )
        if reading.stuck:
            reading.end = reading.stop = max(looks.balanced_end(text, start), reading.end)
            return reading
        for each in (reading, *reading.rivals):
            self._with_trailing_comments(each)
        unaccounted = reading.edits and not reading.error and rest.looks_like_more(text, reading.stop)
        if unaccounted and (reading.cost > rest.STRAY_COST or not rest.is_member(text, reading.stop)):
            reading.error = rest.ended_too_soon(text, reading.end)
        return reading

    def _with_trailing_comments(self, reading: Reading) -> Reading:
        """Comments belong to the value if nothing else follows. Otherwise a `#` may be a Markdown heading."""
        reading.margins, reading.stop = [], reading.end
        after = skip_blank(self._text, reading.end)
        if self.is_extended or not _NO_COMMENT.match(self._text, after):
            stop, edits = self.comments(after)
            if rest.ends_block(self._text, stop):
                reading.stop, reading.margins = stop, edits
        return reading

    def comments(self, pos: int) -> tuple[int, list[Edit]]:
        return self._reader.ignorable(self._text, pos)

    def starts_plainly(self, pos: int) -> bool:
        """With a word, a tag or a bracket, and so with no comment or scalar worth loading the grammar for."""
        return not self.is_extended and bool(_PLAIN_START.match(self._text, pos))

    def whole_block(self, start: int, fenced: bool) -> Reading | None:
        """A scalar, tuple or bare list that is all of the text or of its fence."""
        text = self._text
        rest_cost = rest.cost_if_whole_block if fenced else rest.cost_if_whole_text
        is_tuple = text.startswith("(", start)
        widens = is_tuple or bool(_BARE_ITEMS.match(text, start))
        reading = self._reader.read(text, start, self._budget, rest_cost, widens)
        if reading.stuck:
            return None
        if reading.error:
            is_data = reading.error.code == "action" or (is_tuple and _DATA.search(text, start, reading.end))
            return reading if is_data else None
        # An apostrophe may open prose, and quotes may be put around a whole document.
        is_quoting = text[start] != '"' or text.startswith(("{", "["), skip_blank(text, start + 1))
        return None if reading.cost and isinstance(reading.value, str) and is_quoting else reading
