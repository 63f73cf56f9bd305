import datetime
import http.server
import json
import pickle
import sys
import threading
from typing import Annotated, Literal

import pydantic
import pytest

from almostjson import InvalidSchemaError, RepairError, SchemaError, loads, parse, repair
from tests.support.promises import check_record

PERSON = {
    "type": "object",
    "required": ["name"],
    "properties": {"name": {"type": "string"}, "age": {"type": "integer"}},
}


class Person(pydantic.BaseModel):
    name: str
    age: int | None = None
    born: datetime.date | None = None


BOTH = pytest.mark.parametrize("schema", [PERSON, Person])


@BOTH
def test_problems_are_placed_in_the_original_text(schema):
    with pytest.raises(SchemaError) as caught:
        repair("Here:\n{\n  'age': 'old',\n}", schema=schema)
    missing, wrong = caught.value.problems
    assert [(missing.line, missing.column), (wrong.line, wrong.column, wrong.path)] == [
        (2, 1),
        (3, 10, ("age",)),
    ]
    assert "name" in caught.value.retry_message()


@BOTH
def test_the_schema_chooses_among_values(schema):
    result = repair('{"plan": 1} then {"name": "Mina"}', schema=schema)
    assert (result.value, result.risk) == ({"name": "Mina"}, "inferred")
    assert repair('{"name": "A"} {"name": "B"}', schema=schema).risk == "lossy"


def test_the_schema_settles_a_tie():
    schema = {"properties": {"a": {"pattern": '"$'}}}
    assert loads(r'{"a": "x\", "b": 1}', schema=schema) == {"a": 'x"', "b": 1}


@BOTH
@pytest.mark.parametrize(
    "text",
    [r'"{\"name\": \"Mina\"}"', r'"\"{\\\"name\\\": \\\"Mina\\\"}\""', '```json\n\'{"name": "Mina"}\'\n```'],
)
def test_a_double_encoded_document_is_unwrapped(schema, text):
    result = repair(text, schema=schema)
    check_record(result)
    assert result.value == {"name": "Mina"}
    assert "unwrap-string" in [rewrite.rule for rewrite in result.rewrites]


def test_only_strings_where_a_container_is_wanted_are_unwrapped():
    schema = {"properties": {"a": {"type": "array"}, "b": {"type": "string"}}}
    assert loads('{"a": "[1]", "b": "[2]",}', schema=schema) == {"a": [1], "b": "[2]"}


def test_parse_builds_any_type():
    assert parse("[{name: 'Mina', born: '2001-02-03'}]", list[Person]) == [
        Person(name="Mina", born=datetime.date(2001, 2, 3))
    ]
    with pytest.raises(RepairError, match="cut off"):
        parse('{"name": "Mi', Person)


def test_no_field_is_invented():
    assert repair("{name: 'Mina'}", schema=Person).value == {"name": "Mina"}


def test_a_remote_reference_is_not_fetched():
    requests = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_error(404)

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        with pytest.raises(ValueError, match="never fetched"):
            repair("1", schema={"$ref": f"http://127.0.0.1:{server.server_port}/schema"})
        server.shutdown()
    assert not requests


@pytest.mark.parametrize(
    ("module", "schema", "extra"),
    [("jsonschema", {"title": "new"}, "schema"), ("pydantic", set[bool], "pydantic")],
)
def test_a_missing_extra_says_how_to_install_it(monkeypatch, module, schema, extra):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ImportError, match=rf"almostjson\[{extra}\].*pip install"):
        repair("1", schema=schema)


def test_retry_messages_give_the_cause_and_place():
    text = '{"items": [1, 2, 3, {"title": "The lo'
    assert "cut off inside items[3].title" in repair(text).retry_message()
    assert "cut off inside items[3].title" in pytest.raises(RepairError, loads, text).value.retry_message()
    assert "line 2, column 6" in pytest.raises(RepairError, loads, '{\n"a": oops}').value.retry_message()
    assert repair("[1]").retry_message() == ""


def test_retry_messages_are_bounded():
    key = "k" * 5000
    error = pytest.raises(
        SchemaError, repair, str([{key: key}] * 50), schema={"items": {"type": "integer"}}
    ).value
    assert (
        max(
            len(each.retry_message()) for each in (error, repair(f'{{"{key}": ["x'), repair(str({key: None})))
        )
        < 1000
    )


