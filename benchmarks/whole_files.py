"""Source files from installed packages as one member's value, with their escaping left out."""

import json
import random
import sysconfig
from pathlib import Path

import pytest

from tests.support.hard_damage import DEVELOPMENT, RAW, left_raw

KINDS = ("raw newlines", "raw quotes", "nothing escaped")
_SIZES = range(1000, 40_000)


def sources(half, count, seed=0):
    """Python and JavaScript files, three to one. Each folder belongs to one half."""
    roots = {Path(sysconfig.get_path("stdlib")), Path(pytest.__file__).parent.parent}
    rng, texts = random.Random(seed), []
    for suffix, wanted in (("js", count // 4), ("py", count)):
        paths = sorted({path for root in roots for path in root.rglob(f"*.{suffix}")})
        paths = [path for path in paths if sum(path.parent.name.encode()) % 2 == half]
        for path in rng.sample(paths, len(paths)):
            if len(texts) < wanted and path.stat().st_size in _SIZES:
                texts.append((path.name, path.read_text(encoding="utf-8", errors="replace")))
    return texts


def cases(count, half=DEVELOPMENT, seed=0):
    for name, text in sources(half, count, seed):
        known = {"path": name, "content": text, "overwrite": True}
        for kind in KINDS:
            letters = RAW[kind] + "trfb" * (kind != "raw quotes")
            damaged = left_raw(json.dumps(known, ensure_ascii=False), letters)
            yield {"kind": kind, "input": damaged, "expect": "value", "value": known}
