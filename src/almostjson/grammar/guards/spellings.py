"""Guards for spellings that only some documents use."""

from __future__ import annotations

from almostjson.grammar.guards.place import REACH, Place, guard

_PLAIN_STRING_FIRST = r"""[^"']*"[^"']*["]"""
_FIRST_QUOTE = r'[^"]*?(\\"|""(?!\s|"|(?#comma)|(?#colon)|(?#closer)|\Z)|")'


def _first_quote(place: Place) -> str:
    found = place.match(_FIRST_QUOTE, place.document.origin)
    return found.group(1) if found else ""


@guard
def escaped_document(place: Place) -> bool:
    return _first_quote(place) == '\\"'


@guard
def csv_document(place: Place) -> bool:
    return _first_quote(place) == '""'


@guard
def quoted_as_json(place: Place) -> bool:
    """Whether the document's first string is in double quotes that Python would not have chosen."""
    first = place.match(_PLAIN_STRING_FIRST, place.document.origin)
    return first is not None and first.end() <= place.start


@guard
def not_quoted_as_json(place: Place) -> bool:
    return not quoted_as_json(place)


_NEXT_PIECE = r"""[ \t\r]*\n[ \t]+b?(?:'[^']|"[^"\n]*')"""


@guard
def wrapped_as_by_pprint(place: Place) -> bool:
    """It indents each piece, takes double quotes only for an apostrophe, and breaks no line after `[`."""
    before = place.text[max(0, place.start - REACH) : place.start]
    is_pythonic = "'" in before.removesuffix('"').rpartition('"')[-1] and place.match(
        _NEXT_PIECE, place.start
    )
    return bool(is_pythonic) and not place.match(r"(?#array-opener)[ \t\r]*\n", place.frame)


@guard
def not_wrapped_as_by_pprint(place: Place) -> bool:
    return not wrapped_as_by_pprint(place)


_TEXT_ENDS = r"[ \t]*(?:(?#comma)|(?#closer)|(?#comment-opener)|[)\r\n]|\Z)|[ \t]+(?#quoted-key)\s*(?#colon)"


@guard
def whole_text(place: Place) -> bool:
    """Unquoted text is never split, and is no value outside a container."""
    return place.depth > 0 and bool(place.match(_TEXT_ENDS, place.end))
