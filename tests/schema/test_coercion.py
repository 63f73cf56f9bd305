"""Each row of the table of coercions, and each thing that is never done. The cases are model-labelled."""

# ruff: noqa: E501

import dataclasses
import datetime
import decimal
import enum
import re
import uuid
from pathlib import Path
from typing import Annotated, Literal, NamedTuple, Optional

import pydantic
import pytest
from pydantic import BaseModel, Field
from typing_extensions import TypedDict

from almostjson import RepairError, SchemaError, loads, parse, repair, repair_all, tool_calls
from almostjson.rules import Rule
from almostjson.schema import rules
from tests.support import cases
from tests.support.promises import check_record

SAFE, INFERRED, LOSSY = "safe", "inferred", "lossy"


class Line(BaseModel):
    sku: str
    qty: int = 1


class Room(BaseModel, extra="forbid"):
    room_id: str
    max_guests: int | None = None


class Loose(BaseModel):
    name: str = "?"
    age: int = 0


class Order(BaseModel):
    lines: list[Line]
    note: str = ""


class Cat(BaseModel):
    kind: Literal["cat"]
    lives: int


class Dog(BaseModel):
    kind: Literal["dog"]
    lives: str
    tricks: list[str] = []


class Tree(BaseModel):
    size: int
    children: list["Tree"] = []


class Twins(BaseModel):
    user_id: int = 0
    userid: int = 0


class Shelf(BaseModel):
    top: Line
    count: int


Pet = Annotated[Cat | Dog, Field(discriminator="kind")]
State = Literal["paid", "in_progress", "A+", "A-"]


def both(model):
    """The type, and its JSON Schema."""
    return model, pydantic.TypeAdapter(model).json_schema()


