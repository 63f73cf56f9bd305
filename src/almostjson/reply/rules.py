"""Why text that was left out, or the choice of the value itself, is less than safe."""

from almostjson.rules import SURROUNDING_TEXT, Risk, Rule


def _rule(id: str, risk: Risk, message: str) -> Rule:
    return Rule(id, risk, message, SURROUNDING_TEXT)


LESSER_VALUE = _rule("lesser-value", Risk.INFERRED, "a value that looks less like the answer was left out")
CORRECTION = _rule("correction", Risk.LOSSY, "a later value that may correct this one was left out")
OTHER_DATA = _rule("other-data", Risk.INFERRED, "data in another format was left out")
FRAGMENT = _rule("fragment", Risk.LOSSY, "the value is one part of a document in another format")
STRAY_LINE = _rule("stray-line", Risk.LOSSY, "a line among the records holds no value")
BURIED_VALUE = _rule("buried-value", Risk.INFERRED, "the value stands in a sentence or in open reasoning")
UNFINISHED_REASONING = _rule(
    "unfinished-reasoning", Risk.LOSSY, "the reasoning goes on and never ends, so the value may be a draft"
)

LEFT_OUT_RULES = (
    LESSER_VALUE,
    CORRECTION,
    OTHER_DATA,
    FRAGMENT,
    STRAY_LINE,
    BURIED_VALUE,
    UNFINISHED_REASONING,
)
