"""The one step that accepts, flags or refuses a reading."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import TYPE_CHECKING, Any, TypeVar

from almostjson.errors import RepairError
from almostjson.grammar.names import RuleId
from almostjson.options import Fit, Options
from almostjson.parser import refusals
from almostjson.parser.collisions import is_guess, mark_collisions, repeated_keys, with_collisions
from almostjson.parser.reading import Reading
from almostjson.result import Result
from almostjson.rules import TRUNCATING, Risk
from almostjson.text.edits import Edit, Span, risk_of, unbundled
from almostjson.text.regexes import compiled

if TYPE_CHECKING:
    from almostjson.grammar.composed import Grammar

Tied = TypeVar("Tied")

PLAUSIBLE = 10  # how much costlier than the best a reading may be and still be an alternative
_MOST_KINDS_OF_GUESS = 2
_CLOSE_TOGETHER = 60  # characters
_SAFE, _LOSSY = Risk.SAFE, Risk.LOSSY  # looking up a member of an enum is slow
_UNENDED = TRUNCATING | {RuleId.MISSING_QUOTE, RuleId.MISSING_BRACKET}
_CLOSER_OF = {"{": "}", "[": "]"}
_BEGINNING = compiled(r'(?:```json\s*\{|\{)\s*(?=("[^"\n]{0,80}")\s*:)')
_FIRST_KEY = r"(?:(?#array-opener)|\s)*(?#object-opener)\s*((?#quoted-key))\s*(?#colon)"


def settle(text: str, reading: Reading, options: Options) -> Reading:
    """The one reading that stands. A schema decides among those that tie, or else passes over a misfit."""
    if reading.error:
        raise reading.error
    tied = [reading, *reading.rivals]
    if options.fit and (reading.rivals or reading.costlier):
        tied = _fittest(tied, options.fit)
    if len(tied) > 1:
        for each in tied[:2]:
            each.edits = with_each_quote(each.edits)
        raise refusals.ambiguous(text, tied)
    return tied[0]


def _fittest(tied: list[Reading], fit: Callable[[Any], Fit]) -> list[Reading]:
    fits = [fit(reading.value) for reading in tied]
    best = tied[0]
    if max(fits) is Fit.MISSES and best.costlier and not _is_cut(best):
        fitting = [
            reading
            for reading in _distinct(best.costlier(), tied)
            if (reading.start, reading.end) == (best.start, best.end) and not _is_cut(reading)
            if fit(reading.value) is Fit.FITS and not repeated_keys(reading.strict)
        ]
        if len(fitting) == 1 or (fitting and fitting[0].cost < fitting[1].cost):
            fitting[0].margins, fitting[0].stop = best.margins, best.stop
            return fitting[:1]
    return [reading for reading, its_fit in zip(tied, fits, strict=True) if its_fit == max(fits)]


def _is_cut(reading: Reading) -> bool:
    return any(edit.rule.id in TRUNCATING for edit in reading.edits)


def _distinct(readings: Sequence[Reading], known: Sequence[Reading]) -> list[Reading]:
    """The first of `readings` with each value that is not yet known."""
    by_value: dict[str, Reading] = {}
    for reading in (*known, *readings):
        by_value.setdefault(repr(reading.value), reading)  # so that 1 is not True
    return [reading for reading in by_value.values() if reading not in known]


def users_first(tied: list[Tied], edits_of: Callable[[Tied], list[Edit]], grammar: Grammar) -> list[Tied]:
    """Of equally cheap readings, a user's wins, unless it drops more at a cut."""
    features = {module.name for module in grammar.user_modules}

    def merit(reading: Tied) -> tuple[int, int]:
        edits = edits_of(reading)
        dropped = sum(edit.end - edit.start for edit in edits if edit.rule.id in TRUNCATING)
        return -dropped, sum(edit.rule.feature in features for edit in edits)

    if not features:
        return tied
    most = max(map(merit, tied))
    return [reading for reading in tied if merit(reading) == most]


