"""Tool calls: every format, what is no call, and what must never pass as one."""

# ruff: noqa: E501

import json
import pickle
import re
from pathlib import Path

import pytest

from almostjson import Call, Dialect, GrammarError, LimitError, Limits, RepairError, SchemaError, tool_calls
from almostjson.calls import rules
from almostjson.grammar.examples import examples_of
from almostjson.grammar.modules import modules_in
from almostjson.rules import Rule
from tests.support import cases, wild_calls
from tests.support.call_formats import FORMATS, Known, known_calls, record, tools_of

ROOT = Path(__file__).parents[2]
TIDES = {
    "type": "object",
    "properties": {
        "port": {"type": "string"},
        "days": {"type": "integer"},
        "tags": {"type": "array", "items": {"type": "string"}},
        "note": {"type": ["string", "null"]},
        "unit": {"enum": ["sea_miles", "km"]},
    },
    "required": ["port"],
}
TOOLS = [
    {"name": "tides", "parameters": TIDES},
    {"name": "moon"},
    {"name": "sky.sun_rise", "parameters": {"type": "object", "properties": {"at": {"type": "object"}}}},
]
OBAN, MOON = ("tides", {"port": "Oban"}), ("moon", {})
OBAN_2 = ("tides", {"port": "Oban", "days": 2})
IN_JSON = '{"name": "tides", "arguments": {"port": "Oban"}}'
MOON_IN_JSON = '{"name": "moon", "arguments": {}}'
TWO = [Known("tides", {"port": "Oban (west), 'A'", "days": 12, "tags": ["a", "b"]}), Known("moon", {})]


def calls_in(text, tools=TOOLS, **options):
    """Also holds each result to the promise that its record is complete."""
    found = tool_calls(text, tools, **options)
    for call in found:
        if isinstance(call, Call):
            (pos, end), parts = call.result.span, []
            for rewrite in call.result.rewrites:
                assert pos <= rewrite.start <= rewrite.end <= end
                parts += [text[pos : rewrite.start], rewrite.replacement]
                pos = rewrite.end
            assert "".join(parts) + text[pos:end] == call.result.text
            assert json.loads(call.result.text) == call.result.value == record(call)
    return found


def outcomes(text, tools=TOOLS, **options):
    found = calls_in(text, tools, return_errors=True, **options)
    return [each.code if isinstance(each, RepairError) else (each.name, each.arguments) for each in found]


def doubts(text, tools=TOOLS):
    found = calls_in(text, tools)
    return {rewrite.rule for call in found for rewrite in call.result.rewrites if rewrite.risk != "safe"}


@pytest.mark.parametrize("module", modules_in("calls"), ids=lambda module: module.name)
def test_examples_of_each_family(module):
    assert module.is_call_family and examples_of(module)
    for example in examples_of(module):
        assert [record(call) for call in calls_in(example.text, None)] == json.loads(example.json)


def test_shared_cases(shared):
    for case in shared("calls"):
        assert cases.same([record(call) for call in calls_in(case["input"], case["tools"])], case["value"])


def test_real_replies(shared):
    rows = shared("wild-calls")
    assert sum(wild_calls.outcome(wild_calls.ours, row)[0] == "right" for row in rows) >= 0.83 * len(rows)


@pytest.mark.parametrize("name", FORMATS)
def test_known_calls_come_back(name):
    for calls, before in known_calls(20):
        found = calls_in(before + FORMATS[name](calls), tools_of(calls))
        assert cases.same([record(call) for call in found], [record(call) for call in calls])


@pytest.mark.parametrize("name", FORMATS)
def test_a_well_formed_reply_is_safe_in_any_encoding(name):
    text = FORMATS[name](TWO)
    for reply in (text, "\ufeff" + text.replace("\n", "\r\n") + "\r\n", text.encode("utf-16")):
        assert [(call.name, call.arguments) for call in tool_calls(reply, TOOLS, max_risk="safe")] == TWO


