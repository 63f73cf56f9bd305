"""A value that might be the answer, and how much it looks like one."""

from __future__ import annotations

from enum import IntEnum
from typing import Any, NamedTuple

from almostjson.dialect import extensions_of
from almostjson.errors import RepairError
from almostjson.grammar.names import RuleId
from almostjson.parser.reading import Reading
from almostjson.reply import appearance
from almostjson.reply.page import QUOTE, SCALAR, Page

_LONGEST_REMARK = 400  # more text than this beside a value is a long reply
_LINK_TARGET = r"\([^()\s]*\)|(?P<reference>\[[^\[\]\s]*\])|:[ \t]"  # after the text of a Markdown link
_PLACEHOLDER = (
    r"<[^<>\n]{1,80}>|\.\.\.(?![a-z])|…|\{\w+\}"  # a gap to fill
    r"|(?:str(?:ing)?|int(?:eger)?|float|number|bool(?:ean)?|(?i:list|dict|array)|\w+_\w+)\b"  # a type
)
_STRICT_OBJECT = r'[\[{\s]{1,200}\\?"'
_STRING_ITEM = rf"(?#array-opener)(?:\s|(?#array-opener)|(?#comma)|{SCALAR}\s*(?#comma)){{0,200}}?{QUOTE}"
_INTRODUCED = r"(?:[:：=]|\bis|\bare)\s*"
_MATHEMATICS = r"\\[(\[]|\$|\\boxed"


class Grade(IntEnum):
    """How much a candidate looks like an answer."""

    NONE = 0  # prose, code or mathematics
    MENTIONED = 1  # in a sentence of a long reply
    SLIGHT = 2  # a citation, an empty container, a template
    LOOSE = 3  # members with no bracket around them
    REAL = 4


class Setting(IntEnum):
    """Where a candidate stands."""

    DRAFT = 0  # in reasoning that is never closed
    EMBEDDED = 1  # in code or front matter
    BARE = 2
    FENCE = 3
    JSON_FENCE = 4


class Candidate(NamedTuple):
    reading: Reading
    grade: Grade
    setting: Setting

    @property
    def standing(self) -> tuple[Grade, Setting]:
        return self.grade, self.setting


def is_trivial(value: Any) -> bool:
    """Empty, or a citation such as `[1]`."""
    return not value or (isinstance(value, list) and len(value) == 1 and type(value[0]) is int)


def grade_of(page: Page, reading: Reading) -> Grade:
    """For a candidate in running text."""
    if reading.error:
        return _grade_of_broken(page, reading, reading.error)
    start, end, value = reading.start, reading.end, reading.value
    quoted = appearance.has_quoted_member(page, start)
    if not quoted and _is_notation(page, reading):
        return Grade.NONE
    if appearance.stands_out(page, start, end):
        return Grade.SLIGHT if is_trivial(value) or not isinstance(value, dict | list) else Grade.REAL
    if quoted and page.match(_STRICT_OBJECT, start):
        return Grade.REAL
    # What is left stands in a sentence and is no JSON object. In a long reply that is working, not an answer.
    ends_reply = appearance.ends_text(page, end)
    is_evident = quoted or ends_reply or is_users(page, reading) or _is_list_of_strings(page, reading)
    if reading.cost and not is_evident:
        is_phrase = isinstance(value, dict) and value and end == appearance.balanced_end(page, start, True)
        return Grade.MENTIONED if is_phrase else Grade.NONE
    grade = _grade_in_sentence(page, reading)
    if ends_reply or _is_most_of_text(page, reading):
        return grade
    return Grade.MENTIONED if grade and not is_trivial(value) else Grade.NONE


def _is_most_of_text(page: Page, reading: Reading) -> bool:
    return len(page.text) - (reading.end - reading.start) <= _LONGEST_REMARK


def _is_list_of_strings(page: Page, reading: Reading) -> bool:
    """However damaged. It must be closed, or any bracket before a quotation would be one."""
    return bool(page.match(_STRING_ITEM, reading.start) and page.before("(?#closer)", reading.end))


def _is_notation(page: Page, reading: Reading) -> bool:
    """A set, a subscript or the text of a link."""
    start, value = reading.start, reading.value
    if isinstance(value, list) and page.match("(?#object-opener)", start):
        return not is_users(page, reading)
    target = isinstance(value, list) and len(value) == 1 and page.match(_LINK_TARGET, reading.end)
    is_link = target and not (target["reference"] and appearance.stands_out(page, start, target.end()))
    return bool(is_link) or appearance.is_subscript(page, start)


def is_users(page: Page, reading: Reading) -> bool:
    """Whether it took a user's module to read it."""
    features = [added.name for added in extensions_of(page.dialect)]
    return bool(features) and any(edit.rule.feature in features for edit in reading.edits)


def _grade_in_sentence(page: Page, reading: Reading) -> Grade:
    start, value = reading.start, reading.value
    if not isinstance(value, dict | list):
        return Grade.SLIGHT
    if isinstance(value, dict):
        # A repr with no string in it may be mathematics: Pr(x=1).
        is_plain = page.match("(?#opener)", start) or page.search(QUOTE, start, reading.end)
        return Grade.REAL if value and is_plain else Grade.SLIGHT
    if any(isinstance(item, str | dict | bool | None) for item in value):
        return Grade.REAL
    if page.search(_MATHEMATICS, max(0, start - 200), start) and not is_users(page, reading):
        return Grade.NONE
    return Grade.SLIGHT if len(value) > 1 or page.before(_INTRODUCED, start) else Grade.NONE


def grade_of_whole_block(page: Page, reading: Reading, grade: Grade, setting: Setting) -> Grade:
    """For a candidate that is all of the text or of its fence, and has `grade` by its looks alone."""
    if not reading.error or grade is Grade.REAL:
        return Grade.REAL
    holds_data = setting is Setting.JSON_FENCE or page.search("(?#opener)", reading.start + 1, reading.end)
    return Grade.REAL if grade is Grade.NONE and holds_data else Grade.SLIGHT


def _grade_of_broken(page: Page, reading: Reading, error: RepairError) -> Grade:
    start, end = reading.start, reading.end
    quoted, apart = appearance.has_quoted_member(page, start), appearance.stands_out(page, start, end)
    leads_line = appearance.starts_line(page, start)
    # Dots in a document of its own are entries left out, not a gap in a template.
    is_abridged = leads_line and error.rule == RuleId.ELLIPSIS
    if page.match(_PLACEHOLDER, error.pos) and not is_abridged:
        return Grade.SLIGHT if quoted or apart else Grade.NONE
    if quoted:
        return Grade.REAL
    if appearance.is_loose_record(page, start):
        return Grade.LOOSE
    holds_data = page.search(rf"{QUOTE}|(?#object-opener)|(?#colon)", start + 1, end)
    if apart and leads_line and appearance.may_be_data(page, start):
        return Grade.REAL if holds_data else Grade.SLIGHT
    is_evident = apart or (_is_list_of_strings(page, reading) and _is_most_of_text(page, reading))
    return Grade.SLIGHT if holds_data and is_evident else Grade.NONE
