"""Reads the punctuation, quotes and literals out of a composed grammar."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice, product
from typing import TYPE_CHECKING

from almostjson.grammar.markers import block_ends, markers_with
from almostjson.grammar.modules import Note
from almostjson.grammar.names import Symbol
from almostjson.grammar.syntax import Quotes, Syntax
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
# What a user's `write` makes of a rule, wherever the rule stands.
_WRITTEN = {
    "object-opener": re.compile(r"\{[^{}\[\]]*"),
    "object-closer": re.compile(r"[^{}\[\]]*\}"),
    "array-opener": re.compile(r"\[[^{}\[\]]*"),
    "array-closer": re.compile(r"[^{}\[\]]*\]"),
}
_WORDS = re.compile(r"(?:\(\?:)*\w+(?:\)*\|(?:\(\?:)*\w+)*\)*(?:\\b)?")  # one word, or a choice of words
_OWN_GROUP = re.compile(r"(\\.|\[(?:\\.|[^\]\\])*\])|\((?:\?P<\w+>|(?!\?))")
_LOOKS_ELSEWHERE = re.compile(r"\(\?(?:P=|\(|#)")  # at a group or a class, so it cannot be part of a class
_WORD_EDGE = r"(?:(?<!\w)|(?!\w))"
_MOST_SPELLINGS = 50  # of one sequence of tokens


def syntax_of(grammar: Composed) -> Syntax:
    marks = {name: list(_marks(grammar, symbol)) for name, symbol in _MARKS.items()}
    known = {regex for spellings in marks.values() for regex in spellings}
    for name, symbol in _users_marks(grammar):
        # Lua's `{` may open an array, but it stays what it is in JSON until it has been parsed.
        marks[name] += [regex for regex in _marks(grammar, symbol) if regex not in known]
    marks["block-end"] = block_ends(markers_with(grammar.user_modules))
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


def _marks(grammar: Composed, symbol: str) -> Iterator[str]:
    for regex, _ in _spellings(grammar, symbol):
        if not _LOOKS_ELSEWHERE.search(regex):
            plain = _OWN_GROUP.sub(lambda found: found.group(1) or "(?:", regex)
            # `array(` is not the end of `is_array(`.
            yield f"{_WORD_EDGE}(?:{plain}){_WORD_EDGE}" if re.search(r"(?<!\\)[A-Za-z]", plain) else plain


def _users_marks(grammar: Composed) -> Iterator[tuple[str, str]]:
    """The class and name of each bracket of a user's own containers, and of each separator."""
    for module in grammar.user_modules:
        for symbol, note in module.notes.items():
            yield from ((name, symbol) for name, json in _WRITTEN.items() if json.fullmatch(note.write or ""))
            if note.write == "," and any(
                [part.name for part in production.expansion] == [symbol]
                for production in grammar.productions_of[Symbol.SEPARATOR]
            ):
                yield "comma", symbol


def _safe_json(word: str, note: Note | None) -> str:
    if note is None:
        return word
    return note.write or "" if note.rule and note.rule.risk is Risk.SAFE else ""


def _spellings(
    grammar: Composed, symbol: str, note: Note | None = None, above: tuple[str, ...] = ()
) -> Iterator[tuple[str, Note | None]]:
    """The expressions that stand for a symbol, each with the note that rewrites it.

    A built-in one with a cost is a guess, not a spelling. A user's may be several tokens, as `"array" "("`.
    """
    own = grammar.notes.get(symbol)
    note = note or (own if own and own.rewrites else None)
    if symbol in grammar.terminals and not grammar.terminals[symbol].zero_width:
        yield grammar.definitions[symbol].pattern().to_regexp(), note
    for production in grammar.productions_of.get(symbol, ()) if symbol not in above else ():
        parts = [_spellings(grammar, part.name, note, (*above, symbol)) for part in production.expansion]
        is_users = grammar.owner_of(production) in grammar.user_modules
        if len(parts) == 1 and (is_users or not grammar.cost_of(production)):
            yield from parts[0]
        elif parts and is_users:
            choices = product(*(islice(part, _MOST_SPELLINGS) for part in parts))
            for tokens in islice(choices, _MOST_SPELLINGS):
                yield r"\s*".join(f"(?:{regex})" for regex, _ in tokens), note
