"""Validation after repair, against a JSON Schema or a pydantic type."""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from functools import lru_cache
from importlib import import_module
from typing import Any, NamedTuple

from almostjson.dialect import Dialect
from almostjson.errors import LimitError, Problem, SchemaError
from almostjson.extras import require
from almostjson.limits import Limits
from almostjson.options import Fit
from almostjson.result import Result, locate_all
from almostjson.retry import clip
from almostjson.schema.shapes import Document, Slot
from almostjson.schema.unwrap import unwrapped
from almostjson.text.positions import Path, format_path, has_entry, lines_and_columns

_MOST_ENCODINGS = 4


class Violation(NamedTuple):
    path: Path
    message: str
    wants_container: bool


class Schema(ABC):
    instance: Any = None
    root: Slot = Document(True).root

    @property
    def properties(self) -> dict[str, frozenset[str]]:
        """The declared members in their order, each with the JSON types that it may have."""
        return self.root.properties

    @abstractmethod
    def violations(self, value: Any, strict: str | None = None) -> list[Violation]: ...

    def fit(self, value: Any) -> Fit:
        try:
            return Fit.MISSES if self.violations(value) else Fit.FITS
        except RecursionError:
            return Fit.MISSES

    def validated(self, result: Result) -> Result:
        """The result, with any string unwrapped whose JSON the schema wants. Raises SchemaError."""
        for _ in range(_MOST_ENCODINGS):
            try:
                violations = self.violations(result.value, result.text)
            except RecursionError:
                message = "values are nested too deeply to be validated"
                raise LimitError(message, result.source, result.span[0], limit="max_depth") from None
            if not violations:
                result.instance = self.instance
                return result
            inner = unwrapped(result, [each.path for each in violations if each.wants_container])
            if inner is None:
                break
            result = inner
        raise _error(result, violations)


def _error(result: Result, violations: list[Violation]) -> SchemaError:
    # A missing field is shown at the object that lacks it.
    spans = locate_all(result, [path for each in violations for path in (each.path, each.path[:-1])])
    starts = [spans.get(each.path, spans.get(each.path[:-1], result.span))[0] for each in violations]
    placed = sorted(zip(starts, violations, strict=True), key=lambda pair: pair[0])
    places = lines_and_columns(result.source, (start for start, _ in placed))
    problems = [
        Problem(each.path, clip(each.message, 300), *place, start)
        for (start, each), place in zip(placed, places, strict=True)
    ]
    first = problems[0]
    more = f" (and {len(problems) - 1} more)" if len(problems) > 1 else ""
    cut = " (the text was cut off)" if result.truncated else ""
    message = f"the value does not fit the schema at {format_path(first.path)}: {first.message}{more}{cut}"
    return SchemaError(message, result.source, first.pos, problems=problems)


class JsonSchema(Schema):
    def __init__(self, schema: Mapping[str, Any] | bool) -> None:
        self._validator = _json_validator(json.dumps(schema, default=dict))
        self.root = Document(self._validator.schema).root

    def violations(self, value: Any, strict: str | None = None) -> list[Violation]:
        from referencing.exceptions import Unresolvable

        try:
            errors = list(self._validator.iter_errors(value))
        except Unresolvable as error:
            raise ValueError(
                f"the schema's $ref {error.ref!r} is not in the schema, and is never fetched"
            ) from None
        return [
            Violation(tuple(error.absolute_path), _short(error), _wants_container(error)) for error in errors
        ]


@lru_cache(maxsize=32)
def _json_validator(schema_text: str) -> Any:
    jsonschema = require("jsonschema", "schema")
    from referencing import Registry

    schema = json.loads(schema_text)
    validator = jsonschema.validators.validator_for(schema)
    try:
        validator.check_schema(schema)
    except jsonschema.SchemaError as error:
        raise ValueError(f"the schema is not valid at {error.json_path}: {error.message}") from None
    return validator(schema, registry=Registry())  # an empty registry retrieves nothing


def _short(error: Any) -> str:
    """jsonschema starts with the whole value, which would crowd out the cause."""
    shown = repr(error.instance)
    return str(error.message).replace(shown, clip(shown, 60), 1)


def _wants_container(error: Any) -> bool:
    if error.validator == "type":
        return "object" in error.validator_value or "array" in error.validator_value
    return any(_wants_container(branch) for branch in error.context if not branch.relative_path)


class PydanticSchema(Schema):
    """Made for one call, so that `instance` can keep what the last validation built."""

    _CONTAINERS = ("model", "dataclass", "dict", "list", "tuple", "set", "frozen_set", "mapping", "sequence")

    def __init__(self, model: Any) -> None:
        self._pydantic = require("pydantic", "pydantic")
        if isinstance(model, self._pydantic.TypeAdapter):
            self._adapter = model
        else:
            self._adapter = (_adapter if isinstance(model, type) else self._pydantic.TypeAdapter)(model)
        self.instance: Any = None

    def violations(self, value: Any, strict: str | None = None) -> list[Violation]:
        try:
            self.instance = self._adapter.validate_json(strict or json.dumps(value))
        except self._pydantic.ValidationError as error:
            return [
                Violation(
                    _path_in(value, each["loc"], each["type"] == "missing"),
                    each["msg"],
                    each["type"].startswith(self._CONTAINERS),
                )
                for each in error.errors()
            ]
        return []


@lru_cache(maxsize=32)
def _adapter(model: type) -> Any:
    return import_module("pydantic").TypeAdapter(model)


def _path_in(value: Any, location: Iterable[str | int], missing: bool) -> Path:
    """pydantic's location, less the names of union members, which are not in the value."""
    path = []
    parts = list(location)
    for at, part in enumerate(parts, 1):
        if has_entry(value, part):
            value = value[part]
            path.append(part)
        elif missing and at == len(parts):
            path.append(part)
    return tuple(path)


def as_schema(
    schema: Any, *, coerce: bool = False, dialect: str | Dialect = "llm", limits: Limits | None = None
) -> Schema:
    if isinstance(schema, Schema):
        return schema
    return JsonSchema(schema) if isinstance(schema, (Mapping, bool)) else PydanticSchema(schema)
