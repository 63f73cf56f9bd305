"""One pass over the text that finds each possible value."""

from __future__ import annotations

import re
from collections.abc import Callable

from almostjson.dialect import extensions_of
from almostjson.grammar.markers import Kind
from almostjson.parser.reading import Reading
from almostjson.reply import appearance, continuation, enclosures, probes
from almostjson.reply.candidates import Grade, Setting
from almostjson.reply.findings import Findings
from almostjson.reply.landmarks import Landmarks, Sign
from almostjson.reply.layout import Layout
from almostjson.reply.page import CLOSER, KEY, QUOTE, SCALAR, Page
from almostjson.text.edits import Edit

_FLAT = rf"(?#opener)(?:(?!(?#opener)|(?#closer)|{QUOTE}|(?#colon))[\s\S]){{0,2000}}{CLOSER}"
_NOTATION = r"(?<=[A-Za-z0-9_^\\$])(?:(?#opener)[\w +*/^\\.-]{1,80}(?#closer))+"  # x[i], \frac{1}{2}
_TAG_OR_MENTION = (
    r"(?!(?#opener)(?#literal)(?#closer))(?#tag)"
    r"|(?#after-quote)(?<=(?P<quote>.))(?#opener)(?P=quote)(?=[ .,;])"  # the character '['
)
_MEMBERS_AND_CLOSER = (
    r"(?:(?<=[^\W\d] )|(?<=[^\W\d]: ))"  # after a word
    rf"{KEY}\s*{SCALAR}\s*(?#comma)\s*{KEY}(?s:.){{0,2000}}?(?#object-closer)"
)
_MOST_DOUBTFUL = 50  # unlikely places are read only so many times, or code full of brackets would be slow


