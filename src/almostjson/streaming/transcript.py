"""From chunks to one text."""

from __future__ import annotations

import codecs
import json
from bisect import bisect_left, bisect_right

from almostjson.text.lines import Place

Chunk = str | bytes

_ALWAYS_READ = 1000  # characters
_BLOCK = 2048  # smaller chunks are joined
_TELLING_BYTES = 4  # these show the encoding
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_LE)


class Decoder:
    """Decodes as `repair` does, wherever the chunks part. A bad byte sets `failure`, and ends the text."""

    def __init__(self) -> None:
        self.failure: UnicodeDecodeError | None = None
        self._takes_text: bool | None = None
        self._head = b""  # until the encoding is known
        self._given = 0  # characters of the head that were handed out
        self._decoder: codecs.IncrementalDecoder | None = None

    def decode(self, chunk: Chunk) -> str:
        is_text = isinstance(chunk, str)
        if not (is_text or isinstance(chunk, (bytes, bytearray))) or self._takes_text is (not is_text):
            raise TypeError("the chunks must be all str or all bytes")
        self._takes_text = is_text
        return chunk if isinstance(chunk, str) else self._decode(chunk, final=False)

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
            self.failure = error
            return error.object[: error.start].decode(error.encoding, "surrogatepass")


class Transcript:
    """A text that grows at its end. Offsets count from its true start, also once that is forgotten."""

    def __init__(self) -> None:
        self.end = 0
        self.origin = Place()  # of what is still held
        self._blocks = [""]  # not a StringIO, which takes four bytes for each character
        self._starts = [0]

    def append(self, new: str) -> None:
        if len(self._blocks[-1]) < _BLOCK:
            self._blocks[-1] += new
        else:
            self._blocks.append(new)
            self._starts.append(self.end)
        self.end += len(new)

    def between(self, start: int, end: int) -> str:
        starts = self._starts
        return "".join(
            self._blocks[at][max(0, start - starts[at]) : end - starts[at]]
            for at in range(bisect_right(starts, start) - 1, bisect_left(starts, end))
        )

    def since(self, pos: int) -> str:
        return self.between(pos, self.end)

    def whole(self) -> str:
        """If nothing was forgotten. It takes the place of the blocks, so the text is held only once."""
        self._blocks, self._starts = [self.since(0)], [0]
        return self._blocks[0]

    def forget(self, pos: int) -> None:
        """Lets go of the text before `pos`."""
        self.origin = self.origin.after(self.between(self.origin.pos, pos))
        passed = bisect_right(self._starts, pos) - 1
        del self._blocks[:passed], self._starts[:passed]


class Pace:
    """Keeps time linear: the long texts that are read add up to only so many `times` what has arrived."""

    def __init__(self, times: int) -> None:
        self._times = times
        self._spent = 0

    def allows(self, length: int, arrived: int) -> bool:
        if length > _ALWAYS_READ:
            if self._spent > self._times * arrived:
                return False
            self._spent += length
        return True
