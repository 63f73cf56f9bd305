"""Strict JSON, through the standard library's C scanner."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple, NoReturn

from almostjson.text.regexes import compiled

BOM = "\ufeff"
_PROBE = 4096
_LONGEST_ESCAPE = 12


def _reject(constant: str) -> NoReturn:
    raise StopIteration(0)


# Raises StopIteration or ValueError where the text is not JSON.
scan_once: Callable[[str, int], tuple[Any, int]]
scan_once = json.JSONDecoder(parse_constant=_reject).scan_once  # type: ignore[attr-defined]

NOT_JSON = (StopIteration, ValueError, RecursionError)
past_blank = compiled(r"[ \t\r\n]*").match


# A string less its closing quote. `re` keeps a note of every repetition of a group until the match is over,
# so escapes are taken by the thousand in a look-ahead, which drops its notes.
OPEN_STRING = r'"[^"\\]*(?:(?=(?P<escapes>(?:\\.[^"\\]*){1,1000}))(?P=escapes))*'
_TOKEN = rf"""(?x)
    "[^"\\]*" | {OPEN_STRING}"  # a string
    | [{{}}\[\],:]                # punctuation
    | [^\s{{}}\[\],:"]+           # a number or literal
"""


@cache
def _token_pattern() -> re.Pattern[str]:
    return compiled(_TOKEN)


def tokens_in(strict: str) -> Iterator[re.Match[str]]:
    return _token_pattern().finditer(strict)


def skip_blank(text: str, pos: int) -> int:
    return past_blank(text, pos).end()  # type: ignore[union-attr]


def value_at(text: str, pos: int) -> tuple[Any, int] | None:
    """The strict value that starts at `pos` and its end, if there is one."""
    if pos > _PROBE:
        # A failed scan counts all the lines before it, so first see whether it fails soon.
        try:
            value, length = scan_once(text[pos : pos + _PROBE], 0)
            if length < _PROBE - _LONGEST_ESCAPE:
                return value, pos + length
        except NOT_JSON as error:
            if failure_offset(error) < _PROBE - _LONGEST_ESCAPE and not str(error).startswith("Unterminated"):
                return None
    try:
        return scan_once(text, pos)
    except NOT_JSON:
        return None


def is_strict(text: str) -> bool:
    """Whether it is one JSON value."""
    found = value_at(text, skip_blank(text, 0))
    return found is not None and skip_blank(text, found[1]) == len(text)


def failure_offset(error: Exception) -> int:
    return int(error.value if isinstance(error, StopIteration) else getattr(error, "pos", 0))


def holds_json(string: str) -> bool:
    """Whether the string is an object or array in JSON, perhaps encoded yet again."""
    inner = string.strip(" \t\r\n")
    found = value_at(inner, 0) if inner.startswith(("{", "[", '"')) else None
    return (
        found is not None
        and found[1] == len(inner)
        and (not isinstance(found[0], str) or holds_json(found[0]))
    )


class Entry(NamedTuple):
    """An item or member. Its value is `strict[start:end]`, and its key, if it has one, starts at `first`."""

    key: str | int
    value: Any
    first: int
    start: int
    end: int


_after_mark = compiled(r"[ \t\r\n]*([,:\]}])?[ \t\r\n]*").match


def entries_of(strict: str, opener: int) -> list[Entry]:
    """Of the container at `opener`, with any repeated keys."""
    entries: list[Entry] = []
    is_object = strict[opener] == "{"
    gap: Any = _after_mark(strict, opener + 1)
    while gap[1] in (None, ","):
        first = start = gap.end()
        key = len(entries)
        if is_object:
            key, end = scan_once(strict, first)
            start = _after_mark(strict, end).end()  # type: ignore[union-attr]
        value, end = scan_once(strict, start)
        entries.append(Entry(key, value, first, start, end))
        gap = _after_mark(strict, end)
    return entries
