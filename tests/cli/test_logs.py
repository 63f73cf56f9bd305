import json
from importlib.resources import files
from pathlib import Path

import pytest

from tests.support import cases

REPLIES = ["[1]", "```json\n[2]\n```", "['é',]", "Sorry."]
LINES = [
    json.dumps({"model": "ab"[n % 2], "out": [{"text": text}], "cost": 1.5}) + "\n"
    for n, text in enumerate(REPLIES)
]
LOG = "".join(LINES) + 'not json\n\n{"other": 1}\n'
FIELD = ("--field", "out.0.text")


@pytest.mark.parametrize(
    ("encoding", "newline", "jobs"), [("utf-8", "\n", 1), ("utf-8-sig", "\r", 1), ("utf-16", "\r\n", 2)]
)
def test_stats(cli, encoding, newline, jobs):
    data = LOG.replace("\n", newline).encode(encoding)
    status, out, err = cli("stats", *FIELD, "--by", "model", "--format", "json", "--jobs", jobs, text=data)
    report = json.loads(out)
    assert (status, report["bad_lines"]) == (0, 2)
    assert report["shares"] == {"raw": 0.25, "extracted": 0.25, "repaired": 0.25, "failed": 0.25}
    assert report["by"]["b"]["counts"] == {"raw": 0, "extracted": 1, "repaired": 0, "failed": 1}
    assert {
        "rule": "trailing-comma",
        "risk": "safe",
        "count": 1,
        "example_file": "in",
        "example_line": 3,
    } in report["rules"]
    assert [line.split(" ")[0] for line in err.splitlines()] == ["in:5:", "in:7:"]


def test_stats_draws_real_replies(cli, shared):
    out = cli("stats", cases.DIRECTORY / "wild.jsonl", "--field", "input", "--by", "model")[1]
    assert f"{len(shared('wild')):,}" in out and "raw-newline" in out and "█" in out


@pytest.mark.parametrize("jobs", [1, 2])
def test_fix_keeps_order_and_every_line(cli, jobs):
    status, out, err = cli("fix", "--jsonl", *FIELD, "--jobs", jobs, text=LOG.encode() * 100 + b"\xff\n")
    fixed = LOG.replace(json.dumps(REPLIES[1]), '"[2]"').replace(json.dumps(REPLIES[2]), r'"[\"é\"]"')
    assert (status, out) == (1, fixed * 100 + "\udcff\n")
    assert err.startswith("in:4: no-json")


def test_fix_lines_in_place(cli):
    assert cli("fix", "--jsonl", "-i", text="{a: 1}\r\n[1, 2\r\n".encode("utf-16"))[0] == 1
    assert Path("in").read_bytes() == '{"a": 1}\r\n[1, 2\r\n'.encode("utf-16")


def test_compare(cli):
    log = "".join(json.dumps({"t": text}) + "\n" for text in ["[1,]", '{"a" => nil}'])
    ruby = files("almostjson.grammars.examples") / "ruby.lark"
    status, out, err = cli("grammar", "compare", "--field", "t", "--grammar", ruby, text=log)
    assert (status, out) == (0, 'in:2: failed (not-allowed) → repaired (safe) {"a": null}\n')
    assert "1 of 2" in err


@pytest.mark.parametrize("line", ['2024 INFO started {"x": 1} took 5ms', '{"x": 1} 注意', '<b>{"x": 1}</b>'])
def test_a_lines_other_text_is_never_lost_in_silence(cli, line):
    log = f"[1,]\n{line}\n"
    status, _, err = cli("fix", "--jsonl", "-i", text=log)
    assert (status, err[:6], Path("in").read_text("utf-8")) == (1, "in:2: ", f"[1]\n{line}\n")
    for flags in ([], ["-i", "--max-risk", "lossy"]):
        status, _, err = cli("fix", "--jsonl", "-q", *flags, text=log)
        assert (status, err[:6], "removed" in err) == (0, "in:2: ", True)


def test_other_removals_are_reported_too(cli):
    assert cli("fix", "--jsonl", "-i", "--to", "json", text="[1] // why\n[2],\n") == (
        0,
        "",
        "in:1: removed // why\n",
    )
    err = cli("fix", "--jsonl", "-i", "--to", "json", "--field", "t", text='{"t": "Sure! [1, 2]"}\n' * 3)[2]
    assert err == "in: comments or text around the value were removed in 3 lines\n"


