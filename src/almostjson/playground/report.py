"""Works out what the page shows, the most wanted part first, so that a slow part loses only itself."""

from __future__ import annotations

import json
from collections.abc import Iterator
from itertools import islice, takewhile
from operator import eq
from typing import Any, NamedTuple

from almostjson.api import repair
from almostjson.calls import Call, tool_calls
from almostjson.diagnosis import problems_from
from almostjson.diagnosis.competing import competing_readings
from almostjson.errors import RepairError, SchemaError
from almostjson.playground import boxes
from almostjson.playground.findings import MOST_FINDINGS, changes_in, described, problems_in
from almostjson.playground.question import Question
from almostjson.result import Result
from almostjson.retry import clip
from almostjson.suspects import notes_on

_LONGEST_TO_EXPLAIN = 5000  # characters; plain Earley is slow
_MOST_TREE_LINES = 3000
_MOST_READINGS = 12
_CONTEXT = 16  # characters
_ERROR_CODES = {"grammar": "grammar", "schema": "bad-schema", "tools": "bad-tools"}


class Doing(NamedTuple):
    """What comes next, in words for the page if it takes too long."""

    what: str


Parts = Iterator["dict[str, Any] | Doing"]


def report(question: Question) -> Parts:
    """The answer is the union of the dicts."""
    remarks: list[boxes.Remark] = []
    try:
        yield Doing("loading the grammar module")
        dialect, remarks = boxes.with_grammar(question.dialect, question.grammar)
        yield _remarks(remarks)
        yield Doing("reading the input")
        yield from (_calls if question.calls else _value)(question._replace(dialect=dialect))
        if question.grammar.strip():
            yield Doing("trying the module's examples")
            count, failures = boxes.tried_examples(dialect)
            yield {"examples": {"count": count, "failed": len(failures)}, **_remarks(remarks + failures)}
    except boxes.BoxError as error:
        box, _, line, _, message = error.remark
        yield {"error": {"code": _ERROR_CODES[box], "message": f"line {line}: {message}"}}
        yield _remarks([error.remark, *remarks])


def _remarks(remarks: list[boxes.Remark]) -> dict[str, Any]:
    return {"remarks": [remark._asdict() for remark in remarks]}


def _value(question: Question) -> Parts:
    schema = boxes.json_in("schema", question.schema, (dict, bool), "a JSON Schema is an object")
    result: Result | None
    refusal = None
    try:
        result = repair(
            question.text,
            dialect=question.dialect,
            schema=schema,
            coerce=question.coerce and schema is not None,
            prefer="last" if question.last else "first",
        )
    except RepairError as error:
        refusal, result = error, error.result if isinstance(error, SchemaError) else None
        yield {"error": described(error), "problems": problems_in(error)}
    except (ValueError, ImportError, RecursionError) as error:
        if schema is None:
            raise
        raise boxes.placed("schema", question.schema, str(error)) from None
    if result:
        yield {"text": result.text, **changes_in([result]), "tree": None}
        yield Doing("looking for suspect values")
        yield {"notes": [note._asdict() for note in notes_on(result)[:MOST_FINDINGS]]}
    if question.tree or question.readings:
        yield Doing("weighing the readings")
        yield _explanation(question, result)
    if result and not refusal:
        yield Doing("looking for alternatives")
        yield {"alternatives": [_beside(result, value) for value in result.alternatives[:_MOST_READINGS]]}
    elif refusal and not result and len(question.text) <= _LONGEST_TO_EXPLAIN * 4:
        yield Doing("looking for more problems")
        yield {"problems": [described(each) for each in problems_from(refusal, question.dialect)]}


def _explanation(question: Question, result: Result | None) -> dict[str, Any]:
    start, end = result.span if result else (0, len(question.text))
    if end - start > _LONGEST_TO_EXPLAIN:
        return _no_readings(
            f"Readings and trees are worked out for up to {_LONGEST_TO_EXPLAIN:,} characters."
        )
    try:
        readings = competing_readings(question.text, question.dialect, result)
    except RepairError as error:
        expected = f" Expected {error.expected}." if error.expected else ""
        return _no_readings(f"No reading gets past line {error.lineno}, column {error.colno}.{expected}")
    if not readings:
        return _no_readings("No reading of the grammar gives this value on its own.")
    shown = [
        {
            **each._asdict(),
            "value": _shown(each.value),
            "tree": "\n".join(islice(each.tree, _MOST_TREE_LINES)),
        }
        for each in readings[:_MOST_READINGS]
    ]
    return {"readings": shown, "tree": shown[0]["tree"]}


def _no_readings(reason: str) -> dict[str, Any]:
    return {"readings": [], "tree": reason}


def _beside(result: Result, alternative: Any) -> dict[str, str]:
    """An alternative, and its part that begins just before the first difference."""
    answer, other = (json.dumps(value, ensure_ascii=False) for value in (result.value, alternative))
    same = sum(takewhile(bool, map(eq, answer, other)))
    start = max(same - _CONTEXT, 0)
    part = clip("…" * bool(start) + other[start:], 3 * _CONTEXT)
    return {"part": part, "value": clip(other, _LONGEST_TO_EXPLAIN)}


def _shown(value: Any) -> str:
    return clip(json.dumps(value, ensure_ascii=False), _LONGEST_TO_EXPLAIN)


def _calls(question: Question) -> Parts:
    tools = boxes.json_in("tools", question.tools, (list,), "the tools are a list")
    try:
        outcomes = tool_calls(
            question.text,
            tools,
            dialect=question.dialect,
            max_risk="lossy",
            coerce=question.coerce,
            return_errors=True,
        )
    except RepairError as error:
        outcomes = [error]
    except (ValueError, TypeError, ImportError, RecursionError) as error:
        if tools is None:
            raise
        raise boxes.placed("tools", question.tools, str(error)) from None
    results = [each.result for each in outcomes if isinstance(each, Call)]
    errors = [each for each in outcomes if isinstance(each, RepairError)]
    text = "[\n" + ",\n".join(f"  {result.text}" for result in results) + "\n]" if results else "[]"
    yield {"text": text, "calls": len(results), **changes_in(results)}
    yield _no_readings("Readings and trees are shown when the input is read as a value.")
    if errors:
        problems = [problem for error in errors for problem in problems_in(error)]
        yield {"error": described(errors[0]), "problems": problems[:MOST_FINDINGS]}
