"""The rules under which a call becomes JSON, and the errors of calls."""

from __future__ import annotations

from almostjson.errors import RepairError
from almostjson.grammar.names import RuleId
from almostjson.rules import ALWAYS, Risk, Rule

CALL_FRAME = Rule("call-frame", Risk.SAFE, "the frame of a tool call became JSON", ALWAYS)
RAW_TEXT = Rule("raw-text", Risk.SAFE, "raw text became a string", ALWAYS)
CALL_IN_PROSE = Rule("call-in-prose", Risk.INFERRED, "the call may only be spoken of", ALWAYS)
CALL_SHAPE = Rule(
    "call-shape", Risk.INFERRED, "the object was taken for a call, or for its arguments", ALWAYS
)
MARKER_IN_TEXT = Rule("marker-in-text", Risk.INFERRED, "a marker was taken for part of a value", ALWAYS)
MISSING_MARKER = Rule("missing-marker", Risk.INFERRED, "a marker of the call is missing here", ALWAYS)
CLOSED_BY_FRAME = Rule(
    "unclosed-value", Risk.INFERRED, "a quote or bracket is missing before the marker", ALWAYS
)
POSITIONAL = Rule("positional-argument", Risk.INFERRED, "an argument was named by the schema's order", ALWAYS)
RAW_NULL = Rule("raw-null", Risk.INFERRED, "raw text was taken for null, and not for a string", ALWAYS)
TOOL_NAME = Rule("tool-name", Risk.INFERRED, "the tool's name was spelled in another way", ALWAYS)
CALL_ASIDE = Rule("call-aside", Risk.INFERRED, "a remark beside the call's arguments was left out", ALWAYS)
CALL_EXTRA = Rule("call-extra", Risk.LOSSY, "data beside the call's arguments was left out", ALWAYS)
CUT_OFF = Rule(RuleId.CUT_OFF, Risk.LOSSY, "the text stops before the call is finished", ALWAYS)


def broken_call(cause: str, text: str, pos: int, expected: str | None = None) -> RepairError:
    return RepairError(cause, text, pos, code="call", expected=expected)


def cut_call(text: str, pos: int) -> RepairError:
    return RepairError("the text is cut off inside a tool call", text, pos, code="call", rule=CUT_OFF.id)
