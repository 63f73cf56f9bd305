"""Quotes, backslashes and comments: what each kind means, and at what risk."""

import ast
import json
import pprint

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from almostjson import Dialect, RepairError, repair
from tests.support import cases
from tests.support.promises import check

SOURCE = r"""import re

SEP = "\\"

def f(x):
    "Splits at \n."
    return re.split("\t|\"", x + \
        "\u00e9")
"""

# The inside of a string as it is written, which is also its value.
AS_WRITTEN = [
    r"D:\x64\bin",
    r"..\build\x86\release",
    r"\\server\share",
    r"App\Http\resources",
    r"C:\temp\new\a.txt and \d",
    "C:\\temp\\\nD:\\temp",
    r"(\r?\n)+\s*",
    r"\/api\/v\d+\/",
    r"[\x00-\x1f]+",
    r"[\\/]\w+",
    r"\begin{pmatrix} a \\ b \end{pmatrix}",
    r"\text{max\_len} \le 3",
    r"we won\u27t",
    "a = 1\nprint('\\n'.join(x))",
    'print("a\\tb")',
    'open("C:\\\\data")',
    "gcc a.c \\\n  -o a",
]
WEIGHED = [
    (r"\x1b[0m\n", "\x1b[0m\n"),
    (r"\d, then\nNext", "\\d, then\nNext"),
    ("one\ntwo\\nthree", "one\ntwo\nthree"),
    (r"C:\\Users\\x\Documents", r"C:\Users\x\Documents"),
    (r"say \"a\nb\" or \q", 'say "a\nb" or \\q'),
    ("a\\\nb", "ab"),
    (r"max\_len", "max_len"),
    (r"\uc548\녕\ud558", "안녕하"),
    ("func f() {\n\\treturn\n}", "func f() {\n\treturn\n}"),
]
CERTAIN = [
    (r"caf\u00e9 \d", "café \\d"),
    (r"caf\xe9", "café"),
    ('say \\"a\\"\nnow', 'say "a"\nnow'),
    (r"C:\Users\Ada", r"C:\Users\Ada"),
]


@pytest.mark.parametrize(
    ("inside", "value", "risk"),
    [(text, text, "inferred") for text in AS_WRITTEN]
    + [(*row, "inferred") for row in WEIGHED]
    + [(*row, "safe") for row in CERTAIN],
)
def test_backslashes(inside, value, risk):
    result = check(f'{{"a": "{inside}", "n": 1}}')
    assert (result.value, result.risk) == ({"a": value, "n": 1}, risk)


@pytest.mark.parametrize("raw", ["\n", '"', '\n"\\'])
def test_source_code_comes_back_whole(raw):
    inside = "".join(each if each in raw else json.dumps(each)[1:-1] for each in SOURCE)
    assert check(f'{{"content": "{inside}", "n": 1}}').value == {"content": SOURCE, "n": 1}


@pytest.mark.parametrize(
    ("other", "path"),
    [
        (r'"\d"', r"C:\temp\new.txt"),
        (r'"\\a \\b \\c \d"', r"C:\temp\new.txt"),
        ('"a\nb"', r"C:\temp\new.txt"),
    ],
)
@pytest.mark.parametrize("padding", [0, 30])
@pytest.mark.parametrize("quote", "\"'")
def test_the_rest_of_the_document_puts_a_valid_escape_in_doubt(other, path, padding, quote):
    result = check("[" + "'x', " * padding + rf"{quote}C:\temp\new.txt{quote}, {other}, 1,]")
    assert (result.value[padding], result.risk) == (path, "inferred")


@pytest.mark.parametrize(
    "text", [r'["a\nb", "c",]', '["a\\nb", "c\nd"]', r"['a\nb', r'\d']", r'["a\nb" /* \d */]']
)
def test_other_repairs_leave_an_escape_safe(text):
    result = check(text)
    assert (result.value[0], result.risk) == ("a\nb", "safe")


@pytest.mark.parametrize(
    ("text", "other"), [(r'["\pi \times r"]', "\\pi \times r"), (r'["\q\nNext \\x"]', r"\q\nNext \\x")]
)
def test_the_other_reading_is_an_alternative(text, other):
    assert repair(text).alternatives[0] == [other]


@pytest.mark.parametrize(
    ("text", "dialect", "risk"),
    [
        ('{"name", "Bob"}', "llm", "inferred"),
        ('{"name", "Bob"}', "python", "safe"),
        ("{\"it's\": {1}, 'b': {'x'}}", "llm", "safe"),
    ],
)
def test_a_set_is_safe_only_in_python(text, dialect, risk):
    assert repair(text, dialect=dialect).risk == risk


