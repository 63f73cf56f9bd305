"""Time and memory, as ratios to the peers in one run. Usage: speed.py [SECTION...]"""

import compileall
import json
import multiprocessing
import statistics
import sys
import time
import tracemalloc
from contextlib import suppress
from pathlib import Path

import almostjson
from benchmarks.peers import REPAIRERS, print_table
from tests.support import cases
from tests.support.workloads import COMMON_DAMAGE, WORKLOADS, records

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


def first_pass(peer, name):
    """The time of each real reply, in a process that has read nothing before."""
    times = []
    for case in cases.read(name):
        start = time.perf_counter()
        with suppress(Exception):
            REPAIRERS[peer](case["input"])
        times.append(time.perf_counter() - start)
    return times


def wild():
    # As pip does, but for editable installs.
    compileall.compile_dir(Path(almostjson.__file__).parent, quiet=1)
    rows = []
    for name in ("wild", "wild-nested"):
        with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
            rounds = [
                {peer: pool.apply(first_pass, (peer, name)) for peer in REPAIRERS} for _ in range(ROUNDS)
            ]
        for label, measure in (("total", sum), ("median row", statistics.median), ("slowest row", max)):
            best = {peer: min(measure(times[peer]) for times in rounds) for peer in REPAIRERS}
            ours = best["almostjson"]
            rows.append(
                [f"`{name}`, {label}", f"{ours * 1e3:.2f}", *(f"{ours / best[peer]:.2f}" for peer in PEERS)]
            )
    print_table(["real replies", "ms", *PEERS], rows)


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


SECTIONS = {"documents": documents, "wild": wild, "growth": growth}

if __name__ == "__main__":
    for section in sys.argv[1:] or SECTIONS:
        SECTIONS[section]()
