"""Tool calls in each format: how many known ones come back, and how fast. Usage: calls.py [SECTION...]"""

import ast
import json
import sys
from collections import Counter, defaultdict
from functools import partial

from almostjson import RepairError, repair, tool_calls
from benchmarks import timing
from benchmarks.timing import TIMES, least_seconds
from tests.support import cases
from tests.support.call_formats import (
    FORMATS,
    Known,
    known_calls,
    material,
    python,
    record,
    schema_of,
    tools_of,
)

COUNT = 500
ROUNDS = 9
SMALL = Known("tide_times", {"port": "Oban", "days": 2, "units": "metric", "stations": ["north", "pier"]})
LARGE = Known("write_file", {"path": "src/app.py", "content": "\n".join(material()[:60]), "append": False})


def verdict(text, calls):
    try:
        found = tool_calls(text, tools_of(calls))
    except RepairError:
        return cases.REFUSED
    if cases.same([call.result.value for call in found], [record(call) for call in calls]):
        return cases.RIGHT
    return cases.SILENT if all(call.result.risk == "safe" for call in found) else cases.FLAGGED


def print_table(headings, rows):
    for row in (headings, ["---", *["--:"] * (len(headings) - 1)], *rows):
        print("|", " | ".join(map(str, row)), "|")
    print()


def accuracy():
    known = list(known_calls(COUNT, seed=1))
    rows = []
    for name, write in FORMATS.items():
        counts = Counter(verdict(before + write(calls), calls) for calls, before in known)
        rows.append(
            [name, f"{counts[cases.RIGHT] / COUNT:.1%}", *(counts[each] for each in cases.VERDICTS[1:])]
        )
    print_table(["format", *cases.VERDICTS], rows)


def speed():
    """Each format's time over that of `repair` on the arguments' repr, with the same schema or none."""
    columns = [ratios(call, checks) for call in (SMALL, LARGE) for checks in (True, False)]
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    print_table(["format", "small call", "no tools", "a file", "no tools"], rows)


def ratios(call, checks):
    tools, schema = (tools_of([call]), schema_of(call.arguments)) if checks else (None, None)
    baseline = partial(repair, repr(call.arguments), schema=schema)
    # Only a tool of that name makes this one a call.
    formats = {name: write for name, write in FORMATS.items() if checks or name != "JSON, by name"}
    readers = {name: partial(tool_calls, write([call]), tools) for name, write in formats.items()}
    readers["`json.loads`"] = partial(json.loads, json.dumps(record(call)))
    readers["`ast.parse`"] = partial(ast.parse, python(call))
    times = {name: least_seconds(read, baseline, rounds=ROUNDS, repeats=20) for name, read in readers.items()}
    column = {name: f"{own / base:.2f}" for name, (own, base) in times.items()}
    return defaultdict(str, {**column, "`repair`, µs": round(1e6 * min(base for _, base in times.values()))})


def growth():
    """The time for a reply eight times as long, over eight times that for the short one. Linear is 1."""
    replies = {name: lambda size, write=write: write([SMALL] * size) for name, write in FORMATS.items()}
    replies["prose"] = lambda size: "Tides (at Oban) turn [roughly] twice a day, {more} or less.\n" * size
    replies["code"] = lambda size: "Try:\n```python\n" + "plot(x, y + 1, label=name)\n" * size
    replies["broken calls"] = lambda size: (
        '<tool_call>{"name": "a", "arguments": {"b": ?}}</tool_call>\n' * size
    )
    replies["openers"] = lambda size: "<think><function=a><parameter=b>" * 10 * size
    rows = []
    for name, reply in replies.items():
        _, grown = timing.growth(partial(tool_calls, return_errors=True), reply(50), reply(50 * TIMES))
        rows.append([name, f"{grown / TIMES:.2f}"])
    print_table(["reply", "growth"], rows)


if __name__ == "__main__":
    sections = {section.__name__: section for section in (accuracy, speed, growth)}
    for name in sys.argv[1:] or sections:
        sections[name]()
