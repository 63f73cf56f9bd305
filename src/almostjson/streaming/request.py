"""What the caller of a stream asked for."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

from almostjson.dialect import Dialect, as_dialect
from almostjson.limits import DEFAULT_LIMITS, Limits
from almostjson.options import PREFERENCES, Options
from almostjson.rules import Risk, as_risk
from almostjson.text.positions import Path

if TYPE_CHECKING:
    from almostjson.schema.validation import Schema


class Request(NamedTuple):
    options: Options
    schema: Schema | None
    max_risk: Risk


def request_of(
    dialect: str | Dialect = "llm",
    max_risk: str | Risk = "inferred",
    schema: Any = None,
    limits: Limits | None = None,
    prefer: str = "first",
    coerce: bool = False,
) -> Request:
    if prefer not in PREFERENCES:
        raise ValueError(f"unknown preference {prefer!r}; choose from {', '.join(PREFERENCES)}")
    if schema is not None:
        from almostjson.schema.validation import as_schema

        schema = as_schema(schema, coerce=coerce, dialect=dialect, limits=limits)
    fit = None if schema is None else schema.fit
    return Request(
        Options(as_dialect(dialect), limits or DEFAULT_LIMITS, prefer, fit, coerce), schema, as_risk(max_risk)
    )


def as_path(path: Iterable[str | int] | str | int) -> Path:
    return (path,) if isinstance(path, (str, int)) else tuple(path)
