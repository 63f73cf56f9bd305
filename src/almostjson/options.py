"""What a caller asked for, as the steps below the API see it."""

from __future__ import annotations

from collections.abc import Callable
from enum import IntEnum
from typing import Any, NamedTuple

from almostjson.dialect import BUILT_IN, Dialect, as_dialect
from almostjson.limits import DEFAULT_LIMITS, Limits

PREFERENCES = ("first", "last")


class Fit(IntEnum):
    """How well a value suits the schema, from worst to best."""

    ECHO = 0  # it is the schema itself, and so no answer
    MISSES = 1
    UNRELATED = 2  # it is valid, but has none of the schema's keys
    FITS = 3


class Options(NamedTuple):
    dialect: Dialect = BUILT_IN["llm"]
    limits: Limits = DEFAULT_LIMITS
    prefer: str = "first"
    fit: Callable[[Any], Fit] | None = None  # the schema's say
    coerce: bool = False


DEFAULT_OPTIONS = Options()


def options_of(
    dialect: str | Dialect, limits: Limits | None, prefer: str, fit: Callable[[Any], Fit] | None, coerce: bool
) -> Options:
    if prefer not in PREFERENCES:
        raise ValueError(f"unknown preference {prefer!r}; choose from {', '.join(PREFERENCES)}")
    return Options(as_dialect(dialect), limits or DEFAULT_LIMITS, prefer, fit, coerce)
