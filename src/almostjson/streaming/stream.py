"""The public face of streaming."""

from __future__ import annotations

import codecs
from collections.abc import Iterable
from typing import Any

from almostjson.api import as_risk, repair
from almostjson.dialect import Dialect, as_dialect
from almostjson.limits import DEFAULT_LIMITS, Limits, exceeded
from almostjson.result import Result
from almostjson.rules import Risk
from almostjson.streaming.view import View
from almostjson.text.positions import has_entry


class Stream:
    """Takes a reply chunk by chunk. The options are `repair`'s; `max_risk` and `schema` apply on `close`."""

    def __init__(
        self,
        *,
        dialect: str | Dialect = "llm",
        max_risk: str | Risk = "lossy",
        schema: Any = None,
        limits: Limits | None = None,
    ) -> None:
        self._limits = limits or DEFAULT_LIMITS
        self._options = {"dialect": as_dialect(dialect), "max_risk": as_risk(max_risk), "schema": schema}
        self._view = View(as_dialect(dialect), self._limits)
        self._chunks: list[Any] = []
        self._viewed = 0  # how many chunks the view has seen
        self._length = 0
        self._decoder = codecs.getincrementaldecoder("utf-8-sig")("replace")
        self._closed = False

    def feed(self, chunk: str | bytes) -> None:
        """Only stores the chunk. It is read when the value is next asked for."""
        if self._closed:
            raise ValueError("the stream is closed")
        if not isinstance(chunk, (str, bytes)) or (self._chunks and type(chunk) is not type(self._chunks[0])):
            raise TypeError("the chunks must be all str or all bytes")
        self._length += len(chunk)
        if self._length > self._limits.max_length:
            raise exceeded("max_length", self._limits, "", 0)
        self._chunks.append(chunk)

    def _current(self) -> View:
        if self._viewed < len(self._chunks):
            new = self._chunks[self._viewed :]
            self._viewed = len(self._chunks)
            self._view.extend(
                "".join(new) if isinstance(new[0], str) else self._decoder.decode(b"".join(new))
            )
        return self._view

    @property
    def started(self) -> bool:
        """Whether the payload has begun."""
        return self._current().started

    @property
    def value(self) -> Any:
        """The value so far, or None before it has started. Later chunks do not change what was handed out."""
        return self._current().value

    def is_complete(self, path: Iterable[str | int] | str | int = ()) -> bool:
        """Whether the value at `path` is there and has ended."""
        view = self._current()
        parts = (path,) if isinstance(path, (str, int)) else tuple(path)
        value = view.value
        for part in parts:
            if not has_entry(value, part):
                return False
            value = value[part]
        return view.started and (view.open_path is None or view.open_path[: len(parts)] != parts)

    def close(self) -> Result:
        """`repair` of the whole text."""
        self._closed = True
        whole = self._chunks[0][:0].join(self._chunks) if self._chunks else ""
        result = repair(whole, limits=self._limits, **self._options)
        self._viewed = len(self._chunks)
        self._view.show(result.value, None if not result.truncated else self._path_of_cut(result))
        return result

    @staticmethod
    def _path_of_cut(result: Result) -> tuple[str | int, ...]:
        """The last entry at each level may have been cut short."""
        path, value = [], result.value
        while isinstance(value, (dict, list)) and value:
            path.append(next(reversed(value)) if isinstance(value, dict) else len(value) - 1)
            value = value[path[-1]]
        return tuple(path)
