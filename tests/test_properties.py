import json
from contextlib import suppress

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import almostjson
from almostjson import Dialect, RepairError, Stream, iter_items, repair
from almostjson.dialect import NAMES
from almostjson.limits import check_length
from almostjson.options import Options
from almostjson.parser.derivations import derivations
from almostjson.reply import choice
from almostjson.text.edits import unbundled
from tests.streaming.test_items import pieces
from tests.support import cases, damage
from tests.support.promises import check, check_record
from tests.support.strategies import CONTAINERS, NOISE, written


@given(CONTAINERS, st.sampled_from(NAMES), st.sampled_from([None, 2]))
def test_valid_json_is_left_alone(value, dialect, indent):
    text = json.dumps(value, indent=indent, ensure_ascii=False)
    result = repair(text, dialect=dialect)
    assert (result.value, result.text, result.rewrites, result.stage) == (value, text, [], "raw")


@given(written(), st.sampled_from(["{}", "```json\n{}\n```", "Here:\n```\n{}\n```\nDone."]))
def test_any_mix_of_dialects_comes_back_equal(pair, frame):
    value, text = pair
    result = check(frame.format(text))
    assert cases.same(result.value, value)
    assert result.risk == "safe"


@given(CONTAINERS, st.sampled_from(["python", "llm"]))
def test_a_repr_comes_back_equal(value, dialect):
    assert cases.same(check(repr([value] * 5), dialect=dialect).value, [value] * 5)


@given(written() | CONTAINERS.map(lambda value: (value, json.dumps(value, indent=1))), st.data())
def test_a_prefix_is_truncated_or_refused(pair, data):
    text = pair[1]
    result = check(text[: data.draw(st.integers(1, len(text) - 1))])
    assert result is None or (result.truncated and result.risk == "lossy")


def grows_into(view, final):
    if isinstance(final, dict):
        return all(key in final and grows_into(item, final[key]) for key, item in view.items())
    if isinstance(final, list):
        return len(view) <= len(final) and all(map(grows_into, view, final))
    return final.startswith(view) if isinstance(final, str) else cases.same(view, final)


@pytest.mark.parametrize("write", [json.dumps, repr, lambda value: json.dumps(value, indent=2)])
def test_every_prefix_of_a_plain_document_is_read(write):
    value = {"name": "Zoë", "tags": ["a b", "c"], "box": {"open": True, "lid": None, "rows": [[1], [False]]}}
    text = write(value)
    for end in range(text.index(":"), len(text)):
        result = check(text[:end])
        assert result and result.truncated and grows_into(result.value, value), text[:end]
    assert result.value == value


@given(NOISE, st.sampled_from(["llm", "llm", *NAMES]))
def test_any_text_keeps_the_promises(text, dialect):
    result = check(text, dialect=dialect)
    with suppress(RepairError):
        for each in almostjson.repair_all(text, dialect=dialect):
            check_record(each, whole=False)
    assert (almostjson.diagnose(text).divergences[dialect] is None) == (result is not None)


def assert_routes_agree(text):
    result = repair(text)
    fast = choice.first_choice(text, Dialect(), check_length(text, None))
    reference = derivations(text, result.span, Dialect(), check_length(text, None))[0]
    assert reference.edits == unbundled(fast.edits)
    assert reference.reading.value == result.value
    # The shortcuts, against the scan that they spare.
    assert result.stage == "raw" or choice.best_result(text, Options(), check_length(text, None)) == result


@given(written(), st.integers(0, 40))
def test_the_fast_and_reference_routes_agree(pair, cut):
    text = pair[1][: -cut or None]
    assume(check(text))
    assert_routes_agree(text)


@pytest.mark.parametrize("seed", range(3))
def test_the_routes_agree_on_damaged_documents(seed):
    for case in damage.cases(seed, each=1):
        assert_routes_agree(case["input"])


@given(written(), st.integers(1, 9))
def test_a_closed_stream_gives_the_value_that_was_written(pair, size):
    value, text = pair
    stream = Stream()
    for chunk in pieces(text, size):
        stream.feed(chunk)
    assert cases.same(stream.close().value, value)


@given(NOISE, st.integers(1, 9))
def test_a_closed_stream_equals_repair(text, size):
    stream = Stream()
    for chunk in pieces(text, size):
        stream.feed(chunk)
        assert stream.started or stream.value is None
    if expected := check(text):
        assert stream.close() == expected
    else:
        pytest.raises(RepairError, stream.close)


AROUND = [
    "\n",
    "\n\n",
    ", ",
    "So [2]: ",
    "\n1. x\n",
    "```json\n",
    "\n```\n",
    "<think>",
    "</think>",
    "[",
    "]",
    "word " * 35,
]
REPLIES = st.lists(written().map(lambda pair: pair[1]) | NOISE | st.sampled_from(AROUND), max_size=7).map(
    "".join
)


@given(REPLIES, st.integers(1, 9))
def test_a_view_does_not_depend_on_the_chunks(text, size):
    stream, whole = Stream(), Stream()
    for chunk in pieces(text, size):
        stream.feed(chunk)
        assert stream.started or stream.value is None
    whole.feed(text)
    assert (repr(stream.value), stream.is_complete()) == (repr(whole.value), whole.is_complete())


@given(REPLIES, st.integers(1, 9), st.sampled_from([(), None]))
def test_items_and_errors_do_not_depend_on_the_chunks(text, size, path):
    def outcomes(chunks):
        found = []
        try:
            found += iter_items(chunks, path, return_errors=True)
        except RepairError as error:
            found.append(error)
        return [each.to_dict() for each in found]

    assert outcomes(pieces(text, size)) == outcomes([text])


@given(st.lists(CONTAINERS, min_size=1, max_size=6), st.sampled_from([json.dumps, repr]), st.integers(1, 20))
def test_a_streamed_value_only_grows(value, write, size):
    text = write({"all": value})
    stream, previous = Stream(), {}
    for chunk in pieces(text, size):
        stream.feed(chunk)
        if stream.started:
            assert grows_into(previous, stream.value)
            previous = stream.value
    assert cases.same(previous, {"all": value})
