"""The built-in `//@ action`s that make JSON strings."""

from __future__ import annotations

import re

from almostjson.automaton.plans import Spans, Step
from almostjson.rewriting.actions import Workbench, action, rule_of
from almostjson.rewriting.escapes import escape
from almostjson.rules import riskiest
from almostjson.text.edits import Edit, patch

_OPENER = re.compile(r"([A-Za-z]{0,2})(\"\"\"|'''|\\\"|.)")
_RULE_OF_OPENER = {
    "'": "single-quotes",
    "'''": "triple-quotes",
    '"""': "triple-quotes",
    "`": "backtick-quotes",
    "“": "curly-quotes",
    "‘": "curly-quotes",
    '\\"': "escaped-document",
}
_HEX = "[0-9a-fA-F]"
_HALF_ESCAPE = re.compile(
    rf"(?<!\\)(?:\\\\)*((?:\\u[dD][89abAB]{_HEX}{{2}})?(?:\\(?:u{_HEX}{{0,3}}|x{_HEX}?|U(?:0{_HEX}{{0,6}})?)?)?)\Z"
)
_CLOSING_FENCE = re.compile(r"\n[ \t]*```+[ \t\r]*(?:\n|\Z)")
_FREE_APOSTROPHE = re.compile(r"(?<!\\)'")


@action
def string(bench: Workbench, step: Step, spans: Spans, start: int, end: int) -> None:
    bench.requote(start, *bench.inside_of(step, start, end), end, rule_of(step))


@action
def multiline_string(bench: Workbench, step: Step, spans: Spans, start: int, end: int) -> None:
    bench.requote(start, *bench.inside_of(step, start, end), end, rule_of(step), multiline=True)


@action
def loose_string(bench: Workbench, step: Step, spans: Spans, start: int, end: int) -> None:
    bench.edits += bench.escapes.edits(bench.text, start + 1, end - 1, bench.rules["inner-quote"], '"')


@action
def prefixed_string(bench: Workbench, step: Step, spans: Spans, start: int, end: int) -> None:
    prefix, quote = _OPENER.match(bench.text, start, end - 1).groups()  # type: ignore[union-attr]
    first, last = start + len(prefix) + len(quote), end - len(quote)
    if "r" in prefix.lower():
        inside = bench.text[first:last].replace("\r\n", "\n")
        bench.edits.append(Edit(start, end, f'"{escape(inside)}"', rule_of(step)))
    else:
        bench.requote(start, first, last, end, rule_of(step), multiline=len(quote) == 3)


@action
def escaped_string(bench: Workbench, step: Step, spans: Spans, start: int, end: int) -> None:
    _unescaped_once(bench, step, start, end, re.sub(r'\\([\\"])', r"\1", bench.text[start + 2 : end - 2]))


@action
def csv_string(bench: Workbench, step: Step, spans: Spans, start: int, end: int) -> None:
    _unescaped_once(bench, step, start, end, bench.text[start + 2 : end - 2].replace('""', '"'))


def _unescaped_once(bench: Workbench, step: Step, start: int, end: int, inside: str) -> None:
    faults = bench.escapes.edits(inside, 0, len(inside), rule_of(step), '"')
    rule = riskiest(rule_of(step), *(fault.rule for fault in faults))
    bench.edits.append(Edit(start, end, f'"{patch(inside, faults, 0, len(inside))}"', rule))


@action
def unopened_string(bench: Workbench, step: Step, spans: Spans, start: int, end: int) -> None:
    _with_quotes(bench, step, start, start, end - 1, end)


@action
def unclosed_key(bench: Workbench, step: Step, spans: Spans, start: int, end: int) -> None:
    _with_quotes(bench, step, start, start + 1, end, end)


@action
def requoted_key(bench: Workbench, step: Step, spans: Spans, start: int, end: int) -> None:
    _with_quotes(bench, step, start, start + 1, end - 1, end)


def _with_quotes(bench: Workbench, step: Step, start: int, first: int, last: int, end: int) -> None:
    text, rule = bench.text, rule_of(step)
    bench.enclose(start, first, last, end, rule, bench.escapes.edits(text, first, last, rule, text[start]))


@action
def passage(bench: Workbench, step: Step, spans: Spans, start: int, end: int) -> None:
    """The inside of a string in doubt. Its opener and closer have made their own edits."""
    text, edits, rules = bench.text, bench.edits, bench.rules
    first, last = spans[step.part.children[0].end], spans[step.part.children[-1].start]
    closer = edits.pop() if edits and edits[-1].start == last and edits[-1].end == end else None
    if closer and closer.rule.id == "cut-off":
        last = _last_whole_character(text, first, last)
        closer = closer._replace(start=last)
    if text[start] in "'‘’":
        if closer and text[last:end] == '"':
            edits.append(Edit(start, first, '"', closer.rule))  # the closer is right as it is
            closer = None
        elif text[start] == "'" and _FREE_APOSTROPHE.search(text, first, last):
            # An apostrophe needs no change in JSON, so the doubt is recorded on the opening quote.
            edits.append(Edit(start, first, '"', rules["inner-apostrophe"]))
        edits += bench.escapes.edits(text, first, last, rules["single-quotes"], "'")
    else:
        ends_in_backslash = closer is not None and closer.rule.id == "final-backslash"
        edits += bench.escapes.edits(
            text, first, last, rules["inner-quote"], '"', unescaped=ends_in_backslash
        )
    if closer:
        edits.append(closer)


@action
def cut_string(bench: Workbench, step: Step, spans: Spans, start: int, end: int) -> None:
    text = bench.text
    prefix, quote = _OPENER.match(text, start).groups()  # type: ignore[union-attr]
    first = start + len(prefix) + len(quote)
    last = _last_whole_character(text, first, end)
    quoting = bench.rules["string-prefix" if prefix else _RULE_OF_OPENER.get(quote, "cut-off")]
    if quote == '\\"':
        inside = re.sub(r'\\([\\"])', r"\1", text[first:last])
        _unescaped_once(bench, step, start, end, inside[: _last_whole_character(inside, 0, len(inside))])
        return
    if text[start:first] != '"':
        bench.edits.append(Edit(start, first, '"', quoting))
    if "r" in prefix.lower():
        bench.edits.append(Edit(first, end, f'{escape(text[first:last])}"', rule_of(step)))
        return
    bench.edits += bench.escapes.edits(text, first, last, quoting, quote[0], len(quote) == 3 or quote == "`")
    bench.edits.append(Edit(last, end, '"', rule_of(step)))


def _last_whole_character(text: str, first: int, end: int) -> int:
    """Where a cut string's text ends: before a closing fence, a final line break or half an escape."""
    if text.count("```", first, end) % 2:
        fence = _CLOSING_FENCE.match(
            text, max(first, text.rfind("\n", first, text.rfind("```", first, end))), end
        )
        if fence and "```" in text[:first]:
            end = fence.start()
    while end > first and text[end - 1] in "\r\n":
        end -= 1
    tail = max(first, end - 20)
    while tail > first and text[tail - 1] == "\\":
        tail -= 1
    half = _HALF_ESCAPE.search(text[tail:end])
    end -= len(half.group(1)) if half else 0
    return end - 1 if end > first and "\ud800" <= text[end - 1] <= "\udbff" else end
