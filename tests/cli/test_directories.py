"""What a user of ruff expects: directories, .gitignore, a summary, diffs that apply, and a progress bar."""

import json
import os
import random
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from tests.support import damage
from tests.support.files import plant


@pytest.fixture
def failing(cli):
    def run(*arguments):
        return sorted({each["file"] for each in json.loads(cli("check", "--format", "json", *arguments)[1])})

    return run


def test_gitignore(failing, monkeypatch):
    seen = [".config/s.json", "A.JSON", "sub/deep/top.json", "sub/keep.gen.json"]
    hidden = ["top.json", "build/a.json", "x.gen.json", "sub/local.json", "sub/deep/y.gen.json", "mine.json"]
    plant(dict.fromkeys([*seen, *hidden, "node_modules/a.json", ".git/a.json", "a.txt", "a.jsonl"], "[1,]"))
    plant({
        ".gitignore": "\ufeffbuild/\r\n# c\r\n/top.json\r\n*.gen.json\r\n!build/a.json\r\nbad\\\n!\n[z-a]\n",
        "sub/.gitignore": "local.json\n!keep.gen.json\n",
        ".git/info/exclude": "mine.json",
    })  # fmt: skip
    Path("loop").symlink_to(".")
    Path("link.json").symlink_to("top.json")
    assert failing(".") == seen
    assert failing("sub", "sub/deep") == seen[2:]
    assert failing("build", "top.json") == ["build/a.json", "top.json"]
    assert failing("--jsonl", ".") == ["a.jsonl"]
    monkeypatch.chdir("sub/deep")
    assert failing(".") == ["top.json"]


PATTERNS = (
    "* */ a a/ /a /b/ a/b a/* a/** a/**/ **/b **/b/* a/**/x.json x.json /x.json y.* b/*/ /* **/".split()
)


def test_the_same_files_as_git_sees(failing, unavailable):
    if not shutil.which("git"):
        unavailable("git is not installed")
    subprocess.run(["git", "init", "-q"], check=True)
    plant({f"{folder}/{name}.json": "" for folder in (".", "a", "b", "a/b", "a/b/a", "b/c") for name in "xy"})
    rng = random.Random(5)
    for _ in range(60):
        lines = [
            rng.choice(["", "", "!"]) + rng.choice(PATTERNS) + rng.choice(["\n", " \n"]) for _ in range(5)
        ]
        plant({".gitignore": "".join(lines[:4]), "a/.gitignore": lines[4]})
        listed = subprocess.check_output(["git", "ls-files", "-o", "--exclude-standard", "*.json"], text=True)
        assert failing(".") == sorted(listed.split()), lines


@pytest.mark.parametrize(
    "flags",
    [
        ["--exclude", "vendor", "--exclude", "*.min.json"],
        ["--exclude", "src/vendor/,b.min.json"],
        ["--exclude", "./src/vendor/*", "--exclude", "**/b.*"],
    ],
)
def test_exclude(failing, flags):
    files = ["src/a.json", "src/b.min.json", "src/vendor/c.json"]
    plant(dict.fromkeys(files, "[1,]"))
    assert failing(".", *flags) == failing(*flags, "src") == failing(*files, *flags) == ["src/a.json"]


def test_each_file_is_held_to_its_own_dialect_and_the_run_is_summed_up(cli):
    files = {
        "a.json": "[1,]",
        "b.jsonc": "[1,] // c",
        "c.jsonc": "{a: 1} // c",
        "d.json5": "{a: NaN, b: None}",
    }
    plant(files | {"e.json": "Sorry.", "f.json": b"\xff[]"})
    status, out, err = cli("check", ".")
    assert [line.split()[1] for line in out.splitlines()] == [
        "trailing-comma", "bare-key", "python-literal", "no-json", "encoding",
    ]  # fmt: skip
    assert (status, err) == (2, "6 files: 1 passed, 4 failed, 1 could not be read or written\n")
    os.remove("f.json")
    assert cli("check", ".", "--max-risk", "safe")[2] == "5 files: 4 passed, 1 failed\n"
    assert cli("fix", "--diff", ".")[2].endswith("\n5 files: 3 to fix, 1 unchanged, 1 refused\n")
    assert cli("fix", "-i", ".")[2].endswith("\n5 files: 3 fixed, 1 unchanged, 1 refused\n")
    assert [Path(name).read_text() for name in files] == [
        "[1]",
        "[1,] // c",
        '{"a": 1} // c',
        "{a: NaN, b: null}",
    ]
    assert cli("check", ".", "--exclude", "e.json") == (0, "", "4 files: 4 passed\n")
    assert cli("check", ".", "--exclude", "*") == (0, "", "0 files found\n")


