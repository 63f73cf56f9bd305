"""A model that was shown a schema may send it back in place of an answer."""

from __future__ import annotations

from typing import Any

from almostjson.schema.keywords import ALL_TYPES
from almostjson.schema.shapes import Slot
from almostjson.schema.violations import Violation

ECHO = Violation((), "this repeats the schema; give the value that it describes")

_STRUCTURAL = frozenset("$defs $ref $schema allOf anyOf definitions items oneOf properties type".split())
_KEYWORDS = _STRUCTURAL | frozenset(
    "$comment $id additionalProperties const default description discriminator enum examples "
    "exclusiveMaximum exclusiveMinimum format maxItems maxLength maximum minItems minLength minimum "
    "multipleOf nullable pattern patternProperties prefixItems required title uniqueItems".split()
)


def echoes_answer(value: Any, root: Slot) -> bool:
    """Whether a whole answer is the schema, or the schema's table of properties."""
    if not (isinstance(value, dict) and value):
        return False
    if not _STRUCTURAL.isdisjoint(value) and echoes(value, root):
        return True
    for key, entry in value.items():
        if not (isinstance(entry, dict) and key in root.properties and echoes(entry, root.at(key))):
            return False
    return True


def echoes(value: dict[str, Any], slot: Slot) -> bool:
    """Whether the object describes the value that the slot wants."""
    if "object" not in slot.types:
        return _names_type(value, slot) or _quotes_schema(value, slot)
    if not _KEYWORDS.issuperset(value) or any(
        shape.is_map and "object" in shape.types for shape in slot.shapes
    ):
        return False  # a map may well hold a schema
    if _STRUCTURAL.isdisjoint(value.keys() - slot.properties.keys()):
        return False
    if isinstance(members := value.get("properties"), dict):
        return all(map(_is_schema, members.values()))  # otherwise it is filled in, and a wrapper
    return _names_type(value, slot) or _quotes_schema(value, slot)


def is_filled_in(value: dict[str, Any]) -> bool:
    """Whether an answer may stand in `properties`, with the schema's other keywords left around it."""
    return "properties" in value and _KEYWORDS.issuperset(value) and value.get("type", "object") == "object"


def _is_schema(value: Any) -> bool:
    if not (isinstance(value, dict) and _KEYWORDS.issuperset(value)):
        return False
    if "type" in value:
        return bool(_type_names(value))
    return not value or "enum" in value or "const" in value or not _STRUCTURAL.isdisjoint(value)


def _type_names(value: dict[str, Any]) -> list[str]:
    names: list[Any] = value["type"] if isinstance(value.get("type"), list) else [value.get("type")]
    return names if all(isinstance(name, str) and name in ALL_TYPES for name in names) else []


def _names_type(value: dict[str, Any], slot: Slot) -> bool:
    return not slot.types.isdisjoint(_type_names(value))


def _quotes_schema(value: dict[str, Any], slot: Slot) -> bool:
    if not (value and _KEYWORDS.issuperset(value)):
        return False
    return not value.keys().isdisjoint(("$ref", "anyOf", "oneOf", "allOf", "enum")) or any(
        value.items() <= part.items() for shape in slot.shapes for part in shape.parts
    )
