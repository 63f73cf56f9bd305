"""A unified diff that `git apply` and `patch -p0` both take, in time linear in the file's size.

difflib searches for the lines that match, which is quadratic. Here the rewrites already tell where they are.
"""

from __future__ import annotations

import os
import re
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby
from typing import NamedTuple

from almostjson.cli.files import STDIN, Document, encode
from almostjson.result import Rewrite
from almostjson.text.strict import BOM

_CONTEXT = 3  # lines
_LINE = re.compile(r".*\n|.+")
_LINE_OF_BYTES = re.compile(_LINE.pattern.encode())
_NEEDS_QUOTES = re.compile(rb'["\\\x00-\x1f\x7f]')
_SAME, _REMOVED, _ADDED = b" ", b"-", b"+"


class _Row(NamedTuple):
    sign: bytes
    line: bytes
    old: int  # how many lines of each side come before it
    new: int


def labels_for(paths: Sequence[str]) -> dict[str, str]:
    """The name of each file in a diff's header. Neither tool follows a symlink or an absolute path."""
    labels = {path: _from_here(path) for path in paths}
    # git drops the first part of every name, unless no name has two. To patch, ./ means nothing.
    if any(os.sep in label for label in labels.values()):
        labels = {path: os.path.join(os.curdir, label) for path, label in labels.items()}
    return {path: label.replace(os.sep, "/") for path, label in labels.items()} | {STDIN: "<stdin>"}


def _from_here(path: str) -> str:
    real, here = os.path.realpath(path), os.path.join(os.path.realpath(os.curdir), "")
    return real.removeprefix(here) if real.startswith(here) else path


def unified(label: str, document: Document, fixed: str, rewrites: Sequence[Rewrite]) -> bytes:
    """In the document's own encoding, or it would not apply."""
    before, after = (
        _LINE_OF_BYTES.findall(encode(document.bom + text, document.encoding))
        for text in (document.text, fixed)
    )
    places = _places(document.text, rewrites), _places(fixed, ())
    if [len(side) for side in places] != [len(before), len(after)]:  # as in UTF-16, where LF is two bytes
        places = list(range(len(before))), list(range(len(after)))
    hunks = b"".join(map(_hunk, _near_changes(list(_rows(before, after, *places)))))
    name = _header_name(label)
    return b"--- %s\n+++ %s\n%s" % (name, name, hunks) if hunks else b""


def _ink(text: str) -> int:
    return sum(map(len, text.replace(BOM, "").split()))


def _places(text: str, rewrites: Sequence[Rewrite]) -> list[int]:
    """Where each line ends in the fixed text, counted without white space so that layout does not matter."""
    pending = deque(rewrites)
    lines = _LINE.findall(text)
    places, place, pos = [], 0, 0
    for end in accumulate(map(len, lines)):
        while pending and pending[0].start < end:
            rewrite = pending.popleft()
            place += _ink(text[pos : rewrite.start]) + _ink(rewrite.replacement)
            pos = rewrite.end
        place += _ink(text[pos:end])
        pos = max(pos, end)
        places.append(place)
    return places


def _rows(
    before: list[bytes], after: list[bytes], old_ends: list[int], new_ends: list[int]
) -> Iterator[_Row]:
    """Where two lines differ, the side that is behind moves on."""
    old = new = 0
    while old < len(before) or new < len(after):
        removes, adds = old < len(before), new < len(after)
        if removes and adds and before[old] == after[new]:
            yield _Row(_SAME, before[old], old, new)
        else:
            if removes and adds:
                removes, adds = old_ends[old] <= new_ends[new], new_ends[new] <= old_ends[old]
            if removes:
                yield _Row(_REMOVED, before[old], old, new)
            if adds:
                yield _Row(_ADDED, after[new], old, new)
        old, new = old + removes, new + adds


def _near_changes(rows: list[_Row]) -> Iterator[list[_Row]]:
    start = end = 0
    for at, row in enumerate(rows):
        if row.sign != _SAME:
            if at - _CONTEXT > end:
                yield from [rows[start:end]] if end else ()
                start = at - _CONTEXT
            end = at + 1 + _CONTEXT
    yield from [rows[start:end]] if end else ()


def _hunk(rows: list[_Row]) -> bytes:
    old, new = (sum(row.sign != other for row in rows) for other in (_ADDED, _REMOVED))
    lines = [b"@@ -%s +%s @@\n" % (_range(rows[0].old, old), _range(rows[0].new, new))]
    for _, run in groupby(rows, lambda row: row.sign == _SAME):
        for row in sorted(run, key=lambda row: row.sign == _ADDED):
            ending = b"" if row.line.endswith(b"\n") else b"\n\\ No newline at end of file\n"
            lines.append(row.sign + row.line + ending)
    return b"".join(lines)


def _range(skipped: int, count: int) -> bytes:
    return b"%d" % (skipped + 1) if count == 1 else b"%d,%d" % (skipped + bool(count), count)


def _header_name(label: str) -> bytes:
    """As git writes it: a tab ends a name with a space, and odd characters are escaped within quotes."""
    name = os.fsencode(label)
    if _NEEDS_QUOTES.search(name):
        return b'"%s"' % _NEEDS_QUOTES.sub(lambda odd: b"\\%03o" % ord(odd.group()), name)
    return name + b"\t" * (b" " in name)
