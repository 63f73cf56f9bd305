"""Finds the least change that makes a value fit."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from almostjson.result import Result
from almostjson.rules import UNWRAP_STRING
from almostjson.schema import editing, rules, scalars, words
from almostjson.schema.echoes import ECHO, echoes, is_filled_in
from almostjson.schema.keywords import CONTAINERS, TYPE_OF, shown
from almostjson.schema.members import bent_members
from almostjson.schema.plans import Gap, Plan, best_of
from almostjson.schema.shapes import Shape, Slot
from almostjson.schema.unquoted import accounts_for
from almostjson.schema.violations import Violation

_TO_STRING = (rules.OBJECT_TO_STRING, rules.NUMBER_TO_STRING, rules.LITERAL_TO_STRING)


class Bender:
    """For one value. Each of its parts meets each slot once, so nested unions cost no more than flat ones.

    Without `coerce`, the only change is to unwrap a string that holds JSON. While `trusting`, what a user's
    validator may prepare is left to it.
    """

    def __init__(self, read: Callable[[str], Result | None], *, coerce: bool, trusting: bool = True) -> None:
        self._read = read
        self._coerce = coerce
        self._trusting = trusting
        self._plans: dict[tuple[int, Slot], Plan] = {}
        self._held: dict[str, Result | None] = {}  # it also keeps the values alive whose ids are keys above

    def bend(self, value: Any, slot: Slot) -> Plan:
        if type(value) in slot.free:
            return Plan(value)
        if known := self._plans.get((id(value), slot)):
            return known
        plans = []
        for shape in slot.shapes:
            left_to_user = shape.prepared and self._trusting
            if not shape.takes_kind_of(value):
                plans += [Plan(value)] if left_to_user else []
            elif type(value) is dict:
                plans.append(
                    bent_members(value, shape, self.bend, coerce=self._coerce, may_drop=not left_to_user)
                )
            elif type(value) is list:
                plans.append(self._bent_items(value, shape))
            else:
                plans.append(Plan(value, misses=not (left_to_user or shape.allows(value))))
        plan = self._plans[id(value), slot] = best_of(value, plans)
        if self._coerce and type(value) is dict and (plan.gap or plan.strays) and echoes(value, slot):
            plan = Plan(value, plan.gap, doubts=(ECHO,))
        elif plan.gap or plan.misses or (plan.cost and type(value) is list):
            plan = best_of(value, [*(plans or [plan]), *self._conversions(value, slot)])
        self._plans[id(value), slot] = plan
        return plan

    def _bent_items(self, items: list[Any], shape: Shape) -> Plan:
        misses, strays, cost = int(not shape.allows(items)), 0, 0
        bent = items.copy()
        doubts: list[Violation] = []
        writers: dict[str | int, editing.Writer] = {}
        for index, item in enumerate(items):
            slot = shape.item(index)
            if type(item) not in slot.free:
                plan = self.bend(item, slot)
                misses, strays, cost = misses + plan.fails, strays + plan.strays, cost + plan.cost
                doubts += plan.doubts_under(index)
                if plan.write:
                    bent[index], writers[index] = plan.value, plan.write
        write = partial(editing.edit_entries, writers, {}, {}) if writers else None
        return Plan(bent if writers else items, Gap.NONE, misses, strays, cost, write, doubts=tuple(doubts))

    def _conversions(self, value: Any, slot: Slot) -> Iterator[Plan]:
        if type(value) is str and (unwrapped := self._unwrapped(value, slot)):
            yield unwrapped
            return
        if not self._coerce:
            return
        if type(value) is dict:
            if inside := self._inside_wrapper(value, slot):
                yield inside
                return
            yield from _as_string(value, slot)
        elif type(value) is list:
            yield from self._only_item(value, slot)
        for shape in slot.shapes:
            if type(value) is list:
                yield from self._in_object(value, shape)
            elif type(value) is not dict:
                yield from scalars.conversions(value, shape)
            yield from self._in_list(value, shape)

    def _unwrapped(self, text: str, slot: Slot) -> Plan | None:
        if CONTAINERS.isdisjoint(slot.types):
            return None
        if text not in self._held:
            self._held[text] = self._read(text)
        held = self._held[text]
        if held is None:
            return None
        inner = self.bend(held.value, slot)
        if type(held.value) is str and inner.rule is not UNWRAP_STRING:
            return None
        if inner.gap is Gap.KIND or not accounts_for(slot, held, partial(editing.written, held, inner.write)):
            return None
        return inner.changed(UNWRAP_STRING, partial(editing.unquote, held, inner.write))

    def _inside_wrapper(self, value: dict[str, Any], slot: Slot) -> Plan | None:
        key = "properties" if is_filled_in(value) else next(iter(value)) if len(value) == 1 else None
        if key is None or slot.knows(key):
            return None
        inner = self.bend(value[key], slot)
        if inner.gap or inner.rule in _TO_STRING:
            return None
        if not (_only_wraps(key, slot) or _is_the_thing_itself(value[key], inner, slot)):
            return None
        write = partial(editing.keep_only, key, rules.WRAPPER_KEY, inner.write)
        return inner.changed(rules.WRAPPER_KEY, write)

    def _only_item(self, items: list[Any], slot: Slot) -> Iterator[Plan]:
        if len(items) == 1:
            inner = self.bend(items[0], slot)
            if not inner.gap and inner.rule not in (rules.OBJECT_TO_STRING, rules.ITEM_TO_LIST):
                write = partial(editing.keep_only, 0, rules.LIST_TO_ITEM, inner.write)
                yield inner.changed(rules.LIST_TO_ITEM, write)

    def _in_list(self, value: Any, shape: Shape) -> Iterator[Plan]:
        if "array" not in shape.types or value is None or value in ([], {}):
            return
        slot = shape.item(0)
        inner = self.bend(value, slot)
        if inner.gap or inner.rule in (rules.OBJECT_TO_STRING, rules.ITEM_TO_LIST, rules.NULL_WORD):
            return
        if type(value) is str and not _is_one_item(value, inner, slot):
            return
        write = partial(editing.enclose, "[", "]", rules.ITEM_TO_LIST, inner.write)
        misses = inner.misses + (not shape.allows([inner.value]))
        outer = inner._replace(value=[inner.value], misses=misses, doubts=inner.doubts_under(0))
        yield outer.changed(rules.ITEM_TO_LIST, write)

    def _in_object(self, items: list[Any], shape: Shape) -> Iterator[Plan]:
        keys = list(dict.fromkeys(shape.required or shape.properties))
        if "object" in shape.types and len(keys) == 1:
            slot = shape.member(keys[0])
            if "array" in slot.types and list not in slot.free and not (inner := self.bend(items, slot)).gap:
                write = partial(
                    editing.enclose, f"{{{shown(keys[0])}: ", "}", rules.LIST_TO_OBJECT, inner.write
                )
                outer = inner._replace(value={keys[0]: inner.value}, doubts=inner.doubts_under(keys[0]))
                yield outer.changed(rules.LIST_TO_OBJECT, write)


def _only_wraps(key: str, slot: Slot) -> bool:
    return words.spelling_of(key) in words.WRAPPER_WORDS or any(shape.is_called(key) for shape in slot.shapes)


def _is_the_thing_itself(inside: Any, plan: Plan, slot: Slot) -> bool:
    """What it takes to drop a key that may say something, as in `{"usd": 5}` or `{"error": "no access"}`."""
    if type(plan.value) is dict:
        return plan.rule is not rules.LIST_TO_OBJECT and any(map(slot.knows, plan.value))
    return type(plan.value) is list and (plan.rule is not rules.ITEM_TO_LIST or type(inside) is dict)


def _as_string(value: dict[str, Any], slot: Slot) -> Iterator[Plan]:
    """Not where an object is allowed too: the string would hide what is wrong with it."""
    if CONTAINERS.isdisjoint(slot.types):
        text = shown(value)
        if any(shape.takes_kind_of(text) and shape.allows(text) for shape in slot.shapes):
            yield Plan(text).changed(rules.OBJECT_TO_STRING, editing.quote_object)


def _is_one_item(text: str, as_item: Plan, slot: Slot) -> bool:
    if TYPE_OF[type(as_item.value)] in CONTAINERS or all(shape.constants for shape in slot.shapes):
        return not as_item.fails
    return text.strip().casefold() not in words.NULL_WORDS and not words.may_be_a_list(text)
