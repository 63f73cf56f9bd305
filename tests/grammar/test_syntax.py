"""The classes that stand for every spelling."""

import pytest

from almostjson import Dialect
from almostjson.compiler.loader import syntax_of


def matched(name, text, dialect=None):
    found = syntax_of(dialect or Dialect()).pattern(f"(?#{name})").match(text)
    return found and found.group()


@pytest.mark.parametrize(
    "string", ['""', '"a\\"b"', "'a\n\\\\'", '“a "b"”', '"""a "b" c"""', '"' + "\\" * 600 + '"']
)
def test_a_whole_string(string):
    assert matched("quoted-text", f'{string}, "next"') == string
    assert matched("unclosed-string", f"{string}, 1") is None


@pytest.mark.parametrize("text", ['"', '"a\\"', "'a\"\n", "“a", '"""a "b" c', '"' + "\\" * 601 + '"'])
def test_an_unclosed_string(text):
    assert matched("unclosed-string", text) == text
    assert matched("quoted-text", text) in (None, '""')