# Servers drop the token that ends Beam's last call, so a cut after a whole argument looks like its end.
@pytest.mark.parametrize("name", [name for name in FORMATS if name != "Beam"])
def test_a_cut_never_gives_a_wrong_call_and_is_never_silent(name):
    text = FORMATS[name](TWO)
    # Within a word, one cut is like the next.
    within_words = {
        at for word in re.finditer(r"[^\W\d_]+", text) for at in range(word.start() + 2, word.end())
    }
    for end in sorted({*range(len(text))} - within_words):
        found = outcomes(text[:end])
        whole = [each for each in found if not isinstance(each, str)]
        assert whole == TWO[: len(whole)], text[:end]
        assert found or "port" not in text[:end], text[:end]
        if end % 4 == 0:
            calls_in(text[:end], max_risk="lossy", return_errors=True)


@pytest.mark.parametrize("name", FORMATS)
def test_a_dropped_marker_gives_the_calls_or_an_error(name):
    text = FORMATS[name](TWO)
    for marker in re.finditer(r"<[^<>\"]+>|\[[A-Z_]+\]", text):
        if "=" in marker.group() or "escape" in marker.group():
            continue  # it holds a name, or is a quote
        if name == "Beam" and "channel" in marker.group():
            continue  # the name then runs into the channel's
        damaged = text[: marker.start()] + text[marker.end() :]
        found = outcomes(damaged)
        assert found == TWO or any(isinstance(each, str) for each in found), damaged
        assert all(isinstance(each, str) or each in TWO for each in found), damaged


def test_a_cut_call_is_lossy():
    text = '<tool_call>{"name": "tides", "arguments": {"port": "Ob'
    with pytest.raises(RepairError) as caught:
        tool_calls(text, TOOLS)
    assert (caught.value.code, caught.value.rule) == ("risk", "cut-off")
    for cut in (text, "[tides(port='Ob", "<function=tides><parameter=port>Ob", "[tides(port='Ob', da"):
        (call,) = calls_in(cut, max_risk="lossy")
        assert (call.arguments, call.result.risk, call.result.truncated) == ({"port": "Ob"}, "lossy", True)


