"""The `//@ action`s for whole strings. Each is a style: a way to read what stands between the quotes."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from almostjson.actions.escapes import escape, without_half_escape
from almostjson.actions.values import ACTIONS, Workbench, action, failure, rule_of
from almostjson.grammar.plans import Spans, Step
from almostjson.grammar.syntax import Quotes, Syntax
from almostjson.rules import Rule, riskiest
from almostjson.text.edits import Edit, patch

_LONG = 100_000
_ESCAPED_AGAIN = re.compile(r'\\([\\"])')


class Quoted(NamedTuple):
    """The string `text[start:end]`, whose inside is `text[first:last]`."""

    start: int
    first: int
    last: int
    end: int
    closer: str
    cut: bool = False


Style = Callable[[Workbench, Quoted, Rule], list[Edit]]  # gives the edits of the inside
STYLES: dict[str, Style] = {}


def quotes_at(syntax: Syntax, text: str, pos: int) -> Quotes | None:
    """Those with the longest opener that stands at `pos`."""
    for quotes in syntax.quotes_by_start.get(text[pos : pos + 1], ()):
        if text.startswith(quotes.opener, pos):
            return quotes
    return None


def requote(bench: Workbench, quoted: Quoted, rule: Rule, inside: list[Edit]) -> None:
    """One edit for the whole string, unless other rules had work inside it or it is too long to copy."""
    if quoted.end - quoted.start > _LONG or (inside and any(edit.rule is not rule for edit in inside)):
        enclose(bench, quoted, rule, inside)
    else:
        content = patch(bench.text, inside, quoted.first, quoted.last)
        bench.edits.append(Edit(quoted.start, quoted.end, f'"{content}"', rule))


def enclose(bench: Workbench, quoted: Quoted, rule: Rule, inside: list[Edit]) -> None:
    """Adds the edits `inside` a string, and touches only the quotes that are missing or wrong."""
    if bench.text[quoted.start : quoted.first] != '"':
        bench.edits.append(Edit(quoted.start, quoted.first, '"', rule))
    bench.edits += inside
    if bench.text[quoted.last : quoted.end] != '"':
        bench.edits.append(Edit(quoted.last, quoted.end, '"', rule))


def _quoted(bench: Workbench, step: Step, spans: Spans, start: int, end: int) -> Quoted:
    """A terminal's group marks the inside. With none the declared quotes do, or one character each."""
    text, children = bench.text, step.part.children
    terminal = bench.grammar.terminals.get(step.part.first_token)
    if terminal and terminal.pattern.groups:
        match = terminal.match(text, start)
        if match and match.lastindex and match.end() == end:
            first, last = match.span(match.lastindex)
            return Quoted(start, first, last, end, text[last:end] or text[end - 1])
    if not (terminal and terminal.built_in and len(children) < 2):
        quotes = quotes_at(bench.grammar.syntax, text, start)
        if quotes and text.endswith(quotes.closer, start + len(quotes.opener), end):
            return Quoted(start, start + len(quotes.opener), end - len(quotes.closer), end, quotes.closer)
        ends = (children[0], children[-1]) if len(children) > 1 else ()
        long_ends = any(spans[child.end] - spans[child.start] > 1 for child in ends)
        if long_ends or (text[start].isalnum() and text[start] != text[end - 1]):
            cause = "the text is not between two quotes; mark it with a group, or use `//@ keep`"
            raise failure(text, start, step, cause)
    return Quoted(start, start + 1, end - 1, end, text[end - 1])


def _style(style: Style) -> Style:
    def convert(bench: Workbench, step: Step, spans: Spans, start: int, end: int) -> None:
        quoted, rule = _quoted(bench, step, spans, start, end), rule_of(step)
        requote(bench, quoted, rule, style(bench, quoted, rule))

    STYLES[style.__name__], ACTIONS[style.__name__] = style, convert
    return style


