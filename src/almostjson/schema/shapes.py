"""What a JSON Schema wants at each place, with references followed and unions spread out.

Shapes steer coercion and do not validate: a keyword that is not known here accepts everything.
"""

from __future__ import annotations

import json
import operator
import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import islice, product
from typing import Any

from almostjson.caching import cached_property
from almostjson.extras import require
from almostjson.schema.words import spelling_of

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
_OF_MEMBERS = frozenset("additionalProperties patternProperties properties propertyNames required".split())
_OF_ITEMS = frozenset({"items", "prefixItems"})
_MOST_SHAPES = 1024  # `allOf` multiplies unions

# Keywords of our own, for what pydantic knows and JSON Schema cannot say.
FIELD_OF = "x-almostjson-field"  # {key: its field's name}; any one key of a field meets `required`
PREPARED = "x-almostjson-prepared"  # a user's validator sees the value first, and may accept anything
KEEPS_EXTRAS = "x-almostjson-extras"  # an unknown key is data, and no slip
BUILDERS = "x-almostjson-builders"  # functions, inmost first, that give the Python type without user code


@lru_cache(maxsize=512)
def compiled(pattern: str) -> re.Pattern[str]:
    r"""Raises ValueError. Schemas use JavaScript's or Rust's syntax, of which `re` lacks `\p{L}` and more."""
    try:
        return re.compile(pattern)
    except (re.error, OverflowError):
        regex = require("regex", "schema")
    try:
        return regex.compile(pattern)  # type: ignore[no-any-return]
    except regex.error as error:
        raise ValueError(f"{pattern!r} is not a regular expression: {error}") from None


def _matches(text: str, pattern: str) -> bool:
    try:
        return compiled(pattern).search(text) is not None
    except (ValueError, ImportError):  # pydantic, which has an engine of its own, will tell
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
        "pattern": _matches,
    },
    list: {
        "minItems": lambda items, least: len(items) >= least,
        "maxItems": lambda items, most: len(items) <= most,
    },
}


def _bounds_of(parts: list[Keywords], kind: type) -> list[tuple[Bound, Any]]:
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


def _constants_of(parts: list[Keywords]) -> list[Any] | None:
    lists = [listed for part in parts if (listed := _listed(part)) is not None]
    return [each for each in lists[0] if all(each in other for other in lists[1:])] if lists else None


def _types_of(part: Keywords) -> set[str]:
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
    schemas = [each for pattern, each in part.get("patternProperties", {}).items() if _matches(key, pattern)]
    return [*schemas, part["properties"][key]] if key in part.get("properties", ()) else schemas


def _member_schemas(part: Keywords, key: str) -> list[Any]:
    return _declared_for(part, key) or [part.get("additionalProperties", True)]


def _forbids_unevaluated(parts: list[Keywords], key: str) -> bool:
    """Only where no other branch or condition could be the one that evaluates the key."""
    may_evaluate = ("anyOf", "if", "dependentSchemas", "additionalProperties")
    return any(part.get("unevaluatedProperties") is False for part in parts) and not any(
        _declared_for(part, key) or not part.keys().isdisjoint(may_evaluate) for part in parts
    )


def _leading_items(part: Keywords) -> list[Any]:
    leading = part.get("prefixItems", part.get("items"))
    return leading if isinstance(leading, list) else []


def _item_schema(part: Keywords, index: int) -> Any:
    leading, items = _leading_items(part), part.get("items", True)
    if index < len(leading):
        return leading[index]
    return part.get("additionalItems", True) if isinstance(items, list) else items


class SlotTable:
    """A whole schema. It gives one slot for each set of subschemas, so recursion ends."""

    def __init__(
        self,
        schema: Keywords | bool,
        target_of: Callable[[Keywords], Any],
        *,
        references_stand_alone: bool = False,
    ) -> None:
        self._target_of = target_of  # what a schema's `$ref` leads to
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
        if schema.get("not") == {}:
            return []
        within |= {id(schema)}
        referred = [self._target_of(schema)] if "$ref" in schema else []
        if referred and self._references_stand_alone:
            return self.spread(referred, within)
        unions = [
            [way for branch in schema[keyword] for way in self._ways(branch, within)]
            for keyword in ("anyOf", "oneOf")
            if keyword in schema
        ]
        return _combined([[[schema]], self.spread([*referred, *schema.get("allOf", ())], within), *unions])


def _combined(factors: Iterable[list[list[Keywords]]]) -> list[list[Keywords]]:
    combinations = islice(product(*factors), _MOST_SHAPES)
    return [list({id(part): part for way in ways for part in way}.values()) for ways in combinations]


