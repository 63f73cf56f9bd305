"""Small behaviours that no broad test would miss if they were lost."""

import json

import pytest

from almostjson import Dialect, LimitError, Limits, RepairError, Stream, repair


@pytest.mark.parametrize(
    "text, strict",
    [
        ("[1, nu", "[1, null]"),
        ("[1, tr", "[1, true]"),
        ("[1, Fal", "[1, false]"),
        ("{False: 1, True: 2, None: 3}", '{"false": 1, "true": 2, "null": 3}'),
        (r'{""a"": ""say \""hi\"" now""}', r'{"a": "say \"hi\" now"}'),
        ('["a": 1, "b": 2]', '{"a": 1, "b": 2}'),
        ('{"k": ["a": 1, "b": 2], "n": 3}', '{"k": {"a": 1, "b": 2}, "n": 3}'),
        # A key that the record has already begins the next one.
        ('[{"a": 1, "b": 2}, "a": 3, "b": 4}]', '[{"a": 1, "b": 2}, {"a": 3, "b": 4}]'),
    ],
)
def test_a_reading(text, strict):
    assert json.dumps(repair(text).value) == strict


def test_what_a_cut_fell_in_is_not_complete_after_close():
    stream = Stream()
    stream.feed('{"done": [1], "rows": [{"a": "x"}, {"a": "y')
    assert stream.close().truncated
    assert [stream.is_complete(path) for path in (("done",), ("rows", 0))] == [True, True]
    assert not any(stream.is_complete(path) for path in ((), ("rows",), ("rows", 1), ("rows", 1, "a")))


def test_the_budget_of_steps_grows_with_a_long_text():
    def needs(text):
        steps = 8
        while True:
            try:
                repair(text, limits=Limits(max_steps=steps))
                return steps
            except LimitError:
                steps *= 2

    damaged = "[" + '"a "b" c",' * 300 + "0]"
    assert needs(" " * 4_000_000 + damaged) <= needs(damaged) // 2


@pytest.mark.parametrize("feature", ["missing-quotes", "inner-quotes"])
def test_a_tie_with_a_forbidden_reading_is_refused(feature):
    text = "['x, y, 'a', 'k']"
    assert pytest.raises(RepairError, repair, text).value.code == "ambiguous"
    narrower = Dialect().without(feature)
    assert pytest.raises(RepairError, repair, text, dialect=narrower).value.code == "not-allowed"
