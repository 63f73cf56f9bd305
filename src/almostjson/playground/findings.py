"""Results and errors as the page lists them. Offsets count code points, as everywhere in Python."""

from __future__ import annotations

import re
from collections import Counter
from heapq import nlargest
from typing import Any

from almostjson.errors import RepairError, SchemaError
from almostjson.result import Result
from almostjson.retry import clip
from almostjson.rules import Stage, worst
from almostjson.text.positions import format_path

MOST_FINDINGS = 2000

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
    """The riskiest changes, so that none of them is lost among many safe ones."""
    rewrites = [rewrite for result in results for rewrite in result.rewrites]
    listed = nlargest(MOST_FINDINGS, rewrites, key=lambda rewrite: rewrite.risk)
    return {
        "stage": max((result.stage for result in results), key=list(Stage).index, default=Stage.RAW),
        "risk": worst(result.risk for result in results),
        "truncated": any(result.truncated for result in results),
        "count": len(rewrites),
        "counts": Counter(rewrite.risk.value for rewrite in rewrites),
        "rewrites": [
            {**rewrite.to_dict(), "original": clip(rewrite.original, 60), "path": format_path(rewrite.path)}
            for rewrite in sorted(listed, key=lambda rewrite: rewrite.start)
        ],
    }


def described(error: RepairError) -> dict[str, Any]:
    hint = next((ours for said, ours in _HINTS.items() if re.search(said, error.hint or "")), error.hint)
    report = {**error.to_dict(), "hint": hint}
    if "problems" in report:
        report["problems"] = report["problems"][:MOST_FINDINGS]
    return report


def problems_in(error: RepairError) -> list[dict[str, Any]]:
    if not isinstance(error, SchemaError) or not error.problems:
        return [described(error)]
    return [
        {**problem._asdict(), "code": "schema", "message": f"{format_path(problem.path)}: {problem.message}"}
        for problem in error.problems[:MOST_FINDINGS]
    ]
