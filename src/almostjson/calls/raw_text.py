"""Where raw text ends. It has no escapes, so it may well hold the markers of its own frame."""

from __future__ import annotations

import re
from collections.abc import Iterator
from importlib import import_module
from itertools import islice

from almostjson.calls.context import ReplyContext
from almostjson.calls.drafts import Draft, Piece, quoted, rewritten, unreadable
from almostjson.calls.frames import Formats, FrameState, letters_of
from almostjson.calls.rules import CUT_OFF, MARKER_IN_TEXT, MISSING_MARKER, RAW_TEXT, broken_call
from almostjson.grammar.rows import Field
from almostjson.rules import Rule
from almostjson.text.strict import skip_blank

_MOST_MARKERS = 200


class RawText:
    """In `brackets`, a match with a group opens an argument, and any other closes one."""

    def __init__(
        self,
        reply: ReplyContext,
        draft: Draft,
        key: str | None,
        start: int,
        field: str,
        after: FrameState,
        clear: int = 0,
    ) -> None:
        self._reply = reply
        self._text = reply.text
        self._formats = reply.formats
        self._draft = draft
        self._key = key
        self._start = start
        self._clear = max(start, clear)  # no marker is before it
        self._field = field
        self._after = after
        self._brackets = after.family.brackets_of(field, key or "")

    def piece(self) -> Piece:
        is_keyed = self._field in self._after.family.keyed
        stop, rule = self._keyed_end() if is_keyed else self._balanced_end() or self._first_end()
        start, terminals = self._start, self._formats.terminals
        value = self._text[start:stop]
        if cause := self._fault_in(value, rule, is_keyed):
            return unreadable(broken_call(cause, self._text, start, "a value and its closer"), start, stop)
        if self._field == Field.LINES and (first := terminals["LINE_BREAK"].match(value)):
            start, value = start + first.end(), value[first.end() :]
        if rule is MISSING_MARKER:
            value = self._without_mangled_closer(
                value if self._field == Field.STRING and value.endswith(" ") else value.rstrip()
            )
        elif self._field == Field.LINES:
            last = terminals["LAST_LINE_BREAK"].search(value, len(value) - 2)
            value = value[: last.start()] if last else value
        span = start, start + len(value)
        if self._field == Field.XML_TEXT:
            value = unescaped(value, self._formats)
        piece = rewritten(span, value, quoted(value), rule)
        piece.stop = stop
        return piece

    def _fault_in(self, value: str, rule: Rule, is_keyed: bool) -> str | None:
        if is_keyed and rule is CUT_OFF and self._formats.marker.search(self._text, self._start):
            return f"the element {self._key!r} is never closed"
        if rule is MISSING_MARKER and not value.strip():
            return f"the argument {self._key!r} has no value" if self._key else "an argument has no value"
        for token in self._after.family.reserved if rule is not CUT_OFF else ():
            if token in value:
                return f"a tag is missing in the argument {self._key!r}, before or after {token}"
        return None

    def _without_mangled_closer(self, value: str) -> str:
        """It has the letters of the closer, or of the key, and pairs with nothing in the text."""
        found = self._formats.terminals["MANGLED_CLOSER"].search(value)
        if found is None:
            return value
        names = [self._key or "", *(edge.token.literal for edge in self._after.edges)]
        rest, name = value[: found.start()], letters_of(found.group())
        return rest.rstrip() if name in map(letters_of, names) and name not in letters_of(rest) else value

    def _markers(self) -> Iterator[re.Match[str]]:
        """But for those of another vendor than the frame's, such as <xsl:param>."""
        text, vendor_of = self._text, self._formats.terminals["VENDOR"].match
        for found in islice(self._brackets.finditer(text, self._clear), _MOST_MARKERS):
            vendor = vendor_of(found[0])
            if not vendor or text.find(vendor["name"], self._draft.start, self._start) >= 0:
                yield found

    def _keyed_end(self) -> tuple[int, Rule]:
        """The closer that pairs with the argument's opener, or else the last that has its key."""
        depth, end = 1, None
        for count, found in enumerate(self._markers()):
            if found.lastindex and depth <= 0:
                break
            depth += 1 if found.lastindex else -1
            if not found.lastindex:
                end = found.start(), MARKER_IN_TEXT if count else RAW_TEXT
                if depth <= 0 and self._formats.terminals["BEFORE_TAG"].match(self._text, found.end()):
                    break
        return end or (len(self._text), CUT_OFF)

    def _balanced_end(self) -> tuple[int, Rule] | None:
        """The last fitting closer before the next argument. Markers that pair up within the text are text."""
        text = self._text
        end = unfitting = None
        depth, could_end = 1, False
        for count, found in enumerate(self._markers()):
            at = found.start()
            if found.lastindex and (end or unfitting):
                break
            if depth > 1 and not found.lastindex:
                # Once the text could have ended, a closer that is only spoken of pairs with nothing.
                if self._after.way_on.match(text, at):
                    could_end = True
                elif could_end and self._is_spoken_of(at):
                    continue
            depth += 1 if found.lastindex else -1
            if depth > 0 or found.lastindex:
                continue
            if end and self._has_frame(end[0], at):
                break  # that closer is another call's
            place = at, MARKER_IN_TEXT if count else RAW_TEXT
            if self._after.way_on.match(text, at):
                end = place
            elif self._closes_an_element(found):
                depth += 1
            elif not end and (self._ends_its_line(found) or self._is_before_key(at)):
                return place  # what follows is more likely an argument that has lost its opener
            elif not self._is_spoken_of(at):
                unfitting = unfitting or place
        return end or unfitting

    def _has_frame(self, start: int, end: int) -> bool:
        """Whether one of this family begins between them."""
        text, formats, first = self._text, self._formats, self._after.family.start
        places = formats.compiled[formats.landmarks].finditer(text, start, end)
        tokens = filter(None, (first.next(text, place.start()) for place in places))
        return any(edge.is_enough or edge.state.goes_on(text, stop) for edge, _, stop in tokens)

    def _first_end(self) -> tuple[int, Rule]:
        """For text whose closer was dropped, or which holds an opener and no closer for it."""
        text = self._text
        for found in self._after.way_on.finditer(text, self._clear):
            at = found.start()
            bracket = self._brackets.match(text, at)
            if bracket and not bracket.lastindex:
                return at, MARKER_IN_TEXT
            if not self._is_spoken_of(at) and (bracket is None or self._is_parameter(bracket.end())):
                return at, MISSING_MARKER
        return len(text), CUT_OFF

    def _closes_an_element(self, closer: re.Match[str]) -> bool:
        """One that the text itself opened, and that is no opener of the frame: <parameter>x</parameter>."""
        text, span = self._text, (self._start, closer.start())
        opener = closer.group().replace("/", "", 1).rstrip(">")
        opened = sum(text.count(opener + mark, *span) for mark in "> ")
        return opener != closer.group().rstrip(">") and opened > text.count(closer.group(), *span)

    def _is_before_key(self, pos: int) -> bool:
        """Whether the family guesses that an opener is missing after the closer."""
        closer = self._after.next(self._text, pos)
        guess = closer and closer[0].state.next(self._text, closer[2])
        return bool(guess and guess[0].token.rule and guess[0].state.word)

    def _ends_its_line(self, closer: re.Match[str]) -> bool:
        """If another closer comes next, only one on a line of its own, after some text, was written twice."""
        text, start = self._text, closer.start()
        if text[start - 1] == " " or not self._formats.terminals["LINE_END"].match(text, closer.end()):
            return False
        is_repeated = self._brackets.match(text, skip_blank(text, closer.end()))
        return not is_repeated or (text[start - 1] == "\n" and skip_blank(text, self._start) < start)

    def _is_parameter(self, pos: int) -> bool:
        parameters = self._reply.parameters(self._draft.name)
        key = self._formats.terminals[Field.KEY].match(self._text, pos)
        return not parameters or key is None or key.group() in parameters

    def _is_spoken_of(self, pos: int) -> bool:
        """A special token that no keyboard has is never just spoken of."""
        return self._reply.is_spoken_of(pos, self._start) and self._text[pos : pos + 2].isascii()


def unescaped(xml: str, formats: Formats) -> str:
    return formats.terminals["ENTITY"].sub(lambda entity: import_module("html").unescape(entity.group()), xml)