RECORDS = [{"id": n, "tags": ["]", {"a": []}]} for n in range(300)]


@pytest.mark.parametrize("risk", ["safe", "lossy"])
@pytest.mark.parametrize(
    "text",
    [
        json.dumps(RECORDS, indent=2),
        json.dumps(RECORDS[:2], indent=0).replace("\n", "\r\n"),
        "[\n" + ",\n".join(map(json.dumps, RECORDS)) + "\n]\n",
        "[" + "\n,".join(map(json.dumps, RECORDS[:2])) + "]\n",
        "[\n  // first\n  {a: 1},\n\n  {a: 2}\n  {a: 3},\n]\n",
        '{"a": 1}\n[\n{"a": 2},\n{"a": 3}\n]\n{"a": 4}\n',
        '{"a": "one\ntwo"}\n{"b": 1}\n',
        '{"a": ["one {\n\nand \\"two\\"", "three\nfour"], "b": 1}\n',
        '{"a":"x\n[1,]\ny"}\n',
        "{'a': 'x\n{b: 1}\ny'}\n",
    ],
    ids=range(10),
)
def test_a_value_over_several_lines_is_untouched(cli, text, risk):
    status, _, err = cli("fix", "--jsonl", "-i", "--max-risk", risk, text=text)
    assert (status, Path("in").read_bytes().decode()) == (1, text)
    assert len(err.splitlines()) == 1 and "spread over several lines" in err


@pytest.mark.parametrize(
    "text",
    [
        '{"a": "x\n[1,]\n{b: 2}\n',
        '{"a": "x\n{"b": 2,}\nsay "hi"\n[1,]\n',
        "{'a': 'x\n\n{a: None}\r\n",
        '{"n": 1,\n "a": "x\n{c: 1}\n',
        '"x\n[1,]\n',
        '{"a": "x\n' + "words\n" * 10_001 + '[1,]\ny"}\n',
        '{"a": "x\n' + '{"b": 2,}\n' * 60 + 'y"}\n',
    ],
    ids=range(7),
)
def test_lines_that_may_be_in_a_string_are_untouched(cli, text):
    status, _, err = cli("fix", "--jsonl", "-i", text="[0,]\n" + text)
    assert (status, Path("in").read_bytes().decode()) == (1, "[0]\n" + text)
    assert "the string that line 2 leaves open" in err


def test_a_sibling_or_a_flag_shows_that_a_string_was_cut(cli):
    assert cli("fix", "--jsonl", "-i", text='{"id": 1, "a": "cu\n{"id": 2,}\n[1,]\n')[0] == 1
    assert Path("in").read_text() == '{"id": 1, "a": "cu\n{"id": 2}\n[1]\n'
    assert cli("fix", "--jsonl", "-i", "--max-risk", "inferred", text='{"a": "cu\n[1,]\n')[0] == 1
    assert Path("in").read_text() == '{"a": "cu\n[1]\n'


@pytest.mark.parametrize("text", ["[1] // c\n[2] # x", "[1] /* c */\r\n[2]\t// x\r\n"])
def test_records_that_each_have_a_comment(cli, text):
    assert cli("fix", "--all", "-q", text=text)[:2] == (0, "[1]\n[2]\n")


def test_cut_lines_are_not_taken_for_one_value(cli):
    out = cli("fix", "--jsonl", text='{"a": [1,\n{"b": 2}\n{c: 3}\n' + "[1,\n" * 450)[1]
    assert out == '{"a": [1]}\n{"b": 2}\n{"c": 3}\n' + "[1]\n" * 450
    log = '{"a": "cu\n{"b": 2,}\nINFO {"c": "cu\nINFO {"d": "x"}\nINFO {"e": "cu\n'
    assert (
        cli("fix", "--jsonl", text=log)[1] == '{"a": "cu"}\n{"b": 2}\n{"c": "cu"}\n{"d": "x"}\n{"e": "cu"}\n'
    )


