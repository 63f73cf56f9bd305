"""The errors of a refused text that lie behind its first one."""

from __future__ import annotations

from almostjson.compiler.loader import syntax_of
from almostjson.dialect import Dialect
from almostjson.errors import RepairError
from almostjson.grammar.syntax import Syntax
from almostjson.limits import DEFAULT_LIMITS, Budget, Limits
from almostjson.reply import choice
from almostjson.rules import ALWAYS

_MOST_PROBLEMS = 20
_LONGEST_ENTRY = 2000


def problems_from(first: RepairError, dialect: Dialect, limits: Limits | None = None) -> list[RepairError]:
    """The first error and those after it."""
    if first.code not in ("syntax", "not-allowed"):
        return [first]
    from almostjson.parser.refusals import not_allowed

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
