"""A value that is still arriving, with the keys and types that it will have. No user's validator runs."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from almostjson.errors import LimitError
from almostjson.schema import keys
from almostjson.schema.coercion import Plan, key_of_list
from almostjson.schema.shapes import BUILDERS, FIELD_OF, Shape, Slot
from almostjson.schema.validation import Schema
from almostjson.text.positions import Path

_ABSENT: Any = object()  # it cannot be shown, or not yet


class _Converted:
    """The finished entries of one open container: as they were read, and as they are shown."""

    def __init__(self, shown: Any) -> None:
        self.entries: list[Any] = []
        self.shown = shown
        self.has_content = False  # some entry is one that the schema asks for


class PartialValues:
    """For one stream. Each finished entry is converted once; after that it is only compared and copied, in C.

    `open_path` leads to the innermost value that is unfinished, and is None if the whole value has ended.
    """

    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        # For each container that was open in this call and in the last, by its depth and shape.
        self._open: dict[tuple[int, Shape], _Converted] = {}
        self._was_open: dict[tuple[int, Shape], _Converted] = {}
        self._last: tuple[Any, Path | None, Any] = _ABSENT, None, None

    def of(self, value: Any, open_path: Path | None) -> Any:
        """None if the value is not the answer, or does not show that yet. What it gives never changes."""
        if (value, open_path) != self._last[:2]:
            self._was_open, self._open, shown = self._open, {}, _ABSENT
            with suppress(RecursionError, LimitError):
                if not keys.echoes_answer(value, self._schema.root):
                    shown = self._convert(value, self._schema.root, open_path, "", needs_content=True)
            self._last = value, open_path, None if shown is _ABSENT else shown
        return self._last[2]

    def fits(self, value: Any) -> bool:
        """Whether a value that has ended may be the answer, as far as can be told with no validator."""
        with suppress(RecursionError, LimitError):
            plan = self._plan(value, self._schema.root, "")
            return not (
                plan.gap or plan.misses or plan.doubts or keys.echoes_answer(value, self._schema.root)
            )
        return False

    def _plan(self, value: Any, slot: Slot, name: str) -> Plan:
        return self._schema.coercer(self._schema.coerce, trusting=False).plan(value, slot, name)

    def _convert(self, value: Any, slot: Slot, open_path: Path | None, name: str, needs_content: bool) -> Any:
        """With `needs_content`, a container is absent until it holds something that the schema asks for."""
        if open_path is None:
            plan = self._plan(value, slot, name)
            if keys.ECHO in plan.doubts:
                return _ABSENT
            value = plan.value
        if type(value) not in (dict, list):
            return _scalar(value, slot, is_open=open_path is not None)
        if type(value) in slot.free:
            return value
        if open_path is not None and self._schema.coerce:
            reshaped = self._reshaped(value, slot, open_path, name)
            if reshaped is not _ABSENT:
                return reshaped
        shape = self._shape_of(value, slot, open_path)
        return self._container(value, shape, open_path, needs_content) if shape else _ABSENT

    def _reshaped(self, value: Any, slot: Slot, open_path: Path, name: str) -> Any:
        """An open container as coercion will leave it: without a wrapper, or within a list or an object."""
        takers = [shape for shape in slot.shapes if shape.takes_kind_of(value)]
        if any(type(value) is list or shape.is_map or shape.keeps_extras for shape in takers):
            return _ABSENT
        # Each is the value to convert in its place, and the path that is open within that.
        options: list[tuple[Any, Path | None]] = []
        key = keys.wrapper_key(value, slot) if type(value) is dict else None
        # A key such as `$defs` begins an echo of the schema.
        if key is not None and type(value[key]) in (dict, list) and not key.startswith("$"):
            options.append((value[key], _within(open_path, key)))
        if type(value) is dict and not takers and "array" in slot.types:
            options.append(([value], (0, *open_path)))
        if type(value) is list:
            if len(value) == 1 and type(value[0]) is dict:
                options.append((value[0], _within(open_path, 0)))
            options += [
                ({key: value}, (key, *open_path)) for key in filter(None, map(key_of_list, slot.shapes))
            ]
        converted = (self._convert(other, slot, path, name, needs_content=True) for other, path in options)
        return next((each for each in converted if each is not _ABSENT), _ABSENT)

    def _shape_of(self, value: Any, slot: Slot, open_path: Path | None) -> Shape | None:
        """The branch of a union. While the value is open, none until one is ahead of the others."""
        shapes = [shape for shape in slot.shapes if shape.takes_kind_of(value)]
        if len(shapes) < 2:
            return shapes[0] if shapes else None
        distances = [self._distance(value, shape, open_path) for shape in shapes]
        is_undecided = open_path is not None and distances.count(min(distances)) > 1
        return None if is_undecided else shapes[distances.index(min(distances))]

    def _distance(self, value: Any, shape: Shape, open_path: Path | None) -> tuple[int, ...]:
        if type(value) is list:
            has_first = value and _within(open_path, 0) is None
            return self._plan(value[0], shape.item(0), "").score if has_first else ()
        wrong_tags = known = 0
        for key, member in value.items():
            name = self._name_of(key, shape, {})
            known += name in shape.properties
            if name in shape.properties and shape.member(name).is_tag and _within(open_path, key) is None:
                wrong_tags += self._plan(member, shape.member(name), name).fails
        return (
            wrong_tags,
            -known,
            0 if open_path is not None else sum(key not in value for key in shape.required),
        )

    def _name_of(self, key: str, shape: Shape, earlier: dict[str, Any]) -> str:
        if key in shape.properties or not self._schema.coerce or shape.has_pattern_for(key):
            return key
        taken = {name: None for name, field in shape.field_of.items() if field in earlier}
        return keys.respelled({**taken, key: None}, [key], shape)[0].get(key, key)

    def _container(self, value: Any, shape: Shape, open_path: Path | None, needs_content: bool) -> Any:
        entries = list(value.items()) if type(value) is dict else value
        done = _Converted(type(value)())
        if open_path is not None:
            place = len(self._open), shape
            earlier = self._was_open.get(place, done)
            is_same = (
                type(earlier.shown) is type(value) and entries[: len(earlier.entries)] == earlier.entries
            )
            done = self._open[place] = earlier if is_same else done
        # A repeated key keeps its first place, so the open entry need not be the last.
        finished = len(entries)
        if open_path:
            last = entries[-1][0] if type(value) is dict else finished - 1
            finished = finished - 1 if last == open_path[0] else list(value).index(open_path[0])
        for at in range(len(done.entries), finished):
            is_needed = needs_content and not done.has_content
            done.has_content |= self._add(done.shown, entries, at, shape, open_path, is_needed)
            done.entries.append(entries[at])
        shown, has_content = done.shown.copy(), done.has_content
        for at in range(len(done.entries), len(entries)):
            has_content |= self._add(shown, entries, at, shape, open_path, needs_content and not has_content)
        if needs_content and not has_content and (value or open_path is not None):
            return _ABSENT
        return _built(shown, shape)

    def _add(
        self,
        shown: Any,
        entries: list[Any],
        at: int,
        shape: Shape,
        open_path: Path | None,
        needs_content: bool,
    ) -> bool:
        """Puts one entry into `shown`, and tells whether it is one that the schema asks for."""
        if type(shown) is list:
            inner = _within(open_path, at)
            item = self._convert(entries[at], shape.item(at), inner, "", needs_content)
            if item is not _ABSENT or inner is None:
                shown.append(None if item is _ABSENT else item)
            return item is not _ABSENT
        key, member = entries[at]
        name = self._name_of(key, shape, shown)
        is_known = shape.is_map or name in shape.properties or shape.has_pattern_for(name)
        # While the object is open, an unknown key may yet be nested or dropped. pydantic ignores it.
        if not (is_known or shape.keeps_extras or (open_path is None and not shape.each(FIELD_OF))):
            return False
        member = self._convert(member, shape.member(name), _within(open_path, key), name, False)
        if member is not _ABSENT:
            shown[shape.field_of.get(name, name)] = member
        return is_known and member is not _ABSENT


def _within(open_path: Path | None, step: str | int) -> Path | None:
    return open_path[1:] if open_path and open_path[0] == step else None


def _scalar(value: Any, slot: Slot, *, is_open: bool) -> Any:
    """Half of a string is a string, but half of a date or of an enum's word is nothing yet."""
    for shape in slot.shapes:
        if not shape.takes_kind_of(value):
            continue
        if is_open and (shape.constants is not None or (type(value) is str and shape.each(BUILDERS))):
            continue
        if (is_open or shape.allows(value)) and (built := _built(value, shape)) is not _ABSENT:
            return built
    # What pydantic converts by itself, such as "2" for an int without `coerce`.
    lax = (_built(value, shape) for shape in slot.shapes if shape.each(BUILDERS) and not shape.described)
    return _ABSENT if is_open else next((each for each in lax if each is not _ABSENT), _ABSENT)


def _built(value: Any, shape: Shape) -> Any:
    try:
        for builders in reversed(shape.each(BUILDERS)):
            for build in builders:
                value = build(value)
    except (ValueError, TypeError):
        return _ABSENT
    return value
