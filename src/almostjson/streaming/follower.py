"""Follows one payload as it grows, reading only its recent text."""

from __future__ import annotations

import re
from typing import Any

from almostjson.compiler.loader import syntax_of
from almostjson.errors import RepairError
from almostjson.options import Options
from almostjson.rules import Risk
from almostjson.streaming.draft import Draft, json_draft, repaired_draft
from almostjson.streaming.shelf import Shelf, open_levels
from almostjson.streaming.transcript import Pace
from almostjson.text.edits import risk_of
from almostjson.text.positions import Path

_SHELVE_FROM = 200
_SHELVE_SAFE_FROM = 80  # repairs are dear to read again, and safe ones are seldom revised
_JSON_IS_CHEAPER = 20  # times, to read
_AFTERWARDS = 400  # how much text after the value may still show that it had not ended
_LONGEST_ESCAPE = 12
_ENDS_TEXT = r"[\\\x00-\x1f]|"  # in a string, what may be more than text, beside a quote
_ENDS_JSON_TEXT = re.compile(_ENDS_TEXT + '"')


class Follower:
    """`value` and `open_path` hold once it `has_value`. They stay while the text has no reading."""

    def __init__(self, options: Options, *, only_json: bool = False) -> None:
        self.only_json = only_json
        self.has_value = False
        self.value: Any = None
        self.open_path: Path | None = ()  # of the innermost value that has not ended
        self.is_json = True  # the buffer is a prefix of valid JSON
        self.is_stuck = False  # it has no reading
        self.unused = 0  # how many of the last characters are no part of the value
        self._options = options
        self._buffer = ""
        self._shelf = Shelf()
        self._pace = Pace(times=50)  # for a buffer that will not shorten, or not yet
        self._length = 0
        self._is_over = False
        self._ends_in_string = False

    def extend(self, new: str) -> None:
        self._length += len(new)
        if self.unused or self.open_path is None:
            self.unused += len(new)
        if self._is_over:
            return
        self._buffer += new
        if self._ends_in_string and len(self._buffer) <= _SHELVE_FROM and self._is_only_text(new):
            self.value = _with_appended(self.value, self.open_path or (), new)
            return
        self._ends_in_string = False
        if self._pace.allows(len(self._buffer) // (_JSON_IS_CHEAPER if self.is_json else 1), self._length):
            try:
                self._read()
            except (RepairError, RecursionError):
                self.is_stuck, self.unused = True, self.unused or len(new)

    def _is_only_text(self, new: str) -> bool:
        if self.is_json:
            return not _ENDS_JSON_TEXT.search(new)
        ends_text = syntax_of(self._options.dialect).pattern(_ENDS_TEXT + "(?#quote-end)")
        return not ends_text.search(self._buffer[-len(new) - _LONGEST_ESCAPE :])

    def _read(self) -> None:
        draft = json_draft(self._buffer)
        self.is_json = draft is not None
        if draft is None and not self.only_json:
            draft = repaired_draft(self._buffer, self._options)
        self.is_stuck = False
        if draft and draft.strict:
            self._show(draft)
        if draft and self.is_json and draft.ends_between_tokens:
            self._buffer = self._buffer.rstrip() + " "  # a model may write nothing but blanks up to its limit

    def _show(self, draft: Draft) -> None:
        levels = open_levels(draft)
        self.value, path = self._shelf.restore(draft, levels)
        self.has_value, self.open_path = True, None if draft.has_ended else path
        self.unused = len(draft.source) - draft.span[1]
        self._is_over = self.unused > _AFTERWARDS
        if draft.has_ended:
            return
        if isinstance(levels[-1].entry.value, str):
            self._ends_in_string = draft.offsets.end_in_source(draft.arrived) == len(draft.source)
        is_safe = draft.edits and risk_of(draft.edits) is Risk.SAFE
        if len(draft.source) > (_SHELVE_SAFE_FROM if is_safe else _SHELVE_FROM):
            self._buffer = self._shelf.shorten(draft, levels)


def _with_appended(value: Any, path: Path, more: str) -> Any:
    """A copy in which the string at `path` is longer. What is not on the path is shared."""
    if not path:
        return value + more
    longer = value.copy()
    longer[path[0]] = _with_appended(value[path[0]], path[1:], more)
    return longer
