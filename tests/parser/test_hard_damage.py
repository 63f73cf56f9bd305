"""Unescaped strings, stray marks, the document's own evidence, repeated faults, and alternatives."""

import json

import pytest

from almostjson import Limits, RepairError, repair
from tests.support.hard_damage import RAW, left_raw
from tests.support.promises import check

SOURCES = [
    '"""Doc."""\n\n# note\nimport os\n__all__ = ["a", "b"]\n',
    'x = ", ".join(a)\n' * 40,
    'config = {\n    "host": "a",\n    "path": "b",\n}\nprint(config["host"])\n',
    'class A:\n    """Doc.\n    """\n\n    name: str\n    """Its name."""\n',
    'let a = ok ? "" : "no";\nif (c === \'"\') { log("}") }\n',
    'MARKS = "#;"\ncolor = "#fff"  # white\nif __name__=="__main__":\n    run()\n',
    'rows = [{"k": "v"}, {"k": "w"}]\nopen_brace = "{"\n',
    'def f(d):\n    """Doc."""\n    return json.dumps(d, separators=(",", ":"), indent=None)\n',
    'print("\\n".join(lines), "\\d")\n',
]


@pytest.mark.parametrize("kind", ["raw quotes", "nothing escaped"])
@pytest.mark.parametrize("source", SOURCES)
def test_an_unescaped_file_keeps_every_character_and_its_neighbours(source, kind):
    value = {"path": "a.py", "old": source, "new": source + "done = 1\n", "mode": "w"}
    result = check(left_raw(json.dumps(value), RAW[kind]))
    assert (result.value, result.risk) == (value, "inferred")


def test_an_unescaped_file_that_is_cut_off_is_lossy():
    result = check('{"path": "a.py", "content": "d = {"a": "b", "c": "d"}\nprint("x')
    assert (result.value["content"], result.truncated) == ('d = {"a": "b", "c": "d"}\nprint("x', True)


INFERRED = [
    # One quote too many stays text, and none is invented.
    ('{"t": "say "hi now", "n": 1}', {"t": 'say "hi now', "n": 1}),
    ('["say "hi\\" now", "b"]', ['say "hi" now', "b"]),
    ('{"t": "Order "#12 is late",\n "n": 1}', {"t": 'Order "#12 is late', "n": 1}),
    ('{"a"b": 1}', {'a"b': 1}),
    ('{"t": "a comma (",") ' + "so " * 70 + '", "n": 1}', {"t": 'a comma (",") ' + "so " * 70, "n": 1}),
    ('{"t": "say "hi".\\",\n"n": 1}', {"t": 'say "hi".\\', "n": 1}),
    ('["a.split(",") or f("x")", "b"]', ['a.split(",") or f("x")', "b"]),
    # Stray marks.
    ('{"at": "10:30"", "b": {"x", "c": 1}', {"at": "10:30", "b": "x", "c": 1}),
    ('["a",} "b", "c"]', ["a", "b", "c"]),
    ('{"a":: 1, :"b",: null"}', {"a": 1, "b": None}),
    ('{"a": "x"", "b":" "y"}', {"a": "x", "b": "y"}),
    ('{]"a": "x"[, "b": [1]}', {"a": "x", "b": [1]}),
    ('{\n  "answer": "{}".\n}', {"answer": "{}"}),
    # What looks like a comment is a string that lacks its opening quote.
    ('[\n  "a",\n  #ff8800",\n  "b"\n]', ["a", "#ff8800", "b"]),
    ('[\n  "a",\n  # Title\\n\\nText",\n  "b"\n]', ["a", "# Title\n\nText", "b"]),
    # Backslashes that are text.
    (r"""["LIKE '%\_a' ESCAPE '\'"]""", [r"LIKE '%\_a' ESCAPE '\'"]),
    (r'["type `\n` or "enter" here"]', [r'type `\n` or "enter" here']),
    (r'["puts "done\n" twice"]', [r'puts "done\n" twice']),
    (r'["s/\(a\)\t/b/"]', [r"s/\(a\)\t/b/"]),
    ('{"why": "So it is 6.\n\nanswer": "6"\n}', {"why": "So it is 6.", "answer": "6"}),
    # Tokens that touch.
    ('{"a"null,"b":["x""y"]}', {"a": None, "b": ["x", "y"]}),
    # Brackets.
    ('[{"sku": "A1" {"sku": "B2"}]', [{"sku": "A1"}, {"sku": "B2"}]),
    ('{"grid": [[1, 2], 3, 4], [5, 6]]}', {"grid": [[1, 2], [3, 4], [5, 6]]}),
    ('{"xs": [1, 2), "n": 1}', {"xs": [1, 2], "n": 1}),
    ('[{"a": "x}, {"a": "y"}]', [{"a": "x"}, {"a": "y"}]),
    ('{"n": 1)', {"n": 1}),
    ('{"a": [{"i": 1}], {"i": 2}], "b": 3}', {"a": [{"i": 1}, {"i": 2}], "b": 3}),
    # A sibling record shows where the closer was.
    (
        '[{"m": {"a": 1}, "n": 2}, {"m": {"a": 3, "n": 4}, {"m": {"a": 5}, "n": 6}]',
        [{"m": {"a": 1}, "n": 2}, {"m": {"a": 3}, "n": 4}, {"m": {"a": 5}, "n": 6}],
    ),
    # So does indentation, however far from the end.
    ('```json\n{\n  "a": {\n    "x": 1,\n  "b": 2\n}\n```', {"a": {"x": 1}, "b": 2}),
    ('{\n  "a": {\n    "x": 1,\n  "b": "' + "long " * 99 + '"\n}', {"a": {"x": 1}, "b": "long " * 99}),
    # A closing fence or tag shows that the text was not cut off.
    (
        '<tool_call>{"name": "wx", "arguments": {"c": "Oslo"}</tool_call>',
        {"name": "wx", "arguments": {"c": "Oslo"}},
    ),
    ('```json\n{"city": "Seoul}\n```\nHope that helps!', {"city": "Seoul"}),
    ('```json\n{"a": "x\n```\nDone.', {"a": "x"}),
]


