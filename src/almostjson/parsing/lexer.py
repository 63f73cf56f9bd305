"""The terminals that a state expects, arranged for matching."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import groupby

from almostjson.automaton.grammar import Terminal
from almostjson.automaton.guards import GUARDS
from almostjson.automaton.plans import FOLDED
from almostjson.automaton.states import CLOSED, Automaton, Option, State
from almostjson.definition.names import Feature

_ENTRIES = {FOLDED + "members": "{", FOLDED + "items": "["}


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

    __slots__ = ("batches", "takes_containers", "takes_entries_of", "tiers")

    def __init__(self, state: State, features: frozenset[str]) -> None:
        offered = (option for option in state.options if is_offered(option.terminal, features))
        options = sorted(offered, key=lambda option: _rank(option.terminal, features))
        free: dict[Terminal, Option] = {}
        for option in options:
            known = free.get(option.terminal)
            if (option.terminal.note.eager or not option.cost) and not (known and known.cost <= option.cost):
                free[option.terminal] = option
        blank = state.automaton.grammar.blank
        self.batches = [Batch(list(run), blank) for _, run in groupby(free.values(), _batch_of)]
        by_cost = sorted(options, key=lambda option: option.cost)
        self.tiers = [(cost, list(tier)) for cost, tier in groupby(by_cost, lambda option: option.cost)]
        self.takes_containers = (
            state.expects.get(FOLDED + "value") == 0 and CLOSED + "object" in state.expects
        )
        after_comma = len(state.row) > 2 and state.row[-1] == FOLDED + "comma"
        self.takes_entries_of = _ENTRIES.get(state.row[-2], "") if after_comma else ""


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

    def __init__(self, automaton: Automaton, features: frozenset[str]) -> None:
        self.automaton = automaton
        self.features = features

    def __missing__(self, state: State) -> Lexer:
        return self.setdefault(state, Lexer(state, self.features))
