"""Each provider's and framework's way to offer a tool. No schema is passed over."""

from types import MappingProxyType
from typing import Annotated

import pydantic
import pytest

from almostjson import InvalidSchemaError, RepairError, SchemaError, tool_calls
from almostjson.calls.tools import Tools

ORDER = {"type": "object", "properties": {"count": {"type": "integer"}}, "required": ["count"]}
FLAT = {"name": "order", "parameters": ORDER}
BEDROCK = {"toolSpec": {"name": "order", "inputSchema": {"json": ORDER}}}


def order(count: int):
    """Places an order."""


def calls(text, tools):
    return [(call.name, call.arguments) for call in tool_calls(text, tools)]


def check_order(tools):
    assert calls('[order(count="2")]', tools) == calls("[order(2)]", tools) == [("order", {"count": 2})]
    pytest.raises(SchemaError, tool_calls, '[order(count="many")]', tools)


@pytest.mark.parametrize(
    "tools",
    [
        [{"type": "function", "function": FLAT}],
        [{"type": "function", "strict": True, **FLAT}, {"type": "web_search"}],
        [{"type": "namespace", "name": "shop", "tools": [{"type": "function", **FLAT}]}],
        [{"type": "custom", "name": "order", "input_schema": ORDER}],
        [FLAT, {"type": "bash_20250124", "name": "bash"}],
        [{"name": "order", "inputSchema": ORDER, "annotations": {"readOnlyHint": False}}],
        [{"name": "order", "parametersJsonSchema": ORDER}],
        [{"function_declarations": [FLAT]}, {"google_search": {}}],
        [{"functionDeclarations": [{"name": "order", "parameters_json_schema": ORDER}]}],
        [BEDROCK, {"cachePoint": {"type": "default"}}],
        [MappingProxyType({"name": "order", "parameters": MappingProxyType(ORDER)})],
        [pydantic.create_model("order", count=(int, ...))],
        {"model": "m", "messages": [], "tools": [FLAT]},
        {"functions": [FLAT]},
        {"toolConfig": {"tools": [BEDROCK]}},
    ],
)  # fmt: skip
def test_the_shapes_of_providers(tools):
    check_order(tools)


def test_langchain():
    from langchain_core.tools import InjectedToolArg, StructuredTool, Tool, tool

    @tool("order")
    def injected(count: int, user: Annotated[str, InjectedToolArg]):
        """The model is not asked for the user."""

    check_order([tool(order)])
    check_order([injected])
    check_order([StructuredTool(name="order", description="", func=order, args_schema=ORDER)])
    search = [Tool(name="search", description="", func=str)]
    assert calls('[search(query="kilns")]', search) == [("search", {"query": "kilns"})]
    pytest.raises(SchemaError, tool_calls, "[search()]", search)


def test_pydantic_ai():
    from pydantic_ai.tools import Tool, ToolDefinition

    check_order([Tool(order)])
    check_order([ToolDefinition(name="order", parameters_json_schema=ORDER)])


def test_google_genai():
    from google.genai import types

    declaration = types.FunctionDeclaration(name="order", parameters_json_schema=ORDER)
    check_order([declaration])
    check_order([types.Tool(function_declarations=[declaration]), types.Tool(google_search={})])


def test_openai():
    import openai
    from openai.types.responses import FunctionTool

    check_order([FunctionTool(type="function", strict=None, **FLAT)])
    check_order([openai.pydantic_function_tool(pydantic.create_model("order", count=(int, ...)))])


@pytest.mark.parametrize(
    "tool",
    [{"name": "run", "format": {"type": "text"}}, {"custom": {"name": "run", "format": {"type": "text"}}}],
)
def test_a_custom_tool_takes_one_text(tool):
    tools = [{"type": "custom", **tool}]
    assert calls('[run("ls")]', tools) == [("run", {"input": "ls"})]
    pytest.raises(SchemaError, tool_calls, "[run(count=1)]", tools)


def test_a_tool_in_a_namespace_keeps_the_name_that_it_was_called_by():
    shop, depot = ({"type": "namespace", "name": name, "tools": [FLAT]} for name in ("shop", "depot"))
    for name in ("shop.order", "shop__order"):
        assert calls(f'[{name}(count="2")]', [shop, depot]) == [(name, {"count": 2})]
    assert calls("[Shop_Order(count=2)]", [shop, depot]) == [("shop__order", {"count": 2})]
    with pytest.raises(RepairError, match="may be any of the tools 'shop__order', 'depot__order'"):
        tool_calls("[order(count=2)]", [shop, depot])


@pytest.mark.parametrize(
    "tool",
    [
        order,
        "order",
        {},
        ORDER,
        {"tool": FLAT},
        {"type": "function", "function": {"parameters": ORDER}},
        {"type": "namespace", "name": "shop"},
        {"function_declarations": FLAT},
        {"name": "order", "schema": ORDER},
        {"name": "order", "parameter_definitions": {"count": {"type": "int"}}},
        {"name": "order", "parameters": {"count": {"type": "integer"}}},
        {"name": "order", "parameters": [{"name": "count", "type": "integer"}]},
        {"name": "order", "parameters": '{"type": "object"}'},
        {"name": "order", "inputSchema": {"jsonSchema": ORDER}},
    ],
)
def test_a_shape_that_is_not_understood_is_refused_before_any_call(tool):
    with pytest.raises(ValueError, match=r"^tools\[1\]") as caught:
        tool_calls("No call.", [FLAT, tool])
    assert not isinstance(caught.value, RepairError)


def test_a_tool_may_have_no_parameters():
    for tool in ({"description": "Now.", "annotations": {"title": "Time"}}, {"parameters": {}}):
        assert calls("[now()]", [{"name": "now", **tool}]) == [("now", {})]


def test_a_mistake_in_a_schema_names_its_tool_and_place():
    wrong = {"function": {"name": "pay", "parameters": {"properties": {"sum": {"type": "money"}}}}}
    assert calls("[order(count=1)]", [FLAT, wrong])
    tools = Tools([FLAT, wrong], [])
    for check in (tools.check_schemas, lambda: tool_calls("[pay(sum=1)]", [FLAT, wrong])):
        error = pytest.raises(InvalidSchemaError, check).value
        assert (error.tool, error.path) == ("pay", ("properties", "sum", "type"))
        assert str(error).startswith("the tool 'pay': the schema is not valid at $.properties.sum.type: ")
    assert tools.paths["pay"] == (1, "function", "parameters")
