"""A composed grammar, as parsing sees it.

Every built-in module is always in it, since readings that a dialect does not allow still compete.
"""

from __future__ import annotations

import re
import sys
from collections.abc import Callable

from almostjson.caching import cached_property
from almostjson.dialect import Extension
from almostjson.grammar.modules import Directives, Module
from almostjson.grammar.names import Feature, Symbol
from almostjson.grammar.syntax import Syntax
from almostjson.rules import Rule
from almostjson.text.regexes import compiled

END_OF_TEXT = "␄"  # among a terminal's beginnings


class Terminal:
    """A terminal with its directives. Its expression is put together and compiled on first use."""

    def __init__(
        self,
        name: str,
        module: Module,
        note: Directives,
        priority: int,
        order: int,
        built_in: bool,
        regex: Callable[[], str],
        beginnings: Callable[[], str],
    ) -> None:
        self.name = name
        self.module = module
        self.note = note
        self.priority = priority
        self.order = order
        self.built_in = built_in
        self.zero_width = note.place
        self.match: Callable[..., re.Match[str] | None] = self._match_once_needed
        self._regex = regex
        self._find_beginnings = beginnings

    @cached_property
    def regex(self) -> str:
        return self._regex()

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return compiled(self.regex)

    @cached_property
    def beginnings(self) -> str:
        """The ASCII characters that it may match at."""
        return self._find_beginnings()

    def may_match_at(self, text: str, pos: int) -> bool:
        """Compiles nothing. That is most of the time of a first repair."""
        character = text[pos : pos + 1]
        if not character.isascii():
            return True
        return (character or END_OF_TEXT) in self.beginnings

    def _match_once_needed(self, text: str, pos: int = 0, end: int = sys.maxsize) -> re.Match[str] | None:
        if pos < end and not self.may_match_at(text, pos):
            return None
        self.match = self.pattern.match
        return self.match(text, pos, end)


class Grammar:
    terminals: dict[str, Terminal]
    ignored: list[Terminal]
    punctuation: set[tuple[str, str]]  # a rule, and a terminal that is written in quotes in it
    syntax: Syntax

    def __init__(
        self, built_in: list[Module], user_modules: list[Module], added: tuple[Extension, ...]
    ) -> None:
        self.user_modules = user_modules
        self.modules = built_in + user_modules
        self.user_actions = {extension.name: dict(extension.actions) for extension in added}
        # A user's rule may have a built-in one's id. It is reached through its own notes, never by that id.
        self.rules: dict[str, Rule] = {
            id: rule for module in (*user_modules, *built_in) for id, rule in module.rules.items()
        }
        self.owners = {name: module for module in self.modules for name in module.notes}
        self.notes = {name: note for module in self.modules for name, note in module.notes.items()}
        for note in self.notes.values():
            if note.borrowed_rule:
                note.rule = self.rules.get(note.borrowed_rule)

    @cached_property
    def blank(self) -> str:
        return f"{self.terminals[Symbol.WHITESPACE].regex}*"

    def is_base(self, name: str) -> bool:
        module = self.terminals[name].module if name in self.terminals else self.owners.get(name)
        return module is not None and module.name == Feature.JSON
