"""The files that `check` and `fix` work through, and the line that sums up a run over a directory."""

from __future__ import annotations

import os
import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Callable, Mapping

from almostjson.cli.files import STDIN, status_of
from almostjson.cli.progress import Progress
from almostjson.cli.terminal import OK, WRONG_CALL, complain, counted, describe_os_error, tell, tell_error
from almostjson.errors import RepairError

# Dialects that a file may be kept in. Each is also the suffix of such a file.
TARGETS = JSONC, JSON5 = "jsonc", "json5"
_DOCUMENT_SUFFIXES = (".json", *(f".{name}" for name in TARGETS))
_LOG_SUFFIXES = (".jsonl", ".ndjson")


def dialect_by_suffix(path: str) -> str | None:
    return next((name for name in TARGETS if path.lower().endswith(f".{name}")), None)


class Inputs:
    def __init__(self, arguments: Namespace) -> None:
        if arguments.field and not arguments.jsonl:
            raise ValueError("--field goes with --jsonl")
        self.paths: list[str] = arguments.files
        self._statuses: Counter[int] = Counter()
        self._found: set[str] = set()
        self._has_directory = any(map(_is_directory, self.paths))
        if self._has_directory or arguments.exclude:
            self._search(arguments.exclude, _LOG_SUFFIXES if arguments.jsonl else _DOCUMENT_SUFFIXES)

    def _search(self, exclude: list[str], suffixes: tuple[str, ...]) -> None:
        from almostjson.cli.tree import Exclusions, walk

        def unreadable(error: OSError) -> None:
            complain(describe_os_error(error))
            self._statuses[WRONG_CALL] += 1

        excluded = Exclusions(exclude)
        distinct: dict[str, str] = {}
        for given in self.paths:
            if _is_directory(given):
                paths = list(walk(given, suffixes, excluded, unreadable))
                self._found.update(paths)
            else:
                paths = [] if given != STDIN and excluded.cover_file(given) else [given]
            for path in paths:
                distinct.setdefault(os.path.abspath(path), path)
        self.paths = list(distinct.values())

    def own_dialect(self, path: str) -> str | None:
        """What a .jsonc or .json5 file is held to, if it was found in a directory."""
        return dialect_by_suffix(path) if path in self._found else None

    def run(
        self, handle: Callable[[str], int], undecodable: Callable[[str, RepairError], None] = tell_error
    ) -> int:
        """The worst exit status."""
        with Progress("files", len(self.paths)) as progress:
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
