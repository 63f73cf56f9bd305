"""The one way into the compiler. It imports Lark only for what the tables do not hold."""

from __future__ import annotations

from _thread import RLock
from functools import cache, lru_cache, partial

from almostjson.compiler.tables import FAMILIES, Tabled, fresh_tables
from almostjson.dialect import BUILT_IN, Dialect, Extension, extensions_of
from almostjson.grammar.composed import Grammar
from almostjson.grammar.markers import Region, Structure
from almostjson.grammar.modules import modules_in
from almostjson.grammar.rows import RowTable, Token
from almostjson.grammar.states import MOST_STATES, Automaton
from almostjson.grammar.syntax import Syntax

# Held while anything is made for the first time, so that threads at a cold start do the work once.
COMPILING = RLock()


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


def row_tables(folder: str) -> list[RowTable]:
    """One for each module in a folder that `tables.FINITE_STATE` lists."""
    with COMPILING:
        return _row_tables(folder)


@cache
def _row_tables(folder: str) -> list[RowTable]:
    tables = fresh_tables()
    return (tables and tables.rows(folder)) or rows_by_earley(folder, syntax_of(BUILT_IN["llm"]))


def rows_by_earley(folder: str, syntax: Syntax) -> list[RowTable]:
    from almostjson.compiler.families import table_of_family
    from almostjson.compiler.rows import table_of

    # Families are tried in this order, and one that is like another is the rarer of the two.
    modules = sorted(
        modules_in(folder), key=lambda module: bool(module.facts["like"] and not module.supports)
    )
    return [(table_of_family if folder == FAMILIES else table_of)(each, syntax) for each in modules]


@lru_cache(maxsize=32)
def users_family(extension: Extension) -> RowTable:
    """Raises GrammarError for a mistake in it."""
    from almostjson.compiler.families import table_of_family

    return table_of_family(extension.module(), syntax_of(BUILT_IN["llm"]))


def beginnings_of(token: Token, dialect: Dialect) -> str:
    """A user's module may add to the classes that a token begins with."""
    if token.literal or not extensions_of(dialect):
        return token.beginnings
    from almostjson.compiler.rows import beginnings_in

    return beginnings_in(syntax_of(dialect), token.regex)
