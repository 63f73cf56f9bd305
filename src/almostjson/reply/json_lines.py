"""Text with a record on each line."""

from __future__ import annotations

import re
from collections.abc import Iterator

from almostjson.errors import RepairError
from almostjson.parser.reading import Reading
from almostjson.reply import appearance
from almostjson.reply.outcomes import Entry, Placed
from almostjson.reply.policy import STRAY_LINE
from almostjson.reply.source import MARKER, SCALAR, Source
from almostjson.text.edits import Edit, Span
from almostjson.text.strict import skip_blank, value_at

_LINE = re.compile(r"[^ \t\r\n](?:[^\n]*[^ \t\r\n])?")
_LINE_ENDS = re.compile(r"[ \t\r]*(?:\n|\Z)")
_MARKUP = r"(?#fence)[ \t]*(?:(?#label)\w*)?|(?:(?#tag)[ \t]*){1,9}|(?#front-matter)"
_CLOSES = r"(?#closer)(?:(?#comma)|;)?"
_AWAITS_ITEM = r"(?#array-opener)|(?#closer)(?#comma)"
_HOLDS_DATA = r"(?#closing-quote)(?#colon)\s*\S|(?#closer)(?#comma)?\Z|\A\W*\d"
_SENTENCE = r".*[.!?。！？]|[A-Z][a-z]*[ ,'].*"
_GOES_ON = r"(?#opener)|(?#colon)|(?#comma)|(?#closer)"
_LONGEST_ENDING = 8


def valid_records(text: str, start: int) -> Iterator[Reading]:
    """The strict values from `start` on, for as long as there are any. A scalar must end its line."""
    pos = skip_blank(text, start)
    while (found := value_at(text, pos)) and (text[pos] in "{[" or _LINE_ENDS.match(text, found[1])):
        yield Reading(pos, found[1], found[0])
        pos = skip_blank(text, found[1])


def records_of_log(source: Source, start: int) -> list[Span] | None:
    """The lines, if most are records. None for a reply or one document."""
    text = source.text
    records = _records(source, start)
    if records is None:
        return None
    whole = unclosed = begun = strays = 0
    for first, last in records:
        if source.match("(?#opener)", first) and not source.patterns[_MARKUP].fullmatch(text, first, last):
            is_whole = _ends_with(source, "(?#closer)", first, last) and text.find("\n", first, last) < 0
            if not whole and _ends_with(source, _AWAITS_ITEM, first, last):
                return None
            whole, begun = whole + is_whole, begun + 1
            unclosed += appearance.has_quoted_member(source, first) and not _ends_with(
                source, _GOES_ON, first, last
            )
        elif source.patterns[SCALAR].fullmatch(text, first, last):
            whole, begun = whole + 1, begun + 1
        elif source.patterns[_MARKUP].fullmatch(text, first, last) and not source.match(
            "(?#reasoning)", first
        ):
            continue
        elif source.search(MARKER, first, last):
            return None
        elif not _is_remark(source, start, first, last):
            strays += 1
    return records if (whole or unclosed > 1) and begun >= strays and len(records) > 1 else None


def _records(source: Source, start: int) -> list[Span] | None:
    """Each line, but a record that its line leaves open takes in the lines up to the one that closes it.

    None if one is closed only after other records have begun, which are then its own parts.
    """
    records: list[Span] = []
    opened: int | None = None  # the index of the record that later lines may close
    is_interrupted = False
    for line in _LINE.finditer(source.text, start):
        first, last = line.span()
        is_indented = first > start and source.text[first - 1] != "\n"
        closes = _ends_with(source, _CLOSES, first, last)
        if source.match("(?#opener)", first) and not (is_indented and opened is not None):
            is_interrupted = is_interrupted or opened is not None
            opened = None if closes else len(records)
        elif closes and opened is not None:
            first = records[opened][0]
            del records[opened:]
            opened = opened if is_indented else None
        elif closes and is_interrupted:
            return None
        records.append((first, last))
    return records


def _ends_with(source: Source, regex: str, first: int, last: int) -> bool:
    return bool(source.search(rf"(?:{regex})\Z", max(first, last - _LONGEST_ENDING), last))


def _is_remark(source: Source, start: int, first: int, last: int) -> bool:
    """An introduction, or a sentence that is not in the midst of a text of records."""
    text = source.text
    if text[last - 1] in ":：":
        return True
    is_amid_records = skip_blank(text, last) < len(text) and source.match(r"\s*(?#opener)", start)
    return not is_amid_records and bool(source.patterns[_SENTENCE].fullmatch(text, first, last))


def stray(source: Source, start: int, first: int, last: int) -> Iterator[Entry]:
    """For a line that holds no value: nothing if it is markup or a remark, or else a loss or an error."""
    text, line = source.text, Source(source.text[first:last], source.dialect, source.budget)
    if source.patterns[_MARKUP].fullmatch(line.text) or appearance.margin_at(line, 0)[0] == len(line.text):
        return
    if line.search(_HOLDS_DATA, 0):
        error = RepairError("this line holds no JSON value", text, first, expected="a JSON value")
        yield Placed(first, error)
    elif not _is_remark(source, start, first, last):
        yield Edit(first, last, "", STRAY_LINE)
