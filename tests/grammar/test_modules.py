"""Users' grammar modules."""

import pickle
import re
from importlib.resources import files
from pathlib import Path

import pytest
from almostjson.grammars.examples.dates import iso_date

import almostjson
from almostjson import Dialect, RepairError, Stream, repair
from almostjson.grammar.modules import DIRECTIVE_WORDS
from almostjson.grammar.surface import EXTENDABLE
from tests.support.promises import check

EXAMPLES = files("almostjson.grammars.examples")
REWRITE = "//@ rewrite mine inferred it is mine\n"


@pytest.fixture
def extend(tmp_path):
    def extended(text, actions=None, base="llm", encoding="utf-8"):
        (tmp_path / "mine.lark").write_text(text, encoding=encoding, newline="")
        return Dialect(base).extend(tmp_path / "mine.lark", actions)

    return extended


@pytest.mark.parametrize("base", ["llm", "json"])
def test_ruby(base):
    dialect = pickle.loads(pickle.dumps(Dialect(base).extend(EXAMPLES / "ruby.lark")))
    result = check('{"a" => nil, :b => [nil]}', dialect=dialect)
    assert (result.value, result.risk) == ({"a": None, "b": [None]}, "safe")
    assert [rewrite.rule for rewrite in result.rewrites[:3]] == ["hash-rocket", "ruby-nil", "ruby-symbol"]
    assert check('{"a" => nil}', dialect=dialect.without("ruby")) is None


def test_a_module_works_in_prose_among_other_faults_and_in_a_stream():
    dialect = Dialect().extend(EXAMPLES / "ruby.lark")
    text = 'It is {"a" => "say "hi" now", "b" => [nil,'
    stream = Stream(dialect=dialect)
    stream.feed(text)
    assert stream.value == check(text, dialect=dialect).value == {"a": 'say "hi" now', "b": [None]}
    assert check("So {:a => 1} it is.", dialect=dialect).value == {"a": 1}


def test_dates():
    dialect = Dialect().extend(EXAMPLES / "dates.lark", {"iso_date": iso_date})
    result = check("{'on': datetime.date(2031, 0x5, 6)}", dialect=dialect)
    assert (result.value, result.rewrites[1].rule) == ({"on": "2031-05-06"}, "python-date")
    with pytest.raises(RepairError, match="month must be") as caught:
        repair("[datetime.date(2031, 13, 6)]", dialect=dialect)
    assert (caught.value.code, caught.value.pos) == ("action", 1)


@pytest.mark.parametrize(
    ("module", "text", "value"),
    [
        ('%extend comma: semicolon\n//@ write ,\nsemicolon: ";"', "[1; 2;]", [1, 2]),
        ("//@ delete\nSQL: /--[^\\n]*/\n%ignore SQL", "-- top\n[1, -- one\n2]", [1, 2]),
        (
            "%extend string: french\n//@ action string\nfrench: /«[^»]*»/",
            '{«a»: «say "x"»}',
            {"a": 'say "x"'},
        ),
        ("%extend value: word\n//@ action text\nword.-2: /@\\w+/", "[@a, 1]", ["@a", 1]),
        (
            '%extend literal: set\n//@ write true\nset: "yes" | "on"',
            "[yes, on, {1, 2}]",
            [True, True, [1, 2]],
        ),
        ('%import common.INT\n%extend value: v\n//@ action text\nv: "v" INT', "[v12]", ["v12"]),
    ],
)
def test_respellings_need_no_python(extend, module, text, value):
    result = check(text, dialect=extend(REWRITE + module))
    assert (result.value, result.risk) == (value, "inferred")
    assert "mine" in {rewrite.rule for rewrite in result.rewrites}


def test_a_built_in_terminal_can_gain_a_spelling(extend):
    assert check("[nothing]", dialect=extend('%extend PYTHON_NONE: "nothing"')).value == [None]


