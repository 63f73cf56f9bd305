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
import zlib
from functools import cache

TAG = f"{sys.implementation.cache_tag}-{sys.byteorder}"
FILE = os.path.join(os.path.dirname(__file__), f"regexes.{TAG}.bin")
END = b"end of the expressions"  # a file that was cut short lacks it

# The engine's flags, its code as unsigned integers, the number of groups, and the named ones.
Program = tuple[int, bytes, int, dict[str, int]]


def key_of(regex: str) -> int:
    return zlib.crc32(regex.encode(errors="surrogatepass"))


@cache
def _stored() -> tuple[dict[int, int], memoryview]:
    """The file begins with each entry's distance from its end, so only those in use are decoded."""
    try:
        with open(FILE, "rb") as file:
            data = file.read()
        engine, distances = marshal.loads(data)
    except (OSError, EOFError, ValueError):
        return {}, memoryview(b"")
    return distances if engine == _sre.MAGIC and data.endswith(END) else {}, memoryview(data)


def compiled(regex: str) -> re.Pattern[str]:
    """As `re.compile`. Keep the result, since it is made anew each time."""
    distances, data = _stored()
    if distance := distances.get(key_of(regex)):
        stored, program = marshal.loads(data[-distance:])
        if stored == regex:
            return loaded(regex, program)
    return re.compile(regex)


def loaded(regex: str, program: Program) -> re.Pattern[str]:
    flags, code, groups, numbers = program
    names = dict(zip(numbers.values(), numbers, strict=True))
    by_number = tuple(map(names.get, range(groups + 1)))
    words = memoryview(code).cast("I").tolist()
    pattern: re.Pattern[str] = _sre.compile(regex, flags, words, groups, numbers, by_number)
    return pattern
