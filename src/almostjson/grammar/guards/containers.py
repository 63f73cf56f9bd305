"""Guards that look at containers: their depth, layout and siblings, and the document's way of quoting."""

from __future__ import annotations

import re
from collections.abc import Iterator

from almostjson.grammar.guards.context import FAR, REACH, Context, guard
from almostjson.text.regexes import compiled
from almostjson.text.strict import value_at


@guard
def nested(place: Context) -> bool:
    return place.depth > 1


@guard
def outermost(place: Context) -> bool:
    return place.depth == 1


@guard
def in_container(place: Context) -> bool:
    return place.depth > 0


_EARLY_QUOTE = r"(?s:..?(?:(?!(?#closer)).){0,200}?)\s*(?:(?#opening-quote)|(?#literal))"


@guard
def among_data(place: Context) -> bool:
    """Not in `[1:]` or `[:, 0]`, which are code."""
    origin = place.document.origin
    is_nested = place.depth > 1 and place.frame > origin
    return is_nested or (place.depth > 0 and bool(place.match(_EARLY_QUOTE, origin)))


_NEXT_LINE = r"(?#comma)?\s*\n(?P<indent>[ \t]*)(?:(?P<closer>(?#closer))|\S)"
_INDENT = compiled(r"[ \t]*")


def indent_of_line(text: str, pos: int) -> int:
    line = max(text.rfind("\n", max(0, pos - FAR), pos) + 1, pos - FAR)
    return _INDENT.match(text, line).end() - line  # type: ignore[union-attr]


@guard
def dedented(place: Context) -> bool:
    """Whether the next line stands further left than the open container's entries."""
    line = place.match(_NEXT_LINE, place.start)
    if not line or place.depth < 2:
        return False
    indent = indent_of_line(place.text, place.frame)
    if len(line["indent"]) > indent - bool(line["closer"]):
        return False
    # Not if the text is not indented, or an earlier line was the first to stand left.
    first_entry = place.match(_NEXT_LINE, place.frame + 1)
    return (
        not first_entry or min(len(first_entry["indent"]), indent_of_line(place.text, place.start)) > indent
    )


@guard
def indents(place: Context) -> bool:
    """Whether the next line stands further right than this one."""
    line = place.match(_NEXT_LINE, place.end) if place.depth else None
    return line is not None and len(line["indent"]) > indent_of_line(place.text, place.start)


_NEXT_KEY = r"\s*(?#comma)\s*((?#quoted-key))"


@guard
def next_keys_are_new(place: Context) -> bool:
    """Whether the open object has none of the keys from here to the next brace."""
    rest, so_far = place.match(r"[^{}]*", place.end), place.so_far
    keys = place.document.syntax.pattern(r"((?#quoted-key))\s*(?#colon)").findall(rest[0] if rest else "")
    return not any(key + ":" in so_far for key in keys)


@guard
def may_be_cut(place: Context) -> bool:
    """Not if the last token is a closer that stands right under the line of the first opener."""
    text, end = place.text, place.start
    line = text.rfind("\n", max(place.document.origin, end - 80), end) + 1
    is_last_line = line and place.match(r"[ \t]*(?#closer)\s*\Z", line)
    return not is_last_line or indent_of_line(text, end) != indent_of_line(text, place.document.origin)


_FIRST_KEY = r"(?#object-opener)\s*((?#quoted-key))"
_MOST_SIBLINGS = 4
_KEY_AFTER_OBJECT = rf"\}}(?={_NEXT_KEY})"


def _keys_after_objects(place: Context) -> set[str]:
    """Those that follow any object that is near enough to be a sibling."""
    remembered, start = place.document.remembered, place.frame // FAR * FAR
    if (name := (_keys_after_objects, start)) not in remembered:
        find = place.document.syntax.pattern(_KEY_AFTER_OBJECT).findall
        first = max(place.document.origin, start - FAR)
        remembered[name] = set(find(place.text, first, start + 2 * FAR + REACH))
    keys: set[str] = remembered[name]
    return keys


def _openers_before(key: str, text: str) -> Iterator[int]:
    passed = 0
    while (at := text.find(key, passed)) >= 0:
        brace = text.rfind("{", passed, at)
        if brace >= 0 and not text[brace + 1 : at].strip():
            yield brace
        passed = at + 1


