"""Strict JSON, through the standard library's C scanner."""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Callable
from typing import Any, NoReturn

from almostjson.errors import LimitError, RepairError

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


def to_text(source: str | bytes) -> str:
    if isinstance(source, str):
        return source
    if not isinstance(source, (bytes, bytearray)):
        raise TypeError(f"the input must be str or bytes, not {type(source).__name__}")
    return decode(source, json.detect_encoding(source))


def decode(data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding, "surrogatepass")
    except UnicodeDecodeError as error:
        readable = error.object[: error.start].decode(error.encoding, "replace")
        raise RepairError(
            f"the input is not valid {error.encoding.upper()} (byte 0x{error.object[error.start]:02x})",
            readable,
            len(readable),
            code="encoding",
            hint="decode it with the encoding it was saved in (--encoding on the command line)",
        ) from None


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


def load_repaired(strict: str, source: str, start: int) -> Any:
    """The value of repaired text, whose payload began at `start` in the source."""
    try:
        return json.loads(strict)
    except json.JSONDecodeError as error:
        message = f"the rewrites do not give JSON ({error.msg})"
        raise RepairError(message, source, start, hint="check what your grammar modules write") from None
    except RecursionError:
        message = "values are nested more deeply than Python's stack allows"
        raise LimitError(message, source, start, limit="max_depth") from None
    except ValueError:
        digits = re.compile(f"(?<![0-9])[0-9]{{{sys.get_int_max_str_digits() + 1}}}").search(source, start)
        raise integer_too_long(source, digits.start() if digits else start) from None


def integer_too_long(source: str, pos: int) -> LimitError:
    message = f"an integer has more than {sys.get_int_max_str_digits():,} digits (int_max_str_digits)"
    hint = "call sys.set_int_max_str_digits() to allow more"
    return LimitError(message, source, pos, limit="int_max_str_digits", hint=hint)
