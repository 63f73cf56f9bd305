"""The flags that choose a dialect."""

from __future__ import annotations

import argparse
import os
import warnings
from functools import cache
from typing import Any, NamedTuple

from almostjson.dialect import NAMES, Dialect, extended, read_grammar
from almostjson.grammar import surface
from almostjson.grammar.modules import actions_named_in


def add_dialect_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("dialect")
    group.add_argument("--dialect", choices=NAMES, help="what to accept (default: llm)")
    group.add_argument(
        "--without", action="append", default=[], metavar="FEATURE", help="switch a feature off"
    )
    group.add_argument("--grammar", action="append", default=[], metavar="FILE", help="add a .lark module")
    group.add_argument(
        "--actions", action="append", default=[], metavar="FILE", help="run this Python file for its actions"
    )


def dialect_of(arguments: argparse.Namespace, name: str | None = None, *, stand_ins: bool = False) -> Dialect:
    """With `stand_ins`, an action that no file defines gives the list of its arguments."""
    dialect = Dialect(name or arguments.dialect or "llm")
    for path in arguments.actions:
        _names_in(os.path.abspath(path))  # a mistake in it is reported even if no module needs it
    for path in arguments.grammar:
        dialect = with_module(dialect, path, arguments.actions, stand_ins)
    return dialect.without(*(feature for listed in arguments.without for feature in listed.split(",")))


def with_module(dialect: Dialect, path: str, action_files: list[str], stand_ins: bool = False) -> Dialect:
    from almostjson.cli.terminal import tell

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
