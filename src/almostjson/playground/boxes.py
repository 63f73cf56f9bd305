"""Reads the page's grammar, schema and tools, and says on which line of its box a mistake is."""

from __future__ import annotations

import json
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from typing import Any, NamedTuple

from almostjson.api import repair
from almostjson.calls.tools import Tools
from almostjson.diagnosis.examples import failures_in
from almostjson.dialect import Dialect, extended, extensions_of
from almostjson.errors import GrammarError, GrammarWarning, InvalidSchemaError, RepairError
from almostjson.grammar.examples import examples_of
from almostjson.result import Result
from almostjson.retry import clip
from almostjson.text.lines import line_and_column
from almostjson.text.positions import Path, format_path, walk

_FILE = "module.lark"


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
        for failure in failures_in(module, example, dialect)[:1]:
            message = f"this example fails {failure.setting}: it gives {clip(failure.got, 200)}"
            remarks.append(Remark("grammar", "warning", example.line, 1, message))
    return len(examples), remarks


def schema_in(text: str) -> Any:
    """None for an empty box. Its mistakes are found when it is used: see `placing_mistakes`."""
    schema = _json_in("schema", text, (dict, bool), "a JSON Schema is an object")
    if schema is False:
        raise BoxError("schema", 1, 1, "the schema false allows no value at all")
    return schema


def tools_in(text: str) -> Any:
    """A list of tools, a whole request or one tool. Every schema is checked, not only those of the calls."""
    value = _json_in("tools", text, (list, dict), "the tools are a list, or a request that has one")
    if value is None:
        return None
    with placing_mistakes("tools", text):
        Tools(_listed(value), ()).check_schemas()
    return _listed(value)


def _listed(tools: Any) -> Any:
    return [tools] if isinstance(tools, dict) and tools.keys() & {"name", "function"} else tools


def _json_in(box: str, text: str, kinds: tuple[type, ...], form: str) -> Any:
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


@contextmanager
def placing_mistakes(box: str, text: str) -> Iterator[None]:
    """Turns the library's complaint about a box's JSON into a BoxError at the place that it names."""
    try:
        yield
    except RepairError:
        raise
    except (ValueError, TypeError, ImportError) as error:
        if not text.strip():
            raise
        result = repair(text)
        path = _path_in_tools(error, result) if box == "tools" else getattr(error, "path", ())
        pos = result.span[0]
        for length in range(len(path)):  # as far as the path leads
            with suppress(KeyError):
                pos = result.locate(path[: length + 1])[0]
        raise BoxError(box, *line_and_column(text, pos), str(error)) from None


def _path_in_tools(error: Exception, box: Result) -> Path:
    if isinstance(error, InvalidSchemaError) and error.tool:
        tools = _listed(box.value)
        return (*Tools(tools, ()).paths[error.tool], *error.path)[tools is not box.value :]
    # A shape that is not understood is named in the message alone.
    named = (tuple(path) for *_, path in walk(box.text) if f"{format_path(tuple(path))} " in str(error))
    return max(named, key=len, default=())
