import asyncio
import doctest
import json
import pickle
import threading
import tracemalloc
from collections import deque
from itertools import chain, count, islice, repeat
from pathlib import Path

import pydantic
import pytest

from almostjson import (
    Dialect,
    Item,
    LimitError,
    Limits,
    RepairError,
    SchemaError,
    aiter_items,
    iter_items,
    repair,
    repair_all,
)
from tests.support.workloads import WORKLOADS, records

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "grammars" / "examples"
ROWS = [{"n": n, "say": f"row {n}"} for n in range(30)]
LIST = json.dumps(ROWS)
PROSE = "Some words that go on. " * 20


class Row(pydantic.BaseModel):
    n: int
    say: str


def pieces(text, size):
    return (text[at : at + size] for at in range(0, len(text), size))


def run(text, path=(), size=1, **options):
    """The items, the most characters by which one was late, and the error."""
    fed, items, lag = [0], [], 0

    def chunks():
        for piece in pieces(text, size):
            fed[0] += len(piece)
            yield piece

    try:
        for item in iter_items(chunks(), path, **options):
            items.append(item)
            lag = max(lag, fed[0] - item.span[1])
    except RepairError as error:
        return items, lag, error
    return items, lag, None


def values(items):
    return [item.value for item in items]


def check_record(item, text):
    start, end = item.span
    patched = text[start:end]
    for rewrite in reversed(item.rewrites):
        assert (
            text[rewrite.start : rewrite.end] == item.source[rewrite.start : rewrite.end] == rewrite.original
        )
        before = text[: rewrite.start]
        assert (rewrite.line, rewrite.column) == (before.count("\n") + 1, len(before) - before.rfind("\n"))
        patched = patched[: rewrite.start - start] + rewrite.replacement + patched[rewrite.end - start :]
    assert patched == item.text and json.loads(item.text) == item.value
    assert item.locate() == item.span


@pytest.mark.parametrize("size", [1, 13, 10_000])
@pytest.mark.parametrize(
    ("text", "path", "expected"),
    [
        ('["a "big" cup", "jam"]', (), ['a "big" cup', "jam"]),
        ("[]", (), []),
        ("[1, -2.5e3, None, [], ('a',)]", (), [1, -2500, None, [], ["a"]]),
        (LIST, (), ROWS),
        (f"<think>[1, 2]? {LIST}</think>\n{PROSE}\n```json\n{ROWS!r}\n```\n{PROSE}", (), ROWS),
        (f'Like [{{"n": 0}}, {{"n": 1}}]. So:\n```json\n{LIST}\n```', (), ROWS),
        (f"[1] Smith says: {PROSE}\n{LIST}", (), ROWS),
        (f"{{'title': '{PROSE * 4}', rows: {LIST}, note: '{PROSE}'}}", "rows", ROWS),
        (json.dumps([{"a": [1]}, {"b": 2, "a": ROWS}], indent=1), (1, "a"), ROWS),
        (LIST.replace("}, {", "}\n{"), (), ROWS),
        (LIST.replace('9"}', '9"'), (), ROWS),
        (f"{tuple(range(200))}", (), list(range(200))),
        (json.dumps([PROSE * 9, {"rows": ROWS * 3}, 7] * 2), (), [PROSE * 9, {"rows": ROWS * 3}, 7] * 2),
    ],
    ids=lambda each: str(each)[:12],
)
def test_each_entry_comes_once_and_soon(text, path, expected, size):
    items, lag, error = run(text, path, size, max_risk="lossy")
    assert (values(items), error) == (expected, None)
    assert lag <= 200 + size
    for item in items:
        check_record(item, text)
        assert text.startswith(item.source)


@pytest.mark.parametrize("name", sorted(set(WORKLOADS) - {"cut off"}))
def test_the_entries_are_those_that_repair_reads(name):
    text, value = WORKLOADS[name](records(2, 3000))
    items, lag, error = run(text, size=7)
    assert (values(items), error) == (value, None) and lag <= 200


@pytest.mark.parametrize("size", [5, 10_000])
def test_an_opener_that_waits_for_its_end_is_no_cut(size):
    text = f'{{"rows": {LIST}}}'.replace("{", "{{").replace("}", "}}")
    items, _, error = run(text, "rows", size)
    assert (values(items), error) == (ROWS, None)
    items, _, error = run(text[:-12], "rows", size)
    assert (values(items), error.rule) == (ROWS[:-1], "cut-off")


