"""Changes, errors and the parts of a reply, as the page marks them. Offsets count code points."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import Counter
from itertools import pairwise
from typing import Any

from almostjson.errors import RepairError, SchemaError
from almostjson.reply.quotations import Quotation
from almostjson.reply.segmenter import Role, Segment
from almostjson.result import Result
from almostjson.retry import clip
from almostjson.rules import Stage, worst
from almostjson.text.positions import format_path

_LONGEST_REPLACEMENT = 60
_KINDS = {Role.REASONING: "reasoning", Role.PROSE: "content", Role.CALL: "call"}
# The library's hints name arguments and flags. Each of these gives way to what the page has instead.
_HINTS = {
    r"the salvage dialect": "choose the dialect salvage, which reads this as a best effort",
    r"tool_calls": "read the input as a whole reply",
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


def parts_of(segments: list[Segment], quotations: list[Quotation]) -> list[dict[str, Any]]:
    """They cover the reply in order, with each quotation cut out of the text that it stands in."""
    starts, quoted = [each.start for each in segments], [each.start for each in quotations]
    cuts = sorted({*starts, *quoted, *(each.end for each in segments), *(each.end for each in quotations)})
    parts = []
    for start, end in pairwise(cuts):
        role, at = segments[bisect_right(starts, start) - 1].role, bisect_right(quoted, start)
        is_quoted = role is not Role.CALL and at and start < quotations[at - 1].end
        parts.append(
            {"kind": "quotation" if is_quoted else _KINDS.get(role, "marker"), "start": start, "end": end}
        )
    return parts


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
