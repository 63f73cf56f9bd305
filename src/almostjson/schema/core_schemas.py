"""Says in JSON Schema what a pydantic type accepts.

pydantic's own JSON Schema is for showing. It fails on some types, can be overridden, and hides aliases and
validators. So this reads the core schema, which pydantic validates by.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from enum import Enum
from functools import cache, partial
from typing import Any

from almostjson.extras import require
from almostjson.schema.shapes import BUILDERS, FIELD_OF, KEEPS_EXTRAS, PREPARED, TYPE_OF, Keywords, SlotTable

Core = dict[str, Any]

_STRING: Keywords = {"type": "string"}
_MOMENT: Keywords = {"type": ["string", "number"], "pattern": r"\d"}
_URL: Keywords = {"type": "string", "pattern": ":"}
_SCALARS: dict[str, Keywords] = {
    "none": {"type": "null"},
    "bool": {"type": "boolean"},
    "int": {"type": "integer"},
    "float": {"type": "number"},
    "decimal": {"type": ["number", "string"], "pattern": r"^\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\s*$"},
    "uuid": {"type": "string", "pattern": r"[0-9a-fA-F]{12}"},
    **dict.fromkeys(("str", "bytes"), _STRING),
    **dict.fromkeys(("date", "time", "datetime", "timedelta"), _MOMENT),
    **dict.fromkeys(("url", "multi-host-url"), _URL),
}
_BOUNDS = {"ge": "minimum", "le": "maximum", "gt": "exclusiveMinimum", "lt": "exclusiveMaximum"}
_LIST_LENGTHS = {"min_length": "minItems", "max_length": "maxItems"}
STRING_BOUNDS = {"min_length": "minLength", "max_length": "maxLength", "pattern": "pattern"}
_COLLECTIONS: dict[str, Callable[[Any], Any]] = {"tuple": tuple, "set": set, "frozenset": frozenset}
_INNER = ("schema", "lax_schema", "json_schema", "arguments_schema")


class Translation:
    def __init__(self, core: Core) -> None:
        self.runs_user_code = False
        self.needs_lax_mode = False  # strict mode, with extra keys forbidden, may build another instance
        self._definitions: Keywords = {}
        self.table = SlotTable(self._of(core, {}), lambda schema: self._definitions.get(schema["$ref"], True))

    def _of(self, core: Core | None, config: Core) -> Keywords:
        if core is None:
            return {}
        config = core.get("config", config)
        schema = self._by_kind(core, config)
        if self._is_user_code(core):
            self.runs_user_code = True
            if core["type"] in ("function-before", "function-wrap") or core.get("custom_init"):
                schema = {**schema, PREPARED: True}
        if core.get("mode") == "left_to_right" or "on_error" in core:
            self.needs_lax_mode = True
        if "cls" in core:
            schema = {**schema, "title": getattr(core["cls"], "__name__", "")}
        is_pydantics_own = core["type"].startswith("function-") and not self._is_user_code(core)
        if is_pydantics_own and core.get("schema", {}).get("type") in _SCALARS:  # such as HttpUrl
            schema = {**schema, BUILDERS: [_by_pydantic(core)]}
        elif build := _builder(core):
            schema = {**schema, BUILDERS: [*schema.get(BUILDERS, ()), build]}
        if "ref" in core:
            self._definitions[core["ref"]] = schema
        return schema

    @staticmethod
    def _is_user_code(core: Core) -> bool:
        function = core.get("function")
        function = function["function"] if isinstance(function, dict) else function
        module = str(getattr(function, "__module__", ""))
        is_pydantics = module.startswith("pydantic.") and "decorators" not in module  # these wrap a user's
        return any(
            (
                function and not is_pydantics,
                core.get("default_factory") not in (None, list, dict, set),
                core.get("post_init"),
                core.get("custom_init"),
            )
        )

    def _by_kind(self, core: Core, config: Core) -> Keywords:
        match kind := core["type"]:
            case "str":
                return {**_STRING, **_renamed(core, STRING_BOUNDS)}
            case "json":
                return {**_STRING, "contentSchema": self._of(core.get("schema"), config)}
            case _ if kind in _SCALARS:
                return {**_SCALARS[kind], **_renamed(core, _BOUNDS)}
            case "literal" | "enum":
                return _constants(core.get("expected") or core["members"])
            case "list" | "set" | "frozenset" | "deque" | "generator" | "tuple-variable":
                items = self._of(core.get("items_schema"), config)
                return {"type": "array", "items": items, **_renamed(core, _LIST_LENGTHS)}
            case "tuple" | "tuple-positional":
                return self._tuple(core, config)
            case "dict" | "ordered-dict" | "frozendict" | "counter":
                keys, values = (self._of(core.get(part), config) for part in ("keys_schema", "values_schema"))
                return {"type": "object", "propertyNames": keys, "additionalProperties": values}
            case "nullable":
                return {"anyOf": [self._of(core["schema"], config), _SCALARS["none"]]}
            case "union" | "tagged-union":
                choices = core["choices"].values() if kind == "tagged-union" else core["choices"]
                cores = [each[0] if isinstance(each, tuple) else each for each in choices]
                return {"anyOf": [self._of(each, config) for each in cores if isinstance(each, dict)]}
            case "model-fields" | "typed-dict" | "dataclass-args":
                return self._record(core, config)
            case "named-tuple" | "arguments":
                record = self._record(core, config)
                row = {
                    "prefixItems": list(record["properties"].values()),
                    "items": False,
                    "minItems": len(record["required"]),
                }
                return {"anyOf": [{"type": "array", **row}, record]}
            case "chain":
                first, *_ = [self._of(step, config) for step in core["steps"]]
                return first
            case "definitions":
                for definition in core["definitions"]:
                    self._of(definition, config)
            case "definition-ref":
                return {"$ref": core["schema_ref"]}
            case "is-instance" | "missing-sentinel":
                return {"enum": []}
        return self._of(next((core[key] for key in _INNER if key in core), None), config)

    def _tuple(self, core: Core, config: Core) -> Keywords:
        items = [self._of(item, config) for item in core["items_schema"]]
        variadic = core.get("variadic_item_index")
        if variadic is None:
            return {"type": "array", "prefixItems": items, "items": False, "minItems": len(items)}
        return {"type": "array", "prefixItems": items[:variadic], "items": {"anyOf": items[variadic:]}}

    def _record(self, core: Core, config: Core) -> Keywords:
        fields: Any = core.get("fields", core.get("arguments_schema", []))
        by_name = config.get("validate_by_name") or config.get("populate_by_name")
        properties, field_of, required = {}, {}, []
        for name, field in fields.items() if isinstance(fields, dict) else [(f["name"], f) for f in fields]:
            schema = self._of(field["schema"], config)
            aliases = (
                _alias_paths(field.get("validation_alias")) if config.get("validate_by_alias", True) else []
            )
            paths = [*aliases, [name]] if by_name or not aliases else aliases
            for key, *further in paths:
                properties[key] = {} if further else schema
                field_of[key] = key if further else name
            is_required = field.get("required", core.get("total", True)) and not _has_default(field["schema"])
            if is_required and all(len(path) == 1 for path in paths):
                required.append(paths[0][0])
        record: Keywords = {
            "type": "object",
            "properties": properties,
            "required": required,
            FIELD_OF: field_of,
        }
        extra = core.get("extra_behavior") or config.get("extra_fields_behavior")
        self.needs_lax_mode |= extra == "allow"
        record[KEEPS_EXTRAS] = extra == "allow"
        if extra == "forbid":
            record["additionalProperties"] = False
        elif "extras_schema" in core:
            record["additionalProperties"] = self._of(core["extras_schema"], config)
        return record


def _builder(core: Core) -> Callable[[Any], Any] | None:
    """From a value whose entries are built, with a record's keyed by field. It may raise ValueError."""
    kind = core["type"]
    if kind in ("model", "dataclass"):
        return partial(_bare_instance, core)
    if kind == "named-tuple":
        return partial(_padded_tuple, core["cls"])
    if kind == "dict" and (keys := core.get("keys_schema")) and _builder(keys):
        return _by_pydantic({"type": "dict", "keys_schema": keys})
    return (
        _by_pydantic(core) if kind in _SCALARS.keys() - {"str", "none"} | {"enum"} else _COLLECTIONS.get(kind)
    )


