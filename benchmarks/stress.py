"""Hostile and long inputs. Usage: stress.py [NAME...]

Each hostile one runs in its own process and must end within 5 s and 1 GB. Each long one must be read right,
and 8 times as much of it may cost 12 times the CPU.
"""

import json
import multiprocessing
import resource
import sys

import almostjson
from benchmarks.peers import print_table
from benchmarks.timing import MOST_GROWTH, TIMES, growth, seconds

MB = 1_000_000
SECONDS, MEGABYTES = 5, 1000
ANSWER = {"answer": 42}
MAY_REFUSE, MUST_SUCCEED = False, True

# name: (text, the true value if there is one, whether a refusal is a failure)
INPUTS = {
    "100,000 open brackets": lambda: ("[" * 100_000, None, MAY_REFUSE),
    "100,000 open objects": lambda: ('{"a":' * 100_000, None, MAY_REFUSE),
    "1 MB of unescaped quotes": lambda: ('{"a": "' + '"' * MB + '"}', {"a": '"' * MB}, MAY_REFUSE),
    "1 MB of quoted words": lambda: (
        '{"a": "' + 'x "y" ' * (MB // 6) + '"}',
        {"a": 'x "y" ' * (MB // 6)},
        MAY_REFUSE,
    ),
    "a 1 MB unclosed string": lambda: (
        '{"a": "' + "word " * (MB // 5),
        {"a": "word " * (MB // 5)},
        MUST_SUCCEED,
    ),
    "100,000 commas": lambda: ("[1" + "," * 100_000 + "2]", [1, 2], MUST_SUCCEED),
    "1 MB of backslashes": lambda: (
        '{"a": "' + "\\" * MB + '\\d"}',
        {"a": "\\" * MB + "\\d"},  # one who doubles backslashes would not leave an odd run
        MUST_SUCCEED,
    ),
    "1 MB of bare backslashes": lambda: ("[" + "\\" * MB, None, MAY_REFUSE),
    "1 MB of prose full of braces": lambda: (
        "use {x} or { y [z " * (MB // 18) + '\n{"answer": 42}',
        ANSWER,
        MUST_SUCCEED,
    ),
    "1 MB of prose full of code": lambda: (
        "if x {a: b} f[1 2] " * (MB // 19) + '\n{"answer": 42}',
        ANSWER,
        MUST_SUCCEED,
    ),
    "1 MB of fences": lambda: (
        "```\ntext\n```\n" * (MB // 13) + '```json\n{"answer": 42}\n```',
        ANSWER,
        MUST_SUCCEED,
    ),
    "1 MB of reasoning tags": lambda: ("a <think> " * (MB // 10) + '\n{"answer": 42}', ANSWER, MAY_REFUSE),
    "a string that ends in 8,000 braces": lambda: ('[{"a": "b' + "}" * 8000, None, MAY_REFUSE),
    "1 MB of spaces": lambda: ('{"a": 1' + " " * MB + '"b": 2,}', {"a": 1, "b": 2}, MAY_REFUSE),
    "20,000 lines with no commas": lambda: (
        "{\n" + "".join(f'"k{n}": {n}\n' for n in range(20_000)) + "}",
        {f"k{n}": n for n in range(20_000)},
        MUST_SUCCEED,
    ),
    "2,000 records with an inner quote each": lambda: (
        json.dumps(
            value := [{"n": n, "say": f'the "big {n}" one', "w": f'{n}" wide'} for n in range(2000)]
        ).replace('\\"', '"'),
        value,
        MUST_SUCCEED,
    ),
    "a repetition loop in a string": lambda: ('{"a": "' + 'say "no", ' * (MB // 10), None, MAY_REFUSE),
    "a repetition loop of members": lambda: ("{" + '"a": "b", ' * (MB // 10), {"a": "b"}, MUST_SUCCEED),
    "a repetition loop of restarts": lambda: ('```json\n{"a": "so\n' * (MB // 20), None, MAY_REFUSE),
    "100 KB of quotes, comments and tags": lambda: ('"\n//<a>:["' * 10_000, None, MAY_REFUSE),
    "100 KB of quotes and brackets": lambda: ("[,\"'" * 25_000, None, MAY_REFUSE),
    "a 10 MB string of escapes": lambda: (
        '{"a": "' + "\\n" * 5 * MB + '",}',
        {"a": "\n" * 5 * MB},
        MUST_SUCCEED,
    ),
    "a 5,000-digit integer": lambda: ("[" + "9" * 5000 + ",]", None, MAY_REFUSE),
    "lone surrogates and NUL": lambda: (
        '{"a": "' + "\ud800\0" * 100_000 + '",}',
        {"a": "\ud800\0" * 100_000},
        MUST_SUCCEED,
    ),
}


def _array(record, count):
    return "[" + ", ".join([record] * count) + "]"


def _values(record, value):
    return lambda count: almostjson.repair(_array(record, count)).value == [value] * count


def _lines(count):
    results = almostjson.repair_all('{"say": "the "big" one"}\n' * count)
    return [len(result.rewrites) for result in results] == [2] * count


def _locations(count):
    result = almostjson.repair(_array("{'id': 1}", count))
    return all(result.source[slice(*result.locate((at,)))] == "{'id': 1}" for at in range(count))


# name: (how many, a function that reads that many and says whether it was right)
LONG = {
    "records that lack a `]`": (
        2000,
        _values('{"id": 1, "tags": ["a", "b", "say": "x"}', {"id": 1, "tags": ["a", "b"], "say": "x"}),
    ),
    "records that lack a colon": (12_000, _values('{"id" 1, "name": "x"}', {"id": 1, "name": "x"})),
    "records that lack a quote": (12_000, _values('{"name": "x y, "ok": true}', {"name": "x y", "ok": True})),
    "records with an inner quote": (12_000, _values('{"say": "the "big" one"}', {"say": 'the "big" one'})),
    "lines with an inner quote, by `repair_all`": (12_000, _lines),
    "items, each found by `locate`": (12_000, _locations),
}


def long_inputs(names):
    rows, failed = [], False
    for name in names:
        count, read = LONG[name]
        taken, grown = growth(read, count // TIMES, count)
        good = read(count) and grown <= MOST_GROWTH
        failed = failed or not good
        rows.append([f"{count:,} {name}", f"{taken:.2f}", f"{grown:.1f}{'' if good else ' **FAILED**'}"])
    print_table(["input", "seconds", "over an eighth as many"], rows)
    return failed


def outcome_of(name):
    """Whether it ended acceptably, how, in how many seconds, and in how many megabytes."""
    text, true_value, must_succeed = INPUTS[name]()
    verdict = []

    def read():
        try:
            result = almostjson.repair(text)
        except almostjson.RepairError as error:
            verdict.extend((not must_succeed, f"refused: {error.code}"))
            return
        good, count = (
            result.value == true_value if true_value is not None else result.risk != "safe",
            len(result.rewrites),
        )
        verdict.extend((good, f"{result.risk}, {count:,} rewrite{'s' * (count != 1)}"))

    taken = seconds(read)
    return *verdict, taken, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000


def hostile(names):
    print("| input | outcome | seconds | MB |\n|---|---|--:|--:|")
    failed = False
    for name in names:
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            try:
                good, outcome, taken, megabytes = pool.apply_async(outcome_of, (name,)).get(4 * SECONDS)
            except multiprocessing.TimeoutError:
                good, outcome, taken, megabytes = False, "stopped", 4 * SECONDS, 0
        good = good and taken <= SECONDS and megabytes <= MEGABYTES
        failed = failed or not good
        print(
            f"| {name} | {outcome}{'' if good else ' **FAILED**'} | {taken:.2f} | {megabytes:.0f} |",
            flush=True,
        )
    print()
    return failed


def main(wanted):
    return int(
        hostile([name for name in wanted if name not in LONG])
        | long_inputs([name for name in wanted if name in LONG])
    )


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or [*INPUTS, *LONG]))
