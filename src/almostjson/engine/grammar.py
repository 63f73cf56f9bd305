"""Composes the modules into one Lark grammar.

Every built-in module is always in it, since readings that a dialect does not allow still compete.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cached_property, lru_cache

from lark.exceptions import LarkError
from lark.grammar import Rule as Production
from lark.lexer import PatternStr
from lark.utils import get_regexp_width

from almostjson.dialect import Extension
from almostjson.engine import extensions, guards
from almostjson.engine.loading import Definition, load
from almostjson.modules import BASE, Module, Note, built_in_modules
from almostjson.rules import Rule

ROOT = "start"
_WHITESPACE = "WHITESPACE"
_PLACE_PREFIX = "NO_"  # of a terminal that matches a place and no text


class Terminal:
    """A terminal with its directives. Its expression is compiled on first use."""

    def __init__(
        self, definition: Definition, module: Module, note: Note, order: int, built_in: bool
    ) -> None:
        self.name = definition.name
        self.module = module
        self.note = note
        self.priority = definition.priority
        self.order = order
        self.built_in = built_in
        self.zero_width = built_in and self.name.startswith(_PLACE_PREFIX)
        self.guard = guards.GUARDS[note.guard] if note.guard else None
        self._pattern = definition.pattern

    @property
    def spelling(self) -> str:
        return self._pattern().raw or self.name

    @cached_property
    def regex(self) -> str:
        pattern = self._pattern()
        is_word = isinstance(pattern, PatternStr) and re.search(r"[A-Za-z]\Z", pattern.value)
        return pattern.to_regexp() + (r"(?![^\W\d])" if is_word else "")  # `nil` is not the start of `nile`

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(self.regex)

    @cached_property
    def match(self) -> Callable[..., re.Match[str] | None]:
        return self.pattern.match

    def shortest(self) -> int:
        return int(get_regexp_width(self.regex)[0])


class Grammar:
    def __init__(self, added: tuple[Extension, ...]) -> None:
        built_in = list(built_in_modules().values())
        self.user_modules = extensions.prepare(added, built_in)
        self.modules = built_in + self.user_modules
        self.user_actions = {extension.name: dict(extension.actions) for extension in added}
        self.rules: dict[str, Rule] = {
            id: rule for module in self.modules for id, rule in module.rules.items()
        }
        self.owners = {name: module for module in self.modules for name in module.notes}
        self.notes = {name: note for module in self.modules for name, note in module.notes.items()}
        for note in self.notes.values():
            if note.borrowed_rule:
                note.rule = self.rules.get(note.borrowed_rule)
        text = "\n".join(module.text for module in self.modules)
        try:
            definitions, self.productions, ignored = load(text, ROOT, lazily=not added)
        except (LarkError, re.error) as error:
            raise extensions.placed(error, self.modules) from None
        self.terminals = self._describe_terminals(definitions)
        self.ignored = [self.terminals[name] for name in dict.fromkeys(ignored) if name != _WHITESPACE]
        self.punctuation = {
            (self._rule_name(production), symbol.name)
            for production in self.productions
            for symbol in production.expansion
            if getattr(symbol, "filter_out", False)
        }
        self.blank = f"{self.terminals[_WHITESPACE].regex}*"
        if added:
            extensions.check(self)

    def _describe_terminals(self, definitions: list[Definition]) -> dict[str, Terminal]:
        users: dict[str, list[Module]] = {}
        for production in self.productions:
            for symbol in production.expansion:
                users.setdefault(symbol.name, []).append(self.owner_of(production))
        terminals = {}
        for order, definition in enumerate(definitions):
            name = definition.name
            module = self.owners.get(name) or min(users.get(name, self.modules[-1:]), key=self.modules.index)
            if name not in self.owners and (spelling := definition.pattern().raw or name) not in module.text:
                # It was written in an %extend, so it is not the extended rule's.
                module = next((other for other in self.user_modules if spelling in other.text), module)
            built_in = module not in self.user_modules
            terminals[name] = Terminal(definition, module, self.notes.get(name) or Note(), order, built_in)
        return terminals

    @staticmethod
    def _rule_name(production: Production) -> str:
        """The rule as written, also for the helper that Lark makes of a repetition in it."""
        name = str(production.origin.name)
        return re.sub(r"__(\w+)_(?:star|plus|repeat\w*)_\d+$", r"\1", name) if name.startswith("__") else name

    def owner_of(self, production: Production) -> Module:
        return self.owners.get(self._rule_name(production), self.modules[-1])

    def cost_of(self, production: Production) -> int:
        note = self.notes.get(production.origin.name)
        cost = max(0, -(production.options.priority or 0)) + (note.cost if note else 0)
        if note and note.rewrites and self.owner_of(production) in self.user_modules:
            # A rule made of JSON's own tokens must lose to JSON's reading of them.
            return max(cost, int(all(self.is_base(symbol.name) for symbol in production.expansion)))
        return cost

    def is_base(self, name: str) -> bool:
        module = self.terminals[name].module if name in self.terminals else self.owners.get(name)
        return module is not None and module.name == BASE


@lru_cache(maxsize=16)
def compose(added: tuple[Extension, ...]) -> Grammar:
    return Grammar(added)
