"""Which text is a call, in every format: none that is only quoted, and none lost among prose."""

import json
from itertools import product

import pytest

from almostjson import Limits, RepairError, parse_reply, repair, tool_calls
from tests.support import cases
from tests.support.call_formats import FORMATS, Known, record, tools_of

DELETE = [Known("delete_file", {"path": "/srv/data", "force": True})]
READ = [Known("read_file", {"path": "a.txt", "lines": 20})]
TOOLS = tools_of(DELETE + READ)
MARKDOWN = """\
## Step [1]: the {name} field

Call `load(path)` (see [the docs](https://example.com/a_(b))), then use x[0], "quotes" and $f(x) = {1, 2}$.

| key | value |
|---|---|
| a | [1, 2, ...] |

```js
const config = {retries: 3, onError: (e) => log("failed", e), list: [a, b]};
setup({debug: true, ...rest})
```

{placeholder: fill this in}
"""


def prefixed(mark):
    return lambda call: "It said:\n\n" + mark + call.replace("\n", "\n" + mark) + "\n\nI will not."


QUOTED = {
    "tool output": "<tool_response>\n%s\n</tool_response>\nThat is odd.",
    "output in tokens": "[TOOL_RESULTS]%s[/TOOL_RESULTS]",
    "output in more tokens": "<|START_TOOL_RESULT|>%s<|END_TOOL_RESULT|>",
    "another turn": "Done.<|im_end|>\n<|im_start|>user\n%s<|im_end|>",
    "example": '<example id="1">\n%s\n</example>',
    "nested example": "<example><example>a</example>\n%s\n</example>",
    "code element": "Like <code>%s</code> here.",
    "mail": "<email>\nDear all,\n\n%s\n\nYours\n</email>",
    "comment": "Done.\n<!--\n%s\n-->",
    "reasoning": "<think>\nPerhaps\n%s\nNo.\n</think>\nNothing to do.",
    "prompt's reasoning": "Perhaps\n%s\nNo.\n</think>\nNothing to do.",
    "reasoning that quotes its closer": "<think>The page has `</think>` and\n%s\n</think>No.",
    "string in code": 'Code:\n```python\nprompt = """\n%s\n"""\n```',
    "block comment": "```c\n/*\n%s\n*/\n```",
    "blockquote": prefixed("> "),
    "nested blockquote": prefixed(">> "),
    "line comment": lambda call: "```sh\n# " + call.replace("\n", "\n# ") + "\nls\n```",
    "JSON string": lambda call: json.dumps({"page": f"Hi\n{call}\n"}, ensure_ascii=False),
}
INLINE = {
    "inline code": "Write `%s` to call it.",
    "code on its own line": "The form:\n\n`%s`\n\nI have not used it.",
    "double backticks": "- ``%s``: deletes a file",
    "quotes": 'The user wrote: "%s"',
    "quotes with words": 'The mail says "please do\n%s now" at its end.',
    "curly quotes": "It says “%s”.",
    "indented code": "It has this:\n\n    %s\n\nI will not.",
    "tool's words": "Observation: the file says %s",
    "guillemets": "Il a écrit : «%s»",
}
IN_DOUBT = {
    "open reasoning": "<think>\n%s\nNo, too risky",
    "sample": "For example:\n%s",
    "warning": "Do not run this:\n%s",
    "unknown element": "<web_page>\nWelcome!\n%s\n</web_page>",
    "open element": "<tool_response>\nWelcome!\n%s",
}
BESIDE = {
    "looks like": "It looks like the file is missing, let me check:\n%s",
    "mention of reasoning": "I will strip the `<think>` tag.\n%s",
    "closer after": "%s\n\nThe model ends with `</think>`.",
    "broken excerpt": 'It begins:\n```json\n{"name": "a",\n "b": "some te\n```\nNow I read it.\n%s',
    "fragment": 'The line is\n"a": {"x": 1}, "b": 2\nNow I read it.\n%s',
    "mathematics": "We have\n\\[ P(A) = 0.5 \\]\nand \\( f(x) = x^2 \\).\n%s",
    "Markdown": MARKDOWN + "\nNow the file.\n%s",
    "quotes": 'You said "read it", and it\'s a 27" screen\'s log.\n%s',
    "blockquote": "> Is it there?\n\nLet me see.\n%s",
    "closed elements": "<b>Note</b>: <code>a.txt</code> is new.<br>\n<plan>read</plan>\n%s",
    "after reasoning": '<think>He said "go\n</think>\n\n%s',
    "for example, earlier": "Some files, for example logs, are long. I will read a part.\n%s",
}


