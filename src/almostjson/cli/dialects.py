"""The flags that choose a dialect."""

from __future__ import annotations

import argparse

from almostjson.dialect import NAMES, Dialect


def add_dialect_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("dialect")
    group.add_argument("--dialect", choices=NAMES, help="what to accept (default: llm)")
    group.add_argument(
        "--without", action="append", default=[], metavar="FEATURE", help="switch a feature off"
    )
    group.add_argument("--grammar", action="append", default=[], metavar="FILE", help="add a .lark module")


def dialect_of(arguments: argparse.Namespace, name: str | None = None) -> Dialect:
    dialect = Dialect(name or arguments.dialect or "llm")
    for path in arguments.grammar:
        dialect = dialect.extend(path)
    return dialect.without(*(feature for listed in arguments.without for feature in listed.split(",")))
