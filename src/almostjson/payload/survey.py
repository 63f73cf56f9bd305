"""One pass over the text that notes each fence, reasoning block and possible value."""

from __future__ import annotations

import re
from enum import IntEnum
from typing import TYPE_CHECKING, NamedTuple

from almostjson.dialect import Dialect
from almostjson.edits import Edit
from almostjson.errors import RepairError
from almostjson.limits import Budget
from almostjson.payload import looks, rest
from almostjson.payload.looks import Grade
from almostjson.reading import Reading
from almostjson.rules import CODE_FENCE, OTHER_VALUE, REASONING_BLOCK, STRAY_MEMBERS
from almostjson.strict import skip_blank, value_at

if TYPE_CHECKING:
    from almostjson.engine.reader import Reader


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


_THOUGHT = r"(?:\w+:)?(?:think|thinking|thought|thoughts|reasoning|reflection|scratchpad|analysis)"
_THOUGHT_OPENS = rf"<{_THOUGHT}(?: [^<>\n]{{0,200}})?>|\[THINK\]|◁think▷|<\|begin_of_thought\|>|<\|channel\|>analysis"
THOUGHT_CLOSES = re.compile(rf"(?i:</{_THOUGHT}>)|\[/THINK\]|◁/think▷|<\|end_of_thought\|>|<\|channel\|>final")
_LANDMARK = re.compile(
    r"(?=[`~<\[◁{｛［\"'“])(?:"
    r"(?P<fence>(?:`{3,}|(?<![^\s])~{3,})[ \t]*(?P<tag>(?i:json[\w+-]*)|[A-Za-z][\w+#.-]*(?=[ \t]*[\r\n{\[]))?)"
    rf"|(?P<thought>(?i:{_THOUGHT_OPENS}))|(?P<afterthought>{THOUGHT_CLOSES.pattern})"
    r"|(?P<opener>[{\[｛［])"
    r"""|(?P<member>(?<![^\s,>])["'“][^"'“”\n]{1,80}["'”][ \t]*[:：](?=\s*\S)))"""
)
_JSON_VALUE_BEGINS = re.compile(r"""\s*(?:["'“{\[0-9-]|(?:[tT]rue|[fF]alse|null|None)\b)""")
_PLAIN_START = re.compile(r"""(?![uUrRbBfF]{1,2}["'])[^\W\d]|[<`*\[{]|\Z""")
_FLAT = re.compile(r"""[\[{][^\[\]{}"'“:]{0,2000}[\]}]""")
_CLOSER = re.compile(r"[}\]｝］]")


