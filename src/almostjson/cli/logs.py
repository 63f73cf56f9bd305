"""Works through a JSON Lines log in order and in constant memory, on one process or several."""

from __future__ import annotations

import io
import json
import os
import re
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import IO, Any, NamedTuple, TypeVar

from almostjson.cli.files import exact_encoding, name_of, open_input
from almostjson.retry import clip
from almostjson.text.positions import Path
from almostjson.text.strict import BOM

Outcome = TypeVar("Outcome")
_BATCH = 100  # lines
_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")


class Line(NamedTuple):
    number: int
    text: str  # with its line end


class BadLine(ValueError):
    """A line that holds no text to repair."""


class Log:
    def __init__(self, path: str, file: IO[bytes], encoding: str | None) -> None:
        self.name = name_of(path)
        self._file = file
        self.encoding = exact_encoding(file.peek(4)[:4], encoding)  # type: ignore[attr-defined]
        # Undecodable bytes survive, so that their line is reported and written out unchanged.
        self.errors = "surrogatepass" if self.encoding.startswith(("utf-16", "utf-32")) else "surrogateescape"
        self.bom = ""

    def map(self, work: Callable[[Line], Outcome], jobs: int) -> Iterator[tuple[Line, Outcome]]:
        lines = self._lines()
        batches = iter(lambda: list(islice(lines, _BATCH)), [])
        with self._progress() as report:
            for batch, outcomes in _map_batches(partial(_each, work), batches, jobs):
                yield from zip(batch, outcomes, strict=True)
                report(batch[-1].number)

    def _lines(self) -> Iterator[Line]:
        reader = io.TextIOWrapper(self._file, self.encoding, self.errors, newline="")
        for number, text in enumerate(reader, 1):
            if number == 1 and text.startswith(BOM):
                self.bom, text = BOM, text[1:]
            yield Line(number, text)
        reader.detach()

    @contextmanager
    def _progress(self) -> Iterator[Callable[[int], None]]:
        if not sys.stderr.isatty():
            yield lambda lines: None
            return
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

        size = os.fstat(self._file.fileno()).st_size if self._file.seekable() else None
        columns = BarColumn(), TextColumn("{task.fields[lines]:,} lines"), TimeRemainingColumn()
        console = Console(stderr=True, markup=False, emoji=False, highlight=False)
        with Progress(
            *columns, console=console, transient=True, redirect_stdout=sys.stdout.isatty()
        ) as progress:
            task = progress.add_task("", total=size, lines=0)
            yield lambda lines: progress.update(task, completed=self._file.tell() if size else 0, lines=lines)


@contextmanager
def open_log(path: str, encoding: str | None) -> Iterator[Log]:
    with open_input(path) as file:
        yield Log(path, file, encoding)


def _each(work: Callable[[Line], Outcome], batch: list[Line]) -> list[Outcome]:
    return [work(line) for line in batch]


def _map_batches(
    work: Callable[[list[Line]], list[Outcome]], batches: Iterable[list[Line]], jobs: int
) -> Iterator[tuple[list[Line], list[Outcome]]]:
    if jobs == 1:
        yield from ((batch, work(batch)) for batch in batches)
        return
    from multiprocessing import get_context

    jobs = jobs or os.cpu_count() or 1
    with get_context("spawn").Pool(jobs, signal.signal, (signal.SIGINT, signal.SIG_IGN)) as pool:
        # Pool.imap would read the whole log ahead.
        running: deque[tuple[list[Line], Any]] = deque()
        for batch in batches:
            running.append((batch, pool.apply_async(work, (batch,))))
            if len(running) > 2 * jobs:
                done, outcomes = running.popleft()
                yield done, outcomes.get()
        yield from ((done, outcomes.get()) for done, outcomes in running)


def record_of(line: Line) -> Any:
    try:
        line.text.encode("utf-8")
        return json.loads(line.text)
    except UnicodeError:
        raise BadLine("the line is not in the log's encoding (see --encoding)") from None
    except (ValueError, RecursionError) as error:
        raise BadLine(f"the line is not one JSON value: {getattr(error, 'msg', error)}") from None


def field_of(record: Any, dotted: str) -> tuple[Any, Path]:
    """`choices.0.text` goes through objects and arrays. A key that has dots of its own is found too."""
    if isinstance(record, dict) and dotted in record:
        return record[dotted], (dotted,)
    path: list[str | int] = []
    for name in dotted.split("."):
        if isinstance(record, list) and name.isdecimal() and int(name) < len(record):
            path.append(int(name))
        elif isinstance(record, dict) and name in record:
            path.append(name)
        else:
            others = f" (there are: {clip(', '.join(record), 80)})" if isinstance(record, dict) else ""
            raise BadLine(f"the line has no field {dotted}{others}")
        record = record[path[-1]]
    return record, tuple(path)


def text_of(line: Line, field: str | None) -> tuple[str, Any, Path | None]:
    """The text to repair, the line's record, and the field's path if it is a string."""
    if field is None:
        if _UNDECODED_BYTE.search(line.text):
            record_of(line)  # raises
        return line.text.rstrip("\r\n"), None, None
    record = record_of(line)
    value, path = field_of(record, field)
    if value is None:
        raise BadLine(f"the field {field} is null")
    return (value, record, path) if isinstance(value, str) else (json.dumps(value), record, None)
