"""The edits that remove the text around a chosen value."""

from __future__ import annotations

import re
from collections.abc import Iterator

from almostjson.parsing.reading import Reading
from almostjson.payload.rest import looks_like_more
from almostjson.rules import CODE_FENCE, PROSE, STRAY_MEMBERS, TAG
from almostjson.text.edits import Edit

_TAG = r"(?:</?[A-Za-z|｜][^<>\n]{0,200}>|\[/?[A-Z_]{2,40}\])"
_FIRST_TAGS = re.compile(rf"(?:[ \t\r\n]*{_TAG}){{1,20}}")
_LAST_TAGS = re.compile(rf"(?:{_TAG}[ \t\r\n]*){{1,20}}\Z")
_BLANK = " \t\r\n"


def removals(text: str, start: int, reading: Reading, marks: list[Edit]) -> list[Edit]:
    """All the edits of `text[start:]`. `marks` name some stretches; what is left is prose."""
    comments_before = [edit for edit in reading.margins if edit.start < reading.start]
    comments_after = [edit for edit in reading.margins if edit.start >= reading.end]
    first = comments_before[0].start if comments_before else reading.start
    last = comments_after[-1].end if comments_after else reading.end
    marks = sorted(marks)
    before = _remove(
        text, start, first, _own_fence([mark for mark in marks if mark.end <= first][::-1])[::-1]
    )
    after = _remove(text, last, len(text), _own_fence([mark for mark in marks if mark.start >= last]))
    if after and looks_like_more(text, last) and after[0].rule is PROSE:
        after[0] = after[0]._replace(rule=STRAY_MEMBERS)
    return [*before, *comments_before, *reading.edits, *comments_after, *after]


def _own_fence(marks: list[Edit]) -> list[Edit]:
    """Of marks that lead away from the value, only the nearest fence is its own. The others are prose."""
    nearest = next((mark for mark in marks if mark.rule is CODE_FENCE), None)
    return [mark for mark in marks if mark.rule is not CODE_FENCE or mark is nearest]


def _remove(text: str, start: int, end: int, marks: list[Edit]) -> list[Edit]:
    """Each removal takes the blank text beside it, so that only the value is left."""
    pieces: list[Edit] = []
    pos = start
    for mark in marks:
        if mark.start >= pos:
            pieces += [*_prose(text, pos, mark.start), mark]
            pos = mark.end
    pieces += _prose(text, pos, end)
    bounds = [start, *(piece.start for piece in pieces[1:]), end]
    return [Edit(bounds[at], bounds[at + 1], "", piece.rule) for at, piece in enumerate(pieces)]


def _prose(text: str, start: int, end: int) -> Iterator[Edit]:
    if opening := _FIRST_TAGS.match(text, start, end):
        yield Edit(start, opening.end(), "", TAG)
        start = opening.end()
    closing = _LAST_TAGS.search(text, max(start, end - 1000), end)
    words = text[start : closing.start() if closing else end]
    if words.strip(_BLANK):
        yield Edit(start + len(words) - len(words.lstrip(_BLANK)), start + len(words), "", PROSE)
    if closing:
        yield Edit(closing.start(), end, "", TAG)
