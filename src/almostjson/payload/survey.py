"""One pass over the text that finds each possible value."""

from __future__ import annotations

import re
from collections.abc import Callable

from almostjson.definition.markers import Kind
from almostjson.dialect import extensions_of
from almostjson.parsing.reading import Reading
from almostjson.payload import appearance, continuation, enclosures, probes
from almostjson.payload.candidates import Candidate, Grade, Setting, grade_of, grade_of_whole_block
from almostjson.payload.landmarks import Landmarks, Sign
from almostjson.payload.layout import Layout
from almostjson.payload.page import QUOTE, Page
from almostjson.text.edits import Edit, Span
from almostjson.text.strict import skip_blank

_FLAT = rf"(?#opener)(?:(?!(?#opener)|(?#closer)|{QUOTE}|(?#colon))[\s\S]){{0,2000}}(?#closer)"
_BRACES = (
    r"(?:(?#object-opener)\s*){1,1000}(?=(?#object-opener)\s*(?#object-opener))"  # two may open an object
)
_TAG_OR_MENTION = (
    r"(?!(?#opener)(?#literal)(?#closer))(?#tag)"
    r"|(?<=(?P<quote>(?#quote-end)))(?#opener)(?P=quote)(?=[ .,;])"  # the character '['
)
_NOTATION = r"(?<=[A-Za-z0-9_^\\$])(?:(?#opener)[\w +*/^\\.-]{1,80}(?#closer))+"  # x[i], \frac{1}{2}
_MOST_DOUBTFUL = 50  # unlikely places are read only so many times, or code full of brackets would be slow
_STEPS_PER_LANDMARK = 1


