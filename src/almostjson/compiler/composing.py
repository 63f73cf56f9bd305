"""Composes the modules into one Lark grammar."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import islice, product

from lark.exceptions import LarkError
from lark.grammar import Rule as Production
from lark.lexer import PatternStr

from almostjson.compiler import extensions
from almostjson.compiler.beginnings import beginnings
from almostjson.compiler.checks.source import ModuleText
from almostjson.compiler.lark_grammar import Definition, load, written_rule
from almostjson.dialect import Extension
from almostjson.errors import GrammarError
from almostjson.grammar.composed import Grammar, Terminal
from almostjson.grammar.markers import block_ends, markers_with
from almostjson.grammar.modules import Directives, Module, built_in_modules
from almostjson.grammar.names import Feature, RuleId, Symbol, listed
from almostjson.grammar.syntax import Quotes, Syntax
from almostjson.rules import Risk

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
        self.syntax = _syntax_of(self)
        if added:
            _check_classes(self)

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
            note, regex = self.notes.get(name) or Directives(), partial(self._regex_of, definition)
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


def _check_classes(grammar: Composed) -> None:
    """Only in the composed grammar is it known what a class such as `(?#colon)` stands for."""
    used = {symbol.name for production in grammar.productions for symbol in production.expansion}
    for terminal in grammar.terminals.values():
        if not terminal.built_in and (terminal.name in used or terminal in grammar.ignored):
            try:
                terminal.match("")
            except re.error as error:
                source = ModuleText(terminal.module.file, terminal.module.text)
                own = source.definitions.get(terminal.name)
                pos = own.pos if own else source.use_of(grammar.spelling_of(terminal.name))
                raise source.mistake(f"this regular expression is not valid: {error.msg}", pos) from None


def _syntax_of(grammar: Composed) -> Syntax:
    """Reads the punctuation, quotes and literals out of the grammar."""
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


def _safe_json(word: str, note: Directives | None) -> str:
    if note is None:
        return word
    return note.write or "" if note.rule and note.rule.risk is Risk.SAFE else ""


def _spellings(
    grammar: Composed, symbol: str, note: Directives | None = None, above: tuple[str, ...] = ()
) -> Iterator[tuple[str, Directives | None]]:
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
