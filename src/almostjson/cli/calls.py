"""`almostjson calls`."""

from __future__ import annotations

import json
from argparse import Namespace
from typing import Any

from almostjson.calls import Call, tool_calls
from almostjson.calls.tools import Tools
from almostjson.cli import layout
from almostjson.cli.changes import list_changes
from almostjson.cli.dialects import dialect_of
from almostjson.cli.files import Document, for_each_document, read_document
from almostjson.cli.terminal import OK, REFUSED, json_line, report_of, tell_error, write_data
from almostjson.errors import RepairError


def run(arguments: Namespace) -> int:
    tools = _read_tools(arguments.tools) if arguments.tools else None
    options = {"dialect": dialect_of(arguments), "max_risk": arguments.max_risk or "inferred"}
    show = _show_report if arguments.format == "json" else _show_call

    def show_calls(document: Document) -> int:
        outcomes: list[Call | RepairError]
        try:
            outcomes = tool_calls(document.text, tools, return_errors=True, **options)
        except RepairError as error:
            outcomes = [error]
        for outcome in outcomes:
            if isinstance(outcome, RepairError):
                tell_error(document.name, outcome)
            show(document.name, outcome)
        return REFUSED if any(isinstance(outcome, RepairError) for outcome in outcomes) else OK

    return for_each_document(arguments.files, arguments.encoding, show_calls)


def _show_call(name: str, outcome: Call | RepairError) -> None:
    if isinstance(outcome, Call):
        write_data(layout.compact(outcome.result.text) + "\n")
        list_changes(name, outcome.result, quiet=True)


def _show_report(name: str, outcome: Call | RepairError) -> None:
    if isinstance(outcome, Call):
        report = {**outcome.result.value, "call": outcome.to_dict(), **report_of(outcome.result)}
    else:
        report = {"error": outcome.to_dict(), "retry": outcome.retry_message()}
    write_data(json_line({"file": name, **report}))


def _read_tools(path: str) -> list[Any]:
    """A list of tools, or a request or MCP result that has one under `tools`."""
    try:
        tools = json.loads(read_document(path).text)
        tools = tools.get("tools", [tools]) if isinstance(tools, dict) else tools
        if not isinstance(tools, list):
            raise ValueError("the tools must be a list")
        Tools(tools, [])
    except (ValueError, TypeError) as error:
        raise ValueError(f"{path}: {error}") from None
    return tools
