"""From bytes to text, and from repaired text to its value, with errors that have a place."""

from __future__ import annotations

import json
import re
import sys
from typing import Any, NoReturn

from almostjson.errors import LimitError, RepairError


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
        raise undecodable(error, readable) from None


def undecodable(error: UnicodeDecodeError, readable: str) -> RepairError:
    """`readable` is the text before the bad byte."""
    return RepairError(
        f"the input is not valid {error.encoding.upper()} (byte 0x{error.object[error.start]:02x})",
        readable,
        len(readable),
        code="encoding",
        hint="decode it with the encoding it was saved in (--encoding on the command line)",
    )


def _refuse_constant(word: str) -> NoReturn:
    raise json.JSONDecodeError(f"{word} is no JSON number", word, 0)


_decode_strictly = json.JSONDecoder(parse_constant=_refuse_constant).decode


def load_repaired(strict: str, source: str, start: int) -> Any:
    """The value of repaired text, whose payload began at `start` in the source."""
    try:
        return _decode_strictly(strict)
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
