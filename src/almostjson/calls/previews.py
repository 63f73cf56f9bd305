"""A call's arguments while they arrive: pieces that join to what `json.dumps` will make of them."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from almostjson.calls.context import ReplyContext
from almostjson.calls.drafts import quoted
from almostjson.parser.incremental import ValueReader

if TYPE_CHECKING:
    from almostjson.schema.shapes import Slot

_TEXT = re.compile(r'[^"\\]*(?:\\.[^"\\]*)*')
_TOKEN = re.compile(r'\s*(?:([{}\[\],:"])|([^\s{}\[\],:"]+)|\Z)')
_MARKS = {",": ", ", ":": ": "}
_EMPTY = {"{": "{}", "[": "[]", '"': '""'}  # a value of the kind that each begins


class Preview:
    """A call that is under way. Once it is `stalled`, the rest of its arguments wait for its end.

    Of the `pieces` that were written, those are `shown` that no coercion to the `slot` will change.
    """

    def __init__(self, name: str, id: str | None, slot: Slot | None) -> None:
        self.name = name
        self.id = id
        self.pieces: list[str] = []
        self.shown: list[str] = []
        self.is_stalled = False
        self._slot = slot
        self._fitting = slot and _Fitting(slot)

    def write(self, piece: str) -> None:
        if piece and not self.is_stalled:
            self.pieces.append(piece)
            self.shown.append(self._fitting.passed(piece) if self._fitting else piece)

    def cut_to(self, count: int) -> Preview:
        """A new one, so that whoever has shown the pieces sees that they have changed."""
        preview = Preview(self.name, self.id, self._slot)
        for piece in self.pieces[:count]:
            preview.write(piece)
        preview.is_stalled = self.is_stalled
        return preview


class _Fitting:
    """Passes JSON up to the first key or value that the schema does not take as it is."""

    def __init__(self, slot: Slot) -> None:
        self._tokens = Tokens()
        self._root = slot
        self._open: list[tuple[Slot, str | int | None]] = []  # each container, and its entry's key or index
        self._held = ""  # an entry waits, with its comma, until its value is seen to fit
        self._string: str | None = None  # one that waits for its end: a key, or one of a few choices
        self._fits = True

    def passed(self, piece: str) -> str:
        if self._fits and self._tokens.in_string and self._string is None and _TEXT.fullmatch(piece):
            return piece
        passed = ""
        for is_text, token in self._tokens.of(piece) if self._fits else ():
            self._held += token
            if self._releases(is_text, token):
                passed, self._held = passed + self._held, ""
            if not self._fits:
                break
        return passed

    def _releases(self, is_text: bool, token: str) -> bool:
        outer, step = self._open[-1] if self._open else (self._root, "")
        if self._string is not None:
            self._string += token
            if is_text:
                return False
            token, self._string = self._string, None
        elif is_text or (token == '"' and not self._tokens.in_string):
            return True
        if token in ("}", "]"):
            del self._open[-1:]
            return True
        if token in _MARKS.values():
            if token == _MARKS[","]:
                self._open[-1:] = [(outer, step + 1 if isinstance(step, int) else None)]
            return False
        slot = outer.at(step) if self._open and step is not None else outer
        if token == '"' and (step is None or _has_choices(slot)):
            self._string = token
            return False
        value = json.loads(_EMPTY.get(token, token))
        if step is None:
            self._open[-1], self._fits = (outer, value), not outer.declared or value in outer.declared
            return False
        if token in ("{", "["):
            self._open.append((slot, None if token == "{" else 0))
        self._fits = any(
            shape.takes_kind_of(value) and (token in _EMPTY or shape.allows(value)) for shape in slot.shapes
        )
        return self._fits


def _has_choices(slot: Slot) -> bool:
    return any(shape.constants is not None for shape in slot.shapes)


class Tokens:
    """Takes strict JSON in pieces that part no number or escape. A string's text may be several tokens."""

    in_string = False

    def of(self, piece: str) -> Iterator[tuple[bool, str]]:
        """Whether each is text, and how `json.dumps` spells it."""
        pos = 0
        while pos < len(piece):
            if self.in_string and (text := _TEXT.match(piece, pos)) and text.end() > pos:
                pos, written = text.end(), text.group()
                yield True, quoted(json.loads(f'"{written}"'))[1:-1] if "\\" in written else written
            elif token := _TOKEN.match(piece, pos):
                pos, (mark, word) = token.end(), token.groups()
                self.in_string ^= mark == '"'
                if mark or word:
                    yield False, _MARKS.get(mark, mark) if mark else json.dumps(json.loads(word))

    def respelled(self, piece: str) -> str:
        if self.in_string and '"' not in piece and "\\" not in piece:
            return piece
        return "".join(token for _, token in self.of(piece))


