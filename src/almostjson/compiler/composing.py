"""Composes the modules into one Lark grammar."""

from __future__ import annotations

import re
from functools import lru_cache, partial

from lark.exceptions import LarkError
from lark.grammar import Rule as Production
from lark.lexer import PatternStr

from almostjson.compiler import extensions, vocabulary
from almostjson.compiler.beginnings import beginnings
from almostjson.compiler.lark_grammar import Definition, load, written_rule
from almostjson.dialect import Extension
from almostjson.errors import GrammarError
from almostjson.grammar.composed import Grammar, Terminal
from almostjson.grammar.modules import Module, Note, built_in_modules
from almostjson.grammar.names import Feature, RuleId, Symbol, listed


class Composed(Grammar):
    def __init__(self, added: tuple[Extension, ...]) -> None:
        built_in = list(built_in_modules().values())
        super().__init__(built_in, extensions.prepare(added, built_in), added)
        self._check_known_names()
        text = "\n".join(module.text for module in self.modules)
        # So that a mistake in a user's terminal is found now.
        users_words = {word for module in self.user_modules for word in re.findall(r"\w+", module.text)}
        try:
            definitions, self.productions, ignored = load(text, Symbol.ROOT, lazily=True, but=users_words)
        except (LarkError, re.error) as error:
            raise extensions.placed(error, self.modules) from None
        self.definitions = {definition.name: definition for definition in definitions}
        self.productions_of: dict[str, list[Production]] = {}
        for production in self.productions:
            self.productions_of.setdefault(production.origin.name, []).append(production)
        self.terminals = self._describe_terminals(definitions)
        self.ignored = [self.terminals[name] for name in dict.fromkeys(ignored) if name != Symbol.WHITESPACE]
        self.punctuation = {
            (written_rule(production.origin.name), symbol.name)
            for production in self.productions
            for symbol in production.expansion
            if getattr(symbol, "filter_out", False)
        }
        self.syntax = vocabulary.syntax_of(self)
        if added:
            extensions.check(self)

    def _check_known_names(self) -> None:
        features = {module.name for module in self.modules}
        for table, defined in ((Symbol, set(self.notes)), (RuleId, set(self.rules)), (Feature, features)):
            for name in sorted(listed(table) - defined):
                message = f"no module defines {name}, which grammar/names.py lists"
                raise GrammarError(message, self.modules[0].file, 1)

    def _regex_of(self, definition: Definition) -> str:
        pattern = definition.pattern()
        is_word = isinstance(pattern, PatternStr) and re.search(r"[A-Za-z]\Z", pattern.value)
        # `nil` is not the start of `nile`.
        return self.syntax.expand(pattern.to_regexp()) + (r"(?![^\W\d])" if is_word else "")

    def _beginnings_of(self, definition: Definition) -> str:
        return beginnings(self.terminals[definition.name].regex)

    def spelling_of(self, name: str) -> str:
        """A terminal as its module wrote it."""
        return self.definitions[name].pattern().raw or name

    def _describe_terminals(self, definitions: list[Definition]) -> dict[str, Terminal]:
        users: dict[str, list[Module]] = {}
        for production in self.productions:
            for symbol in production.expansion:
                users.setdefault(symbol.name, []).append(self.owner_of(production))
        terminals = {}
        for order, definition in enumerate(definitions):
            name = definition.name
            module = self.owners.get(name) or min(users.get(name, self.modules[-1:]), key=self.modules.index)
            if name not in self.owners and (spelling := self.spelling_of(name)) not in module.text:
                # It was written in an %extend, so it is not the extended rule's.
                module = next((other for other in self.user_modules if spelling in other.text), module)
            built_in = module not in self.user_modules
            note, regex = self.notes.get(name) or Note(), partial(self._regex_of, definition)
            terminals[name] = Terminal(
                name,
                module,
                note,
                definition.priority,
                order,
                built_in,
                regex,
                partial(self._beginnings_of, definition),
            )
        return terminals

    def owner_of(self, production: Production) -> Module:
        return self.owners.get(written_rule(production.origin.name), self.modules[-1])

    def cost_of(self, production: Production) -> int:
        note = self.notes.get(production.origin.name)
        cost = max(0, -(production.options.priority or 0)) + (note.cost if note else 0)
        if note and note.rewrites and self.owner_of(production) in self.user_modules:
            # A rule made of JSON's own tokens must lose to JSON's reading of them.
            return max(cost, int(all(self.is_base(symbol.name) for symbol in production.expansion)))
        return cost


@lru_cache(maxsize=16)
def compose(added: tuple[Extension, ...]) -> Composed:
    return Composed(added)
