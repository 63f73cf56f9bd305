"""Whole replies, at once and as they stream."""

# ruff: noqa: E501

import json
import random
import re
from contextlib import suppress

import pytest

from almostjson import Dialect, InvalidSchemaError, LimitError, Limits, ReplyStream, parse_reply, tool_calls
from tests.calls.test_structure import BESIDE, DELETE, IN_DOUBT, INLINE, QUOTED, READ, placed
from tests.support.call_formats import FORMATS, Known, known_calls, tools_of
from tests.support.events import check_stream, events_of

FILE = 'def f(a):\n    return {"x": a[0] < 1 && "é\\d"}  # <b>it\'s</b>\n' * 12 + "end"
WRITE = [Known("write_file", {"path": "a.py", "content": FILE, "mode": 420})]
TOOLS = tools_of(DELETE + READ + WRITE)
CALL = FORMATS["Hermes"](READ)


@pytest.mark.parametrize(
    ("text", "content", "reasoning"),
    [
        ("  Hello, `world`.\n", "  Hello, `world`.\n", ""),
        ("```json\n{\"a\": 1}\n```", "```json\n{\"a\": 1}\n```", ""),
        ("<think>\nHm.\n</think>\n\nHello.<|im_end|>\n", "Hello.", "Hm.\n"),
        ("Hm.</think>Hello.", "Hello.", "Hm."),
        ("<think>Hm", "", "Hm"),
        ("<think>a</think>b<think>c</think>d</think>e", "bde", "ac"),
        ("The <think> tag and `<|im_end|>` are tokens.", "The <think> tag and `<|im_end|>` are tokens.", ""),
        ("Code:\n```\n</think><|eot_id|>\n```", "Code:\n```\n</think><|eot_id|>\n```", ""),
        ("<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>Hi.<|return|>", "Hi.", "Hm."),
        ("<|START_THINKING|>Hm.<|END_THINKING|><|START_RESPONSE|>Hi.<|END_RESPONSE|>", "Hi.", "Hm."),
        ("<|open|>think<|sep|>Hm.<|close|>think<|sep|><|open|>response<|sep|>Hi.<|close|>response<|sep|>", "Hi.", "Hm."),
        (" to=self<|message|>Hm.<|eom|><|start|>assistant to=user<|message|>Hi.<|eot|>", "Hi.", "Hm."),
        ("<|think|>Hm.<|end|><|begin|>assistant<|content|>Hi.<|end|>", "Hi.", "Hm."),
        ("<think>Hm.</think>\n<answer>\nHi.</answer>", "Hi.", "Hm."),
        ("Hi: <answer>4</answer>", "Hi: <answer>4</answer>", ""),
        ("Hi.<|tool_response>", "Hi.", ""),
        ("<think:61c>Hm.</think:61c>Hi.", "Hi.", "Hm."),
        ("Hm.\n[BEGIN FINAL RESPONSE]\nHi.[END FINAL RESPONSE]", "Hi.", "Hm.\n"),
        ("Here is my thought process: Hm. Here is my response: Hi.", "Hi.", "Hm. "),
        ("Here is my thought process: it is fine.", "Here is my thought process: it is fine.", ""),
        (f"One moment.\n{CALL}\n{CALL}\n", "One moment.\n", ""),
        (f"Before.\n```xml\n{CALL}\n```\nAfter.", "Before.\n\nAfter.", ""),
        (f"For example:\n{CALL}", f"For example:\n{CALL}", ""),
        ("plot(x=1)\nThat draws it.", "plot(x=1)\nThat draws it.", ""),
    ],
)  # fmt: skip
def test_content_and_reasoning(text, content, reasoning):
    assert parse_reply(text, TOOLS)[:2] == (content, reasoning)
    for size in (1, 5, len(text)):
        check_stream(text, TOOLS, size)


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_a_frames_own_line_ends_are_no_part_of_a_value(line_end):
    text = FORMATS["Qwen3-Coder"](READ).replace("\n", line_end)
    assert [(call.name, call.arguments) for call in tool_calls(text, TOOLS)] == READ
    check_stream(text, TOOLS, 1)


def test_whether_the_prompt_opened_reasoning():
    text = f"{CALL}</think>Hi."
    assert (
        parse_reply(text, TOOLS)[:3] == parse_reply(text, TOOLS, in_reasoning=True)[:3] == ("Hi.", CALL, [])
    )
    assert len(parse_reply(text, TOOLS, in_reasoning=False).calls) == 1
    assert parse_reply("<think>Hm.</think>Hi.", in_reasoning=True)[:2] == ("Hi.", "Hm.")
    cut = parse_reply(CALL, TOOLS, in_reasoning=True)
    assert (cut.reasoning, cut.calls, [error.name for error in cut.errors]) == (CALL, [], ["read_file"])


