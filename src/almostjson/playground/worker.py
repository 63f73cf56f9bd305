"""Answers in another process, since only a process can be stopped in the middle of a regular expression."""

from __future__ import annotations

import multiprocessing
import signal
import threading
from multiprocessing.pool import Pool
from typing import Any

from almostjson.playground.report import Question, report

_SECONDS = 5.0


class Worker:
    def __init__(self, seconds: float = _SECONDS) -> None:
        self._seconds = seconds
        self._turn = threading.Lock()
        self._pool = _start()

    def answer(self, question: Question) -> dict[str, Any]:
        with self._turn:
            self._pool.apply(int)  # a process that is still starting does not use up the time
            try:
                return self._pool.apply_async(report, (question,)).get(self._seconds)
            except multiprocessing.TimeoutError:
                self._pool.terminate()
                self._pool = _start()
                message = (
                    f"Stopped after {self._seconds:g} seconds. Look for a regular expression that backtracks."
                )
                return {"error": {"code": "timeout", "message": message}}

    def __enter__(self) -> Worker:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.terminate()


def _start() -> Pool:
    return multiprocessing.get_context("spawn").Pool(1, signal.signal, (signal.SIGINT, signal.SIG_IGN))
