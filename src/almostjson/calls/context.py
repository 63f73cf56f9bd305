"""One reply, and all that reading it needs."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from almostjson.calls.frames import Formats
from almostjson.calls.tools import Tools
from almostjson.calls.values import Values
from almostjson.limits import Budget
from almostjson.options import Options

if TYPE_CHECKING:
    from almostjson.schema.validation import Schema

_LONGEST_QUOTE = 3


class ReplyContext:
    def __init__(
        self, text: str, formats: Formats, tools: Tools | None, options: Options, budget: Budget
    ) -> None:
        self.tools = tools
        self.options = options
        self.budget = budget
        self.formats = formats
        self.text = text
        self._values: Values | None = None
        self._schemas: dict[str, Schema | None] = {}
        self.odd_names = _odd(tools.schemas) if tools else ()
        self._odd_keys: dict[str, tuple[str, ...]] = {}

    def read(self, text: str) -> None:
        self.text, self._values = text, None

    @property
    def values(self) -> Values:
        if self._values is None:
            self._values = Values(self.text, self.formats, self.options, self.budget)
        return self._values

    def of_string(self, text: str) -> ReplyContext:
        """For the text in one of its strings."""
        return ReplyContext(text, self.formats, self.tools, self.options, self.budget)

    def is_spoken_of(self, pos: int, floor: int = 0) -> bool:
        """For a marker at `pos`, by the text since `floor`."""
        earliest = max(floor, pos - _LONGEST_QUOTE)
        return bool(self.formats.patterns["(?#SPOKEN_OF)"].search(self.text, earliest, pos))

    def is_tool(self, name: str) -> bool:
        """Whether it is a tool's name, or was meant for one."""
        return self.tools is not None and self.tools.resembles(name)

    def schema(self, tool: str) -> Schema | None:
        if tool not in self._schemas:
            self._schemas[tool] = self.tools.schema(tool, self.options) if self.tools else None
        return self._schemas[tool]

    def schema_meant(self, name: str) -> Schema | None:
        matches = self.tools.matches(name) if self.tools else []
        return self.schema(matches[0]) if len(matches) == 1 else None

    def parameters(self, name: str) -> Mapping[str, frozenset[str]]:
        """Those of the tool that is meant, in order, each with its JSON types."""
        schema = self.schema_meant(name)
        return schema.properties if schema else {}

    def odd_keys(self, name: str) -> tuple[str, ...]:
        if name not in self._odd_keys:
            self._odd_keys[name] = _odd(self.parameters(name))
        return self._odd_keys[name]


def _odd(words: Iterable[str]) -> tuple[str, ...]:
    """Those that a family's NAME or KEY may not match, longest first."""
    odd = [word for word in words if word and not word.isidentifier()]
    return tuple(sorted(odd, key=len, reverse=True)) if odd else ()