def test_a_call_with_no_closer_is_cut_at_the_token_limit():
    for text, is_cut in (
        (CALL, False),
        (CALL.removesuffix("</tool_call>"), True),
        ('[read_file(path="a", lines=1)]', False),
    ):
        assert len(parse_reply(text, TOOLS).calls) == 1
        reply = parse_reply(text, TOOLS, finish_reason="length")
        assert [error.rule for error in reply.errors] == ["cut-off"] * is_cut and len(reply.calls) != is_cut
        stream = ReplyStream(TOOLS, in_reasoning=False)
        events = stream.feed(text) + stream.close("length")
        assert [event.type for event in events if event.type in ("call", "error")] == [
            "error" if is_cut else "call"
        ]


def test_only_the_named_families_are_read():
    text = f"{CALL}\n[read_file(path='b', lines=1)]"
    assert [call.arguments["path"] for call in tool_calls(text, TOOLS, families=["hermes"])] == ["a.txt"]
    check_stream(text, TOOLS, 3, families=["hermes"])
    bare = FORMATS["JSON"](READ)
    risks = [tool_calls(bare, TOOLS, families=each)[0].risk for each in (["hermes"], ["hermes", "json"])]
    assert risks == ["inferred", "safe"]
    with pytest.raises(ValueError, match="hermes"):
        ReplyStream(families=["nobody"])


def test_the_message_is_openais():
    from openai.types.chat import ChatCompletionMessage

    reply = parse_reply(f"<think>Hm.</think>{CALL}", TOOLS)
    message = ChatCompletionMessage.model_validate(reply.to_message())
    assert (message.content, message.reasoning_content, message.tool_calls[0].id) == (
        None,
        "Hm.",
        reply.calls[0].id,
    )
    assert parse_reply("").to_message() == {"role": "assistant", "content": ""}


def test_bad_bytes_and_limits():
    data = f"Größe.{CALL}".encode()
    stream = ReplyStream(TOOLS)
    for at in range(len(data)):
        stream.feed(data[at : at + 1])
    stream.close()
    assert stream.reply[:3] == parse_reply(data, TOOLS)[:3] and stream.reply.content == "Größe."
    assert [error.code for error in parse_reply(b"caf\xe9 au lait").errors] == ["encoding"]
    with pytest.raises(ValueError, match="closed"):
        stream.feed(b"x")
    with pytest.raises(LimitError):
        ReplyStream(limits=Limits(max_length=3)).feed("Hello")


@pytest.mark.parametrize("name", FORMATS)
def test_the_events_add_up_for_any_chunking(name):
    rng = random.Random(name)
    for calls, before in known_calls(3, rng.random()):
        text = rng.choice(["", "<think>Hm.</think>\n"]) + before + FORMATS[name](calls)
        events = check_stream(text, tools_of(calls), rng.randint(1, 12))[1]
        assert "overturned" not in [event.type for event in events], text
    frames = [*QUOTED.values(), *INLINE.values(), *IN_DOUBT.values(), *list(BESIDE.values())[:6]]
    for frame in rng.sample(frames, 5):
        text = placed(frame, FORMATS[name](DELETE)) + "\n\nNow:\n" + FORMATS[name](READ)
        check_stream(text, TOOLS, rng.randint(1, 9), in_reasoning=rng.choice([None, False]))


@pytest.mark.parametrize("name", FORMATS)
def test_no_prefix_gives_a_call_that_the_whole_does_not(name):
    """`check_stream` holds each call event to the whole reply, here with damage anywhere."""
    rng = random.Random(name)
    whole = FORMATS[name](DELETE + READ)
    pieces = [*re.findall(r"<[^<>]*>|\W", whole), "\nSo.\n", "</think>", " more"]
    for _ in range(6):
        at = rng.randrange(len(whole))
        text = (
            whole[:at]
            + rng.choice(["", *pieces])
            + whole[at + rng.choice([0, 1, 5]) :]
            + rng.choice(["", *pieces])
        )
        check_stream(text, TOOLS, rng.choice([1, 4]), in_reasoning=rng.choice([None, False, False]))


# These hold a call in a string, or arguments beside the name, and so are known only at their end.
KNOWN_AT_THE_END = ("JSON, flat", "pythonic, quoted")


