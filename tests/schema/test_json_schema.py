"""JSON Schemas as people write them, the mistakes that they make, and where a fault is shown."""

# ruff: noqa: E501

import copy
import pickle

import pydantic
import pytest

from almostjson import InvalidSchemaError, SchemaError, loads, repair, tool_calls

INTEGER, STRING = {"type": "integer"}, {"type": "string"}
DRAFT_4, DRAFT_7 = ({"$schema": f"http://json-schema.org/draft-0{n}/schema#"} for n in (4, 7))


@pytest.mark.parametrize(
    ("schema", "valid", "invalid"),
    [
        ({"type": "string", "nullable": True}, "null", "[1, 2]"),
        ({"enum": ["a"], "nullable": True}, "null", '"b"'),
        ({"$ref": "#/$defs/n", "nullable": True, "$defs": {"n": INTEGER}}, "null", '"b"'),
        ({"type": "string", "nullable": False}, '"a"', "null"),
        ({"type": "float"}, "1.5", '"a"'),
        ({"type": ["int", "None"]}, "null", "1.5"),
        ({"type": "dict", "properties": {"a": {"type": "any"}, "b": {"type": "tuple"}}}, '{"a": 1}', '[1, 2]'),
        ({"type": "ARRAY", "items": {"type": "INTEGER", "enum": ["1", "2"]}, "max_items": "1"}, "[1]", "[1, 2]"),
        ({"ref": "#/defs/n", "defs": {"n": {"type": "BOOLEAN"}}}, "true", "7"),
        ({"items": [INTEGER, STRING], "additionalItems": False}, '[1, "a"]', '[1, "a", 2]'),
        ({"items": [INTEGER, {"$ref": "#/definitions/n"}], "definitions": {"n": INTEGER}}, '[1, 2, "a"]', '[1, "a"]'),
        ({"pattern": r"^\p{L}+$"}, '"Größe"', '"a1"'),
        ({"pattern": r"^(?<year>\d{4})$"}, '"2031"', '"31"'),
        ({"patternProperties": {r"^\p{Lu}": INTEGER}, "additionalProperties": STRING}, '{"Ä": 1}', '{"Ä": "a"}'),
        ({"minimum": 0, "exclusiveMinimum": True}, "1", "0"),
        ({**DRAFT_4, "minimum": 0, "exclusiveMinimum": True}, "1", "0"),
        ({"properties": {"a": {**INTEGER, "required": True}, "b": {"required": False}}}, '{"a": 1}', '{"b": 1}'),
        ({"type": "object", "properties": [], "required": None, "description": None}, "{}", "1"),
        ({"dependencies": {"a": ["b"]}}, '{"a": 1, "b": 2}', '{"a": 1}'),
        ({"$ref": "#/components/schemas/n", "components": {"schemas": {"n": {"type": "int"}}}}, "1", '"a"'),
    ],
)  # fmt: skip
@pytest.mark.parametrize("coerce", [False, True])
def test_schemas_as_people_write_them(schema, valid, invalid, coerce):
    written = copy.deepcopy(schema)
    assert not repair(valid, schema=schema, coerce=coerce).rewrites
    pytest.raises(SchemaError, repair, invalid, schema=schema, coerce=coerce)
    assert schema == written


def test_the_schema_class_of_gemini():
    from google.genai import types

    count = types.Schema(any_of=[types.Schema(type="INTEGER", maximum=5)], nullable=True)
    declaration = {"name": "order", "parameters": types.Schema(type="OBJECT", properties={"count": count})}
    tools = [types.Tool(function_declarations=[declaration])]
    found = tool_calls('[order(count="2"), order(count=None), order(count=6)]', tools, return_errors=True)
    assert [call.arguments for call in found[:2]] == [{"count": 2}, {"count": None}]
    assert isinstance(found[2], SchemaError)