def test_an_entry_has_its_own_risk_and_paths():
    plain, quoted, bare = iter_items('[{"a": 1}, {"a": "x "y" z"},\n {a: None}]')
    assert [(item.risk, item.stage) for item in (plain, quoted, bare)] == [
        ("safe", "raw"), ("inferred", "repaired"), ("safe", "repaired"),
    ]  # fmt: skip
    assert [(each.line, each.column, each.path) for each in bare.rewrites] == [(2, 3, ("a",)), (2, 6, ("a",))]
    assert bare.locate(["a"]) == (34, 38)
    twin = pickle.loads(pickle.dumps(bare))
    assert (twin, twin.value, twin.locate(["a"])) == (bare, {"a": None}, (34, 38))


def test_a_pickled_item_names_only_its_public_type_and_an_old_one_opens():
    _, item = iter_items("[1,\n {a: None}]")
    assert b"streaming" not in pickle.dumps(item) and b"text.lines" not in pickle.dumps(item)
    alone = pickle.dumps(repair("{a: None}"), 0)[:-1]
    old = (
        b"calmostjson.streaming.excerpts\nItem\n("
        + alone
        + b"calmostjson.text.lines\nPlace\n(I5\nI2\nI2\ntRtR."
    )
    assert pickle.loads(old) == item and type(item) is Item


@pytest.mark.parametrize("size", [1, 10_000])
@pytest.mark.parametrize(
    ("text", "expected", "code"),
    [
        ('[{"a": 1}, {"a": "cut he', [{"a": 1}], "risk"),
        ('[{"a": 1}, {"a": 2}', [{"a": 1}, {"a": 2}], "risk"),
        ("[10, 20, 3", [10, 20], "risk"),
        ("[10, 20, oops, 30]", [10, 20], "not-allowed"),
        (LIST[:-5], ROWS[:-1], "risk"),
        ('[{{"a": 1}}, {{"a": "cut he', [{"a": 1}], "risk"),
        ('[{"a": 1}, {"a": 2}, {"a": 3 * 4}, {"a": 4}]', [{"a": 1}, {"a": 2}], "not-allowed"),
        (LIST.replace('"n": 20', '"n": 2 * 10'), ROWS[:20], "not-allowed"),
        ('{"a": 1}', [], "schema"),
        ("Sorry.", [], "no-json"),
        ("", [], "empty"),
    ],
    ids=lambda each: str(each)[:12],
)
def test_a_fault_raises_after_the_entries_before_it(text, expected, code, size):
    items, _, error = run(text, size=size)
    assert error.code == code and error.doc[: error.pos] == text[: error.pos]
    assert values(items) == expected


@pytest.mark.parametrize("path", [(), None])
def test_later_text_that_overturns_an_item_raises(path):
    items, _, error = run(f"{LIST}\n{PROSE}</think>\n[7, 8]", path)
    assert (values(items), error.code) == (ROWS if path == () else [ROWS], "overturned")


@pytest.mark.parametrize(("text", "last"), [('[1, {"a": "cut he', {"a": "cut he"}), ("[1, 25", 25)])
def test_a_cut_entry_may_be_allowed(text, last):
    items = list(iter_items(text, max_risk="lossy"))
    assert [(item.value, item.truncated) for item in items] == [(1, False), (last, True)]
    check_record(items[1], text)


def test_max_risk_covers_entries_and_what_lies_between_them():
    for text in (LIST.replace("row 9", 'a "b" c'), LIST.replace('row 8"}', 'row 8"}}')):
        items, _, error = run(text, max_risk="safe")
        assert (values(items), error.code) == (ROWS[:9], "risk")
        assert text.index("row 8") < error.pos < text.index("row 10")


def test_the_schema_is_that_of_one_item():
    text = json.dumps(ROWS, indent=1).replace('"n": 7,', '"n": "7",')
    assert [item.instance for item in iter_items(pieces(text, 9), schema=Row, coerce=True)] == [
        Row(**row) for row in ROWS
    ]
    items, _, error = run(text, schema={"properties": {"n": {"type": "integer"}}})
    (problem,) = error.problems
    assert isinstance(error, SchemaError) and values(items) == ROWS[:7]
    assert (problem.path, problem.pos, problem.line, problem.column) == (("n",), text.index('"7"'), 31, 8)
    assert (error.pos, error.lineno) == (problem.pos, 31)


