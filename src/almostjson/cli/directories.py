"""The files under a directory that git does not ignore, and those that `--exclude` leaves."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from pathspec import GitIgnoreSpec

# Other people's files and tools' own, which a project does not always list in a .gitignore.
_NEVER_ENTERED = frozenset(
    ".git .hg .svn .venv venv .tox .nox .mypy_cache .pytest_cache .ruff_cache .ipynb_checkpoints "
    "__pypackages__ node_modules site-packages".split()
)


# pathspec lets a pattern that matches a directory match all that is in it, where git judges each entry alone:
# `!*/` would bring back every file. So an entry's name ends in a mark, and so does each line of a .gitignore.
_FILE, _DIRECTORY, _EITHER = "\0f", "\0d", "\0?"


class _Ignores(NamedTuple):
    base: Path  # the directory that the patterns are relative to
    spec: GitIgnoreSpec

    def verdict(self, path: Path, is_directory: bool) -> bool | None:
        """Whether the path is ignored. None if no pattern speaks of it."""
        mark = _DIRECTORY if is_directory else _FILE
        return self.spec.check_file(path.relative_to(self.base).as_posix() + mark).include


class Exclusions:
    """The values of `--exclude`: paths, or patterns as in a .gitignore."""

    def __init__(self, values: Sequence[str]) -> None:
        patterns = [pattern for value in values for pattern in value.split(",") if pattern]
        if malformed := [pattern for pattern in patterns if not _is_pattern(pattern)]:
            raise ValueError(f"--exclude: {malformed[0]!r} is not a pattern")
        self._paths = set(map(_absolute, patterns))
        self._spec = GitIgnoreSpec.from_lines(
            pattern.removeprefix(".") if pattern.startswith("./") else pattern for pattern in patterns
        )
        self._here = Path.cwd()

    def cover(self, path: Path, root: Path, is_directory: bool) -> bool:
        """Patterns are relative to the working directory, or to the `root` that is being walked."""
        return path in self._paths or any(
            self._spec.match_file(path.relative_to(base).as_posix() + "/" * is_directory)
            for base in {self._here, root}
            if base in path.parents
        )

    def cover_file(self, name: str) -> bool:
        path = _absolute(name)
        return self.cover(path, path.parent, is_directory=False)


def walk(
    directory: str, suffixes: tuple[str, ...], excluded: Exclusions, unreadable: Callable[[OSError], None]
) -> Iterator[str]:
    """In order of name. Symlinks are not followed, since they may lead out of the tree."""
    root = _absolute(directory)
    pending = [(directory, _inherited(root))]
    while pending:
        folder, ignores = pending.pop()
        here = _absolute(folder)
        try:
            ignores = [*ignores, *_read(here, ".gitignore")]
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError as error:
            unreadable(error)
            continue
        below = []
        for entry in entries:
            is_directory = entry.is_dir(follow_symlinks=False)
            if is_directory:
                wanted = entry.name not in _NEVER_ENTERED
            else:
                wanted = entry.name.lower().endswith(suffixes) and entry.is_file(follow_symlinks=False)
            path = here / entry.name
            if (
                not wanted
                or _ignored(path, is_directory, ignores)
                or excluded.cover(path, root, is_directory)
            ):
                continue
            if is_directory:
                below.append((entry.path, ignores))
            else:
                yield entry.path.removeprefix(os.curdir + os.sep)
        pending += reversed(below)


def _ignored(path: Path, is_directory: bool, ignores: list[_Ignores]) -> bool:
    """The nearest .gitignore that speaks of the path decides."""
    verdicts = (patterns.verdict(path, is_directory) for patterns in reversed(ignores))
    return next((verdict for verdict in verdicts if verdict is not None), False)


def _inherited(root: Path) -> list[_Ignores]:
    """What is ignored from above: up to the repository's top or, with none, to the working directory."""
    top = next((folder for folder in (root, *root.parents) if os.path.exists(folder / ".git")), Path.cwd())
    ignores = _read(top, ".git/info/exclude")
    for folder in reversed(root.parents):
        if folder.is_relative_to(top):
            ignores += _read(folder, ".gitignore")
    return ignores


def _read(base: Path, name: str) -> list[_Ignores]:
    if not os.path.isfile(base / name):
        return []
    lines = (base / name).read_text("utf-8-sig", "surrogateescape").split("\n")
    return [_Ignores(base, GitIgnoreSpec.from_lines(map(_marked, filter(_is_pattern, lines))))]


def _marked(line: str) -> str:
    pattern = re.sub(r"(?<!\\) +$", "", line)
    mark = _DIRECTORY if pattern.endswith("/") else _EITHER
    return re.sub(r"/\*\*$", "/**/*", pattern.removesuffix("/")) + mark


def _is_pattern(line: str) -> bool:
    """git passes over a malformed line, where pathspec raises."""
    try:
        GitIgnoreSpec.from_lines([line])
    except (ValueError, re.error):
        return False
    return True


def _absolute(path: str) -> Path:
    return Path(os.path.abspath(path))
