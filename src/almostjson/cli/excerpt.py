"""A source line with part of it underlined."""

from __future__ import annotations

from rich.cells import cell_len
from rich.text import Text

from almostjson.cli.terminal import visible

_BEFORE = 0.4  # of the width: the most that goes to what precedes the underline


def _shown(text: str) -> str:
    return visible(text.replace("\t", "    "))


def _last_cells(text: str, width: int) -> str:
    if cell_len(text) <= width:
        return text
    while cell_len(text) > width - 1:
        text = text[1:]
    return "…" + text


def _first_cells(text: str, width: int) -> str:
    if cell_len(text) <= width:
        return text
    while text and cell_len(text) > width - 1:
        text = text[:-1]
    return text + "…"


def underlined(source: str, start: int, end: int, width: int, style: str) -> tuple[Text, Text]:
    """The line at `start`, clipped to `width` terminal cells, and the carets that go under it."""
    line_start = source.rfind("\n", max(0, start - 2 * width), start) + 1 or max(0, start - 2 * width)
    rest = source[start : start + 2 * width].split("\n")[0].removesuffix("\r")
    before, marked, after = map(_shown, (source[line_start:start], rest[: end - start], rest[end - start :]))
    before = _last_cells(before, max(int(width * _BEFORE), width - cell_len(marked + after)))
    room = width - cell_len(before)
    if cell_len(marked) >= room:
        marked, after = _first_cells(marked, room), ""
    after = _first_cells(after, room - cell_len(marked))
    carets = Text(" " * cell_len(before) + "^" * max(1, cell_len(marked)), style)
    return Text.assemble(before, (marked, style), after), carets
