"""Tool calls, in each model family's format."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, Literal, overload

from almostjson.calls.assembly import result_of_call
from almostjson.calls.call import Call
from almostjson.calls.context import ReplyContext
from almostjson.calls.frames import formats_of
from almostjson.calls.scanning import Scanner
from almostjson.calls.tools import Tools
from almostjson.decoding import to_text
from almostjson.dialect import Dialect, as_dialect
from almostjson.errors import RepairError
from almostjson.limits import DEFAULT_LIMITS, Budget, Limits, exceeded
from almostjson.options import Options
from almostjson.rules import Risk, as_risk

__all__ = ["Call", "tool_calls"]


@overload
def tool_calls(
    text: str | bytes,
    tools: Iterable[Any] | None = None,
    *,
    return_errors: Literal[False] = False,
    **options: Any,
) -> list[Call]: ...
@overload
def tool_calls(
    text: str | bytes, tools: Iterable[Any] | None = None, *, return_errors: bool, **options: Any
) -> list[Call | RepairError]: ...
def tool_calls(  # type: ignore[misc]
    text: str | bytes,
    tools: Iterable[Any] | None = None,
    *,
    dialect: str | Dialect = "llm",
    max_risk: str | Risk = "inferred",
    coerce: bool = True,
    return_errors: bool = False,
    limits: Limits | None = None,
) -> Sequence[Call | RepairError]:
    """The tool calls in a model's reply, in order. With `tools`, they are checked and coerced.

    A call that is broken, or riskier than `max_risk`, raises RepairError. With `return_errors`, the
    error stands in the list instead.
    """
    source, risk, limits = to_text(text), as_risk(max_risk), limits or DEFAULT_LIMITS
    if len(source) > limits.max_length:
        raise exceeded("max_length", limits, source, limits.max_length)
    options = Options(as_dialect(dialect), limits, coerce=coerce and tools is not None)
    formats = formats_of(options.dialect)
    offered = None if tools is None else Tools(tools, formats.keys.namespace)
    reply = ReplyContext(source, formats, offered, options, Budget(limits, len(source)))
    outcomes: list[Call | RepairError] = []
    for draft in Scanner(reply).drafts():
        try:
            outcomes.append(Call(result_of_call(reply, draft, risk), draft.id))
        except RepairError as error:
            if not return_errors:
                raise
            outcomes.append(error)
    return outcomes