@pytest.mark.parametrize(
    ("schema", "path", "words"),
    [
        ({"properties": {"a": {"type": "text"}}}, ("properties", "a", "type"), "array, boolean, integer, null, number"),
        ({"items": [{}, {"nullable": True, "type": "text"}]}, ("items", 1, "type"), "'text' is not a type"),
        ({"properties": {"a": "string"}}, ("properties", "a"), "must be a schema"),
        ({"anyOf": [{"pattern": "("}]}, ("anyOf", 0, "pattern"), "not a regular expression"),
        ({"patternProperties": {"[": {}}}, ("patternProperties", "["), "not a regular expression"),
        ({"items": {"minimum": "low"}}, ("items", "minimum"), "not of type 'number'"),
        ({"required": "a"}, ("required",), "a list of keys"),
        ({"$ref": "#"}, ("$ref",), "leads back to itself"),
        ({**DRAFT_7, "definitions": {"a": {"$ref": "#/definitions/a"}}}, ("definitions", "a", "$ref"), "leads back"),
        ({"$defs": {"a": {"allOf": [{"$ref": "#/$defs/a"}]}}}, ("$defs", "a", "allOf", 0, "$ref"), "leads back"),
        ({"allOf": [{"$ref": "#/$defs/gone"}]}, ("allOf", 0, "$ref"), "'#/$defs/gone' is not in the schema"),
    ],
)  # fmt: skip
@pytest.mark.parametrize("coerce", [False, True])
def test_a_mistake_has_its_place(schema, path, words, coerce):
    error = pytest.raises(InvalidSchemaError, repair, "{}", schema=schema, coerce=coerce).value
    assert (error.path, words in error.msg) == (path, True), error
    assert str(pickle.loads(pickle.dumps(error))) == str(error)


def test_a_mistake_that_only_a_value_brings_out_names_its_tool():
    tools = [{"name": "pay", "parameters": {"properties": {"sum": {"$ref": "#/$defs/gone"}}}}]
    error = pytest.raises(InvalidSchemaError, tool_calls, "[pay(sum=1)]", tools).value
    assert (error.tool, error.path) == ("pay", ("properties", "sum", "$ref"))


class Closed(pydantic.BaseModel, extra="forbid"):
    a: int


@pytest.mark.parametrize(
    "inner",
    [
        {"properties": {"a": {}}, "additionalProperties": False},
        {"properties": {"a": {}}, "unevaluatedProperties": False},
        {"properties": {"b": False}},
        {"patternProperties": {"^b": False}},
        {"propertyNames": {"enum": ["a"]}},
        {"anyOf": [{"type": "null"}, {"properties": {"a": {}}, "additionalProperties": False}]},
        Closed,
    ],
)
def test_a_forbidden_key_is_pointed_at_and_named(inner):
    text = "[{a: 1,\n  'b': 2}]"
    schema = list[inner] if inner is Closed else {"items": inner}
    (problem,) = pytest.raises(SchemaError, repair, text, schema=schema).value.problems
    assert (problem.path, problem.pos, "'b'" in problem.message) == ((0, "b"), text.index("'b'"), True)


def test_a_forbidden_item_is_pointed_at():
    (problem,) = pytest.raises(SchemaError, repair, "[1, 2]", schema={"items": [{}, False]}).value.problems
    assert (problem.path, problem.pos) == ((1,), 4)


def test_a_union_follows_the_dynamic_scope():
    def list_of(name, item):
        return {"$id": name, "$ref": "list", "$defs": {"item": {"$dynamicAnchor": "item", **item}}}

    generic = {
        "$id": "list",
        "anyOf": [{"items": {"$dynamicRef": "#item"}}],
        "$defs": {"item": {"$dynamicAnchor": "item"}},
    }
    schema = {
        "$id": "https://example.com/root",
        "allOf": [{"$ref": "numbers"}, {"$ref": "small"}],
        "$defs": {"a": generic, "b": list_of("numbers", INTEGER), "c": list_of("small", {"maximum": 5})},
    }
    assert loads("[1]", schema=schema) == [1]
    pytest.raises(SchemaError, loads, "[6]", schema=schema)


def test_an_edit_that_compares_equal_is_seen():
    properties = {"src": STRING, "dst": STRING}
    tools = [{"name": "copy", "parameters": {"properties": properties}}]
    assert tool_calls('[copy("a", "b")]', tools)[0].arguments == {"src": "a", "dst": "b"}
    properties["src"] = properties.pop("src")
    assert tool_calls('[copy("a", "b")]', tools)[0].arguments == {"dst": "a", "src": "b"}
    schema = {"const": 1}
    assert loads("1", schema=schema) == 1
    schema["const"] = True
    pytest.raises(SchemaError, loads, "1", schema=schema)
