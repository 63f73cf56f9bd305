"""How often each repairer is right, refuses, or is wrong with or without a word. Usage: accuracy.py [SEED]"""

import sys
from collections import Counter, defaultdict
from itertools import starmap

import json_repair
import jsonmend

from benchmarks import whole_files
from benchmarks.peers import print_table
from tests.support import backslash_habits, cases, damage, hard_damage, intact_frames, writers

EACH = 200  # generated cases of each kind
HABITS_EACH = 60
FILES = 400


def peer(loads):
    """A peer refuses by raising or by giving "". It flags nothing, as its value comes with no warning."""

    def outcome(text):
        try:
            value = loads(text)
        except Exception:
            value = ""
        return cases.NO_VALUE if value == "" else value, "safe"

    return outcome


TOOLS = {"almostjson": cases.ours, "json_repair": peer(json_repair.loads), "jsonmend": peer(jsonmend.loads)}
HEADINGS = ["cases", "almostjson", "its answers at `safe`", "json_repair", "jsonmend"]


def outcome(run, row):
    return run(row["input"], dialect=row.get("dialect", "llm")) if run is cases.ours else run(row["input"])


def tally(rows):
    """The cells under HEADINGS."""
    outcomes = {tool: [(row, *outcome(run, row)) for row in rows] for tool, run in TOOLS.items()}
    counts = [Counter(starmap(cases.verdict, each)) for each in outcomes.values()]
    risks = [risk for _, value, risk in outcomes["almostjson"] if value is not cases.NO_VALUE]
    ours, *peers = (" / ".join(str(each[verdict]) for verdict in cases.VERDICTS) for each in counts)
    return [len(rows), ours, f"{risks.count('safe') / max(1, len(risks)):.0%}", *peers]


def by_kind(title, rows):
    kinds = defaultdict(list)
    for row in rows:
        kinds[row["kind"]].append(row)
    table = [[kind, *tally(of_kind)] for kind, of_kind in kinds.items()]
    print_table([title, *HEADINGS], [*table, ["all", *tally(rows)]])


def by_risk(rows):
    """How often a value at each risk is wrong. All of a peer's values stand as if they were safe."""
    table = []
    for tool, run in TOOLS.items():
        outcomes = [(row, *run(row["input"])) for row in rows]
        for risk in cases.RISKS if run is cases.ours else ["safe"]:
            given = [each for each in outcomes if each[1] is not cases.NO_VALUE and each[2] == risk]
            wrong = sum(cases.verdict(*each) != cases.RIGHT for each in given)
            label = f"{tool}, `{risk}`" if run is cases.ours else tool
            table.append(
                [label, len(given), wrong, f"{wrong / max(1, len(given)):.1%}", f"{wrong / len(rows):.2%}"]
            )
    print_table(["given by", "values", "wrong", "of those values", "of all cases"], table)


def keys_asked_for():
    texts = [row["input"] for row in cases.read("wild") if row.get("sample") == "random"]
    shares = (
        sum(isinstance(value, dict) and set(value) == {"reasoning", "answer"} for value, _ in map(run, texts))
        for run in TOOLS.values()
    )
    row = ["exactly the keys asked for", len(texts), *(f"{share / len(texts):.1%}" for share in shares)]
    print_table(["random real replies", "cases", *TOOLS], [row])


if __name__ == "__main__":
    print(f"Each cell is {' / '.join(cases.VERDICTS)}.\n")
    seed = int(sys.argv[1]) if sys.argv[1:] else 2031
    hard = hard_damage.cases(seed, EACH, hard_damage.HELD_OUT)
    by_risk(hard)
    by_kind("hard damage", hard)
    habits = list(writers.cases(seed, HABITS_EACH, hard_damage.HELD_OUT))
    by_risk(habits)
    by_kind("writers' habits", habits)
    by_kind("whole files", list(whole_files.cases(FILES, hard_damage.HELD_OUT, seed)))
    habits = backslash_habits.cases(seed, EACH, backslash_habits.material(hard_damage.HELD_OUT))
    by_risk(habits)
    by_kind("backslash habits", habits)
    if not cases.DIRECTORY.is_dir():
        sys.exit(f"The labelled sets are not at {cases.DIRECTORY}; set ALMOSTJSON_CASES.")
    sets = {name: cases.read(name) for name in ("core", "field", "faults", "faults-2", "wild-labelled")}
    sets |= {"intact frames": list(intact_frames.cases()), "plain damage": list(damage.cases(seed, EACH))}
    print_table(["set", *HEADINGS], [[name, *tally(rows)] for name, rows in sets.items()])
    by_kind("field", sets["field"])
    by_kind("wild-labelled", sets["wild-labelled"])
    keys_asked_for()
