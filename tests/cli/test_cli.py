import io
import json
import os
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import pytest
from rich.cells import cell_len
from rich.console import Console

from almostjson import Result, repair
from almostjson.cli.explain import draw_alternatives
from almostjson.result import recorded_edits

RUBY = files("almostjson.grammars.examples") / "ruby.lark"
CONFIG = "{\n  // note\n  '이름': 1.10,\n}\n"
FIXED = '{\n  \n  "이름": 1.10\n}\n'


def test_fix_keeps_the_layout_and_lists_the_changes(cli):
    status, out, err = cli("fix", text=CONFIG)
    assert (status, out) == (0, FIXED)
    assert [line.split(" ")[:2] for line in err.splitlines()] == [
        ["in:2:3:", "comment"], ["in:3:3:", "single-quotes"], ["in:3:13:", "trailing-comma"],
    ]  # fmt: skip


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("command", [["fix", "--compact"], ["check"], ["explain"]])
def test_a_file_as_people_save_it(cli, command, encoding):
    assert cli(*command, text=CONFIG.replace("\n", "\r\n").encode(encoding)) == cli(*command, text=CONFIG)


@pytest.mark.parametrize(
    ("flags", "text", "out"),
    [
        (["--compact"], "{'é': [1.10, 1e999]}", '{"é":[1.10,1e999]}\n'),
        (["--indent", 1], "{a: [], b: [1]}", '{\n "a": [],\n "b": [\n  1\n ]\n}\n'),
        (["--all"], "{a:\n1} or {b: 2}", '{"a":1}\n{"b":2}\n'),
        (["--diff"], "[1,]\n", "--- in\n+++ in\n@@ -1 +1 @@\n-[1,]\n+[1]\n"),
        (["--encoding", "cp949"], "['한']".encode("cp949"), '["한"]\n'),
        (["--grammar", RUBY], "{1 => nil}", '{"1" : null}\n'),
    ],
)
def test_fix_flags(cli, flags, text, out):
    assert cli("fix", *flags, text=text)[:2] == (0, out)


@pytest.mark.parametrize(
    ("flags", "text", "status", "cause"),
    [
        ([], "", 1, "empty"),
        ([], "Sorry, no.", 1, "no JSON"),
        ([], '{"a": oops}', 1, "in:1:7"),
        ([], b"[1, 'caf\xe9']", 2, "not valid UTF-8"),
        (["--max-risk", "inferred"], "[1, 2", 1, "--max-risk lossy"),
        (["--without", "coments"], "1", 2, "unknown feature"),
        (["--schema", "in"], "{'not': 'json'}", 2, "in: Expecting"),
        (["--schema", "in"], '{"type": "array"}', 1, "in:1:1: schema"),
        (["--grammar", "in"], "oops: (\n", 2, "in:1"),
        (["missing"], None, 2, "missing: No such file"),
        (["-i"], None, 2, "standard input"),
    ],
)
def test_fix_names_the_cause(cli, flags, text, status, cause):
    got, out, err = cli("fix", *flags, text=text)
    assert (got, out) == (status, "")
    assert cause in err


def test_fix_as_json(cli):
    assert (
        json.loads(cli("fix", "--format", "json", text="[1e999,]")[1], parse_constant=int)["stage"]
        == "repaired"
    )
    assert json.loads(cli("fix", "--format", "json", text="[x y]")[1])["error"]["code"] == "not-allowed"


def test_output_is_left_alone_on_a_refusal(cli):
    assert cli("fix", "-o", "out", text="[1,]")[:2] == (0, "")
    assert cli("fix", "-o", "out", text="no")[0] == 1
    assert Path("out").read_text() == "[1]\n"


@pytest.mark.parametrize(("encoding", "bom"), [("utf-8", ""), ("utf-8", "\ufeff"), ("utf-16-be", "\ufeff")])
def test_in_place_keeps_mode_encoding_line_ends_and_symlink(cli, encoding, bom):
    def saved(text):
        return (bom + text.replace("\n", "\r\n")).encode(encoding)

    Path("real").write_bytes(saved(CONFIG))
    Path("real").chmod(0o640)
    Path("link").symlink_to("real")
    assert cli("fix", "-i", "--to", "json", "link")[:2] == (0, "")
    assert Path("real").read_bytes() == saved(FIXED)
    assert Path("link").is_symlink() and Path("real").stat().st_mode & 0o777 == 0o640
    assert sorted(os.listdir()) == ["link", "real"]


