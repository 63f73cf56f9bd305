"""Validation against a JSON Schema, by jsonschema."""

from __future__ import annotations

import json
import marshal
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
from almostjson.schema.keys import has_loose_keys
from almostjson.schema.normalising import NormalisedSchema
from almostjson.schema.shapes import TYPE_OF, Keywords, Slot, SlotTable, compiled
from almostjson.schema.validator import Validator, Verdict, Violation, forbidden_key, nearest
from almostjson.text.positions import Path

_ONLY_A_TYPE = frozenset({"type", "title", "description", "default"})

# For one validation: what each branch of a union found wrong with each part of the value, in each scope.
_found: ContextVar[dict[tuple[Any, ...], tuple[Any, list[Violation]]]] = ContextVar("found")


def json_validator(schema: Any) -> JsonValidator:
    """Cached by content. marshal is quick, and unlike `==` tells 1 from true and one order from another."""
    try:
        try:
            content = marshal.dumps(schema, 2)  # later versions also record which objects are shared
        except ValueError:  # it holds more than built-in types
            content = marshal.dumps(json.loads(_encode(schema)), 2)
        return _validator_of(content)
    except TypeError as error:
        raise_alone(InvalidSchemaError(str(error)))
    except RecursionError:
        raise_alone(InvalidSchemaError("it holds itself, or is nested too deeply"))


@lru_cache(maxsize=256)
def _validator_of(content: bytes) -> JsonValidator:
    return JsonValidator(json.loads(_encode(marshal.loads(content))))


def _as_dict(value: Any) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        raise TypeError(f"{clip(repr(value), 60)} is not JSON")
    return dict(value)


_encode = json.JSONEncoder(default=_as_dict, check_circular=False).encode


class JsonValidator(Validator):
    def __init__(self, schema: Keywords | bool) -> None:
        self._normalised = NormalisedSchema(schema)
        from referencing import Registry

        draft = self._normalised.draft
        self._validator = _mended(draft)(schema, registry=Registry())  # an empty registry retrieves nothing
        stand_alone = "unevaluatedItems" not in draft.VALIDATORS
        self.table = SlotTable(schema, self._normalised.target_of, references_stand_alone=stand_alone)

    def check(self, value: Any, text: str, settings: dict[str, Any]) -> Verdict:
        return Verdict(self._first_violations(value, None))

    def _first_violations(self, value: Any, most: int | None) -> list[Violation]:
        token = _found.set({})
        try:
            return _violations(islice(self._validator.iter_errors(value), most))
        except require("referencing.exceptions", "schema").Unresolvable as error:
            raise_alone(self._normalised.dangling(error.ref))
        except (re.error, AttributeError, TypeError, ValueError) as error:  # what the checks let through
            raise InvalidSchemaError(str(error)) from error
        finally:
            _found.reset(token)

    def check_if_exact(self, value: Any, text: str, settings: dict[str, Any]) -> Verdict | None:
        return (
            Verdict() if not has_loose_keys(value, self.table.root) and self.takes_as_it_is(value) else None
        )

    def takes_as_it_is(self, value: Any) -> bool:
        return not self._first_violations(value, 1)

    def wishes(self, violations: Sequence[Violation]) -> dict[Path, Slot]:
        """Shapes do not know conditions such as `if`, but a violation names the subschema that applied."""
        return {
            each.path: self.table.slot(*([one] for one in each.wanted)) for each in violations if each.wanted
        }


@cache
def _mended(draft: Any) -> Any:
    jsonschema, theirs = require("jsonschema", "schema"), draft.VALIDATORS
    ours = {
        "anyOf": _union,
        "oneOf": partial(_union, only_one=True),
        "multipleOf": partial(_multiple_of, theirs.get("multipleOf")),
        "pattern": _pattern,
        "propertyNames": _property_names,
        "patternProperties": _pattern_properties,
        "additionalProperties": _additional_properties,
        "unevaluatedProperties": partial(_unevaluated_properties, theirs.get("unevaluatedProperties")),
    }
    keywords = {keyword: check for keyword, check in ours.items() if keyword in theirs}
    if theirs["properties"] is jsonschema.Draft7Validator.VALIDATORS["properties"]:
        keywords["properties"] = _properties
    if "dependencies" not in theirs:  # later drafts renamed it, but a schema seldom says which it follows
        keywords["dependencies"] = jsonschema.Draft7Validator.VALIDATORS["dependencies"]
    return jsonschema.validators.extend(draft, keywords)