class _Level:
    """An open container. `key` is that of the member whose value is under way."""

    def __init__(self, is_object: bool, may_be_call: bool, id: str | None) -> None:
        self.is_object = is_object
        self.may_be_call = may_be_call
        self.id = id
        self.key: str | None = None
        self.name: str | None = None


class CallsInJson:
    """Picks the names and arguments out of JSON that holds calls. `begin` gives the preview of a new one."""

    def __init__(
        self, reply: ReplyContext, is_marked: bool, begin: Callable[[str, str | None], Preview]
    ) -> None:
        self._reply = reply
        self._keys = reply.formats.keys
        self._is_marked = is_marked
        self._begin = begin
        self._tokens = Tokens()
        self._levels = [_Level(False, True, None)]
        self._string: list[str] = []
        self._preview: Preview | None = None  # while its arguments go on
        self._depth = 0  # within those
        self._encoded: tuple[ValueReader, Tokens] | None = None  # if they are in a string

    def write(self, piece: str) -> None:
        if self._preview and self._depth and self._tokens.in_string and '"' not in piece:
            self._preview.write(self._tokens.respelled(piece))
            return
        for is_text, token in self._tokens.of(piece):
            if self._preview and self._encoded:
                self._decode(self._preview, *self._encoded, token if is_text else None)
            elif self._preview:
                self._preview.write(token)
                self._depth += 0 if is_text else (token in ("{", "[")) - (token in ("}", "]"))
                self._preview = self._preview if self._depth else None
            elif is_text:
                self._string.append(token)
            else:
                self._take(token, self._levels[-1])

    def _decode(self, preview: Preview, reader: ValueReader, tokens: Tokens, text: str | None) -> None:
        if text is None:
            self._preview = self._encoded = None
            return
        reader.feed(json.loads(f'"{text}"') if "\\" in text else text)
        is_overturned, piece = reader.take()
        preview.is_stalled |= is_overturned or not (preview.pieces or piece[:1] in "{")
        if not preview.is_stalled:
            preview.write(tokens.respelled(piece))

    def _take(self, token: str, level: _Level) -> None:
        keys, opens_string = self._keys, token == '"' and self._tokens.in_string
        if (token == "{" or opens_string) and (name := self._called(level, token)):
            self._preview = self._begin(name, level.id)
            if opens_string:
                self._encoded = ValueReader(self._reply.options.dialect, is_embedded=False), Tokens()
            else:
                self._preview.write(token)
                self._depth = 1
        elif token in ("{", "["):
            may_be_call = level.may_be_call and (
                not level.is_object or level.key in (*keys.list, *keys.within)
            )
            self._levels.append(_Level(token == "{", may_be_call, level.id))
        elif token in ("}", "]"):
            self._levels.pop()
        elif token == _MARKS[","]:
            level.key = None
        elif token == '"' and not opens_string:
            text, self._string = json.loads(f'"{"".join(self._string)}"'), []
            if level.key is None:
                level.key = text if level.is_object else None
            elif level.key in keys.id:
                level.id = text
            elif level.key in keys.name or level.key in keys.title:
                level.name = level.name or text

    def _called(self, level: _Level, token: str) -> str | None:
        """The tool's name, if its arguments begin here."""
        keys, key = self._keys, level.key
        if not (level.may_be_call and key):
            return None
        if key in keys.arguments:
            return level.name
        is_name = self._reply.is_tool(key) or (self._is_marked and key not in (*keys.list, *keys.within))
        return key if token == "{" and is_name and level.name is None else None
