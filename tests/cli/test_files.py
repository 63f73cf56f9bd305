"""Nothing that a person wrote is lost, and no failure passes for success."""

import json
import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from almostjson import repair
from almostjson.cli import fix
from tests.support.files import damaged

COMMAND = [sys.executable, "-m", "almostjson"]
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell and signals")


def write(**texts):
    for name, text in texts.items():
        Path(name).write_bytes(text.encode())


def folder():
    return {path.name: path.read_bytes().decode() for path in Path().iterdir()}


def shell(line, **environment):
    return subprocess.run(
        ["bash", "-o", "pipefail", "-c", line.replace("almostjson", " ".join(COMMAND))],
        capture_output=True, text=True, env=os.environ | environment, timeout=60,
    )  # fmt: skip


@pytest.mark.parametrize(
    ("flags", "status"),
    [
        (["a", "b", "-o", "a"], 1),
        (["b", "a", "-o", "b"], 1),
        (["b", "a", "-o", "new"], 1),
        (["b", "typo", "-o", "a"], 2),
        (["--jsonl", "b", "typo", "-o", "a"], 2),
        (["--jsonl", "typo", "-o", "new"], 2),
        (["--jsonl", "-i", "typo"], 2),
        (["--diff", "b", "-o", "b"], 2),
        (["--format", "json", "a", "-o", "a"], 2),
        (["b", "-o", "no/folder"], 2),
    ],
)
def test_a_failure_writes_nothing(cli, flags, status):
    write(a="Sorry.", b="[1,]")
    got, _, err = cli("fix", *flags)
    assert (got, folder()) == (status, {"a": "Sorry.", "b": "[1,]"})
    assert err and ".almostjson-" not in err


@pytest.mark.parametrize("flags", [["-o", "a"], ["-o", "new"], ["-i"]])
@pytest.mark.parametrize("mode", [[], ["--jsonl"]])
def test_ctrl_c_while_writing_leaves_all_as_it_was(cli, monkeypatch, flags, mode):
    def interrupt(descriptor):
        raise KeyboardInterrupt

    write(a="old", b="[1,]")
    monkeypatch.setattr(os, "fsync", interrupt)
    status, _, err = cli("fix", "b", *flags, *mode)
    assert (status, "stopped by SIGINT" in err, folder()) == (130, True, {"a": "old", "b": "[1,]"})


@posix_only
@pytest.mark.parametrize(("name", "jobs"), [("SIGTERM", "1"), ("SIGHUP", "2")])
def test_a_signal_leaves_no_temporary_file(cli, name, jobs):
    log = "{a: 1}\n" * 1_000_000
    write(log=log)
    with subprocess.Popen(
        [*COMMAND, "fix", "--jsonl", "-i", "log", "--jobs", jobs], stderr=subprocess.PIPE
    ) as run:
        while len(os.listdir()) == 1 and run.poll() is None:
            time.sleep(0.01)
        run.send_signal(signal.Signals[name])
        assert run.stderr.read().decode() == f"almostjson: stopped by {name}\n"
    assert (run.returncode, folder() == {"log": log}) == (128 + signal.Signals[name], True)


@pytest.mark.parametrize("flags", [["-i"], ["-i", "--jsonl"], ["-o", "a"]])
@pytest.mark.parametrize(
    ("guard", "cause"),
    [(lambda: os.chmod("a", 0o444), "read-only"), (lambda: os.link("a", "b"), "hard link")],
)
def test_a_file_that_must_not_be_replaced(cli, flags, guard, cause):
    write(a="[1,]\n", valid="[1]\n")
    os.chmod("valid", 0o444)
    guard()
    before = folder()
    status, _, err = cli("fix", "a", *flags)
    assert (status, cause in err, folder()) == (2, True, before)
    assert cli("fix", "-i", "valid")[0] == cli("fix", "-i", "--jsonl", "valid")[0] == 0


def test_a_file_that_is_edited_meanwhile_keeps_the_edit(cli, monkeypatch):
    def slow_repair(text, **options):
        write(a="[1, 2, 3,]")
        return repair(text, **options)

    write(a="[1,]")
    monkeypatch.setattr(fix, "repair", slow_repair)
    status, _, err = cli("fix", "-i", "a")
    assert (status, "changed the file" in err, folder()) == (2, True, {"a": "[1, 2, 3,]"})


@posix_only
@pytest.mark.parametrize(
    "line", ["fix a -o /dev/stdout >> log", "fix --jsonl a -o /dev/fd/3 3>> log", "fix a -o - >> log"]
)
def test_output_to_a_descriptor_is_appended(cli, line):
    write(a="[1,]", log="earlier\n")
    assert (shell(f"almostjson {line}").returncode, folder()["log"]) == (0, "earlier\n[1]\n")


