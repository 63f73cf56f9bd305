"""The `//@ action`s for strings. A whole string has a style: a way to read what stands between the quotes."""

from __future__ import annotations

import codecs
import json
import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from almostjson.actions.escapes import Quoting, escape, without_half_escape
from almostjson.actions.values import ACTIONS, Workbench, action, failure, rule_of
from almostjson.grammar.composed import Grammar
from almostjson.grammar.names import RuleId
from almostjson.grammar.plans import Spans, Step
from almostjson.grammar.syntax import Quotes, Syntax
from almostjson.rules import Rule, riskiest
from almostjson.text.edits import Edit, new_edit, patch, unbundled
from almostjson.text.regexes import compiled
from almostjson.text.strict import value_at

_LONG = 100_000
_ESCAPED_AGAIN = compiled(r'\\([\\"])')
_MARKER_LINE = r"\n[ \t]*((?#block-end))[ \t\r]*(?![^\n])"


class Quoted(NamedTuple):
    """The string `text[start:end]`, whose inside is `text[first:last]`."""

    start: int
    first: int
    last: int
    end: int
    closer: str
    cut: bool = False


Style = Callable[[Workbench, Quoted, Rule], list[Edit]]  # gives the edits of the inside
_STYLES: dict[str, Style] = {}


def _quotes_at(syntax: Syntax, text: str, pos: int) -> Quotes | None:
    """Those with the longest opener that stands at `pos`."""
    for quotes in syntax.quotes_by_start.get(text[pos : pos + 1], ()):
        if text.startswith(quotes.opener, pos):
            return quotes
    return None


def _requote(bench: Workbench, quoted: Quoted, rule: Rule, inside: list[Edit]) -> None:
    """One edit for the whole string, unless other rules had work inside it or it is too long to copy."""
    if quoted.end - quoted.start > _LONG or (inside and any(edit.rule is not rule for edit in inside)):
        _enclose(bench, quoted, rule, inside)
    else:
        content = patch(bench.text, inside, quoted.first, quoted.last)
        bench.edits.append(new_edit((quoted.start, quoted.end, f'"{content}"', rule)))


def _enclose(bench: Workbench, quoted: Quoted, rule: Rule, inside: list[Edit]) -> None:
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
        quotes = _quotes_at(bench.grammar.syntax, text, start)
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
        _requote(bench, quoted, rule, style(bench, quoted, rule))

    _STYLES[style.__name__], ACTIONS[style.__name__] = style, convert
    return style


@_style
def string(bench: Workbench, quoted: Quoted, rule: Rule) -> list[Edit]:
    return bench.inside(quoted.first, quoted.last, Quoting(rule, quoted.closer[-1:]))


@_style
def multiline_string(bench: Workbench, quoted: Quoted, rule: Rule) -> list[Edit]:
    return bench.inside(quoted.first, quoted.last, Quoting(rule, quoted.closer[-1:], is_block=True))


@_style
def prefixed_string(bench: Workbench, quoted: Quoted, rule: Rule) -> list[Edit]:
    """Long quotes let it span lines."""
    return (multiline_string if len(quoted.closer) > 1 else string)(bench, quoted, rule)


@_style
def bytes_string(bench: Workbench, quoted: Quoted, rule: Rule) -> list[Edit]:
    """UTF-8 where it decodes, as pydantic writes it, or else one character for each byte."""
    edits = unbundled(prefixed_string(bench, quoted, rule))
    if all(edit.rule.feature in bench.escapes.features for edit in edits):
        with suppress(ValueError):
            each_byte = json.loads(f'"{patch(bench.text, edits, quoted.first, quoted.last)}"')
            decoded, _ = codecs.utf_8_decode(each_byte.encode("latin-1"), "strict", not quoted.cut)
            if decoded != each_byte:
                return [Edit(quoted.first, quoted.last, escape(decoded), rule)]
    return edits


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
    faults = unbundled(bench.escapes.read(inside, 0, end, Quoting(rule)).edits)
    replacement = patch(inside, faults, 0, end)
    worst = riskiest(rule, *(fault.rule for fault in faults))
    if worst is rule and replacement == bench.text[quoted.first : quoted.last]:
        return []
    return [Edit(quoted.first, quoted.last, replacement, worst)]


@action
def loose_string(bench: Workbench, step: Step, spans: Spans, start: int, end: int) -> None:
    """In JSON's quotes, so only the inside may need work. A long one may be valid, with many escapes."""
    if end - start < _LONG or not value_at(bench.text, start):
        bench.edits += bench.inside(start + 1, end - 1, bench.escapes.json_quotes)


# Strings that lack a quote, hold one too many, or were cut off.


