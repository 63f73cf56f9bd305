"""Reads the escapes of each string again, in the light of how the rest of the document was written."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator

from almostjson.actions.backslashes import DOUBLED, Habit
from almostjson.actions.hints import may_hold_raw_backslashes
from almostjson.actions.strings import Quoted, enclose, quotes_at
from almostjson.actions.values import Workbench
from almostjson.grammar.names import RuleId
from almostjson.rules import Risk
from almostjson.text.edits import Bundle, Edit, Span, patch, unbundled
from almostjson.text.positions import OffsetMap

_MAY_BE_STRAY = r"""\\(?<!\\\\)(?![\\"'nrt/]|u[0-9a-fA-F]{4}|x[^2-7])"""
_STRICT_STRING = r'"(?:[^"]*(?<!\\)|[\s\S]*?(?<!\\)(?:\\{2000})*(?:\\\\){0,999})"'
_AS_TEXT = (RuleId.STRAY_BACKSLASH, RuleId.LITERAL_BACKSLASH)


def with_habits(bench: Workbench, edits: list[Edit], whole: Span) -> list[Edit]:
    text = bench.text
    # Quick tests come first, since listing the edits of a bundle takes time.
    hinted = may_hold_raw_backslashes(text, *whole)
    if not (_has_escapes_left(text, edits, whole) and (hinted or _may_show_a_habit(text, edits, whole))):
        return edits
    edits = unbundled(edits)
    habit = _habit_of(text, edits, whole)
    if habit is Habit.ESCAPES and not hinted:
        return edits
    starts = [edit.start for edit in edits]
    bench.edits, done = [], 0
    for start, end in strings_with_escapes(text, edits, whole):
        first = bisect_left(starts, start)
        while first < len(edits) and edits[first].end == start:
            first += 1  # a comma that was put before it
        last = bisect_left(starts, end)
        if last < len(edits) and edits[last][:2] == (end, end) and edits[last].replacement.startswith('"'):
            last += 1  # its closing quote was missing
        bench.edits += edits[done:first]
        own = Habit.RAW_BACKSLASHES if may_hold_raw_backslashes(text, start, end) else habit
        done = first if not _read_again(bench, start, end, edits[first:last], own) else last
    return bench.edits + edits[done:]


def _has_escapes_left(text: str, edits: list[Edit], whole: Span) -> bool:
    """Not if each backslash escapes a quote, or was doubled as text."""
    quotes = text.count('\\"', *whole) - text.count('\\\\"', *whole)
    return text.count("\\", *whole) - quotes > sum(edit.replacement.count("\\\\") for edit in edits)


def _may_show_a_habit(text: str, edits: list[Edit], whole: Span) -> bool:
    for start, end, replacement, rule in edits:
        if rule.id in _AS_TEXT or rule.id == RuleId.RAW_NEWLINE:
            return True
        if type(replacement) is Bundle and (
            rule.risk is not Risk.SAFE or replacement.count("\n") < text.count("\n", start, end)
        ):
            return True
    return bool(re.compile(_MAY_BE_STRAY).search(text, *whole))


def _habit_of(text: str, edits: list[Edit], whole: Span) -> Habit:
    counts = Counter(edit.rule.id for edit in edits)
    strays = sum(counts[rule] for rule in _AS_TEXT) + counts[RuleId.FINAL_BACKSLASH]
    if strays:
        doubled = sum(1 for _ in re.compile(DOUBLED).finditer(text, *whole))
        return Habit.RAW_BACKSLASHES if strays >= doubled else Habit.SLIPS
    return Habit.RAW_LINES if counts[RuleId.RAW_NEWLINE] else Habit.ESCAPES


def strings_with_escapes(text: str, edits: list[Edit], whole: Span) -> Iterator[Span]:
    """Their places in the source."""
    inside = [edit for edit in edits if whole[0] <= edit.start and edit.end <= whole[1]]
    strict, offsets = patch(text, inside, *whole), OffsetMap(inside, whole[0])
    for string in re.finditer(_STRICT_STRING, strict):
        if strict.find("\\", *string.span()) >= 0:
            yield offsets.start_in_source(string.start()), offsets.end_in_source(string.end())


def _read_again(bench: Workbench, start: int, end: int, edits: list[Edit], habit: Habit) -> bool:
    """Adds new edits for a string in plain quotes, unless its own backslashes had settled it."""
    text, rules = bench.text, bench.grammar.rules
    quotes = quotes_at(bench.grammar.syntax, text, start)
    if not (quotes and len(quotes.opener) == 1 and end - start > 2 and text[end - 1] == quotes.closer):
        return False
    quoting = rules[quotes.rule or RuleId.INNER_QUOTE]
    plain = (quoting.id, RuleId.RAW_NEWLINE, RuleId.DOUBTFUL_ESCAPE)
    if quoting.feature in bench.grammar.user_actions or any(edit.rule.id not in plain for edit in edits):
        return False
    multiline = bool(quotes.rule) and all(edit.rule.id != RuleId.RAW_NEWLINE for edit in edits)
    inside = bench.escapes.edits(text, start + 1, end - 1, quoting, quotes.closer, multiline, habit)
    if all(edit.rule is quoting for edit in inside):
        return False
    enclose(bench, Quoted(start, start + 1, end - 1, end, quotes.closer), quoting, inside)
    return True
