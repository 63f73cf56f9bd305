"""Where a text diverges from each dialect, and everything that is wrong with it."""

from __future__ import annotations

from typing import Any, NamedTuple

from almostjson.decoding import to_text
from almostjson.diagnosis.problems import problems_from as problems_from
from almostjson.dialect import BUILT_IN, Dialect, as_dialect
from almostjson.errors import RepairError
from almostjson.limits import DEFAULT_LIMITS, Limits, exceeded
from almostjson.options import Options
from almostjson.reply import shortcuts
from almostjson.result import Result
from almostjson.suspects import Note, notes_on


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
