"""Answers in another process, since only a process can be stopped in the middle of a regular expression."""

from __future__ import annotations

import multiprocessing
import signal
import threading
import time
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from almostjson.dialect import extensions_of
from almostjson.playground.report import Doing, Question, report

_SECONDS = 5.0
_LONG_TEXT = 20_000  # characters; only a longer one can be slow by its size alone


class Worker:
    def __init__(self, seconds: float = _SECONDS) -> None:
        self._seconds = seconds
        self._turn = threading.Lock()
        self._start()

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, other_end = context.Pipe()
        self._process = context.Process(target=_serve, args=(other_end,), daemon=True)
        self._process.start()
        other_end.close()

    def _stop(self) -> None:
        self._process.kill()
        self._process.join()
        self._pipe.close()

    def answer(self, question: Question) -> dict[str, Any]:
        """What was worked out in the time allowed."""
        answer: dict[str, Any] = {}
        with self._turn:
            doing = "starting"
            try:
                self._pipe.send(question)
                part = self._pipe.recv()  # a process that is still starting does not use up the time
                deadline = time.monotonic() + self._seconds
                while part is not None:
                    if isinstance(part, Doing):
                        doing = part.what
                    else:
                        answer |= part
                    if not self._pipe.poll(max(deadline - time.monotonic(), 0)):
                        raise TimeoutError
                    part = self._pipe.recv()
                return answer
            except TimeoutError:
                code, message = "timeout", f"Stopped after {self._seconds:g} seconds of {doing}."
                advice = _advice(question)
            except (EOFError, OSError):
                code, message = "fault", f"The worker failed while {doing}."
                advice = "The terminal that runs the playground may say why."
            self._stop()
            self._start()
        if "text" in answer or "error" in answer:
            return {**answer, "unfinished": message}
        return {**answer, "error": {"code": code, "message": f"{message} {advice}"}}

    def __enter__(self) -> Worker:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()


def _advice(question: Question) -> str:
    """Names only the causes that this question can have."""
    rules = question.tools if question.calls else question.schema
    suspects = ["the grammar module"] * bool(question.grammar.strip() or extensions_of(question.dialect))
    suspects += ["the schema"] * ('"pattern' in rules)
    backtracks = f"a regular expression in {' or '.join(suspects)} that backtracks"
    if len(question.text) <= _LONG_TEXT and suspects:
        return f"Look for {backtracks}."
    shorter = f"The input has {len(question.text):,} characters; try a shorter part of it"
    return f"{shorter}, or look for {backtracks}." if suspects else f"{shorter}."


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the server
    with suppress(EOFError, BrokenPipeError):
        while True:
            for part in report(pipe.recv()):
                pipe.send(part)
            pipe.send(None)
