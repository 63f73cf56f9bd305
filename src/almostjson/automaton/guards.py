"""The `//@ when` conditions: what a terminal must know that a regular expression cannot see."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

_REACH = 4000  # no guard looks further, so that each takes constant time


class Place(NamedTuple):
    text: str
    origin: int  # where the payload starts
    frame: int  # where the innermost open frame starts
    depth: int  # how many frames are open
    start: int
    end: int

    @property
    def so_far(self) -> str:
        """The innermost frame's text, after its first character."""
        return self.text[max(self.frame + 1, self.start - _REACH) : self.start]


Guard = Callable[[Place], bool]
GUARDS: dict[str, Guard] = {}


def _guard(function: Guard) -> Guard:
    GUARDS[function.__name__] = function
    return function


@_guard
def nested(place: Place) -> bool:
    return place.depth > 1


@_guard
def outermost(place: Place) -> bool:
    return place.depth == 1


@_guard
def in_container(place: Place) -> bool:
    return place.depth > 0


_FIRST_QUOTE = re.compile(rf'[^"]{{0,{_REACH}}}?(\\"|""(?=[^\s,:}}\]"])|")')


def _first_quote(place: Place) -> str:
    found = _FIRST_QUOTE.match(place.text, place.origin)
    return found.group(1) if found else ""


@_guard
def escaped_document(place: Place) -> bool:
    return _first_quote(place) == '\\"'


@_guard
def csv_document(place: Place) -> bool:
    return _first_quote(place) == '""'


_QUOTE_BEFORE_BRACE = re.compile(r'[^{}"]{0,200}"')


@_guard
def opens_code(place: Place) -> bool:
    return place.text[place.frame] == "{" or bool(_QUOTE_BEFORE_BRACE.match(place.text, place.end))


_BARE_QUOTE = re.compile(r'(?<![\\0-9])"|(?<=[0-9])"(?!\s[a-z])')


@_guard
def nothing_open(place: Place) -> bool:
    """Whether the string has no quote that may be its end, and no bracket that a closer here may match."""
    content = place.so_far
    if len(content) < _REACH and len(_BARE_QUOTE.findall(content)) % 2:
        return False
    if place.text[place.start : place.start + 1] in "\r\n,":
        return True
    return content.count("{") <= content.count("}") and content.count("[") <= content.count("]")


@_guard
def no_quotes_inside(place: Place) -> bool:
    return place.text[place.frame] not in place.so_far and nothing_open(place)


_PATH = re.compile(r'(?:(?<!\w)[A-Za-z]:|\\[^"\s\\][^"\\]*)\Z')


@_guard
def no_escaped_quote_open(place: Place) -> bool:
    return place.so_far.count('\\"') % 2 == 0


@_guard
def has_backslashes(place: Place) -> bool:
    return no_escaped_quote_open(place) and bool(_PATH.search(place.so_far[-200:]))


_OPENER_OF = {"”": "“", "’": "‘", "“": "„"}
_FREE_APOSTROPHE = re.compile(r"(?<!\w)'|'(?!\w)")


@_guard
def quote_unpaired(place: Place) -> bool:
    """Whether nothing inside the string waits for this quote."""
    quote, content = place.text[place.start], place.so_far
    if quote == "'":
        return len(_FREE_APOSTROPHE.findall(content)) % 2 == 0
    if quote == '"':
        return content.count(quote) % 2 == 0
    return content.count(_OPENER_OF[quote]) <= content.count(quote)


_NEXT_LINE = re.compile(r",?\s*\n([ \t]*)(\S)")
_INDENT = re.compile(r"[ \t]*")


@_guard
def dedented(place: Place) -> bool:
    """Whether the next line stands further left than the open container's entries."""
    text = place.text
    line = _NEXT_LINE.match(text, place.start, place.start + _REACH)
    if not line or place.depth < 2:
        return False
    opener_line = text.rfind("\n", max(0, place.frame - _REACH), place.frame) + 1
    indent = _INDENT.match(text, opener_line).end() - opener_line  # type: ignore[union-attr]
    first_entry = _NEXT_LINE.match(text, place.frame + 1, place.frame + _REACH)
    if first_entry and len(first_entry.group(1)) <= indent:
        return False  # the text is not indented
    return len(line.group(1)) < indent if line.group(2) in "}]" else len(line.group(1)) <= indent


_NEXT_KEY = re.compile(r"""\s*,\s*(["'“][^:：]*)""")


@_guard
def next_key_is_new(place: Place) -> bool:
    key = _NEXT_KEY.match(place.text, place.end, place.end + _REACH)
    return key is not None and key.group(1) not in place.so_far


_FINAL_CLOSERS = re.compile(r"[\s}\]]*")
_CLOSER_LINE = re.compile(r"\n[ \t]*[}\]]")


def _is_plainly_cut(content: str, depth: int) -> bool:
    """False if the string holds the brackets that would close the document."""
    content = content.rstrip().removesuffix("```")
    surplus = content.count("}") + content.count("]") - content.count("{") - content.count("[")
    if surplus <= 0 or not depth:
        return True
    final = _FINAL_CLOSERS.match(content[::-1]).group()  # type: ignore[union-attr]
    return min(surplus, len("".join(final.split()))) < depth and not _CLOSER_LINE.search(content)


@_guard
def plainly_cut(place: Place) -> bool:
    return _is_plainly_cut(place.text[max(place.start, place.end - _REACH) : place.end], place.depth)


@_guard
def plainly_cut_passage(place: Place) -> bool:
    return _is_plainly_cut(place.so_far, place.depth - 1)


@_guard
def may_be_cut_after_closers(place: Place) -> bool:
    """Not if a closer has a line of its own, or the string has a quote that may be its end."""
    return not (_CLOSER_LINE.search(place.so_far) or _BARE_QUOTE.search(place.so_far))


_TEXT_ENDS = re.compile(r"""[ \t]*(?:[,，}\]\r\n#←]|//|\Z)|[ \t]+"[^"\n]{0,80}"\s*:""")


@_guard
def whole_text(place: Place) -> bool:
    """Unquoted text is never split, and is no value outside a container."""
    return place.depth > 0 and bool(_TEXT_ENDS.match(place.text, place.end))
