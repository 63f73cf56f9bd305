"""Carries out a reading's plans, and puts their edits in order."""

from __future__ import annotations

import json
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from almostjson.actions import strings  # noqa: F401 (adds to ACTIONS)
from almostjson.actions.backslashes import Signs, total, writer_of
from almostjson.actions.escapes import Escapes, Inside
from almostjson.actions.hints import may_hold_raw_backslashes
from almostjson.actions.other_readings import strings_with_escapes
from almostjson.actions.values import ACTIONS, Join, Workbench, failure, rule_of
from almostjson.dialect import Action
from almostjson.grammar.composed import Grammar
from almostjson.grammar.names import RuleId
from almostjson.grammar.plans import REPETITION, Part, Plan, Spans, Step
from almostjson.rules import Risk, Rule, riskiest
from almostjson.text.edits import Bundle, Edit, Span, new_edit, patch, unbundled

NO_SIGNS = Signs()
Entries = Sequence[tuple[Plan | Bundle, Spans]]


class Respelled(Bundle):
    """The JSON of a run of tokens whose plans were carried out ahead, each by itself."""

    strings: list[Inside]  # the totals of those that needed work inside
    entries: Callable[[], Entries]

    def add_to(self, bench: Workbench, start: int, end: int) -> None:
        if bench.writer and any(each.writer not in (None, bench.writer) for each in self.strings):
            carry_out(bench, self.entries())
            return
        bundle = Bundle(self)
        bundle.unpack, bundle.rule = self.unpack, self.rule
        bench.edits.append(Edit(start, end, bundle, self.rule))
        bench.respelled += self.strings


def edits_of(
    text: str,
    entries: Entries,
    grammar: Grammar,
    escapes: Escapes,
    whole: Span | None = None,
    earlier: Signs = NO_SIGNS,
) -> list[Edit]:
    """Sorted, and with no overlap. `whole` is the payload's span, if the entries read all of it.

    In a stream they read the rest of it, and the text before showed the `earlier` signs.
    """
    bench = Workbench(text, escapes, grammar)
    carry_out(bench, entries)
    edits = _in_order(bench.edits, escapes.features)
    if whole and escapes.weighs_evidence and text.find("\\", *whole) >= 0:
        return _by_one_writer(bench, entries, edits, whole, earlier)
    return edits


def signs_in(text: str, entries: Entries, grammar: Grammar, escapes: Escapes, earlier: Signs) -> Signs:
    bench = Workbench(text, escapes, grammar)
    carry_out(bench, entries)
    return total([earlier, *(each.signs for each in (*bench.strings.values(), *bench.respelled))])


def _by_one_writer(
    bench: Workbench, entries: Entries, edits: list[Edit], whole: Span, earlier: Signs
) -> list[Edit]:
    """Each string was judged by itself. Reads again those of which the whole document tells more."""
    text, escapes = bench.text, bench.escapes
    read = [*bench.strings.values(), *bench.respelled]
    unread, signs, depends_on_writer = text.count("\\", *whole), [earlier], False
    for each in read:
        unread -= each.backslashes
        signs.append(each.signs)
        depends_on_writer = depends_on_writer or each.writer is not None
    if unread <= 0 and not depends_on_writer:
        return edits
    writer = writer_of(total(signs))
    valid: list[Span] = []
    if unread > 0 and (any(writer) or may_hold_raw_backslashes(text, *whole)):
        valid = _untouched_strings(bench, edits, whole)
        for start, end in valid:
            bench.inside(start, end, escapes.json_quotes)
        read += [bench.strings[start] for start, _ in valid]
        writer = writer_of(total([earlier, *(each.signs for each in read)]))
    bench.writer = writer
    if any(each.writer not in (None, writer) for each in read):
        bench.edits = []
        carry_out(bench, entries)
    elif not valid:
        return edits
    added = [edit for start, end in valid for edit in bench.inside(start, end, escapes.json_quotes)]
    return _in_order(bench.edits + added, escapes.features)


