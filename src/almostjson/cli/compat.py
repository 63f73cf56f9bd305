"""`python -m almostjson.compat`, which takes the flags of json_repair's command."""

from __future__ import annotations

import argparse
import json
import os
import re
from collections.abc import Sequence
from decimal import Decimal
from functools import partial
from typing import Any

from almostjson import compat
from almostjson.cli.files import STDIN, encode, is_an_input, name_of, open_output, read_document, replacing
from almostjson.cli.in_place import refuse_comments, refuse_other_text, refuse_removal, refuse_repeated_keys
from almostjson.cli.main import run_command
from almostjson.cli.options import read_schema
from almostjson.cli.output import OK, REFUSED, WRONG_CALL, list_changes, tell_error, write_bytes
from almostjson.dialect import Dialect
from almostjson.errors import RepairError
from almostjson.result import Result
from almostjson.rules import Risk
from almostjson.text.dumping import dumps


def main(argv: Sequence[str] | None = None) -> int:
    status = run_command(lambda: _run(_parser().parse_args(argv)))
    return REFUSED if status == WRONG_CALL else status  # json_repair's command has one status for a failure


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m almostjson.compat",
        description="Repair JSON, with the flags of json_repair's command.",
    )
    add = parser.add_argument
    add("filename", nargs="?", default=STDIN, help="default: standard input")
    add("-i", "--inline", action="store_true", help="replace the file")
    add("-o", "--output", metavar="TARGET", help="write here, not to standard output")
    add("--ensure_ascii", action="store_true", help="write other characters as escapes")
    add("--indent", type=int, default=2, help="spaces for each level (default: 2)")
    add("--skip-json-loads", action="store_true", help="changes nothing")
    add("--schema", help="coerce to the JSON Schema in this file, and validate")
    add("--schema-model", metavar="MODEL", help="the same for a pydantic model, named as module:ClassName")
    add("--strict", action="store_true", help="refuse any repair that is not safe")
    add("--schema-repair-mode", choices=compat.SCHEMA_REPAIR_MODES, help="changes nothing")
    return parser


def _run(arguments: argparse.Namespace) -> int:
    path = arguments.filename
    if arguments.inline and (path == STDIN or arguments.output):
        raise ValueError("--inline needs a file to replace, and does not go with --output")
    schema = _schema(arguments)
    original = os.stat(path) if arguments.inline else None
    try:
        document = read_document(path)
        reading = compat.read(document.text, arguments.strict, schema)
        results = [outcome for outcome in reading.outcomes if isinstance(outcome, Result)]
        is_whole = len(results) == len(reading.outcomes)
        text = dumps(reading.value, indent=arguments.indent, ensure_ascii=arguments.ensure_ascii)
        if is_whole and (original or is_an_input(arguments.output, [path])):
            _refuse_losses(results, text)
    except RepairError as error:
        tell_error(name_of(path), error)
        return REFUSED
    if not (original or arguments.output):
        write_bytes(encode(text + "\n", "utf-8"))
    elif is_whole and original:
        with replacing(path, original) as file:
            file.write(encode(document.bom + text, document.encoding))
    elif is_whole:
        with open_output(arguments.output) as file:
            file.write(encode(text, "utf-8"))
    for outcome in reading.outcomes:
        if isinstance(outcome, RepairError):
            tell_error(document.name, outcome)
        else:
            list_changes(document.name, outcome, quiet=not arguments.inline)
    return OK if is_whole else REFUSED


def _refuse_losses(results: list[Result], text: str) -> None:
    """`text` is to replace the input. It was written from the values, so it lacks whatever they lack."""
    hint = "write another file with -o, or use `almostjson fix -i`"
    source = results[0].source
    refuse_other_text(results, hint)
    refuse_comments(results, Dialect("salvage"), hint)
    refuse_repeated_keys(results)
    dropped = (
        (each.start, each.original)
        for result in results
        for each in result.rewrites
        if each.risk is not Risk.SAFE
        and any(
            word not in each.replacement.casefold() for word in re.findall(r"\w+", each.original.casefold())
        )
    )
    refuse_removal(source, dropped, "this text", hint)
    exactly = partial(json.loads, parse_float=Decimal)
    values = [exactly(result.text) for result in results]
    if exactly(text) != (values if len(values) > 1 else values[0]):
        raise RepairError("a number would lose digits", source, code="not-allowed", hint=hint)


def _schema(arguments: argparse.Namespace) -> Any:
    if arguments.schema and arguments.schema_model:
        raise ValueError("--schema does not go with --schema-model")
    if not arguments.schema_model:
        return read_schema(arguments.schema) if arguments.schema else None
    from pkgutil import resolve_name

    try:
        return resolve_name(arguments.schema_model)
    except (AttributeError, ImportError, ValueError) as error:
        raise ValueError(f"--schema-model {arguments.schema_model}: {error}") from None
