"""The tools that a caller offers, in any provider's shape."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from typing import Any

from almostjson.errors import RepairError
from almostjson.retry import clip

_SCHEMA_KEYS = ("parameters", "input_schema", "inputSchema")
_JOINTS = re.compile(r"[._\s/-]+")
_NEAR = 0.85  # so like a tool's name that it was meant for one
_LONGEST_NAME = 128


class Tools:
    def __init__(self, tools: Iterable[Any], namespaces: Sequence[str]) -> None:
        if isinstance(tools, (str, bytes, Mapping)):
            raise TypeError(f"tools must be a list of tools, not {type(tools).__name__}")
        self.schemas: dict[str, Any] = {}
        self._namespaces = namespaces
        self._resembles: dict[str, bool] = {}
        for number, tool in enumerate(tools):
            self._add(tool if type(tool) is dict else _as_mapping(tool, number), number)

    def _add(self, tool: Mapping[str, Any], number: int) -> None:
        function = tool.get("function") or tool
        name = function.get("name") if isinstance(function, Mapping) else None
        if isinstance(name, str) and name:
            self.schemas[name] = next((function[key] for key in _SCHEMA_KEYS if function.get(key)), None)
        elif tool.get("type", "function") == "function":  # a provider's own tool has a type and no name
            raise ValueError(f"tools[{number}] has no name")

    def matches(self, name: str) -> list[str]:
        """The tool of this name, or else those that differ in case, in joints or by a namespace."""
        if name in self.schemas:
            return [name]
        alike = [tool for tool in self.schemas if _folded(tool) == _folded(name)]
        namespace, _, rest = name.partition(".")
        return alike or [tool for tool in self.schemas if tool == rest and namespace in self._namespaces]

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
    return _JOINTS.sub("", name).casefold()


def _as_mapping(tool: Any, number: int) -> Mapping[str, Any]:
    """SDKs hand tools out as pydantic models."""
    found = tool.model_dump(by_alias=True) if hasattr(tool, "model_dump") else tool
    if not isinstance(found, Mapping):
        raise TypeError(f"tools[{number}] must be a mapping with a name, not {type(tool).__name__}")
    return found
