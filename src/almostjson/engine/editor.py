"""Carries out a reading's plans, and puts the edits that they make in order."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from almostjson.edits import BUNDLED, Bundle, Edit
from almostjson.engine import string_actions  # noqa: F401 (adds to ACTIONS)
from almostjson.engine.actions import ACTIONS, JOIN, Workbench
from almostjson.engine.cursor import Log
from almostjson.engine.escapes import Escapes
from almostjson.engine.grammar import Grammar
from almostjson.engine.shapes import Spans
from almostjson.engine.transformer import FOLDED, REPETITION, Plan
from almostjson.engine.user_actions import UserActions
from almostjson.rules import riskiest

_MERGING = ("cut-off", JOIN)
# What a part may have inserted before its first character, by its first token.
_INSERTED_BEFORE = {(FOLDED + "separator", "NO_COMMA"): ",", (FOLDED + "key", "UNOPENED_KEY"): '"'}


def entries_of(log: Log, since: Log = None) -> list[tuple[Plan | Bundle, Spans]]:
    entries = []
    while log is not since and log is not None:
        entries.append(log[1:])
        log = log[0]
    return entries[::-1]


def edits_of(
    text: str, entries: Iterable[tuple[Plan | Bundle, Spans]], grammar: Grammar, escapes: Escapes
) -> list[Edit]:
    """Sorted, and with no overlap."""
    bench = Workbench(text, escapes, grammar)
    users = UserActions(text, grammar) if grammar.user_actions else None
    edits = bench.edits
    for plan, spans in entries:
        if isinstance(plan, Bundle):
            edits.append((spans[0], spans[1], plan, BUNDLED))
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
                    edits.append((start, end, note.write, note.rule))  # type: ignore[arg-type]
            elif users and (action := grammar.user_actions.get(module.name, {}).get(note.action or "")):
                edits.append(users.apply(action, step, spans, _inside(edits, start, end)))
            else:
                ACTIONS[note.action or ""](bench, step, spans, start, end)
    return in_order(edits) if len(edits) > 1 or (edits and edits[0][3].id == JOIN) else edits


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
    while first and edits[first - 1][0] >= start:
        first -= 1
    return in_order([edit for edit in edits[first:] if edit[1] <= end and edit[:3] != (start, start, ",")])


def in_order(edits: list[Edit]) -> list[Edit]:
    end = 0
    for edit in edits:
        if edit[0] < end or edit[3].id in _MERGING:
            return list(_joined(_outermost(edits)))
        end = edit[1]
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
        if last and edit[0] < last[1]:
            last = (*last[:3], riskiest(last[3], edit[3]))
        elif last and edit[0] == last[1] and edit[3] is last[3] and edit[3].id == "cut-off":
            last = last[0], edit[1], last[2] + edit[2], last[3]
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
            if kept and kept[-1][1] == start:
                kept[-1] = (*kept[-1][:2], kept[-1][2][:-1], kept[-1][3])
            else:
                start -= 1
            end += 1
        elif kept and kept[-1][3].id == JOIN and start < kept[-1][1]:
            kept[-1] = kept[-1][0], start, "", kept[-1][3]
            replacement = replacement[1:]
        kept.append((start, end, replacement, rule))
    return kept
