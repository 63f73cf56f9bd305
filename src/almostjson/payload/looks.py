"""What an opening bracket in running text appears to begin, before any grammar is asked."""

from __future__ import annotations

import re
from enum import IntEnum

from almostjson.errors import RepairError
from almostjson.parsing.reading import Reading


class Grade(IntEnum):
    """How much a candidate looks like an answer."""

    NONE = 0  # prose, code or mathematics
    SLIGHT = 1  # a citation, an empty container, a template
    LOOSE = 2  # members with no bracket around them
    REAL = 3


_GAP = r"(?:[\s\u200b-\u200f\ufeff]|\\[nrt]|//[^\n]*\n|#[^\n]*\n|/\*[^*]{0,2000}\*/){0,2000}"
_QUOTED_KEY = (
    r"""(?:[ubrf]?\\?["'“”‘`＂][^\n]{0,200}?["'“”’`＂]\s*[:：=]"""
    r"""|\w[\w -]{0,80}["']\s*:|"[^"\n]{1,80}:\s*["{\[0-9])"""  # a key that lacks a quote
)
_CUT_KEY = r"""\\?["'“][^"'”\n{}]{0,200}["'”]?\s*\Z"""
_QUOTED_MEMBER = re.compile(rf"(?:[\[［]{_GAP}){{0,20}}(?:[{{｛]{_GAP}){{1,2}}(?:{_QUOTED_KEY}|{_CUT_KEY})")
_BARE_MEMBER = re.compile(
    rf"(?:[\[［]{_GAP}){{0,20}}(?:[{{｛]{_GAP}){{1,2}}(?:[\w$-]{{1,80}}|\([^()\n]{{0,80}}\))\s*[:：]"
)
_ITEM = re.compile(
    rf"""[\[［]{_GAP}(?:[ubrf]?\\?["'“‘]|[{{｛\[(\]]|[+-]?\.?[0-9]|(?:[tT]rue|[fF]alse|null|None|NaN|undefined)\b|\Z)"""
)
_SUBSCRIPTED = re.compile(r"(?<=[A-Za-z0-9_\])^\\$])[\[［]|(?<=[A-Za-z0-9_^\\$}])\{")
_LINK = re.compile(r"\([^()\s]*\)|\[[^\[\]\s]*\]|:[ \t]")
_PLACEHOLDER = re.compile(
    r"""<[^<>\n]{1,80}>|\.\.\.|…|\{\w+\}|(?:str(?:ing)?|int(?:eger)?|float|number|bool(?:ean)?|(?i:list|dict|array)|\w+_\w+)\b"""
)
_BRACKET = re.compile(r"""[{\[｛［]|[}\]｝］]|"(?:[^"\\\n]|\\.){0,2000}"|\n[ \t]*```""")
_ANNOUNCED = re.compile(r"(?:[:：=]|\bis|\bare)\s*\Z")
_LONGEST_REMARK = 400


def has_quoted_member(text: str, pos: int) -> bool:
    return bool(_QUOTED_MEMBER.match(text, pos))


def may_be_data(text: str, pos: int) -> bool:
    return bool(_ITEM.match(text, pos) or _BARE_MEMBER.match(text, pos)) and not is_subscript(text, pos)


def is_subscript(text: str, pos: int) -> bool:
    """As in `rows[0]` and `\\frac{1}{2}`."""
    return bool(_SUBSCRIPTED.match(text, pos))


def starts_line(text: str, pos: int) -> bool:
    before = text[max(0, pos - 80) : pos].rstrip(" \t\ufeff")
    return before.endswith(("\n", "\r", ">")) or (not before and pos <= 80)


def stands_out(text: str, start: int, end: int) -> bool:
    """Whether a value is set apart from the prose: on its own lines, or announced by a colon."""
    after = text[end : end + 80].lstrip(" \t`*")
    if starts_line(text, start):
        return not after or after[0] in "\r\n<,;{["
    before = text[max(0, start - 80) : start].rstrip(" \t`*")
    return before.endswith((":", "：")) and (not after or after[0] in "\r\n<.。")


def grade_of(text: str, reading: Reading) -> Grade:
    """For a candidate in running text."""
    if reading.error:
        return _grade_of_broken(text, reading, reading.error)
    start, end, value = reading.start, reading.end, reading.value
    quoted = has_quoted_member(text, start)
    if isinstance(value, list) and text[start] in "{｛":
        return Grade.NONE  # a set
    if not quoted and (
        is_subscript(text, start) or (len(value) == 1 and text[start] == "[" and _LINK.match(text, end))
    ):
        return Grade.NONE
    is_citation = isinstance(value, list) and len(value) == 1 and type(value[0]) is int
    if stands_out(text, start, end):
        return Grade.SLIGHT if is_citation or not value else Grade.REAL
    if quoted and text[start:end].lstrip("[{ \t\r\n").startswith(('"', '\\"')):
        return Grade.REAL
    # What is left stands in a sentence and is no JSON object. In a long reply that is working, not an answer.
    ends_reply = not text[end : end + 80].strip(" `*.。\r\n")
    is_remark = len(text) - (end - start) <= _LONGEST_REMARK
    if not (is_remark or ends_reply) or (reading.cost and not (quoted or ends_reply)):
        return Grade.NONE
    if isinstance(value, dict):
        return Grade.REAL if value else Grade.SLIGHT
    if any(isinstance(item, (str, dict, bool, type(None))) for item in value):
        return Grade.REAL
    announced = _ANNOUNCED.search(text[max(0, start - 20) : start])
    is_mathematics = any(mark in text[max(0, start - 200) : start] for mark in ("\\(", "\\[", "$", "\\boxed"))
    return Grade.NONE if is_mathematics or (len(value) < 2 and not announced) else Grade.SLIGHT


def grade_of_whole_block(text: str, reading: Reading, grade: Grade, in_json_fence: bool) -> Grade:
    """For a candidate that is all of the text or of its fence, and has `grade` by its looks alone."""
    if not reading.error:
        return Grade.REAL
    holds_data = in_json_fence or any(text.count(mark, reading.start + 1, reading.end) for mark in "{[")
    return Grade.REAL if grade is Grade.REAL or (grade is Grade.NONE and holds_data) else Grade.SLIGHT


def _grade_of_broken(text: str, reading: Reading, error: RepairError) -> Grade:
    start, end = reading.start, reading.end
    quoted, apart = has_quoted_member(text, start), stands_out(text, start, end)
    if _PLACEHOLDER.match(text, error.pos) and not (error.rule == "ellipsis" and starts_line(text, start)):
        return Grade.SLIGHT if quoted or apart else Grade.NONE
    if quoted:
        return Grade.REAL
    holds_data = any(text.count(mark, start + 1, end) for mark in "\"'{:")
    if apart and starts_line(text, start) and may_be_data(text, start):
        return Grade.REAL if holds_data else Grade.SLIGHT
    return Grade.SLIGHT if holds_data and apart else Grade.NONE


def balanced_end(text: str, start: int) -> int:
    """Roughly where a container that could not be read ends."""
    depth = 0
    for mark in _BRACKET.finditer(text, start):
        first = mark.group()[0]
        if first == "\n":
            return mark.start()
        depth += (first in "{[｛［") - (first in "}]｝］")
        if not depth:
            return mark.end()
    return len(text)
