"""A lost closing bracket is put back at the latest place that it can have. The schema may want it earlier."""

from __future__ import annotations

from typing import NamedTuple

from almostjson.result import Result, offsets_of, recorded_edits
from almostjson.rules import TRUNCATING
from almostjson.schema.record import with_edits
from almostjson.schema.rules import MOVED_BRACKET
from almostjson.schema.shapes import Slot
from almostjson.text.edits import Edit
from almostjson.text.positions import walk

_CLOSER = {"{": "}", "[": "]"}
_KIND = {"{": "object", "[": "array"}


class _Open(NamedTuple):
    closer: str
    slot: Slot
    steps: dict[str | int, None]  # of its entries so far
    lacked_closer: bool  # it, or a container around it

    def wants(self, key: str | None, token: str) -> bool:
        """The next member, if it has a key, or else the next item, which starts with this token."""
        if key is not None:
            return self.closer == "}" and key not in self.steps and self.slot.knows(key)
        types = self.slot.at(len(self.steps)).types if self.closer == "]" else frozenset()
        return _KIND[token] in types if token in _KIND else bool(types)


def moved(result: Result, root: Slot) -> Result | None:
    """The result with closers that a repair added moved to before the entries that only a parent wants."""
    added = _added_text(result)
    if not added:
        return None
    text, lacking = result.text, _lacking_closers(result.text, added)
    stack: list[_Open] = []
    edits: list[Edit] = []
    owed: list[str] = []  # closers written early, each in place of one that was added later
    comma = None
    for role, start, end, path in walk(text):
        token = text[start:end]
        if role == "close" and start in added and token in owed:
            owed.remove(token)
            edits.append(Edit(start, end, "", MOVED_BRACKET))
        elif role == "close":
            if not stack or stack.pop().closer != token:
                return None
        elif role not in ("comma", "colon"):
            key = str(path[-1]) if role == "key" else None
            if not stack and edits:
                return None
            if comma is not None and (early := _close_early(stack, key, token)):
                owed += early
                edits.append(Edit(comma, comma, early, MOVED_BRACKET))
            if edits and stack and key in stack[-1].steps:
                return None  # one member would hide another
            _enter(stack, root, key, token, start in lacking)
        comma = start if role == "comma" else None
    try:
        return with_edits(result, edits) if edits and not owed else None
    except ValueError:  # members have come to stand in an array, or items in an object
        return None


def _close_early(stack: list[_Open], key: str | None, token: str) -> str:
    if not stack[-1].lacked_closer or stack[-1].wants(key, token) or key in stack[-1].steps:
        return ""
    for depth in reversed(range(len(stack) - 1)):
        if stack[depth].wants(key, token):
            closers = "".join(each.closer for each in reversed(stack[depth + 1 :]))
            del stack[depth + 1 :]
            return closers
    return ""


def _enter(stack: list[_Open], root: Slot, key: str | None, token: str, lacks_closer: bool) -> None:
    parent = stack[-1] if stack else None
    if parent and (key is not None or parent.closer == "]"):
        parent.steps.pop(key or "", None)  # so that a repeated key is the last again
        parent.steps[len(parent.steps) if key is None else key] = None
    if token in _CLOSER:
        slot = parent.slot.at(next(reversed(parent.steps), 0)) if parent else root
        stack.append(_Open(_CLOSER[token], slot, {}, lacks_closer or bool(parent and parent.lacked_closer)))


def _added_text(result: Result) -> set[int]:
    """The places in the strict text of the repairs that added a closer."""
    adding = [
        at
        for at, edit in enumerate(recorded_edits(result))
        if ("}" in edit.replacement or "]" in edit.replacement)
        and (edit.rule.id in TRUNCATING or not result.source[edit.start : edit.end].strip())
    ]
    spans = offsets_of(result).replacements if adding else []
    return {pos for at in adding for pos in range(*spans[at])}


def _lacking_closers(text: str, added: set[int]) -> set[int]:
    """Where the containers start whose closers were added."""
    opened, lacking = [], set()
    for role, start, _, _ in walk(text):
        if role == "open":
            opened.append(start)
        elif role == "close":
            opener = opened.pop()
            if start in added:
                lacking.add(opener)
    return lacking
