import json

import pytest

from almostjson import LimitError, Limits, SchemaError, Stream, repair
from workloads import WORKLOADS, records


def views(text, size=1, **options):
    stream, seen = Stream(**options), []
    for at in range(0, len(text), size):
        stream.feed(text[at : at + size])
        if stream.started and stream.value not in seen[-1:]:
            seen.append(stream.value)
    return seen


def test_half_a_number_escape_or_pair_is_held_back():
    assert views('{"n": -1250.5, "s": "a\\n\\ud83d\\ude00", "t": true}') == [
        {},
        {"n": -1250.5},
        *({"n": -1250.5, "s": so_far} for so_far in ("", "a", "a\n", "a\n😀")),
        {"n": -1250.5, "s": "a\n😀", "t": True},
    ]


@pytest.mark.parametrize("size", [1, 7])
def test_through_reasoning_prose_and_fences(size):
    text = '<think>Maybe {"n": 0}?</think>As [1] says, {x}:\n```json\n{"n": [1, 2]}\n```\nDone {"n": 9}.'
    seen = views(text, size)
    assert seen[-1] == {"n": [1, 2]}
    assert all(view in ({}, {"n": []}, {"n": [1]}, {"n": [1, 2]}) for view in seen)


def test_a_comment_is_never_shown():
    assert views("[1, 2, // 7 or 8\n /* 9, 10 */ 3]") == [[], [1], [1, 2], [1, 2, 3]]


def test_a_fenced_answer_takes_over_from_a_sample():
    assert views('Like {"n": 0}. So:\n```json\n{"n": 7}\n```')[-1] == {"n": 7}


@pytest.mark.parametrize("workload", WORKLOADS.values())
def test_the_last_view_of_a_long_document_is_its_value(workload):
    text, value = workload(records(1, 3000))
    assert views(text, 16)[-1] == value


@pytest.mark.parametrize("unit", ["word ", '\n"é😀\\', "{[", "\\"])
def test_a_long_string_grows_while_the_buffer_stays_short(unit):
    text = json.dumps({"a": [{"s": unit * 500}]})
    stream, previous = Stream(), ""
    for at in range(0, len(text), 16):
        stream.feed(text[at : at + 16])
        current = stream.value["a"][0]["s"]
        assert current.startswith(previous) and len(stream._view._follower._buffer) < 600
        previous = current
    assert previous == unit * 500


def test_is_complete():
    stream = Stream()
    assert not stream.started and not stream.is_complete(())
    stream.feed('{"a": "x", "b": [{"c": 1}, 2')
    assert [stream.is_complete(path) for path in [("a",), ("b", 0), ("b", 1), ("b",), (), ("z",)]] == [
        True
    ] * 2 + [False] * 4
    stream.feed("]}")
    assert stream.is_complete(("b", 1)) and stream.is_complete(())


def test_a_view_is_not_changed_by_later_chunks():
    stream = Stream()
    stream.feed("[" + '"padding", ' * 40)
    first = stream.value
    stream.feed('"more", ' * 40)
    assert (len(first), len(stream.value)) == (40, 80)


def test_bytes_may_be_split_inside_a_character():
    data = '{"a": "한글"}'.encode()
    assert views(data)[-1] == repair(data).value


def test_options_apply():
    assert views("[1, 2, ", dialect="json")[-1] == [1, 2]
    stream = Stream(schema={"type": "object"})
    stream.feed("[1]")
    pytest.raises(SchemaError, stream.close)
    pytest.raises(ValueError, stream.feed, "more")
    pytest.raises(LimitError, Stream(limits=Limits(max_length=2)).feed, "[1]")
