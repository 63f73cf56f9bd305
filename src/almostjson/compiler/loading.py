"""Has Lark load a grammar text, leaving for later what would only slow the start."""

from __future__ import annotations

import re
from collections.abc import Callable, Container
from copy import deepcopy
from functools import partial
from typing import Any, NamedTuple

from lark import Tree
from lark.grammar import Rule as Production
from lark.lexer import Pattern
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
    order = {name: place for place, (name, _) in enumerate(grammar.term_defs)}
    later = {
        name: body for name, body in grammar.term_defs if lazily and name not in but and _has_parts(body[0])
    }
    grammar.term_defs = [(name, body) for name, body in grammar.term_defs if name not in later]
    compiled, productions, ignored = grammar.compile([start], "*")
    terminals = [Definition(each.name, each.priority, partial(getattr, each, "pattern")) for each in compiled]
    terminals += [
        Definition(name, priority, partial(_pattern_of, tree)) for name, (tree, priority) in later.items()
    ]
    return Loaded(sorted(terminals, key=lambda each: order.get(each.name, len(order))), productions, ignored)


def _has_parts(tree: Tree[Any]) -> bool:
    """Lark must see a lone string, to know it again where a rule spells it out."""
    while isinstance(tree, Tree) and len(tree.children) == 1:
        tree = tree.children[0]
    return getattr(tree, "type", None) != "STRING"


def _pattern_of(tree: Tree[Any]) -> Pattern:
    pattern: Pattern = (PrepareLiterals() * TerminalTreeToPattern()).transform(deepcopy(tree))
    return pattern
