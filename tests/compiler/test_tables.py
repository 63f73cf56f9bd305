"""The tables made ahead of time say what Earley says, and are used only while they are fresh."""

import json
import random

import pytest

from almostjson.compiler.beginnings import beginnings
from almostjson.compiler.composing import compose
from almostjson.compiler.earley import Earley
from almostjson.compiler.lark_grammar import load
from almostjson.compiler.shapes import Shapes
from almostjson.compiler.tables import Tabled, Tables
from almostjson.compiler.tabulate import plain, tabulate
from tests.support.damage import PIECES
from tests.support.optimality import texts

COMMON = {
    "{a: 1,}": {"a": 1},
    "{'a': [True, None, (1, 2)]}": {"a": [True, None, [1, 2]]},
    '{"a": "x "y" z"}': {"a": 'x "y" z'},
    'Sure:\n```json\n{"a": [1, // one\n 2\n```\n': {"a": [1, 2]},
    '{"a": ["b': {"a": ["b"]},
}
REPAIR = f"""
import almostjson, json, sys
values = [almostjson.repair(text).to_dict()["value"] for text in {list(COMMON)!r}]
print(json.dumps([values, "lark" in sys.modules]))
"""


def uses_lark(copy):
    values, imported = json.loads(copy.run("-c", REPAIR))
    assert values == list(COMMON.values())
    return imported


def never():
    raise AssertionError("the tables lack a row")


def whole_rows():
    """Earley with Lark's own loop over each whole row, so it shares no chart between moves."""
    shapes = Shapes(compose(()), records_tokens=False)
    rows = {}

    def chart(frames, row):
        made = Earley.chart(shapes.earley, frames, row)
        rows[made] = frames, row
        return made

    shapes.earley.chart = chart
    shapes.earley.extended = lambda known, name: chart(rows[known][0], (*rows[known][1], name))
    return shapes


def reachable(automaton):
    states, pending = {}, [(automaton.root.frames, automaton.root.row)]
    for key in pending:
        if key not in states:
            states[key] = plain(automaton.state(*key))
            pending += states[key].leads_to
    return states


@pytest.fixture(scope="module")
def tabled(package_with_tables):
    return Tabled(Tables((package_with_tables / "compiler" / "tables.jsonl").read_bytes()), never)


def test_the_tables_hold_every_row_and_give_earleys_moves(tabled):
    states, earley = reachable(tabled), whole_rows()
    assert len(states) > 500
    for key in [*list(states)[:20], *random.Random(0).sample(list(states), 60)]:
        assert states[key] == plain(earley.state(*key))


def test_the_tables_hold_the_composed_grammar(tabled):
    def described(grammar):
        terminals = [
            (each.name, each.module, vars(each.note), each.priority, each.order, each.regex)
            for each in grammar.terminals.values()
        ]
        return terminals, [each.name for each in grammar.ignored], grammar.punctuation, grammar.syntax.classes

    assert described(tabled.grammar) == described(compose(()))


@pytest.mark.parametrize(
    "regex, characters",
    [
        (r"a?(?:b|c*)[d-e]x", "abcde"),
        (r"(?<!x)\b(?=[ab1])(?!b)[^\W\d]", "ab"),
        (r"(?=,|\Z)", ",␄"),
        (r"[^\x00-z]|é", "{|}~\x7f"),
        (r"(?i:a)", "".join(map(chr, range(128))) + "␄"),
    ],
)
def test_the_beginnings_of_an_expression(regex, characters):
    assert beginnings(regex) == characters


def test_no_terminal_is_passed_over_where_it_matches(tabled):
    text = "".join([*PIECES, *texts(seed=0, count=100), *map(chr, range(128))])
    for terminal in tabled.grammar.terminals.values():
        passed_over = [pos for pos in range(len(text) + 1) if not terminal.may_match_at(text, pos)]
        assert not any(terminal.pattern.match(text, pos) for pos in passed_over), terminal.name


def test_a_missing_row_falls_to_earley(tabled):
    few = Tabled(Tables(tabulate(most=5).encode()), lambda: Shapes(compose(()), records_tokens=False))
    for key, state in list(reachable(tabled).items())[:80]:
        assert plain(few.state(*key)) == state
    assert {move.state.automaton for state in few.states.values() for name in state.moves
            for move in state.after(name) if move.state} == {few}  # fmt: skip


def test_common_repairs_import_no_lark_and_write_nothing(copy):
    before = {path: path.stat().st_mtime_ns for path in copy.package.parent.rglob("*")}
    assert not uses_lark(copy)
    assert {path: path.stat().st_mtime_ns for path in copy.package.parent.rglob("*")} == before


def test_a_remark_in_a_grammar_keeps_the_tables(copy):
    copy.replace("grammars/json.lark", "\nstart:", "\n// A remark.\n//@ example [] ⟹ []\nstart:")
    assert not uses_lark(copy)


@pytest.mark.parametrize(
    "name, old, new",
    [
        ("grammars/json.lark", "\nstart:", "\nstart :"),
        ("compiler/shapes.py", "\nclass Shapes", "\n\nclass Shapes"),
        ("compiler/tables.jsonl", '{"digest":', "cut short"),
        ("compiler/tables.jsonl", "\n", "\r\n"),
    ],
)
def test_an_edit_falls_to_earley(copy, name, old, new):
    copy.replace(name, old, new)
    assert uses_lark(copy)


def test_no_tables_are_needed(copy):
    (copy.package / "compiler" / "tables.jsonl").unlink()
    assert uses_lark(copy)


def test_a_terminal_that_is_put_off_keeps_its_name():
    terminals = load('start: "Stamp" STAMP\nSTAMP: /[0-9]+/ "s"\n', "start", lazily=True).terminals
    assert [each.pattern().to_regexp() for each in terminals] == ["[0-9]+s", "Stamp"]
