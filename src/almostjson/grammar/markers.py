"""The `//@ marker` lines: what stands around a value, and so is no part of the value's grammar."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from almostjson.errors import GrammarError
from almostjson.grammar.modules import Fact, Module, modules_in


class Kind:
    REASONING = "reasoning"
    THOUGHT = "thought"
    CHANNEL = "channel"
    QUOTATION = "quotation"
    TOKEN = "token"
    FENCE = "fence"
    LABEL = "label"
    EMPHASIS = "emphasis"
    TAG = "tag"
    CALL = "call"
    FOREIGN = "foreign"
    CONFLICT = "conflict"
    FRONT_MATTER = "front-matter"


_KINDS = [kind for name, kind in vars(Kind).items() if name.isupper()]
_PAIRED = (Kind.REASONING, Kind.THOUGHT, Kind.QUOTATION, Kind.CALL, Kind.FOREIGN)


class Marker(NamedTuple):
    """The spellings are regular expressions. A marker with no closers is its own."""

    kind: str
    opener: str
    closers: tuple[str, ...]


class Region(NamedTuple):
    """From an opener to a closer. `kind` is a rule of structure.lark, or a marker's kind."""

    kind: str
    opener: str
    closer: str


class Structure(NamedTuple):
    """The rules and the named terminals of grammars/surroundings/."""

    regions: list[Region]
    terminals: dict[str, str]


def markers_with(user_modules: Sequence[Module]) -> list[Marker]:
    """Users' markers, then the built-in ones. Raises GrammarError for a mistake in a user's."""
    for module in user_modules:
        for fact in module.facts["marker"]:
            if mistake := _mistake_in(fact):
                raise GrammarError(mistake, module.file, fact.line)
    modules = (*user_modules, *modules_in("surroundings"))
    return [_marker(fact) for module in modules for fact in module.facts["marker"]]


def block_ends(markers: Iterable[Marker]) -> list[str]:
    """What closes a fence or a tag."""
    return [
        closer
        for marker in markers
        if marker.kind in (Kind.FENCE, Kind.TAG)
        for closer in marker.closers or (marker.opener,)
    ]


def _marker(fact: Fact) -> Marker:
    kind, opener, *closers = fact.words
    return Marker(kind, _expression(opener), tuple(map(_expression, closers)))


def _expression(word: str) -> str:
    if len(word) > 2 and word[0] == word[-1] == "/":
        return f"(?:{word[1:-1]})"
    # A search is many times quicker if each choice begins with one fixed character.
    return f"{re.escape(word[0])}(?i:{re.escape(word[1:])})"


def _mistake_in(fact: Fact) -> str | None:
    kind, *spellings = fact.words or [""]
    if kind not in _KINDS or not spellings:
        return f"write `//@ marker KIND OPENER CLOSER`, where KIND is one of {', '.join(_KINDS)}"
    if kind in _PAIRED and len(spellings) < 2:
        return f"a {kind} marker needs an opener and a closer"
    for word in spellings:
        try:
            pattern = re.compile(_expression(word))
        except (re.error, OverflowError, RecursionError) as error:
            return f"{word} is not a regular expression: {error}"
        if pattern.groups or pattern.match(""):
            return f"{word} must match some text, and have no groups but (?:...)"
    return None