def _untouched_strings(bench: Workbench, edits: list[Edit], whole: Span) -> list[Span]:
    """The insides of the valid strings with escapes, which no action has read."""
    text, ends, found = bench.text, [edit.end for edit in edits], []
    for start, end in strings_with_escapes(text, edits, whole, bench.escapes.is_ordinary):
        later = bisect_left(ends, start + 1)
        is_untouched = text[start] == '"' and (later == len(edits) or edits[later].start >= end)
        if is_untouched and start + 1 not in bench.strings:
            found.append((start + 1, end - 1))
    return found


def carry_out(bench: Workbench, entries: Entries) -> None:
    """Adds to the edits of the bench."""
    grammar, features = bench.grammar, bench.escapes.features
    users = _UserActions(bench.text, grammar) if grammar.user_actions else None
    edits = bench.edits
    for plan, spans in entries:
        if isinstance(plan, Bundle):
            assert isinstance(plan, Respelled)
            plan.add_to(bench, *spans)
            continue
        for step in plan:
            note, module, part = step
            start, end = spans[part.start], spans[part.end]
            if not note.rewrites:
                if note is REPETITION and users:
                    users.gather(part, spans)
            elif note.write is not None:
                if not note.write and part.children:
                    _take_back_insertions(bench, part.children[0], spans)
                if start < end or note.write or note.rule.id == RuleId.CUT_OFF:  # type: ignore[union-attr]
                    edits.append(new_edit((start, end, note.write, note.rule)))
            elif users and (action := grammar.user_actions.get(module.name, {}).get(note.action or "")):
                inner = _in_order(_inside(edits, start, end), features)
                edits.append(users.apply(action, step, spans, inner))
            else:
                ACTIONS[note.action or ""](bench, step, spans, start, end)


def _take_back_insertions(bench: Workbench, first_child: Part, spans: Spans) -> None:
    """A comma or quote that was put at the start of an entry goes with it when the entry is deleted."""
    pos = spans[first_child.start]
    if pos == spans[first_child.end] and first_child.symbol not in bench.grammar.terminals:
        _take_back(bench.edits, pos, ",")
    if pos == bench.unopened:
        _take_back(bench.edits, pos, '"')


def _take_back(edits: list[Edit], pos: int, inserted: str) -> None:
    for index in reversed(range(len(edits))):
        edit = edits[index]
        if edit.start == edit.end == pos and edit.replacement == inserted:
            del edits[index]
            return


def _inside(edits: list[Edit], start: int, end: int) -> list[Edit]:
    """The latest edits, as far as they lie within a part. A comma that was put before it does not."""
    first = len(edits)
    while first and edits[first - 1].start >= start:
        first -= 1
    return [
        edit for edit in edits[first:] if edit.end <= end and (edit.end, edit.replacement) != (start, ",")
    ]


def _in_order(edits: list[Edit], features: frozenset[str]) -> list[Edit]:
    """`features` are those that the dialect allows."""
    end, is_cut = 0, False
    for edit in edits:
        if edit.start < end or type(edit) is Join:
            return _joined(_outermost([each for _, each in sorted(enumerate(edits), key=_rank)], features))
        end, is_cut = edit.end, is_cut or edit.rule.id == RuleId.CUT_OFF
    return _outermost(edits, features) if is_cut else edits


def _rank(numbered: tuple[int, Edit]) -> tuple[int, ...]:
    """Insertions come first, as they were made. Of two edits of one span the later is the outer."""
    number, edit = numbered
    return (edit.start, 0, 0, number) if edit.start == edit.end else (edit.start, 1, -edit.end, -number)


