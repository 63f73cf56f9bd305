"""Works out what the page shows, the most wanted part first, so that a slow part loses only itself."""

from __future__ import annotations

import json
from collections.abc import Iterator
from itertools import islice, takewhile
from operator import eq
from typing import Any, NamedTuple

from almostjson.api import repair
from almostjson.calls.reply import Request, reply_of, segments_of
from almostjson.diagnosis import problems_from
from almostjson.diagnosis.competing import Competitor, competing_readings
from almostjson.dialect import Dialect
from almostjson.errors import RepairError, SchemaError
from almostjson.playground import boxes
from almostjson.playground.findings import changes_in, described, parts_of, problems_in
from almostjson.result import Result
from almostjson.retry import clip
from almostjson.suspects import notes_on

_LONGEST_TO_EXPLAIN = 5000  # characters; plain Earley is slow
_MOST_TREE_LINES = 3000
_MOST_READINGS = 12
_CONTEXT = 16  # characters
_ERROR_CODES = {"grammar": "grammar", "schema": "bad-schema", "tools": "bad-tools"}


class Question(NamedTuple):
    """What the page asks."""

    dialect: Dialect
    text: str = ""
    grammar: str = ""
    schema: str = ""
    coerce: bool = False
    last: bool = False  # whether the last of several values is wanted
    calls: bool = False  # whether to read a whole reply with its calls, not a value
    tools: str = ""
    tree: bool = False
    readings: bool = False


class Doing(NamedTuple):
    """What comes next, in words for the page if it takes too long."""

    what: str


Outcome = Result | RepairError
Parts = Iterator["dict[str, Any] | Doing"]


def report(question: Question) -> Parts:
    """The answer is the union of the dicts."""
    remarks: list[boxes.Remark] = []
    try:
        yield Doing("loading the grammar module")
        dialect, remarks = boxes.with_grammar(question.dialect, question.grammar)
        yield _remarks(remarks)
        yield Doing("reading the input")
        yield from (_reply if question.calls else _value)(question._replace(dialect=dialect))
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
    schema = boxes.schema_in(question.schema)
    with boxes.placing_mistakes("schema", question.schema):
        outcome = _repaired(question, schema)
    if isinstance(outcome, RepairError):
        yield _refusal([outcome])
    if isinstance(outcome, SchemaError) and outcome.result:
        outcome = outcome.result
    if isinstance(outcome, Result):
        yield {"text": outcome.text, **changes_in([outcome])}
        yield Doing("looking for suspect values")
        yield {"notes": [note._asdict() for note in notes_on(outcome)]}
    if question.tree or question.readings:
        yield from _explanation(question, outcome, None if schema is None else _repaired(question))
    if isinstance(outcome, Result):
        yield Doing("looking for alternatives")
        yield {"alternatives": [_beside(outcome, value) for value in outcome.alternatives[:_MOST_READINGS]]}
    elif len(question.text) <= _LONGEST_TO_EXPLAIN * 4:
        yield Doing("looking for more problems")
        yield {"problems": [described(each) for each in problems_from(outcome, question.dialect)]}
    yield Doing("looking for tool calls")
    yield {"callsInValue": _count_of_calls(question)}


def _repaired(question: Question, schema: Any = None) -> Outcome:
    try:
        return repair(
            question.text,
            dialect=question.dialect,
            schema=schema,
            coerce=question.coerce and schema is not None,
            prefer="last" if question.last else "first",
        )
    except RepairError as error:
        return error


def _explanation(question: Question, outcome: Outcome, without_schema: Outcome | None) -> Parts:
    """The tree, then the readings one by one."""
    start, end = outcome.span if isinstance(outcome, Result) else (0, len(question.text))
    if end - start > _LONGEST_TO_EXPLAIN:
        yield _no_readings(f"Readings and trees are worked out for up to {_LONGEST_TO_EXPLAIN:,} characters.")
        return
    yield Doing("working out the tree")
    competitors = competing_readings(outcome, question.dialect)
    try:
        readings = [_row(each) for each in islice(competitors, 1)]
    except RepairError as error:
        expected = f" Expected {error.expected}." if error.expected else ""
        yield _no_readings(f"No reading gets past line {error.lineno}, column {error.colno}.{expected}")
        return
    if not readings:
        yield _no_readings("The grammar has no reading of this text as one value.")
        return
    yield {"readings": readings, "tree": readings[0]["tree"], **_schemas_part(outcome, without_schema)}
    if question.readings:
        yield Doing("weighing the readings")
        for rival in islice(competitors, _MOST_READINGS - 1):
            readings = [*readings, _row(rival)]
            yield {"readings": readings}
        yield {"weighed": True}


def _row(competitor: Competitor) -> dict[str, Any]:
    tree = competitor.tree
    more = [f"… and {len(tree) - _MOST_TREE_LINES:,} more lines"] * (len(tree) > _MOST_TREE_LINES)
    shown = "\n".join(tree[:_MOST_TREE_LINES] + more)
    return {**competitor._asdict(), "value": _shown(competitor.value), "tree": shown}


def _schemas_part(outcome: Outcome, without_schema: Outcome | None) -> dict[str, Any]:
    """Where the schema decided on the answer: what there would be without it."""
    if isinstance(outcome, RepairError) or without_schema is None:
        return {}
    if isinstance(without_schema, RepairError):
        return {"withoutSchema": {"refused": without_schema.msg}}
    is_same = json.dumps(without_schema.value) == json.dumps(outcome.value)
    return {} if is_same else {"withoutSchema": {"value": _shown(without_schema.value)}}


def _no_readings(reason: str) -> dict[str, Any]:
    return {"readings": [], "tree": reason}


def _beside(result: Result, alternative: Any) -> dict[str, str]:
    """An alternative, and its part that begins just before the first difference."""
    answer, other = (json.dumps(value, ensure_ascii=False) for value in (result.value, alternative))
    same = sum(takewhile(bool, map(eq, answer, other)))
    start = max(same - _CONTEXT, 0)
    part = clip("…" * bool(start) + other[start:], 3 * _CONTEXT)
    return {"part": part, "value": _shown(alternative)}


def _shown(value: Any) -> str:
    return clip(json.dumps(value, ensure_ascii=False), _LONGEST_TO_EXPLAIN)


def _reply(question: Question) -> Parts:
    tools = boxes.tools_in(question.tools)
    request = Request(tools, dialect=question.dialect, max_risk="lossy", coerce=question.coerce)
    try:
        with boxes.placing_mistakes("tools", question.tools):
            scan = request.scan(question.text)
            reply = reply_of(scan, request.outcomes(scan))
    except RepairError as error:
        yield _refusal([error])
        return
    results = [call.result for call in reply.calls]
    text = "[\n" + ",\n".join(f"  {result.text}" for result in results) + "\n]" if results else "[]"
    yield {"text": text, "calls": len(results), **changes_in(results)}
    parts = parts_of(segments_of(scan), scan.segmenter.quotations.found)
    yield {"reasoning": reply.reasoning, "content": reply.content, "parts": parts}
    if reply.errors:
        yield _refusal(reply.errors)


def _count_of_calls(question: Question) -> int:
    """In a text that is read as a value, perhaps by mistake."""
    try:
        scan = Request(None, dialect=question.dialect).scan(question.text)
    except RepairError:
        return 0
    return sum(len(found.drafts) for found in scan.found if not found.is_in_doubt)


def _refusal(errors: list[RepairError]) -> dict[str, Any]:
    return {
        "error": described(errors[0]),
        "problems": [each for error in errors for each in problems_in(error)],
    }
