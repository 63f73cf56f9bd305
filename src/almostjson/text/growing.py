"""Strict JSON that is still arriving: its text, the containers that are open, and the value so far."""

from __future__ import annotations

import re
from collections import deque
from typing import Any, NamedTuple

from almostjson.text.buffer import Buffer
from almostjson.text.edits import Span
from almostjson.text.positions import Path
from almostjson.text.strict import NOT_JSON, scan_once

_TOKEN = re.compile(
    r"""[ \t\r\n]* (?:
        ( [{}\[\],:"] )
      | ( true | false | null | -?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)? (?=[ \t\r\n,\]}]) )
      | ( (?: [-+.0-9eE]{0,5000} | [a-z]{1,4} ) \Z )  # may yet become one of those
    )?""",
    re.VERBOSE,
).match
_MARK, _SCALAR, _UNFINISHED = 1, 2, 3
ESCAPE = r'\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})'
_CHARACTERS = re.compile(rf'[^"\\\x00-\x1f]*(?:{ESCAPE}[^"\\\x00-\x1f]*){{0,1000}}').match
_HALF_ESCAPE = re.compile(r"(?:\\(?:u[0-9a-fA-F]{0,3})?)?\Z").match
_ESCAPE_LENGTH = 6
_WORTH_SCANNING = 64  # with this much text at hand, a container is likely whole

# What may come next.
_VALUE, _FIRST_VALUE, _KEY, _FIRST_KEY, _COLON, _COMMA, _NOTHING = range(7)


class _Container(NamedTuple):
    """An open container, as it was when one of its entries began. The root value stands in one too."""

    outer: _Container | None
    closer: str
    entries: list[Any]  # values or (key, value); it is only ever added to, so only `size` of them count
    size: int
    key: str | None
    start: int
    depth: int
    on_path: bool  # it leads to the watched array, or is that


class Snapshot(NamedTuple):
    """A state between two tokens."""

    container: _Container
    expects: int
    length: int
    shown: int


