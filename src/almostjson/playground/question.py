"""What the page asks."""

from __future__ import annotations

from typing import Any, NamedTuple

from almostjson.dialect import Dialect, with_modules_of


class Question(NamedTuple):
    dialect: Dialect
    text: str = ""
    grammar: str = ""
    schema: str = ""
    coerce: bool = False
    last: bool = False  # whether the last of several values is wanted
    calls: bool = False  # whether to read tool calls, not a value
    tools: str = ""
    tree: bool = False
    readings: bool = False

    @classmethod
    def from_json(cls, body: Any, base: Dialect) -> Question:
        fields = {"dialect": base.name, "without": [], **cls._field_defaults}
        if not isinstance(body, dict) or any(
            type(body.get(name, default)) is not type(default) for name, default in fields.items()
        ):
            raise ValueError(f"The request must be an object with these fields: {', '.join(fields)}.")
        asked = {name: body.get(name, default) for name, default in fields.items()}
        dialect = with_modules_of(Dialect(asked.pop("dialect")), base)
        return cls(dialect.without(*map(str, asked.pop("without"))), **asked)
