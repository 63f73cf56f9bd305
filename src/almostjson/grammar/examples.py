"""A module's `//@ example TEXT ⟹ JSON` lines."""

from __future__ import annotations

import re
from json import loads
from typing import NamedTuple

from almostjson.errors import GrammarError
from almostjson.grammar.modules import Fact, Module
from almostjson.rules import Rule

ARROW = "⟹"
_ASCII_ARROW = " ==> "  # for keyboards
_LINE_BREAK = "⏎"
_CODE_POINT = re.compile(r"‹((?:10|[0-9A-F])?[0-9A-F]{4})›")


class Example(NamedTuple):
    """`json` is the exact repaired text. `rule` is that of the `rewrite` line above the example."""

    text: str
    json: str
    line: int
    rule: Rule | None


def examples_of(module: Module) -> list[Example]:
    return [_example(fact, module.file) for fact in module.facts["example"]]


def decoded(written: str) -> str:
    """`⏎` is a line break, and `‹200B›` the character U+200B."""
    return _CODE_POINT.sub(lambda code: chr(int(code.group(1), 16)), written.replace(_LINE_BREAK, "\n"))


def _example(fact: Fact, file: str) -> Example:
    text, arrow, json = fact.text.partition(ARROW if ARROW in fact.text else _ASCII_ARROW)
    if not (arrow and text.strip() and json.strip()):
        message = f"write `//@ example TEXT {ARROW} JSON`; `{_ASCII_ARROW.strip()}` also serves as the arrow"
        raise GrammarError(message, file, fact.line)
    example = Example(decoded(text.strip(" ")), decoded(json.strip(" ")), fact.line, fact.rule)
    if not is_json(example.json):
        raise GrammarError("what follows the arrow must be strict JSON", file, fact.line)
    return example


def is_json(text: str) -> bool:
    try:
        loads(text, parse_constant=int)  # int refuses NaN and Infinity
    except (ValueError, RecursionError):
        return False
    return True
