"""Which value a stream shows, in what types, and what a bad item costs."""

import datetime
import json

import pydantic
import pytest

from almostjson import LimitError, Limits, RepairError, Stream, iter_items, repair, repair_all
from tests.streaming.test_items import LINES, LIST, PROSE, ROWS, Row, pieces


class Line(pydantic.BaseModel):
    sku: str
    qty: int


class Invoice(pydantic.BaseModel):
    title: str
    due: datetime.date | None = None
    lines: list[Line]


INVOICE = '{"title": "Tea", "due": "2031-05-06", "lines": [{"sku": "a1", "qty": 2}]}'


def partials(text, size=3, **options):
    stream, seen = Stream(**options), []
    for piece in pieces(text, size):
        stream.feed(piece)
        if stream.partial not in seen[-1:]:
            seen.append(stream.partial)
    return seen, stream


@pytest.mark.parametrize(
    "text",
    [
        INVOICE,
        '{"invoice": {"Title": "Tea", "due": "2031-05-06", "lines": [{"sku": "a1", "qty": "2"}]}}',
        f'Input was {{"foo": 1}}. Answer: {INVOICE}',
        f'<think>{{"title": "Draft", "lines": []}}</think>\n{INVOICE}',
        f"The schema is {json.dumps(Invoice.model_json_schema())}, so:\n{INVOICE}",
        f'```json\n{{"error": "none"}}\n```\n{PROSE}\n```json\n{INVOICE}\n```',
        f'{INVOICE}\nOr perhaps {{"title": "Coffee", "lines": []}}.',
        "{title: 'Tea', due: '2031-05-06', lines: [{sku: a1, qty: 2,},],}",
    ],
    ids=range(8),
)
def test_a_partial_value_has_its_final_keys_and_types(text):
    (first, *seen), stream = partials(text, schema=Invoice, coerce=True)
    assert first is None and len(seen) > 3
    assert all(type(each) is Invoice and "Tea".startswith(each.title) for each in seen)
    assert all(line.qty in (None, 2) for each in seen for line in each.lines or ())
    assert seen[-1] == stream.close().instance == stream.partial == Invoice.model_validate_json(INVOICE)


def test_no_validator_sees_a_partial_value():
    seen = []

    class Checked(Line):
        @pydantic.field_validator("sku")
        @classmethod
        def note(cls, sku):
            seen.append(sku)
            return sku

    shown, stream = partials('Like {"sku": 1}:\n{"sku": "abcdef", "qty": 1}', schema=Checked)
    assert (shown[-1].sku, seen) == ("abcdef", [])
    assert stream.close().instance.sku == seen[-1] == "abcdef"


def test_a_partial_value_under_a_json_schema_or_none():
    schema = {"type": "object", "properties": {"n": {"type": "integer"}}}
    assert partials('{"n": "12"}', schema=schema, coerce=True)[0] == [None, {"n": 12}]
    assert partials('{"n": "1"}', 7)[0] == [{"n": ""}, {"n": "1"}]


@pytest.mark.parametrize("size", [1, 9])
@pytest.mark.parametrize(
    ("text", "value"),
    [
        ('```json\n{"a": 1}\n```\nI dropped the `</think>` tag, and {"b": 2}.\n', {"a": 1}),
        ('<tool_response>\n{"a": 0}\n</tool_response>\nSo:\n{"a": 1}\n', {"a": 1}),
        ('He wrote:\n> {"a":\n> 1}\n\nThat is all.\n', {"a": 1}),
        ('{"a": 0}\nNo, wait.</think>I cannot answer.\n', None),
        ('<think>\n{"a": 0}\nStill thinking.\n', None),
        ('Call f(x={"a": 0}, y=2) to see.\n', None),
        ("So \\frac{1}{2} lies in [0, 1], as [3] shows.\n" * 20, None),
        (f'{PROSE * 3}\n<example>\n{PROSE}\n\n{PROSE}\n{{"a": 0}}\n</example>\n{{"a": 1}}\n', {"a": 1}),
        ('```python\nx = {"a": 0}\n```\nResult:\n{"a": 1}\n', {"a": 1}),
        ("Here it is: User(name='Ada', tags=['x'])\n", {"name": "Ada", "tags": ["x"]}),
        ('"a": 1,\n"b": [2]\n', {"a": 1, "b": [2]}),
        ('{"a": {"b": 1}}, "c": 2}\n', {"a": {"b": 1}, "c": 2}),
    ],
    ids=lambda each: str(each)[:16],
)
def test_the_view_agrees_with_close(text, value, size):
    seen, stream = partials(text, size)
    assert seen[-1] == value
    if value is None:
        assert pytest.raises(RepairError, stream.close).value.code == "no-json"
    else:
        assert stream.close().value == value


