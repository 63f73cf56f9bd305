"""Guards that look inside a string: where it may have ended, and what it has opened itself."""

from __future__ import annotations

from itertools import islice
from typing import NamedTuple

from almostjson.grammar.guards.context import REACH, Context, guard
from almostjson.text.regexes import compiled
from almostjson.text.strict import value_at

_BARE_QUOTE = compiled(r'"(?<!\\")(?!(?<=[0-9]")\s[a-z])')


@guard
def nothing_open(place: Context) -> bool:
    """Whether the string has no quote that may be its end, and no bracket that a closer here may match."""
    content = place.so_far
    if len(content) < REACH and len(_BARE_QUOTE.findall(content)) % 2:
        return False
    if place.text[place.start : place.start + 1] in "\r\n,":
        return True
    return content.count("{") <= content.count("}") and content.count("[") <= content.count("]")


_ENTRY_ENDS = compiled(r",[ \t\r]*\n").search


@guard
def no_quotes_inside(place: Context) -> bool:
    """Nor a line that ends in a comma, where the quote could be missing instead."""
    content = place.so_far
    return place.text[place.frame] not in content and not _ENTRY_ENDS(content) and nothing_open(place)


_PATH = compiled(r'(?:(?<!\w)[A-Za-z]:|\\[^"\s\\][^"\\]*)\Z')


@guard
def quotes_paired(place: Context) -> bool:
    return place.so_far.count('"') % 2 == 0


@guard
def no_escaped_quotes(place: Context) -> bool:
    return '\\"' not in place.so_far


_TO_BARE_QUOTE = r'(?:[^"\\]|\\.)*'


@guard
def partner_is_escaped(place: Context) -> bool:
    """Whether this is the string's first bare quote, and it makes a pair with an escaped one."""
    before, after = place.so_far, place.match(_TO_BARE_QUOTE, place.end)
    if after is None or before.count('"') > before.count('\\"'):
        return False
    return (before.count('"') + after.group().count('"')) % 2 == 1


_LAST_MARKER = r"[}\]]*(?:\s*((?#block-end)))+"


@guard
def before_end_of_block(place: Context) -> bool:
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
def has_backslashes(place: Context) -> bool:
    """Whether the string's writer did not escape, as a path at its end or pairs of bare quotes show."""
    content, quotes = place.so_far[-200:], place.so_far.count('"')
    escapes = "\\\\" in content and value_at(f'"{content}"', 0)
    shows = bool(_PATH.search(content)) or (quotes > 0 and quotes % 2 == 0)
    return not escapes and no_escaped_quotes(place) and shows


_FREE_APOSTROPHE = compiled(r"(?<!\w)'|'(?!\w)")


@guard
def quote_unpaired(place: Context) -> bool:
    """Whether nothing inside the string waits for this quote."""
    quote, content = place.text[place.start], place.so_far
    if quote == "'":
        return len(_FREE_APOSTROPHE.findall(content)) % 2 == 0
    if quote == '"':
        return content.count(quote) % 2 == 0
    openers = {each.opener for each in place.document.syntax.quotes if each.closer == quote}
    return sum(map(content.count, openers - {quote})) <= content.count(quote)


_FINAL_CLOSERS = compiled(r"[\s}\]]*")
_CLOSER_LINE = compiled(r"\n[ \t]*[}\]]")
_LAST_CLOSER = r"[}\]](?=\s*(?#block-end)|[ \t\r]*\n|\. )"
_MOST_TRIES = 20


def _is_plainly_cut(place: Context, content: str, depth: int) -> bool:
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
def plainly_cut(place: Context) -> bool:
    return _is_plainly_cut(place, place.text[max(place.start, place.end - REACH) : place.end], place.depth)


@guard
def plainly_cut_passage(place: Context) -> bool:
    return _is_plainly_cut(place, place.so_far, place.depth - 1)


@guard
def may_be_cut_after_closers(place: Context) -> bool:
    """Not if a closer has a line of its own, or the string has a quote that may be its end."""
    return not (_CLOSER_LINE.search(place.so_far) or _BARE_QUOTE.search(place.so_far))


# These are the marks of the string's text, whatever the dialect. Choices that begin with a literal
# are found sooner.
_MARKS = compiled(r"""\\[\s\S]|'[^'\\\n]'|""["]|\}(?:\s*,\s*\{)?|"|\n|\{|\[|\]|\(|\)""").findall
_OPENER_OF = {"}": "{", "]": "[", ")": "("}
_MOST_OPEN = 100
_LONG = 500  # characters


