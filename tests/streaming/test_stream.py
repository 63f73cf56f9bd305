import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from almostjson import Dialect, LimitError, Limits, RepairError, SchemaError, Stream, repair
from tests.support.workloads import WORKLOADS, records

PROSE = "As [2] shows, it's (mostly) so. " * 40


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
def test_a_long_string_only_grows(unit):
    text = json.dumps({"a": [{"s": unit * 500}]})
    stream, previous = Stream(), ""
    for at in range(0, len(text), 16):
        stream.feed(text[at : at + 16])
        current = stream.value["a"][0]["s"]
        assert current.startswith(previous)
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


MARKERS = ["```", "```json", "</think>", "<think>", "//", "true", '{"a": 1}', "word " * 30]
PIECES = st.sampled_from([*"\"\\}]{[,: \naé😀'", *MARKERS])
STRINGS = st.lists(PIECES, max_size=5).map("".join)
SCALARS = STRINGS | st.sampled_from([0, -12.5e30, 250, True, False, None])
TREES = st.recursive(
    SCALARS,
    lambda inner: (
        st.lists(inner, max_size=4)
        | st.lists(st.tuples(st.sampled_from(["a", "b", "]", '"}']), inner), max_size=4).map(tuple)
    ),
    max_leaves=12,
)
NOTHING = object()


def steps(tree, gap, ascii_only):
    """For each character of the tree's JSON: it, the value so far, and the path that is open or None."""
    if isinstance(tree, str):
        yield '"', "", ()
        for at, character in enumerate(tree):
            *half, last = json.dumps(character, ensure_ascii=ascii_only)[1:-1]
            yield from ((each, tree[:at], ()) for each in half)
            yield last, tree[: at + 1], ()
        yield '"', tree, None
    elif isinstance(tree, (list, tuple)):
        yield from container_steps(tree, gap, ascii_only)
    else:
        *half, last = json.dumps(tree)
        yield from ((each, NOTHING, None) for each in half)
        yield last, tree if last.isalpha() else NOTHING, None
        yield " ", tree, None


def container_steps(tree, gap, ascii_only):
    """A tuple holds an object's members, whose keys may repeat."""
    is_list = isinstance(tree, list)
    done = [] if is_list else {}
    yield "[" if is_list else "{", done, ()
    for at, (key, inner) in enumerate(enumerate(tree) if is_list else tree):
        lead = "," * (at > 0) + gap + ("" if is_list else f"{json.dumps(key)}:{gap}")
        yield from ((each, done, ()) for each in lead)
        before = done
        for character, value, path in steps(inner, gap, ascii_only):
            if value is not NOTHING:
                done = [*before, value] if is_list else {**before, key: value}
            yield character, done, () if path is None else (key, *path)
    yield "]" if is_list else "}", done, None


@given(TREES, st.sampled_from(["", " ", "\r\n  "]), st.booleans(), st.sampled_from([1, 1, 5, 300]))
def test_the_view_of_a_prefix_of_valid_json_is_that_reading(tree, gap, ascii_only, size):
    stream = Stream()
    for at, (character, value, path) in enumerate(steps(tree, gap, ascii_only)):
        stream.feed(character)
        if at % size == 0:
            assert stream.started == (value is not NOTHING)
            assert json.dumps(stream.value) == json.dumps(None if value is NOTHING else value)
            assert stream.is_complete() == (stream.started and path is None)
            assert not path or not stream.is_complete(path)
    assert json.dumps(stream.value) == json.dumps(value) == json.dumps(stream.close().value)


@pytest.mark.parametrize(
    ("chunks", "value"),
    [
        (['{"a":"","b":"x","a":"y', "z"], {"a": "yz", "b": "x"}),
        (['{"a":1,"b":2,"a":"x', "y"], {"a": "xy", "b": 2}),
        (['{"a":"\\"}'], {"a": '"}'}),
        (['{"t": 1, "]'], {"t": 1}),
        (["{'t': 1, 'u': 'x", "}"], {"t": 1, "u": "x}"}),
        (["[1, None,"], [1, None]),
        (["[1, Non"], [1]),
        (["[1, 0x1F"], [1]),
        (["[r'C:\\ne", "w"], ["C:\\new"]),
        (["```json\n{'a': [1, 2, "], {"a": [1, 2]}),
    ],
)
def test_what_has_not_ended_is_not_complete(chunks, value):
    stream = Stream()
    for chunk in chunks:
        stream.feed(chunk)
        assert not stream.is_complete()
    assert stream.value == value


