"""Fits the costs of the guesses on generated damage. Usage: python -m benchmarks.costs [SEED]

Each text is parsed once, for its close readings and the priced rules that each of them uses. Costs are then
moved one at a time for as long as that lowers the loss. It runs on the development half of the material, and
prints the moves; accuracy.py scores the costs on the other half.
"""

import re
import sys
from collections import Counter
from typing import NamedTuple

from almostjson import Dialect, LimitError, Limits
from almostjson.grammar.modules import built_in_modules
from almostjson.limits import Budget
from almostjson.parser.cursor import entries_of
from almostjson.parser.derivations import Derivation
from almostjson.parser.reader import reader_for
from almostjson.reply.continuation import cost_if_whole_text
from benchmarks.peers import print_table
from tests.support import cases, hard_damage, writers

HARD_EACH, HABITS_EACH = 90, 16
SLACK, MOST_READINGS, LONGEST_TEXT = 4, 4, 600
MOVES = (-1, 1, -2, 2, -3, 3)
REFUSAL, WRONG = 1, 3  # the loss of each outcome
LEAST_GAIN = 5  # so that no cost is moved for one case
_COST = re.compile(r"(?m)^(?:(?P<rule>[a-z_]+)\.-|//@ cost (?=\d+\n(?://@.*\n)*(?P<name>\w+):))(?P<cost>\d+)")


class Rival(NamedTuple):
    cost: int
    uses: Counter
    value: str
    loss: int


def priced():
    """The cost of each guess. Those of a cut are fixed, since the generators cut nothing."""
    return {
        found["rule"] or found["name"]: int(found["cost"])
        for module in built_in_modules().values()
        if module.file.startswith(("damage/", "shared/")) and module.name != "cut-off"
        for found in _COST.finditer(module.text)
    }


def rivals_of(case):
    """Its close readings, unless their costs cannot matter."""
    text, reader = case["input"], reader_for(Dialect(), records_tokens=True)
    try:
        parse = reader.parse(text, 0, Budget(Limits(), len(text)), cost_if_whole_text, slack=SLACK)
    except LimitError:
        return []
    endings = parse.endings[:MOST_READINGS]
    readings = [reader.reading_of(text, ending, parse) for ending in endings]
    losses = [
        REFUSAL if each.error else WRONG * (not cases.same(each.value, case["value"])) for each in readings
    ]
    rivals = []
    for ending, reading, loss in zip(endings, readings, losses, strict=True) if len(set(losses)) > 1 else ():
        uses = Counter(node.data for node in Derivation(text, reader, ending, reading).tree.iter_subtrees())
        uses.update(plan[0].part.symbol for plan, _ in entries_of(ending.log) if plan and plan[0].note.cost)
        rivals.append(Rival(ending.cost, uses, repr(reading.value), loss))
    return rivals


def loss_of(contests, moves):
    total = 0
    for rivals in contests:
        costs = [each.cost + sum(each.uses[name] * move for name, move in moves.items()) for each in rivals]
        best = [each for each, cost in zip(rivals, costs, strict=True) if cost == min(costs)]
        total += best[0].loss if len({each.value for each in best}) == 1 else REFUSAL
    return total


def fit(contests, labelled, costs):
    """Gives each move that is made, with the loss after it. None may make the labelled cases worse."""
    moves, loss = Counter(), loss_of(contests, {})
    while True:
        after, _, name, move = min(
            (loss_of(contests, {**moves, name: moves[name] + move}), abs(move), name, move)
            for name, cost in costs.items()
            for move in MOVES
            if cost + moves[name] + move > 0
            if loss_of(labelled, {**moves, name: moves[name] + move}) <= loss_of(labelled, {})
        )
        if loss - after < LEAST_GAIN:
            return
        moves[name], loss = moves[name] + move, after
        yield name, costs[name], costs[name] + moves[name], loss


if __name__ == "__main__":
    seed = int(sys.argv[1]) if sys.argv[1:] else 7
    rows = [*hard_damage.cases(seed, HARD_EACH), *writers.cases(seed, HABITS_EACH)]
    rows = [row for row in rows if len(row["input"]) <= LONGEST_TEXT]
    contests = list(filter(None, map(rivals_of, rows)))
    known = (
        [row for name in ("faults", "faults-2") for row in cases.read(name)]
        if cases.DIRECTORY.is_dir()
        else []
    )
    known = [
        row for row in known if "value" in row and "dialect" not in row and len(row["input"]) <= LONGEST_TEXT
    ]
    labelled = list(filter(None, map(rivals_of, known)))
    print(f"Costs decide {len(contests)} of {len(rows)} cases, with a loss of {loss_of(contests, {})}.\n")
    print_table(["rule", "cost", "fitted", "loss after"], fit(contests, labelled, priced()))
