"""The value so far: which payload to follow, and what it shows."""

from __future__ import annotations

from typing import Any

from almostjson.dialect import finds_payload
from almostjson.options import Options
from almostjson.streaming.finder import Find, Finder
from almostjson.streaming.follower import Follower
from almostjson.streaming.transcript import Transcript
from almostjson.text.positions import Path, has_entry
from almostjson.text.strict import BOM, skip_blank

_LONGEST_FALSE_START = 200  # a text may begin like JSON for this long, and yet be prose: `[1] Smith, ...`


class View:
    def __init__(self, options: Options) -> None:
        self.started = False
        self.value: Any = None
        self.open_path: Path | None = ()  # of the innermost value that has not ended
        self.start: int | None = None  # of the payload in the text
        self.is_announced = False  # the payload leads the text or stands in a json fence
        self._options = options
        self._transcript = Transcript()
        self._finder = Finder(self._transcript, options) if finds_payload(options.dialect) else None
        self._follower: Follower | None = None
        self._first: int | None = None  # where the text stops being blank

    @property
    def length(self) -> int:
        return self._transcript.end

    @property
    def end(self) -> int:
        """Where the payload stops so far."""
        return self.length - (self._follower.unused if self._follower else 0)

    def show(self, value: Any, open_path: Path | None) -> None:
        self.started, self.value, self.open_path = True, value, open_path

    def is_complete(self, path: Path) -> bool:
        value = self.value
        for part in path:
            if not has_entry(value, part):
                return False
            value = value[part]
        return self.started and (self.open_path is None or self.open_path[: len(path)] != path)

    def extend(self, new: str) -> None:
        seen = self.length
        self._transcript.append(new)
        if self._follower:
            self._read(self._follower, new)
        elif self._first is None and (first := skip_blank(new, not seen and new.startswith(BOM))) < len(new):
            self._first = seen + first
            self._follow(self._first, is_announced=True, only_json=self._finder is not None)
        follower = self._follower
        if self._finder and self._first is not None and (follower is None or follower.unused):
            find = self._finder.look(self.end if follower else None)
            if find:
                self._weigh(find)

    def _follow(self, start: int, *, is_announced: bool, only_json: bool = False) -> None:
        self.start, self.is_announced = start, is_announced
        self._follower = Follower(self._options, only_json=only_json)
        self._read(self._follower, self._transcript.since(start))

    def _read(self, follower: Follower, new: str) -> None:
        follower.extend(new)
        is_false_start = follower.is_stuck and self._finder and not _has_data(follower.value)
        if is_false_start or (follower.only_json and not follower.is_json):
            self._follower = self.start = None
        elif follower.has_value:
            self.show(follower.value, follower.open_path)
            if self.length > _LONGEST_FALSE_START and _has_data(self.value):
                follower.only_json = False

    def _weigh(self, find: Find) -> None:
        sighting, follower = find.sighting, self._follower
        reading = sighting.reading
        if reading and sighting.is_sure:
            start = find.origin + reading.start
            # Text with no reading yet may be a string that holds the value that was found.
            holds_on = follower and follower.is_stuck and not (sighting.in_json_fence or find.after_reasoning)
            if start != self.start and not holds_on:
                self._follow(start, is_announced=sighting.in_json_fence or start == self._first)
        elif follower:
            if find.after_reasoning:
                self._follower = self.start = None
        elif reading and (
            reading.value == {} or (reading.value == [] and (sighting.in_fence or not reading.edits))
        ):
            self.show(reading.value, () if reading.edits else None)
        elif sighting.in_reasoning and not _has_data(self.value):
            self.started, self.value, self.open_path = False, None, ()  # the bracket began a marker


def _has_data(value: Any) -> bool:
    """Whether it is a container with more in it than brackets, as `[[ ## a marker` is not."""
    while isinstance(value, list) and len(value) == 1 and isinstance(value[0], list):
        value = value[0]
    return isinstance(value, (dict, list)) and bool(value)
