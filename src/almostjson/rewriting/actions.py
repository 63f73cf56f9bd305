"""The built-in `//@ action`s: rewrites whose replacement depends on the text."""

from __future__ import annotations

import re
from collections.abc import Callable

from almostjson.automaton.grammar import Grammar
from almostjson.automaton.plans import FOLDED, Spans, Step
from almostjson.decoding import integer_too_long
from almostjson.rewriting.escapes import NEEDS_WORK, Escapes, escape
from almostjson.rules import Rule
from almostjson.text.edits import Edit, patch

JOIN = "concatenation"


class Workbench:
    """What an action reads, and the list that it adds its edits to."""

    __slots__ = ("edits", "escapes", "grammar", "rules", "text")

    def __init__(self, text: str, escapes: Escapes, grammar: Grammar) -> None:
        self.text = text
        self.escapes = escapes
        self.grammar = grammar
        self.rules = grammar.rules
        self.edits: list[Edit] = []

    def requote(
        self, start: int, first: int, last: int, end: int, rule: Rule, multiline: bool = False
    ) -> None:
        """Makes a JSON string of `text[start:end]`, whose inside is `text[first:last]`."""
        text = self.text
        if not NEEDS_WORK(text, first, last):
            self.edits.append(Edit(start, end, f'"{text[first:last]}"', rule))
            return
        inside = self.escapes.edits(text, first, last, rule, text[end - 1], multiline)
        if all(edit.rule is rule for edit in inside):
            self.edits.append(Edit(start, end, f'"{patch(text, inside, first, last)}"', rule))
        else:
            self.enclose(start, first, last, end, rule, inside)

    def enclose(self, start: int, first: int, last: int, end: int, rule: Rule, inside: list[Edit]) -> None:
        """Adds the edits `inside` a string, and touches only the quotes that are missing or wrong."""
        if self.text[start:first] != '"':
            self.edits.append(Edit(start, first, '"', rule))
        self.edits += inside
        if self.text[last:end] != '"':
            self.edits.append(Edit(last, end, '"', rule))

    def inside_of(self, step: Step, start: int, end: int) -> tuple[int, int]:
        """A terminal's group marks the inside of its string. With none, each quote is one character."""
        pattern = self.grammar.terminals[step.part.first_token].pattern
        match = pattern.match(self.text, start) if pattern.groups else None
        return match.span(match.lastindex) if match and match.lastindex else (start + 1, end - 1)


Action = Callable[[Workbench, Step, Spans, int, int], None]
ACTIONS: dict[str, Action] = {}


def action(function: Action) -> Action:
    ACTIONS[function.__name__] = function
    return function


def rule_of(step: Step) -> Rule:
    assert step.note.rule is not None
    return step.note.rule


def respelling(respell: Callable[[str], str]) -> Callable[[str], str]:
    """An action that replaces its whole text."""

    def replace(bench: Workbench, step: Step, spans: Spans, start: int, end: int) -> None:
        try:
            bench.edits.append(Edit(start, end, respell(bench.text[start:end]), rule_of(step)))
        except ValueError:
            raise integer_too_long(bench.text, start) from None

    ACTIONS[respell.__name__] = replace
    return respell


@respelling
def text(source: str) -> str:
    return f'"{escape(source)}"'


@respelling
def identifier(source: str) -> str:
    return f'"{source}"'  # its \u escapes are JSON's too


@respelling
def lower_case(source: str) -> str:
    return source.lower()


@respelling
def spaces(source: str) -> str:
    return " " * len(source)


@respelling
def escaped_spaces(source: str) -> str:
    return source.encode().decode("unicode_escape")


_DECIMAL = re.compile(r"([0-9]*)(?:\.([0-9]*))?(.*)")


@respelling
def number(source: str) -> str:
    sign = "-" if source.startswith("-") else ""
    digits = source.lstrip("+-").replace("_", "")
    if digits[1:2].lower() in ("x", "o", "b"):
        return f"{sign}{int(digits, 0)}"
    whole, fraction, exponent = _DECIMAL.match(digits).groups()  # type: ignore[union-attr]
    return f"{sign}{whole or 0}{'' if fraction is None else f'.{fraction or 0}'}{exponent}"


@respelling
def number_key(source: str) -> str:
    return f'"{number(source)}"'


@respelling
def cut_number(source: str) -> str:
    return number(re.sub(r"(?:[eE][+-]?|[_xXoObB])\Z", "", source))


@action
def join(bench: Workbench, step: Step, spans: Spans, start: int, end: int) -> None:
    left, *_, right = step.part.children
    bench.edits.append(Edit(spans[left.end], spans[right.start], "", rule_of(step)))


@action
def keep(bench: Workbench, step: Step, spans: Spans, start: int, end: int) -> None:
    """Deletes the text on each side of the child that `//@ keep` names."""
    child = next(each for each in step.part.children if each.symbol.removeprefix(FOLDED) == step.note.keep)
    for first, last in ((start, spans[child.start]), (spans[child.end], end)):
        if first < last:
            bench.edits.append(Edit(first, last, "", rule_of(step)))
