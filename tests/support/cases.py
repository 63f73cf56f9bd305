"""Labelled cases, and how an outcome is judged against one."""

import json
import os
from pathlib import Path

import almostjson

DIRECTORY = Path(
    os.environ.get("ALMOSTJSON_CASES") or Path(__file__).resolve().parents[3] / "shared" / "cases"
)
VERDICTS = RIGHT, REFUSED, FLAGGED, SILENT = "right", "refused", "wrong but flagged", "silently wrong"
RISKS = list(almostjson.Risk)
NO_VALUE = object()
WILD = ("wild", "wild-nested", "wild-recent")  # the sets of real replies


def read(name):
    with open(DIRECTORY / f"{name}.jsonl", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def same(one, other):
    """Numbers compare by value, but true is not 1."""
    if isinstance(one, dict):
        return (
            isinstance(other, dict)
            and one.keys() == other.keys()
            and all(same(one[k], other[k]) for k in one)
        )
    if isinstance(one, list):
        return isinstance(other, list) and len(one) == len(other) and all(map(same, one, other))
    return isinstance(one, bool) == isinstance(other, bool) and one == other


def ours(text, **options):
    """The value or NO_VALUE, and its risk."""
    try:
        result = almostjson.repair(text, **options)
    except almostjson.RepairError:
        return NO_VALUE, "safe"
    return result.value, result.risk


def verdict(case, value, risk):
    if value is NO_VALUE:
        return REFUSED if case["expect"] == "value" else RIGHT
    if case["expect"] == "flag" and RISKS.index(risk) >= RISKS.index(case["least_risk"]):
        return RIGHT
    rights = [case["value"], *case.get("also", ())] if "value" in case and case["expect"] != "refuse" else []
    if any(same(value, right) for right in rights):
        return RIGHT
    return SILENT if risk == "safe" else FLAGGED