@pytest.mark.parametrize(
    ("text", "calls", "doubted"),
    [
        (f"<tool_call>\n```json\n{IN_JSON}\n```\n</tool_call>", [OBAN], ""),
        (f"<TOOL_CALL\n{IN_JSON}\n{MOON_IN_JSON}</tool call>", [OBAN, MOON], ""),
        (f"Checking {IN_JSON}</tool_call>", [OBAN], ""),
        (f"<function=tides>{IN_JSON}</function>", [OBAN], ""),
        ('<function=tides({"port": "Oban"})</function>', [OBAN], ""),
        ('<tool_call>\ntides(port="Oban")\n</tool_call>', [OBAN], ""),
        ("<tool_call>{'name': 'tides', 'arguments': \"{port: 'Oban', days: '2',}\"}", [OBAN_2], ""),
        ('<tool_call>{"name": "moon", "arguments": null}<tool_call>', [MOON], "missing-marker"),
        ('[TOOL_CALLS]tides[ARGS]{"port": "Oban"[TOOL_CALLS]moon{}', [OBAN, MOON], "unclosed-value"),
        (f"<tool_call>{IN_JSON[:-3]}}}}}</tool_call><tool_call>{MOON_IN_JSON}", [OBAN, MOON], "unclosed-value"),
        ("<｜tool▁call▁begin｜>moon<｜tool▁sep｜><｜tool▁call▁end｜>", [MOON], ""),
        ('<|DSML|invoke name="moon"></|DSML|invoke>', [MOON], ""),
        ("<|tool_call>call:moon{}<|tool_call>call:moon{}", [MOON, MOON], ""),
        ('**Action:** `tides`\n**Action Input:** {"port": "Oban"}\nObservation:', [OBAN], ""),
        ("Action: tides\nAction Input: Oban", [OBAN], "positional-argument"),
        ('Action: tides\nAction Input: "Oban"', [OBAN], "positional-argument"),
        ("Action: moon\nAction Input:\nObservation: full", [MOON], ""),
        ("\"[tides(port='Oban')]\"", [OBAN], "call-wrapper"),
        ('{"content": [{"type": "text", "text": "Hi"}, {"type": "tool_use", "name": "moon", "input": {}}]}', [MOON], ""),
        ('{"name": "tides", "port": "Oban"}', [OBAN], "call-shape"),
        ('{"name": "tides", "argumnets": {"port": "Oban"}}', [OBAN], "call-shape"),
        ('[{"tides": {"port": "Oban"}}]', [OBAN], ""),
        ('{"moon": {}, "tides": {"port": "Oban"}, "moon": {}}', [MOON, OBAN, MOON], ""),
        # Python's syntax
        ('tides(\n    port="Oban",  # the harbour\n    days=2  # two\n)', [OBAN_2], ""),
        ('tides(port="Oban"), moon()', [OBAN, MOON], ""),
        ('tides(**{"port": "Oban"})', [OBAN], ""),
        ('[tides("Oban", 2)]', [OBAN_2], "positional-argument"),
        ('sky.sun_rise({"h": 1})', [("sky.sun_rise", {"at": {"h": 1}})], "positional-argument"),
        ('[tides(port="Oban" days=2)]', [OBAN_2], "missing-marker"),
        ("[{'tides(port='Oban')}]", [OBAN], "call-wrapper"),
        ("[tides(port=Oban)]", [OBAN], "unquoted-text"),
        ("[tides(port='It's', days=2)]", [("tides", {"port": "It's", "days": 2})], "inner-apostrophe"),
        ('[tides(port="a", tags=["b", "c")]', [("tides", {"port": "a", "tags": ["b", "c"]})], "missing-bracket"),
        ("[tides(port='a', unit=sea_miles)]", [("tides", {"port": "a", "unit": "sea_miles"})], "unquoted-text"),
        ('I will check. [tides("Oban")]', [OBAN], "call-in-prose positional-argument"),
        ("[tides('port'='Oban', 'days': 2); moon()]", [OBAN_2, MOON], ""),
        ("[func_name=tides, params={'port': 'Oban'}]", [OBAN], "call-shape"),
        ("[first=tides(port='Oban')]", [OBAN], "call-wrapper"),
        ("[{'tides'(port='Oban')}]", [OBAN], "call-wrapper"),
        ("[{'tides(port=\"Oban\")': None}, {'next': 'moon()'}]", [OBAN, MOON], "call-shape"),
        ("[tides (port='Oban'), moon: {}]", [OBAN, MOON], "call-shape"),
        ("1. tides(port='Oban')\n2. moon()", [OBAN, MOON], "call-in-prose"),
        ("`[moon()]`", [MOON], ""),
        ("Action: tides(port='Oban')\nObservation:", [OBAN], "call-in-prose"),
        ("<|tool_call>call:tides(port='Oban')<tool_call|>", [OBAN], ""),
        # Other shapes
        ("[('tides', {'port': 'Oban'}), ['moon', {}]]", [OBAN, MOON], "call-shape"),
        ('{"method": "tides", "params": {"port": "Oban"}}', [OBAN], "call-shape"),
        ('{"action": "tides", "action_input": "Oban"}', [OBAN], "positional-argument"),
        ('{"name": "tides", "arguments": ["Oban", 2]}', [OBAN_2], "positional-argument"),
        (json.dumps([{"tides": '{"port": "Oban"}'}]), [OBAN], ""),
        ('{"candidates": [{"content": {"parts": [{"functionCall": {"name": "moon", "args": {}}}]}}]}', [MOON], ""),
        ('{"toolUse": {"toolUseId": "t", "name": "moon", "input": {}}}', [MOON], ""),
        (IN_JSON[1:], [OBAN], "missing-marker"),
        (f"TOOL_CALLS] [{IN_JSON}]", [OBAN], "call-in-prose"),
        (f"&lt;tool_call&gt;{IN_JSON}&lt;/tool_call&gt;", [OBAN], ""),
        (f"<tool_call>\\n{IN_JSON}\\n</tool_call>", [OBAN], ""),
        ('<tool_call name="tides">{"port": "Oban"}</tool_call>', [OBAN], ""),
        ('<invoke name="tides">{"port": "Oban"}</invoke><invoke name="moon"/>', [OBAN, MOON], ""),
        ("<|channel|>commentary to=functions.moon<|call|>", [MOON], ""),
        ('Function: tides\nArguments: {"port": "Oban"}', [OBAN], "call-shape call-in-prose"),
        ('tides\n```json\n{"port": "Oban"}\n```', [OBAN], "call-shape"),
        ('<tides>{"port": "Oban"}</tides>', [OBAN], "call-shape"),
        (f"<answer>{IN_JSON}</answer>", [OBAN], ""),
        ("Action: tides\nAction Input: Oban\nwest\nObservation: low", [("tides", {"port": "Oban\nwest"})], "positional-argument"),
        # Names
        ("[Sky_sun.rise()]", [("sky.sun_rise", {})], "tool-name"),
        ("```tool_code\nprint(default_api.moon())\n```", [MOON], "tool-name"),
        # Raw text
        ("<function=tides><parameter=port>Oban</port><parameter=days>2<parameter></function>", [OBAN_2], "missing-marker"),
        ("<function=tides><parameter=port><port>a</port></function>", [("tides", {"port": "<port>a</port>"})], "missing-marker"),
        ("<function=tides><parameter=port>Oban<parameter=days>2</function>", [OBAN_2], "missing-marker"),
        ("<function=tides><parameter=port>Oban</parameter><function=moon></function>", [OBAN, MOON], "missing-marker"),
        ("<tool_call>tides<arg_key>port</arg_key><arg_value>007</arg_value></tool_call>", [("tides", {"port": "007"})], ""),
        (
            "<function=tides><parameter=port>null</parameter><parameter=note>None</parameter></function>",
            [("tides", {"port": "null", "note": None})],
            "raw-null",
        ),
        (
            "<function=tides><parameter=port>a <function=moon><parameter=b>1</parameter></function></parameter></function>",
            [("tides", {"port": "a <function=moon><parameter=b>1</parameter></function>"})],
            "marker-in-text",
        ),
        ("<function=tides>\n<parameter=port>\nOban\n</parameter>\n</parameter>\n</function>", [OBAN], "surplus-marker"),
        # Among other text
        (f"Here goes:\n\n```json\n{IN_JSON}\n```\nThat is all.", [OBAN], "call-in-prose"),
        (f"Let me look\n{IN_JSON} # the tides\n{MOON_IN_JSON}", [OBAN, MOON], "call-in-prose"),
        (f'I will use tides\n{{"tool_calls": [{IN_JSON}]}}', [OBAN], "call-in-prose"),
        ('{"plan": [{"why": "a", "use": [{"function_name": "moon"}]}]}', [MOON], "call-shape"),
        ("I will check. [moon()]", [MOON], "call-in-prose"),
        (f'No ``` here, as you said "go"<tool_call>{MOON_IN_JSON}</tool_call>', [MOON], ""),
        ("[moon()] to see the phase.", [MOON], "call-in-prose"),
        ('{"steps": [{"function_name": "tides", "port": "Oban"}]}', [OBAN], "call-shape"),
        (f"functools[{IN_JSON}]", [OBAN], ""),
        (f"<think>[moon()]</think>{IN_JSON}", [OBAN], ""),
        (f"Or <tool_call>{MOON_IN_JSON}</tool_call>?</think>\n{IN_JSON}", [OBAN], ""),
        ('Or <tool_call>{"name": "moon", "arguments": {"a": "no</think>\n[tides(port=\'Oban\')]', [OBAN], ""),
        (f"<tool_call>{MOON_IN_JSON}</tool_call> I wrote </think> above.", [MOON], ""),
        ("<|channel|>commentary to=functions.moon<|message|>{}<|call|><|channel|>final<|message|>Full.", [MOON], ""),
    ],
)  # fmt: skip
def test_readings(text, calls, doubted):
    assert outcomes(text) == calls
    assert doubts(text) == set(doubted.split())


