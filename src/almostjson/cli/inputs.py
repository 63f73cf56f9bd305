"""The files that a command works through, the dialect that each one's name gives, and a summary."""

from __future__ import annotations

import os
import re
import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Callable, Mapping

from almostjson.cli.files import STDIN, status_of
from almostjson.cli.output import (
    OK,
    WRONG_CALL,
    ProgressBar,
    complain,
    counted,
    describe_os_error,
    tell,
    tell_error,
)
from almostjson.errors import RepairError

# The dialects that a file may be written in. Each is also the suffix of such a file.
JSON, JSONC, JSON5 = "json", "jsonc", "json5"
WIDE = ("llm", "salvage")  # they say what to repair, and no file is written in them
_JSONC_BY_CUSTOM = r".*/(?:[tj]sconfig[^/]*|\.?devcontainer|\.eslintrc|\.vscode/[^/]*)\.json"
_DOCUMENT_SUFFIXES = tuple(f".{name}" for name in (JSON, JSONC, JSON5))
_LOG_SUFFIXES = (".jsonl", ".ndjson")


def dialect_by_name(path: str, asked: str | None) -> str | None:
    """JSONC or JSON5, if the file's name says so and the --dialect that was `asked` for does not differ."""
    name = os.path.abspath(path).replace(os.sep, "/").lower()
    own = JSONC if re.fullmatch(_JSONC_BY_CUSTOM, name, re.DOTALL) else name.rpartition(".")[2]
    return own if own in (JSONC, JSON5) and asked in (None, own, *WIDE) else None


class Inputs:
    def __init__(self, arguments: Namespace, are_logs: bool) -> None:
        if arguments.field and not are_logs:
            raise ValueError("--field goes with --jsonl")
        self.paths: list[str] = arguments.files
        self._statuses: Counter[int] = Counter()
        self._has_directory = any(map(_is_directory, self.paths))
        exclude = getattr(arguments, "exclude", [])
        if self._has_directory or exclude:
            self._search(exclude, _LOG_SUFFIXES if are_logs else _DOCUMENT_SUFFIXES)

    def _search(self, exclude: list[str], suffixes: tuple[str, ...]) -> None:
        from almostjson.cli.directories import Exclusions, walk

        def unreadable(error: OSError) -> None:
            complain(describe_os_error(error))
            self._statuses[WRONG_CALL] += 1

        excluded = Exclusions(exclude)
        distinct: dict[str, str] = {}
        for given in self.paths:
            if _is_directory(given):
                paths = list(walk(given, suffixes, excluded, unreadable))
            else:
                paths = [] if given != STDIN and excluded.cover_file(given) else [given]
            for path in paths:
                distinct.setdefault(os.path.abspath(path), path)
        self.paths = list(distinct.values())

    def run(
        self, handle: Callable[[str], int], undecodable: Callable[[str, RepairError], None] = tell_error
    ) -> int:
        """The worst exit status."""
        with ProgressBar("files", len(self.paths)) as progress:
            for done, path in enumerate(self.paths, 1):
                self._statuses[status_of(path, handle, undecodable)] += 1
                progress.show(done, done)
        return max(self._statuses, default=OK)

    def count(self, status: int) -> int:
        return self._statuses[status]

    def sum_up(self, outcomes: Mapping[str, int]) -> None:
        if self._has_directory:
            sys.stdout.flush()  # so that this comes last
            outcomes = {**outcomes, "could not be read or written": self.count(WRONG_CALL)}
            parts = ", ".join(f"{count:,} {outcome}" for outcome, count in outcomes.items() if count)
            tell(f"{counted(len(self.paths), 'file')}{f': {parts}' if parts else ' found'}")


def _is_directory(path: str) -> bool:
    return path != STDIN and os.path.isdir(path)
