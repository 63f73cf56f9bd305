"""What the habit of a document's writer makes of its backslashes."""

import json
from collections import Counter

import pytest

from almostjson import Dialect, repair, repair_all, tool_calls
from almostjson.parser.reader import reader_for
from almostjson.text.edits import patch, unbundled
from tests.support import backslash_habits, cases
from tests.support.hard_damage import DEVELOPMENT
from tests.support.promises import check

FRAMES = ["```json\n%s\n```", "Here it is [1]: %s Is that all?", "<think>hm</think>%s", "[%s,]"]
PLAINLY_TEXT = [
    r"\frac{1}{2} \times 3",
    r"$\boxed{7}$",
    r"$\theta \to \nu$",
    r"a \neq b",
    r"\text{cm}",
    r"C:\new\table",
    r"saved in D:\temp\report.txt",
    r"..\tests\new.py",
    r"src\test.py",
    r"\\nas\backup\todo",
    r"\bword\b",
]
ORDINARY = [
    r"Steps:\nnext\ttab",
    r"Q:\nwhy\nA:\nbecause",
    r"Plan C:\nnothing\nmore",
    r"def f(x):\n\treturn x\n",
    r"x = 1\neq = 2\nu = 3",
    r"a.txt\nb.txt",
    r"size\tfile.txt\n2\tb.txt",
    r"one\r\ntwo",
    r"\\frac{1}{2} in C:\\new",
    r"print(\"a\\n\")\n",
]


def member(result):
    return result.value[0]["a"] if isinstance(result.value, list) else result.value["a"]


@pytest.mark.parametrize("frame", FRAMES)
@pytest.mark.parametrize("inside", PLAINLY_TEXT)
def test_plain_latex_and_paths_keep_their_backslashes(frame, inside):
    result = check(frame % f'{{"a": "{inside}"}}')
    assert (member(result), result.risk) == (inside, "inferred")


@pytest.mark.parametrize("frame", FRAMES)
@pytest.mark.parametrize("inside", ORDINARY)
def test_ordinary_escapes_stay_safe(frame, inside):
    result = check(frame % f'{{"a": "{inside}"}}')
    assert (member(result), result.risk) == (json.loads(f'"{inside}"'), "safe")


@pytest.mark.parametrize(
    "inside",
    ["a\nb", r"\( \frac{a}{\alpha} \)", "\\times\n\\d \\12", r"\frac \_", r"\frac\n", "a\tb\n", r"\frac\u1"],
)
def test_a_string_reads_the_same_with_and_without_its_tokens(inside):
    by_search, by_tokens = (reader_for(Dialect(), records_tokens=each).escapes for each in (False, True))
    ours, theirs = (each.read(inside, 0, len(inside), each.json_quotes) for each in (by_search, by_tokens))
    assert ours._replace(edits=unbundled(ours.edits)) == theirs
    assert patch(inside, ours.edits, 0, len(inside)) == patch(inside, theirs.edits, 0, len(inside))


def test_valid_json_and_valid_lines_are_left_alone():
    line = r'{"a": "\frac"}'
    assert repair(line).value == {"a": "\frac"}
    assert repair_all(f'{line}\n{{"b": 1,}}\n')[0].value == {"a": "\frac"}


def test_a_framed_call_keeps_its_latex_and_the_layout_of_its_code():
    arguments = r'{"tex": "\begin{a}\n\frac{1}{2}", "code": "if a:\n\treturn\n"}'
    (call,) = tool_calls(f'<tool_call>{{"name": "write", "arguments": {arguments}}}</tool_call>')
    assert call.arguments == {"tex": "\\begin{a}\n\\frac{1}{2}", "code": "if a:\n\treturn\n"}


def test_a_valid_line_break_in_a_literal_of_code_is_flagged():
    result = check(r"""{"a": "print('\n'.join(rows))",}""")
    assert (result.value["a"], result.risk) == ("print('\n'.join(rows))", "inferred")


