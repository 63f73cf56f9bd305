"""The states and moves that Earley worked out ahead of time for the built-in grammar. Needs no Lark.

The file has one JSON value to a line, and values refer to each other by their lines' offsets, so a line is
decoded only when a text needs it. `tabulate.py` writes it.
"""

from __future__ import annotations

import json
import os
import zlib
from collections.abc import Callable, Iterable
from functools import cache, partial
from operator import itemgetter
from typing import Any

from almostjson.caching import cached_property
from almostjson.grammar.composed import Grammar, Terminal
from almostjson.grammar.modules import Directives, Module, built_in_modules, modules_in
from almostjson.grammar.plans import REPETITION, Part, Plan, Step
from almostjson.grammar.rows import RowTable, table_from
from almostjson.grammar.states import Automaton, Move, State
from almostjson.grammar.syntax import Quotes, Syntax
from almostjson.text.regexes import compiled

_PACKAGE = os.path.dirname(os.path.dirname(__file__))
FILE = os.path.join(_PACKAGE, "compiler", "tables.jsonl")

FAMILIES, SHARED = "calls", "calls/shared"
FINITE_STATE = (FAMILIES, SHARED)  # the folders of grammars/ whose modules each get a table of rows
_CODE = ("compiler", "grammar")  # the folders whose work the tables hold
_decode = json.JSONDecoder().raw_decode
_REMARK = compiled(r"\n//(?:[^@\n].*|@ example .*)?(?=\n)")


def digest_of_values() -> str:
    texts = []
    for folder in _CODE:
        for name in sorted(os.listdir(os.path.join(_PACKAGE, folder))):
            if name.endswith(".py"):
                with open(os.path.join(_PACKAGE, folder, name), encoding="utf-8") as file:
                    texts.append(file.read())
    return _checksum((*built_in_modules().values(), *modules_in("surroundings")), *texts)


def digest_of_rows(folder: str) -> str:
    """The families are made with the terminals that they share."""
    return _checksum([*modules_in(folder), *(modules_in(SHARED) if folder == FAMILIES else ())])


def _checksum(modules: Iterable[Module], *code: str) -> str:
    """That is enough to see an edit, and hashlib is slow to load."""
    texts = [*(_REMARK.sub("", f"{module.name}\n{module.text}") for module in modules), *code]
    data = "\0".join(texts).encode()
    return f"{zlib.crc32(data):08x}{zlib.adler32(data):08x}"


def key_of(frames: tuple[str, ...], row: tuple[str, ...]) -> str:
    return f"{','.join(frames)}:{','.join(row)}"


class Tables:
    """The values of the file, by offset. The last is its `header`, so a file that was cut short has none."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        last = data.rindex(b"\n", 0, -1) + 1
        self.header: dict[str, Any] = self[last]
        if self.header["offset"] != last:
            raise ValueError("the offsets have moved, as they do when line ends are converted")

    def __getitem__(self, offset: int) -> Any:
        return _decode(self._data[offset : self._data.index(b"\n", offset)].decode())[0]

    def rows(self, folder: str) -> list[RowTable] | None:
        """None if that folder's modules have changed."""
        made_of, offset = self.header["rows"][folder]
        return list(map(table_from, self[offset])) if made_of == digest_of_rows(folder) else None


@cache
def fresh_tables() -> Tables | None:
    """None if they are missing, or were made of other grammars or by other code."""
    try:
        with open(FILE, "rb") as file:
            tables = Tables(file.read())
        return tables if tables.header["digest"] == digest_of_values() else None
    except (OSError, ValueError, LookupError, TypeError):
        return None


class _TabledGrammar(Grammar):
    def __init__(self, tables: Tables) -> None:
        record = tables[tables.header["grammar"]]
        modules = built_in_modules()
        super().__init__(list(modules.values()), [], ())
        self.terminals = {}
        for order, (name, module, priority, regex, beginnings) in enumerate(record["terminals"]):
            note = self.notes.get(name) or Directives()
            on_demand = partial(tables.__getitem__, regex), partial(str, beginnings)
            self.terminals[name] = Terminal(name, modules[module], note, priority, order, True, *on_demand)
        self.ignored = [self.terminals[name] for name in record["ignored"]]
        self.punctuation = set(map(tuple, record["punctuation"]))
        marks, literals, quotes, comments = record["syntax"]
        self.syntax = Syntax(marks, literals, [Quotes(*each) for each in quotes], comments)


class Tabled(Automaton):
    """Reads states and moves from the tables. `by_earley` makes the automaton that knows the rest."""

    def __init__(self, tables: Tables, by_earley: Callable[[], Automaton]) -> None:
        super().__init__(_TabledGrammar(tables))
        self._tables = tables
        self._by_earley = by_earley
        self._line_of_state: dict[str, int] = tables[tables.header["states"]]
        self._plans: dict[int, Plan] = {}  # by line, since many moves share one
        self._lines_of_moves: dict[State, dict[str, int | None]] = {}

    @cached_property
    def _earley(self) -> Automaton:
        return self._by_earley()

    def state(self, frames: tuple[str, ...], row: tuple[str, ...]) -> State:
        key = frames, row
        return self.states.get(key) or self.states.setdefault(key, self._new_state(frames, row))

    def _new_state(self, frames: tuple[str, ...], row: tuple[str, ...]) -> State:
        line = self._line_of_state.get(key_of(frames, row))
        if line is None:
            twin = self._earley.state(frames, row)
            return State(self, frames, row, twin.floor, twin.expects, twin.endings)
        floor, expects, endings, moves = self._tables[line]
        state = State(
            self, frames, row, floor, self._tables[expects], [self._move(*each) for each in endings]
        )
        self._lines_of_moves[state] = dict(zip(state.expects, moves, strict=True))
        return state

    def moves(self, state: State, name: str) -> list[Move]:
        line = self._lines_of_moves.get(state, {}).get(name)
        if line is not None:
            return [self._move(*each) for each in self._tables[line]]
        return [
            move._replace(state=move.state and self.state(move.state.frames, move.state.row))
            for move in self._earley.state(state.frames, state.row).after(name)
        ]

    def _move(
        self, cost: int, plan: int, target: int | None, kept: list[int], closes: str, tied: bool
    ) -> Move:
        state = None if target is None else self.state(*map(tuple, self._tables[target]))
        if plan not in self._plans:
            self._plans[plan] = tuple(self._step(*each) for each in self._tables[plan])
        return Move(cost, self._plans[plan], state, itemgetter(*kept) if kept else None, closes, tied)

    def _step(self, is_repetition: bool, fields: list[Any]) -> Step:
        grammar, part = self.grammar, _part(*fields)
        if is_repetition:
            return Step(REPETITION, grammar.modules[0], part)
        return Step(grammar.notes[part.symbol], grammar.owners[part.symbol], part)


def _part(symbol: str, start: int, end: int, first_token: str, children: list[Any]) -> Part:
    return Part(symbol, start, end, first_token, tuple(_part(*child) for child in children))
