"""What a rewrite is called, and how far it can be trusted."""

from __future__ import annotations

from collections.abc import Iterable
from enum import Enum
from typing import NamedTuple

from almostjson.grammar.names import RuleId


class _Word(str, Enum):
    def __str__(self) -> str:
        return str(self.value)


class Risk(_Word):
    """Ordered from best to worst, also against the plain strings."""

    SAFE = "safe"
    INFERRED = "inferred"
    LOSSY = "lossy"

    # All four are written out: str has its own, by the alphabet, and total_ordering would keep those.
    def __lt__(self, other: str) -> bool:
        return _SEVERITY[self] < _SEVERITY[as_risk(other)]

    def __le__(self, other: str) -> bool:
        return _SEVERITY[self] <= _SEVERITY[as_risk(other)]

    def __gt__(self, other: str) -> bool:
        return _SEVERITY[self] > _SEVERITY[as_risk(other)]

    def __ge__(self, other: str) -> bool:
        return _SEVERITY[self] >= _SEVERITY[as_risk(other)]


class Stage(_Word):
    """How much had to be done to the input."""

    RAW = "raw"
    EXTRACTED = "extracted"
    REPAIRED = "repaired"


_SEVERITY = {risk: rank for rank, risk in enumerate(Risk)}
_RISKS = {risk.value: risk for risk in Risk}  # calling an enum is slow


def as_risk(risk: str | Risk) -> Risk:
    if risk not in _RISKS:
        raise ValueError(f"unknown risk {risk!r}; choose from {', '.join(Risk)}")
    return _RISKS[risk]


def worst(risks: Iterable[Risk]) -> Risk:
    return max(risks, key=_SEVERITY.__getitem__, default=Risk.SAFE)


class Rule(NamedTuple):
    id: str
    risk: Risk
    message: str
    feature: str


def riskiest(*rules: Rule) -> Rule:
    """Of equal ones, the first."""
    return max(rules, key=lambda rule: _SEVERITY[rule.risk])


SURROUNDING_TEXT = "surrounding-text"
ALWAYS = ""  # in place of a feature: every dialect has the rule

# The rules that no grammar module declares.
BYTE_ORDER_MARK = Rule("byte-order-mark", Risk.SAFE, "a byte order mark is not part of the text", ALWAYS)
KEY_COLLISION = Rule("key-collision", Risk.LOSSY, "a repair made this key repeat an earlier one", ALWAYS)
UNWRAP_STRING = Rule("unwrap-string", Risk.SAFE, "the schema wants the JSON that this string holds", ALWAYS)
PROSE = Rule("prose", Risk.SAFE, "text around the value", SURROUNDING_TEXT)
CODE_FENCE = Rule("code-fence", Risk.SAFE, "a Markdown fence around the value", SURROUNDING_TEXT)
REASONING_BLOCK = Rule(
    "reasoning-block", Risk.SAFE, "the model's reasoning is not its answer", SURROUNDING_TEXT
)
TAG = Rule("tag", Risk.SAFE, "a tag around the value", SURROUNDING_TEXT)
OTHER_VALUE = Rule("other-value", Risk.LOSSY, "another value was left out", SURROUNDING_TEXT)
STRAY_MEMBERS = Rule("stray-members", Risk.LOSSY, "data outside the value was left out", SURROUNDING_TEXT)

OUTSIDE_THE_GRAMMAR = (
    BYTE_ORDER_MARK,
    PROSE,
    CODE_FENCE,
    REASONING_BLOCK,
    TAG,
    OTHER_VALUE,
    STRAY_MEMBERS,
    KEY_COLLISION,
    UNWRAP_STRING,
)

TRUNCATING = frozenset({RuleId.CUT_OFF, RuleId.MISSING_QUOTE_OR_CUT})
