"""How many real replies give BFCL's answer, beside json.loads and ast.parse.

python -m tests.support.wild_calls            the table
python -m tests.support.wild_calls misses     each miss
"""

import ast
import json
import re
import sys
from collections import Counter

from almostjson import RepairError, tool_calls
from tests.support import cases

LEFT_OUT = ""


def standard(text):
    return re.sub(r"[ ,./\-_*^]", "", text).lower().replace("'", '"')


def same(value, accepted):
    """An accepted object lists the accepted values of each of its members."""
    if isinstance(value, str):
        return isinstance(accepted, str) and standard(value) == standard(accepted)
    if isinstance(value, list):
        return isinstance(accepted, list) and len(value) == len(accepted) and all(map(same, value, accepted))
    if isinstance(value, dict):
        return isinstance(accepted, dict) and fits(value, accepted)
    return cases.same(value, accepted)


def fits(arguments, accepted):
    choices = {key: each if isinstance(each, list) else [each] for key, each in accepted.items()}
    return arguments.keys() <= choices.keys() and all(
        any(same(arguments[key], choice) for choice in each) if key in arguments else LEFT_OUT in each
        for key, each in choices.items()
    )


def matches(calls, expected):
    """In any order."""
    if not calls or not expected:
        return len(calls) == len(expected)
    name, arguments = calls[0]
    return any(
        name in answer
        and fits(arguments, answer[name])
        and matches(calls[1:], expected[:at] + expected[at + 1 :])
        for at, answer in enumerate(expected)
    )


def ours(row):
    return [(call.name, call.arguments) for call in tool_calls(row["input"], row["tools"])]


def standard_library(row):
    """JSON with a name and arguments, or Python's calls with literal keyword arguments."""
    try:
        value = json.loads(row["input"])
    except ValueError:
        body = ast.parse(row["input"].strip(), mode="eval").body
        return [
            (
                ast.unparse(call.func),
                {each.arg: json.loads(json.dumps(ast.literal_eval(each.value))) for each in call.keywords},
            )
            for call in (body.elts if isinstance(body, ast.List) else [body])
        ]
    found = []
    for call in value if isinstance(value, list) else [value]:
        name = call.pop("function_name", None) or call.pop("name")
        found.append((name, call.get("arguments", call.get("parameters", call))))
    return found


def outcome(read, row):
    try:
        calls = read(row)
    except RepairError as error:
        return "refused", error
    except (SyntaxError, ValueError, TypeError, AttributeError, KeyError) as error:
        if read is ours:
            raise
        return "refused", error
    return "right" if matches(calls, row["expected"]) else "other calls" if calls else "no call", calls


def table(rows):
    parts = {"all": rows}
    for sample in sorted({row["sample"] for row in rows}):
        parts[sample] = [row for row in rows if row["sample"] == sample]
    print("| replies | count | json.loads or ast.parse | tool_calls | other calls | refused | no call |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for name, part in parts.items():
        theirs, our = (Counter(outcome(read, row)[0] for row in part) for read in (standard_library, ours))
        shares = [f"{counts['right'] / len(part):.1%}" for counts in (theirs, our)]
        cells = [name, len(part), *shares, our["other calls"], our["refused"], our["no call"]]
        print("|", " | ".join(map(str, cells)), "|")


def misses(rows):
    for number, row in enumerate(rows):
        verdict, found = outcome(ours, row)
        if verdict != "right":
            print(f"row {number}, {verdict}: {row['input']!r}\n  got {found}\n  wanted {row['expected']}")


if __name__ == "__main__":
    (misses if sys.argv[1:] == ["misses"] else table)(cases.read("wild-calls"))
