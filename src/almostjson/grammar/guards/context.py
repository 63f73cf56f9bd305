"""What a guard is shown."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from almostjson.grammar.syntax import Syntax

REACH = 4000  # a guard looks no further, or remembers what it saw, so that each takes constant time
FAR = 20_000  # for sibling records and the start of a line, which long strings push apart


class Input:
    """The text of one parse. `origin` is where its payload starts."""

    __slots__ = ("origin", "remembered", "syntax", "text")

    def __init__(self, text: str, origin: int, syntax: Syntax) -> None:
        self.text = text
        self.origin = origin
        self.syntax = syntax
        self.remembered: dict[object, Any] = {}


class Context:
    __slots__ = ("depth", "document", "end", "frame", "start", "text")

    def __init__(self, document: Input, frame: int, depth: int, start: int, end: int) -> None:
        self.document = document
        self.text = document.text
        self.frame = frame  # where the innermost open frame starts
        self.depth = depth  # how many frames are open
        self.start = start
        self.end = end

    @property
    def so_far(self) -> str:
        """The innermost frame's text, after its first character."""
        return self.document.text[max(self.frame + 1, self.start - REACH) : self.start]

    def match(self, regex: str, pos: int) -> re.Match[str] | None:
        """The expression may use the grammar's classes, such as `(?#colon)`."""
        return self.document.syntax.pattern(regex).match(self.document.text, pos, pos + REACH)


Guard = Callable[[Context], bool]
GUARDS: dict[str, Guard] = {}


def guard(function: Guard) -> Guard:
    GUARDS[function.__name__] = function
    return function
