"""Makes a call of a draft: finds its tool, checks its arguments, and writes its frame as JSON."""

from __future__ import annotations

from almostjson.calls.arguments import arguments_of
from almostjson.calls.drafts import Draft
from almostjson.calls.pieces import Piece, quoted
from almostjson.calls.reply import Reply
from almostjson.calls.rules import (
    CALL_FRAME,
    CUT_OFF,
    TOOL_NAME,
    broken_call,
    cut_call,
)
from almostjson.result import Result, recorded_edits
from almostjson.rules import Risk
from almostjson.schema.acceptance import accepted, check_risk
from almostjson.text.edits import Edit


def result_of_call(reply: Reply, draft: Draft, max_risk: Risk) -> Result:
    """Its value is `{"name": ..., "arguments": {...}}`. Raises RepairError."""
    if draft.error:
        raise draft.error
    text, name = reply.text, _tool_of(reply, draft)
    schema = reply.schema(name)
    piece = arguments_of(reply, draft)
    if draft.is_cut or draft.doubts:
        check_risk(_framed(text, draft, name, piece), max_risk)  # a cut explains more than a missing argument
    span = piece.start, piece.end
    written = Result(piece.value, text, span, piece.edits, span)
    if piece.refusal and not (schema and schema.accounts_for(written)):
        raise piece.refusal
    arguments = accepted(written, schema, max_risk)
    if not isinstance(arguments.value, dict):
        raise broken_call("the arguments must be an object", text, piece.start, "an object")
    result = _framed(text, draft, name, Piece(*span, arguments.value, recorded_edits(arguments)))
    result.instance = arguments.instance
    return result


def _tool_of(reply: Reply, draft: Draft) -> str:
    if reply.tools is None or draft.name in reply.tools.schemas:
        return draft.name
    matches = reply.tools.matches(draft.name)
    if len(matches) != 1:
        if draft.is_cut and not draft.whole and not draft.arguments:
            raise cut_call(reply.text, draft.end)
        pos = max(draft.start, reply.text.find(draft.name, draft.start, draft.end))
        raise reply.tools.unknown(draft.name, reply.text, pos)
    draft.doubts.append(TOOL_NAME)
    draft.keeps_frame = False
    return matches[0]


def _framed(text: str, draft: Draft, name: str, arguments: Piece) -> Result:
    """A doubt about the call as a whole is a rewrite that changes no character."""
    start, end = span = draft.start, draft.end
    edits = [Edit(start, start, "", rule) for rule in dict.fromkeys(draft.doubts)] if draft.doubts else []
    if draft.keeps_frame and not draft.is_cut:
        edits += arguments.edits
    else:
        head = f'{{"name": {quoted(name)}, "arguments": '
        if head != text[start : arguments.start]:
            edits.append(Edit(start, arguments.start, head, CALL_FRAME))
        edits += arguments.edits
        if draft.is_cut or text[arguments.end : end] != "}":
            edits.append(Edit(arguments.end, end, "}", CUT_OFF if draft.is_cut else CALL_FRAME))
    return Result({"name": name, "arguments": arguments.value}, text, span, edits, span)
