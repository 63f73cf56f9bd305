"""A drop-in for json_repair, on the salvage dialect: `from almostjson import compat as json_repair`.

docs/migration.md lists the deliberate differences.
"""

from __future__ import annotations

import json
import os
from collections import Counter
from importlib import import_module
from typing import IO, Any, NamedTuple, TypeAlias

from almostjson.api import repair, repair_all
from almostjson.errors import LimitError, RepairError
from almostjson.result import Result, recorded_edits
from almostjson.rules import STRAY_MEMBERS, SURROUNDING_TEXT, Risk, Rule
from almostjson.text.dumping import dumps

__all__ = ["JSONReturnType", "from_file", "load", "loads", "repair_json"]

JSONReturnType: TypeAlias = dict[str, Any] | list[Any] | str | float | int | bool | None
Outcome: TypeAlias = Result | RepairError

_DIALECT = "salvage"
SCHEMA_REPAIR_MODES = ("standard", "salvage")
_NOTHING = ""
_NO_VALUE = ("empty", "no-json")  # error codes
_CONTEXT = 10


class Repaired(NamedTuple):
    """What was made of each value in the text."""

    outcomes: list[Outcome]

    @property
    def values(self) -> list[Any]:
        return [value for outcome in self.outcomes for value in _value_if_any(outcome)]

    @property
    def value(self) -> Any:
        """A later value never passes for the first, which could not be read: it stays in a list."""
        values = self.values
        return values[0] if len(values) == 1 and _value_if_any(self.outcomes[0]) else values or _NOTHING


def _value_if_any(outcome: Outcome) -> tuple[Any, ...]:
    """Of readings that are equally good, the first."""
    return (outcome.value,) if isinstance(outcome, Result) else outcome.readings[:1]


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
    always takes the fast route, cut-off text has one fixed reading, and a schema has one way to coerce.
    """
    if schema_repair_mode not in SCHEMA_REPAIR_MODES:
        raise ValueError(f"schema_repair_mode must be one of: {', '.join(SCHEMA_REPAIR_MODES)}")
    reading = read(json_fd.read() if json_fd else json_str, strict, schema)
    if logging:
        return reading.value, [entry for outcome in reading.outcomes for entry in _log_of(outcome)]
    if return_objects or not reading.values:
        return reading.value
    return dumps(reading.value, **json_dumps_keywords)


def read(text: str | bytes, strict: bool, schema: Any) -> Repaired:
    if strict:
        return Repaired([_read_strictly(text, schema)])
    if schema is not None:  # every failure is raised, since a retry loop waits for it
        return Repaired([repair(text, dialect=_DIALECT, schema=schema, coerce=True)])
    try:
        first = repair(text, dialect=_DIALECT)
    except LimitError:
        raise
    except RepairError as error:
        return Repaired([error] if error.code in _NO_VALUE else _every_value(text, error))
    edits = recorded_edits(first) if first.risk is Risk.LOSSY else ()
    return Repaired(
        _every_value(text, first) if any(_drops_a_value(edit.rule) for edit in edits) else [first]
    )


def _drops_a_value(rule: Rule) -> bool:
    return rule.feature == SURROUNDING_TEXT and rule.risk is Risk.LOSSY and rule != STRAY_MEMBERS


def _every_value(text: str | bytes, first: Outcome) -> list[Outcome]:
    """One value that cannot be read does not cost the others."""
    try:
        outcomes = repair_all(text, dialect=_DIALECT, return_errors=True)
    except LimitError:
        raise
    except RepairError:
        return [first]
    if isinstance(first, Result) and len(Repaired(outcomes).values) < 2:  # the answer, beside broken drafts
        return [first, *(outcome for outcome in outcomes if isinstance(outcome, RepairError))]
    return outcomes if len(outcomes) > 1 else [first]


def _read_strictly(text: str | bytes, schema: Any) -> Outcome:
    """As in json_repair, text with no bracket is no error, and valid JSON may have any keys."""
    try:
        result = repair(text, schema=schema, max_risk=Risk.SAFE)
    except RepairError as error:
        if schema is None and error.code in _NO_VALUE and not ("{" in error.doc or "[" in error.doc):
            return error
        raise

    def check_keys(members: list[tuple[str, Any]]) -> None:
        for key, count in Counter(key for key, _ in members).items():
            if count > 1 or not key:
                cause = f"the key {dumps(key)} is {'repeated' if key else 'empty'}, which strict=True forbids"
                raise RepairError(cause, result.source, result.span[0], code="not-allowed")

    if recorded_edits(result):
        json.loads(result.text, object_pairs_hook=check_keys)
    return result


def _log_of(outcome: Outcome) -> list[dict[str, str]]:
    if isinstance(outcome, RepairError):
        deed = "took the first reading" if outcome.readings else "gave up"
        return [_entry(f"{outcome.code} ({deed}): {outcome}", outcome.doc, outcome.pos)]
    return [
        _entry(f"{rewrite.rule} ({rewrite.risk}): {rewrite.message}", outcome.source, rewrite.start)
        for rewrite in outcome.rewrites
    ]


def _entry(text: str, source: str, pos: int) -> dict[str, str]:
    return {"text": text, "context": source[max(0, pos - _CONTEXT) : pos + _CONTEXT]}


def loads(
    json_str: str | bytes,
    skip_json_loads: bool = False,
    logging: bool = False,
    stream_stable: bool = False,
    strict: bool = False,
    schema: Any = None,
    schema_repair_mode: str = "standard",
) -> Any:
    return repair_json(
        json_str,
        return_objects=True,
        logging=logging,
        strict=strict,
        schema=schema,
        schema_repair_mode=schema_repair_mode,
    )


def load(
    fd: IO[Any],
    skip_json_loads: bool = False,
    logging: bool = False,
    chunk_length: int = 0,
    strict: bool = False,
    schema: Any = None,
    schema_repair_mode: str = "standard",
) -> Any:
    return loads(
        fd.read(), logging=logging, strict=strict, schema=schema, schema_repair_mode=schema_repair_mode
    )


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
        return load(
            file, logging=logging, strict=strict, schema=schema, schema_repair_mode=schema_repair_mode
        )


if __name__ == "__main__":
    # By name, since the command line stands above this module.
    raise SystemExit(import_module("almostjson.cli.compat").main())
