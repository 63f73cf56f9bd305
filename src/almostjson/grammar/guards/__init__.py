"""The `//@ when` conditions: what a terminal must know that a regular expression cannot see."""

from almostjson.grammar.guards import containers, strings  # noqa: F401 (each adds to GUARDS)
from almostjson.grammar.guards.context import GUARDS, Context, Input

__all__ = ["GUARDS", "Context", "Input"]
