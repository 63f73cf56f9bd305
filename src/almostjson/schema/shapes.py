"""What a JSON Schema wants at each place, with references followed and unions spread out.

Shapes steer coercion and do not validate: a keyword that is not known here accepts everything.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice, product
from typing import Any
from urllib.parse import unquote

from almostjson.schema import keywords
from almostjson.schema.keywords import ALL_TYPES, FIELD_OF, PREPARED, TYPE_OF, Keywords
from almostjson.schema.words import spelling_of

_MOST_SHAPES = 1024  # `allOf` multiplies unions


class Document:
    """A whole schema. It gives one slot for each set of subschemas, so recursion ends."""

    def __init__(self, schema: Keywords | bool, *, references_stand_alone: bool = False) -> None:
        self._schema = schema
        self._references_stand_alone = references_stand_alone  # as up to draft 7
        self._slots: dict[frozenset[frozenset[int]], Slot] = {}
        self.root = self.slot([schema])

    def slot(self, *choices: list[Any]) -> Slot:
        """The place that takes what satisfies all the schemas of any one choice."""
        distinct = {frozenset(map(id, schemas)): schemas for schemas in choices}
        key = frozenset(distinct)
        return self._slots.get(key) or self._slots.setdefault(key, Slot(self, list(distinct.values())))

    def spread(self, schemas: Iterable[Any], within: frozenset[int] = frozenset()) -> list[list[Keywords]]:
        """The ways to satisfy all of these schemas, each as the plain schemas that then apply."""
        return _combined(self._ways(schema, within) for schema in schemas)

    def _ways(self, schema: Any, within: frozenset[int]) -> list[list[Keywords]]:
        if not (isinstance(schema, dict) and schema) or id(schema) in within:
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
    combinations = islice(product(*factors), _MOST_SHAPES)
    return [list({id(part): part for way in ways for part in way}.values()) for ways in combinations]


class Slot:
    """One place in a value. It takes any of its shapes; with none, it is forbidden."""

    def __init__(self, document: Document, choices: list[list[Any]]) -> None:
        self._document = document
        self._choices = choices
        self._inner: dict[str | int, Slot] = {}

    @cached_property
    def shapes(self) -> list[Shape]:
        ways = (parts for schemas in self._choices for parts in self._document.spread(schemas))
        return [shape for parts in ways if (shape := Shape(self._document, parts)).types]

    @cached_property
    def types(self) -> frozenset[str]:
        return frozenset().union(*(shape.types for shape in self.shapes))

    @cached_property
    def free(self) -> frozenset[type]:
        """The Python types of which any value will do."""
        return frozenset(kind for kind in TYPE_OF if any(shape.takes_any(kind) for shape in self.shapes))

    @cached_property
    def is_tag(self) -> bool:
        """Whether it takes one value only, as the member does that tells a union's branches apart."""
        return len(self.shapes) == 1 and len(self.shapes[0].constants or ()) == 1

    @cached_property
    def properties(self) -> dict[str, frozenset[str]]:
        """The declared members in their order, each with the types that it may have."""
        found: dict[str, frozenset[str]] = {}
        for shape in self.shapes:
            for key, slot in shape.properties.items():
                found[key] = found.get(key, frozenset()) | slot.types
        return found

    @cached_property
    def spellings(self) -> frozenset[str]:
        return frozenset(spelling for shape in self.shapes for spelling in shape.keys_by_spelling)

    def knows(self, key: str) -> bool:
        """Whether the key is declared, in this spelling or another."""
        return spelling_of(key) in self.spellings

    @cached_property
    def describes_entries(self) -> bool:
        return any(not keywords.OF_ENTRIES.isdisjoint(part) for shape in self.shapes for part in shape.parts)

    def at(self, step: str | int) -> Slot:
        """The place one step further in, on any branch."""
        if known := self._inner.get(step):
            return known
        if isinstance(step, str):
            inner = [shape.member(step) for shape in self.shapes if "object" in shape.types]
        else:
            inner = [shape.item(step) for shape in self.shapes if "array" in shape.types]
        slot = self._document.slot(*(schemas for slot in inner for schemas in slot._choices))
        if step in self.properties or step in range(self.leading + 1):
            self._inner[step] = slot
        return slot

    @cached_property
    def leading(self) -> int:
        """How many items have a place of their own, as in a tuple."""
        return max((shape.leading for shape in self.shapes), default=0)


