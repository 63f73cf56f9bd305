"""A closer lost in the middle of indented text shows only at the very end, where it looks like a cut."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Callable, Iterator

from almostjson.automaton.guards import GUARDS, Document
from almostjson.parsing.cursor import BareCursor, Cursor, place_of, take

_BY_LAYOUT = "NO_CLOSER_BY_LAYOUT"
_LINE_BREAK = re.compile(r"\n([ \t]*)(?=\S)")


def looks_finished(text: str, origin: int, end: int) -> bool:
    """Whether the last token is a closer that stands right under the line of the first opener."""
    indent = text[text.rfind("\n", 0, origin) + 1 : origin + 1]
    return text[end - 1] in "}]" and text.endswith(
        "\n" + indent[: len(indent) - len(indent.lstrip())], 0, end - 1
    )


def _dedents(text: str, start: int, end: int) -> Iterator[int]:
    """The end of the last entry on each line that the next line stands left of."""
    indent = 0
    for line in _LINE_BREAK.finditer(text, start, end):
        if len(line.group(1)) < indent:
            pos = line.start()
            while text[pos - 1] in " \t\r\n,":
                pos -= 1
            yield pos
        indent = len(line.group(1))


def close_at_dedents(
    document: Document, end: int, start: Cursor, advance: Callable[[Cursor, deque[BareCursor], int], Cursor]
) -> Cursor | None:
    """Reads on to `end`, closing containers where the layout rule allows. None if it never does."""
    text, origin = document.text, document.origin
    cursor, closed = start, False
    for pos in _dedents(text, origin, end):
        cursor = advance(cursor, deque(maxlen=0), pos - 1)
        if cursor.pos < pos:
            return None
        while option := next(
            (each for each in cursor.state.options if each.terminal.name == _BY_LAYOUT), None
        ):
            terminal, place = option.terminal, place_of(document, cursor.spans, cursor.stack, pos, pos)
            if cursor.pos > pos or not (
                terminal.match(text, pos) and GUARDS[terminal.note.guard or ""](place)
            ):
                break
            cursor, closed = take(text, cursor, option, pos, pos)[0], True
    return advance(cursor, deque(maxlen=0), end - 1) if closed else None
