"""A drop-in for json_repair, on the salvage dialect: `from almostjson import compat as json_repair`.

docs/migration.md lists the deliberate differences.
"""

from __future__ import annotations

import json
import os
from typing import IO, Any

from almostjson.api import repair, repair_all
from almostjson.errors import LimitError, RepairError, SchemaError
from almostjson.result import Result, recorded_edits

__all__ = ["from_file", "load", "loads", "repair_json"]

_NOTHING = ""
_CONTEXT = 10


def repair_json(
    json_str: str | bytes = "",
    return_objects: bool = False,
    skip_json_loads: bool = False,
    logging: bool = False,
    json_fd: IO[Any] | None = None,
    chunk_length: int = 0,
    stream_stable: bool = False,
    strict: bool = False,
    schema: Any = None,
    schema_repair_mode: str = "standard",
    **json_dumps_keywords: Any,
) -> Any:
    """JSON text, the value with `return_objects`, or `(value, log)` with `logging`. "" if there is no JSON.

    `skip_json_loads`, `chunk_length`, `stream_stable` and `schema_repair_mode` change nothing: valid JSON
    always takes the fast route, cut-off text has one fixed reading, and a schema never alters a value.
    """
    value, results = _read(json_fd.read() if json_fd else json_str, strict, schema)
    if logging:
        return value, [entry for result in results for entry in _log_of(result)]
    if return_objects or (value == _NOTHING and not results):
        return value
    return json.dumps(value, **json_dumps_keywords)


def _read(text: str | bytes, strict: bool, schema: Any) -> tuple[Any, list[Result]]:
    options: dict[str, Any] = {"dialect": "llm" if strict else "salvage", "schema": schema}
    try:
        results = [repair(text, **options)]
        if strict and results[0].risk != "safe":
            repair(text, max_risk="safe", **options)  # raises, at the first rewrite that is not safe
        if schema is None and any(edit.rule.id == "other-value" for edit in recorded_edits(results[0])):
            results = _all_or(results, text, options)
    except (SchemaError, LimitError):
        raise
    except RepairError as error:
        if strict and error.code not in ("empty", "no-json"):
            raise
        return (error.readings[0] if error.readings else _NOTHING), []
    return (results[0].value if len(results) == 1 else [result.value for result in results]), results


def _all_or(first: list[Result], text: str | bytes, options: dict[str, Any]) -> list[Result]:
    try:
        return repair_all(text, **options)
    except RepairError:
        return first  # its log says that another value was left out


def _log_of(result: Result) -> list[dict[str, str]]:
    return [
        {
            "text": f"{rewrite.rule} ({rewrite.risk}): {rewrite.message}",
            "context": result.source[max(0, rewrite.start - _CONTEXT) : rewrite.start + _CONTEXT],
        }
        for rewrite in result.rewrites
    ]


def loads(
    json_str: str | bytes,
    skip_json_loads: bool = False,
    logging: bool = False,
    stream_stable: bool = False,
    strict: bool = False,
    schema: Any = None,
    schema_repair_mode: str = "standard",
) -> Any:
    return repair_json(json_str, return_objects=True, logging=logging, strict=strict, schema=schema)


def load(
    fd: IO[Any],
    skip_json_loads: bool = False,
    logging: bool = False,
    chunk_length: int = 0,
    strict: bool = False,
    schema: Any = None,
    schema_repair_mode: str = "standard",
) -> Any:
    return loads(fd.read(), logging=logging, strict=strict, schema=schema)


def from_file(
    filename: str | os.PathLike[str],
    skip_json_loads: bool = False,
    logging: bool = False,
    chunk_length: int = 0,
    strict: bool = False,
    schema: Any = None,
    schema_repair_mode: str = "standard",
) -> Any:
    with open(filename, "rb") as file:
        return load(file, logging=logging, strict=strict, schema=schema)
