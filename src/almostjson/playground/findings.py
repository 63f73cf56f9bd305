"""Results and errors as the page lists them. Offsets count code points, as everywhere in Python."""

from __future__ import annotations

import re
from collections import Counter
from typing import Any

from almostjson.errors import RepairError, SchemaError
from almostjson.result import Result
from almostjson.retry import clip
from almostjson.rules import Stage, worst
from almostjson.text.positions import format_path

_LONGEST_REPLACEMENT = 60
# The library's hints name arguments and flags. Each of these gives way to what the page has instead.
_HINTS = {
    r"the salvage dialect": "choose the dialect salvage, which reads this as a best effort",
    r"tool_calls": "choose to read the input as tool calls",
    r"Limits\(|set_int_max": "the page keeps the default limits, so try a smaller part of the text",
    r"pass a schema": "mend the text here, or write a schema that only one of the readings fits",
    r"coerce": "tick Coerce, above the schema",
    r"prefer": "tick Last value, above the schema",
    r"\w=|--\w|\w\(\)|repair_all": None,
}


def changes_in(results: list[Result]) -> dict[str, Any]:
    """All of them, for the page to search. As they may be many, each is a row that points to its rule."""
    rewrites = [rewrite for result in results for rewrite in result.rewrites]
    rules: dict[tuple[str, str, str], int] = {}
    rows = [
        (
            rules.setdefault((each.rule, each.risk.value, each.message), len(rules)),
            *(each.start, each.end, each.line, each.column),
            *(format_path(each.path), clip(each.replacement, _LONGEST_REPLACEMENT)),
        )
        for each in rewrites
    ]
    return {
        "stage": max((result.stage for result in results), key=list(Stage).index, default=Stage.RAW),
        "risk": worst(result.risk for result in results),
        "truncated": any(result.truncated for result in results),
        "counts": Counter(rewrite.risk.value for rewrite in rewrites),
        "rules": list(rules),
        "rewrites": rows,
    }


def described(error: RepairError) -> dict[str, Any]:
    hint = next((ours for said, ours in _HINTS.items() if re.search(said, error.hint or "")), error.hint)
    return {**RepairError.to_dict(error), "hint": hint}


def problems_in(error: RepairError) -> list[dict[str, Any]]:
    if not isinstance(error, SchemaError) or not error.problems:
        return [described(error)]
    return [
        {**problem._asdict(), "code": "schema", "message": f"{format_path(problem.path)}: {problem.message}"}
        for problem in error.problems
    ]
