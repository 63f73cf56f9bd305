"""`almostjson fix`."""

from __future__ import annotations

import json
import re
from argparse import Namespace
from collections import Counter
from typing import Any

from almostjson.api import repair, repair_all
from almostjson.cli import layout
from almostjson.cli.dialects import dialect_of
from almostjson.cli.files import STDIN, Document, encode, for_each_document, read_document, replacing
from almostjson.cli.terminal import OK, REFUSED, describe_change, json_line, tell, tell_error, write_data
from almostjson.errors import RepairError
from almostjson.result import Result
from almostjson.retry import cause_of
from almostjson.rules import TRUNCATING

_SHOWN_OF_A_SAFE_RULE = 5


def run(arguments: Namespace) -> int:
    _check_flags(arguments)
    options: dict[str, Any] = {
        "dialect": dialect_of(arguments),
        "max_risk": arguments.max_risk or ("safe" if arguments.in_place else "lossy"),
        "schema": _read_schema(arguments.schema) if arguments.schema else None,
    }
    if arguments.jsonl:
        from almostjson.cli.fix_log import fix_logs

        return fix_logs(arguments, options)
    kept_for_output: list[str] = []
    emit = kept_for_output.append if arguments.output else write_data

    def refuse(name: str, error: RepairError) -> None:
        tell_error(name, error)
        if arguments.format == "json":
            emit(json_line({"file": name, "error": error.to_dict()}))

    def fix(document: Document) -> int:
        try:
            results = (
                repair_all(document.text, **options) if arguments.all else [repair(document.text, **options)]
            )
        except RepairError as error:
            refuse(document.name, error)
            return REFUSED
        fixed = _fixed_text(document, results, arguments)
        if arguments.format == "json":
            emit("".join(json_line({"file": document.name, **result.to_dict()}) for result in results))
        elif arguments.diff:
            emit(_diff(document, fixed))
        elif not arguments.in_place:
            emit(fixed if fixed.endswith("\n") else fixed + "\n")
        if arguments.in_place and not arguments.diff and fixed != document.text:
            with replacing(document.path) as file:
                file.write(encode(document.bom + fixed, document.encoding))
        for result in results if arguments.format == "text" else ():
            _list_changes(document.name, result, arguments.quiet)
        return OK

    status = for_each_document(arguments.files, arguments.encoding, fix, refuse)
    if kept_for_output:
        with replacing(arguments.output) as file:
            file.write(encode("".join(kept_for_output), "utf-8"))
    return status


def _check_flags(arguments: Namespace) -> None:
    if arguments.in_place and STDIN in arguments.files:
        raise ValueError("-i needs files to replace, and cannot read standard input")
    if arguments.field and not arguments.jsonl:
        raise ValueError("--field goes with --jsonl")
    if arguments.jsonl and (arguments.all or arguments.diff or arguments.indent is not None):
        raise ValueError(
            "--jsonl writes one line for each line, so it does not go with --all, --diff or --indent"
        )
    if arguments.all and arguments.indent is not None:
        raise ValueError("--all writes one value a line, so it does not go with --indent")


def _read_schema(path: str) -> Any:
    from almostjson.schema.validation import JsonSchema

    try:
        schema = json.loads(read_document(path).text)
        if not isinstance(schema, (dict, bool)):
            raise ValueError("a JSON Schema is an object")
        JsonSchema(schema)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    return schema


def _fixed_text(document: Document, results: list[Result], arguments: Namespace) -> str:
    """With the document's line ends, and its final one even if the text around the value took it."""
    newline = "\r\n" if "\r\n" in document.text and (arguments.in_place or arguments.diff) else "\n"
    if arguments.all:
        return "".join(layout.compact(result.text) + newline for result in results)
    text = results[0].text
    if arguments.compact or arguments.indent is not None:
        text = layout.compact(text) if arguments.compact else layout.indented(text, arguments.indent, newline)
    return text + newline if document.text.endswith("\n") and not text.endswith("\n") else text


def _diff(document: Document, fixed: str) -> str:
    from difflib import unified_diff

    before, after = (re.findall(r".*\n|.+", text) for text in (document.text, fixed))
    lines = unified_diff(before, after, document.name, document.name)
    return "".join(
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines
    )


def _list_changes(name: str, result: Result, quiet: bool) -> None:
    seen: Counter[str] = Counter()
    for rewrite in result.rewrites:
        if rewrite.risk == "safe":
            seen[rewrite.rule] += 1
            if quiet or seen[rewrite.rule] > _SHOWN_OF_A_SAFE_RULE:
                continue
        what = describe_change(rewrite)
        if rewrite.rule in TRUNCATING:
            what = f"{cause_of(rewrite)}; {what}"
        tell(f"{name}:{rewrite.line}:{rewrite.column}: {rewrite.rule} ({rewrite.risk}): {what}")
    for rule, count in seen.items():
        if count > _SHOWN_OF_A_SAFE_RULE and not quiet:
            tell(
                f"{name}: {rule} (safe): {count - _SHOWN_OF_A_SAFE_RULE} more, which `almostjson check` lists"
            )
