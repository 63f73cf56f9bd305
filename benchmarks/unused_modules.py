"""What a loaded grammar module costs on text that does not use it. Usage: unused_modules.py"""

from functools import partial
from importlib.resources import files

from almostjson import Dialect, repair
from benchmarks.peers import print_table
from benchmarks.timing import least_seconds
from tests.support.workloads import WORKLOADS, records

MODULES = ("ruby", "mongo", "lua", "php")
ROUNDS = 9


def read(texts, dialect):
    for text in texts:
        repair(text, dialect=dialect)


def main():
    folder = files("almostjson.grammars.examples")
    dialects = [Dialect(), *(Dialect().extend(folder / f"{name}.lark") for name in MODULES)]
    rows = []
    for name, workload in WORKLOADS.items():
        for label, size, count in (("1 KB", 1000, 50), ("100 KB", 100_000, 2)):
            texts, values = zip(*(workload(records(seed, size)) for seed in range(count)), strict=True)
            for dialect in dialects:
                assert tuple(repair(text, dialect=dialect).value for text in texts) == values, dialect
            plain, *extended = least_seconds(
                *(partial(read, texts, each) for each in dialects), rounds=ROUNDS
            )
            rows.append([f"{name}, {label}", *(f"{each / plain:.2f}" for each in extended)])
    print("The time with each example module over the time with none.\n")
    print_table(["workload", *MODULES], rows)


if __name__ == "__main__":
    main()
