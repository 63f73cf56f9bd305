"""Makes one object of a call's arguments: names the positional ones, and types raw text."""

from __future__ import annotations

from collections.abc import Mapping

from almostjson.calls.drafts import Argument, Draft
from almostjson.calls.pieces import Piece, quoted
from almostjson.calls.reply import Reply
from almostjson.calls.rules import CALL_FRAME, CALL_SHAPE, POSITIONAL, RAW_NULL, broken_call
from almostjson.rules import KEY_COLLISION, Risk
from almostjson.schema.shapes import ALL_TYPES, TYPE_OF
from almostjson.text.edits import Edit

Parameters = Mapping[str, frozenset[str]]  # in order, each with its JSON types


def arguments_of(reply: Reply, draft: Draft) -> Piece:
    """Raises RepairError."""
    if draft.whole:
        if draft.whole.error:
            raise draft.whole.error
        return draft.whole
    written = draft.arguments
    if all(key is not None and not (is_raw or piece.refusal) for key, piece, is_raw in written):
        return _as_object(draft, written)
    parameters = reply.parameters(draft.name)
    if len(written) == 1 and _holds_them_all(written[0], parameters):
        if not parameters.keys() >= written[0].piece.value.keys():
            draft.doubts.append(CALL_SHAPE)
        return written[0].piece
    arguments = []
    for at, (key, piece, is_raw) in enumerate(written):
        if piece.refusal:
            _check_unquoted(reply, written[at], parameters)
        key = _name_by_order(reply.text, written, at, parameters) if key is None else key
        arguments.append(Argument(key, _typed(reply, piece, parameters.get(key)) if is_raw else piece))
    return _as_object(draft, arguments)


def _holds_them_all(argument: Argument, parameters: Parameters) -> bool:
    """Whether the object in `name({...})` is the arguments, and not the first of them."""
    value = argument.piece.value
    if argument.key is not None or type(value) is not dict:
        return False
    first = next(iter(parameters.values()), frozenset())
    return "object" not in first or (bool(value) and parameters.keys() >= value.keys())


def _check_unquoted(reply: Reply, argument: Argument, parameters: Parameters) -> None:
    """What an expression stands for is never worked out, and its spelling is not its value."""
    key, piece, _ = argument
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


def _typed(reply: Reply, raw: Piece, types: frozenset[str] | None) -> Piece:
    """Raw text is read as a value if the schema wants one that is no string, or allows null."""
    if not types or types == ALL_TYPES or not raw.value.strip() or raw.is_cut:
        return raw
    doubts = [edit.rule for edit in raw.edits if edit.rule.risk is not Risk.SAFE]
    if "string" in types:
        if "null" not in types or not reply.formats.patterns["(?#literal)"].fullmatch(raw.value):
            return raw
        types, doubts = frozenset({"null"}), [*doubts, RAW_NULL]
    piece = reply.values.between(raw.start, raw.end)
    if piece.error or piece.refusal or TYPE_OF[type(piece.value)] not in types - {"string"}:
        return raw
    piece.edits = [*(Edit(piece.start, piece.start, "", rule) for rule in doubts), *piece.edits]
    return piece


def _as_object(draft: Draft, arguments: list[Argument]) -> Piece:
    """All that stands between two values becomes the key of the second."""
    whole = Piece(draft.name_end, draft.end, {})
    edits: list[Edit] = []
    pos, before = whole.start, "{"
    for (key, piece, _), written in zip(arguments, draft.arguments, strict=True):
        rule = KEY_COLLISION if key in whole.value else POSITIONAL if written.key is None else CALL_FRAME
        edits.append(Edit(pos, piece.start, f"{before}{quoted(key or '')}: ", rule))
        edits += piece.edits
        whole.value[key] = piece.value
        whole.refusal = whole.refusal or piece.refusal
        pos, before = piece.end, ", "
    edits.append(Edit(pos, whole.end, "}" if arguments else "{}", CALL_FRAME))
    whole.edits = edits
    return whole
