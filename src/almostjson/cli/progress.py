"""A progress bar for long work, on a terminal only."""

from __future__ import annotations

import sys
import time
from typing import TYPE_CHECKING, ClassVar

if TYPE_CHECKING:
    import rich.progress

# Work is long once it passes either. Short work does not wait for rich to be imported.
_MANY_STEPS = 100
_SECONDS = 0.5


class Progress:
    _showing: ClassVar[bool] = False  # a terminal has room for one bar: the tree's, or a log's within it

    def __init__(self, unit: str, total: int | None) -> None:
        self._unit = unit
        self._total = total
        self._wanted = sys.stderr.isatty()
        self._started = time.monotonic()
        self._bar: rich.progress.Progress | None = None

    def __enter__(self) -> Progress:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._bar.stop()
            Progress._showing = False

    def show(self, completed: int, steps: int) -> None:
        """`completed` is a part of the total, and `steps` the number of units so far."""
        if not self._wanted:
            return
        is_long = steps >= _MANY_STEPS or time.monotonic() - self._started >= _SECONDS
        if is_long and not Progress._showing and (self._total is None or completed < self._total):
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
        Progress._showing = True
        self._bar.start()
