"""The last step of every entry point: the schema's say, and the caller's `max_risk`."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Iterable, Iterator
from typing import Protocol

from almostjson.errors import RepairError
from almostjson.grammar.names import RuleId
from almostjson.options import Options
from almostjson.result import Result, cause_of, recorded_edits
from almostjson.retry import finding_in
from almostjson.rules import TRUNCATING, Risk
from almostjson.text.edits import Edit

NON_FINITE = (RuleId.NON_FINITE, RuleId.PYTHON_NON_FINITE)


Outcome = Result | RepairError


class Judge(Protocol):
    """What is needed of `validation.Schema`, which is imported only when there is a schema."""

    def read(self, read: Callable[[Options], Result], options: Options) -> Result: ...
    def read_all(
        self, read: Callable[[Options], Iterable[Outcome]], options: Options
    ) -> Iterable[Outcome]: ...
    def validated(self, result: Result, max_risk: Risk) -> Result: ...


def accepted(result: Result, schema: Judge | None, max_risk: Risk) -> Result:
    """The result as the schema wants it. Coercions count towards `max_risk`. Raises RepairError."""
    return schema.validated(result, max_risk) if schema else check_risk(result, max_risk)


def answer(
    read: Callable[[Options], Result], options: Options, schema: Judge | None, max_risk: Risk
) -> Result:
    """What `read` gives, accepted. With `coerce`, a text that is refused may be read again."""
    return accepted(schema.read(read, options) if schema else read(options), schema, max_risk)


def answers(
    read: Callable[[Options], Iterable[Outcome]], options: Options, schema: Judge | None, max_risk: Risk
) -> Iterator[Outcome]:
    """The same for each of several values. An error stands for each one that fails."""
    for outcome in schema.read_all(read, options) if schema else read(options):
        try:
            yield accepted(outcome, schema, max_risk) if isinstance(outcome, Result) else outcome
        except RepairError as error:
            yield error


def text_with_constants(result: Result, max_risk: Risk) -> str:
    """For json's `parse_constant`: with NaN and Infinity in place of null. They are then no loss."""
    edits = [_as_constant(edit, result.source) for edit in recorded_edits(result)]
    kept = Result(result.value, result.source, result.span, edits)
    return check_risk(kept, max_risk).text


def _as_constant(edit: Edit, source: str) -> Edit:
    if edit.rule.id not in NON_FINITE or edit.replacement != "null":
        return edit
    written = source[edit.start : edit.end].casefold()
    number = math.nan if "nan" in written else -math.inf if "-" in written else math.inf
    return edit._replace(replacement=json.dumps(number), rule=edit.rule._replace(risk=Risk.SAFE))


def check_risk(result: Result, max_risk: Risk) -> Result:
    if max_risk is not Risk.LOSSY and result.risk is not Risk.SAFE and result.risk > max_risk:
        raise too_risky(result, max_risk)
    return result


def too_risky(result: Result, max_risk: Risk) -> RepairError:
    above = [rewrite for rewrite in result.rewrites if rewrite.risk > max_risk]
    rewrite = next((rewrite for rewrite in above if rewrite.rule in TRUNCATING), above[0])
    cause = finding_in(cause_of(rewrite))
    hint = (
        f'{rewrite.rule} is {rewrite.risk}; allow it with max_risk="{result.risk}" (--max-risk {result.risk})'
    )
    return RepairError(cause, result.source, rewrite.start, code="risk", hint=hint, rule=rewrite.rule)
