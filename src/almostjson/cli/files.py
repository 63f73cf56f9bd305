"""Reads a file so that it can be written back as it was, and writes one whole or not at all."""

from __future__ import annotations

import codecs
import errno
import json
import os
import stat
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import IO, NamedTuple

from almostjson.cli.output import OK, WRONG_CALL, complain, describe_os_error, tell_error
from almostjson.decoding import decode
from almostjson.errors import RepairError
from almostjson.text.strict import BOM

STDIN = "-"
_STDIN_DESCRIPTOR = 0
_WRITE_BITS = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH
_MOST_LINKS = 40  # as in Linux
STDOUT = 1


class Document(NamedTuple):
    path: str
    text: str
    encoding: str  # one that neither adds nor drops a byte order mark
    bom: str

    @property
    def name(self) -> str:
        return name_of(self.path)


def name_of(path: str) -> str:
    return "<stdin>" if path == STDIN else path


@contextmanager
def open_input(path: str) -> Iterator[IO[bytes]]:
    if path == STDIN:
        yield sys.stdin.buffer
    else:
        with open(path, "rb") as file:
            yield file


def exact_encoding(head: bytes, encoding: str | None) -> str:
    """With its byte order spelled out, so that the text can be written back as it was."""
    encoding = (encoding or json.detect_encoding(head)).removesuffix("-sig")
    if encoding in ("utf-16", "utf-32"):
        return (
            f"{encoding}-be"
            if head.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE))
            else f"{encoding}-le"
        )
    return encoding


def read_document(path: str, encoding: str | None = None) -> Document:
    with open_input(path) as file:
        data = file.read()
    encoding = exact_encoding(data, encoding)
    text = decode(data, encoding)
    return Document(path, text.removeprefix(BOM), encoding, BOM * text.startswith(BOM))


def is_same_file(path: str, other: str | int) -> bool:
    """`other` is a path or a descriptor."""
    try:
        return os.path.isfile(path) and os.path.samestat(os.stat(path), os.stat(other))
    except OSError:
        return False


def is_an_input(output: str | None, paths: list[str]) -> bool:
    """Whether to write `output` would replace one of the files that are read."""
    if not output or descriptor_named(output) is not None:
        return False
    return any(is_same_file(output, _STDIN_DESCRIPTOR if path == STDIN else path) for path in paths)


def status_of(
    path: str, handle: Callable[[str], int], undecodable: Callable[[str, RepairError], None] = tell_error
) -> int:
    """A file that cannot be read or written is reported here, so that it does not stop the others."""
    try:
        return handle(path)
    except RepairError as error:
        undecodable(name_of(path), error)
    except UnicodeError as error:
        complain(f"{name_of(path)}: {error} (see --encoding)")
    except OSError as error:
        if error.filename is None or isinstance(error, BrokenPipeError):  # not this file's fault
            raise
        complain(describe_os_error(error))
    return WRONG_CALL


def for_each_document(paths: Iterable[str], encoding: str | None, handle: Callable[[Document], int]) -> int:
    """The worst exit status."""
    statuses = (status_of(path, lambda path: handle(read_document(path, encoding))) for path in paths)
    return max(statuses, default=OK)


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