def test_flags_between_file_names(cli):
    plant({"a": "[1,]", "b": "[2,]", "-c": "[3,]"})
    assert cli("fix", "a", "-q", "b", "--indent", "0", "--", "-c") == (0, "[\n1\n]\n[\n2\n]\n[\n3\n]\n", "")
    status, _, err = cli("fix", "a", "-q", "b", "--typo")
    assert (status, "unrecognized arguments: --typo" in err) == (2, True)


def test_diff_warns_of_what_in_place_would_refuse(cli):
    status, out, err = cli("fix", "--diff", text="[1 2]\n")
    assert (status, "+[1, 2]" in out, "-i would refuse this file without --max-risk inferred" in err) == (
        0,
        True,
        True,
    )
    assert "warning" not in cli("fix", "--diff", "--max-risk", "inferred", "in")[2]
    assert "warning" not in cli("fix", "--diff", text="[1,]")[2]


def test_exit_code(cli):
    assert cli("fix", "--diff", "--exit-code", text="[1]") == (0, "", "")
    assert cli("fix", "--diff", "--exit-code", text="[1,]")[0] == 1
    assert [cli("fix", "-i", "--exit-code", "in")[0] for _ in range(2)] == [1, 0]


@pytest.mark.parametrize("flags", [[], ["--indent", 1]])
def test_a_diff_shows_only_the_lines_that_change(cli, flags):
    rows = [" 0,\n"] * 3000
    rows[10] = rows[2000] = " None,\n"
    out = cli("fix", "--diff", "--to", "json", *flags, text=f"Here it is:\n\n[\n{''.join(rows)} 0\n]\n")[1]
    assert [line for line in out.splitlines()[2:] if line[0] != " "] == [
        "@@ -1,5 +1,3 @@", "-Here it is:", "-",
        "@@ -11,7 +9,7 @@", "- None,", "+ null,",
        "@@ -2001,7 +1999,7 @@", "- None,", "+ null,",
    ]  # fmt: skip


@pytest.mark.parametrize("tool", ["git apply", "patch -p0"])
@pytest.mark.parametrize(("where", "flags"), [(".", []), ("pkg", ["--indent", 2])])
def test_a_diff_applies(cli, unavailable, monkeypatch, tool, where, flags):
    if not (shutil.which("git") and shutil.which("patch")):
        unavailable("git and patch are not installed")
    subprocess.run(["git", "init", "-q"], check=True)
    Path(where).mkdir(exist_ok=True)
    monkeypatch.chdir(where)
    rng = random.Random(4)
    files = {
        "top.json": "[1,]",
        "sub/with space.json": "{\n  a: 1\n}\n",
        "sub/deep/bom.json": "\ufeff[\r\n1,\r\n]\r\n",
        "sub/wide.json": "[\n'上',\n2,\n]\n".encode("utf-16"),
        'sub/é "q"\t.json': "[None,\x0c\r1]\n",
        "z.json": "```json\n[1]\n```\n",
    } | {
        f"many/{fault}.json": damage.case(rng, fault, [fault, "prose"])["input"]
        for fault in damage.UNAMBIGUOUS
    }
    flags = ["--to", "json", *flags]
    plant(files)
    cli("fix", "-i", "--max-risk", "lossy", ".", *flags)
    fixed = {name: Path(name).read_bytes() for name in files}
    for names in (list(files), ["top.json"], [os.path.abspath("sub/with space.json")]):
        plant(files)
        diff = cli("fix", "--diff", *names, *flags)[1].encode(errors="surrogateescape")
        subprocess.run(tool.split(), input=diff, check=True, capture_output=True)
        assert all(Path(name).read_bytes() == fixed[os.path.relpath(name)] for name in names)


def on_a_terminal(*arguments):
    """What standard error shows."""
    controller, terminal = pytest.importorskip("pty").openpty()
    command = [sys.executable, "-m", "almostjson", *arguments]
    shown = b""
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=terminal, env=os.environ | {"TERM": "xterm"}
    ):
        os.close(terminal)
        with open(controller, "rb", buffering=0) as screen, suppress(OSError):
            while chunk := screen.read(4096):
                shown += chunk
    return shown.decode()


def test_a_progress_bar_for_long_work_on_a_terminal_only(cli):
    plant({f"tree/{number}.json": "[]" for number in range(150)} | {"log": "[1]\n" * 9000, "short": "[1]\n"})
    assert "━" in on_a_terminal("check", "tree")
    assert "━" in on_a_terminal("fix", "--jsonl", "log")
    assert on_a_terminal("fix", "--jsonl", "short") == ""
    assert cli("check", "tree")[2] == "150 files: 150 passed\n"
