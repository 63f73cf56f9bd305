"""Passes over valid JSON with the C scanner, so that a container or a run of entries is one token."""

from __future__ import annotations

import re

from almostjson.strict import NOT_JSON, scan_once

_WINDOW = 16_384  # a failed scan counts the lines before it, so it only ever sees a slice
_LONGEST_PAUSE = 63

_BLANK = r"[ \t\r\n]*"
_STRING = r'"[^"\\\x00-\x1f]*(?:\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})[^"\\\x00-\x1f]*)*"'
_SCALAR = rf"(?:{_STRING}|-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?|true|false|null)"
_KEY = rf"{_STRING}{_BLANK}:{_BLANK}"
# Scalar entries with their commas, then perhaps the way to a container.
_ENTRIES = {
    opener: re.compile(rf"(?:{_BLANK}{key}{_SCALAR}{_BLANK},){{0,500}}({_BLANK}{key}(?=[{{\[]))?").match
    for opener, key in (("{", _KEY), ("[", ""))
}
_COMMA = re.compile(rf"{_BLANK},").match


class Skimmer:
    """Scans no further than `stop`. Where damage is dense it tries less and less often."""

    __slots__ = ("_failed_at", "_failures", "_offset", "_stop", "_text", "_window", "pause")

    def __init__(self, text: str, start: int, stop: int) -> None:
        self._text = text
        self._stop = stop
        self._window = ""
        self._offset = 0
        self._failed_at = start
        self._failures = 0
        self.pause = 0  # how many containers to leave untried

    def container(self, start: int, room: int) -> int:
        """The end of the valid container at `start` if it nests at most `room` deep, or 0."""
        if start == self._failed_at:
            return 0
        if self.pause:
            self.pause -= 1
            return 0
        at = start - self._offset
        if not self._window or at > _WINDOW // 2:
            self._window, self._offset, at = self._text[start : min(start + _WINDOW, self._stop)], start, 0
        window = self._window
        try:
            end = scan_once(window, at)[1]
        except NOT_JSON:
            self._failed_at = start
            self._failures += 1
            self.pause = min(self._failures // 4, _LONGEST_PAUSE)
            return 0
        if end - at > 2 * room and window.count("[", at, end) + window.count("{", at, end) > room:
            return 0
        self._failures = 0
        return end + self._offset

    def entries(self, opener: str, pos: int, room: int) -> int:
        """The end of the valid entries that follow `pos`, each with its comma."""
        text, stop, match = self._text, self._stop, _ENTRIES[opener]
        while True:
            run = match(text, pos, stop)
            assert run is not None
            if run.lastindex:
                end = self.container(run.end(), room)
                comma = _COMMA(text, end, stop) if end else None
                if comma is None:
                    return run.start(1)
                pos = comma.end()
            elif run.end() == pos:
                return pos
            else:
                pos = run.end()
