"""With no option, nothing that a person wrote leaves a file, and what `fix -i` accepts, `check` passes."""

import json
import random
import re
import shlex
from pathlib import Path

import pytest

from almostjson.cli import compat
from tests.support import damage
from tests.support.files import damaged, plant

HOOKS = (Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text()
COMMENTED = '// Base\n{\n  "lib": ["dom",], /* why */\n}\n'
JSONC_NAMES = [
    "b.jsonc", "B.JSONC", "tsconfig.json", "app/tsconfig.build.json", "jsconfig.json", ".eslintrc.json",
    ".devcontainer/devcontainer.json", ".devcontainer.json", ".vscode/launch.json",
]  # fmt: skip
OTHER_TEXT = [
    '{% if x %}\n{"a": 1}\n{% endif %}\n',
    "var data = [1,2];\nrun(data);\n",
    '[1]\n{"a":1}\n',
    'Copyright 2031 Acme\n{"a": 1}\n',
    '```json\n{"a": 1}\n```\n',
    '<think>Perhaps.</think>{"a": 1}',
    '{"a": 1} ???',
]


@pytest.mark.parametrize("name", [*JSONC_NAMES, "c.json5"])
@pytest.mark.parametrize("is_named", [True, False])
def test_a_name_decides_the_dialect(cli, name, is_named):
    plant({name: COMMENTED.replace('"dom"', "None")})
    given = name if is_named else "."
    assert [cli(*command, given)[0] for command in (["check"], ["fix", "-i"], ["check"])] == [1, 0, 0]
    assert Path(name).read_text() == COMMENTED.replace('"dom"', "null")
    assert cli("check", "--dialect", "json", given)[0] == 1
    assert json.loads(cli("fix", given)[1]) == {"lib": [None]}


@pytest.mark.parametrize(
    "name", ["mytsconfig.json", "tsconfig/a.json", ".vscode/deep/a.json", "a.jsonc.json"]
)
def test_a_comment_in_plain_json_is_refused_with_the_ways_on(cli, name):
    plant({name: COMMENTED})
    status, _, err = cli("fix", "-i", name)
    assert (status, Path(name).read_text()) == (1, COMMENTED)
    assert err.startswith(f"{name}:1:1:") and "--to jsonc" in err and err.endswith("--to json\n")
    assert cli("fix", "-i", "--dialect", "jsonc", name) == (0, "", "")
    assert cli("fix", "-i", "--to", "json", "--compact", name)[0] == 0
    assert Path(name).read_text() == '{"lib":["dom"]}\n'


def test_a_file_means_what_its_own_dialect_says(cli):
    plant({"a.json5": r"['\q']"})
    assert cli("fix", "a.json5")[1] == '["q"]\n'
    assert cli("fix", "--without", "single-quotes", "a.json5")[0] == 1
    assert json.loads(cli("explain", "--format", "json", "a.json5")[1])["result"]["value"] == ["q"]


@pytest.mark.parametrize("text", OTHER_TEXT)
@pytest.mark.parametrize(
    "flags",
    ["-i", "-i --to jsonc", "-i --indent 2", "-i --max-risk lossy", "--diff", "-o in", "-o ./in --compact"],
)
def test_other_text_is_refused(cli, text, flags):
    status, out, err = cli("fix", *flags.split(), text=text)
    assert (status, out, "--to json" in err, Path("in").read_text()) == (1, "", True, text)


@pytest.mark.parametrize("text", OTHER_TEXT)
def test_to_json_removes_it_as_other_output_does(cli, text):
    assert cli("fix", "-o", "out", text=text)[0] == 0
    assert cli("fix", "-i", "--to", "json", "--max-risk", "lossy", "in")[0] == 0
    assert (
        Path("in").read_text().strip() == Path("out").read_text().strip() == cli("fix", text=text)[1].strip()
    )


@pytest.mark.parametrize(
    ("flags", "text"),
    [
        ("--all", 'first {"a": 1}\n{"b": 2}\n'),
        ("--all", '{"a": 1}\n// why\n{"b": 2}\n'),
        ("--all", '{"a": 1 /* why */}\n{"b": 2}\n'),
        ("--jsonl", '{"a": 1} # why\n'),
        ("--jsonl --compact", '{"a": /* why */ 1}\n'),
        ("--jsonl --field t", '{"t": "Sure! {\\"a\\": 1}"}\n'),
        ("--jsonl --field t --max-risk lossy", '{"t": "[1, // why\\n2]"}\n'),
    ],
)
def test_every_way_to_write_in_place_keeps_what_was_written(cli, flags, text):
    for where in (["-i"], ["-o", "in"]):
        status, _, err = cli("fix", *where, *flags.split(), text=text)
        assert (status, "--to json" in err, Path("in").read_text()) == (1, True, text)
    assert cli("fix", "-i", "--to", "json", *flags.split(), "in")[0] == cli("check", "--jsonl", "in")[0] == 0
    assert Path("in").read_text() != text


@pytest.mark.parametrize("flags", ["", "--to json", "--all", "--jsonl", "--max-risk lossy"])
def test_a_repeated_key_is_left_to_a_person(cli, flags):
    status, _, err = cli("fix", "-i", *flags.split(), text='{"a": 1, "a": 2,}')
    assert (status, "repeats" in err, Path("in").read_text()) == (1, True, '{"a": 1, "a": 2,}')


@pytest.mark.parametrize("flags", [["-i"], ["-o", "a"]])
@pytest.mark.parametrize(
    "text",
    [*OTHER_TEXT[:2], COMMENTED, '{"a": 1, "a": 2}', '{"a": 1, NOTE "b": 2}', "[0.12345678901234567890123]"],
)
def test_json_repairs_command_keeps_it_too(cli, text, flags):
    plant({"a": text})
    assert (compat.main(["a", *flags]), Path("a").read_text()) == (1, text)
    assert compat.main(["a", "-o", "b"]) == 0


def test_the_hooks_agree_and_lose_no_word(cli):
    check, fix = (shlex.split(entry)[1:] for entry in re.findall(r"entry: (.*)", HOOKS))
    (pattern,) = re.findall(r"files: &json '(.*)'", HOOKS)
    rng = random.Random(5)
    notes = ["", "", "// NOTE\n", "/* NOTE */ ", "# NOTE\n", "NOTE\n", '"k": 1, "k": "NOTE",\n']
    statuses = []
    mild = [damage.case(rng, fault, [fault])["input"] for fault in damage.UNAMBIGUOUS * 8]
    for text in [*mild, *damaged(rng, 150)]:
        name = rng.choice(["a.json", "a.json", "a.jsonc", "a.json5", "tsconfig.json"])
        at = rng.choice([0, *(found.end() for found in re.finditer(r"[\n{]", text))])
        text = text[:at] + rng.choice(notes) + text[at:]
        plant({name: text})
        statuses.append(cli(*fix, name)[0])
        now = Path(name).read_bytes().decode()
        assert re.search(pattern, name) and now.count("NOTE") == text.count("NOTE"), text
        assert (now == text) if statuses[-1] else cli(*check, name) == (0, "", ""), (name, text)
    assert statuses.count(0) > 40  # or the property says little