@pytest.mark.parametrize("tools", [TOOLS, None])
@pytest.mark.parametrize(
    "text",
    [
        "",
        "High water is at six (roughly), says [1]; f(x) = 2.",
        f"You would send {IN_JSON} but I need the port.",
        f"{IN_JSON} is the format I use.",
        f"Write `<tool_call>{IN_JSON}</tool_call>` to call it.",
        f"Code:\n```python\nreply = '<tool_call>{IN_JSON}</tool_call>'\n```",
        f"<think><tool_call>{IN_JSON}</tool_call></think>No need.",
        json.dumps({"answer": f"<tool_call>{IN_JSON}</tool_call>"}),
        json.dumps({"example": json.loads(IN_JSON)}, indent=1),
        json.dumps(TOOLS[0]),
        '{"type": "function", "function": {"name": "moon", "description": "The phase.", "parameters": {}}}',
        '{"name": "Ada", "age": 3}',
        '{"user": {"name": "Ada"}}',
        '[{"name": "Ada"}, {"name": "moon"}]',
        '{"name": "Job", "input": {"a": 1}, "output": {"b": 2}}',
        '{"content": "Hi", "tool_calls": []}',
        "Each call goes between <tool_call> and </tool_call> tags.",
        "I have:\n- tides(port, days)\n- moon()\n- tides(port: str)",
        '```python\nimport sea\nplot(x=1)\ntides(port="Oban")\n```',
        '```python\nprint("hi")\n```',
        "I could call [moon()] if you like.",
        "[tides](https://example.com)",
        f"You wrote:\n> <tool_call>{IN_JSON}</tool_call>\nI will not.",
        '[INFO: {"a": 1}]',
        "[Note (n=30)]",
        '["ports", {"a": 1}]',
        'Sample\nInput: {"a": 1}',
        'Like so:\n```xml\n<job>\n<parameter name="a">1</parameter>\n</job>\n```',
        "Action: Final Answer\nAction Input: At six.",
    ],
)
def test_text_with_no_call(text, tools):
    assert tool_calls(text, tools) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<tool_call>\nget the tides please\n</tool_call>", ["call"]),
        ('<tool_call>{"port": "Oban"}</tool_call>', ["call"]),
        ("<parameter=port>Oban</parameter></function>", ["call"]),
        ("<tool_call>tides<arg_key>port</arg_key></tool_call>", ["call"]),
        ("<function=tides><parameter=port>a</parameter> oops <parameter=days>2</parameter></function>", ["call"]),
        (f"<tool_call>{IN_JSON}</tool_call>\n<tool_call>", [OBAN, "call"]),
        (f"[{IN_JSON}, 5]", [OBAN, "call"]),
        (f"[{IN_JSON},", [OBAN, "call"]),
        (f'[TOOL_CALLS] [{IN_JSON}, {{"name": "moon", "arguments": {{?}}}}, {MOON_IN_JSON}]', [OBAN, "syntax", MOON]),
        (f'[{{"name": "moon", "arguments": {{?}}}}, {IN_JSON}]', ["syntax", OBAN]),
        (f"{IN_JSON[:-1]}, {MOON_IN_JSON[1:]}", ["risk"]),
        ('{"function": {"name": "moon"}, "arguments": {"a": 1}}', ["risk"]),
        ('["tides(port=?)"]', ["not-allowed"]),
        ('{"name": "tid', ["call"]),
        ("[tides[port='Oban']]", ["call"]),
        ("[moon(), rain: {}]", [MOON, "call"]),
        ('[TOOL_CALLS]tides[ARGS]{"port": "Oban"}{"port": "Wick"}', [OBAN, "call"]),
        (json.dumps({"name": "tides", "arguments": '{"port": "Oban"}{"port": "Wick"}'}), ["call"]),
        ('{"name": "tides", "arguments": "port=Oban"}', ["schema"]),
        ("Action: moon\nObservation: it is full", ["call"]),
        ('<fun=tides>{"port": "Oban"}</function><function=moon>{}</function>', ["call", MOON]),
        ('{"name": "tides", "arguments": {"port": ???}}', ["not-allowed"]),
        (f'<tool_call>{{"name": "tides", "arguments": {{"port": ???}}}}</tool_call><tool_call>{MOON_IN_JSON}', ["not-allowed", MOON]),
        ('{"name": "tides", "arguments": {"port": "Oban"}, "days": 2}', ["risk"]),
        ('{"name": "tides", "arguments": "{\\"port\\": \\"Ob"}', ["risk"]),
        ('[tides(port="a", port="b")]', ["risk"]),
        ('[tides("a", port="b")]', ["call"]),
        ('[tides(port="a", 2)]', ["call"]),
        ("[moon(1)]", ["call"]),
        ('[tides(port="a", days=1+1), moon()]', ["not-allowed", MOON]),
        ('[tides(port=__import__("os").getcwd())]', ["not-allowed"]),
        ("[tides(port=home+port)]", ["not-allowed"]),
        ("[tides(days=2), rain(mm=1), moon()]", ["schema", "unknown-tool", MOON]),
    ],
)  # fmt: skip
def test_a_broken_call_is_never_skipped(text, expected):
    assert outcomes(text) == expected
    with pytest.raises(RepairError) as caught:
        tool_calls(text, TOOLS)
    assert caught.value.doc == text and 0 <= caught.value.pos <= len(text)
    assert "call again" in caught.value.retry_message()


