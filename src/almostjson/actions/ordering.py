"""Puts edits in order, and makes one of those that overlap."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from almostjson.actions.values import Join
from almostjson.grammar.names import RuleId
from almostjson.rules import Risk, Rule, riskiest
from almostjson.text.edits import Edit, unbundled


def in_order(edits: list[Edit], features: frozenset[str]) -> list[Edit]:
    """`features` are those that the dialect allows."""
    end = 0
    for edit in edits:
        if edit.start < end or type(edit) is Join or (edit.rule.id == RuleId.CUT_OFF and len(edits) > 1):
            return _joined(_outermost(edits, features))
        end = edit.end
    return edits


def _rank(numbered: tuple[int, Edit]) -> tuple[int, ...]:
    """Insertions come first, as they were made. Of two edits of one span the later is the outer."""
    number, edit = numbered
    return (edit.start, 0, 0, number) if edit.start == edit.end else (edit.start, 1, -edit.end, -number)


def _outermost(edits: list[Edit], features: frozenset[str]) -> Iterator[Edit]:
    """An edit takes the place of those within it, and the edits that close a cut become one."""
    last: Edit | None = None
    for _, edit in sorted(enumerate(edits), key=_rank):
        if last and edit.start < last.end:
            last = last._replace(rule=_rule_of_both(last, edit, features))
        elif last and edit.start == last.end and edit.rule is last.rule and edit.rule.id == RuleId.CUT_OFF:
            last = Edit(last.start, edit.end, last.replacement + edit.replacement, last.rule)
        else:
            if last:
                yield last
            last = edit
    if last:
        yield last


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
        kept.append(Edit(start, end, replacement, rule))
    return [
        edit for edit in kept if edit.replacement or edit.start < edit.end or edit.rule.id == RuleId.CUT_OFF
    ]
