"""Strict JSON, through the standard library's C scanner."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from typing import Any, NoReturn

BOM = "\ufeff"
_PROBE = 4096
_LONGEST_ESCAPE = 12


def _reject(constant: str) -> NoReturn:
    raise StopIteration(0)


# Raises StopIteration or ValueError where the text is not JSON.
scan_once: Callable[[str, int], tuple[Any, int]]
scan_once = json.JSONDecoder(parse_constant=_reject).scan_once  # type: ignore[attr-defined]

NOT_JSON = (StopIteration, ValueError, RecursionError)
_BLANK = re.compile(r"[ \t\r\n]*")


def skip_blank(text: str, pos: int) -> int:
    return _BLANK.match(text, pos).end()  # type: ignore[union-attr]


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