@pytest.mark.parametrize(
    ("log", "fixed"),
    [
        ('{"a":1,\r"b":2}\n[1]\n', '{"a":1,\r"b":2}\n[1]\n'),
        ('[1]\r\n{"a":1,\r"b":2}', '[1]\r\n{"a":1,\r"b":2}'),
        ('{"a":1,\rb:2}\r\r\n["x\ry"]\n', '{"a":1,\r"b":2}\r\r\n["x\\ry"]\n'),
        ("[1,]\r[2,]\r", "[1]\r[2]\r"),
        ('\ufeff["\u2028\x85"]\n\n[2,]', '\ufeff["\u2028\x85"]\n\n[2]'),
    ],
)
def test_where_a_line_ends(cli, log, fixed):
    assert cli("fix", "--jsonl", "-i", text=log) == (0, "", "")
    assert Path("in").read_bytes().decode() == fixed


@pytest.mark.parametrize("jobs", [1, 2])
def test_check(cli, jobs):
    status, out, _ = cli("check", "--jsonl", "--jobs", jobs, text=b'[1]\n\n{"a": 1,}\n\xff\n[\n1\n]\n')
    assert (status, [line.split()[:2] for line in out.splitlines()]) == (
        1,
        [["in:3:8:", "trailing-comma"], ["in:4:1:", "bad-line"], ["in:5:1:", "bad-line"]],
    )
    assert cli("check", "--jsonl", text='[1]\r\n{"a":1,\r"b":2}\n') == (0, "", "")


def test_coercion_reaches_a_field_that_is_not_a_string(cli):
    Path("schema").write_text('{"type": "array", "items": {"type": "integer"}}')
    flags = ["--field", "t", "--schema", "schema"]
    log = '{"t": ["1"], "n": 1.10}\n{"t": "[\'2\']"}\n'
    assert cli("fix", "--jsonl", *flags, "--coerce", text=log)[:2] == (
        0,
        '{"t": [1], "n": 1.10}\n{"t": "[2]"}\n',
    )
    assert json.loads(cli("stats", *flags, "--format", "json", "in")[1])["counts"]["failed"] == 2


