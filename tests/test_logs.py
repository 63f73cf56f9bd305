import json
from importlib.resources import files
from pathlib import Path

import pytest

import cases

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
