"""Regular expressions that were compiled when the package was built, as pip does for Python's bytecode.

`re` compiles in Python, which takes longer than most repairs. A stored program is found by its whole
expression and by the interpreter that made it, so a missing or stale file only slows the first use.
"""

from __future__ import annotations

import _sre  # type: ignore[import-not-found]
import marshal
import os
import re
import sys
from functools import cache

TAG = f"{sys.implementation.cache_tag}-{sys.byteorder}"
FILE = os.path.join(os.path.dirname(__file__), f"regexes.{TAG}.bin")

# The engine's flags, its code as unsigned integers, the number of groups, and the named ones.
Program = tuple[int, bytes, int, dict[str, int]]


@cache
def _programs() -> dict[str, Program]:
    programs: dict[str, Program]
    try:
        with open(FILE, "rb") as file:
            engine, programs = marshal.loads(file.read())
    except (OSError, EOFError, ValueError):
        return {}
    return programs if engine == _sre.MAGIC else {}


def compiled(regex: str) -> re.Pattern[str]:
    """As `re.compile`. Keep the result, since it is made anew each time."""
    program = _programs().get(regex)
    return loaded(regex, program) if program else re.compile(regex)


def loaded(regex: str, program: Program) -> re.Pattern[str]:
    flags, code, groups, numbers = program
    names = dict(zip(numbers.values(), numbers, strict=True))
    by_number = tuple(map(names.get, range(groups + 1)))
    words = memoryview(code).cast("I").tolist()
    pattern: re.Pattern[str] = _sre.compile(regex, flags, words, groups, numbers, by_number)
    return pattern
