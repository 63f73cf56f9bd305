"""Runs a command, and turns what can go wrong into a message and an exit status."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from almostjson.cli.arguments import build_parser
from almostjson.cli.terminal import OK, WRONG_CALL, complain, describe_os_error

_INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # JSON is UTF-8 whatever the locale. A lone surrogate comes out as \ud800, its JSON escape.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
    parser = build_parser()
    if not (sys.argv[1:] if argv is None else argv):
        parser.print_help(sys.stderr)
        return WRONG_CALL
    arguments = parser.parse_args(argv)
    try:
        # Imported by name, so that `fix` does not pay for rich.
        status: int = import_module(f"almostjson.cli.{arguments.command}").run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        # Or the exit would flush and fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return OK
    except KeyboardInterrupt:
        return _INTERRUPTED
    except OSError as error:
        complain(describe_os_error(error))
        return WRONG_CALL
    except (ValueError, ImportError, RecursionError) as error:
        complain(str(error))
        return WRONG_CALL
    return status
