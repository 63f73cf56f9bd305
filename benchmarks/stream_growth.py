"""Streams, items and positions: their cost on real replies, their growth and their memory.

A chunk may cost 15 times `json.loads` of an OpenAI chunk, 8 times the input 12 times the CPU, and a 10 MB
string 100 MB.
"""

import json
import sys
from collections import deque
from contextlib import suppress
from functools import partial

from almostjson import RepairError, Stream, iter_items, repair, repair_all
from benchmarks import reply_stream
from benchmarks.peers import print_table
from benchmarks.timing import MOST_GROWTH, TIMES, growth, peak_bytes, seconds
from tests.support import cases

CHUNK, MOST_MEGABYTES, MOST_PER_CHUNK = 8, 100, 15


def chunks(text, size=CHUNK):
    return (text[at : at + size] for at in range(0, len(text), size))


def rows(count, say='the "big" one'):
    """With the quotes left raw."""
    return [json.dumps({"n": n, "say": say, "tags": ["a", "b"]}).replace('\\"', '"') for n in range(count)]


def array(entries):
    return f"[{', '.join(entries)}]"


def viewed(text, size=CHUNK):
    stream = Stream()
    for chunk in chunks(text, size):
        stream.feed(chunk)
        value = stream.value
    return value, stream.close().rewrites


def items(text):
    return [item.rewrites for item in iter_items(chunks(text))]


def lines(text):
    return [item.rewrites for item in iter_items(chunks(text), None)]


def located(text):
    result = repair(text)
    return [result.locate((at, "say")) for at in range(len(result.value))]


def all_rewrites(text):
    return [result.rewrites for result in repair_all(text)]


def prose(count):
    return "As [2] shows, it's (mostly) so. " * count + '\n{"a": [1]}'


# name: (what is done, the text of a given count, the smaller count)
GROWTH = {
    "`value` every 8 characters: prose with `[2]` in it": (viewed, prose, 150),
    "the same: valid records": (viewed, lambda count: array(rows(count, "plain")), 200),
    "the same: records with inner quotes": (viewed, lambda count: array(rows(count)), 30),
    "the same: one string with raw line breaks": (
        viewed,
        lambda count: '["' + "a line\n" * count + '"]',
        1000,
    ),
    "`iter_items`: valid records": (items, lambda count: array(rows(count, "plain")), 200),
    "`iter_items`: records with inner quotes": (items, lambda count: array(rows(count)), 50),
    "`iter_items`: two long entries": (items, lambda count: array([array(rows(count, "plain"))] * 2), 100),
    "`iter_items`: behind prose": (items, lambda count: prose(count).replace('{"a": [1]}', "[{}, {}]"), 400),
    "`iter_items`: lines with inner quotes": (lines, lambda count: "\n".join(rows(count)), 50),
    "`locate` for every item": (located, lambda count: array(rows(count, "plain"))[:-1] + ",]", 3000),
    "each result's `rewrites` after `repair_all`": (all_rewrites, lambda count: "\n".join(rows(count)), 1500),
}
MEMORY = {
    "`repair`, then `rewrites`, `text` and `locate`": lambda text: (
        (result := repair(text)).rewrites,
        result.text,
        result.locate(["a", 0]),
    ),
    "`iter_items`, in chunks of 64 KB": lambda text: list(iter_items(chunks(text, 65_536), "a")),
    "`value` every 64 KB, then `close`": lambda text: viewed(text, 65_536),
}


def shown(pieces):
    stream = Stream()
    for chunk in pieces:
        stream.feed(chunk)
        value = stream.value
    return value


def given(path, pieces):
    with suppress(RepairError):
        deque(iter_items(pieces, path), 0)


def real_replies():
    """Whether a chunk costs too much. Replies and OpenAI chunks take turns, so both meet the same load."""
    works = shown, partial(given, ()), partial(given, None)
    table = []
    for work in works:
        work(['So: {a: "b "c" d"}'])  # the imports are no part of a chunk's cost
    for name in cases.WILD:
        replies = [list(chunks(case["input"], reply_stream.SIZE)) for case in cases.read(name)]
        unit, times = 0, []
        for pieces in replies:
            unit += seconds(deque, map(json.loads, [reply_stream.CHUNK] * len(pieces)), 0)
            times.append([seconds(work, pieces) for work in works])
        ratios = [sum(each) / unit for each in zip(*times, strict=True)]
        table.append([f"`{name}`", *(round(ratio, 1) for ratio in ratios), f"{max(map(max, times)):.2f}"])
    print_table(["replies", "`value`", "`iter_items`", "with `path=None`", "slowest reply, s"], table)
    return any(ratio > MOST_PER_CHUNK for row in table for ratio in row[1:-1])


def megabytes(work):
    """Beside the text itself."""
    text = '{"a": ["' + "abc\\n" * 2_000_000 + '"],}'
    return peak_bytes(work, text) / 1e6


def main(wanted):
    failed = wanted in "real replies" and real_replies()
    print(f"| work | characters | µs for each | {TIMES} times the input |\n|---|--:|--:|--:|")
    for name, (work, text_of, count) in GROWTH.items():
        if wanted in name:
            small, large = text_of(count), text_of(count * TIMES)
            after, grown = growth(work, small, large, rounds=2)
            grown *= TIMES * len(small) / len(large)
            failed |= grown > MOST_GROWTH
            print(f"| {name} | {len(large):,} | {after / len(large) * 1e6:.1f} | {grown:.1f} |", flush=True)
    print("\n| a 10 MB string of `\\n` escapes, and a trailing comma | peak MB |\n|---|--:|")
    for name, work in MEMORY.items():
        if wanted in name:
            peak = megabytes(work)
            failed |= peak > MOST_MEGABYTES
            print(f"| {name} | {peak:.0f} |", flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main("".join(sys.argv[1:])))