def _outermost(edits: list[Edit], features: frozenset[str]) -> list[Edit]:
    """Of sorted ones. An edit takes the place of those within it, and those that close a cut become one."""
    kept = edits[:1]
    for edit in edits[1:]:
        start, end, replacement, rule = last = kept[-1]
        if edit.start < end:
            if edit.rule is not rule:
                kept[-1] = last._replace(rule=_rule_of_both(last, edit, features))
        elif edit.start == end and edit.rule is rule and rule.id == RuleId.CUT_OFF:
            kept[-1] = new_edit((start, edit.end, replacement + edit.replacement, rule))
        else:
            kept.append(edit)
    return kept


def _rule_of_both(outer: Edit, inner: Edit, features: frozenset[str]) -> Rule:
    """The riskier. But a deletion hides nothing that the dialect forbids, as the second comma of `[1,,]`."""
    if not outer.replacement and outer.rule.id != RuleId.CUT_OFF:
        for rule in (outer.rule, inner.rule):
            if rule.feature and rule.feature not in features:
                return rule
    hidden = [inner] if inner.rule.risk is Risk.SAFE else unbundled([inner])
    return riskiest(outer.rule, *(edit.rule for edit in hidden))


def _joined(edits: Iterable[Edit]) -> list[Edit]:
    """A join also takes the quote on each side of it, from the source or from the edit that writes it."""
    kept: list[Edit] = []
    after_join = False
    for edit in edits:
        start, end, replacement, rule = edit
        if type(edit) is Join:
            if kept and kept[-1].end == start:
                kept[-1] = kept[-1]._replace(replacement=kept[-1].replacement[:-1])
            else:
                start -= 1
            end += 1
        elif after_join and start < kept[-1].end:
            kept[-1] = kept[-1]._replace(end=start)
            replacement = replacement[1:]
        after_join = type(edit) is Join
        kept.append(new_edit((start, end, replacement, rule)))
    return [
        edit for edit in kept if edit.replacement or edit.start < edit.end or edit.rule.id == RuleId.CUT_OFF
    ]


class _Child(NamedTuple):
    symbol: str
    start: int
    end: int


class _UserActions:
    """Calls the Python functions that users pass to `Dialect.extend`."""

    def __init__(self, text: str, grammar: Grammar) -> None:
        self._text = text
        self._grammar = grammar
        self._repetitions: dict[tuple[str, int], list[_Child]] = {}

    def gather(self, part: Part, spans: Spans) -> None:
        """Keeps the children of a repetition that is being folded, for the action of the rule around it."""
        self._repetitions[part.symbol, spans[part.start]] = self._children(part, spans)

    def _children(self, part: Part, spans: Spans) -> list[_Child]:
        children: list[_Child] = []
        for child in part.children or (part,):
            start, end = spans[child.start], spans[child.end]
            more = self._repetitions.pop((child.symbol, start), None) or [_Child(child.symbol, start, end)]
            if children:
                children += more
            else:
                children = more  # a long repetition is extended, not copied
        return children

    def apply(self, action: Action, step: Step, spans: Spans, inner: list[Edit]) -> Edit:
        """The edit that replaces a rule's text with what the action makes of its children."""
        part = step.part
        # As in Lark, punctuation written in quotes in the rule is left out.
        arguments = [
            self._argument(child, inner)
            for child in self._children(part, spans)
            if (part.symbol, child.symbol) not in self._grammar.punctuation
        ]
        start, end = spans[part.start], spans[part.end]
        try:
            replacement = json.dumps(action(*arguments), ensure_ascii=False, allow_nan=False)
        except Exception as error:
            raise failure(self._text, start, step, error) from error
        return Edit(start, end, replacement, rule_of(step))

    def _argument(self, child: _Child, inner: list[Edit]) -> Any:
        symbol, start, end = child
        if symbol in self._grammar.terminals:
            return self._text[start:end]
        first = bisect_left(inner, start, key=lambda edit: edit.start)
        last = bisect_left(inner, True, key=lambda edit: edit.end > end)
        repaired = patch(self._text, inner[first:last], start, end)
        try:
            return json.loads(repaired)
        except ValueError:
            return repaired  # a part such as `members` is no value by itself
