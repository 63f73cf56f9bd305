"""The terminals that a state expects, arranged by the character that they may begin with."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache, cached_property
from itertools import groupby
from operator import attrgetter

from almostjson.grammar.composed import END_OF_TEXT, Terminal
from almostjson.grammar.guards import GUARDS
from almostjson.grammar.modules import Note
from almostjson.grammar.names import Feature, Symbol
from almostjson.grammar.plans import FOLDED
from almostjson.grammar.states import CLOSED, Automaton, Option, State

_ENTRIES = {FOLDED + Symbol.MEMBERS: "{", FOLDED + Symbol.ITEMS: "["}
_ANY_OTHER = "\x80"  # stands for every character beyond ASCII
_cost = attrgetter("cost")


class Expected:
    """An option, laid out for the parser's loops."""

    __slots__ = ("cost", "guard", "ignored", "name", "opens", "option", "terminal", "zero_width")

    def __init__(self, option: Option) -> None:
        self.option = option
        self.terminal, self.cost, self.opens, self.ignored = option
        self.name, self.zero_width = self.terminal.name, self.terminal.zero_width
        self.guard = GUARDS.get(self.terminal.note.guard or "")


Tier = tuple[int, list[Expected]]  # those of one cost


class Lexer:
    """A key is the character at the cursor, which place terminals see, and after a blank the next other."""

    __slots__ = ("_lexers", "_state", "free", "takes_containers", "takes_entries_of", "tiers")

    def __init__(self, state: State, lexers: Lexers) -> None:
        self._state = state
        self._lexers = lexers
        # What the two methods have found. The loops look here first, to spare the call.
        self.free: dict[str, list[Expected]] = {}
        self.tiers: dict[tuple[str, bool], list[Tier]] = {}
        expects = state.expects
        self.takes_containers = expects.get(FOLDED + Symbol.VALUE) == 0 and CLOSED + Symbol.OBJECT in expects
        after_comma = len(state.row) > 2 and state.row[-1] == FOLDED + Symbol.COMMA
        self.takes_entries_of = _ENTRIES.get(state.row[-2], "") if after_comma else ""

    def find_free(self, key: str) -> list[Expected]:
        """What the fast route may take, in the order in which they win."""
        key = _in_ascii(key)
        if key not in self.free:
            options = self._lexers.in_order(self._state.options, key)
            free: dict[Terminal, Option] = {}
            for option in options:
                terminal, cost, _, _ = option
                if (not cost or terminal.note.eager) and cost < free.setdefault(terminal, option).cost:
                    free[terminal] = option
            evident = [each for each in options if self._lexers.heeds_evidence and _is_evidence(each[0].note)]
            self.free[key] = list(map(Expected, (*evident, *free.values())))
        return self.free[key]

    def find_tiers(self, key: str, keeps_strings: bool = False) -> list[Tier]:
        """Everything, for the search. With `keeps_strings`, none opens a string whose end is in doubt."""
        key = _in_ascii(key)
        if (key, keeps_strings) not in self.tiers:
            by_cost = groupby(sorted(self._lexers.in_order(self._state.options, key), key=_cost), _cost)
            self.tiers[key, keeps_strings] = [
                (cost, [Expected(each) for each in tier if not (keeps_strings and _opens_string(each))])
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


def _opens_string(option: Option) -> bool:
    return bool(option.opens) and option.opens[-1].verbatim


def _in_ascii(key: str) -> str:
    return key if key.isascii() else key[:-1] + _ANY_OTHER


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
        self.heeds_evidence = heeds_evidence
        offered = [each for each in automaton.grammar.terminals.values() if _is_offered(each, features)]
        offered.sort(key=lambda terminal: _rank(terminal, features))
        self._ranks = {terminal: rank for rank, terminal in enumerate(offered)}
        self._known_ranks_at = cache(self._ranks_at)
        notes = automaton.grammar.notes.values()
        # The least that a lost bracket costs.
        self.price_of_evidence = min(note.cost for note in notes if note.cost and _is_evidence(note))

    def __missing__(self, state: State) -> Lexer:
        return self.setdefault(state, Lexer(state, self))

    def in_order(self, options: list[Option], key: str | None = None) -> list[Option]:
        """Those that are offered, and may match at a lexer's key, in the order in which they win."""
        ranks, ranks_at = self._ranks, self._known_ranks_at
        if key is not None:
            ranks = ranks_at(key[:1], True) | ranks_at(key if key >= "!" else key[1:], False)
        return sorted([each for each in options if each[0] in ranks], key=lambda each: ranks[each[0]])

    def _ranks_at(self, character: str, of_places: bool) -> dict[Terminal, int]:
        character = character or END_OF_TEXT
        return {
            terminal: rank
            for terminal, rank in self._ranks.items()
            if terminal.zero_width is of_places
            and (character in terminal.beginnings or character == _ANY_OTHER)
        }

    @cached_property
    def heeding_evidence(self) -> Lexers:
        """Those whose fast route takes each `//@ evidence` terminal wherever it matches."""
        return Lexers(self.automaton, self.features, heeds_evidence=True)

    @cached_property
    def opens_string(self) -> Callable[[str, int], re.Match[str] | None]:
        return self.automaton.grammar.syntax.pattern("(?#opening-quote)").match
