"""Real objects, printed by repr and pprint, come back as pydantic writes them."""

import dataclasses
import datetime as dt
import enum
import json
import pprint
import uuid
from collections import Counter, OrderedDict, defaultdict, deque, namedtuple
from decimal import Decimal
from fractions import Fraction
from ipaddress import IPv4Address
from pathlib import PurePosixPath, PureWindowsPath
from types import SimpleNamespace
from zoneinfo import ZoneInfo

import pydantic
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from almostjson import Dialect, RepairError, repair
from tests.support import cases
from tests.support.promises import check


class Color(enum.Enum):
    RED = 1
    TEAL = "teal"
    PAIR = (1, 2)


class Access(enum.Flag):
    READ = 1
    WRITE = 2


@dataclasses.dataclass(frozen=True)
class Parcel:
    label: str
    contents: object


@dataclasses.dataclass
class Empty:
    pass


class Invoice(pydantic.BaseModel):
    total: Decimal
    sent: dt.datetime


ID = uuid.UUID(int=7**40)
DAY = dt.date(2031, 5, 6)
OBJECTS = [
    DAY,
    dt.datetime(2031, 5, 6),
    dt.datetime(2031, 5, 6, 7, 8, 9, 120, dt.timezone.utc),
    dt.datetime(2031, 5, 6, tzinfo=dt.timezone(dt.timedelta(hours=-3, minutes=-30), "NST")),
    dt.datetime(2031, 10, 26, 2, 30, tzinfo=ZoneInfo("Europe/Oslo"), fold=1),
    dt.time(7, 8, 9, 500_000),
    dt.time(7, tzinfo=dt.timezone.utc),
    dt.timedelta(0),
    dt.timedelta(days=-400, microseconds=5),
    Decimal("1.50"),
    Fraction(-1, 3),
    ID,
    PurePosixPath("/srv/it's here"),
    PureWindowsPath(r"C:\new\table.txt"),
    IPv4Address("10.0.0.1"),
    list(Color),
    Access.READ | Access.WRITE,
    OrderedDict(b=1, a=[DAY]),
    OrderedDict(),
    OrderedDict({1: "a", ID: "b"}),
    defaultdict(list, a=[1]),
    defaultdict(lambda: 0, a=1),
    defaultdict(None),
    Counter("a rather long text, with enough letters to be wrapped"),
    Counter(),
    deque([1, 2], maxlen=3),
    deque(),
    frozenset({Color.RED}),
    frozenset(),
    {DAY: 1, ID: 2, Color.TEAL: 3, Decimal("2.5"): 4},
    {Color.RED: {DAY}, "ids": {ID}},
    Parcel("a = (b, c)", {Parcel("inner", None)}),
    Parcel("word " * 40, [Empty()]),
    Invoice(total="3.10", sent="2031-05-06T07:08:09+02:00"),
    Invoice(total="0", sent="2031-05-06T07:08:09Z"),
]


def as_pydantic_writes(thing):
    return json.loads(pydantic.TypeAdapter(object).dump_json(thing, fallback=str))


@pytest.mark.parametrize("thing", OBJECTS, ids=lambda thing: type(thing).__name__)
@pytest.mark.parametrize("dialect", ["python", "llm"])
def test_round_trip(thing, dialect):
    for whole in ([thing], {"first": thing, "second": (thing, 1)}):
        for text in (repr(whole), pprint.pformat(whole, width=30)):
            result = check(text, dialect=dialect)
            assert result and cases.same(result.value, as_pydantic_writes(whole)), text
            assert result.risk == "inferred"
    assert cases.same(repair(repr(thing), dialect=dialect).value, as_pydantic_writes(thing))


OFFSETS = st.integers(-14 * 60, 14 * 60).map(lambda minutes: dt.timezone(dt.timedelta(minutes=minutes)))