def test_validators_run_once_for_each_item():
    seen = []

    class Counted(Row):
        def model_post_init(self, _):
            seen.append(self.n)

    assert len(list(iter_items(pieces(repr(ROWS), 5), schema=Counted))) == 30 and seen == list(range(30))


def test_the_schema_accounts_for_unquoted_words():
    text = LIST.replace('"row 3"', "pending")
    assert run(text, schema=Row, coerce=True)[0][3].instance == Row(n=3, say="pending")
    items, _, error = run(text.replace("pending", "f(x)"), schema=Row, coerce=True)
    assert (values(items), error.code) == (ROWS[:3], "not-allowed")


@pytest.mark.parametrize("answer", [f"```json\n{LIST}\n```", LIST], ids=["fenced", "bare"])
def test_a_sample_that_misses_the_schema_is_passed_over(answer):
    text = f'The form is:\n[{{"n": "int", "say": "str"}}]\n{PROSE}\n{answer}'
    items, lag, error = run(text, schema=Row, max_risk="lossy")
    assert (values(items), error) == (ROWS, None) and lag <= 200


@pytest.mark.parametrize(
    ("module", "opener", "row", "closer"),
    [("php", "$rows = array(", "array('n' => %d)", ");"), ("lua", "{", "{n = %d}", "}")],
)
def test_a_user_s_brackets(module, opener, row, closer):
    text = opener + ", ".join(row % n for n in range(60)) + closer
    items, lag, error = run(text, size=5, dialect=Dialect().extend(EXAMPLES / f"{module}.lark"))
    assert (values(items), error) == ([{"n": n} for n in range(60)], None) and lag <= 200


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_bytes(encoding):
    items = list(iter_items(pieces('["한😀", {é: 1}]'.encode(encoding), 1)))
    assert [(item.value, item.span) for item in items] == [("한😀", (1, 5)), ({"é": 1}, (7, 13))]


def test_bad_input():
    items, _, error = run(b'[{"a": 1}, "\xff"]')
    assert (values(items), error.code, error.pos) == ([{"a": 1}], "encoding", 12)
    items, _, error = run(LIST, limits=Limits(max_length=60))
    assert values(items) == ROWS[:2] and isinstance(error, LimitError)
    pytest.raises(ValueError, iter_items, [], max_risk="none")
    pytest.raises(TypeError, list, iter_items(["[", b"]"]))


def test_awaited_chunks():
    async def chunks():
        for piece in pieces(LIST[:-1], 7):
            yield piece

    async def collect(seen):
        async for item in aiter_items(chunks()):
            seen.append(item.value)

    seen = []
    pytest.raises(RepairError, asyncio.run, collect(seen))
    assert seen == ROWS


@pytest.mark.parametrize("write", [repr, json.dumps])
@pytest.mark.parametrize("path", [(), None])
@pytest.mark.parametrize(
    "odd",
    ["1", "'a' 'b'", r"'C:\new\table'", r'"a\nb"', "'''a'''", "Nonesuch", "{'a': 1, \"a\": 2}", "2 * 3"],
)
def test_large_chunks_give_what_small_ones_do(write, path, odd):
    rows = [write({**row, "flags": [None, True, "", "it's", "a\nb"]}) for row in ROWS * 2]
    rows[40] = f"{{'odd': {odd}}}"
    text = "\n".join(rows) if path is None else f"[{', '.join(rows)}]"
    small, large = (
        [
            (each.code, each.pos) if isinstance(each, RepairError) else (each.value, each.span, each.rewrites)
            for each in iter_items(pieces(text, size), path, return_errors=True, max_risk="lossy")
        ]
        for size in (3, 100_000)
    )
    assert small == large and len(large) == len(rows)
    for item in islice(iter_items(text, path), 40):
        check_record(item, text)
        assert item.risk == "safe" and item.value["flags"] == [None, True, "", "it's", "a\nb"]


LINES = "".join(json.dumps(row) + "\n" for row in ROWS)


