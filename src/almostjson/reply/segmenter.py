"""Goes through a reply once, and tells its prose, reasoning, fences, values and calls apart.

The syntax is that of grammars/surroundings/structure.lark. On an `OpenSource` it stops where the text so far
does not tell, and goes on from there when it is run again. So a whole text is one chunk.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from enum import Enum
from functools import lru_cache
from typing import NamedTuple, Protocol

from almostjson.caching import cached_property
from almostjson.dialect import Dialect
from almostjson.grammar.markers import Kind
from almostjson.grammar.names import RegionKind
from almostjson.reply.patterns import patterns_of
from almostjson.reply.quotations import Quotations
from almostjson.reply.source import Incomplete, Search, Source
from almostjson.text.strict import skip_blank

_make = tuple.__new__  # twice as fast as calling a named tuple
_LONGEST_HEADER = 100  # characters of a call that may name its channel


class Role(Enum):
    PROSE = "prose"
    REASONING = "reasoning"
    REASONING_MARKER = "reasoning marker"
    FENCE_MARKER = "fence marker"
    TOKEN = "token"  # what a chat template writes between messages
    VALUE = "value"
    CALL = "call"


class Segment(NamedTuple):
    role: Role
    start: int
    end: int


class Fence(NamedTuple):
    marker: str
    start: int
    content: int  # where that begins
    label: str
    is_json: bool


class Consumer(Protocol):
    """Reads the values or the calls. Its methods may raise Incomplete, if they have changed nothing."""

    def read(self, which: int, found: re.Match[str]) -> int:
        """At a match of one of its `starts`. Gives where to go on from: that place, if nothing begins."""

    def begin_block(self, pos: int) -> int:
        """At the start of the text, of a fence's content or of what follows reasoning. Gives the same."""

    def discard(self) -> None:
        """All that it has read so far was in reasoning."""


@lru_cache(maxsize=32)
def _markers_of(dialect: Dialect) -> str:
    _, *in_words = patterns_of(dialect).regions[RegionKind.REASONING]
    return "|".join(("(?#reasoning)|(?#thought-opener)|(?#fence)", *(each.opener for each in in_words)))


