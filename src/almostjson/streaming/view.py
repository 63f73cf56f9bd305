"""The value so far: the grammar's cut-off reading of the text so far."""

from __future__ import annotations

import re
from typing import Any

from almostjson.dialect import Dialect
from almostjson.errors import RepairError
from almostjson.limits import Budget, Limits
from almostjson.payload import looks, rest
from almostjson.payload.landmarks import THOUGHT_CLOSES
from almostjson.payload.looks import Grade
from almostjson.payload.survey import Setting, Survey
from almostjson.positions import Path
from almostjson.reading import Reading
from almostjson.rules import REASONING_BLOCK
from almostjson.streaming.shelf import Shelf

_SHORT = 2000  # a longer buffer that gives no view is read again only once it has grown by an eighth
_OVERLAP = 40  # enough to hold a tag that two chunks share
_SHELVE_FROM = 400
_AFTERWARDS = 400  # how much text after the value may still show that it had not ended
_WORD_AT_END = re.compile(r"[-+.\w]+\Z")
_JSON_FENCE = re.compile(r"```[ \t]*json", re.IGNORECASE)
_MAY_BEGIN = re.compile(r"""[{\[｛［("']""")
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
        self._setting: Setting | None = None  # once the buffer starts with the payload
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
            closer = THOUGHT_CLOSES.search(recent)
            self._buffer = recent[closer.end() :] if closer else recent
            self._thinking = closer is None
            if self._thinking:
                return
        elif self._ended_at is not None and (better := self._better_place(recent)):
            self._seek(recent[better.start() :])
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
            if self._setting is not None or self._find_payload():
                self._read()
        except (RepairError, RecursionError):
            self._tried_at = len(self._buffer)  # a limit: the view stays as it is, and close() decides

    def _better_place(self, recent: str) -> re.Match[str] | None:
        """What has ended was a draft or a sample, if reasoning closes or a json fence opens after it."""
        if not self._dialect._finds_payload:
            return None
        return THOUGHT_CLOSES.search(recent) or (
            None if self._setting is Setting.JSON_FENCE else _JSON_FENCE.search(recent)
        )

    def _find_payload(self) -> bool:
        text = self._buffer = self._buffer.removeprefix("\ufeff")
        if not self._dialect._finds_payload:
            self._setting = Setting.BARE
            return True
        if len(text) > _SHORT and not _MAY_BEGIN.search(text, max(0, self._surveyed - 200)):
            return False
        self._surveyed = len(text)
        survey = Survey(text, 0, self._dialect, Budget(self._limits, len(text))).run()
        found = [candidate for candidate in survey.candidates if candidate.grade >= Grade.LOOSE]
        if not found:
            last = survey.marks[-1] if survey.marks else None
            if last and last[3] is REASONING_BLOCK and last[1] == len(text):
                self._thinking = not THOUGHT_CLOSES.search(text, last[0])
            return False
        reading, _, setting = max(found, key=lambda candidate: candidate.standing)
        has_content = reading.value and isinstance(reading.value, (dict, list, str))
        if not (has_content or looks.has_quoted_member(text, reading.start)):
            # `[` may yet be a tag or a citation, and a number the start of a sentence.
            if reading.value == {} or (reading.value == [] and (setting > Setting.BARE or not reading.edits)):
                self.show(reading.value, () if reading.edits else None)
            return False
        self._buffer, self._setting = text[reading.start :], setting
        return True

    def _read(self) -> None:
        from almostjson.engine.reader import reader_for

        text = self._buffer
        reader = reader_for(self._dialect, allows_cuts=True)
        budget = Budget(self._limits, len(text))
        reading, self._resume = reader.read_on(text, budget, rest.cost_among_text, self._resume)
        cut = reading.edits[-1] if reading.edits and reading.edits[-1][3].id == "cut-off" else None
        # A string that so far ends in a bracket has not lost its quote: more is coming.
        if (
            reading.error
            or reading.rivals
            or any(edit[3].id == "missing-quote-or-cut" for edit in reading.edits[-9:])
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
        self._show_open(value, reading, cut[0], cut[2])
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
