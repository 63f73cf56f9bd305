"""Repeats short random fragments, and reports any input that costs more than its length allows.

Usage: growth_fuzz.py [COUNT [SEED]]
"""

import random
import sys
from contextlib import suppress

import almostjson
from benchmarks.timing import MOST_GROWTH, TIMES, seconds

PIECES = [*'"""\'\n ,:{}[]()\\#a1', "//", "/*", "```", "<a>", "</a>", '"a"', '"a": ', "true", "“", "<think>"]
OPENINGS = ["", "", "{", "[", '{"a": "', '["', "['", "```json\n{", "x "]
SHORT = 12_500
NOTICEABLE, MOST_SECONDS = 1, 10  # on the long text


def read(function, text):
    with suppress(almostjson.RepairError):
        function(text)


def risk(text):
    return almostjson.repair(text).risk


def main(count=200, seed=0):
    rng, worst, failures = random.Random(seed), 0, 0
    for _ in range(count):
        opening, fragment = rng.choice(OPENINGS), "".join(rng.choices(PIECES, k=rng.randint(2, 7)))
        function = rng.choice([risk, almostjson.repair_all])
        short, long = (
            seconds(read, function, opening + fragment * (size // len(fragment)))
            for size in (SHORT, SHORT * TIMES)
        )
        worst = max(worst, long)
        if long > MOST_SECONDS or (long > NOTICEABLE and long > MOST_GROWTH * short):
            failures += 1
            print(
                f"{function.__name__}({opening!r} + {fragment!r} * n): {short:.2f} s, then {long:.2f} s",
                flush=True,
            )
    print(f"{failures} of {count} cost too much. The slowest 100 KB took {worst:.1f} s.")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
