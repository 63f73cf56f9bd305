"""Each family takes its whole frame, under any vendor's tags and with any tool's name, and drops nothing."""

# ruff: noqa: E501

import pickle
import re

import pytest

from almostjson import Dialect, GrammarError, RepairError, tool_calls
from almostjson.calls.context import ReplyContext
from almostjson.calls.drafts import Evidence
from almostjson.calls.frames import formats_of
from almostjson.calls.runs import best_run
from almostjson.calls.tools import Tools
from almostjson.limits import DEFAULT_LIMITS, Budget
from almostjson.options import Options
from tests.calls.test_calls import OBAN, OBAN_2, TOOLS, TWO, calls_in, doubts, outcomes
from tests.support import cases
from tests.support.call_formats import FORMATS, Known, record, tools_of

PUT = tools_of([Known("put", {"path": "", "body": "", "status": "", "tags": [], "at": {"x": 1}})])
M = "]<]minimax[>["


def context(text, tools, families=None):
    formats = formats_of(Dialect(), families)
    return ReplyContext(text, formats, Tools(tools, ()), Options(), Budget(DEFAULT_LIMITS, len(text)))


def outside_runs(reply):
    text, pos, rest = reply.text, 0, ""
    for found in reply.formats.compiled[reply.formats.landmarks].finditer(text):
        run = found.start() >= pos and best_run(reply, found.start(), Evidence.NONE, Evidence.NONE)
        if run and run.is_whole and run.drafts:
            pos, rest = run.end, rest + text[pos : run.start]
    return (rest + text[pos:]).strip()


@pytest.mark.parametrize("name", [name for name in FORMATS if name != "pythonic, fenced"])
def test_every_character_of_a_frame_is_in_a_run(name):
    assert outside_runs(context(FORMATS[name](TWO), TOOLS)) == ""


def test_only_the_named_families_are_read():
    hermes, gemma = FORMATS["Hermes"](TWO), '<|tool_call>call:tides{port:Oban<|"|>}<tool_call|>'
    assert outside_runs(context(hermes + " [moon()]", TOOLS, ["hermes"])) == "[moon()]"
    assert outside_runs(context(gemma, TOOLS, ["gemma"])) == ""
    with pytest.raises(ValueError, match=r"unknown family 'hermis'; choose from apertus, .* hermes, "):
        formats_of(Dialect(), ["hermis"])


def test_the_calls_of_other_parsers_tests(shared):
    def is_right(row):
        try:
            found = [record(call) for call in tool_calls(row["input"], row["tools"])]
        except ValueError:
            return row.get("expect") == "none"
        return cases.same(found, row["value"])

    rows = shared("peer-calls")
    assert sum(map(is_right, rows)) >= 0.97 * len(rows)


@pytest.mark.parametrize("name", ["Hermes", "GLM", "Qwen3-Coder", "MiniMax M1"])
@pytest.mark.parametrize("affixed", [r"\1acme:\2", r"\1acme|\2", r"\1｜ACME｜\2", r"\1\2:9f3a"])
def test_tags_of_a_vendor_that_nobody_listed(name, affixed):
    text = re.sub(r"(</?)([a-z_]+)", affixed, FORMATS[name](TWO))
    assert [
        (call.name, call.arguments) for call in tool_calls(f"On it. {text}", TOOLS, max_risk="safe")
    ] == TWO


@pytest.mark.parametrize("name", FORMATS)
def test_any_name_of_an_offered_tool(name):
    # With no marker or bracket before it, a name begins after the last space.
    is_bare = name in ("pythonic, fenced", "pythonic, quoted")
    tools = ["search_v1.2", "srv:get", "2fa/check", *["Read Page"] * (not is_bare)]
    calls = [Known(tool, {"q": "tea"}) for tool in tools]
    assert outcomes(FORMATS[name](calls), tools_of(calls)) == calls


@pytest.mark.parametrize(
    "name", ["Qwen3-Coder", "DSML", "MiniMax M2", "GLM", "Kimi K3", "MiniMax M3", "Beam"]
)
@pytest.mark.parametrize(
    "body",
    [
        "<a>\n<parameter>x</parameter>\n</a>",
        '<parameter key="a">x</parameter>\n<parameter>y</parameter>',
        '<xsl:parameter name="q"/>',
        "<body>x</body>\n<path>y</path>",
    ],
)
def test_raw_text_may_hold_xml(name, body):
    calls = [Known("put", {"body": body, "path": "p"})]
    assert outcomes(FORMATS[name](calls), PUT) == calls


