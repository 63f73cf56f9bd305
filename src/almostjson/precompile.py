"""Compiles the built-in regular expressions for this interpreter, as `text/regexes.py` reads them.

The build runs it, with the folder to write to. With no argument it renews the installed package's.
"""

from __future__ import annotations

import _sre  # type: ignore[import-not-found]
import ast
import gc
import inspect
import marshal
import os
import re
import sys
import warnings
from array import array
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import almostjson
from almostjson.compiler.loader import grammar_of
from almostjson.compiler.tables import FAMILIES
from almostjson.dialect import BUILT_IN
from almostjson.grammar.examples import examples_of
from almostjson.grammar.modules import modules_in
from almostjson.reply.patterns import patterns_of
from almostjson.text.partial import sre, sre_compiler
from almostjson.text.regexes import END, FILE, Program, key_of, loaded

_PACKAGES = ("almostjson.grammar.guards.", "almostjson.parser.", "almostjson.reply.")
_SETTINGS = (
    "%s",
    'Here is `it`, as in f(x=[1]):\n\n```json\n%s\n```\n<think>Or "a": [2]?</think>',
    'Not “[1]”, \'[2]\' or """[3]""", but: %s',
    repr([{"a": True, "b": None}] * 5) + " %s",
)


def _constants() -> Iterator[str]:
    """The expressions that are written in the modules in use, among other strings."""
    for module in [module for name, module in sys.modules.items() if name.startswith(_PACKAGES)]:
        named = (value for name, value in vars(module).items() if name.isupper())
        yield from (each for each in named if isinstance(each, str))
        nodes = ast.walk(ast.parse(inspect.getsource(module)))
        literals = (node.value for node in nodes if isinstance(node, ast.Constant))
        yield from (each for each in literals if isinstance(each, str) and "(?#" in each)


def _expressions() -> set[str]:
    """Those of the grammar and the source, and those that reading the grammar's examples puts together."""
    dialect = BUILT_IN["llm"]
    grammar, patterns = grammar_of(dialect), patterns_of(dialect)
    for module in (*grammar.modules, *modules_in(FAMILIES)):
        read = almostjson.tool_calls if module.is_call_family else almostjson.repair
        for example in examples_of(module):
            for setting in _SETTINGS:
                with suppress(almostjson.RepairError):
                    repr(read(setting % example.text))  # which reads the risk
    written = [terminal.regex for terminal in grammar.terminals.values()]
    for constant in _constants():
        with suppress(re.error, KeyError):  # it is part of an expression, or none at all
            written += [patterns[constant].pattern, grammar.syntax.pattern(constant).pattern]
    in_use = (each.pattern for each in gc.get_objects() if isinstance(each, re.Pattern))
    return {*written, *(each for each in in_use if isinstance(each, str))}


def program_of(regex: str) -> Program:
    tree = sre.parse(regex)
    code = array("I", sre_compiler._code(tree, 0))
    return int(tree.state.flags), code.tobytes(), tree.state.groups - 1, tree.state.groupdict


def main() -> None:
    warnings.simplefilter("ignore")  # about strings that are no expression
    entries, distances, distance = [END], {}, len(END)
    for regex in sorted(_expressions()):
        with suppress(re.error):
            program = program_of(regex)
            if loaded(regex, program) == re.compile(regex):  # patterns are compared by their code
                entries.append(marshal.dumps((regex, program)))
                distance = distances[key_of(regex)] = distance + len(entries[-1])
    entries.append(marshal.dumps((_sre.MAGIC, distances)))
    folder = sys.argv[1] if sys.argv[1:] else os.path.dirname(FILE)
    Path(folder, os.path.basename(FILE)).write_bytes(b"".join(reversed(entries)))


if __name__ == "__main__":
    main()
