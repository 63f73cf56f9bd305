"""Runs `compat` beside json_repair, and counts each kind of difference.

python -m benchmarks.side_by_side [--show N]
"""

import argparse
import json
from collections import defaultdict

import json_repair

from almostjson import compat
from benchmarks.peers import print_table
from tests.support import cases, damage, hard_damage

SAME = "the same value"


def leaves(value):
    """Keys and scalars, in order."""
    if isinstance(value, dict):
        return [leaf for key, child in value.items() for leaf in (key, *leaves(child))]
    return [leaf for child in value for leaf in leaves(child)] if isinstance(value, list) else [value]


def letters(value):
    """How much of the text a value holds, whatever its shape."""
    return sum(character.isalnum() for leaf in leaves(value) for character in str(leaf))


def parting(ours, theirs):
    """The first parts that differ, and are not containers with the same keys."""
    if isinstance(ours, dict) and isinstance(theirs, dict) and ours.keys() == theirs.keys():
        pairs = ((ours[key], theirs[key]) for key in ours)
    elif isinstance(ours, list) and isinstance(theirs, list) and len(ours) == len(theirs):
        pairs = zip(ours, theirs, strict=True)
    else:
        return ours, theirs
    return next(parting(*pair) for pair in pairs if not cases.same(*pair))


def without(characters, text):
    return "".join(character for character in text if character not in characters)


def kind_of_strings(ours, theirs):
    if ours.split() == theirs.split():
        return "white space in a string"
    if without("\"'“”‘’ \n", ours) == without("\"'“”‘’ \n", theirs):
        return "quotes in a string"
    if "\\" in ours + theirs:
        return "backslashes in a string"
    return "where a string ends"


def kind_of(ours, theirs):
    if cases.same(ours, theirs):
        return SAME
    if "" in (ours, theirs):
        return "only json_repair gives a value" if ours == "" else "only compat gives a value"
    mine, its = parting(ours, theirs)
    if isinstance(mine, str) and isinstance(its, str):
        return kind_of_strings(mine, its)
    if not (isinstance(mine, (dict, list)) or isinstance(its, (dict, list))):
        return "the type of a scalar"
    if mine is ours and isinstance(its, list) and any(cases.same(mine, item) for item in its):
        return "json_repair adds values from the prose"
    if mine is ours and isinstance(mine, list) and any(cases.same(its, item) for item in mine):
        return "json_repair keeps one of several values"
    more = letters(ours) - letters(theirs)
    return "another shape, " + (
        "the same text" if not more else f"{'compat' if more > 0 else 'json_repair'} holds more text"
    )


def value_of(loads, text):
    try:
        return loads(text)
    except (ValueError, RecursionError):
        return ""


def compare(rows):
    """For each kind of difference, its rows with both values."""
    kinds = defaultdict(list)
    for row in rows:
        ours, theirs = (value_of(module.loads, row["input"]) for module in (compat, json_repair))
        kinds[kind_of(ours, theirs)].append((row, ours, theirs))
    return kinds


def rights(found):
    return (
        sum(cases.same(ours, row["value"]) for row, ours, _ in found),
        sum(cases.same(theirs, row["value"]) for row, _, theirs in found),
    )


def show(kind, found, count):
    for row, ours, theirs in sorted(found, key=lambda each: len(each[0]["input"]))[:count]:
        print(f"{kind}: {row['input'][:300]!r}")
        for name, part in zip(("compat", "json_repair"), parting(ours, theirs), strict=True):
            print(f"  {name:12} {json.dumps(part, ensure_ascii=False)[:200]}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--show", type=int, default=0, metavar="N", help="the shortest real inputs of each kind"
    )
    count = parser.parse_args().show
    real = compare(cases.read("wild"))
    generated = compare([*damage.cases(seed=1, each=40), *hard_damage.cases(seed=1, each=60)])
    kinds = sorted({*real, *generated}, key=lambda kind: (-len(real[kind]), -len(generated[kind]), kind))
    print_table(
        ["outcome", "real replies", "generated", "of these, compat is right", "json_repair is right"],
        ([kind, len(real[kind]), len(generated[kind]), *rights(generated[kind])] for kind in kinds),
    )
    for kind in kinds:
        show(kind, real[kind], 0 if kind == SAME else count)


if __name__ == "__main__":
    main()