def test_an_action_gets_repeated_children_and_keeps_their_risk(extend):
    module = REWRITE + '%extend value: call\n//@ action pack\ncall: /[a-z]+/ "<" value ("," value)* ">"'
    dialect = extend(module, {"pack": lambda name, *values: {name: values}})
    result = check("[f<1, g<'a'>, NaN>]", dialect=dialect)
    assert (result.value, result.risk) == ([{"f": [1, {"g": ["a"]}, None]}], "lossy")
    assert check(f"f<{', '.join(['None'] * 2000)}>", dialect=dialect).value == {"f": [None] * 2000}


def test_right_recursion_works_and_is_bounded(extend):
    dialect = extend(
        REWRITE + '%extend value: chain\n//@ action text\nchain: "~" links\nlinks: "^" links | "$"'
    )
    assert check("[~^^$]", dialect=dialect).value == ["~^^$"]
    with pytest.raises(almostjson.LimitError, match="recurses"):
        repair(f"[~{'^' * 5000}$]", dialect=dialect)


def test_no_module_changes_valid_json(extend):
    dialect = extend(REWRITE + '%extend literal: flip\n//@ write false\nflip: "true"')
    assert check("[true]", dialect=dialect).rewrites == []
    assert check("[true, [true],]", dialect=dialect).value == [True, [True]]


def test_a_module_saved_on_windows(extend):
    text = (EXAMPLES / "ruby.lark").read_text().replace("\n", "\r\n")
    assert check("{1 => nil}", dialect=extend(text, encoding="utf-16")).value == {"1": None}


@pytest.mark.filterwarnings("ignore:.*never gives JSON")
def test_every_documented_name_can_be_extended(extend):
    rules = [f"%extend {name}: mine" for name in EXTENDABLE if name.islower()]
    terminals = [f'%extend {name}: "§{name}"' for name in EXTENDABLE if name.isupper()]
    dialect = extend("\n".join([*rules, *terminals, REWRITE, '//@ write 0\nmine: "¤"']))
    assert check("[§UNDEFINED]", dialect=dialect).value == [None]


def test_every_directive_is_documented():
    page = (Path(__file__).parents[2] / "docs" / "grammars.md").read_text(encoding="utf-8")
    assert set(DIRECTIVE_WORDS) <= set(re.findall(r"(?m)^\| `(?://@ )?(\w+)", page))


def test_a_users_names_win_over_built_in_ones(tmp_path):
    module = tmp_path / "tuples.lark"
    module.write_text('%extend literal: nil\n//@ rewrite tuple lossy mine\n//@ write null\nnil: "nil"')
    dialect = Dialect().extend(module)
    assert [(each.rule, each.risk) for each in check("[nil]", dialect=dialect).rewrites] == [
        ("tuple", "lossy")
    ]
    assert check("[(1, 2)]", dialect=dialect).risk == repair("[(1, 2)]").risk
    assert dialect.without("tuples") == Dialect()
    assert check("[(1, 2)]", dialect=dialect.without("built-in-tuples")) is None


def test_imported_and_kept_names_stay_the_modules_own(extend):
    module = "%import common.NUMBER\n%extend value: tuple\n"
    module += '//@ keep set\ntuple: "n<" set ">"\n//@ action text\nset: NUMBER'
    assert check("[n<007>, (1, 2)]", dialect=extend(REWRITE + module)).value == ["007", [1, 2]]


def test_a_name_that_was_made_public_later_stays_the_modules_own(extend):
    module = "%extend array: angle\nangle: left array_body right\narray_body: [value (semi value)*]\n"
    module += '//@ write ,\nsemi: ";"\n//@ write [\nleft: "<"\n//@ write ]\nright: ">"'
    assert check("<1; <>; [2, 3,]>", dialect=extend(REWRITE + module)).value == [1, [], [2, 3]]


def test_the_cheapest_reading_wins_when_it_is_a_users(extend):
    dialect = extend(
        REWRITE + "%extend value: pair\n//@ action pair\npair: string string", {"pair": lambda *both: both}
    )
    assert check('["a" "b"]', dialect=dialect).value == [["a", "b"]]
