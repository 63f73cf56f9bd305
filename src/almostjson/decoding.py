"""From bytes to text, and from repaired text to its value, with errors that have a place."""

from __future__ import annotations

import codecs
import json
import re
import sys
from typing import Any, NoReturn

from almostjson.errors import LimitError, RepairError
from almostjson.text.strict import NOT_JSON, scan_once

_TELLING_BYTES = 4  # these show the encoding
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_LE)
_BAD_BYTE = "[\udc80-\udcff]"  # as `surrogateescape` gives it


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
    return _bad_byte(error.encoding, error.object[error.start], readable, len(readable))


def _bad_byte(encoding: str, byte: int, text: str, pos: int) -> RepairError:
    return RepairError(
        f"the input is not valid {encoding.upper()} (byte 0x{byte:02x})",
        text,
        pos,
        code="encoding",
        hint="decode it with the encoding it was saved in (--encoding on the command line)",
    )


class Decoder:
    """Decodes as `to_text` does, wherever the chunks part. A bad byte sets `failure`, and ends the text.

    But if it `goes_on`, UTF-8 has a character for each bad byte, which `bad_byte_in` finds.
    """

    def __init__(self, goes_on: bool = False) -> None:
        self.failure: UnicodeDecodeError | None = None
        self.is_torn = False  # it went on past a bad byte
        self._goes_on = goes_on
        self._takes_text: bool | None = None
        self._head = b""  # until the encoding is known
        self._given = 0  # characters of the head that were handed out
        self._decoder: codecs.IncrementalDecoder | None = None

    def decode(self, chunk: str | bytes, final: bool = False) -> str:
        if self._takes_text and type(chunk) is str:
            return chunk
        is_text = isinstance(chunk, str)
        if not (is_text or isinstance(chunk, (bytes, bytearray))) or self._takes_text is (not is_text):
            raise TypeError("the chunks must be all str or all bytes")
        self._takes_text = is_text
        return chunk if isinstance(chunk, str) else self._decode(chunk, final)

    def finish(self) -> str:
        return self._decode(b"", final=True)

    def _decode(self, data: bytes, final: bool) -> str:
        if self.failure:
            return ""
        if self._decoder:
            return self._run(self._decoder, data, final)
        head = self._head = self._head + data
        is_known = final or len(head) >= _TELLING_BYTES
        if not is_known and (0 in head or any(mark.startswith(head) for mark in _BYTE_ORDER_MARKS)):
            return ""
        decoder = codecs.getincrementaldecoder(json.detect_encoding(head))("surrogatepass")
        if is_known:
            self._decoder, self._head = decoder, b""
        text = self._run(decoder, head, final)[self._given :]
        self._given += len(text)
        return text

    def _run(self, decoder: codecs.IncrementalDecoder, data: bytes, final: bool) -> str:
        try:
            return decoder.decode(data, final)
        except UnicodeDecodeError as error:
            readable = error.object[: error.start].decode(error.encoding, "surrogatepass")
            if not (self._goes_on and error.encoding == "utf-8"):
                self.failure = error
                return readable
            self._decoder, self.is_torn = codecs.getincrementaldecoder("utf-8")("surrogateescape"), True
            return readable + self._decoder.decode(error.object[error.start :], final)


def to_torn_text(source: str | bytes) -> tuple[str, bool]:
    """As `to_text`, but UTF-8 goes on past bad bytes. Also whether there were any."""
    if not isinstance(source, (bytes, bytearray)):
        return to_text(source), False
    decoder = Decoder(goes_on=True)
    text = decoder.decode(source, final=True)
    if decoder.failure:
        raise undecodable(decoder.failure, text)
    return text, decoder.is_torn


def bad_byte_in(text: str, start: int, end: int) -> RepairError | None:
    """For the text of a Decoder that `is_torn`."""
    found = re.compile(_BAD_BYTE).search(text, start, end)
    return found and _bad_byte("utf-8", found[0].encode(errors="surrogateescape")[0], text, found.start())


def _refuse_constant(word: str) -> NoReturn:
    raise json.JSONDecodeError(f"{word} is no JSON number", word, 0)


_decode_strictly = json.JSONDecoder(parse_constant=_refuse_constant).decode


def load_repaired(strict: str, source: str, start: int) -> Any:
    """The value of repaired text, whose payload began at `start` in the source."""
    try:
        value, end = scan_once(strict, 0)
        if end == len(strict):
            return value
    except NOT_JSON:
        pass  # the decoder takes blanks around it, and names the cause of a failure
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
