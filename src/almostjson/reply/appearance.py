"""What a place in running text appears to be, before the parser is asked."""

from __future__ import annotations

from almostjson.dialect import extensions_of
from almostjson.reply.source import CLOSER, QUOTE, VALUE_BEGINS, Source
from almostjson.text.edits import Edit
from almostjson.text.strict import BOM, skip_blank

_DEEPEST_LOOK = 20  # brackets
_LONGEST_INDENT = 80
_LONGEST_ENDING = 400
_TRIES_PER_COMMENT = 8  # one that never closes is followed to the end of the text by several terminals

_OPENING_QUOTE = r"(?:[a-z]?\\?(?#opening-quote)|(?#closing-quote))"  # after any prefix or backslash
_STRAY_MARK = r"(?:(?:(?#comma)|(?#colon)|(?#array-opener)|(?#array-closer))\s*)"
_UNQUOTED = r"(?:(?!(?#closing-quote)|(?#opener)|(?#closer)).)"
_QUOTED_KEY = "|".join(
    (
        rf"{_STRAY_MARK}?{_OPENING_QUOTE}[^\n]{{0,200}}?(?:(?#closing-quote)|(?#opening-quote))\s*(?:(?#colon)|=)",
        r"(?#quoted-key)\s*(?:(?#comma)|(?#closer)|(?#opener))\s*(?#colon)",  # a stray mark follows it
        r"(?#emphasis){2}(?#quoted-key)(?#emphasis){0,2}\s*(?#colon)",  # or it is in bold
        rf"(?#quoted-key){VALUE_BEGINS}",  # or it lacks its colon
        r"\w[\w -]{0,80}(?#closing-quote)\s*(?#colon)",  # or its first quote
        r'"[^"\n]{1,80}(?#colon)\s*(?:"|(?#opener)|[0-9])',  # or its last
        rf"\\?{QUOTE}{_UNQUOTED}{{0,200}}(?#closing-quote)?\s*\Z",  # or is cut off
    )
)
_BARE_KEY = r"(?:[\w$-]{1,80}|\([^()\n]{0,80}\))\s*(?#colon)"
_LOOSE_RECORD = (
    rf"(?#object-opener)(?!\s*{_BARE_KEY})"
    r"(?=[^\n\\]{0,200}?(?:\w|(?#closing-quote)) ?(?:(?#colon)|=) ?\S)"
    r"[^\n]{1,2000}(?#object-closer)(?#comma)?[ \t\r]*(?![^\n])"
)
_ITEM = (
    rf"[a-z]?\\?{QUOTE}|[+-]?\.?[0-9]|(?#literal)\b|(?#opener)|(?#closer)|\Z"
    r"|(?:[A-Z]\w+|\w+\.\w+)?(?#call-opener)"  # a tuple or a repr
)
FLAT = rf"(?#opener)(?:(?!(?#opener)|(?#closer)|{QUOTE}|(?#colon))[\s\S]){{0,2000}}{CLOSER}"
_SUBSCRIPTED = r"(?<=[A-Za-z0-9_\])^\\$])(?#array-opener)|(?<=[A-Za-z0-9_^\\$}])(?#object-opener)"
_DECORATION = r"(?:[ \t]|(?#emphasis)){0,80}"
_ENDS_LINE = rf"{_DECORATION}(?:[\r\n;]|\Z|(?#tag)|(?#comma)|(?#opener))"
_ENDS_SENTENCE = rf"{_DECORATION}(?:[\r\n.。]|\Z|(?#tag))"
_ANNOUNCES = rf"(?:(?=[:：])(?!(?#after-quote))|(?#emphasis))[:：]{_DECORATION}\Z"
_ONLY_MARKS = r"(?:\s*(?:(?#tag)|[^\w\s$])){0,12}\s*\Z"
_BRACKET = (
    r"(?P<opener>(?#opener))|(?P<call>(?#call-opener))|(?P<end_of_call>(?#call-closer))|(?P<closer>(?#closer))"
    r'|"(?:[^"\\\n]|\\.){0,2000}"|(?<!\w)(?=(?#opening-quote))(?!(?#emphasis))(?#quoted-key)(?!\w)'
    r"|(?P<fence>\n[ \t]*(?#fence))|(?P<paragraph>\n[ \t\r]*\n(?=[^\W\d]))"
)