@pytest.mark.parametrize(("text", "value"), INFERRED)
def test_inferred(text, value):
    result = check(text)
    assert (result.value, result.risk, result.truncated) == (value, "inferred", False)


def test_a_tag_that_nothing_opened_is_text_of_a_cut_string():
    result = check('{"html": "<p>a</p>')
    assert (result.value, result.truncated) == ({"html": "<p>a</p>"}, True)


@pytest.mark.parametrize("code", ["[1:]", "[:, 0]", "[1:, 0]"])
def test_a_slice_has_no_stray_mark(code):
    with pytest.raises(RepairError):
        repair(code)


@pytest.mark.parametrize(
    ("record", "value"),
    [
        ('{"id": 1, "tags": ["a", "b", "say": "x"}', {"id": 1, "tags": ["a", "b"], "say": "x"}),
        ('{"id" 1, "name": "x"}', {"id": 1, "name": "x"}),
        ('{"name": "x y, "ok": true}', {"name": "x y", "ok": True}),
        ('{"t": [1, 2}, "z": null}', {"t": [1, 2], "z": None}),
    ],
)
def test_a_fault_that_was_settled_is_cheap_the_next_time(record, value):
    text = f"[{', '.join([record] * 1000)}]"
    assert repair(text, limits=Limits(max_steps=40_000)).value == [value] * 1000


def test_alternatives_come_best_first_and_only_of_an_inferred_result():
    assert repair('["a, "b", "c"]').alternatives[0] == ['a, "b', "c"]
    assert repair('{"t": "The "Tides", "n": 1}').alternatives == [{"t": 'The "Tides"', "n": 1}]
    assert repair('{"a": 1,}').alternatives == []


def test_a_schema_passes_over_a_best_reading_that_misses_it():
    schema = {"type": "array", "minItems": 2, "maxItems": 2}
    assert repair('["a, "b", "c"]').value == ["a", "b", "c"]
    assert repair('["a, "b", "c"]', schema=schema).value == ['a, "b', "c"]


def test_a_string_with_very_many_escapes_is_left_as_it_is():
    result = repair('{"a": "' + "\\n" * 60_000 + '",}')
    assert (result.value, [rewrite.rule for rewrite in result.rewrites]) == (
        {"a": "\n" * 60_000},
        ["trailing-comma"],
    )


@pytest.mark.parametrize(
    "tail", [' ore",\n' * 400, '"Name  "House 3": {\n    ' * 150], ids=["quote", "brace"]
)
def test_a_string_that_keeps_ending_too_soon_is_searched_in_linear_steps(tail):
    result = repair('{\n  "id": 7,\n  "name": "score",\n' + tail, limits=Limits(max_steps=200_000))
    assert (result.value["id"], result.risk) == (7, "lossy")
