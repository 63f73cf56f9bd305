"""What is wrong inside a string, as the `//@ escape` terminals of a dialect tell it.

The kinds: `newline` and `control` get JSON's escape; `decode` is read as Python reads it; `character`
stands for itself and `nothing` for nothing; a `stray` backslash is text. A LaTeX `command` is text in any
string that needs a repair, but a `suspect` or a `path` only where the writer was not escaping.
"""

from __future__ import annotations

import codecs
import json
import re
from functools import cached_property
from operator import itemgetter

from almostjson.automaton.grammar import Grammar, Terminal
from almostjson.errors import RepairError
from almostjson.rules import Rule
from almostjson.text.edits import Edit, Span

_JUDGEMENTS = ("command", "suspect", "path")  # these overrule a valid escape, so they never compete
_VALID = r'\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})'
_SPECIAL = r'"\\\x00-\x1f'
NEEDS_WORK = re.compile(f"[{_SPECIAL}]").search

_REPLACEMENT = itemgetter(2)
_BACKSLASH = re.compile(r"\\\\?")
_PLAINLY_A_BREAK = re.compile(r"(?<!\\)\\[nrt](?![a-z0-9_.])")
_NO_ESCAPE = re.compile(r"(?<!\\)\\(?![\\bfnrt]|u[0-9a-fA-F]{4})")
_EXTENSION = re.compile(r"\\[^\\]*\w\.[A-Za-z]\w{0,5}(?!\w)")
_ROOTED = re.compile(r"[A-Zc-h]:|\\\\|[.%~]")
_LONGEST_HALF = 20
_HALF_ESCAPE = r"""(?<!\\) (?:\\\\)*
    ( (?: \\u[dD][89abAB][0-9a-fA-F]{2} )?  # a high surrogate
      (?: \\ (?: u[0-9a-fA-F]{0,3} | x[0-9a-fA-F]? | U(?:0[0-9a-fA-F]{0,6})? )? )?
    )\Z"""


def escape(text: str) -> str:
    """As the inside of a JSON string. What cannot be seen is written as an escape."""
    return json.dumps(text, ensure_ascii=not text.isprintable())[1:-1]


def without_half_escape(text: str, start: int, end: int) -> int:
    """Where the inside of a string that was cut off ends: before half an escape, or half a surrogate pair."""
    tail = max(start, end - _LONGEST_HALF)
    if text.find("\\", tail, end) >= 0:
        tail -= (tail - start - len(text[start:tail].rstrip("\\"))) % 2  # not within a pair of backslashes
        half = re.search(_HALF_ESCAPE, text[tail:end], re.VERBOSE)
        end -= len(half[1]) if half else 0
    return end - 1 if end > start and "\ud800" <= text[end - 1] <= "\udbff" else end


