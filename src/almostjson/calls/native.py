"""Repairs a call that the server did split off, whose name and arguments come apart."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from typing import Any

from almostjson.calls.assembly import result_of_call
from almostjson.calls.call import Call
from almostjson.calls.context import ReplyContext
from almostjson.calls.documents import calls_in
from almostjson.calls.drafts import Draft, Piece, unreadable
from almostjson.calls.frames import letters_of
from almostjson.calls.objects import as_arguments, doubted, is_nothing
from almostjson.calls.reply import Request
from almostjson.calls.rules import CALL_ASIDE, CALL_EXTRA
from almostjson.decoding import to_text
from almostjson.dialect import Dialect
from almostjson.errors import RepairError
from almostjson.limits import Limits
from almostjson.reply.shortcuts import best_result
from almostjson.result import recorded_edits
from almostjson.rules import PROSE, Risk
from almostjson.text.edits import Edit

_REACH = 200  # characters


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
    request = Request(tools, dialect=dialect, max_risk=max_risk, coerce=coerce, limits=limits)
    reply = request.context(text)
    draft = Draft(0, len(text))
    draft.name, draft.id = name.strip(), id
    try:
        draft.whole = as_arguments(reply, _read(reply))
    except RepairError as error:
        draft.whole = unreadable(error, 0, len(text))
    draft = _call_within(reply, draft, draft.whole) or draft
    if not draft.name:
        draft.error = RepairError("the call does not name its tool", text, code="call")
    return Call(result_of_call(reply, draft, request.max_risk), id)


def _as_json(arguments: Any) -> str:
    return json.dumps(dict(arguments) if isinstance(arguments, Mapping) else arguments, ensure_ascii=False)


def _read(reply: ReplyContext) -> Piece:
    """A piece of the whole text, so that what stands around the value is on the record."""
    text, options = reply.text, reply.options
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
    return Piece(0, len(text), result.value, [_doubted(reply, edit) for edit in recorded_edits(result)])


def _doubted(reply: ReplyContext, edit: Edit) -> Edit:
    """Words beside the arguments may have been meant for the tool, and after them may be more arguments."""
    words = reply.text[edit.start : edit.end]
    if edit.rule is not PROSE or not letters_of(words):
        return edit
    is_data = edit.start and reply.formats.terminals["NOT_PLAIN"].search(words, 0, _REACH)
    return edit._replace(rule=CALL_EXTRA if is_data else CALL_ASIDE)


def _call_within(reply: ReplyContext, draft: Draft, piece: Piece) -> Draft | None:
    """The whole call once more, in place of its arguments."""
    members, keys = piece.value, reply.formats.keys
    if type(members) is not dict or draft.name not in map(members.get, (*keys.name, *keys.title)):
        return None
    if members.keys().isdisjoint(keys.arguments) or reply.parameters(draft.name).keys() >= members.keys():
        return None
    inner = calls_in(reply, piece, False, lambda *_: [])
    if len(inner) != 1:
        return None
    inner[0].id = draft.id
    return doubted(inner)[0]
