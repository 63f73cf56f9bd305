"""How `fix` reads a text: into strict JSON, or into a dialect that keeps its comments."""

from __future__ import annotations

from argparse import Namespace
from typing import Any

from almostjson.api import repair
from almostjson.cli.dialects import dialect_of
from almostjson.cli.files import read_schema
from almostjson.cli.inputs import JSONC
from almostjson.dialect import Dialect
from almostjson.errors import RepairError
from almostjson.result import Result, Rewrite, recorded_edits
from almostjson.rules import SURROUNDING_TEXT, Risk
from almostjson.schema.acceptance import accepted


def options_of(arguments: Namespace, max_risk: Risk = Risk.LOSSY) -> dict[str, Any]:
    """The keywords for `repair`. `max_risk` is the default for --max-risk."""
    if arguments.coerce and not arguments.schema:
        raise ValueError("--coerce goes with --schema")
    preference = {"prefer": arguments.prefer} if arguments.prefer else {}  # `repair_all` takes none
    return preference | {
        "dialect": dialect_of(arguments),
        "max_risk": arguments.max_risk or max_risk,
        "schema": read_schema(arguments.schema) if arguments.schema else None,
        "coerce": arguments.coerce,
    }


def repair_keeping(
    text: str, target: str | None, refuses_other_text: bool, options: dict[str, Any]
) -> tuple[Result, str | None]:
    """The result, and the dialect that its text is in. With no target, a text with comments becomes JSONC."""
    from almostjson.cli.comments import Comments
    from almostjson.cli.targets import narrowed

    # Only the rewrites that are applied count towards max_risk, and they are not known yet.
    result = _read(text, target or JSONC, {**options, "max_risk": Risk.LOSSY})
    if refuses_other_text:
        refuse_text(
            result, other_text(result), "move it into a comment, or remove it with `almostjson fix -i`"
        )
    if result.rewrites:
        dialect = Dialect(target or JSONC)
        comments = Comments(options["dialect"], dialect)
        if target or comments.any_in(result):
            result, target = narrowed(result, dialect, comments), dialect.name
    return accepted(result, None, Risk(options["max_risk"])), target


def _read(text: str, target: str, options: dict[str, Any]) -> Result:
    """A text that is in the target already means what the target says."""
    try:
        return repair(text, **{**options, "dialect": target})
    except RepairError:
        return repair(text, **options)


def other_text(result: Result) -> list[Rewrite]:
    """The rewrites that remove text from around the value, comments aside."""
    rules = {edit.rule.id for edit in recorded_edits(result) if edit.rule.feature == SURROUNDING_TEXT}
    return [rewrite for rewrite in result.rewrites if rewrite.rule in rules] if rules else []


def refuse_text(result: Result, removals: list[Rewrite], hint: str) -> None:
    for rewrite in removals:
        if shown := rewrite.original.lstrip():
            start = rewrite.end - len(shown)
            cause = "the text around the value would be lost"
            raise RepairError(cause, result.source, start, code="not-allowed", hint=hint, rule=rewrite.rule)