@pytest.mark.parametrize(
    ("written", "value"),
    [
        # Escaped for no need.
        (r'"\$ref"', "$ref"),
        (r'"Call \`run\` first."', "Call `run` first."),
        (r'"\_a \*b\* \(c\)\."', "_a *b* (c)."),
        (r'"C:\\dir \(old\)"', r"C:\dir (old)"),
        (r"`a \${b} \\n`", r"a ${b} \n"),
        (r'"costs \$5"', "costs $5"),
        (r'"Optional\[str\]"', "Optional[str]"),
        (r'"it \( see the note \)"', "it ( see the note )"),
        (r'"rich\\markdown\.py"', r"rich\markdown.py"),
        (r'`echo "\\\${a}" \\' + "\n b`", 'echo "\\${a}" \\\n b'),
        # Needed by a pattern, a formula or a program.
        (r'"^a\.b$"', r"^a\.b$"),
        (r'"^\\d+\.\\d+$"', r"^\d+\.\d+$"),
        (r'"so \(P = \$5\)\nor so"', "so \\(P = \\$5\\)\nor so"),
        (r'"echo \$a $b"', r"echo \$a $b"),
        (r'"f(\@list)"', r"f(\@list)"),
        (r'"\\[\n\text{a}\n\\] \("', "\\[\n\\text{a}\n\\] \\("),
        (r'''"s = 'it\'s late'\nprint(s)"''', "s = 'it\\'s late'\nprint(s)"),
        (r'''"f.write(b'\x00')"''', r"f.write(b'\x00')"),
        (r'"#define A \\n  1 /* \d */"', "#define A \\\n  1 /* \\d */"),
        (r'"s = \"\\n\"\nre.split(r\"\s\", s)"', 's = "\\n"\nre.split(r"\\s", s)'),
        ('"""\nprint(\'\\n\'.join(rows))\n"""', "\nprint('\\n'.join(rows))\n"),
        ('"""a\nprintf("\\"%s\\"\\t", b)"""', 'a\nprintf("\\"%s\\"\\t", b)'),
        (r""" "c = '\'';\nputchar(c);" """, "c = '\\'';\nputchar(c);"),
        (r'"5\% \& more"', r"5\% \& more"),
        (r'"triangle \(ABC\)"', r"triangle \(ABC\)"),
        (r'"\( x \)"', r"\( x \)"),
        (r'"C:\new files\"', "C:\\new files\\"),
        (r'"cp \"$a\" \"', 'cp "$a" \\'),
        (r'"a.replace(/\n/g, b).split(/\s/)"', r"a.replace(/\n/g, b).split(/\s/)"),
        (r""" "{ red: '\x1B[31m' }" """, r"{ red: '\x1B[31m' }"),
        ('"""Two lines.\nThe escape \\\\b is one."""', "Two lines.\nThe escape \\b is one."),
        # Bytes.
        (r"b'caf\xc3\xa9'", "café"),
        (r"b'caf\xe9'", "café"),
    ],
)
def test_where_two_readings_are_plausible_the_better_is_inferred(written, value):
    result = check(f'{{"a": {written}, "n": 1}}')
    assert (result.value, result.risk) == ({"a": value, "n": 1}, "inferred")


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ('"\\\\frac{1}{2}\nx"', "\\frac{1}{2}\nx"),
        ('"a\nputs(\\"b\\\\n\\");"', 'a\nputs("b\\n");'),
        (r'["one line\nand another", "\d"]', ["one line\nand another", r"\d"]),
        (r""" "a.join(\', \')" """, "a.join(', ')"),
        (r'"\( x + 1 \)"', r"\( x + 1 \)"),
    ],
)
def test_with_one_plausible_reading_the_result_is_safe(written, value):
    result = check(f'{{"a": {written}, "n": 1}}')
    assert (result.value, result.risk) == ({"a": value, "n": 1}, "safe")


@pytest.mark.parametrize(
    "inside", [r"src\new", r"ends in \n", r"cut the \n off", r"( )(.*)(\n)", r"put it in C:\new or here"]
)
def test_a_line_break_that_may_be_text_is_in_doubt_beside_a_stray_backslash(inside):
    assert check(f'["{inside}", "\\d"]').risk == "inferred"


@pytest.mark.parametrize("quote", "\"'")
def test_ordinary_line_breaks_stay_beside_latex_in_a_long_list(quote):
    lines = [f"Line {number}" + "\nAnd more" * 40 + end for number in range(30) for end in ("", " [")]
    text = json.dumps([*lines, "\frac"]).replace('"', quote)[:-1] + ",]"
    assert check(text).value == [*lines, r"\frac"]


def test_bytes_that_are_cut_off_lose_half_a_letter():
    assert check(r"[b'\xc3\xa9a\xc3").value == ["éa"]


@pytest.mark.parametrize("padding", [0, 30])
def test_one_string_shows_how_the_others_were_written(padding):
    result = check("[" + '"x", ' * padding + r'"\[ab\]", "c\_d", "\(ef\)"]')
    assert result.value[padding:] == ["[ab]", "c_d", "(ef)"]


def test_a_block_string_says_nothing_of_the_others():
    result = check('{"a": """x\n\\d \\s""", "b": "C:\\\\dir\\nnext"}')
    assert (result.value, result.risk) == ({"a": "x\n\\d \\s", "b": "C:\\dir\nnext"}, "safe")


def test_an_escaped_opening_quote_is_no_valid_string():
    assert check('{"a": "x\ny",\n"b": \\"hi\\""\n}').value["a"] == "x\ny"


def test_generated_habits_are_mostly_read_rightly():
    strings = backslash_habits.material(DEVELOPMENT, each=20)
    rows = backslash_habits.cases(1, 20, strings)
    verdicts = Counter(cases.verdict(row, *cases.ours(row["input"])) for row in rows)
    assert verdicts[cases.RIGHT] >= 0.9 * len(rows)
    assert verdicts[cases.SILENT] <= 0.01 * len(rows)
