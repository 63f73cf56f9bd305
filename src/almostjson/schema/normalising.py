"""Checks a JSON Schema, and respells in the standard's words what people write for OpenAPI, Gemini or Python.

Checking a whole schema against the metaschema takes several times as long as reading a tool call, so the
structure and the common keywords are checked here, and only the others by jsonschema.
"""

from __future__ import annotations

import json
import re
from contextlib import suppress
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter
from typing import Any

from almostjson.errors import InvalidSchemaError
from almostjson.extras import require
from almostjson.retry import clip
from almostjson.schema.shapes import ALL_TYPES, Keywords, compiled
from almostjson.schema.words import TYPE_ALIASES
from almostjson.text.positions import Path

_HOLD_ONE = frozenset(
    "additionalItems additionalProperties contains else if items not propertyNames then unevaluatedItems "
    "unevaluatedProperties".split()
)
_HOLD_A_LIST = frozenset("allOf anyOf items oneOf prefixItems".split())
_HOLD_A_MAP = frozenset(
    "$defs definitions dependencies dependentSchemas patternProperties properties".split()
)
_OF_ENTRIES = ("items", "patternProperties", "prefixItems", "properties")
_REFERENCES = ("$ref", "$dynamicRef", "$recursiveRef")
_OF_THE_SAME_VALUE = ("allOf", "anyOf", "else", "if", "not", "oneOf", "then")
_MAY_REFUSE_NULL = ("type", "enum", "const", *_REFERENCES, *_OF_THE_SAME_VALUE)
_READ_BY_OTHERS = frozenset("$anchor $dynamicAnchor $id maxContains minContains".split())
_ANY_TYPE = ("any", "type_unspecified")
_FLAGGED = "x-almostjson-required"
# Gemini's SDK writes keywords in snake case, and its REST API writes counts as strings.
_COUNTS = frozenset(end + what for end in ("min", "max") for what in ("Items", "Length", "Properties"))
_SNAKE_CASE = {
    re.sub("[A-Z]", r"_\g<0>", word).lower(): word for word in (*_COUNTS, "anyOf", "additionalProperties")
}