@posix_only
@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("fix <&-", 2, "almostjson: standard input is closed\n"),
        ("check --jsonl <&-", 2, "almostjson: standard input is closed\n"),
        ("fix -q a >&-", 2, "almostjson: standard output is closed\n"),
        ("explain a >&-", 2, "almostjson: standard output is closed\n"),
        ("fix -q -i a >&- <&-", 0, ""),
        ("fix a 2>&- | grep -c .", 0, ""),
        (
            "fix --jsonl a >> a",
            2,
            "almostjson: a: this input is also the output, so it would never end; use -i\n",
        ),
    ],
)
def test_closed_streams(cli, line, status, message):
    write(a="[1,]")
    done = shell(f"almostjson {line}")
    assert (done.returncode, done.stderr, done.stdout in ("", "1\n")) == (status, message, True)


@posix_only
@pytest.mark.parametrize(
    "line", ["check many", "fix -q many", "explain" + " a" * 900, "fix -i --max-risk lossy many a 2>&1"],
    ids=lambda line: line[:12],
)  # fmt: skip
def test_a_closed_pipe_is_quiet_but_no_success(cli, line):
    write(many="[" + "None,\n" * 20_000 + "1 " * 2_000 * ("-i" in line) + "]", a="[1,]")
    done = shell(f"almostjson {line} | head -1", PYTHONUNBUFFERED="1")
    assert (done.returncode, done.stderr) == (141, "")


@pytest.mark.parametrize("inputs", [["empty"], ["empty", "--jsonl"], ["out.json", "--exclude", "*.json"]])
def test_output_is_not_emptied_for_want_of_an_input(cli, inputs):
    Path("empty").mkdir()
    Path("out.json").write_text("[1]")
    status, _, err = cli("fix", *inputs, "-o", "out.json")
    assert (status, "no input" in err, Path("out.json").read_text()) == (2, True, "[1]")


def test_an_empty_name_is_no_output(cli):
    assert cli("fix", "-o", "", text="[1]")[:2] == (2, "")


def test_a_log_that_is_read_as_one_value_gets_a_hint_that_keeps_its_records(cli):
    status, _, err = cli("fix", "-i", text='{"a": 1}\n{"a": 2,}\n')
    assert (status, "keep every value with --jsonl" in err) == (1, True)


def test_all_in_place_reports_the_text_between_values(cli):
    status, _, err = cli("fix", "--all", "-i", "--to", "json", text="first {a: 1}\nthen [2] {b: 2}\n")
    assert status == 0
    assert "removed first" in err and "removed then" in err


FLAGS = [
    "--max-risk=inferred", "--max-risk=lossy", "--to=jsonc", "--to=json5", "--keep-text", "--dialect=salvage",
    "--to=json", "--dialect=json5", "--prefer=last", "--diff", "--exit-code", "-q",
]  # fmt: skip


def applied(source, rewrites):
    for rewrite in reversed(rewrites):
        assert source[rewrite["start"] : rewrite["end"]] == rewrite["original"]
        source = source[: rewrite["start"]] + rewrite["replacement"] + source[rewrite["end"] :]
    return source


def test_each_file_ends_untouched_or_as_reported(cli):
    rng = random.Random(1)
    changed = 0
    for text in damaged(rng, 150):
        source = text.replace("\n", rng.choice(["\n", "\r\n"]))
        bom, encoding = rng.choice([("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-le")])
        flags = rng.sample(FLAGS, rng.randint(0, 3))
        if {"--to=json", "--keep-text"} <= set(flags):
            flags.remove("--keep-text")
        status, out, _ = cli("fix", "-i", "--format", "json", *flags, text=(bom + source).encode(encoding))
        report, now = json.loads(out), Path("in").read_bytes().decode(encoding)
        is_written = "error" not in report and "--diff" not in flags
        assert now == bom + (applied(source, report["rewrites"]) if is_written else source), (source, flags)
        assert os.listdir() == ["in"] and (status == 1 or "error" not in report)
        if is_written:
            dialect = (
                "json5"
                if {"--to=jsonc", "--to=json5", "--keep-text", "--dialect=json5"} & set(flags)
                else "json"
            )
            assert cli("check", "--dialect", dialect, "in")[0] == 0
            assert report["risk"] == "safe" or "--max-risk" in " ".join(flags)
            changed += now != bom + source
    assert changed > 25  # or the property says little


@pytest.mark.parametrize("risk", ["safe", "lossy"])
def test_each_line_ends_untouched_or_as_reported(cli, risk):
    rng = random.Random(2)
    lines = [text.replace("\r", " ").replace("\n", " ") + "\n" for text in damaged(rng, 150)]
    flags = ["fix", "--jsonl", "--max-risk", risk]
    out = cli(*flags, "--format", "json", text="".join(lines))[1]
    reports = {report["line"]: report for report in map(json.loads, out.split("\n")[:-1])}
    err = cli(*flags, "-i", "in")[2]
    now = [line + "\n" for line in Path("in").read_bytes().decode().split("\n")[:-1]]
    assert now != lines
    for number, (before, after) in enumerate(zip(lines, now, strict=True), 1):
        rewrites = reports.get(number, {}).get("rewrites", [])
        assert after == applied(before, rewrites) or (after == before and f"in:{number}: " in err)
        if any(
            each["rule"] in ("prose", "comment") and each["original"].strip().isalnum() for each in rewrites
        ):
            assert f"in:{number}: " in err
