import copy
import itertools
import json
import operator
import pickle
import subprocess
import sys
import tracemalloc
from pathlib import Path
from typing import get_args

import pydantic
import pytest

from almostjson import Result, Risk, repair, repair_all
from almostjson.rules import Rule
from almostjson.text.edits import Edit
from almostjson.text.lines import line_and_column
from almostjson.text.positions import walk

DUPLICATES = [copy.copy, copy.deepcopy, lambda result: pickle.loads(pickle.dumps(result))]


class Point(pydantic.BaseModel):
    x: int


def guessed(risk, alternatives):
    return Result([1], "[1,]", (0, 4), [Edit(2, 3, "", Rule("guess", risk, "", ""))], None, alternatives)


def test_the_report_is_strict_json():
    report = repair('{"a": 1e999, "b": [-1e999, 2.5],}').to_dict()
    assert json.loads(json.dumps(report, allow_nan=False))["value"] == {"a": "1e999", "b": ["-1e999", 2.5]}
    assert (report["version"], report["text"]) == (1, '{"a": 1e999, "b": [-1e999, 2.5]}')


@pytest.mark.parametrize("duplicate", DUPLICATES)
@pytest.mark.parametrize("text", ["[" * 500 + "1e999," + "]" * 500, "{a:" * 500 + "1" + "}" * 500], ids="ab")
def test_the_deepest_result_is_copied_compared_and_printed(text, duplicate):
    result = repair(text)
    twin = duplicate(result)
    assert twin == result and twin.value == result.value and repr(twin) == repr(result)
    assert json.dumps(twin.to_dict(), allow_nan=False)


def test_a_deep_copy_shares_no_value():
    result = repair("[[1],]")
    copy.deepcopy(result).value[0].clear()
    assert result.value == [[1]]


@pytest.mark.parametrize("duplicate", DUPLICATES)
def test_the_instance_and_alternatives_survive(duplicate):
    assert duplicate(repair("{x: 1}", schema=Point)).instance == Point(x=1)
    assert duplicate(guessed(Risk.INFERRED, lambda: [[1, None], [1, 0]])).alternatives == [[1, None], [1, 0]]


def test_a_local_model_does_not_stop_pickling():
    class Local(pydantic.BaseModel):
        x: int

    result = repair("{x: 1}", schema=Local)
    twin = pickle.loads(pickle.dumps(result))
    assert (twin, twin.instance, copy.deepcopy(result).instance) == (result, None, Local(x=1))


@pytest.mark.parametrize(("risk", "expected"), [(Risk.SAFE, []), (Risk.INFERRED, [2]), (Risk.LOSSY, [])])
def test_alternatives_are_worked_out_once_and_only_for_an_inferred_result(risk, expected):
    asked = []
    result = guessed(risk, lambda: asked.append(2) or [2])
    assert result.risk is risk and not asked
    assert result.alternatives == result.alternatives == asked == expected


def test_a_known_risk_spares_the_record():
    assert Result(1, "1", (0, 1), pytest.fail, risk=lambda: Risk.INFERRED).risk is Risk.INFERRED


def test_locate():
    text = "Here: {a: [1, ('x', {})], b: 0, b: [None]} ok"
    result = repair(text)
    paths = [(), ("a", 1), ("a", 1, 0), ("a", 1, 1), ("b", 0)]
    assert [text[slice(*result.locate(path))] for path in paths] == [
        text[6:-3],
        "('x', {})",
        "'x'",
        "{}",
        "None",
    ]
    for path in [("z",), ("a", 2), ("a", -1), ("a", 0, 0), ("a", 1, 0, 0), ("a", "0")]:
        pytest.raises(KeyError, result.locate, path)


def test_lines_and_columns_far_into_a_text():
    text = "ab\n" * 5000 + "c" * 20_000 + "\n"
    for pos in [*range(0, len(text), 997), 8191, 8192, 16_384, len(text)]:
        assert line_and_column(text, pos) == (text.count("\n", 0, pos) + 1, pos - text.rfind("\n", 0, pos))
    (rewrite,) = repair_all('{"n": 1}\n' * 2000 + "{n: 1}")[-1].rewrites
    assert (rewrite.line, rewrite.column) == (2001, 2)


def test_escapes_cost_a_walk_no_memory():
    strict = json.dumps(['\n"\\' * 100_000, 1])
    tracemalloc.start()
    roles = [role for role, *_ in walk(strict)]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert roles == ["open", "scalar", "comma", "scalar", "close"] and peak < len(strict)


def test_risks_are_ordered_by_severity_also_against_strings():
    words = ["safe", "inferred", "lossy"]
    for (rank, one), (other_rank, other) in itertools.product(enumerate(words), repeat=2):
        for compare in (operator.lt, operator.le, operator.gt, operator.ge, operator.eq):
            for pair in ((Risk(one), Risk(other)), (Risk(one), other), (one, Risk(other))):
                assert compare(*pair) == compare(rank, other_rank)
    assert sorted([Risk.LOSSY, "safe", Risk.INFERRED]) == words
    assert (min(Risk), max(Risk)) == ("safe", "lossy")
    assert not repair("[1,").risk <= Risk.SAFE
    pytest.raises(ValueError, operator.le, Risk.SAFE, "low")


TYPED_SAMPLE = """
from typing import Any
from typing_extensions import assert_type
from almostjson import RepairError, Result, iter_items, repair, repair_all

class Invoice: ...

assert_type(repair("", schema=Invoice, coerce=True).instance, Invoice)
assert_type(repair("", schema=list[Invoice]).instance, list[Invoice])
assert_type(repair("", schema={"type": "object"}).instance, Any)
assert_type(repair_all("", schema=Invoice), list[Result[Invoice]])
assert_type(repair_all("", schema=Invoice, return_errors=True), list[Result[Invoice] | RepairError])
assert_type(next(iter_items([""], schema=Invoice)).instance, Invoice)
bare: Result = repair("")
"""


def test_mypy_knows_the_type_of_the_instance(monkeypatch, tmp_path):
    monkeypatch.chdir(Path(__file__).parents[1])
    monkeypatch.setenv("MYPYPATH", "src")
    (sample := tmp_path / "sample.py").write_text(TYPED_SAMPLE)
    # In a process of its own, since mypy raises the recursion limit.
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", sample]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert get_args(Result[Point]) == (Point,)