class Text(pydantic.BaseModel):
    type: Literal["text"]
    text: str
    size: int


class Image(pydantic.BaseModel):
    type: Literal["image"]
    image: dict[str, int]
    size: int


def problems_of(text, schema, **options):
    error = pytest.raises(SchemaError, repair, text, schema=schema, **options).value
    return [(problem.path, problem.message) for problem in error.problems]


@pytest.mark.parametrize(
    "union", [Text | Image, Annotated[Text | Image, pydantic.Field(discriminator="type")]]
)
def test_a_union_is_blamed_for_the_branch_that_was_meant(union):
    for schema in (list[union], pydantic.TypeAdapter(list[union]).json_schema()):
        ((path, message),) = problems_of('[{"type": "image", "image": {"size": 1}, "size": "big"}]', schema)
        assert (path, "integer" in message) == ((0, "size"), True)
        ((path, message),) = problems_of('[{"type": "text", "text": "a"}]', schema)
        assert "text" not in path and "size" in f"{path} {message}"
        ((_, message),) = problems_of('[{"type": "audio", "size": 1}]', schema)
        assert "'text'" in message and "'image'" in message


def test_a_value_of_no_branchs_kind_is_told_all_of_them():
    schema = {"anyOf": [{"type": "integer"}, {"type": "null"}]}
    assert problems_of('"x"', schema) == [((), "'x' is not of type 'integer' or 'null'")]
    ((_, message),) = problems_of("{}", int | list[int])
    assert "integer" in message and "array" in message


@BOTH
def test_a_schema_error_says_that_the_text_was_cut_off(schema):
    error = pytest.raises(SchemaError, repair, '{"age": 3, "notes": ["a', schema=schema).value
    for each in (error, pickle.loads(pickle.dumps(error))):
        assert "was cut off inside notes[0]" in each.retry_message()


def test_only_what_cannot_be_coerced_is_a_problem():
    assert [path for path, _ in problems_of('{"Name": 5, "age": "old"}', PERSON, coerce=True)] == [("age",)]


def test_an_echo_of_the_schema_is_no_answer():
    schema = {"type": "object", "properties": {"name": {"type": "string"}}}
    assert "repeats the schema" in problems_of(json.dumps(schema), schema)[0][1]
    assert loads(f'```json\n{json.dumps(schema)}\n```\n{{"name": "Al"}}', schema=schema) == {"name": "Al"}
    described = {"properties": {"type": {"type": "string"}, "title": {"type": "string"}}}
    assert not repair('{"type": "object", "title": "Vase"}', schema=described).rewrites


def record_of(**members):
    return {"type": "object", "properties": members, "required": list(members)}


NUMBER = {"type": "integer"}
B = record_of(b=NUMBER)


@pytest.mark.parametrize("coerce", [False, True])
@pytest.mark.parametrize(
    ("schema", "whole", "lost"),
    [
        (record_of(a=B, c=NUMBER), '{"a": {"b": 1§, "c": 2}', "}"),
        (record_of(a=record_of(x=B, c=NUMBER), d=NUMBER), '{"a": {"x": {"b": 1§, "c": 2}, "d": 3}', "}"),
        (record_of(a=record_of(x=B), c=NUMBER), '{"a": {"x": {"b": 1§, "c": 2}', "}}"),
        ({"items": record_of(a=B, c=NUMBER)}, '[{"a": {"b": 1§, "c": 2}, {"a": {"b": 3§, "c": 4}]', "}"),
        ({"items": {"type": "array", "items": NUMBER}}, "[[1, 2§, [3, 4]]", "]"),
        ({"properties": {"a": B, "c": NUMBER}}, '{"a": {"b": 1§, "c": 2}', "}"),
    ],
)
def test_a_lost_closer_goes_where_the_schema_wants_it(schema, whole, lost, coerce):
    result = repair(whole.replace("§", ""), schema=schema, coerce=coerce)
    check_record(result)
    assert (result.value, result.risk) == (json.loads(whole.replace("§", lost)), "inferred")


def test_a_closer_that_was_written_stays():
    assert problems_of('{"a": {"b": 1, "c": 2}}', record_of(a=record_of(b=NUMBER), c=NUMBER), coerce=True)


