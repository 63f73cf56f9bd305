"""Runs a command, and turns what can go wrong into a message and an exit status."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Callable, Sequence
from importlib import import_module

from almostjson.cli import process
from almostjson.cli.arguments import parse_arguments
from almostjson.cli.terminal import WRONG_CALL, complain, describe_os_error

# As a shell reports a program that a signal ended.
_SIGNALLED = 128
_CLOSED_PIPE = _SIGNALLED + 13


def main(argv: Sequence[str] | None = None) -> int:
    return run_command(lambda: _dispatch(parse_arguments(sys.argv[1:] if argv is None else argv)))


def _dispatch(arguments: Namespace) -> int:
    # Imported by name, so that `fix` does not pay for rich.
    status: int = import_module(f"almostjson.cli.{arguments.command}").run(arguments)
    return status


def run_command(command: Callable[[], int]) -> int:
    process.prepare_streams()
    try:
        with process.signals_as_exceptions():
            return _status_of(command)
    except BrokenPipeError:
        return _CLOSED_PIPE
    except OSError:  # from standard error, so there is nowhere to say it
        return WRONG_CALL
    finally:
        process.flush_or_discard()


def _status_of(command: Callable[[], int]) -> int:
    try:
        status = command()
        sys.stdout.flush()
        return status
    except BrokenPipeError:
        raise
    except KeyboardInterrupt as stop:
        signal = process.signal_of(stop)
        complain(f"stopped by {signal.name}")
        return _SIGNALLED + signal
    except OSError as error:
        complain(describe_os_error(error))
    except (ValueError, ImportError, RecursionError) as error:
        complain(str(error))
    return WRONG_CALL
