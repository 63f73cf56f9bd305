"""Carries out a reading's plans."""

from __future__ import annotations

from collections.abc import Iterable

from almostjson.actions import damaged_strings  # noqa: F401 (adds to ACTIONS)
from almostjson.actions.escapes import Escapes
from almostjson.actions.habits import with_habits
from almostjson.actions.ordering import in_order
from almostjson.actions.user_actions import UserActions
from almostjson.actions.values import ACTIONS, Workbench
from almostjson.grammar.composed import Grammar
from almostjson.grammar.names import RuleId
from almostjson.grammar.plans import REPETITION, Part, Plan, Spans
from almostjson.text.edits import Bundle, Edit, Span


def edits_of(
    text: str,
    entries: Iterable[tuple[Plan | Bundle, Spans]],
    grammar: Grammar,
    escapes: Escapes,
    whole: Span | None = None,
) -> list[Edit]:
    """Sorted, and with no overlap. `whole` is the payload's span, if the entries read all of it."""
    bench = Workbench(text, escapes, grammar)
    users = UserActions(text, grammar) if grammar.user_actions else None
    edits = bench.edits
    for plan, spans in entries:
        if isinstance(plan, Bundle):
            start, end = spans
            edits.append(Edit(start, end, plan, plan.rule))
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
                    edits.append(Edit(start, end, note.write, note.rule))  # type: ignore[arg-type]
            elif users and (action := grammar.user_actions.get(module.name, {}).get(note.action or "")):
                inner = in_order(_inside(edits, start, end), escapes.features)
                edits.append(users.apply(action, step, spans, inner))
            else:
                ACTIONS[note.action or ""](bench, step, spans, start, end)
    edits = in_order(edits, escapes.features)
    if whole and escapes.weighs_evidence and text.find("\\", *whole) >= 0:
        return with_habits(bench, edits, whole)
    return edits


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
