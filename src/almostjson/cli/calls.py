"""`almostjson calls`."""

from __future__ import annotations

import json
from argparse import Namespace
from typing import Any, NamedTuple

from almostjson.calls.call import Call
from almostjson.calls.reply import Request, reply_of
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


class ReadReply(NamedTuple):
    outcomes: list[Call | RepairError]  # in the order of the text
    content: str = ""
    reasoning: str = ""

    @property
    def status(self) -> int:
        return REFUSED if any(isinstance(each, RepairError) for each in self.outcomes) else OK

    def reports(self, place: dict[str, Any]) -> list[dict[str, Any]]:
        """One for each call or error. The first has the texts too, so there is always one."""
        first, *others = [_report_on(each) for each in self.outcomes] or [{}]
        texts = {"content": self.content, "reasoning": self.reasoning}
        return [{**place, **report} for report in ({**texts, **first}, *others)]


def _report_on(outcome: Call | RepairError) -> dict[str, Any]:
    if isinstance(outcome, RepairError):
        return {"error": outcome.to_dict(), "retry": outcome.retry_message()}
    return {**outcome.result.value, "call": outcome.to_dict(), **report_of(outcome.result)}


class CallReader(NamedTuple):
    """Reads replies as the flags say. It goes to the worker processes."""

    tools: list[Any] | None
    field: str | None
    tools_field: str | None
    dialect: Dialect
    max_risk: str
    families: list[str] | None

    def in_text(self, text: str) -> ReadReply:
        request = Request(self.tools, families=self.families, dialect=self.dialect, max_risk=self.max_risk)
        try:
            scan = request.scan(text)
            outcomes = request.outcomes(scan)
        except RepairError as error:
            return ReadReply([error])
        reply = reply_of(scan, outcomes)
        return ReadReply(outcomes, reply.content, reply.reasoning)

    def in_line(self, line: Line) -> ReadReply:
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
        Request(tools)  # a shape that is not understood is reported once, with its file
    except (ValueError, TypeError) as error:
        raise ValueError(f"{arguments.tools}: {error}") from None
    max_risk = arguments.max_risk or Risk.INFERRED
    dialect = dialect_of(arguments)
    Request(None, families=arguments.family, dialect=dialect)  # and so is an unknown family
    return CallReader(tools, arguments.field, arguments.tools_field, dialect, max_risk, arguments.family)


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
            for line, reply in log.results(reader.in_line, arguments.jobs):
                status = max(status, _report(reply, arguments, log.name, line.number))
        return REFUSED if log.bad_lines else status

    def in_document(document: Document) -> int:
        return _report(reader.in_text(document.text), arguments, document.name)

    if arguments.jsonl:
        return Inputs(arguments, are_logs=True).run(in_log)
    return for_each_document(arguments.files, arguments.encoding, in_document)


def _report(reply: ReadReply, arguments: Namespace, file: str, line: int | None = None) -> int:
    """Prints all that there is to say of one reply, and gives its exit status."""
    name = name_of_line(file, line, arguments.field) if line else file
    place = {"file": file, **({"line": line} if line else {})}
    for outcome in reply.outcomes:
        if isinstance(outcome, RepairError):
            tell_error(name, outcome)
        elif arguments.format != "json":
            text = outcome.result.text.lstrip()
            # Joined as text, so that the arguments keep their digits.
            write_data(compact(f"{json_line(place).rstrip()[:-1]},{text[1:]}" if line else text) + "\n")
            list_changes(name, outcome.result, quiet=True)
    if arguments.format == "json":
        write_data("".join(map(json_line, reply.reports(place))))
    return reply.status
