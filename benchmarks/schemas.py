"""Coercion: labelled cases, real replies beside json_repair, and the cost of a value that already fits.

Run with `--rows` to list the real replies that validate under json_repair alone.
"""

import json
import sys
from collections import Counter
from functools import partial

import json_repair
import jsonschema
import pydantic

import almostjson
from benchmarks.peers import print_table
from benchmarks.timing import least_seconds, seconds
from tests.support import cases


def ours(row, coerce):
    return cases.ours(row["input"], schema=row["schema"], coerce=coerce)


def theirs(row):
    """It reports no risk, so each of its values counts as safe."""
    try:
        return json_repair.loads(row["input"], schema=row["schema"]), "safe"
    except ValueError:
        return cases.NO_VALUE, "safe"


READERS = {
    "almostjson": partial(ours, coerce=False),
    "almostjson, coerce=True": partial(ours, coerce=True),
    "json_repair": theirs,
}


def validates(row, read):
    value, _ = read(row)
    return value is not cases.NO_VALUE and jsonschema.Draft202012Validator(row["schema"]).is_valid(value)


def accuracy(labelled, real):
    for name, read in READERS.items():
        verdicts = Counter(cases.verdict(row, *read(row)) for row in labelled)
        yield name, *(verdicts[each] for each in cases.VERDICTS), sum(validates(row, read) for row in real)


class Line(pydantic.BaseModel):
    sku: str
    quantity: int
    price: float
    note: str | None = None


class Invoice(pydantic.BaseModel):
    number: str
    paid: bool
    lines: list[Line]


class CheckedInvoice(Invoice):
    @pydantic.field_validator("number")
    @classmethod
    def upper(cls, number):
        return number.upper()


def ratio(work, baseline):
    """Of the best times, taken in turns."""
    work()
    repeats = 1 + int(0.02 / max(seconds(work) + seconds(baseline), 1e-5))
    ours, theirs = least_seconds(work, baseline, rounds=25, repeats=repeats)
    return f"{ours / theirs:.2f}"


def costs(lines):
    entries = [{"sku": f"A-{n}", "quantity": n, "price": n + 0.5, "note": None} for n in range(lines)]
    text = json.dumps({"number": "inv-7", "paid": True, "lines": entries})
    schema = Invoice.model_json_schema()
    validator = jsonschema.Draft202012Validator(schema)
    repair = partial(almostjson.repair, text, coerce=True)
    yield ratio(partial(repair, schema=schema), lambda: validator.validate(json.loads(text)))
    for work, model in [
        (partial(almostjson.parse, text, Invoice, coerce=True), Invoice),
        (partial(repair, schema=Invoice), Invoice),
        (partial(almostjson.parse, text, CheckedInvoice, coerce=True), CheckedInvoice),
    ]:
        yield ratio(work, lambda model=model: model.model_validate(json.loads(text)))


def main():
    labelled = cases.read("schemas") + cases.read("schemas-2")
    real = [row for row in cases.read("wild-nested") if "schema" in row]
    if "--rows" in sys.argv:
        for row in real:
            if validates(row, theirs) and not validates(row, READERS["almostjson, coerce=True"]):
                print(row["id"], row["input"], json.dumps(theirs(row)[0]), sep="\n", end="\n\n")
        return
    headings = [f"of {len(labelled)} cases", *cases.VERDICTS, f"valid, of {len(real)} real replies"]
    print_table(headings, accuracy(labelled, real))
    headings = [
        "invoice lines",
        "JSON Schema",
        "model, `parse`",
        "model, `repair`",
        "model with a validator, `parse`",
    ]
    print_table(headings, ((lines, *costs(lines)) for lines in (3, 30, 1000)))


if __name__ == "__main__":
    main()
