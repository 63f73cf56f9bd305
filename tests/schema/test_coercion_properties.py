"""Generated schemas and values: sloppy ones come back whole, and spoilt ones are refused."""

import json
import random
import re

import jsonschema
import pytest

from almostjson import RepairError, SchemaError, repair, repair_all
from tests.support import cases
from tests.support.promises import check_record

SEEDS = range(8)
KEYS = ["room_id", "due_date", "net_sum", "tag_list", "is_open", "größe_cm"]
WORDS = ["fjord", "Lamp oil", 'a "b"', "C:\\x", "é😀", "x\ty"]
SCALARS = {
    "integer": lambda draw: draw.choice([0, -7, 42, 1234, 9876543]),
    "number": lambda draw: draw.choice([2.5, -0.25, 1234.5]),
    "boolean": lambda draw: draw.random() < 0.5,
    "string": lambda draw: draw.choice([*WORDS, "18"]),
}


def a_schema(draw, depth):
    kind = draw.choice([*SCALARS, "enum", *["object", "array", "union"] * depth])
    if kind == "enum":
        return {"enum": ["in_progress", "paid"]}
    if kind == "array":
        return {"type": "array", "items": a_schema(draw, depth - 1)}
    if kind == "object":
        return a_record(draw, depth)
    if kind == "union":
        return {"oneOf": [a_record(draw, depth, kind={"const": tag}) for tag in ("cat", "dog")]}
    return {"type": kind}


def a_record(draw, depth, **members):
    members |= {key: a_schema(draw, depth - 1) for key in draw.sample(KEYS, draw.randint(2, 3))}
    return {"type": "object", "properties": members, "required": list(members)}


class Writer:
    """Draws a value, and what a careless model may write for it. One spoilt part makes the whole hopeless."""

    def __init__(self, draw, spoils=0):
        self.draw = draw
        self.spoils = spoils

    def pair(self, schema):
        if "oneOf" in schema:
            return self.pair(self.draw.choice(schema["oneOf"]))
        kind = schema.get("type")
        value, sloppy = {"object": self.record, "array": self.items}.get(kind, self.scalar)(schema)
        if self.spoils and self.draw.random() < 0.3 and "const" not in schema:
            self.spoils -= 1
            return value, self.draw.choice(self.spoilt(kind, sloppy))
        if kind in ("object", "array") and self.draw.random() < 0.3:
            return value, self.draw.choice([self.text(sloppy), {"result": sloppy}])
        return value, sloppy

    def record(self, schema):
        value, sloppy = {}, {}
        for key, member in schema["properties"].items():
            spelled = self.draw.choice(
                [key, key, key.title().replace("_", ""), key.upper().replace("_", " ")]
            )
            value[key], sloppy[spelled] = self.pair(member)
        return value, sloppy

    def items(self, schema):
        pairs = [self.pair(schema["items"]) for _ in range(self.draw.choice([2, 3]))]
        return [value for value, _ in pairs], [sloppy for _, sloppy in pairs]

    def scalar(self, schema):
        if "type" not in schema:
            value = self.draw.choice(schema.get("enum") or [schema["const"]])
            return value, self.draw.choice([value, value.upper(), value.title().replace("_", " ")])
        value = SCALARS[schema["type"]](self.draw)
        if isinstance(value, str):
            forms = [int(value)] if value.isdigit() else [[value]]
        elif isinstance(value, bool):
            forms = [str(value), "yes" if value else "no"]
        else:
            forms = [str(value), f"{value:,}", f"${value:,}", [value]]
        return value, self.draw.choice([value, *forms])

    @staticmethod
    def spoilt(kind, sloppy):
        if kind == "object":
            return [dict(list(sloppy.items())[:-1]), {"type": "object", "properties": {}}, [sloppy, sloppy]]
        return {
            "array": lambda: [[*sloppy, None], "red,teal", None],
            "integer": lambda: [2.5, "2.5", "about 5", [1, 2]],
            "number": lambda: ["12%", "3 or 4", {"type": "number"}],
            "boolean": lambda: ["yes and no", 7],
            "string": lambda: [{"type": "string"}, ["a", "b"], None],
            None: lambda: ["not paid", "pai"],
        }[kind]()

    def text(self, value):
        strict = json.dumps(value, ensure_ascii=self.draw.random() < 0.5, indent=self.draw.choice([None, 1]))
        return self.draw.choice([strict, repr(value), re.sub(r"([}\]])$", r",\1", strict)])


