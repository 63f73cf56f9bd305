"""Bends an object's keys and members to one shape."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from almostjson.rules import Rule
from almostjson.schema import editing, rules
from almostjson.schema.keywords import same, shown
from almostjson.schema.plans import COST, Gap, Plan
from almostjson.schema.shapes import Shape, Slot
from almostjson.schema.violations import Violation
from almostjson.schema.words import spelling_of

Bend = Callable[[Any, Slot], Plan]


def bent_members(value: dict[str, Any], shape: Shape, bend: Bend, *, coerce: bool, may_drop: bool) -> Plan:
    unknown = [key for key in value if key not in shape.properties and not shape.has_pattern_for(key)]
    renamed, doubts = _respelled(value, unknown, shape) if unknown and coerce else ({}, [])
    strangers = 0 if shape.is_map else len(unknown) - len(renamed)
    gap = Gap.UNRELATED if value and strangers == len(value) else Gap.NONE
    misses, strays, cost = int(not shape.allows(value)), strangers, 0
    bent: dict[str, Any] = {}
    writers: dict[str | int, editing.Writer] = {}
    dropped: dict[str, Rule] = {}
    for key, member in value.items():
        name = renamed.get(key, key)
        slot = shape.member(name)
        if type(member) in slot.free:
            bent[name] = member
            continue
        plan = bend(member, slot)
        if plan.fails and coerce and may_drop and (rule := _reason_to_drop(name, member, slot, shape)):
            dropped[key] = rule
            renamed.pop(key, None)
            continue
        bent[name] = plan.value
        if plan.fails:
            misses += 1
            gap = Gap.TAG if slot.is_tag else gap
        if plan.write:
            writers[key] = plan.write
        strays, cost = strays + plan.strays, cost + plan.cost
        doubts += plan.doubts_under(name)
    if missing := [key for key in shape.required if key not in bent]:
        present = {shape.field_of.get(key) for key in bent}
        misses += sum(shape.field_of[key] not in present for key in missing)
    if not (writers or renamed or dropped):
        return Plan(value, gap, misses, strays, cost, doubts=tuple(doubts))
    cost += len(renamed) * COST[rules.KEY_SPELLING.risk] + sum(COST[rule.risk] for rule in dropped.values())
    write = partial(editing.edit_entries, writers, renamed, dropped)
    return Plan(bent, gap, misses, strays, cost, write, doubts=tuple(doubts))


def has_loose_keys(value: Any, slot: Slot) -> bool:
    """Whether a valid value may yet be bent: for a misspelled key, or what may be a wrapper or an echo."""
    if type(value) not in (dict, list) or not slot.describes_entries:
        return False
    if type(value) is list:
        if not slot.leading and not slot.at(0).describes_entries:
            return False
        return any(has_loose_keys(item, slot.at(min(at, slot.leading))) for at, item in enumerate(value))
    if slot.spellings and (unknown := value.keys() - slot.properties.keys()):
        is_suspect = len(unknown) == len(value) or "type" in unknown or "properties" in unknown
        if is_suspect or not slot.spellings.isdisjoint(map(spelling_of, unknown)):
            return True
    containers = [key for key, member in value.items() if type(member) in (dict, list)]
    return any(has_loose_keys(value[key], slot.at(key)) for key in containers)


def _reason_to_drop(key: str, member: Any, slot: Slot, shape: Shape) -> Rule | None:
    if any(shape.field_of[required] == shape.field_of.get(key) for required in shape.required):
        return None
    if not slot.shapes:
        return rules.FORBIDDEN_KEY
    return rules.EMPTY_MEMBER if key in shape.properties and member in (None, "") else None


def _respelled(
    value: dict[str, Any], unknown: list[str], shape: Shape
) -> tuple[dict[str, str], list[Violation]]:
    """The declared key for each key that is spelled another way, and the choices that cannot be made."""
    doubts = []
    claims: dict[str, list[str]] = {}
    present = {shape.field_of.get(key, key) for key in value if key in shape.field_of}
    for key in unknown if shape.keys_by_spelling else ():
        matches = shape.keys_by_spelling.get(spelling_of(key), [])
        matches = [name for name in matches if shape.field_of.get(name) == key] or matches
        free = [
            name for name in matches if name not in value and shape.field_of.get(name, name) not in present
        ]
        if len(free) > 1:
            doubts.append(Violation((key,), f"this key could stand for {' or for '.join(map(shown, free))}"))
        elif free and key not in matches:
            claims.setdefault(free[0], []).append(key)
    for name, (first, *others) in claims.items():
        if rival := next((key for key in others if not same(value[key], value[first])), None):
            message = f"both {shown(first)} and {shown(rival)} could stand for {shown(name)}; give it once"
            doubts.append(Violation((rival,), message))
    return {keys[0]: name for name, keys in claims.items()}, doubts
