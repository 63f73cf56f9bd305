"""Where a text diverges from each dialect, and everything that is wrong with it."""

from __future__ import annotations

from typing import Any, NamedTuple

from almostjson.compiler.loader import syntax_of
from almostjson.decoding import to_text
from almostjson.dialect import BUILT_IN, Dialect, as_dialect
from almostjson.errors import RepairError
from almostjson.grammar.syntax import Syntax
from almostjson.limits import DEFAULT_LIMITS, Budget, Limits, exceeded
from almostjson.options import Options
from almostjson.parser.refusals import not_allowed
from almostjson.reply import choice, shortcuts
from almostjson.result import Result
from almostjson.rules import ALWAYS
from almostjson.suspects import Note, notes_on

_MOST_PROBLEMS = 20
_LONGEST_ENTRY = 2000


class Diagnosis(NamedTuple):
    dialect: str | None  # the narrowest built-in dialect that accepts the text
    divergences: dict[str, RepairError | None]  # each built-in dialect's first error
    result: Result | None
    problems: list[RepairError]  # why there is no result, in order
    notes: list[Note]  # what is valid but suspect

    def to_dict(self) -> dict[str, Any]:
        return {
            "dialect": self.dialect,
            "divergences": {name: error and error.to_dict() for name, error in self.divergences.items()},
            "result": self.result and self.result.to_dict(),
            "problems": [problem.to_dict() for problem in self.problems],
            "notes": [{**note._asdict(), "path": list(note.path)} for note in self.notes],
        }


def diagnose(text: str | bytes, *, dialect: str | Dialect = "llm", limits: Limits | None = None) -> Diagnosis:
    """Never raises on bad text. `dialect` gives the result and the problems."""
    chosen = as_dialect(dialect)
    outcomes = {each: attempt(text, each, limits) for each in {*BUILT_IN.values(), chosen}}
    divergences = {
        name: error if isinstance(error := outcomes[each], RepairError) else None
        for name, each in BUILT_IN.items()
    }
    narrowest = next((name for name, error in divergences.items() if error is None), None)
    outcome = outcomes[chosen]
    if isinstance(outcome, Result):
        return Diagnosis(narrowest, divergences, outcome, [], notes_on(outcome))
    return Diagnosis(narrowest, divergences, None, problems_from(outcome, chosen, limits), [])


def attempt(text: str | bytes, dialect: Dialect, limits: Limits | None = None) -> Result | RepairError:
    """What `repair` gives or raises."""
    limits = limits or DEFAULT_LIMITS
    try:
        source = to_text(text)
        if len(source) > limits.max_length:
            return exceeded("max_length", limits, source, limits.max_length)
        return shortcuts.best_result(source, Options(dialect, limits))
    except RepairError as error:
        return error


def problems_from(first: RepairError, dialect: Dialect, limits: Limits | None = None) -> list[RepairError]:
    """The first error and those after it."""
    if first.code not in ("syntax", "not-allowed"):
        return [first]
    source = text = first.doc
    problems = {first.pos: first}
    allowed = dialect.features | {ALWAYS}
    budget = Budget(limits or DEFAULT_LIMITS, len(source))
    while len(problems) < _MOST_PROBLEMS:
        try:
            reading = choice.first_choice(text, dialect, budget)
        except RepairError:
            break
        if reading is None:
            break
        forbidden = [edit for edit in reading.edits if edit.rule.feature not in allowed][:_MOST_PROBLEMS]
        for edit in forbidden:
            if not any(edit.start <= pos <= edit.end for pos in problems):
                problem = not_allowed(source, edit, forbidden, reading.failures, dialect)
                problems[problem.pos] = problem
        stuck = reading.stuck
        if stuck is None or (text is not source and stuck.pos <= max(problems)):
            break
        stuck.doc = source
        problems.setdefault(stuck.pos, stuck)
        text = _without_entry(text, stuck.pos, syntax_of(dialect))
    return [problems[pos] for pos in sorted(problems)][:_MOST_PROBLEMS]


def _without_entry(text: str, pos: int, syntax: Syntax) -> str:
    """Blanks the entry that cannot be read, so that reading goes on with every offset unchanged."""
    start = max(0, pos - _LONGEST_ENTRY)
    for mark in syntax.pattern(r"(?#comma)|(?#opener)|\n").finditer(text, start, pos):
        start = mark.end()
    after = syntax.pattern(r"(?#comma)|\n").search(text, pos)
    end = after.start() if after else len(text)
    blanked = end
    if not syntax.pattern("(?#opener)").search(text, start, end):
        # The closers at its end are those of the containers around it.
        closers = syntax.pattern(r"(?:(?#closer)|[ \r]){1,100}\Z").search(text, max(start, end - 100), end)
        blanked = closers.start() if closers else end
    return text[:start] + " " * (blanked - start) + text[blanked:]
