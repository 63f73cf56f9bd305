"""Finds what hints that a backslash is text: LaTeX, a path, a pattern or a literal of code.

The cues are terminals of the grammar. This module imports little, as every reply passes through it.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Mapping
from functools import cache, partial

from almostjson.caching import cached_property
from almostjson.compiler.loader import grammar_of
from almostjson.dialect import BUILT_IN
from almostjson.grammar.composed import Terminal
from almostjson.grammar.names import Symbol
from almostjson.text.edits import Span
from almostjson.text.regexes import compiled

_CONTEXT = 14  # so many characters around a quotation tell whether it is code
_SPACE = compiled(r"\s")


def may_hold_raw_backslashes(text: str, start: int, end: int) -> bool:
    r"""Whether valid JSON has an escape that may be text, as in `"\frac{1}{2}"` and `"C:\new\table"`.

    If so, and the text is not valid as a whole, the span is for the parser to read.
    """
    first = text.find("\\", start, end)
    return first >= 0 and _hint().search(text, first, end) is not None


@cache
def _hint() -> re.Pattern[str]:
    return grammar_of(BUILT_IN["llm"]).terminals[Symbol.RAW_BACKSLASH_HINT].pattern


class Hints:
    """Those inside one string, each looked for only once a decision hangs on it.

    A cue is named by its word in `//@ escape`. One that the dialect lacks is never found.
    """

    def __init__(self, text: str, closer: str, cues: Mapping[str, Terminal]) -> None:
        self._text = text
        self._closer = closer
        self._cues = cues
        self._starts: dict[str, list[int]] = {}

    def starts(self, cue: str) -> list[int]:
        if cue not in self._starts:
            found = self._cues[cue].pattern.finditer(self._text) if cue in self._cues else ()
            self._starts[cue] = list(map(re.Match.start, found))
        return self._starts[cue]

    def is_at(self, cue: str, at: int) -> bool:
        return bool(self._cues[cue].pattern.match(self._text, at))

    # Each of these keeps the offsets that lie in such a stretch.

    def in_quotations(self, places: list[int]) -> list[int]:
        return places and _within(self._quotations, places)

    def in_literals(self, places: list[int]) -> list[int]:
        return places and _within(self.literals, places)

    def in_patterns(self, places: list[int]) -> list[int]:
        return places and _within(self._patterns, places)

    def in_classes(self, places: list[int]) -> list[int]:
        return places and _within(
            [*map(re.Match.span, self._cues["class"].pattern.finditer(self._text))], places
        )

    def in_paths(self, places: list[int]) -> list[int]:
        is_step = partial(self._cues["step"].pattern.match, self._text)
        may_be = any(map(is_step, places))  # as looking for paths is slow
        return _within(self._paths, places) if may_be else []

    @cached_property
    def is_formula(self) -> bool:
        return bool(self._cues["formula"].pattern.search(self._text))

    @cached_property
    def is_source(self) -> bool:
        return bool(self._cues["source"].pattern.search("\n" + self._text))

    @property
    def is_one_pattern(self) -> bool:
        return self._patterns == [(0, len(self._text))] and self._text.count("'") < 2

    @cached_property
    def shares(self) -> list[int]:
        r"""Where two backslashes open a path such as `\\server\share`."""
        starts = set(self.starts("share"))
        paths = [span for span in self._paths if span[0] in starts] if starts else []
        return [start for start, end in paths if self._text.count("\\\\", start, end) == 1]

    @cached_property
    def _quotations(self) -> list[Span]:
        """The insides of those that hold a backslash. Quotes that were escaped for no need mark none."""
        text = self._text
        if "'" not in text and '"' not in text and "`" not in text:
            return []
        found = self._cues["quotation"].pattern.finditer(text)
        spans = [each.span(each.lastindex or 0) for each in found if "\\" in each[each.lastindex or 0]]
        return [
            (start, end) for start, end in spans if text[end] != "\\" or text[end + 1] in ('"', self._closer)
        ]

    @cached_property
    def literals(self) -> list[Span]:
        return [span for span in self._quotations if self._is_literal(*span)]

    def _is_literal(self, start: int, end: int) -> bool:
        text = self._text
        width = 1 + (text[end] == "\\")  # of each quote
        before = text[max(0, start - _CONTEXT) : start - width].replace("\\n", "\n").replace("\\t", "\t")
        marked = f"{before}\0{text[start:end]}\0{text[end + width : end + _CONTEXT]}"
        return bool(self._cues["literal"].pattern.search(marked))

    @cached_property
    def _patterns(self) -> list[Span]:
        """The runs with no space that hold a sign of a regular expression."""
        text, spans = self._text, [(0, 0)]
        for at in self.starts("pattern"):
            if at >= (done := spans[-1][1]):
                start = max(text.rfind(" ", done, at), text.rfind("\n", done, at)) + 1
                space = _SPACE.search(text, at)
                spans.append((max(start, done), space.start() if space else len(text)))
        return spans[1:]

    @cached_property
    def _paths(self) -> list[Span]:
        whole = 0, len(self._text)
        found = self._cues["path"].pattern.finditer(self._text)
        lengths = ((each.start(), _length_of_path(each[0], each.span() == whole)) for each in found)
        return [(start, start + length) for start, length in lengths if length]


def _within(spans: list[Span], places: list[int]) -> list[int]:
    """`spans` are in order."""
    bounds = [bound for span in spans for bound in span]
    return [at for at in places if bisect_right(bounds, at) % 2] if bounds else []


_PLAINLY_A_BREAK = compiled(r"(?<!\\)\\[nrt](?![a-z0-9_.])")
_NO_ESCAPE = compiled(r"(?<!\\)\\(?![\\bfnrt_]|(?:u|U00)[0-9a-fA-F]{4}|x(?!(?:64|86)\b)[0-9a-fA-F]{2})")
_EXTENSION = compiled(r"\\[^\\]*\w\.[A-Za-z]\w{0,5}(?!\w)")
_ONLY_LINES = compiled(r"[^\\]*(?:\\[nux_][^\\]*)+")  # or codes, or Markdown's underscores
_DRIVE = compiled(r"[C-PR-Zc-h]:")  # A:, B: and Q: are labels


def _length_of_path(words: str, is_whole_string: bool) -> int:
    r"""How much of some words with backslashes between them is a path, and not lines joined by `\n`."""
    if line_end := _PLAINLY_A_BREAK.search(words):
        words, is_whole_string = words[: line_end.start()], False
    extension = _EXTENSION.search(words)
    if extension and words.startswith(("\\n", "\\t", "\\r"), extension.end()):
        words, is_whole_string = words[: extension.end()], False
    stray, named = bool(_NO_ESCAPE.search(words)), bool(extension)
    has_steps = not _ONLY_LINES.fullmatch(words)
    if _DRIVE.match(words):
        is_path = stray or named or is_whole_string or (has_steps and words[0].isupper())
    elif words.startswith(("\\\\", ".", "%", "~")):
        is_path = stray or named or (has_steps and (is_whole_string or words[0] != "."))
    elif is_whole_string:
        is_path = stray or (has_steps and (named or words.partition("\\")[0].isupper()))
    else:
        is_path = stray and (named or words[1:2] == ":")
    return len(words) if is_path else 0
