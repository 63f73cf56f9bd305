"""Time and memory, as ratios to the peers in one run. Usage: speed.py [SECTION...]"""

import compileall
import json
import statistics
import subprocess
import sys
import time
import tracemalloc
from contextlib import suppress
from pathlib import Path

import almostjson
import cases
from peers import REPAIRERS, print_table
from workloads import COMMON_DAMAGE, WORKLOADS, records

PEERS = list(REPAIRERS)[1:]
ROUNDS = 7


def seconds(function, *arguments):
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


def best_times(texts, rounds=ROUNDS):
    """Each repairer's best mean time for a text. They take turns, so that a slow moment hits all alike."""
    best = dict.fromkeys(REPAIRERS, float("inf"))
    for _ in range(rounds):
        for name, repair in REPAIRERS.items():
            best[name] = min(best[name], seconds(list, map(repair, texts)) / len(texts))
    return best


def documents():
    print("Our time over each peer's; * marks a peer that gave a wrong value.\n")
    rows, against_jsonmend = [], []
    for name, workload in WORKLOADS.items():
        for label, size, count in (("1 KB", 1000, 200), ("100 KB", 100_000, 6)):
            texts, values = zip(*(workload(records(seed, size)) for seed in range(count)), strict=True)
            wrong = {peer for peer, repair in REPAIRERS.items() if tuple(map(repair, texts)) != values}
            assert "almostjson" not in wrong, name
            times = best_times(texts)
            ours = times["almostjson"]
            rows.append([f"{name}, {label}", f"{ours * 1e3:.3f}"])
            rows[-1] += [f"{ours / times[peer]:.2f}{'*' * (peer in wrong)}" for peer in PEERS]
            against_jsonmend += [ours / times["jsonmend"]] * (name in COMMON_DAMAGE)
    print_table(["workload", "ms", *PEERS], rows)
    mean = statistics.geometric_mean(against_jsonmend)
    print(f"Geometric mean against jsonmend on the four common faults: {mean:.2f}\n")


def wild():
    def attempt(repair, text):
        with suppress(Exception):
            repair(text)

    texts = [case["input"] for case in cases.read("wild")]
    first = {name: [seconds(attempt, repair, text) for text in texts] for name, repair in REPAIRERS.items()}
    times = {
        name: [min(seconds(attempt, repair, text) for _ in range(2)) for text in texts]
        for name, repair in REPAIRERS.items()
    }
    rows = [
        [label, f"{measure(source['almostjson']) * 1e3:.2f}"]
        + [f"{measure(source['almostjson']) / measure(source[peer]):.2f}" for peer in PEERS]
        for label, measure, source in (
            ("median row", statistics.median, times),
            ("total", sum, times),
            ("total, first pass", sum, first),
            ("slowest row, first pass", max, first),
        )
    ]
    print_table(["real replies", "ms", *PEERS], rows)


def start_up():
    compileall.compile_dir(
        Path(almostjson.__file__).parent, quiet=1
    )  # as pip does, but for editable installs
    programs = {
        "nothing, but imports Lark": "import lark",
        "valid": "import almostjson; almostjson.repair('[1]')",
        "fenced": "import almostjson; almostjson.repair('```json\\n[1]\\n```')",
        "a trailing comma": "import almostjson; almostjson.repair('{\"a\": [1,]}')",
        "a Python repr": "import almostjson; almostjson.repair(str({'a': [True]}))",
        "an inner quote": 'import almostjson; almostjson.repair(\'{"a": "x "y" z"}\')',
        "json_repair, a trailing comma": "import json_repair; json_repair.loads('{\"a\": [1,]}')",
    }
    rounds = [
        [seconds(subprocess.check_call, [sys.executable, "-c", code]) for code in programs.values()]
        for _ in range(3 * ROUNDS)
    ]
    best = [min(times) for times in zip(*rounds, strict=True)]
    rows = [
        [name, f"{took * 1e3:.0f}", f"{took / best[0]:.2f}"]
        for name, took in zip(programs, best, strict=True)
    ]
    print_table(["a process that repairs", "ms", "over `import lark`"], rows)


def peak_memory(function, text):
    tracemalloc.start()
    function(text)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def growth():
    repair, rows = REPAIRERS["almostjson"], []
    for name in ("one trailing comma", "one inner quote", "Python repr", "raw newlines with LaTeX"):
        times = []
        for size in (10**6, 10**7):
            text, value = WORKLOADS[name](records(0, size))
            assert repair(text) == value
            clean = json.dumps(value)
            del value
            times.append(min(seconds(repair, text) for _ in range(3)))
        memory = peak_memory(repair, text) / peak_memory(json.loads, clean)
        rows.append([name, f"{times[1]:.2f}", f"{times[1] / times[0]:.1f}", f"{memory:.1f}"])
    print_table(["10 MB of", "seconds", "over 1 MB", "peak memory over `json.loads`"], rows)


SECTIONS = {"documents": documents, "wild": wild, "start-up": start_up, "growth": growth}

if __name__ == "__main__":
    for section in sys.argv[1:] or SECTIONS:
        SECTIONS[section]()
