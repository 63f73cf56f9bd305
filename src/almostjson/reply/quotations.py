"""Whether a place in a reply is only quoted. Text is looked at only once something in it matters."""

from __future__ import annotations

from collections import deque
from functools import lru_cache
from typing import NamedTuple

from almostjson.dialect import Dialect
from almostjson.grammar.markers import Kind, Region
from almostjson.grammar.names import RegionKind
from almostjson.reply.patterns import patterns_of
from almostjson.reply.source import Incomplete, Search, Source
from almostjson.text.regexes import compiled
from almostjson.text.strict import skip_blank

_BLOCKS = (RegionKind.BLOCK_QUOTATION, Kind.QUOTATION, Kind.FOREIGN)
_SHORT = (RegionKind.LINE_QUOTATION, RegionKind.INLINE_QUOTATION)
_KINDS = (*_BLOCKS, *_SHORT, RegionKind.ELEMENT)
_MOST_OPEN = 8  # elements that are remembered
_NAMED_GROUP = compiled(r"\(\?P<\w+>")


class Quotation(NamedTuple):
    """One that is not `closed`, and any `element`, may be no quotation at all."""

    kind: str
    start: int
    end: int
    closed: bool = True


class _Opener(NamedTuple):
    region: Region
    start: int
    end: int
    name: str