class Escapes:
    def __init__(self, grammar: Grammar, features: frozenset[str]) -> None:
        def applies(terminal: Terminal) -> bool:
            rival = "llm" in terminal.module.dialects and terminal.note.escape not in _JUDGEMENTS
            return bool(terminal.note.escape) and (terminal.module.name in features or rival)

        self._terminals = sorted(
            filter(applies, grammar.terminals.values()),
            key=lambda terminal: (
                terminal.module.name not in features,
                terminal.built_in,
                -terminal.priority,
            ),
        )
        self._paths = [terminal for terminal in self._terminals if terminal.note.escape == "path"]
        self.features = features

    @cached_property
    def _scanner(self) -> tuple[re.Pattern[str], dict[int | None, tuple[str, Rule]]]:
        before: list[str] = []
        after: list[str] = []
        kinds = {}
        for terminal in self._terminals:
            if terminal.note.escape and terminal.note.rule and terminal not in self._paths:
                overrules = terminal.priority > 0 and terminal.module.name in self.features
                (before if overrules else after).append(f"(?P<{terminal.name}>{terminal.regex})")
                kinds[terminal.name] = terminal.note.escape, terminal.note.rule
        valid = f"(?={_VALID})(?:{'|'.join([*before, _VALID])})"
        choices = "|".join([valid, *after, r'(?P<quote>")', r"[\s\S]", r"\Z"])
        pattern = re.compile(f"[^{_SPECIAL}]*(?:{choices})")
        return pattern, {pattern.groupindex[name]: kind for name, kind in kinds.items()}

    def edits(
        self,
        text: str,
        start: int,
        end: int,
        quoting: Rule,
        closer: str,
        multiline: bool = False,
        unescaped: bool = False,
    ) -> list[Edit]:
        """The edits that make `text[start:end]` the inside of a JSON string.

        What only the change of delimiters calls for, such as escaping a `"`, goes under `quoting`.
        `unescaped` is whether the writer is known not to have been escaping.
        """
        if not NEEDS_WORK(text, start, end):
            return []
        pattern, kinds = self._scanner
        edits: list[Edit] = []
        suspects: list[Edit] = []
        for match in pattern.finditer(text, start, end):
            group = match.lastindex
            if group is None:
                continue
            at, to = match.span(group)
            kind, rule = kinds.get(group) or ("quote", quoting)
            if kind == "stray" and text[to : to + 1] != closer:  # the commonest come first
                unescaped = True
                edits.append(Edit(at, to, "\\\\", rule))
            elif kind == "newline":
                unescaped = unescaped or not multiline
                edits.append(Edit(at, to, "\\n", quoting if multiline else rule))
            elif kind == "quote" or (multiline and kind == "control"):
                edits.append(Edit(at, to, '\\"' if kind == "quote" else escape(text[at]), quoting))
            elif kind == "suspect":
                suspects.append(Edit(at, at + 1, "\\\\", rule))
            elif text[at] == "\\" and text[at + 1 : at + 2] == closer and at + 1 < end:
                edits.append(Edit(at, at + 2, closer, quoting))
            elif kind == "stray" or kind == "command":
                unescaped = True
                edits.append(Edit(at, at + 1, "\\\\", rule))
            else:
                edits.append(Edit(at, to, _replacement(kind, text, at, to), rule))
        if unescaped and (suspects or self._paths):
            return self._with_literal_backslashes(text, start, end, edits, suspects)
        return edits

    def _with_literal_backslashes(
        self, text: str, start: int, end: int, edits: list[Edit], suspects: list[Edit]
    ) -> list[Edit]:
        literal = {edit.start: edit for edit in suspects}
        # Looking for paths is slow, and needless if no single backslash is still read as an escape.
        single = text.count("\\", start, end) - 2 * text.count("\\\\", start, end)
        if single > len(suspects) and single > len(suspects) + list(map(_REPLACEMENT, edits)).count("\\\\"):
            for terminal in self._paths:
                assert terminal.note.rule is not None
                for path_start, path_end in _paths_in(terminal, text, start, end):
                    for backslash in _BACKSLASH.finditer(text, path_start, path_end):
                        if len(backslash.group()) == 1:
                            literal[backslash.start()] = Edit(*backslash.span(), "\\\\", terminal.note.rule)
        if not literal:
            return edits
        for edit in edits:
            if edit.start not in literal or edit.replacement == "\\\\":
                literal[edit.start] = edit
        return sorted(literal.values())


def _paths_in(terminal: Terminal, text: str, start: int, end: int) -> list[Span]:
    """Of the words joined by backslashes, those that are paths and not lines joined by \\n."""
    spans = []
    for match in terminal.pattern.finditer(text, start, end):
        path = match.group()
        if newline := _PLAINLY_A_BREAK.search(path):
            path = path[: newline.start()]
        if extension := _EXTENSION.search(path):
            path = (
                path[: extension.end()] if path.startswith(("\\n", "\\t", "\\r"), extension.end()) else path
            )
        stray = bool(_NO_ESCAPE.search(path))
        if _ROOTED.match(path):
            is_path = (
                stray or extension or (path[0].isupper() and (path.count("\\") > 1 or "\\n" not in path))
            )
        else:
            is_path = stray and (extension or len(path) == end - start)
        if is_path:
            spans.append((match.start(), match.start() + len(path)))
    return spans


def _replacement(kind: str, text: str, start: int, end: int) -> str:
    found = text[start:end]
    if kind == "nothing":
        return ""
    if kind != "decode":
        return escape(found.removeprefix("\\") if kind == "character" else found)
    try:
        return escape(codecs.decode(found, "unicode_escape"))
    except UnicodeError:
        raise RepairError(f"{found} names no character", text, start) from None
