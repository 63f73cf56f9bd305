"""Source files from installed packages as one member's value, with their escaping left out."""

import json
from itertools import islice

from tests.support import real_text
from tests.support.hard_damage import DEVELOPMENT, RAW, left_raw

KINDS = ("raw newlines", "raw quotes", "nothing escaped")
_SIZES = range(1000, 40_000)


def sources(half, count, seed=0):
    """Python and JavaScript files, three to one."""
    scripts = list(islice(real_text.files("*.js", half, _SIZES, seed), count // 4))
    return [*scripts, *islice(real_text.files("*.py", half, _SIZES, seed), count - len(scripts))]


def cases(count, half=DEVELOPMENT, seed=0):
    for name, text in sources(half, count, seed):
        known = {"path": name, "content": text, "overwrite": True}
        for kind in KINDS:
            letters = RAW[kind] + "trfb" * (kind != "raw quotes")
            damaged = left_raw(json.dumps(known, ensure_ascii=False), letters)
            yield {"kind": kind, "input": damaged, "expect": "value", "value": known}
