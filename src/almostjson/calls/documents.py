"""Finds the calls in a JSON value: one call, a list of them, or a whole response."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any

from almostjson.calls.context import ReplyContext
from almostjson.calls.drafts import Draft, Evidence, Piece, failed
from almostjson.calls.objects import Node, Nodes, Object, doubted
from almostjson.calls.rules import CALL_EXTRA, CALL_SHAPE, broken_call, cut_call
from almostjson.errors import RepairError
from almostjson.parser.reading import no_cost
from almostjson.retry import clip, finding_in
from almostjson.rules import Risk

_DEEPEST = 8
_REACH = 2000  # characters past its fault that broken JSON is taken to run on for, at most
_SHOWN = 40  # characters of a value in a message

InString = Callable[[ReplyContext, Piece], list[Draft]]  # gives the call that a string holds


def calls_in(reply: ReplyContext, piece: Piece, is_meant: bool, in_string: InString) -> list[Draft]:
    """With `is_meant`, what is no call is a broken one."""
    if piece.error:
        return _calls_in_broken(reply, piece, piece.error, is_meant, in_string)
    nodes = Nodes(reply.text, piece)
    drafts = _Document(reply, nodes, in_string).within(nodes.root, is_meant, 0)
    # What was dropped after the last call may have been the beginning of another.
    for start, end, _, rule in piece.edits if drafts and not drafts[-1].breaks_off else ():
        if rule.risk is Risk.LOSSY and drafts[-1].end <= start < end:
            error = (
                cut_call(reply.text, end)
                if piece.is_cut
                else broken_call(finding_in(rule.message), reply.text, start)
            )
            return [*drafts, failed(error, start, end, Evidence.SHAPE)]
    return drafts


class _Document:
    def __init__(self, reply: ReplyContext, nodes: Nodes, in_string: InString) -> None:
        self._reply = reply
        self._nodes = nodes
        self._in_string = in_string

    def within(self, node: Node, is_meant: bool, depth: int) -> list[Draft]:
        kind = type(node.value) if depth < _DEEPEST else None
        if kind is list:
            return self._in_list(node, is_meant, depth)
        drafts = []
        if kind is dict:
            keys = self._reply.formats.keys
            if not is_meant and any(node.value.get(key) in keys.quoting for key in keys.kind):
                return []
            found = Object(self._reply, self._nodes, node, is_meant)
            drafts = found.drafts() or self._in_wrapper(found, is_meant, depth)
            if not drafts and depth == 1 and type(self._nodes.root.value) is list:
                drafts = doubted(self._in_member(found, node))
        elif kind is str:
            drafts = self._in_string(self._reply, self._nodes.piece_of(node))
        return drafts if drafts or not is_meant else [self._not_a_call(node)]

    def _in_list(self, node: Node, is_meant: bool, depth: int) -> list[Draft]:
        if len(node.value) == 2 and (pair := Object(self._reply, self._nodes, node, is_meant).as_pair()):
            return pair
        items = self._nodes.entries(node)
        found = [self.within(item, is_meant, depth + 1) for item in items]
        # In a list that is the whole value, one plain call shows that the rest were meant as calls.
        if depth == 0 and any(found) and not all(found):
            if all(CALL_SHAPE in draft.doubts for drafts in found for draft in drafts):
                return []
            found = [drafts or self.within(item, True, 1) for drafts, item in zip(found, items, strict=True)]
        return [draft for drafts in found for draft in drafts]

    def _in_wrapper(self, wrapper: Object, is_meant: bool, depth: int) -> list[Draft]:
        keys, drafts = self._reply.formats.keys, []
        for entry in wrapper.entries:
            is_object = type(entry.value) is dict
            if not is_object and type(entry.value) is not list:
                continue
            if entry.key in keys.list or entry.key in keys.within:
                found = self.within(entry, entry.key in keys.list or (is_meant and is_object), depth + 1)
                if is_object and len(found) == 1:
                    found[0].id = found[0].id or wrapper.id
                    found[0].doubts += [CALL_EXTRA for each in wrapper.entries if each.key in keys.arguments]
                drafts += found
            elif self._names_a_tool(entry.value if is_object else next(iter(entry.value), None)):
                drafts += doubted(self.within(entry, True, depth + 1))
            elif self._reply.tools and self._holds_named_call(entry.value, depth):
                drafts += doubted(self.within(entry, False, depth + 1))
        return drafts

    def _in_member(self, wrapper: Object, node: Node) -> list[Draft]:
        """An item of a list that is a quoted call with a label, or with nothing for a value."""
        if len(wrapper.entries) != 1:
            return []
        (entry,) = wrapper.entries
        string = self._nodes.piece_of(node)
        string.value = entry.value or entry.key
        drafts = self._in_string(self._reply, string) if type(string.value) is str else []
        return [draft for draft in drafts if self._reply.is_tool(draft.name)]

    def _names_a_tool(self, value: Any) -> bool:
        """By a key that only calls have, and so under any key."""
        names = [value.get(key) for key in self._reply.formats.keys.name] if type(value) is dict else []
        return any(type(name) is str and self._reply.is_tool(name) for name in names)

    def _holds_named_call(self, value: Any, depth: int) -> bool:
        if depth >= _DEEPEST or type(value) not in (dict, list):
            return False
        inner = value.values() if type(value) is dict else value
        return self._names_a_tool(value) or any(self._holds_named_call(each, depth + 1) for each in inner)

    def _not_a_call(self, node: Node) -> Draft:
        text, piece, keys = self._reply.text, self._nodes.piece_of(node), self._reply.formats.keys
        names = (
            [node.value[key] for key in (*keys.name, *keys.title) if key in node.value]
            if type(node.value) is dict
            else None
        )
        if names is None:
            cause = f"a call must be an object, not {clip(text[piece.start : piece.end], _SHOWN)}"
        elif not names:
            cause = "the call does not name its tool"
        elif type(names[0]) is str and self._reply.formats.terminals["NAME"].fullmatch(names[0]):
            cause = "this is a tool's definition, and no call"
        else:
            cause = f"{clip(json.dumps(names[0], ensure_ascii=False), _SHOWN)} is no name of a tool"
        error = cut_call(text, piece.end) if piece.is_cut else broken_call(cause, text, piece.start, "a call")
        return failed(error, piece.start, piece.end, Evidence.SHAPE)


def _calls_in_broken(
    reply: ReplyContext, piece: Piece, error: RepairError, is_meant: bool, in_string: InString
) -> list[Draft]:
    """The error, if the text looks like calls. In a list it stands among the items that are whole."""
    text, terminals = reply.text, reply.formats.terminals
    end = piece.end
    if not reply.formats.marker.match(text, end):
        paragraph = terminals["PARAGRAPH_END"].search(text, end, end + _REACH)
        end = paragraph.start() if paragraph else end
    if not (is_meant or _looks_like_calls(reply, piece.start, end)):
        return []
    drafts: list[Draft] = []
    pos, has_fault = piece.start, False
    is_list = terminals["FIRST_ITEM"].match(text, pos)
    while before := is_list and terminals["ITEM" if drafts else "FIRST_ITEM"].search(text, pos, end):
        item = reply.values.plainly(before.end(), no_cost)
        found = calls_in(reply, item, False, in_string) if item and not item.is_cut else []
        if not found and not (drafts and drafts[-1].error):
            fault = (
                broken_call("this call cannot be read", text, before.end(), "a call") if has_fault else error
            )
            after = terminals["ITEM"].search(text, before.end(), end)
            draft = failed(fault, before.end(), before.end(), Evidence.SHAPE)
            found, has_fault = [_named(reply, draft, after.start() + 1 if after else end)], True
        drafts += found
        pos = item.end - 1 if item and not item.is_cut else before.end()
    piece.end = max(piece.end, pos + 1)
    if has_fault:
        return drafts
    draft = failed(error, piece.start, piece.end, Evidence.SHAPE)
    return [*drafts, draft if drafts else _named(reply, draft, end)]


def _named(reply: ReplyContext, draft: Draft, end: int) -> Draft:
    """Gives a call that has no reading the name, id and arguments that its members show."""
    text, keys, terminals = reply.text, reply.formats.keys, reply.formats.terminals
    for member in terminals["MEMBER"].finditer(text, draft.start, end):
        key, word = member["key"], member["word"]
        if word and key in (*keys.name, *keys.title) and not (draft.name or draft.whole):
            draft.name = word
        elif word and key in keys.id and not draft.whole:
            draft.id = word
        elif key in keys.arguments and not draft.whole:
            written = text[member.start("value") : end].rstrip()
            # The last brace is the call's own, unless the arguments lack theirs.
            is_outer = written.endswith("}") and written.count("}") > written.count("{")
            draft.whole = Piece(member.start("value"), member.start("value") + len(written) - is_outer)
        elif word and key in (*keys.name, *keys.title) and not draft.name and reply.is_tool(word):
            draft.name = word
    return draft


def _looks_like_calls(reply: ReplyContext, start: int, end: int) -> bool:
    """Whether text with no reading has the keys of a call, or a tool for a name."""
    keys = reply.formats.keys
    members = [
        (key, word) for key, _, word in reply.formats.terminals["MEMBER"].findall(reply.text, start, end)
    ]
    found = {key for key, _ in members}
    names = [key for key, _ in members[:1]] + [word for key, word in members if key in keys.title]
    has_both = not (found.isdisjoint(keys.title) or found.isdisjoint(keys.arguments))
    return has_both or not found.isdisjoint((*keys.name, *keys.list)) or any(map(reply.is_tool, names))
