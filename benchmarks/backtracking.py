"""Looks for regular expressions that take more than linear time, among the terminals and in the source."""

import importlib
import itertools
import pkgutil
import re
import sys

import almostjson
from almostjson.compiler.composing import compose
from benchmarks.timing import seconds

OPENERS = [
    "",
    '"',
    "'",
    "“",
    "‘",
    "`",
    '"""',
    '\\"',
    '""',
    "/*",
    "(",
    "[",
    "{",
    "a",
    "1",
    ",",
    "C:",
    "\n",
    "r'",
    "<",
]
UNITS = [
    *" \n\\\"'“”`a1_.,:([{}]/*#-",
    "a ",
    "\\a",
    '\\"',
    "a'",
    '" ',
    ' "a"',
    "“a”",
    "`a`",
    "[a]",
    "(a)",
    ", ",
    "\n ",
    "1 ",
    "//\n",
    "<a>",
]
SHORT, LONG = 1000, 8000
NOTICEABLE = 0.02  # seconds on the long text


def patterns():
    for terminal in compose(()).terminals.values():
        if not terminal.name.startswith("_") or terminal.name.startswith("__ANON"):
            yield terminal.name, terminal.pattern
    for found in pkgutil.walk_packages(almostjson.__path__, "almostjson."):
        for name, value in vars(importlib.import_module(found.name)).items():
            if isinstance(value, re.Pattern) and isinstance(value.pattern, str):
                yield f"{found.name}.{name}", value


def slow_input(pattern):
    """An input on which eight times the text takes over twenty times as long."""
    for opener, unit, pos in itertools.product(OPENERS, UNITS, (0, 1)):
        for size in (18, 24):  # exponential growth shows here, before it can hang the run
            if seconds(pattern.match, opener + unit * size + "\0", pos) > NOTICEABLE / 2:
                return opener, unit
        short, long = (opener + unit * size + "\0" for size in (SHORT, LONG))
        if seconds(pattern.match, short, pos) > 5 * NOTICEABLE:
            return opener, unit
        if seconds(pattern.match, long, pos) > NOTICEABLE and min(
            seconds(pattern.match, long, pos) for _ in range(2)
        ) > 20 * seconds(pattern.match, short, pos):
            return opener, unit
    return None


if __name__ == "__main__":
    checked = dict(patterns())
    slow = 0
    for name, pattern in checked.items():
        if found := slow_input(pattern):
            slow += 1
            print(f"{name} backtracks on {found[0]!r} followed by many {found[1]!r}", flush=True)
    print(f"{len(checked)} expressions checked, {slow} backtrack")
    sys.exit(bool(slow))