class GrowingJson:
    """With `watched`, no values are kept: only the `spans` of the finished entries of the array there."""

    def __init__(self, max_depth: int, watched: Path | None = None) -> None:
        self.text = Buffer()
        self.shown = 0  # the text after this is a comma, a key or a quote that no value has followed yet
        self.is_stuck = False  # the text that `read` left is no JSON, whatever follows
        self.string_start: int | None = None  # of the string that is open
        self.spans: deque[Span] = deque()
        self.array_start: int | None = None  # a repeated key may bring another
        self._max_depth = max_depth
        self._watched = watched
        self._pieces: list[str] = []  # of the open string
        self._half_pair = ""
        self._view: tuple[int, Any] = (0, None)
        self._expects = _VALUE
        self._enter(_Container(None, "", [], 0, None, 0, 0, watched is not None))

    def _enter(self, container: _Container) -> None:
        self._outer, self._closer, self._entries, self._size, self._key = container[:5]
        self._start, self._depth, self._on_path = container[5:]

    def _container(self) -> _Container:
        fields = self._outer, self._closer, self._entries, self._size, self._key
        return tuple.__new__(_Container, (*fields, self._start, self._depth, self._on_path))

    def snapshot(self) -> Snapshot:
        return Snapshot(self._container(), self._expects, self.text.end, self.shown)

    def restore(self, snapshot: Snapshot) -> None:
        """Goes back. Later snapshots are then void."""
        innermost, self._expects, length, self.shown = snapshot
        self._enter(innermost)
        container: _Container | None = innermost
        while container:
            del container.entries[container.size :]
            container = container.outer
        self.text.truncate(length)
        while self.spans and self.spans[-1][1] > length:
            self.spans.pop()
        self.is_stuck, self.string_start, self._half_pair, self._view = False, None, "", (0, None)

    @property
    def depth(self) -> int:
        return self._depth

    @property
    def has_ended(self) -> bool:
        return self._expects == _NOTHING

    @property
    def takes_string(self) -> bool:
        return self._expects < _COLON and self.string_start is None

    @property
    def takes_key(self) -> bool:
        return self._expects in (_KEY, _FIRST_KEY) and self.string_start is None

    def read(self, text: str, pos: int = 0) -> int:
        """Takes all the whole tokens and characters from `pos` on, and gives where they end."""
        first, shift = pos, self.text.end - pos
        self.is_stuck = False
        while self._expects != _NOTHING:
            if self.string_start is not None:
                end = _CHARACTERS(text, pos).end()  # type: ignore[union-attr]
                if end > pos:
                    self._add_characters(text[pos:end], end + shift)
                if text.startswith('"', end):
                    end += 1
                    self._close_string(end + shift)
                elif end in (pos, len(text)):
                    pos, self.is_stuck = end, not _HALF_ESCAPE(text, end)
                    break
            else:
                token: Any = _TOKEN(text, pos)
                kind = token.lastindex
                pos, end = token.span(kind) if kind else (token.end(), 0)
                if kind == _MARK:
                    end = self._take_mark(text, pos, shift)
                elif kind == _SCALAR:
                    end = self._take_value(text, pos, shift) if self._expects <= _FIRST_VALUE else 0
                if not end or kind == _UNFINISHED:
                    self.is_stuck = kind != _UNFINISHED
                    break
            pos = end
        self.text.append(text[first:pos])
        return pos

    def read_whole(self, text: str, pos: int = 0) -> int:
        """As `read`, for text that does not stop within a number."""
        pos = self.read(text, pos)
        if text[pos:][-1:].isdigit() and self.string_start is None and self.read(text[pos:] + " "):
            self.text.truncate(self.text.end - (not self.has_ended))  # the blank
            return len(text)
        return pos

    def _take_mark(self, text: str, pos: int, shift: int) -> int:
        """Where it ends, or 0 if it may not stand here."""
        mark, expects = text[pos], self._expects
        if mark == '"' and expects < _COLON:
            self.string_start, self._pieces = pos + shift, []
            if expects <= _FIRST_VALUE:
                self.shown = pos + shift + 1
        elif mark == "," and expects == _COMMA:
            self._expects = _KEY if self._closer == "}" else _VALUE
        elif mark == ":" and expects == _COLON:
            self._expects = _VALUE
        elif mark == self._closer and expects in (_COMMA, _FIRST_VALUE, _FIRST_KEY):
            assert self._outer is not None
            value, start = dict(self._entries) if mark == "}" else self._entries.copy(), self._start
            self._enter(self._outer)
            self._add(value, start, pos + shift + 1)
        elif mark in "{[" and expects <= _FIRST_VALUE and self._depth < self._max_depth:
            return self._open(text, pos, shift)
        else:
            return 0
        return pos + 1

    def _open(self, text: str, pos: int, shift: int) -> int:
        depth, step = self._depth, self._size if self._key is None else self._key
        on_path = self._on_path and (not depth or (self._watched or ())[depth - 1 : depth] == (step,))
        if len(text) - pos > _WORTH_SCANNING and not on_path and (end := self._take_value(text, pos, shift)):
            return end
        closer = "}" if text[pos] == "{" else "]"
        self._enter(_Container(self._container(), closer, [], 0, None, pos + shift, depth + 1, on_path))
        if on_path and depth == len(self._watched or ()):
            self.array_start = pos + shift if closer == "]" else None
        self._expects = _FIRST_KEY if closer == "}" else _FIRST_VALUE
        self.shown = pos + shift + 1
        return pos + 1

    def _take_value(self, text: str, pos: int, shift: int) -> int:
        try:
            value, end = scan_once(text, pos)
        except NOT_JSON:
            return 0
        room = self._max_depth - self._depth
        if end - pos > 2 * room and text.count("{", pos, end) + text.count("[", pos, end) > room:
            return 0
        self._add(value, pos + shift, end + shift)
        return end

    def _add(self, value: Any, start: int, end: int) -> None:
        if self._watched is None:
            self._entries.append(value if self._key is None else (self._key, value))
        elif self._on_path and self._depth > len(self._watched) and self._closer == "]":
            self.spans.append((start, end))
        self._size += 1
        self._expects = _COMMA if self._depth else _NOTHING
        self.shown = end

    def _add_characters(self, written: str, end: int) -> None:
        if self._half_pair or "\\" in written:
            written, self._half_pair = self._half_pair + written, ""
            characters = scan_once(f'"{written}"', 0)[0]
            if "\ud800" <= characters[-1] <= "\udbff" and characters[-1] != written[-1]:
                characters, self._half_pair = characters[:-1], written[-_ESCAPE_LENGTH:]
        else:
            characters = written
        if self._expects <= _FIRST_VALUE:
            self.shown = end - len(self._half_pair)
            if self._watched is not None:
                return
        self._pieces.append(characters)

    def _close_string(self, end: int) -> None:
        start, string = self.string_start or 0, "".join(self._pieces)
        if self._half_pair:
            string += scan_once(f'"{self._half_pair}"', 0)[0]
        self.string_start, self._half_pair = None, ""
        if self._expects <= _FIRST_VALUE:
            self._add(string, start, end)
            self.shown -= bool(self._depth)  # the quote may yet turn out to be text
        else:
            self._key, self._expects = string, _COLON

    @property
    def value(self) -> Any:
        """The open containers are copies, and all that has ended is shared. None until a value shows."""
        if self._view[0] != self.shown:
            inner: list[Any] = []
            if self._is_in_text:
                inner = self._pieces = ["".join(self._pieces)]
            container = self._container()
            while container.outer:
                if container.closer == "]":
                    inner = [container.entries + inner]
                else:
                    members = dict(container.entries)
                    if inner:
                        members[container.key] = inner[0]
                    inner = [members]
                container = container.outer
            self._view = self.shown, (inner or container.entries)[0]
        return self._view[1]

    @property
    def _is_in_text(self) -> bool:
        return self.string_start is not None and self._expects <= _FIRST_VALUE

    @property
    def path(self) -> Path | None:
        """Of the innermost value that is open. None once the root has ended."""
        if self.has_ended:
            return None
        steps = []
        container = self._container() if self._is_in_text else self._outer
        while container and container.outer:
            steps.append(container.size if container.key is None else container.key)
            container = container.outer
        return tuple(reversed(steps))