# fmt: off
COERCED = [
    (int, '"6"', 6, SAFE),
    (int, "' -6 '", -6, SAFE),
    (int, '"6.0"', 6, SAFE),
    (float, '"2.5e3"', 2500, SAFE),
    (bool, '"False"', False, SAFE),
    (str, "18", "18", SAFE),
    (list[str], "[1.50, 1e3, 12345678901234567890123]", ["1.50", "1e3", "12345678901234567890123"], SAFE),
    (list[str], "[+4930123, 0x1F]", ["+4930123", "0x1F"], INFERRED),
    (list[int], '"[1, \\"2\\"]"', [1, 2], SAFE),
    (Order, """{"lines": "[{'sku': '\\u00e9\\ud83d\\ude00', qty: '2',}]"}""", {"lines": [{"sku": "é😀", "qty": 2}]}, SAFE),
    (Order, '{"lines": ["{\\"sku\\": 5}"]}', {"lines": [{"sku": "5"}]}, SAFE),
    (Order, '{"lines": "[{\\"sku\\": \\"a"}', {"lines": [{"sku": "a"}]}, LOSSY),
    (dict[str, list[str]], """ "{'a': 'b}" """, {"a": ["b"]}, LOSSY),
    (list[State], '"[paid, In Progress]"', ["paid", "in_progress"], INFERRED),
    (list[float], '["1,234", "$12.50", "-$3", "1.234,50 €", "12,34,567", "007", "１２"]', [1234, 12.5, -3, 1234.5, 1234567, 7, 12], INFERRED),
    (dict[str, float], '{"a": $1,200.50, "b": 1,234}', {"a": 1200.5, "b": 1234}, INFERRED),
    (list[bool], '[yes, "No", 1]', [True, False, True], INFERRED),
    (bool, "Yes\n", True, INFERRED),
    (State, "**Paid**.", "paid", INFERRED),
    (Line, '{"_sku": "a"}', {"sku": "a"}, INFERRED),
    (State, "paid", "paid", INFERRED),
    (dict[str, str], '{"a": 2031-05-06, "b": /usr/bin, "c": New York}', {"a": "2031-05-06", "b": "/usr/bin", "c": "New York"}, INFERRED),
    (list[State], '["PAID", "In Progress", "inProgress", "a-"]', ["paid", "in_progress", "in_progress", "A-"], INFERRED),
    (Room, "{'Room ID': 'b2', maxGuests: '4'}", {"room_id": "b2", "max_guests": 4}, INFERRED),
    (Loose, '{"Name": "Al", "other": 1}', {"name": "Al", "other": 1}, INFERRED),
    (Loose, '{"Name": "Al", "NAME": "Al"}', {"name": "Al", "NAME": "Al"}, INFERRED),
    (list[int | None], '["null", "N/A", "", N/A]', [None] * 4, INFERRED),
    (Literal["none", "some"] | None, '"None"', "none", INFERRED),
    (Loose, '{"name": null, "age": ""}', {}, INFERRED),
    (Order, '{"note": null, "lines": [{"sku": "a", "qty": null}], "note": null}', {"lines": [{"sku": "a"}]}, INFERRED),
    (list[str], '"n-204"', ["n-204"], INFERRED),
    (Order, '{"lines": {"sku": "a"}}', {"lines": [{"sku": "a"}]}, INFERRED),
    (list[list[int]], "[1, 2]", [[1, 2]], INFERRED),
    (int, '["6"]', 6, INFERRED),
    (Line, '[{"sku": "a"}]', {"sku": "a"}, INFERRED),
    (list[int], "[[1, 2]]", [1, 2], INFERRED),
    (Line, 'Here:\n```json\n{"Line": {"sku": "a"}}\n```', {"sku": "a"}, INFERRED),
    (Loose, '{"result": {"data": {"age": "3"}}}', {"age": 3}, INFERRED),
    (Line, '{"title": "Line", "type": "object", "properties": {"sku": "a"}, "required": ["sku"]}', {"sku": "a"}, INFERRED),
    (Line, '{"arguments": "{\\"sku\\": \\"a\\"}"}', {"sku": "a"}, INFERRED),
    (Line, '{"result": {"sku": "a"}', {"sku": "a"}, LOSSY),
    (list[Line], '{"lines": [{"sku": "a"}]}', [{"sku": "a"}], INFERRED),
    (Order, 'So: [{"sku": "a"}].', {"lines": [{"sku": "a"}]}, INFERRED),
    (Line, '{"sku": {\'w\': 1.50}}', {"sku": '{"w": 1.50}'}, INFERRED),
    (Room, '{"x": 1, "room_id": "a", "y": [2], "z": 3}', {"room_id": "a"}, LOSSY),
    (list[Line], '```\n{"sku": "a"}\n{sku: 2} // last\n```', [{"sku": "a"}, {"sku": "2"}], INFERRED),
    (list[Line], 'First {"sku": "a"}, then {"sku": "b"}.', [{"sku": "a"}, {"sku": "b"}], LOSSY),
    (list[Line], '{"sku": A-1}\n{"sku": B-2}', [{"sku": "A-1"}, {"sku": "B-2"}], INFERRED),
    (list[Line], '```json\n{"sku": "a"}\n```\nNot {"sku": "b"}, as you see.', [{"sku": "a"}], INFERRED),
    (list[Pet], '[{"kind": "Cat", "lives": "9"}, {"kind": "dog", "lives": 1, "tricks": "sit"}]', [{"kind": "cat", "lives": 9}, {"kind": "dog", "lives": "1", "tricks": ["sit"]}], INFERRED),
    (int | list[int], '"6"', 6, SAFE),
    (Loose | Room, '{"roomId": 5}', {"room_id": "5"}, INFERRED),
    (tuple[int, str], '["1", 2]', [1, "2"], SAFE),
    (dict[Literal["red", "teal"], int], '{"Red": 1}', {"red": 1}, INFERRED),
    (Tree, '{"size": "1", "children": {"Size": 2, "children": "[]"}}', {"size": 1, "children": [{"size": 2, "children": []}]}, INFERRED),
    (Shelf, '{"top": {"sku": "a", "count": "2"}', {"top": {"sku": "a"}, "count": 2}, INFERRED),
    (Order, '{"lines[0].sku": "a", "lines[0].qty": "2", "note": "n", "lines[1].sku": 1.50}', {"lines": [{"sku": "a", "qty": 2}, {"sku": "1.50"}], "note": "n"}, INFERRED),
    (Order, "{'lines.1.SKU': 'b', 'lines.0.sku': 'a',}", {"lines": [{"sku": "a"}, {"sku": "b"}]}, INFERRED),
    (Shelf, '{"top.sku": "a", "count": 1, "top.sku": "b", "top[qty]": 1}', {"top": {"sku": "b", "qty": 1}, "count": 1}, INFERRED),
    (Shelf, '{"result": {"count": 1, "top.sku": "a', {"count": 1, "top": {"sku": "a"}}, LOSSY),
    (Tree, '{"size": 1, "children[0].size": 2, "children[0].children[0].size": 3}', {"size": 1, "children": [{"size": 2, "children": [{"size": 3}]}]}, INFERRED),
    (Order, '{"lines[1].sku": 5, "lines[0].qty": +7, "lines[0].sku": 6}', {"lines": [{"qty": 7, "sku": "6"}, {"sku": "5"}]}, INFERRED),
    (Shelf, """{"top['sku']": "a", "count": 1}""", {"top": {"sku": "a"}, "count": 1}, INFERRED),
    (Room, '{"room.id": "a"}', {"room_id": "a"}, INFERRED),
    (list[str], '[{"item": "a"}, {"text": "b"}]', ["a", "b"], INFERRED),
    (Line, '{"sku": {"sku": "a"}}', {"sku": "a"}, INFERRED),
    (Order, '{"lines": [], "note": {}}', {"lines": []}, INFERRED),
    (dict[str, str], '{"body": {"name": "a"}}', {"body": '{"name": "a"}'}, INFERRED),
]