@settings(max_examples=100)
@given(st.dates(), st.datetimes(timezones=st.none() | OFFSETS), st.times(), st.timedeltas())
def test_any_time(date, moment, time, duration):
    times = [date, moment, time, duration]
    assert repair(repr(times)).value == as_pydantic_writes(times)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("OrderedDict([('a', 1), (None, (2, 3))])", {"a": 1, "null": [2, 3]}),
        ("[Timestamp('2030-01-02 03:04:05+0100', tz='Europe/Oslo')]", ["2030-01-02T03:04:05+01:00"]),
        (
            "[datetime.datetime(2030, 1, 2, 3, 4, tzinfo=<DstTzInfo 'US/Eastern' EST-1 day, 19:00:00 STD>)]",
            ["2030-01-02T03:04:00-05:00"],
        ),
        ("OrderedDict({'a': 1})", {"a": 1}),
        ("defaultdict(list, {'a': [1]})", {"a": [1]}),
        ("defaultdict(functools.partial(<class 'collections.deque'>, maxlen=2), {'a': 1})", {"a": 1}),
        (repr({"a": 1}.items()), [["a", 1]]),
        ("[Page[User](items=[dict(id=1)])]", [{"items": [{"id": 1}]}]),
        ("tensor([0.5000], device='cuda:0', grad_fn=<AddBackward0>)", [0.5]),
        ("[datetime.timedelta(1, 3600)]", ["P1DT1H"]),
        (repr(namedtuple("Point", "x y")(1, 2)), {"x": 1, "y": 2}),
        (repr(SimpleNamespace(größe=3)), {"größe": 3}),
    ],
)
def test_forms_of_other_versions_and_libraries(text, value):
    assert check(text).value == value


def test_numpy():
    np = pytest.importorskip("numpy")
    things = [
        np.arange(60).reshape(2, 30),
        np.array([1.0, 2.5], dtype=np.float32),
        np.array([1e-5, 1.0]),
        np.array([True, False]),
        np.array(["a", "bc"]),
        np.zeros((0, 3)),
        np.array([[1, 2], [3]], dtype=object),
        np.float64(0.5),
        np.uint8(3),
        np.bool_(True),
        np.str_("a"),
    ]
    assert cases.same(check(repr(things)).value, [thing.tolist() for thing in things])
    assert check(repr({np.int64(1): 2})).value == {"1": 2}
    assert check(repr([np.arange(5000)])) is None  # NumPy left most of it out


@pytest.mark.parametrize(
    "text",
    [
        "[datetime.date(2031, 2, 30)]",
        "[datetime.date(2031, 2, 3, 4)]",
        "[datetime.datetime(2031, 5, 6, 0, 0, tzinfo=zoneinfo.ZoneInfo(key='Nowhere/City'))]",
        "[datetime.timedelta(days=999999999999)]",
        "[Decimal('1') + Decimal('2')]",
        "{'at': Date()}",
        "{'n': len(items=[1])}",
        "{'x': <Foo object at 0x1>}",
    ],
)
def test_what_shows_no_value_is_refused(text):
    with pytest.raises(RepairError):
        repair(text)


def test_salvage_keeps_the_text_of_an_opaque_object():
    things = Parcel("a", [object(), lambda: 0, int])
    assert check(repr([things]), dialect="salvage").value == [
        {"label": "a", "contents": [repr(thing) for thing in things.contents]}
    ]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("[Parcel(label='ab", [{"label": "ab"}]),
        ("[Parcel(label='a', cont", [{"label": "a"}]),
        ("[1, datetime.date(2031, 5", [1]),
        ("[Counter({'a': 1", [{"a": 1}]),
        ("[OrderedDict([('a', 1), ('b', 2", [{"a": 1, "b": 2}]),
    ],
)
def test_cut_off(text, value):
    result = check(text)
    assert (result.value, result.truncated) == (value, True)


@pytest.mark.parametrize("rest", ["", ", 'say': 'it's'"])
def test_a_users_reading_wins(tmp_path, rest):
    module = tmp_path / "years.lark"
    module.write_text(
        "%extend value: year\n//@ rewrite year safe only the year\n//@ action first\n"
        'year: "datetime.date" "(" number "," number "," number ")"\n'
    )
    dialect = Dialect("llm").extend(module, actions={"first": lambda year, month, day: year})
    value = repair(f"{{'a': {DAY!r}, 'b': {dt.time(7)!r}{rest}}}", dialect=dialect).value
    assert (value["a"], value["b"]) == (2031, "07:00:00")


@pytest.mark.parametrize("text", ["np.int64(12", "<Color.RED: 12"])
def test_a_cut_that_needs_no_closer_is_recorded(text):
    result = repair(text)
    assert (result.value, result.risk, result.truncated) == (12, "lossy", True)
