"""The reference route: one plain Earley parse of all the tokens, with no skimming, folding or cache."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, partial
from typing import Any

from lark import Token, Tree

from almostjson.actions.editor import edits_of
from almostjson.compiler.composing import compose
from almostjson.compiler.earley import Earley
from almostjson.compiler.transformer import plan_of
from almostjson.dialect import Dialect, extensions_of
from almostjson.grammar.names import Symbol
from almostjson.grammar.plans import TOKEN_NOTE, Plan, Spans
from almostjson.limits import Budget
from almostjson.parser.cursor import Cursor, entries_of
from almostjson.parser.reader import Reader, reader_for
from almostjson.parser.reading import Reading
from almostjson.text.edits import Bundle, Edit, Span
from almostjson.text.lines import lines_and_columns


class Derivation:
    """Plain Earley is slow, so it runs only when the tree or its edits are asked for."""

    def __init__(self, text: str, reader: Reader, ending: Cursor, reading: Reading) -> None:
        self.reading = reading  # what the folded route makes of the same tokens
        self._derive = cache(partial(_derive, text, reader, ending, reading))

    @property
    def tree(self) -> Tree[Token]:
        return self._derive()[0]

    @property
    def edits(self) -> list[Edit]:
        return self._derive()[1]


def derivations(text: str, span: Span, dialect: Dialect, budget: Budget, slack: int = 0) -> list[Derivation]:
    """The readings of the payload at `span`, cheapest first, up to `slack` costlier than the best."""
    reader = reader_for(dialect, records_tokens=True)
    parse = reader.parse(text, span[0], budget, lambda _, pos: 0 if pos >= span[1] else None, slack=slack)
    return [Derivation(text, reader, each, reader.reading_of(text, each, parse)) for each in parse.endings]


def _derive(text: str, reader: Reader, ending: Cursor, reading: Reading) -> tuple[Tree[Token], list[Edit]]:
    grammar = compose(extensions_of(reader.dialect))
    ignored = {terminal.name for terminal in grammar.ignored}
    names: list[str] = []
    spans: list[int] = []
    comments: list[tuple[Plan, Spans]] = []
    for plan, row in entries_of(ending[4]):
        assert not isinstance(plan, Bundle)
        if plan and plan[0].note is TOKEN_NOTE:
            names.append(plan[0].part.symbol)
            spans += row[-2:]
        elif plan and plan[0].part.symbol in ignored and row[0] < reading.end:
            comments.append((plan, row))
    chart = Earley(grammar.productions, grammar.cost_of).chart([Symbol.ROOT], names)
    root = chart.finished()[Symbol.ROOT]
    tree = chart.trees(root)[0]
    entries = [*comments, (plan_of(tree, grammar), tuple(spans))]
    edits = edits_of(text, entries, grammar, reader.escapes, (spans[0], spans[-1]))
    places = lines_and_columns(text, spans[::2])
    tokens = [
        Token(name, text[start:end], start, line, column, end_pos=end)
        for name, start, end, (line, column) in zip(names, spans[::2], spans[1::2], places, strict=True)
    ]
    return _readable(tree, tokens), edits


def _readable(root: Tree[Token], tokens: list[Token]) -> Tree[Token]:
    """Puts the text into the tokens, and makes each left-recursive list one node."""
    pending = [root]
    while pending:
        tree = pending.pop()
        tails = []
        while tree.children and isinstance(first := tree.children[0], Tree) and first.data == tree.data:
            tails.append(tree.children[1:])
            tree.children = first.children
        children = tree.children + [child for tail in reversed(tails) for child in tail]
        tree.children = [child if isinstance(child, Tree) else tokens[child.value] for child in children]
        pending += [child for child in children if isinstance(child, Tree)]
    return root


def outline(root: Tree[Any]) -> Iterator[str]:
    """The tree as indented lines. A chain of only children takes one line."""
    pending: list[tuple[Any, int]] = [(root, 0)]
    while pending:
        node, depth = pending.pop()
        names = []
        while isinstance(node, Tree) and len(node.children) == 1:
            names.append(str(node.data))
            node = node.children[0]
        if isinstance(node, Tree):
            yield "  " * depth + " > ".join([*names, str(node.data)])
            pending += [(child, depth + 1) for child in reversed(node.children)]
        else:
            yield "  " * depth + f"{' > '.join(names) or node.type}  {node.value or '(missing)'}"
