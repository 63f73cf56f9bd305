"""Config files are repaired without being stripped: `--to` and `--keep-text`."""

import json
import random
from pathlib import Path

import pytest

from almostjson import repair
from tests.support import damage

TSCONFIG = '// Base\n{\n  /* output */\n  "outDir": "dist", // see docs\n  "lib": ["dom",],\n}\n// end\n'


@pytest.mark.parametrize(
    ("target", "text", "fixed"),
    [
        ("jsonc", TSCONFIG, TSCONFIG),
        ("jsonc", TSCONFIG.replace('"dist",', "'dist'"), TSCONFIG),
        ("jsonc", "{a: True, // yes\n}", '{"a": true, // yes\n}'),
        ("jsonc", "[1, # one\n 2] #end", "[1, // one\n 2] //end"),
        ("jsonc", "[1, ← one */\n 2]", "[1, // one */\n 2]"),
        ("jsonc", "[1,, /* c */ 2]", "[1, /* c */ 2]"),
        ("jsonc", "[1, /* c */,]", "[1 /* c */\n]"),
        ("jsonc", "[1，]", "[1]"),
        ("jsonc", "[(1, 2,), 'http://a # b']", '[[1, 2], "http://a # b"]'),
        ("jsonc", "Here:\n```jsonc\n// c\n[1,]\n```\n# Notes\n", "// c\n[1,]"),
        ("json5", "{a: 'it\\'s \"x\" \\x41', d: None,}", "{a: 'it\\'s \"x\" \\x41', d: null,}"),
        ("json5", "{b: +.5, c: 0xF\n d: 1.}", "{b: +.5, c: 0xF,\n d: 1.}"),
        ("json5", "{a: NaN, b: '\\q'}", "{a: NaN, b: '\\q'}"),
        ("json5", "{a: -Infinity\n b: 1_000}", "{a: -Infinity,\n b: 1000}"),
        ("json5", "{'a': 'two\nlines', 1: 'b'}", "{'a': \"two\\nlines\", \"1\": 'b'}"),
    ],
)  # fmt: skip
def test_only_what_the_target_needs(cli, target, text, fixed):
    status, out, _ = cli("fix", "--to", target, "--max-risk", "safe", text=text)
    assert (status, out.rstrip("\n")) == (0, fixed.rstrip("\n"))
    assert cli("check", "--dialect", target, text=out)[0] == 0


@pytest.mark.parametrize("target", ["jsonc", "json5"])
def test_comments_and_the_value_survive_any_damage(cli, target):
    rng = random.Random(3)
    for fault in (damage.UNAMBIGUOUS + damage.INFERRED) * 3:
        case = damage.case(rng, fault, [fault, "comments"])
        report = json.loads(cli("fix", "--to", target, "--format", "json", text=case["input"])[1])
        strict = json.loads(cli("fix", "--format", "json", "in")[1])
        assert ("error" in report) == ("error" in strict), case["input"]
        if "error" not in report:
            assert repair(report["text"], dialect=target).value == report["value"]
            comments = [each["original"] for each in strict["rewrites"] if each["rule"].endswith("comment")]
            assert [each for each in comments if each.lstrip("#") not in report["text"]] == []


def test_a_comment_that_cannot_stay_is_a_refusal(cli):
    status, _, err = cli("fix", "-i", "--to", "jsonc", text='["a" + // c\n "b"]')
    assert (status, "would lose a comment" in err) == (1, True)


def test_only_applied_rewrites_are_listed_and_count_towards_the_risk(cli):
    status, _, err = cli("fix", "-i", "--to", "json5", text="[NaN, // c\n None]")
    assert (status, [line.split()[1] for line in err.splitlines()]) == (0, ["python-literal"])
    assert cli("fix", "-i", "--to", "jsonc", "in")[0] == 1


@pytest.mark.parametrize(
    ("text", "status", "fixed"),
    [
        (TSCONFIG, 0, TSCONFIG),
        (TSCONFIG.replace('"outDir"', "outDir").replace("\n", "\r\n"), 0, TSCONFIG.replace("\n", "\r\n")),
        ("{'url': 'http://a/*b*/ # c', 'n': [1,],}\n", 0, '{"url": "http://a/*b*/ # c", "n": [1]}\n'),
        ("[1, # why\n]\n", 0, "[1, // why\n]\n"),
        ('---\ntitle: x\n---\n{"a": 1,}\n', 1, None),
        ('{"a": 1}\nTODO: ask Mina\n', 1, None),
        ('// c\n{"a": 1}\n{"b": 2}\n', 1, None),
        ("```json\n[1]\n```\n", 1, None),
        ('<<<<<<< HEAD\n{"a": 1}\n=======\n{"a": 2}\n>>>>>>> b\n', 1, None),
        ("// only a comment\n", 1, None),
        ('["a"+/*c*/"b"]', 1, None),
        ('// e.g. {"a": 2}\n{"a": 1\n"b": 2}', 0, '// e.g. {"a": 2}\n{"a": 1,\n"b": 2}'),
    ],
)
def test_keep_text(cli, text, status, fixed):
    assert cli("fix", "-i", "--keep-text", text=text)[0] == status
    assert Path("in").read_bytes().decode() == (fixed or text)


def test_keep_text_lays_out_only_what_has_no_comments(cli):
    for text, fixed in ((TSCONFIG, TSCONFIG), ("[1,]\n", "[\n 1\n]\n")):
        assert cli("fix", "-i", "--keep-text", "--indent", 1, text=text)[0] == 0
        assert Path("in").read_text() == fixed
