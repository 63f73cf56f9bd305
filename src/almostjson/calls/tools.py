"""The tools that a caller offers, in any provider's or framework's shape."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any

from almostjson.errors import InvalidSchemaError, RepairError
from almostjson.options import Options
from almostjson.retry import clip
from almostjson.text.positions import Path, format_path

if TYPE_CHECKING:
    from almostjson.schema.validation import Schema

_SEPARATORS = re.compile(r"[._\s/-]+")
_NEAR = 0.85  # so like a tool's name that it was meant for one
_LONGEST_NAME = 128

_SCHEMA_KEYS = "parameters input_schema inputSchema parametersJsonSchema parameters_json_schema".split()
_HOLDS_A_TOOL = ("function", "custom", "toolSpec")
_HOLDS_TOOLS = ("tools", "functions", "functionDeclarations", "function_declarations")
# The keys below are compared without case or separators.
# What a tool with no parameters may hold. Any other container may be a schema under a key that is new to us.
_SAYS_NOTHING_OF_ARGUMENTS = frozenset(
    "allowedcallers annotations cachecontrol execution icons inputexamples meta metadata outputschema "
    "response responsejsonschema returnschema tags".split()
)
# Gemini's and Bedrock's own tools, which have neither a name nor a type.
_BUILT_IN = frozenset(
    "cachepoint codeexecution computeruse enterprisewebsearch exaaisearch filesearch googlemaps googlesearch "
    "googlesearchretrieval mcpservers parallelaisearch retrieval systemtool urlcontext".split()
)
_DESCRIBES_AN_OBJECT = frozenset(
    "$dynamicRef $ref additionalProperties allOf anyOf any_of const dependentRequired dependentSchemas enum "
    "if maxProperties minProperties not oneOf patternProperties properties propertyNames ref required type "
    "unevaluatedProperties".split()
)
_ANNOTATIONS = frozenset("$comment $defs $id $schema definitions description title".split())
_FREE_TEXT = {"type": "object", "properties": {"input": {"type": "string"}}, "required": ["input"]}
_ONE_STRING = {
    "type": "object",
    "properties": {"tool_input": {"type": "string"}},
    "additionalProperties": {"type": "string"},
    "minProperties": 1,
    "maxProperties": 1,
}


class Tools:
    """Each tool's shape is checked at once, and its schema when it is first needed. Both raise ValueError."""

    def __init__(self, tools: Any, namespaces: Sequence[str]) -> None:
        self.schemas: dict[str, Any] = {}  # None for a tool that declares no parameters
        self.paths: dict[str, Path] = {}  # where each schema stands in `tools`
        self._namespaces = namespaces
        self._qualified: dict[str, list[str]] = {}  # for each name within a namespace, its full names
        self._resembles: dict[str, bool] = {}
        for namespace, name, schema, path in _in_list(*_listed(tools), ""):
            # Chat templates join a namespace and a name in either way.
            names = [f"{namespace}.{name}", f"{namespace}__{name}"] if namespace else [name]
            for each in names:
                self.schemas[each], self.paths[each] = schema, path
            if namespace:
                self._qualified.setdefault(name, []).append(names[-1])
        for name, (full, *others) in self._qualified.items():
            if not others and name not in self.schemas:
                self.schemas[name], self.paths[name] = self.schemas[full], self.paths[full]

    def schema(self, name: str, options: Options) -> Schema | None:
        """What this tool's arguments are held to, for one reply. Raises InvalidSchemaError."""
        if self.schemas[name] is None:
            return None
        from almostjson.schema.validation import as_schema

        try:
            return as_schema(
                self.schemas[name],
                coerce=options.coerce,
                dialect=options.dialect,
                limits=options.limits,
                tool=name,
            )
        except InvalidSchemaError as error:
            error.tool = name
            raise

    def check_schemas(self) -> None:
        """Finds a mistake before its tool is called."""
        for name in self.schemas:
            self.schema(name, Options())

    def matches(self, name: str) -> list[str]:
        """The tool of this name, or else those that differ in case, in separators or by a namespace."""
        if name in self.schemas:
            return [name]
        folded = _folded(name)
        alike = {self.paths[tool]: tool for tool in self.schemas if _folded(tool) == folded}
        namespace, _, rest = name.partition(".")
        if not alike and rest in self.schemas and namespace in self._namespaces:
            return [rest]
        return [*alike.values()] or self._qualified.get(name, [])

    def resembles(self, name: str) -> bool:
        if name in self.schemas:
            return True
        if name not in self._resembles:
            self._resembles[name] = bool(self.matches(name) or self._nearest(name, _NEAR))
        return self._resembles[name]

    def has_one_that_begins(self, begun: str) -> bool:
        return any(tool.startswith(begun) for tool in self.schemas)

    def unknown(self, name: str, text: str, pos: int) -> RepairError:
        shown = repr(clip(name, _LONGEST_NAME))
        if matches := self.matches(name):
            message = f"{shown} may be any of the tools {', '.join(map(repr, matches))}"
        elif nearest := self._nearest(name, 0):
            message = f"there is no tool {shown}; the nearest is {nearest!r}"
        else:
            message = f"there is no tool {shown}, nor any other"
        return RepairError(message, text, pos, code="unknown-tool", expected="the name of a tool")

    def _nearest(self, name: str, cutoff: float) -> str | None:
        folded = {_folded(tool): tool for tool in self.schemas}
        found = get_close_matches(_folded(name[:_LONGEST_NAME]), folded, 1, cutoff)
        return folded[found[0]] if found else None


