"""Whether our reading of short damaged texts costs the least. Usage: optimality.py [COUNT [SEED]]"""

import json
import random
import sys
from collections import Counter
from math import inf

from almostjson import Dialect, Limits
from almostjson.limits import Budget
from almostjson.parser.reader import reader_for
from tests.support.oracle import Oracle

SCALARS = [1, 25, -0.5, True, None, "a", "b c", "x, y", 'say "hi"', "it's", "k: v", "{z}"]
INSERTS = [*"{}[]()\"',: \n“”，\\", "/*c*/", "#c\n", "word", "None"]
LONGEST = 30
PLAUSIBLE = 22  # the search drops a reading that falls further behind, so it may miss a costlier one


def _value(rng, depth):
    if depth and (depth > 2 or rng.random() < 0.65):
        return rng.choice(SCALARS)
    items = [_value(rng, depth + 1) for _ in range(rng.randint(1, 3))]
    return items if rng.random() < 0.4 else dict(zip("abc", items, strict=False))


def _damaged(rng, text):
    marks = [at for at, character in enumerate(text) if not character.isalnum()] or [0]
    at, new = rng.choice(marks), rng.choice(INSERTS)
    before, after = text[:at], text[at + 1 :]
    return rng.choice(
        [before + after, before + after, before + new + after, before + new + text[at:], before]
    )


def texts(seed, count):
    """Short documents with one or two faults."""
    rng, made = random.Random(seed), {}
    while len(made) < count:
        value = _value(rng, 0)
        written = json.dumps(value, indent=rng.choice([None, None, 1]))
        text = rng.choice([written, written, written.replace('\\"', '"'), repr(value)])
        for _ in range(rng.randint(1, 2)):
            text = _damaged(rng, text)
        if 2 < len(text.strip()) <= LONGEST:
            made[text.strip()] = None
    return list(made)


def product_cost(text):
    """Of the whole text, whether or not the reading is then accepted. Infinite if it finds none."""
    reading = reader_for(Dialect("salvage")).read(
        text, 0, Budget(Limits(), len(text)), lambda _, pos: None if text[pos:].strip(" \t\r\n") else 0
    )
    return inf if reading.stuck else reading.cost


def verdict(ours, least):
    if ours == least:
        return "no reading" if least == inf else "same cost"
    if ours < least:
        return "cheaper than the grammar allows"
    missed = "found none" if ours == inf else "costlier"
    return f"{missed}, where the least cost is {'over' if least > PLAUSIBLE else 'at most'} {PLAUSIBLE}"


def main(count=2000, seed=0):
    oracle, tally = Oracle(), Counter()
    for text in texts(seed, count):
        ours, least = product_cost(text), oracle.cheapest(text)
        tally[verdict(ours, least.cost)] += 1
        if ours != least.cost:
            print(f"{text!r}: {ours} against {least.cost} for {' '.join(least.tokens)!r}", flush=True)
    print(*(f"{number:6} {name}" for name, number in tally.most_common()), sep="\n")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
