"""What `tool_calls` hands back."""

from __future__ import annotations

import json
import os
from typing import Any

from almostjson.result import Result
from almostjson.rules import Risk

_ID_LENGTH = 9  # letters and digits, as Mistral demands
_AS_LETTERS = (b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789" * 5)[:256]


def new_id() -> str:
    return os.urandom(_ID_LENGTH).translate(_AS_LETTERS).decode()


class Call:
    """One tool call. The rewrites of `result` turn its span into `{"name": ..., "arguments": {...}}`."""

    __module__ = "almostjson"  # what its pickles name
    __slots__ = ("arguments", "id", "name", "result")

    def __init__(self, result: Result, id: str | None = None) -> None:
        self.name: str = result.value["name"]
        self.arguments: dict[str, Any] = result.value["arguments"]
        self.result = result
        self.id = id or new_id()

    @property
    def risk(self) -> Risk:
        return self.result.risk

    def __setstate__(self, state: tuple[None, dict[str, Any]]) -> None:
        fields = state[1]
        self.name, self.arguments, self.result = fields["name"], fields["arguments"], fields["result"]
        self.id = fields.get("id") or fields["_id"] or _first_releases_id(self.result, fields["_number"])

    def to_dict(self) -> dict[str, Any]:
        """An entry of `tool_calls` in OpenAI's chat messages."""
        function = {"name": self.name, "arguments": json.dumps(self.arguments, ensure_ascii=False)}
        return {"id": self.id, "type": "function", "function": function}

    def __eq__(self, other: object) -> bool:
        """What follows a call in its reply is no part of it."""
        if not isinstance(other, Call):
            return NotImplemented
        ours, theirs = self.result, other.result
        return (ours.span, ours.text, ours.rewrites) == (theirs.span, theirs.text, theirs.rewrites)

    def __hash__(self) -> int:
        return hash(self.result)

    def __repr__(self) -> str:
        return f"Call(name={self.name!r}, arguments={self.arguments!r}, risk='{self.risk}')"


def _first_releases_id(result: Result, number: int) -> str:
    """A stored call keeps the id that it had."""
    from hashlib import sha256

    seed = f"{number} {result.text}".encode(errors="surrogatepass")
    return f"call_{sha256(seed).hexdigest()[:24]}"
