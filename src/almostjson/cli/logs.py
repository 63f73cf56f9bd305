"""Works through a JSON Lines log in order and in constant memory, on one process or several."""

from __future__ import annotations

import io
import json
import os
import re
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import IO, Any, NamedTuple, TypeVar

from almostjson.cli.files import exact_encoding, name_of, open_input
from almostjson.cli.output import ProgressBar, tell
from almostjson.dialect import Dialect
from almostjson.reply.json_lines import Line, lines_of
from almostjson.retry import clip
from almostjson.text.edits import Span
from almostjson.text.positions import Locator, Path
from almostjson.text.strict import BOM

Outcome = TypeVar("Outcome")
_BATCH = 100  # lines
_CHARACTER = r"(?i)\\ud[89ab]..\\ud[c-f]..|\\u....|\\?."  # of a string in strict JSON


class BadLine(ValueError):
    """A line that holds no text to repair."""

    code = "bad-line"


class Log:
    def __init__(self, path: str, file: IO[bytes], encoding: str | None, dialect: Dialect) -> None:
        self.name = name_of(path)
        self._dialect = dialect
        self._file = file
        self.bad_lines = 0
        head = file.peek(4)[:4]  # type: ignore[attr-defined]
        self.encoding = exact_encoding(head, encoding)
        # Undecodable bytes survive, so that their line is reported and written out unchanged.
        self.errors = "surrogatepass" if self.encoding.startswith(("utf-16", "utf-32")) else "surrogateescape"
        self.bom = BOM * head.decode(self.encoding, "ignore").startswith(BOM)
        self.progress = ProgressBar("lines", os.fstat(file.fileno()).st_size if file.seekable() else None)

    def map(self, work: Callable[[Line], Outcome], jobs: int) -> Iterator[tuple[Line, Outcome]]:
        lines = self.lines()
        batches = iter(lambda: list(islice(lines, _BATCH)), [])
        for batch, outcomes in _map_batches(partial(_each, work), batches, jobs):
            yield from zip(batch, outcomes, strict=True)
            self.progress.show(self._file.tell() if self._file.seekable() else 0, batch[-1].number)

    def results(self, work: Callable[[Line], Outcome], jobs: int) -> Iterator[tuple[Line, Outcome]]:
        """As `map`, less blank lines and those for which `work` raises BadLine, which are reported."""
        for line, outcome in self.map(partial(_or_bad_line, work), jobs):
            if isinstance(outcome, BadLine):
                self.bad_lines += 1
                if not line.continues:
                    tell(f"{self.name}:{line.number}: {outcome}")
            elif outcome is not None:
                yield line, outcome

    def lines(self) -> Iterator[Line]:
        return lines_of(self._pieces(), self._dialect)

    def _pieces(self) -> Iterator[str]:
        reader = io.TextIOWrapper(self._file, self.encoding, self.errors, newline="")
        yield reader.readline().removeprefix(BOM)
        yield from reader
        reader.detach()


@contextmanager
def open_log(path: str, encoding: str | None, dialect: Dialect) -> Iterator[Log]:
    with open_input(path) as file:
        log = Log(path, file, encoding, dialect)
        with log.progress:
            yield log


def _or_bad_line(work: Callable[[Line], Outcome], line: Line) -> Outcome | BadLine | None:
    try:
        return work(line) if line.text.strip() else None
    except BadLine as error:
        return error


def _each(work: Callable[[Line], Outcome], batch: list[Line]) -> list[Outcome]:
    return [work(line) for line in batch]


def _map_batches(
    work: Callable[[list[Line]], list[Outcome]], batches: Iterable[list[Line]], jobs: int
) -> Iterator[tuple[list[Line], list[Outcome]]]:
    if jobs == 1:
        yield from ((batch, work(batch)) for batch in batches)
        return
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
    from multiprocessing import get_context

    jobs = jobs or os.cpu_count() or 1
    pool = ProcessPoolExecutor(jobs, get_context("spawn"), signal.signal, (signal.SIGINT, signal.SIG_IGN))
    try:
        # The pool's own map would read the whole log ahead.
        running: deque[tuple[list[Line], Any]] = deque()
        for batch in batches:
            running.append((batch, pool.submit(work, batch)))
            if len(running) > 2 * jobs:
                done, outcomes = running.popleft()
                yield done, outcomes.result()
        yield from ((done, outcomes.result()) for done, outcomes in running)
    except BrokenExecutor:
        raise OSError("a worker process was ended before it had finished") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _checked(line: Line) -> str:
    if line.part_of is not None:
        raise BadLine(
            f"the value at line {line.part_of} is spread over several lines, which is not JSON Lines"
        )
    try:
        line.text.encode("utf-8")
    except UnicodeError:
        raise BadLine("the line is not in the log's encoding (see --encoding)") from None
    return line.text


def record_of(line: Line) -> Any:
    text = _checked(line)
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        cause = f"the line is not one JSON value: {getattr(error, 'msg', error)}"
        raise BadLine(f"{cause} (`fix --jsonl` with no --field repairs the line itself)") from None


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


class Content(NamedTuple):
    """What is to be repaired in a line."""

    text: str
    record: Any = None  # the line's value, if the text is one of its fields
    path: Path | None = None
    quoted: bool = False  # whether the line holds the text as a string

    def span_in(self, line: Line) -> Span:
        return Locator(line.text).span_of(self.path) if self.path else (0, len(self.text))

    def offsets_in(self, line: Line) -> Sequence[int]:
        """Where each character of the text, and its end, stands in the line."""
        start, end = self.span_in(line)
        if not self.quoted:
            return range(start, end + 1)
        return [character.start() for character in re.compile(_CHARACTER).finditer(line.text, start + 1, end)]


def text_of(line: Line, field: str | None) -> Content:
    if field is None:
        return Content(_checked(line).rstrip("\r\n"))
    record = record_of(line)
    value, path = field_of(record, field)
    if value is None:
        raise BadLine(f"the field {field} is null")
    if isinstance(value, str):
        return Content(value, record, path, quoted=True)
    start, end = Locator(line.text).span_of(path)
    return Content(line.text[start:end], record, path)


def name_of_line(file: str, number: int, field: str | None) -> str:
    """For messages, which go on with a line and column within the text."""
    return f"{file}:{number}[{field or 'line'}]"