def trials(seed, spoils):
    draw = random.Random(seed)
    for _ in range(25):
        schema = a_record(draw, 3)
        writer = Writer(draw, spoils)
        value, sloppy = writer.pair(schema)
        if not writer.spoils and not isinstance(sloppy, str):
            around = draw.choice(["%s", "\ufeff%s\r\n", "Here it is:\n```json\n%s\n```\nDone."])
            yield schema, around % writer.text(sloppy), value


@pytest.mark.parametrize("seed", SEEDS)
def test_a_sloppy_value_comes_back_whole_and_on_the_record(seed):
    for schema, text, value in trials(seed, spoils=0):
        result = repair(text, schema=schema, coerce=True, max_risk="inferred")
        check_record(result)
        assert cases.same(result.value, value), text
        (alone,) = repair_all(text, schema=schema, coerce=True)
        check_record(alone, whole=False)
        assert cases.same(alone.value, value), text


@pytest.mark.parametrize("seed", SEEDS)
def test_nothing_is_invented_rounded_dropped_or_picked_out(seed):
    for schema, text, _ in trials(seed, spoils=1):
        with pytest.raises(SchemaError):
            print(text, repair(text, schema=schema, coerce=True).value)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_record_holds_for_damaged_text(seed):
    draw = random.Random(seed)
    for schema, text, _ in trials(seed, spoils=0):
        at = draw.choice([at for at, character in enumerate(text) if character in "\"'}],"])
        for damaged in (text[:at] + text[at + 1 :], text.rstrip("}]\r\n")):
            try:
                result = repair(damaged, schema=schema, coerce=True)
            except RepairError as error:
                assert error.retry_message() and 0 <= error.pos <= len(damaged)
            else:
                check_record(result)


def loosened(draw, schema):
    """With keywords left out and branches added, so that values of other shapes are valid too."""
    if not isinstance(schema, dict):
        return [loosened(draw, each) for each in schema]
    kept = {
        keyword: value for keyword, value in schema.items() if draw.random() < 0.6 or keyword == "properties"
    }
    for keyword in filter(kept.__contains__, ("items", "oneOf")):
        kept[keyword] = loosened(draw, kept[keyword])
    if "properties" in kept:
        kept["properties"] = {key: loosened(draw, each) for key, each in kept["properties"].items()}
    return {"anyOf": [kept, a_schema(draw, 1)]} if draw.random() < 0.3 else kept


def a_value(draw, depth):
    if depth and draw.random() < 0.7:
        entries = {key: a_value(draw, depth - 1) for key in draw.sample([*KEYS, "bar"], draw.randint(0, 2))}
        return entries if draw.random() < 0.7 else list(entries.values())
    return draw.choice([None, True, 1, 2.5, "", "6", "yes", "PAID", "[1]"])


@pytest.mark.parametrize("seed", SEEDS)
def test_a_valid_value_with_no_respelled_key_is_untouched(seed):
    draw, tried = random.Random(seed), 0
    for _ in range(25):
        schema = loosened(draw, a_schema(draw, 2))
        values = [a_value(draw, 3) for _ in range(20)]
        for value in filter(jsonschema.Draft202012Validator(schema).is_valid, values):
            assert not repair(json.dumps(value), schema=schema, coerce=True).rewrites, (schema, value)
            tried += 1
    assert tried > 50