@pytest.mark.parametrize("coerce", [False, True])
@pytest.mark.parametrize(
    "text",
    [
        '{"code": 1, "tags": []}',
        "Here: {code: 1, tags: '[\"a\"]'}",
        '{"code": "1", "tags": [], "more": 0}',
        'Draft: {"code": 1} Final: {"code": 1, "tags": []}',
    ],
)
def test_validators_see_the_answer_once(text, coerce):
    class Unique(pydantic.BaseModel):
        code: int
        tags: list[str]

        @pydantic.field_validator("code")
        @classmethod
        def note(cls, code, info):
            info.context.append(code)
            return code

    seen = []
    assert parse(text, Unique, coerce=coerce, context=seen, max_risk="lossy").code == 1
    assert seen == [1]


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_validators_in_the_old_style_or_inside_a_string_run_once():
    seen = []

    class Old(pydantic.BaseModel):
        code: int
        count: int
        note = pydantic.validator("code")(lambda code: seen.append(code))

    noted = pydantic.AfterValidator(lambda code: seen.append(code))
    parse('{"code": 1, "count": "2"}', Old, coerce=True)
    parse('["3", "4"]', tuple[pydantic.Json[Annotated[int, noted]], int])
    assert seen == [1, 3]


def test_a_validator_that_refuses_is_asked_once():
    seen = []

    def refuse(number):
        seen.append(number)
        raise ValueError("taken")

    with pytest.raises(SchemaError, match="taken"):
        parse("[1]", list[Annotated[int, pydantic.AfterValidator(refuse)]])
    assert seen == [1]


def test_a_validator_chooses_among_values():
    even = Annotated[int, pydantic.AfterValidator(lambda n: n if n % 2 == 0 else int("odd"))]
    assert repair('{"n": 1} or {"n": 2}', schema=dict[str, even]).instance == {"n": 2}


def test_parse_takes_no_constant_for_a_number():
    assert pytest.raises(RepairError, parse, "[NaN]", list[float | None]).value.code == "risk"


def test_a_schema_that_was_changed_is_compiled_again():
    schema = {"type": "integer"}
    assert loads('"1"', schema=schema, coerce=True) == 1
    schema["type"] = "string"
    assert loads('"1"', schema=schema, coerce=True) == "1"


def test_strict_goes_to_pydantic():
    text = '{"name": "Mina", "age": "3"}'
    assert parse(text, Person).age == parse(text, Person, strict=True, coerce=True).age == 3
    pytest.raises(SchemaError, parse, text, Person, strict=True)


@pytest.mark.parametrize("coerce", [False, True])
@pytest.mark.parametrize(
    "text",
    ["1e999", "9" * 400, '"1e999999999999999999999"', f'"{"9" * 5000}"', '"\\ud800"', "[" * 450 + "]" * 450],
)
@pytest.mark.parametrize(
    "schema", [{"type": ["number", "array"], "multipleOf": 0.3, "items": {"$ref": "#"}}, Person]
)
def test_a_reply_raises_nothing_but_a_repair_error(schema, text, coerce):
    pytest.raises(RepairError, repair, text, schema=schema, coerce=coerce)


@pytest.mark.parametrize(
    "schema",
    [
        "string",
        '{"type": "object"}',
        [{"type": "object"}],
        5,
        object(),
        Person(name="Mina"),
        http.server.HTTPServer,
        list["Undefined"],  # noqa: F821
        {"$schema": 5},
        {"type": "thing"},
        {"enum": {1, 2}},
        {"pattern": "("},
        {"$ref": "#/required", "required": ["a"]},
    ],
)
def test_a_wrong_schema_is_a_value_error(schema):
    for coerce in (False, True):
        pytest.raises(InvalidSchemaError, repair, "{}", schema=schema, coerce=coerce)


def test_parse_constant_is_called_for_what_json_cannot_hold():
    text = "{a: NaN, b: [-Infinity, +Infinity, -inf], c: None}"
    constants = {"a": "NaN", "b": ["-Infinity", "Infinity", "-Infinity"], "c": None}
    assert loads(text, parse_constant=str) == constants
    assert pytest.raises(RepairError, loads, "[NaN, 1", parse_constant=str).value.rule == "cut-off"


def test_the_line_and_column_of_an_error_can_be_assigned():
    error = pytest.raises(RepairError, loads, "{oops").value
    error.lineno, error.colno = 41, 7
    assert "line 41 column 7" in str(pickle.loads(pickle.dumps(error)))
