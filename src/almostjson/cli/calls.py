"""`almostjson calls`."""

from __future__ import annotations

import json
from argparse import Namespace
from collections.abc import Sequence
from typing import Any, NamedTuple

from almostjson.calls.call import Call
from almostjson.calls.reply import tool_calls
from almostjson.cli.files import Document, for_each_document, read_document
from almostjson.cli.inputs import Inputs
from almostjson.cli.logs import BadLine, field_of, name_of_line, open_log, text_of
from almostjson.cli.options import dialect_of
from almostjson.cli.output import (
    OK,
    REFUSED,
    compact,
    json_line,
    list_changes,
    report_of,
    tell_error,
    write_data,
)
from almostjson.dialect import Dialect
from almostjson.errors import RepairError
from almostjson.reply.json_lines import Line
from almostjson.rules import Risk

_Outcomes = Sequence[Call | RepairError]


class CallReader(NamedTuple):
    """Reads replies as the flags say. It goes to the worker processes."""

    tools: list[Any] | None
    field: str | None
    tools_field: str | None
    dialect: Dialect
    max_risk: str

    def in_text(self, text: str) -> _Outcomes:
        try:
            return tool_calls(
                text, self.tools, return_errors=True, dialect=self.dialect, max_risk=self.max_risk
            )
        except RepairError as error:
            return [error]

    def in_line(self, line: Line) -> _Outcomes:
        content = text_of(line, self.field)
        if not self.tools_field:
            return self.in_text(content.text)
        tools = field_of(content.record, self.tools_field)[0]
        try:
            return self._replace(tools=_tools_in(tools)).in_text(content.text)
        except (ValueError, TypeError) as error:
            raise BadLine(f"the field {self.tools_field}: {error}") from None


def call_reader(arguments: Namespace) -> CallReader:
    if arguments.tools_field and not arguments.field:
        raise ValueError("--tools-field goes with --field")
    try:
        tools = _tools_in(read_document(arguments.tools).text) if arguments.tools else None
        tool_calls("", tools)  # a shape that is not understood is reported once, with its file
    except (ValueError, TypeError) as error:
        raise ValueError(f"{arguments.tools}: {error}") from None
    max_risk = arguments.max_risk or Risk.INFERRED
    return CallReader(tools, arguments.field, arguments.tools_field, dialect_of(arguments), max_risk)


def _tools_in(value: Any) -> list[Any]:
    """A list of tools, a request or MCP result that has one under `tools`, or the JSON of either."""
    tools = json.loads(value) if isinstance(value, str) else value
    tools = tools.get("tools", [tools]) if isinstance(tools, dict) else tools
    if not isinstance(tools, list):
        raise ValueError("the tools must be a list")
    return tools


def run(arguments: Namespace) -> int:
    if arguments.field and not arguments.jsonl:
        raise ValueError("--field goes with --jsonl")
    reader = call_reader(arguments)

    def in_log(path: str) -> int:
        status = OK
        with open_log(path, arguments.encoding, reader.dialect) as log:
            for line, outcomes in log.results(reader.in_line, arguments.jobs):
                status = max(status, _report(outcomes, arguments, log.name, line.number))
        return REFUSED if log.bad_lines else status

    def in_document(document: Document) -> int:
        return _report(reader.in_text(document.text), arguments, document.name)

    if arguments.jsonl:
        return Inputs(arguments, are_logs=True).run(in_log)
    return for_each_document(arguments.files, arguments.encoding, in_document)


def _report(outcomes: _Outcomes, arguments: Namespace, file: str, line: int | None = None) -> int:
    """Prints all that there is to say of one reply, and gives its exit status."""
    name = name_of_line(file, line, arguments.field) if line else file
    place = {"file": file, **({"line": line} if line else {})}
    for outcome in outcomes:
        if isinstance(outcome, RepairError):
            tell_error(name, outcome)
            if arguments.format == "json":
                write_data(json_line({**place, "error": outcome.to_dict(), "retry": outcome.retry_message()}))
        elif arguments.format == "json":
            result = outcome.result
            write_data(json_line({**place, **result.value, "call": outcome.to_dict(), **report_of(result)}))
        else:
            text = outcome.result.text.lstrip()
            # Joined as text, so that the arguments keep their digits.
            write_data(compact(f"{json_line(place).rstrip()[:-1]},{text[1:]}" if line else text) + "\n")
            list_changes(name, outcome.result, quiet=True)
    return REFUSED if any(isinstance(outcome, RepairError) for outcome in outcomes) else OK
