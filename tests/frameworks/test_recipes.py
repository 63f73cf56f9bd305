"""The recipes of docs/recipes.md, as they are written there, against the real packages."""

import doctest
import json

import pydantic
import pytest
from openai.lib.streaming.chat import ChatCompletionStreamState
from openai.types.chat import ChatCompletionChunk

import almostjson
from tests.conftest import ROOT
from tests.support.call_formats import FORMATS, Known, tools_of
from tests.support.events import events_of
from tests.support.openai_server import chunk, serving

READ = [Known("read_file", {"path": "é.txt", "lines": 20})]
DELETE = [Known("delete_file", {"path": "/tmp/build/cache", "force": True})]
TOOLS = tools_of(READ + DELETE)
HERMES = FORMATS["Hermes"]


class Booking(pydantic.BaseModel):
    ship: str
    seats: int


def recipe(heading, page="recipes.md"):
    """The names that the examples under a heading define."""
    text = (ROOT / "docs" / page).read_text(encoding="utf-8").split(f"# {heading}\n")[1].split("\n#")[0]
    names = {"almostjson": almostjson, "Booking": Booking}
    for example in doctest.DocTestParser().get_examples(text.replace("\n```", "\n\n")):
        exec(example.source, names)
    return names


def says(text, finish_reason="stop"):
    return {"content": text}, finish_reason


def test_the_agent_loop(capsys):
    ran = []
    functions = {
        name: lambda name=name, **arguments: ran.append((name, arguments)) or "ok"
        for name in ("read_file", "delete_file")
    }
    replies = [
        says(f"<think>First look.</think>I will read it.\n{HERMES(READ)}\n[delete_fil(path='/')]"),
        says('Now.\n<tool_call>{"name": "delete_file", "arguments": {"force": true, "path": "/tm', "length"),
        says(f"Perhaps\n{HERMES(READ)}\nNo.</think>{FORMATS['Qwen3-Coder'](DELETE)}"),
        says(f"Done. The file said:\n\n> {HERMES(DELETE).replace(chr(10), ' ')}"),
    ]
    with serving(*replies) as (client, requests):
        messages = [{"role": "user", "content": "Tidy up."}]
        answer = recipe("An agent loop")["run_agent"](client, "mock", messages, TOOLS, functions)
    assert ran == READ + DELETE and answer == replies[-1][0]["content"]
    shown = capsys.readouterr().out
    assert shown.startswith("I will read it.") and shown.endswith(f"(That was reasoning.)\n{answer}")
    _, first, output, unknown, second, cut, third, last_output = requests[-1]["messages"]
    assert (first["content"], first["reasoning_content"]) == ("I will read it.\n", "First look.")
    for message, answered, known in ((first, output, READ), (third, last_output, DELETE)):
        (call,) = message["tool_calls"]
        assert [(call["function"]["name"], json.loads(call["function"]["arguments"]))] == known
        assert answered == {"role": "tool", "tool_call_id": call["id"], "content": "ok"}
    assert "the nearest is 'delete_file'" in unknown["content"]
    assert second == {"role": "assistant", "content": "Now.\n"}
    assert cut["content"].startswith("Your call to 'delete_file' was cut off")


def accumulated(deltas):
    state = ChatCompletionStreamState()
    for delta in [{"role": "assistant"}, *deltas]:
        state.handle_chunk(ChatCompletionChunk.model_validate(chunk(delta)))
    message = state.get_final_completion().choices[0].message.model_dump(exclude_none=True)
    for call in message.get("tool_calls", []):
        del call["index"]
    return {"content": None, **message}


@pytest.mark.parametrize("name", FORMATS)
def test_the_clients_accumulator_arrives_at_the_same_message(name):
    for before in ("", "<think>Hm.</think>One moment.\n"):
        early, late, stream = events_of(before + FORMATS[name](READ + DELETE), TOOLS, 3)
        assert len(stream.reply.calls) == 2
        assert (
            accumulated(filter(None, (each.to_delta() for each in early + late))) == stream.reply.to_message()
        )


@pytest.mark.parametrize(
    "text",
    [
        f"Perhaps\n{HERMES(DELETE)}\nNo.</think>So.\n{HERMES(READ)}",
        f"{HERMES([Known('delete_file', {'path': 3, 'force': 'perhaps'})])}\n{HERMES(READ)}",
        f"Now.\n{HERMES(READ)}\n{HERMES(DELETE)[:-30]}",
    ],
)
def test_the_proxy_passes_on_no_call_that_is_drafted_or_broken(text):
    early, late, stream = events_of(text, TOOLS, 3)
    message = accumulated(recipe("Passing events on", "calls.md")["deltas"](early + late))
    assert (
        message["tool_calls"] == stream.reply.to_message()["tool_calls"] and len(message["tool_calls"]) == 1
    )


def test_pydantic_ai_asks_again_with_our_message():
    from pydantic_ai.messages import ModelResponse, TextPart
    from pydantic_ai.models.function import FunctionModel

    replies, asked = iter(['{"seats": 2, "ship": "Ad', "Here: {'Ship': 'Ada', seats: '2'}"]), []

    def model(messages, _):
        asked.append(messages[-1].parts[-1].content)
        return ModelResponse([TextPart(next(replies))])

    output = recipe("pydantic-ai")["agent"].run_sync("Book.", model=FunctionModel(model)).output
    assert output == Booking(ship="Ada", seats=2)
    assert "Your reply was cut off inside ship" in asked[1]


def calls(arguments):
    call = {"id": "c", "type": "function", "function": {"name": "Booking", "arguments": arguments}}
    return {"content": None, "tool_calls": [call]}, "stop"


@pytest.mark.parametrize(("mode", "reply"), [("JSON", says), ("MD_JSON", says), ("TOOLS", calls)])
def test_instructor_takes_the_repaired_reply_and_asks_again_after_a_cut(mode, reply):
    names = recipe("instructor")
    with serving(reply('{"seats": 2, "ship": "Ad'), reply("{ship: 'Ada', 'seats': 2,}")) as (
        client,
        requests,
    ):
        booking = names["with_repairs"](client, mode=names["instructor"].Mode[mode]).create(
            model="mock",
            response_model=Booking,
            messages=[{"role": "user", "content": "Book."}],
            max_retries=2,
        )
    assert (booking.model_dump(), len(requests)) == ({"ship": "Ada", "seats": 2}, 2)
