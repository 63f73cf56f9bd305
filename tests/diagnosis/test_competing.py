import json

import pytest

from almostjson import Dialect, RepairError, repair
from almostjson.diagnosis.competing import competing_readings
from tests.support.optimality import texts
from tests.support.promises import check

DEDENTED = '{\n  "a": {\n    "x": 1,\n  "b": 2\n}'


@pytest.mark.parametrize("text", [DEDENTED, "Here: {a: [1 2]}. Done.", "[1]", *filter(check, texts(7, 30))])
def test_the_answer_is_listed_first(text):
    first, *rivals = competing_readings(text, Dialect())
    assert (first.chosen, first.value) == (True, repair(text).value)
    assert not any(rival.chosen for rival in rivals)
    assert [rival.cost for rival in rivals] == sorted(rival.cost for rival in rivals)


def test_the_command_lists_the_answer_first(cli):
    readings = json.loads(cli("grammar", "tree", "--all", "--format", "json", text=DEDENTED)[1])["readings"]
    assert readings[0]["value"] == json.loads(cli("fix", text=DEDENTED)[1]) == {"a": {"x": 1}, "b": 2}
    assert readings[0]["cost"] <= readings[1]["cost"]


def test_a_reading_names_its_rules():
    assert competing_readings("{a: [1 2]}", Dialect())[0].rules == ["bare-key", "guessed-comma"]


def test_a_refused_text_has_readings():
    readings = competing_readings('{"a": pending}', Dialect())
    assert readings[0].rules == ["unquoted-text"] and "pending" in readings[0].refused
    assert not any(reading.chosen for reading in readings)


def test_a_result_says_which_value_to_explain():
    text = '{"a": 1} or {"b": 2,}'
    result = repair(text, schema={"required": ["b"]})
    assert competing_readings(text, Dialect(), result)[0].value == {"b": 2}


def test_text_with_no_reading_raises():
    pytest.raises(RepairError, competing_readings, "Sorry.", Dialect())