@action
def unopened_string(bench: Workbench, step: Step, spans: Spans, start: int, end: int) -> None:
    bench.unopened = start
    _with_quotes(bench, step, Quoted(start, start, end - 1, end, bench.text[end - 1]))


@action
def unclosed_key(bench: Workbench, step: Step, spans: Spans, start: int, end: int) -> None:
    _with_quotes(bench, step, Quoted(start, start + 1, end, end, bench.text[start]))


@action
def requoted_key(bench: Workbench, step: Step, spans: Spans, start: int, end: int) -> None:
    _with_quotes(bench, step, Quoted(start, start + 1, end - 1, end, bench.text[start]))


def _with_quotes(bench: Workbench, step: Step, quoted: Quoted) -> None:
    _enclose(bench, quoted, rule_of(step), string(bench, quoted, rule_of(step)))


@action
def passage(bench: Workbench, step: Step, spans: Spans, start: int, end: int) -> None:
    """The inside of a string in doubt. Its opener and closer have made their own edits."""
    text, edits, rules = bench.text, bench.edits, bench.grammar.rules
    first, last = spans[step.part.children[0].end], spans[step.part.children[-1].start]
    closer = edits.pop() if edits and (edits[-1].start, edits[-1].end) == (last, end) else None
    if closer and closer.rule.id == RuleId.CUT_OFF:
        last = _end_of_cut_text(bench, first, last)
        closer = closer._replace(start=last)
    quotes = _quotes_at(bench.grammar.syntax, text[start:first], 0)  # one quote of three opens no block
    # Between quotes of another kind, JSON's is no guess.
    foreign = quotes if quotes and quotes.rule else None
    if closer and closer.replacement == text[last:end]:
        edits.append(Edit(start, first, '"', closer.rule))  # the closer is right as it is
        closer = None
    elif foreign and foreign.opener == foreign.closer and _holds(text, first, last, foreign.closer):
        # Such a quote needs no change in JSON, so the doubt is recorded on the opening one.
        edits.append(Edit(start, first, '"', rules[RuleId.INNER_APOSTROPHE]))
    quoting = Quoting(rules[foreign.rule], foreign.closer[-1]) if foreign else bench.escapes.json_quotes
    if closer and closer.rule.id == RuleId.FINAL_BACKSLASH:
        quoting = quoting._replace(ends_in_backslash=True)
    edits += bench.inside(first, last, quoting)
    if closer:
        edits.append(closer)


def _holds(text: str, first: int, last: int, quote: str) -> bool:
    return text.count(quote, first, last) > text.count("\\" + quote, first, last)


@action
def cut_string(bench: Workbench, step: Step, spans: Spans, start: int, end: int) -> None:
    """Reads it in the style that it would have had if it were whole."""
    text, grammar = bench.text, bench.grammar
    at = start
    while not (quotes := _quotes_at(grammar.syntax, text, at)):
        at += 1  # past a prefix, as in r"..."
    style, quoting = _style_of(grammar, text[start:at], quotes)
    first = at + len(quotes.opener)
    last = _end_of_cut_text(bench, first, end)
    if quoting:
        bench.edits.append(Edit(start, first, '"', quoting))
        bench.edits += style(bench, Quoted(start, first, last, end, quotes.closer, cut=True), quoting)
    else:
        bench.edits += bench.inside(first, last, bench.escapes.json_quotes)
    bench.edits.append(Edit(last, end, '"', rule_of(step)))


@lru_cache(maxsize=64)
def _style_of(grammar: Grammar, prefix: str, quotes: Quotes) -> tuple[Style, Rule | None]:
    """That of the terminal that takes a whole string like it, and the rule that rewrites its quotes."""
    if not (prefix or quotes.rule):
        return string, None
    samples = [f"{prefix}{quotes.opener}x{before}{quotes.closer}" for before in ("", prefix)]
    for terminal in grammar.terminals.values():
        style = _STYLES.get(terminal.note.action or "")
        if style and not terminal.note.cost and any(map(terminal.pattern.fullmatch, samples)):
            return style, terminal.note.rule
    return string, grammar.rules[quotes.rule or RuleId.CUT_OFF]


def _end_of_cut_text(bench: Workbench, first: int, end: int) -> int:
    """Before the fence that closes the reply, a final line break or half an escape."""
    text = bench.text
    if text.find("\n", first, end) >= 0:
        for line in list(bench.grammar.syntax.pattern(_MARKER_LINE).finditer(text, first, end))[-1:]:
            if text.count(line[1], first, end) % 2 and text.find(line[1], 0, first) >= 0:
                end = line.start()
    while end > first and text[end - 1] in "\r\n":
        end -= 1
    return without_half_escape(text, first, end)
