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
    assert {"rule": "trailing-comma", "risk": "safe", "count": 1, "example_line": 3} in report["rules"]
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
    assert cli("fix", "--jsonl", "-i", text="[1] // why\n[2],\n") == (0, "", "in:1: removed // why\n")
    err = cli("fix", "--jsonl", "-i", "--field", "t", text='{"t": "Sure! [1, 2]"}\n' * 3)[2]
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
    ],
    ids=range(8),
)
def test_a_value_over_several_lines_is_untouched(cli, text, risk):
    status, _, err = cli("fix", "--jsonl", "-i", "--max-risk", risk, text=text)
    assert (status, Path("in").read_bytes().decode()) == (1, text)
    assert len(err.splitlines()) == 1 and "spread over several lines" in err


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
    assert cli("check", "--jsonl", "--field", "t", text='{"t": "[1,]"}')[1].startswith(
        "in:1:7: trailing-comma"
    )


def test_coercion_reaches_a_field_that_is_not_a_string(cli):
    Path("schema").write_text('{"type": "array", "items": {"type": "integer"}}')
    flags = ["--field", "t", "--schema", "schema"]
    log = '{"t": ["1"], "n": 1.10}\n{"t": "[\'2\']"}\n'
    assert cli("fix", "--jsonl", *flags, "--coerce", text=log)[:2] == (
        0,
        '{"t": [1], "n": 1.10}\n{"t": "[2]"}\n',
    )
    assert json.loads(cli("stats", *flags, "--format", "json", "in")[1])["counts"]["failed"] == 2
