"""Turn almost-JSON into strict JSON, and see what changed, where, and at what risk."""

from almostjson.api import extract, load, loads, parse, parse_tree, repair, repair_all
from almostjson.diagnosis import Diagnosis, diagnose
from almostjson.dialect import Dialect
from almostjson.errors import GrammarError, LimitError, RepairError, SchemaError
from almostjson.limits import Limits
from almostjson.result import Result, Rewrite
from almostjson.rules import Risk, Stage
from almostjson.streaming.stream import Stream

__all__ = [
    "Diagnosis",
    "Dialect",
    "GrammarError",
    "LimitError",
    "Limits",
    "RepairError",
    "Result",
    "Rewrite",
    "Risk",
    "SchemaError",
    "Stage",
    "Stream",
    "diagnose",
    "extract",
    "load",
    "loads",
    "parse",
    "parse_tree",
    "repair",
    "repair_all",
]
