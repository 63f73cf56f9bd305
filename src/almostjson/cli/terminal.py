"""Messages for people. Whatever comes from the input passes through `visible` first."""

from __future__ import annotations

import re
import sys
from typing import TYPE_CHECKING, Any

from almostjson.errors import RepairError, SchemaError
from almostjson.result import Result, Rewrite
from almostjson.retry import clip
from almostjson.text.dumping import dumps
from almostjson.text.positions import format_path

if TYPE_CHECKING:
    from rich.console import Console

OK, REFUSED, WRONG_CALL = 0, 1, 2
RISK_STYLES = {"safe": "green", "inferred": "yellow", "lossy": "red"}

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


def describe_change(rewrite: Rewrite) -> str:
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
