"""Checks the damage modules' costs: what moving each one does on generated damage. Usage: costs.py [RULE...]

It runs on the development half of the material. accuracy.py scores the costs on the other half.
"""

import multiprocessing
import re
import sys
from collections import Counter

from almostjson.grammar.modules import built_in_modules
from benchmarks.peers import print_table
from tests.support import cases, hard_damage

EACH, STEP, SEED = 60, 2, 7
_COST = re.compile(r"(?m)^(?:(?P<rule>[a-z_]+)\.-|//@ cost (?=\d+\n(?://@.*\n)*(?P<name>\w+):))(?P<cost>\d+)")


def priced():
    """Each rule or terminal that has a cost, with its module and where the cost is written."""
    return {
        found["rule"] or found["name"]: (module, found)
        for module in built_in_modules().values()
        if module.file.startswith(("damage/", "shared/"))
        for found in _COST.finditer(module.text)
    }


def score(name, change):
    """In a process of its own, since a grammar is composed once."""
    if name:
        module, found = priced()[name]
        cost = str(max(1, int(found["cost"]) + change))
        module.__init__(
            module.name, module.file, module.text[: found.start("cost")] + cost + module.text[found.end() :]
        )
    verdicts = Counter(cases.verdict(row, *cases.ours(row["input"])) for row in hard_damage.cases(SEED, EACH))
    return verdicts[cases.RIGHT], verdicts[cases.FLAGGED] + verdicts[cases.SILENT]


if __name__ == "__main__":
    names = sys.argv[1:] or list(priced())
    with multiprocessing.get_context("spawn").Pool(maxtasksperchild=1) as pool:
        right, wrong = pool.apply(score, ("", 0))
        scores = pool.starmap(
            score, [(name, change) for name in names for change in (-STEP, STEP)], chunksize=1
        )
    print(
        f"Of {EACH * len(hard_damage.KINDS)} cases, {right} are right and {wrong} wrong. "
        "Each cell is the change in both.\n"
    )
    cells = [f"{new_right - right:+} / {new_wrong - wrong:+}" for new_right, new_wrong in scores]
    rows = [[name, priced()[name][1]["cost"], *cells[2 * at : 2 * at + 2]] for at, name in enumerate(names)]
    print_table(["rule", "cost", f"{STEP} less", f"{STEP} more"], rows)
