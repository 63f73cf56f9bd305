"""A mistake in a user's module is shown where it is."""

import pickle
import re
import warnings
from importlib.resources import files

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from almostjson import Dialect, GrammarError, GrammarWarning
from almostjson.dialect import extended
from tests.support.promises import check

EXAMPLES = {
    file.name: file.read_text(encoding="utf-8")
    for file in files("almostjson.grammars.examples").iterdir()
    if file.name.endswith(".lark")
}
REWRITE = "//@ rewrite mine inferred it is mine\n"
NIL = REWRITE + "%extend literal: nil\n"
HERE = "☞"


def load(text):
    return extended(Dialect(), "mine.lark", text, {"iso_date": str})


def place_marked_in(text):
    before = text[: text.index(HERE)]
    return before.count("\n") + 1, len(before.rpartition("\n")[2]) + 1


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('a ☞"x"', "a colon must follow `a`"),
        ('hash☞-rocket: "=>"', "has _ where"),
        ('a: "x" ☞("y" | ("z")\nb: "y"', r"\( is not closed"),
        ('a: "x" ☞)', "cannot stand here"),
        ('a: ☞"x\nb: "y"', "string is not closed"),
        ('a: ☞"' + "\\" * 200, "string is not closed"),
        ("A: ☞/" + "\\" * 200, "not closed on its line"),
        ("a: ☞'x'", "double quotes"),
        ("A: ☞/x\n// next", "not closed on its line"),
        ('☞/@ write null\na: "x"', "a directive with //@"),
        ('☞Nil: "x"', "cannot be a name"),
        ('a: "x" b☞: "y"', "one colon"),
        ("☞%extnd value: a", "write %extend"),
        ("☞%import .secrets.KEY", "common"),
        ("☞%importlocal.KEY", "not a statement"),
        ("☞%import common.NOTHING", "no such terminal"),
        ('☞%override string: "x"', "%override"),
        ("☞%extend value:", "nothing follows"),
        ("%extend ☞valeu: a", "did you mean value"),
        ("%extend ☞double_piece: NUMBER", "cannot be extended; these can"),
        ("%extend value: ☞nowhere", "nowhere is not defined"),
        ('%extend value: ☞nill\nnil: "nil"', r"did you mean nil \(line 2\)"),
        ('%extend value: nil\n☞nill: "nil"', "line 1 uses nil"),
        ('☞value: "x"', "%extend value"),
        ('a: "x"\n☞a: "y"', "already defined on line 1"),
        ('b: "x"\n☞A: b', "cannot use the rule b"),
        ('A: "x" B\n☞B: "y" A', "uses itself"),
        ("☞a: " + '"x"? ' * 30, "too many alternatives"),
        ("☞a: " + "(" * 2000 + '"x"' + ")" * 2000, "nested too deeply"),
        ("A: /a☞(/", "not valid"),
        ("A: /☞(?i)nil/", "/nil/i"),
        (r"""A: /(["'])a☞\1/""", "name the group"),
        (NIL + "//@ write 0\nnil: ☞/a*/", "can match empty"),
        ("☞%extend LINE_COMMENT: /-*/", "can match empty"),
        (REWRITE + '%extend value: a\n//@ write 0\n☞a: "x"?', "a new value match empty"),
        ('%extend literal: ☞"nil"', "nothing rewrites"),
        ('%extend literal: nil\n☞nil: "nil"', "above nil"),
        ('%ignore ☞";"', "delete"),
        ("//@ ☞rewrit a safe b", "did you mean `//@ rewrite"),
        ("//@ rewrite a ☞harmless b", "RISK is"),
        ("//@ rewrite ☞cut-off safe b", "taken"),
        ("//@ outranks sets ☞setz", "no built-in feature"),
        ('//@ cost ☞much\na: "x"', "whole number"),
        ("//@ ☞write x", "must stand above"),
        ('//@ write ☞0\na: "x"', "needs a `//@ rewrite"),
        (NIL + '//@ action ☞iso_dat\nnil: "x"', "did you mean iso_date"),
        (NIL + '//@ write ☞nul\nnil: "nil"', "`nul` is not JSON for a value"),
        (NIL + '//@ write ☞Infinity\nnil: "inf"', "cannot give JSON"),
        (REWRITE + '%extend key: k\n//@ write ☞1\nk: "one"', "for a key"),
        (REWRITE + '%extend colon: c\n//@ write ☞=\nc: "=>"', "for a colon"),
        (REWRITE + '%extend array: a items b\n//@ write [\na: "<"\n//@ write ☞}\nb: ">"', "where b stands"),
        (NIL + '//@ keep ☞number\nnil: "Id(" string ")"', "it has string"),
        (NIL + '//@ keep ☞string\nnil: "Id(" string? ")"', "exactly once"),
        (NIL + '//@ action ☞join\nnil: string "&" number', "begin and end with `string`"),
        (NIL + '//@ action ☞join\nnil: N\nN: "n"', "begin and end with `string`"),
        (NIL + '//@ action ☞string\nnil: "ObjectId(" string ")"', "use `//@ keep CHILD`"),
    ],
)
def test_a_mistake_has_its_line_and_column(text, words):
    with pytest.raises(GrammarError, match=words) as caught:
        load(text.replace(HERE, ""))
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.file, error.line, error.column) == ("mine.lark", *place_marked_in(text))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('☞lonely: "x"', "nothing reaches lonely"),
        (REWRITE + "//@ delete\n☞REMARK: /--.*/", "%ignore REMARK"),
        ("☞%extend value: pair\npair: string string", "never gives JSON"),
        (NIL + "//@ write null\nnil: /nil(?=☞(?#coma))/", r"did you mean \(\?#comma"),
        (NIL + '//@ write null\nnil: N\n//@ cost ☞2\nN: "nil"', "move it to the rule that uses N"),
        ("//@ rewrite ☞idle safe never used", "nothing is recorded as idle"),
        (NIL + '☞// @ cost 2\n//@ write null\nnil: "nil"', "written `//@ cost`"),
        (NIL + '//@ write null\nnil: "nil" ☞//@ cost 2', "a line of its own"),
        (NIL + '☞//@ write true\n//@ write null\nnil: "nil"', "takes this one's place"),
    ],
)
def test_a_likely_slip_is_a_warning(text, words):
    with pytest.warns(GrammarWarning, match=words) as caught:
        load(text.replace(HERE, ""))
    assert [(each.message.line, each.message.column) for each in caught] == [place_marked_in(text)]


