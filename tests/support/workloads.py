"""Seeded lists of records, each with one kind of damage. A workload gives the text and its right value."""

import json
import random

WORDS = "harbour lantern copper meadow signal ticket window garden ledger bridge winter parcel engine".split()


def records(seed, size):
    rng = random.Random(seed)
    made, length = [], 0
    while length < size:
        record = {
            "id": rng.randrange(10**6),
            "name": " ".join(rng.choices(WORDS, k=2)),
            "note": " ".join(rng.choices(WORDS, k=rng.randint(3, 9))),
            "price": round(rng.uniform(1, 500), 2),
            "tags": rng.sample(WORDS, rng.randint(0, 3)),
            "active": rng.choice([True, False, None]),
        }
        made.append(record)
        length += len(json.dumps(record)) + 2
    return made


def _some_record(value):
    return value[value[0]["id"] % len(value)]


def valid(value):
    return json.dumps(value), value


def fenced(value):
    return f"Here are the records:\n```json\n{json.dumps(value)}\n```\nTell me if you need more.", value


def trailing_comma(value):
    record = json.dumps(_some_record(value))
    return json.dumps(value).replace(record, record[:-1] + ",}"), value


def cut_off(value):
    last = value[-1]
    value[-1] = {"id": last["id"], "name": last["name"], "note": last["note"][:8].rstrip()}
    return json.dumps(value)[:-3], value


def python_repr(value):
    return repr(value), value


def raw_newlines_with_latex(value):
    for record in value:
        record["note"] += "\nso \\( \\alpha = \\frac{1}{2} \\)"
    return json.dumps(value).replace("\\n", "\n").replace("\\\\", "\\"), value


def inner_quote(value):
    _some_record(value)["note"] += ' said "stop" twice'
    return json.dumps(value).replace('\\"', '"'), value


WORKLOADS = {
    "valid": valid,
    "valid in a fence and prose": fenced,
    "one trailing comma": trailing_comma,
    "cut off": cut_off,
    "Python repr": python_repr,
    "raw newlines with LaTeX": raw_newlines_with_latex,
    "one inner quote": inner_quote,
}
COMMON_DAMAGE = ("one trailing comma", "cut off", "Python repr", "raw newlines with LaTeX")
