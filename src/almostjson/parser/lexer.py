"""The terminals that a state expects, arranged by the character that they may begin with."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import filterfalse, groupby
from operator import attrgetter
from typing import TypeVar

from almostjson.caching import cached_property
from almostjson.grammar.composed import END_OF_TEXT, Terminal
from almostjson.grammar.modules import Directives
from almostjson.grammar.names import Feature, Symbol
from almostjson.grammar.plans import FOLDED
from almostjson.grammar.states import BEYOND_ASCII, CLOSED, Automaton, Option, State

_ENTRIES = {FOLDED + Symbol.MEMBERS: "{", FOLDED + Symbol.ITEMS: "["}
_NEVER = 1 << 31
_cost = attrgetter("cost")

Tier = tuple[int, list[Option]]  # those of one cost
Arranged = TypeVar("Arranged")


class _ByKey(dict[str, Arranged]):
    """The options that may match at each key, arranged when it is first met."""

    __slots__ = ("_arrange", "_options")

    def __init__(self, options: list[Option], arrange: Callable[[tuple[Option, ...]], Arranged]) -> None:
        self._options = options
        self._arrange = arrange

    def __missing__(self, key: str) -> Arranged:
        if key[-1:] > BEYOND_ASCII:
            return self[key[:-1] + BEYOND_ASCII]
        here, ahead = key[:1] or END_OF_TEXT, (key if key >= "!" else key[1:]) or END_OF_TEXT
        found = [each for each in self._options if (here if each.zero_width else ahead) in each.beginnings]
        return self.setdefault(key, self._arrange(tuple(found)))


class Lexer:
    """`free` is what the fast route may take, in the order in which they win. `tiers` is all, for the search.

    Their key is the character at the cursor, which place terminals see, and after a blank the next other.
    `string_keeping_tiers` lacks whatever opens a string whose end is in doubt.
    """

    __slots__ = ("free", "options", "string_keeping_tiers", "takes_containers", "takes_entries_of", "tiers")

    def __init__(self, state: State, ranks: dict[Terminal, int], heeds_evidence: bool) -> None:
        self.options = [option for option in state.options if option.terminal in ranks]
        self.options.sort(key=lambda option: ranks[option.terminal])
        self.free = _ByKey(self.options, _evident_or_free if heeds_evidence else _free)
        self.tiers = _ByKey(self.options, _in_tiers)
        self.string_keeping_tiers = _ByKey(self.options, _in_string_keeping_tiers)
        expects = state.expects
        self.takes_containers = expects.get(FOLDED + Symbol.VALUE) == 0 and CLOSED + Symbol.OBJECT in expects
        self.takes_entries_of = _entries_ahead(state)

    def has_rival(self, key: str, text: str, pos: int, start: int, taken: Option) -> bool:
        """Whether a user's rule may do better than an eager terminal here. No built-in one does."""
        return any(
            each.terminal.match(text, pos if each.zero_width else start)
            for cost, tier in self.tiers[key]
            for each in tier
            if not (each.opens or each.ignored or each.terminal is taken.terminal)
            if (each.terminal.note.eager and cost > taken.cost)
            or (0 < cost < taken.cost and not (each.zero_width or each.terminal.module.facts["guess"]))
        )


@lru_cache(maxsize=1024)
def _free(options: tuple[Option, ...]) -> list[Option]:
    free: dict[Terminal, Option] = {}
    for each in options:
        terminal = each.terminal
        is_free = not each.cost or terminal.note.eager
        if is_free and (terminal not in free or each.cost < free[terminal].cost):
            free[terminal] = each
    return list(free.values())


def _evident_or_free(options: tuple[Option, ...]) -> list[Option]:
    return [each for each in options if _is_evidence(each.terminal.note)] + _free(options)


@lru_cache(maxsize=1024)
def _in_tiers(options: tuple[Option, ...]) -> list[Tier]:
    """The last is empty, at a cost that no search gets to."""
    return [*((cost, list(tier)) for cost, tier in groupby(sorted(options, key=_cost), _cost)), (_NEVER, [])]


@lru_cache(maxsize=1024)
def _in_string_keeping_tiers(options: tuple[Option, ...]) -> list[Tier]:
    return [(cost, list(filterfalse(_opens_string, tier))) for cost, tier in _in_tiers(options)]


def _entries_ahead(state: State) -> str:
    """The opener of the container whose entries may follow, after a comma."""
    after_comma = len(state.row) > 2 and state.row[-1] == FOLDED + Symbol.COMMA
    return _ENTRIES.get(state.row[-2], "") if after_comma else ""


def _opens_string(option: Option) -> bool:
    return bool(option.opens) and option.opens[-1].verbatim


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