@pytest.mark.parametrize(
    ("text", "arguments"),
    [
        ("<put>\n<path>a</path>\n<body>\n<body>x</body>\n<path>y</path>\n</body>\n</put>", {"path": "a", "body": "<body>x</body>\n<path>y</path>"}),
        ("<put><body>a </body> b</body></put>", {"body": "a </body> b"}),
        (f'{M}<invoke name="put">{M}<at>{M}<x>1{M}</x>{M}<y>a{M}</y>{M}<y>b{M}</y>{M}</at>{M}<tags>{M}</tags>{M}</invoke>', {"at": {"x": 1, "y": ["a", "b"]}, "tags": []}),
        ('<function name="put"><param name="arguments">{"path": "a"}</param></function>', {"path": "a"}),
        ('<｜DSML｜invoke name="put"><｜DSML｜parameter name="body" string="false"><p>a</p></｜DSML｜parameter></｜DSML｜invoke>', {"body": "<p>a</p>"}),
        ('to=put.run<|message|><atem:function_calls><atem:invoke name="put.run"></atem:invoke></atem:function_calls>', {}),
        ('<tool_call>{"function=put","arguments":{"path":"a"}}</tool_call>', {"path": "a"}),
        ('[Calling tool: put({"path": "a"})]', {"path": "a"}),
        ('[put(path="a"body="b")]', {"path": "a", "body": "b"}),
        ('[put(at={"x": 1}n=2ok=truepath="a")]', {"at": {"x": 1}, "n": 2, "ok": True, "path": "a"}),
        ('<|python_start|>On it.<|python_end|>[put(path="a")]', {"path": "a"}),
        ('\\[ f(x) = x^2 \\]\n\\[g(x) = 2\\]\n\\[put(path="a")\\]', {"path": "a"}),
        ('[put(path="C:\\new\\table")]', {"path": "C:\\new\\table"}),
        ('<function=put><parameter=tags>["C:\\new\\table"]</parameter></function>', {"tags": ["C:\\new\\table"]}),
        ('{"name": "put", "arguments": "null"}', {}),
        ('{"type": "tool_use", "name": "put", "input": {}, "caller": null}', {}),
        ('Action: put\nAction Input: path="a"\nbody="b"', {"path": "a", "body": "b"}),
        ('Action: put\nAction Input: "a" OR "b"\nObservation:', {"path": '"a" OR "b"'}),
        ("Action: put\nAction Input: cat <<EOF\n<html>\n</html>\nEOF\nObservation:", {"path": "cat <<EOF\n<html>\n</html>\nEOF"}),
    ],
)  # fmt: skip
def test_readings(text, arguments):
    assert outcomes(text, PUT) == [("put", arguments)]


def test_a_damaged_value_ends_at_the_next_call():
    assert outcomes('>>>tides\n{"port": "Oban">>>moon\n{}') == [OBAN, ("moon", {})]


def test_markers_that_two_calls_speak_of_do_not_pair():
    calls = [Known("put", {"body": "<parameter=x> opens it"}), Known("put", {"body": "a </parameter> tag"})]
    assert outcomes(FORMATS["Qwen3-Coder"](calls), PUT) == calls


def test_a_key_with_spaces_is_the_tools_own_or_else_trimmed():
    text = "<tool_call>put<arg_key> n </arg_key><arg_value>7</arg_value></tool_call>"
    for key in (" n ", "n"):
        assert outcomes(text, tools_of([Known("put", {key: 7})])) == [("put", {key: 7})]


@pytest.mark.parametrize(
    "text",
    [
        '{"name": "put", "arguments": {"path": "a"}, "status": "draft"}',
        'Action: put\nAction Input: {"path": "a"}\n{"path": "b"}',
        'Action: put\nAction Input: {"path": "a"}, body="b"',
        '<|tool_call>call:put{path:<|"|>a<|"|>} and more<tool_call|>',
    ],
)
def test_what_may_be_an_argument_is_not_dropped(text):
    with pytest.raises(RepairError) as caught:
        tool_calls(text, PUT)
    assert caught.value.rule == "call-extra"


