"""Whether one JSON object is a call, by the keys that the families' `//@ call` lines list."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator
from typing import Any, NamedTuple

from almostjson.calls.context import ReplyContext
from almostjson.calls.drafts import Argument, Draft, Evidence, Piece, rewritten
from almostjson.calls.rules import CALL_ASIDE, CALL_EXTRA, CALL_FRAME, CALL_SHAPE
from almostjson.rules import TRUNCATING, UNWRAP_STRING, Risk, Rule
from almostjson.text.edits import Edit, Span, patch
from almostjson.text.positions import OffsetMap
from almostjson.text.strict import entries_of, skip_blank


class Node(NamedTuple):
    """A value, and where it stands in the piece's strict JSON. In an array the key is empty."""

    key: str
    value: Any
    start: int
    end: int


class Nodes:
    def __init__(self, source: str, piece: Piece) -> None:
        self.piece = piece
        self.is_cut = piece.is_cut  # once, as it goes through every edit
        self._text = patch(source, piece.edits, piece.start, piece.end)
        self._offsets = OffsetMap(piece.edits, piece.start) if piece.edits else None
        self.root = Node("", piece.value, skip_blank(self._text, 0), len(self._text))

    def entries(self, container: Node) -> list[Node]:
        """With any key that repeats, which the container's value has lost."""
        is_object = type(container.value) is dict
        return [
            tuple.__new__(Node, (key if is_object else "", value, start, end))
            for key, value, _, start, end in entries_of(self._text, container.start)
        ]

    def span_of(self, node: Node) -> Span:
        if self._offsets is None:
            return self.piece.start + node.start, self.piece.start + node.end
        return self._offsets.start_in_source(node.start), self._offsets.end_in_source(node.end)

    def piece_of(self, node: Node) -> Piece:
        """An edit that reaches over the node's edge gives it what lies within."""
        if self._offsets is None:
            return Piece(*self.span_of(node), node.value)
        touching = self._touching(node)
        edits = [self.piece.edits[at] for at in touching]
        for at in (0, -1) if edits else ():
            start, end = self._offsets.replacements[touching[at]]
            edits[at] = edits[at]._replace(
                replacement=self._text[max(start, node.start) : min(end, node.end)]
            )
        piece, refusal = Piece(*self.span_of(node), node.value, edits), self.piece.refusal
        piece.refusal = refusal if refusal and any(edit.rule.id == refusal.rule for edit in edits) else None
        return piece

    def edits_around(self, container: Node, entries: list[Node]) -> list[Edit]:
        """The container's edits, but for those that lie wholly in one of these entries."""
        if self._offsets is None:
            return []
        places = self._offsets.replacements
        inner = {
            at
            for entry in entries
            for at in self._touching(entry)
            if entry.start <= places[at][0] and places[at][1] <= entry.end
        }
        return [self.piece.edits[at] for at in self._touching(container) if at not in inner]

    def _touching(self, node: Node) -> range:
        places = self._offsets.replacements if self._offsets else []
        return range(
            bisect_left(places, True, key=lambda place: place[1] > node.start),
            bisect_left(places, True, key=lambda place: place[0] >= node.end),
        )


_RESULT_KEYS = {"name", "arguments"}


