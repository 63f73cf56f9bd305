"""Validation against any type that pydantic knows."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from inspect import signature
from typing import Any, NamedTuple

from almostjson.caching import cached_property
from almostjson.errors import InvalidSchemaError
from almostjson.extras import require
from almostjson.schema.core_schemas import STRING_BOUNDS, Translation
from almostjson.schema.shapes import Shape, Slot
from almostjson.schema.validator import Validator, Verdict, Violation, forbidden_key, nearest
from almostjson.text.positions import Path, has_entry

_SCALARS = {"string": "str", "number": "float", "integer": "int", "boolean": "bool", "null": "none"}


def pydantic_validator(model: Any) -> PydanticValidator:
    if isinstance(model, type):
        return _compiled(model)
    try:
        hash(model)
    except TypeError:
        return PydanticValidator(model)
    return _compiled(model, repr(model))  # unions in another order are equal, but do not validate alike


@lru_cache(maxsize=256)
def _compiled(model: Any, spelling: str = "") -> PydanticValidator:
    return PydanticValidator(model)


class PydanticValidator(Validator):
    def __init__(self, model: Any) -> None:
        if isinstance(model, (str, bytes, int, float, list, tuple, set, dict)):
            raise InvalidSchemaError(f"it must be a dict or a pydantic type, not this {type(model).__name__}")
        pydantic = require("pydantic", "pydantic")
        try:
            adapter = model if isinstance(model, pydantic.TypeAdapter) else pydantic.TypeAdapter(model)
            if hasattr(adapter, "rebuild"):
                adapter.rebuild()  # a type may put off being built
            translation = Translation(adapter.core_schema)
        except (pydantic.PydanticUserError, NameError, TypeError, AttributeError) as error:
            raise InvalidSchemaError(f"it is not a type that pydantic validates: {error}") from error
        self._validate = adapter.validator.validate_json
        self._refusal = pydantic.ValidationError
        self.table = translation.table
        self.runs_user_code = translation.runs_user_code
        can_forbid = "extra" in signature(adapter.validate_json).parameters  # from pydantic 2.12
        self._may_try_strictly = can_forbid and not (translation.runs_user_code or translation.needs_lax_mode)

    def check(self, value: Any, text: str, settings: dict[str, Any]) -> Verdict:
        try:
            return Verdict((), self._validate(text, **settings))
        except self._refusal as refusal:
            errors = [_located(value, error) for error in refusal.errors(include_url=False)]
        return Verdict(_of_nearest_branches(errors, 0, 0))

    def check_if_exact(self, value: Any, text: str, settings: dict[str, Any]) -> Verdict | None:
        # Walking the value in Python would cost several times what pydantic does.
        if self._may_try_strictly:
            return self._tried_strictly(text)
        return (
            self.check(value, text, settings) if self._exact.isinstance_python(value, strict=True) else None
        )

    def check_unread(self, text: str, settings: dict[str, Any]) -> Verdict | None:
        if "NaN" in text or "Infinity" in text:  # pydantic reads these too
            return None
        if self._may_try_strictly:
            return self._tried_strictly(text)
        try:
            value = self._exact.validate_json(text, strict=True)
        except self._refusal:
            return None
        return self.check(value, text, settings)

    def _tried_strictly(self, text: str) -> Verdict | None:
        try:
            return Verdict((), self._validate(text, strict=True, extra="forbid"))
        except self._refusal:
            return None

    @cached_property
    def _exact(self) -> Any:
        return _exact_validator(self.table.root)

    def count_unset(self, instance: Any, value: Any) -> int:
        keys = {key for part in _parts_of(value) if type(part) is dict for key in part}
        return sum(
            name not in part.model_fields_set and not keys.isdisjoint((name, field.alias))
            for part in _parts_of(instance)
            for name, field in getattr(type(part), "model_fields", {}).items()
        )

    def wishes(self, violations: Sequence[Violation]) -> dict[Path, Slot]:
        return {(): self.table.root}


def _parts_of(value: Any) -> Iterator[Any]:
    """The value, and all that its models, dicts and lists hold."""
    yield value
    entries = vars(value) if hasattr(type(value), "model_fields") else value
    if isinstance(entries, (dict, list, tuple)):
        for entry in entries.values() if isinstance(entries, dict) else entries:
            yield from _parts_of(entry)


class _Step(NamedTuple):
    part: str | int
    is_branch: bool  # the name of a union's member, which is not in the value


class _Located(NamedTuple):
    steps: list[_Step]
    violation: Violation


def _located(value: Any, error: Any) -> _Located:
    kind, location = error["type"], error["loc"]
    absent = 1 if kind.startswith("missing") and location else 0
    taken = _steps_to(error["input"], value, location[: len(location) - absent])
    taken += (len(location) - 1,) * absent
    steps = [_Step(part, at not in taken and part != "[key]") for at, part in enumerate(location)]
    is_constant = kind in ("literal_error", "enum")
    is_tag = is_constant and " or " not in error.get("ctx", {}).get("expected", "")
    wrong_kind = is_constant or kind.endswith(("_type", "_parsing")) or kind == "none_required"
    path = tuple(location[at] for at in taken)
    if path and kind in ("extra_forbidden", "unexpected_keyword_argument"):
        return _Located(steps, forbidden_key(path))
    return _Located(steps, Violation(path, error["msg"], wrong_kind, is_tag, of_key="[key]" in location))


def _steps_to(target: Any, value: Any, location: Path) -> tuple[int, ...]:
    """Which parts are keys. A union's tag may equal a key, so they must lead to `target`."""
    reached, taken = value, []
    for at, part in enumerate(location):
        if has_entry(reached, part):
            reached = reached[part]
            taken.append(at)
    if reached == target:
        return tuple(taken)
    routes: dict[int, tuple[Any, tuple[int, ...]]] = {id(value): (value, ())}
    for at, part in enumerate(location):
        for inner, route in list(routes.values()):
            if has_entry(inner, part):
                routes[id(inner[part])] = inner[part], (*route, at)
    return max((route for inner, route in routes.values() if inner == target), key=len, default=tuple(taken))