NEVER = [
    (Line, '{"qty": 1}'),
    (Line, '{"sku": null}'),
    (int, "2.5"),
    (int, '"2.5"'),
    (int, '"6.0000000000000000001"'),
    (int, '"$12.50"'),
    (list[int], '[1, "many", 3]'),
    (list[int], "[1, null]"),
    (int, "[1, 2]"),
    (tuple[int, int], "[1, 2, 3]"),
    *((float, f'"{text}"') for text in ("12%", "12 kg", "about 5", "1,23", "0,123", "1 2", "1-2", "5k", "€1.234", "$")),
    (State, '"not paid"'),
    (State, '"A"'),
    (bool, '"maybe"'),
    (bool, "2"),
    (Line, '{"sku": {"type": "string"}}'),
    (Line, '{"sku": {"title": "Sku", "type": "string", "value": "a"}}'),
    (Loose, '{"properties": {"name": {"type": "string"}}, "type": "object"}'),
    (Loose, '{"name": {"type": "string"}, "age": {"type": "integer"}}'),
    *((list[str], f'"{text}"') for text in ("red,teal", "red; teal", "red\\nteal", "red and teal", "", "N/A", "[a] b")),
    (list[int], '"1,234"'),
    (list[str], "null"),
    (str, '["a", "b"]'),
    (Loose, '{"Name": "a", "NAME": "b"}'),
    (Twins, '{"UserId": 1}'),
    (Literal["ab", "AB"], '"Ab"'),
    (list[int] | list[bool], '["yes", "no", "1,2"]'),
    (tuple[int, str] | tuple[str, int], '["1", "2"]'),
    (Line | str, '{"qty": 2}'),
    (Line, '{"status": "failed", "data": {"sku": "a"}}'),
    (Tree, '{"children": {"size": 1}}'),
    (int, '{"usd": 5}'),
    (Order, '{"errors": [{"sku": "a"}]}'),
    (Line, '{"type": "Feature", "properties": {"sku": "a"}}'),
    (list[str], '{"error": "no access"}'),
    (list[Line], '{"sku": "a"}\n{"qty": 2}'),
    *((Line, f'{{"{key}": {{"sku": "a"}}}}') for key in ("error", "Warnings", "validationErrors", "error_details")),
    (list[str], '{"errors": ["rate limited"]}'),
    *((Line, f'{{"sku": {inner}}}') for inner in ("{}", '{"item": 5}', '{"name": "a"}', '{"type": "STR"}', '{"description": "Its code"}', '{"type": "text", "text": "a"}')),
    (Order, '{"lines[1].sku": "a"}'),
    (Order, '{"lines[0].sku": "a", "lines[999999999].sku": "b"}'),
    (Order, '{"lines[0]": {"sku": "a"}, "lines[0].sku": "b"}'),
    (Shelf, '{"top.colour": "a", "count": 1}'),
]
# fmt: on


@pytest.mark.parametrize(("model", "text", "value", "risk"), COERCED)
def test_a_value_is_coerced_on_the_record(model, text, value, risk):
    for schema in both(model):
        result = repair(text, schema=schema, coerce=True)
        check_record(result)
        assert cases.same(result.value, value), result.value
        assert result.risk == risk
        assert not repair(result.text, schema=schema, coerce=True).rewrites