class Segmenter:
    """`segments` cover the text up to `pos`. `starts` are the expressions at which the consumer is asked.

    `in_reasoning` says whether the prompt opened reasoning. While it is None, a lone closer would show that.
    """

    def __init__(
        self,
        source: Source,
        starts: Sequence[str],
        start: int = 0,
        in_reasoning: bool | None = None,
    ) -> None:
        self.source = source
        self.start = self.pos = start
        self.segments: list[Segment] = []
        self.quotations = Quotations(source, start)
        self.fence: Fence | None = None
        self.fences: list[tuple[Fence, int]] = []  # those that have ended, and where
        self.is_settled = in_reasoning is not None  # no later text can show that this was reasoning
        self.reasoning_start: int | None = None  # of reasoning that is open
        self.on_marker: Callable[[int, int], None] | None = None  # is told of each fence and reasoning marker
        self._begins_block = not in_reasoning
        self._reasoning, *self._in_words = source.patterns.regions[RegionKind.REASONING]
        markers = _markers_of(source.dialect)
        self._searches = self._outside = [Search(source, regex) for regex in (markers, *starts)]
        self._ends: dict[str, Search] = {}
        if in_reasoning:
            self._open_reasoning(start, start)

    def run(self, consumer: Consumer) -> None:
        """As far as the text tells. The consumer is not kept, since a cycle would wait for the collector."""
        try:
            while self._step(consumer):
                pass
        except Incomplete:
            pass
        self._pass_text(self.pos)

    def take(self, role: Role, start: int, end: int) -> int:
        """For the consumer: it has read this stretch, and the markers and quotes in it are text."""
        self._pass_text(start)
        segments = self.segments
        while segments and segments[-1].end > start:
            last = segments.pop()
            segments += [last._replace(end=start)] if last.start < start else []
        segments.append(_make(Segment, (role, start, end)))
        self.quotations.pass_over(end)
        return end

    def ignore_reasoning(self) -> None:
        """For a look inside reasoning."""
        self._outside[0] = Search(self.source, "(?#fence)")

    def lone_closer(self, start: int, end: int) -> int | None:
        """Where a marker between these would show that all before it was reasoning."""
        at = end if self.is_settled else self._closers.next_from(start)
        return at if at < end and self._closers.found() else None

    def fence_end(self, pos: int) -> int | None:
        """The end of the line that seems to close the open fence."""
        found = self._fence_lines.first_from(pos) if self.fence else None
        return found.end() if found and found["bare"] is not None else None

    @cached_property
    def _closers(self) -> Search:
        return Search(self.source, self._reasoning.closer)

    @cached_property
    def _fence_lines(self) -> Search:
        return Search(self.source, r"\n[ \t]*(?#fence)(?P<bare>[ \t\r]*(?![^\n]))?")

    def _step(self, consumer: Consumer) -> bool:
        if self._begins_block:
            self.pos, self._begins_block = max(self.pos, consumer.begin_block(self.pos)), False
        pos, at, nearest = self.pos, len(self.source.text), None
        for search in self._searches if pos < at else ():
            if (place := search.final if search.final >= pos else search.next_from(pos)) < at:
                at, nearest = place, search
                if at == pos:
                    break
        if at > pos:
            self.pos = at
        if not (nearest and (found := nearest.found())):
            return False
        if self.reasoning_start is not None:
            end = self._in_reasoning(found)
        elif which := self._outside.index(nearest):
            end = consumer.read(which - 1, found)
        else:
            end = self._at_marker(found, consumer)
        self.source.charge(at)
        if end > at:
            self.pos = end
        else:
            nearest.skip()
        return True

    def _pass_text(self, end: int) -> None:
        segments = self.segments
        start = segments[-1].end if segments else self.start
        if start < end:
            role = Role.PROSE if self.reasoning_start is None else Role.REASONING
            if segments and segments[-1].role is role:
                start = segments.pop().start
            segments.append(_make(Segment, (role, start, end)))

    def _take_marker(self, role: Role, start: int, end: int) -> None:
        if self.on_marker:
            self.on_marker(start, end)
        self.take(role, start, end)

    def is_quoted(self, start: int, end: int) -> bool:
        """For a marker."""
        quotation = self.quotations.around(start, end, within_line=True)
        return quotation is not None and quotation.closed

    def is_text(self, start: int, end: int) -> bool:
        """For a marker: whether it is quoted, spoken of, or in a fence."""
        return self.is_quoted(start, end) or self.source.is_mention(start, end) or bool(self.fence_end(end))

    def _at_marker(self, found: re.Match[str], consumer: Consumer) -> int:
        source, (start, end) = self.source, found.span()
        if source.match("(?#fence)", start):
            return self._at_fence(start, end)
        if self.is_text(start, end):
            return end
        if not source.match(self._reasoning.closer, start):
            return self._open_reasoning(start, end)
        if not (self.is_settled or self._follows_message(start)):
            consumer.discard()
            self.segments, self.fences, self.quotations.found = [], [], []
            self.fence, self.reasoning_start = None, self.start
        return self._close_reasoning(start, end)

    def _follows_message(self, pos: int) -> bool:
        """After a call that was a message of its own, the next message does not show that it was a draft."""
        closer, text = self.source.patterns["(?#thought-closer)"], self.source.text
        return bool(self.source.match("(?#thought-closer)", pos)) and any(
            role is Role.CALL and closer.search(text, start, min(end, start + _LONGEST_HEADER))
            for role, start, end in self.segments
        )

    def _open_reasoning(self, start: int, end: int) -> int:
        source, thoughts = self.source, self.source.patterns.regions[Kind.THOUGHT]
        if start < end:
            thoughts = [each for each in (*thoughts, *self._in_words) if source.match(each.opener, start)]
        own = [each.closer for each in thoughts]
        regex = "|".join((self._reasoning.closer, *own, "(?#channel)", self._reasoning.opener))
        self._searches = [self._ends.setdefault(regex, Search(self.source, regex))]
        if start < end:
            self._take_marker(Role.REASONING_MARKER, start, end)
        self.is_settled, self.reasoning_start = True, end
        return end

    def _in_reasoning(self, found: re.Match[str]) -> int:
        source, (start, end) = self.source, found.span()
        if source.match(self._reasoning.opener, start):
            if skip_blank(source.text, self.reasoning_start or 0) < start:
                return end
            self._take_marker(Role.REASONING_MARKER, start, end)  # as the prompt did, the reply opens it too
            self.reasoning_start = end
            return end
        if self.is_quoted(start, end):
            return end
        if source.match("(?#channel-opener)", start):
            end = start  # it belongs to the next message
        return self._close_reasoning(start, end)

    def _close_reasoning(self, start: int, end: int) -> int:
        self._take_marker(Role.REASONING_MARKER, start, end)
        self.quotations.restart(end)
        self.is_settled, self.reasoning_start, self._searches = True, None, self._outside
        self._begins_block = True
        return end

    def _at_fence(self, start: int, end: int) -> int:
        source, fence, region = self.source, self.fence, self.source.patterns.regions[RegionKind.FENCE][0]
        opener, closer = source.match(region.opener, start), source.match(region.closer, start)
        label = (opener["json"] or opener["label"] or "") if opener else ""
        marker = source.text[start:end]
        end = opener.end() if opener else end
        if self.is_quoted(start, end) or source.is_mention(start, end):
            return end
        if fence and not marker.startswith(fence.marker):
            return end  # a shorter one, or one of another kind, is part of the content
        opener = opener if label or not fence else None  # inside a fence, a bare marker opens nothing
        if not opener and not (closer and fence):
            return end
        self._take_marker(Role.FENCE_MARKER, start, end)
        if fence:
            self.fences.append((fence, start if label else end))
            self.quotations.forget(fence.start)
        if opener:
            self.fence = Fence(marker, start, end, label, bool(opener["json"]))
            self._begins_block = True
        else:
            self.fence = None
        return end