def test_a_remark_beside_the_arguments_is_on_the_record():
    assert doubts('{"name": "moon", "arguments": {}, "thought": "It is late."}') == {"call-aside"}
    assert doubts('{"type": "function", "index": 0, "id": "a", "name": "moon", "arguments": {}}') == set()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('<tool_call>{"path": "a"}</tool_call>', "does not name its tool"),
        ('<tool_call>{"name": 5, "arguments": {}}</tool_call>', "5 is no name of a tool"),
        ('[TOOL_CALLS]["put"]', 'must be an object, not "put"'),
        ("<put><path>a</path></pot>", "expected 'put', found 'p'"),
        (f'{M}<invoke name="put">{M}<path>a{M}</invoke>', "'path' is never closed"),
        (f'{M}<invoke name="put">{M}<at>{M}<x>1{M}</x>{M}</invoke>', "'at' is never closed"),
        (f'{M}<invoke name="put">' + f"{M}<n>" * 2000 + f"a{M}</n>", "nested too deeply"),
    ],
    ids=lambda text: text[:40],
)
def test_an_error_names_its_cause(text, cause):
    with pytest.raises(RepairError, match=cause):
        tool_calls(text, PUT)


@pytest.mark.parametrize(
    ("text", "id", "raw"),
    [
        ('<tool_call>{"name": "tides", "id": "z", "arguments": {"port": ???}}</tool_call>', "z", '{"port": ???}'),
        ('[TOOL_CALLS]tides[CALL_ID]abc123XYZ[ARGS]{"port": "Ob', "abc123XYZ", '{"port": "Ob'),
        ("[tides(days=2)]", None, "(days=2)"),
    ],
)  # fmt: skip
def test_an_error_names_its_call(text, id, raw):
    (error,) = pickle.loads(pickle.dumps(tool_calls(text, TOOLS, return_errors=True)))
    assert (error.name, error.id, error.raw_arguments) == ("tides", id, raw)
    assert error.retry_message().startswith("Your call to 'tides' ")


@pytest.mark.parametrize(
    ("name", "ids"),
    [
        ("Kimi", ["functions.tides:0", "functions.moon:1"]),
        ("Mistral, ids", ["a1b2c3d40", "a1b2c3d41"]),
        ("Solar", ["id0", "id1"]),
        ("Cohere", ["0", "1"]),
    ],
)
def test_a_call_has_the_models_own_id(name, ids):
    assert [call.id for call in calls_in(FORMATS[name](TWO))] == ids


def test_any_other_id_is_new_and_stays():
    text = "<|tool_call_begin|>functions.moon<|tool_call_argument_begin|>{}<|tool_call_end|>"
    (first,), (second,) = tool_calls(text), tool_calls(text)
    assert re.fullmatch(r"[A-Za-z0-9]{9}", first.id) and first.id != second.id
    stored = pickle.dumps(first)
    assert (pickle.loads(stored).id, first.risk) == (first.id, "safe") and b"calls.call" not in stored


def family(tmp_path, text):
    (tmp_path / "mine.lark").write_text(text, encoding="utf-8")
    return Dialect().extend(tmp_path / "mine.lark")


def test_a_family_states_only_its_differences(tmp_path):
    dialect = family(tmp_path, '//@ like glm arg_key k_tag arg_value v_tag\nhead: "<go>" NAME\n')
    text = "<go>tides<k_tag>port</k_tag><v_tag>Oban</v_tag></tool_call>"
    assert outcomes(text, dialect=dialect) == [OBAN] != outcomes(text)


KEYED = """\
//@ call
//@ example <do moon><at>six</on></do> ⟹ [{"name": "moon", "arguments": {"at": "six"}}]
//@ example <do moon>! ⟹ [{"name": "moon", "arguments": {}}]
call: "<do" NAME ">" argument* "</do>"
argument: "<" KEY ">" TEXT "</" SAME_KEY ">"
"""


def test_a_users_closer_repeats_its_key(tmp_path):
    text = "A </b> tag.\n<do tides><port>Oban</port><days>2</days></do>"
    assert outcomes(text, dialect=family(tmp_path, KEYED)) == [OBAN_2]


def test_grammar_test_shows_where_a_family_stopped(tmp_path, cli):
    family(tmp_path, KEYED)
    status, out, _ = cli("grammar", "test", "mine.lark")
    assert status == 1 and "after 9 characters, at '!'; expected </do> or <" in out


@pytest.mark.parametrize(
    ("line", "message"),
    [("like glim", "just one of apertus"), ("like glm a", "OLD NEW"), ("like glm zz y", "no marker of glm has zz")],
)  # fmt: skip
def test_a_mistake_in_like_has_its_line(tmp_path, line, message):
    with pytest.raises(GrammarError, match=message) as caught:
        family(tmp_path, f"// Mine.\n//@ {line}\n")
    assert caught.value.line == 2
