"""almostjson.langchain, in real chains with LangChain's fake models."""

import asyncio

import pydantic
import pytest
from langchain_core.exceptions import OutputParserException
from langchain_core.language_models import FakeListChatModel, FakeStreamingListLLM
from langchain_core.messages import AIMessage, AIMessageChunk, message_chunk_to_message
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.runnables import RunnableLambda
from langchain_core.tools import tool

from almostjson import RepairError
from almostjson.langchain import AlmostJsonOutputParser, repair_tool_calls
from tests.calls.test_structure import IN_DOUBT, INLINE, QUOTED, placed


class Line(pydantic.BaseModel):
    title: str
    qty: int


class Invoice(pydantic.BaseModel):
    customer: str
    lines: list[Line]


REPLY = """Input was {"foo": 1}.
```json
{"invoice": {Customer: "Zoë", "lines": [{"Title": "tea", "qty": "2"},]}}
```"""
INVOICE = Invoice(customer="Zoë", lines=[Line(title="tea", qty=2)])


def chain_of(reply, schema=Invoice, **options):
    return FakeListChatModel(responses=[reply]) | AlmostJsonOutputParser(pydantic_object=schema, **options)


async def collected(values):
    return [value async for value in values]


def test_every_way_to_run_a_chain():
    chain = ChatPromptTemplate([("user", "{task}")]) | chain_of(REPLY)
    task = {"task": "Bill."}
    assert chain.invoke(task) == asyncio.run(chain.ainvoke(task)) == INVOICE
    assert chain.batch([task] * 8) == asyncio.run(chain.abatch([task] * 8)) == [INVOICE] * 8
    values = list(chain.stream(task))
    assert values == asyncio.run(collected(chain.astream(task))) and values[-1] == INVOICE
    assert {type(value) for value in values} == {Invoice}
    assert ("Zo", None) in [(value.customer, value.lines) for value in values]
    assert {line.qty for value in values for line in value.lines or []} == {None, 2}


def test_text_models_and_content_in_blocks():
    parser = AlmostJsonOutputParser(pydantic_object=Invoice)
    assert list((FakeStreamingListLLM(responses=[REPLY]) | parser).stream(""))[-1] == INVOICE
    draft = {"type": "reasoning", "reasoning": '{"customer": "draft", "lines": []}'}
    blocks = [draft, {"type": "text", "text": REPLY[:50]}, REPLY[50:]]
    assert parser.invoke(AIMessage(blocks)) == INVOICE
    assert list(parser.transform(AIMessageChunk([block]) for block in blocks))[-1] == INVOICE


@pytest.mark.parametrize(
    ("schema", "reply", "value"),
    [
        (None, "{a: [1, 2,]}", {"a": [1, 2]}),
        (None, '"a text"', "a text"),
        (list[int], "['1', 2, 3]", [1, 2, 3]),
        ({"properties": {"n": {"type": "integer"}}}, "{n: '1'}", {"n": 1}),
        (Invoice, REPLY, INVOICE),
    ],
)
def test_the_next_step_of_a_stream_gets_the_last_value_alone(schema, reply, value):
    chain = chain_of(reply, schema) | RunnableLambda(lambda answer: (type(answer), answer))
    assert list(chain.stream("")) == [chain.invoke("")] == [(type(value), value)]


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ('{"lines": [], "customer": "Zo', "Your reply was cut off inside customer"),
        ('{"customer": "Zoë"}', "Your reply does not fit the schema"),
        ("Sorry.", "Your reply contained no JSON"),
    ],
)
def test_a_refusal_has_the_message_for_the_model(reply, message):
    chain = chain_of(reply)
    for run in (
        chain.invoke,
        lambda x: list(chain.stream(x)),
        lambda x: asyncio.run(collected(chain.astream(x))),
    ):
        with pytest.raises(OutputParserException, match=message) as caught:
            run("")
        error = caught.value
        assert isinstance(error.__cause__, RepairError) and error.llm_output == reply
        assert error.send_to_llm and error.observation == error.__cause__.retry_message()


def test_options_and_format_instructions():
    assert chain_of("[1, 2", None, max_risk="lossy").invoke("") == [1, 2]
    with pytest.raises(OutputParserException):
        chain_of(REPLY, coerce=False).invoke("")
    assert '"qty"' in AlmostJsonOutputParser(pydantic_object=Invoice).get_format_instructions()
    assert "Schema" not in AlmostJsonOutputParser().get_format_instructions()


def test_the_missing_extra_is_named(python):
    code = "import sys; sys.modules['langchain_core'] = None\ntry: import almostjson.langchain\n"
    assert "almostjson[langchain]" in python(code + "except ImportError as error: print(error)")


@tool
def remove(path: str, depth: int = 0) -> str:
    """Removes a folder."""
    return f"{path} {depth}"