def margin_at(source: Source, pos: int) -> tuple[int, list[Edit]]:
    """Passes over blanks and comments: where they end, and their edits."""
    pos = skip_blank(source.text, pos)
    first = source.text[pos : pos + 1]
    is_comment = source.match("(?#comment-opener)", pos)
    if not (is_comment or first == "\\" or not first.isprintable() or extensions_of(source.dialect)):
        return pos, []
    end, edits = source.reader.ignorable(source.text, pos)
    in_vain = len(source.text) - end if source.match("(?#comment-opener)", end) else 0
    source.charge(pos, 1 + len(edits), end - pos + _TRIES_PER_COMMENT * in_vain)
    return end, edits


def _first_key(source: Source, pos: int) -> int | None:
    """Where the first key would be, if an object opens at `pos` or leads an array that does."""
    braces = 0
    for _ in range(_DEEPEST_LOOK):
        brace = source.match("(?#object-opener)", pos) if braces < 2 else None
        opener = brace or (None if braces else source.match("(?#array-opener)", pos))
        if opener is None:
            break
        braces += bool(brace)
        pos = margin_at(source, opener.end())[0]
    return pos if braces else None


def has_quoted_member(source: Source, pos: int) -> bool:
    key = _first_key(source, pos)
    return key is not None and bool(source.match(_QUOTED_KEY, key))


def may_be_data(source: Source, pos: int) -> bool:
    if is_subscript(source, pos):
        return False
    bracket = source.match("(?#array-opener)", pos)
    if bracket and source.match(_ITEM, margin_at(source, bracket.end())[0]):
        return True
    key = _first_key(source, pos)
    if key is None:
        return False
    is_laid_out = (source.match(QUOTE, key) and starts_line(source, key)) or is_loose_record(source, pos)
    return key == len(source.text) or bool(is_laid_out or source.match(_BARE_KEY, key))


def is_loose_record(source: Source, pos: int) -> bool:
    """Braces that have a line to themselves and hold fields with odd keys, as `{first name: Bo}` does."""
    return starts_line(source, pos) and bool(source.match(_LOOSE_RECORD, pos))


def is_subscript(source: Source, pos: int) -> bool:
    """As in `rows[0]` and `\\frac{1}{2}`."""
    return bool(source.match(_SUBSCRIPTED, pos)) and not _follows_tag(source, pos)


def _follows_tag(source: Source, pos: int) -> bool:
    last = source.text[pos - 1]
    return not (last.isalnum() or last in " \\^_}$:") and bool(source.before(r"(?#tag)\Z", pos))


def starts_line(source: Source, pos: int) -> bool:
    """A tag does as well as a line break."""
    before = source.text[max(0, pos - _LONGEST_INDENT) : pos].rstrip(" \t" + BOM)
    if not before:
        return pos <= _LONGEST_INDENT
    return before.endswith(("\n", "\r", ">")) or _follows_tag(source, pos)


def stands_out(source: Source, start: int, end: int) -> bool:
    """Whether a value is set apart from the prose: on its own lines, or announced by a colon."""
    if starts_line(source, start):
        return bool(source.match(_ENDS_LINE, end))
    return bool(source.match(_ENDS_SENTENCE, end) and source.before(_ANNOUNCES, start))


def ends_text(source: Source, end: int) -> bool:
    """Whether only punctuation and markers follow."""
    return len(source.text) - end <= _LONGEST_ENDING and bool(source.match(_ONLY_MARKS, end))


def balanced_end(source: Source, start: int, within_paragraph: bool = False) -> int:
    """Roughly where a container or a call ends, without reading it."""
    is_call: list[bool] = []  # for each bracket that is open
    end, marks = len(source.text), 0
    for marks, mark in enumerate(source.patterns[_BRACKET].finditer(source.text, start)):  # noqa: B007
        kind = mark.lastgroup
        if kind in ("opener", "call"):
            is_call.append(kind == "call")
        elif kind == "end_of_call" and is_call[-1]:
            is_call.pop()
        elif kind == "closer" or (kind == "end_of_call" and source.match("(?#closer)", mark.start())):
            while is_call and is_call.pop():
                pass
        stops = kind == "fence" or (kind == "paragraph" and within_paragraph)
        if stops or not is_call:
            end = mark.start() if stops else mark.end()
            break
    source.charge(start, marks // 4, end - start)
    return end
