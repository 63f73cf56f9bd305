"""The playground's server."""

import re

import pytest

from almostjson import Dialect
from almostjson.playground.app import MOST_BYTES, create_app
from almostjson.playground.report import Question
from almostjson.playground.worker import Worker


@pytest.fixture(scope="module")
def client():
    with Worker(seconds=3) as worker:
        yield create_app(Dialect(), worker).test_client()


def test_only_its_own_host_and_origin(client):
    assert client.get("/", headers={"Host": "elsewhere.test"}).status_code == 400
    for origin, status in [("http://elsewhere.test", 403), ("null", 403), ("http://localhost", 200)]:
        assert (
            client.post("/api/repair", json={"text": "1"}, headers={"Origin": origin}).status_code == status
        )


@pytest.mark.parametrize(
    ("body", "status"),
    [({"text": "x" * MOST_BYTES}, 413), ({"text": 1}, 400), ([], 400), ({"dialect": "yaml"}, 400)],
)
def test_a_bad_request_gets_a_message(client, body, status):
    response = client.post("/api/repair", json=body)
    assert (response.status_code, response.json["error"]["code"]) == (status, "request")


def test_a_pasted_grammar_reads_no_file(client, tmp_path):
    error = client.post("/api/repair", json={"text": "[x]", "grammar": "\n%import .local.WORD"}).json["error"]
    assert error["message"].startswith("line 2: only Lark's common terminals")


def test_a_slow_grammar_is_stopped(client):
    grammar = "//@ rewrite slow safe s\n%extend value: slow\n//@ write 0\nslow: /(a+)+b/"
    assert (
        client.post("/api/repair", json={"text": f'{{"k": {"a" * 60}}}', "grammar": grammar}).json["error"][
            "code"
        ]
        == "timeout"
    )
    assert client.post("/api/repair", json={"text": "[1,]"}).json["text"] == "[1]"


@pytest.fixture
def ask(client):
    def answer(text, **fields):
        response = client.post("/api/repair", json={"text": text, **fields})
        assert response.status_code == 200
        return response.json

    return answer


@pytest.mark.parametrize(
    ("fields", "place", "words"),
    [
        ({"grammar": '// Mine.\nnil "nil"'}, ("grammar", 2, 5), "a colon must follow"),
        ({"grammar": '//@ rewrite a safe a\n//@ action f\na: "a"'}, ("grammar", 2, 12), "runs no Python"),
        ({"schema": '{\n  "type": object}'}, ("schema", 2, 11), "not JSON"),
        ({"schema": '{\n"$schema": 5}'}, ("schema", 2, 12), "a string"),
        ({"schema": '{"properties": {\n"a b": {"type": "text"}}}'}, ("schema", 2, 17), "not valid"),
        ({"schema": '{\n"$ref": "#/nowhere"}'}, ("schema", 2, 9), "never fetched"),
        ({"schema": "[" * 5000}, ("schema", 1, 1), "too deeply"),
        ({"calls": True, "tools": '[{"name": "f"},\n{}]'}, ("tools", 2, 1), "no name"),
        ({"calls": True, "tools": '{"tools": [{"name": "f"},\n{}]}'}, ("tools", 2, 1), "no name"),
        (
            {"calls": True, "tools": '{"name": "f",\n"parameters": {"type": 1}}'},
            ("tools", 2, 24),
            "not valid",
        ),
        ({"calls": True, "tools": "{}"}, ("tools", 1, 1), "a list"),
    ],
)
def test_a_mistake_is_placed_in_its_box(ask, fields, place, words):
    (remark,) = ask("[1]", **fields)["remarks"]
    assert (remark["box"], remark["line"], remark["column"]) == place and words in remark["message"]


def test_warnings_and_failing_examples_do_not_hold_up_the_answer(ask):
    answer = ask("[1,]", grammar='lonely: "x"\n//@ example [1,] ⟹ [2]')
    assert (answer["text"], answer["examples"]) == ("[1]", {"count": 1, "failed": 1})
    assert [(remark["level"], remark["line"]) for remark in answer["remarks"]] == [
        ("warning", 1),
        ("warning", 2),
    ]


def test_readings_show_why_text_won_or_was_refused(ask):
    first, *rivals = ask('{"title": "The "Tides", "year": 1999}', readings=True)["readings"]
    assert first["chosen"] and "inner-quote" in first["rules"]
    assert rivals and all(rival["cost"] > first["cost"] for rival in rivals)
    refused = ask('{"state": pending}', readings=True)["readings"][0]
    assert refused["refused"] and refused["rules"] == ["unquoted-text"]


def test_a_schema_that_changes_nothing_is_not_said_to_decide(ask):
    answer = ask("{age: 31}", schema='{"required": ["age"]}', coerce=True, readings=True)
    assert answer["readings"][0]["chosen"] and "withoutSchema" not in answer


def test_the_tree_is_that_of_the_output(ask):
    tree = ask('Like {"x": 0}, it is {"age": 31}.', schema='{"required": ["age"]}', tree=True)["tree"]
    assert '"age"' in tree and '"x"' not in tree


def test_json_that_misses_its_schema_stands_beside_its_problems(ask):
    schema = '{"properties": {"age": {"type": "integer"}}}'
    answer = ask("{age: '31'}", schema=schema)
    assert (answer["text"], answer["problems"][0]["column"]) == ('{"age": "31"}', 7)
    assert ask("{age: '31'}", schema=schema, coerce=True)["text"] == '{"age": 31}'


def test_a_broken_call_does_not_hide_a_whole_one(ask):
    text = "".join(f'<tool_call>{{"name": "{name}", "arguments": {{}}}}</tool_call>' for name in "fg")
    answer = ask(text, calls=True, tools='[{"name": "f"}]')
    assert (answer["calls"], len(answer["problems"])) == (1, 1)


@pytest.mark.parametrize(
    "text", ["[a b]", "[" * 100_000, "f(a=[1])", '{"a": ' + "word " * 40_000 + "}"], ids=len
)
def test_a_hint_names_nothing_that_the_page_lacks(ask, text):
    error = ask(text)["error"]
    assert not re.search(
        r"regular expression|\w=|--\w|tool_calls", f"{error['message'][:40]} {error.get('hint')}"
    )


def test_a_timeout_blames_only_what_is_there():
    with Worker(seconds=0) as worker:
        message = worker.answer(Question(Dialect(), "[" + "word, " * 30_000))["error"]["message"]
    assert "180,001 characters" in message and "regular expression" not in message
