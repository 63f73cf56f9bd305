"""The least cost of a short text, by plain Lark Earley over every way to cut it into terminals.

It shares the grammar with the product (productions, terminals, costs and guards), and nothing of the
automaton, the fast route or the search.

Lark's scannerless parser cannot take a terminal that matches no text, so it is run over points instead of
characters. Each offset has a few points: a token of text ends at the first point of its end, a place terminal
steps to the next point, and blank space ends at the last one, from which no place terminal can go on.
"""

from functools import cache
from math import inf
from types import SimpleNamespace
from typing import NamedTuple

from lark.common import ParserConf
from lark.exceptions import UnexpectedInput
from lark.grammar import NonTerminal, Rule, Terminal
from lark.parsers.earley_forest import TokenNode
from lark.parsers.xearley import Parser

from almostjson.compiler.composing import compose
from almostjson.grammar.guards import GUARDS, Context, Input
from almostjson.grammar.names import Symbol

POINTS = 10  # to an offset, which allows eight place terminals in a row
WHOLE, GAP = NonTerminal("whole text"), NonTerminal("gap between tokens")
BLANK, END = Terminal("BLANK SPACE"), Terminal("END OF TEXT")


class Frame(NamedTuple):
    name: str
    point: int
    verbatim: bool


class Cheapest(NamedTuple):
    cost: float
    tokens: tuple[str, ...] = ()


NEVER = Cheapest(inf)


class _Match(NamedTuple):
    """What Lark asks of a match."""

    point: int

    def end(self):
        return self.point

    def group(self, _):
        return str(self.point)


class Oracle:
    def __init__(self):
        self.grammar = grammar = compose(())
        self.costs = {self._spaced(each): grammar.cost_of(each) for each in grammar.productions}
        rules = [*self.costs, *self._rules_of_gaps()]
        names = [*grammar.terminals, BLANK.name, END.name]
        terminals = dict.fromkeys(names, SimpleNamespace(priority=0))
        lexer = SimpleNamespace(lexer_type="basic", ignore=(), terminals_by_name=terminals)
        self._parser = Parser(lexer, ParserConf(rules, {}, [WHOLE.name]), _Text.match, tree_class=None)
        # Lark lists all that a rule leads to, and then goes through each of those lists again.
        for origin, predicted in self._parser.predictions.items():
            predicted[:] = [rule for rule in predicted if rule.origin == origin]

    @staticmethod
    def _after_gap(symbol):
        return NonTerminal(f"spaced {symbol.name}")

    def _spaced(self, production):
        """A gap may stand before each symbol but the first, so every node begins with its own first token."""
        first, *rest = production.expansion
        return Rule(production.origin, [first, *map(self._after_gap, rest)])

    def _rules_of_gaps(self):
        root = NonTerminal(Symbol.ROOT)
        later = {symbol for production in self.grammar.productions for symbol in production.expansion[1:]}
        yield Rule(WHOLE, [self._after_gap(root), self._after_gap(END)])
        for symbol in sorted({*later, root, END}, key=lambda symbol: symbol.name):
            yield Rule(self._after_gap(symbol), [symbol])
            yield Rule(self._after_gap(symbol), [GAP, symbol])
        for filler in (BLANK, *(Terminal(each.name) for each in self.grammar.ignored)):
            yield Rule(GAP, [filler])
            yield Rule(GAP, [GAP, filler])

    def cheapest(self, text):
        """The cost is infinite if the text has no reading."""
        points = _Text(self, text)
        try:
            return points.cheapest(self._parser.parse(points, WHOLE.name), ())
        except UnexpectedInput:
            return NEVER


class _Text(str):
    """One character for each point, as Lark wants a string, and the pricing of the forest that it makes."""

    def __new__(cls, oracle, text):
        self = super().__new__(cls, "." * POINTS * (len(text) + 1))
        self.text, self.grammar, self.costs = text, oracle.grammar, oracle.costs
        self.blank = oracle.grammar.syntax.pattern(oracle.grammar.blank).match
        self.document = Input(text, self.blank(text).end(), oracle.grammar.syntax)
        self.cheapest = cache(self._cheapest)
        return self

    @staticmethod
    def match(symbol, points, point):
        end = points.end_of(symbol, point)
        return None if end is None else _Match(end)

    def end_of(self, symbol, point):
        pos, step = divmod(point, POINTS)
        if symbol == END:
            return len(self) if pos == len(self.text) else None
        if symbol == BLANK:
            end = self.blank(self.text, pos).end()
            return end * POINTS + POINTS - 1 if end > pos else None
        terminal = self.grammar.terminals[symbol.name]
        # The oracle reads as the lenient dialects do.
        found = terminal.note.tags.get("only") != "narrow" and terminal.pattern.match(self.text, pos)
        if found and terminal.zero_width:
            return point + 1 if step < POINTS - 2 else None
        return found.end() * POINTS if found and found.end() > pos else None

    def _cheapest(self, node, frames):
        """Guards look at the open frames, so a node has a price for each way that it is enclosed."""
        if node is None:
            return Cheapest(0)
        if isinstance(node, TokenNode):
            return self._token(node.token, frames)
        note = None if node.is_intermediate else self.grammar.notes.get(node.s.name)
        if note and note.frame:
            frame = Frame(node.s.name, node.start, note.verbatim)
            # A rule that begins with itself goes on in the same frame.
            frames = frames if frames[-1:] == (frame,) else (*frames, frame)
        best = NEVER
        for family in node:
            left = self.cheapest(family.left, frames)
            right = self.cheapest(family.right, frames) if left.cost < best.cost else NEVER
            cost = left.cost + right.cost + (0 if node.is_intermediate else self.costs.get(family.rule, 0))
            if cost < best.cost:
                best = Cheapest(cost, left.tokens + right.tokens)
        return best

    def _token(self, token, frames):
        # A frame is not yet open for its own first token.
        frames = [frame for frame in frames if frame.point < token.start_pos]
        verbatim = bool(frames) and frames[-1].verbatim
        terminal = self.grammar.terminals.get(token.type)
        if terminal is None:
            return NEVER if verbatim else Cheapest(0)
        start, end = token.start_pos // POINTS, int(token) // POINTS
        is_ignored = terminal in self.grammar.ignored
        if is_ignored if verbatim else start < min(end, self.blank(self.text, start).end()):
            return NEVER
        if terminal.note.guard:
            opened = frames[-1].point // POINTS if frames else min(start, self.document.origin)
            if not GUARDS[terminal.note.guard](Context(self.document, opened, len(frames), start, end)):
                return NEVER
        return Cheapest(terminal.note.cost if is_ignored else 0, (f"{token.type}({self.text[start:end]})",))