@pytest.mark.parametrize(("model", "text"), NEVER)
def test_what_is_never_done(model, text):
    for schema in both(model):
        with pytest.raises(SchemaError):
            repair(text, schema=schema, coerce=True)


@pytest.mark.parametrize(
    ("model", "text"),
    [
        (dict[str, str | None], '{"zip": "01234", "note": "N/A", "raw": "[1]", "empty": ""}'),
        (list[int | str | list[int]], '["6", 6, [6]]'),
        (Loose, '{"name": "Al", "Name": "Bo", "other": "6"}'),
        (Loose, '{"name.first": "Al", "a.b": 1}'),
        (Loose | dict[str, int], '{"Age": 1}'),
        (dict[str, object], '{"type": "object", "properties": {"a": {"type": "string"}}}'),
    ],
)
def test_what_fits_is_untouched(model, text):
    assert not any(repair(text, schema=schema, coerce=True).rewrites for schema in both(model))


@pytest.mark.parametrize(
    ("model", "text"),
    [
        (Loose, '{"name": "Al", "other": pending}'),
        (dict[str, object], '{"a": pending}'),
        (Line, '{"sku": 117 * 3}'),
        (Line, '{"sku": string}'),
        (dict[str, list[int]], '{"a": [$1,234, $5]}'),
        (Line, '{"sku": <the sku>}'),
        (Line, '{"sku": get_sku(1)}'),
        (Line, '{"sku": {"a": pending}}'),
        (str, "Sorry, I cannot."),
        (State, "It is paid."),
    ],
)
def test_unquoted_text_is_refused_unless_the_schema_accounts_for_it(model, text):
    for schema in both(model):
        error = pytest.raises(RepairError, repair, text, schema=schema, coerce=True).value
        assert error.msg == pytest.raises(RepairError, repair, text).value.msg


def test_unquoted_text_needs_coerce_and_the_llm_dialect():
    pytest.raises(RepairError, repair, '{"sku": abc}', schema=Line)
    pytest.raises(RepairError, repair, '{"sku": abc}', schema=Line, coerce=True, dialect="json5")


@pytest.mark.parametrize("name", ["schemas", "schemas-2"])
def test_the_shared_cases(shared, name):
    for row in shared(name):
        outcome = cases.ours(row["input"], schema=row["schema"], coerce=True)
        assert cases.verdict(row, *outcome) == cases.RIGHT, row["id"]


def test_each_coercion_has_its_rule_and_place():
    result = repair("Here:\n{'roomId': 7,\n 'max_guests': '2'}", schema=Room, coerce=True)
    assert [(each.rule, each.line, each.original, each.path) for each in result.rewrites if each.path] == [
        ("key-spelling", 2, "'roomId'", ("room_id",)),
        ("number-to-string", 2, "7", ("room_id",)),
        *((each.rule, 3, each.original, ("max_guests",)) for each in result.rewrites[3:-1]),
        ("string-to-number", 3, "'2'", ("max_guests",)),
    ]
    assert result.instance == Room(room_id="7", max_guests=2)


def test_a_repair_inside_a_string_has_its_own_place():
    text = '{"lines": "[{\\"sku\\": \\"a\\",}]"}'
    (comma,) = [
        each for each in repair(text, schema=Order, coerce=True).rewrites if each.rule != "unwrap-string"
    ]
    assert (comma.rule, comma.start) == ("trailing-comma", text.index(","))


def test_coercions_count_towards_max_risk():
    assert loads('{"sku": 1}', schema=Line, coerce=True, max_risk="safe") == {"sku": "1"}
    for text, max_risk, rule in [
        ('{"roomId": "a"}', "safe", "key-spelling"),
        ('{"room_id": "a", "x": 1}', "inferred", "forbidden-key"),
    ]:
        error = pytest.raises(RepairError, loads, text, schema=Room, coerce=True, max_risk=max_risk).value
        assert (error.code, error.rule) == ("risk", rule)


def test_each_of_several_values_is_coerced_within_its_span():
    text = 'a: {"sku": 1}\nb: [{"SKU": "x"}]\nc: {"sku": abc}\nd: {"qty": 1}'
    *results, error = repair_all(text, schema=Line, coerce=True, return_errors=True)
    assert [result.instance.sku for result in results] == ["1", "x", "abc"]
    assert isinstance(error, SchemaError)
    for result in results:
        check_record(result, whole=False)


