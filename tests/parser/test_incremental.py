import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from almostjson import Dialect, repair
from almostjson.parser.checkpoint import ResumingParser
from almostjson.parser.incremental import Status, ValueReader
from tests.support.workloads import WORKLOADS, records

CODE = "def f(x):\n    return {\"a\": [x, 'é😀\\d']}  # <b>\t}\n" * 40


def read(text, size, dialect="llm"):
    """The reader, the pieces that stand, and how often earlier ones were overturned."""
    reader, pieces, times = ValueReader(Dialect(dialect)), "", 0
    for at in range(0, len(text), size):
        reader.feed(text[at : at + size])
        is_overturned, piece = reader.take()
        pieces, times = ("" if is_overturned else pieces) + piece, times + is_overturned
    return reader, pieces, times


@pytest.mark.parametrize("size", [1, 4, 10_000])
@pytest.mark.parametrize(
    "text",
    [
        json.dumps({"code": CODE, "n": [1, 2.5]}),
        repr({"code": CODE, "n": (1, None)}),
        f'{{code:<|"|>{CODE}<|"|>,n:[1,2]}}',
        f"{{'code': r'''{CODE}'''}}",
        '{"a": "say "hi" now", "b": [1, 2,], // c\n d: True}',
        "[0x1F, 1_000, r'a', +.5]",
        "OrderedDict([('a', 1), ('b', 2)])",
        '{{"a": {{"b": 1}}}}',
    ],
    ids=lambda text: text[:14],
)
def test_the_pieces_join_to_the_value(text, size):
    reader, pieces, overturned = read(text + " and so on", size)
    assert (reader.status, reader.pos, reader.path, overturned) == (Status.ENDED, len(text), None, 0)
    assert json.loads(pieces) == reader.value == repair(text).value


@pytest.mark.parametrize("start", ['{"a": ["', "{'a': ['", '{a:[<|"|>', "{'a': ['''", "{a: [u'"])
def test_a_string_in_any_quotes_is_given_as_it_arrives(start):
    reader, pieces, _ = read(start + "some words", 1)
    assert (reader.status, reader.path, reader.value) == (Status.INSIDE, ("a", 0), {"a": ["some words"]})
    assert pieces.endswith('["some words')


def test_strings_side_by_side_become_one():
    assert read("['long '\n \"it's \"\n 'text',\n 'b']", 1)[0].value == ["long it's text", "b"]


def test_later_text_may_overturn_the_pieces():
    reader, pieces, overturned = read(r'{"a": "\frac{1}{2}"}', 1)
    assert overturned == 1 and json.loads(pieces) == reader.value == {"a": r"\frac{1}{2}"}


@pytest.mark.parametrize(("text", "dialect"), [("[1, 2 * 3, 4]", "llm"), ("[1, 'a', 4]", "json")])
def test_the_value_stays_where_there_is_no_reading(text, dialect):
    reader, _, _ = read(text, 1, dialect)
    assert reader.status is Status.STUCK and reader.value[0] == 1 and 4 not in reader.value


@pytest.mark.parametrize("name", sorted(set(WORKLOADS) - {"cut off"}))
def test_committed_text_is_not_parsed_again(name, monkeypatch):
    text, value = WORKLOADS[name](records(1, 6000))
    text, lengths, parse = text[slice(*repair(text).span)], [], ResumingParser.parse

    def measured(*arguments):
        progress = parse(*arguments)
        lengths.append(progress.stop - progress.since.pos)
        return progress

    monkeypatch.setattr(ResumingParser, "parse", measured)
    assert read(text, 16)[0].value == value
    assert sum(length > 1500 for length in lengths) <= 2


PIECES = [
    *"\"\"''\\{}[](),,::\n 1a",
    '"k": ',
    "'v'",
    "k:",
    '<|"|>',
    "None",
    "true",
    "// c",
    "\\n",
    "\\ud83d",
    "“",
    "”",
]


@given(st.sampled_from("{["), st.lists(st.sampled_from(PIECES), max_size=25), st.integers(2, 9))
def test_nothing_depends_on_the_chunks(opener, pieces, size):
    text = opener + "".join(pieces)
    states = [
        (reader.status, reader.pos, reader.path, reader.value, reader.json.text.since(0))
        for reader, _, _ in (read(text, each) for each in (1, size, len(text)))
    ]
    assert states[0] == states[1] == states[2]
