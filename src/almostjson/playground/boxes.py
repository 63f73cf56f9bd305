"""Reads the page's grammar, schema and tools, and says on which line of its box a mistake is."""

from __future__ import annotations

import json
import re
import warnings
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from almostjson.api import repair
from almostjson.diagnosis.examples import failures_of, failures_of_calls
from almostjson.dialect import Dialect, extended, extensions_of
from almostjson.errors import GrammarError, GrammarWarning
from almostjson.grammar.examples import examples_of
from almostjson.retry import clip
from almostjson.text.positions import line_and_column

_FILE = "module.lark"
# How the library's messages name a place in a schema or in a list of tools.
_PATH = re.compile(r"(?: at \$|^tools)((?:\.[^.\[:\s]+|\[\d+\]|\['[^']*'\])+)")
_STEP = re.compile(r"\.(?P<word>[^.\[]+)|\[(?P<index>\d+)\]|\['(?P<key>[^']*)'\]")
_QUOTED = re.compile(r" '([^']+)'")


class Remark(NamedTuple):
    box: str  # "grammar", "schema" or "tools"
    level: str  # "error" or "warning"
    line: int
    column: int
    message: str


class BoxError(Exception):
    def __init__(self, box: str, line: int, column: int, message: str) -> None:
        self.remark = Remark(box, "error", line, column, message)


@lru_cache(maxsize=4)
def with_grammar(dialect: Dialect, grammar: str) -> tuple[Dialect, list[Remark]]:
    if not grammar.strip():
        return dialect, []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", GrammarWarning)
        try:
            wider = extended(dialect, _FILE, grammar, {})
        except GrammarError as error:
            message = error.msg.replace(", or supply it from Python", "; this page runs no Python")
            raise BoxError("grammar", error.line, error.column or 1, message) from None
    doubts = [each.message for each in caught if isinstance(each.message, GrammarWarning)]
    return wider, [Remark("grammar", "warning", each.line, each.column or 1, each.msg) for each in doubts]


@lru_cache(maxsize=4)
def tried_examples(dialect: Dialect) -> tuple[int, list[Remark]]:
    """How many examples the page's module has, and a remark on each that fails."""
    module = extensions_of(dialect)[-1].module()
    examples, remarks = examples_of(module), []
    for example in examples:
        for failure in (failures_of_calls if module.is_call_family else failures_of)(example, dialect)[:1]:
            message = f"this example fails {failure.setting}: it gives {clip(failure.got, 200)}"
            remarks.append(Remark("grammar", "warning", example.line, 1, message))
    return len(examples), remarks


def json_in(box: str, text: str, kinds: tuple[type, ...], form: str) -> Any:
    """None for an empty box."""
    if not text.strip():
        return None
    try:
        value = json.loads(text)
    except json.JSONDecodeError as error:
        raise BoxError(box, error.lineno, error.colno, f"this is not JSON: {error.msg}") from None
    except (ValueError, RecursionError):
        raise BoxError(box, 1, 1, "this is nested too deeply, or holds too long a number") from None
    if not isinstance(value, kinds):
        raise BoxError(box, 1, 1, form)
    return value


def placed(box: str, text: str, message: str) -> BoxError:
    """A complaint about a box's JSON, at the path or the string that it names."""
    quoted = _QUOTED.search(message)
    pos = max(text.find(f'{quoted[1]}"'), 0) if quoted else 0
    if path := _PATH.search(message):
        steps = [
            int(step["index"]) if step["index"] else step["word"] or step["key"]
            for step in _STEP.finditer(path[1])
        ]
        with suppress(KeyError, ValueError):
            pos = repair(text).locate(steps)[0]
    return BoxError(box, *line_and_column(text, pos), message)
