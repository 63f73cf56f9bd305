"""Mistakes in Lark's notation, in words that a person can act on."""

from __future__ import annotations

import re
from difflib import get_close_matches

from lark.exceptions import UnexpectedCharacters, UnexpectedInput, UnexpectedToken
from lark.load_grammar import load_grammar

from almostjson.compiler.checks.source import ModuleText, Word
from almostjson.errors import GrammarError

_KEYWORDS = ("%extend", "%ignore", "%import")
_IMPORT = re.compile(
    r"""%import [ \t]+ common
    (?: \.\w+ (?:[ \t]*->[ \t]*\w+)?    # one terminal, perhaps renamed
      | [ \t]* \( [\w, \t]+ \) )        # or several
    [ \t]* (?://.*)? $""",
    re.MULTILINE | re.VERBOSE,
)
_NAME = re.compile(r"_?(?:[a-z][a-z0-9_]*|[A-Z][A-Z0-9_]*)")
_BRACKETS = {"_RPAR": "(", "_RBRA": "[", "_RBRACE": "{"}
_LONE_MARKS = {
    '"': 'this string is not closed; a quote inside one is written \\"',
    "'": "text to match stands in double quotes",
    "/": "this regular expression is not closed on its line; begin a comment with //, a directive with //@",
    "@": "a directive begins with //@",
}


def check_notation(source: ModuleText) -> None:
    for word in source.words:
        if message := _mistake_in(word, source):
            raise source.mistake(message, word.pos)
    try:
        load_grammar(source.text, source.file, [], False)
    except Exception as error:
        # Any other complaint may be about a built-in name, which Lark has not been given yet.
        unexpected = error if isinstance(error, UnexpectedInput) else error.__context__
        if isinstance(unexpected, UnexpectedCharacters | UnexpectedToken):
            raise _unexpected(unexpected, source) from None
    for statement in source.statements:
        if statement.head and not statement.body:
            message = f"nothing follows `{statement.head.text}:`; say there what it matches"
            raise source.mistake(message, statement.pos)


def _mistake_in(word: Word, source: ModuleText) -> str | None:
    """Checked before Lark sees the text, since Lark would follow an %import to any file."""
    if word.text == "%import" and not _IMPORT.match(source.text, word.pos):
        return "only Lark's common terminals can be imported, as in %import common.INT"
    if word.text in ("%override", "%declare"):
        return f"a module cannot use {word.text}; add a reading with %extend"
    if word.kind == "keyword" and word.text not in _KEYWORDS:
        meant = get_close_matches(word.text, _KEYWORDS, 1) or _KEYWORDS
        return f"`{word.text}` is not a statement; write {' or '.join(meant)}"
    if word.kind == "name" and not _NAME.fullmatch(word.text):
        return (
            f"`{word.text}` cannot be a name: write a rule's in lower case, a terminal's in capitals, "
            "text to match in double quotes, and a comment after //"
        )
    if word.kind == "regex" and "\n" in word.text and "x" not in word.text.rpartition("/")[2]:
        return _LONE_MARKS["/"]
    return _LONE_MARKS.get(word.text) if word.kind == "mark" else None


def _unexpected(error: UnexpectedCharacters | UnexpectedToken, source: ModuleText) -> GrammarError:
    pos = min(error.pos_in_stream or 0, len(source.text))
    statement = next((each for each in reversed(source.statements) if each.pos <= pos), None)
    before = [word for word in statement.words if word.pos < pos] if statement else []
    found = re.compile(r"\w+|\S|").match(source.text, pos).group()  # type: ignore[union-attr]
    expected = (error.accepts if isinstance(error, UnexpectedToken) else error.allowed) or set()
    if "_COLON" in expected and before and all(word.text != ":" for word in before):
        head = source.text[before[0].pos : before[-1].end]
        hint = "; a name has _ where a rule id has -" if found == "-" else "; a comment begins with //"
        return source.mistake(f"a colon must follow `{head}`{hint * (found.isalpha() or found == '-')}", pos)
    if not found or found == "#" or source.text.startswith("//", pos):
        for closer, opener in _BRACKETS.items():
            if closer in expected:
                return source.mistake(f"this {opener} is not closed", _last_open(before, opener, pos))
        return source.mistake("this line ends too soon", pos)
    if not before:
        what = "a name" if statement and statement.keyword else "a name and a colon, %extend, %ignore or //"
        return source.mistake(f"`{found}` cannot stand here; expected {what}", pos)
    if found == ":":
        return source.mistake("a definition has one colon; begin the next on a line of its own", pos)
    if found.isalnum() or "_" in found:
        return source.mistake(f"`{found}` cannot follow `{before[-1].text}`", pos)
    return source.mistake(f"`{found}` cannot stand here; to match it, put it in double quotes", pos)


def _last_open(words: list[Word], opener: str, otherwise: int) -> int:
    still_open: list[Word] = []
    for word in words:
        if word.text in _BRACKETS.values():
            still_open.append(word)
        elif word.text in (")", "]", "}"):
            del still_open[-1:]
    return next((word.pos for word in reversed(still_open) if word.text == opener), otherwise)
