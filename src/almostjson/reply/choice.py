"""Chooses the answer among a text's candidates."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from operator import attrgetter
from typing import Any, NamedTuple

from almostjson.dialect import Dialect, finds_payload
from almostjson.errors import LimitError, RepairError
from almostjson.limits import Budget
from almostjson.options import Fit, Options
from almostjson.parser.policy import result_of, settle
from almostjson.parser.reading import Reading
from almostjson.reply import continuation
from almostjson.reply.candidates import Candidate, Grade, Rival, Setting
from almostjson.reply.policy import loss_of
from almostjson.reply.removals import marks_around, reasoning_in, removals, risk_around
from almostjson.reply.scan import Checkpoint, Reach, Scan
from almostjson.reply.source import Source
from almostjson.result import Result
from almostjson.rules import BYTE_ORDER_MARK
from almostjson.text.edits import Edit
from almostjson.text.strict import skip_blank, value_at

_rank = attrgetter("rank")


class Contest(NamedTuple):
    scan: Scan
    candidates: list[Candidate]  # in order, with the drafts in reasoning that is never closed
    entrants: list[Candidate]  # those that may be chosen


def best_result(text: str, options: Options, budget: Budget, known: Reading | None = None) -> Result:
    """The answer in a text that is not valid JSON as it stands."""
    source = Source(text, options.dialect, budget)
    start = source.beginning()
    bom = [Edit(0, 1, "", BYTE_ORDER_MARK)][:start]
    if not finds_payload(source.dialect):
        whole = settle(text, _read_whole(source, start), options)
        return result_of(
            text, whole, lambda: sorted([*bom, *whole.margins, *whole.edits], key=attrgetter("start"))
        )
    wants_all = options.fit is not None or options.prefer == "last"
    contest = contest_in(source, known, Reach.EVERY_VALUE if wants_all else Reach.ANSWER)
    chosen, others = choose(contest, options)
    reading = settle(text, chosen.reading, options)
    # The record is worked out when it is asked for, where no limit may be met.
    source.budget = Budget(options.limits, len(text))

    def edits() -> list[Edit]:
        scan, left = contest.scan, others
        if scan.stopped_early is Reach.ANSWER:
            with suppress(LimitError):
                again = Source(text, options.dialect, Budget(options.limits, len(text)))
                whole = contest_in(again, reach=Reach.RECORD)
                scan, left, again.budget = whole.scan, choose(whole, options)[1], source.budget
        return bom + removals(source, start, reading, marks_around(scan, chosen, reading, left))

    risk = partial(risk_around, contest.scan, chosen, reading, others)
    return result_of(text, reading, edits, None, partial(_values_of, others, chosen), risk)


def first_choice(text: str, dialect: Dialect, budget: Budget) -> Reading | None:
    """The payload that would be chosen with no schema, even if it is then refused."""
    source = Source(text, dialect, budget)
    try:
        start = source.beginning()
        if valid := _valid_whole(text, start):
            return valid
        if not finds_payload(dialect):
            return _read_whole(source, start)
        return choose(contest_in(source, reach=Reach.ANSWER), Options(dialect))[0].reading
    except RepairError as error:
        if error.code in ("empty", "no-json"):
            return None
        raise


def contest_in(
    source: Source,
    known: Reading | None = None,
    reach: Reach = Reach.EVERY_VALUE,
    context: Checkpoint | None = None,
) -> Contest:
    """A mention or a draft is an entrant only in salvage, as a last resort.

    Raises if there is none, unless a `context` shows that this is only part of a text.
    """
    scan = Scan(source, source.beginning(), known, context=context).run(reach)
    entrants = [each for each in scan.candidates if each.grade > Grade.MENTIONED]
    candidates = [*scan.candidates, *(_drafts(scan) if entrants or source.salvages else ())]
    if source.salvages and not (entrants or context):
        entrants = [each for each in candidates if each.grade is not Grade.SLIGHT or not each.reading.error]
    if not (entrants or context):
        raise _no_json(scan, could_salvage=bool(candidates))
    return Contest(scan, candidates, entrants)


def _drafts(scan: Scan) -> list[Candidate]:
    start = scan.segmenter.reasoning_start
    found = [] if start is None else Scan(scan.source, start).run().candidates
    for each in found:
        each.setting = Setting.DRAFT
    return found


def _no_json(scan: Scan, could_salvage: bool) -> RepairError:
    text = scan.source.text
    message, pos, hint = "there is no JSON in the text", skip_blank(text, 0), None
    reasoning = reasoning_in(scan)
    if scan.foreign:
        message, pos = "the only JSON is one part of a call or a repr", scan.foreign[0][0]
        hint = "tool_calls reads calls (almostjson calls)"
    elif reasoning:
        message, pos = "there is reasoning but no JSON after it", reasoning[-1].end
    elif could_salvage:
        hint = (
            'the salvage dialect takes a value from within a sentence (dialect="salvage", --dialect salvage)'
        )
    if "\0" in text:
        hint = "it may be UTF-16 with no byte order mark, or not text"
    return RepairError(message, text, pos, code="no-json", expected="a JSON value", hint=hint)


def choose(contest: Contest, options: Options) -> tuple[Candidate, list[Candidate]]:
    """The answer, and the candidates that it leaves out."""
    entrants, others = contest.entrants, contest.candidates
    if options.fit and len(others) > 1:
        top = max(map(_rank, entrants))
        fits = {each: _fit_of(each, options.fit, each.rank == top) for each in others}
        others = [each for each in others if fits[each] is not Fit.ECHO]
        serious = [each for each in entrants if each.rank == top or _may_outrank(each)]
        best = max(fits[each] for each in serious)
        entrants = [each for each in serious if fits[each] == best]
        for each in others:
            each.misfit = fits[each] is Fit.MISSES is not best
    chosen = max(entrants, key=_rank)
    if options.prefer == "last" or chosen.draft:  # reasoning works towards its answer
        chosen = next(
            each for each in reversed(entrants) if each.rank == chosen.rank or Rival(each, chosen).corrects
        )
    return chosen, [each for each in others if each is not chosen]


def _fit_of(candidate: Candidate, fit: Callable[[Any], Fit], ranks_highest: bool) -> Fit:
    reading = candidate.reading
    if reading.error:
        # It might have been the one that fits.
        return Fit.FITS if ranks_highest else min(set(Fit) - {Fit.ECHO})
    return max(fit(each.value) for each in (reading, *reading.rivals))


def _may_outrank(candidate: Candidate) -> bool:
    """A citation or a template is no answer, even if nothing else fits."""
    return candidate.grade >= Grade.LOOSE or not (candidate.broken or candidate.trivial)


def _values_of(others: list[Candidate], chosen: Candidate) -> list[Any]:
    """The distinct values that were plausible answers, best first."""
    rivals = [each for each in others if not each.reading.error and loss_of(each, chosen)]
    rivals.sort(key=lambda each: (Rival(each, chosen).corrects, each.rank), reverse=True)
    values = {repr(each.reading.value): each.reading.value for each in rivals}
    values.pop(repr(chosen.reading.value), None)
    return list(values.values())


def _valid_whole(text: str, start: int) -> Reading | None:
    first = skip_blank(text, start)
    found = value_at(text, first)
    return Reading(first, found[1], found[0]) if found and skip_blank(text, found[1]) == len(text) else None


def _read_whole(source: Source, start: int) -> Reading:
    text = source.text
    reading = _valid_whole(text, start) or source.reader.read(
        text, start, source.budget, continuation.cost_if_whole_text
    )
    error = reading.error
    if error and (error.expected == "the end of the text" or error.pos == skip_blank(text, start)):
        error.hint = error.hint or "the llm dialect finds a value in surrounding text"
    return reading