class Survey:
    """`candidates` are in order, none inside another. `foreign` are calls and the like that hold a container.

    Each `_at_` method takes a landmark, and gives the place to go on from.
    """

    def __init__(self, page: Page, start: int, known: Reading | None = None) -> None:
        self.page = page
        self.start = start
        self.layout = Layout(page, start)
        self.stopped_early = False
        self._known = known
        self._false_starts = 0
        self._forget()

    def _forget(self) -> None:
        self.candidates: list[Candidate] = []
        self.foreign: list[Span] = []
        self._doubtful: list[tuple[int, Setting]] = []  # read only if nothing better is found
        self._bracket: Span = (0, 0)  # the outermost one that was taken for prose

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
            if not every_value and self._is_decided(pos):
                self.stopped_early = True
                break
            self.page.charge(pos, _STEPS_PER_LANDMARK)
            pos = max(visits[landmark.sign](landmark.found), landmark.found.start() + 1)
            every_value = every_value or (len(self.candidates) > 1 and not self._is_decided(pos))
        if not any(candidate.grade is Grade.REAL for candidate in self.candidates):
            self._read_the_doubtful()
        return self

    def _is_decided(self, pos: int) -> bool:
        if len(self.candidates) != 2:
            return False
        first, second = self.candidates
        if first.standing != second.standing or first.grade is not Grade.REAL:
            return False
        no_better_fence = first.setting is Setting.JSON_FENCE or not self.page.search("(?#fence)", pos)
        return no_better_fence and self.layout.next_closer_of_reasoning(pos) == len(self.page.text)

    def _at_marker(self, found: re.Match[str]) -> int:
        marker, opens = self.page.patterns.role_of(found)
        if marker.kind == Kind.FOREIGN:
            return self._pass_foreign(found.start(), enclosures.foreign_end(self.page, found, marker))
        if marker.kind == Kind.FENCE:
            pos = self.layout.pass_fence(found, opens)
        elif opens:
            pos = self.layout.pass_reasoning(found)
        else:
            self._forget()
            pos = self.layout.pass_lone_closer(found)
        return self._open_block() if self.layout.leads_block(pos) else pos

    def _at_member(self, member: re.Match[str]) -> int:
        page, start = self.page, member.start()
        if not (page.match(QUOTE, start) and appearance.starts_line(page, start)):
            return start
        reading = probes.among_text(page, start)
        if isinstance(reading.value, str) or (reading.error and reading.end <= member.end()):
            return member.end()
        if page.before(r"(?#quote-end)(?#comma)\s*", start):
            reading.error = continuation.has_no_beginning(page.text, start)
        return self._add(reading, Grade.LOOSE, self.layout.setting_at(start, is_apart=True))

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
        reading.margins += comments or []
        return self._consider(reading, leads) or self._take_for_prose(start)

    def _at_call(self, opener: re.Match[str]) -> int:
        page = self.page
        call = enclosures.call_at(page, opener)
        if call is None:
            return opener.end()
        holds_container = enclosures.holds_container(page, opener.start(), call.end)
        is_wrapper = holds_container and enclosures.is_wrapper(page, call)
        if not call.is_named and (is_wrapper or not holds_container):
            return opener.end()
        may_be_repr = opener.start() - call.start > 1 and page.search(f"=|{QUOTE}", opener.end(), call.end)
        if (holds_container or may_be_repr) and self._may_try(call.start):
            reading = enclosures.construct_at(page, call)
            if reading and (pos := self._consider(reading, self.layout.leads_block(call.start))):
                return pos
            self._false_starts += 1
            is_wrapper = is_wrapper and reading is None
        if is_wrapper or not (call.is_named or page.match(rf"\s*(?:{QUOTE}|(?#opener))", opener.end())):
            return opener.end()
        return self._pass_foreign(call.start, call.end)

    def _at_construct(self, token: re.Match[str]) -> int:
        page, start = self.page, token.start()
        if not self._may_try(start) or page.match(r"(?<=\w)\w", start):
            return start
        reading = probes.among_text(page, start)
        is_construct = reading.end > token.end() or isinstance(reading.value, dict | list)
        if is_construct and (pos := self._consider(reading, self.layout.leads_block(start))):
            return pos
        self._false_starts += 1
        return self._pass_foreign(start, reading.end) if reading.error else start

    def _consider(self, reading: Reading, leads: bool) -> int:
        """Adds a reading if it is a candidate. Gives where to go on from, or 0 if it was a false start."""
        page, start = self.page, reading.start
        setting, grade = self._setting(start, leads), grade_of(page, reading)
        if not reading.error and self._follows_value(start):
            grade = max(grade, self.candidates[-1].grade)
        if leads and (_holds_container(reading.value) or (reading.error and reading.value)):
            grade = Grade.REAL
        if leads and continuation.ends_block(page, reading.stop):
            grade = grade_of_whole_block(page, reading, grade, setting)
        if grade is Grade.NONE:
            self._false_starts += bool(reading.error or reading.cost)
            return 0 if reading.error or reading.cost else reading.end
        if enclosures.holds_as_entry(page, self._bracket, reading):
            outer, self._bracket = probes.among_text(page, self._bracket[0]), (0, 0)
            if outer.end >= reading.end:
                self.candidates = [each for each in self.candidates if each.reading.start < outer.start]
                return self._add(outer, max(grade, Grade.SLIGHT), setting)
        floor = self.candidates[-1].reading.stop if self.candidates else self.start
        if not reading.error and continuation.is_entry(
            page, max(floor, self._bracket[1]), start, reading.end
        ):
            reading.error, grade = continuation.has_no_beginning(page.text, start), min(grade, Grade.LOOSE)
        return self._add(reading, grade, setting)

    def _pass_unread(self, start: int, leads: bool) -> int:
        """Where to go on from if this opener is not worth asking the parser about now, or 0."""
        page = self.page
        if no_value := page.match(_TAG_OR_MENTION, start):
            return no_value.end()
        if appearance.has_quoted_member(page, start):
            return 0
        may_be_data = appearance.may_be_data(page, start)
        if not (self._may_try(start) and (may_be_data or leads or extensions_of(page.dialect))):
            return self._take_for_prose(start)
        flat = page.match(_FLAT, start)
        if not flat or (leads and continuation.ends_block(page, flat.end())):
            return 0
        if may_be_data and (appearance.stands_out(page, start, flat.end()) or self._follows_value(start)):
            return 0
        self._doubtful.append((start, self._setting(start, leads)))
        return flat.end()

    def _take_for_prose(self, opener: int) -> int:
        page = self.page
        if opener >= self._bracket[1] and not appearance.is_subscript(page, opener):
            self._bracket = opener, appearance.balanced_end(page, opener, within_paragraph=True)
        run = page.match(_BRACES, opener)
        return run.end() if run else opener + 1

    def _pass_foreign(self, start: int, end: int) -> int:
        if enclosures.holds_container(self.page, start, end):
            self.foreign.append((start, end))
        return min(end, self.layout.next_closer_of_reasoning(start))

    def _may_try(self, pos: int) -> bool:
        return self._false_starts <= _MOST_DOUBTFUL or self._setting(pos, False) is Setting.JSON_FENCE

    def _setting(self, start: int, leads: bool) -> Setting:
        return self.layout.setting_at(start, leads or self._follows_value(start))

    def _follows_value(self, start: int) -> bool:
        return bool(self.candidates) and skip_blank(self.page.text, self.candidates[-1].reading.stop) == start

    def _add(self, reading: Reading, grade: Grade, setting: Setting) -> int:
        if (reading.error or reading.cost) and reading.start > self.start:
            closer = self.layout.next_closer_of_reasoning(reading.start)
            if closer < reading.end:
                return closer  # a draft that was left open
        if reading.error and reading.error.code == "restarted":
            reading.end = reading.stop = reading.error.pos
            grade = Grade.LOOSE
        self.candidates.append(Candidate(reading, grade, setting))
        return max(reading.stop, reading.start + 1)

    def _open_block(self) -> int:
        """Reads a value that follows comments, or a scalar that is all of the text or fence."""
        page, (first, setting) = self.page, self.layout.blocks[-1]
        if page.match("(?#opener)", first) or self._false_starts > _MOST_DOUBTFUL:
            return first
        start, comments = appearance.margin_at(page, first)
        if opener := page.match("(?#opener)", start):
            return self._at_opener(opener, comments)
        if self.layout.is_in_code(start) and not page.match("(?#call-opener)", start):
            return first
        if probes.starts_as_prose(page, start) and not page.match(r"(?#literal)\b", start):
            return first
        return self._read_block(first, setting) or first

    def _read_block(self, first: int, setting: Setting) -> int:
        start, comments = appearance.margin_at(self.page, first)
        reading = probes.whole_block(self.page, start, setting is not Setting.BARE)
        if reading is None:
            self._false_starts += 1
            return 0
        reading.margins = comments + reading.margins
        # A number in a plain fence is often a program's output, shown before the answer.
        is_output = setting is Setting.FENCE and not isinstance(reading.value, list | dict)
        return self._add(reading, Grade.SLIGHT if is_output else Grade.REAL, setting)

    def _read_the_doubtful(self) -> None:
        taken = [(candidate.reading.start, candidate.reading.end) for candidate in self.candidates]
        for start, setting in self._doubtful[:_MOST_DOUBTFUL]:
            reading = probes.among_text(self.page, start)
            grade = grade_of(self.page, reading)
            is_entry = continuation.is_entry(self.page, self.start, start, reading.end)
            if grade and not is_entry and all(reading.end <= first or last <= start for first, last in taken):
                self.candidates.append(Candidate(reading, grade, setting))
                taken.append((start, reading.end))
        for start, setting in () if self.candidates else self.layout.blocks[:_MOST_DOUBTFUL]:
            self._read_block(start, setting)
        self.candidates.sort(key=lambda candidate: candidate.reading.start)


def _holds_container(value: object) -> bool:
    entries = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return any(isinstance(entry, dict | list) for entry in entries)