def test_a_directive_taken_for_a_comment_is_blamed_for_what_follows():
    with pytest.warns(GrammarWarning), pytest.raises(GrammarError, match="written `//@ write`") as caught:
        load(NIL + '// @ write null\nnil: "nil"')
    assert caught.value.line == 3


def test_writes_that_give_json_only_together():
    brackets = (
        '%extend object_start: a\n%extend object_end: b\n//@ write {"d": {\na: "<"\n//@ write }}\nb: ">"'
    )
    assert check('<"k": 1>', dialect=load(REWRITE + brackets)).value == {"d": {"k": 1}}


# Each gives a line that is certainly wrong, where it applies.
TYPOS = [
    (r"^((?:%extend )?\w+):", r"\1"),
    (r"^(\w+):", r"\1;"),
    (r"^(\w+):", r"\1::"),
    (r"^(\w+:|%extend .*)", r"\1 ("),
    (r"^(\w+:|%extend .*)", r"\1 ]"),
    (r'^(\w+: )"([^"]*)"$', r'\1"\2'),
    (r'^(\w+: )"([^"]*)"$', r"\1'\2'"),
    (r"^(\w+: /[^/]*)/$", r"\1"),
    (r"^(\w+: /)", r"\1("),
    (r"^(\w+: /)", r"\1(?i)"),
    (r"^((?:%extend )?\w+:).*", r"\1"),
    (r"^((?:%extend )?\w+: .*)", r"\1 missing"),
    (r"^%extend (\w+)", r"%extend \1z"),
    (r"^%(\w)\w", r"%\1"),
    (r"^%", ""),
    (r"^//@ (\w)\w", r"//@ \1"),
    (r"^//@", "/@"),
    (r"^//@", "@"),
    (r"^//@ (write|delete|keep|action)", r"// @ \1"),
    (r"^(//@ rewrite \S+) \w+", r"\1 sure"),
    (r"^(//@ (?:write|keep|action) .*)", r"\1x"),
    (r"^(//@ (?:write|keep|action)) .*", r"\1"),
    (r" ⟹ ", " "),
    (r"^// ", "/ "),
]