class Quotations:
    """The places that it is asked about must ascend. `found` are the certain ones that held any."""

    def __init__(self, source: Source, start: int) -> None:
        self._source = source
        self._openers: Search | None = None
        self._paragraphs_seen = 0  # up to here, none can be passed over
        self._never_closed: set[tuple[Region, str]] = set()
        self.found: list[Quotation] = []
        self.restart(start)

    def restart(self, pos: int) -> None:
        """Nothing is open at `pos`."""
        self._pos = pos
        self._last: Quotation | None = None
        self._unclosed: deque[Quotation] = deque(maxlen=_MOST_OPEN)
        self._elements: deque[_Opener] = deque(maxlen=_MOST_OPEN)

    def forget(self, start: int) -> None:
        """What was opened since `start` and never closed has ended."""
        while self._unclosed and self._unclosed[-1].start >= start:
            self._unclosed.pop()

    def pass_over(self, end: int) -> None:
        """The quotes in what was last asked about, up to `end`, are its own."""
        self._pos = max(self._pos, end)

    def around(self, start: int, end: int, *, within_line: bool = False) -> Quotation | None:
        """The one that is open at `start`. Its closer is sought from `end` on."""
        while not (self._last and start < self._last.end):
            if opener := self._opener_before(start):
                self._follow(opener, start, end, within_line)
                continue
            for each in reversed(self._unclosed):
                if start < each.end:
                    return each
            return None
        if self._last not in self.found[-1:]:
            self.found.append(self._last)
        return self._last

    def block_at(self, pos: int) -> Quotation | None:
        """As `around`, but an inline one stays open, for what is at `pos` to be read first."""
        return None if self._stops_at_inline(pos) else self.around(pos, pos)

    def is_open_at(self, pos: int) -> bool:
        return self._stops_at_inline(pos) or self.around(pos, pos) is not None

    def _stops_at_inline(self, pos: int) -> bool:
        while not (self._last and pos < self._last.end) and (opener := self._opener_before(pos)):
            if (
                opener.region.kind == RegionKind.INLINE_QUOTATION
                and self._inline_end(opener, opener.end, pos)[0] > pos
            ):
                return True
            self._follow(opener, pos, pos, False)
        return False

    def element_around(self, start: int, end: int) -> Quotation | None:
        """For a place that `around` was just asked about."""
        while self._elements:
            opener = self._elements[-1]
            closed_at = self._block_end(opener)
            if closed_at and closed_at > start:
                return Quotation(RegionKind.ELEMENT, opener.start, max(end, closed_at))
            self._elements.pop()
        return None

    def _opener_before(self, pos: int) -> _Opener | None:
        if self._pos >= pos:
            return None
        if self._openers is None:
            self._regions, any_opener, self._long_opener = _openers(self._source.dialect)
            self._openers = Search(self._source, any_opener)
        at = self._openers.next_from(self._pos)
        if self._paragraphs_seen <= at < pos:
            self._pass_paragraphs(at, pos)
            at = self._openers.next_from(self._pos)
        if at >= pos or not (found := self._openers.found()):
            return None
        region = self._regions[(found.lastindex or 0) - 1]
        return _Opener(region, at, found.end(), self._name(region.opener, at))

    def _pass_paragraphs(self, start: int, pos: int) -> None:
        """Those before `pos`, as far as each quotation in them must end with its line or paragraph."""
        source, text = self._source, self._source.text
        end = skip_blank(text, pos) + 1
        if end > len(text) or text.find("\n", start, pos) < 0:
            self._paragraphs_seen = pos
            return
        long = source.search(self._long_opener, start, end)
        pos = min(pos, long.start() + 1) if long else pos
        for line_end in ("\n", "\n\n"):
            at = text.rfind(line_end, start, pos)
            if at >= 0 and source.match("(?#PARAGRAPH_END)", at):
                self._pos = at
                break
        self._paragraphs_seen = pos

    def _name(self, regex: str, pos: int) -> str:
        found = self._source.match(regex, pos) if "(?P<" in regex else None
        return found["name"].lower() if found else ""

    def _follow(self, opener: _Opener, start: int, end: int, within_line: bool) -> None:
        source, kind = self._source, opener.region.kind
        stop: int | None = None
        if kind == RegionKind.LINE_QUOTATION:
            line_end = source.search(opener.region.closer, opener.end)
            stop = line_end.end() if line_end else None
        elif kind == RegionKind.INLINE_QUOTATION:
            limit, closes = self._inline_end(opener, opener.end, before=start)
            if limit > start:
                limit, closes = self._inline_end(opener, end)
                closes = closes and not (within_line and "\n" in source.text[end:limit])
                if not closes:
                    self._unclosed.append(Quotation(kind, opener.start, max(limit, end), closed=False))
            stop = limit if closes else None
        elif source.match("(?#tag)", opener.start) and source.is_mention(opener.start, opener.end):
            pass
        elif kind == RegionKind.ELEMENT:
            self._elements.append(opener)
        elif (stop := self._block_end(opener)) is None:
            self._unclosed.append(Quotation(kind, opener.start, len(source.text), closed=False))
        self._last = Quotation(kind, opener.start, stop) if stop else None
        self._pos = stop or opener.end

    def _inline_end(self, opener: _Opener, pos: int, before: int | None = None) -> tuple[int, bool]:
        """Its end, and whether that is its closer. Another opener of its kind shows that it has none."""
        at, found = self._source.scan(_inline_ends(opener.region), pos)
        if before is not None and at >= before:
            return before + 1, False
        if found is None and self._source.is_open:
            raise Incomplete
        return (found.end(), True) if found and found["closer"] is not None else (at, False)

    def _block_end(self, opener: _Opener) -> int | None:
        """Regions of one name nest."""
        source, (region, _, pos, name) = self._source, opener
        if (region, name) in self._never_closed:
            return None
        depth = 1
        while depth and (found := source.search(_block_marks(region), pos)):
            pos = found.end()
            if found.lastgroup and name == self._name(region[2 if found["closer"] else 1], found.start()):
                depth += -1 if found["closer"] else 1
        source.charge(opener.start, 1, (len(source.text) if depth else pos) - opener.end)
        if depth:
            self._never_closed.add((region, name))
        return None if depth else pos


@lru_cache(maxsize=64)
def _inline_ends(region: Region) -> str:
    """The group stands last, so that a search can skip to the first characters."""
    return f"(?:{region.closer})(?P<closer>)|{region.opener}|(?#PARAGRAPH_END)"


@lru_cache(maxsize=64)
def _block_marks(region: Region) -> str:
    closer, again = (_NAMED_GROUP.sub("(?:", each) for each in (region.closer, region.opener))
    return f"(?P<closer>{closer})|(?P<again>{again})|(?#STRING)"


@lru_cache(maxsize=32)
def _openers(dialect: Dialect) -> tuple[list[Region], str, str]:
    """The regions, and expressions for any opener and for one of those that may span paragraphs.

    The last group of a match tells which region it opens.
    """
    regions = [region for kind in _KINDS for region in patterns_of(dialect).regions.get(kind, ())]
    long = [region for region in regions if region.kind not in _SHORT]
    return regions, _any_opener(regions), _any_opener(long)


def _any_opener(regions: list[Region]) -> str:
    return "|".join(f"(?:{_NAMED_GROUP.sub('(?:', region.opener)})()" for region in regions)
