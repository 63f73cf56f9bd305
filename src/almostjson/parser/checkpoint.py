"""Parses a text that is still arriving, each time from where the last parse was sure."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from typing import Any, NamedTuple

from almostjson.errors import RepairError
from almostjson.grammar.plans import Step
from almostjson.limits import HORIZON, Budget
from almostjson.parser import policy
from almostjson.parser.branches import Branch, history_of
from almostjson.parser.cursor import Cursor, entries_of, named
from almostjson.parser.driver import Parse, RestCost
from almostjson.parser.reader import Reader
from almostjson.parser.reading import Reading
from almostjson.rules import TRUNCATING
from almostjson.text.edits import Edit, patch
from almostjson.text.strict import skip_blank

_CLOSERS = "]} \t\r\n"


class Commit(tuple[Step, ...]):
    """An empty plan that starts a log, in place of all that was committed: the text up to `pos`.

    Older cursors keep their own, so a search that goes back behind a commit leads to the one before.
    """

    pos = 0
    state: Any = None  # what the caller had made of that text


class Progress(NamedTuple):
    """A reading of the text from `since` to `stop`, less the grammar's guesses at how it would have ended."""

    since: Commit
    edits: list[Edit]
    stop: int
    is_cut: bool
    last_token: int = 0  # where it starts; a string in doubt counts as one
    is_settled: bool = True  # no fault lies within the horizon
    checkpoint: Branch | None = None  # a later place to resume from, whose log is a new commit


class _Overturned(Exception):
    """An edit reaches from committed text into the new."""


def resume(
    reader: Reader, text: str, start: Commit, checkpoint: Branch | None, budget: Budget, rest_cost: RestCost
) -> Progress:
    """`start` stands for where the value begins. Raises RepairError if there is no one reading."""
    if checkpoint:
        checkpoint = checkpoint._replace(history=checkpoint.history.copy())
    parse = reader.parse(text, start.pos, budget, rest_cost, checkpoint=checkpoint)
    if not parse.endings:
        raise RepairError("the text so far has no reading", text, parse.stuck.pos if parse.stuck else 0)
    try:
        best, *rivals = (_progress(reader, text, start, ending, parse) for ending in parse.endings)
    except _Overturned:
        return resume(reader, text, start, None, budget, rest_cost)
    for rival in rivals:
        if rival.since is not best.since or _strict(text, rival) != _strict(text, best):
            raise RepairError("the text so far has several readings", text, parse.failures[-1])
    before = next((each[0] for each in reversed(parse.history) if each[0] < best.stop), start.pos)
    is_settled = all(failure + HORIZON <= len(text) for failure in parse.failures)
    best = best._replace(last_token=skip_blank(text, before), is_settled=is_settled)
    return best._replace(checkpoint=_next_checkpoint(text, best, parse))


def _strict(text: str, progress: Progress) -> str:
    return patch(text, progress.edits, progress.since.pos, progress.stop)


def _progress(reader: Reader, text: str, start: Commit, ending: Cursor, parse: Parse) -> Progress:
    entries = entries_of(ending.log)
    since = entries[0][0] if entries and isinstance(entries[0][0], Commit) else start
    reading = Reading(max(since.pos, ending.spans[0]), ending.spans[-1], cost=ending.cost)
    reading.failures = parse.failures
    edits = reading.edits = reader.edits_within(text, entries, (since.pos, reading.end), parse.failures)
    if edits and edits[0].start < since.pos:
        raise _Overturned
    if refusal := policy.far_fetched(text, reading, reader.grammar):
        raise refusal
    is_cut = any(edit.rule.id in TRUNCATING for edit in edits)
    at = next((at for at in range(len(edits)) if _is_guess_at_end(text, edits, at)), None)
    if at is None:
        return Progress(since, [edit for edit in edits if edit.end <= reading.end], reading.end, is_cut)
    cut, kept = edits[at], edits[:at]
    written = cut.replacement.rstrip(_CLOSERS)
    if len(written) > 1 and written.endswith('"'):  # the one edit also writes the string's text
        return Progress(since, [*kept, cut._replace(replacement=written[:-1])], cut.end, True)
    return Progress(since, kept, cut.start, True)


def _is_guess_at_end(text: str, edits: Sequence[Edit], at: int) -> bool:
    """The completion of a cut, or a quote put into a string that so far ends in brackets: more is coming."""
    start, end, replacement, rule = edits[at]
    if rule.id in TRUNCATING:
        return bool(replacement)
    is_quote = start == end and replacement == '"'
    return is_quote and not patch(text, edits[at + 1 :], end, len(text)).strip(_CLOSERS)


def _next_checkpoint(text: str, progress: Progress, parse: Parse) -> Branch | None:
    """The last cursor beside a comma between entries, and behind the horizon if a fault is recent.

    A comma settles what kind its container is, so no later edit is needed before it.
    """
    limit = progress.stop if progress.is_settled else min(progress.stop, len(text) - HORIZON)
    history, edits = parse.history, progress.edits
    starts = [edit.start for edit in edits]
    for at in reversed(range(1, len(history))):
        cursor = named(history[at])
        pos = cursor.pos
        if pos <= progress.since.pos:
            break
        if pos >= limit or not cursor.stack or named(history[at - 1]).pos == pos:
            continue
        following = bisect_left(starts, pos)
        edited_to = edits[following - 1].end if following else 0
        if following < len(edits) and starts[following] == pos:
            is_beside = edits[following].replacement == "," and edited_to <= pos <= len(text) - HORIZON
        else:
            is_beside = (text[pos] == "," and edited_to <= pos) or (text[pos - 1] == "," and edited_to < pos)
        if is_beside:
            commit = Commit()
            commit.pos = pos
            earlier = history_of(history)
            for _ in range(len(history) - at):
                earlier.pop()
            return Branch(cursor._replace(log=(None, commit, ())), earlier)
    return None
