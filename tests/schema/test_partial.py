"""A value that is still arriving has the keys and types that it will end with."""

# ruff: noqa: E501

import dataclasses
import datetime
import enum
import json
from decimal import Decimal
from typing import Literal, NamedTuple

import pydantic
import pytest
from pydantic import BaseModel, Field

from almostjson import parse
from almostjson.schema import coercion
from almostjson.schema.partial import PartialValues
from almostjson.schema.validation import as_schema


class State(enum.Enum):
    PAID = "paid"


class Line(BaseModel):
    sku: str
    qty: int


class Invoice(BaseModel):
    title: str
    total: Decimal = Field(alias="sum")
    due: datetime.date
    state: State
    lines: list[Line]


class Cat(BaseModel):
    kind: Literal["cat"]
    age: int


class Dog(BaseModel):
    kind: Literal["dog"]
    age: str


class Point(NamedTuple):
    x: int
    y: int


@dataclasses.dataclass
class Box:
    side: float
    label: str


WRITTEN = {
    "Title": "Kiln",
    "sum": "$1,200.50",
    "note": [1],
    "due": "2031-05-06",
    "state": "PAID",
    "lines": [{"SKU": 7, "qty": "2"}, {"sku": "b", "qty": 3}],
}


def partial_of(schema, value, open_path, coerce=True):
    return PartialValues(as_schema(schema, coerce=coerce)).of(value, open_path)


def states_of(value):
    """Each value that a stream may show on its way to this one, with its open path."""
    if isinstance(value, str):
        yield from ((value[:end], ()) for end in range(len(value) + 1))
    elif isinstance(value, (dict, list)):
        entries = list(value.items() if isinstance(value, dict) else enumerate(value))
        pack = dict if isinstance(value, dict) else lambda pairs: [each for _, each in pairs]
        yield pack([]), ()
        for at, (step, entry) in enumerate(entries):
            for inner, path in states_of(entry):
                yield pack([*entries[:at], (step, inner)]), () if path is None else (step, *path)
    yield value, None


@pytest.mark.parametrize("written", [WRITTEN, {"invoice": WRITTEN}, [WRITTEN], {"result": {"data": WRITTEN}}])
def test_each_field_is_none_or_on_its_way_to_the_final_one(written):
    final = parse(json.dumps(written), Invoice, coerce=True)
    values = PartialValues(as_schema(Invoice, coerce=True))
    shown = [(each := values.of(*state), repr(each)) for state in states_of(written)]
    assert shown[0][0] is None and shown[-1][0] == final
    assert [repr(each) for each, _ in shown] == [text for _, text in shown], "an earlier value was changed"
    assert [text for _, text in shown] == [repr(partial_of(Invoice, *state)) for state in states_of(written)]
    started = [each for each, _ in shown if each is not None]
    assert started[1].title == "K" and started == [each for each, _ in shown[-len(started) :]]
    for each in started:
        assert final.title.startswith(each.title)
        assert all(getattr(each, name) in (None, getattr(final, name)) for name in ("total", "due", "state"))
        for line, last in zip(each.lines or (), final.lines, strict=False):
            assert last.sku.startswith(line.sku or "") and line.qty in (None, last.qty)


@pytest.mark.parametrize(
    ("schema", "value", "open_path", "shown"),
    [
        (Line.model_json_schema(), {"line": {"Qty": "2", "SKU": "a"}}, ("line", "SKU"), "{'qty': 2, 'sku': 'a'}"),
        (Line, {"sku": "a", "qty": "1"}, ("qty",), "Line(sku='a', qty=None)"),
        (Line, {"sku": "a", "qty": "many"}, None, "Line(sku='a', qty=None)"),
        (Line, {"sku": "b", "qty": 1}, ("sku",), "Line(sku='b', qty=1)"),
        (list[Line], {"lines": [{"qty": "1"}]}, ("lines", 0), "[Line(sku=None, qty=1)]"),
        (list[Line], {"sku": "a"}, ("sku",), "[Line(sku='a', qty=None)]"),
        (list[Cat | Dog], [{"age": 1, "kind": "Dog"}, {"age": 2}], (1,), "[Dog(kind='dog', age='1')]"),
        (Cat | Dog, {"age": "1", "kind": "cat"}, (), "Cat(kind='cat', age=1)"),
        (dict[str, tuple[float, ...]], {"a": ["1"], "b": [2]}, ("b",), "{'a': (1.0,), 'b': (2.0,)}"),
        (pydantic.RootModel[list[int]], ["1"], (), "RootModel[list[int]](root=[1])"),
        (Box, {"Side": "2"}, (), "Box(side=2.0, label=None)"),
        (Point, ["1"], (), "Point(x=1, y=None)"),
        (dict[int, pydantic.HttpUrl], {"1": "http://a.example"}, (), "{1: HttpUrl('http://a.example/')}"),
        (list[int], [], None, "[]"),
    ],
)  # fmt: skip
def test_what_is_shown(schema, value, open_path, shown):
    assert repr(partial_of(schema, value, open_path)) == shown


@pytest.mark.parametrize(
    ("schema", "value"),
    [
        (Line, {"foo": 1}),
        (Line, {"error": {"sku": "a"}}),
        (Line, Line.model_json_schema()),
        (Line, [1]),
        (list[Line], [1, 2]),
        (list[Line], [{"foo": 1}, {"foo": 2}]),
    ],
)
def test_another_value_is_never_shown(schema, value):
    values = PartialValues(as_schema(schema, coerce=True))
    assert not any(values.of(*state) for state in states_of(value))
    assert not values.fits(value)


def test_only_a_whole_answer_fits():
    values = PartialValues(as_schema(Line, coerce=True))
    assert values.fits({"SKU": 1, "qty": "2"}) and not values.fits({"sku": "a"})


def test_without_coerce_only_pydantics_own_conversions_show():
    assert repr(partial_of(Line, {"qty": "2", "SKU": "a"}, (), coerce=False)) == "Line(sku=None, qty=2)"


def test_no_code_of_the_user_runs():
    class Guarded(Line):
        tags: list[str] = Field(default_factory=pytest.fail)
        check = pydantic.field_validator("sku", mode="before")(lambda _: pytest.fail())

        def model_post_init(self, context):
            pytest.fail()

    assert dict(partial_of(Guarded, {"SKU": 1, "qty": 2}, None)) == {"sku": "1", "qty": 2, "tags": None}


def test_finished_entries_are_not_converted_again(monkeypatch):
    plans, plan = [], coercion.Coercer.plan
    monkeypatch.setattr(coercion.Coercer, "plan", lambda *arguments: plans.append(1) or plan(*arguments))
    values, lines, counts = PartialValues(as_schema(Invoice, coerce=True)), [], []
    for number in range(50):
        lines = [*lines, {"sku": "a", "qty": str(number)}]
        plans.clear()
        shown = values.of({"invoice": {"Title": "t", "lines": lines}}, ("invoice", "lines"))
        counts.append(len(plans))
    assert [line.qty for line in shown.lines] == list(range(50))
    assert counts[-1] == counts[1] > 0


def test_a_value_that_was_overturned_is_converted_again():
    values = PartialValues(as_schema(list[int], coerce=True))
    assert [values.of(each, ()) for each in (["1", "2"], ["3", "2", "4"], ["3"])] == [[1, 2], [3, 2, 4], [3]]
