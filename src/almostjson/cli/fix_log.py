"""`almostjson fix --jsonl`: one line out for each line in. A line that cannot be repaired stays as it is."""

from __future__ import annotations

import json
import os
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, suppress
from itertools import islice
from typing import IO, Any, NamedTuple

from almostjson.api import repair
from almostjson.cli.files import STDOUT, descriptor_named, encode, is_same_file, open_output, replacing
from almostjson.cli.in_place import comments_in, refuse_losses, text_around
from almostjson.cli.inputs import JSON, Inputs
from almostjson.cli.logs import BadLine, Log, open_log, text_of
from almostjson.cli.output import (
    OK,
    REFUSED,
    WRONG_CALL,
    compact,
    counted,
    json_line,
    report_of,
    tell,
    write_bytes,
)
from almostjson.dialect import Dialect
from almostjson.errors import RepairError
from almostjson.reply.json_lines import Line
from almostjson.result import Result, recorded_edits
from almostjson.retry import clip
from almostjson.rules import Risk


class _Fixed(NamedTuple):
    text: str | None  # what is written; None if that is the line as it is
    message: str = ""
    failed: bool = False
    changed: bool = False
    trimmed: bool = False  # its field lost words that no message tells of


class _InputFailed(Exception):
    """Leaves what `-o` names as it was."""


class LogFixer:
    def __init__(self, arguments: Namespace, inputs: Inputs, options: dict[str, Any], in_place: bool) -> None:
        self.changed = self.unchanged = 0
        self._arguments = arguments
        self._inputs = inputs
        removes = arguments.to == JSON or (arguments.max_risk == Risk.LOSSY and not arguments.field)
        self._line_fixer = _LineFixer(
            arguments.field, options, arguments.compact, arguments.format == "json", in_place, removes
        )

    def run(self) -> int:
        output = self._arguments.output
        if self._arguments.in_place:
            return self._inputs.run(self._replace)
        descriptor = descriptor_named(output) if output else STDOUT
        for path in self._inputs.paths:
            if descriptor and is_same_file(path, descriptor):
                raise ValueError(f"{path}: this input is also the output, so it would never end; use -i")
        if not output:
            return self._inputs.run(lambda path: self._copy(path, write_bytes))
        with suppress(_InputFailed), open_output(output) as file:
            status = self._inputs.run(lambda path: self._copy(path, file.write))
            if status == WRONG_CALL:
                raise _InputFailed
            return status
        if descriptor is None:
            tell(f"{output}: not written, since an input failed")
        return WRONG_CALL

    def _open(self, path: str) -> AbstractContextManager[Log]:
        return open_log(path, self._arguments.encoding, self._line_fixer.options["dialect"])

    def _copy(self, path: str, write: Callable[[bytes], object]) -> int:
        tally = _Tally()
        with self._open(path) as log:
            for line, text in self._fixed_lines(log, tally):
                data = line.text.encode("utf-8", log.errors) if text is None else encode(text, "utf-8")
                write(data if data.endswith((b"\n", b"\r")) or not data else data + b"\n")
        return self._counted(tally)

    def _replace(self, path: str) -> int:
        original, tally = os.stat(path), _Tally()
        file: IO[bytes] | None = None
        # The log is closed first: Windows replaces no file that is open.
        with ExitStack() as replacement, self._open(path) as log:
            for line, text in self._fixed_lines(log, tally):
                if file is None and text is not None:  # a log that needs no change is never written
                    file = replacement.enter_context(replacing(path, original))
                    file.writelines(self._head(path, line.number - 1))
                if file:
                    file.write(_as_read(line.text, log) if text is None else encode(text, log.encoding))
        return self._counted(tally)

    def _head(self, path: str, count: int) -> Iterator[bytes]:
        """The byte order mark and the first lines, read again."""
        with self._open(path) as log:
            yield _as_read(log.bom, log)
            yield from (_as_read(line.text, log) for line in islice(log.lines(), count))

    def _fixed_lines(self, log: Log, tally: _Tally) -> Iterator[tuple[Line, str | None]]:
        trimmed = 0
        for line, fixed in log.map(self._line_fixer.fix, self._arguments.jobs):
            yield line, fixed.text
            if fixed.message and not line.continues:
                tell(f"{log.name}:{line.number}: {fixed.message}")
            tally.failed |= fixed.failed
            tally.changed |= fixed.changed
            trimmed += fixed.trimmed
        if trimmed and not self._arguments.quiet:
            tell(f"{log.name}: comments or text around the value were removed in {counted(trimmed, 'line')}")

    def _counted(self, tally: _Tally) -> int:
        self.changed += tally.changed and not tally.failed
        self.unchanged += not (tally.changed or tally.failed)
        return REFUSED if tally.failed else OK