def _siblings(place: Context, first_key: str) -> list[tuple[list[str], str]]:
    """The nearest whole objects that begin with the same key: their keys, and the key that follows them."""
    for reach in (FAR // 25, FAR // 5, FAR):
        start = max(place.document.origin, place.frame - reach)
        nearby = place.text[start : place.frame + reach]
        openers = list(_openers_before(first_key, nearby))
        if len(openers) > _MOST_SIBLINGS + 2:  # the outermost two may be cut
            break
    siblings = []
    for at in sorted(openers, key=lambda at: abs(start + at - place.frame))[1 : _MOST_SIBLINGS + 1]:
        if found := value_at(nearby, at):
            following = place.match(_NEXT_KEY, start + found[1])
            siblings.append((list(found[0]), following[1] if following else ""))
    return siblings


@guard
def ends_like_sibling(place: Context) -> bool:
    """Whether a sibling ends after the same keys and before the same one, and none holds that key."""
    next_key = place.match(_NEXT_KEY, place.end) if place.depth > 1 else None
    if not (next_key and next_key[1] in _keys_after_objects(place)):
        return False
    if not (first_key := place.match(_FIRST_KEY, place.frame)):
        return False
    remembered, name = place.document.remembered, (ends_like_sibling, place.frame)
    if name not in remembered:
        remembered[name] = _siblings(place, first_key[1])
    alike = [keys for keys, following in remembered[name] if following == next_key[1]]
    if not alike or any(next_key[1][1:-1] in keys for keys, _ in remembered[name]):
        return False
    so_far = value_at(f"{{{place.so_far}}}", 0)
    return so_far is not None and list(so_far[0]) in alike


_RECORD_BEGINS = r"(?:(?#array-opener)|(?#object-closer)\s*(?#comma))\s*(?#object-opener)?\s*((?#quoted-key))"


@guard
def begins_like_sibling(place: Context) -> bool:
    """Whether the next key begins the array's first record, and for that record a later one too."""
    key, first = place.match(r"\s*((?#quoted-key))", place.start), place.match(_RECORD_BEGINS, place.frame)
    if not (key and first and place.depth and key[1] == first[1]):
        return False
    later = place.document.syntax.pattern(_RECORD_BEGINS).finditer(place.text, key.end(), key.end() + FAR)
    return first.end() < key.end() or any(record[1] == key[1] for record in later)


@guard
def opens_no_records(place: Context) -> bool:
    return not begins_like_sibling(Context(place.document, place.start, 1, place.end, place.end))


_KEY_OF_NUMBER = r"((?#quoted-key))\s*(?#colon)\s*[-+.\w]+\Z"
_STRING_ITEM = r"(?:(?#opener)|(?#comma))\s*(?#opening-quote)"


@guard
def unquoted_like_siblings(place: Context) -> bool:
    """For the number that ends here: no record has a string under its key, or its array has no string."""
    text, pattern = place.text, place.document.syntax.pattern
    if not among_data(place):
        return False
    if key := pattern(_KEY_OF_NUMBER).search(place.so_far[-200:]):
        nearby = text[max(place.document.origin, place.start - FAR) : place.start + FAR]
        return not re.search(re.escape(key[1]) + r'\s*:\s*"', nearby)
    is_next = place.match(rf"\s*{_STRING_ITEM}", place.end)
    return not (
        is_next or pattern(_STRING_ITEM).search(text, max(place.frame, place.start - FAR), place.start)
    )


_ROW_BEFORE = r"(?#array-opener)([^\[\]]*)(?#array-closer)\s*(?#comma)\Z"
_REST_OF_ROW = r"([^\[\]]*)(?#array-closer)(\s*(?#comma)\s*(?#array-opener))?"
_AS_A_ROW = r"(?:(?#array-opener)|[^\s\]]\s*(?#array-closer)\s*(?#comma))\s*\Z"


@guard
def among_rows(place: Context) -> bool:
    """Whether the items from here to a closer stand before a row, or are as many as in the row before."""
    pattern, rest = place.document.syntax.pattern, place.match(_REST_OF_ROW, place.start)
    if not rest:
        return False
    if so_far := place.so_far:
        before = pattern(_ROW_BEFORE).search(so_far, so_far.rfind("["))
        return bool(before and (rest[2] or rest[1].count(",") == before[1].count(",")))
    # A container that is itself a row like its siblings lacks nothing.
    is_row = pattern(_AS_A_ROW).search(place.text, max(place.document.origin, place.frame - 80), place.frame)
    return bool(rest[2]) and not is_row


_PLAIN_STRING_FIRST = r"""[^"']*"[^"']*["]"""
_FIRST_QUOTE = r'[^"]*?(\\"|""(?!\s|"|(?#comma)|(?#colon)|(?#closer)|\Z)|")'


def _first_quote(place: Context) -> str:
    found = place.match(_FIRST_QUOTE, place.document.origin)
    return found.group(1) if found else ""


@guard
def escaped_document(place: Context) -> bool:
    return _first_quote(place) == '\\"'


@guard
def csv_document(place: Context) -> bool:
    return _first_quote(place) == '""'


@guard
def quoted_as_json(place: Context) -> bool:
    """Whether the document's first string is in double quotes that Python would not have chosen."""
    first = place.match(_PLAIN_STRING_FIRST, place.document.origin)
    return first is not None and first.end() <= place.start


@guard
def not_quoted_as_json(place: Context) -> bool:
    return not quoted_as_json(place)


_NEXT_PIECE = r"""[ \t\r]*\n[ \t]+b?(?:'[^']|"[^"\n]*')"""


@guard
def wrapped_as_by_pprint(place: Context) -> bool:
    """It indents each piece, takes double quotes only for an apostrophe, and breaks no line after `[`."""
    before = place.text[max(0, place.start - REACH) : place.start]
    is_pythonic = "'" in before.removesuffix('"').rpartition('"')[-1] and place.match(
        _NEXT_PIECE, place.start
    )
    return bool(is_pythonic) and not place.match(r"(?#array-opener)[ \t\r]*\n", place.frame)


@guard
def not_wrapped_as_by_pprint(place: Context) -> bool:
    return not wrapped_as_by_pprint(place)


_TEXT_ENDS = r"[ \t]*(?:(?#comma)|(?#closer)|(?#comment-opener)|[)\r\n]|\Z)|[ \t]+(?#quoted-key)\s*(?#colon)"


@guard
def whole_text(place: Context) -> bool:
    """Unquoted text is never split, and is no value outside a container."""
    return place.depth > 0 and bool(place.match(_TEXT_ENDS, place.end))