def _error(message: str, **fields: Any) -> Any:
    return require("jsonschema", "schema").ValidationError(message, **fields)


def _properties(validator: Any, members: Keywords, value: Any, _: Any) -> Iterator[Any]:
    """Most members only name a type, and descending into one takes ten times as long as seeing that."""
    for key, schema in members.items() if isinstance(value, dict) else ():
        if key in value and not (
            type(schema) is dict
            and schema.get("type") == TYPE_OF.get(type(value[key]), "")
            and _ONLY_A_TYPE.issuperset(schema)
        ):
            yield from validator.descend(value[key], schema, path=key, schema_path=key)


def _union(validator: Any, branches: list[Any], value: Any, _: Any, only_one: bool = False) -> Iterator[Any]:
    """jsonschema's own takes exponential time when unions nest, and does not say what is wrong."""
    found, refusals = _found.get(), []
    # What a `$dynamicRef` means depends on the resources that were entered, outermost first.
    scope = dict.fromkeys(reversed([uri for uri, _ in validator._resolver.dynamic_scope()]))
    for branch in branches:
        key = id(branch), id(value), *scope
        if key not in found:  # the value is kept, so that its id is not reused
            found[key] = value, _violations(validator.descend(value, branch))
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


# jsonschema's own checks below know only the syntax of `re`, and blame a forbidden key on its object.


def _pattern(_: Any, pattern: str, value: Any, __: Any) -> Iterator[Any]:
    if isinstance(value, str) and not compiled(pattern).search(value):
        yield _error(f"{value!r} does not match {pattern!r}")


def _pattern_properties(validator: Any, patterns: Keywords, value: Any, _: Any) -> Iterator[Any]:
    for pattern, schema in patterns.items() if isinstance(value, dict) else ():
        for key in filter(compiled(pattern).search, value):
            yield from validator.descend(value[key], schema, path=key, schema_path=pattern)


def _additional_properties(validator: Any, schema: Any, value: Any, parent: Keywords) -> Iterator[Any]:
    declared, patterns = parent.get("properties", ()), parent.get("patternProperties", ())
    for key in value if isinstance(value, dict) else ():
        if key not in declared and not any(compiled(pattern).search(key) for pattern in patterns):
            if schema is False:
                yield _error("", cause=_Explained([forbidden_key((key,))]))
            else:
                yield from validator.descend(value[key], schema, path=key)


def _property_names(validator: Any, schema: Any, value: Any, _: Any) -> Iterator[Any]:
    for key in value if isinstance(value, dict) else ():
        for fault in _violations(validator.descend(key, schema)):
            yield _error("", cause=_Explained([Violation((key,), fault.message, of_key=True)]))


def _unevaluated_properties(
    check: Any, validator: Any, schema: Any, value: Any, parent: Any
) -> Iterator[Any]:
    for error in check(validator, schema, value, parent):
        named = [key for key in value if repr(key) in error.message] if schema is False else []
        yield _error("", cause=_Explained([forbidden_key((key,)) for key in named])) if named else error


def _violations(errors: Iterable[Any]) -> list[Violation]:
    violations: list[Violation] = []
    for error in errors:
        path = tuple(error.path)
        if isinstance(error.cause, _Explained):
            violations += (each.under(path) for each in error.cause.violations)
        elif error.schema is False or (error.validator == "not" and error.validator_value in ({}, True)):
            is_member = bool(path) and isinstance(path[-1], str)
            violations.append(
                forbidden_key(path) if is_member else Violation(path, "no value is allowed here", True)
            )
        else:
            wrong_kind = error.validator in ("type", "enum", "const")
            is_tag = error.validator == "const" or (
                error.validator == "enum" and len(error.validator_value) == 1
            )
            wanted = (error.schema,) if wrong_kind else ()
            violations.append(Violation(path, _message(error), wrong_kind, is_tag, wanted))
    return list({(each.path, each.message): each for each in violations}.values())


def _message(error: Any) -> str:
    """jsonschema starts with the whole value, which would crowd out the cause."""
    shown = repr(error.instance)
    if error.validator == "const":
        return f"{clip(shown, 60)} should be {error.validator_value!r}"
    return str(error.message).replace(shown, clip(shown, 60), 1)