class Shape:
    """One branch of a union: plain schemas that all apply."""

    def __init__(self, document: Document, parts: list[Keywords]) -> None:
        self._document = document
        self.parts = parts
        self.constants = keywords.constants_of(parts)
        self.types = ALL_TYPES.intersection(*map(keywords.types_of, parts))
        self.required = [key for keys in self._each("required") if isinstance(keys, list) for key in keys]
        declared = [key for keys in (*self._each("properties"), self.required) for key in keys]
        self.properties = {key: self._member(key) for key in declared}
        self.field_of: dict[str, str] = {key: key for key in declared}
        for fields in self._each(FIELD_OF):
            self.field_of.update(fields)
        self.is_map = not declared or any(
            isinstance(each, dict) for each in self._each("additionalProperties")
        )
        self.prepared = any(self._each(PREPARED))
        self._bounds = {kind: keywords.bounds_of(parts, kind) for kind in TYPE_OF}
        self.leading = max(map(len, map(keywords.leading_items, parts)), default=0)

    def _each(self, keyword: str) -> list[Any]:
        return [part[keyword] for part in self.parts if keyword in part]

    def takes_kind_of(self, value: Any) -> bool:
        whole = type(value) is float and value.is_integer()
        return TYPE_OF[int if whole else type(value)] in self.types

    def takes_any(self, kind: type) -> bool:
        unbounded = TYPE_OF[kind] in self.types and self.constants is None and not self._bounds[kind]
        return unbounded and not (kind in (dict, list) and self.parts)

    def allows(self, value: Any) -> bool:
        """For a value of the right kind, and with no regard to its entries."""
        if self.constants is not None and not any(keywords.same(value, each) for each in self.constants):
            return False
        return all(holds(value, limit) for holds, limit in self._bounds[type(value)])

    def member(self, key: str) -> Slot:
        return self.properties.get(key) or self._member(key)

    def _member(self, key: str) -> Slot:
        schemas = [schema for part in self.parts for schema in keywords.member_schemas(part, key)]
        if all(schema is True for schema in schemas) and keywords.forbids_unevaluated(self.parts, key):
            schemas = [False]
        return self._document.slot(schemas)

    def has_pattern_for(self, key: str) -> bool:
        return any(
            keywords.matches(key, pattern) for each in self._each("patternProperties") for pattern in each
        )

    def item(self, index: int) -> Slot:
        return self._items[min(index, self.leading)]

    @cached_property
    def _items(self) -> list[Slot]:
        return [
            self._document.slot([keywords.item_schema(part, index) for part in self.parts])
            for index in range(self.leading + 1)
        ]

    @cached_property
    def keys_by_spelling(self) -> dict[str, list[str]]:
        """The keys that a key in another spelling may stand for: one for each field."""
        names = self._document.slot(self._each("propertyNames"))
        listed = [key for shape in names.shapes for key in shape.constants or () if isinstance(key, str)]
        found: dict[str, dict[str, str]] = {}
        for key in (*self.properties, *listed):
            field = self.field_of.get(key, key)
            for name in (key, field):
                found.setdefault(spelling_of(name), {}).setdefault(field, key)
        return {spelling: list(keys.values()) for spelling, keys in found.items()}

    @cached_property
    def constants_by_spelling(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for constant in dict.fromkeys(each for each in self.constants or () if isinstance(each, str)):
            found.setdefault(spelling_of(constant), []).append(constant)
        return found

    def is_called(self, name: str) -> bool:
        return any(spelling_of(str(title)) == spelling_of(name) for title in self._each("title"))
