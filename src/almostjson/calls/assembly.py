"""Makes a call of a draft: finds its tool, names and types its arguments, and writes its frame as JSON."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import groupby
from typing import TYPE_CHECKING, Any

from almostjson.calls.context import ReplyContext
from almostjson.calls.drafts import Argument, Draft, Piece, quoted, rewritten
from almostjson.calls.rules import (
    CALL_FRAME,
    CALL_SHAPE,
    CUT_OFF,
    POSITIONAL,
    RAW_NULL,
    RAW_TEXT,
    TOOL_NAME,
    broken_call,
    cut_call,
)
from almostjson.errors import RepairError
from almostjson.result import Result, recorded_edits
from almostjson.rules import KEY_COLLISION, Risk
from almostjson.schema.acceptance import accepted, check_risk
from almostjson.schema.shapes import ALL_TYPES, TYPE_OF
from almostjson.text.edits import Edit, Span, risk_of

if TYPE_CHECKING:
    from almostjson.schema.shapes import Slot

Parameters = Mapping[str, frozenset[str]]  # in order, each with its JSON types
_REQUEST = "Make the call again, complete and in the format that you were given."


def result_of_call(reply: ReplyContext, draft: Draft, max_risk: Risk) -> Result:
    """Its value is `{"name": ..., "arguments": {...}}`. Raises RepairError, which names the call."""
    try:
        return _result_of(reply, draft, max_risk)
    except RepairError as error:
        error.request, error.name, error.id = _REQUEST, draft.name or None, draft.id
        error.raw_arguments = _as_written(reply.text, draft)
        raise


def _as_written(text: str, draft: Draft) -> str | None:
    if draft.whole:
        return text[draft.whole.start : draft.whole.end]
    return text[draft.name_end : draft.end] if draft.arguments else None


def _result_of(reply: ReplyContext, draft: Draft, max_risk: Risk) -> Result:
    if draft.error:
        raise draft.error
    text, name = reply.text, _tool_of(reply, draft)
    schema = reply.schema(name)
    piece = _arguments_of(reply, draft)
    if draft.is_cut or draft.doubts:
        check_risk(_framed(text, draft, name, piece), max_risk)  # a cut explains more than a missing argument
    if not (schema or piece.refusal) and type(piece.value) is dict and risk_of(piece.edits) is Risk.SAFE:
        return _framed(text, draft, name, piece)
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


def _tool_of(reply: ReplyContext, draft: Draft) -> str:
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


def _arguments_of(reply: ReplyContext, draft: Draft) -> Piece:
    if draft.whole:
        if draft.whole.error:
            raise draft.whole.error
        return draft.whole
    written, span = draft.arguments, (draft.name_end, draft.end)
    if all(
        key is not None and not (raw or piece.refusal) and inner is None for key, piece, raw, inner in written
    ):
        return _as_object(span, written, written)
    parameters = reply.parameters(draft.name)
    if len(written) == 1 and (whole := _as_all_of_them(reply, draft, parameters)):
        return whole
    schema, arguments = reply.schema_meant(draft.name), []
    for at, argument in enumerate(written):
        if argument.piece.refusal:
            _check_unquoted(reply, argument, parameters)
        key = _name_by_order(reply.text, written, at, parameters) if argument.key is None else argument.key
        arguments.append(Argument(key, _typed(reply, argument, schema.root.at(key) if schema else None)))
    return _as_object(span, arguments, written)


def _as_all_of_them(reply: ReplyContext, draft: Draft, parameters: Parameters) -> Piece | None:
    """The object in `name({...})`, or in raw text under a key such as `arguments` that the tool lacks."""
    ((key, piece, is_raw, _),), keys = draft.arguments, reply.formats.keys
    if _holds_them_all(draft.arguments[0], parameters):
        draft.doubts += [CALL_SHAPE] * (not parameters.keys() >= piece.value.keys())
        return piece
    if is_raw and parameters and key not in parameters and key in (*keys.arguments, *keys.definition):
        inner = reply.values.between(piece.start, piece.end)
        if type(inner.value) is dict and not inner.refusal and parameters.keys() >= inner.value.keys():
            draft.doubts += [
                CALL_SHAPE,
                *(edit.rule for edit in piece.edits if edit.rule.risk is not Risk.SAFE),
            ]
            return inner
    return None


def _holds_them_all(argument: Argument, parameters: Parameters) -> bool:
    """Whether the object in `name({...})` is the arguments, and not the first of them."""
    value = argument.piece.value
    if argument.key is not None or type(value) is not dict:
        return False
    first = next(iter(parameters.values()), frozenset())
    return "object" not in first or (bool(value) and parameters.keys() >= value.keys())


def _check_unquoted(reply: ReplyContext, argument: Argument, parameters: Parameters) -> None:
    """What an expression stands for is never worked out, and its spelling is not its value."""
    key, piece = argument.key, argument.piece
    word = piece.value if type(piece.value) is str else ""
    if piece.refusal and (key is None or reply.formats.terminals["EXPRESSION"].search(word)):
        raise piece.refusal
    # A parameter that takes any value takes a string, and one bare word can be nothing else.
    if word.isidentifier() and parameters.get(key or "") == ALL_TYPES:
        piece.refusal = None


def _name_by_order(text: str, arguments: list[Argument], at: int, parameters: Parameters) -> str:
    keys = list(parameters)
    if at and arguments[at - 1].key is not None:
        cause = "an argument with no name follows one with a name"
    elif at >= len(keys):
        cause = "an argument has no name, and no schema gives it one"
    elif any(argument.key == keys[at] for argument in arguments):
        cause = f"the argument {keys[at]!r} is given twice"
    else:
        return keys[at]
    raise broken_call(cause, text, arguments[at].piece.start, "an argument's name")


def _typed(reply: ReplyContext, argument: Argument, slot: Slot | None) -> Piece:
    if argument.members is not None:
        return _of_elements(reply, argument.piece.start, argument.members, slot)
    if not (argument.is_raw and slot):
        return argument.piece
    # A schema may leave the type out, and describe only items or members.
    is_container = slot.types == ALL_TYPES and slot.describes_entries
    return _of_raw(reply, argument.piece, frozenset({"array", "object"}) if is_container else slot.types)


def _of_elements(reply: ReplyContext, start: int, members: list[Argument], slot: Slot | None) -> Piece:
    """Items make an array, unless the schema wants none. In an object, so does a key that repeats."""
    types = slot.types if slot else ALL_TYPES
    are_items = all(each.key in reply.formats.keys.item for each in members)
    if "array" in types and (
        are_items or ("object" not in types and len({each.key for each in members}) == 1)
    ):
        return _as_array(
            start, [_typed(reply, each, slot and slot.at(at)) for at, each in enumerate(members)]
        )
    typed = []
    for key, group in groupby(members, lambda member: member.key or ""):
        first, *others = group
        inner = slot and slot.at(key)
        if others:
            items = [_typed(reply, each, inner and inner.at(at)) for at, each in enumerate((first, *others))]
        typed.append(
            Argument(key, _as_array(items[0].start, items) if others else _typed(reply, first, inner))
        )
    return _as_object((start, typed[-1].piece.end if typed else start), typed, typed)


def _as_array(start: int, items: list[Piece]) -> Piece:
    edits, pos = [], start
    for at, item in enumerate(items):
        edits += [Edit(pos, item.start, ", " if at else "[", CALL_FRAME), *item.edits]
        pos = item.end
    edits.append(Edit(pos, pos, "]" if items else "[]", CALL_FRAME))
    return Piece(start, pos, [item.value for item in items], edits)


def _of_raw(reply: ReplyContext, raw: Piece, types: frozenset[str]) -> Piece:
    """Raw text is read as a value if the schema wants one that is no string, or allows null."""
    if not types or types == ALL_TYPES or raw.is_cut:
        return raw
    if not raw.value.strip():
        empty: Any = {} if "object" in types else []
        is_empty = "string" not in types and TYPE_OF[type(empty)] in types
        return rewritten((raw.start, raw.end), empty, str(empty), raw.edits[0].rule) if is_empty else raw
    doubts = [edit.rule for edit in raw.edits if edit.rule.risk is not Risk.SAFE]
    if "string" in types:
        if "null" not in types or not reply.formats.patterns["(?#literal)"].fullmatch(raw.value):
            return raw
        types, doubts = frozenset({"null"}), [*doubts, RAW_NULL]
    if reply.text.startswith(raw.value, raw.start) and len(raw.value) == raw.end - raw.start:
        piece = reply.values.between(raw.start, raw.end)
    else:  # entities were decoded
        piece = reply.values.unwrapped(raw, RAW_TEXT)
    if piece.error or piece.refusal or TYPE_OF[type(piece.value)] not in types - {"string"}:
        return raw
    piece.edits = [*(Edit(piece.start, piece.start, "", rule) for rule in doubts), *piece.edits]
    return piece


def _as_object(span: Span, arguments: list[Argument], as_written: list[Argument]) -> Piece:
    """All that stands between two values becomes the key of the second."""
    whole = Piece(*span, {})
    edits: list[Edit] = []
    pos, before = whole.start, "{"
    for (key, piece, *_), written in zip(arguments, as_written, strict=True):
        rule = KEY_COLLISION if key in whole.value else POSITIONAL if written.key is None else CALL_FRAME
        edits.append(Edit(pos, piece.start, f"{before}{quoted(key or '')}: ", rule))
        edits += piece.edits
        whole.value[key] = piece.value
        whole.refusal = whole.refusal or piece.refusal
        pos, before = piece.end, ", "
    edits.append(Edit(pos, whole.end, "}" if arguments else "{}", CALL_FRAME))
    whole.edits = edits
    return whole
