import json

import pytest

from almostjson import diagnose


def test_each_dialect_s_first_error():
    diagnosis = diagnose("[1, // c\n 'a', None]")
    assert diagnosis.dialect == "llm"
    assert {name: error and error.pos for name, error in diagnosis.divergences.items()} == {
        "json": 4, "jsonc": 10, "json5": 15, "python": 4, "llm": None, "salvage": None,
    }  # fmt: skip
    assert diagnosis.result.value == [1, "a", None]


def test_later_problems_are_listed_too():
    diagnosis = diagnose('{\n"a": pending,\n"b": 1,\n= ) (,\n"c": [1, ...],\n"d": 3 * 4\n}')
    assert (diagnosis.dialect, diagnosis.result) == (None, None)
    assert [problem.lineno for problem in diagnosis.problems] == [2, 4, 5, 6]


@pytest.mark.parametrize("text", ["", "prose", b"\xff\x00\xfe\xfd\xfc", "[" * 600])
def test_it_never_raises(text):
    diagnosis = diagnose(text)
    assert diagnosis.dialect is None and len(diagnosis.problems) == 1
    assert json.dumps(diagnosis.to_dict())


@pytest.mark.parametrize(
    ("text", "code", "source"),
    [
        (r'{"a": "{\"b\": 1}"}', "double-encoded", r'"{\"b\": 1}"'),
        ('{"a": 1, "a": 2}', "duplicate-key", '"a"'),
        ("{'a': 9007199254740993}", "big-integer", "9007199254740993"),
        (r'{"a": "1\n2 \times 3"}', "latex-escape", r"\times"),
    ],
)
def test_what_is_valid_but_suspect(text, code, source):
    (note,) = diagnose(text).notes
    assert (note.code, text[note.start : note.end], note.path) == (code, source, ("a",))


def test_ordinary_json_has_no_notes():
    assert diagnose(r'{"a": "one\ntwo\tthree \\frac [1]", "n": 9007199254740992}').notes == []