def best_of(readings: list[Reading], grammar: Grammar) -> Reading:
    """Of equally cheap ones. A tie with a reading that is refused is a refusal too."""
    readings = users_first(readings, attrgetter("edits"), grammar)
    best = next((reading for reading in readings if reading.error), readings[0])
    if not best.error:
        best.rivals = _distinct(readings, [best])
    return best


def _with_other_backslashes(text: str, reading: Reading) -> list[Any]:
    from almostjson.actions.other_readings import other_values

    return other_values(text, reading.edits, (reading.start, reading.end), reading.value)


def result_of(
    text: str,
    reading: Reading,
    edits: Callable[[], list[Edit]],
    extent: Span | None = None,
    others: Callable[[], Sequence[Any]] = tuple,
    risk_outside: Risk | Callable[[], Risk] | None = None,
) -> Result:
    """For a settled reading. `edits` adds those outside it, and `others` gives the values left out.

    With `risk_outside`, the worst among those that it adds, the risk is told without listing them.
    """

    def record() -> list[Edit]:
        mark_collisions(text, reading)
        return edits()

    def risk() -> Risk:
        own = risk_of(reading.edits)
        if own is _LOSSY or (reading.edits and with_collisions(text, reading) is not reading.edits):
            return _LOSSY
        outside = risk_outside() if callable(risk_outside) else risk_outside
        return outside if outside and outside is not _SAFE and outside > own else own

    def alternatives() -> list[Any]:
        costlier = _distinct(reading.costlier(), [reading]) if reading.costlier else []
        values = [each.value for each in costlier if _is_cut(each) <= _is_cut(reading)]
        return [*_with_other_backslashes(text, reading), *values, *others()]

    span = reading.start, reading.end
    return Result(reading.value, text, span, record, extent, alternatives, risk if risk_outside else None)


def far_fetched(text: str, reading: Reading, grammar: Grammar) -> RepairError | None:
    """The cheapest reading may still be too unlikely to hand back."""
    return (_restarted(text, reading, grammar) or _contorted(text, reading)) if reading.failures else None


def with_each_quote(edits: list[Edit]) -> list[Edit]:
    """A string's inner quotes come in one bundle."""
    parts = (unbundled([edit]) if edit.rule.id == RuleId.INNER_QUOTE else [edit] for edit in edits)
    return [each for part in parts for each in part]


def _contorted(text: str, reading: Reading) -> RepairError | None:
    """It makes many kinds of guess close together, or adds or drops both brackets of an inner container."""
    latest: dict[str, int] = {}  # by kind of guess
    openers: dict[tuple[str, str], int] = {}  # by the change that its closer would need
    for start, end, new, rule in reading.edits if reading.cost > PLAUSIBLE else ():
        if is_guess(rule) and rule.id not in TRUNCATING:
            old = text[start:end]
            if (old, new) in openers:
                return refusals.contorted(text, openers[old, new])
            if old + new in _CLOSER_OF and start > reading.start:
                openers[_CLOSER_OF.get(old, ""), _CLOSER_OF.get(new, "")] = start
                if new:
                    latest[new] = start  # so that inventing a container counts twice
        if is_guess(rule):
            latest[rule.feature] = start
            near = [pos for pos in latest.values() if start - pos <= _CLOSE_TOGETHER]
            if len(near) > _MOST_KINDS_OF_GUESS:
                return refusals.contorted(text, min(near))
    return None


def _restarted(text: str, reading: Reading, grammar: Grammar) -> RepairError | None:
    """A string that never ends and holds the document's own beginning is a second attempt, not text."""
    quotes = [edit for edit in reading.edits if edit.rule.id == RuleId.INNER_QUOTE]
    if not quotes or _UNENDED.isdisjoint([edit.rule.id for edit in reading.edits]):
        return None
    head = grammar.syntax.pattern(_FIRST_KEY).match(text, reading.start)
    if not head:
        return None
    for again in _BEGINNING.finditer(text, head.end(), reading.end):
        at = bisect_right(quotes, again.start(1), key=attrgetter("start"))
        if again[1] == head[1] and at and again.start(1) < quotes[at - 1].end:
            return refusals.restarted(text, again.start())
    return None
