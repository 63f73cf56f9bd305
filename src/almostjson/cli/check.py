"""`almostjson check`."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterable, Iterator
from functools import cache, partial
from typing import NamedTuple

from almostjson.cli.dialects import dialect_of
from almostjson.cli.files import read_document
from almostjson.cli.inputs import Inputs
from almostjson.cli.lines import Line
from almostjson.cli.logs import BadLine, open_log, text_of
from almostjson.cli.terminal import OK, REFUSED, json_line, visible, write_data
from almostjson.diagnosis import attempt, problems_from
from almostjson.dialect import Dialect
from almostjson.errors import RepairError
from almostjson.result import Result, Rewrite, recorded_edits
from almostjson.rules import ALWAYS, SEVERITY, Risk

_NO_REWRITE = -1  # below every severity
_WIDE = ("llm", "salvage")


class Finding(NamedTuple):
    file: str
    line: int
    column: int
    rule: str
    risk: str | None  # None where there is no repair
    message: str


def run(arguments: Namespace) -> int:
    inputs = Inputs(arguments)
    standards = cache(partial(_standard, arguments))
    standards(None)  # a wrong flag is reported even if there is no file
    kept: list[Finding] = []

    def report(findings: Iterable[Finding]) -> int:
        status = OK
        for finding in findings:
            status = REFUSED
            if arguments.format == "json":
                kept.append(finding)
            else:
                print(_annotation(finding) if arguments.format == "github" else _plain(finding))
        return status

    def check(path: str) -> int:
        standard = standards(inputs.own_dialect(path))
        if arguments.jsonl:
            return report(_findings_in_log(path, arguments, standard))
        document = read_document(path, arguments.encoding)
        return report(_finding(document.name, fault) for fault in standard.faults(document.text))

    def undecodable(name: str, error: RepairError) -> None:
        report([_finding(name, error)])

    status = inputs.run(check, undecodable)
    if arguments.format == "json":
        write_data(json_line([finding._asdict() for finding in kept]))
    inputs.sum_up({"passed": inputs.count(OK), "failed": inputs.count(REFUSED)})
    return status


class _Standard(NamedTuple):
    """What a text is held to."""

    dialect: Dialect
    widest: Dialect
    passes: int = _NO_REWRITE  # the severity of the worst rewrite that passes within the dialect
    passes_beyond: int = _NO_REWRITE  # and beyond it

    def faults(self, text: str) -> list[Rewrite] | list[RepairError]:
        outcome = attempt(text, self.dialect)
        if isinstance(outcome, Result):
            return [rewrite for rewrite in outcome.rewrites if SEVERITY[rewrite.risk] > self.passes]
        # A wider dialect names each fault, where the narrow one only stops at the first.
        wider = outcome if self.dialect.name in _WIDE else attempt(text, self.widest)
        if isinstance(wider, Result):
            allowed = self.dialect.features | {ALWAYS}
            pairs = zip(wider.rewrites, recorded_edits(wider), strict=True)
            if beyond := [rewrite for rewrite, edit in pairs if edit.rule.feature not in allowed]:
                return [rewrite for rewrite in beyond if SEVERITY[rewrite.risk] > self.passes_beyond]
        return problems_from(outcome, self.dialect)


def _standard(arguments: Namespace, own_dialect: str | None) -> _Standard:
    """With neither --dialect nor --max-risk, every rewrite is a fault that the file's own dialect lacks."""
    standard = _Standard(dialect_of(arguments, own_dialect), dialect_of(arguments, _WIDE[0]))
    asked = SEVERITY[Risk(arguments.max_risk)] if arguments.max_risk else None
    if own_dialect:
        return standard._replace(
            passes=SEVERITY[Risk.LOSSY], passes_beyond=_NO_REWRITE if asked is None else asked
        )
    if asked is not None:
        return standard._replace(passes=asked)
    return standard._replace(passes=SEVERITY[Risk.LOSSY]) if arguments.dialect else standard


def _findings_in_log(path: str, arguments: Namespace, standard: _Standard) -> Iterator[Finding]:
    with open_log(path, arguments.encoding) as log:
        work = partial(_findings_in_line, log.name, arguments.field, standard)
        for _, findings in log.map(work, arguments.jobs):
            yield from findings


def _findings_in_line(name: str, field: str | None, standard: _Standard, line: Line) -> list[Finding]:
    """What is found in a field's text is placed at the field."""
    if line.continues or not line.text.strip():
        return []
    try:
        content = text_of(line, field)
    except BadLine as error:
        return [Finding(name, line.number, 1, error.code, None, str(error))]
    findings = [_finding(name, fault)._replace(line=line.number) for fault in standard.faults(content.text)]
    if field and findings:
        column = content.span_in(line)[0] + 1
        return [finding._replace(column=column) for finding in findings]
    return findings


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