def test_no_entry_comes_from_a_quotation():
    text = f"<tool_response>\n{json.dumps([{'n': -1}] * 60)}\n{PROSE}\n</tool_response>\nMine:\n{LIST}\n"
    items = iter_items(pieces(text, 5), max_risk="lossy")
    assert [item.value for item in items] == ROWS


@pytest.mark.parametrize("size", [1, 4, 1000])
def test_prose_and_a_numbered_list_after_a_value_are_no_records(size):
    text = f'{{"a": 1}}\n\nTo see why:\n1. Take [2] steps\n2. Add x = 3\n3. {PROSE}\n4. Stop\n'
    assert [item.value for item in iter_items(pieces(text, size), None)] == [{"a": 1}]


def test_a_value_that_goes_on_after_it_was_given_raises():
    items = iter_items(pieces('{\n "a": 1\n}\n, "b": 2}\n', 2), None)
    assert next(items).value == {"a": 1}
    assert pytest.raises(RepairError, next, items).value.lineno == 4


def outcomes(text, path=(), size=7, **options):
    items = iter_items(pieces(text, size), path, return_errors=True, **options)
    return [each.code if isinstance(each, RepairError) else each.value for each in items]


@pytest.mark.parametrize("size", [1, 10_000])
@pytest.mark.parametrize(
    ("text", "path"), [(LIST, ()), (f'{{"rows": {LIST}, "n": 1}}', "rows"), (LINES, None)]
)
@pytest.mark.parametrize("at", [0, 4, 29])
@pytest.mark.parametrize(("bad", "code"), [('"x"', "schema"), ("2 * 3", "not-allowed"), ("NaN", "risk")])
def test_a_bad_item_costs_only_itself(text, path, at, bad, code, size):
    found = outcomes(text.replace(f'"n": {at},', f'"n": {bad},'), path, size, schema=Row)
    assert found == [*ROWS[:at], code, *ROWS[at + 1 :]]


def test_items_past_an_unreadable_one_come_before_the_end():
    def chunks():
        yield "[1, 2 * 3, "
        while True:
            yield '{"a": "x, y]"}, '

    items = iter_items(chunks(), return_errors=True, limits=Limits(max_length=5000))
    first, error, third = next(items), next(items), next(items)
    assert (first.value, error.pos, third.value, third.span) == (1, 6, {"a": "x, y]"}, (11, 25))
    pytest.raises(LimitError, list, items)


@pytest.mark.parametrize(
    ("text", "expected"), [('[1, {"a": "cut', [1, "risk"]), ("[1, 2 * 3, 4, 5", [1, "syntax", 4, "risk"])]
)
def test_a_cut_is_an_error_in_the_last_place(text, expected):
    assert outcomes(text) == expected


@pytest.mark.parametrize("size", [1, 5, 10_000])
@pytest.mark.parametrize("at", [0, 1, 3])
@pytest.mark.parametrize("torn", [b'{"s": "caf\xc3"}', b'{"s": "caf\xc3', b'\xa9"}'])
def test_a_torn_character_costs_one_line(torn, at, size):
    lines, expected = ['{"s": "é"}'.encode()] * 3, [{"s": "é"}] * 3
    lines.insert(at, torn)
    expected.insert(at, "encoding")
    data = b"\n".join(lines)
    assert outcomes(data, None, size) == expected
    whole = repair_all(data, return_errors=True)
    assert [getattr(each, "code", None) or each.value for each in whole] == expected
    assert whole[at].lineno == pytest.raises(RepairError, repair_all, data).value.lineno == at + 1


def test_a_bad_byte_in_one_document_is_still_refused():
    data = b'{\n "s": "caf\xc3"\n}'
    for read in (
        repair,
        lambda data: repair_all(data, return_errors=True),
        lambda data: outcomes(data, None),
    ):
        assert pytest.raises(RepairError, read, data).value.code == "encoding"


@pytest.mark.parametrize(
    "text",
    [
        '<|channel|>analysis<|message|>Or {"n": 0}?<|end|><|start|>assistant<|channel|>commentary<|message|>',
        '<|start|>assistant to=self<|message|>Or {"n": 0}?<|eom|><|start|>assistant to=user<|message|>',
    ],
)
def test_reasoning_that_the_next_message_ends(text):
    assert partials(text + '{"n": 1}')[0][-1] == {"n": 1}