class Slot:
    """One place in a value. It takes any of its shapes; with none, it is forbidden."""

    def __init__(self, table: SlotTable, choices: list[list[Any]]) -> None:
        self._table = table
        self._choices = choices
        self._inner: dict[str | int, Slot] = {}

    @cached_property
    def shapes(self) -> list[Shape]:
        ways = (parts for schemas in self._choices for parts in self._table.spread(schemas))
        return [shape for parts in ways if (shape := Shape(self._table, parts)).types]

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
    def declared(self) -> frozenset[str]:
        """The keys of `properties`, which are found without working out what each member takes."""
        return frozenset(key for shape in self.shapes for key in shape.properties)

    @cached_property
    def spellings(self) -> frozenset[str]:
        return frozenset(spelling for shape in self.shapes for spelling in shape.keys_by_spelling)

    def knows(self, key: str) -> bool:
        """Whether the key is declared, in this spelling or another."""
        return spelling_of(key) in self.spellings

    @cached_property
    def describes_entries(self) -> bool:
        return any(shape.described for shape in self.shapes)

    def at(self, step: str | int) -> Slot:
        """The place one step further in, on any branch."""
        if known := self._inner.get(step):
            return known
        if isinstance(step, str):
            inner = [shape.member(step) for shape in self.shapes if "object" in shape.types]
        else:
            inner = [shape.item(step) for shape in self.shapes if "array" in shape.types]
        slot = self._table.slot(*(schemas for slot in inner for schemas in slot._choices))
        if step in self.declared or step in range(self.leading + 1):
            self._inner[step] = slot
        return slot

    @cached_property
    def leading(self) -> int:
        """How many items have a place of their own, as in a tuple."""
        return max((shape.leading for shape in self.shapes), default=0)


class Shape:
    """One branch of a union: plain schemas that all apply."""

    def __init__(self, table: SlotTable, parts: list[Keywords]) -> None:
        self._table = table
        self.parts = parts
        self.constants = _constants_of(parts)
        self.types = ALL_TYPES.intersection(*map(_types_of, parts))
        self.required = [key for keys in self.each("required") if isinstance(keys, list) for key in keys]
        declared = [key for keys in (*self.each("properties"), self.required) for key in keys]
        self.properties = {key: self._member(key) for key in declared}
        self.field_of: dict[str, str] = {key: key for key in declared}
        for fields in self.each(FIELD_OF):
            self.field_of.update(fields)
        self.is_map = not declared or any(
            isinstance(each, dict) for each in self.each("additionalProperties")
        )
        self.prepared = any(self.each(PREPARED))
        self.keeps_extras = any(self.each(KEEPS_EXTRAS))
        self.described = {  # the containers whose entries it says something about
            kind
            for kind, words in (("object", _OF_MEMBERS), ("array", _OF_ITEMS))
            if not all(map(words.isdisjoint, parts))
        }
        self.leading = max(map(len, map(_leading_items, parts)), default=0)

    @cached_property
    def _bounds(self) -> dict[type, list[tuple[Bound, Any]]]:
        return {kind: _bounds_of(self.parts, kind) for kind in TYPE_OF}

    def each(self, keyword: str) -> list[Any]:
        """Its value in each part that has it."""
        return [part[keyword] for part in self.parts if keyword in part]

    def takes_kind_of(self, value: Any) -> bool:
        whole = type(value) is float and value.is_integer()
        return TYPE_OF[int if whole else type(value)] in self.types

    def asks_for_kind_of(self, value: Any) -> bool:
        """A schema with no `type` takes any kind, but that is no reason to turn a value into another."""
        return (
            TYPE_OF[type(value)] in self.described if self.types == ALL_TYPES else self.takes_kind_of(value)
        )

    def takes_any(self, kind: type) -> bool:
        unbounded = TYPE_OF[kind] in self.types and self.constants is None and not self._bounds[kind]
        return unbounded and not (kind in (dict, list) and self.parts)

    def allows(self, value: Any) -> bool:
        """For a value of the right kind, and with no regard to its entries."""
        if self.constants is not None and not any(same(value, each) for each in self.constants):
            return False
        return all(holds(value, limit) for holds, limit in self._bounds[type(value)])

    def member(self, key: str) -> Slot:
        return self.properties.get(key) or self._member(key)

    def _member(self, key: str) -> Slot:
        schemas = [schema for part in self.parts for schema in _member_schemas(part, key)]
        if all(schema is True for schema in schemas) and _forbids_unevaluated(self.parts, key):
            schemas = [False]
        return self._table.slot(schemas)

    def has_pattern_for(self, key: str) -> bool:
        return any(_matches(key, pattern) for each in self.each("patternProperties") for pattern in each)

    def item(self, index: int) -> Slot:
        return self._items[min(index, self.leading)]

    @cached_property
    def _items(self) -> list[Slot]:
        return [
            self._table.slot([_item_schema(part, index) for part in self.parts])
            for index in range(self.leading + 1)
        ]

    @cached_property
    def keys_by_spelling(self) -> dict[str, list[str]]:
        """The keys that a key in another spelling may stand for: one for each field."""
        names = self._table.slot(self.each("propertyNames"))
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

    def requires(self, key: str) -> bool:
        """This key, or another for the same field."""
        return any(self.field_of[required] == self.field_of.get(key) for required in self.required)

    def is_called(self, name: str) -> bool:
        return any(spelling_of(str(title)) == spelling_of(name) for title in self.each("title"))
