"""Where raw text ends. It has no escapes, so it may well hold the markers of its own frame."""

from __future__ import annotations

import re
from itertools import islice

from almostjson.calls.frames import Formats, State
from almostjson.calls.pieces import Piece, quoted, rewritten
from almostjson.calls.rules import CUT_OFF, MARKER_IN_TEXT, MISSING_MARKER, RAW_TEXT
from almostjson.compiler.calls import Slot
from almostjson.rules import Rule
from almostjson.text.strict import skip_blank

_MOST_MARKERS = 200
_BEFORE = 3  # characters that tell whether a marker is spoken of


def raw_text(text: str, start: int, slot: str, after: State, formats: Formats) -> Piece:
    brackets = after.family.brackets(slot)
    stop, rule = _balanced_end(text, start, brackets, after) or _first_end(
        text, start, brackets, after, formats
    )
    value = text[start:stop]
    if slot == Slot.LINES and (first := formats.terminals["LINE_BREAK"].match(value)):
        start, value = start + first.end(), value[first.end() :]
    if slot == Slot.LINES and (last := formats.terminals["LAST_LINE_BREAK"].search(value, len(value) - 2)):
        value = value[: last.start()]
    piece = rewritten((start, start + len(value)), value, quoted(value), rule)
    piece.stop = stop
    return piece


def _balanced_end(text: str, start: int, brackets: re.Pattern[str], after: State) -> tuple[int, Rule] | None:
    """The last closer before the next argument that the frame goes on after. Pairs within the text are text."""
    end = None
    depth = 1
    for count, found in enumerate(islice(brackets.finditer(text, start), _MOST_MARKERS)):
        if found.lastindex and end:
            break
        depth += 1 if found.lastindex else -1
        if depth <= 0 and after.way_on.match(text, found.start()):
            if end and after.family.patterns[after.family.gate].search(text, end[0], found.start()):
                break  # that closer is another call's
            end = found.start(), MARKER_IN_TEXT if count else RAW_TEXT
    return end


def _first_end(
    text: str, start: int, brackets: re.Pattern[str], after: State, formats: Formats
) -> tuple[int, Rule]:
    """For text whose closer was dropped, or which holds an opener and no closer."""
    passed = RAW_TEXT
    for found in after.way_on.finditer(text, start):
        at = found.start()
        bracket = brackets.match(text, at)
        if bracket and not bracket.lastindex:
            return at, MARKER_IN_TEXT if brackets.search(text, start, at) else passed
        if not formats.terminals["MENTION"].search(text, max(start, at - _BEFORE), at):
            return at, MISSING_MARKER
        passed = MARKER_IN_TEXT
    # A closer that the frame does not go on after: the call is broken there, but not cut off.
    closer = next((found for found in brackets.finditer(text, start) if not found.lastindex), None)
    if closer and skip_blank(text, closer.end()) < len(text):
        return closer.start(), MARKER_IN_TEXT
    return len(text), CUT_OFF
