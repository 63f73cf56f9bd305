"""The cost of streaming, and the memory that `stats` and `fix --jsonl` take on a long log."""

import json
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import json_repair

from almostjson import Stream
from benchmarks.peers import print_table
from benchmarks.timing import TIMES, growth, least_seconds
from tests.support.workloads import WORKLOADS, records

CHUNK = 16
TEXTS = {
    "records": lambda size: json.dumps(records(0, size)),
    "one string full of escapes": lambda size: json.dumps({"text": 'a "b"\n\\ é😀' * (size // 32)}),
}


def stream(text, reads):
    chunks = Stream()
    for at in range(0, len(text), CHUNK):
        chunks.feed(text[at : at + CHUNK])
        value = chunks.value if reads else None
    assert chunks.close().value == json.loads(text)
    assert not reads or value == json.loads(text)


def every_prefix(text):
    for end in range(CHUNK, len(text) + CHUNK, CHUNK):
        json_repair.loads(text[:end])


def streaming():
    rows = []
    for name, text_of in TEXTS.items():
        small, large = text_of(20_000), text_of(20_000 * TIMES)
        grown = (growth(partial(stream, reads=reads), small, large)[1] for reads in (False, True))
        ours, theirs = least_seconds(partial(stream, small, True), partial(every_prefix, small), rounds=1)
        rows.append([name, *(f"{each:.1f}" for each in grown), f"{theirs / ours:.0f}"])
    headings = ["160 KB over 20 KB, fed", "the same, read after each chunk", "times faster than json_repair"]
    print_table(["stream of", *headings], rows)


def peak_megabytes(*arguments):
    process = subprocess.Popen([sys.executable, "-m", "almostjson", *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return usage.ru_maxrss / 1000


def logs():
    kinds = [WORKLOADS[name] for name in ("valid", "one trailing comma", "Python repr")]
    commands = {
        "stats": ["stats"],
        "fix --jsonl": ["fix", "--jsonl"],
        "stats --jobs 2": ["stats", "--jobs", "2"],
    }
    peaks = {name: [] for name in commands}
    with tempfile.TemporaryDirectory() as directory:
        log = Path(directory, "log.jsonl")
        for lines in (10_000, 100_000):
            with log.open("w") as file:
                file.writelines(
                    json.dumps({"reply": kinds[n % 3](records(n, 200))[0]}) + "\n" for n in range(lines)
                )
            for name, command in commands.items():
                peaks[name].append(peak_megabytes(*command, "--field", "reply", log))
    rows = [[f"`{name}`", *(f"{peak:.1f}" for peak in each)] for name, each in peaks.items()]
    print_table(["peak MB of", "10,000 lines", "100,000 lines"], rows)


if __name__ == "__main__":
    logs()  # first, since a child's peak is never less than its parent's size
    streaming()
