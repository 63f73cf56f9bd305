"""The rows of a finite-state module accept what Earley accepts, and are made ahead of time."""

import json
from itertools import product

import pytest
from lark import Lark, LarkError

from almostjson import Dialect
from almostjson.compiler.loader import rows_by_earley, syntax_of
from almostjson.compiler.rows import NotFinite, table_of
from almostjson.compiler.tables import FINITE_STATE, Tables
from almostjson.grammar.modules import Module

CALLS = """
import almostjson, json, sys, threading
from almostjson.calls import frames
from almostjson.reply.patterns import Patterns

compiled, missing = [], Patterns.__missing__
Patterns.__missing__ = lambda self, regex: compiled.append(regex) or missing(self, regex)
sys.setswitchinterval(1e-5)
texts = ['<tool_call>{"name": "a", "arguments": {}}</tool_call>', "[b(x='y')]", "<function=c></function>"]
found = []
read = lambda: found.append([call.name for text in texts for call in almostjson.tool_calls(text)])
threads = [threading.Thread(target=read) for _ in range(16)]
for step in (threading.Thread.start, threading.Thread.join):
    list(map(step, threads))
tokens = {token.regex for family in frames.formats_of(almostjson.Dialect()).families for token in family.table.tokens}
own = [regex for regex in compiled if regex in tokens]
assert found == [list("abc")] * 16 and frames._formats_of.cache_info().misses == 1
assert len(own) == len(set(own)) < len(tokens) / 4
print(json.dumps("lark" in sys.modules))
"""  # noqa: E501


def table(text):
    return table_of(Module("test", "test.lark", text), syntax_of(Dialect()))


def accepts(rows, word):
    number = 0
    for letter in word:
        ways = {rows.tokens[each.token].literal: each.row for each in rows.row(number).transitions}
        if (number := ways.get(letter)) is None:
            return False
    return rows.row(number).may_end


@pytest.mark.parametrize(
    "text",
    [
        'start: ("a" "b"?)* "a" "c"?',
        'start: x "a" x "b"\nx: "c"* | "a" "b"',
        'start: x | y\nx: "a"+ "b"\ny: "a"+ "c"? "a"',
        'start: x "c"\nx: y "a" | "b"\ny: x "b" | "c"',
    ],
)
def test_the_rows_accept_what_lark_accepts(text):
    rows, lark = table(text), Lark(text)

    def parses(word):
        try:
            return bool(lark.parse(word))
        except LarkError:
            return False

    words = ["".join(letters) for size in range(1, 7) for letters in product("abc", repeat=size)]
    assert [word for word in words if accepts(rows, word)] == list(filter(parses, words)) != []


def test_rows_that_behave_alike_are_one():
    assert len(table('start: "a" "c"* | "b" "c"*').rows) == 2


def test_a_rule_that_contains_itself_has_no_table():
    with pytest.raises(NotFinite):
        table('start: "a" start "b" | "c"')


@pytest.mark.parametrize("folder", FINITE_STATE)
def test_the_tables_hold_earleys_rows(package_with_tables, folder):
    tabled = Tables((package_with_tables / "compiler" / "tables.jsonl").read_bytes()).rows(folder)
    made = rows_by_earley(folder, syntax_of(Dialect()))
    assert [each.tokens for each in tabled] == [each.tokens for each in made]
    assert json.dumps(tabled) == json.dumps(made)


def test_threads_at_a_cold_start_compile_little_and_only_once(copy):
    assert copy.run("-c", CALLS).strip() == "false"


def test_an_edit_to_a_family_falls_to_earley(copy):
    copy.replace("grammars/calls/ergo.lark", '"<ctrl4>"?', '("<ctrl4>" | "<ctrl5>")?')
    assert copy.run("-c", CALLS).strip() == "true"
