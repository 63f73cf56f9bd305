"""The terminals that a state expects, arranged by the character that they may begin with."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cached_property
from itertools import filterfalse, groupby
from operator import attrgetter

from almostjson.grammar.composed import END_OF_TEXT, Terminal
from almostjson.grammar.guards import GUARDS
from almostjson.grammar.modules import Directives
from almostjson.grammar.names import Feature, Symbol
from almostjson.grammar.plans import FOLDED
from almostjson.grammar.states import CLOSED, Automaton, Option, State

_ENTRIES = {FOLDED + Symbol.MEMBERS: "{", FOLDED + Symbol.ITEMS: "["}
_ANY_OTHER = "\x80"  # stands for every character beyond ASCII
_cost = attrgetter("cost")


class Expected:
    """An option, laid out for the parser's loops."""

    __slots__ = (
        "beginnings",
        "cost",
        "guard",
        "ignored",
        "name",
        "opens",
        "option",
        "terminal",
        "zero_width",
    )

    def __init__(self, option: Option) -> None:
        self.option = option
        terminal, self.cost, self.opens, self.ignored = option
        self.terminal, self.name, self.zero_width = terminal, terminal.name, terminal.zero_width
        self.beginnings = terminal.beginnings + _ANY_OTHER
        self.guard = GUARDS.get(terminal.note.guard or "")


Tier = tuple[int, list[Expected]]  # those of one cost


class Lexer:
    """A key is the character at the cursor, which place terminals see, and after a blank the next other."""

    __slots__ = ("_heeds_evidence", "expected", "free", "takes_containers", "takes_entries_of", "tiers")

    def __init__(self, state: State, ranks: dict[Terminal, int], heeds_evidence: bool) -> None:
        offered = [option for option in state.options if option.terminal in ranks]
        offered.sort(key=lambda option: ranks[option.terminal])
        self.expected = list(map(Expected, offered))
        self._heeds_evidence = heeds_evidence
        # What the two methods have found. The loops look here first, to spare the call.
        self.free: dict[str, list[Expected]] = {}
        self.tiers: dict[tuple[str, bool], list[Tier]] = {}
        expects = state.expects
        self.takes_containers = expects.get(FOLDED + Symbol.VALUE) == 0 and CLOSED + Symbol.OBJECT in expects
        self.takes_entries_of = _entries_ahead(state)

    def _expected_at(self, key: str) -> list[Expected]:
        here, ahead = key[:1] or END_OF_TEXT, (key if key >= "!" else key[1:]) or END_OF_TEXT
        return [each for each in self.expected if (here if each.zero_width else ahead) in each.beginnings]

    def find_free(self, key: str) -> list[Expected]:
        """What the fast route may take, in the order in which they win."""
        key = _in_ascii(key)
        if key not in self.free:
            expected = self._expected_at(key)
            free: dict[Terminal, Expected] = {}
            for each in expected:
                terminal = each.terminal
                is_free = not each.cost or terminal.note.eager
                if is_free and (terminal not in free or each.cost < free[terminal].cost):
                    free[terminal] = each
            evident = [each for each in expected if self._heeds_evidence and _is_evidence(each.terminal.note)]
            self.free[key] = [*evident, *free.values()]
        return self.free[key]

    def find_tiers(self, key: str, keeps_strings: bool = False) -> list[Tier]:
        """Everything, for the search. With `keeps_strings`, none opens a string whose end is in doubt."""
        key = _in_ascii(key)
        if (key, keeps_strings) not in self.tiers:
            by_cost = groupby(sorted(self._expected_at(key), key=_cost), _cost)
            self.tiers[key, keeps_strings] = [
                (cost, list(filterfalse(_opens_string, tier) if keeps_strings else tier))
                for cost, tier in by_cost
            ]
        return self.tiers[key, keeps_strings]

    def has_rival(self, key: str, text: str, pos: int, start: int, taken: Expected) -> bool:
        """Whether a user's rule may do better than an eager terminal here. No built-in one does."""
        return any(
            each.terminal.match(text, pos if each.zero_width else start)
            for cost, tier in self.find_tiers(key)
            for each in tier
            if not (each.opens or each.ignored or each.terminal is taken.terminal)
            if (each.terminal.note.eager and cost > taken.cost)
            or (0 < cost < taken.cost and not (each.zero_width or each.terminal.module.facts["guess"]))
        )


def _entries_ahead(state: State) -> str:
    """The opener of the container whose entries may follow, after a comma."""
    after_comma = len(state.row) > 2 and state.row[-1] == FOLDED + Symbol.COMMA
    return _ENTRIES.get(state.row[-2], "") if after_comma else ""


def _opens_string(expected: Expected) -> bool:
    return bool(expected.opens) and expected.opens[-1].verbatim


def _in_ascii(key: str) -> str:
    return key if key.isascii() else key[:-1] + _ANY_OTHER


def _is_evidence(note: Directives) -> bool:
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
        self._shared: dict[object, Lexer] = {}
        notes = automaton.grammar.notes.values()
        # The least that a lost bracket costs.
        self.price_of_evidence = min(note.cost for note in notes if note.cost and _is_evidence(note))

    def __missing__(self, state: State) -> Lexer:
        """Most states expect just what some other does."""
        kind = state.verbatim, _entries_ahead(state), *state.expects.items()
        if kind not in self._shared:
            self._shared[kind] = Lexer(state, self._ranks, self._heeds_evidence)
        return self.setdefault(state, self._shared[kind])

    @cached_property
    def heeding_evidence(self) -> Lexers:
        """Those whose fast route takes each `//@ evidence` terminal wherever it matches."""
        return Lexers(self.automaton, self.features, heeds_evidence=True)

    @cached_property
    def opens_string(self) -> Callable[[str, int], re.Match[str] | None]:
        return self.automaton.grammar.syntax.pattern("(?#opening-quote)").match
