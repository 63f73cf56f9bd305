"""One reply, and all that reading it needs."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from almostjson.calls.frames import Formats
from almostjson.calls.tools import Tools
from almostjson.calls.values import Values
from almostjson.limits import Budget
from almostjson.options import Options

if TYPE_CHECKING:
    from almostjson.schema.validation import Schema


class Reply:
    def __init__(
        self, text: str, formats: Formats, tools: Tools | None, options: Options, budget: Budget
    ) -> None:
        self.text = text
        self.tools = tools
        self.options = options
        self.budget = budget
        self.formats = formats
        self.values = Values(text, self.formats, options, budget)
        self._schemas: dict[str, Schema | None] = {}

    def of_string(self, text: str) -> Reply:
        """For the text in one of its strings."""
        return Reply(text, self.formats, self.tools, self.options, self.budget)

    def is_tool(self, name: str) -> bool:
        """Whether it is a tool's name, or was meant for one."""
        return self.tools is not None and self.tools.resembles(name)

    def schema(self, tool: str) -> Schema | None:
        if tool not in self._schemas:
            self._schemas[tool] = self.tools.schema(tool, self.options) if self.tools else None
        return self._schemas[tool]

    def parameters(self, name: str) -> Mapping[str, frozenset[str]]:
        """Those of the tool that is meant, in order, each with its JSON types."""
        matches = self.tools.matches(name) if self.tools else []
        schema = self.schema(matches[0]) if len(matches) == 1 else None
        return schema.properties if schema else {}
