import io
import subprocess
import sys
from pathlib import Path

import json_repair
import pytest

from almostjson import compat

PLAIN = [
    '{"a": 1}',
    '{"é":  [1, 2,],}',
    "{'a': True, 'b': None}",
    "{a: hello, b: 2}",
    'Here:\n```json\n{"a": 1}\n```',
    '{"a": [1, 2',
    '{"a": "cut',
    '{"a": 1}{"b": 2}',
    '{"a": "say "hi" now"}',
    "no JSON here",
    "",
]


@pytest.mark.parametrize("text", PLAIN)
def test_same_as_json_repair(text):
    assert compat.loads(text) == json_repair.loads(text)
    assert compat.load(io.StringIO(text)) == json_repair.load(io.StringIO(text))
    for options in (
        {},
        {"ensure_ascii": False, "indent": 2},
        {"return_objects": True, "skip_json_loads": True},
    ):
        assert compat.repair_json(json_str=text, **options) == json_repair.repair_json(
            json_str=text, **options
        )


def test_logging():
    value, log = compat.repair_json("[1,]", logging=True)
    assert (value, [sorted(entry) for entry in log]) == ([1], [["context", "text"]])
    assert compat.loads("[1]", logging=True) == ([1], [])


@pytest.mark.parametrize(
    ("text", "cause"), [("none at all", "no-json"), ("", "empty"), ("{: : :}", "syntax")]
)
def test_the_log_says_why_it_gave_up(text, cause):
    value, log = compat.loads(text, logging=True)
    assert (value, [entry["text"].split(":")[0] for entry in log]) == ("", [f"{cause} (gave up)"])


def test_a_bad_line_does_not_cost_the_others():
    value, log = compat.loads('{"a":1}\n{[: ]: 2 : 3}\n{"c":3}', logging=True)
    assert (value, "gave up" in log[0]["text"]) == ([{"a": 1}, {"c": 3}], True)
    assert compat.loads('{[: ]: 2 : 3}\n{"c":3}\n{"d":4}') == [{"c": 3}, {"d": 4}]
    assert compat.loads('{[: ]: 2 : 3}\nAgain:\n```json\n{"c":3}\n```') == {"c": 3}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ('{"a": 1, NOTE "b": 2}', {"a": 1, "b": 2}),
        ("Some words. " * 40 + "The primes are [2, 3, 5] as you asked. " + "More words. " * 40, [2, 3, 5]),
        ('<think>Let me see.\n{"a": 1}', {"a": 1}),
        ('{"a": [1], [2], "b": 3}', {"a": [1, 2], "b": 3}),
        ('{"a": ["x"], ["y"], ["z"]}', {"a": ["x", "y", "z"]}),
        ('{"a": 1, - "b": 2}', {"a": 1, "b": 2}),
        ('{"the "best" key": 1}', {'the "best" key': 1}),
        ("[1, 2)", [1, 2]),
        ('{"a": {"b": 1 # c }, "d": 2}', {"a": {"b": 1}, "d": 2}),
    ],
    ids=lambda part: str(part)[:20],
)
def test_it_reads_what_json_repair_reads_and_logs_the_doubt(text, value):
    got, log = compat.loads(text, logging=True)
    assert got == value == json_repair.loads(text)
    assert any("(safe)" not in entry["text"] for entry in log)


@pytest.mark.parametrize("count", [1, 2, 3, 40])
def test_a_writers_further_sentences_do_not_cost_the_answer(count):
    steps = [f"Step {n}: it takes many words to say what comes of this step." for n in range(count)]
    text = '{"why": "Thus:",\n' + "".join(f'"{step}",\n' for step in steps) + '"answer": 4}'
    assert compat.loads(text) == {"why": "Thus:", **dict.fromkeys(steps), "answer": 4}


