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


@guard
def quoted_as_by_python(place: Place) -> bool:
    """Whether the string that ends here has no double quotes, or needs them for an apostrophe."""
    before = place.text[max(0, place.start - REACH) : place.start]
    return "'" in before.removesuffix('"').rpartition('"')[-1]


@guard
def not_quoted_as_by_python(place: Place) -> bool:
    return not quoted_as_by_python(place)


_TEXT_ENDS = r"[ \t]*(?:(?#comma)|(?#closer)|(?#comment-opener)|[)\r\n]|\Z)|[ \t]+(?#quoted-key)\s*(?#colon)"


@guard
def whole_text(place: Place) -> bool:
    """Unquoted text is never split, and is no value outside a container."""
    return place.depth > 0 and bool(place.match(_TEXT_ENDS, place.end))
