"""A finite-state module, such as the frame of a tool call, as a table of rows. Needs no Lark."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from almostjson.grammar.names import listed
from almostjson.rules import Risk, Rule

ANY_OTHER = "\ufffd"  # among beginnings: any character beyond ASCII that the expression does not spell out
THE_KEY = "(?#key)"  # in the brackets of raw text: the argument's own key


class Field:
    """The terminals that say what a call is. Any other is part of its frame."""

    NAME = "NAME"
    KEY = "KEY"
    SAME_KEY = "SAME_KEY"
    NESTED = "NESTED"
    VALUE = "VALUE"
    ARGUMENTS = "ARGUMENTS"
    CALLS = "CALLS"
    TEXT = "TEXT"
    LINES = "LINES"
    STRING = "STRING"
    XML_TEXT = "XML_TEXT"


FIELDS = listed(Field)


class Keys(NamedTuple):
    """From the lines `//@ call KIND KEY...`. grammars/calls/json.lark says what each kind is."""

    name: Sequence[str]
    title: Sequence[str]
    arguments: Sequence[str]
    id: Sequence[str]
    aside: Sequence[str]
    envelope: Sequence[str]
    list: Sequence[str]
    within: Sequence[str]
    kind: Sequence[str]
    quoting: Sequence[str]
    item: Sequence[str]
    reserved: Sequence[str]
    definition: Sequence[str]
    description: Sequence[str]
    namespace: Sequence[str]


class Token(NamedTuple):
    name: str
    regex: str  # with its classes, such as (?#colon), not yet expanded; empty for raw text
    literal: str  # its text, if it was written in quotes
    priority: int
    rule: Rule | None  # that of the `rewrite` line above it
    beginnings: str  # the characters that it may match at, in the built-in dialects
    is_marker: bool = False  # it shows that a call was meant


class Transition(NamedTuple):
    token: int  # its place in `tokens`
    row: int
    rule: str  # the innermost that the token stands in
    in_call: bool
    ends_call: bool  # the token is the first after a call


class Row(NamedTuple):
    transitions: list[Transition]  # in the order in which to try them
    may_end: bool


class RowTable(NamedTuple):
    """It is JSON but for its tuples, so `row` gives a row its types when it is first needed."""

    name: str
    tokens: list[Token]
    rows: Sequence[Any]  # the first is the start; a module with no rules has none
    supports: Sequence[str] = ()  # the families that it is a part of
    keys: Sequence[Sequence[str]] = ()  # the words of its `//@ call` lines
    brackets: Sequence[Sequence[str]] = ()  # a field of raw text, what opens its rule, and what closes it

    def row(self, number: int) -> Row:
        transitions, may_end = self.rows[number]
        return Row(list(map(Transition._make, transitions)), may_end)


def table_from(record: list[Any]) -> RowTable:
    name, tokens, *rest = record
    return RowTable(name, [_token(*each) for each in tokens], *rest)


def _token(name: str, regex: str, literal: str, priority: int, rule: Any, *rest: Any) -> Token:
    return Token(name, regex, literal, priority, rule and Rule(rule[0], Risk(rule[1]), *rule[2:]), *rest)
