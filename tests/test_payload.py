"""Which value a reply's answer is."""

import pytest

from almostjson import Limits, RepairError, extract, repair, repair_all
from promises import check, check_record

ANSWER = '{"n": 1}'


@pytest.mark.parametrize(
    "frame",
    [
        "```json\n%s\n```",
        "```JSON\r\n%s\r\n```\r\n",
        "    ```js\n    %s\n    ```",
        "~~~\n%s\n~~~",
        "Here:\n```json\n%s",
        "물론이죠! %s 도움이 되길.",
        "\ufeff%s",
        "// settings\n%s // end",
        '// {"old": 0}\n%s',
        '<think>Perhaps {"n": 0}?</think>\n%s',
        'Perhaps {"n": 0, "s": "x </think> %s',
        "<tool_call>\n%s\n</tool_call>",
        "[RESULT]\n%s\n[/RESULT]",
        "As [1] says, use {name} and x[0]: %s",
        'Use {"n": <number>}, like so:\n%s',
        'function f() {\n  log("hi");\n}\n%s\nconst z = [9];',
        "So \\( x \\in [0, 1] \\) and \\frac{1}{2}.\n%s",
    ],
)
def test_the_answer_is_found(frame):
    text = frame % ANSWER
    result = check(text)
    assert (result.value, result.stage, result.risk) == ({"n": 1}, "extracted", "safe")
    assert text[slice(*result.span)] == extract(text) == ANSWER


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ('{"n": 1}\n{"n": 2}', "other-value"),
        ('{"n": 1}[2, 3]', "other-value"),
        ('{"n": 1} and {"n": broken}', "other-value"),
        ('{"n": 1}\n"m": 2', "stray-members"),
        ('```json\n{"n": "one\n```json\n{"n": 1}\n```', "stray-members"),
    ],
)
def test_data_left_out_is_lossy(text, rule):
    result = check(text)
    assert (result.value, result.risk) == ({"n": 1}, "lossy")
    assert rule in [rewrite.rule for rewrite in result.rewrites]


@pytest.mark.parametrize(
    "text",
    [
        "The answer is 42.",
        "\\boxed{10}",
        "See [1] for details.",
        "'tis the season",
        '"Hello" and "goodbye"',
        '<think>I might say {"n": 1}.</think>',
        '<think>I might say {"n": 1}',
        "We start from {'a': 1} and go on. " + "Then we think some more. " * 20,
    ],
)
def test_prose_is_refused(text):
    with pytest.raises(RepairError) as caught:
        repair(text)
    assert caught.value.code == "no-json"
    assert extract(text) is None


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("None", None),
        ("# note\n(1, 2)", [1, 2]),
        ("```json\n42\n```", 42),
        ("'a'", "a"),
        ("```\n(/* c */ {true: 1}, 2)\n```\nDone.", [{"true": 1}, 2]),
    ],
)
def test_a_scalar_counts_when_it_is_the_whole_text_or_fence(text, value):
    assert check(text).value == value


def test_a_broken_list_is_not_passed_over_for_a_later_one():
    assert check("[1, 2,]\n[3, 4]").value == [1, 2]


def test_a_broken_document_in_a_sentence_does_not_yield_its_inner_part():
    assert check('So {a: @@, b: {"x": 1}} it is.') is None


def test_values_after_the_second_are_left_out_unread():
    result = repair('{"a": "x "y" z"}\n' * 1000, limits=Limits(max_steps=2000))
    assert (result.value, result.rewrites[-1].rule) == ({"a": 'x "y" z'}, "other-value")


def test_a_fence_inside_a_string_is_text():
    assert check('{"md": "```json\n[1]\n```",}').value == {"md": "```json\n[1]\n```"}


def test_extract_keeps_faults_but_not_a_cut():
    assert extract("Sure: {'a': True,} ok") == "{'a': True,}"
    assert extract('{"a": 1') is None
    assert extract(" 7 ") == "7"


@pytest.mark.parametrize(
    ("text", "dialect", "values"),
    [
        ('1\n"two"\n{"n": 3}\n', "llm", [1, "two", {"n": 3}]),
        ("<call>{'a': 1}</call> see [1] <call>{'b': 2,}</call>", "llm", [{"a": 1}, {"b": 2}]),
        ("[1,] // one\n[2]", "jsonc", [[1], [2]]),
    ],
)
def test_repair_all(text, dialect, values):
    results = repair_all(text, dialect=dialect)
    assert [result.value for result in results] == values
    for result in results:
        check_record(result, whole=False)
        assert result.risk == "safe"


def test_repair_all_does_not_skip_a_broken_value():
    with pytest.raises(RepairError) as caught:
        repair_all('{"a": 1}\n{"b": oops}\n{"c": 3}')
    assert caught.value.lineno == 2
