"""The `//@ when` conditions: what a terminal must know that a regular expression cannot see."""

from almostjson.grammar.guards import brackets, contents, spellings, strings  # noqa: F401 (each adds to GUARDS)
from almostjson.grammar.guards.place import GUARDS, Document, Place

__all__ = ["GUARDS", "Document", "Place"]
