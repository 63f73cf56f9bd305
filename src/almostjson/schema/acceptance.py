"""The last step of every entry point: the schema's say, and the caller's `max_risk`."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from almostjson.errors import RepairError
from almostjson.options import Options
from almostjson.result import Result
from almostjson.retry import cause_of
from almostjson.rules import SEVERITY, TRUNCATING, Risk

if TYPE_CHECKING:
    from almostjson.schema.validation import Schema


def as_risk(risk: str | Risk) -> Risk:
    if risk not in SEVERITY:
        raise ValueError(f"unknown risk {risk!r}; choose from {', '.join(Risk)}")
    return Risk(risk)


def accepted(result: Result, schema: Schema | None, max_risk: Risk) -> Result:
    """The result as the schema wants it. Coercions count towards `max_risk`. Raises RepairError."""
    _check_risk(result, max_risk)
    return _check_risk(schema.validated(result), max_risk) if schema else result


def answer(
    read: Callable[[Options], Result], options: Options, schema: Schema | None, max_risk: Risk
) -> Result:
    """What `read` gives, accepted."""
    return accepted(read(options), schema, max_risk)


def _check_risk(result: Result, max_risk: Risk) -> Result:
    if max_risk is not Risk.LOSSY and SEVERITY[result.risk] > SEVERITY[max_risk]:
        raise too_risky(result, max_risk)
    return result


def too_risky(result: Result, max_risk: Risk) -> RepairError:
    above = [rewrite for rewrite in result.rewrites if SEVERITY[rewrite.risk] > SEVERITY[max_risk]]
    rewrite = next((rewrite for rewrite in above if rewrite.rule in TRUNCATING), above[0])
    cause = cause_of(rewrite)
    hint = (
        f'{rewrite.rule} is {rewrite.risk}; allow it with max_risk="{result.risk}" (--max-risk {result.risk})'
    )
    return RepairError(cause, result.source, rewrite.start, code="risk", hint=hint, rule=rewrite.rule)
