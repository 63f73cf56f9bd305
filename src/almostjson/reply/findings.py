"""What a survey has found so far, and whether one more reading belongs among it."""

from __future__ import annotations

from almostjson.parser.reading import Reading
from almostjson.reply import appearance, continuation, enclosures, probes
from almostjson.reply.candidates import Candidate, Grade, Setting, grade_of, grade_of_whole_block
from almostjson.reply.layout import Layout
from almostjson.reply.page import Page
from almostjson.text.edits import Span
from almostjson.text.strict import skip_blank

# Only the last two of a run of braces can open an object.
_BRACES = r"(?:(?#object-opener)\s*){1,1000}(?=(?#object-opener)\s*(?#object-opener))"
_FIELDS = r"(?#object-opener)\w+(?:=|(?#colon))"  # after a name, as Java and Go print an object
_REST_OF_STRING = r"(?:(?!(?#closing-quote)).){0,200}(?#closing-quote)\s*(?=(?#comma)|(?#closer))"
_REFERENCE = r"\[\d+\]:? +\w"  # a footnote


class Findings:
    """`candidates` are in order, none inside another. `foreign` are calls and the like that hold a container.

    Each method that takes something in gives the place to go on from.
    """

    def __init__(self, page: Page, layout: Layout) -> None:
        self._page = page
        self._layout = layout
        self._first = skip_blank(page.text, layout.start)
        self._bracket: Span = (0, 0)  # the outermost one that was taken for prose
        self.candidates: list[Candidate] = []
        self.foreign: list[Span] = []

    def setting_at(self, start: int, leads: bool = False) -> Setting:
        return self._layout.setting_at(start, leads or self.follows_value(start))

    def follows_value(self, start: int) -> bool:
        return (
            bool(self.candidates) and skip_blank(self._page.text, self.candidates[-1].reading.stop) == start
        )

    def consider(self, reading: Reading, leads: bool) -> int | None:
        """`leads` if it begins its block. Gives None for a false start, whose inside is still to be seen."""
        page, start = self._page, reading.start
        setting = self.setting_at(start, leads)
        grade = self._grade(reading, leads, setting)
        if grade is Grade.NONE:
            return None if reading.error or reading.cost else reading.end
        if enclosures.holds_as_entry(page, self._bracket, reading):
            outer, self._bracket = probes.among_text(page, self._bracket[0]), (0, 0)
            if outer.end >= reading.end:
                while self.candidates and self.candidates[-1].reading.start > outer.start:
                    self.candidates.pop()
                return self.add(outer, max(grade, Grade.SLIGHT), setting)
        floor = max(self.candidates[-1].reading.stop if self.candidates else 0, self._bracket[1])
        if not reading.error and continuation.is_entry(page, floor, start, reading.end):
            reading.error, grade = continuation.has_no_beginning(page.text, start), min(grade, Grade.LOOSE)
        return self.add(reading, grade, setting)

    def _grade(self, reading: Reading, leads: bool, setting: Setting) -> Grade:
        page, grade = self._page, grade_of(self._page, reading)
        is_reference = page.match(_REFERENCE, reading.start)
        if not (reading.error or is_reference) and self.follows_value(reading.start):
            grade = max(grade, self.candidates[-1].grade)
        went_on = reading.error and reading.value
        if leads and (went_on or _holds_container(reading.value)):
            return Grade.REAL
        if leads and continuation.ends_block(page, reading.stop):
            return grade_of_whole_block(page, reading, grade, setting)
        return grade

    def add(self, reading: Reading, grade: Grade, setting: Setting) -> int:
        if (reading.error or reading.cost) and reading.start > self._first:
            closer = self._layout.next_closer_of_reasoning(reading.start)
            while closer < reading.end and self._is_quoted(closer, reading):
                closer = self._layout.next_closer_of_reasoning(closer + 1)
            if closer < reading.end:
                return closer  # a draft that was left open
        if reading.error and reading.error.code == "restarted":
            reading.end = reading.stop = reading.error.pos
            grade = Grade.LOOSE
        self.candidates.append(Candidate(reading, grade, setting))
        return max(reading.stop, reading.start + 1)

    def _is_quoted(self, pos: int, reading: Reading) -> bool:
        """Whether it stands in a string that ends well, before the reading's first trouble."""
        rest = self._page.match(_REST_OF_STRING, pos)
        trouble = [*reading.failures[:1], *(edit.start for edit in reading.edits[-1:]), reading.end]
        return rest is not None and rest.end() <= min(trouble)

    def add_passed(self, reading: Reading, setting: Setting) -> None:
        """One that the survey went past unread."""
        page, grade = self._page, grade_of(self._page, reading)
        overlaps = any(
            reading.start < other.reading.end and other.reading.start < reading.end
            for other in self.candidates
        )
        if grade and not overlaps and not continuation.is_entry(page, 0, reading.start, reading.end):
            self.candidates.append(Candidate(reading, grade, setting))
            self.candidates.sort(key=lambda candidate: candidate.reading.start)

    def take_for_prose(self, opener: int) -> int:
        page = self._page
        if opener >= self._bracket[1] and (
            page.match(_FIELDS, opener) or not appearance.is_subscript(page, opener)
        ):
            self._bracket = opener, appearance.balanced_end(page, opener, within_paragraph=True)
        run = page.match(_BRACES, opener)
        return run.end() if run else opener + 1

    def take_for_foreign(self, start: int, end: int) -> int:
        if enclosures.holds_container(self._page, start, end):
            self.foreign.append((start, end))
        return min(end, self._layout.next_closer_of_reasoning(start))


def _holds_container(value: object) -> bool:
    entries = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return any(isinstance(entry, dict | list) for entry in entries)
