"""Runs a command, and turns what can go wrong, signals included, into a message and an exit status."""

from __future__ import annotations

import errno
import io
import os
import signal
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from typing import Any, NoReturn

from almostjson.cli.arguments import parse_arguments
from almostjson.cli.output import WRONG_CALL, complain, describe_os_error

# As a shell reports a program that a signal ended.
_SIGNALLED = 128
_CLOSED_PIPE = _SIGNALLED + 13
_ENDING = [signal.Signals[name] for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


def main(argv: Sequence[str] | None = None) -> int:
    return run_command(lambda: _dispatch(parse_arguments(sys.argv[1:] if argv is None else argv)))


def _dispatch(arguments: Namespace) -> int:
    # Imported by name, so that `fix` does not pay for rich.
    status: int = import_module(f"almostjson.cli.{arguments.command}").run(arguments)
    return status


def run_command(command: Callable[[], int]) -> int:
    _prepare_streams()
    try:
        with _signals_as_exceptions():
            return _status_of(command)
    except BrokenPipeError:
        return _CLOSED_PIPE
    except OSError:  # from standard error, so there is nowhere to say it
        return WRONG_CALL
    finally:
        _flush_or_discard()


def _status_of(command: Callable[[], int]) -> int:
    try:
        status = command()
        sys.stdout.flush()
        return status
    except BrokenPipeError:
        raise
    except KeyboardInterrupt as stop:
        signal = _signal_of(stop)
        complain(f"stopped by {signal.name}")
        return _SIGNALLED + signal
    except OSError as error:
        complain(describe_os_error(error))
    except (ValueError, ImportError, RecursionError) as error:
        complain(str(error))
    return WRONG_CALL


class _Closed(io.RawIOBase):
    """Stands for a stream that the process was started without. Only its use is an error."""

    def __init__(self, name: str) -> None:
        self.name = name

    def readable(self) -> bool:
        return True

    def readinto(self, data: Any) -> NoReturn:
        raise OSError(errno.EBADF, f"{self.name} is closed")

    writable, write = readable, readinto


def _prepare_streams() -> None:
    sys.stdin = sys.stdin or io.TextIOWrapper(io.BufferedReader(_Closed("standard input")))
    sys.stdout = sys.stdout or io.TextIOWrapper(io.BufferedWriter(_Closed("standard output")))
    sys.stderr = sys.stderr or io.StringIO()  # or print() would put messages among the data
    if isinstance(getattr(sys.stdout, "buffer", None), io.FileIO):
        # With PYTHONUNBUFFERED, the rest of a write that stopped short is dropped with no error.
        sys.stdout = open(sys.stdout.fileno(), "w", buffering=1, closefd=False)  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # JSON is UTF-8 whatever the locale. A lone surrogate comes out as \ud800, its JSON escape.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")


def _flush_or_discard() -> None:
    """Python flushes again at its exit, where a failure would print a traceback and change the status."""
    for name in ("stdout", "stderr"):
        try:
            getattr(sys, name).flush()
        except OSError:
            with suppress(OSError):
                getattr(sys, name).close()
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115


@contextmanager
def _signals_as_exceptions() -> Iterator[None]:
    """A request to end unwinds as Ctrl-C does, so that no temporary file or worker is left."""

    def interrupt(number: int, _: object) -> NoReturn:
        raise KeyboardInterrupt(signal.Signals(number))

    with ExitStack() as restore:
        for ending in _ENDING:
            if signal.getsignal(ending) is signal.SIG_DFL:  # under nohup, it stays ignored
                with suppress(ValueError):  # not the main thread
                    restore.callback(signal.signal, ending, signal.signal(ending, interrupt))
        yield


def _signal_of(stop: KeyboardInterrupt) -> signal.Signals:
    return next((each for each in stop.args if isinstance(each, signal.Signals)), signal.SIGINT)
