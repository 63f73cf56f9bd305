"""A reply that is shown while it arrives."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING, Any

from almostjson.decoding import undecodable
from almostjson.dialect import Dialect
from almostjson.limits import Limits, exceeded
from almostjson.reply import shortcuts
from almostjson.result import Result
from almostjson.rules import Risk
from almostjson.schema.acceptance import answer
from almostjson.streaming.answer import Answer, up_to_cut
from almostjson.streaming.arrival import Arrival, as_path
from almostjson.text.growing import GrowingJson
from almostjson.text.positions import Path, has_entry

if TYPE_CHECKING:
    from almostjson.schema.partial import PartialValues


class Stream:
    """Takes a reply chunk by chunk. The options are `repair`'s; `max_risk` and refusals apply on `close`."""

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
        self._arrival = arrival = Arrival(dialect, max_risk, schema, limits, prefer, coerce)
        self._typed: PartialValues | None = None
        if arrival.schema:
            from almostjson.schema.partial import PartialValues

            self._typed = PartialValues(arrival.schema)
        self._answer = Answer(arrival.text, arrival.early_options, self._fits if self._typed else None)
        self._is_closed = False
        self._result: Result | None = None
        self._uncut: GrowingJson | None = None

    def feed(self, chunk: str | bytes) -> None:
        """Only stores the chunk. It is read when the value is next asked for."""
        if self._is_closed:
            raise ValueError("the stream is closed")
        self._store(self._arrival.decoder.decode(chunk))

    def _store(self, new: str) -> None:
        text, limits = self._arrival.text, self._arrival.options.limits
        if text.end + len(new) > limits.max_length:
            raise exceeded("max_length", limits, text.whole() + new, limits.max_length)
        text.append(new)

    def _fits(self, value: Any, is_open: bool) -> bool:
        assert self._typed is not None
        return self._typed.of(value, ()) is not None if is_open else self._typed.fits(value)

    def _current(self) -> Answer:
        self._answer.advance(self._arrival.text.end)
        return self._answer

    @property
    def started(self) -> bool:
        """Whether the value has begun."""
        return self._result is not None or self._current().started

    @property
    def value(self) -> Any:
        """The value so far, or None before it has started. Later chunks do not change what was handed out."""
        return self._current().value if self._result is None else self._result.value

    @property
    def partial(self) -> Any:
        """The value so far with the schema's keys and types, or None until the answer has started."""
        if self._result is not None and self._result.instance is not None:
            return self._result.instance
        value = self.value
        if self._result is None and self._typed and self._answer.started:
            return self._typed.of(value, self._answer.path)
        return value

    def is_complete(self, path: Iterable[str | int] | str | int = ()) -> bool:
        """Whether the value at `path` is there and has ended."""
        steps = as_path(path)
        value, open_path = self._arrived()
        for step in steps:
            if not has_entry(value, step):
                return False
            value = value[step]
        return self.started and (open_path is None or open_path[: len(steps)] != steps)

    def _arrived(self) -> tuple[Any, Path | None]:
        """The value less what was made up for a cut, and the path that is open in it."""
        if self._result is None:
            return self.value, self._answer.path
        if not self._result.truncated:
            return self._result.value, None
        if self._uncut is None:
            self._uncut = GrowingJson(self._arrival.options.limits.max_depth)
            self._uncut.read(up_to_cut(self._result))
        return self._uncut.value, self._uncut.path

    def close(self) -> Result:
        """`repair` of the whole text."""
        arrival, self._is_closed = self._arrival, True
        self._store(arrival.decoder.finish())
        text = arrival.text.whole()
        if arrival.decoder.failure:
            raise undecodable(arrival.decoder.failure, text)
        read = partial(shortcuts.best_result, text)
        self._result = answer(read, arrival.options, arrival.schema, arrival.max_risk)
        return self._result
