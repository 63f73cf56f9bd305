"""`almostjson stats`."""

from __future__ import annotations

import json
from argparse import Namespace
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

from almostjson.api import repair
from almostjson.cli.inputs import Inputs
from almostjson.cli.logs import BadLine, field_of, open_log, record_of, text_of
from almostjson.cli.options import options_of, reads_calls
from almostjson.cli.output import OK, REFUSED, RISK_STYLES, console, json_line, visible, write_data
from almostjson.dialect import Dialect
from almostjson.errors import RepairError
from almostjson.reply.json_lines import Line
from almostjson.result import Result, recorded_edits
from almostjson.rules import Risk, Stage, worst

_FAILED, _NO_CALL = "failed", "no-call"
_OUTCOMES = (*(stage.value for stage in Stage), _FAILED)
_RISKS = tuple(risk.value for risk in Risk)
_FRAME_RULES = {"call-frame", "raw-text"}  # a call needs them even if the model kept to its format
_NO_GROUP = "(none)"
_BAR = 20


class _Cause(NamedTuple):
    rule: str | None
    risk: str = "error"
    code: str | None = None  # of an error


class _Verdict(NamedTuple):
    outcome: str
    risk: str | None  # None if there is no value
    causes: tuple[_Cause, ...]
    group: str = _NO_GROUP


def run(arguments: Namespace) -> int:
    inputs = Inputs(arguments, are_logs=True)
    counts_calls = reads_calls(arguments)
    read, dialect = _reader(arguments, counts_calls)
    groups: defaultdict[str, Counter[str | None]] = defaultdict(Counter)
    causes: Counter[_Cause] = Counter()
    examples: dict[_Cause, dict[str, Any]] = {}
    bad_lines: list[int] = []  # of each log that was read

    def count(path: str) -> int:
        with open_log(path, arguments.encoding, dialect) as log:
            for line, verdict in log.results(partial(_judge, read, arguments.by), arguments.jobs):
                groups[verdict.group].update((verdict.outcome, verdict.risk))
                causes.update(verdict.causes)
                for cause in verdict.causes:
                    examples.setdefault(cause, {"example_file": log.name, "example_line": line.number})
        bad_lines.append(log.bad_lines)
        return OK

    status = inputs.run(count)
    if status != OK and not bad_lines:
        return status
    shares = partial(_shares, (*_OUTCOMES, _NO_CALL) if counts_calls else _OUTCOMES)
    ranked = [(cause, {"count": count, **examples[cause]}) for cause, count in causes.most_common()]
    report = {
        **shares(sum(groups.values(), Counter())),
        "bad_lines": sum(bad_lines),
        "by": {group: shares(groups[group]) for group in sorted(groups)} if arguments.by else {},
        "rules": [{"rule": rule, "risk": risk, **row} for (rule, risk, code), row in ranked if not code],
        "errors": [{"code": code, "rule": rule, **row} for (rule, _, code), row in ranked if code],
    }
    if arguments.format == "json":
        write_data(json_line(report))
    else:
        _draw(report, ranked, arguments.by, names_files=len(inputs.paths) > 1)
    return max(status, REFUSED if report["bad_lines"] and not groups else OK)


def _reader(arguments: Namespace, counts_calls: bool) -> tuple[Callable[[Line], _Verdict], Dialect]:
    if not counts_calls:
        options = options_of(arguments)
        return partial(_read_value, arguments.field, options), options["dialect"]
    from almostjson.cli.calls import call_reader

    reader = call_reader(arguments)
    return partial(_read_calls, reader.in_line), reader.dialect


def _judge(read: Callable[[Line], _Verdict], by: str | None, line: Line) -> _Verdict:
    verdict = read(line)
    try:
        value = field_of(record_of(line), by)[0] if by else _NO_GROUP
    except BadLine:
        return verdict
    return verdict._replace(group=value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))


def _read_value(field: str | None, options: dict[str, Any], line: Line) -> _Verdict:
    try:
        result = repair(text_of(line, field).text, **options)
    except RepairError as error:
        return _failed([error])
    return _Verdict(result.stage.value, result.risk.value, _rules_in([result]))


def _read_calls(read: Callable[[Line], Any], line: Line) -> _Verdict:
    """A reply is as good as its worst call."""
    outcomes = read(line).outcomes
    if errors := [outcome for outcome in outcomes if isinstance(outcome, RepairError)]:
        return _failed(errors)
    if not outcomes:
        return _Verdict(_NO_CALL, None, ())
    results = [call.result for call in outcomes]
    rules = _rules_in(results)
    repairs = tuple(each for each in rules if each.rule not in _FRAME_RULES)
    stage = Stage.REPAIRED if repairs else Stage.EXTRACTED if rules else Stage.RAW
    return _Verdict(stage.value, worst(result.risk for result in results).value, repairs)


def _failed(errors: list[RepairError]) -> _Verdict:
    return _Verdict(_FAILED, None, tuple(dict.fromkeys(_Cause(each.rule, code=each.code) for each in errors)))


def _rules_in(results: list[Result]) -> tuple[_Cause, ...]:
    rules = dict.fromkeys(edit.rule for result in results for edit in recorded_edits(result))
    return tuple(dict.fromkeys(_Cause(rule.id, rule.risk.value) for rule in rules))


def _shares(outcomes: tuple[str, ...], counts: Counter[str | None]) -> dict[str, Any]:
    total = sum(counts[outcome] for outcome in outcomes)
    return {
        "total": total,
        "counts": {outcome: counts[outcome] for outcome in outcomes},
        "shares": {outcome: counts[outcome] / (total or 1) for outcome in outcomes},
        "risk_counts": {risk: counts[risk] for risk in _RISKS},
        "risk_shares": {risk: counts[risk] / (total or 1) for risk in _RISKS},
    }


def _draw(
    report: Mapping[str, Any], ranked: list[tuple[_Cause, dict[str, Any]]], by: str | None, names_files: bool
) -> None:
    from rich.table import Column, Table
    from rich.text import Text

    def numbers(*titles: str) -> list[Column]:
        return [Column(title, justify="right", no_wrap=True) for title in titles]

    def table_of(shares: str) -> Table:
        names = Column(visible(by or ""), overflow="fold")
        table = Table(names, *numbers("replies", *report[shares]), box=None, pad_edge=False)
        for name, row in (*report["by"].items(), ("all", report)):
            cells = (f"{share:.1%}" for share in row[shares].values())
            table.add_row(
                Text(visible(name)), f"{row['total']:,}", *cells, style="bold" if row is report else None
            )
        return table

    first_at = Column(
        "first at" if names_files else "first at line", justify="left" if names_files else "right"
    )
    chart = Table(
        Column("rule or error", no_wrap=True),
        "risk",
        *numbers("replies"),
        "",
        first_at,
        box=None,
        pad_edge=False,
    )
    for cause, row in ranked:
        style = RISK_STYLES.get(cause.risk, "bold red")
        bar = Text("█" * round(_BAR * row["count"] / ranked[0][1]["count"]) or "▏", style)
        example = f"{visible(row['example_file'])}:" * names_files + str(row["example_line"])
        chart.add_row(cause.rule or cause.code, Text(cause.risk, style), f"{row['count']:,}", bar, example)
    out = console()
    out.width += (
        max((len(row["example_file"]) for _, row in ranked), default=0) * names_files
    )  # unbroken, to copy
    out.print(table_of("shares"))
    for table in (table_of("risk_shares"), *([chart] if ranked else [])):
        out.print()
        out.print(table)
    if report["bad_lines"]:
        out.print(f"\nLines that could not be read, and are not counted: {report['bad_lines']:,}")