def test_in_place_applies_only_safe_rewrites_unless_told(cli):
    Path("a").write_text("[1 2]")
    Path("b").write_text("[1,]")
    assert cli("fix", "-i", "a", "b")[0] == 1
    assert (Path("a").read_text(), Path("b").read_text()) == ("[1 2]", "[1]")
    assert cli("fix", "-i", "--max-risk", "inferred", "a")[0] == 0
    assert Path("a").read_text() == "[1, 2]"


def test_check(cli):
    assert cli("check", text="[1]") == (0, "", "")
    assert cli("check", text="[1,]")[:2] == (
        1,
        "in:1:3: trailing-comma JSON allows no comma before a closing bracket\n",
    )
    assert cli("check", "--dialect", "jsonc", text="[1, /* c */]")[:2] == (0, "")
    status, out, _ = cli("check", "--dialect", "jsonc", "--format", "json", text="['a', /* c */ None,]")
    assert (status, [finding["rule"] for finding in json.loads(out)]) == (
        1,
        ["single-quotes", "python-literal"],
    )
    assert cli("check", "--format", "github", text='{"a": 5%}')[1].startswith(
        "::error file=in,line=1,col=8,title=unquoted-text::"
    )


def test_explain_underlines_the_right_cells(cli):
    lines = cli("explain", text='{"한글😀":\t1，"b": 2}')[1].splitlines()
    at = next(number for number, line in enumerate(lines) if "，" in line and "|" in line)
    assert lines[at + 1].index("^^ becomes ,") == cell_len(lines[at].split("，")[0])
    assert "U+FF0C FULLWIDTH COMMA" in lines[at + 2]


def test_explain_clips_long_lines_and_groups_repeats(cli):
    status, out, _ = cli("explain", text='["' + "x" * 5000 + '", ' + "None, " * 30 + "1]")
    assert (status, out.count("python-literal"), "29 more" in out) == (0, 1, True)
    assert max(cell_len(line) for line in out.splitlines() if "|" in line) <= 100


@pytest.mark.parametrize("command", ["explain", "check", "fix"])
def test_input_injects_neither_escapes_nor_markup(cli, command):
    _, out, err = cli(command, text='{"[bold]:smile:\x1b[2J": \x1b[red]\x07\x9b\u202e}')
    assert not set("\x1b\x07\x9b\u202e") & set(out + err)
    assert "[red]" in out + err


def test_grammar_show_and_features(cli):
    shown = cli("grammar", "show", "--dialect", "jsonc", "--grammar", RUBY)[1]
    assert "LINE_COMMENT" in shown and "hash_rocket" in shown and "PYTHON_NONE" not in shown
    features = json.loads(cli("grammar", "features", "--dialect", "jsonc", "--format", "json")[1])
    assert [feature["name"] for feature in features if feature["enabled"]] == ["comments", "trailing-commas"]
    assert "bare-keys" in cli("grammar", "features")[1]


def test_grammar_tree(cli):
    assert "python_none  None" in cli("grammar", "tree", text="[None]")[1]
    readings = json.loads(cli("grammar", "tree", "--all", "--format", "json", text='["a "b" c"]')[1])[
        "readings"
    ]
    assert (readings[0]["cost"], readings[0]["value"]) == (3, ['a "b" c'])
    tied = cli("grammar", "tree", "--all", text=r'{"a": "x\", "b": 1}')[1]
    assert "reading 1, cost" in tied and "reading 2, cost" in tied


def test_standard_input():
    done = subprocess.run(
        [sys.executable, "-m", "almostjson", "fix"], input="['é']".encode(), capture_output=True
    )
    assert (done.returncode, done.stdout.decode()) == (0, '["é"]\n')


def test_fix_imports_only_what_it_needs(python, tmp_path):
    (tmp_path / "in").write_text("```json\n[1]\n```")
    loaded = python(
        "import sys; before = set(sys.modules); from almostjson.cli.main import main\n"
        f"main(['fix', {str(tmp_path / 'in')!r}]); print(*set(sys.modules) - before)"
    ).split()
    assert not {"rich", "lark", "pathspec", "shutil", "tempfile", "multiprocessing"} & set(loaded)
    assert "almostjson.cli.fix" in loaded


