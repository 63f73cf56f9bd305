import base64
import json
from collections import Counter

import pytest

from almostjson import RepairError, repair
from tests.support import cases, damage, hard_damage, intact_frames
from tests.support.promises import check

# Their labels go against the documented readings: the first of two values, and a date's repr.
DISPUTED = {"zeroeval-8dfb01927b", "python-datetime"}


def not_right(rows):
    return {
        row["id"]
        for row in rows
        if cases.verdict(row, *cases.ours(row["input"], dialect=row.get("dialect", "llm"))) != cases.RIGHT
    }


def test_core_values_stages_risks_and_positions(shared):
    rows = shared("core")
    assert not not_right(rows)
    for row in rows:
        try:
            result = repair(row["input"])
        except RepairError as error:
            assert error.pos == row.get("pos", error.pos), row["id"]
        else:
            assert (result.stage, result.risk) == (
                row.get("stage", result.stage),
                row.get("risk", result.risk),
            ), row["id"]


def test_field_reports(shared):
    assert not_right(shared("field")) <= DISPUTED


def test_known_faults(shared):
    rows = shared("faults") + shared("faults-2")
    outcomes = [(row, *cases.ours(row["input"], dialect=row.get("dialect", "llm"))) for row in rows]
    verdicts = Counter(cases.verdict(*outcome) for outcome in outcomes)
    assert verdicts[cases.RIGHT] >= 0.96 * len(rows)
    assert not verdicts[cases.SILENT]
    assert not not_right(shared("faults"))
    assert all(risk == row.get("risk", risk) for row, _, risk in outcomes)


def test_real_replies_whose_frame_is_intact(shared):
    shared("wild")
    verdicts = Counter(cases.verdict(row, *cases.ours(row["input"])) for row in intact_frames.cases())
    assert verdicts[cases.RIGHT] >= verdicts.total() - 1 > 1000
    assert not verdicts[cases.SILENT] + verdicts[cases.FLAGGED]


def test_labelled_real_replies(shared):
    assert not_right(shared("wild-labelled")) <= DISPUTED


@pytest.mark.parametrize("dialect", ["json5", "llm"])
def test_json5_suite(shared, dialect):
    for row in shared("json5"):
        assert cases.same(check(row["input"], dialect=dialect).value, row["value"]), row["id"]


def test_rfc8259_suite(shared):
    for row in shared("rfc8259"):
        data = base64.b64decode(row["base64"])
        try:
            result = repair(data, dialect="json")
        except RepairError:
            assert row["strict"] != "accept", row["id"]
        else:
            assert row["strict"] != "reject", row["id"]
            assert repair(data) == result
            assert (result.value, result.rewrites) == (json.loads(data), [])


def test_real_replies_keep_the_promises_and_their_keys(shared):
    asked_for = Counter()
    for row in shared("wild"):
        result = check(row["input"])
        if row.get("sample") == "random":
            asked_for[
                bool(
                    result and isinstance(result.value, dict) and set(result.value) == {"reasoning", "answer"}
                )
            ] += 1
    assert asked_for[True] / asked_for.total() >= 0.93


def test_generated_damage_is_read_rightly():
    wrong = [
        row["input"]
        for row in damage.cases(1, each=25)
        if cases.verdict(row, *cases.ours(row["input"])) != cases.RIGHT
    ]
    assert not wrong


def test_hard_damage_is_mostly_right_and_never_silently_wrong():
    verdicts = Counter(cases.verdict(row, *cases.ours(row["input"])) for row in hard_damage.cases(1, each=20))
    assert verdicts[cases.RIGHT] >= 0.9 * verdicts.total()
    assert not verdicts[cases.SILENT]
