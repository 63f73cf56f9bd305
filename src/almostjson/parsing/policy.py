"""The one step that accepts, flags or refuses a reading."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from typing import Any

from almostjson.errors import RepairError
from almostjson.options import Options
from almostjson.parsing.collisions import mark_collisions
from almostjson.parsing.reading import Reading
from almostjson.result import Result
from almostjson.retry import clip
from almostjson.text.edits import Edit, Span


def result_of(
    text: str,
    reading: Reading,
    edits: Callable[[], list[Edit]],
    extent: Span | None = None,
    others: Callable[[], Sequence[Any]] = tuple,
) -> Result:
    """For a settled reading. `edits` adds those outside it, and `others` gives the values left out."""

    def record() -> list[Edit]:
        mark_collisions(text, reading)
        return edits()

    return Result(reading.value, text, (reading.start, reading.end), record, extent, others)


def settle(text: str, reading: Reading, options: Options) -> Reading:
    """The one reading that stands, of those that tie."""
    if reading.error:
        raise reading.error
    if not reading.rivals:
        return reading
    tied = [reading, *reading.rivals]
    if options.fit:
        fits = [options.fit(each.value) for each in tied]
        tied = [each for each, fit in zip(tied, fits, strict=True) if fit == max(fits)]
    if len(tied) == 1:
        return tied[0]
    raise _ambiguous(text, tied)


def _ambiguous(text: str, tied: list[Reading]) -> RepairError:
    one, other = tied[:2]
    pos = min((edit.start for edit in set(one.edits) ^ set(other.edits)), default=min(one.end, other.end))
    shown = [json.dumps(each.value, ensure_ascii=False) for each in (one, other)]
    same = next((at for at, pair in enumerate(zip(*shown, strict=False)) if pair[0] != pair[1]), 0)
    first, second = (clip(("…" if same > 60 else "") + each[max(0, same - 60) :], 150) for each in shown)
    return RepairError(
        f"two readings are equally good: {first} or {second}",
        text,
        pos,
        code="ambiguous",
        expected="text with one reading",
        hint="mend the text here, or pass a schema that only one of them fits",
        readings=tuple(each.value for each in tied),
    )
