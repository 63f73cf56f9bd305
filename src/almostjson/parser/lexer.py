"""The terminals that a state expects, arranged by the character that they may begin with."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from almostjson.grammar.composed import END_OF_TEXT, Terminal
from almostjson.grammar.guards import GUARDS, Context
from almostjson.grammar.modules import Note
from almostjson.grammar.names import Feature, Symbol
from almostjson.grammar.plans import FOLDED
from almostjson.grammar.states import CLOSED, Automaton, Option, State
from almostjson.text.regexes import compiled

_ENTRIES = {FOLDED + Symbol.MEMBERS: "{", FOLDED + Symbol.ITEMS: "["}
_ANY_OTHER = "\x80"  # stands for every character beyond ASCII
_BEYOND_ASCII = compiled(r"[^\0-\x7f]")


class Expected(NamedTuple):
    option: Option
    terminal: Terminal
    guard: Callable[[Context], bool] | None


class Tier(NamedTuple):
    cost: int
    candidates: list[Expected]


class Choices(NamedTuple):
    free: list[Expected]  # what the fast route may take, in the order in which they win
    tiers: list[Tier]  # everything, for the search


class Lexer(dict[str, Choices]):
    """Its key is the character at the cursor, which place terminals see, and the next that is not blank."""

    def __init__(self, state: State, ranks: dict[Terminal, int], heeds_evidence: bool) -> None:
        offered = [option for option in state.options if option.terminal in ranks]
        self.options = sorted(offered, key=lambda option: ranks[option.terminal])
        self._heeds_evidence = heeds_evidence
        self._has_users_rules = bool(state.automaton.grammar.user_modules)
        expects = state.expects
        self.takes_containers = expects.get(FOLDED + Symbol.VALUE) == 0 and CLOSED + Symbol.OBJECT in expects
        after_comma = len(state.row) > 2 and state.row[-1] == FOLDED + Symbol.COMMA
        self.takes_entries_of = _ENTRIES.get(state.row[-2], "") if after_comma else ""

    def __missing__(self, key: str) -> Choices:
        alike = _BEYOND_ASCII.sub(_ANY_OTHER, key)
        if alike != key:
            return self[alike]
        here, ahead = key[:1] or END_OF_TEXT, key[1:] or END_OF_TEXT
        candidates = [
            Expected(option, terminal, GUARDS.get(terminal.note.guard or ""))
            for option in self.options
            if (first := here if (terminal := option.terminal).zero_width else ahead) in terminal.beginnings
            or first == _ANY_OTHER
        ]
        by_cost = groupby(sorted(candidates, key=_cost), _cost)
        choices = self[key] = Choices(
            self._free(candidates), [Tier(cost, list(tier)) for cost, tier in by_cost]
        )
        return choices

    def _free(self, candidates: list[Expected]) -> list[Expected]:
        free: dict[Terminal, Expected] = {}
        for each in candidates:
            known = free.get(each.terminal)
            if (each.terminal.note.eager or not _cost(each)) and not (known and _cost(known) <= _cost(each)):
                free[each.terminal] = each
        evident = [each for each in candidates if self._heeds_evidence and _is_evidence(each.terminal.note)]
        return [*evident, *free.values()]

    def has_rival(self, key: str, text: str, pos: int, start: int, taken: Option) -> bool:
        """Whether a user's rule may do better than an eager terminal here. No built-in one does."""
        return self._has_users_rules and any(
            terminal.match(text, pos if terminal.zero_width else start)
            for tier in self[key].tiers
            for option, terminal, _ in tier.candidates
            if not (option.opens or option.ignored or terminal is taken.terminal)
            if (terminal.note.eager and tier.cost > taken.cost)
            or (0 < tier.cost < taken.cost and not (terminal.zero_width or terminal.module.facts["guess"]))
        )


def _cost(candidate: Expected) -> int:
    return candidate.option.cost


def _is_evidence(note: Note) -> bool:
    return "evidence" in note.tags


def _is_offered(terminal: Terminal, features: frozenset[str]) -> bool:
    """`//@ only lenient` is for dialects that guess, `//@ only narrow` for those that follow a standard."""
    if "only" not in terminal.note.tags:
        return True
    kind = "lenient" if Feature.INNER_QUOTES in features else "narrow"
    return terminal.note.tags["only"] == kind and terminal.module.name in features


def _rank(terminal: Terminal, features: frozenset[str]) -> tuple[int, ...]:
    """The order in which terminals win when they cost the same."""
    module = terminal.module
    allowed = not features.isdisjoint((module.name, *module.supports))
    group = 0 if module.name == Feature.JSON else 1 if not terminal.built_in else 2 if allowed else 3
    return terminal.zero_width, group, -terminal.priority, terminal.order


class Lexers(dict[State, Lexer]):
    """A dialect's lexer for each state. The states themselves serve all dialects."""

    def __init__(self, automaton: Automaton, features: frozenset[str], heeds_evidence: bool = False) -> None:
        self.automaton = automaton
        self.features = features
        self._heeds_evidence = heeds_evidence
        offered = [each for each in automaton.grammar.terminals.values() if _is_offered(each, features)]
        offered.sort(key=lambda terminal: _rank(terminal, features))
        self._ranks = {terminal: rank for rank, terminal in enumerate(offered)}
        notes = automaton.grammar.notes.values()
        # The least that a lost bracket costs.
        self.price_of_evidence = min(note.cost for note in notes if note.cost and _is_evidence(note))

    def __missing__(self, state: State) -> Lexer:
        return self.setdefault(state, Lexer(state, self._ranks, self._heeds_evidence))

    @cached_property
    def heeding_evidence(self) -> Lexers:
        """Those whose fast route takes each `//@ evidence` terminal wherever it matches."""
        return Lexers(self.automaton, self.features, heeds_evidence=True)

    @cached_property
    def opens_string(self) -> Callable[[str, int], re.Match[str] | None]:
        return self.automaton.grammar.syntax.pattern("(?#opening-quote)").match