def _folded(name: str) -> str:
    return _SEPARATORS.sub("", name).casefold()


_Found = tuple[str, str, Any, Path]  # a tool's namespace, name and schema, and where the schema stands


def _listed(tools: Any) -> tuple[Iterable[Any], Path]:
    """The list itself, or the one in a whole request or in MCP's result."""
    if isinstance(tools, (list, tuple)):
        return tools, ()
    if isinstance(tools, Mapping):
        if isinstance(config := tools.get("toolConfig"), Mapping) and "tools" in config:
            return config["tools"], ("toolConfig", "tools")
        if "name" not in tools and (key := next(filter(tools.get, _HOLDS_TOOLS), "tools")) in tools:
            return tools[key], (key,)
    if isinstance(tools, (str, bytes, Mapping)):
        raise TypeError(f"tools must be a list of tools, or a request with one, not {type(tools).__name__}")
    return getattr(tools, "tools", tools), ()


def _in_list(tools: Any, path: Path, namespace: str) -> Iterator[_Found]:
    if isinstance(tools, (str, bytes, dict)) or not hasattr(tools, "__iter__"):
        raise _not_understood(path, "must be a list")
    for number, tool in enumerate(tools):
        place = (*path, number)
        yield from _in_tool(tool if type(tool) is dict else _as_mapping(tool, place), place, namespace)


def _in_tool(tool: Mapping[str, Any], path: Path, namespace: str) -> Iterator[_Found]:
    kind = tool.get("type") or "function"
    for key in _HOLDS_A_TOOL:
        if key in tool and isinstance(inner := tool[key], Mapping) and "name" in inner:
            tool, path = inner, (*path, key)
    name = tool.get("name")
    if kind == "namespace" and isinstance(name, str):
        yield from _in_list(tool.get("tools"), (*path, "tools"), name)
    elif isinstance(name, str) and name:
        yield namespace, name, *_schema_of(tool, kind, path)
    elif holders := [key for key in _HOLDS_TOOLS if tool.get(key) is not None]:
        yield from _in_list(tool[holders[0]], (*path, holders[0]), namespace)
    elif kind in ("function", "custom", "namespace", "object") and not (
        tool and _BUILT_IN.issuperset(_folded(str(key)) for key in tool)
    ):  # any other type is a provider's own tool, which the provider runs
        raise _not_understood(path, "has no name")


def _schema_of(tool: Mapping[str, Any], kind: Any, path: Path) -> tuple[Any, Path]:
    for key in _SCHEMA_KEYS:
        schema = tool.get(key)
        if not schema and schema is not False:
            continue
        path = (*path, key)
        if isinstance(schema, (dict, Mapping)):
            if len(schema) == 1 and isinstance(schema.get("json"), Mapping) and path[-2] == "toolSpec":
                schema, path = schema["json"], (*path, "json")
            # A bare table of parameters is a valid schema, which would accept anything.
            if _DESCRIBES_AN_OBJECT.isdisjoint(schema) and not _ANNOTATIONS.issuperset(schema):
                raise _not_understood(path, 'is no JSON Schema; put the parameters under "properties"')
        elif not isinstance(schema, (type, bool)):
            raise _not_understood(path, f"must be a JSON Schema, not {type(schema).__name__}")
        return schema, path
    if kind == "custom":
        return _FREE_TEXT, path
    for key, value in tool.items() if kind == "function" else ():
        may_be_schema = value and not isinstance(value, (str, int, float))
        if may_be_schema and _folded(str(key)) not in _SAYS_NOTHING_OF_ARGUMENTS:
            raise _not_understood((*path, key), 'is not understood; a schema goes under "parameters"')
    return None, path


def _as_mapping(tool: Any, path: Path) -> Mapping[str, Any]:
    """Frameworks are known by their attributes, so that none is imported."""
    if isinstance(tool, Mapping):
        return tool
    if isinstance(tool, type):
        return {"name": getattr(tool, "model_config", {}).get("title") or tool.__name__, "parameters": tool}
    if (schema := getattr(tool, "tool_call_schema", None)) is not None:  # LangChain
        takes_one_string = tool.args_schema is None and tool.args == _ONE_STRING["properties"]
        return {"name": tool.name, "parameters": _ONE_STRING if takes_one_string else schema}
    if hasattr(tool, "model_dump"):  # the SDKs of OpenAI, Google and MCP
        return dict(tool.model_dump(by_alias=True, exclude_none=True))
    definition = getattr(tool, "tool_def", tool)  # pydantic-ai
    if hasattr(definition, "parameters_json_schema"):
        return {"name": definition.name, "parameters": definition.parameters_json_schema}
    raise _not_understood(path, f"is a {type(tool).__name__}, which is no known shape of tool")


def _not_understood(path: Path, cause: str) -> ValueError:
    return ValueError(f"{format_path(path if path[:1] == ('tools',) else ('tools', *path))} {cause}")
