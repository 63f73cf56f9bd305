"""Data beside a value that is not JSON: fields of YAML, XML or a table, front matter, a merge conflict."""

from __future__ import annotations

import re
from collections.abc import Iterator

from almostjson.parser.reading import Reading
from almostjson.reply.policy import FRAGMENT, OTHER_DATA
from almostjson.reply.source import Source
from almostjson.text.edits import Edit

_LONGEST_LINE = 2000
_LONGEST_KEYWORDS = 100  # of a statement, which ends at a blank line after them

# These spell other formats, not a dialect. A few words with no full stop are data; a sentence is not.
_NAME = r"[ \t]*(?:- )?[A-Za-z_][\w.-]{0,80}"
_LOWER_NAME = r"[ \t]*[a-z_][\w.-]{1,80}"
_DATUM = r"""(?:"[^"\n]*"|'[^'\n]*'|[\[{].*|[^\s(]+(?: [^\s(]+){0,2}(?<![.!?:,;]))[ \t\r]*"""
_ASSIGNS = r"(?:[ \t]*=[ \t]*|:[ \t]+)"

_OWN_NAME = rf"(?<![^\n])(?:{_NAME}{_ASSIGNS}|{_LOWER_NAME}:[ \t\r]*\n[ \t]+(?:- )?|[ \t]*- )\Z"
_FIELD = (
    rf"{_NAME}{_ASSIGNS}{_DATUM}|{_LOWER_NAME}:(?:[ \t].*|\r)?"
    rf"|[ \t]*- (?![A-Z]){_DATUM}"  # an item
    r"|[ \t]*\[[a-z][\w.-]*\][ \t\r]*"  # a section
)
_FIELD_LINE = rf"(?:{_FIELD})(?![^\n])"
_LOWER_FIELD = rf"{_LOWER_NAME}:"
_PAIR = r"(?<![^\s,])[A-Za-z_][\w.-]{0,80}=(?!=)"  # as in a log line, or pydantic's str()
_PAIR_BEFORE = rf"{_PAIR}\Z"
# A row of CSV or of a Markdown table, and a statement of SQL.
_CELL_BEFORE = r'(?:(?<![^\n])[^\n]*?\S(?P<separator>[,;|\t])"?|(?<=\| ))\Z'
_CELL_AFTER = r'"?(?:(?P<separator>[,;\t])\S| ?\|).*'
_STATEMENT = (
    r"\b(?:INSERT INTO|insert into|UPDATE \S+\s+SET|update \S+\s+set|VALUES(?= ?\())\b"
    r"(?:[^;\n]|\n(?!\s*\n))*\Z"
)
_ELEMENT = r"<(?P<name>\w+)>[^<>\s]+(?: [^<>\s]+){0,2}(?<![.!?])</(?P=name)>"
_ELEMENT_BEFORE = rf"{_ELEMENT}\Z"
_FRONT_MATTER = (
    rf"\s*(?P<rule>(?#front-matter))[ \t\r]*\n(?={_NAME}[ \t]*[:=])(?s:.*?)\n(?P=rule)(?=[ \t\r]*(?:\n|\Z))"
)
_ONE_OF_FIELDS = rf"{_LOWER_NAME}:[ \t]+{_DATUM}(?![^\n])"
_DATA_LINES = rf"\n(?:(?P<conflict>(?#conflict)(?![^ \r\n]).*)|{_ONE_OF_FIELDS}(?:\n{_ONE_OF_FIELDS})+)"


def front_matter_end(source: Source, start: int) -> int:
    found = source.match(r"\s*(?#front-matter)", start) and source.match(_FRONT_MATTER, start)
    return found.end() if found else 0


def data_around(source: Source, start: int, reading: Reading) -> Iterator[Edit]:
    """The removals of such data, from `start` on. Some may lie in reasoning or in other values."""
    text = source.text
    end = front_matter_end(source, start)
    if end:
        is_inside = reading.start < end
        yield Edit(start, min(end, reading.start), "", FRAGMENT if is_inside else OTHER_DATA)
    for first, last in ((max(start, min(end, reading.start)), reading.start), (reading.stop, len(text))):
        # Starting with a line break makes the search quick, so the first line gets one too.
        lines = "\n" + text[first:last] if first == start else text[first - 1 : last]
        for found in source.patterns[_DATA_LINES].finditer(lines):
            if found["conflict"]:
                yield Edit(first + found.start(), first + found.end() - 1, "", FRAGMENT)
            else:
                yield Edit(first + found.start(), min(first + found.end(), last), "", OTHER_DATA)
    yield from _sibling_fields(source, reading)


def _sibling_fields(source: Source, reading: Reading) -> Iterator[Edit]:
    """An object may be the body of a message, unless YAML goes on after it. Any other value is one field."""
    text, start, end = source.text, reading.start, reading.stop
    line_end = text.find("\n", end) + 1 or len(text)
    is_body = isinstance(reading.value, dict)
    if name := source.before(_OWN_NAME, start):
        above_end = max(0, name.start() - 1)
        earlier = source.patterns[_FIELD].fullmatch(text, text.rfind("\n", 0, above_end) + 1, above_end)
        later = source.match(_FIELD_LINE, line_end, line_end + _LONGEST_LINE)
        is_body = is_body and not (later and source.match(_LOWER_FIELD, name.start()))
    elif text.endswith("=", 0, start) and (name := source.before(_PAIR_BEFORE, start)):
        earlier = source.search(_PAIR, text.rfind("\n", 0, start) + 1, name.start())
        later = source.search(_PAIR, end, line_end)
    elif (closing := source.match(r"\s*</\w+>\s*", end)) and (name := source.before(r"\s*<\w+>\s*\Z", start)):
        earlier, later = source.before(_ELEMENT_BEFORE, name.start()), source.match(_ELEMENT, closing.end())
    else:
        first = max(text.rfind("\n\n", 0, start) - _LONGEST_KEYWORDS, start - _LONGEST_LINE)
        statement = source.search(_STATEMENT, first, start)
        earlier, later = (statement, None) if statement else _cells_beside(source, start, end)
    for sibling in filter(None, (earlier, later)):
        yield Edit(*sibling.span(), "", OTHER_DATA if is_body else FRAGMENT)


def _cells_beside(source: Source, start: int, end: int) -> tuple[re.Match[str] | None, re.Match[str] | None]:
    """Prose has commas too, so it takes a cell on each side, or a next line with that separator."""
    text, line_start = source.text, source.text.rfind("\n", 0, start) + 1
    earlier = source.search(_CELL_BEFORE, max(line_start, start - _LONGEST_LINE), start)
    later = source.match(_CELL_AFTER, end)
    cell = earlier or later
    if cell is None or (earlier and later):
        return earlier, later
    above = text[text.rfind("\n", 0, max(0, line_start - 1)) + 1 : line_start]
    below = text[end : end + _LONGEST_LINE].split("\n")[1:2]
    separator = re.compile(rf"\S{re.escape(cell['separator'] or '|')}\S")
    is_row = cell.group()[:1].isdigit() or any(map(separator.search, (above, *below)))
    return (earlier, later) if is_row else (None, None)
