"""The edits that remove the text around a chosen value."""

from __future__ import annotations

from collections.abc import Iterator

from almostjson.parser.reading import Reading
from almostjson.reply.page import Page
from almostjson.rules import CODE_FENCE, PROSE, SEVERITY, TAG
from almostjson.text.edits import Edit
from almostjson.text.strict import skip_blank

_FIRST_TAGS = r"(?:[ \t\r\n]*(?#tag)){1,20}"
_LAST_TAGS = r"(?#tag)(?:[ \t\r\n]*(?#tag)){0,19}[ \t\r\n]*\Z"
_LONGEST_TAGS = 1000


def removals(page: Page, start: int, reading: Reading, marks: list[Edit]) -> list[Edit]:
    """All the edits of the text from `start` on. `marks` name some stretches; what is left is prose."""
    comments_before = [edit for edit in reading.margins if edit.start < reading.start]
    comments_after = [edit for edit in reading.margins if edit.start >= reading.end]
    first = comments_before[0].start if comments_before else reading.start
    last = comments_after[-1].end if comments_after else reading.end
    marks = sorted(marks, key=lambda mark: (mark.start, -mark.end))
    before = _own_fence([_within(mark, start, first) for mark in reversed(marks) if mark.start < first])
    after = _own_fence([_within(mark, last, len(page.text)) for mark in marks if mark.end > last])
    return [
        *_remove(page, start, first, before[::-1]),
        *comments_before,
        *reading.edits,
        *comments_after,
        *_remove(page, last, len(page.text), after),
    ]


def _within(mark: Edit, start: int, end: int) -> Edit:
    return Edit(max(start, mark.start), min(end, mark.end), "", mark.rule)


def _own_fence(marks: list[Edit]) -> list[Edit]:
    """Of marks that lead away from the value, only the nearest fence is its own. The others are prose."""
    nearest = next((mark for mark in marks if mark.rule is CODE_FENCE), None)
    return [
        mark for mark in marks if mark.start < mark.end and (mark.rule is not CODE_FENCE or mark is nearest)
    ]


def _remove(page: Page, start: int, end: int, marks: list[Edit]) -> list[Edit]:
    pieces: list[Edit] = []
    pos = start
    for mark in marks:
        if mark.start >= pos:
            pieces += [*_prose(page, pos, mark.start), mark]
        elif SEVERITY[mark.rule.risk] > SEVERITY[pieces[-1].rule.risk]:
            pieces[-1] = pieces[-1]._replace(rule=mark.rule)  # marks that overlap are one, at the worse risk
        pos = max(pos, mark.end)
    return spread([*pieces, *_prose(page, pos, end)], start, end)


def spread(pieces: list[Edit], start: int, end: int) -> list[Edit]:
    """Each removal takes the blank text beside it, so that only the value is left."""
    bounds = [start, *(piece.start for piece in pieces[1:]), end]
    return [Edit(bounds[at], bounds[at + 1], "", piece.rule) for at, piece in enumerate(pieces)]


def _prose(page: Page, start: int, end: int) -> Iterator[Edit]:
    if skip_blank(page.text, start) >= end:
        return
    if opening := page.match(_FIRST_TAGS, start, end):
        yield Edit(start, opening.end(), "", TAG)
        start = opening.end()
    closing = page.search(_LAST_TAGS, max(start, end - _LONGEST_TAGS), end)
    start, words_end = skip_blank(page.text, start), closing.start() if closing else end
    if start < words_end:
        yield Edit(start, words_end, "", PROSE)
    if closing:
        yield Edit(closing.start(), end, "", TAG)
