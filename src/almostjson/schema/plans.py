"""One way to make a value fit, and how good a way it is."""

from __future__ import annotations

from enum import IntEnum
from typing import TYPE_CHECKING, Any, NamedTuple

from almostjson.retry import clip
from almostjson.rules import Risk, Rule
from almostjson.schema.keywords import same, shown
from almostjson.schema.violations import Violation

if TYPE_CHECKING:
    from almostjson.schema.editing import Writer

# One inferred change is dearer than one safe change, and cheaper than two.
COST = {Risk.SAFE: 4, Risk.INFERRED: 6, Risk.LOSSY: 12}


class Gap(IntEnum):
    """How far a value is from being meant for a shape at all."""

    NONE = 0
    UNRELATED = 1  # it has none of the keys, though it may be valid
    TAG = 2
    KIND = 3


class Plan(NamedTuple):
    value: Any
    gap: Gap = Gap.NONE
    misses: int = 0  # entries that still do not fit, missing keys, and bounds not kept
    strays: int = 0  # keys that the schema does not know, at any depth
    cost: int = 0
    write: Writer | None = None
    rule: Rule | None = None  # the outermost change, if it is to the value itself
    doubts: tuple[Violation, ...] = ()  # what must be refused even if it is valid

    @property
    def score(self) -> tuple[int, ...]:
        """Lower is better."""
        return self.gap, self.misses, self.strays, self.cost

    @property
    def fails(self) -> bool:
        return self.gap > Gap.UNRELATED or self.misses > 0

    def changed(self, rule: Rule, write: Writer) -> Plan:
        return self._replace(cost=self.cost + COST[rule.risk], write=write, rule=rule)

    def doubts_under(self, step: str | int) -> tuple[Violation, ...]:
        return tuple(doubt.under((step,)) for doubt in self.doubts)


def best_of(value: Any, plans: list[Plan]) -> Plan:
    """The least change. Of two that are as good and give different values, neither."""
    if len(plans) < 2:
        return plans[0] if plans else Plan(value, Gap.KIND)
    best = min(plans, key=lambda plan: plan.score)
    if best.cost and not best.fails:
        for rival in plans:
            if rival is not best and rival.score == best.score and not same(rival.value, best.value):
                one, other = (clip(shown(plan.value), 60) for plan in (best, rival))
                doubt = Violation((), f"it could stand for {one} or for {other}")
                return best._replace(value=value, write=None, doubts=(doubt,))
    return best
