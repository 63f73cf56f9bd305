"""Regular expressions that are not valid, or cannot work as terminals."""

from __future__ import annotations

import re
import warnings
from collections.abc import Collection, Iterator
from difflib import get_close_matches

from lark.utils import get_regexp_width

from almostjson.compiler.checks.alone import Alone
from almostjson.compiler.checks.source import ModuleText, Word
from almostjson.errors import GrammarWarning

_PIECE = re.compile(
    r"""\\(?P<number>[1-9])(?![0-7]{2})     # a reference to a group
    | \(\?(?P<flags>[a-zA-Z]+)\)
    | \(\?P<(?P<group>\w+)>
    | \\. | \[\^?\]?(?:\\.|[^\]\\])*\]      # in these, nothing counts""",
    re.VERBOSE,
)
_CLASS = re.compile(r"\(\?#(?P<name>[a-z-]+)\)")
_FAULTS = (re.error, OverflowError, RecursionError, ValueError)


def check_literals(source: ModuleText) -> None:
    """Each regular expression by itself. One of several in a terminal may be a fragment, as `/(?:/` is."""
    for statement in source.statements:
        is_terminal = not statement.head or statement.head.text.isupper()
        for word in statement.body:
            if word.kind == "regex":
                _check_pieces(word, source)
                if not (is_terminal and len(statement.body) > 1):
                    _check_valid(word, source)


def _check_pieces(word: Word, source: ModuleText) -> None:
    """A terminal is matched as a part of a longer expression."""
    for piece in _PIECE.finditer(word.text):
        if piece["flags"]:
            message = f"flags follow the closing slash, as in /nil/{piece['flags']}"
        elif piece["number"]:
            message = f"name the group, as in (?P<quote>...), and write (?P=quote) for {piece.group()}"
        elif piece["group"] and re.fullmatch(r"t\d+", piece["group"]):
            message = "group names like t0 are taken; choose a word"
        else:
            continue
        raise source.mistake(message, word.pos + piece.start())


def _check_valid(word: Word, source: ModuleText) -> None:
    regex, _, flags = word.text[1:].rpartition("/")
    try:
        _compile(_CLASS.sub(lambda name: "x" * len(name.group()), regex), re.VERBOSE * ("x" in flags))
    except _FAULTS as error:
        offset = getattr(error, "pos", None)
        message = f"this regular expression is not valid: {getattr(error, 'msg', error)}"
        raise source.mistake(message, word.pos + (0 if offset is None else 1 + offset)) from None


def check_terminals(alone: Alone) -> None:
    """Each terminal as a whole. One that is only a part of others may match empty text."""
    source = alone.source
    tokens = {part.name for production in alone.productions for part in production.expansion}
    tokens.update(alone.ignored, (name for name in alone.patterns if not alone.is_own(name)))
    for name, pattern in alone.patterns.items():
        regex = _CLASS.sub("x", pattern.to_regexp())
        extension = (each.pos for each in source.statements if each.head and each.head.text == name)
        pos = next(extension, alone.place_of(name))
        try:
            is_empty = _compile(f"(?:{regex})").match("") or get_regexp_width(regex)[0] == 0
        except (*_FAULTS, ImportError) as error:
            if name in tokens:
                message = f"this regular expression is not valid: {getattr(error, 'msg', error)}"
                raise source.mistake(message, pos) from None
        else:
            if is_empty and name in tokens:
                raise source.mistake(
                    f"{alone.spelling_of(name)} can match empty text, which no terminal may", pos
                )


def misspelt_classes(source: ModuleText, classes: Collection[str]) -> Iterator[GrammarWarning]:
    """A name that is no class is a comment to `re`, so nothing else would complain."""
    for word in source.words:
        for found in _CLASS.finditer(word.text) if word.kind == "regex" else ():
            for meant in get_close_matches(found["name"], classes, 1, 0.75):
                if meant != found["name"]:
                    message = f"{found.group()} is only a comment; did you mean (?#{meant})?"
                    yield source.warning(message, word.pos + found.start())


def _compile(regex: str, flags: int = 0) -> re.Pattern[str]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", FutureWarning)  # it comes again when the terminal is used
        return re.compile(regex, flags)