@pytest.mark.parametrize("size", [1, 50, 10_000])
@pytest.mark.parametrize(
    "text",
    [
        LINES,
        LINES.replace("\n", "\r\n").strip(),
        LINES.replace("\n", ""),
        LINES.replace('"row 7"', '"a "b" c"').replace('"n": 20', "n: None"),
        f"<think>\n{LINES}</think>\nAs [2] says:\n{PROSE}\n```json\n{LINES}```\n{PROSE} [3].",
        '1\n"a"\n' + LINES,
        f'```json\n{{\n "why": "So:\n1. f(x) = {{1}}\n{PROSE * 2}",\n "n": 1\n}}\n```\n4 = [4]\n{PROSE}',
        "".join(f"{PROSE}\n```json\n{json.dumps(row, indent=row['n'] or None)}\n```\n" for row in ROWS[:3]),
        "".join(f"{PROSE}\n{json.dumps(row)}\n" for row in ROWS[:3]) + PROSE,
        "\n".join(json.dumps({"rows": ROWS, "n": n}, indent=2) for n in range(3)),
    ],
    ids=lambda each: each[:12],
)
def test_top_level_values_are_those_of_repair_all(text, size):
    items, lag, error = run(text, None, size)
    assert (items, error) == (repair_all(text), None) and lag <= 200 + size
    assert values(items) == values(repair_all(text))
    for item in items:
        check_record(item, text)


@pytest.mark.parametrize("size", [1, 10_000])
@pytest.mark.parametrize("at", [0, 1, 4, 5])
@pytest.mark.parametrize(
    "quotation",
    [
        '<tool_response>\n{"q": 1}\n{q: 2}\n3\n</tool_response>',
        '<example>{"q": 1}</example>',
        'It said: <tool_response>\n{"q": 1}\n</tool_response>',
        '<!--\n{"q": 1}\n-->',
        '/*\n{"q": 1}\n*/',
        '"""\n{"q": 1}\n"""',
        '> {"q": 1}',
        '# {"q": 1}',
    ],
)
def test_a_quoted_value_is_no_record(quotation, at, size):
    lines = [json.dumps(row) for row in ROWS[:5]]
    text = "\n".join([*lines[:at], quotation, *lines[at:], ""])
    items, _, error = run(text, None, size)
    assert (values(items), error) == (ROWS[:5], None)
    assert values(repair_all(text, max_risk="inferred")) == ROWS[:5]
    assert run(text, None, size, max_risk="safe")[2].rule == "lesser-value"


def test_quoted_values_are_the_records_where_there_is_no_other():
    text = f"<tool_response>\n{LINES}</tool_response>\n"
    assert values(run(text, None)[0]) == values(repair_all(text)) == ROWS


@pytest.mark.parametrize(
    "prose",
    [
        "以上是结果。\n希望对你有帮助",
        "Those are all.\n\nHope it helps!",
        "Это всё, надеюсь помог",
        "---\n**Notes**\n1. none is missing\n- all are new",
    ],
)
def test_prose_after_the_last_record_is_no_loss(prose):
    items, _, error = run(LINES + prose, None)
    assert (items, error) == (repair_all(LINES + prose, max_risk="safe"), None) and values(items) == ROWS


def test_a_closer_too_many_after_an_item_is_reported():
    text = '{\n "a": 1\n}\n}\n'
    items, _, error = run(text + '{\n "a": 2\n}\n', None)
    assert (values(items), error) == ([{"a": 1}, {"a": 2}], None)
    assert [(each.rule, each.line) for each in items[1].rewrites] == [("surplus-bracket", 4)]
    error = run(text, None, max_risk="safe")[2]
    assert (error.rule, error.lineno) == ("surplus-bracket", 4)
    assert run(text, None)[2] is None


@pytest.mark.parametrize("size", [1, 50])
@pytest.mark.parametrize("before", ["", "Here you go:\n"])
@pytest.mark.parametrize("gap", ["", " ", "\n"])
def test_markup_in_a_string_of_an_unfinished_value_is_text(before, gap, size):
    tip = {"tip": 'Write </think>{"a": 1} [1] ```json', "next": {"a": [1]}, "why": PROSE, "more": {"b": 2}}
    expected = [tip, ROWS[0], tip, ROWS[1]]
    items, _, error = run(before + gap.join(json.dumps(each, indent=1) for each in expected), None, size)
    assert (values(items), error) == (expected, None)


@pytest.mark.parametrize("line", ["5 %s", "callback(%s);", "x = %s"])
def test_what_leads_up_to_an_unfinished_value_waits_for_it(line):
    text = f'Hi:\n{{"a": 1}}\n{line % LIST}\n'
    items, _, error = run(text, None, 3)
    assert (values(items), error) == ([{"a": 1}, ROWS], None)


