"""One pass over the text that notes each fence, reasoning block and possible value."""

from __future__ import annotations

import re
from enum import IntEnum
from typing import NamedTuple

from almostjson.dialect import Dialect
from almostjson.errors import RepairError
from almostjson.limits import Budget
from almostjson.parsing.reading import Reading
from almostjson.payload import looks, rest
from almostjson.payload.landmarks import LANDMARK, THOUGHT_CLOSES
from almostjson.payload.looks import Grade
from almostjson.payload.readings import Readings
from almostjson.rules import CODE_FENCE, OTHER_VALUE, REASONING_BLOCK, STRAY_MEMBERS
from almostjson.text.edits import Edit
from almostjson.text.strict import skip_blank, value_at

_FLAT = re.compile(r"""[\[{][^\[\]{}"'“:]{0,2000}[\]}]""")
_BRACES = re.compile(r"(?:\{\s*){1,1000}(?=\{\s*\{)")  # only the last two of a run can open an object
_CLOSER = re.compile(r"[}\]｝］]")
_MOST_DOUBTFUL = 50  # unlikely places are read only so many times, or code full of brackets would be slow
_FARTHEST_OPENER = 2000


class Setting(IntEnum):
    """Where a candidate stands."""

    IN_CODE = 0
    BARE = 1
    FENCE = 2
    JSON_FENCE = 3


class Candidate(NamedTuple):
    reading: Reading
    grade: Grade
    setting: Setting

    @property
    def standing(self) -> tuple[Grade, Setting]:
        return self.grade, self.setting


