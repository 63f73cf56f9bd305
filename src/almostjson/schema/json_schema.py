"""Validation against a JSON Schema, by jsonschema."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from functools import cache, lru_cache, partial
from itertools import islice
from typing import Any

from almostjson.errors import InvalidSchemaError
from almostjson.extras import require
from almostjson.raising import raise_alone
from almostjson.retry import clip
from almostjson.schema.members import has_loose_keys
from almostjson.schema.shapes import Document, Slot
from almostjson.schema.validator import Validator, Verdict
from almostjson.schema.violations import Violation, nearest
from almostjson.text.positions import Path

# For one validation: what each branch of a union found wrong with each part of the value.
_found: ContextVar[dict[tuple[int, int], tuple[Any, list[Violation]]]] = ContextVar("found")


# By id: the schema, which keeps its id its own, a copy that shows whether it was changed, and its validator.
# To compare a schema is several times quicker than to encode it.
_recent: dict[int, tuple[Any, Any, JsonValidator]] = {}
_MOST_SCHEMAS = 256


def json_validator(schema: Mapping[str, Any] | bool) -> JsonValidator:
    _, copy, validator = _recent.get(id(schema), (None, None, None))
    if validator and copy == schema:
        return validator
    try:
        text = _encode(schema)
        validator = _compiled(text)
    except (TypeError, RecursionError) as error:
        raise_alone(ValueError(f"the schema is not valid: {error}"))
    if len(_recent) >= _MOST_SCHEMAS:
        _recent.clear()
    _recent[id(schema)] = schema, json.loads(text), validator
    return validator


def _as_dict(value: Any) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        raise TypeError(f"{clip(repr(value), 60)} is not JSON")
    return dict(value)


_encode = json.JSONEncoder(default=_as_dict, check_circular=False).encode


class JsonValidator(Validator):
    def __init__(self, schema_text: str) -> None:
        jsonschema = require("jsonschema", "schema")
        from referencing import Registry

        schema = json.loads(schema_text)
        if isinstance(schema, dict) and not isinstance(schema.get("$schema", ""), str):
            raise ValueError("the schema is not valid at $['$schema']: it must be a string")
        draft = jsonschema.validators.validator_for(schema, default=jsonschema.Draft202012Validator)
        try:
            draft.check_schema(schema)
        except jsonschema.SchemaError as error:
            raise_alone(InvalidSchemaError(error.message, tuple(error.path)))
        if isinstance(schema, dict):
            schema.pop("$schema", None)  # or a `$ref` to the root would leave our class for jsonschema's own
        self._validator = _mended(draft)(schema, registry=Registry())  # an empty registry retrieves nothing
        self.document = Document(schema, references_stand_alone="unevaluatedItems" not in draft.VALIDATORS)

    def check(self, value: Any, text: str, settings: dict[str, Any]) -> Verdict:
        return Verdict(self._first_violations(value, None))

    def _first_violations(self, value: Any, most: int | None) -> list[Violation]:
        token = _found.set({})
        try:
            return _violations(islice(self._validator.iter_errors(value), most))
        except require("referencing.exceptions", "schema").Unresolvable as error:
            message = f"the schema's $ref {error.ref!r} is not in the schema, and is never fetched"
            raise_alone(ValueError(message))
        except (re.error, AttributeError, TypeError) as error:  # what the metaschema lets through
            raise ValueError(f"the schema is not valid: {error}") from error
        finally:
            _found.reset(token)

    def check_if_exact(self, value: Any, text: str, settings: dict[str, Any]) -> Verdict | None:
        if has_loose_keys(value, self.document.root) or self._first_violations(value, 1):
            return None
        return Verdict()

    def wishes(self, violations: Sequence[Violation]) -> dict[Path, Slot]:
        """Shapes do not know conditions such as `if`, but a violation names the subschema that applied."""
        return {
            each.path: self.document.slot(*([one] for one in each.wanted))
            for each in violations
            if each.wanted
        }


_compiled = lru_cache(maxsize=_MOST_SCHEMAS)(JsonValidator)


@cache
def _mended(draft: Any) -> Any:
    ours = {"anyOf": _union, "oneOf": partial(_union, only_one=True)}
    ours["multipleOf"] = partial(_multiple_of, draft.VALIDATORS.get("multipleOf"))
    keywords = {keyword: check for keyword, check in ours.items() if keyword in draft.VALIDATORS}
    return require("jsonschema", "schema").validators.extend(draft, keywords)


def _error(message: str, **fields: Any) -> Any:
    return require("jsonschema", "schema").ValidationError(message, **fields)


def _union(validator: Any, branches: list[Any], value: Any, _: Any, only_one: bool = False) -> Iterator[Any]:
    """jsonschema's own takes exponential time when unions nest, and does not say what is wrong."""
    found, refusals = _found.get(), []
    for branch in branches:
        key = id(branch), id(value)
        if key not in found:
            found[key] = (
                value,
                _violations(validator.descend(value, branch)),
            )  # with the value, its id is not reused
        if violations := found[key][1]:
            refusals.append(violations)
        elif not only_one:
            return
    if len(refusals) == len(branches):
        yield _error("", cause=_Explained(nearest(refusals, 0)))
    elif len(refusals) < len(branches) - 1:
        yield _error(f"{value!r} fits more than one branch of oneOf")


class _Explained(Exception):
    def __init__(self, violations: list[Violation]) -> None:
        self.violations = violations


def _multiple_of(check: Any, validator: Any, factor: float, value: Any, schema: Any) -> Iterator[Any]:
    try:
        yield from check(validator, factor, value, schema)
    except (OverflowError, ValueError):
        yield _error(f"{value!r} is too large to be taken for a multiple of {factor}")


def _violations(errors: Iterable[Any]) -> list[Violation]:
    violations: list[Violation] = []
    for error in errors:
        path = tuple(error.path)
        if isinstance(error.cause, _Explained):
            violations += (each.under(path) for each in error.cause.violations)
            continue
        wrong_kind = error.validator in ("type", "enum", "const")
        is_tag = error.validator == "const" or (error.validator == "enum" and len(error.validator_value) == 1)
        wanted = (error.schema,) if wrong_kind and "propertyNames" not in error.schema_path else ()
        violations.append(Violation(path, _message(error), wrong_kind, is_tag, wanted))
    return list({(each.path, each.message): each for each in violations}.values())


def _message(error: Any) -> str:
    """jsonschema starts with the whole value, which would crowd out the cause."""
    shown = repr(error.instance)
    if error.validator == "const":
        return f"{clip(shown, 60)} should be {error.validator_value!r}"
    return str(error.message).replace(shown, clip(shown, 60), 1)
