"""The families' tables, with the expressions that match their tokens in a dialect."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

from almostjson.calls.drafts import Evidence
from almostjson.calls.scalars import Scalars
from almostjson.compiler.calls import (
    SLOTS,
    Move,
    Slot,
    Table,
    Token,
    built_in_tables,
    check,
    keys_of,
    shared_terminals,
)
from almostjson.dialect import Dialect, extensions_of
from almostjson.reply.patterns import Patterns, any_of, patterns_of

_ALIKE = ("ALIKE_BAR", "ALIKE_JOINT", "ALIKE_EQUALS", "ALIKE_TAG_END")
_READ_ON = SLOTS - {Slot.NAME, Slot.KEY}  # their expressions match only a beginning
_BEFORE_MENTION = 3  # characters
_BLANK = r"\s*(?!\s)"


def is_marker(token: Token) -> bool:
    """Whether it shows that a call was meant, as a lone bracket does not."""
    return len(token.literal) > 1 or not token.literal.isascii()


def _evidence_of(token: Token) -> Evidence:
    return Evidence.MARKER if is_marker(token) else Evidence.NONE if token.in_call else Evidence.SHAPE


def regex_of(token: Token) -> str:
    return _loosely(token.literal) if token.literal else f"(?:{token.regex})"


@cache
def _loosely(literal: str) -> str:
    terminals = shared_terminals()
    if not re.fullmatch(terminals["LOOSE"], literal):
        # Each choice begins with one fixed character, which makes a search many times quicker.
        first = re.escape(literal[0]) + r"(?<!\w.)" * literal[0].isalnum()
        return first + re.escape(literal[1:]) + r"(?!\w)" * literal[-1].isalnum()
    alike = [terminals[name] for name in _ALIKE]
    first, *rest = (
        next((f"(?:{regex})" for regex in alike if re.fullmatch(regex, character)), re.escape(character))
        for character in literal
    )
    return f"{first}(?i:{''.join(rest)})"


class Step(NamedTuple):
    token: Token
    state: State
    ends_call: bool
    evidence: Evidence  # what the token shows


class State:
    """A place in a frame. Its expressions are compiled when a text first gets here."""

    def __init__(self, family: Family, moves: list[Move], may_end: bool) -> None:
        self.family = family
        self._moves = sorted(moves, key=lambda move: (-move.token.priority, -len(move.token.literal)))
        self.may_end = may_end
        self._end = shared_terminals()["AFTER_FRAME"] if may_end else r"\s*\Z"
        self.call_is_whole = may_end or any(move.ends_call for move in moves)

    @cached_property
    def steps(self) -> list[Step]:
        """In the order of the groups of `token`. Raw text is last, as anything may begin it."""
        moves = sorted(self._moves, key=lambda move: not move.token.regex)
        states = self.family.states
        return [
            Step(move.token, states[move.row], move.ends_call, _evidence_of(move.token)) for move in moves
        ]

    @cached_property
    def token(self) -> re.Pattern[str]:
        """Matches the next token, in the group of its step."""
        choices = [f"({regex_of(step.token)})" for step in self.steps if step.token.regex]
        raw = "|()" if len(choices) < len(self.steps) else ""
        return self.family.patterns[_BLANK + any_of(choices) + raw]

    @cached_property
    def way_on(self) -> re.Pattern[str]:
        """Finds where the frame plainly goes on: for two tokens that are no guesses, or to its end."""
        pairs = [step.state.after(step.token, plainly=True) for step in self.steps if _is_plain(step.token)]
        return self.family.patterns[any_of(pairs)]

    @cached_property
    def goes_on(self) -> Callable[[str, int], re.Match[str] | None]:
        """Matches if a token follows, or nothing need."""
        return self.family.patterns[any_of([self.token.pattern, self._end])].match

    def has_marker_at(self, text: str, pos: int) -> bool:
        found = self.token.match(text, pos)
        return bool(found and self.steps[(found.lastindex or 0) - 1].evidence is Evidence.MARKER)

    @property
    def expected(self) -> str:
        names = [
            step.token.literal or step.token.name.lower().replace("_", " ")
            for step in self.steps
            if not step.token.doubt
        ]
        return " or ".join(names)

    def after(self, token: Token, *, plainly: bool) -> str:
        """An expression for a token that leads here, with a look at the next one."""
        if token.name in _READ_ON or (self.may_end and not plainly):
            return regex_of(token)
        following = any_of(
            regex_of(step.token) for step in self.steps if _is_plain(step.token) or not plainly
        )
        return f"{regex_of(token)}(?={_BLANK}{following}|{self._end})"


def _is_plain(token: Token) -> bool:
    return not token.doubt and token.name != Slot.VALUE


class Family:
    def __init__(self, table: Table, patterns: Patterns) -> None:
        self.patterns = patterns
        self.states = [State(self, *row) for row in table.rows]
        self.tokens = {move.token.name: move.token for row in table.rows for move in row.moves}
        self.gate = any_of(step.state.after(step.token, plainly=False) for step in self.states[0].steps)
        self._around = table.around
        self._brackets: dict[str, re.Pattern[str]] = {}

    def closers(self, slot: str) -> list[str]:
        return [token.literal for name, token in self.tokens.items() if name in self._around[slot][1]]

    def brackets(self, slot: str) -> re.Pattern[str]:
        """Finds what closes raw text, and with a group, what opens the next."""
        if slot not in self._brackets:
            openers, closers = (
                [
                    regex_of(each)
                    for each in self.tokens.values()
                    if each.name in names - SLOTS and not each.doubt
                ]
                for names in self._around[slot]
            )
            self._brackets[slot] = self.patterns[any_of([*closers, *(f"{each}()" for each in openers)])]
        return self._brackets[slot]


class Formats:
    """Every family that a dialect reads. A user's come first, and so win a tie."""

    def __init__(self, dialect: Dialect) -> None:
        added = [check(each) for each in extensions_of(dialect) if each.module().is_call_family]
        tables = [*added, *built_in_tables()]
        self.patterns = patterns = patterns_of(dialect)
        self.families = [Family(table, patterns) for table in tables]
        self._first_gate = patterns["|".join(f"{family.gate}()" for family in self.families)]
        self.scalars = Scalars(dialect)
        self.terminals = _Terminals(patterns)
        self.keys = keys_of(tables)
        self.marker = patterns[_markers(each for family in self.families for each in family.tokens.values())]
        first_steps = [step for family in self.families for step in family.states[0].steps]
        self.opener = patterns[_markers(step.token for step in first_steps)]
        # Few words begin a call, so they are looked at together with the token after them.
        after_name = {
            regex_of(each.token)
            for step in first_steps
            if step.token.name == Slot.NAME
            for each in step.state.steps
        }
        beginnings = {regex_of(step.token) for step in first_steps if step.token.name != Slot.NAME}
        word = rf"(?<![\w.\\-]){shared_terminals()[Slot.NAME]}{_BLANK}{any_of(sorted(after_name))}"
        landmarks = ["(?#reasoning)", "(?#fence)", self.marker.pattern, *sorted(beginnings), word]
        self.landmark = patterns[
            rf"(?:(?<![A-Za-z])|(?![A-Za-z])|(?=(?#reasoning)))(?={any_of(landmarks)})\S"
        ]

    def is_mention(self, text: str, pos: int, floor: int = 0) -> bool:
        """Whether a marker at `pos` is only spoken of."""
        return bool(self.terminals["MENTION"].search(text, max(floor, pos - _BEFORE_MENTION), pos))

    def families_at(self, text: str, pos: int) -> Iterator[Family]:
        """Those whose first two tokens are there."""
        found = self._first_gate.match(text, pos)
        if found and found.lastindex:
            yield self.families[found.lastindex - 1]
            later = self.families[found.lastindex :]
            yield from (family for family in later if self.patterns[family.gate].match(text, pos))


class _Terminals(dict[str, "re.Pattern[str]"]):
    """Those of shared/frames.lark, by name."""

    def __init__(self, patterns: Patterns) -> None:
        self._patterns = patterns

    def __missing__(self, name: str) -> re.Pattern[str]:
        pattern = self[name] = self._patterns[shared_terminals()[name]]
        return pattern


def _markers(tokens: Iterable[Token]) -> str:
    literals = sorted(
        {token.literal for token in tokens if is_marker(token)}, key=lambda each: (-len(each), each)
    )
    return any_of(map(_loosely, literals))


@lru_cache(maxsize=16)
def formats_of(dialect: Dialect) -> Formats:
    return Formats(dialect)
