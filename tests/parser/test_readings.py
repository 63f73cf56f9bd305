"""What damaged text means. Each row is a kind of fault, with its right value."""

import pytest

from almostjson import RepairError, repair
from tests.support import cases
from tests.support.promises import check

SAFE = [
    ('{"a": [1, 2,], "s": "keep,]",}', {"a": [1, 2], "s": "keep,]"}),
    ('{"u": "http://x/y" // link\n, /* next */ "n": 2}', {"u": "http://x/y", "n": 2}),
    ('{"a": "x" // it\'s "y"\n}', {"a": "x"}),
    ("{'say': 'a \"b\" and c\\'s'}", {"say": 'a "b" and c\'s'}),
    ("{“제목”: [‘비’, “바람”]}", {"제목": ["비", "바람"]}),
    ('{"a": "b" "c": "d"}', {"a": "b", "c": "d"}),
    ("[, 1,, 2]", [1, 2]),
    ("[+8, .25, 3., 0x2A, 1_000, 0o17]", [8, 0.25, 3.0, 42, 1000, 15]),
    ("{1: (2,), None: {3, 4}, 'e': set(), 'p': (5)}", {"1": [2], "null": [3, 4], "e": [], "p": 5}),
    ('{"a": "x" + \'y\' +\n "z"}', {"a": "xyz"}),
    ('{{"a": {{"b": 1}}}}', {"a": {"b": 1}}),
    (r"{\"a\": \"say \\\"hi\\\"\"}", {"a": 'say "hi"'}),
    ('{"code": """x = "1"\nprint(x)"""}', {"code": 'x = "1"\nprint(x)'}),
    ('{"poem": "one\r\ntwo"}', {"poem": "one\ntwo"}),
    (r'{"re": "\d+\s"}', {"re": r"\d+\s"}),
    (r"['\x41\U0001F600', r'\d\n']", ["A😀", r"\d\n"]),
    (r'{"valid": "a\tb\nc",}', {"valid": "a\tb\nc"}),
    ("[" + "{'a': 'x', 'b': None}, " * 20 + "1,]", [{"a": "x", "b": None}] * 20 + [1]),
]
INFERRED = [
    (
        '{"a": "He said, "Hello, world", and left.", "b": 1}',
        {"a": 'He said, "Hello, world", and left.', "b": 1},
    ),
    ('{"a": "5" x 7" frame", "b": "11""}', {"a": '5" x 7" frame', "b": '11"'}),
    ('{"a": "options: "a", "b", "c"", "b": 1}', {"a": 'options: "a", "b", "c"', "b": 1}),
    ('["he said "yes"", "no"]', ['he said "yes"', "no"]),
    ('{"q": "use {"k": "v", "n": 1} here"}', {"q": 'use {"k": "v", "n": 1} here'}),
    ('{"q": "<a href="//x.org" class="y">z</a>"}', {"q": '<a href="//x.org" class="y">z</a>'}),
    ('{"q": "split "#!" and " #! ". Done.",\n"n": 1}', {"q": 'split "#!" and " #! ". Done.', "n": 1}),
    ('{"q": "他说"好"然后走了"}', {"q": '他说"好"然后走了'}),
    ('[“a”, "an 11" board"]', ["a", 'an 11" board']),
    ("{'a': 'it's', 'b': ['x', 1.5, 'the dogs' bowl']}", {"a": "it's", "b": ["x", 1.5, "the dogs' bowl"]}),
    ('{"a": “x", "b": "y”, "c": \'z"}', {"a": "x", "b": "y", "c": "z"}),
    ('{"a": "x, "b": "y"}', {"a": "x", "b": "y"}),
    ('{"a": x", "b": "y\n}', {"a": "x", "b": "y"}),
    ('{a": 1, "b: 2}', {"a": 1, "b": 2}),
    ('["a, "b", true]', ["a", "b", True]),
    ('{"a" 1, "b" "x"}', {"a": 1, "b": "x"}),
    ("[1 2 3]", [1, 2, 3]),
    ('{"a": [1, 2}', {"a": [1, 2]}),
    ('{"a": ["x", true, ["y"]}', {"a": ["x", True, ["y"]]}),
    ('{"a": {"b": 1], "c": 2}', {"a": {"b": 1}, "c": 2}),
    ('[{"a": 1, {"a": 2}]', [{"a": 1}, {"a": 2}]),
    ('[{"a": 1}}, {"a": 2}]', [{"a": 1}, {"a": 2}]),
    ('{"a": 1}, "b": 2}', {"a": 1, "b": 2}),
    ('{\n  "a": {\n    "x": 1,\n  "b": 2\n}', {"a": {"x": 1}, "b": 2}),
    ('"a": 1, "b": 2', {"a": 1, "b": 2}),
    ('{"a": "' + "x" * 500 + '"}, {"b": 2}', [{"a": "x" * 500}, {"b": 2}]),
    ('{"f": "so\n\\frac{1}{2} \\times \\beta\\nNext"}', {"f": "so\n\\frac{1}{2} \\times \\beta\nNext"}),
    (r'{"p": "C:\new\data\table.txt", "d": "C:\temp\"}', {"p": r"C:\new\data\table.txt", "d": "C:\\temp\\"}),
]
CUT_OFF = [
    ('{"a": [{"b": "par', {"a": [{"b": "par"}]}),
    ('{"a": 1, "b', {"a": 1}),
    ('{"a": 1, "b":', {"a": 1}),
    ('{"a": 1\n"b"', {"a": 1}),
    ('{"a": 9', {"a": 9}),
    ('{"a": 1e', {"a": 1}),
    ("[1, -", [1]),
    ("[fa", [False]),
    ('["caf\\u00', ["caf"]),
    ('["a\\ud83d', ["a"]),
    ('{"a": "say "hi" and', {"a": 'say "hi" and'}),
    ('{"a": "x}', {"a": "x"}),
    ('{{"a": 1}', {"a": 1}),
    ('["a" + "b', ["ab"]),
    ('{name":', {}),
    ("[{}, false, /* half a comm", [{}, False]),
    ('["a" + "', ["a"]),
    ('{"a": "b"\n// one\n// two\n// three\n// four\n// fi', {"a": "b"}),
    ('{"a": [1 2]\n' + "# a note\n" * 20, {"a": [1, 2]}),
    ("[[true] /* 1 */ /* 2 */ /* 3 */ /* 4 */", [[True]]),
    ('{"k": (1, 2)/* half a comm', {"k": [1, 2]}),
    ('{"metal": "Copper{"metal": "Cop', {"metal": "Cop"}),
    ('{"a": {"b": 1}\n\nThat is all.', {"a": {"b": 1}}),
]
REFUSED = [  # ‸ marks the position
    ('{"state": ‸pending, "n": 1}', "not-allowed"),
    ('{"total": 3 ‸* 4}', "not-allowed"),
    ('{"xs": [1, ‸...]}', "not-allowed"),
    ('{"code": ‸0417}', "not-allowed"),
    ('{"a": {"ok": 1}, "b": ‸@@@, "c": [2]}', "not-allowed"),
    ('Result: [‸foo, {"a": 1}]', "not-allowed"),
    ('{"a": "x‸\\", "b": 1}', "ambiguous"),
    ('{"a": "{"\n "0": 5\n }‸"\n}', "syntax"),
    ("‸Sorry, I cannot do that.", "no-json"),
    (" \n‸", "empty"),
]
SALVAGED = [
    (
        '{"a": 117 * 3, "b": pending review, "c": 012}',
        {"a": "117 * 3", "b": "pending review", "c": "012"},
        "inferred",
    ),
    ("{n: 1,200, url: http://x.org/a}", {"n": "1,200", "url": "http://x.org/a"}, "inferred"),
    ('{"a" = 1; "b" => 2}', {"a": 1, "b": 2}, "inferred"),
    ('{"a": , "b": [1, ...], "c": ObjectId("x")}', {"a": None, "b": [1], "c": "x"}, "lossy"),
]


