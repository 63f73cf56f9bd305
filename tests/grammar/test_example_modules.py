"""The example modules, `grammar test`, and actions from a file."""

import json
from importlib.resources import files

import pytest

from almostjson import Dialect, Stream
from tests.support.promises import check

EXAMPLES = files("almostjson.grammars.examples")
ACTIONS = EXAMPLES / "dates.py"
DATES = ("--grammar", EXAMPLES / "dates.lark")
DATE = "[datetime.date(2031, 5, 6)]"
BRACKETS = """%extend object_start: start_of_array
%extend object_end: end_of_array
%extend colon: arrow
//@ rewrite php safe PHP's punctuation
//@ write {
start_of_array: "array" "("
//@ write }
end_of_array: ")"
//@ write :
arrow: "=>"
"""
SPELLED_OUT = """%extend object: table
%extend value: some
table: table_start (member (semicolon member)*)? table_end
//@ rewrite mine safe mine
//@ write {
table_start: "@{"
//@ write }
table_end: "}"
//@ write ,
semicolon: ";"
//@ keep value
some: "Some" "(" value ")"
"""
DOCUMENTS = {
    "php": ("array('a' => array(1, 'x y'), 'b' => ['c' => NULL], 'd' => (object) array('e' => 2))", "array("),
    "lua": ('{a = {{x = 1}, {x = nil}}; ["b c"] = [[long]], -- note\n d = {1, 2}}', "{"),
    "mongo": ('{_id: ObjectId("ab"), n: [NumberLong("12"), Timestamp(5, 1)], r: DBRef("u", 7)}', "{"),
    "ruby": ('{"a" => nil, "b" => [nil, {"c" => 1}]}', "{"),
}


def example(name):
    return Dialect().extend(EXAMPLES / f"{name}.lark")


@pytest.mark.parametrize("name", ["dates", "lua", "mongo", "php", "ruby", "shell_calls"])
def test_each_passes_its_own_examples(cli, name):
    status, out, err = cli("grammar", "test", EXAMPLES / f"{name}.lark", "--actions", ACTIONS)
    assert (status, out.count("\n"), err) == (0, 1, ""), out


@pytest.mark.parametrize("name", DOCUMENTS)
def test_every_cut_is_closed_and_keeps_the_outer_container(name):
    (text, opener), dialect = DOCUMENTS[name], example(name)
    keys = list(check(text, dialect=dialect).value)
    stream = Stream(dialect=dialect)
    stream.feed(opener)
    for end in range(len(opener) + 1, len(text)):
        result = check(text[:end], dialect=dialect)
        stream.feed(text[end - 1])
        assert result and result.truncated, text[:end]
        if end > len(opener) + 8:
            assert list(result.value) == keys[: len(result.value)], text[:end]
            assert list(stream.value) == keys[: len(stream.value)], text[:end]


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("mongo", '{a: 1, b: ObjectId("ab', {"a": 1}),
        ("mongo", '{a: 1, b: ObjectId("ab"', {"a": 1, "b": "ab"}),
        ("mongo", '{a: 1, b: NumberLong("12', {"a": 1, "b": 12}),
        ("mongo", "[Timestamp({t: 1, i: 2", [{"t": 1, "i": 2}]),
        ("mongo", '[1, Long("12"', [1, 12]),
        ("mongo", "[1, Binary.createFromBase64('aGk=', 0", [1, "aGk="]),
        ("lua", '{a = "x" .', {"a": "x"}),
        ("lua", '{a = "x" .. "y" ..', {"a": "xy"}),
        ("lua", "{a = 1, --[[ not\n b = 2", {"a": 1}),
        ("php", "array('a' => 'x' . 'y", {"a": "xy"}),
        ("php", "['a', ['b c", ["a", ["b c"]]),
        ("php", "array('a' => array( // first\n 'b'", {"a": ["b"]}),
        ("php", "['a' =", {}),
        ("php", "array('a' => 1, 'b' =", {"a": 1}),
        ("php", "array('a' => 1, 'b' => arr", {"a": 1}),
        ("php", "\\User::__set_state(array('a' => array(1, 2,", {"a": [1, 2]}),
    ],
)
def test_what_a_cut_keeps(name, text, value):
    result = check(text, dialect=example(name))
    assert (result.value, result.risk) == (value, "lossy")


