"""The search's readings under way, and what it hands back of them."""

from __future__ import annotations

from typing import NamedTuple

from almostjson.grammar.states import Option
from almostjson.parser.cursor import Cursor
from almostjson.parser.lexer import Tier


class Token(NamedTuple):
    option: Option
    start: int
    end: int


class Node:
    """A cursor, and the token that led to it. With no token, the payload ends here."""

    __slots__ = ("calm", "choice", "cursor", "parent", "rivals", "tiers", "token")

    def __init__(
        self, cursor: Cursor, parent: Node | None, token: Token | None, choice: int, calm: int
    ) -> None:
        self.cursor = cursor
        self.parent = parent
        self.token = token
        self.choice = choice  # among the token's moves
        self.calm = calm  # free tokens in a row
        self.tiers: list[Tier] | None = None  # what may come next, once the search has got here
        self.rivals: tuple[Node, ...] = ()  # other ways to this node's future

    @property
    def finished(self) -> bool:
        return self.token is None and self.parent is not None

    def ancestor(self, generations: int) -> Node:
        return self.parent.ancestor(generations - 1) if generations and self.parent else self

    def lineage(self) -> list[Node]:
        nodes = []
        node: Node | None = self
        while node:
            nodes.append(node)
            node = node.parent
        return nodes[::-1]

    def path(self) -> list[Cursor]:
        """The earlier cursors that the fast route could start from."""
        return [node.cursor for node in self.lineage()[:-1] if not node.cursor.state.verbatim]
