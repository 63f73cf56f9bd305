"""Turn almost-JSON into strict JSON, and see what changed, where, and at what risk."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from almostjson.api import extract, load, loads, parse, parse_tree, repair, repair_all
from almostjson.dialect import Dialect
from almostjson.errors import (
    GrammarError,
    GrammarWarning,
    InvalidSchemaError,
    LimitError,
    RepairError,
    SchemaError,
)
from almostjson.limits import Limits
from almostjson.result import Result, Rewrite
from almostjson.rules import Risk, Stage

if TYPE_CHECKING:
    from almostjson.calls.call import Call
    from almostjson.calls.native import repair_call
    from almostjson.calls.reply import Reply, parse_reply, tool_calls
    from almostjson.calls.stream import Event, ReplyStream
    from almostjson.diagnosis import Diagnosis, diagnose
    from almostjson.streaming.excerpts import Item
    from almostjson.streaming.items import aiter_items, iter_items
    from almostjson.streaming.stream import Stream

__all__ = [
    "Call",
    "Diagnosis",
    "Dialect",
    "Event",
    "GrammarError",
    "GrammarWarning",
    "InvalidSchemaError",
    "Item",
    "LimitError",
    "Limits",
    "RepairError",
    "Reply",
    "ReplyStream",
    "Result",
    "Rewrite",
    "Risk",
    "SchemaError",
    "Stage",
    "Stream",
    "aiter_items",
    "diagnose",
    "extract",
    "iter_items",
    "load",
    "loads",
    "parse",
    "parse_reply",
    "parse_tree",
    "repair",
    "repair_all",
    "repair_call",
    "tool_calls",
]

# Imported on first use, since they bring in much that a plain repair does not need.
_LAZY = {
    "Diagnosis": "diagnosis",
    "diagnose": "diagnosis",
    "Item": "streaming.excerpts",
    "Stream": "streaming.stream",
    "iter_items": "streaming.items",
    "aiter_items": "streaming.items",
    "Call": "calls.call",
    "Reply": "calls.reply",
    "ReplyStream": "calls.stream",
    "Event": "calls.stream",
    "parse_reply": "calls.reply",
    "tool_calls": "calls.reply",
    "repair_call": "calls.native",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'almostjson' has no attribute {name!r}")
    return globals().setdefault(name, getattr(import_module(f"almostjson.{_LAZY[name]}"), name))


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
