"""Has Earley work out the built-in grammar's states and moves, and writes them as `tables.py` reads them."""

from __future__ import annotations

import argparse
import gc
import json
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from almostjson.compiler.beginnings import beginnings
from almostjson.compiler.composing import compose
from almostjson.compiler.loader import rows_by_earley
from almostjson.compiler.shapes import Shapes
from almostjson.compiler.structure import compile_structure
from almostjson.compiler.tables import FILE, FINITE_STATE, digest_of_rows, digest_of_values, key_of
from almostjson.grammar.composed import Grammar
from almostjson.grammar.names import Symbol
from almostjson.grammar.plans import FOLDED, REPETITION, Part
from almostjson.grammar.states import Move, State

COMMAND = "python -m almostjson.compiler.tabulate"
_OBJECTS_BETWEEN_COLLECTIONS = 200_000  # a chart is many small objects
_CHUNK = 16  # neighbours begin alike, so one process should have them
MOST_TABLED = 4000  # a right-recursive rule has no end of rows; the nearest to the start are kept

Key = tuple[tuple[str, ...], tuple[str, ...]]  # a state's frames and row


class PlainMove(NamedTuple):
    """A move as data, which can pass between processes and be compared."""

    cost: int
    plan: list[tuple[bool, Part]]
    target: Key | None
    kept: tuple[int, ...]  # the offsets that its fold keeps
    closes: str
    tied: bool


class PlainState(NamedTuple):
    floor: int
    expects: dict[str, int]
    endings: list[PlainMove]
    moves: dict[str, list[PlainMove]]
    leads_to: list[Key]


def plain(state: State) -> PlainState:
    offsets = tuple(range(2 * len(state.row) + 2))

    def plain_move(move: Move) -> PlainMove:
        plan = [(step.note is REPETITION, step.part) for step in move.plan]
        target = (move.state.frames, move.state.row) if move.state else None
        return PlainMove(
            move.cost, plan, target, move.fold(offsets) if move.fold else (), move.closes, move.tied
        )

    moves = {
        name: list(map(plain_move, state.after(name)))
        for name in state.expects
        if not name.startswith(FOLDED)
    }
    # Listing the options also asks for the state of each single frame that may open here.
    opened = [inner.frames for option in state.options for inner in option.opens]
    leads_to: list[Key] = [(frames, ()) for frames in opened]
    leads_to += [((frame,), ()) for frames in opened for frame in frames]
    leads_to += [move.target for each in moves.values() for move in each if move.target]
    return PlainState(state.floor, state.expects, list(map(plain_move, state.endings)), moves, leads_to)


@cache
def _shapes() -> Shapes:
    return Shapes(compose(()), records_tokens=False)


def _worked_out(key: Key) -> PlainState:
    return plain(_shapes().state(*key))


def _reachable(most: int) -> Iterator[tuple[Key, PlainState]]:
    """Breadth first."""
    level: list[Key] = [((Symbol.ROOT,), ())]
    seen = set(level)
    with ProcessPoolExecutor(initializer=gc.set_threshold, initargs=(_OBJECTS_BETWEEN_COLLECTIONS,)) as pool:
        while level:
            states = list(pool.map(_worked_out, level, chunksize=_CHUNK))
            yield from zip(level, states, strict=True)
            found = dict.fromkeys(key for state in states for key in state.leads_to if key not in seen)
            level = list(found)[: most - len(seen)]
            seen.update(level)


class _Lines:
    def __init__(self) -> None:
        self.offsets: dict[str, int] = {}
        self.size = 0

    def add(self, value: object) -> int:
        """Gives the offset of the value's line. Equal values share one."""
        line = json.dumps(value, separators=(",", ":")) + "\n"
        if line not in self.offsets:
            self.offsets[line] = self.size
            self.size += len(line)
        return self.offsets[line]


def _grammar_record(grammar: Grammar, lines: _Lines) -> dict[str, Any]:
    syntax = grammar.syntax
    return {
        "terminals": [
            (each.name, each.module.name, each.priority, lines.add(each.regex), beginnings(each.regex))
            for each in grammar.terminals.values()
        ],
        "ignored": [terminal.name for terminal in grammar.ignored],
        "punctuation": sorted(grammar.punctuation),
        "syntax": (syntax.marks, syntax.literals, syntax.quotes, syntax.comments),
    }


def _move_records(moves: list[PlainMove], lines: _Lines) -> list[object]:
    return [
        (cost, lines.add(plan), target and lines.add(target), kept, closes, tied)
        for cost, plan, target, kept, closes, tied in moves
    ]


def _state_record(state: PlainState, lines: _Lines) -> object:
    offsets = {name: lines.add(_move_records(moves, lines)) for name, moves in state.moves.items()}
    endings = _move_records(state.endings, lines)
    return state.floor, lines.add(state.expects), endings, list(map(offsets.get, state.expects))


def tabulate(most: int = MOST_TABLED) -> str:
    lines = _Lines()
    lines.add(f"Generated by `{COMMAND}`. Do not edit.")
    grammar = lines.add(_grammar_record(_shapes().grammar, lines))
    states = lines.add(
        {key_of(*key): lines.add(_state_record(state, lines)) for key, state in _reachable(most)}
    )
    syntax = _shapes().grammar.syntax
    rows = {each: (digest_of_rows(each), lines.add(rows_by_earley(each, syntax))) for each in FINITE_STATE}
    header = {"digest": digest_of_values(), "grammar": grammar, "states": states, "rows": rows}
    header["structure"] = lines.add(compile_structure())
    lines.add({**header, "offset": lines.size})
    return "".join(lines.offsets)


def main() -> None:
    parser = argparse.ArgumentParser(prog=COMMAND, description="Make the parser's tables from the grammars.")
    parser.add_argument(
        "--check", action="store_true", help="write nothing, and fail if the file would change"
    )
    checks = parser.parse_args().check
    file, data = Path(FILE), tabulate().encode()
    if not checks:
        file.write_bytes(data)
    elif not file.exists() or file.read_bytes() != data:
        sys.exit(f"{file} is stale; run `{COMMAND}`")


if __name__ == "__main__":
    main()
