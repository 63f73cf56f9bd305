"""The terminals that a state expects, arranged for matching."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cached_property
from itertools import groupby

from almostjson.automaton.grammar import Terminal
from almostjson.automaton.guards import GUARDS
from almostjson.automaton.plans import FOLDED
from almostjson.automaton.states import CLOSED, Automaton, Option, State
from almostjson.definition.modules import Note
from almostjson.definition.names import Feature, Symbol
from almostjson.text.strict import skip_blank

_ENTRIES = {FOLDED + Symbol.MEMBERS: "{", FOLDED + Symbol.ITEMS: "["}


class Batch:
    """Terminals tried with one regular expression, which is compiled when it is first needed."""

    __slots__ = ("_blank", "_listed", "guard", "match", "options")

    def __init__(self, options: list[Option], blank: str) -> None:
        self._listed = options
        self._blank = "" if options[0].terminal.zero_width else blank
        self.guard = GUARDS.get(options[0].terminal.note.guard or "")
        self.options: dict[int | None, Option] = {}  # by group number
        self.match: Callable[[str, int], re.Match[str] | None] = self._compile_and_match

    def _compile_and_match(self, text: str, pos: int) -> re.Match[str] | None:
        # A named group keeps the numbers right whatever groups a terminal has of its own.
        terminals = [option.terminal for option in self._listed]
        groups = "|".join(f"(?P<t{number}>{terminal.regex})" for number, terminal in enumerate(terminals))
        pattern = re.compile(f"{self._blank}(?!{self._blank[:-1] or '(?!)'})(?:{groups})")
        self.options = {
            pattern.groupindex[f"t{number}"]: option for number, option in enumerate(self._listed)
        }
        self.match = pattern.match
        return pattern.match(text, pos)


class Lexer:
    """`batches` hold what the fast route may take; `tiers` hold everything, by cost, for the search."""

    __slots__ = ("_users_options", "batches", "takes_containers", "takes_entries_of", "tiers")

    def __init__(self, state: State, features: frozenset[str], heeds_evidence: bool) -> None:
        offered = (option for option in state.options if is_offered(option.terminal, features))
        options = sorted(offered, key=lambda option: _rank(option.terminal, features))
        free: dict[Terminal, Option] = {}
        for option in options:
            known = free.get(option.terminal)
            if (option.terminal.note.eager or not option.cost) and not (known and known.cost <= option.cost):
                free[option.terminal] = option
        grammar = state.automaton.grammar
        evident = [option for option in options if heeds_evidence and _is_evidence(option.terminal.note)]
        runs = groupby([*evident, *free.values()], _batch_of)
        self.batches = [Batch(list(run), grammar.blank) for _, run in runs]
        self._users_options = [
            option
            for option in (options if grammar.user_modules else ())
            if option.cost and not (option.terminal.zero_width or option.opens or option.ignored)
        ]
        by_cost = sorted(options, key=lambda option: option.cost)
        self.tiers = [(cost, list(tier)) for cost, tier in groupby(by_cost, lambda option: option.cost)]
        self.takes_containers = (
            state.expects.get(FOLDED + Symbol.VALUE) == 0 and CLOSED + Symbol.OBJECT in state.expects
        )
        after_comma = len(state.row) > 2 and state.row[-1] == FOLDED + Symbol.COMMA
        self.takes_entries_of = _ENTRIES.get(state.row[-2], "") if after_comma else ""

    def has_cheaper(self, text: str, pos: int, price: int) -> bool:
        """Whether a user's rule may undercut an eager terminal here. No built-in one does."""
        return any(
            option.cost < price
            and not option.terminal.note.eager
            and option.terminal.match(text, skip_blank(text, pos))
            for option in self._users_options
        )


def _is_evidence(note: Note) -> bool:
    return "evidence" in note.tags


def is_offered(terminal: Terminal, features: frozenset[str]) -> bool:
    """`//@ only lenient` is for dialects that guess, `//@ only narrow` for those that follow a standard."""
    if "only" not in terminal.note.tags:
        return True
    kind = "lenient" if Feature.INNER_QUOTES in features else "narrow"
    return terminal.note.tags["only"] == kind and terminal.module.name in features


def _batch_of(option: Option) -> object:
    terminal = option.terminal
    if terminal.note.guard or not terminal.built_in:
        return terminal
    # JSON's own terminals go apart, so that a small repair compiles little.
    return terminal.zero_width, terminal.module.name == Feature.JSON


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
        notes = automaton.grammar.notes.values()
        # The least that a lost bracket costs.
        self.price_of_evidence = min(note.cost for note in notes if note.cost and _is_evidence(note))

    def __missing__(self, state: State) -> Lexer:
        return self.setdefault(state, Lexer(state, self.features, self._heeds_evidence))

    @cached_property
    def heeding_evidence(self) -> Lexers:
        """Those whose fast route takes each `//@ evidence` terminal wherever it matches."""
        return Lexers(self.automaton, self.features, heeds_evidence=True)

    @cached_property
    def opens_string(self) -> Callable[[str, int], re.Match[str] | None]:
        return self.automaton.grammar.syntax.pattern("(?#opening-quote)").match
