"""Parses a text that is still arriving, each time from where the last parse was sure."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from itertools import islice, pairwise
from typing import Any, NamedTuple

from almostjson.actions.editor import NO_SIGNS, edits_of, signs_in
from almostjson.dialect import Dialect
from almostjson.errors import RepairError
from almostjson.grammar.plans import Step
from almostjson.limits import HORIZON, Budget
from almostjson.parser import policy
from almostjson.parser.cursor import Branch, Cursor, History, entries_of, history_of, named
from almostjson.parser.driver import Parse, RestCost
from almostjson.parser.reader import reader_for
from almostjson.parser.reading import Reading
from almostjson.rules import TRUNCATING
from almostjson.text.edits import Edit, patch
from almostjson.text.strict import skip_blank

_FARTHEST_BACK = 1000  # characters before a commit, from where the search may still overturn it
_CLOSERS = "]} \t\r\n"


class Commit(tuple[Step, ...]):
    """An empty plan that starts a log, in place of all that was committed: the text up to `pos`.

    Older cursors keep their own, so a search that goes back behind a commit leads to the one before.
    """

    pos = 0
    signs = NO_SIGNS  # of how that text was escaped
    state: Any = None  # what the caller had made of that text


class Progress(NamedTuple):
    """A reading of the text from `since` to `stop`, less the grammar's guesses at how it would have ended."""

    since: Commit
    edits: list[Edit]
    stop: int
    is_cut: bool
    last_token: int = 0  # where it starts; a string in doubt counts as one
    is_settled: bool = True  # no fault lies within the horizon
    commit: Commit | None = None  # a new one, whose `state` the caller must set


class ResumingParser:
    """Its checkpoint is a cursor with the history that the search may go back into."""

    def __init__(self, dialect: Dialect, rest_cost: RestCost, start: int, state: Any) -> None:
        self._reader = reader_for(dialect, allows_cuts=True)
        self._rest_cost = rest_cost
        self._beginning = self._commit = Commit()
        self._beginning.pos, self._beginning.state = start, state
        self._checkpoint: Branch | None = None

    @property
    def committed(self) -> int:
        return self._commit.pos

    def parse(self, text: str, budget: Budget) -> Progress:
        """Raises RepairError if the text so far has no one reading."""
        checkpoint = self._checkpoint and self._checkpoint._replace(history=self._checkpoint.history.copy())
        parse = self._reader.parse(text, self._beginning.pos, budget, self._rest_cost, checkpoint=checkpoint)
        if not parse.endings:
            raise RepairError("the text so far has no reading", text, len(text))
        tied = [self._progress(text, ending, parse) for ending in parse.endings]
        best, *rivals = policy.users_first(tied, lambda each: each.edits, self._reader.grammar)
        if any(each.since is not best.since or _strict(text, each) != _strict(text, best) for each in rivals):
            raise RepairError("the text so far has several readings", text, len(text))
        reaches_back = best.edits and best.edits[0].start < best.since.pos
        if reaches_back or best.since is not self._commit:
            self._commit, self._checkpoint = self._beginning, None
        if reaches_back:
            return self.parse(text, budget)
        before = next((each[0] for each in reversed(parse.history) if each[0] < best.stop), best.since.pos)
        is_settled = all(failure + HORIZON <= len(text) for failure in parse.failures)
        stop = max(best.stop, best.since.pos)  # a cut drops the comma before it, which may be committed
        best = best._replace(stop=stop, last_token=skip_blank(text, before), is_settled=is_settled)
        at = _last_place_to_commit(text, best, parse.history)
        return best._replace(commit=self._commit_at(text, best, parse.history, at)) if at else best

    def _progress(self, text: str, ending: Cursor, parse: Parse) -> Progress:
        reader, entries = self._reader, entries_of(ending.log)
        since = entries[0][0] if entries and isinstance(entries[0][0], Commit) else self._beginning
        reading = Reading(max(since.pos, ending.spans[0]), ending.spans[-1], cost=ending.cost)
        reading.failures = parse.failures
        edits = edits_of(text, entries, reader.grammar, reader.escapes, (since.pos, reading.end), since.signs)
        refusal = reader.forbidden(text, edits, parse.failures)
        # Brackets are rewritten when their container ends. The committed text has those edits already.
        edits = reading.edits = [edit for edit in edits if edit.start >= since.pos or edit.end > since.pos]
        if refusal := refusal or policy.far_fetched(text, reading, reader.grammar):
            raise refusal
        at = next((at for at in range(len(edits)) if _is_guess_at_end(text, edits, at)), None)
        if at is None:
            is_cut = any(edit.rule.id in TRUNCATING for edit in edits)
            return Progress(since, [edit for edit in edits if edit.end <= reading.end], reading.end, is_cut)
        cut, kept = edits[at], edits[:at]
        return Progress(since, kept, cut.start, True)

    def _commit_at(self, text: str, progress: Progress, history: History, at: int) -> Commit:
        cursor, reader = named(history[at]), self._reader
        commit = self._commit = Commit()
        commit.pos, commit.signs = cursor.pos, progress.since.signs
        if any("\\" in new or "\\" in text[start:end] for start, end, new, _ in progress.edits):
            commit.signs = signs_in(
                text, entries_of(cursor.log), reader.grammar, reader.escapes, commit.signs
            )
        oldest = cursor.pos - _FARTHEST_BACK  # the logs of older cursors hold older copies of the text
        kept = [each for each, after in islice(pairwise(history), at) if after[0] >= oldest]
        self._checkpoint = Branch(cursor._replace(log=(None, commit, ())), history_of(kept))
        return commit


def _strict(text: str, progress: Progress) -> str:
    return patch(text, progress.edits, progress.since.pos, progress.stop)


def _is_guess_at_end(text: str, edits: Sequence[Edit], at: int) -> bool:
    """The completion of a cut, or a quote put into a string that so far ends in brackets: more is coming."""
    start, end, replacement, rule = edits[at]
    if rule.id in TRUNCATING:
        return bool(replacement)
    is_quote = start == end and replacement == '"'
    return is_quote and not patch(text, edits[at + 1 :], end, len(text)).strip(_CLOSERS)


def _last_place_to_commit(text: str, progress: Progress, history: History) -> int | None:
    """The last cursor beside a comma between entries, and behind the horizon if a fault is recent.

    A comma settles what kind its container is, so no later edit is needed before it.
    """
    horizon, edits = len(text) - HORIZON, progress.edits
    limit = progress.stop if progress.is_settled else min(progress.stop, horizon)
    for at in reversed(range(1, len(history))):
        pos, _, _, stack, _, _ = history[at]
        if pos <= progress.since.pos:
            break
        if pos >= limit or not stack or history[at - 1][0] == pos:
            continue
        following = bisect_left(edits, (pos,))
        edited_to = edits[following - 1].end if following else 0
        if following < len(edits) and edits[following].start == pos:
            if edits[following].replacement == "," and edited_to <= pos <= horizon:  # it may be a guess
                return at
        elif (text[pos] == "," and edited_to <= pos) or (text[pos - 1] == "," and edited_to < pos):
            return at
    return None
