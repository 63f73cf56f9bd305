"""Respells many tokens at once, so that the C scanner can skim a Python repr as it skims JSON.

Some terminals stand wherever a JSON string or literal may, at no cost. The grammar says which, and
their own actions give their spelling. Any other damage is left in place, and so stops the scanner.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from functools import cached_property, partial
from itertools import accumulate

from almostjson.actions.editor import edits_of
from almostjson.actions.escapes import Escapes
from almostjson.actions.strings import loose_string
from almostjson.errors import RepairError
from almostjson.grammar.names import Symbol
from almostjson.grammar.plans import Plan
from almostjson.parser.lexer import Lexers
from almostjson.rules import Risk, worst
from almostjson.text.edits import BUNDLED, Bundle, Edit, patch, unbundled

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
    def _loose_plan(self) -> Plan | None:
        plans = (plan for _, _, plan in self._drop_ins)
        return next((plan for plan in plans if plan and plan[0].note.action == loose_string.__name__), None)

    @cached_property
    def first_characters(self) -> frozenset[str]:
        return frozenset(first for first, _, _ in self._drop_ins)

    @cached_property
    def split(self) -> Callable[[str], list[str]]:
        # Past a quote that opens no whole string, nothing can be told apart.
        rest = [f"{first}[\\s\\S]*" for first in self.first_characters if not first.isalpha()]
        # A loose string ends where JSON's own would, and is quicker to match.
        ranked = sorted(self._drop_ins, key=lambda each: each[2] is not self._loose_plan)
        return re.compile(f"({'|'.join([regex for _, regex, _ in ranked] + rest)})").split

    @cached_property
    def _plans(self) -> dict[str, list[tuple[Callable[[str], object], Plan]]]:
        plans: dict[str, list[tuple[Callable[[str], object], Plan]]] = {}
        for first, regex, plan in self._drop_ins:
            plans.setdefault(first, []).append((re.compile(regex).fullmatch, plan))
        return plans

    @cached_property
    def users_terminals(self) -> dict[str, list[Callable[[str], object]]]:
        """By the first character of the tokens that they may want."""
        own = [each for each in self._automaton.grammar.terminals.values() if not each.built_in]
        return {
            first: [each.match for each in own if not each.zero_width and each.may_match_at(first, 0)]
            for first in self.first_characters
        }

    @cached_property
    def is_plain_string(self) -> Callable[[str], object]:
        """Whether a token needs nothing but JSON's quotes around it, as most do."""
        choices = [
            rf'{quote}[^{quote}"\\\x00-\x1f]*{quote}'
            for quote in self.first_characters
            if (edits := self.edits_of_token(sample := f"{quote}a{quote}")) is not None
            if patch(sample, edits, 0, len(sample)) == '"a"'
        ]
        return re.compile("|".join(choices)).fullmatch

    def edits_of_token(self, token: str) -> list[Edit] | None:
        """None if it is no whole token, or its rewrite is not for a bundle."""
        for matches, plan in self._plans[token[0]]:
            if matches(token):
                if not plan:
                    return []
                try:
                    edits = self._carry_out(plan, token)
                except RepairError:
                    return None
                for _, _, replacement, rule in edits:
                    is_safe = rule.feature in self._lexers.features and rule.risk is Risk.SAFE
                    if not (is_safe or type(replacement) is Bundle):
                        return None
                return edits
        return None

    def _carry_out(self, plan: Plan, token: str) -> list[Edit]:
        if plan is self._loose_plan:  # the commonest, so it goes straight there
            return self._escapes.edits_in_bulk(token, 1, len(token) - 1)
        return edits_of(token, ((plan, (0, len(token))),), self._automaton.grammar, self._escapes)

    def edits_of_run(self, text: str, start: int, end: int) -> list[Edit]:
        parts = self.split(text[start:end])
        known = {token: unbundled(self.edits_of_token(token) or ()) for token in set(parts[1::2])}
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
        self.risks: dict[str, Risk] = {}  # of the tokens that are not safe

    def __missing__(self, token: str) -> str:
        for match in self.respeller.users_terminals[token[0]]:
            if match(f"{token}:"):
                return self.setdefault(token, _STOPS_THE_SCANNER)
        if self.respeller.is_plain_string(token):
            return self.setdefault(token, f'"{token[1:-1]}"')
        edits = self.respeller.edits_of_token(token)
        if not edits:
            return self.setdefault(token, _STOPS_THE_SCANNER if edits is None else token)
        if type(edits[0].replacement) is Bundle and edits[0].rule is not Bundle.rule:
            self.risks[token] = edits[0].rule.risk
        return self.setdefault(token, patch(token, edits, 0, len(token)))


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
    __slots__ = ("_offsets", "_positions", "_source", "_spellings", "_tokens", "changed")

    def __init__(self, source: str, start: int, end: int, spellings: Spellings) -> None:
        self.start = start
        self.end = end
        self._source = source
        self._spellings = spellings
        original = source[start:end]
        parts = spellings.respeller.split(original)
        self._positions = list(accumulate(map(len, parts), initial=start))
        self._tokens = parts[1::2]
        parts[1::2] = map(spellings.__getitem__, self._tokens)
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
        start, end = self.position_of(first), self.position_of(last)
        bundle.unpack = partial(self._spellings.respeller.edits_of_run, self._source, start, end)
        if risks := self._spellings.risks:
            tokens = self._tokens[
                bisect_left(self._offsets, first) // 2 : bisect_left(self._offsets, last) // 2
            ]
            bundle.rule = BUNDLED[worst({*filter(None, map(risks.get, tokens))})]
        return bundle