def test_a_long_string_takes_few_rewrites():
    result = check('["' + "a\n" * 45_000 + r'\q\nNext"]')
    assert result.value == ["a\n" * 45_000 + "\\q\nNext"]
    assert result.risk == "inferred" and len(result.rewrites) < 10_000


SCALARS = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False)
TEXTS = st.text() | st.lists(st.sampled_from(["word ", "it's ", '"a" ', "\n", "x\t", "\\"])).map("".join)
LITERALS = st.recursive(
    SCALARS | TEXTS,
    lambda inner: st.lists(inner) | st.tuples(inner) | st.dictionaries(st.text(), inner),
    max_leaves=8,
)
PIECES = [
    *r"""a é \\ \n \' \" \x41 \101 \501 \0 \a \v \d \u00e9 \U0001F600 \N{BULLET} # //""".split(),
    "\\\n",
]
STRINGS = st.builds(
    lambda prefix, quote, pieces: prefix + quote + "".join(pieces) + quote,
    st.sampled_from(["", "", "r", "u", "R"]),
    st.sampled_from(["'", '"', "'''", '"""']),
    st.lists(st.sampled_from(PIECES), min_size=1, max_size=4),
)
SIDE_BY_SIDE = st.builds(
    str.join, st.sampled_from([" ", "\n", " # c\n"]), st.lists(STRINGS, min_size=1, max_size=3)
)
NUMBERS = st.text("0_19.e-xbo", min_size=1, max_size=5)


@pytest.mark.filterwarnings("ignore")
@settings(max_examples=400)
@given(st.lists(SIDE_BY_SIDE | NUMBERS | st.just(""), max_size=3))
def test_python_reads_as_python_does(items):
    text = f"[None, {', '.join(items)}]"
    try:
        expected = json.loads(json.dumps(ast.literal_eval(text), allow_nan=False))
    except (SyntaxError, ValueError, TypeError):
        expected = None
    result = check(text, dialect="python")
    assert (result and result.value) == expected


@settings(max_examples=100)
@given(LITERALS, st.sampled_from(["python", "llm"]))
def test_what_pprint_wraps_is_joined_safely(value, dialect):
    result = check(pprint.pformat([value, 1], width=12), dialect=dialect)
    assert cases.same(result.value, json.loads(json.dumps([value, 1])))
    assert result.risk == "safe"


@pytest.mark.parametrize("text", ["['a'\n 'b', 'c']", '["a "\n "it\'s", "c"]'])
def test_what_pprint_would_not_write_lacks_a_comma(text):
    assert len(check(text).value) == 3


@pytest.mark.parametrize("dialect", ["jsonc", "json5", "python"])
@pytest.mark.parametrize("text", ["[1,,]", '{"a": 1,,}', "[,]", '{"a": 1 // c }', '{"a": 1 # c }'])
def test_narrow_dialects_refuse(text, dialect):
    assert check(text, dialect=dialect) is None


@pytest.mark.parametrize(
    "comment", ['// it\'s "y"', "# see [1], or http://x.org/a", "// :]", '//"c": 3}', "/* } */", "#todo"]
)
@pytest.mark.parametrize("line", ['"a": "x" {}\n,', '"a": "x", {}\n', '{}\n"a": "x",'])
def test_ordinary_comments_are_safe(comment, line):
    result = check("{\n" + line.format(comment) + '"b": 2\n}')
    assert (result.value, result.risk) == ({"a": "x", "b": 2}, "safe")


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ('["a"//b",\n "c"]', ['a"//b', "c"]),
        ('{"t": "Type "# Title" here",\n "n": 1}', {"t": 'Type "# Title" here', "n": 1}),
        ('{"a": {"b": 1 # c }, "d": 2}', {"a": {"b": 1}, "d": 2}),
        ('{\n "a": {"b": 1 // c },\n "d": 2\n}', {"a": {"b": 1}, "d": 2}),
        ('{"a": 1 // one, "b": 2}', {"a": 1, "b": 2}),
        ('[#fff,\n #000,\n "red"]', ["#fff", "#000", "red"]),
        ('["a",\n #ff8800\n]', ["a", "#ff8800"]),
        ('[//cdn.x.org/a.js,\n "b"]', ["//cdn.x.org/a.js", "b"]),
        ('{"n": 10//3,\n "m": 1}', {"n": "10//3", "m": 1}),
    ],
)
def test_what_may_be_no_comment_is_never_safe(text, value):
    result = check(text, dialect="salvage")
    assert (result.value, result.risk) == (value, "inferred")
    strict = check(text)
    assert strict is None or (strict.value, strict.risk) == (value, "inferred")


def test_a_join_with_nothing_between_records_no_empty_rewrite():
    assert check("['a''']", dialect="python").value == ["a"]


