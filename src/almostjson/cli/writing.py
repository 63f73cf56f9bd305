"""Writes a file whole or not at all, with nothing but its text changed."""

from __future__ import annotations

import codecs
import errno
import json
import os
import stat
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import IO

from almostjson.cli.files import STDIN

_WRITE_BITS = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH
_MOST_LINKS = 40  # as in Linux
STDOUT = 1


def open_output(path: str) -> AbstractContextManager[IO[bytes]]:
    """What `-o` names: a file to replace or create, a device, or one of this process's descriptors."""
    descriptor = descriptor_named(path)
    if descriptor is not None:
        # Opened again by name, the file behind `>> app.log` would be emptied.
        return open(descriptor, "wb", closefd=False)
    if not os.path.exists(path):
        return _replacing(path, None)
    return replacing(path, os.stat(path)) if os.path.isfile(path) else open(path, "wb")


def descriptor_named(path: str) -> int | None:
    """1 for -, /dev/stdout, /dev/fd/1, or a link to them."""
    if path == STDIN:
        return STDOUT
    for _ in range(_MOST_LINKS):
        folder, name = os.path.split(path)
        if name.isdecimal() and os.path.realpath(folder) == os.path.realpath("/dev/fd"):
            return int(name)
        if not os.path.islink(path):
            break
        path = os.path.join(folder, os.readlink(path))
    return None


def replacing(path: str, original: os.stat_result) -> AbstractContextManager[IO[bytes]]:
    """A file that takes the place of `path` once it is whole. `original` is from before `path` was read."""
    if not stat.S_ISREG(original.st_mode) or descriptor_named(path) is not None:
        raise _left_alone(path, "this is not a regular file")
    # The mode counts for root too, whom the system would let through.
    if not original.st_mode & _WRITE_BITS or not os.access(path, os.W_OK):
        raise _left_alone(path, "the file is read-only")
    if original.st_nlink > 1:
        raise _left_alone(path, "the file has another hard link, which would keep the old text")
    return _replacing(path, original)


@contextmanager
def _replacing(path: str, original: os.stat_result | None) -> Iterator[IO[bytes]]:
    target = os.path.realpath(path)  # a symlink stays
    # Named before it is made, so that there is no moment at which a signal leaves it behind.
    temporary = os.path.join(os.path.dirname(target), f".almostjson-{os.urandom(8).hex()}")
    mode = 0o600 if original else 0o666
    try:
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            if original:
                _copy_metadata(target, original, temporary)
            yield file
            file.flush()
            os.fsync(file.fileno())
        if original and _version(os.stat(target)) != _version(original):
            raise _left_alone(path, "another program changed the file meanwhile")
        os.replace(temporary, target)
    except OSError as error:
        if error.filename in (None, temporary):
            error.filename = path
        raise
    finally:
        with suppress(OSError):
            os.unlink(temporary)


def _copy_metadata(path: str, original: os.stat_result, copy: str) -> None:
    import shutil

    if hasattr(os, "chown"):
        with suppress(OSError):  # only root may give a file away, but the group may still be kept
            os.chown(copy, -1, original.st_gid)
            os.chown(copy, original.st_uid, -1)
    shutil.copystat(path, copy)


def _version(status: os.stat_result) -> tuple[int, ...]:
    return status.st_ino, status.st_size, status.st_mtime_ns


def _left_alone(path: str, cause: str) -> OSError:
    return OSError(errno.EPERM, f"{cause}, so it was left as it is", path)


def encode(text: str, encoding: str) -> bytes:
    """What the encoding cannot hold can only be in a string, so it is written as a JSON escape."""
    return text.encode(encoding, "json-escape")


def _json_escape(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return json.dumps(error.object[error.start : error.end])[1:-1], error.end


codecs.register_error("json-escape", _json_escape)
