"""Reads the punctuation, quotes and literals out of a composed grammar."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from almostjson.automaton.syntax import Quotes, Syntax
from almostjson.definition.modules import Note
from almostjson.definition.names import Symbol
from almostjson.rules import Risk

if TYPE_CHECKING:
    from almostjson.compiler.composing import Composed

_MARKS = {
    "object-opener": Symbol.OBJECT_START,
    "object-closer": Symbol.OBJECT_END,
    "array-opener": Symbol.ARRAY_START,
    "array-closer": Symbol.ARRAY_END,
    "comma": Symbol.COMMA,
    "colon": Symbol.COLON,
}
_WORDS = re.compile(r"(?:\(\?:)*\w+(?:\)*\|(?:\(\?:)*\w+)*\)*(?:\\b)?")  # one word, or a choice of words
_OWN_GROUP = re.compile(r"(\\.|\[(?:\\.|[^\]\\])*\])|\((?!\?)")


def syntax_of(grammar: Composed) -> Syntax:
    marks = {
        name: [
            _OWN_GROUP.sub(lambda found: found.group(1) or "(?:", regex)
            for regex, _ in _spellings(grammar, symbol)
        ]
        for name, symbol in _MARKS.items()
    }
    literals = {
        word: _safe_json(word, note)
        for regex, note in _spellings(grammar, Symbol.LITERAL)
        if _WORDS.fullmatch(regex)
        for word in re.findall(r"\w+", regex.removesuffix(r"\b"))
    }
    quotes = [
        Quotes(fact.words[0], fact.words[-1], fact.rule.id if fact.rule else "")
        for module in grammar.modules
        for fact in module.facts["quotes"]
    ]
    comments = [word for module in grammar.modules for fact in module.facts["comment"] for word in fact.words]
    return Syntax(marks, literals, quotes, comments)


def _safe_json(word: str, note: Note | None) -> str:
    if note is None:
        return word
    return note.write or "" if note.rule and note.rule.risk is Risk.SAFE else ""


def _spellings(
    grammar: Composed, symbol: str, note: Note | None = None, above: tuple[str, ...] = ()
) -> Iterator[tuple[str, Note | None]]:
    """The terminals that stand for a symbol on their own, each with the note that rewrites it.

    A built-in one with a cost is a guess, not a spelling.
    """
    own = grammar.notes.get(symbol)
    note = note or (own if own and own.rewrites else None)
    if symbol in grammar.terminals and not grammar.terminals[symbol].zero_width:
        yield grammar.definitions[symbol].pattern().to_regexp(), note
    for production in grammar.productions_of.get(symbol, ()) if symbol not in above else ():
        is_guess = grammar.cost_of(production) and grammar.owner_of(production) not in grammar.user_modules
        if len(production.expansion) == 1 and not is_guess:
            yield from _spellings(grammar, production.expansion[0].name, note, (*above, symbol))
