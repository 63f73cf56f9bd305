"""Where raw text ends. It has no escapes, so it may well hold the markers of its own frame."""

from __future__ import annotations

import re
from itertools import islice

from almostjson.calls.frames import State
from almostjson.calls.pieces import Piece, quoted, rewritten, unreadable
from almostjson.calls.reply import Reply
from almostjson.calls.rules import CUT_OFF, MARKER_IN_TEXT, MISSING_MARKER, RAW_TEXT, broken_call
from almostjson.compiler.calls import Slot
from almostjson.rules import Rule
from almostjson.text.strict import skip_blank

_MOST_MARKERS = 200


class RawText:
    """In `brackets`, a match with a group opens an argument, and any other closes one."""

    def __init__(self, reply: Reply, tool: str, key: str | None, start: int, slot: str, after: State) -> None:
        self._reply = reply
        self._text = reply.text
        self._formats = reply.formats
        self._tool = tool
        self._key = key
        self._start = start
        self._slot = slot
        self._after = after
        self._brackets = after.family.brackets(slot)

    def piece(self) -> Piece:
        stop, rule = self._balanced_end() or self._first_end()
        start, terminals = self._start, self._formats.terminals
        value = self._text[start:stop]
        if rule is MISSING_MARKER and not value.strip():
            return unreadable(
                broken_call("an argument has no value", self._text, start, "a value"), start, stop
            )
        if self._slot == Slot.LINES and (first := terminals["LINE_BREAK"].match(value)):
            start, value = start + first.end(), value[first.end() :]
        if rule is MISSING_MARKER:
            value = self._without_mangled_closer(value.rstrip())
        elif self._slot == Slot.LINES:
            last = terminals["LAST_LINE_BREAK"].search(value, len(value) - 2)
            value = value[: last.start()] if last else value
        piece = rewritten((start, start + len(value)), value, quoted(value), rule)
        piece.stop = stop
        return piece

    def _without_mangled_closer(self, value: str) -> str:
        """It has the letters of the closer, or of the key, and pairs with nothing in the text."""
        found = self._formats.terminals["MANGLED_CLOSER"].search(value)
        if found is None:
            return value
        names = [self._key or "", *self._after.family.closers(self._slot)]
        rest, name = value[: found.start()], _letters(found.group())
        return rest.rstrip() if name in map(_letters, names) and name not in _letters(rest) else value

    def _balanced_end(self) -> tuple[int, Rule] | None:
        """The last fitting closer before the next argument. Markers that pair up within the text are text."""
        text, family = self._text, self._after.family
        end = unfitting = None
        depth = 1
        for count, found in enumerate(islice(self._brackets.finditer(text, self._start), _MOST_MARKERS)):
            at = found.start()
            if found.lastindex and (end or unfitting):
                break
            depth += 1 if found.lastindex else -1
            if depth > 0 or found.lastindex:
                continue
            if end and family.patterns[family.gate].search(text, end[0], at):
                break  # that closer is another call's
            place = at, MARKER_IN_TEXT if count else RAW_TEXT
            if self._after.way_on.match(text, at):
                end = place
            elif not end and self._ends_its_line(found):
                return place  # what follows is more likely an argument that has lost its opener
            elif not self._is_spoken_of(at):
                unfitting = unfitting or place
        return end or unfitting

    def _first_end(self) -> tuple[int, Rule]:
        """For text whose closer was dropped, or which holds an opener and no closer for it."""
        text = self._text
        for found in self._after.way_on.finditer(text, self._start):
            at = found.start()
            bracket = self._brackets.match(text, at)
            if bracket and not bracket.lastindex:
                return at, MARKER_IN_TEXT
            if not self._is_spoken_of(at) and (bracket is None or self._is_parameter(bracket.end())):
                return at, MISSING_MARKER
        return len(text), CUT_OFF

    def _ends_its_line(self, closer: re.Match[str]) -> bool:
        """If another closer comes next, only one on a line of its own, after some text, was written twice."""
        text, start = self._text, closer.start()
        if text[start - 1] == " " or not self._formats.terminals["LINE_END"].match(text, closer.end()):
            return False
        is_repeated = self._brackets.match(text, skip_blank(text, closer.end()))
        return not is_repeated or (text[start - 1] == "\n" and skip_blank(text, self._start) < start)

    def _is_parameter(self, pos: int) -> bool:
        parameters = self._reply.parameters(self._tool)
        key = self._formats.terminals[Slot.KEY].match(self._text, pos)
        return not parameters or key is None or key.group() in parameters

    def _is_spoken_of(self, pos: int) -> bool:
        return self._formats.is_mention(self._text, pos, self._start)


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text)).casefold()
