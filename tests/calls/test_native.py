"""`repair_call`: a call that the server did split off."""

import json

import pytest

from almostjson import Limits, RepairError, repair_call
from tests.calls.test_calls import TOOLS


@pytest.mark.parametrize(
    ("arguments", "risk"),
    [
        ('{"port": "Oban", "days": 2}', "safe"),
        ({"port": "Oban", "days": "2"}, "safe"),
        (b"{'port': 'Oban', 'days': 2,}", "safe"),
        (json.dumps('{"port": "Oban", "days": 2}'), "safe"),
        ('```json\n{"port": "Oban", "days": 2}\n```', "safe"),
        ('{"port": "Oban", "days": 2}</tool_call>', "safe"),
        ('{}{"port": "Oban", "days": 2}', "safe"),
        ("{port: Oban, days: 2}", "inferred"),
        ('{"port": "Oban", "days": 2} if it is open', "inferred"),
        ('{"name": "tides", "arguments": {"port": "Oban", "days": 2}}', "inferred"),
    ],
)
def test_arguments_are_repaired(arguments, risk):
    call = repair_call("tides", arguments, TOOLS, id="call_1")
    assert (call.name, call.id, call.risk) == ("tides", "call_1", risk)
    assert call.arguments == json.loads(call.result.text)["arguments"] == {"port": "Oban", "days": 2}


@pytest.mark.parametrize("arguments", ["", " \n", None, "null", '"null"', '""', {}, "[]"])
@pytest.mark.parametrize("tools", [TOOLS, None])
def test_no_arguments(arguments, tools):
    call = repair_call("moon", arguments, tools)
    assert (call.arguments, call.risk, len(call.id)) == ({}, "safe", 9)


@pytest.mark.parametrize(
    ("name", "arguments", "code"),
    [
        ("tides", '{"port": "Ob', "risk"),
        ("tides", '{"port": "Oban"}{"port": "Wick"}', "risk"),
        ("tides", '{"port": "Oban"} days=2', "risk"),
        ("tides", "the usual", "no-json"),
        ("tides", "", "schema"),
        ("moon", "[1]", "call"),
        ("rain", "{}", "unknown-tool"),
    ],
)
def test_an_error_has_the_call(name, arguments, code):
    with pytest.raises(RepairError) as caught:
        repair_call(name, arguments, TOOLS, id="call_1")
    error = caught.value
    assert (error.code, error.name, error.id, error.raw_arguments) == (code, name, "call_1", arguments)
    assert name in error.retry_message()


def test_valid_arguments_keep_their_meaning():
    assert repair_call("run", '{"path": "C:\\new\\table"}').arguments == {"path": "C:\new\table"}


def test_the_options():
    assert repair_call("tides", '{"port": "Ob', TOOLS, max_risk="lossy").arguments == {"port": "Ob"}
    for options in ({"coerce": False}, {"dialect": "json"}, {"limits": Limits(max_length=5)}):
        with pytest.raises(RepairError):
            repair_call("tides", "{'port': 'Oban', 'days': '2'}", TOOLS, **options)