class Survey:
    """`candidates` are in order, none inside another. `marks` are the removals of fences and reasoning."""

    def __init__(self, text: str, start: int, dialect: Dialect, budget: Budget, known: Reading | None = None) -> None:
        self._known = known  # already read, by the attempt at a plain reply
        self._false_starts = 0
        self.text = text
        self.candidates: list[Candidate] = []
        self.marks: list[Edit] = []
        self._start = start
        self._dialect = dialect
        self._budget = budget
        self._fence: Setting | None = None
        self._block_starts = [(start, Setting.BARE)]  # where a scalar could be a whole block
        self._doubtful: list[tuple[int, Setting]] = []  # read only if nothing better is found
        self._unclosed = -1  # an opener that was taken for prose
        self._next_afterthought = -1

    @property
    def reader(self) -> Reader:
        from almostjson.engine.reader import reader_for

        return reader_for(self._dialect)

    def run(self) -> Survey:
        text, pos = self.text, self._start
        if "```" not in text or text.startswith(("//", "/*", '"', "'", "("), skip_blank(text, pos)):
            pos = self._open_block(pos, Setting.BARE)
        while landmark := _LANDMARK.search(text, pos):
            pos = getattr(self, f"_at_{landmark.lastgroup}")(landmark)
        if not any(candidate.grade is Grade.REAL for candidate in self.candidates):
            self._read_the_doubtful()
        return self

    def marks_around(self, chosen: Candidate, rivals: list[Candidate]) -> list[Edit]:
        """With the lossy removals: `rivals`, and members that belong to no value."""
        marks = self.marks + [(other.reading.start, other.reading.end, "", OTHER_VALUE) for other in rivals]
        for reading, grade, setting in self.candidates:
            is_data = not reading.error or reading.error.code == "restarted" or setting >= chosen.setting
            if grade is Grade.LOOSE and (grade, setting) != chosen.standing and is_data:
                marks.append((reading.start, reading.end, "", STRAY_MEMBERS))
        return marks

    def _at_fence(self, fence: re.Match[str]) -> int:
        self.marks.append((*fence.span(), "", CODE_FENCE))
        self._unclosed = -1
        tag = (fence.group("tag") or "").lower()
        if self._fence is not None and not tag:
            self._fence = None
            return fence.end()
        self._fence = Setting.JSON_FENCE if tag.startswith(("json", "ndjson")) else Setting.FENCE
        self._block_starts.append((fence.end(), self._fence))
        return self._open_block(fence.end(), self._fence, plain_fence=not tag)

    def _at_thought(self, opener: re.Match[str]) -> int:
        closer = THOUGHT_CLOSES.match(self.text, self._afterthought_from(opener.end()))
        if closer is None and not looks.starts_line(self.text, opener.start()):
            return opener.end()  # a tag that is only mentioned
        end = closer.end() if closer else len(self.text)
        self.marks.append((opener.start(), end, "", REASONING_BLOCK))
        return end

    def _at_afterthought(self, closer: re.Match[str]) -> int:
        """A closing tag alone: the opening one was in the prompt, and all so far was reasoning."""
        self.candidates.clear()
        self._doubtful.clear()
        self._block_starts.clear()
        self._fence, self._unclosed = None, -1
        self.marks = [(self._start, closer.end(), "", REASONING_BLOCK)]
        return closer.end()

    def _at_member(self, member: re.Match[str]) -> int:
        text, start = self.text, member.start()
        if not looks.starts_line(text, start) or not _JSON_VALUE_BEGINS.match(text, member.end()):
            return member.end()
        reading = self._read(start)
        if isinstance(reading.value, str) or (reading.error and reading.end <= member.end()):
            return member.end()
        if text[max(0, start - 80) : start].rstrip().endswith('",'):
            reading.error = RepairError("these members belong to an object whose beginning is missing", text, start)
        return self._add(reading, Grade.LOOSE, self._fence or Setting.BARE)

    def _at_opener(self, opener: re.Match[str], leading: list[Edit] | None = None) -> int:
        text, start = self.text, opener.start()
        leads = leading is not None or any(skip_blank(text, pos) == start for pos, _ in self._block_starts[-1:])
        setting = self._setting(start, leads)
        reading = self._read_strictly(start)
        if reading is None:
            if not looks.has_quoted_member(text, start):
                if self._false_starts > _MOST_DOUBTFUL or not (leads or looks.may_be_data(text, start)):
                    if not looks.is_subscript(text, start) and not self._still_unclosed(start):
                        self._unclosed = start
                    return start + 1
                if (flat := _FLAT.match(text, start)) and not (leads and rest.cost_if_whole_block(text, flat.end()) == 0):
                    self._doubtful.append((start, setting))
                    return flat.end()
            reading = self._read(start)
        reading.margins += leading or []
        grade = self._grade(reading, leads, setting)
        if grade is Grade.NONE:
            self._false_starts += bool(reading.error or reading.cost)
            return start + 1 if reading.error or reading.cost else reading.end
        if self._is_inner_part(reading):
            outer = self._read(self._unclosed)
            self._unclosed = -1
            if outer.end >= reading.end:
                reading, grade = outer, Grade.REAL
        return self._add(reading, grade, setting)

    def _setting(self, start: int, leads: bool) -> Setting:
        if self._fence is None:
            return Setting.BARE
        follows_value = bool(self.candidates) and skip_blank(self.text, self.candidates[-1].reading.stop) == start
        in_line = leads or follows_value or self._fence is Setting.JSON_FENCE
        return self._fence if in_line else Setting.IN_CODE

    def _grade(self, reading: Reading, leads: bool, setting: Setting) -> Grade:
        grade = looks.grade_of(self.text, reading)
        if leads and rest.cost_if_whole_block(self.text, reading.stop) == 0:
            template = reading.error and grade is Grade.SLIGHT
            is_prose = reading.error and grade is Grade.NONE and setting is not Setting.JSON_FENCE
            holds_data = any(self.text.count(mark, reading.start + 1, reading.end) for mark in "{[")
            return Grade.SLIGHT if template or (is_prose and not holds_data) else Grade.REAL
        return grade

    def _still_unclosed(self, pos: int) -> bool:
        near = self._unclosed >= 0 and pos - self._unclosed < 2000
        return near and not _CLOSER.search(self.text, self._unclosed, pos)

    def _is_inner_part(self, reading: Reading) -> bool:
        """Whether a value is an entry of a container that did not look like one."""
        if not self._still_unclosed(reading.start):
            return False
        before = self.text[self._unclosed : reading.start].rstrip()
        if before[0] in "{｛":
            return before.endswith(":")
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
        return max(reading.end if reading.stop == reading.end or not reading.margins else reading.stop, reading.start + 1)

    def _read_strictly(self, start: int) -> Reading | None:
        found = value_at(self.text, start)
        if found is None or rest.looks_like_more(self.text, found[1]):
            return None
        reading = Reading(start, found[1], found[0])
        self._take_trailing_comments(reading)
        return reading

    def _read(self, start: int) -> Reading:
        text = self.text
        known, self._known = (self._known, None) if self._known and self._known.start == start else (None, self._known)
        reading = known or self.reader.read(text, start, self._budget, rest.cost_among_text)
        for each in (reading, *reading.rivals):
            if not each.stuck:
                each.margins, each.stop = [], each.end
                self._take_trailing_comments(each)
        if reading.stuck:
            reading.end = reading.stop = max(looks.balanced_end(text, start), reading.end)
        elif reading.edits and not reading.error and rest.looks_like_more(text, reading.stop):
            # Repairs were needed, and still the value does not account for the text.
            if reading.cost > rest.STRAY_COST or not rest.is_member(text, reading.stop):
                reading.error = rest.ended_too_soon(text, reading.end)
        return reading

    def _take_trailing_comments(self, reading: Reading) -> None:
        """Comments belong to the value if nothing else follows. Otherwise a `#` may be a Markdown heading."""
        after = skip_blank(self.text, reading.end)
        if self._dialect._extensions or not _PLAIN_START.match(self.text, after):
            if self.text.startswith(("#", "/"), after) or not self.text[after : after + 1].isascii() or self._dialect._extensions:
                stop, edits = self.reader.ignorable(self.text, after)
                if rest.cost_if_whole_block(self.text, stop) == 0:
                    reading.stop, reading.margins = stop, edits

    def _open_block(self, pos: int, setting: Setting, plain_fence: bool = False) -> int:
        """Reads a value that follows comments, or a scalar or tuple that is all of the text or fence."""
        text = self.text
        start = skip_blank(text, pos)
        if setting is Setting.FENCE and not plain_fence and not text.startswith(("/", "#", "("), start):
            return pos
        if (found := value_at(text, start)) and text[start] not in "{[" and rest.cost_if_whole_block(text, found[1]) == 0:
            return self._add(Reading(start, found[1], found[0]), _scalar_grade(setting), setting)
        if _PLAIN_START.match(text, start) and not self._dialect._extensions:
            return pos
        start, comments = self.reader.ignorable(text, start)
        if text.startswith(("{", "[", "｛", "［"), start):
            opener = _LANDMARK.match(text, start)
            return self._at_opener(opener, comments) if opener and opener.lastgroup == "opener" else pos
        return self._read_block(start, setting, comments) or pos

    def _read_block(self, start: int, setting: Setting, comments: list[Edit]) -> int:
        text = self.text
        whole = rest.cost_if_whole_text if setting is Setting.BARE else rest.cost_if_whole_block
        is_tuple = text.startswith("(", start) and text.rstrip("` \t\r\n").endswith(")")
        is_list = bool(_BARE_ITEMS.match(text, start))
        reading = self.reader.read(text, start, self._budget, whole, widens=is_tuple or is_list)
        if reading.stuck:
            return 0
        if reading.cost and isinstance(reading.value, str):
            # An apostrophe or a quotation may open prose, and quotes may be put around a whole document.
            if text[start] != '"' or text.startswith(("{", "["), skip_blank(text, start + 1)):
                return 0
        if reading.error and not (is_tuple and "," in text[start : reading.end]) and reading.error.code != "action":
            return 0
        reading.margins = comments + reading.margins
        grade = Grade.REAL if isinstance(reading.value, (list, dict)) else _scalar_grade(setting)
        return self._add(reading, grade, setting)

    def _read_the_doubtful(self) -> None:
        taken = [(candidate.reading.start, candidate.reading.end) for candidate in self.candidates]
        for start, setting in self._doubtful[:_MOST_DOUBTFUL]:
            reading = self._read(start)
            grade = looks.grade_of(self.text, reading)
            if grade and all(reading.end <= first or last <= start for first, last in taken):
                self.candidates.append(Candidate(reading, grade, setting))
                taken.append((start, reading.end))
        for pos, setting in self._block_starts[:_MOST_DOUBTFUL] if not self.candidates else ():
            self._read_block(skip_blank(self.text, pos), setting, [])
        self.candidates.sort(key=lambda candidate: candidate.reading.start)


_MOST_DOUBTFUL = 50
_BARE_ITEMS = re.compile(r"""(?:"[^"\n]*"|'[^'\n]*'|-?[0-9][0-9.]*)(?:, |,(?![0-9]{3}\b))\s*["'0-9{\[tfnTFN-]""")


def _scalar_grade(setting: Setting) -> Grade:
    """A number in a plain fence is often a program's output, shown before the answer."""
    return Grade.SLIGHT if setting is Setting.FENCE else Grade.REAL