@pytest.mark.parametrize(
    ("name", "text", "value", "risk"),
    [
        ("lua", 'return {name = "x", list = {"a", "b"}}', {"name": "x", "list": ["a", "b"]}, "safe"),
        ("php", "$t = array($k => array('a' => 1));", {"$k": {"a": 1}}, "inferred"),
    ],
)
def test_the_risk_is_that_of_the_modules_language(name, text, value, risk):
    result = check(text, dialect=example(name))
    assert (result.value, result.risk) == (value, risk)


@pytest.mark.parametrize(("end", "risk"), [(");", "safe"), ("", "lossy")])
def test_a_users_brackets_in_prose(tmp_path, end, risk):
    (tmp_path / "mine.lark").write_text(BRACKETS)
    result = check(
        f"$c = array('a' => [1, 2], 'b' => 3{end}", dialect=Dialect().extend(tmp_path / "mine.lark")
    )
    assert (result.value, result.risk) == ({"a": [1, 2], "b": 3}, risk)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ('@{a: "x"; b: [1, 2]; c:', {"a": "x", "b": [1, 2]}),
        ("@{a: 1;", {"a": 1}),
        ("Some(@{a: Some([1, 2", {"a": [1, 2]}),
    ],
)
def test_a_cut_in_a_list_or_a_wrapper_that_the_module_spells_out(tmp_path, text, value):
    (tmp_path / "mine.lark").write_text(SPELLED_OUT)
    result = check(text, dialect=Dialect().extend(tmp_path / "mine.lark"))
    assert (result.value, result.truncated) == (value, True)


def test_a_cut_number_is_never_safe(tmp_path):
    (tmp_path / "mine.lark").write_text(SPELLED_OUT)
    assert check("Some(12", dialect=Dialect().extend(tmp_path / "mine.lark")) is None


def test_a_failing_example_is_shown_and_sets_the_status(cli, tmp_path):
    examples = "//@ example array('a' => 1.0) ⟹ {\"a\":1}\n//@ example array('a' => 1) ==> {\"a\": true}\n"
    (tmp_path / "mine.lark").write_text(BRACKETS + examples, encoding="utf-8")
    status, out, _ = cli("grammar", "test", "mine.lark")
    assert status == 1
    assert out.startswith("mine.lark:12: fails alone") and out.endswith("mine.lark: 1 of 2 examples passed\n")


def test_a_module_with_nothing_to_test_or_a_slip(cli, tmp_path):
    (tmp_path / "mine.lark").write_text('lonely: "x"\n')
    status, _, err = cli("grammar", "test", "mine.lark")
    assert status == 1 and "mine.lark:1:1: nothing reaches lonely" in err and "nothing to test" in err


def test_a_built_in_module_can_be_tested(cli):
    assert cli("grammar", "test", files("almostjson.grammars") / "spellings" / "single_quotes.lark")[0] == 0


def test_actions_from_a_file(cli):
    assert cli("fix", *DATES, "--actions", ACTIONS, text=DATE)[:2] == (0, '["2031-05-06"]\n')
    out = cli("fix", "--jsonl", "--jobs", 2, *DATES, "--actions", ACTIONS, text=f"{DATE}\n" * 3)[1]
    assert out.count('["2031-05-06"]') == 3
    status, _, err = cli("fix", *DATES, text=DATE)
    assert status == 2 and "dates.lark:8:12: there is no action iso_date" in err


@pytest.mark.parametrize(("code", "message"), [("\ndef (", "mine.py:2: "), ("\n1 / 0", "mine.py:2: ZeroDiv")])
def test_a_mistake_in_the_file_of_actions(cli, tmp_path, code, message):
    (tmp_path / "mine.py").write_text(code)
    status, _, err = cli("fix", "--actions", "mine.py", text="1")
    assert status == 2 and message in err


def test_looking_into_a_grammar_needs_no_actions(cli):
    assert "datetime.date" in cli("grammar", "show", *DATES)[1]
    assert "dates" in [
        each["name"] for each in json.loads(cli("grammar", "features", "--format", "json", *DATES)[1])
    ]
    assert "date" in cli("grammar", "tree", *DATES, text=DATE)[1]