class Survey:
    """Each `_at_` method takes a landmark, and gives the place to go on from."""

    def __init__(self, page: Page, start: int, known: Reading | None = None) -> None:
        self.page = page
        self.layout = Layout(page, start)
        self.found = Findings(page, self.layout)
        self.stopped_early = False
        self._known = known
        self._doubtful: list[tuple[int, Setting]] = []  # read only if nothing better is found
        self._false_starts = 0

    def run(self, every_value: bool = True) -> Survey:
        """Without `every_value`, stops once the answer has a rival and nothing ahead can outrank them."""
        landmarks = Landmarks(self.page)
        visits: dict[Sign, Callable[[re.Match[str]], int]] = {
            Sign.MARKER: self._at_marker,
            Sign.OPENER: self._at_opener,
            Sign.MEMBER: self._at_member,
            Sign.CALL: self._at_call,
            Sign.CONSTRUCT: self._at_construct,
        }
        pos = self._open_block()
        while landmark := landmarks.next_from(pos):
            if not every_value and len(self.found.candidates) > 1:
                self.stopped_early, every_value = self._is_decided(pos), True
                if self.stopped_early:
                    break
            self.page.charge(pos)
            pos = max(visits[landmark.sign](landmark.found), landmark.found.start() + 1)
        if not any(candidate.grade is Grade.REAL for candidate in self.found.candidates):
            self._read_the_doubtful()
        return self

    def _is_decided(self, pos: int) -> bool:
        first, second = self.found.candidates[:2]
        if first.standing != second.standing or first.grade is not Grade.REAL:
            return False
        no_better_fence = first.setting is Setting.JSON_FENCE or (
            first.setting >= Setting.BARE and not self.page.search("(?#fence)", pos)
        )
        return no_better_fence and self.layout.next_closer_of_reasoning(pos) == len(self.page.text)

    def _at_marker(self, match: re.Match[str]) -> int:
        marker, opens = self.page.patterns.role_of(match)
        if marker.kind == Kind.FOREIGN:
            return self.found.take_for_foreign(
                match.start(), enclosures.foreign_end(self.page, match, marker)
            )
        if marker.kind == Kind.FENCE:
            pos = self.layout.pass_fence(match, opens)
        elif opens:
            pos = self.layout.pass_reasoning(match)
        else:
            self.found, self._doubtful = Findings(self.page, self.layout), []
            pos = self.layout.pass_lone_closer(match)
        return self._open_block() if self.layout.leads_block(pos) else pos

    def _at_member(self, member: re.Match[str]) -> int:
        page, start = self.page, member.start()
        if not page.match(QUOTE, start):
            return start
        if not appearance.starts_line(page, start):
            return self._at_members_in_sentence(start)
        reading = probes.among_text(page, start)
        if isinstance(reading.value, str) or (reading.error and reading.end <= member.end()):
            return member.end()
        if page.before(r"(?#closing-quote)(?#comma)\s*", start):
            reading.error = continuation.has_no_beginning(page.text, start)
        return self.found.add(reading, Grade.LOOSE, self.layout.setting_at(start, is_apart=True))

    def _at_members_in_sentence(self, start: int) -> int:
        """They are only talked about, unless they are an object that has lost its opener."""
        page = self.page
        if not (page.match(_MEMBERS_AND_CLOSER, start) and self._may_try(start)):
            return start
        reading = probes.among_text(page, start)
        if reading.error or not page.before("(?#object-closer)", reading.end):
            self._false_starts += 1
            return start
        return self.found.add(reading, Grade.LOOSE, self.found.setting_at(start))

    def _at_opener(self, opener: re.Match[str], comments: list[Edit] | None = None) -> int:
        page, start = self.page, opener.start()
        leads = comments is not None or self.layout.leads_block(start)
        if not leads and (notation := page.match(_NOTATION, start)):
            return notation.end()
        known = self._known if self._known and self._known.start == start else None
        reading = None if known else probes.strict(page, start)
        if reading is None and (passed := self._pass_unread(start, leads)):
            return passed
        reading = reading or probes.among_text(page, start, known)
        if self.layout.is_in_fence:
            reading = probes.within_fence(page, reading)
        reading.margins += comments or []
        return self._consider(reading, leads) or self.found.take_for_prose(start)

    def _pass_unread(self, start: int, leads: bool) -> int | None:
        """Where to go on from, if this opener is not worth asking the parser about now."""
        page = self.page
        if no_value := page.match(_TAG_OR_MENTION, start):
            return no_value.end()
        if appearance.has_quoted_member(page, start):
            return None
        may_be_data = appearance.may_be_data(page, start)
        if not (self._may_try(start) and (may_be_data or leads or extensions_of(page.dialect))):
            return self.found.take_for_prose(start)
        flat = page.match(_FLAT, start)
        if not flat or (leads and continuation.ends_block(page, flat.end())):
            return None
        if may_be_data and (
            appearance.stands_out(page, start, flat.end()) or self.found.follows_value(start)
        ):
            return None
        self._doubtful.append((start, self.found.setting_at(start, leads)))
        return flat.end()

    def _at_call(self, opener: re.Match[str]) -> int:
        page = self.page
        call = enclosures.call_at(page, opener)
        if call is None:
            return opener.end()
        is_transparent = enclosures.is_transparent(page, call)
        if enclosures.may_be_construct(page, call) and self._may_try(call.start):
            reading = enclosures.construct_at(page, call)
            if reading is None:
                self._false_starts += 1
            elif pos := self._consider(reading, self.layout.leads_block(call.start)):
                return pos
            elif call.is_named:
                is_transparent = False  # the dialect knows the name, so it is no mere wrapper
        return opener.end() if is_transparent else self.found.take_for_foreign(call.start, call.end)

    def _at_construct(self, token: re.Match[str]) -> int:
        page, start = self.page, token.start()
        if not self._may_try(start) or page.match(r"(?<=\w)\w", start):
            return start
        reading = probes.among_text(page, start)
        if reading.end <= token.end() and not isinstance(reading.value, dict | list):
            self._false_starts += 1  # one scalar token, as any word may be
            return start
        if pos := self._consider(reading, self.layout.leads_block(start)):
            return pos
        return self.found.take_for_foreign(start, reading.end) if reading.error else start

    def _consider(self, reading: Reading, leads: bool) -> int | None:
        pos = self.found.consider(reading, leads)
        self._false_starts += pos is None
        return pos

    def _may_try(self, pos: int) -> bool:
        return self._false_starts <= _MOST_DOUBTFUL or self.found.setting_at(pos) is Setting.JSON_FENCE

    def _open_block(self) -> int:
        """Reads a value that follows comments, or a scalar that is all of the text or fence."""
        page, (first, setting) = self.page, self.layout.blocks[-1]
        if page.match("(?#opener)", first) or self._false_starts > _MOST_DOUBTFUL:
            return first
        start, comments = appearance.margin_at(page, first)
        if opener := page.match("(?#opener)", start):
            return self._at_opener(opener, comments)
        is_code = self.layout.is_in_code(start) and not page.match("(?#call-opener)", start)
        if is_code or probes.starts_as_prose(page, start):
            return first
        return self._read_block(first, setting) or first

    def _read_block(self, first: int, setting: Setting) -> int | None:
        start, comments = appearance.margin_at(self.page, first)
        reading = probes.whole_block(self.page, start, setting is not Setting.BARE)
        if reading is None:
            self._false_starts += 1
            return None
        reading.margins = comments + reading.margins
        # A number in a plain fence is often a program's output, shown before the answer.
        is_output = setting is Setting.FENCE and not isinstance(reading.value, list | dict)
        return self.found.add(reading, Grade.SLIGHT if is_output else Grade.REAL, setting)

    def _read_the_doubtful(self) -> None:
        for start, setting in self._doubtful[:_MOST_DOUBTFUL]:
            self.found.add_passed(probes.among_text(self.page, start), setting)
        for start, setting in () if self.found.candidates else self.layout.blocks[:_MOST_DOUBTFUL]:
            self._read_block(start, setting)
