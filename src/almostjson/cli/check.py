"""`almostjson check`."""

from __future__ import annotations

from argparse import Namespace
from typing import NamedTuple

from almostjson.cli.dialects import dialect_of
from almostjson.cli.files import Document, for_each_document
from almostjson.cli.terminal import OK, REFUSED, json_line, visible, write_data
from almostjson.diagnosis import attempt, problems_from
from almostjson.dialect import Dialect
from almostjson.errors import RepairError
from almostjson.result import Result, Rewrite, recorded_edits
from almostjson.rules import ALWAYS, SEVERITY, Risk


class Finding(NamedTuple):
    file: str
    line: int
    column: int
    rule: str
    risk: str | None  # None where there is no repair
    message: str


def run(arguments: Namespace) -> int:
    dialect = dialect_of(arguments)
    widest = dialect_of(arguments, "llm")
    findings: list[Finding] = []

    def report(found: list[Finding]) -> None:
        if arguments.format == "json":
            findings.extend(found)
            return
        for finding in found:
            print(_annotation(finding) if arguments.format == "github" else _plain(finding))

    def check(document: Document) -> int:
        found = [
            _finding(document.name, fault) for fault in _faults(document.text, arguments, dialect, widest)
        ]
        report(found)
        return REFUSED if found else OK

    status = for_each_document(
        arguments.files, arguments.encoding, check, lambda name, error: report([_finding(name, error)])
    )
    if arguments.format == "json":
        write_data(json_line([finding._asdict() for finding in findings]))
    return status


def _faults(
    text: str, arguments: Namespace, dialect: Dialect, widest: Dialect
) -> list[Rewrite] | list[RepairError]:
    """With neither --dialect nor --max-risk, every rewrite is a fault."""
    outcome = attempt(text, dialect)
    if isinstance(outcome, Result):
        passes = (
            SEVERITY[Risk(arguments.max_risk or "lossy")] if arguments.max_risk or arguments.dialect else -1
        )
        return [rewrite for rewrite in outcome.rewrites if SEVERITY[rewrite.risk] > passes]
    # A wider dialect names each fault, where the narrow one only stops at the first.
    wider = attempt(text, widest) if dialect.name not in ("llm", "salvage") else outcome
    if isinstance(wider, Result):
        allowed = dialect.features | {ALWAYS}
        pairs = zip(wider.rewrites, recorded_edits(wider), strict=True)
        if beyond := [rewrite for rewrite, edit in pairs if edit.rule.feature not in allowed]:
            return beyond
    return problems_from(outcome, dialect)


def _finding(name: str, fault: Rewrite | RepairError) -> Finding:
    if isinstance(fault, Rewrite):
        return Finding(name, fault.line, fault.column, fault.rule, fault.risk.value, fault.message)
    return Finding(name, fault.lineno, fault.colno, fault.rule or fault.code, None, fault.msg)


def _plain(finding: Finding) -> str:
    return visible(f"{finding.file}:{finding.line}:{finding.column}: {finding.rule} {finding.message}")


def _annotation(finding: Finding) -> str:
    """A GitHub Actions workflow command."""
    file = visible(finding.file).replace("%", "%25").replace(":", "%3A").replace(",", "%2C")
    message = visible(finding.message).replace("%", "%25")
    return f"::error file={file},line={finding.line},col={finding.column},title={finding.rule}::{message}"