def log_of(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def test_a_finding_has_its_place_in_the_line_and_in_the_field(cli):
    line = log_of({"n": 1, "t": '{"é😀\\"": 1,\n "b": None}'})
    out = cli("check", "--jsonl", "--field", "t", text=line)[1]
    assert out.startswith(f"in:1:{line.index('None') + 1}: python-literal") and "(at 2:7 in t)" in out
    (finding,) = json.loads(cli("check", "--jsonl", "--field", "t", "--format", "json", "in")[1])
    assert (finding["field_line"], finding["field_column"]) == (2, 7)
    line = log_of({"t": "[1"}, {"t": ""}) + '{"t": {"a": 1, "a": 2}}'
    places = [each.split()[0] for each in cli("check", "--jsonl", "--field", "t", text=line)[1].splitlines()]
    assert places == ["in:1:10:", "in:2:8:", "in:3:16:"]


def test_stats_by_risk_and_cause_over_several_files(cli):
    Path("a").write_text(log_of({"t": "[1]"}, {"t": '{"a": 3 * 4}'}))
    Path("b").write_text(log_of({"t": "[1 2]"}, {"t": "[1, 2, ...]"}, {"t": "[1,"}))
    report = json.loads(cli("stats", "a", "--field", "t", "b", "--format", "json")[1])
    assert report["risk_shares"] == {"safe": 0.2, "inferred": 0.2, "lossy": 0.2}
    assert [(each["rule"], each["example_file"], each["example_line"]) for each in report["errors"]] == [
        ("unquoted-text", "a", 2),
        ("ellipsis", "b", 2),
    ]
    status, out, err = cli("stats", "a", "typo", "b", "--field", "t")
    assert (status, "typo" in err, "b:2" in out, "not-allowed" in out) == (2, True, True, False)


TOOLS = [{"name": "tides", "parameters": {"type": "object", "properties": {"days": {"type": "integer"}}}}]
CALLS = log_of(
    *(
        {"t": text, "tools": tools}
        for text, tools in [
            ('<tool_call>{"name": "tides", "arguments": {"days": 2}}</tool_call>', TOOLS),
            ("[tides(days=1), tides(days=3)]", json.dumps(TOOLS)),
            ("At six.", TOOLS),
            ("[tides(days='2')]", TOOLS),
            ("[tides(days='many')]", TOOLS),
        ]
    )
)


@pytest.mark.parametrize(
    ("flags", "failed"),
    [(["--calls"], 0), (["--calls", "--tools", "tools"], 1), (["--tools-field", "tools"], 1)],
)
def test_stats_of_calls(cli, flags, failed):
    Path("tools").write_text(json.dumps(TOOLS))
    counts = json.loads(cli("stats", "--field", "t", "--format", "json", *flags, text=CALLS)[1])["counts"]
    assert counts == {"raw": 1, "extracted": 1, "repaired": 2 - failed, "failed": failed, "no-call": 1}


@pytest.mark.parametrize("jobs", [1, 2])
def test_calls_in_a_log(cli, jobs):
    flags = ["calls", "--jsonl", "--field", "t", "--tools-field", "tools", "--jobs", jobs]
    status, out, err = cli(*flags, text=CALLS + log_of({"t": "[tides()]", "tools": 3}))
    calls = [json.loads(line) for line in out.splitlines()]
    assert [(call["line"], call["arguments"]["days"]) for call in calls] == [(1, 2), (2, 1), (2, 3), (4, 2)]
    assert (status, [line.split()[0] for line in err.splitlines()]) == (1, ["in:5[t]:1:13:", "in:6:"])
    assert json.loads(cli(*flags, "--format", "json", "in")[1].splitlines()[-1])["error"]["code"] == "schema"


def test_explain_a_line(cli):
    status, out, _ = cli("explain", *FIELD, "--line", 3, text=LOG)
    assert (status, "in:3[out.0.text]:1:5" in out, "1 | ['é',]" in out) == (0, True, True)
    for flags, status, cause in [
        (["--line", 7], 1, "no field"), (["--line", 8], 2, "no line 8"), ([], 2, "goes with --line"),
    ]:  # fmt: skip
        got, out, err = cli("explain", *FIELD, *flags, "in")
        assert (got, out, cause in err) == (status, "", True)


def test_the_first_report_of_a_reply_has_its_texts(cli):
    log = log_of({"t": "<think>Hm.</think>Now:\n[rain(), tides(days=2)]"}, {"t": "At six."})
    out = cli("calls", "--jsonl", "--field", "t", "--format", "json", text=log)[1]
    first, second, plain = map(json.loads, out.splitlines())
    assert (first["content"], first["reasoning"], first["name"]) == ("Now:\n", "Hm.", "rain")
    assert second["name"] == "tides" and "content" not in second
    assert plain == {"file": "in", "line": 2, "content": "At six.", "reasoning": ""}


def test_only_the_named_families_are_read(cli):
    text = "[TOOL_CALLS]moon[ARGS]{}\n<function=tides>{}</function>"
    assert cli("calls", "--family", "llama", text=text)[:2] == (0, '{"name":"tides","arguments":{}}\n')
    assert cli("calls", "--family", "llama", "--family", "mistral", "in")[1].count("\n") == 2
    status, _, err = cli("calls", "--family", "nobody", "in")
    assert status == 2 and "hermes" in err


def test_explain_a_line_of_calls(cli):
    texts = ["[tides(days='2')]", "[tides(days='some')]", "At six."]
    Path("in").write_text(log_of(*({"t": text, "tools": TOOLS} for text in texts)))
    flags = ["explain", "in", "--field", "t", "--tools-field", "tools", "--line"]
    for line, (status, last) in enumerate([(0, "tides is safe"), (1, "tides is refused"), (0, "no call")], 1):
        given, out, _ = cli(*flags, line)
        assert (given, out.splitlines()[-1]) == (status, f"in:{line}[t]: {last}")
    assert "error[schema]: days" in cli(*flags, 2)[1] and "in:2[t]:1:13" in cli(*flags, 2)[1]
    assert json.loads(cli(*flags, 1, "--format", "json")[1])["arguments"] == {"days": 2}
    assert cli("explain", "--calls", text="[moon()]")[1].endswith("in: moon is safe\n")