class _Tally:
    changed = failed = False


def _as_read(text: str, log: Log) -> bytes:
    return text.encode(log.encoding, log.errors)


class _LineFixer(NamedTuple):
    """It goes to the worker processes."""

    field: str | None
    options: dict[str, Any]
    compact: bool
    reports: bool
    in_place: bool
    removes: bool  # whether comments and other text may go, even in place

    def fix(self, line: Line) -> _Fixed:
        if not line.text.strip():
            return _Fixed("" if self.reports else None)
        try:
            content = text_of(line, self.field)
            if line.is_strict and self._copies_strict_lines():
                return _Fixed(None)
            result = repair(content.text, **self.options)
            if self.in_place:
                refuse_losses([result], self.options["dialect"], self.removes)
        except BadLine as error:
            return self._failed(line, {"code": error.code, "message": str(error)})
        except RepairError as error:
            return self._failed(line, error.to_dict())
        changed = bool(recorded_edits(result))
        if self.reports:
            return _Fixed(json_line({"line": line.number, **report_of(result)}), changed=changed)
        if not changed and not (self.compact and (content.quoted or not self.field)):
            return _Fixed(None)
        on_one_line = self.compact or (not content.quoted and "\n" in result.text)
        strict = compact(result.text) if on_one_line else result.text
        start, end = content.span_in(line)
        new = json.dumps(strict, ensure_ascii=False) if content.quoted else strict
        text = line.text[:start] + new + line.text[end:]
        if text == line.text:
            return _Fixed(None, _doubts(result))
        if line.may_be_in and self.in_place and not self.field and self.options["max_risk"] == Risk.SAFE:
            message = f"the line may be part of the string that line {line.may_be_in} leaves open"
            hint = "if that line was only cut off, add --max-risk inferred"
            return self._failed(line, {"code": "risk", "message": message, "hint": hint})
        removed = _removed(result, self.options["dialect"])
        loss = f"removed {clip(' … '.join(removed), 80)}" if removed and not self.field else ""
        message = "; ".join(filter(None, [_doubts(result), loss]))
        return _Fixed(text, message, changed=True, trimmed=bool(removed and self.field))

    def _copies_strict_lines(self) -> bool:
        is_checked = self.in_place or self.options["schema"] is not None
        return not (is_checked or self.field or self.reports or self.compact)

    def _failed(self, line: Line, error: dict[str, Any]) -> _Fixed:
        hint = f"; {error['hint']}" if error.get("hint") else ""
        report = json_line({"line": line.number, "error": error}) if self.reports else None
        return _Fixed(report, f"{error['code']}: {error['message']}{hint}", failed=True)


def _doubts(result: Result) -> str:
    rules = sorted({edit.rule.id for edit in recorded_edits(result) if edit.rule.risk is not Risk.SAFE})
    return f"{result.risk}: {', '.join(rules)}" if rules else ""


def _removed(result: Result, dialect: Dialect) -> list[str]:
    """Comments, and text around the value: they are safe to remove, but somebody wrote them."""
    if all(edit.replacement for edit in recorded_edits(result)):
        return []
    removed = dict(comments_in([result], dialect)) | dict(text_around([result]))
    return [removed[pos].strip() for pos in sorted(removed)]