class Survey:
    """`candidates` are in order, none inside another. `marks` are the removals of fences and reasoning.

    Each `_at_` method takes a landmark, and gives the place to go on from.
    """

    def __init__(
        self, text: str, start: int, dialect: Dialect, budget: Budget, known: Reading | None = None
    ) -> None:
        self.text = text
        self.candidates: list[Candidate] = []
        self.marks: list[Edit] = []
        self._start = start
        self._read = Readings(text, dialect, budget, known)
        self._fence: Setting | None = None
        self._blocks = [(skip_blank(text, start), Setting.BARE)]  # where the text and each fence's text start
        self._doubtful: list[tuple[int, Setting]] = []  # read only if nothing better is found
        self._false_starts = 0
        self._stopped_early = False
        self._last_fence = max(text.rfind("```"), text.rfind("~~~"))
        self._unclosed = -1  # an opener that was taken for prose
        self._next_afterthought = -1

    def run(self, every_value: bool = True) -> Survey:
        """Without `every_value`, stops once the answer has a rival and nothing ahead can outrank them."""
        text, pos = self.text, self._start
        if "```" not in text or text.startswith(("//", "/*", '"', "'", "("), self._blocks[0][0]):
            pos = self._open_block()
        while landmark := LANDMARK.search(text, pos):
            pos = getattr(self, f"_at_{landmark.lastgroup}")(landmark)
            if not every_value and len(self.candidates) > 1 and self._is_decided(pos):
                self._stopped_early = bool(LANDMARK.search(text, pos))
                break
        if not any(candidate.grade is Grade.REAL for candidate in self.candidates):
            self._read_the_doubtful()
        return self

    def _is_decided(self, pos: int) -> bool:
        first, second = self.candidates[:2]
        if first.standing != second.standing or first.grade is not Grade.REAL or len(self.candidates) > 2:
            return False
        no_better_fence = first.setting is Setting.JSON_FENCE or pos > self._last_fence
        return no_better_fence and self._afterthought_from(pos) == len(self.text)

    def marks_around(self, chosen: Candidate, rivals: list[Candidate]) -> list[Edit]:
        """With the lossy removals: `rivals`, and members that belong to no value."""
        marks = self.marks + [
            Edit(other.reading.start, other.reading.end, "", OTHER_VALUE) for other in rivals
        ]
        if self._stopped_early and rivals:
            marks[-1] = Edit(
                marks[-1].start, len(self.text), "", OTHER_VALUE
            )  # what was not read may hold more
        for reading, grade, setting in self.candidates:
            is_data = not reading.error or reading.error.code == "restarted" or setting >= chosen.setting
            if grade is Grade.LOOSE and (grade, setting) != chosen.standing and is_data:
                marks.append(Edit(reading.start, reading.end, "", STRAY_MEMBERS))
        return marks

    def _at_fence(self, fence: re.Match[str]) -> int:
        self.marks.append(Edit(*fence.span(), "", CODE_FENCE))
        self._unclosed = -1
        tag = (fence.group("tag") or "").lower()
        if self._fence is not None and not tag:
            self._fence = None
            return fence.end()
        self._fence = Setting.JSON_FENCE if tag.startswith(("json", "ndjson")) else Setting.FENCE
        start = skip_blank(self.text, fence.end())
        self._blocks.append((start, self._fence))
        is_code = tag and self._fence is Setting.FENCE and not self.text.startswith(("/", "#", "("), start)
        return start if is_code else self._open_block()

    def _at_thought(self, opener: re.Match[str]) -> int:
        closer = THOUGHT_CLOSES.match(self.text, self._afterthought_from(opener.end()))
        if closer is None and not looks.starts_line(self.text, opener.start()):
            return opener.end()  # a tag that is only mentioned
        end = closer.end() if closer else len(self.text)
        self.marks.append(Edit(opener.start(), end, "", REASONING_BLOCK))
        return end

    def _at_afterthought(self, closer: re.Match[str]) -> int:
        """A closing tag alone: the opening one was in the prompt, and all so far was reasoning."""
        self.candidates, self._doubtful, self._blocks = [], [], []
        self._fence, self._unclosed = None, -1
        self.marks = [Edit(self._start, closer.end(), "", REASONING_BLOCK)]
        return closer.end()

    def _at_member(self, member: re.Match[str]) -> int:
        text, start = self.text, member.start()
        if not looks.starts_line(text, start):
            return member.end()
        reading = self._read.among_text(start)
        if isinstance(reading.value, str) or (reading.error and reading.end <= member.end()):
            return member.end()
        if text[max(0, start - 80) : start].rstrip().endswith('",'):
            reading.error = RepairError(
                "the object that these members belong to has no beginning", text, start
            )
        return self._add(reading, Grade.LOOSE, self._fence or Setting.BARE)

    def _at_opener(self, opener: re.Match[str], comments: list[Edit] | None = None) -> int:
        text, start = self.text, opener.start()
        leads = comments is not None or (bool(self._blocks) and self._blocks[-1][0] == start)
        setting = self._setting(start, leads)
        reading = self._read.strict(start)
        if reading is None and (passed := self._pass_unread(start, leads, setting)):
            return passed
        reading = reading or self._read.among_text(start)
        reading.margins += comments or []
        grade = looks.grade_of(text, reading)
        if not reading.error and self._follows_value(start):
            grade = max(grade, self.candidates[-1].grade)
        if leads and _holds_container(reading.value):
            grade = Grade.REAL
        if leads and rest.ends_block(text, reading.stop):
            grade = looks.grade_of_whole_block(text, reading, grade, setting is Setting.JSON_FENCE)
        if grade is Grade.NONE:
            self._false_starts += bool(reading.error or reading.cost)
            return self._take_for_prose(start) if reading.error or reading.cost else reading.end
        if self._is_inner_part(reading):
            outer, self._unclosed = self._read.among_text(self._unclosed), -1
            if outer.end >= reading.end:
                reading, grade = outer, Grade.REAL
        return self._add(reading, grade, setting)

    def _pass_unread(self, start: int, leads: bool, setting: Setting) -> int:
        """Where to go on from if this opener is not worth asking the grammar about now, or 0."""
        text = self.text
        if looks.has_quoted_member(text, start):
            return 0
        may_be_data = looks.may_be_data(text, start)
        if (self._false_starts > _MOST_DOUBTFUL and setting is not Setting.JSON_FENCE) or not (
            may_be_data or leads or self._read.is_extended
        ):
            return self._take_for_prose(start)
        flat = _FLAT.match(text, start)
        if not flat or (leads and rest.ends_block(text, flat.end())):
            return 0
        if may_be_data and (looks.stands_out(text, start, flat.end()) or self._follows_value(start)):
            return 0
        self._doubtful.append((start, setting))
        return flat.end()

    def _take_for_prose(self, opener: int) -> int:
        if not looks.is_subscript(self.text, opener) and not self._still_unclosed(opener):
            self._unclosed = opener
        run = _BRACES.match(self.text, opener)
        return run.end() if run else opener + 1

    def _setting(self, start: int, leads: bool) -> Setting:
        if self._fence is None:
            return Setting.BARE
        is_payload = leads or self._follows_value(start) or self._fence is Setting.JSON_FENCE
        return self._fence if is_payload else Setting.IN_CODE

    def _follows_value(self, start: int) -> bool:
        return bool(self.candidates) and skip_blank(self.text, self.candidates[-1].reading.stop) == start

    def _still_unclosed(self, pos: int) -> bool:
        near = self._unclosed >= 0 and pos - self._unclosed < _FARTHEST_OPENER
        return near and not _CLOSER.search(self.text, self._unclosed, pos)

    def _is_inner_part(self, reading: Reading) -> bool:
        """Whether a value is an entry of a container that did not look like one."""
        if not self._still_unclosed(reading.start):
            return False
        before = self.text[self._unclosed : reading.start].rstrip()
        if before[0] in "{｛":
            return before.endswith((":", "[", "="))
        return before.endswith(",") or self.text.startswith(",", skip_blank(self.text, reading.end))

    def _afterthought_from(self, pos: int) -> int:
        """Where the next tag that closes reasoning is, or the end of the text."""
        if self._next_afterthought < pos:
            closer = THOUGHT_CLOSES.search(self.text, pos)
            self._next_afterthought = closer.start() if closer else len(self.text)
        return self._next_afterthought

    def _add(self, reading: Reading, grade: Grade, setting: Setting) -> int:
        doubtful = (reading.error or reading.cost) and reading.start > self._start
        if doubtful and self._afterthought_from(reading.start) < reading.end:
            return self._next_afterthought  # a draft that was left open
        if reading.error and reading.error.code == "restarted":
            reading.end = reading.stop = reading.error.pos
            grade = Grade.LOOSE
        self.candidates.append(Candidate(reading, grade, setting))
        return max(reading.stop, reading.start + 1)

    def _open_block(self) -> int:
        """Reads a value that follows comments, or a scalar that is all of the text or fence."""
        text, (first, setting) = self.text, self._blocks[-1]
        scalar = None if text.startswith(("{", "["), first) else value_at(text, first)
        if (
            scalar
            and (rest.cost_if_whole_block if self._fence else rest.cost_if_whole_text)(text, scalar[1]) == 0
        ):
            return self._add_block(Reading(first, scalar[1], scalar[0]), setting)
        if self._read.starts_plainly(first) or self._false_starts > _MOST_DOUBTFUL:
            return first
        start, comments = self._read.comments(first)
        landmark = LANDMARK.match(text, start)
        if landmark and landmark.lastgroup == "opener":
            return self._at_opener(landmark, comments)
        reading = self._read.whole_block(start, setting is not Setting.BARE)
        if reading is None:
            self._false_starts += 1
            return first
        reading.margins = comments + reading.margins
        return self._add_block(reading, setting)

    def _add_block(self, reading: Reading, setting: Setting) -> int:
        # A number in a plain fence is often a program's output, shown before the answer.
        is_output = setting is Setting.FENCE and not isinstance(reading.value, (list, dict))
        return self._add(reading, Grade.SLIGHT if is_output else Grade.REAL, setting)

    def _read_the_doubtful(self) -> None:
        taken = [(candidate.reading.start, candidate.reading.end) for candidate in self.candidates]
        for start, setting in self._doubtful[:_MOST_DOUBTFUL]:
            reading = self._read.among_text(start)
            grade = looks.grade_of(self.text, reading)
            if grade and all(reading.end <= first or last <= start for first, last in taken):
                self.candidates.append(Candidate(reading, grade, setting))
                taken.append((start, reading.end))
        for start, setting in () if self.candidates else self._blocks[:_MOST_DOUBTFUL]:
            if block := self._read.whole_block(start, setting is not Setting.BARE):
                self._add_block(block, setting)
        self.candidates.sort(key=lambda candidate: candidate.reading.start)


def _holds_container(value: object) -> bool:
    entries = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return any(isinstance(entry, (dict, list)) for entry in entries)