@pytest.mark.parametrize(
    ("text", "value", "risk"), [(*row, "safe") for row in SAFE] + [(*row, "inferred") for row in INFERRED]
)
def test_value_and_risk(text, value, risk):
    result = check(text)
    assert cases.same(result.value, value)
    assert (result.risk, result.stage, result.truncated) == (risk, "repaired", False)


@pytest.mark.parametrize(("text", "value"), CUT_OFF)
def test_cut_off(text, value):
    result = check(text)
    assert cases.same(result.value, value)
    assert (result.risk, result.truncated) == ("lossy", True)


@pytest.mark.parametrize(("marked", "code"), REFUSED)
def test_refusal(marked, code):
    with pytest.raises(RepairError) as caught:
        repair(marked.replace("‸", ""))
    assert (caught.value.code, caught.value.pos) == (code, marked.index("‸"))


@pytest.mark.parametrize(("text", "value", "risk"), SALVAGED)
def test_salvage_reads_what_llm_refuses(text, value, risk):
    with pytest.raises(RepairError, match="salvage"):
        repair(text)
    result = check(text, dialect="salvage")
    assert (result.value, result.risk) == (value, risk)


def test_a_tie_shows_both_readings():
    with pytest.raises(RepairError) as caught:
        repair(r'{"a": "x\", "b": 1}')
    assert sorted(reading["a"] for reading in caught.value.readings) == ['x"', "x\\"]
    assert '"x\\""' in str(caught.value) and '"x\\\\"' in str(caught.value)


@pytest.mark.parametrize(
    "text",
    [
        """{"answer": '{"1': 'a', '2': 'b'}"\n}""",
        '{"id": 7, "route": {"step": 1}, {"step": 2}}',
        '{"a": "x" true}',
        '{"a": "x" y, "b": 1}',
        '{"a": ["x"], ["y"]}',
    ],
)
def test_a_far_fetched_reading_is_refused(text):
    assert check(text) is None


def test_a_fault_in_every_record_of_a_long_list():
    text = "[" + ", ".join(f'{{"say": "the "big {n}" one", "w": "{n}" wide, 1"x"}}' for n in range(60)) + "]"
    assert check(text).value == [{"say": f'the "big {n}" one', "w": f'{n}" wide, 1"x'} for n in range(60)]


@pytest.mark.parametrize("text", ["{1: 'a', '1': 'b'}", "{a: 1, 'a': 2}", '{"a": 1}, "a": 2}'])
def test_a_collision_made_by_a_repair_is_lossy(text):
    assert "key-collision" in [rewrite.rule for rewrite in check(text).rewrites]


def test_a_plain_duplicate_is_no_collision():
    result = check("{'a': 1, 'a': 2}")
    assert (result.value, result.risk) == ({"a": 2}, "safe")