@pytest.mark.parametrize("dialect", ["llm", "json"])
def test_a_bad_line_raises_in_its_place(dialect):
    text = LINES + '{"n": 3 * 4}\n'
    endless = (text if n == 0 else LINES for n in count())
    items = iter_items(endless, None, dialect=dialect)
    assert values(islice(items, 30)) == ROWS
    error = pytest.raises(RepairError, next, items).value
    assert (error.pos, error.lineno, error.colno) == (text.index("*"), 31, 9)


@pytest.mark.parametrize("line", ["{", "oops", '{"n": 1, "say": "cut', '>a</b>"}'])
def test_no_line_vanishes(line):
    for text in (f"{LINES}{line}\n{LINES}", LINES + line):
        items, _, error = run(text, None)
        assert values(items) == ROWS and error.lineno == 31
        items, _, error = run(text, None, max_risk="lossy")
        assert error or "lossy" in [item.risk for item in items]


def test_an_earlier_entry_shows_how_backslashes_were_written():
    text = f'["C:\\dir", {LIST[1:-1]}, "D:\\temp\\bin", {LIST[1:]}'
    items, _, error = run(text)
    assert (values(items), error) == (["C:\\dir", *ROWS, "D:\\temp\\bin", *ROWS], None)


def test_an_earlier_entry_puts_a_later_escape_in_doubt():
    text = f'["\\alpha", {LIST[1:-1]}, "1 \\ne 2", "a\\tb", {LIST[1:]}'
    items, _, error = run(text)
    assert (values(items), error) == (repair(text).value, None)
    assert [(item.value, item.risk) for item in items[31:33]] == [
        ("1 \\ne 2", "inferred"),
        ("a\tb", "inferred"),
    ]


def test_an_endless_array_holds_little_more_than_its_text():
    chunks = chain("[", repeat(json.dumps({"say": "x" * 500, "n": [1, 2]}) + ", "))
    assert len(list(iter_items(LIST))) == 30
    tracemalloc.start()
    pytest.raises(LimitError, deque, iter_items(chunks, limits=Limits(max_length=500_000)), 0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3 * 500_000


def test_lines_take_constant_memory():
    line = json.dumps({"say": "x" * 2000}) + "\n"
    repair("{a: 1}")
    tracemalloc.start()
    total = sum(1 for _ in iter_items((line for _ in range(2000)), None, limits=Limits(max_length=5000)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert total == 2000 and peak < 100 * len(line)


def test_the_recipe_for_the_openai_client():
    from tests.support.openai_server import serving

    page = (ROOT / "docs" / "streams.md").read_text(encoding="utf-8")
    names = {}
    for example in doctest.DocTestParser().get_examples(page.split("### Recipe")[1].split("\n```\n")[0]):
        exec(example.source, names)
    seen, was_early, cities = threading.Event(), [], []

    def content():
        """Its second half waits until the first item was seen."""
        yield "Sure!\n```json\n{'cities': [{name: 'Oslo', people: '717,710'}, {name: 'Busan', people: 3266598"
        yield " " * 32
        was_early.append(seen.wait(10))
        yield '}, {"name": "The "Big" Apple", "people": 8478072},]}\n```'

    with serving(({"content": content()}, "stop")) as (client, requests):
        for city in names["cities"](client, "mock"):
            cities.append((city.name, city.people))
            seen.set()
    assert cities == [("Oslo", 717_710), ("Busan", 3_266_598), ('The "Big" Apple', 8_478_072)]
    assert was_early == [True] and requests[0]["stream"]


@pytest.mark.parametrize("key", ["n", "isNone", "None"])
@pytest.mark.parametrize("size", [3, 100_000])
def test_items_with_bare_keys_have_the_spans_and_rewrites_of_the_whole_text(key, size):
    for blanks in range(16):
        rows = (f"{{\n  {key}: '{'a' * (n % 5)}',\n  $mu: {n},\n  $isNone: {n % 7}\n}}" for n in range(30))
        text = f"The rows:{' ' * blanks}\n[{', '.join(rows)}]"
        items, whole = list(iter_items(pieces(text, size))), repair(text)
        assert [item.span for item in items] == [whole.locate([at]) for at in range(30)]
        rewrites = [each[:7] for item in items for each in item.rewrites]
        assert rewrites == [each[:7] for each in whole.rewrites[1:]]
