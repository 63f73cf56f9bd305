"""What an object's keys mean to a schema: other spellings, flattened paths, wrappers, or its own echo."""

from __future__ import annotations

import re
from typing import Any

from almostjson.retry import clip
from almostjson.schema.shapes import ALL_TYPES, Shape, Slot, same, shown
from almostjson.schema.validator import Violation
from almostjson.schema.words import TYPE_ALIASES, spelling_of, words_in
from almostjson.text.positions import Path, format_path

_PATH = re.compile(r"[^.\[\]]+(?:\.[^.\[\]]+|\[[^.\[\]]+\])+")
_STEP = re.compile(r"[^.\[\]]+")
_INDEX = re.compile(r"[0-9]{1,9}")

# A key made of these words alone says nothing of what it holds: `arguments`, `tool_input`, `$PARAMETER_NAME`.
_NEUTRAL = frozenset(
    "arg args argument arguments data element input inputs item items json kwargs param parameter parameters "
    "params payload properties root value values".split()
)
_QUALIFIERS = frozenset("call example function name object tool".split())
# These wrap a reply's answer, but may mean something in a call's arguments.
_OF_ANSWERS = frozenset("answer output response result results".split())
_OF_TEXT = frozenset("content string text".split())
_OF_FAILURE = frozenset(
    "err error errors exception exceptions failed failure failures fault traceback warning warnings".split()
)
# A field that is named or described in these words may well hold JSON as text.
_OF_DOCUMENTS = frozenset("body content contents data json payload".split())

ECHO = Violation((), "this repeats the schema; give the value that it describes")

_STRUCTURAL = frozenset("$defs $ref $schema allOf anyOf definitions items oneOf properties type".split())
_KEYWORDS = _STRUCTURAL | frozenset(
    "$comment $id additionalProperties const default description discriminator enum examples "
    "exclusiveMaximum exclusiveMinimum format maxItems maxLength maximum minItems minLength minimum "
    "multipleOf nullable pattern patternProperties prefixItems required title uniqueItems".split()
)


def has_loose_keys(value: Any, slot: Slot) -> bool:
    """Whether a valid value may yet be coerced: for a misspelled or flattened key, a wrapper or an echo."""
    if type(value) not in (dict, list) or not slot.describes_entries:
        return False
    if type(value) is list:
        if not slot.leading and not slot.at(0).describes_entries:
            return False
        return any(has_loose_keys(item, slot.at(min(at, slot.leading))) for at, item in enumerate(value))
    if (unknown := value.keys() - slot.declared) and slot.spellings:
        is_suspect = len(unknown) == len(value) or "type" in unknown or "properties" in unknown
        if (
            is_suspect
            or not slot.spellings.isdisjoint(map(spelling_of, unknown))
            or any(map(_PATH.fullmatch, unknown))
        ):
            return True
    containers = [key for key, member in value.items() if type(member) in (dict, list)]
    return any(has_loose_keys(value[key], slot.at(key)) for key in containers)


