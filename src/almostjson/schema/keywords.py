"""What the keywords of one plain JSON Schema mean, as far as coercion needs to know."""

from __future__ import annotations

import json
import operator
import re
from collections.abc import Callable
from typing import Any

Keywords = dict[str, Any]
Bound = Callable[[Any, Any], bool]

TYPE_OF: dict[type, str] = {
    dict: "object",
    list: "array",
    str: "string",
    int: "integer",
    float: "number",
    bool: "boolean",
    type(None): "null",
}
ALL_TYPES = frozenset(TYPE_OF.values())
CONTAINERS = frozenset({"object", "array"})
OF_ENTRIES = frozenset(
    "additionalProperties items patternProperties prefixItems properties propertyNames required".split()
)

# Keywords of our own, for what pydantic knows and JSON Schema cannot say.
FIELD_OF = "x-almostjson-field"  # {key: its field's name}; any one key of a field meets `required`
PREPARED = "x-almostjson-prepared"  # a user's validator sees the value first, and may accept anything


def matches(text: str, pattern: str) -> bool:
    try:
        return re.search(pattern, text) is not None
    except re.error:  # pydantic's expressions are Rust's
        return True


_NUMBER_BOUNDS: dict[str, Bound] = {
    "minimum": operator.ge,
    "maximum": operator.le,
    "exclusiveMinimum": operator.gt,
    "exclusiveMaximum": operator.lt,
}
_BOUNDS: dict[type, dict[str, Bound]] = {
    int: _NUMBER_BOUNDS,
    float: _NUMBER_BOUNDS,
    str: {
        "minLength": lambda text, least: len(text) >= least,
        "maxLength": lambda text, most: len(text) <= most,
        "pattern": matches,
    },
    list: {
        "minItems": lambda items, least: len(items) >= least,
        "maxItems": lambda items, most: len(items) <= most,
    },
}


def bounds_of(parts: list[Keywords], kind: type) -> list[tuple[Bound, Any]]:
    return [
        (holds, part[keyword])
        for keyword, holds in _BOUNDS.get(kind, {}).items()
        for part in parts
        if type(part.get(keyword)) in (int, float, str)  # draft 4 has `exclusiveMinimum: true`
    ]


def same(one: Any, other: Any) -> bool:
    """Equal as JSON, where true is not 1."""
    if one != other:
        return False
    if isinstance(one, dict):
        return all(same(one[key], other[key]) for key in one)
    if isinstance(one, list):
        return all(map(same, one, other))
    return isinstance(one, bool) == isinstance(other, bool)


def shown(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _listed(part: Keywords) -> list[Any] | None:
    return [part["const"]] if "const" in part else part.get("enum")


def constants_of(parts: list[Keywords]) -> list[Any] | None:
    lists = [listed for part in parts if (listed := _listed(part)) is not None]
    return [each for each in lists[0] if all(each in other for other in lists[1:])] if lists else None


def types_of(part: Keywords) -> set[str]:
    declared = part.get("type", ALL_TYPES)
    names = [declared] if isinstance(declared, str) else declared
    if not all(isinstance(name, str) and name in ALL_TYPES for name in names):  # as in draft 3
        names = ALL_TYPES
    listed = _listed(part)
    return _with_integers(names) & _with_integers(
        ALL_TYPES if listed is None else [TYPE_OF[type(each)] for each in listed]
    )


def _with_integers(names: Any) -> set[str]:
    return {*names, "integer"} if "number" in names else set(names)


def _declared_for(part: Keywords, key: str) -> list[Any]:
    schemas = [each for pattern, each in part.get("patternProperties", {}).items() if matches(key, pattern)]
    return [*schemas, part["properties"][key]] if key in part.get("properties", ()) else schemas


def member_schemas(part: Keywords, key: str) -> list[Any]:
    return _declared_for(part, key) or [part.get("additionalProperties", True)]


def forbids_unevaluated(parts: list[Keywords], key: str) -> bool:
    """Only where no other branch or condition could be the one that evaluates the key."""
    may_evaluate = ("anyOf", "if", "dependentSchemas", "additionalProperties")
    return any(part.get("unevaluatedProperties") is False for part in parts) and not any(
        _declared_for(part, key) or not part.keys().isdisjoint(may_evaluate) for part in parts
    )


def leading_items(part: Keywords) -> list[Any]:
    leading = part.get("prefixItems", part.get("items"))
    return leading if isinstance(leading, list) else []


def item_schema(part: Keywords, index: int) -> Any:
    leading, items = leading_items(part), part.get("items", True)
    if index < len(leading):
        return leading[index]
    return part.get("additionalItems", True) if isinstance(items, list) else items
