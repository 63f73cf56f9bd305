"""Guards for where a container may have ended."""

from __future__ import annotations

import re

from almostjson.grammar.guards.place import REACH, Place, guard
from almostjson.text.strict import value_at


@guard
def nested(place: Place) -> bool:
    return place.depth > 1


@guard
def outermost(place: Place) -> bool:
    return place.depth == 1


@guard
def in_container(place: Place) -> bool:
    return place.depth > 0


_EARLY_QUOTE = r"..?(?:(?!(?#closer)).){0,200}?\s*(?:(?#opening-quote)|(?#literal))"


@guard
def among_data(place: Place) -> bool:
    """Not in `[1:]` or `[:, 0]`, which are code."""
    origin = place.document.origin
    is_nested = place.depth > 1 and place.frame > origin
    return is_nested or (place.depth > 0 and bool(place.match(_EARLY_QUOTE, origin)))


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
    if first_entry and _indent_of_line(place.text, place.start) <= indent:
        return False  # an earlier line was the first to stand left
    return len(line["indent"]) < indent if line["closer"] else len(line["indent"]) <= indent


@guard
def indents(place: Place) -> bool:
    """Whether the next line stands further right than this one."""
    line = place.match(_NEXT_LINE, place.end) if place.depth else None
    return line is not None and len(line["indent"]) > _indent_of_line(place.text, place.start)


_NEXT_KEY = r"\s*(?#comma)\s*((?#quoted-key))"


@guard
def next_key_is_new(place: Place) -> bool:
    key = place.match(_NEXT_KEY, place.end)
    return key is not None and key.group(1) not in place.so_far


@guard
def may_be_cut(place: Place) -> bool:
    """Not if the last token is a closer that stands right under the line of the first opener."""
    text, end = place.text, place.start
    line = text.rfind("\n", max(place.document.origin, end - 80), end) + 1
    is_last_line = line and place.match(r"[ \t]*(?#closer)\s*\Z", line)
    return not is_last_line or _indent_of_line(text, end) != _indent_of_line(text, place.document.origin)


_FIRST_KEY = r"(?#object-opener)\s*((?#quoted-key))"
_MOST_SIBLINGS = 4


def _sibling_keys(place: Place, first_key: str) -> list[list[str]]:
    """The keys of the nearest whole objects that begin with the same one."""
    text, frame, siblings = place.text, place.frame, []
    start = max(place.document.origin, frame - REACH // 2)
    nearby = text[start : frame + REACH // 2]
    openers = [found.start() for found in re.finditer(r"\{\s*" + re.escape(first_key), nearby)]
    for at in sorted(openers, key=lambda at: abs(start + at - frame))[1 : _MOST_SIBLINGS + 1]:
        if found := value_at(nearby, at):
            siblings.append(list(found[0]))
    return siblings


@guard
def ends_like_sibling(place: Place) -> bool:
    """Whether the open object has just the keys of its siblings, none of which has the next one."""
    first_key = place.match(_FIRST_KEY, place.frame)
    if not first_key or place.depth < 2:
        return False
    remembered, name = place.document.remembered, (ends_like_sibling, place.frame)
    if name not in remembered:
        remembered[name] = _sibling_keys(place, first_key[1])
    so_far = value_at(f"{{{place.so_far}}}", 0) if remembered[name] else None
    return so_far is not None and all(keys == list(so_far[0]) for keys in remembered[name])


_ROW_BEFORE = r"(?#array-opener)([^\[\]]*)(?#array-closer)\s*(?#comma)\Z"
_REST_OF_ROW = r"([^\[\]]*)(?#array-closer)(\s*(?#comma)\s*(?#array-opener))?"


@guard
def among_rows(place: Place) -> bool:
    """Whether the items from here to a closer stand before a row, or are as many as in the row before."""
    rest = place.match(_REST_OF_ROW, place.start)
    before = place.document.syntax.pattern(_ROW_BEFORE).search(place.so_far[-400:]) if rest else None
    if rest and before:
        return bool(rest[2]) or rest[1].count(",") == before[1].count(",")
    return bool(rest and rest[2] and not place.so_far)
