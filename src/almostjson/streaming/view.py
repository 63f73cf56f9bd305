"""The value so far: the grammar's cut-off reading of the text so far."""

from __future__ import annotations

import re
from typing import Any

from almostjson.dialect import Dialect, finds_payload
from almostjson.errors import RepairError
from almostjson.limits import Budget, Limits
from almostjson.parsing.reading import Reading
from almostjson.payload import arriving
from almostjson.streaming.shelf import Shelf
from almostjson.text.positions import Path

_SHORT = 2000  # a longer buffer that gives no view is read again only once it has grown by an eighth
_OVERLAP = 40  # enough to hold a tag that two chunks share
_SHELVE_FROM = 400
_AFTERWARDS = 400  # how much text after the value may still show that it had not ended
_WORD_AT_END = re.compile(r"[-+.\w]+\Z")
_PLAIN_TEXT = re.compile(r"[\w ,.:;!?()-]+")  # cannot end a string
_WHOLE_WORDS = ("true", "false", "null", "True", "False", "None")


class View:
    def __init__(self, dialect: Dialect, limits: Limits) -> None:
        self._dialect = dialect
        self._limits = limits
        self.started = False
        self.value: Any = None
        self.open_path: Path | None = ()  # of the innermost value that has not ended
        self._seek("")

    def _seek(self, text: str) -> None:
        self._buffer = text
        self._shelf = Shelf()
        self._sighting: arriving.Sighting | None = None  # once the buffer starts with the payload
        self._ended_at: int | None = None
        self._resume: Any = None  # the reader's place in the buffer
        self._thinking = False
        self._string_is_open = False
        self._tried_at = 0
        self._surveyed = 0

    def show(self, value: Any, open_path: Path | None) -> None:
        self.started, self.value, self.open_path = True, value, open_path

    def extend(self, new: str) -> None:
        recent = self._buffer[-_OVERLAP:] + new
        if self._thinking:
            end = arriving.reasoning_end(recent, self._dialect)
            self._buffer, self._thinking = recent[end:], end is None
            if self._thinking:
                return
        elif self._ended_at is not None and (better := self._better_place(recent)) is not None:
            self._seek(recent[better:])
        elif self._ended_at is not None and len(self._buffer) > self._ended_at + _AFTERWARDS:
            self._buffer = self._buffer[: self._ended_at + _AFTERWARDS] + recent[-_OVERLAP:]
            return
        else:
            self._buffer += new
            only_text = self._string_is_open and _PLAIN_TEXT.fullmatch(new) and "\\" not in recent
            if only_text and len(self._buffer) <= _SHELVE_FROM:
                self.value = _with_appended(self.value, self.open_path or (), new)
                return
        self._string_is_open = False
        if self._tried_at > _SHORT and len(self._buffer) < self._tried_at * 9 // 8:
            return
        try:
            if self._sighting is not None or self._find_payload():
                self._read()
        except (RepairError, RecursionError):
            self._tried_at = len(self._buffer)  # a limit: the view stays as it is, and close() decides

    def _better_place(self, recent: str) -> int | None:
        if not (self._sighting and finds_payload(self._dialect)):
            return None
        return arriving.better_place(recent, self._dialect, self._sighting.in_json_fence)

    def _find_payload(self) -> bool:
        text = self._buffer = self._buffer.removeprefix("\ufeff")
        if not finds_payload(self._dialect):
            self._sighting = arriving.Sighting()
            return True
        if len(text) > _SHORT and not arriving.may_begin(text, max(0, self._surveyed - 200), self._dialect):
            return False
        self._surveyed = len(text)
        sighting = arriving.sighting_in(text, self._dialect, Budget(self._limits, len(text)))
        reading, self._thinking = sighting.reading, sighting.in_reasoning
        if reading is None:
            return False
        if not sighting.is_sure:
            if reading.value == {} or (reading.value == [] and (sighting.in_fence or not reading.edits)):
                self.show(reading.value, () if reading.edits else None)
            return False
        self._buffer, self._sighting = text[reading.start :], sighting
        return True

    def _read(self) -> None:
        from almostjson.parsing.reader import reader_for

        text = self._buffer
        reader = reader_for(self._dialect, allows_cuts=True)
        budget = Budget(self._limits, len(text))
        reading, self._resume = reader.read_on(
            text, budget, arriving.rest_cost_of(self._dialect), self._resume
        )
        cut = reading.edits[-1] if reading.edits and reading.edits[-1].rule.id == "cut-off" else None
        # A string that so far ends in a bracket has not lost its quote: more is coming.
        if (
            reading.error
            or reading.rivals
            or any(edit.rule.id == "missing-quote-or-cut" for edit in reading.edits[-9:])
        ):
            self._tried_at = len(text)
            return
        value = self._shelf.restore(reading.value)
        if cut is None:
            if isinstance(value, (dict, list, str)):
                self._ended_at = reading.end
                self.show(value, None)
            return
        self._ended_at = None
        self._show_open(value, reading, cut.start, cut.replacement)
        if len(text) > _SHELVE_FROM:
            self._buffer, self._resume = self._shelf.shorten(text, reading), None
        self._tried_at = len(self._buffer)

    def _show_open(self, value: Any, reading: Reading, cut_at: int, completion: str) -> None:
        depth = len(completion) - len(completion.rstrip("}]"))
        in_string = completion.rstrip("}]").endswith('"')
        path: list[str | int] = []
        node = value
        for level in range(depth):
            if not node or not isinstance(node, (dict, list)):
                break
            last = next(reversed(node)) if isinstance(node, dict) else len(node) - 1
            if level < depth - 1 or in_string:
                path.append(last)
                node = node[last]
            elif self._ends_in_half_a_word(cut_at, completion):
                del node[last]
        if depth or in_string:
            self.show(value, tuple(path))
            self._string_is_open = in_string and cut_at == len(self._buffer)

    def _ends_in_half_a_word(self, cut_at: int, completion: str) -> bool:
        """`-12` may go on to be `-1250.5`."""
        word = _WORD_AT_END.search(self._buffer[-8:])
        is_value = cut_at == len(self._buffer) or completion[0] not in "}]"
        return word is not None and is_value and word.group() not in _WHOLE_WORDS


def _with_appended(value: Any, path: Path, more: str) -> Any:
    """A copy in which the string at `path` is longer. What is not on the path is shared."""
    if not path:
        return value + more
    longer = value.copy()
    longer[path[0]] = _with_appended(value[path[0]], path[1:], more)
    return longer
