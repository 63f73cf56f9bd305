"""Has Earley work out every row of a finite-state module.

Earley is given a row of tokens and one more, as for values. Two rows are one if their charts have the same
future, which leaves few enough to list. Rows that then behave alike are merged.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterable
from typing import Any, NamedTuple

from lark.lexer import PatternStr

from almostjson.compiler.beginnings import beginnings
from almostjson.compiler.earley import Chart, Earley, Entry
from almostjson.compiler.lark_grammar import Definition, Loaded, load, written_rule
from almostjson.grammar.modules import Directives, Module
from almostjson.grammar.rows import ANY_OTHER, Row, RowTable, Token, Transition
from almostjson.grammar.syntax import Syntax

START = "start"
CALL = "call"  # this rule is one call, and so is any whose name ends in `_call`
_DEEPEST = 30
_MOST_ROWS = 5000


class NotFinite(Exception):
    """A rule contains itself."""


def table_of(module: Module, syntax: Syntax) -> RowTable:
    loaded = load(module.text, START, lazily=False)
    tokens = [token_of(each, module.notes.get(each.name), syntax) for each in loaded.terminals]
    return RowTable(module.name, tokens, rows_of(loaded, START, tokens) if START in module.notes else [])


def token_of(terminal: Definition, note: Directives | None, syntax: Syntax) -> Token:
    pattern = terminal.pattern()
    regex, literal = pattern.to_regexp(), pattern.value if isinstance(pattern, PatternStr) else ""
    rule = note.rule if note else None
    return Token(terminal.name, regex, literal, terminal.priority, rule, beginnings_in(syntax, regex))


def beginnings_in(syntax: Syntax, regex: str) -> str:
    """A class of markers, which the syntax does not know, may begin with anything."""
    expanded = re.sub(r"\(\?#[a-z-]+\)", ".", syntax.expand(regex))
    return beginnings(expanded, ANY_OTHER + "".join(each for each in expanded if not each.isascii()))


def rows_of(loaded: Loaded, start: str, tokens: list[Token]) -> list[Row]:
    """Raises NotFinite."""
    earley, contexts = Earley(loaded.productions, lambda _: 0), _Contexts()
    # Raw text is last, as anything may begin it.
    order = sorted(tokens, key=lambda each: (not each.regex, -each.priority, -len(each.literal), each.name))
    charts = [(earley.chart([start], ()), False)]
    numbers: dict[Hashable, int] = {}
    rows = []
    for chart, was_in_call in charts:
        expecting: dict[str, list[Entry]] = {}
        for item in chart.to_scan:
            expecting.setdefault(item.expect.name, []).append(item)
        transitions = []
        for token in (each for each in order if each.name in expecting):
            # A token that may go on with a call does so, and does not end it.
            going_on = [item for item in expecting[token.name] if contexts.of(chart, item).call_has_begun]
            items = going_on or expecting[token.name]
            in_call = any(contexts.of(chart, item).in_call for item in items)
            after = earley.extended(Chart([start], chart.columns, items), token.name)
            row = numbers.setdefault((contexts.future(after, start), in_call), len(charts))
            if row == len(charts):
                charts.append((after, in_call))
            rule = min(written_rule(item.rule.origin.name) for item in items)
            transitions.append(
                Transition(tokens.index(token), row, rule, in_call, was_in_call and not going_on)
            )
        rows.append(Row(transitions, _is_finished(chart, start)))
        if len(charts) > _MOST_ROWS:
            raise NotFinite
    return _merged(rows)


def is_call(rule: str) -> bool:
    return rule == CALL or rule.endswith(f"_{CALL}")


def _is_finished(chart: Chart, start: str) -> bool:
    return any(item.is_complete and not item.start and item.s.name == start for item in chart.columns[-1])


class _Context(NamedTuple):
    """All the rules that wait for one that began at some token."""

    number: int  # the same for those that have the same left to read
    depth: int
    in_call: bool
    call_has_begun: bool  # before that token


class _Contexts:
    def __init__(self) -> None:
        self._known: dict[tuple[int, Any], tuple[_Context, object]] = {}
        self._numbers: dict[Hashable, int] = {}

    def future(self, chart: Chart, start: str) -> Hashable:
        """What may still follow. The rules that begin at the last column are implied by the others."""
        last = len(chart.columns) - 1
        begun = [item for item in (*chart.columns[-1], *chart.to_scan) if item.start < last and item.expect]
        rests = frozenset((_rest(item), self.of(chart, item).number) for item in begun)
        return rests, _is_finished(chart, start)

    def of(self, chart: Chart, item: Entry) -> _Context:
        """As seen from the chart's last column."""
        column = chart.columns[item.start]
        key = id(column), item.rule.origin
        if key not in self._known:
            self._known[key] = self._worked_out(chart, item), column  # the column is kept, and so is its id
        context = self._known[key][0]
        is_earlier = item.start < len(chart.columns) - 1
        return context._replace(call_has_begun=context.in_call) if is_earlier else context

    def _worked_out(self, chart: Chart, inner: Entry) -> _Context:
        symbols, outer = [inner.rule.origin], []
        waiting: set[Hashable] = {inner.start == 0}
        for symbol in symbols:
            for item in chart.columns[inner.start]:
                if item.expect is symbol:
                    if item.start < inner.start:
                        outer.append(self.of(chart, item))
                    elif item.rule.origin not in symbols:
                        symbols.append(item.rule.origin)
                    waiting.add((_rest(item), item.start < inner.start and outer[-1].number + 1))
        depth = 1 + max((each.depth for each in outer), default=0)
        if depth > _DEEPEST:
            raise NotFinite
        has_begun = any(each.in_call for each in outer)
        number = self._numbers.setdefault(frozenset(waiting), len(self._numbers))
        return _Context(number, depth, has_begun or any(is_call(each.name) for each in symbols), has_begun)


def _rest(item: Entry) -> Hashable:
    return item.rule.origin, *item.rule.expansion[item.ptr :]


def _merged(rows: list[Row]) -> list[Row]:
    """Moore's algorithm: all rows begin as one group, which is split until its rows lead alike."""
    groups = [0] * len(rows)
    while True:
        renumbered = [
            Row([each._replace(row=groups[each.row]) for each in row.transitions], row.may_end)
            for row in rows
        ]
        finer = _numbered(renumbered, lambda row: (*row.transitions, row.may_end))
        if finer == groups:
            return list(dict(zip(groups, renumbered, strict=True)).values())
        groups = finer


def _numbered(rows: Iterable[Row], key: Callable[[Row], Hashable]) -> list[int]:
    numbers: dict[Hashable, int] = {}
    return [numbers.setdefault(key(row), len(numbers)) for row in rows]