class Object:
    """With `is_meant`, a marker or a list of calls shows that it is one."""

    def __init__(self, reply: ReplyContext, nodes: Nodes, node: Node, is_meant: bool) -> None:
        self._reply = reply
        self._keys = reply.formats.keys
        self._nodes = nodes
        self._node = node
        self._is_meant = is_meant
        self.entries = nodes.entries(node)

    @property
    def id(self) -> str | None:
        return next((id for id in map(self._node.value.get, self._keys.id) if type(id) is str), None)

    def drafts(self) -> list[Draft]:
        name = self._name()
        if name is None:
            return self._keyed_by_names() or self.as_pair()
        if not self._reply.is_tool(name.value) and not self._reply.formats.terminals["NAME"].fullmatch(
            name.value
        ):
            return []
        is_plain = self._is_meant or name.key in self._keys.name
        others = [entry for entry in self.entries if entry is not name]
        arguments = self._arguments(name.value, others)
        if arguments:
            others.remove(arguments)
            return self._nested(name.value, arguments, others, is_plain)
        if len(others) == 1 and self._holds_parameters(name.value, others[0]):
            return doubted(self._nested(name.value, others[0], [], is_plain))
        return self._flat(name.value, others, is_plain)

    def as_pair(self) -> list[Draft]:
        """Just a tool's name and its arguments, as a pair or under a key that no family lists."""
        if len(self.entries) != 2:
            return []
        name, arguments = self.entries
        if type(name.value) is not str or type(arguments.value) is not dict:
            return []
        if arguments.key not in ("", *self._keys.arguments) or not self._reply.is_tool(name.value):
            return []
        return doubted(self._nested(name.value, arguments, [], False))

    def _holds_parameters(self, name: str, entry: Node) -> bool:
        """Under a key that no family lists."""
        parameters = self._reply.parameters(name) if type(entry.value) is dict and entry.value else {}
        return bool(parameters) and entry.key not in parameters and parameters.keys() >= entry.value.keys()

    def _name(self) -> Node | None:
        """An argument beside the name may have a name key too."""
        keys = (*self._keys.name, *self._keys.title)
        names = [entry for entry in self.entries if entry.key in keys and type(entry.value) is str]
        if len(names) > 1:
            names.sort(key=lambda each: (not self._reply.is_tool(each.value), keys.index(each.key)))
        return names[0] if names else None

    def _arguments(self, name: str, others: list[Node]) -> Node | None:
        """The entry that holds them all, and is not one of them."""
        keys = self._keys.arguments
        found = min(
            (each for each in others if each.key in keys), key=lambda each: keys.index(each.key), default=None
        )
        parameters = self._reply.parameters(name) if found and found.key not in _RESULT_KEYS else {}
        if found is None or found.key not in parameters:
            return found
        return found if type(found.value) is dict and parameters.keys() >= found.value.keys() else None

    def _nested(self, name: str, arguments: Node, others: list[Node], is_plain: bool) -> list[Draft]:
        reply, keys = self._reply, self._keys
        if self._is_definition(name, arguments.value):
            return []
        has_extras = any(
            entry.value is not None and entry.key not in keys.aside and entry.key not in keys.id
            for entry in others
        )
        is_shapely = holds_object(reply, arguments.value) and (
            not has_extras or arguments.key in _RESULT_KEYS
        )
        if not (is_plain or is_shapely or reply.is_tool(name)):
            return []
        if values := self._positional(name, arguments):
            draft = self._draft(name, self._node, values)
            draft.arguments = [Argument(None, self._nodes.piece_of(each)) for each in values]
        else:
            draft = self._draft(name, self._node, [arguments])
            draft.whole = as_arguments(reply, self._nodes.piece_of(arguments))
        draft.keeps_frame &= not values and {entry.key for entry in self.entries} == _RESULT_KEYS
        if others:
            draft.id = self.id
            draft.doubts += self._left_out(name, others, draft.whole.value if draft.whole else None)
            draft.keeps_frame = False
        return [draft]

    def _left_out(self, name: str, entries: list[Node], arguments: Any) -> Iterator[Rule]:
        """What it risks to drop these. One that the tool has may be an argument that slipped out."""
        keys = self._keys
        for key, value, *_ in entries:
            if value is None or (key in keys.aside and value in keys.envelope):
                continue
            is_given = type(arguments) is dict and key in arguments
            is_parameter = key in self._reply.parameters(name) and not is_given
            if key in keys.id or (key in keys.aside and type(value) is int):
                yield from [CALL_ASIDE] * is_parameter
            else:
                yield CALL_ASIDE if key in keys.aside and not is_parameter else CALL_EXTRA

    def _positional(self, name: str, arguments: Node) -> list[Node]:
        """Plain values where an object should be."""
        value, reply = arguments.value, self._reply
        if not value or is_nothing(reply, value) or holds_object(reply, value) or not reply.parameters(name):
            return []
        if type(value) is list:
            return [] if any(holds_object(reply, each) for each in value) else self._nodes.entries(arguments)
        is_text = type(value) is str and not reply.formats.terminals["NOT_PLAIN"].match(value)
        return [arguments] if is_text else []

    def _is_definition(self, name: str, arguments: Any) -> bool:
        if type(arguments) is not dict:
            return False
        keys = {*self._keys.definition}
        is_described = not self._is_meant and any(each.key in self._keys.description for each in self.entries)
        if not (arguments.keys() >= keys or (is_described and keys >= arguments.keys())):
            return False
        schemas = [
            each for key in keys if type(arguments.get(key)) is dict for each in arguments[key].values()
        ]
        return all(type(each) is dict for each in schemas) and keys.isdisjoint(self._reply.parameters(name))

    def _flat(self, name: str, others: list[Node], is_plain: bool) -> list[Draft]:
        """The arguments stand beside the name."""
        reply, is_cut = self._reply, self._nodes.is_cut
        dropped: list[Node] = []
        if reply.is_tool(name):
            parameters, asides = reply.parameters(name), (*self._keys.aside, *self._keys.id)
            has_parameter = any(entry.key in parameters and entry.key not in asides for entry in others)
            if not (is_plain or is_cut or has_parameter or all(entry.key in parameters for entry in others)):
                return []
            dropped = [entry for entry in others if entry.key in asides and entry.key not in parameters]
            others = [entry for entry in others if entry not in dropped]
        elif not (
            is_plain or (is_cut and not others and reply.tools and reply.tools.has_one_that_begins(name))
        ):
            return []
        draft = self._draft(name, self._node, others)
        draft.arguments = [Argument(entry.key, self._nodes.piece_of(entry)) for entry in others]
        draft.doubts += [*[CALL_SHAPE] * (not is_plain), *self._left_out(name, dropped, None)]
        draft.keeps_frame = False
        return [draft]

    def _keyed_by_names(self) -> list[Draft]:
        """`{name: arguments}` is also how data looks, so it needs tools of those names, or a marker."""
        keys, entries = self._keys, self.entries
        for key, value, *_ in entries:
            is_meant = (
                self._is_meant
                and len(entries) == 1
                and key not in (*keys.list, *keys.within, *keys.arguments)
            )
            if not holds_object(self._reply, value) or not (is_meant or self._reply.is_tool(key)):
                return []
        starts = [self._node.start, *(entry.end for entry in entries[:-1])]
        ends = [*starts[1:], self._node.end]
        drafts = []
        for entry, start, end in zip(entries, starts, ends, strict=False):
            drafts.append(self._draft(entry.key, entry._replace(start=start, end=end), [entry]))
            drafts[-1].whole = as_arguments(self._reply, self._nodes.piece_of(entry))
            drafts[-1].keeps_frame = False
        return drafts

    def _draft(self, name: str, frame: Node, values: list[Node]) -> Draft:
        """The repairs of the frame count, though it is written anew."""
        draft = Draft(*self._nodes.span_of(frame))
        draft.name, draft.evidence = name, Evidence.SHAPE
        repairs = self._nodes.edits_around(frame, values)
        draft.keeps_frame = not repairs
        for edit in repairs:
            if edit.rule.id in TRUNCATING:
                draft.is_cut = True
            elif edit.rule.risk is not Risk.SAFE:
                draft.doubts.append(edit.rule)
        return draft


def doubted(drafts: list[Draft]) -> list[Draft]:
    for draft in drafts:
        draft.doubts.append(CALL_SHAPE)
    return drafts


def is_nothing(reply: ReplyContext, value: Any) -> bool:
    """Null or empty, also in a string."""
    if type(value) is str:
        return bool(reply.formats.terminals["NOTHING"].fullmatch(value))
    return value is None or value == []


def holds_object(reply: ReplyContext, value: Any) -> bool:
    if type(value) is str:
        return bool(reply.formats.terminals["ARGUMENTS"].match(value.lstrip()))
    return type(value) is dict


def as_arguments(reply: ReplyContext, piece: Piece) -> Piece:
    """Arguments that were written as a string, or as nothing at all, become an object."""
    if type(piece.value) is dict or piece.error:
        return piece
    span, rules = (piece.start, piece.end), [edit.rule for edit in piece.edits]
    if is_nothing(reply, piece.value):
        return rewritten(span, {}, "{}", CALL_FRAME, *rules)
    if not holds_object(reply, piece.value):
        return piece
    return as_arguments(reply, reply.values.unwrapped(piece, UNWRAP_STRING))
