"""Guards for where a container may have ended."""

from __future__ import annotations

import re

from almostjson.automaton.guards.place import REACH, Place, guard


@guard
def nested(place: Place) -> bool:
    return place.depth > 1


@guard
def outermost(place: Place) -> bool:
    return place.depth == 1


@guard
def in_container(place: Place) -> bool:
    return place.depth > 0


_NEXT_LINE = r"(?#comma)?\s*\n(?P<indent>[ \t]*)(?:(?P<closer>(?#closer))|\S)"
_INDENT = re.compile(r"[ \t]*")


def _indent_of_line(text: str, pos: int) -> int:
    line = text.rfind("\n", max(0, pos - REACH), pos) + 1
    return _INDENT.match(text, line).end() - line  # type: ignore[union-attr]


@guard
def dedented(place: Place) -> bool:
    """Whether the next line stands further left than the open container's entries."""
    line = place.match(_NEXT_LINE, place.start)
    if not line or place.depth < 2:
        return False
    indent = _indent_of_line(place.text, place.frame)
    first_entry = place.match(_NEXT_LINE, place.frame + 1)
    if first_entry and len(first_entry["indent"]) <= indent:
        return False  # the text is not indented
    return len(line["indent"]) < indent if line["closer"] else len(line["indent"]) <= indent


_NEXT_KEY = r"\s*(?#comma)\s*((?#quoted-key))"


@guard
def next_key_is_new(place: Place) -> bool:
    key = place.match(_NEXT_KEY, place.end)
    return key is not None and key.group(1) not in place.so_far