def _of_nearest_branches(errors: list[_Located], at: int, depth: int) -> list[Violation]:
    """For errors whose locations agree before `at`. pydantic lists those of every branch of a union."""
    if len(errors) == 1:
        return [errors[0].violation]
    violations, branches = [], []
    groups: dict[_Step, list[_Located]] = {}
    for error in errors:
        if at < len(error.steps):
            groups.setdefault(error.steps[at], []).append(error)
        else:
            violations.append(error.violation)
    for step, group in groups.items():
        if step.is_branch:
            branches.append(_of_nearest_branches(group, at + 1, depth))
        else:
            violations += _of_nearest_branches(group, at + 1, depth + 1)
    return violations + (nearest(branches, depth) if branches else [])


def _exact_validator(root: Slot) -> Any:
    """A test that a value needs no coercion, for pydantic-core's strict mode. It runs no user code.

    It may say no in vain, and then the value is walked in Python.
    """
    from pydantic_core import SchemaError, SchemaValidator, core_schema

    definitions: dict[Slot, Any] = {}
    open_slots: set[Slot] = set()
    recursive: set[Slot] = set()

    def of_slot(slot: Slot) -> Any:
        if slot in open_slots:
            recursive.add(slot)
        elif slot not in definitions:
            open_slots.add(slot)
            definitions[slot] = _any_of([each for shape in slot.shapes for each in of_shape(shape)])
            open_slots.remove(slot)
        return (
            core_schema.definition_reference_schema(str(id(slot))) if slot in recursive else definitions[slot]
        )

    def of_shape(shape: Shape) -> list[Any]:
        if not shape.parts:
            return [core_schema.any_schema()]
        if shape.constants is not None:
            return [core_schema.literal_schema(shape.constants)]
        choices = [_scalar(kind, shape) for name, kind in _SCALARS.items() if name in shape.types]
        if "array" in shape.types and not shape.leading:
            choices.append(core_schema.list_schema(of_slot(shape.item(0))))
        if "object" in shape.types and not shape.properties and not shape.keys_by_spelling:
            choices.append(core_schema.dict_schema(values_schema=of_slot(shape.member(""))))
        elif "object" in shape.types:
            fields = {
                key: core_schema.typed_dict_field(of_slot(slot), required=key in shape.required)
                for key, slot in shape.properties.items()
            }
            choices.append(core_schema.typed_dict_schema(fields, extra_behavior="forbid"))
        return choices

    try:
        schema = of_slot(root)
        referred: list[Any] = [{**definitions[slot], "ref": str(id(slot))} for slot in recursive]
        return SchemaValidator(core_schema.definitions_schema(schema, referred))
    except (SchemaError, RecursionError):  # such as a pattern that only Python's engine reads
        return SchemaValidator(core_schema.callable_schema())  # which no JSON is


def _scalar(kind: str, shape: Shape) -> Any:
    bounds = STRING_BOUNDS.items() if kind == "str" else ()
    return {
        "type": kind,
        **{name: part[word] for name, word in bounds for part in shape.parts if word in part},
    }


def _any_of(choices: list[Any]) -> Any:
    kinds = {each["type"] for each in choices}
    if "float" in kinds:
        choices = [each for each in choices if each["type"] != "int"]
    if "none" in kinds and len(kinds) > 1:
        return {"type": "nullable", "schema": _any_of([each for each in choices if each["type"] != "none"])}
    return choices[0] if len(choices) == 1 else {"type": "union", "choices": choices, "mode": "left_to_right"}
