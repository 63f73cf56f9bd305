"""Looks for the payload in a growing text. Recent text gives a hint, and the whole has the last word."""

from __future__ import annotations

from typing import NamedTuple

from almostjson.errors import RepairError
from almostjson.limits import Budget
from almostjson.options import Options
from almostjson.reply import arriving
from almostjson.reply.arriving import Sighting
from almostjson.streaming.transcript import Pace, Transcript

_RECENT = 300  # characters that are looked at again with each new chunk
_LONGEST_MARKER = 40


class Find(NamedTuple):
    """What the whole text shows. The sighting's offsets count from `origin`."""

    sighting: Sighting
    origin: int
    after_reasoning: bool  # reasoning has just closed, so what came before may have been a draft


class Finder:
    def __init__(self, transcript: Transcript, options: Options) -> None:
        self._transcript = transcript
        self._options = options
        self._pace = Pace(times=8)
        self._origin = 0  # all before is reasoning
        self._seen = 0
        self._surveyed = 0  # the length when the whole text was last surveyed
        self._in_reasoning = False
        self._has_hint = False
        self._after_reasoning = False

    def look(self, payload_end: int | None) -> Find | None:
        """None if there is no news. `payload_end` is where the present payload stops, if there is one."""
        end, dialect = self._transcript.end, self._options.dialect
        seen, self._seen = self._seen, end
        start = max(
            self._origin, payload_end or 0, seen - (_LONGEST_MARKER if self._in_reasoning else _RECENT)
        )
        recent = self._transcript.since(start)
        if self._in_reasoning:
            closed_at = arriving.reasoning_end(recent, dialect)
            if closed_at is None:
                return None
            self._origin = self._seen = start + closed_at
            self._in_reasoning = False
            return self.look(None)
        if payload_end is None:
            self._has_hint |= start == self._origin or end - self._origin > 2 * self._surveyed
        else:
            closed_at = arriving.reasoning_end(recent[max(0, seen - start - _LONGEST_MARKER) :], dialect)
            self._after_reasoning |= closed_at is not None
        self._has_hint = self._has_hint or self._after_reasoning or self._hints(recent)
        if not (self._has_hint and self._pace.allows(end - self._origin, end)):
            return None
        find = Find(self._survey(self._transcript.since(self._origin)), self._origin, self._after_reasoning)
        self._has_hint = self._after_reasoning = False
        self._surveyed, self._in_reasoning = end - self._origin, find.sighting.in_reasoning
        return find

    def _hints(self, recent: str) -> bool:
        return arriving.may_begin(recent, 0, self._options.dialect) and self._survey(recent).is_sure

    def _survey(self, text: str) -> Sighting:
        try:
            options = self._options
            return arriving.sighting_in(
                text, options.dialect, Budget(options.limits, len(text)), options.prefer
            )
        except (RepairError, RecursionError):
            return Sighting()  # a limit, on which the end of the stream decides
