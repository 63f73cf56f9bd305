"""Lark's Earley parser on a row of terminal names, and the costs in the chart that it leaves."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import Any

from lark import Token, Tree
from lark.grammar import Rule as Production
from lark.parsers.earley import Parser
from lark.parsers.earley_common import Item
from lark.parsers.earley_forest import StableSymbolNode, TokenNode
from lark.utils import OrderedSet

# Lark has no annotations for the nodes of its parse forest, or for Earley items.
Node = Any
Entry = Any
_NEVER = 1 << 30


class _Row:
    """What Lark takes for a lexer. A token's value is its place in the row."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = names

    def lex(self, expected: object) -> Iterator[Token]:
        return (Token(name, place) for place, name in enumerate(self._names))


class _NoTerminals:
    terminals_by_name: dict[str, Any] = {}  # noqa: RUF012


class _Symbol:
    """Lark's symbols and rules compare by value, in Python. Identity is much faster."""

    def __init__(self, name: str) -> None:
        self.name = str(name)


class _Rule:
    def __init__(self, origin: _Symbol, expansion: list[_Symbol], order: int, cost: int) -> None:
        self.origin = origin
        self.expansion = expansion
        self.order = order
        self.cost = cost


class Earley(Parser):
    """Lark's parser, set up without its grammar analysis, which it needs only for what is not used here."""

    def __init__(self, productions: Iterable[Production], cost_of: Callable[[Production], int]) -> None:
        self._symbol = symbol = cache(_Symbol)
        self.predictions: dict[Any, Any] = {}
        self.TERMINALS: set[Any] = set()
        self.NON_TERMINALS: set[Any] = set()
        for each in productions:
            origin, expansion = (
                symbol(str(each.origin.name)),
                [symbol(str(part.name)) for part in each.expansion],
            )
            self.predictions.setdefault(origin, []).append(
                _Rule(origin, expansion, each.order, cost_of(each))
            )
            for part, own in zip(each.expansion, expansion, strict=True):
                (self.TERMINALS if part.is_term else self.NON_TERMINALS).add(own)
        self.Set, self.SymbolNode = OrderedSet, StableSymbolNode
        self.lexer_conf = _NoTerminals  # type: ignore[assignment]
        self.term_matcher = lambda expected, token: expected.name == token.type

    def chart(self, starts: Sequence[str], row: Sequence[str]) -> Chart:
        """Parses a row that begins a derivation of one of `starts`."""
        columns: list[OrderedSet[Entry]] = [OrderedSet()]
        to_scan: OrderedSet[Entry] = OrderedSet()
        for start in starts:
            for production in self.predictions[self._symbol(start)]:
                item = Item(production, 0, 0)
                (to_scan if item.expect in self.TERMINALS else columns[0]).add(item)
        to_scan = self._parse(_Row(row), columns, to_scan)  # type: ignore[no-untyped-call]
        return Chart(starts, columns, list(to_scan))

    def extended(self, chart: Chart, name: str) -> Chart:
        """The chart of a row and one more token. Lark's own loop can only begin at the first token."""
        place = len(chart.columns) - 1
        token = TokenNode(Token(name, place), None, priority=0)
        columns = [*chart.columns, OrderedSet()]
        to_scan: OrderedSet[Entry] = OrderedSet()
        nodes: dict[Any, Node] = {}
        for item in chart.to_scan:
            if item.expect.name == name:
                advanced = item.advance()
                label = advanced.s, advanced.start, place + 1
                advanced.node = nodes.setdefault(label, StableSymbolNode(*label))
                advanced.node.add_family(advanced.s, item.rule, advanced.start, item.node, token)
                (to_scan if advanced.expect in self.TERMINALS else columns[-1]).add(advanced)
        self.predict_and_complete(place + 1, to_scan, columns, [{}] * len(columns), nodes)  # type: ignore[no-untyped-call]
        return chart.followed_by(columns, list(to_scan))


