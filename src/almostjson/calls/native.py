"""Repairs a call that the server did split off, whose name and arguments come apart."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from typing import Any

from almostjson.calls.assembly import result_of_call
from almostjson.calls.call import Call
from almostjson.calls.context import ReplyContext
from almostjson.calls.drafts import Draft, Piece, unreadable
from almostjson.calls.frames import formats_of
from almostjson.calls.objects import as_arguments, is_nothing
from almostjson.calls.tools import Tools
from almostjson.decoding import to_text
from almostjson.dialect import Dialect, as_dialect
from almostjson.errors import RepairError
from almostjson.limits import DEFAULT_LIMITS, Budget, Limits, exceeded
from almostjson.options import Options
from almostjson.reply.shortcuts import best_result
from almostjson.result import recorded_edits
from almostjson.rules import Risk, as_risk


def repair_call(
    name: str,
    arguments: str | bytes | Mapping[str, Any] | None,
    tools: Iterable[Any] | None = None,
    *,
    id: str | None = None,
    dialect: str | Dialect = "llm",
    max_risk: str | Risk = "inferred",
    coerce: bool = True,
    limits: Limits | None = None,
) -> Call:
    """A call whose arguments may be broken, empty or encoded twice. With `tools`, it is checked and coerced.

    Raises RepairError, with the call's `name`, `id` and `raw_arguments`.
    """
    if not isinstance(name, str):
        raise TypeError(f"name must be a string, not {type(name).__name__}")
    text = to_text(arguments) if isinstance(arguments, (str, bytes)) else _as_json(arguments)
    options = Options(as_dialect(dialect), limits or DEFAULT_LIMITS, coerce=coerce and tools is not None)
    formats, risk = formats_of(options.dialect), as_risk(max_risk)
    offered = None if tools is None else Tools(tools, formats.keys.namespace)
    reply = ReplyContext(text, formats, offered, options, Budget(options.limits, len(text)))
    draft = Draft(0, len(text))
    draft.name, draft.id = name.strip(), id
    try:
        draft.whole = as_arguments(reply, _read(reply))
    except RepairError as error:
        draft.whole = unreadable(error, 0, len(text))
    if not draft.name:
        draft.error = RepairError("the call does not name its tool", text, code="call")
    return Call(result_of_call(reply, draft, risk), id)


def _as_json(arguments: Any) -> str:
    return json.dumps(dict(arguments) if isinstance(arguments, Mapping) else arguments, ensure_ascii=False)


def _read(reply: ReplyContext) -> Piece:
    """A piece of the whole text, so that what stands around the value is on the record."""
    text, options = reply.text, reply.options
    if len(text) > options.limits.max_length:
        raise exceeded("max_length", options.limits, text, options.limits.max_length)
    if is_nothing(reply, text):
        return Piece(0, len(text))
    try:
        result = best_result(text, options)
    except RepairError:
        # Words with no quotes may be what the schema asks for.
        piece = reply.values.held(text, 0) if options.coerce else None
        if piece is None or piece.error or not piece.refusal:
            raise
        return piece
    return Piece(0, len(text), result.value, recorded_edits(result))
