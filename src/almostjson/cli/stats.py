"""`almostjson stats`."""

from __future__ import annotations

import json
from argparse import Namespace
from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

from almostjson.api import repair
from almostjson.cli.logs import BadLine, Line, field_of, open_log, record_of, text_of
from almostjson.cli.reading import options_of
from almostjson.cli.terminal import OK, REFUSED, RISK_STYLES, console, json_line, tell, visible, write_data
from almostjson.errors import RepairError
from almostjson.result import recorded_edits

OUTCOMES = ("raw", "extracted", "repaired", "failed")
_NO_GROUP = "(none)"
_BAR = 20


class _Verdict(NamedTuple):
    outcome: str  # one of OUTCOMES, or "bad" or "blank"
    group: str = ""
    causes: tuple[tuple[str, str], ...] = ()  # (rule, risk), or (error code, "error")


def run(arguments: Namespace) -> int:
    options = options_of(arguments)
    work = partial(_judge, arguments.field, arguments.by, options)
    groups: defaultdict[str, Counter[str]] = defaultdict(Counter)
    causes: Counter[tuple[str, str]] = Counter()
    examples: dict[tuple[str, str], int] = {}
    bad_lines = 0
    with open_log(arguments.log, arguments.encoding) as log:
        for line, verdict in log.map(work, arguments.jobs):
            if verdict.outcome == "bad":
                bad_lines += 1
                if not line.continues:
                    tell(f"{log.name}:{line.number}: {verdict.group}")
            elif verdict.outcome != "blank":
                groups[verdict.group][verdict.outcome] += 1
                causes.update(verdict.causes)
                for cause in verdict.causes:
                    examples.setdefault(cause, line.number)
    ranked = [(name, risk, count, examples[name, risk]) for (name, risk), count in causes.most_common()]
    report = {
        **_shares(sum(groups.values(), Counter())),
        "bad_lines": bad_lines,
        "by": {group: _shares(groups[group]) for group in sorted(groups)} if arguments.by else {},
        "rules": [
            {"rule": name, "risk": risk, "count": count, "example_line": example}
            for name, risk, count, example in ranked
            if risk != "error"
        ],
        "errors": [
            {"code": name, "count": count, "example_line": example}
            for name, risk, count, example in ranked
            if risk == "error"
        ],
    }
    if arguments.format == "json":
        write_data(json_line(report))
    else:
        _draw(report, ranked, arguments.by)
    return REFUSED if bad_lines and not groups else OK


def _judge(field: str | None, by: str | None, options: dict[str, Any], line: Line) -> _Verdict:
    if not line.text.strip():
        return _Verdict("blank")
    try:
        content = text_of(line, field)
    except BadLine as error:
        return _Verdict("bad", str(error))
    try:
        value = field_of(content.record if field else record_of(line), by)[0] if by else _NO_GROUP
        group = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    except BadLine:
        group = _NO_GROUP
    try:
        result = repair(content.text, **options)
    except RepairError as error:
        return _Verdict("failed", group, ((error.code, "error"),))
    rules = dict.fromkeys((edit.rule.id, edit.rule.risk.value) for edit in recorded_edits(result))
    return _Verdict(result.stage.value, group, tuple(rules))


def _shares(counts: Counter[str]) -> dict[str, Any]:
    total = counts.total()
    return {
        "total": total,
        "counts": {outcome: counts[outcome] for outcome in OUTCOMES},
        "shares": {outcome: counts[outcome] / (total or 1) for outcome in OUTCOMES},
    }


def _draw(report: Mapping[str, Any], ranked: list[tuple[str, str, int, int]], by: str | None) -> None:
    from rich.table import Column, Table
    from rich.text import Text

    def numbers(*titles: str) -> list[Column]:
        return [Column(title, justify="right", no_wrap=True) for title in titles]

    shares = Table(
        Column(visible(by or ""), overflow="fold"), *numbers("replies", *OUTCOMES), box=None, pad_edge=False
    )
    for name, row in (*report["by"].items(), ("all", report)):
        cells = (f"{share:.1%}" for share in row["shares"].values())
        shares.add_row(
            Text(visible(name)), f"{row['total']:,}", *cells, style="bold" if row is report else None
        )
    chart = Table(
        "rule or error", "risk", *numbers("replies"), "", *numbers("first at line"), box=None, pad_edge=False
    )
    for name, risk, count, example in ranked:
        style = RISK_STYLES.get(risk, "bold red")
        bar = Text("█" * round(_BAR * count / ranked[0][2]) or "▏", style)
        chart.add_row(name, Text(risk, style), f"{count:,}", bar, str(example))
    out = console()
    out.print(shares)
    if ranked:
        out.print()
        out.print(chart)
    if report["bad_lines"]:
        out.print(f"\nLines that could not be read, and are not counted: {report['bad_lines']:,}")
