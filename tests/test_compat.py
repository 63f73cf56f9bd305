import io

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
    assert compat.loads("none at all", logging=True) == ("", [])


def test_strict_and_schema_raise():
    assert compat.loads("[1,]", strict=True) == [1]
    pytest.raises(ValueError, compat.loads, '{"a" 1}', strict=True)
    pytest.raises(ValueError, compat.loads, "[1]", schema={"type": "object"})


def test_from_file(tmp_path):
    (tmp_path / "a.json").write_text("{'é': 1}", encoding="utf-16")
    assert compat.from_file(tmp_path / "a.json") == {"é": 1}