class _Contents(NamedTuple):
    pos: int
    quoted: bool = False  # a quote on this line waits for its partner
    brackets: str = ""  # those that are open
    raw_lines: bool = False  # line breaks are raw, so `\n` is none

    def read_to(self, text: str, end: int) -> _Contents:
        pos, quoted, brackets, raw_lines = self
        for mark in _MARKS(text, pos, end):
            if mark == '"' or mark == '\\"':
                quoted = not quoted
            elif mark == "\n":
                quoted, raw_lines = False, True
            elif mark == "\\n":
                quoted = quoted and raw_lines
            elif quoted:
                continue
            elif mark in _OPENER_OF:
                opened = brackets.rfind(_OPENER_OF[mark])
                brackets = brackets if opened < 0 else brackets[:opened]
            elif mark in "{[(":  # not `}, {`, which opens nothing unless it also closes
                brackets = brackets[-_MOST_OPEN:] + mark
        return _Contents(end, quoted, brackets, raw_lines)


def _contents(place: Context) -> _Contents:
    """A string is read once, as the places in it are asked for from left to right."""
    text, start = place.text, place.start
    known: dict[int, _Contents] = place.document.remembered.setdefault((_contents, place.frame), {})
    if start not in known:
        earlier = next((each for each in reversed(known.values()) if each.pos < start), None)
        known[start] = (earlier or _Contents(place.frame + 1)).read_to(text, start)
    ends_docstring = text.endswith('""', place.frame + 1, start) and (
        text[start - 3] not in '"= (' or text.endswith("  ", 0, start - 2)
    )
    return known[start]._replace(quoted=True) if ends_docstring else known[start]


@guard
def all_closed(place: Context) -> bool:
    contents = _contents(place)
    return not (contents.quoted or contents.brackets)


@guard
def half_closed(place: Context) -> bool:
    """Whether a quote or a bracket is open, but not both."""
    contents = _contents(place)
    return contents.quoted != bool(contents.brackets)


@guard
def closes_quotation(place: Context) -> bool:
    return _contents(place).quoted


@guard
def within_brackets(place: Context) -> bool:
    contents = _contents(place)
    return bool(contents.brackets) and (contents.quoted or place.text[place.start - 1] in "([ ")


@guard
def within_braces(place: Context) -> bool:
    return _contents(place).brackets.endswith("{")


@guard
def own_closer_follows(place: Context) -> bool:
    closer = place.match(r"(?#comma)?\s*(.)", place.end)
    return closer is not None and _OPENER_OF.get(closer[1], '"') in _contents(place).brackets


@guard
def after_late_quotation(place: Context) -> bool:
    """Whether the string is long already, and its last quote closed a quotation on this line."""
    quote = place.text.rfind('"', max(place.frame + _LONG, place.start - 4), place.start)
    return quote >= 0 and _contents(Context(place.document, place.frame, place.depth, quote, quote)).quoted


_MEMBER = r"(?#comma)?\s*(?#quoted-key)\s*(?#colon)\s*(?:(?#opening-quote)|(?#opener)|[-0-9]|(?#literal))"


@guard
def leaves_member(place: Context) -> bool:
    """False at a well-formed member if the string has had just one bare quote, which is then its end."""
    if not place.match(_MEMBER, place.start):
        return True
    content = place.so_far
    return content.count('"') - content.count('\\"') != 1 or bool(_contents(place).brackets)


_ESCAPES = compiled(r'\\"|\\n(?![a-z])')
_UNESCAPED = compiled(r'[^\\]"|\n|.\\[^"/bfnrtu]|\A[A-Za-z]:\\')


@guard
def escaped_throughout(place: Context) -> bool:
    """Whether the string so far is text with no fault, and none of its quotes waits for a partner."""
    content = place.so_far.replace("\\\\", "")
    is_text = _ESCAPES.search(content) or (" " in content and "\\" not in place.so_far)
    return bool(is_text) and not (_UNESCAPED.search(content) or _contents(place).quoted)


@guard
def after_quoted_key(place: Context) -> bool:
    return place.text[max(0, place.frame - 9) : place.frame].rstrip().endswith('":')
