"""A test, run by pydantic-core, that a value needs no coercion. It runs none of the user's code."""

from __future__ import annotations

from typing import Any

from pydantic_core import SchemaError, SchemaValidator, core_schema

from almostjson.schema.shapes import Shape, Slot

_SCALARS = {"string": "str", "number": "float", "integer": "int", "boolean": "bool", "null": "none"}
_STRING_BOUNDS = {"minLength": "min_length", "maxLength": "max_length", "pattern": "pattern"}


def exact_validator(root: Slot) -> SchemaValidator:
    """For strict mode. It may say no in vain, and then the value is walked in Python."""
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
    bounds = _STRING_BOUNDS.items() if kind == "str" else ()
    return {
        "type": kind,
        **{name: part[word] for word, name in bounds for part in shape.parts if word in part},
    }


def _any_of(choices: list[Any]) -> Any:
    kinds = {each["type"] for each in choices}
    if "float" in kinds:
        choices = [each for each in choices if each["type"] != "int"]
    if "none" in kinds and len(kinds) > 1:
        return core_schema.nullable_schema(_any_of([each for each in choices if each["type"] != "none"]))
    return choices[0] if len(choices) == 1 else core_schema.union_schema(choices, mode="left_to_right")