def test_an_unknown_tool_names_the_nearest():
    with pytest.raises(RepairError, match="no tool 'tide'; the nearest is 'tides': line 2 column 2"):
        tool_calls("\n[tide(port='Oban')]", TOOLS)
    with pytest.raises(RepairError, match=r"any of the tools 'a\.b', 'a_b'"):
        tool_calls("[A_B()]", [{"name": "a.b"}, {"name": "a_b"}])


def test_a_schema_error_is_placed_in_the_reply():
    text = "<function=tides>\n<parameter=port>\nOban\n</parameter>\n<parameter=days>\nmany\n</parameter>\n</function>"
    with pytest.raises(SchemaError) as caught:
        tool_calls(text, TOOLS)
    assert [(problem.path, problem.line) for problem in caught.value.problems] == [(("days",), 6)]


def test_raw_text_is_typed_only_by_a_schema():
    text = FORMATS["GLM"]([Known("tides", {"port": "4821", "days": 2})])
    assert outcomes(text, None) == [("tides", {"port": "4821", "days": "2"})]
    assert outcomes(text, coerce=False) == [("tides", {"port": "4821", "days": 2})]


def test_a_bare_word_is_a_string_only_where_a_parameter_takes_one():
    tools = [{"name": "fit", "parameters": {"properties": {"data": {}, "depth": {"type": "integer"}}}}]
    assert outcomes("[fit(data=iris)]", tools) == [("fit", {"data": "iris"})]
    assert outcomes("[fit(data=iris), fit(depth=iris)]", tools, coerce=False) == ["not-allowed"] * 2
    assert outcomes("[fit(data=iris[0]), fit(other=iris)]", tools) == ["not-allowed"] * 2


