import json

import pytest

from almostjson import Dialect, RepairError, repair
from almostjson.diagnosis import attempt
from almostjson.diagnosis.competing import competing_readings
from tests.support.optimality import texts
from tests.support.promises import check

DEDENTED = '{\n  "a": {\n    "x": 1,\n  "b": 2\n}'


def readings_of(text, **options):
    outcome = repair(text, **options) if options else attempt(text, Dialect())
    return list(competing_readings(outcome, Dialect()))


@pytest.mark.parametrize(
    "text", [DEDENTED, "Here: {a: [1 2]}. Done.", "[1]", '> {"a":\n> 1}', *filter(check, texts(7, 30))]
)
def test_the_answer_is_listed_first(text):
    first, *rivals = readings_of(text)
    assert (first.chosen, first.value) == (True, repair(text).value)
    assert not any(rival.chosen or rival.refused for rival in rivals)
    assert [rival.cost for rival in rivals] == sorted(rival.cost for rival in rivals)


def test_the_command_lists_the_answer_first(cli):
    readings = json.loads(cli("grammar", "tree", "--all", "--format", "json", text=DEDENTED)[1])["readings"]
    assert readings[0]["value"] == json.loads(cli("fix", text=DEDENTED)[1]) == {"a": {"x": 1}, "b": 2}
    assert readings[0]["cost"] <= readings[1]["cost"]


def test_a_reading_names_its_rules():
    assert readings_of("See: {a: [1 2]}")[0].rules == ["bare-key", "guessed-comma"]


@pytest.mark.parametrize("text", ['{"a": 1, "ok": true}', "{'a': 1, 'b': None,}"])
def test_a_text_that_needs_no_guess_has_no_rival(text):
    assert len(readings_of(text)) == 1


def test_a_refused_text_has_the_reading_that_shows_why():
    (reading,) = readings_of('{"a": pending, "n": 3}')
    assert (reading.rules, reading.chosen) == (["unquoted-text"], False) and "pending" in reading.refused


def test_a_result_says_which_value_to_explain():
    assert readings_of('{"a": 1} or {"b": 2,}', schema={"required": ["b"]})[0].value == {"b": 2}


def test_a_coerced_answer_has_the_tree_of_its_output():
    schema = {"properties": {"n": {"type": "integer"}}}
    answer, as_written = readings_of("{'n': '12'}", schema=schema, coerce=True)
    assert (answer.chosen, answer.cost, answer.value) == (True, None, {"n": 12})
    assert "string-to-number" in answer.rules and "number  12" in "\n".join(answer.tree)
    assert as_written.value == {"n": "12"} and "'12'" in "\n".join(as_written.tree)


def test_text_with_no_reading_raises():
    pytest.raises(RepairError, readings_of, "Sorry.")
