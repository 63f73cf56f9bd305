"""The edits that remove the text around a chosen value, each under a rule that tells what it risks."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

from almostjson.parser.reading import Reading
from almostjson.reply import appearance, continuation, other_formats
from almostjson.reply.candidates import Candidate, Grade
from almostjson.reply.policy import BURIED_VALUE, LESSER_VALUE, OTHER_DATA, UNFINISHED_REASONING, loss_of
from almostjson.reply.scan import Scan
from almostjson.reply.segmenter import Role
from almostjson.reply.source import SCALAR, Source
from almostjson.rules import CODE_FENCE, OTHER_VALUE, PROSE, REASONING_BLOCK, STRAY_MEMBERS, TAG, Risk
from almostjson.text.edits import Edit, Span, risk_of
from almostjson.text.strict import skip_blank

_LINE_ENDS = r"[ \t\r]*(?![^\n])"
_SCALARS_BESIDE = rf"(?:[ \t]*(?:(?#comma)[ \t]*)?{SCALAR}(?![0-9])){{1,50}}{_LINE_ENDS}"
_SCALAR_ABOVE = rf"(?<![^\n]){SCALAR}[ \t\r]*\n\s*\Z"
_SCALAR_BELOW = rf"\s*(?<=\n){SCALAR}{_LINE_ENDS}"
_FIRST_TAGS = r"(?:[ \t\r\n]*(?#tag)){1,20}"
_LAST_TAGS = r"(?#tag)(?:[ \t\r\n]*(?#tag)){0,19}[ \t\r\n]*\Z"
_LONGEST_TAGS = 1000


def marks_around(scan: Scan, chosen: Candidate, reading: Reading, others: list[Candidate]) -> list[Edit]:
    """The stretches around the settled `reading` that are more than prose."""
    fences = [
        Edit(*each[1:], "", CODE_FENCE) for each in scan.segmenter.segments if each.role is Role.FENCE_MARKER
    ]
    marks = [*reasoning_in(scan), *fences, *_data(scan, reading), *_values(chosen, others)]
    if scan.stopped_early:  # the rest was not read
        marks.append(Edit(others[-1].reading.start, len(scan.source.text), "", OTHER_VALUE))
    return marks + list(_doubts(scan, chosen, reading))


def risk_around(scan: Scan, chosen: Candidate, reading: Reading, others: list[Candidate]) -> Risk:
    """That of the removals which those marks give. The first loss settles it."""
    if scan.stopped_early:
        return Risk.LOSSY
    start, end, (first, last) = scan.segmenter.start, len(scan.source.text), _with_comments(reading)
    risk = risk_of(reading.margins)
    for mark in chain(_values(chosen, others), _data(scan, reading), _doubts(scan, chosen, reading)):
        if max(start, mark.start) < min(first, mark.end) or max(last, mark.start) < min(end, mark.end):
            risk = max(risk, mark.rule.risk)
            if risk is Risk.LOSSY:
                break
    return risk


def _values(chosen: Candidate, others: list[Candidate]) -> Iterator[Edit]:
    for other in others:
        if rule := loss_of(other, chosen):
            yield Edit(other.reading.start, other.reading.end, "", rule)


def _data(scan: Scan, reading: Reading) -> Iterator[Edit]:
    if data := [*other_formats.data_around(scan.source, scan.segmenter.start, reading), *calls_in(scan)]:
        yield from outside(data, reasoning_in(scan))


def reasoning_in(scan: Scan) -> list[Edit]:
    """Each stretch of it, with its markers."""
    marks: list[Edit] = []
    for role, start, end in scan.segmenter.segments:
        if role in (Role.REASONING, Role.REASONING_MARKER):
            first = marks.pop().start if marks and marks[-1].end == start else start
            marks.append(Edit(first, end, "", REASONING_BLOCK))
    return marks


def calls_in(scan: Scan) -> Iterator[Edit]:
    """A call on a line of its own is data. One in a sentence or in code is only talked about."""
    source = scan.source
    for start, end in scan.foreign:
        if appearance.stands_out(source, start, end) and not scan.is_in_code(start):
            yield Edit(start, end, "", OTHER_DATA)


def outside(marks: list[Edit], covers: list[Edit]) -> Iterator[Edit]:
    """The marks that start in none of the covers, which are in order."""
    at = 0
    for mark in sorted(marks):
        while at < len(covers) and covers[at].end <= mark.start:
            at += 1
        if at == len(covers) or mark.start < covers[at].start:
            yield mark


def _doubts(scan: Scan, chosen: Candidate, reading: Reading) -> Iterator[Edit]:
    """Those that come from where the answer itself stands."""
    source, start, text = scan.source, scan.segmenter.start, scan.source.text
    if chosen.draft and not appearance.ends_text(source, reading.stop):
        yield Edit(reading.stop, len(text), "", UNFINISHED_REASONING)
    if chosen.draft or chosen.grade is Grade.MENTIONED:
        yield Edit(start, reading.start, "", BURIED_VALUE)
        yield Edit(reading.stop, len(text), "", BURIED_VALUE)
    yield from continuation_of(source, reading)
    for scalar in (source.before(_SCALAR_ABOVE, reading.start), source.match(_SCALAR_BELOW, reading.stop)):
        if scalar:
            yield Edit(*scalar.span(), "", LESSER_VALUE)


def continuation_of(source: Source, reading: Reading) -> Iterator[Edit]:
    """The line that seems to go on where the value ends, if there is one."""
    if source.match(_SCALARS_BESIDE, reading.stop) or continuation.looks_like_more(source, reading.stop):
        line_end = source.text.find("\n", skip_blank(source.text, reading.stop))
        yield Edit(reading.stop, len(source.text) if line_end < 0 else line_end, "", STRAY_MEMBERS)


def removals(source: Source, start: int, reading: Reading, marks: list[Edit]) -> list[Edit]:
    """All the edits of the text from `start` on. `marks` name some stretches; what is left is prose."""
    first, last = _with_comments(reading)
    marks = sorted(marks, key=lambda mark: (mark.start, -mark.end))
    before = _own_fence([_within(mark, start, first) for mark in reversed(marks) if mark.start < first])
    after = _own_fence([_within(mark, last, len(source.text)) for mark in marks if mark.end > last])
    return [
        *_remove(source, start, first, before[::-1]),
        *(edit for edit in reading.margins if edit.start < reading.start),
        *reading.edits,
        *(edit for edit in reading.margins if edit.start >= reading.end),
        *_remove(source, last, len(source.text), after),
    ]


def _with_comments(reading: Reading) -> Span:
    start, end = reading.start, reading.end
    for comment in reading.margins:
        start, end = min(start, comment.start), max(end, comment.end)
    return start, end


def _within(mark: Edit, start: int, end: int) -> Edit:
    return Edit(max(start, mark.start), min(end, mark.end), "", mark.rule)


def _own_fence(marks: list[Edit]) -> list[Edit]:
    """Of marks that lead away from the value, only the nearest fence is its own. The others are prose."""
    nearest = next((mark for mark in marks if mark.rule is CODE_FENCE), None)
    return [
        mark for mark in marks if mark.start < mark.end and (mark.rule is not CODE_FENCE or mark is nearest)
    ]


def _remove(source: Source, start: int, end: int, marks: list[Edit]) -> list[Edit]:
    pieces: list[Edit] = []
    pos = start
    for mark in marks:
        if mark.start >= pos:
            pieces += [*_prose(source, pos, mark.start), mark]
        elif mark.rule.risk > pieces[-1].rule.risk:
            pieces[-1] = pieces[-1]._replace(rule=mark.rule)  # marks that overlap are one, at the worse risk
        pos = max(pos, mark.end)
    return spread([*pieces, *_prose(source, pos, end)], start, end)


def spread(pieces: list[Edit], start: int, end: int) -> list[Edit]:
    """Each removal takes the blank text beside it, so that only the value is left."""
    bounds = [start, *(piece.start for piece in pieces[1:]), end]
    return [Edit(bounds[at], bounds[at + 1], "", piece.rule) for at, piece in enumerate(pieces)]


def _prose(source: Source, start: int, end: int) -> Iterator[Edit]:
    if skip_blank(source.text, start) >= end:
        return
    if opening := source.match(_FIRST_TAGS, start, end):
        yield Edit(start, opening.end(), "", TAG)
        start = opening.end()
    closing = source.search(_LAST_TAGS, max(start, end - _LONGEST_TAGS), end)
    start, words_end = skip_blank(source.text, start), closing.start() if closing else end
    if start < words_end:
        yield Edit(start, words_end, "", PROSE)
    if closing:
        yield Edit(closing.start(), end, "", TAG)
