"""What the page asks, and what it is shown. Offsets count code points, as everywhere in Python."""

from __future__ import annotations

import json
from itertools import islice
from typing import Any, NamedTuple

from almostjson.api import parse_tree, repair
from almostjson.diagnosis import problems_from
from almostjson.dialect import Dialect, extended, with_modules_of
from almostjson.errors import GrammarError, RepairError, SchemaError
from almostjson.parsing.derivations import outline
from almostjson.retry import clip
from almostjson.suspects import notes_on
from almostjson.text.positions import format_path

_MOST_CHANGES = 2000
_LONGEST_FOR_A_TREE = 5000  # characters; plain Earley is slow
_MOST_TREE_LINES = 3000


class Question(NamedTuple):
    text: str
    dialect: Dialect
    schema: str
    grammar: str
    tree: bool

    @classmethod
    def from_json(cls, body: Any, base: Dialect) -> Question:
        fields = {"text": "", "dialect": base.name, "without": [], "schema": "", "grammar": "", "tree": False}
        if not isinstance(body, dict) or any(
            type(body.get(name, default)) is not type(default) for name, default in fields.items()
        ):
            raise ValueError(f"The request must be an object with these fields: {', '.join(fields)}.")
        asked: dict[str, Any] = fields | body
        dialect = with_modules_of(Dialect(asked["dialect"]), base).without(*map(str, asked["without"]))
        return cls(asked["text"], dialect, asked["schema"], asked["grammar"], asked["tree"])


def report(question: Question) -> dict[str, Any]:
    dialect = question.dialect
    try:
        if question.grammar.strip():
            dialect = extended(dialect, "module.lark", question.grammar, {})
    except GrammarError as error:
        return {"error": {"code": "grammar", "message": f"line {error.line}: {error.msg}"}}
    try:
        schema = json.loads(question.schema) if question.schema.strip() else None
        if not isinstance(schema, (dict, bool, type(None))):
            raise ValueError("a JSON Schema is an object")
        return _repaired(question, dialect, schema)
    except RepairError as error:
        return {"error": error.to_dict(), "problems": _problems(error, dialect)}
    except (ValueError, ImportError, RecursionError) as error:
        return {"error": {"code": "bad-schema", "message": str(error)}}


def _repaired(question: Question, dialect: Dialect, schema: Any) -> dict[str, Any]:
    result = repair(question.text, dialect=dialect, schema=schema)
    changes = [
        {**rewrite.to_dict(), "original": clip(rewrite.original, 60), "path": format_path(rewrite.path)}
        for rewrite in result.rewrites[:_MOST_CHANGES]
    ]
    tree = None
    if question.tree:
        tree = f"The tree is drawn for up to {_LONGEST_FOR_A_TREE:,} characters."
        if result.span[1] - result.span[0] <= _LONGEST_FOR_A_TREE:
            tree = "\n".join(islice(outline(parse_tree(question.text, dialect=dialect)), _MOST_TREE_LINES))
    return {
        "text": result.text,
        "stage": result.stage,
        "risk": result.risk,
        "truncated": result.truncated,
        "count": len(result.rewrites),
        "rewrites": changes,
        "notes": [note._asdict() for note in notes_on(result)[:_MOST_CHANGES]],
        "tree": tree,
    }


def _problems(error: RepairError, dialect: Dialect) -> list[dict[str, Any]]:
    if isinstance(error, SchemaError):
        return [
            {
                **problem._asdict(),
                "code": "schema",
                "message": f"{format_path(problem.path)}: {problem.message}",
            }
            for problem in error.problems[:_MOST_CHANGES]
        ]
    return [problem.to_dict() for problem in problems_from(error, dialect)]
