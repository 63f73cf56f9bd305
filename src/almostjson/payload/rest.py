"""Whether the text after a value looks like more of it, so that the value may have ended too soon."""

from __future__ import annotations

import re

from almostjson.errors import RepairError
from almostjson.text.strict import skip_blank

STRAY_COST = 22  # dearer than two bracket repairs, so that a reading which uses the text wins
_REACH = 4000

_KEY = r"""(?:"[^"\n]{0,80}"|'[^'\n]{0,80}'|“[^”\n]{0,80}”)\s*[:：]"""
_VALUE = r"""\s*(?:["'“{\[0-9-]|[tT]rue\b|[fF]alse\b|null\b|None\b)"""
_NOTHING = re.compile(r"\s*(?:\Z|```|[{\[<])")
_GOES_ON = re.compile(
    rf"""\s*[}}\]]|\s*[,，]\s*(?:[{{\[]|{_KEY}|\w+:{_VALUE}|(?:"[^"\n]*"|[0-9.-]+)\s*(?:[,\]]|\Z))|\s*{_KEY}{_VALUE}|[:：]{_VALUE}"""
)
_MEMBER = re.compile(rf"\s*(?:,\s*)?{_KEY}{_VALUE}")
_COMMA = re.compile(r"\s*[,，]")
_MARK = re.compile(r"""\n[ \t]*```|[{\[]|(?<![\s(])["']\s*(?:[}\]]|,\s*""" + _KEY + rf")|[}}\]]|,\s*{_KEY}")


def looks_like_more(text: str, pos: int) -> bool:
    if _NOTHING.match(text, pos):
        return False
    if _GOES_ON.match(text, pos):
        return True
    # A closer that nothing has opened counts after a comma, a member or the end of a string.
    after_entry = bool(_COMMA.match(text, pos))
    depth = 0
    for mark in _MARK.finditer(text, pos, pos + _REACH):
        found = mark.group()
        if found[0] == "\n":
            break
        ends_string = found[0] in "\"'" and not text.startswith(found[0], mark.end())
        if depth == 0 and (ends_string or (after_entry and found in "}]")):
            return True
        after_entry = after_entry or (depth == 0 and found[0] == ",")
        if found[-1] in "{[":
            depth += 1
        elif found[-1] in "}]" and depth:
            depth -= 1
    return False


def is_member(text: str, pos: int) -> bool:
    return bool(_MEMBER.match(text, pos))


def ended_too_soon(text: str, end: int) -> RepairError:
    message = "the value seems to go on after its closing bracket"
    return RepairError(message, text, skip_blank(text, end), expected="the end of the value")


def cost_among_text(text: str, pos: int) -> int:
    return STRAY_COST if looks_like_more(text, pos) else 0


_END = re.compile(r"[ \t\r\n]*\Z")
_END_OF_BLOCK = re.compile(r"\s*(?:\Z|```|~~~|</)")


def cost_if_whole_text(text: str, pos: int) -> int | None:
    return 0 if _END.match(text, pos) else None


def ends_block(text: str, pos: int) -> bool:
    return bool(_END_OF_BLOCK.match(text, pos))


def cost_if_whole_block(text: str, pos: int) -> int | None:
    return 0 if ends_block(text, pos) else None


def no_cost(text: str, pos: int) -> int:
    return 0
