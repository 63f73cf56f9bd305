"""Has Lark load a grammar text, leaving for later what would only slow the start."""

from __future__ import annotations

import re
from collections.abc import Callable, Container
from copy import deepcopy
from functools import partial
from typing import Any, NamedTuple

from lark import Token, Tree
from lark.grammar import Rule as Production
from lark.lexer import Pattern, TerminalDef
from lark.load_grammar import PrepareLiterals, TerminalTreeToPattern, load_grammar


class Definition(NamedTuple):
    name: str
    priority: int
    pattern: Callable[[], Pattern]


class Loaded(NamedTuple):
    terminals: list[Definition]  # in the order written, then the unnamed ones
    productions: list[Production]
    ignored: list[str]


def load(text: str, start: str, *, lazily: bool, but: Container[str] = ()) -> Loaded:
    """With `lazily`, terminals of several parts, `but` some, are put together when they are first matched."""
    text = re.sub(r"(?m)^//.*", "", text)  # Lark is slow on comments
    grammar, _ = load_grammar(text, "<modules>", [], False)
    later = {
        name: tree for name, (tree, _) in grammar.term_defs if lazily and name not in but and _has_parts(tree)
    }
    grammar.term_defs = [
        (name, (_stand_in(name) if name in later else tree, priority))
        for name, (tree, priority) in grammar.term_defs
    ]
    compiled, productions, ignored = grammar.compile([start], "*")

    def definition(terminal: TerminalDef) -> Definition:
        tree = later.get(terminal.name)
        pattern = partial(_pattern_of, tree) if tree else partial(getattr, terminal, "pattern")
        return Definition(terminal.name, terminal.priority, pattern)

    return Loaded(list(map(definition, compiled)), productions, ignored)


def written_rule(name: str) -> str:
    """A rule's name as written, also for the helper that Lark makes of a repetition in it."""
    return re.sub(r"^__(\w+)_(?:star|plus|repeat\w*)_\d+$", r"\1", str(name))


def _stand_in(name: str) -> Tree[Token]:
    """It keeps the name taken, or Lark would give TIMESTAMP to a rule's "Timestamp"."""
    return Tree("value", [Tree("literal", [Token("STRING", f'"stands in for {name}"')])])


def _has_parts(tree: Tree[Any]) -> bool:
    """Lark must see a lone string, to know it again where a rule spells it out."""
    while isinstance(tree, Tree) and len(tree.children) == 1:
        tree = tree.children[0]
    return getattr(tree, "type", None) != "STRING"


def _pattern_of(tree: Tree[Any]) -> Pattern:
    pattern: Pattern = (PrepareLiterals() * TerminalTreeToPattern()).transform(deepcopy(tree))
    return pattern
