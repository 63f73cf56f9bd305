"""Everything that almostjson raises on purpose."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any, NamedTuple

from almostjson import retry
from almostjson.caching import cached_property
from almostjson.rules import TRUNCATING
from almostjson.text.lines import line_and_column
from almostjson.text.positions import Path, format_path

if TYPE_CHECKING:
    from almostjson.result import Result

_CONTEXT = 30  # characters on each side of a fault, in a message for the model


class RepairError(json.JSONDecodeError):
    """The text has no reading that can be trusted. docs/api.md lists the values of `code`."""

    request = retry.ASK  # the last sentence of `retry_message`

    # Of the tool call that the error is about, where they can be told.
    name: str | None = None
    id: str | None = None
    raw_arguments: str | None = None

    def __init__(
        self,
        msg: str,
        doc: str = "",
        pos: int = 0,
        *,
        code: str = "syntax",
        expected: str | None = None,
        hint: str | None = None,
        rule: str | None = None,
        readings: tuple[Any, ...] = (),
    ) -> None:
        # The base class counts lines at once, which is quadratic when many candidates fail in one text.
        ValueError.__init__(self, msg)
        self.msg = msg
        self.doc = doc
        self.pos = pos
        self.code = code
        self.expected = expected
        self.hint = hint
        self.rule = rule
        self.readings = readings

    @cached_property
    def lineno(self) -> int:
        return line_and_column(self.doc, self.pos)[0]

    @cached_property
    def colno(self) -> int:
        return line_and_column(self.doc, self.pos)[1]

    def __str__(self) -> str:
        hint = f"; {self.hint}" if self.hint else ""
        return f"{self.msg}: line {self.lineno} column {self.colno} (char {self.pos}){hint}"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.msg,), self.__dict__

    def retry_message(self) -> str:
        """A short text that tells a model what to mend."""
        return self._about_call(self._complaint())

    def _complaint(self) -> str:
        if self.code in ("empty", "no-json"):
            return f"Your reply contained no JSON. {self.request}"
        if self.rule in TRUNCATING and self.code == "risk":
            cause = retry.clip(self.msg.removeprefix(retry.THE_TEXT_WAS), retry.LONGEST_CAUSE)
            return f"Your reply was {cause}. {self.request}"
        near = " ".join(self.doc[max(0, self.pos - _CONTEXT) : self.pos + _CONTEXT].split())
        place = f"line {self.lineno}, column {self.colno}, near `{near}`"
        cause = retry.clip(self.msg, 2 * retry.LONGEST_CAUSE)
        return f"Your reply could not be used: {cause} ({place}). {self.request}"

    def _about_call(self, message: str) -> str:
        return (
            message.replace("Your reply", f"Your call to {retry.clip(self.name, 128)!r}", 1)
            if self.name
            else message
        )

    def to_dict(self) -> dict[str, Any]:
        call = {"name": self.name, "id": self.id, "raw_arguments": self.raw_arguments}
        return {
            "code": self.code,
            "message": self.msg,
            "pos": self.pos,
            "line": self.lineno,
            "column": self.colno,
            "rule": self.rule,
            "expected": self.expected,
            "hint": self.hint,
            **(call if any(call.values()) else {}),
        }


class LimitError(RepairError):
    """The input is past the limit that `limit` names."""

    def __init__(
        self, msg: str, doc: str = "", pos: int = 0, *, limit: str = "", hint: str | None = None
    ) -> None:
        super().__init__(msg, doc, pos, code="limit", hint=hint)
        self.limit = limit


class Problem(NamedTuple):
    """One violation of a schema, placed in the original text."""

    path: Path
    message: str
    line: int
    column: int
    pos: int


class SchemaError(RepairError):
    """The text was read, but its value does not fit the schema. `result` is that reading."""

    def __init__(
        self,
        msg: str,
        doc: str = "",
        pos: int = 0,
        *,
        problems: list[Problem] | None = None,
        result: Result | None = None,
    ) -> None:
        super().__init__(msg, doc, pos, code="schema")
        self.problems = problems or []
        self.result = result

    def _complaint(self) -> str:
        problems, result = self.problems, self.result
        causes = [
            f"{format_path(problem.path)} (line {problem.line}): {problem.message}" for problem in problems
        ]
        cuts = (
            [each for each in result.rewrites if each.rule in TRUNCATING]
            if result and result.truncated
            else []
        )
        cut = f"was {retry.cut_off_cause(cuts[0].path)}, and " if cuts else ""
        return retry.listed(f"Your reply {cut}does not fit the schema", causes, self.request)

    def to_dict(self) -> dict[str, Any]:
        problems = [{**problem._asdict(), "path": list(problem.path)} for problem in self.problems]
        return {**super().to_dict(), "problems": problems}


class InvalidSchemaError(ValueError):
    """A mistake in a schema, at `path` within it. `tool` names the tool that it belongs to, if any."""

    def __init__(self, msg: str, path: Path = (), tool: str | None = None) -> None:
        super().__init__(msg, path, tool)
        self.msg = msg
        self.path = path
        self.tool = tool

    def __str__(self) -> str:
        steps = (f".{step}" if str(step).isidentifier() else f"[{step!r}]" for step in self.path)
        place = f" at ${''.join(steps)}" if self.path else ""
        owner = f"the tool {self.tool!r}: " if self.tool else ""
        return f"{owner}the schema is not valid{place}: {self.msg}"


class _InGrammar(Exception):
    def __init__(self, msg: str, file: str, line: int, column: int | None = None) -> None:
        super().__init__(msg, file, line, column)
        self.msg = msg
        self.file = file
        self.line = line
        self.column = column

    def __str__(self) -> str:
        column = "" if self.column is None else f":{self.column}"
        return f"{self.file}:{self.line}{column}: {self.msg}"


class GrammarError(_InGrammar, ValueError):
    """A mistake in a grammar module, at `file`, `line` and, where it is known, `column`."""


class GrammarWarning(_InGrammar, UserWarning):
    """Something in a grammar module that is probably a slip."""
