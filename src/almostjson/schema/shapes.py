"""What a JSON Schema wants at each place, with references followed and unions spread out.

Shapes steer coercion and do not validate: a keyword that is not known here accepts everything.
"""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import islice, product
from typing import Any
from urllib.parse import unquote

Keywords = dict[str, Any]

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

# Keywords of our own, for what pydantic knows and JSON Schema cannot say.
FIELD_OF = "x-almostjson-field"  # {key: its field's name}; one key of a field is enough for `required`
PREPARED = "x-almostjson-prepared"  # a user's validator sees the value first, and may accept anything

_MOST_SHAPES = 1024  # `allOf` multiplies unions


def _matches(text: str, pattern: str) -> bool:
    try:
        return re.search(pattern, text) is not None
    except re.error:  # pydantic's expressions are Rust's
        return True


Bound = Callable[[Any, Any], bool]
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
        "pattern": _matches,
    },
    list: {
        "minItems": lambda items, least: len(items) >= least,
        "maxItems": lambda items, most: len(items) <= most,
    },
}


class Document:
    """A whole schema. It gives one slot for each set of subschemas, so recursion ends."""

    def __init__(self, schema: Keywords | bool, *, references_stand_alone: bool = False) -> None:
        self._schema = schema
        self._references_stand_alone = references_stand_alone  # as up to draft 7
        self._slots: dict[frozenset[int], Slot] = {}
        self.root = self.slot([schema])

    def slot(self, schemas: Iterable[Any]) -> Slot:
        distinct = {id(schema): schema for schema in schemas}
        return self._slots.setdefault(frozenset(distinct), Slot(self, list(distinct.values())))

    def spread(self, schemas: Iterable[Any], within: frozenset[int] = frozenset()) -> list[list[Keywords]]:
        """The ways to satisfy all of these schemas, each as the plain schemas that then apply."""
        return _combined(self._ways(schema, within) for schema in schemas)

    def _ways(self, schema: Any, within: frozenset[int]) -> list[list[Keywords]]:
        if not isinstance(schema, dict) or id(schema) in within:
            return [] if schema is False else [[]]
        within |= {id(schema)}
        referred = [self._resolved(schema["$ref"])] if "$ref" in schema else []
        if referred and self._references_stand_alone:
            return self.spread(referred, within)
        unions = [
            [way for branch in schema[keyword] for way in self._ways(branch, within)]
            for keyword in ("anyOf", "oneOf")
            if keyword in schema
        ]
        return _combined([[[schema]], self.spread([*referred, *schema.get("allOf", ())], within), *unions])

    def _resolved(self, reference: str) -> Any:
        base, _, fragment = unquote(reference).partition("#")
        if fragment and not fragment.startswith("/"):
            return self._named.get(f"#{fragment}", True)
        schema: Any = self._named.get(base, True) if base else self._schema
        try:
            for step in fragment.split("/")[1:]:
                key = step.replace("~1", "/").replace("~0", "~")
                schema = schema[int(key) if isinstance(schema, list) else key]
        except (LookupError, TypeError, ValueError):
            return True  # the validator reports it
        return schema

    @cached_property
    def _named(self) -> dict[str, Any]:
        return {
            f"{prefix}{schema[keyword]}": schema
            for schema in objects_in(self._schema)
            for keyword, prefix in (("$id", ""), ("$anchor", "#"))
            if keyword in schema
        }


def objects_in(value: Any) -> Iterator[Keywords]:
    if isinstance(value, dict):
        yield value
    if isinstance(value, (dict, list)):
        for entry in value.values() if isinstance(value, dict) else value:
            yield from objects_in(entry)


def _combined(factors: Iterable[list[list[Keywords]]]) -> list[list[Keywords]]:
    return [[part for way in ways for part in way] for ways in islice(product(*factors), _MOST_SHAPES)]


class Slot:
    """One place in a value. It takes any of its shapes; with none, it is forbidden."""

    def __init__(self, document: Document, schemas: list[Any]) -> None:
        self._document = document
        self._schemas = schemas

    @cached_property
    def shapes(self) -> list[Shape]:
        shapes = (Shape(self._document, parts) for parts in self._document.spread(self._schemas))
        return [shape for shape in shapes if shape.types]

    @cached_property
    def types(self) -> frozenset[str]:
        return frozenset().union(*(shape.types for shape in self.shapes))

    @cached_property
    def properties(self) -> dict[str, frozenset[str]]:
        """The declared members in their order, each with the types that it may have."""
        found: dict[str, frozenset[str]] = {}
        for shape in self.shapes:
            for key, slot in shape.properties.items():
                found[key] = found.get(key, frozenset()) | slot.types
        return found


class Shape:
    """One branch of a union: plain schemas that all apply."""

    def __init__(self, document: Document, parts: list[Keywords]) -> None:
        self._document = document
        self._parts = parts
        self.types = ALL_TYPES.intersection(*map(_types_of, parts))
        self.properties = {key: self._member(key) for keys in self._each("properties") for key in keys}

    def _each(self, keyword: str) -> list[Any]:
        return [part[keyword] for part in self._parts if keyword in part]

    def _member(self, key: str) -> Slot:
        return self._document.slot(schema for part in self._parts for schema in _member_schemas(part, key))


def _types_of(part: Keywords) -> frozenset[str]:
    declared = part.get("type", ALL_TYPES)
    types = {declared} if isinstance(declared, str) else {name for name in declared if isinstance(name, str)}
    return frozenset(types | {"integer"} if "number" in types else types)


def _member_schemas(part: Keywords, key: str) -> list[Any]:
    schemas = [each for pattern, each in part.get("patternProperties", {}).items() if _matches(key, pattern)]
    if key in part.get("properties", ()):
        schemas.append(part["properties"][key])
    return schemas or [part.get("additionalProperties", True)]
