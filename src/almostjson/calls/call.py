"""What `tool_calls` hands back."""

from __future__ import annotations

import json
from typing import Any

from almostjson.result import Result


class Call:
    """One tool call. The rewrites of `result` turn its span into `{"name": ..., "arguments": {...}}`."""

    __slots__ = ("_id", "_number", "arguments", "name", "result")

    def __init__(self, result: Result, number: int = 0, id: str | None = None) -> None:
        self.name: str = result.value["name"]
        self.arguments: dict[str, Any] = result.value["arguments"]
        self.result = result
        self._number = number
        self._id = id

    @property
    def id(self) -> str:
        """The id in the reply, or else one made from the reply and the call's place in it."""
        if self._id is None:
            from hashlib import sha256

            seed = f"{self._number} {self.result.text}".encode(errors="surrogatepass")
            self._id = f"call_{sha256(seed).hexdigest()[:24]}"
        return self._id

    def to_dict(self) -> dict[str, Any]:
        """An entry of `tool_calls` in OpenAI's chat messages."""
        function = {"name": self.name, "arguments": json.dumps(self.arguments, ensure_ascii=False)}
        return {"id": self.id, "type": "function", "function": function}

    def __eq__(self, other: object) -> bool:
        return self.result == other.result if isinstance(other, Call) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.result)

    def __repr__(self) -> str:
        return f"Call(name={self.name!r}, arguments={self.arguments!r}, risk='{self.result.risk}')"
