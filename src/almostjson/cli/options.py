"""From flags to the library's options: the dialect, the schema and the risk."""

from __future__ import annotations

import argparse
import json
import os
import warnings
from functools import cache
from typing import Any, NamedTuple

from almostjson.cli.files import read_document
from almostjson.cli.output import tell
from almostjson.dialect import Dialect, extended, read_grammar
from almostjson.grammar import surface
from almostjson.grammar.modules import actions_named_in
from almostjson.rules import Risk


def options_of(arguments: argparse.Namespace, max_risk: Risk = Risk.LOSSY) -> dict[str, Any]:
    """The keywords for `repair`. `max_risk` is the default for --max-risk."""
    if arguments.coerce and not arguments.schema:
        raise ValueError("--coerce goes with --schema")
    preference = {"prefer": arguments.prefer} if arguments.prefer else {}  # `repair_all` takes none
    return preference | {
        "dialect": dialect_of(arguments),
        "max_risk": arguments.max_risk or max_risk,
        "schema": read_schema(arguments.schema) if arguments.schema else None,
        "coerce": arguments.coerce,
    }


def read_schema(path: str) -> Any:
    from almostjson.schema.validation import as_schema

    try:
        schema = json.loads(read_document(path).text)
        if not isinstance(schema, (dict, bool)):
            raise ValueError("a JSON Schema is an object")
        as_schema(schema)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    return schema


def dialect_of(arguments: argparse.Namespace, name: str | None = None, *, stand_ins: bool = False) -> Dialect:
    """With `stand_ins`, an action that no file defines gives the list of its arguments."""
    dialect = Dialect(name or arguments.dialect or "llm")
    for path in arguments.actions:
        _names_in(os.path.abspath(path))  # a mistake in it is reported even if no module needs it
    for path in arguments.grammar:
        dialect = with_module(dialect, path, arguments.actions, stand_ins)
    return dialect.without(*(feature for listed in arguments.without for feature in listed.split(",")))


def with_module(dialect: Dialect, path: str, action_files: list[str], stand_ins: bool = False) -> Dialect:
    text = read_grammar(path)
    named = actions_named_in(text)
    actions: dict[str, Any] = dict.fromkeys(named - surface.ACTIONS.keys() if stand_ins else (), _stand_in)
    for file in map(os.path.abspath, action_files):
        actions |= {name: _FileAction(file, name) for name in named if callable(_names_in(file).get(name))}
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: tell(f"warning: {message}")
        return extended(dialect, path, text, actions)


def _stand_in(*children: Any) -> list[Any]:
    return list(children)


class _FileAction(NamedTuple):
    """A function known by its file and name, so that a worker process can find it too."""

    file: str
    name: str

    def __call__(self, *children: Any) -> Any:
        return _names_in(self.file)[self.name](*children)


@cache
def _names_in(file: str) -> dict[str, Any]:
    import runpy
    import traceback

    os.stat(file)  # a missing file is reported as any other is
    try:
        return runpy.run_path(file, run_name="almostjson_actions")
    except SyntaxError as error:
        raise ValueError(f"{error.filename}:{error.lineno}: {error.msg}") from None
    except Exception as error:
        lines = [
            frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file
        ]
        raise ValueError(f"{file}:{lines[-1] if lines else 1}: {type(error).__name__}: {error}") from None


def reads_calls(arguments: argparse.Namespace) -> bool:
    """For the commands that read a value unless a flag speaks of calls."""
    is_asked = bool(arguments.calls or arguments.tools or arguments.tools_field or arguments.family)
    if is_asked and (arguments.schema or arguments.coerce or arguments.prefer):
        raise ValueError("--calls takes its schemas from the tools, and no --schema, --coerce or --prefer")
    return is_asked
