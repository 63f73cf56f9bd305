"""A module compiled on its own, with a stub for each outside name. What goes wrong there is its own fault."""

from __future__ import annotations

import re
from bisect import bisect_left
from math import prod
from typing import Any

from lark import Token, Tree
from lark.grammar import Rule as Production
from lark.lexer import Pattern
from lark.load_grammar import load_grammar

from almostjson.compiler.checks.source import ModuleText, Statement

_STUB = "STUB__"
_MOST_ALTERNATIVES = 2000  # Lark spells out each way through a rule
_MOST_PARTS = 20_000  # and each part of a terminal


class Alone:
    def __init__(self, source: ModuleText) -> None:
        self.source = source
        statements = source.statements
        try:
            self.productions, self.patterns, self.ignored = _compiled(source, statements)
        except Exception:  # Lark raises all kinds
            at = bisect_left(range(len(statements)), True, key=lambda at: bool(self._complaint(at)))
            at = min(at, len(statements) - 1)
            raise source.mistake(self._complaint(at), statements[at].pos) from None
        self.productions_of: dict[str, list[Production]] = {}
        for production in self.productions:
            self.productions_of.setdefault(str(production.origin.name), []).append(production)

    def _complaint(self, last: int) -> str:
        """What Lark says of the statements up to that one."""
        try:
            _compiled(self.source, self.source.statements[: last + 1])
        except RecursionError:
            return "this is nested too deeply"
        except Exception as error:
            return in_plain_words(error)
        return ""

    def is_own(self, name: str) -> bool:
        """Whether the module defines a symbol, or Lark made it of a literal or a repetition there."""
        pattern = self.patterns.get(name)
        return name in self.source.definitions or (
            _STUB not in pattern.value if pattern else name[:2] == "__"
        )

    def spelling_of(self, name: str) -> str:
        pattern = self.patterns.get(name)
        return pattern.raw if pattern and pattern.raw and name not in self.source.definitions else name

    def place_of(self, name: str) -> int:
        definition = self.source.definitions.get(name)
        return definition.pos if definition else self.source.use_of(self.spelling_of(name))

    def place_in(self, production: Production) -> int:
        rule = str(production.origin.name)
        if production.expansion:
            return self.source.use_of(self.spelling_of(production.expansion[0].name), rule)
        return self.source.empty_alternative_of(rule)


def _compiled(
    source: ModuleText, statements: list[Statement]
) -> tuple[list[Production], dict[str, Pattern], list[str]]:
    defined = {word.text for statement in statements for word in statement.defined}
    outside = {word.text for each in statements for word in (*each.used, each.head) if word} - defined
    stubs = [f'{name}: "{_STUB}{name}"' if name.isupper() else f"{name}: {_STUB}" for name in sorted(outside)]
    imported = [word.text for each in statements if each.keyword == "%import" for word in each.defined]
    end = max((word.end for each in statements[-1:] for word in each.words), default=0)
    text = "\n".join(
        [f'{_STUB}: "{_STUB}"', f"stub__: {' '.join([_STUB, *imported])}", *stubs, source.text[:end]]
    )
    grammar, _ = load_grammar(text, "this module", [], False)
    for _, (tree, _) in grammar.term_defs:
        if _parts(tree, {}) > _MOST_PARTS:
            raise ValueError("this terminal is made of too many parts")
    for _, parameters, tree, _ in grammar.rule_defs:
        if _alternatives(tree) > _MOST_ALTERNATIVES:
            raise ValueError(
                "this has too many alternatives; move some optional parts into a rule of their own"
            )
        if parameters and any(
            len(list(use.find_data(use.data))) > 1 for use in tree.find_data("template_usage")
        ):
            raise ValueError("a template cannot pass a template to another")
    roots = [str(name) for name, parameters, *_ in grammar.rule_defs if not parameters]
    terminals, productions, ignored = grammar.compile(roots, "*")
    own = [each for each in productions if [part.name for part in each.expansion] != [_STUB]]
    return own, {each.name: each.pattern for each in terminals}, ignored


def _parts(tree: Any, known: dict[int, int]) -> int:
    if isinstance(tree, Tree) and id(tree) not in known:
        known[id(tree)] = sum(_parts(child, known) for child in tree.children)
    return known.get(id(tree), 1)


def _alternatives(tree: Any) -> int:
    if not isinstance(tree, Tree):
        return 1
    counts = [_alternatives(child) for child in tree.children]
    if tree.data == "expansions":
        return sum(counts)
    if tree.data == "maybe":
        return counts[0] + 1
    if tree.data != "expr":
        return prod(counts)
    operator, *bounds = (child for child in tree.children[1:] if isinstance(child, Token))
    if not bounds:
        return counts[0] + (operator != "+")
    least, most = int(bounds[0]), int(bounds[-1])
    return sum(counts[0] ** min(times, 64) for times in range(max(least, 0), most + 1)[:_MOST_ALTERNATIVES])


def in_plain_words(error: Exception) -> str:
    complaint = " ".join(str(getattr(error, "orig_exc", error)).split("\n\n")[0].split())
    for said, meant in (
        (r"Rules aren't allowed inside terminals \((?:\w+\(')?(\w+)", r"a terminal cannot use the rule \1"),
        (r"Recursion in terminal '(\w+)'", r"the terminal \1 uses itself; only a rule may"),
        (r"Rules defined twice", "this repeats an alternative that is there already"),
        (r"Cannot compile token|Bad regexp|bad escape", "a regular expression here is not valid"),
        (r"Empty terminals are not allowed", "a literal here is empty"),
        (r"list index out of range", "a part of this is empty"),
        (
            r"'(\w+)' used but not defined|ignore but were not defined",
            "Lark's common.lark has no such terminal",
        ),
    ):
        if found := re.search(said, complaint):
            return found.expand(meant)
    return complaint[:1].lower() + complaint[1:] or "Lark cannot compile this"