@pytest.mark.parametrize("words", ["and", "Next one:"])
def test_words_before_a_record_are_dropped_as_lossy(words):
    value, log = compat.loads(f'[{{"a": 1}}, {words} {{"a": 2}}]', logging=True)
    assert (value, log[0]["text"].split(":")[0]) == ([{"a": 1}, {"a": 2}], "stray-words (lossy)")


@pytest.mark.parametrize("frame", ["Here: %s\n\nThat is all.", "<answer>%s</answer>", "```json\n%s\n```"])
def test_unquoted_lines_stay_whole_among_other_text(frame):
    assert compat.loads(frame % '{"a": One.\nTwo.\n}') == {"a": "One.\nTwo."}


def test_the_output_is_always_json():
    assert (
        compat.repair_json('{"Infinity": [1e999, -1e999, "\\" Infinity"]}')
        == '{"Infinity": [1e999, -1e999, "\\" Infinity"]}'
    )


def test_the_same_names():
    assert (compat.__all__, compat.JSONReturnType) == (json_repair.__all__, json_repair.JSONReturnType)


@pytest.mark.parametrize("text", ['{"a" 1}', "[1][2]", '{"a": }', '[{"a": 1, "a": 2,}]', '{"": 1,}', "[1] x"])
def test_strict_raises_where_json_repair_does(text):
    for module in (compat, json_repair):
        pytest.raises(ValueError, module.loads, text, strict=True)


@pytest.mark.parametrize("text", ["[1,]", '{"": 1, "": 2}', "Sorry."])
def test_strict_passes_where_json_repair_does(text):
    assert compat.loads(text, strict=True) == json_repair.loads(text, strict=True)


def test_from_file(tmp_path):
    (tmp_path / "a.json").write_text("{'é': 1}", encoding="utf-16")
    assert compat.from_file(tmp_path / "a.json") == {"é": 1}


ROOM = {"type": "object", "properties": {"size": {"type": "integer"}, "name": {"type": "string"}}}


@pytest.mark.parametrize("text", ['{"size": "6"}', "{size: '6', name: 18,}", '{"size": 6}'])
def test_a_schema_coerces(text):
    assert compat.loads(text, schema=ROOM) == json_repair.loads(text, schema=ROOM)


@pytest.mark.parametrize("text", ["Sorry.", "", "{: : :}", '{"size": 6.5}', "[1, 2]"])
@pytest.mark.parametrize("logging", [False, True])
def test_with_a_schema_every_failure_raises(text, logging):
    pytest.raises(ValueError, compat.loads, text, schema=ROOM, logging=logging)


def test_a_wrong_mode_raises():
    pytest.raises(ValueError, compat.loads, "[1]", schema_repair_mode="typo")


def command(module, flags, text):
    """The status, the output, and each file afterwards."""
    Path("in").write_text(text, "utf-8")
    Path("out").write_text("old")
    done = subprocess.run(
        [sys.executable, "-m", module, *flags.split()], input=text.encode(), capture_output=True
    )
    return done.returncode, done.stdout, Path("in").read_text("utf-8"), Path("out").read_text("utf-8")


@pytest.mark.parametrize(
    "flags",
    [
        "",
        "in --ensure_ascii --indent 4 --skip-json-loads",
        "-i in --strict",
        "in -o out --schema schema --schema-repair-mode salvage",
        "--schema-model rooms:Room",
        "--inline",
        "typo",
    ],
)
def test_the_command_is_as_json_repairs(cli, flags):
    Path("schema").write_text('{"type": "object", "properties": {"name": {}, "size": {"type": "integer"}}}')
    Path("rooms.py").write_text("import pydantic\nclass Room(pydantic.BaseModel):\n  name: str\n  size: int")
    text = "{name: 'é', size: '6',}"
    assert command("almostjson.compat", flags, text) == command("json_repair", flags, text)


def test_the_command_replaces_no_file_that_it_gave_up_on(cli):
    assert command("almostjson.compat", "-i in", "Sorry.") == (1, b"", "Sorry.", "old")
