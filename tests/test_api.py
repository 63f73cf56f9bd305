import io
import json
import pickle
import random
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest

import almostjson
from almostjson import Dialect, LimitError, Limits, RepairError, loads, repair
from almostjson.compiler import loader
from almostjson.parser import reader
from tests.support import damage

REPLY = 'Sure:\n{\'a\': [1, True,],\n "😀": "x\ny"}'


def test_rewrites_have_positions_and_paths():
    assert [
        (r.rule, r.line, r.column, r.original, r.replacement, r.path) for r in repair(REPLY).rewrites
    ] == [
        ("prose", 1, 1, "Sure:\n", "", ()),
        ("single-quotes", 2, 2, "'a'", '"a"', ("a",)),
        ("python-literal", 2, 11, "True", "true", ("a", 1)),
        ("trailing-comma", 2, 15, ",", "", ("a",)),
        ("raw-newline", 3, 9, "\n", "\\n", ("😀",)),
    ]


def test_a_requoted_string_shows_its_other_faults_apart():
    assert [r.rule for r in repair("['a\nb']").rewrites] == ["single-quotes", "raw-newline", "single-quotes"]


@pytest.mark.parametrize(
    ("path", "source"), [(("a",), "[1, True,]"), (("a", 1), "True"), (("😀",), '"x\ny"'), ((), REPLY[6:])]
)
def test_locate(path, source):
    assert REPLY[slice(*repair(REPLY).locate(path))] == source


def test_locate_of_a_missing_path():
    with pytest.raises(KeyError):
        repair(REPLY).locate(["a", 2])


def test_the_report_format():
    assert json.loads(json.dumps(repair("[1,]").to_dict())) == {
        "version": 1,
        "value": [1],
        "text": "[1]",
        "stage": "repaired",
        "risk": "safe",
        "truncated": False,
        "span": [0, 4],
        "rewrites": [
            {"rule": "trailing-comma", "start": 2, "end": 3, "line": 1, "column": 3, "original": ",",
             "replacement": "", "risk": "safe", "path": [],
             "message": "JSON allows no comma before a closing bracket"},
        ],
    }  # fmt: skip


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_bytes(encoding):
    assert repair(REPLY.encode(encoding)) == repair(REPLY)


def test_undecodable_bytes_name_the_place():
    with pytest.raises(RepairError, match="not valid UTF-8") as caught:
        repair(b'{\n"caf\xe9": 1}')
    assert (caught.value.code, caught.value.lineno, caught.value.colno) == ("encoding", 2, 5)


def test_loads_refuses_to_lose_data():
    with pytest.raises(json.JSONDecodeError, match='max_risk="lossy"') as caught:
        loads('{"a": NaN}')
    assert (caught.value.code, caught.value.pos) == ("risk", 6)
    assert loads('{"a": NaN}', max_risk="lossy") == {"a": None}


def test_hooks_see_the_digits_as_written():
    assert str(almostjson.load(io.BytesIO(b"{a: 1.10}"), parse_float=Decimal)["a"]) == "1.10"


@pytest.mark.parametrize("options", [{"dialect": "yaml"}, {"max_risk": "wild"}])
def test_a_wrong_option_fails_on_valid_input_too(options):
    with pytest.raises(ValueError, match="choose from"):
        repair("1", **options)


def test_results_errors_and_dialects_pickle():
    def copied(thing):
        return pickle.loads(pickle.dumps(thing))

    result = repair(repr([{"a": None}] * 20))
    assert copied(result).rewrites == result.rewrites
    dialect = Dialect().without("comments")
    assert copied(dialect) in {dialect}
    for text, options in [
        ("[a]", {}),
        ("[[1,]]", {"limits": Limits(max_depth=1)}),
        ("1", {"schema": {"type": "array"}}),
    ]:
        error = pytest.raises(RepairError, repair, text, **options).value
        assert (type(copied(error)), copied(error).to_dict()) == (type(error), error.to_dict())


@pytest.mark.parametrize(
    ("text", "accepted_by"),
    [
        ("\ufeff[1]", "json jsonc json5 python llm"),
        ("[1,]", "jsonc json5 python llm"),
        ('["a"// "b"\n]', "jsonc json5 llm"),
        ("{a: 'x', True: 1}", "json5 llm"),
        ("(None,) # c", "python llm"),
        ('["a\nb"]', "llm"),
        ("[1] done", ""),
    ],
)
def test_what_each_dialect_accepts(text, accepted_by):
    divergences = almostjson.diagnose(text).divergences
    assert [
        name for name, error in divergences.items() if not error and name != "salvage"
    ] == accepted_by.split()


@pytest.mark.parametrize(("dialect", "value"), [("json5", "d\v"), ("python", "\\d\v"), ("llm", "\\d\\v")])
def test_each_dialect_has_its_own_escapes(dialect, value):
    assert loads(r"'\d\v'", dialect=dialect) == value


def test_a_feature_can_be_switched_off():
    with pytest.raises(RepairError, match="comments is switched off"):
        repair("[1 /* c */]", dialect=Dialect().without("comments"))
    with pytest.raises(RepairError):
        repair("Here: [1, 2]", dialect=Dialect().without("surrounding-text"))
    with pytest.raises(ValueError, match="unknown feature"):
        Dialect().without("coments")
    with pytest.raises(AttributeError):
        Dialect().name = "json"


def test_parse_tree_has_the_source_in_its_tokens():
    tokens = list(almostjson.parse_tree("Here:\n[None, 'a']").scan_values(lambda token: True))
    assert [(token, token.line, token.start_pos) for token in tokens[:2]] == [("[", 2, 6), ("None", 2, 7)]


@pytest.mark.parametrize(
    ("text", "limits", "limit"),
    [
        ("[1, 2]", Limits(max_length=5), "max_length"),
        ("[" * 501 + "1," + "]" * 501, None, "max_depth"),
        ("[[[[1]]],]", Limits(max_depth=3), "max_depth"),
        ("[" * 100_000, None, "max_depth"),
        ('["a "b" c"]', Limits(max_steps=10), "max_steps"),
        ("[" + "9" * 5000 + "]", None, "int_max_str_digits"),
        ("[0x" + "f" * 5000 + "]", None, "int_max_str_digits"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_limits(text, limits, limit):
    with pytest.raises(LimitError, match=limit):
        repair(text, limits=limits)


def test_nesting_up_to_the_limit():
    assert repair("[" * 500 + "1," + "]" * 500).text == "[" * 500 + "1" + "]" * 500


def test_threads_share_a_cache_that_is_bounded(monkeypatch):
    monkeypatch.setattr(reader, "MOST_STATES", 20)
    monkeypatch.setattr(loader, "MOST_STATES", 20)
    rows = [damage.case(random.Random(seed), "", ["inner-quotes", "comments"]) for seed in range(12)]
    before = reader.reader_for(Dialect())._lexers.automaton
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(loads, [row["input"] for row in rows])) == [row["value"] for row in rows]
    assert reader.reader_for(Dialect())._lexers.automaton is not before


def test_valid_and_fenced_input_import_neither_lark_nor_rich(python, tmp_path):
    (tmp_path / "reply").write_text('See [1], {x}:\n```json\n{"a": 1}\n```\n# Notes\nDone.')
    code = f"""
import sys, almostjson, almostjson.cli.main as cli
almostjson.loads('[1]'), almostjson.loads('```json\\n42\\n```')
cli.main(['fix', {str(tmp_path / "reply")!r}])
print(sorted({{'lark', 'rich'}} & set(sys.modules)))"""
    assert python(code) == '{"a": 1}\n[]\n'
