"""What a careful reader keeps: the pairing of brackets, well-formed members, and the shape of siblings."""

import json
import random
from collections import Counter

import pytest

from almostjson import Dialect, RepairError, repair
from tests.support import cases, hard_damage, writers
from tests.support.promises import check

# Each text, and the JSON that was meant.
BRACKETS = [
    ('[{"a": {"p": {"k": 1, "z": 2}, "q": {"k": 3}}]', '[{"a": {"p": {"k": 1, "z": 2}, "q": {"k": 3}}}]'),
    ('[{"a": {"p": {"k": 1}, "n": 2}, {"a": {}}]', '[{"a": {"p": {"k": 1}, "n": 2}}, {"a": {}}]'),
    ('{"a": [[1], [2], "b": 3}', '{"a": [[1], [2]], "b": 3}'),
    ('[["a", "b"], ["c", "d"]]]', '[["a", "b"], ["c", "d"]]'),
    ('{"k": [[1, 2], [3, 4]]]}', '{"k": [[1, 2], [3, 4]]}'),
    ('[["x", 1], "y", 2], ["z", 3]]', '[["x", 1], ["y", 2], ["z", 3]]'),
    ('{"r": [{"a": 1}, "a": 3}, "a": 5}]}', '{"r": [{"a": 1}, {"a": 3}, {"a": 5}]}'),
    ('["a": 1, "b": 2}, "a": 3, "b": 4}]', '[{"a": 1, "b": 2}, {"a": 3, "b": 4}]'),
    ('{"a": [1, 2}]', '{"a": [1, 2]}'),
    ('[{"a": {"b": 1}]}', '[{"a": {"b": 1}}]'),
]
MEMBERS = [
    ('{"a": "x". "b": 1.5. "c": [true]. "d": null}', '{"a": "x", "b": 1.5, "c": [true], "d": null}'),
    ('{"a": "x"), "b": "y (z)"), "c": "w")}', '{"a": "x", "b": "y (z)", "c": "w"}'),
    ('["a"), "b", "c"]', '["a", "b", "c"]'),
    ('{"a: 1, "full name: "Ada", "c: [3]}', '{"a": 1, "full name": "Ada", "c": [3]}'),
    ('{**"a"**: 1, **"b":** 2, "c": **"x"**, **d**: 4}', '{"a": 1, "b": 2, "c": "x", "d": 4}'),
    ('{"t": "one\\n"\n  "two\\n"\n  "three", "n": 1}', '{"t": "one\\ntwo\\nthree", "n": 1}'),
    ('{"js": "f("x: " + x + ", y: " + y);"}', '{"js": "f(\\"x: \\" + x + \\", y: \\" + y);"}'),
    ('{"h": "<a href="x">"hi"</a>", "n": 1}', '{"h": "<a href=\\"x\\">\\"hi\\"</a>", "n": 1}'),
    ("['x '\n\"\", null]", '["x ", "", null]'),
    ("[\n  'x '\n  'y'\n]", '["x ", "y"]'),
]
SIBLINGS = [
    ('[{"n": 1.5}, {"n": 2.5"}]', '[{"n": 1.5}, {"n": 2.5}]'),
    ('[{"zip": "1234"}, {"zip": 5678"}]', '[{"zip": "1234"}, {"zip": "5678"}]'),
    ('[1, 2", 3", 4]', "[1, 2, 3, 4]"),
    ('[1", "2", "3"]', '["1", "2", "3"]'),
]
ENDS_OF_FILES = [
    (r'{"text": "a = 1\nb = 2\n\"}', r'{"text": "a = 1\nb = 2\n"}'),
    (r'{"w": {"text": "f(\"a\");\"}}', r'{"w": {"text": "f(\"a\");"}}'),
    (r'{"text": "hello world\"}', '{"text": "hello world"}'),
    (r'{"text": "5\" wide\n","}', r'{"text": "5\" wide\n"}'),
    (r'{"text": "say \"hi\", "n": 1}', r'{"text": "say \"hi\"", "n": 1}'),
    (r'{"dir": "C:\my files\"}', r'{"dir": "C:\\my files\\"}'),
]


