"""Weighs whether the backslashes of a string are escapes or text."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from enum import Enum, auto
from typing import NamedTuple

from almostjson.grammar.composed import Terminal
from almostjson.text.edits import Span


class Kind:
    """The words of `//@ escape`."""

    NEWLINE = "newline"  # a raw line end
    CONTROL = "control"  # another raw control character
    DECODE = "decode"  # read as Python reads it
    CHARACTER = "character"  # stands for what follows the backslash
    NEEDLESS = "needless"  # likewise, unless the string's other backslashes are text
    NOTHING = "nothing"  # stands for nothing
    STRAY = "stray"  # the backslash starts no escape
    COMMAND = "command"  # it is text in any string that needs a repair
    SUSPECT = "suspect"  # it is text if the string was not escaped
    # These mark stretches in which backslashes are at home.
    PATH = "path"
    PATTERN = "pattern"
    LITERAL = "literal"
    SOURCE = "source"
    HINT = "hint"
    # These need no terminal.
    VALID = "valid"
    QUOTE = "quote"


CUES = (Kind.PATH, Kind.PATTERN, Kind.LITERAL, Kind.SOURCE, Kind.HINT)


class Habit(Enum):
    """What the text around a string shows of its writer."""

    ESCAPES = auto()
    RAW_LINES = auto()  # leaves line ends raw
    SLIPS = auto()  # doubles backslashes, but missed some
    RAW_BACKSLASHES = auto()


class Doubt(NamedTuple):
    """An escape that may be text."""

    at: int
    letter: str  # what follows the backslash
    kind: str


class _Escapes(NamedTuple):
    pairs: list[Doubt]  # two backslashes
    quotes: list[Doubt]
    codes: list[Doubt]  # with a u
    singles: list[Doubt]  # all others


def _by_letter(doubts: list[Doubt]) -> _Escapes:
    escapes = _Escapes([], [], [], [])
    lists = {"\\": escapes.pairs, '"': escapes.quotes, "u": escapes.codes}
    for doubt in doubts:
        lists.get(doubt.letter, escapes.singles).append(doubt)
    return escapes


# A pair that stands for one backslash: before a command, a class or a name, or beside another pair.
DOUBLED = r"\\\\(?<!\\\\\\)(?:[^\W_]|[(){\[.]|\\\\(?!\\))"
_BREAK = r"(?:\\[nrt]){1,9}(?:[\w\s*#-])"  # in a regular expression, an operator would follow
_LAYOUT = r"\\(?:(?<=\n\\)t|(?<!\\\\)n(?=\r?\n|  |[A-Z0-9-]))"  # escapes that lay out lines
_AMID_CODE = r"(?<=[^\s\w.,:;!?$])\\[tr](?![\s\w]|\\[nt])"  # no layout, between two marks
_IN_A_TABLE = r"\\b(?<!\\\\b)egin\{"  # where LaTeX ends each row with two backslashes
_ROW_END = r"\\\\(?![a-zA-Z]{2}|[()\]]|\[(?![0-9])|\\\\)"
_WHOLE_PAIRS = r"(?<!\b[rR].)(?<!\b[rR]\\.)(?:\\\\$|[A-Z]:\\\\\w)"  # a literal of one backslash, or of a path
# Looking for a cue is slow, and needless unless these find a backslash that it could hold.
_QUICK_TESTS = {
    Kind.PATH: r"""(?x) \\ (?: (?<=[\w:.%~)]\\) (?: [nrt][a-z0-9_.] | [bfx_uU\r\n] )  # after a name
                             | (?<![^\s"'(=]\\) [\\bfnrt] [\w.-]+ \\ [\w.] )  # as the root""",
    Kind.PATTERN: r"\\(?:[nrt](?![\w\s*#-])(?!(?:\\[nrt]){1,8}[\w\s*#-])|[bf/x_'])",
    Kind.LITERAL: r"""(?x) ["'`] (?: (?<!\w.) | (?<=\b[a-zA-Z].) | (?<=\b[rbfu]{2}.) )  # no apostrophe
                           .{0,200}? \\ """,
}
_MANY_BREAKS = 10


class Evidence:
    """The signs that a string was not escaped, and what follows from them."""

    raw_newlines = raw_quotes = strays = 0
    kept: Doubt | None = None  # the first that was read as an escape
    is_in_doubt = False  # whether the escapes that were kept may be text too

    def __init__(
        self, text: str, start: int, end: int, closer: str, habit: Habit, cues: Mapping[str, Terminal]
    ) -> None:
        self.text = text
        self.start = start
        self.end = end
        self.closer = closer
        self._habit = habit
        self._cues = cues

    def text_among(self, doubts: list[Doubt]) -> list[Doubt]:
        """Those that are text."""
        unescaped = bool(self.strays or self.raw_newlines or self.raw_quotes) or self._shows_itself(doubts)
        weighed = unescaped or self._habit in (Habit.RAW_BACKSLASHES, Habit.RAW_LINES)
        is_source = bool(self.raw_newlines) and self._is_source()
        literal = self._weigh(doubts, is_source) if weighed else []
        self.is_in_doubt |= unescaped or bool(literal) or self._habit not in (Habit.ESCAPES, Habit.RAW_LINES)
        if not unescaped and self._habit is Habit.RAW_LINES:
            literal = []  # a valid string means what JSON says; it is only flagged
        certain = '"' if is_source else '"u'
        settled = set(literal)
        left = (doubt for doubt in doubts if doubt.letter not in certain and doubt not in settled)
        self.kept = self.kept or next(left, None)
        return literal

    def _shows_itself(self, doubts: list[Doubt]) -> bool:
        r"""Whether another language's escape is likelier a stray backslash, as in `D:\x64`."""
        if any(doubt.kind == Kind.NOTHING for doubt in doubts):
            return True  # a line end is raw, after all
        foreign = [doubt for doubt in doubts if doubt.kind in (Kind.DECODE, Kind.NEEDLESS)]
        if self.closer != '"':  # Python writes only what cannot be seen as a code
            foreign = [doubt for doubt in foreign if self.text[doubt.at + 2] in "234567"]
        found = bool(foreign) and bool(_within(self._paths(), foreign) or self._in_patterns(foreign))
        self.strays += found
        return found

    def _weigh(self, doubts: list[Doubt], is_source: bool) -> list[Doubt]:
        pairs, quotes, _, singles = escapes = _by_letter(doubts)
        only_quotes = not (self.strays or self.raw_newlines)  # may have been forgotten
        if only_quotes and (len(singles) > _MANY_BREAKS or len(quotes) >= self.raw_quotes > 0):
            return []
        paths = list(self._paths())
        shares = [pair for pair in pairs if self._opens_a_share(pair, paths)] if paths else []
        doubled = self._count(DOUBLED) - len(shares) if pairs else 0
        literals = [found.span(found.lastindex or 0) for found in self._found(Kind.LITERAL)]
        if self._needs_its_pairs(literals):
            doubled -= len(_within(literals, pairs))
        if only_quotes and doubled > 0:
            return []
        if is_source and self._lays_out_with_raw_lines(literals):
            return self._in_source(escapes, literals, doubled)
        literal = {*_within(paths, singles), *self._in_patterns(singles), *_within(literals, singles)}
        literal.update(doubt for doubt in singles if doubt.kind == Kind.SUSPECT)
        if self.strays or self.raw_newlines:
            literal.update(doubt for doubt in singles if doubt.kind == Kind.NOTHING)
        if self.strays:
            literal.update(
                doubt for doubt in singles if doubt.kind == Kind.NEEDLESS or self._is_at(_AMID_CODE, doubt)
            )
        if self.strays and self._count(_IN_A_TABLE):
            literal.update(pair for pair in pairs if self._is_at(_ROW_END, pair))
        elif doubled <= 0 and (self.strays or literal or self._needs_its_pairs(literals)):
            literal.update(pairs)
        if self.raw_quotes >= len(quotes) == len(_within(literals, quotes)):
            literal.update(quotes)
        return [*literal.union(shares)]

    def _in_source(self, escapes: _Escapes, literals: list[Span], doubled: int) -> list[Doubt]:
        """Code with raw line ends has no use for JSON's escapes, unless its writer shows otherwise."""
        pairs, quotes, codes, singles = escapes
        undoubled = self.strays + len(singles)
        openers = {start - len('\\"') for start, _ in literals}
        if len(quotes) > self.raw_quotes or any(quote.at in openers for quote in quotes):
            return singles + pairs if undoubled > doubled else singles
        if undoubled or self.raw_quotes or self._needs_its_pairs(literals):
            return singles + pairs + quotes + (codes if self.raw_quotes or undoubled > 1 else [])
        return []

    def _is_source(self) -> bool:
        return next(self._found(Kind.SOURCE), None) is not None

    def _lays_out_with_raw_lines(self, literals: list[Span]) -> bool:
        found = re.compile(_LAYOUT).finditer(self.text, self.start, self.end)
        layout = [Doubt(each.start(), "", Kind.VALID) for each in found]
        return 3 * (len(layout) - len(_within(literals, layout))) <= self.raw_newlines

    def _needs_its_pairs(self, literals: list[Span]) -> bool:
        """Whether halving them would break the code."""
        return any(re.compile(_WHOLE_PAIRS).match(self.text, *literal) for literal in literals)

    def _opens_a_share(self, pair: Doubt, paths: list[Span]) -> bool:
        index = bisect_right(paths, (pair.at, self.end)) - 1
        if index < 0 or paths[index][0] != pair.at:
            return False
        return self.text.count("\\\\", *paths[index]) == 1

    def _in_patterns(self, doubts: list[Doubt]) -> list[Doubt]:
        inside = _within((found.span() for found in self._found(Kind.PATTERN)), doubts)
        return [doubt for doubt in inside if not self._is_at(_BREAK, doubt)]

    def _is_at(self, regex: str, doubt: Doubt) -> bool:
        return bool(re.compile(regex).match(self.text, doubt.at, self.end))

    def _paths(self) -> Iterator[Span]:
        for found in self._found(Kind.PATH):
            if length := _length_of_path(found.group(), found.span() == (self.start, self.end)):
                yield found.start(), found.start() + length

    def _found(self, cue: str) -> Iterator[re.Match[str]]:
        if cue in _QUICK_TESTS and not re.compile(_QUICK_TESTS[cue]).search(self.text, self.start, self.end):
            return iter(())
        return self._cues[cue].pattern.finditer(self.text, self.start, self.end)

    def _count(self, regex: str) -> int:
        return len(re.compile(regex).findall(self.text, self.start, self.end))


def _within(spans: Iterable[Span], doubts: list[Doubt]) -> list[Doubt]:
    """`spans` are in order. They are not looked for if there is no doubt."""
    bounds = [bound for span in spans for bound in span] if doubts else []
    return [doubt for doubt in doubts if bisect_right(bounds, doubt.at) % 2] if bounds else []


_PLAINLY_A_BREAK = r"(?<!\\)\\[nrt](?![a-z0-9_.])"
_NO_ESCAPE = r"(?<!\\)\\(?![\\bfnrt_]|(?:u|U00)[0-9a-fA-F]{4}|x(?!(?:64|86)\b)[0-9a-fA-F]{2})"
_EXTENSION = r"\\[^\\]*\w\.[A-Za-z]\w{0,5}(?!\w)"
_ROOTED = r"[A-Zc-h]:|\\\\|[.%~]"


def _length_of_path(words: str, is_whole_string: bool) -> int:
    r"""How much of some words with backslashes between them is a path, and not lines joined by `\n`."""
    if line_end := re.search(_PLAINLY_A_BREAK, words):
        words, is_whole_string = words[: line_end.start()], False
    extension = re.search(_EXTENSION, words)
    if extension and words.startswith(("\\n", "\\t", "\\r"), extension.end()):
        words = words[: extension.end()]
    stray, named = bool(re.search(_NO_ESCAPE, words)), bool(extension)
    if re.match(_ROOTED, words):
        is_path = stray or named or (words[0].isupper() and (words.count("\\") > 1 or "\\n" not in words))
    elif is_whole_string:
        is_path = stray or (
            (named or words.partition("\\")[0].isupper()) and not re.search(r"\\[nux_]", words)
        )
    else:
        is_path = stray and named
    return len(words) if is_path else 0