class NormalisedSchema:
    """Changes the schema that it is given. Raises InvalidSchemaError, with its path as written."""

    def __init__(self, schema: Any) -> None:
        self._jsonschema = require("jsonschema", "schema")
        self._paths: dict[int, Path] = {}  # by the id of each subschema
        self._has_references = False
        self._targets: dict[int, Any] = {}
        self._dangling: dict[str, Path] = {}
        self.draft = self._draft_of(schema, (), self._jsonschema.Draft202012Validator)
        self._is_draft_3 = self.draft is self._jsonschema.Draft3Validator  # whose structure is another
        if self._is_draft_3:
            _check(self.draft, json.dumps(schema), ())
        self._visit(schema, ())
        if self._has_references or self._is_draft_3:
            self._follow_references(schema)

    def target_of(self, schema: Keywords) -> Any:
        return self._targets.get(id(schema), True)

    def dangling(self, reference: str) -> InvalidSchemaError:
        """Such a reference is a mistake only once a value needs it."""
        written = next((each for each in self._dangling if each.endswith(reference)), reference)
        message = f"the $ref {written!r} is not in the schema, and is never fetched"
        return InvalidSchemaError(message, self._dangling.get(written, ()))

    def _draft_of(self, schema: Any, path: Path, default: Any) -> Any:
        if not (isinstance(schema, dict) and "$schema" in schema):
            return default
        _expect(isinstance(schema["$schema"], str), "a string", schema["$schema"], (*path, "$schema"))
        return self._jsonschema.validators.validator_for(schema, default=default)

    def _visit(self, schema: Any, path: Path) -> None:
        if isinstance(schema, bool):
            return
        _expect(isinstance(schema, dict), 'a schema, such as {"type": "string"}', schema, path)
        self._paths[id(schema)] = path
        if "$schema" in schema and self._draft_of(schema, path, self.draft) is self.draft:
            del schema["$schema"]  # or jsonschema would leave our class for its own here
        if self._is_draft_3:
            return
        for written, value in list(schema.items()):
            if written == "ref" and isinstance(value, str) and value.startswith("#/"):  # as Gemini has it
                keyword = "$ref"
            else:
                keyword = _SNAKE_CASE.get(written, written)
            if value is None and keyword not in ("const", "default"):  # as serialisers write a missing field
                del schema[written]
            elif keyword == written or keyword not in schema:
                del schema[written]
                schema[keyword] = self._checked(keyword, value, (*path, written))
        self._respell(schema, path)

    def _checked(self, keyword: str, value: Any, path: Path) -> Any:
        """The keyword's value, in the standard's spelling."""
        if keyword == "type":
            return _types(value, path)
        if keyword in _HOLD_A_MAP:
            value = value or {}
            _expect(isinstance(value, dict), "an object", value, path)
            for key, inner in value.items():
                if keyword == "patternProperties":
                    _check_pattern(key, (*path, key))
                if not (keyword == "dependencies" and isinstance(inner, list)):
                    value[key] = self._entry(keyword, inner, (*path, key))
        elif keyword in _HOLD_A_LIST and (isinstance(value, list) or keyword != "items"):
            is_list = isinstance(value, list) and (bool(value) or keyword in _OF_ENTRIES)
            _expect(is_list, "a list of schemas", value, path)
            return [self._entry(keyword, inner, (*path, at)) for at, inner in enumerate(value)]
        elif keyword in _HOLD_ONE:
            self._visit(value, path)
        elif keyword == "required":
            is_list = isinstance(value, list) and all(isinstance(key, str) for key in value)
            _expect(is_list or isinstance(value, bool), "a list of keys", value, path)
        elif keyword == "enum":
            _expect(isinstance(value, list), "a list", value, path)
        elif keyword == "pattern":
            _check_pattern(value, path)
        elif keyword in _REFERENCES:
            _expect(isinstance(value, str), "a string", value, path)
            self._has_references = True
        elif keyword in _COUNTS and isinstance(value, str) and value.isdecimal():
            return int(value)
        elif keyword.startswith("exclusive") and isinstance(value, bool):
            pass
        elif keyword != "const" and (keyword in self.draft.VALIDATORS or keyword in _READ_BY_OTHERS):
            _check(self.draft, json.dumps({keyword: value}), path[:-1])
        return value

    def _entry(self, keyword: str, schema: Any, path: Path) -> Any:
        if schema is False and keyword in _OF_ENTRIES:
            schema = {"not": {}}  # jsonschema does not say which entry met `false`
        self._visit(schema, path)
        return schema

    def _respell(self, schema: Keywords, path: Path) -> None:
        """What takes more than one keyword."""
        if schema.get("type") == []:
            del schema["type"]
        members = schema.get("properties", {})
        flagged = [key for key, each in members.items() if each is not True and each.pop(_FLAGGED, False)]
        if isinstance(schema.get("required"), bool):  # said of the member itself, as in draft 3
            schema[_FLAGGED] = schema.pop("required")
        if flagged:
            schema["required"] = [*schema.get("required", ()), *flagged]
        if schema.get("type") in ("integer", "number") and schema.get("enum"):  # Gemini's are all strings
            with suppress(TypeError, ValueError):
                schema["enum"] = list(map(json.loads, schema["enum"]))
        if "prefixItems" in self.draft.VALIDATORS and isinstance(schema.get("items"), list):
            schema.setdefault("prefixItems", schema["items"])
            schema["items"] = schema.pop("additionalItems", True)
        for flag, bound in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
            is_draft_4s = isinstance(schema.get(flag), bool) and flag in self.draft.VALIDATORS
            if is_draft_4s and schema.pop(flag) and bound in schema:
                schema[flag] = schema.pop(bound)
        if schema.get("nullable") is True:
            branches = [{key: schema.pop(key) for key in _MAY_REFUSE_NULL if key in schema}, {"type": "null"}]
            self._paths.update(dict.fromkeys(map(id, branches), path))
            schema["anyOf"] = branches

    def _follow_references(self, root: Any) -> None:
        from referencing import Registry
        from referencing.exceptions import Unresolvable
        from referencing.jsonschema import specification_with

        specification = specification_with(self.draft.META_SCHEMA["$schema"])
        pending = [(root, Registry().resolver_with_root(specification.create_resource(root)))]
        leads_to: dict[int, list[int]] = {}  # without going into the value
        references: dict[int, Path] = {}
        while pending:
            schema, scope = pending.pop()
            if not isinstance(schema, dict) or id(schema) in leads_to:
                continue
            leads_to[id(schema)] = list(map(id, _of_the_same_value(schema)))
            for keyword in filter(schema.__contains__, _REFERENCES):
                reference = schema[keyword]
                path = references[id(schema)] = (*self._paths.get(id(schema), ()), keyword)
                try:
                    found = scope.lookup(reference)
                except (Unresolvable, AttributeError, TypeError, ValueError):
                    self._dangling.setdefault(reference, path)
                    continue
                _expect(isinstance(found.contents, (dict, bool)), "a reference to a schema", reference, path)
                if id(found.contents) not in self._paths:  # outside `$defs`, as in `#/components/schemas`
                    self._visit(found.contents, tuple(reference.split("/")[1:]))
                if keyword == "$ref":
                    self._targets[id(schema)] = found.contents
                leads_to[id(schema)].append(id(found.contents))
                pending.append((found.contents, found.resolver))
            for inner in specification.subresources_of(schema):
                if isinstance(inner, dict):
                    pending.append((inner, scope.in_subresource(specification.create_resource(inner))))
        try:
            TopologicalSorter(leads_to).prepare()
        except CycleError as cycle:
            path = next(references[each] for each in cycle.args[1] if each in references)
            raise InvalidSchemaError("this $ref leads back to itself, with no value between", path) from None


