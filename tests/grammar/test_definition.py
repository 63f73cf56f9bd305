"""The grammar is the definition: change or add a spelling in .lark files alone, and all else follows."""

import json

import pytest

from almostjson import Dialect, Stream, repair
from tests.conftest import Copy

OUTCOMES = """
import json, sys
from almostjson import RepairError, Stream, repair

def outcome(text):
    stream = Stream()
    try:
        stream.feed(text)
        result = repair(text)
    except RepairError:
        return None
    return {"value": result.value, "risk": result.risk, "shown": stream.value, "closed": stream.close().value}

print(json.dumps({text: outcome(text) for text in sys.argv[1:]}))
"""
RESPELLED = {
    "[1, Nada]": ([1, None], "safe"),
    'Result: [Nada, "a"] ok': ([None, "a"], "safe"),
    "[1, Nad": ([1, None], "lossy"),
    "{Nada: 1}": ({"null": 1}, "safe"),
}


@pytest.fixture(scope="module")
def with_nada(tmp_path_factory, package_with_tables):
    """The tables that come along know only None."""
    copy = Copy(tmp_path_factory.mktemp("nada"), package_with_tables)
    for path in copy.package.rglob("*.lark"):
        path.write_text(path.read_text(encoding="utf-8").replace("None", "Nada"), encoding="utf-8")
    return json.loads(
        copy.run("-c", OUTCOMES, *RESPELLED, "[1, Nada", "[1, Nada, 2, ", "[1, None]", "[1, Non")
    )


@pytest.mark.parametrize("text", RESPELLED)
def test_a_respelled_literal_is_read(with_nada, text):
    assert (with_nada[text]["value"], with_nada[text]["risk"]) == RESPELLED[text]


def test_a_stream_follows_a_respelled_literal(with_nada):
    as_shipped = Stream()
    as_shipped.feed("[1, None")
    assert with_nada["[1, Nada"]["shown"] == as_shipped.value
    assert with_nada["[1, Nada"]["closed"] == [1, None]
    assert with_nada["[1, Nada, 2, "]["shown"] == [1, None, 2]


def test_the_old_spelling_is_refused(with_nada):
    assert with_nada["[1, None]"] is with_nada["[1, Non"] is None


GUILLEMETS = """\
// Strings in guillemets.
//@ rewrite guillemets safe a string in guillemets
//@ quotes « »
//@ example {«a»: 1} ⟹ {"a": 1}

%extend string: guillemet_string

//@ action string
guillemet_string: GUILLEMET_STRING
GUILLEMET_STRING: /«[^«»]*»/
"""


@pytest.fixture(scope="module")
def french(tmp_path_factory):
    path = tmp_path_factory.mktemp("module") / "guillemets.lark"
    path.write_text(GUILLEMETS, encoding="utf-8")
    return Dialect().extend(path)


@pytest.mark.parametrize(
    "text, value, risk",
    [
        ("«a»", "a", "safe"),
        ("{«a»: [«b, c», «d]»]}", {"a": ["b, c", "d]"]}, "safe"),
        ("Voici : {«a»: «b»} et voilà.", {"a": "b"}, "safe"),
        ("Result: [«a», «b»] ok", ["a", "b"], "safe"),
        ("{«a» «b»}", {"a": "b"}, "inferred"),
        ("{«a» 1, «b»: 2}", {"a": 1, "b": 2}, "inferred"),
        ('{"a" «b»}', {"a": "b"}, "inferred"),
        ("{«a»: «b c", {"a": "b c"}, "lossy"),
        ("{«a»: 1, «b", {"a": 1}, "lossy"),
        ("[«a», «b, c", ["a", "b, c"], "lossy"),
    ],
)
def test_a_module_teaches_new_quotes(french, text, value, risk):
    result = repair(text, dialect=french)
    assert (result.value, result.risk) == (value, risk)


def test_a_stream_follows_new_quotes(french):
    stream, shown = Stream(dialect=french), []
    for chunk in ("Voici : {«a»: «b", " }, c", "», «d", "»: [«e»", "]} fin"):
        stream.feed(chunk)
        shown.append(json.dumps(stream.value))
    last = '{"a": "b }, c", "d": ["e"]}'
    assert shown == ['{"a": "b"}', '{"a": "b }, c"}', '{"a": "b }, c"}', last, last]
    assert stream.close().text == last