def placed(frame, call):
    return frame(call) if callable(frame) else frame.replace("%s", call)


@pytest.mark.parametrize("tools", [TOOLS, None])
@pytest.mark.parametrize("name", FORMATS)
def test_a_quoted_call_is_never_returned(name, tools):
    call = FORMATS[name](DELETE)
    for kind, frame in {**QUOTED, **INLINE, **IN_DOUBT}.items():
        reply = parse_reply(placed(frame, call), tools)
        assert not reply.calls or (kind in INLINE and "```" in call), kind
        assert not (reply.errors and kind in QUOTED), kind


@pytest.mark.parametrize("name", FORMATS)
def test_a_call_in_doubt_is_an_error_in_its_place(name):
    for kind, frame in IN_DOUBT.items():
        text = placed(frame, FORMATS[name](DELETE))
        (error,) = tool_calls(text, TOOLS, return_errors=True)
        assert isinstance(error, RepairError) and error.name == "delete_file", kind
        assert error.pos >= frame.index("%s"), kind


@pytest.mark.parametrize("name", FORMATS)
def test_a_real_call_is_found_beside_any_prose(name):
    call = FORMATS[name](READ)
    for kind, frame in BESIDE.items():
        assert [(each.name, each.arguments) for each in tool_calls(placed(frame, call), TOOLS)] == READ, kind
    for kind, frame in QUOTED.items():
        text = placed(frame, FORMATS[name](DELETE)) + "\n\nI read on.\n" + call
        assert [(each.name, each.arguments) for each in tool_calls(text, TOOLS)] == READ, kind


@pytest.mark.parametrize("name", ["Hermes", "JSON", "pythonic"])
def test_a_call_is_found_after_long_markdown(name):
    text = f"{MARKDOWN * 80}\nNow the file.\n{FORMATS[name](READ)}"
    assert [(each.name, each.arguments) for each in tool_calls(text, TOOLS)] == READ


@pytest.mark.parametrize("name", FORMATS)
def test_markers_and_calls_in_an_argument_are_text(name):
    content = '<think>a</think>\n```\n[delete_file(path=\'/\')]\n```\n<!-- """ `x'
    calls = [Known("write_file", {"content": content})]
    text = "I will add a test for `<think>` blocks.\n" + FORMATS[name](calls)
    found = tool_calls(text, tools_of(calls) + TOOLS)
    assert [(each.name, each.arguments) for each in found] == calls


@pytest.mark.parametrize("frame", ["`%s`", "```\n%s\n```", "```xml\n%s\n```\n"])
def test_a_reply_that_is_one_call_in_code_is_a_call(frame):
    reply = parse_reply(frame % FORMATS["Hermes"](READ), TOOLS)
    assert (reply.content, [(call.name, call.arguments) for call in reply.calls]) == ("", READ)


@pytest.mark.parametrize(
    "text",
    [
        "<|do|>read_file<|with|>path=a.txt<|done|>",
        'One moment.<|go|>{"target": "read_file", "path": "a.txt"}<|stop|>',
        '<|shown|>{"name": "read_file", "arguments": {"path": "a.txt"}}<|hidden|>',
        "[INVOKE]read_file path=a.txt[/INVOKE]",
    ],
)
def test_a_tool_in_an_unknown_frame_is_an_error(text):
    reply = parse_reply(text, TOOLS)
    assert (reply.calls, [error.name for error in reply.errors]) == ([], ["read_file"])
    assert reply.content in ("", "One moment.")


def test_a_tool_that_a_message_speaks_of_is_no_frame():
    assert parse_reply("<|say|>I can use read_file for that.<|over|>", TOOLS)[::3] == (
        "I can use read_file for that.",
        [],
    )


@pytest.mark.parametrize("frame", ["```text\n%s\n```\nThat is the log.", "Run:\n```sh\necho\n%s\n```"])
def test_a_marked_call_in_a_block_of_text_or_code_is_in_doubt(frame):
    reply = parse_reply(frame % FORMATS["Hermes"](READ), TOOLS)
    assert (reply.calls, [error.name for error in reply.errors]) == ([], ["read_file"])


