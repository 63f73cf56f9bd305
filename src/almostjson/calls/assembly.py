"""Makes a call of a draft: finds its tool, names and types its arguments, and writes its frame as JSON."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from almostjson.calls.drafts import Argument, Draft
from almostjson.calls.pieces import Piece, quoted
from almostjson.calls.reply import Reply
from almostjson.calls.rules import (
    CALL_FRAME,
    CALL_SHAPE,
    CUT_OFF,
    POSITIONAL,
    RAW_NULL,
    TOOL_NAME,
    broken_call,
    cut_call,
)
from almostjson.result import Result, recorded_edits
from almostjson.rules import KEY_COLLISION, Risk, Rule
from almostjson.schema.acceptance import accepted, check_risk
from almostjson.schema.keywords import ALL_TYPES
from almostjson.text.edits import Edit

if TYPE_CHECKING:
    from almostjson.schema.validation import Schema

_JSON_TYPES = {
    dict: "object",
    list: "array",
    bool: "boolean",
    int: "number",
    float: "number",
    type(None): "null",
}

Parameters = Mapping[str, frozenset[str]]


def result_of_call(reply: Reply, draft: Draft, max_risk: Risk) -> Result:
    """Its value is `{"name": ..., "arguments": {...}}`. Raises RepairError."""
    if draft.error:
        raise draft.error
    text, name = reply.text, _tool_of(reply, draft)
    schema = reply.schema(name)
    piece = _arguments_of(reply, draft, schema)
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
        raise reply.tools.unknown(
            draft.name, reply.text, max(draft.start, reply.text.find(draft.name, draft.start, draft.end))
        )
    draft.doubts.append(TOOL_NAME)
    draft.keeps_frame = False
    return matches[0]


def _arguments_of(reply: Reply, draft: Draft, schema: Schema | None) -> Piece:
    if draft.whole:
        if draft.whole.error:
            raise draft.whole.error
        return draft.whole
    arguments = draft.arguments
    for key, piece, _ in arguments:
        if piece.refusal and (key is None or _is_expression(reply, piece)):
            raise piece.refusal
        if piece.refusal and schema and _is_word_for_anything(piece, schema.properties.get(key or "")):
            piece.refusal = None
    if not any(argument.key is None or argument.is_raw for argument in arguments):
        return _as_object(draft, arguments, {})
    parameters = schema.properties if schema else {}
    if (
        len(arguments) == 1
        and arguments[0].key is None
        and _is_all_arguments(arguments[0].piece.value, parameters)
    ):
        if not parameters.keys() >= arguments[0].piece.value.keys():
            draft.doubts.append(CALL_SHAPE)
        return arguments[0].piece
    named = _named(reply.text, arguments, parameters)
    typed = [_typed(reply, each, parameters.get(each.key or "")) if each.is_raw else each for each in named]
    return _as_object(draft, typed, {at: POSITIONAL for at, each in enumerate(arguments) if each.key is None})


def _is_expression(reply: Reply, piece: Piece) -> bool:
    """For unquoted text. What it stands for is never worked out, and its spelling is not the value."""
    return isinstance(piece.value, str) and bool(reply.formats.terminals["EXPRESSION"].search(piece.value))


def _is_word_for_anything(piece: Piece, types: frozenset[str] | None) -> bool:
    """A parameter that takes any value takes a string, and one bare word can be nothing else."""
    return types == ALL_TYPES and isinstance(piece.value, str) and piece.value.isidentifier()


def _is_all_arguments(value: Any, parameters: Parameters) -> bool:
    """Whether the object in `name({...})` holds the arguments, and is not the first of them."""
    if not isinstance(value, dict):
        return False
    first = next(iter(parameters.values()), frozenset())
    return "object" not in first or (bool(value) and parameters.keys() >= value.keys())


def _named(text: str, arguments: list[Argument], parameters: Parameters) -> list[Argument]:
    keys, named = list(parameters), []
    keywords = {argument.key for argument in arguments}
    for at, argument in enumerate(arguments):
        if argument.key is None:
            if at and arguments[at - 1].key is not None:
                cause = "an argument with no name follows one with a name"
            elif at >= len(keys):
                cause = (
                    "the tool takes fewer arguments"
                    if keys
                    else "an argument has no name, and no schema gives it one"
                )
            elif keys[at] in keywords:
                cause = f"the argument {keys[at]!r} is given twice"
            else:
                named.append(argument._replace(key=keys[at]))
                continue
            raise broken_call(cause, text, argument.piece.start, "an argument's name")
        named.append(argument)
    return named


def _typed(reply: Reply, argument: Argument, types: frozenset[str] | None) -> Argument:
    """Raw text is read as a value if the schema wants one that is no string."""
    raw = argument.piece
    if not types or types == {"string"} or not raw.value.strip() or raw.is_cut:
        return argument
    if "string" in types and not (
        "null" in types and reply.formats.patterns["(?#literal)"].fullmatch(raw.value)
    ):
        return argument
    piece = reply.values.between(raw.start, raw.end)
    kind = _JSON_TYPES.get(type(piece.value), "")
    if piece.error or piece.refusal or types.isdisjoint((kind, "integer") if kind == "number" else (kind,)):
        return argument
    doubts = [edit.rule for edit in raw.edits if edit.rule.risk is not Risk.SAFE]
    if "string" in types:
        if piece.value is not None or types == ALL_TYPES:
            return argument
        doubts.append(RAW_NULL)
    piece.edits = [*(Edit(piece.start, piece.start, "", rule) for rule in doubts), *piece.edits]
    return argument._replace(piece=piece)


def _as_object(draft: Draft, arguments: list[Argument], rules: dict[int, Rule]) -> Piece:
    """All that stands between two values becomes the key of the second."""
    whole = Piece(draft.name_end, draft.end, {})
    edits: list[Edit] = []
    pos, before = whole.start, "{"
    for at, (key, piece, _) in enumerate(arguments):
        rule = KEY_COLLISION if key in whole.value else rules.get(at, CALL_FRAME)
        edits.append(Edit(pos, piece.start, f"{before}{quoted(key or '')}: ", rule))
        edits += piece.edits
        whole.value[key] = piece.value
        whole.refusal = whole.refusal or piece.refusal
        pos, before = piece.end, ", "
    edits.append(Edit(pos, whole.end, "}" if arguments else "{}", CALL_FRAME))
    whole.edits = edits
    return whole


def _framed(text: str, draft: Draft, name: str, arguments: Piece) -> Result:
    """A doubt about the call as a whole is a rewrite that changes no character."""
    start, end = span = draft.start, draft.end
    edits = [Edit(start, start, "", rule) for rule in dict.fromkeys(draft.doubts)] if draft.doubts else []
    if draft.keeps_frame and not draft.is_cut:
        edits += arguments.edits
    else:
        edits.append(Edit(start, arguments.start, f'{{"name": {quoted(name)}, "arguments": ', CALL_FRAME))
        edits += arguments.edits
        edits.append(Edit(arguments.end, end, "}", CUT_OFF if draft.is_cut else CALL_FRAME))
    return Result({"name": name, "arguments": arguments.value}, text, span, edits, span)