@pytest.mark.parametrize(
    "before",
    [
        PROSE,
        f"[1] {PROSE}",
        f'"Sure", {PROSE}',
        "[[ ## why ## ]]\nSo.[[ ## n ## ]]",
        f'[THINK]{{"n": 0}} {PROSE}[/THINK]',
        "\ufeff",
    ],
)
def test_a_false_start_gives_way(before):
    assert views(before + '\n{"n": [1]}', 8)[-1] == {"n": [1]}


def test_a_marker_s_bracket_is_taken_back():
    stream = Stream()
    for character in "[THINK] Hm.":
        stream.feed(character)
        started = stream.started
    assert not started and stream.value is None


@pytest.mark.parametrize("text", ["(" + "1, " * 200 + "2)", '["' + 'a "b" c\n\\d ' * 80 + '"]'], ids="ab")
def test_committed_text_keeps_its_meaning(text):
    assert views(text, 11)[-1] == repair(text).value


def test_a_user_s_own_brackets_are_followed():
    php = Dialect().extend(Path(__file__).parents[2] / "grammars" / "examples" / "php.lark")
    seen = views("$c = array('a' => [1, 2], 'b' => array('c' => 'xy'));", dialect=php)
    assert seen[-1] == {"a": [1, 2], "b": {"c": "xy"}}
    assert {"a": [1]} in seen and [1, 2] not in seen


@pytest.mark.parametrize(
    ("text", "value", "risk", "unfinished"),
    [
        ("Sure: {'a': [1, None,]} ok", {"a": [1, None]}, "safe", None),
        ('["a "big" cup"]', ['a "big" cup'], "inferred", None),
        (
            '{"a": [1], "b": [{"c": "x"}, {"c": "y',
            {"a": [1], "b": [{"c": "x"}, {"c": "y"}]},
            "lossy",
            ("b", 1, "c"),
        ),
        ('{"a": [1], "b": [2, 3', {"a": [1], "b": [2, 3]}, "lossy", ("b", 1)),
        ('{"a": [1], "b": [nu', {"a": [1], "b": [None]}, "lossy", ("b", 0)),
    ],
)
def test_close_gives_known_values(text, value, risk, unfinished):
    stream = Stream()
    for character in text:
        stream.feed(character)
        assert stream.started or stream.value is None
    result = stream.close()
    assert (result.value, result.risk, stream.value) == (value, risk, value)
    if unfinished:
        assert stream.is_complete("a") and not any(stream.is_complete(unfinished[:at]) for at in range(4))
    else:
        assert stream.is_complete()


def test_prefer_and_coerce():
    stream = Stream(prefer="last", coerce=True, schema={"properties": {"n": {"type": "integer"}}})
    for character in '{"n": "1"}\nOops, fix: {"n": "2"}\n':
        stream.feed(character)
        shown = stream.value
    assert (shown, stream.close().value) == ({"n": "2"}, {"n": 2})
    pytest.raises(ValueError, Stream, prefer="best")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32-be"])
def test_bytes_count_as_characters(encoding):
    text = '["한글😀"]'
    assert views(text.encode(encoding), limits=Limits(max_length=len(text))) == views(text)
    error = pytest.raises(LimitError, views, text.encode(encoding), limits=Limits(max_length=6)).value
    assert (error.limit, error.pos) == ("max_length", 6)


@pytest.mark.parametrize("data", [b'["a\xff"]', b'["a\xc3'])
def test_a_bad_byte_is_refused_on_close(data):
    stream = Stream()
    stream.feed(data)
    assert stream.value == ["a"]
    error = pytest.raises(RepairError, stream.close).value
    assert (error.code, error.pos) == ("encoding", 3)


def test_escapes_in_single_quotes_are_weighed_by_the_end_of_the_value():
    stream = Stream()
    stream.feed(r"[None, 'a\nb', '2 \times 3']")
    assert stream.value == [None, "a\nb", r"2 \times 3"]
