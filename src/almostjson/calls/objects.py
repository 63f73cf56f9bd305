"""Finds the calls in a JSON value, by the keys that the families' `//@ call` lines list."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from almostjson.calls.drafts import Argument, Draft, Evidence, failed
from almostjson.calls.pieces import Piece, Strict, rewritten
from almostjson.calls.reply import Reply
from almostjson.calls.rules import CALL_EXTRA, CALL_FRAME, CALL_SHAPE, broken_call, cut_call
from almostjson.rules import TRUNCATING, UNWRAP_STRING, Risk
from almostjson.text.edits import Edit, Span, patch

_DEEPEST = 8
_RESULT_KEYS = {"name", "arguments"}


class Objects:
    """`in_string` gives the calls that a string holds."""

    def __init__(self, reply: Reply, piece: Piece, in_string: Callable[[Piece], list[Draft]]) -> None:
        self._reply = reply
        self._keys = reply.formats.keys
        self._piece = piece
        self._strict = Strict(reply.text, piece)
        self._in_string = in_string

    def drafts(self, is_marked: bool) -> list[Draft]:
        piece = self._piece
        drafts = list(self._within(piece.value, self._strict.span, is_marked, 0))
        # What was dropped after the last call may have been the beginning of another.
        for edit in piece.edits if drafts and not drafts[-1].error and not drafts[-1].is_cut else ():
            if edit.rule.risk is Risk.LOSSY and edit.start >= drafts[-1].end and edit.end > edit.start:
                return [*drafts, self._failed(edit.start, piece.end, [edit], edit.rule.message)]
        return drafts

    def _within(self, value: Any, span: Span, is_meant: bool, depth: int) -> Iterator[Draft]:
        """With `is_meant`, what is no call is a broken one."""
        if depth > _DEEPEST:
            return
        if isinstance(value, list):
            yield from self._listed(value, span, is_meant, depth)
            return
        if isinstance(value, dict):
            spans = dict(self._strict.entries(span))
            if draft := self._call(value, span, spans, is_meant):
                yield draft
                return
            held = [key for key in value if key in self._keys["list"] or key in self._keys["within"]]
            found = [
                draft
                for key in held
                if isinstance(value[key], (dict, list))
                for draft in self._within(value[key], spans[key], key in self._keys["list"], depth + 1)
            ]
            if len(found) == 1 and not found[0].id:
                found[0].id = self._string(value, "id") if type(value[held[0]]) is dict else None
        else:
            found = self._in_string(self._strict.part(span, value)) if isinstance(value, str) else []
        yield from found
        if is_meant and not found:
            yield self._not_a_call(span)

    def _listed(self, items: list[Any], span: Span, is_meant: bool, depth: int) -> Iterator[Draft]:
        spans = [each for _, each in self._strict.entries(span)]
        found = [
            list(self._within(item, at, is_meant, depth + 1)) for item, at in zip(items, spans, strict=True)
        ]
        # In a list that is the whole value, one call shows that the rest were meant as calls.
        if depth == 0 and not is_meant and any(found) and not all(found):
            if all(CALL_SHAPE in draft.doubts for drafts in found for draft in drafts):
                return iter(())
            found = [
                drafts or list(self._within(item, at, True, 1))
                for drafts, item, at in zip(found, items, spans, strict=True)
            ]
        return (draft for drafts in found for draft in drafts)

    def _call(
        self, members: dict[str, Any], span: Span, spans: dict[str, Span], is_meant: bool
    ) -> Draft | None:
        keys, reply = self._keys, self._reply
        name_key = next(
            (key for key in (*keys["name"], *keys["title"]) if type(members.get(key)) is str), None
        )
        if name_key is None:
            return self._keyed_by_name(members, span, spans, is_meant)
        name = members[name_key]
        if not reply.is_tool(name) and not reply.formats.terminals["NAME"].fullmatch(name):
            return None
        key = next((key for key in keys["arguments"] if key in members), None)
        if key and key in reply.parameters(name) and not isinstance(members[key], dict):
            key = None  # it is one of the arguments beside the name
        if key and self._is_definition(members[key], name):
            return None
        others = [each for each in members if each not in (name_key, key)]
        is_plain = name_key in keys["name"] or is_meant
        if key is None:
            return self._flat(members, name, others, span, spans, is_plain)
        has_extras = any(each not in keys["aside"] and each not in keys["id"] for each in others)
        is_shapely = self._holds_arguments(members[key]) and (not has_extras or key in _RESULT_KEYS)
        if not (is_plain or is_shapely or reply.is_tool(name)):
            return None
        draft = self._draft(name, span, Evidence.SHAPE)
        draft.id = self._string(members, "id")
        draft.whole = arguments_in(reply, self._strict.part(spans[key], members[key]))
        if has_extras:
            draft.doubts.append(CALL_EXTRA)
        is_untouched = self._weigh(draft, span, [spans[key]])
        draft.keeps_frame = is_untouched and members.keys() == _RESULT_KEYS
        return draft

    def _flat(
        self,
        members: dict[str, Any],
        name: str,
        others: list[str],
        span: Span,
        spans: dict[str, Span],
        is_plain: bool,
    ) -> Draft | None:
        """The arguments stand beside the name."""
        parameters = self._reply.parameters(name)
        if self._reply.is_tool(name):
            asides = (*self._keys["aside"], *self._keys["id"])
            kept = [key for key in others if key in parameters or key not in asides]
            if (
                not is_plain
                and (kept != others or not parameters.keys() >= {*kept})
                and not self._piece.is_cut
            ):
                return None
            others = kept
        elif not (is_plain or (not others and self._is_begun_tool(name))):
            return None
        draft = self._draft(name, span, Evidence.SHAPE)
        draft.arguments = [Argument(key, self._strict.part(spans[key], members[key])) for key in others]
        draft.arguments.sort(key=lambda argument: argument.piece.start)
        if not is_plain:
            draft.doubts.append(CALL_SHAPE)
        self._weigh(draft, span, sorted(spans[key] for key in others))
        return draft

    def _keyed_by_name(
        self, members: dict[str, Any], span: Span, spans: dict[str, Span], is_meant: bool
    ) -> Draft | None:
        """`{name: arguments}` is also how data looks, so it needs a tool of that name, or a marker."""
        if len(members) != 1:
            return None
        ((name, arguments),) = members.items()
        is_wrapper = (
            name in self._keys["list"] or name in self._keys["within"] or name in self._keys["arguments"]
        )
        if not isinstance(arguments, dict) or not (
            self._reply.is_tool(name) or (is_meant and not is_wrapper)
        ):
            return None
        draft = self._draft(name, span, Evidence.SHAPE)
        draft.whole = self._strict.part(spans[name], arguments)
        self._weigh(draft, span, [spans[name]])
        return draft

    def _draft(self, name: str, span: Span, evidence: Evidence) -> Draft:
        draft = Draft(*self._strict.place(span))
        draft.name, draft.evidence = name, evidence
        return draft

    def _weigh(self, draft: Draft, span: Span, kept: list[Span]) -> bool:
        """The frame's repairs count, though it is written anew. Gives whether it needed none."""
        edits = self._strict.edits_around(span, kept)
        for edit in edits:
            if edit.rule.id in TRUNCATING:
                draft.is_cut = True
            elif edit.rule.risk is not Risk.SAFE:
                draft.doubts.append(edit.rule)
        return not edits

    def _is_begun_tool(self, name: str) -> bool:
        tools = self._reply.tools
        return tools is not None and self._piece.is_cut and tools.has_one_that_begins(name)

    def _string(self, members: dict[str, Any], kind: str) -> str | None:
        return next((members[key] for key in self._keys[kind] if type(members.get(key)) is str), None)

    def _is_definition(self, arguments: Any, name: str) -> bool:
        keys = {*self._keys["definition"]}
        if not isinstance(arguments, dict) or not arguments.keys() >= keys:
            return False
        schemas = [
            each for key in keys if isinstance(arguments[key], dict) for each in arguments[key].values()
        ]
        return (
            all(isinstance(each, dict) for each in schemas)
            and not self._reply.parameters(name).keys() >= keys
        )

    def _holds_arguments(self, value: Any) -> bool:
        return isinstance(value, dict) or (
            isinstance(value, str) and bool(self._reply.formats.terminals["ARGUMENTS"].match(value.lstrip()))
        )

    def _not_a_call(self, span: Span) -> Draft:
        part = self._strict.part(span)
        return self._failed(
            part.start, part.end, list(part.edits), "this is not a call: it lacks a name or arguments"
        )

    def _failed(self, start: int, end: int, edits: list[Edit], cause: str) -> Draft:
        text = self._reply.text
        is_cut = any(edit.rule.id in TRUNCATING for edit in edits)
        error = cut_call(text, end) if is_cut else broken_call(cause, text, start, "a call")
        return failed(error, start, end, Evidence.SHAPE)


def arguments_in(reply: Reply, piece: Piece) -> Piece:
    """Arguments that were written as a string, or as nothing at all, become an object."""
    span, rules = (piece.start, piece.end), [edit.rule for edit in piece.edits]
    if piece.value in (None, "", []):
        return rewritten(span, {}, "{}", CALL_FRAME, *rules)
    if not isinstance(piece.value, str) or not reply.formats.terminals["ARGUMENTS"].match(
        piece.value.lstrip()
    ):
        return piece
    held = reply.values.held(piece.value, piece.start)
    if held.error:
        return held
    strict = patch(piece.value, held.edits, held.start, held.end)
    unwrapped = rewritten(
        span, held.value, strict, UNWRAP_STRING, *rules, *(edit.rule for edit in held.edits)
    )
    unwrapped.error = held.refusal
    return arguments_in(reply, unwrapped) if isinstance(held.value, str) else unwrapped
