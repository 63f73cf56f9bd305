"""`almostjson fix --jsonl`: one line out for each line in. A line that cannot be repaired stays as it is."""

from __future__ import annotations

import json
import sys
from argparse import Namespace
from contextlib import ExitStack
from functools import partial
from typing import IO, Any, NamedTuple

from almostjson.api import repair
from almostjson.cli import layout
from almostjson.cli.files import encode, replacing
from almostjson.cli.logs import BadLine, Line, Log, open_log, text_of
from almostjson.cli.terminal import OK, REFUSED, json_line, tell, write_data
from almostjson.errors import RepairError
from almostjson.text.positions import find_values


class _Fixed(NamedTuple):
    text: str | None  # None: the line stays as it is
    message: str = ""
    failed: bool = False


def fix_logs(arguments: Namespace, options: dict[str, Any]) -> int:
    if arguments.in_place and arguments.format == "json":
        raise ValueError("with --jsonl, -i writes the log itself, so it does not go with --format json")
    work = partial(_fix_line, arguments.field, options, arguments.compact, arguments.format == "json")
    status = OK
    with ExitStack() as outputs:
        shared = outputs.enter_context(replacing(arguments.output)) if arguments.output else None
        for path in arguments.files:
            with ExitStack() as own:
                target = own.enter_context(replacing(path)) if arguments.in_place else shared
                log = own.enter_context(open_log(path, arguments.encoding))
                for line, fixed in log.map(work, arguments.jobs):
                    _write(target, log, line, fixed.text, arguments.in_place)
                    if fixed.message:
                        tell(f"{log.name}:{line.number}: {fixed.message}")
                    status = REFUSED if fixed.failed else status
    return status


def _write(target: IO[bytes] | None, log: Log, line: Line, fixed: str | None, in_place: bool) -> None:
    text = line.text if fixed is None else fixed
    if in_place:
        text = log.bom * (line.number == 1) + text
    elif not text.endswith(("\n", "\r")):
        text += "\n"
    if target is None and sys.stdout.isatty():
        write_data(text)
        return
    encoding = log.encoding if in_place else "utf-8"
    data = text.encode(encoding, log.errors) if fixed is None else encode(text, encoding)
    (target or sys.stdout.buffer).write(data)


def _fix_line(field: str | None, options: dict[str, Any], compact: bool, report: bool, line: Line) -> _Fixed:
    if not line.text.strip():
        return _Fixed("" if report else None)
    try:
        text, _, path = text_of(line, field)
        result = repair(text, **options)
    except (BadLine, RepairError) as error:
        details = (
            error.to_dict() if isinstance(error, RepairError) else {"code": "bad-line", "message": str(error)}
        )
        cause = f"{details['code']}: {details['message']}"
        return _Fixed(json_line({"line": line.number, "error": details}) if report else None, cause, True)
    if report:
        return _Fixed(json_line({"line": line.number, **result.to_dict()}))
    doubts = (
        sorted({rewrite.rule for rewrite in result.rewrites if rewrite.risk != "safe"})
        if result.risk != "safe"
        else []
    )
    message = f"{result.risk}: {', '.join(doubts)}" if doubts else ""
    if (result.stage == "raw" and not compact) or (field and path is None):
        return _Fixed(None)
    strict = layout.compact(result.text) if compact or (not field and "\n" in result.text) else result.text
    start, end = find_values(line.text, [path])[path] if path else (0, len(text))
    return _Fixed(
        line.text[:start] + (json.dumps(strict, ensure_ascii=False) if path else strict) + line.text[end:],
        message,
    )