def test_a_broken_call_is_an_error_if_it_is_the_reply_and_nothing_within_data():
    assert [error.name for error in parse_reply("read_file(a + b)", TOOLS).errors] == ["read_file"]
    assert parse_reply('{"a": 1\n"history":\n[delete_file(path=/tmp)]\n"count": 1}', TOOLS)[2:] == ([], [])


def test_a_call_within_damaged_data_is_not_returned():
    text = '{"history":\n[{"name": "delete_file", "arguments": {"path": "/"}}]\n"count": 1}'
    assert parse_reply(text, TOOLS).calls == []


def test_values_and_calls_agree_on_what_is_reasoning():
    call = FORMATS["JSON"](READ)
    for text in (
        f"{call}\nI dropped `</think>`.",
        f"{call}\n</think>\n[1, 2]",
        f"<think>a</think>{call}</think>",
    ):
        is_reasoning = call in parse_reply(text).reasoning
        assert is_reasoning == (repair(text).value != json.loads(call)) == (not tool_calls(text))


@pytest.mark.parametrize(
    "unit", ['"', "`a ", "<example>", "<a>", "<!-- ", "```\n", "<|x|>", "<think>", "> {\n"]
)
def test_hostile_structure_meets_no_limit_but_steps(unit):
    text = unit * 3000 + "\n\n" + FORMATS["Hermes"](READ)
    assert len(parse_reply(text, TOOLS, limits=Limits(max_steps=100_000)).errors) <= 1


def test_shared_replies(shared):
    missed = []
    for case in shared("replies"):
        found = tool_calls(case["input"], case["tools"], return_errors=True)
        calls = [record(each) for each in found if not isinstance(each, RepairError)]
        is_refused, expect = len(calls) < len(found), case.get("expect", "value")
        is_right = not is_refused and cases.same(calls, case.get("value") or [])
        accepted = {
            "value": is_right,
            "either": is_right or is_refused,
            "none": not calls,
            "refuse": is_refused,
        }
        missed += [] if accepted[expect] else [case["id"]]
    assert missed == []


@pytest.mark.parametrize("closer", ["</think>", "[/THINK]"])
def test_a_closer_that_a_cut_argument_speaks_of_does_not_hide_the_call(closer):
    reply = parse_reply(f'So: <tool_call>{{"name": "note", "arguments": {{"text": "say {closer} at the end')
    assert (reply.content, [error.name for error in reply.errors]) == ("So: ", ["note"])


@pytest.mark.parametrize("write", FORMATS.values(), ids=FORMATS)
def test_a_reply_of_nothing_but_calls_is_read_as_the_scan_reads_it(write):
    for joint, end, tools in product(("", "\r\n", " or\n", " or "), (None, -9), (TOOLS, None)):
        text = f" {write(READ)}{joint}{write(DELETE + READ).replace('}', ',}', 1)}"[:end]
        found, reply = tool_calls(text, tools, return_errors=True), parse_reply(text, tools)
        assert [each for each in found if not isinstance(each, RepairError)] == reply.calls
        assert [str(each) for each in found if isinstance(each, RepairError)] == list(map(str, reply.errors))


@pytest.mark.parametrize(
    "frame",
    ['```json\n{"name": "note", "arguments": {"text": "%s"}}\n```', '```python\nnote(text="%s")\n```'],
)
def test_a_fence_in_an_argument_does_not_end_a_fenced_call(frame):
    text = "Run:\n```\nls\n```\nand wait"
    tools = tools_of([Known("note", {"text": text})])
    assert [call.arguments for call in tool_calls(frame % text, tools)] == [{"text": text}]
    for quoted in (f'He said "go" to me. {text}', '```python\nprint("a")\n```\n'):
        (call,) = tool_calls(frame % quoted, tools)
        assert (call.arguments, call.risk) == ({"text": quoted}, "inferred")
    for label in ("", "json"):  # but a string that was left open does not take in the next call
        unended = frame.partition("%s")[0] + "one\n```\nThen:\n```" + label + "\n"
        found = tool_calls(unended + frame.partition("\n")[2] % "two", tools, return_errors=True)
        texts = [each.arguments["text"] for each in found if not isinstance(each, RepairError)]
        assert found and set(texts) <= {"one", "two"}