def test_a_narrow_dialect_has_no_doubt_about_comments():
    result = check('["a"//b"\n]', dialect="jsonc")
    assert (result.value, result.risk) == (["a"], "safe")


@pytest.mark.parametrize(
    ("text", "value", "risk"),
    [
        ('{a:<|"|>C:\\new "x"<|"|>}', {"a": 'C:\\new "x"'}, "safe"),
        ("{&#x27;a&#x27;: &quot;\\&quot;b\\&quot; ?x&copy=1&quot;}", {"a": '"b" ?x&copy=1'}, "inferred"),
        ('{"a": ```py\r\nx = "\\n"\r\ny\r\n```, "n": 1}', {"a": 'x = "\\n"\ny', "n": 1}, "inferred"),
        (r'{\"q\": \"say \\"no\\", ok\", \"n\": 1}', {"q": 'say "no", ok', "n": 1}, "inferred"),
        (r"{\"q\": \"C:\\\\\", \"r\": \"\"}", {"q": "C:\\", "r": ""}, "safe"),
        (r'{""a"": ""x\""y"", ""b"": """"}', {"a": 'x"y', "b": ""}, "safe"),
        ("[r'a\\n", ["a\\n"], "lossy"),
        ('[1, <|"|>a\\n', [1, "a\\n"], "lossy"),
        ("['''a\nb", ["a\nb"], "lossy"),
        (r"[\"a\\\"b\\", ['a"b'], "lossy"),
    ],
)
def test_other_quotes(text, value, risk):
    result = check(text)
    assert (result.value, result.risk) == (value, risk)


@pytest.mark.parametrize(
    ("text", "value", "risk"),
    [
        ('{"a": 1, NOTE "b": 2}', {"a": 1, "b": 2}, "lossy"),
        ('{"a": "x" (roughly), "b": 2}', {"a": "x", "b": 2}, "lossy"),
        ('{"b": "x" true}', {"b": "x"}, "lossy"),
        ('{"a": }', {"a": None}, "lossy"),
        (
            '{"t": One, two.\nNote: "hi" there,\n "n": 1}',
            {"t": 'One, two.\nNote: "hi" there', "n": 1},
            "inferred",
        ),
        ("{a: foo\nB: bar\n}", {"a": "foo", "B": "bar"}, "inferred"),
        ('{"a": smile :), "b": f(x)}', {"a": "smile :)", "b": "f(x)"}, "inferred"),
        ("{u: User { id: 1 }}", {"u": {"id": 1}}, "inferred"),
        ("[1\n...]", [1], "lossy"),
    ],
)
def test_salvage(text, value, risk):
    result = check(text, dialect="salvage")
    assert (result.value, result.risk) == (value, risk)


def test_a_last_parenthesis_is_no_text():
    result = check("[1, 2)", dialect="salvage")
    assert result is None or result.value == [1, 2]


def with_module(tmp_path, text):
    (tmp_path / "mine.lark").write_text(f"//@ rewrite mine safe my own\n{text}\n", encoding="utf-8")
    return Dialect("llm").extend(tmp_path / "mine.lark")


def test_a_users_quotes_can_be_long_and_cut_off(tmp_path):
    module = "%extend string: angled\n//@ quotes << >>\n//@ action string\nangled: /<<.*?>>/"
    assert repair('[<<a "b">>, <<c', dialect=with_module(tmp_path, module)).value == ['a "b"', "c"]


def test_keep_leaves_one_child(tmp_path):
    dialect = with_module(tmp_path, '%extend value: box\n//@ keep object\nbox: "box(" object ")"')
    assert repair("[box({'a': 1,})]", dialect=dialect).text == '[{"a": 1}]'


def test_the_string_action_needs_two_quotes(tmp_path):
    module = '%extend value: oid\n//@ quotes < >\n//@ action string\noid: "oid(" number ")"'
    dialect = with_module(tmp_path, module)
    with pytest.raises(RepairError, match="not between two quotes"):
        repair("[oid(12)]", dialect=dialect)


def test_a_string_that_ends_in_an_escaped_quote_is_not_read_again_as_closed():
    result = check('{"dir": "C:\\Users",\n"say": "\\n or \\"hi\\",\n"n": 1}')
    assert result.value == {"dir": "C:\\Users", "say": '\n or "hi"', "n": 1}


@pytest.mark.parametrize(
    "text, value",
    [
        ('{"a": """x", "b": 1}', '""x'),
        ("{'a': '''x', 'b': 1}", "''x"),
        ('{"a": """\n  x\n""\n, "b": 1}', '""\n  x\n"'),
    ],
)
def test_three_quotes_that_never_close_are_a_guess(text, value):
    result = repair(text)
    assert (result.value, result.risk) == ({"a": value, "b": 1}, "inferred")
