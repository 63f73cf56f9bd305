"""Passes over valid JSON with the C scanner, so that a container or a run of entries is one token."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache

from almostjson.grammar.guards.containers import indent_of_line
from almostjson.parser.cursor import Log
from almostjson.parser.respelling import RespelledSlice, Respeller, Slice, Spellings
from almostjson.text.regexes import compiled
from almostjson.text.strict import NOT_JSON, failure_offset, scan_once, value_at

# A failed scan counts the lines before it, so the scanner sees only a slice. Slices grow while all is well.
_FIRST_SLICE = 2048
_LARGEST_SLICE = 65_536
_LONGEST_PAUSE = 63
_FEW_STRINGS = 6  # so few are quicker read one by one
_SAMPLE = 400  # characters, from the start of the payload
_MOST_SPELLINGS = 10_000

_BLANK = r"[ \t\r\n]*"
_STRING = r'"(?:[^"\\\x00-\x1f]*\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4}))*[^"\\\x00-\x1f]*"'
_SCALAR = rf"(?:{_STRING}|-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?|true|false|null)"
_RECORDS = compiled(rf'\[{_BLANK}\{{{_BLANK}"').match
_COMMA = compiled(rf"{_BLANK}(,)(?:{_BLANK}(?=[{{\[])())?").match


@cache
def _scalar_entries(opener: str) -> Callable[[str, int], re.Match[str] | None]:
    """Scalar entries with their commas, then perhaps the way to a container."""
    key = rf"{_STRING}{_BLANK}:{_BLANK}" if opener == "{" else ""
    return compiled(rf"(?:{_BLANK}{key}{_SCALAR}{_BLANK},)*({_BLANK}{key}(?=[{{\[]))?").match


def _has_many_strings(text: str) -> bool:
    """By their ends, since one long string may hold any number of quotes."""
    ends = text.count('":') + text.count('",')
    return ends > _FEW_STRINGS or ("'" in text and ends + text.count("':") + text.count("',") > _FEW_STRINGS)


class Skimmer:
    """Scans no further than `stop`. Where damage is dense it tries less and less often.

    Each method gives where it got to, and the log with whatever was respelled on the way.
    """

    def __init__(self, respeller: Respeller, text: str, origin: int, start: int, stop: int) -> None:
        self._text = text
        self._stop = min(stop, len(text))
        self._respeller = respeller
        self._spellings: Spellings | None = None  # set while respelling is of use
        self._slice: Slice | None = None
        self._size = _FIRST_SLICE
        # The payload as a whole is known not to be JSON, so it is tried only in case it can be respelled.
        # Of a list of records, the first one shows that.
        may_try = start <= origin and not _RECORDS(text, origin)
        is_tried = may_try and _has_many_strings(text[origin : origin + _SAMPLE])
        self._failed_at = -1 if is_tried else origin
        self._failures = 0
        self._pause = 0  # how many containers to leave untried

    def container(self, start: int, room: int, log: Log) -> tuple[int, Log]:
        """Passes the container at `start` if it is valid and nests at most `room` deep."""
        if self._pause or start == self._failed_at:
            self._pause -= self._pause > 0
            return start, log
        view, first = self._slice_at(start)
        last = self._scan(view, first, room)
        if last:
            return self._passed(view, first, last, log)
        if self._slice is None:
            return self.container(start, room, log)
        return start, log

    def entries(self, opener: str, pos: int, room: int, log: Log) -> tuple[int, Log]:
        """Passes the valid entries that follow `pos`, each with its comma."""
        while not self._pause and pos < self._stop:
            view, first = self._slice_at(pos)
            last = self._run(view, opener, first, room)
            if last > first:
                pos, log = self._passed(view, first, last - 1, log)
                pos += 1  # the last comma stays out of the bundle, as it may yet turn out to be trailing
            if self._slice is not None and (last == first or not self._is_used_up(view, pos)):
                break
            self._failed_at = -1
        return pos, log

    def _run(self, view: Slice, opener: str, last: int, room: int) -> int:
        text, match = view.text, _scalar_entries(opener)
        while True:
            run = match(text, last)
            assert run is not None
            if not run.lastindex:
                return run.end()
            last, start = run.span(1)
            while True:
                end = self._scan(view, start, room)
                comma = _COMMA(text, end) if end else None
                if comma is None:
                    return last
                last, start = comma.end(1), comma.end()
                if opener == "{" or comma.lastindex == 1:
                    break

    def _scan(self, view: Slice, start: int, room: int) -> int:
        text = view.text
        try:
            end = scan_once(text, start)[1]
        except NOT_JSON as error:
            at = failure_offset(error)
            in_string = getattr(error, "msg", "").startswith("Invalid")
            foreign = in_string or text[at : at + 1] not in '",:[]{}'
            worth_trying = self._spellings is None and foreign and _has_many_strings(text)
            if worth_trying and ('"' if in_string else text[at]) in self._respeller.first_characters:
                self._spellings, self._slice = Spellings(self._respeller), None
                return 0
            self._failed_at = view.position_of(start)
            self._failures += 1
            self._pause = min(self._failures // 4, _LONGEST_PAUSE)
            return 0
        if end - start > 2 * room and text.count("[", start, end) + text.count("{", start, end) > room:
            return 0
        self._failures = 0
        return end

    @staticmethod
    def _passed(view: Slice, first: int, last: int, log: Log) -> tuple[int, Log]:
        if type(view) is Slice:
            return view.start + last, log
        end = view.position_of(last)
        bundle = view.bundle(first, last)
        return end, (log, bundle, (view.position_of(first), end)) if bundle else log

    def _is_used_up(self, view: Slice, pos: int) -> bool:
        return view.end < self._stop and (view.end - pos) * 4 < view.end - view.start

    def _slice_at(self, pos: int) -> tuple[Slice, int]:
        view = self._slice
        if view is not None and pos < view.end and not self._is_used_up(view, pos):
            if (offset := view.offset_of(pos)) >= 0:
                return view, offset
            self._size = _FIRST_SLICE
        elif view is not None:
            self._size = min(4 * self._size, _LARGEST_SLICE)
            if isinstance(view, RespelledSlice) and not view.changed:
                self._spellings = None
        end = max(pos, min(pos + self._size, self._stop))
        if self._spellings is None:
            self._slice = Slice(self._text, pos, end)
        else:
            if len(self._spellings) > _MOST_SPELLINGS:
                self._spellings = Spellings(self._respeller)
            self._slice = RespelledSlice(self._text, pos, end, self._spellings)
        return self._slice, 0


class BalancedSkimmer:
    """For finding a lost closer: it passes no container that may have taken the closer of the one around it.

    That takes two of one kind, or else two lost closers, and then the last stands left of its opener.
    """

    def __init__(self, text: str, origin: int, start: int, stop: int) -> None:
        self._text = text
        self._stop = stop

    def container(self, start: int, room: int, log: Log) -> tuple[int, Log]:
        text = self._text
        is_member = text[max(0, start - _SAMPLE) : start].rstrip().endswith(":")
        if is_member == (text[start] == "[") and (found := value_at(text[start : start + _FIRST_SLICE], 0)):
            end = start + found[1]
            if end <= self._stop and indent_of_line(text, start) == indent_of_line(text, end):
                return end, log
        return start, log

    def entries(self, opener: str, pos: int, room: int, log: Log) -> tuple[int, Log]:
        return pos, log