@pytest.mark.parametrize(
    ("schema", "text", "value"),
    [
        ({"allOf": [{"properties": {"a": {"type": "integer"}}}, {"required": ["b"]}]}, '{"a": "1", "B": 2}', {"a": 1, "b": 2}),
        ({"oneOf": [{"type": "integer"}, {"type": "string", "pattern": "^x"}]}, '"6"', 6),
        ({"patternProperties": {"^n": {"type": "number"}}, "additionalProperties": False}, '{"n1": "1"}', {"n1": 1}),
        ({"allOf": [{"properties": {"a": {}}}], "unevaluatedProperties": False}, '{"a": 1, "b": 2}', {"a": 1}),
        ({"if": {"required": ["a"]}, "then": {"properties": {"b": {"type": "integer"}}}}, '{"a": 0, "b": "1"}', {"a": 0, "b": 1}),
        ({"$defs": {"a/b": {"$anchor": "n", "type": "integer"}}, "prefixItems": [{"$ref": "#n"}, {"$ref": "#/$defs/a~1b"}]}, '["1", "2"]', [1, 2]),
        ({"$schema": "http://json-schema.org/draft-07/schema#", "items": [{"type": "string"}], "additionalItems": {"type": "boolean"}}, '[1, "true"]', ["1", True]),
        ({"type": ["array", "integer"], "items": {"$ref": "#"}}, '["1", ["2"]]', [1, [2]]),
        ({"enum": [1, 2]}, '"2"', 2),
    ],
)  # fmt: skip
def test_the_keywords_of_json_schema(schema, text, value):
    assert cases.same(repair(text, schema=schema, coerce=True).value, value)


class Colour(enum.Enum):
    RED = "dark-red"


class Point(NamedTuple):
    x: int
    y: int = 0


@dataclasses.dataclass
class Box:
    side_length: float


class Options(TypedDict, total=False):
    dry_run: bool


class Everything(BaseModel):
    class_: str = Field(alias="class")
    total: decimal.Decimal = Field(validation_alias=pydantic.AliasChoices("sum", "amount"))
    due: datetime.date | None
    token: uuid.UUID | None
    colour: Colour
    point: Point
    box: Box
    options: Options
    ids: set[int]
    raw: pydantic.Json[list[int]]


def test_the_types_of_pydantic():
    text = """{"class_": 7, "total": $12.50, "due": "N/A", "token": "", "colour": "DARK_RED", "point": ["1,000"],
        "box": {"sideLength": "2"}, "options": {"dry-run": "yes"}, "ids": 4, "raw": "[1]"}"""
    assert dict(parse(text, Everything, coerce=True)) == {
        "class_": "7",
        "total": decimal.Decimal("12.50"),
        "due": None,
        "token": None,
        "colour": Colour.RED,
        "point": Point(1000),
        "box": Box(2),
        "options": {"dry_run": True},
        "ids": {4},
        "raw": [1],
    }


def test_a_long_decimal_is_not_rounded():
    amount = parse('"$1,234,567,890,123,456,789.12"', decimal.Decimal, coerce=True)
    assert amount == decimal.Decimal("1234567890123456789.12")


def test_a_name_that_pydantic_takes_for_an_alias_is_untouched():
    class Named(BaseModel, populate_by_name=True):
        room_id: int = Field(alias="roomId")

    assert not repair('{"room_id": 1}', schema=Named, coerce=True).rewrites
    assert parse('{"Room ID": "1"}', Named, coerce=True).room_id == 1


def test_what_a_validator_prepares_is_left_to_it():
    split = pydantic.BeforeValidator(lambda text: text.split("/") if isinstance(text, str) else text)
    unchanged = pydantic.BeforeValidator(lambda value: value)
    assert parse('"a/b"', Annotated[list[str], split], coerce=True) == ["a", "b"]
    assert parse('"1,234"', Annotated[int, unchanged], coerce=True) == 1234


@pytest.mark.parametrize(
    ("schema", "text"),
    [
        ({"properties": {"a": {"type": "integer"}}}, '{"a": "many"}'),
        ({"required": ["a"]}, '{"value": 1}'),
        ({"minimum": 5}, "3"),
        ({"minItems": 2}, "[1]"),
        ({"maxLength": 2}, '"[1, 2]"'),
    ],
)
def test_a_schema_with_no_type_is_not_escaped_by_another_type(schema, text):
    pytest.raises(SchemaError, repair, text, schema=schema, coerce=True)


