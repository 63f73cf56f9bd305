"""A reply that is shown while it arrives."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import Any

from almostjson.decoding import undecodable
from almostjson.dialect import Dialect
from almostjson.limits import Limits, exceeded
from almostjson.reply import shortcuts
from almostjson.result import Result
from almostjson.rules import Risk
from almostjson.schema.acceptance import answer
from almostjson.streaming.draft import cut_draft
from almostjson.streaming.request import as_path, request_of
from almostjson.streaming.shelf import open_levels
from almostjson.streaming.transcript import Decoder
from almostjson.streaming.view import View
from almostjson.text.positions import Path


class Stream:
    """Takes a reply chunk by chunk. The options are `repair`'s; `max_risk` and `schema` apply on `close`."""

    def __init__(
        self,
        *,
        dialect: str | Dialect = "llm",
        max_risk: str | Risk = "lossy",
        schema: Any = None,
        limits: Limits | None = None,
        prefer: str = "first",
        coerce: bool = False,
    ) -> None:
        self._request = request_of(dialect, max_risk, schema, limits, prefer, coerce)
        self._limits = self._request.options.limits
        self._view = View(self._request.options._replace(fit=None))  # the schema never sees a partial value
        self._decoder = Decoder()
        self._chunks: list[str] = []
        self._viewed = 0  # how many chunks the view has seen
        self._length = 0
        self._closed = False

    def feed(self, chunk: str | bytes) -> None:
        """Only stores the chunk. It is read when the value is next asked for."""
        if self._closed:
            raise ValueError("the stream is closed")
        self._store(self._decoder.decode(chunk))

    def _store(self, text: str) -> None:
        self._length += len(text)
        if self._length > self._limits.max_length:
            raise exceeded(
                "max_length", self._limits, "".join([*self._chunks, text]), self._limits.max_length
            )
        self._chunks.append(text)

    def _current(self) -> View:
        if self._viewed < len(self._chunks):
            new, self._viewed = "".join(self._chunks[self._viewed :]), len(self._chunks)
            self._view.extend(new)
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
        return self._current().is_complete(as_path(path))

    def close(self) -> Result:
        """`repair` of the whole text."""
        self._closed = True
        self._store(self._decoder.finish())
        text = "".join(self._chunks)
        if self._decoder.failure:
            raise undecodable(self._decoder.failure, text)
        result = answer(partial(shortcuts.best_result, text), *self._request)
        self._viewed = len(self._chunks)
        self._view.show(result.value, _path_of_cut(result))
        return result


def _path_of_cut(result: Result) -> Path | None:
    """Of the innermost value that the text left unfinished."""
    if not result.truncated:
        return None
    draft = cut_draft(result)
    lasts = (level.entries[-1] for level in open_levels(draft) if level.entries)
    return tuple(entry.key for entry in lasts if not draft.is_whole(entry))
