"""Carries out a reading's plans, and puts the edits that they make in order."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from almostjson.automaton.grammar import Grammar
from almostjson.automaton.plans import FOLDED, REPETITION, Plan, Spans
from almostjson.rewriting import string_actions  # noqa: F401 (adds to ACTIONS)
from almostjson.rewriting.actions import ACTIONS, JOIN, Workbench
from almostjson.rewriting.escapes import Escapes
from almostjson.rewriting.user_actions import UserActions
from almostjson.rules import riskiest
from almostjson.text.edits import BUNDLED, Bundle, Edit

_MERGING = ("cut-off", JOIN)
# What a part may have inserted before its first character, by its first token.
_INSERTED_BEFORE = {(FOLDED + "separator", "NO_COMMA"): ",", (FOLDED + "key", "UNOPENED_KEY"): '"'}


def edits_of(
    text: str, entries: Iterable[tuple[Plan | Bundle, Spans]], grammar: Grammar, escapes: Escapes
) -> list[Edit]:
    """Sorted, and with no overlap."""
    bench = Workbench(text, escapes, grammar)
    users = UserActions(text, grammar) if grammar.user_actions else None
    edits = bench.edits
    for plan, spans in entries:
        if isinstance(plan, Bundle):
            edits.append(Edit(spans[0], spans[1], plan, BUNDLED))
            continue
        for step in plan:
            note, module, part = step
            start, end = spans[part.start], spans[part.end]
            if not note.rewrites:
                if note is REPETITION and users:
                    users.gather(part, spans)
            elif note.write is not None:
                if not note.write and note.rule and note.rule.id == "cut-off":
                    _take_back_insertion(edits, start, part.first_token)
                if start < end or note.write:
                    edits.append(Edit(start, end, note.write, note.rule))  # type: ignore[arg-type]
            elif users and (action := grammar.user_actions.get(module.name, {}).get(note.action or "")):
                edits.append(users.apply(action, step, spans, _inside(edits, start, end)))
            else:
                ACTIONS[note.action or ""](bench, step, spans, start, end)
    return in_order(edits) if len(edits) > 1 or (edits and edits[0].rule.id == JOIN) else edits


def _take_back_insertion(edits: list[Edit], pos: int, first_token: str) -> None:
    """A comma or quote put before an entry goes with it when the entry is dropped."""
    inserted = next(
        (text for tokens, text in _INSERTED_BEFORE.items() if first_token.startswith(tokens)), None
    )
    for index in range(len(edits) - 1, -1, -1):
        if edits[index][:3] == (pos, pos, inserted):
            del edits[index]
            return


def _inside(edits: list[Edit], start: int, end: int) -> list[Edit]:
    first = len(edits)
    while first and edits[first - 1].start >= start:
        first -= 1
    return in_order([edit for edit in edits[first:] if edit.end <= end and edit[:3] != (start, start, ",")])


def in_order(edits: list[Edit]) -> list[Edit]:
    end = 0
    for edit in edits:
        if edit.start < end or edit.rule.id in _MERGING:
            return list(_joined(_outermost(edits)))
        end = edit.end
    return edits


def _outermost(edits: list[Edit]) -> Iterator[Edit]:
    """An edit takes the place of those within it, and keeps the worst of their risks."""
    # Insertions come first, as they were made. Of two edits of one span the later is the outer.
    ranked = sorted(
        enumerate(edits),
        key=lambda pair: (
            (pair[1][0], 0, 0, pair[0])
            if pair[1][0] == pair[1][1]
            else (pair[1][0], 1, -pair[1][1], -pair[0])
        ),
    )
    last: Edit | None = None
    for _, edit in ranked:
        if last and edit.start < last.end:
            last = last._replace(rule=riskiest(last.rule, edit.rule))
        elif last and edit.start == last.end and edit.rule is last.rule and edit.rule.id == "cut-off":
            last = Edit(last.start, edit.end, last.replacement + edit.replacement, last.rule)
        else:
            if last:
                yield last
            last = edit
    if last:
        yield last


def _joined(edits: Iterable[Edit]) -> list[Edit]:
    """A join also takes the quote on each side of it, from the source or from the edit that writes it."""
    kept: list[Edit] = []
    for start, end, replacement, rule in edits:
        if rule.id == JOIN:
            if kept and kept[-1].end == start:
                kept[-1] = kept[-1]._replace(replacement=kept[-1].replacement[:-1])
            else:
                start -= 1
            end += 1
        elif kept and kept[-1].rule.id == JOIN and start < kept[-1].end:
            kept[-1] = Edit(kept[-1].start, start, "", kept[-1].rule)
            replacement = replacement[1:]
        kept.append(Edit(start, end, replacement, rule))
    return kept
