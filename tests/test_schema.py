import datetime
import http.server
import sys
import threading

import pydantic
import pytest

from almostjson import RepairError, SchemaError, loads, parse, repair
from promises import check_record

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
    assert (result.value, result.risk) == ({"name": "Mina"}, "safe")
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
    ("module", "schema", "extra"), [("jsonschema", {"title": "new"}, "schema"), ("pydantic", int, "pydantic")]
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