def _by_pydantic(core: Core) -> Callable[[Any], Any]:
    plain = {key: value for key, value in core.items() if key not in ("ref", "missing")}
    validator = cache(lambda: require("pydantic_core", "pydantic").SchemaValidator(plain))
    return lambda value: validator().validate_python(value, strict=False)


def _padded_tuple(cls: Any, given: Any) -> Any:
    by_name = given if isinstance(given, dict) else dict(zip(cls._fields, given, strict=False))
    return cls._make(map(by_name.get, cls._fields))


def _bare_instance(core: Core, given: Any) -> Any:
    """A field that is not given is None. `model_construct` would run the user's `model_post_init`."""
    cls, assign = core["cls"], object.__setattr__
    instance = object.__new__(cls)
    given = {"root": given} if core.get("root_model") else given
    names = cls.model_fields if core["type"] == "model" else core["fields"]
    for name in names:
        assign(instance, name, given.get(name))
    if core["type"] == "model":
        extras = {key: value for key, value in given.items() if key not in names}
        assign(instance, "__pydantic_fields_set__", set(given))
        if not core.get("root_model"):
            assign(
                instance, "__pydantic_extra__", extras if cls.model_config.get("extra") == "allow" else None
            )
            assign(instance, "__pydantic_private__", None)
    return instance


def _renamed(core: Core, names: dict[str, str]) -> Keywords:
    return {keyword: core[name] for name, keyword in names.items() if name in core}


def _constants(members: Iterable[Any]) -> Keywords:
    values = [each.value if isinstance(each, Enum) else each for each in members]
    return {"enum": values} if all(type(value) in TYPE_OF for value in values) else {}


def _alias_paths(alias: str | list[Any] | None) -> list[list[Any]]:
    if not alias:
        return []
    if isinstance(alias, str):
        return [[alias]]
    return alias if isinstance(alias[0], list) else [alias]


def _has_default(core: Core) -> bool:
    while core["type"].startswith("function-") and "schema" in core:
        core = core["schema"]
    return bool(core["type"] == "default")
