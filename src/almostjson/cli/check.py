"""`almostjson check`."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterable, Iterator
from functools import cache, partial
from typing import Any, NamedTuple

from almostjson.api import repair
from almostjson.cli.files import name_of, read_document
from almostjson.cli.in_place import repeated_keys_in
from almostjson.cli.inputs import WIDE, Inputs, dialect_by_name
from almostjson.cli.logs import BadLine, open_log, text_of
from almostjson.cli.options import dialect_of, read_schema
from almostjson.cli.output import OK, REFUSED, json_line, visible, write_data
from almostjson.diagnosis import problems_from
from almostjson.dialect import Dialect
from almostjson.errors import Problem, RepairError, SchemaError
from almostjson.reply.json_lines import Line
from almostjson.result import Result, Rewrite, recorded_edits
from almostjson.rules import ALWAYS, Risk
from almostjson.text.positions import format_path


class _Finding(NamedTuple):
    line: int
    column: int
    pos: int
    rule: str
    risk: str | None  # None where there is no repair
    message: str
    in_field: tuple[int, int] | None = None  # the line and column within the text of --field

    def to_dict(self, file: str) -> dict[str, Any]:
        keys = ("line", "column", "rule", "risk", "message")
        place = zip(("field_line", "field_column"), self.in_field or (), strict=False)
        return {"file": file, **{key: getattr(self, key) for key in keys}, **dict(place)}


def run(arguments: Namespace) -> int:
    inputs = Inputs(arguments, arguments.jsonl)
    schema = read_schema(arguments.schema) if arguments.schema else None
    standards = cache(partial(_standard, arguments, schema))
    standards(None)  # a wrong flag is reported even if there is no file
    kept: list[dict[str, Any]] = []

    def report(name: str, findings: Iterable[_Finding]) -> int:
        status = OK
        for finding in findings:
            status = REFUSED
            if arguments.format == "json":
                kept.append(finding.to_dict(name))
            else:
                print(_shown(name, finding, arguments))
        return status

    def check(path: str) -> int:
        if arguments.jsonl:
            return report(name_of(path), _findings_in_log(path, arguments, standards(None)))
        standard = standards(dialect_by_name(path, arguments.dialect))
        return report(name_of(path), standard.findings(read_document(path, arguments.encoding).text))

    def undecodable(name: str, error: RepairError) -> None:
        report(name, [_of_error(error)])

    status = inputs.run(check, undecodable)
    if arguments.format == "json":
        write_data(json_line(kept))
    inputs.sum_up({"passed": inputs.count(OK), "failed": inputs.count(REFUSED)})
    return status


class _Standard(NamedTuple):
    """What a text is held to."""

    dialect: Dialect
    widest: Dialect
    schema: Any
    passes: Risk | None  # the worst rewrite that passes within the dialect, if any does
    passes_beyond: Risk | None  # and beyond it
    passes_repeated_keys: bool

    def findings(self, text: str) -> list[_Finding]:
        outcome, misfits = self._read(text, self.dialect)
        if isinstance(outcome, Result):
            return self._in_result(outcome, outcome.rewrites, self.passes, misfits)
        if self.dialect.name not in WIDE:
            # A wider dialect names each fault, where the narrow one only stops at the first.
            wider, misfits = self._read(text, self.widest)
            if isinstance(wider, Result):
                allowed = self.dialect.features | {ALWAYS}
                pairs = zip(wider.rewrites, recorded_edits(wider), strict=True)
                if beyond := [rewrite for rewrite, edit in pairs if edit.rule.feature not in allowed]:
                    return self._in_result(wider, beyond, self.passes_beyond, misfits)
        return [_of_error(problem) for problem in problems_from(outcome, self.dialect)]

    def _read(self, text: str, dialect: Dialect) -> tuple[Result | RepairError, list[Problem]]:
        try:
            return repair(text, dialect=dialect, schema=self.schema), []
        except SchemaError as error:
            return (error.result, error.problems) if error.result and error.problems else (error, [])
        except RepairError as error:
            return error, []

    def _in_result(
        self, result: Result, rewrites: list[Rewrite], passes: Risk | None, misfits: list[Problem]
    ) -> list[_Finding]:
        findings = [
            _Finding(each.line, each.column, each.start, each.rule, each.risk.value, each.message)
            for each in rewrites
            if passes is None or each.risk > passes
        ]
        findings += [
            _Finding(each.line, each.column, each.start, each.code, Risk.LOSSY.value, each.message)
            for each in ([] if self.passes_repeated_keys else repeated_keys_in(result))
        ]
        findings += [
            _Finding(
                each.line, each.column, each.pos, "schema", None, f"{format_path(each.path)}: {each.message}"
            )
            for each in misfits
        ]
        return sorted(findings, key=lambda finding: finding.pos)


def _standard(arguments: Namespace, schema: Any, own_dialect: str | None) -> _Standard:
    """With neither --dialect nor --max-risk, every rewrite is a fault that the file's own dialect lacks."""
    asked = Risk(arguments.max_risk) if arguments.max_risk else None
    passes: Risk | None
    if own_dialect and arguments.dialect not in WIDE:
        name, passes, passes_beyond = own_dialect, Risk.LOSSY, asked
    else:
        passes_all = arguments.dialect and not arguments.max_risk
        name, passes, passes_beyond = (arguments.dialect, Risk.LOSSY if passes_all else asked, None)
    dialects = dialect_of(arguments, name), dialect_of(arguments, WIDE[0])
    return _Standard(*dialects, schema, passes, passes_beyond, arguments.max_risk == Risk.LOSSY)


def _findings_in_log(path: str, arguments: Namespace, standard: _Standard) -> Iterator[_Finding]:
    with open_log(path, arguments.encoding, standard.dialect) as log:
        for _, findings in log.map(partial(_findings_in_line, arguments.field, standard), arguments.jobs):
            yield from findings


def _findings_in_line(field: str | None, standard: _Standard, line: Line) -> list[_Finding]:
    if line.continues or not line.text.strip():
        return []
    try:
        content = text_of(line, field)
    except BadLine as error:
        return [_Finding(line.number, 1, 0, error.code, None, str(error))]
    findings = standard.findings(content.text)
    offsets = content.offsets_in(line) if findings else ()
    return [
        each._replace(
            line=line.number,
            column=offsets[each.pos] + 1,
            in_field=(each.line, each.column) if field else None,
        )
        for each in findings
    ]


def _of_error(error: RepairError) -> _Finding:
    return _Finding(error.lineno, error.colno, error.pos, error.rule or error.code, None, error.msg)


def _shown(name: str, finding: _Finding, arguments: Namespace) -> str:
    line, column, _, rule, _, message, in_field = finding
    if in_field:
        message += f" (at {in_field[0]}:{in_field[1]} in {arguments.field})"
    if arguments.format == "text":
        return visible(f"{name}:{line}:{column}: {rule} {message}")
    # A GitHub Actions workflow command.
    file = visible(name).replace("%", "%25").replace(":", "%3A").replace(",", "%2C")
    return (
        f"::error file={file},line={line},col={column},title={rule}::{visible(message).replace('%', '%25')}"
    )
