"""The one way into the compiler. It imports Lark only for what the tables do not hold."""

from __future__ import annotations

from functools import cache, lru_cache, partial

from almostjson.compiler.tables import Tabled, fresh_tables
from almostjson.dialect import Dialect, Extension, extensions_of
from almostjson.grammar.composed import Grammar
from almostjson.grammar.markers import Region, Structure
from almostjson.grammar.states import MOST_STATES, Automaton
from almostjson.grammar.syntax import Syntax


def grammar_of(dialect: Dialect) -> Grammar:
    return automaton_of(dialect).grammar


def syntax_of(dialect: Dialect) -> Syntax:
    return grammar_of(dialect).syntax


@cache
def structure() -> Structure:
    if tables := fresh_tables():
        regions, terminals = tables[tables.header["structure"]]
        return Structure([Region(*each) for each in regions], terminals)
    from almostjson.compiler.structure import compile_structure

    return compile_structure()


def automaton_of(dialect: Dialect, records_tokens: bool = False) -> Automaton:
    """Dialects with the same modules share one. With `records_tokens` its plans also note each token."""
    if len(_automaton(extensions_of(dialect), records_tokens).states) > MOST_STATES:
        _automaton.cache_clear()
    return _automaton(extensions_of(dialect), records_tokens)


@lru_cache(maxsize=16)
def _automaton(added: tuple[Extension, ...], records_tokens: bool) -> Automaton:
    tables = None if added or records_tokens else fresh_tables()
    return Tabled(tables, partial(_by_earley, (), False)) if tables else _by_earley(added, records_tokens)


def _by_earley(added: tuple[Extension, ...], records_tokens: bool) -> Automaton:
    from almostjson.compiler.composing import compose
    from almostjson.compiler.shapes import Shapes

    return Shapes(compose(added), records_tokens)
