"""The `//@ action`s for strings that lack a quote, hold one too many, or were cut off."""

from __future__ import annotations

from functools import lru_cache

from almostjson.actions.backslashes import Habit
from almostjson.actions.escapes import without_half_escape
from almostjson.actions.strings import STYLES, Quoted, Style, enclose, quotes_at, string
from almostjson.actions.values import Workbench, action, rule_of
from almostjson.grammar.composed import Grammar
from almostjson.grammar.names import RuleId
from almostjson.grammar.plans import Spans, Step
from almostjson.grammar.syntax import Quotes
from almostjson.rules import Rule
from almostjson.text.edits import Edit

_MARKER_LINE = r"\n[ \t]*((?#block-end))[ \t\r]*(?![^\n])"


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
    enclose(bench, quoted, rule_of(step), string(bench, quoted, rule_of(step)))


@action
def passage(bench: Workbench, step: Step, spans: Spans, start: int, end: int) -> None:
    """The inside of a string in doubt. Its opener and closer have made their own edits."""
    text, edits, rules = bench.text, bench.edits, bench.grammar.rules
    first, last = spans[step.part.children[0].end], spans[step.part.children[-1].start]
    closer = edits.pop() if edits and (edits[-1].start, edits[-1].end) == (last, end) else None
    if closer and closer.rule.id == RuleId.CUT_OFF:
        last = _end_of_cut_text(bench, first, last)
        closer = closer._replace(start=last)
    quotes = quotes_at(bench.grammar.syntax, text, start)
    # Between quotes of another kind, JSON's is no guess.
    foreign = quotes if quotes and quotes.rule else None
    if closer and closer.replacement == text[last:end]:
        edits.append(Edit(start, first, '"', closer.rule))  # the closer is right as it is
        closer = None
    elif foreign and foreign.opener == foreign.closer and _holds(text, first, last, foreign.closer):
        # Such a quote needs no change in JSON, so the doubt is recorded on the opening one.
        edits.append(Edit(start, first, '"', rules[RuleId.INNER_APOSTROPHE]))
    quoting, quote = (
        (rules[foreign.rule], foreign.closer[-1]) if foreign else (rules[RuleId.INNER_QUOTE], '"')
    )
    habit = Habit.RAW_BACKSLASHES if closer and closer.rule.id == RuleId.FINAL_BACKSLASH else Habit.ESCAPES
    edits += bench.escapes.edits(text, first, last, quoting, quote, habit=habit)
    if closer:
        edits.append(closer)


def _holds(text: str, first: int, last: int, quote: str) -> bool:
    return text.count(quote, first, last) > text.count("\\" + quote, first, last)


@action
def cut_string(bench: Workbench, step: Step, spans: Spans, start: int, end: int) -> None:
    """Reads it in the style that it would have had if it were whole."""
    text, grammar = bench.text, bench.grammar
    at = start
    while not (quotes := quotes_at(grammar.syntax, text, at)):
        at += 1  # past a prefix, as in r"..."
    style, quoting = _style_of(grammar, text[start:at], quotes)
    first = at + len(quotes.opener)
    last = _end_of_cut_text(bench, first, end)
    if quoting:
        bench.edits.append(Edit(start, first, '"', quoting))
        bench.edits += style(bench, Quoted(start, first, last, end, quotes.closer, cut=True), quoting)
    else:
        bench.edits += bench.escapes.edits_in_bulk(text, first, last)
    bench.edits.append(Edit(last, end, '"', rule_of(step)))


@lru_cache(maxsize=64)
def _style_of(grammar: Grammar, prefix: str, quotes: Quotes) -> tuple[Style, Rule | None]:
    """That of the terminal that takes a whole string like it, and the rule that rewrites its quotes."""
    if not (prefix or quotes.rule):
        return string, None
    samples = [f"{prefix}{quotes.opener}x{before}{quotes.closer}" for before in ("", prefix)]
    for terminal in grammar.terminals.values():
        style = STYLES.get(terminal.note.action or "")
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