def test_arguments_follow_a_users_module():
    ruby = Dialect().extend(ROOT / "grammars/examples/ruby.lark")
    text = '[tides(port=:Oban, note=nil)]\n[TOOL_CALLS]tides{"port" => "Oban"}'
    assert outcomes(text, dialect=ruby) == [("tides", {"port": "Oban", "note": None}), OBAN]


def test_the_page_lists_each_family_and_rule():
    page = (ROOT / "docs/calls.md").read_text(encoding="utf-8")
    own = [rule for rule in vars(rules).values() if isinstance(rule, Rule) and rule is not rules.CUT_OFF]
    own += [rule for module in modules_in("calls") for rule in module.rules.values()]
    listed = re.findall(r"^\| `([\w-]+)` \| (safe|inferred|lossy) \|", page, re.M)
    assert set(listed) == {(rule.id, rule.risk) for rule in own}
    assert all(f"| `{module.name}` |" in page for module in modules_in("calls") if not module.supports)
    guide = (ROOT / "docs/grammars.md").read_text(encoding="utf-8")
    assert (ROOT / "grammars/examples/shell_calls.lark").read_text(encoding="utf-8") in guide


def test_the_options():
    assert outcomes('[tides(port="Oban", days="2")]', coerce=False) == ["schema"]
    assert outcomes('[tides("Oban")]', max_risk="safe") == ["risk"]
    assert outcomes("[tides(port='Oban')]", dialect="json") == ["not-allowed"]
    assert outcomes("[moon()]", []) == ["unknown-tool"]
    with pytest.raises(LimitError):
        tool_calls("[moon()]", limits=Limits(max_length=3))


@pytest.mark.parametrize(
    "tool",
    [
        {"type": "function", "function": {"name": "tides", "parameters": TIDES}},
        {"type": "function", "name": "tides", "parameters": TIDES},
        {"name": "tides", "input_schema": TIDES},
        {"name": "tides", "inputSchema": TIDES},
    ],
)
def test_each_shape_of_tool(tool):
    assert outcomes('[tides(port="Oban", days="2")]', [{"type": "web_search"}, tool]) == [OBAN_2]


@pytest.mark.parametrize("tools", ["tides", TOOLS[0], ["tides"], [{"parameters": {}}]])
def test_wrong_tools_are_the_callers_mistake(tools):
    with pytest.raises((TypeError, ValueError), match="tools") as caught:
        tool_calls("[moon()]", tools)
    assert not isinstance(caught.value, RepairError)


