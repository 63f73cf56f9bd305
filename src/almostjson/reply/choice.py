"""Chooses the answer among a text's candidates."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from operator import attrgetter
from typing import Any

from almostjson.dialect import Dialect, finds_payload
from almostjson.errors import LimitError, RepairError
from almostjson.limits import Budget
from almostjson.options import Fit, Options
from almostjson.parser.policy import result_of, settle
from almostjson.parser.reading import Reading
from almostjson.reply import continuation, left_out
from almostjson.reply.candidates import Candidate, Grade, Setting, is_trivial
from almostjson.reply.contest import Contest, contest_in
from almostjson.reply.page import Page
from almostjson.reply.removals import removals
from almostjson.result import Result
from almostjson.rules import BYTE_ORDER_MARK
from almostjson.text.edits import Edit
from almostjson.text.strict import skip_blank, value_at

_standing = attrgetter("standing")


def best_result(text: str, options: Options, budget: Budget, known: Reading | None = None) -> Result:
    """The answer in a text that is not valid JSON as it stands."""
    page = Page(text, options.dialect, budget)
    start = page.beginning()
    bom = [Edit(0, 1, "", BYTE_ORDER_MARK)][:start]
    if not finds_payload(page.dialect):
        whole = settle(text, _read_whole(page, start), options)
        return result_of(
            text, whole, lambda: sorted([*bom, *whole.margins, *whole.edits], key=attrgetter("start"))
        )
    contest = contest_in(page, known, every_value=options.fit is not None or options.prefer == "last")
    chosen, others = _choose(page, contest, options)
    reading = settle(text, chosen.reading, options)
    # The record is worked out when it is asked for, where no limit may be met.
    page.budget = Budget(options.limits, len(text))

    def edits() -> list[Edit]:
        return bom + removals(
            page, start, reading, left_out.marks_around(contest.survey, chosen, reading, others)
        )

    def other_values() -> list[Any]:
        left = others
        if contest.survey.stopped_early:
            with suppress(LimitError):
                again = Page(text, options.dialect, Budget(options.limits, len(text)))
                left = _choose(again, contest_in(again), options)[1]
        return _values_of(page, left, chosen)

    return result_of(text, reading, edits, others=other_values)


def first_choice(text: str, dialect: Dialect, budget: Budget) -> Reading | None:
    """The payload that would be chosen with no schema, even if it is then refused."""
    page = Page(text, dialect, budget)
    try:
        start = page.beginning()
        if valid := _valid_whole(text, start):
            return valid
        if not finds_payload(dialect):
            return _read_whole(page, start)
        return _choose(page, contest_in(page, every_value=False), Options(dialect))[0].reading
    except RepairError as error:
        if error.code in ("empty", "no-json"):
            return None
        raise


def _choose(page: Page, contest: Contest, options: Options) -> tuple[Candidate, list[Candidate]]:
    """The answer, and the candidates that it leaves out."""
    entrants, others = contest.entrants, contest.candidates
    if options.fit and len(others) > 1:
        top = max(map(_standing, entrants))
        fits = {each: _fit_of(each, options.fit, each.standing == top) for each in others}
        others = [each for each in others if fits[each] is not Fit.ECHO]
        serious = [each for each in entrants if each.standing == top or _may_outrank(each)]
        best = max(fits[each] for each in serious)
        entrants = [each for each in serious if fits[each] == best]
    chosen = max(entrants, key=_standing)
    if options.prefer == "last" or chosen.setting is Setting.DRAFT:  # reasoning works towards its answer
        chosen = next(
            each
            for each in reversed(entrants)
            if each.standing == chosen.standing or left_out.corrects(page, each, chosen)
        )
    return chosen, [each for each in others if each is not chosen]


def _fit_of(candidate: Candidate, fit: Callable[[Any], Fit], stands_highest: bool) -> Fit:
    reading = candidate.reading
    if reading.error:
        # It might have been the one that fits.
        return Fit.FITS if stands_highest else min(set(Fit) - {Fit.ECHO})
    return max(fit(each.value) for each in (reading, *reading.rivals))


def _may_outrank(candidate: Candidate) -> bool:
    """A citation or a template is no answer, even if nothing else fits."""
    reading = candidate.reading
    return candidate.grade >= Grade.LOOSE or not (reading.error or is_trivial(reading.value))


def _values_of(page: Page, others: list[Candidate], chosen: Candidate) -> list[Any]:
    """The distinct values that were plausible answers, best first."""
    rivals = [each for each in others if not each.reading.error and left_out.rule_for(page, each, chosen)]
    rivals.sort(key=lambda each: (left_out.corrects(page, each, chosen), each.standing), reverse=True)
    values = {repr(each.reading.value): each.reading.value for each in rivals}
    values.pop(repr(chosen.reading.value), None)
    return list(values.values())


def _valid_whole(text: str, start: int) -> Reading | None:
    first = skip_blank(text, start)
    found = value_at(text, first)
    return Reading(first, found[1], found[0]) if found and skip_blank(text, found[1]) == len(text) else None


def _read_whole(page: Page, start: int) -> Reading:
    text = page.text
    reading = _valid_whole(text, start) or page.reader.read(
        text, start, page.budget, continuation.cost_if_whole_text
    )
    error = reading.error
    if error and (error.expected == "the end of the text" or error.pos == skip_blank(text, start)):
        error.hint = error.hint or "the llm dialect finds a value in surrounding text"
    return reading