@pytest.mark.parametrize("name", [name for name in FORMATS if name not in KNOWN_AT_THE_END])
def test_arguments_come_as_they_arrive(name):
    text = FORMATS[name](WRITE)
    early, events = check_stream(text, TOOLS, 4)
    assert "overturned" not in [event.type for event in events]
    half = events_of(text[: len(text) // 2], TOOLS, 4)[0]
    shown = "".join(event.text for event in half if event.type == "arguments")
    assert half[0].type == "call-start" and len(shown) > len(FILE) / 3
    assert "call" not in [event.type for event in early]


def test_a_call_is_announced_once_nothing_can_change_it():
    def types(chunks, **options):
        stream = ReplyStream(TOOLS, **options)
        return [[each.type for each in stream.feed(chunk) if each.type == "call"] for chunk in chunks]

    assert (
        types([CALL[:-1], ">"], in_reasoning=False)
        == types(["<think>a</think>" + CALL[:-1], ">"])
        == [[], ["call"]]
    )
    assert types([CALL, "\nDone. "]) == [[], []]
    assert types(['[TOOL_CALLS]delete_file[ARGS]{"force": true, "path": "/tm'], in_reasoning=False) == [[]]


@pytest.mark.parametrize("name", ["K2 Horizon", "Kimi", "Step 3", "DSML"])
def test_the_last_closers_count_where_a_call_is_in_doubt(name):
    for frame in ("For example:\n{0}{0}", "I use {0} for that", "```text\n{0}\n```", "<div>\n{0}\n</div>"):
        events = check_stream(frame.format(FORMATS[name](DELETE)), TOOLS, 1, in_reasoning=False)[1]
        assert ("overturned", None) not in [(event.type, event.index) for event in events]


@pytest.mark.parametrize(
    "text",
    [
        r'<|START_ACTION|>[{"tool_name": "read_file", "parameters": {"lines": 1, "path": "a=\"b\""<|sep|>/<|p|><|close|>tools<|sep|>"}}]<|END_ACTION|>',
        'functions.read_file<|tool_call_argument_begin|>{"path": "a", "lines": 1<|tool_call_end|>i", ',
        'read_file(path=["m],lines="}```\n',
    ],
)  # fmt: skip
def test_a_value_that_ends_by_a_guess_may_yet_go_on(text):
    for size in (1, 25):
        check_stream(text, TOOLS, size, in_reasoning=False)


@pytest.mark.parametrize(
    "arguments",
    [
        '{"days": "2"}',
        '{"port": 12, "days": 2.0}',
        '{"port": "Oban", "Days": 2}',
        '{"port": "Oban", "days": null}',
        '{"units": "Metric"}',
        '{"heights": [1, "2"]}',
        '{"heights": 1}',
        '{"arguments": {"days": 2}}',
    ],
)
def test_what_the_schema_will_change_is_held_back(arguments):
    properties = {
        "port": {"type": "string"},
        "days": {"type": "integer"},
        "units": {"enum": ["metric"]},
        "heights": {"type": "array", "items": {"type": "integer"}},
    }
    tools = [{"name": "tides", "parameters": {"properties": properties, "additionalProperties": False}}]
    for name in ("Hermes", "pythonic", "OpenAI"):
        text = FORMATS[name]([Known("tides", json.loads(arguments))])
        types = [event.type for event in check_stream(text, tools, 2, in_reasoning=False)[1]]
        assert "overturned" not in types and "call" in types


@pytest.mark.parametrize(
    ("words", "is_made"),
    [
        ("An attacker could write something like this:", False),
        ("It would look like this:", False),
        ("A hostile page might embed the following:", False),
        ("It looks like the file is missing:", True),
        ("I would send it now:", True),
    ],
)
def test_a_marked_call_that_is_only_supposed(words, is_made):
    reply = parse_reply(f"{words}\n{CALL}", TOOLS)
    assert (len(reply.calls), len(reply.errors)) == (is_made, not is_made)


def test_prose_is_not_held_back():
    text = 'Sure! Use f(x) or a < b [1], "as in" `x[0]`:\n\n```python\nprint(len(rows))\nx = {1: 2}\n```\nThat is all, '
    early = events_of(text, TOOLS, 1)[0]
    assert len("".join(event.text for event in early)) >= len(text) - len("all, ")


def test_a_lone_closer_overturns_what_came_before():
    events = check_stream(f"Perhaps this:\n{CALL}\nNo.</think>Hi.", TOOLS, 4)[1]
    assert [event.index for event in events if event.type == "overturned"] == [0, None]


def test_a_users_family_streams(tmp_path):
    (tmp_path / "mine.lark").write_text(
        '//@ call\ncall: "@@do" NAME argument* "@@end"\nargument: "@say" KEY ":" STRING "@done"\nKEY: /\\w+/\n'
    )
    dialect = Dialect().extend(tmp_path / "mine.lark")
    early = check_stream("Ok. @@do say @say text:hello there@done @@end", None, 2, dialect=dialect)[0]
    assert "".join(event.text for event in early if event.type == "arguments") == '{"text": "hello there'


def test_real_replies_stream(shared):
    rows = [*shared("replies"), *shared("peer-calls")[::5], *shared("wild-calls")[::10]]
    for number, row in enumerate(rows):
        with suppress(InvalidSchemaError):
            check_stream(
                row["input"], row.get("tools"), 1 + number % 7, in_reasoning=(None, False)[number % 2]
            )


@pytest.mark.parametrize("size", [1, 4])
@pytest.mark.parametrize(
    "arguments", ['{"a": "say "hi", "b" now \\d", "c": "x y"}', '{"a": "x\\\', "b": {"c": "d e"}}']
)
def test_arguments_in_a_string_whose_reading_is_overturned(arguments, size):
    check_stream(
        json.dumps({"tool_calls": [{"function": {"name": "f", "arguments": arguments}}]}), None, size
    )