@pytest.mark.parametrize(
    ("key", "is_wrapper"),
    [
        *(
            (key, True)
            for key in (
                "arguments",
                "input",
                "tool_input",
                "deleteFile",
                "delete_file_args",
                "arg0",
                "$PARAMETER_NAME",
            )
        ),
        *((key, False) for key in ("exclude", "keep", "output", "除外data", "name", "error")),
    ],
)
def test_in_a_call_only_a_neutral_key_is_a_wrapper(key, is_wrapper):
    paths = {"type": "array", "items": {"type": "string"}}
    tools = [{"name": "delete_file", "parameters": {"properties": {"paths": paths}, "required": ["paths"]}}]
    for arguments in (f'{{"{key}": {{"paths": ["a"]}}}}', f'{{"paths": {{"{key}": ["a"]}}}}'):
        (found,) = tool_calls(
            f'{{"name": "delete_file", "arguments": {arguments}}}', tools, return_errors=True
        )
        assert found.arguments == {"paths": ["a"]} if is_wrapper else isinstance(found, SchemaError)


def test_a_validator_of_the_model_sees_the_keys_as_they_were_written():
    seen = []

    class Price(BaseModel):
        amount: float
        unit: str = "?"

        @pydantic.model_validator(mode="before")
        @classmethod
        def from_cents(cls, data):
            seen.append(list(data))
            return {**data, "amount": data["Amount"] / 100} if "Amount" in data else data

    assert parse('{"Amount": 250}', Price, coerce=True).amount == 2.5
    assert seen == [["Amount"]]
    # What it does not read is still respelled.
    assert parse('{"AMOUNT": 2}', Price, coerce=True).amount == 2
    assert parse('{"amount": 2, "UNIT": "kg"}', Price, coerce=True).unit == "kg"
    assert repair('{"a": 1} or {"AMOUNT": 2}', schema=Price, coerce=True).instance.amount == 2


def test_a_validator_that_looks_up_a_key_gets_it_respelled():
    upper = pydantic.BeforeValidator(lambda data: {"sku": data["sku"].upper()})
    assert parse('{"SKU": "a"}', Annotated[Line, upper], coerce=True).sku == "A"


def test_an_extra_key_is_taken_only_for_a_required_field():
    class Open(BaseModel, extra="allow"):
        room_id: int = 0

    for text in ('{"roomId": 1}', '{"data": {"room_id": 1}}'):
        assert not repair(text, schema=Open, coerce=True).rewrites
    needy = pydantic.create_model("Needy", __base__=Open, room_id=(int, ...))
    assert parse('{"roomId": 1}', needy, coerce=True).room_id == 1


def test_nested_unions_take_linear_time():
    """Forty levels of two branches would never end otherwise."""
    branches = [
        {"properties": {"arg": {"$ref": "#"}, "op": {"const": op}}, "required": ["op"], "type": "object"}
        for op in ("neg", "abs")
    ]
    schema = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "oneOf": [*branches, {"type": "integer"}],
    }
    nested = '{"op": "abs", "arg": ' * 40 + "%s" + "}" * 40
    assert repair(nested % '"6"', schema=schema, coerce=True).text == nested % 6
    (problem,) = pytest.raises(
        SchemaError, repair, nested % "true", schema=schema, coerce=True
    ).value.problems
    assert problem.path == ("arg",) * 40


def test_the_table_in_the_manual():
    room = pydantic.create_model("Room", room_id=(str, ...), beds=(int, 1), __config__={"extra": "forbid"})
    hotel = pydantic.create_model("Hotel", rooms=(list[room], ...))
    names = {"Room": room, "Hotel": hotel, "Literal": Literal, "Optional": Optional}
    page = (Path(__file__).parents[2] / "docs" / "schemas.md").read_text("utf-8")
    rows = re.findall(r"^\| ([a-z-]+) \| (\w+) \| `(.*)` \| `(.*)` \| `(.*)` \|$", page, re.MULTILINE)
    for rule, risk, model, text, coerced in rows:
        result = repair(text, schema=eval(model, names), coerce=True)
        assert result.text == coerced
        assert (rule, risk) in [(each.rule, each.risk) for each in result.rewrites]
    declared = {rule.id for rule in vars(rules).values() if isinstance(rule, Rule)}
    assert declared - {row[0] for row in rows} == {rules.MOVED_BRACKET.id}