CALL = "<tool_call>{'name': 'remove', 'arguments': {'path': '/tmp/build', 'depth': '2'}}</tool_call>"
ARGUMENTS = {"path": "/tmp/build", "depth": 2}
STEP = repair_tool_calls([remove])
AT_THE_LIMIT = [{"finish_reason": "length"}, {"stop_reason": "max_tokens"}, {"finish_reason": "MAX_TOKENS"}]


def arguments_in(message):
    return [call["args"] for call in message.tool_calls]


@pytest.mark.parametrize("tools", [[remove], [remove.func]])
def test_calls_move_out_of_the_content(tools):
    chain = FakeListChatModel(responses=[f"<think>Hm.</think>One moment.{CALL}"]) | repair_tool_calls(tools)
    for message in (chain.invoke(""), asyncio.run(chain.ainvoke("")), *chain.stream("")):
        assert (type(message), message.content, arguments_in(message)) == (
            AIMessage,
            "One moment.",
            [ARGUMENTS],
        )
        assert message.additional_kwargs["reasoning_content"] == "Hm."
        assert message.response_metadata["almostjson_risks"] == {message.tool_calls[0]["id"]: "safe"}
        assert remove.invoke(message.tool_calls[0]).content == "/tmp/build 2"


def test_calls_in_blocks():
    thought = {"type": "reasoning", "reasoning": CALL.replace("build", "draft")}
    blocks = [thought, {"type": "text", "text": f"Now.{CALL[:30]}"}, CALL[30:]]
    original = AIMessage(blocks, id="m", response_metadata={"output_version": "v1"})
    message = STEP.invoke(original)
    assert message.content_blocks == [thought, {"type": "text", "text": "Now."}, *message.tool_calls]
    assert (arguments_in(message), message.id, original.content) == ([ARGUMENTS], "m", blocks)
    assert not STEP.invoke(AIMessage(["Write `", {"type": "text", "text": CALL}, "` to call it."])).tool_calls


def test_no_quoted_or_doubtful_call_is_run_even_by_a_second_pass():
    for kind, frame in {**QUOTED, **INLINE, **IN_DOUBT}.items():
        message = (STEP | STEP).invoke(AIMessage(placed(frame, CALL)))
        assert not message.tool_calls, kind
        assert kind in INLINE or len(message.invalid_tool_calls) == (kind in IN_DOUBT), kind


@pytest.mark.parametrize("metadata", AT_THE_LIMIT)
def test_a_call_in_text_that_met_the_limit(metadata):
    message = STEP.invoke(AIMessage(CALL + CALL.removesuffix("</tool_call>"), response_metadata=metadata))
    (cut,) = message.invalid_tool_calls
    assert arguments_in(message) == [ARGUMENTS] and cut["id"] and "'remove' was cut off" in cut["error"]


def test_invalid_calls_are_mended_or_told_why_not():
    written = ["{'path': '/tmp/build', depth: '2',}", '{"path": "/tm', "{depth: 1}"]
    message = STEP.invoke(
        AIMessage(
            CALL,
            tool_calls=[{"name": "other", "args": {"a": 1}, "id": "own"}],
            invalid_tool_calls=[
                {"name": "remove", "args": text, "id": str(at)} for at, text in enumerate(written)
            ],
        )
    )
    assert [(call["id"], call["args"]) for call in message.tool_calls] == [
        ("own", {"a": 1}),
        ("0", ARGUMENTS),
    ]
    cut, misfit = message.invalid_tool_calls
    assert (cut["id"], cut["args"], misfit["id"]) == ("1", written[1], "2")
    assert "cut off" in cut["error"] and "path" in misfit["error"] and message.content == CALL


def streamed(*written, **metadata):
    calls = [{"name": "remove", "args": text, "id": str(at), "index": at} for at, text in enumerate(written)]
    return AIMessageChunk("", tool_call_chunks=calls, response_metadata=metadata)


@pytest.mark.parametrize("last", ['{"path": "/tm', ""])
@pytest.mark.parametrize("first", ['{"path": "a"}', "{path: 'a'}"])
def test_a_streamed_call_that_langchain_completed_is_not_run(first, last):
    chunk = streamed(first, last, finish_reason="length")
    assert chunk.tool_calls[-1]["id"] == "1"
    for given in (chunk, message_chunk_to_message(chunk), *[streamed(first, last)] * bool(last)):
        message = repair_tool_calls().invoke(given)
        assert [call["id"] for call in message.invalid_tool_calls] == ["1"]
        assert arguments_in(message) == [{"path": "a"}]


def test_a_whole_streamed_call_stands_at_the_limit():
    assert arguments_in(STEP.invoke(streamed('{"path": "a"}', finish_reason="length"))) == [{"path": "a"}]


def test_a_mistake_is_raised_when_the_chain_is_built():
    with pytest.raises(ValueError, match="hermes"):
        repair_tool_calls([remove], families=["nobody"])