@pytest.mark.parametrize(("text", "meant"), BRACKETS + MEMBERS + SIBLINGS + ENDS_OF_FILES)
def test_the_plain_reading_wins(text, meant):
    result = check(text)
    assert (result.value, result.risk) == (json.loads(meant), "inferred")


@pytest.mark.parametrize("note", ["<-- change this\n", '<== or "x"\n', '<!-- old: "a": 2 -->'])
def test_notes_are_no_data(note):
    result = check(f'{{"a": 8080, {note} "b": 2}}')
    assert (result.value, result.risk) == ({"a": 8080, "b": 2}, "safe")


@pytest.mark.parametrize(
    "text",
    ['{"a": "x"! "b": "y"}', '{"a": "x"? "b": "y", "c": 1}', '{**rest, "a": 1}', '{"a": 2 ** 3}', "[1<-2]"],
)
def test_no_reading_is_invented(text):
    with pytest.raises(RepairError):
        repair(text)


def test_records_with_no_outer_bracket_are_a_list_at_any_size():
    record = {f"key {number}": "value" for number in range(200)}
    assert repair(f"{json.dumps(record)},\n{json.dumps(record)}").value == [record, record]


PADDED = {
    "plain": ["one PAD two", "Some PAD here.", "it's PAD, then more"],
    "awkward": ['say "hi" PAD now', "line PAD\nnext PAD\n", "f(x) PAD [y]", "C:\\dir PAD"],
}


def read_with_padding(text, words):
    padding = " ".join(["warm"] * words)
    value, _ = cases.ours(text.replace("PAD", padding))
    return None if value is cases.NO_VALUE else json.dumps(value).replace(padding, "PAD")


@pytest.mark.parametrize("kind", [*hard_damage.KINDS, *writers.STYLES, *writers.SLIPS])
def test_the_length_of_a_string_does_not_change_the_reading_around_it(kind):
    rng = random.Random(kind)
    for _ in range(6):
        if kind in hard_damage.KINDS:
            text = hard_damage.case(rng, PADDED, kind)["input"]
        else:
            text = writers.written(rng, hard_damage.value(rng, PADDED), kind)
        assert read_with_padding(text, 1) == read_with_padding(text, 40) == read_with_padding(text, 300), text


def test_writers_habits_are_mostly_read_rightly():
    verdicts = Counter(cases.verdict(row, *cases.ours(row["input"])) for row in writers.cases(1, each=8))
    assert verdicts[cases.RIGHT] >= 0.93 * verdicts.total()


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("[(1, 2)]", {"dialect": "json5"}, "found a tuple: '('"),
        ('["a "b" c"]', {"max_risk": "safe"}, "found a quote inside the string"),
        ("[NaN]", {"max_risk": "inferred"}, "JSON has no NaN or infinity"),
    ],
)
def test_a_refusal_says_what_was_found(text, options, message):
    with pytest.raises(RepairError) as refusal:
        repair(text, **options)
    assert refusal.value.msg == message


@pytest.mark.parametrize(
    ("feature", "text"),
    [("surrounding-text", 'Here: {"a": 1}'), ("records", "User(name='Ada')"), ("sets", '{"a": {1, 2}}')],
)
def test_a_refusal_names_the_feature_that_is_switched_off(feature, text):
    with pytest.raises(RepairError) as refusal:
        repair(text, dialect=Dialect("llm").without(feature, "undefined"))
    assert refusal.value.hint == f"the feature {feature} is switched off"


@pytest.mark.parametrize("lost", ["}", "}]"])
def test_closers_that_are_lost_far_back_are_placed_by_the_layout(lost):
    value = {"steps": [{"tags": [{"n": 1}], **{f"k{n}": [n, {"m": n}] for n in range(30)}}], "done": True}
    whole = json.dumps(value, indent=2)
    closers = "\n        }" + "\n      ]" * (lost == "}]")
    assert check(whole.replace(closers, "", 1)).value == value
