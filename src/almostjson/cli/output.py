"""Data, messages and progress. What a message quotes from the input passes through `visible` first."""

from __future__ import annotations

import re
import sys
import time
from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, ClassVar

from almostjson.errors import RepairError, SchemaError
from almostjson.result import Result, Rewrite, cause_of
from almostjson.retry import clip
from almostjson.rules import PROSE, TRUNCATING, Risk
from almostjson.text.dumping import dumps
from almostjson.text.lines import line_and_column
from almostjson.text.positions import format_path
from almostjson.text.strict import tokens_in

if TYPE_CHECKING:
    import rich.progress
    from rich.console import Console

OK, REFUSED, WRONG_CALL = 0, 1, 2
RISK_STYLES = {"safe": "green", "inferred": "yellow", "lossy": "red"}

_SHOWN_OF_A_SAFE_RULE = 5
# Work is long once it passes either. Short work does not wait for rich to be imported.
_MANY_STEPS = 100
_SECONDS = 0.5
_CONTROLS = "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]|\r(?!\n)"


def visible(text: str) -> str:
    """One line in which control, invisible and direction characters are written as escapes."""
    if text.isprintable():
        return text
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)


def shows_on_terminal() -> bool:
    """Whether standard output does. Under a progress bar it is rich's proxy, which may not say so."""
    return getattr(sys.stdout, "rich_proxied_file", sys.stdout).isatty()


def write_data(text: str) -> None:
    """Data goes to a pipe as it is. A terminal gets JSON escapes for what it would obey."""
    if shows_on_terminal():
        text = re.sub(_CONTROLS, lambda control: f"\\u{ord(control.group()):04x}", text)
    sys.stdout.write(text)


def write_bytes(data: bytes) -> None:
    if shows_on_terminal() or not hasattr(sys.stdout, "buffer"):
        write_data(data.decode("utf-8", "surrogateescape"))
    else:
        sys.stdout.buffer.write(data)


def json_line(report: Any) -> str:
    return dumps(report, ensure_ascii=False) + "\n"


def report_of(result: Result) -> dict[str, Any]:
    """With its value as it is: `json_line` can write a number that is too large for a float."""
    return {**result.to_dict(), "value": result.value}


def tell(message: str) -> None:
    print(visible(message), file=sys.stderr)


def complain(message: str) -> None:
    tell(f"almostjson: {message}")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def describe_os_error(error: OSError) -> str:
    return f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error)


def _describe_change(rewrite: Rewrite) -> str:
    if rewrite.original == rewrite.replacement:  # it only records a doubt
        return rewrite.message
    original, replacement = (
        clip(text.strip() or text, 30) for text in (rewrite.original, rewrite.replacement)
    )
    if not replacement:
        return f"removed {original}"
    return f"{original} → {replacement}" if original else f"added {replacement}"


def tell_error(name: str, error: RepairError) -> None:
    if isinstance(error, SchemaError):
        for problem in error.problems:
            place = f"{name}:{problem.line}:{problem.column}"
            tell(f"{place}: schema: {format_path(problem.path)}: {problem.message}")
        return
    tell(f"{name}:{error.lineno}:{error.colno}: {error.code}: {error.msg}")
    if error.hint:
        tell(f"  hint: {error.hint}")


def console() -> Console:
    from rich.console import Console

    class QuietOnClosedPipe(Console):
        def on_broken_pipe(self) -> None:
            raise BrokenPipeError

    return QuietOnClosedPipe(markup=False, emoji=False, highlight=False)


def list_changes(name: str, result: Result, quiet: bool) -> None:
    if quiet and result.risk is Risk.SAFE:
        return
    seen: Counter[str] = Counter()
    for rewrite in result.rewrites:
        if rewrite.risk is Risk.SAFE:
            seen[rewrite.rule] += 1
            if quiet or seen[rewrite.rule] > _SHOWN_OF_A_SAFE_RULE:
                continue
        what = _describe_change(rewrite)
        if rewrite.rule in TRUNCATING:
            what = f"{cause_of(rewrite)}; {what}"
        tell(f"{name}:{rewrite.line}:{rewrite.column}: {rewrite.rule} ({rewrite.risk}): {what}")
    for rule, count in seen.items():
        if count > _SHOWN_OF_A_SAFE_RULE and not quiet:
            tell(
                f"{name}: {rule} (safe): {count - _SHOWN_OF_A_SAFE_RULE} more, which `almostjson check` lists"
            )


def list_removed(name: str, source: str, removed: Iterable[tuple[int, str]]) -> None:
    """For text that is in no record."""
    for pos, text in removed:
        line, column = line_and_column(source, pos)
        tell(f"{name}:{line}:{column}: {PROSE.id} ({PROSE.risk}): removed {clip(text, 30)}")


def compact(strict: str) -> str:
    """Token by token, as `indented` is, so that digits and strings stay as they were written."""
    return "".join(token.group() for token in tokens_in(strict))


def indented(strict: str, width: int, newline: str = "\n") -> str:
    pieces = []
    depth = 0
    previous = ""
    for token in map(re.Match.group, tokens_in(strict)):
        opens, closes = previous in ("{", "["), token in ("}", "]")
        depth += opens - closes
        if opens != closes or previous == ",":
            pieces.append(newline + " " * (width * depth))
        pieces.append(": " if token == ":" else token)
        previous = token
    return "".join(pieces)


class ProgressBar:
    _showing: ClassVar[bool] = False  # a terminal has room for one bar: the tree's, or a log's within it

    def __init__(self, unit: str, total: int | None) -> None:
        self._unit = unit
        self._total = total
        self._wanted = sys.stderr.isatty()
        self._started = time.monotonic()
        self._bar: rich.progress.Progress | None = None

    def __enter__(self) -> ProgressBar:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._bar.stop()
            ProgressBar._showing = False

    def show(self, completed: int, steps: int) -> None:
        """`completed` is a part of the total, and `steps` the number of units so far."""
        if not self._wanted:
            return
        is_long = steps >= _MANY_STEPS or time.monotonic() - self._started >= _SECONDS
        if is_long and not ProgressBar._showing and (self._total is None or completed < self._total):
            self._start()
        if self._bar:
            self._bar.update(self._bar.task_ids[0], completed=completed, steps=steps)

    def _start(self) -> None:
        from rich import progress
        from rich.console import Console

        self._bar = progress.Progress(
            progress.BarColumn(),
            progress.TextColumn(f"{{task.fields[steps]:,}} {self._unit}"),
            progress.TimeRemainingColumn(),
            console=Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True),
            transient=True,
            redirect_stdout=sys.stdout.isatty(),
        )
        self._bar.add_task("", total=self._total, steps=0)
        ProgressBar._showing = True
        self._bar.start()
