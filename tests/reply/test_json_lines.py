import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from almostjson import Dialect, repair_all
from almostjson.reply.json_lines import RecordSplitter, lines_of

LLM = Dialect()


def records(text):
    """The number of each line's record."""
    return [line.part_of or line.number for line in lines_of([text], LLM)]


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ('{"a":"x\n[1,]\ny"}\n[2]', [1, 1, 1, 4]),
        ('{"a": "f() {}\n{"k": 1,}\n[2]"}\n[3]', [1, 1, 1, 4]),
        ("{'a': '''x\n\n[1,]'''}\n[2]", [1, 1, 1, 4]),
        ('"x\n[1,]\ny"\n[2]', [1, 1, 1, 4]),
        ("｛“a”：［\n［1］\n］｝\n[2]", [1, 1, 1, 4]),
        ("{'a': '['}\n{b: it's}\n]", [1, 2, 3]),
        ('{"a": "27" screen"}\n[1]\n{"b": "5" nail"}', [1, 2, 3]),
        ('{"a": 1\n{"b": 2}\n{"c": 3}}', [1, 2, 3]),
        ('{\n "a": 1,\n "b": "cu\n{\n "a": 2\n}', [1, 1, 1, 4, 4, 4]),
        ('{"a":\n{\n "a": 2\n}', [1, 2, 2, 2]),
        ('{"a":"x\n' + "[1,]\n" * 80 + 'y"}', [1] * 82),
        ("```json\n[1]\n```", [1, 2, 3]),
        ("[1,\r2]\r[3]\r\r\n[4]", [1, 2, 3]),
    ],
)
def test_where_records_end(text, numbers):
    assert records(text) == numbers


PIECES = [*"{}[],:\"'\\ a\r\n\n", '{"a": 1}\n', '"a": "', "\r\n"]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=6).map("".join)))
def test_chunks_change_nothing_and_nothing_is_lost(chunks):
    text = "".join(chunks)
    lines = list(lines_of(chunks, LLM))
    assert lines == list(lines_of([text], LLM)) == list(lines_of(text, LLM))
    assert "".join(line.text for line in lines) == text
    assert all(text.startswith(line.text, line.start) for line in lines)


@pytest.mark.parametrize(
    ("first", "line", "part_of"),
    [
        ('{"a": "cu\n', '{"b": 1}\n', None),
        ("[\n", '{"b": 1},\n', 1),
        ("{\n", '  "b": 1\n', 1),
        ("[\n", "x\n", None),
    ],
)
def test_only_so_many_lines_are_held(first, line, part_of):
    given = RecordSplitter(LLM).feed(first + line * 15_000)
    assert len(given) > 5000 and {each.part_of for each in given} == {part_of}


def test_a_cut_record_over_several_lines_yields_none_of_its_parts():
    text = '{"n": 0}\n' + json.dumps({"n": 1, "in": [{"k": 1}, {"k": 2}]}, indent=1)[:-12] + '\n{"n": 2}'
    assert [(result.value["n"], result.risk) for result in repair_all(text)] == [
        (0, "safe"),
        (1, "lossy"),
        (2, "safe"),
    ]
