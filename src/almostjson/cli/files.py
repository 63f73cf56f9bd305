"""Reading inputs, and replacing a file with nothing but its text changed."""

from __future__ import annotations

import codecs
import json
import os
import stat
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import IO, NamedTuple

from almostjson.cli.terminal import OK, WRONG_CALL, complain, describe_os_error, tell_error
from almostjson.decoding import decode
from almostjson.errors import RepairError
from almostjson.text.strict import BOM

STDIN = "-"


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


def for_each_document(
    paths: Iterable[str],
    encoding: str | None,
    handle: Callable[[Document], int],
    undecodable: Callable[[str, RepairError], None] = tell_error,
) -> int:
    """The worst exit status. One bad file does not stop the others."""
    status = OK
    for path in paths:
        try:
            status = max(status, handle(read_document(path, encoding)))
        except RepairError as error:
            undecodable(name_of(path), error)
            status = WRONG_CALL
        except BrokenPipeError:
            raise
        except OSError as error:
            complain(describe_os_error(error))
            status = WRONG_CALL
    return status


@contextmanager
def replacing(path: str) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` once it is whole. A symlink stays, and so does the mode."""
    import tempfile

    target = os.path.realpath(path)
    if not os.path.isfile(target):
        with open(path, "wb") as file:  # new, or a device such as /dev/stdout
            yield file
        return
    original = os.stat(target)
    descriptor, temporary = tempfile.mkstemp(dir=os.path.dirname(target), prefix=".almostjson-")
    try:
        with open(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(descriptor)
        if hasattr(os, "chown") and os.geteuid() == 0:
            os.chown(temporary, original.st_uid, original.st_gid)
        os.chmod(temporary, stat.S_IMODE(original.st_mode))
        os.replace(temporary, target)
    except BaseException:
        os.unlink(temporary)
        raise


def encode(text: str, encoding: str) -> bytes:
    """What the encoding cannot hold can only be in a string, so it is written as a JSON escape."""
    return text.encode(encoding, "json-escape")


def _json_escape(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return json.dumps(error.object[error.start : error.end])[1:-1], error.end


codecs.register_error("json-escape", _json_escape)
