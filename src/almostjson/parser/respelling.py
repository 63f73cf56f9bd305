"""Respells many tokens at once, so that the C scanner can skim a Python repr as it skims JSON.

Some terminals stand wherever a JSON string or literal may, at no cost. The grammar says which, and
their own actions give their spelling. Any other damage is left in place, and so stops the scanner.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from itertools import accumulate

from almostjson.actions.editor import Entries, Respelled, carry_out, edits_of
from almostjson.actions.escapes import Escapes, Inside, needs_work, totals_by_writer
from almostjson.actions.strings import loose_string
from almostjson.actions.values import Workbench
from almostjson.caching import cached_property
from almostjson.errors import RepairError
from almostjson.grammar.names import Symbol
from almostjson.grammar.plans import Plan
from almostjson.parser.lexer import Lexers
from almostjson.rules import Risk
from almostjson.text.edits import BUNDLED, Bundle, Edit, new_edit, patch, risk_of, unbundled
from almostjson.text.regexes import compiled

_FEW_STRINGS = 32  # whose edits take too little memory to be worth letting go
_STOPS_THE_SCANNER = "\0"
_ESCAPE_OR_SET = compiled(r"\\.|\[(?:\\.|[^\]\\])*\]")
_CAPTURES = compiled(r"\((?!\?[^P])")
_INNERMOST_GROUP = compiled(r"\([^()]*\)")


class Respeller:
    def __init__(self, lexers: Lexers, escapes: Escapes) -> None:
        self._lexers = lexers
        self._automaton = lexers.automaton
        self._escapes = escapes
        self.read_literal = lru_cache(maxsize=64)(self.read_token)

    @cached_property
    def _drop_ins(self) -> list[tuple[str, str, Plan]]:
        """The first character, expression and plan of each. A literal start makes them quick to find."""
        root = self._automaton.root
        like_json = {root.after(name)[0].state for name in (Symbol.STRING_TOKEN, Symbol.TRUE_TOKEN)}
        free = [
            each.terminal
            for each in self._lexers[root].options
            if not (each.cost or each.opens or each.ignored)
        ]
        found = [
            (terminal.regex[0], terminal.regex, root.after(terminal.name)[0].plan)
            for terminal in free
            if terminal.built_in and not terminal.note.guard and _is_plain(terminal.regex)
            if root.after(terminal.name)[0].state in like_json
            if terminal.name == Symbol.STRING_TOKEN or root.after(terminal.name)[0].plan
        ]
        # A loose string stands in for JSON's own: it is quicker to match, and its action weighs backslashes.
        loose = [first for first, _, plan in found if plan and plan[0].note.action == loose_string.__name__]
        return [each for each in found if each[2] or each[0] not in loose]

    @cached_property
    def first_characters(self) -> frozenset[str]:
        return frozenset(first for first, _, _ in self._drop_ins)

    @cached_property
    def split(self) -> Callable[[str], list[str]]:
        # Past a quote that opens no whole string, nothing can be told apart.
        rest = [f"{first}[\\s\\S]*" for first in sorted(self.first_characters) if not first.isalpha()]
        return compiled(f"({'|'.join([regex for _, regex, _ in self._drop_ins] + rest)})").split

    @cached_property
    def _plans(self) -> dict[str, list[tuple[Callable[[str], object], Plan]]]:
        plans: dict[str, list[tuple[Callable[[str], object], Plan]]] = {}
        for first, regex, plan in self._drop_ins:
            plans.setdefault(first, []).append((compiled(regex).fullmatch, plan))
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
    def _plain_quotes(self) -> frozenset[str]:
        """Those between which a string is read as JSON reads it."""
        return frozenset(
            quote
            for quote in self.first_characters
            if (bench := self.read_token(sample := f"{quote}a\\n{quote}"))
            if patch(sample, bench.edits, 0, len(sample)) == '"a\\n"' and risk_of(bench.edits) is Risk.SAFE
        )

    def as_plain_string(self, token: str) -> str | None:
        """The JSON of a token that needs nothing but other quotes, as most do."""
        quote, inside = token[0], token[1:-1]
        if quote not in self._plain_quotes or token.find(quote, 1) != len(inside) + 1:
            return None
        if not needs_work(inside):
            return f'"{inside}"'
        if inside.isprintable() and '\\"' not in inside and self._escapes.is_ordinary(inside):
            return '"' + inside.replace('"', '\\"') + '"'
        return None

    def _plan_of(self, token: str) -> Plan | None:
        return next((plan for matches, plan in self._plans[token[0]] if matches(token)), None)

    def read_token(self, token: str) -> Workbench | None:
        """None if it is no whole token, or its rewrite is not for a bundle."""
        plan = self._plan_of(token)
        if plan is None:
            return None
        bench = Workbench(token, self._escapes, self._automaton.grammar)
        try:
            carry_out(bench, [(plan, (0, len(token)))])
        except RepairError:
            return None
        for _, _, replacement, rule in bench.edits:
            is_safe = rule.feature in self._lexers.features and rule.risk is Risk.SAFE
            if not (is_safe or type(replacement) is Bundle):
                return None
        return bench

    def _tokens_of_run(self, text: str, start: int, end: int) -> tuple[list[str], list[int]]:
        """And where each starts."""
        parts = self.split(text[start:end])
        return parts[1::2], list(accumulate(map(len, parts), initial=start))[1:-1:2]

    def entries_of_run(self, text: str, start: int, end: int) -> Entries:
        tokens, starts = self._tokens_of_run(text, start, end)
        plans = {token: self._plan_of(token) or () for token in set(tokens)}
        return [(plans[token], (at, at + len(token))) for token, at in zip(tokens, starts, strict=True)]

    def edits_of_run(self, text: str, start: int, end: int) -> list[Edit]:
        """Keys repeat, so each token is read once."""
        tokens, starts = self._tokens_of_run(text, start, end)
        own: dict[str, Sequence[Edit]] = {}
        for token in set(tokens):
            entries = [(self._plan_of(token) or (), (0, len(token)))]
            own[token] = unbundled(edits_of(token, entries, self._automaton.grammar, self._escapes))
        return [
            new_edit((at + first, at + last, replacement, rule))
            for token, at in zip(tokens, starts, strict=True)
            for first, last, replacement, rule in own[token]
        ]


def _is_plain(regex: str) -> bool:
    """Whether it begins with one literal character, and has no groups or top-level choice."""
    outer = _ESCAPE_OR_SET.sub("", regex)
    if _CAPTURES.search(outer):
        return False
    while "(" in outer:
        outer = _INNERMOST_GROUP.sub("", outer)
    return (
        (regex[0].isalpha() or regex[0] in "\"'`") and regex[1:2] not in ("?", "*", "{") and "|" not in outer
    )


class Spellings(dict[str, str]):
    """Each token's JSON, worked out once. Keys repeat, so most are looked up at the speed of C."""

    def __init__(self, respeller: Respeller) -> None:
        self.respeller = respeller
        self.strings: dict[str, Inside] = {}  # the tokens that needed work inside

    def __missing__(self, token: str) -> str:
        for match in self.respeller.users_terminals[token[0]]:
            if match(f"{token}:"):
                return self.setdefault(token, _STOPS_THE_SCANNER)
        if plain := self.respeller.as_plain_string(token):
            return self.setdefault(token, plain)
        bench = (self.respeller.read_literal if token.isalpha() else self.respeller.read_token)(token)
        if bench is None:
            return self.setdefault(token, _STOPS_THE_SCANNER)
        for inside in bench.strings.values():
            self.strings[token] = inside
        return self.setdefault(token, patch(token, bench.edits, 0, len(token)))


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
        bundle, respeller = Respelled(self.text[first:last]), self._spellings.respeller
        run = self._source, self.position_of(first), self.position_of(last)
        bundle.unpack = partial(respeller.edits_of_run, *run)
        bundle.entries = partial(respeller.entries_of_run, *run)
        bundle.strings = []
        if strings := self._spellings.strings:
            tokens = self._tokens[
                bisect_left(self._offsets, first) // 2 : bisect_left(self._offsets, last) // 2
            ]
            read = list(filter(None, map(strings.get, tokens)))
            bundle.rule = BUNDLED[risk_of(edit for each in read for edit in each.edits)]
            bundle.strings = totals_by_writer(read) if len(read) > _FEW_STRINGS else read
        return bundle