def respelled(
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
        if shape.keeps_extras:
            free = list(filter(shape.requires, free))
        if len(free) > 1:
            doubts.append(Violation((key,), f"this key could stand for {' or for '.join(map(shown, free))}"))
        elif free and key not in matches:
            claims.setdefault(free[0], []).append(key)
    for name, (first, *others) in claims.items():
        if rival := next((key for key in others if not same(value[key], value[first])), None):
            message = f"both {shown(first)} and {shown(rival)} could stand for {shown(name)}; give it once"
            doubts.append(Violation((rival,), message))
    return {keys[0]: name for name, keys in claims.items()}, doubts


def flattened_paths(value: dict[str, Any], unknown: list[str], shape: Shape) -> dict[str, Path]:
    """The path for each key such as `beds[0].crop` that the schema can follow from end to end."""
    paths: dict[str, Path] = {}
    present = {spelling_of(key) for key in value}
    for key in filter(_PATH.fullmatch, unknown):
        head, *steps = (step.strip("'\"") for step in _STEP.findall(key))
        names = shape.keys_by_spelling.get(spelling_of(head), [])
        if not names or not present.isdisjoint((spelling_of(head), *map(spelling_of, names))):
            continue
        if shape.keeps_extras and not shape.requires(names[0]):
            continue
        slot = shape.member(head if head in names else names[0])
        if further := _followed(steps, slot):
            paths[key] = head, *further
    return paths


def _followed(steps: list[str], slot: Slot) -> Path:
    path: list[str | int] = []
    for step in steps:
        objects = [shape for shape in slot.shapes if shape.asks_for_kind_of({})]
        declared = [key for shape in objects for key in shape.keys_by_spelling.get(spelling_of(step), ())]
        if _INDEX.fullmatch(step) and any(shape.asks_for_kind_of([]) for shape in slot.shapes):
            path.append(int(step))
            slot = slot.at(int(step))
        elif declared or any(shape.is_map for shape in objects):
            path.append(step)
            slot = slot.at(step if step in declared or not declared else declared[0])
        else:
            return ()
    return tuple(path)


def nested(value: dict[str, Any], paths: dict[str, Path]) -> tuple[dict[str, Any], dict[str, Path]]:
    """The value with each key at its path, and all the paths in the order of its text.

    Raises ValueError if keys clash, or if a list would have a hole.
    """
    tree: dict[Any, Any] = {}  # its leaves are the keys of `value`
    for key in value:
        *steps, last = paths.get(key, (key,))
        branch: Any = tree
        for step in steps:
            branch = branch.setdefault(step, {}) if isinstance(branch, dict) else None
        if not isinstance(branch, dict) or last in branch:
            raise ValueError(f"{clip(shown(key), 60)} gives a value that another key gives too")
        branch[last] = key
    ordered: dict[str, Path] = {}

    def build(branch: Any, path: Path) -> Any:
        if isinstance(branch, str):
            ordered[branch] = path
            return value[branch]
        if all(isinstance(step, str) for step in branch):
            return {step: build(inner, (*path, step)) for step, inner in branch.items()}
        if branch.keys() != set(range(len(branch))):
            raise ValueError(f"the items of {format_path(path)} must be numbered from 0, with none left out")
        return [build(branch[index], (*path, index)) for index in range(len(branch))]

    return build(tree, ()), ordered


def wrapper_key(value: dict[str, Any], slot: Slot) -> str | None:
    """The key that may only wrap the value that is wanted."""
    key = "properties" if _is_filled_in(value) else next(iter(value)) if len(value) == 1 else None
    return None if key is None or slot.knows(key) or _reports_failure(key) else key


def _reports_failure(key: str) -> bool:
    return not _OF_FAILURE.isdisjoint(words_in(key))


def is_neutral(key: str, slot: Slot, names: tuple[str, ...], *, in_call: bool) -> bool:
    """Whether nothing is lost with the key. `names` are those of the value itself: its key, or its tool."""
    if spelling_of(key) in map(spelling_of, names) or any(shape.is_called(key) for shape in slot.shapes):
        return True
    words = set(words_in(key))
    qualifiers = _QUALIFIERS.union(*map(words_in, names))
    if "object" not in slot.types and len(words) == 1 and words <= _OF_TEXT:
        return "string" in slot.types
    neutral = _NEUTRAL if in_call else _NEUTRAL | _OF_ANSWERS
    return not key or (bool(words & neutral) and words <= neutral | qualifiers)


def may_be_meant_as_text(value: dict[str, Any], slot: Slot, name: str) -> bool:
    """Whether an object that stands for the string `name` is a document, and not that string in a wrapper."""
    if any(type(member) in (dict, list) and member for member in value.values()):
        return not (len(value) == 1 and _reports_failure(*value))
    wrapping = {key for key in value if is_neutral(key, slot, (name,), in_call=False)}
    if len(value) > 1:
        return not (wrapping and _KEYWORDS.issuperset(value.keys() - wrapping))
    if wrapping or _KEYWORDS.issuperset(value) or _reports_failure(*value):
        return False
    notes = [
        note
        for shape in slot.shapes
        for word in ("description", "contentMediaType")
        for note in shape.each(word)
    ]
    is_document = not _OF_DOCUMENTS.isdisjoint(words_in(name)) or "json" in str(notes).lower()
    return is_document or str not in map(type, value.values())


def echoes_answer(value: Any, root: Slot) -> bool:
    """Whether a whole answer is the schema, or the schema's table of properties."""
    if not (isinstance(value, dict) and value):
        return False
    if not _STRUCTURAL.isdisjoint(value) and echoes(value, root):
        return True
    for key, entry in value.items():
        if not (isinstance(entry, dict) and key in root.declared and echoes(entry, root.at(key))):
            return False
    return True


def echoes(value: dict[str, Any], slot: Slot) -> bool:
    """Whether the object describes the value that the slot wants."""
    if "object" not in slot.types:
        return _names_type(value, slot) or _quotes_schema(value, slot)
    if not _KEYWORDS.issuperset(value) or any(
        shape.is_map and "object" in shape.types for shape in slot.shapes
    ):
        return False  # a map may well hold a schema
    if _STRUCTURAL.isdisjoint(value.keys() - slot.declared):
        return False
    if isinstance(members := value.get("properties"), dict):
        return all(map(_is_schema, members.values()))  # otherwise it is filled in, and a wrapper
    return _names_type(value, slot) or _quotes_schema(value, slot)


def _is_filled_in(value: dict[str, Any]) -> bool:
    """Whether an answer may stand in `properties`, with the schema's other keywords left around it."""
    return "properties" in value and _KEYWORDS.issuperset(value) and value.get("type", "object") == "object"


def _is_schema(value: Any) -> bool:
    if not (isinstance(value, dict) and _KEYWORDS.issuperset(value)):
        return False
    if "type" in value:
        return bool(_type_names(value))
    return not value or "enum" in value or "const" in value or not _STRUCTURAL.isdisjoint(value)


def _type_names(value: dict[str, Any]) -> list[str]:
    names: list[Any] = value["type"] if isinstance(value.get("type"), list) else [value.get("type")]
    names = [TYPE_ALIASES.get(name, name) for name in (str(name).lower() for name in names if name)]
    return names if ALL_TYPES.issuperset(names) else []


def _names_type(value: dict[str, Any], slot: Slot) -> bool:
    return not slot.types.isdisjoint(_type_names(value))


def _quotes_schema(value: dict[str, Any], slot: Slot) -> bool:
    if not (value and _KEYWORDS.issuperset(value)):
        return False
    return not value.keys().isdisjoint(("$ref", "anyOf", "oneOf", "allOf", "enum")) or any(
        value.items() <= part.items() for shape in slot.shapes for part in shape.parts
    )