def complaints_about(text):
    """The error, or else the warnings."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", GrammarWarning)
        try:
            load(text)
        except GrammarError as error:
            return [error]
    return [each.message for each in caught]


@pytest.mark.parametrize("name", sorted(EXAMPLES))
def test_a_typo_on_any_line_of_an_example_is_placed_on_that_line(name):
    lines = EXAMPLES[name].split("\n")
    tried, misplaced = 0, []
    for number, line in enumerate(lines, 1):
        for typo in {re.sub(*change, line) for change in TYPOS} - {line}:
            tried += 1
            said = complaints_about("\n".join([*lines[: number - 1], typo, *lines[number:]]))
            if number not in {each.line for each in said}:
                misplaced.append((typo, list(map(str, said))))
    assert tried > len(lines) and not misplaced


ATOMS = [
    *("value", "string", "key", "members", "items", "colon", "comma", "object", "a", "b", "_c", "A", "B"),
    *('"x"', '"("', '")"', '"["', '","', '""', '"x"i', '"a".."c"', "/x+/", "/(x)(?P<n>y)?/", "/(?=x)/"),
    *("/(?#colon)/", "/(?<=(?#literal))x/", "/\\N/", "INT", "t{a}"),
]
HEADS = ["a", "b", "?a", "!b", "_c", "b.-2", "A", "B.2", "t{p}", *("%extend " + name for name in ATOMS[:9])]
LINES = [
    *(
        "%ignore A",
        "%ignore B",
        "%import common.INT",
        "%import common (NUMBER, WS)",
        "%extend PYTHON_NONE: A",
    ),
    *(
        "//@ write null",
        "//@ write {",
        "//@ write ]",
        "//@ delete",
        "//@ keep value",
        "//@ keep A",
        "//@ frame",
    ),
    *("//@ action text", "//@ action string", "//@ action number", "//@ action iso_date", "//@ cost 1"),
    *("//@ quotes x x", "//@ comment x", "//@ marker tag x", "//@ eager", "//@ needs nothing", "|", "\\"),
]
expressions = st.recursive(
    st.sampled_from(ATOMS),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(["{} {}", "{} | {}", "({})?", "({})*", "({})+", "[{}]", "({})~2", "{} -> b", "{} |"]),
        inner,
        inner,
    ),
    max_leaves=4,
)
definitions = st.builds("{}: {}".format, st.sampled_from(HEADS), expressions)


@settings(max_examples=settings.default.max_examples // 8)
@given(
    st.sampled_from(["", REWRITE, *EXAMPLES.values()]),
    st.lists(definitions | st.sampled_from(LINES) | st.text(max_size=8), max_size=6),
)
def test_any_module_ends_in_a_dialect_or_a_grammar_error(base, lines):
    text = "\n".join([base, *lines])
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", GrammarWarning)
        try:
            dialect = load(text)
        except GrammarError as error:
            assert 1 <= error.line <= text.count("\n") + 1
            return
    assert check("[1, true]", dialect=dialect).value == [1, True]
    check('{"k": [x, (x) "a" xx', dialect=dialect)
