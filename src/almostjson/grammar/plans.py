"""A plan says which rewrites to make, on which tokens.

It names tokens by their place in a row, so it serves every row of the same shape.
"""

from __future__ import annotations

from typing import NamedTuple

from almostjson.grammar.modules import Directives, Module

Spans = tuple[int, ...]  # start, end, start, end, ... of a row's tokens

FOLDED = "FOLDED "  # before a rule's name: the token that stands for a finished part of a row

TOKEN_NOTE = Directives()  # marks the steps that only record a token, for the reference route
REPETITION = Directives()  # marks the step that folds a repetition, whose children an action may yet want


class Part(NamedTuple):
    """A node of the tree. `start` and `end` index a flat tuple of the row's start and end offsets."""

    symbol: str
    start: int
    end: int
    first_token: str
    children: tuple[Part, ...] = ()


class Step(NamedTuple):
    note: Directives
    module: Module
    part: Part


Plan = tuple[Step, ...]