def _of_the_same_value(schema: Keywords) -> list[Any]:
    held = [schema[keyword] for keyword in _OF_THE_SAME_VALUE if keyword in schema]
    inner = [each for value in held for each in (value if isinstance(value, list) else [value])]
    return [*inner, *schema.get("dependentSchemas", {}).values()]


def _types(declared: Any, path: Path) -> str | list[str]:
    """An empty list stands for any type."""
    names = []
    for written in declared if isinstance(declared, list) and declared else [declared]:
        name = str(written).lower()
        name = TYPE_ALIASES.get(name, name)
        if name in _ANY_TYPE:
            return []
        if name not in ALL_TYPES:
            allowed = ", ".join(sorted(ALL_TYPES))
            raise InvalidSchemaError(
                f"{clip(repr(written), 60)} is not a type; the types are {allowed}", path
            )
        names.append(name)
    return names if isinstance(declared, list) else names[0]


def _expect(holds: bool, wanted: str, value: Any, path: Path) -> None:
    if not holds:
        raise InvalidSchemaError(f"{clip(repr(value), 60)} must be {wanted}", path)


def _check_pattern(pattern: Any, path: Path) -> None:
    _expect(isinstance(pattern, str), "a string", pattern, path)
    try:
        compiled(pattern)
    except ValueError as error:
        raise InvalidSchemaError(str(error), path) from None


def _check(draft: Any, schema_text: str, path: Path) -> None:
    if mistake := _by_metaschema(draft, schema_text):
        raise InvalidSchemaError(mistake.message, (*path, *mistake.path))


@lru_cache(maxsize=1024)
def _by_metaschema(draft: Any, schema_text: str) -> Any:
    return next(draft(draft.META_SCHEMA).iter_errors(json.loads(schema_text)), None)
