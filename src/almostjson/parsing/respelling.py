"""Respells many tokens at once, so that the C scanner can skim a Python repr as it skims JSON.

Some terminals stand wherever a JSON string or literal may, at no cost. The grammar says which, and
their own actions give their spelling. Any other damage is left in place, and so stops the scanner.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable
from functools import cached_property, partial
from itertools import accumulate

from almostjson.automaton.plans import Plan
from almostjson.definition.names import Symbol
from almostjson.errors import RepairError
from almostjson.parsing.lexer import Lexers
from almostjson.rewriting.editor import edits_of
from almostjson.rewriting.escapes import Escapes
from almostjson.rules import Risk
from almostjson.text.edits import Bundle, Edit, patch

_STOPS_THE_SCANNER = "\0"


class Respeller:
    def __init__(self, lexers: Lexers, escapes: Escapes) -> None:
        self._lexers = lexers
        self._automaton = lexers.automaton
        self._escapes = escapes

    @cached_property
    def _drop_ins(self) -> list[tuple[str, str, Plan]]:
        """The first character, expression and plan of each. A literal start makes them quick to find."""
        root = self._automaton.root
        like_json = {root.after(name)[0].state for name in (Symbol.STRING_TOKEN, Symbol.TRUE_TOKEN)}
        return [
            (terminal.regex[0], terminal.regex, root.after(terminal.name)[0].plan)
            for terminal, cost, opens, ignored in self._lexers[root].options
            if terminal.built_in
            and not (cost or opens or ignored or terminal.note.guard)
            and _is_plain(terminal.regex)
            if root.after(terminal.name)[0].state in like_json
            if terminal.name == Symbol.STRING_TOKEN or root.after(terminal.name)[0].plan
        ]

    @cached_property
    def first_characters(self) -> frozenset[str]:
        return frozenset(first for first, _, _ in self._drop_ins)

    @cached_property
    def split(self) -> Callable[[str], list[str]]:
        # Past a quote that opens no whole string, nothing can be told apart.
        rest = [f"{first}[\\s\\S]*" for first in self.first_characters if not first.isalpha()]
        return re.compile(f"({'|'.join([regex for _, regex, _ in self._drop_ins] + rest)})").split

    @cached_property
    def _plans(self) -> dict[str, list[tuple[Callable[[str], object], Plan]]]:
        plans: dict[str, list[tuple[Callable[[str], object], Plan]]] = {}
        for first, regex, plan in self._drop_ins:
            plans.setdefault(first, []).append((re.compile(regex).fullmatch, plan))
        return plans

    @cached_property
    def _users_terminals(self) -> list[Callable[[str], object]]:
        terminals = self._automaton.grammar.terminals.values()
        return [terminal.match for terminal in terminals if not (terminal.built_in or terminal.zero_width)]

    def edits_of_token(self, token: str) -> list[Edit] | None:
        """None if it is no whole token, a user's terminal may want it, or its rewrite is not safe."""
        if any(match(f"{token}:") for match in self._users_terminals):
            return None
        for matches, plan in self._plans[token[0]]:
            if matches(token):
                if not plan:
                    return []
                try:
                    edits = edits_of(
                        token, ((plan, (0, len(token))),), self._automaton.grammar, self._escapes
                    )
                except RepairError:
                    return None
                for edit in edits:
                    if edit.rule.feature not in self._lexers.features or edit.rule.risk is not Risk.SAFE:
                        return None
                return edits
        return None

    def edits_of_run(self, text: str, start: int, end: int) -> list[Edit]:
        parts = self.split(text[start:end])
        known = {token: self.edits_of_token(token) or () for token in set(parts[1::2])}
        starts = list(accumulate(map(len, parts), initial=start))[1::2]
        return [
            Edit(at + first, at + last, replacement, rule)
            for token, at in zip(parts[1::2], starts, strict=False)
            for first, last, replacement, rule in known[token]
        ]


def _is_plain(regex: str) -> bool:
    """Whether it begins with one literal character, and has no groups or top-level choice."""
    outer = re.sub(r"\\.|\[(?:\\.|[^\]\\])*\]", "", regex)
    if re.search(r"\((?!\?[^P])", outer):
        return False
    while "(" in outer:
        outer = re.sub(r"\([^()]*\)", "", outer)
    return (
        (regex[0].isalpha() or regex[0] in "\"'`") and regex[1:2] not in ("?", "*", "{") and "|" not in outer
    )


class Spellings(dict[str, str]):
    """Each token's JSON, worked out once. Keys repeat, so most are looked up at the speed of C."""

    def __init__(self, respeller: Respeller) -> None:
        self.respeller = respeller

    def __missing__(self, token: str) -> str:
        edits = self.respeller.edits_of_token(token)
        spelling = self[token] = _STOPS_THE_SCANNER if edits is None else patch(token, edits, 0, len(token))
        return spelling


class Slice:
    """Part of the source as the scanner sees it."""

    __slots__ = ("end", "start", "text")

    def __init__(self, source: str, start: int, end: int) -> None:
        self.text = source[start:end]
        self.start = start
        self.end = end

    def offset_of(self, pos: int) -> int:
        """Or -1 if the slice has taken `pos` for the inside of a token."""
        return pos - self.start

    def position_of(self, offset: int) -> int:
        return offset + self.start

    def bundle(self, first: int, last: int) -> Bundle | None:
        """What `text[first:last]` changes in the source."""
        return None


class RespelledSlice(Slice):
    __slots__ = ("_offsets", "_positions", "_respeller", "_source", "changed")

    def __init__(self, source: str, start: int, end: int, spellings: Spellings) -> None:
        self.start = start
        self.end = end
        self._source = source
        self._respeller = spellings.respeller
        original = source[start:end]
        parts = self._respeller.split(original)
        self._positions = list(accumulate(map(len, parts), initial=start))
        parts[1::2] = map(spellings.__getitem__, parts[1::2])
        self._offsets = list(accumulate(map(len, parts), initial=0))
        self.text = "".join(parts)
        self.changed = not original.startswith(self.text.rstrip(_STOPS_THE_SCANNER))

    def offset_of(self, pos: int) -> int:
        part = bisect_right(self._positions, pos) - 1
        within = pos - self._positions[part]
        return -1 if part % 2 and within else self._offsets[part] + within

    def position_of(self, offset: int) -> int:
        part = bisect_right(self._offsets, offset) - 1
        return self._positions[part] + offset - self._offsets[part]

    def bundle(self, first: int, last: int) -> Bundle | None:
        bundle = Bundle(self.text[first:last])
        bundle.unpack = partial(
            self._respeller.edits_of_run, self._source, self.position_of(first), self.position_of(last)
        )
        return bundle
