"""Finds the least change that makes a value fit."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Iterator
from decimal import Decimal
from enum import IntEnum
from functools import partial
from typing import Any, NamedTuple

from almostjson.result import Result
from almostjson.retry import clip
from almostjson.rules import UNWRAP_STRING, Risk, Rule
from almostjson.schema import editing, keys, rules, words
from almostjson.schema.readings import accounts_for
from almostjson.schema.shapes import CONTAINERS, TYPE_OF, Shape, Slot, same, shown
from almostjson.schema.validator import Violation
from almostjson.text.positions import Path

_TO_STRING = (rules.OBJECT_TO_STRING, rules.NUMBER_TO_STRING, rules.LITERAL_TO_STRING)
# One inferred change costs more than one safe change, and less than two.
_COST = {Risk.SAFE: 4, Risk.INFERRED: 6, Risk.LOSSY: 12}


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
    write: editing.Writer | None = None
    rule: Rule | None = None  # the outermost change, if it is to the value itself
    doubts: tuple[Violation, ...] = ()  # what must be refused even if it is valid
    changes_keys: bool = False  # it respells or nests a key, or drops a neutral one, at any depth

    @property
    def score(self) -> tuple[int, ...]:
        """Lower is better."""
        return self.gap, self.misses, self.strays, self.cost

    @property
    def fails(self) -> bool:
        return self.gap > Gap.UNRELATED or self.misses > 0

    def changed(self, rule: Rule, write: editing.Writer) -> Plan:
        return self._replace(cost=self.cost + _COST[rule.risk], write=write, rule=rule)

    def doubts_under(self, step: str | int) -> tuple[Violation, ...]:
        return tuple(doubt.under((step,)) for doubt in self.doubts)


def _best_of(value: Any, plans: list[Plan]) -> Plan:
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


class Coercer:
    """Each part of a value meets each slot once, so nested unions cost no more than flat ones.

    `read` gives the JSON that a string holds. Without `coerce`, the only change is to unwrap that. `tool` is
    the tool whose arguments these are, if any. While `trusting`, what a user's validator may prepare is left
    to it.
    """

    def __init__(
        self, read: Callable[[str], Result | None], tool: str | None, *, coerce: bool, trusting: bool = True
    ) -> None:
        self._read = read
        self._tool = tool
        self._coerce = coerce
        self._trusting = trusting
        self._plans: dict[tuple[int | str, Slot], Plan] = {}
        self._seen: list[Any] = []  # keeps the values alive whose ids are keys above
        self._held: dict[str, Result | None] = {}
        self.has_nested_keys = False  # a plan that does so must be followed by one for the new text
        self.has_left_keys = False  # to a user's validator

    def plan(self, value: Any, slot: Slot, name: str = "") -> Plan:
        """`name` is the key that the value stands under."""
        if type(value) in slot.free:
            return Plan(value)
        key = value if type(value) is str else id(value), slot
        if known := self._plans.get(key):
            return known
        self._seen.append(value)
        plans, is_left = [], False
        for shape in slot.shapes:
            left_to_user = shape.prepared and self._trusting
            if not shape.takes_kind_of(value):
                plans += [Plan(value)] if left_to_user else []
            elif type(value) is dict:
                plans.append(self._of_members(value, shape))
                is_left |= left_to_user or (shape.keeps_extras and not plans[-1].fails)
            elif type(value) is list:
                plans.append(self._of_items(value, shape))
            else:
                plans.append(Plan(value, misses=not (left_to_user or shape.allows(value))))
        plan = self._plans[key] = _best_of(value, plans)
        if self._coerce and type(value) is dict and (plan.gap or plan.strays) and keys.echoes(value, slot):
            plan = Plan(value, plan.gap, doubts=(keys.ECHO,))
        elif not is_left and (plan.gap or plan.misses or (plan.cost and type(value) is list)):
            others = [
                other
                for other in self._conversions(value, slot, name)
                if any(shape.asks_for_kind_of(other.value) for shape in slot.shapes)
            ]
            plan = _best_of(value, [*(plans or [plan]), *others])
        self._plans[key] = plan
        return plan

    def _of_members(self, value: dict[str, Any], shape: Shape) -> Plan:
        unknown = [key for key in value if key not in shape.properties and not shape.has_pattern_for(key)]
        is_left = shape.prepared and self._trusting
        self.has_left_keys |= is_left and bool(unknown)
        may_change = self._coerce and not is_left
        renamed, doubts = keys.respelled(value, unknown, shape) if unknown and may_change else ({}, [])
        strangers = [key for key in unknown if key not in renamed]
        if strangers and may_change and (paths := keys.flattened_paths(value, strangers, shape)):
            return self._nested(value, paths, shape)
        strays = 0 if shape.is_map else len(strangers)
        gap = Gap.UNRELATED if value and strays == len(value) else Gap.NONE
        misses, cost, changes_keys = int(not shape.allows(value)), 0, False
        coerced: dict[str, Any] = {}
        writers: dict[str | int, editing.Writer] = {}
        dropped: dict[str, Rule] = {}
        for key, member in value.items():
            name = renamed.get(key, key)
            slot = shape.member(name)
            if type(member) in slot.free or (is_left and not slot.shapes):
                coerced[name] = member
                continue
            plan = self.plan(member, slot, name)
            if plan.fails:
                if may_change and (rule := _reason_to_drop(name, member, slot, shape)):
                    dropped[key] = rule
                    renamed.pop(key, None)
                    continue
                misses += 1
                gap = Gap.TAG if slot.is_tag else gap
            coerced[name] = plan.value
            if plan.write:
                writers[key] = plan.write
            strays, cost, changes_keys = (
                strays + plan.strays,
                cost + plan.cost,
                changes_keys or plan.changes_keys,
            )
            doubts += plan.doubts_under(name) if plan.doubts else ()
        if (missing := [key for key in shape.required if key not in coerced]) and not (is_left and unknown):
            present = {shape.field_of.get(key) for key in coerced}
            misses += sum(shape.field_of[key] not in present for key in missing)
        if not (writers or renamed or dropped):
            return Plan(value, gap, misses, strays, cost, doubts=tuple(doubts))
        cost += len(renamed) * _COST[rules.KEY_SPELLING.risk] + sum(
            _COST[rule.risk] for rule in dropped.values()
        )
        write = partial(editing.edit_entries, writers, renamed, dropped)
        return Plan(
            coerced, gap, misses, strays, cost, write, None, tuple(doubts), changes_keys or bool(renamed)
        )

    def _nested(self, value: dict[str, Any], paths: dict[str, Path], shape: Shape) -> Plan:
        try:
            nested, paths = keys.nested(value, paths)
        except ValueError as clash:
            return Plan(value, misses=1, doubts=(Violation((), str(clash)),), changes_keys=True)
        self.has_nested_keys = True
        plan = self._of_members(nested, shape)._replace(changes_keys=True)
        return plan.changed(rules.FLATTENED_KEYS, partial(editing.nest, paths))

    def _of_items(self, items: list[Any], shape: Shape) -> Plan:
        misses, strays, cost, changes_keys = int(not shape.allows(items)), 0, 0, False
        coerced = items.copy()
        doubts: list[Violation] = []
        writers: dict[str | int, editing.Writer] = {}
        for index, item in enumerate(items):
            slot = shape.item(index)
            if type(item) not in slot.free:
                plan = self.plan(item, slot)
                misses, strays, cost = misses + plan.fails, strays + plan.strays, cost + plan.cost
                changes_keys = changes_keys or plan.changes_keys
                doubts += plan.doubts_under(index) if plan.doubts else ()
                if plan.write:
                    coerced[index], writers[index] = plan.value, plan.write
        write = partial(editing.edit_entries, writers, {}, {}) if writers else None
        return Plan(
            coerced if writers else items,
            Gap.NONE,
            misses,
            strays,
            cost,
            write,
            None,
            tuple(doubts),
            changes_keys,
        )

    def _conversions(self, value: Any, slot: Slot, name: str) -> Iterator[Plan]:
        if type(value) is str and (unwrapped := self._unwrapped(value, slot)):
            yield unwrapped
            return
        if not self._coerce:
            return
        if type(value) is dict:
            if inside := self._inside_wrapper(value, slot, name):
                yield inside
                return
            yield from _as_string(value, slot, name)
        elif type(value) is list:
            yield from self._only_item(value, slot)
        for shape in slot.shapes:
            if type(value) is list:
                yield from self._in_object(value, shape)
            elif type(value) is not dict:
                yield from _other_scalars(value, shape)
            yield from self._in_list(value, shape)

    def _unwrapped(self, text: str, slot: Slot) -> Plan | None:
        if CONTAINERS.isdisjoint(slot.types):
            return None
        if text not in self._held:
            self._held[text] = self._read(text)
        held = self._held[text]
        if held is None:
            return None
        inner = self.plan(held.value, slot)
        if type(held.value) is str and inner.rule is not UNWRAP_STRING:
            return None
        if inner.gap is Gap.KIND or not accounts_for(slot, held, partial(editing.written, held, inner.write)):
            return None
        return inner.changed(UNWRAP_STRING, partial(editing.unquote, held, inner.write))

    def _inside_wrapper(self, value: dict[str, Any], slot: Slot, name: str) -> Plan | None:
        key = keys.wrapper_key(value, slot)
        if key is None:
            return None
        inner = self.plan(value[key], slot, name)
        if inner.gap or inner.rule in _TO_STRING:
            return None
        in_call = self._tool is not None
        if keys.is_neutral(key, slot, (name, self._tool or ""), in_call=in_call):
            inner = inner._replace(changes_keys=True)
        elif in_call or not _is_the_thing_itself(value[key], inner, slot):
            return None
        write = partial(editing.keep_only, key, rules.WRAPPER_KEY, inner.write)
        return inner.changed(rules.WRAPPER_KEY, write)

    def _only_item(self, items: list[Any], slot: Slot) -> Iterator[Plan]:
        if len(items) == 1:
            inner = self.plan(items[0], slot)
            if not inner.gap and inner.rule not in (rules.OBJECT_TO_STRING, rules.ITEM_TO_LIST):
                write = partial(editing.keep_only, 0, rules.LIST_TO_ITEM, inner.write)
                yield inner.changed(rules.LIST_TO_ITEM, write)

    def _in_list(self, value: Any, shape: Shape) -> Iterator[Plan]:
        if "array" not in shape.types or value is None or value in ([], {}):
            return
        slot = shape.item(0)
        inner = self.plan(value, slot)
        if inner.gap or inner.rule in (rules.OBJECT_TO_STRING, rules.ITEM_TO_LIST, rules.NULL_WORD):
            return
        if type(value) is str and not _is_one_item(value, inner, slot):
            return
        write = partial(editing.enclose, "[", "]", rules.ITEM_TO_LIST, inner.write)
        misses = inner.misses + (not shape.allows([inner.value]))
        outer = inner._replace(value=[inner.value], misses=misses, doubts=inner.doubts_under(0))
        yield outer.changed(rules.ITEM_TO_LIST, write)

    def _in_object(self, items: list[Any], shape: Shape) -> Iterator[Plan]:
        key = key_of_list(shape)
        if key is not None and not (inner := self.plan(items, shape.member(key))).gap:
            write = partial(editing.enclose, f"{{{shown(key)}: ", "}", rules.LIST_TO_OBJECT, inner.write)
            outer = inner._replace(value={key: inner.value}, doubts=inner.doubts_under(key))
            yield outer.changed(rules.LIST_TO_OBJECT, write)


def key_of_list(shape: Shape) -> str | None:
    """Of an object that is there only to hold a list."""
    names = list(dict.fromkeys(shape.required or shape.properties))
    if "object" not in shape.types or len(names) != 1:
        return None
    slot = shape.member(names[0])
    return names[0] if "array" in slot.types and list not in slot.free else None


def _reason_to_drop(key: str, member: Any, slot: Slot, shape: Shape) -> Rule | None:
    if shape.requires(key):
        return None
    if not slot.shapes:
        return rules.FORBIDDEN_KEY
    is_empty = member in (None, "") or (member == {} and CONTAINERS.isdisjoint(slot.types))
    return rules.EMPTY_MEMBER if is_empty and key in shape.properties else None


def _is_the_thing_itself(inside: Any, plan: Plan, slot: Slot) -> bool:
    """What it takes to drop a key that may say something, as in `{"usd": 5}`."""
    if type(plan.value) is dict:
        return plan.rule is not rules.LIST_TO_OBJECT and any(map(slot.knows, plan.value))
    return type(plan.value) is list and (plan.rule is not rules.ITEM_TO_LIST or type(inside) is dict)


def _as_string(value: dict[str, Any], slot: Slot, name: str) -> Iterator[Plan]:
    """Not where an object is allowed too: the string would hide what is wrong with it."""
    if CONTAINERS.isdisjoint(slot.types) and keys.may_be_meant_as_text(value, slot, name):
        text = shown(value)
        if any(shape.takes_kind_of(text) and shape.allows(text) for shape in slot.shapes):
            yield Plan(text).changed(rules.OBJECT_TO_STRING, editing.quote_object)


def _is_one_item(text: str, as_item: Plan, slot: Slot) -> bool:
    if TYPE_OF[type(as_item.value)] in CONTAINERS or all(shape.constants for shape in slot.shapes):
        return not as_item.fails
    return text.strip().casefold() not in words.NULL_WORDS and not words.may_be_a_list(text)


def _other_scalars(value: Any, shape: Shape) -> Iterator[Plan]:
    """Those of a kind that the shape takes."""
    for plan in _from_string(value, shape) if isinstance(value, str) else _from_literal(value):
        if not shape.takes_kind_of(plan.value):
            continue
        if shape.allows(plan.value):
            yield plan
        elif shape.constants is None:
            yield plan._replace(misses=1)  # so that the error tells of the bound, not of the type


def _written(text: str, rule: Rule) -> Plan:
    return Plan(json.loads(text)).changed(rule, partial(editing.replace, text, rule))


def _from_string(text: str, shape: Shape) -> Iterator[Plan]:
    text = text.strip()
    word = text.casefold()
    bare = words.undecorated(text)
    if shape.constants:
        spelled = shape.constants_by_spelling
        for constant in spelled.get(words.spelling_of(text)) or spelled.get(words.spelling_of(bare), []):
            yield _written(shown(constant), rules.ENUM_SPELLING)
    if word in words.NULL_WORDS:
        # An enum's own "none" comes first.
        null = _written("null", rules.NULL_WORD)
        yield null._replace(cost=null.cost + 1)
    if word in words.BOOLEANS:
        yield _written(shown(words.BOOLEANS[word]), rules.STRING_TO_BOOLEAN)
    elif bare.casefold() in words.BOOLEAN_WORDS:
        yield _written(shown(words.BOOLEAN_WORDS[bare.casefold()]), rules.BOOLEAN_WORD)
    if "integer" in shape.types:
        yield from _number(text, shape)


def _number(text: str, shape: Shape) -> Iterator[Plan]:
    whole = "number" not in shape.types
    is_plain = words.PLAIN_NUMBER.fullmatch(text)
    digits = text if is_plain else words.formatted_number(text)
    if digits is None or (is_plain and whole and words.THOUSANDS_OR_FRACTION.fullmatch(text)):
        return
    try:
        number, exact = json.loads(digits), Decimal(digits)
    except (ValueError, ArithmeticError):  # too many digits
        return
    if isinstance(number, float):
        if math.isinf(number) or (exact and not number) or (whole and exact != exact.to_integral_value()):
            return  # it would be rounded
        if whole:
            digits = str(int(exact))
        elif Decimal(repr(number)) != exact and "string" in shape.types:
            digits = shown(digits)  # pydantic would round a Decimal that is written as a number
    yield _written(digits, rules.STRING_TO_NUMBER if is_plain else rules.FORMATTED_NUMBER)


def _from_literal(value: Any) -> Iterator[Plan]:
    if isinstance(value, bool):
        yield _written(shown(shown(value)), rules.LITERAL_TO_STRING)
    elif value is not None:
        yield Plan(shown(value)).changed(rules.NUMBER_TO_STRING, editing.quote_number)
        if isinstance(value, int) and value in (0, 1):
            yield _written(shown(bool(value)), rules.BOOLEAN_WORD)
