"""Guards for where a string may have ended."""

from __future__ import annotations

import re
from itertools import islice

from almostjson.grammar.guards.place import REACH, Place, guard
from almostjson.text.strict import value_at

_QUOTE_BEFORE_BRACE = re.compile(r'[^{}"]{0,200}"')


@guard
def opens_code(place: Place) -> bool:
    return place.text[place.frame] == "{" or bool(_QUOTE_BEFORE_BRACE.match(place.text, place.end))


_BARE_QUOTE = re.compile(r'"(?<!\\")(?!(?<=[0-9]")\s[a-z])')


@guard
def nothing_open(place: Place) -> bool:
    """Whether the string has no quote that may be its end, and no bracket that a closer here may match."""
    content = place.so_far
    if len(content) < REACH and len(_BARE_QUOTE.findall(content)) % 2:
        return False
    if place.text[place.start : place.start + 1] in "\r\n,":
        return True
    return content.count("{") <= content.count("}") and content.count("[") <= content.count("]")


_ENTRY_ENDS = re.compile(r",[ \t\r]*\n").search


@guard
def no_quotes_inside(place: Place) -> bool:
    """Nor a line that ends in a comma, where the quote could be missing instead."""
    content = place.so_far
    return place.text[place.frame] not in content and not _ENTRY_ENDS(content) and nothing_open(place)


_PATH = re.compile(r'(?:(?<!\w)[A-Za-z]:|\\[^"\s\\][^"\\]*)\Z')


@guard
def no_escaped_quotes(place: Place) -> bool:
    return '\\"' not in place.so_far


_TO_BARE_QUOTE = r'(?:[^"\\]|\\.)*'


@guard
def partner_is_escaped(place: Place) -> bool:
    """Whether this is the string's first bare quote, and it makes a pair with an escaped one."""
    before, after = place.so_far, place.match(_TO_BARE_QUOTE, place.end)
    if after is None or before.count('"') > before.count('\\"'):
        return False
    return (before.count('"') + after.group().count('"')) % 2 == 1


_LAST_MARKER = r"[}\]]*(?:\s*((?#block-end)))+"


@guard
def before_end_of_block(place: Place) -> bool:
    """Whether the marker after this string closes a block that was opened before the payload."""
    marker, origin = place.match(_LAST_MARKER, place.end), place.document.origin
    name = marker[1].strip("<[/|]>") if marker else ""
    string = place.text[place.start : place.end]
    opened = name in place.text[max(0, origin - REACH) : origin] and name not in string
    return opened and place.depth > 0 and _surplus(string) == 0


def _surplus(content: str) -> int:
    """Of closing brackets."""
    return content.count("}") + content.count("]") - content.count("{") - content.count("[")


@guard
def has_backslashes(place: Place) -> bool:
    """Whether the string's writer did not escape, as a path at its end or pairs of bare quotes show."""
    content, quotes = place.so_far[-200:], place.so_far.count('"')
    escapes = "\\\\" in content and value_at(f'"{content}"', 0)
    shows = bool(_PATH.search(content)) or (quotes > 0 and quotes % 2 == 0)
    return not escapes and no_escaped_quotes(place) and shows


_FREE_APOSTROPHE = re.compile(r"(?<!\w)'|'(?!\w)")


@guard
def quote_unpaired(place: Place) -> bool:
    """Whether nothing inside the string waits for this quote."""
    quote, content = place.text[place.start], place.so_far
    if quote == "'":
        return len(_FREE_APOSTROPHE.findall(content)) % 2 == 0
    if quote == '"':
        return content.count(quote) % 2 == 0
    openers = {each.opener for each in place.document.syntax.quotes if each.closer == quote}
    return sum(map(content.count, openers - {quote})) <= content.count(quote)


_FINAL_CLOSERS = re.compile(r"[\s}\]]*")
_CLOSER_LINE = re.compile(r"\n[ \t]*[}\]]")
_LAST_CLOSER = r"[}\]](?=\s*(?#block-end)|[ \t\r]*\n|\. )"
_MOST_TRIES = 20


def _is_plainly_cut(place: Place, content: str, depth: int) -> bool:
    """False if the string holds the brackets that would close the document."""
    surplus = _surplus(content)
    if surplus <= 0 or not depth:
        return True
    final = _FINAL_CLOSERS.match(content[::-1]).group()  # type: ignore[union-attr]
    if min(surplus, len("".join(final.split()))) >= depth or _CLOSER_LINE.search(content):
        return False
    before_prose = islice(place.document.syntax.pattern(_LAST_CLOSER).finditer(content), _MOST_TRIES)
    return all(_surplus(content[: closer.end()]) < depth for closer in before_prose)


@guard
def plainly_cut(place: Place) -> bool:
    return _is_plainly_cut(place, place.text[max(place.start, place.end - REACH) : place.end], place.depth)


@guard
def plainly_cut_passage(place: Place) -> bool:
    return _is_plainly_cut(place, place.so_far, place.depth - 1)


@guard
def may_be_cut_after_closers(place: Place) -> bool:
    """Not if a closer has a line of its own, or the string has a quote that may be its end."""
    return not (_CLOSER_LINE.search(place.so_far) or _BARE_QUOTE.search(place.so_far))