class Chart:
    def __init__(
        self,
        starts: Sequence[str],
        columns: list[OrderedSet[Entry]],
        to_scan: list[Entry],
    ) -> None:
        self._starts = starts
        self.columns = columns
        self.to_scan = to_scan
        self._cheapest: dict[Node, tuple[int, list[Node]]] = {}
        self._certain: dict[Node, frozenset[Node]] = {}
        self._contexts: list[dict[str, tuple[int, frozenset[Node]]]] = []

    def followed_by(self, columns: list[OrderedSet[Entry]], to_scan: list[Entry]) -> Chart:
        """A longer chart, which takes over what has been worked out for this one."""
        longer = Chart(self._starts, columns, to_scan)
        longer._cheapest.update(self._cheapest)
        longer._certain.update(self._certain)
        longer._contexts.extend(self._contexts)
        return longer

    def finished(self) -> dict[str, Node]:
        """The start symbols that derive the whole row."""
        return {
            item.s.name: item.node
            for item in self.columns[-1]
            if item.is_complete and item.start == 0 and item.s.name in self._starts and item.node
        }

    def unfinished(self) -> tuple[int, frozenset[Node]] | None:
        """The least cost so far of a derivation that can go on, and the nodes that all of them have."""
        last = len(self.columns) - 1
        live = [
            self._so_far(item)
            for item in (*self.columns[-1], *self.to_scan)
            if not item.is_complete and (item.start < last or last == 0)
        ]
        if not live:
            return None
        # A rule that must come next is paid for now, as the next state's floor has it.
        cost = min(self.expected().values(), default=min(cost for cost, _ in live))
        return cost, frozenset.intersection(*(nodes for _, nodes in live))

    def expected(self) -> dict[str, int]:
        """The least cost so far of a derivation that goes on with each terminal."""
        costs: dict[str, int] = {}
        for item in self.to_scan:
            costs[item.expect.name] = min(self._so_far(item)[0], costs.get(item.expect.name, _NEVER))
        return costs

    def _so_far(self, item: Entry) -> tuple[int, frozenset[Node]]:
        cost, nodes = self._context(item.start)[item.rule.origin.name]
        cost += item.rule.cost
        if item.node is None:
            return cost, nodes
        return cost + self.cost(item.node), nodes | self.certain(item.node)

    def _context(self, column: int) -> dict[str, tuple[int, frozenset[Node]]]:
        """For each rule predicted at a column: the least cost of what precedes it, and its certain nodes."""
        while len(self._contexts) <= column:
            here = len(self._contexts)
            context = dict.fromkeys(self._starts if here == 0 else (), (0, frozenset[Node]()))
            self._contexts.append(context)
            predicted: dict[str, list[Entry]] = {}
            pending = []
            for item in self.columns[here]:
                if not item.is_complete:
                    name = item.rule.origin.name
                    if item.start == here:
                        predicted.setdefault(name, []).append(item)
                    if item.start < here or name in context:
                        pending.append(item)
            while pending:
                item = pending.pop()
                cost, nodes = self._so_far(item)
                if known := context.get(item.expect.name):
                    cost, nodes = min(cost, known[0]), nodes & known[1]
                if (cost, nodes) != known:
                    context[item.expect.name] = cost, nodes
                    pending.extend(predicted.get(item.expect.name, ()))
        return self._contexts[column]

    def certain(self, node: Node) -> frozenset[Node]:
        """The finished nodes that every derivation of `node` has."""
        if node not in self._certain:
            own = frozenset(() if node.is_intermediate else (node,))
            self._certain[node] = own  # ends a cycle in a user's grammar
            each = (own.union(*map(self.certain, _branches(family))) for family in node)
            self._certain[node] = frozenset.intersection(*each)
        return self._certain[node]

    def cost(self, node: Node) -> int:
        """The cost of the cheapest derivation. Not recursive, as the reference route's forest is deep."""
        cheapest = self._cheapest
        pending = [] if node in cheapest else [(node, False)]
        while pending:
            current, ready = pending.pop()
            if ready:
                totals = [
                    sum(cheapest[child][0] for child in _branches(family))
                    + (0 if current.is_intermediate else family.rule.cost)
                    for family in current
                ]
                least = min(totals)
                best = [family for family, total in zip(current, totals, strict=True) if total == least]
                cheapest[current] = least, sorted(best, key=lambda family: family.rule.order)
            elif current not in cheapest:
                cheapest[current] = _NEVER, []
                pending.append((current, True))
                pending.extend((child, False) for family in current for child in _branches(family))
        return cheapest[node][0]

    def trees(self, node: Node) -> list[Tree[Token]]:
        """The cheapest derivation, and a second if there is a tie."""
        self.cost(node)
        ties: list[Node] = []
        best = self._tree(node, None, ties)
        return [best, self._tree(node, ties[0], [])] if ties else [best]

    def _tree(self, root: Node, other_way: Node, ties: list[Node]) -> Tree[Token]:
        top: Tree[Token] = Tree(root.s.name, [])
        pending = [(root, top)]
        while pending:
            node, tree = pending.pop()
            while node is not None:
                families = self._cheapest[node][1]
                if len(families) > 1:
                    ties.append(node)
                family = families[1 if node is other_way else 0]
                if isinstance(family.right, TokenNode):
                    tree.children.append(family.right.token)
                elif family.right is not None:
                    child: Tree[Token] = Tree(family.right.s.name, [])
                    tree.children.append(child)
                    pending.append((family.right, child))
                node = family.left
            tree.children.reverse()
        return top


def _branches(family: Node) -> list[Node]:
    return [
        child
        for child in (family.left, family.right)
        if child is not None and not isinstance(child, TokenNode)
    ]