def test_prefer(cli):
    text = '{"a": 1}\nOops, I meant:\n{"a": 2}\n'
    assert [cli("fix", "--prefer", which, text=text)[1] for which in ("first", "last")] == [
        '{"a": 1}\n',
        '{"a": 2}\n',
    ]
    assert json.loads(cli("explain", "--prefer", "last", "--format", "json", "in")[1])["result"]["value"] == {
        "a": 2
    }
    assert cli("fix", "--jsonl", "--prefer", "last", text='{"a": 1} or {"a": 2}')[1] == '{"a": 2}\n'


def test_coerce(cli):
    Path("schema").write_text('{"properties": {"n": {"type": "integer"}}}')
    schema = ["--schema", "schema"]
    assert cli("fix", *schema, text='{"n": "6"} // c')[0] == 1
    assert cli("fix", *schema, "--coerce", "--compact", "in")[:2] == (0, '{"n":6}\n')
    assert cli("fix", *schema, "--coerce", "--all", "in")[:2] == (0, '{"n":6}\n')
    assert cli("fix", *schema, "--coerce", "--to", "jsonc", "in")[:2] == (0, '{"n": 6} // c\n')
    assert "error[schema]: n: " in cli("explain", *schema, "in")[1]
    assert cli("explain", *schema, "--coerce", "in")[0] == 0


@pytest.mark.parametrize(
    "flags",
    [
        "--coerce",
        "--field a",
        "--all --prefer last",
        "--to jsonc --indent 0",
        "--jsonl --keep-text",
        "--to json --keep-text",
    ],
)
def test_flags_that_would_be_passed_over_are_a_wrong_call(cli, flags):
    status, out, err = cli("fix", *flags.split(), text="[1]")
    assert (status, out, flags.split()[0] in err) == (2, "", True)


def test_alternatives_are_shown_by_the_part_that_differs():
    inferred = repair("[1 2]")
    long = "x" * 200
    others = [{"k": [0, f"{long}b"]}, {"k": 1, "\x1b": 2}]
    result = Result({"k": [0, f"{long}a"]}, "[1 2]", inferred.span, recorded_edits(inferred), None, others)
    out = Console(file=io.StringIO(), width=80)
    draw_alternatives(out, result)
    assert out.file.getvalue().splitlines()[1:4] == [
        "  in k[1]",
        f'  chosen         …{long[:20]}a"',
        f'  alternative 1  …{long[:20]}b"',
    ]
    assert '  alternative 2  {"k": 1, "\\u001b": 2}' in out.file.getvalue()


def test_explain_shows_the_alternatives_of_an_inferred_repair(cli):
    out = cli("explain", text='[{"a": 1, {"b": 2}]')[1]
    assert 'chosen         [{"a": 1}, {"b": 2}]\n  alternative 1  [{"a": 1, "b": 2}]' in out
    assert [{"a": 1, "b": 2}] in json.loads(cli("explain", "--format", "json", "in")[1])["alternatives"]
    assert "alternative" not in cli("explain", text="[1,]")[1]


def test_check_finds_a_repeated_key(cli):
    text = '{"a": {"a": 1},\n "\\u0061": 2}'
    status, out, _ = cli("check", text=text)
    assert (status, out.split()[:2]) == (1, ["in:2:2:", "duplicate-key"])
    assert [cli("check", "--max-risk", risk, "in")[0] for risk in ("inferred", "lossy")] == [1, 0]


def test_check_against_a_schema(cli):
    Path("schema").write_text('{"properties": {"n": {"type": "integer"}, "m": {"type": "string"}}}')
    assert cli("check", "--schema", "schema", text='{"n": 1}') == (0, "", "")
    for flags in ([], ["--dialect", "jsonc"]):
        status, out, _ = cli("check", "--schema", "schema", *flags, text='{"n": "x",\n m: 2}')
        assert (status, [line.split()[:2] for line in out.splitlines()]) == (
            1,
            [["in:1:7:", "schema"], ["in:2:2:", "bare-key"], ["in:2:5:", "schema"]],
        )
