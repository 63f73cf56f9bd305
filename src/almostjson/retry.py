"""Short messages to send back to a model whose reply could not be used as it was."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import TYPE_CHECKING

from almostjson.rules import TRUNCATING
from almostjson.text.positions import format_path

if TYPE_CHECKING:
    from almostjson.errors import RepairError, SchemaError
    from almostjson.result import Rewrite

_MOST_CAUSES = 12
_LONGEST_LIST = 810
_LONGEST_CAUSE = 200
_CONTEXT = 30
_THE_TEXT_WAS = "the text was "
_REPAIR = re.compile(
    r" (?:became|(?:is|was|were) (?:read|kept|dropped|replaced|joined|left out|taken|decoded))\b"
)
ASK = "Reply again with one complete, valid JSON value and nothing else."


def clip(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def cut_off_cause(rewrite: Rewrite) -> str:
    return (
        f"cut off inside {clip(format_path(rewrite.path), 120)}" if rewrite.path else "cut off before its end"
    )


def finding_in(message: str) -> str:
    """A rule's message without the repair, for a refusal: of "a tuple became an array", "found a tuple"."""
    fault = message.partition(", so ")[0]
    repair = _REPAIR.search(fault)
    return f"found {fault[: repair.start()]}" if repair else fault


def cause_of(rewrite: Rewrite) -> str:
    return _THE_TEXT_WAS + cut_off_cause(rewrite) if rewrite.rule in TRUNCATING else rewrite.message


def for_error(error: RepairError) -> str:
    if error.code in ("empty", "no-json"):
        return f"Your reply contained no JSON. {error.request}"
    if error.rule in TRUNCATING and error.code == "risk":
        return (
            f"Your reply was {clip(error.msg.removeprefix(_THE_TEXT_WAS), _LONGEST_CAUSE)}. {error.request}"
        )
    near = " ".join(error.doc[max(0, error.pos - _CONTEXT) : error.pos + _CONTEXT].split())
    place = f"line {error.lineno}, column {error.colno}, near `{near}`"
    return f"Your reply could not be used: {clip(error.msg, 2 * _LONGEST_CAUSE)} ({place}). {error.request}"


def for_problems(error: SchemaError) -> str:
    problems, result = error.problems, error.result
    causes = [f"{format_path(problem.path)} (line {problem.line}): {problem.message}" for problem in problems]
    cuts = (
        [each for each in result.rewrites if each.rule in TRUNCATING] if result and result.truncated else []
    )
    cut = f"was {cut_off_cause(cuts[0])}, and " if cuts else ""
    return _listed(f"Your reply {cut}does not fit the schema", causes, error.request)


def for_rewrites(rewrites: Sequence[Rewrite]) -> str:
    if not rewrites:
        return ""
    firsts: dict[str, Rewrite] = {}
    for rewrite in rewrites:
        if rewrite.rule in TRUNCATING:
            return f"Your reply was {cut_off_cause(rewrite)}. {ASK}"
        firsts.setdefault(rewrite.rule, rewrite)
    causes = [
        f"line {rewrite.line}, column {rewrite.column}, at {format_path(rewrite.path)}: {rewrite.message}"
        for rewrite in sorted(firsts.values(), key=lambda rewrite: rewrite.risk, reverse=True)
    ]
    return _listed("Your reply was not strict JSON", causes)


def _listed(heading: str, causes: list[str], request: str = ASK) -> str:
    lines = [f"- {clip(cause, _LONGEST_CAUSE)}" for cause in causes[:_MOST_CAUSES]]
    shown = bisect_right(list(accumulate(map(len, lines))), _LONGEST_LIST)
    more = [f"- and {len(causes) - shown} more"] if len(causes) > shown else []
    return "\n".join([f"{heading}:", *lines[:shown], *more, request])