def test_a_call_in_the_shape_of_openai():
    from openai.types.chat import ChatCompletionMessageToolCall

    first, second = tool_calls("[tides(port='Oban'), tides(port='Oban')]", TOOLS)
    parsed = ChatCompletionMessageToolCall.model_validate(first.to_dict())
    assert (parsed.function.name, json.loads(parsed.function.arguments)) == OBAN
    assert first.id != second.id and pickle.loads(pickle.dumps(first)) == first
    assert [call.id for call in tool_calls(FORMATS["OpenAI"](TWO))] == ["c0", "c1"]
    item = {"id": "fc", "call_id": "c0", "name": "moon", "arguments": "{}", "status": "completed"}
    assert [call.id for call in tool_calls(json.dumps(item))] == ["c0"]


def test_a_call_that_is_json_already_is_left_alone():
    (call,) = tool_calls(f"<tool_call>{IN_JSON}</tool_call>", TOOLS)
    assert (call.result.text, call.result.rewrites) == (IN_JSON, [])


FAMILY = """\
// Calls in double angle brackets.
//@ call
//@ call name verb
call: "<<run" NAME argument* ">>"
argument: "--" KEY "=" VALUE
"""


def test_a_user_adds_a_family(tmp_path, cli):
    (tmp_path / "angles.lark").write_text(FAMILY)
    dialect = Dialect().extend(tmp_path / "angles.lark")
    text = "Sure. <<run tides --port='Oban' --days=2>>"
    assert (outcomes(text), outcomes(text, dialect=dialect)) == ([], [OBAN_2])
    assert outcomes(text[:-3], dialect=dialect) == ["risk"]
    assert outcomes('{"verb": "moon"}', None, dialect=dialect) == [MOON]
    printed = '{"name":"tides","arguments":{"port":"Oban","days":2}}\n'
    assert cli("calls", "--grammar", "angles.lark", text=text) == (0, printed, "")


@pytest.mark.parametrize(
    ("lines", "line", "message"),
    [
        ('start: "<a>" NAME', 1, "needs a rule named call"),
        ('call: "<a>" ARGUMENTS', 2, "needs a NAME"),
        ('call: NAME\nrest: "<a>" NAMES', 3, "NAMES"),
        ("call: NAME (", 2, "."),
        ("call: NAME END\nEND: /(a)/", 3, "no groups"),
        ("call: NAME END\nEND: /a(/", 3, "."),
        ('call: NAME | "(" call ")"', 2, "cannot contain itself"),
        ("//@ call colour red\ncall: NAME", 2, "KIND"),
        ('call: NAME\n%ignore " "', 3, "%ignore"),
    ],
)
def test_a_mistake_in_a_family_has_its_line(tmp_path, lines, line, message):
    (tmp_path / "mine.lark").write_text(f"//@ call\n{lines}\n")
    with pytest.raises(GrammarError, match=message) as caught:
        Dialect().extend(tmp_path / "mine.lark")
    assert caught.value.line == line


def test_the_command(cli, tmp_path):
    (tmp_path / "tools.json").write_text(json.dumps({"tools": TOOLS}))
    status, out, err = cli("calls", "--tools", "tools.json", text="[rain(mm=1), tides('Oban')]")
    assert (status, out) == (1, '{"name":"tides","arguments":{"port":"Oban"}}\n')
    assert "in:1:2: unknown-tool" in err and "positional-argument (inferred)" in err
    status, out, _ = cli("calls", "--format", "json", text="[moon(), tides(port='Ob")
    whole, cut = map(json.loads, out.splitlines())
    assert (status, whole["name"], whole["risk"], cut["error"]["rule"]) == (1, "moon", "safe", "cut-off")
    assert cli("calls", text="At six.") == (0, "", "")
    (tmp_path / "tools.json").write_text("[1]")
    status, _, err = cli("calls", "--tools", "tools.json", text="[moon()]")
    assert status == 2 and "tools.json" in err


def test_plain_repair_loads_nothing_of_calls(python):
    code = (
        "import almostjson, sys; almostjson.repair('{a: 1}'); print([m for m in sys.modules if 'calls' in m])"
    )
    assert python(code) == "[]\n"


def test_a_cut_call_records_no_change_to_a_head_that_is_right():
    (call,) = tool_calls('<tool_call>{"name": "t", "arguments": {"port"', max_risk="lossy")
    assert {rewrite.rule for rewrite in call.result.rewrites} == {"cut-off"}
