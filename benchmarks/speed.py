"""Time and memory, as ratios to the peers in one run. Usage: speed.py [SECTION...]"""

import compileall
import json
import multiprocessing
import statistics
import sys
from contextlib import suppress
from pathlib import Path

import almostjson
from benchmarks.peers import REPAIRERS, print_table
from benchmarks.timing import TIMES, growth, least_seconds, peak_bytes, seconds
from tests.support import cases
from tests.support.workloads import COMMON_DAMAGE, WORKLOADS, records

PEERS = list(REPAIRERS)[1:]
ROUNDS = 5


def best_times(texts):
    """Each repairer's least mean time for a text."""
    passes = (lambda repair=repair: list(map(repair, texts)) for repair in REPAIRERS.values())
    times = least_seconds(*passes, rounds=ROUNDS)
    return {name: each / len(texts) for name, each in zip(REPAIRERS, times, strict=True)}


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


def first_passes(peer, names):
    """The time of each real reply of each set, in a process that has read nothing before."""

    def read(text):
        with suppress(Exception):
            REPAIRERS[peer](text)

    return [[seconds(read, case["input"]) for case in cases.read(name)] for name in names]


def real_replies(names):
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        rounds = [
            {peer: pool.apply(first_passes, (peer, names)) for peer in REPAIRERS} for _ in range(ROUNDS)
        ]
    for at, name in enumerate(names):
        for label, measure in (("total", sum), ("median row", statistics.median), ("slowest row", max)):
            best = {peer: min(measure(times[peer][at]) for times in rounds) for peer in REPAIRERS}
            ours = best["almostjson"]
            yield [f"`{name}`, {label}", f"{ours * 1e3:.2f}", *(f"{ours / best[peer]:.2f}" for peer in PEERS)]


def wild():
    # As pip does, but for editable installs.
    compileall.compile_dir(Path(almostjson.__file__).parent, quiet=1)
    print_table(["one process for all, in this order", "ms", *PEERS], real_replies(cases.WILD))
    alone = (row for name in cases.WILD[1:] for row in real_replies([name]))
    print_table(["a new process for the set", "ms", *PEERS], alone)


def large_documents():
    repair, rows = REPAIRERS["almostjson"], []
    for name in ("one trailing comma", "one inner quote", "Python repr", "raw newlines with LaTeX"):
        (short, _), (text, value) = (WORKLOADS[name](records(0, size)) for size in (10**7 // TIMES, 10**7))
        assert repair(text) == value
        clean = json.dumps(value)
        del value
        taken, grown = growth(repair, short, text)
        memory = peak_bytes(repair, text) / peak_bytes(json.loads, clean)
        rows.append([name, f"{taken:.2f}", f"{grown:.1f}", f"{memory:.1f}"])
    print_table(["10 MB of", "seconds", "over an eighth as much", "peak memory over `json.loads`"], rows)


SECTIONS = {"documents": documents, "wild": wild, "growth": large_documents}

if __name__ == "__main__":
    for section in sys.argv[1:] or SECTIONS:
        SECTIONS[section]()
