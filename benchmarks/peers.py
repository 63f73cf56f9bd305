"""The repairers that are measured side by side. Each takes text and gives a value."""

import fast_json_repair
import json_repair
import jsonmend

import almostjson


def _value_with_risk_read(text):
    """`loads` must know the risk, so it is part of what is timed."""
    result = almostjson.repair(text)
    return result.risk and result.value


REPAIRERS = {
    "almostjson": _value_with_risk_read,
    "json_repair": lambda text: json_repair.loads(text),
    "jsonmend": lambda text: jsonmend.loads(text),
    "fast-json-repair": lambda text: fast_json_repair.loads(text),
}


def print_table(headings, rows):
    """As Markdown, ready for the docs."""
    print(f"| {' | '.join(headings)} |\n|---|{'--:|' * (len(headings) - 1)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()