@_style
def string(bench: Workbench, quoted: Quoted, rule: Rule) -> list[Edit]:
    return bench.escapes.edits(bench.text, quoted.first, quoted.last, rule, quoted.closer[-1:])


@_style
def multiline_string(bench: Workbench, quoted: Quoted, rule: Rule) -> list[Edit]:
    closer = quoted.closer[-1:]
    return bench.escapes.edits(bench.text, quoted.first, quoted.last, rule, closer, multiline=True)


@_style
def prefixed_string(bench: Workbench, quoted: Quoted, rule: Rule) -> list[Edit]:
    """Long quotes let it span lines."""
    return (multiline_string if len(quoted.closer) > 1 else string)(bench, quoted, rule)


@_style
def raw_string(bench: Workbench, quoted: Quoted, rule: Rule) -> list[Edit]:
    """Nothing is an escape."""
    return _as_text(bench, bench.text[quoted.first : quoted.last], quoted, rule)


@_style
def literal_string(bench: Workbench, quoted: Quoted, rule: Rule) -> list[Edit]:
    """Only the closing quote and the backslash have escapes."""
    escapes = rf"\\(?:\\|{re.escape(quoted.closer)})"
    inside = re.sub(escapes, lambda found: found[0][1:], bench.text[quoted.first : quoted.last])
    return _as_text(bench, inside, quoted, rule)


@_style
def backslashed_string(bench: Workbench, quoted: Quoted, rule: Rule) -> list[Edit]:
    """A Windows path, which Python prints with slashes."""
    return _as_text(bench, bench.text[quoted.first : quoted.last].replace("/", "\\"), quoted, rule)


def _as_text(bench: Workbench, inside: str, quoted: Quoted, rule: Rule) -> list[Edit]:
    written = escape(inside.replace("\r\n", "\n"))
    return (
        []
        if written == bench.text[quoted.first : quoted.last]
        else [Edit(quoted.first, quoted.last, written, rule)]
    )


@_style
def escaped_string(bench: Workbench, quoted: Quoted, rule: Rule) -> list[Edit]:
    """A JSON string that was escaped as the inside of another."""
    return _decoded(bench, _ESCAPED_AGAIN.sub(r"\1", bench.text[quoted.first : quoted.last]), quoted, rule)


@_style
def doubled_string(bench: Workbench, quoted: Quoted, rule: Rule) -> list[Edit]:
    """A JSON string whose every quote was doubled."""
    inside = bench.text[quoted.first : quoted.last].replace(quoted.closer, quoted.closer[:1])
    return _decoded(bench, inside, quoted, rule)


@_style
def html_string(bench: Workbench, quoted: Quoted, rule: Rule) -> list[Edit]:
    """A JSON string that was escaped for a web page."""
    from html import unescape

    # Only with the semicolon: in `?a=1&copy=2` there is no entity.
    inside = re.sub(r"&#?\w{1,8};", lambda name: unescape(name[0]), bench.text[quoted.first : quoted.last])
    return _decoded(bench, inside, quoted, rule)


def _decoded(bench: Workbench, inside: str, quoted: Quoted, rule: Rule) -> list[Edit]:
    """`inside` is not in the source, so one edit carries the risk of whatever else it needs."""
    end = without_half_escape(inside, 0, len(inside)) if quoted.cut else len(inside)
    faults = bench.escapes.edits(inside, 0, end, rule, '"')
    replacement = patch(inside, faults, 0, end)
    worst = riskiest(rule, *(fault.rule for fault in faults))
    if worst is rule and replacement == bench.text[quoted.first : quoted.last]:
        return []
    return [Edit(quoted.first, quoted.last, replacement, worst)]


@action
def loose_string(bench: Workbench, step: Step, spans: Spans, start: int, end: int) -> None:
    """In JSON's quotes, so only the inside may need work."""
    bench.edits += bench.escapes.edits_in_bulk(bench.text, start + 1, end - 1)
