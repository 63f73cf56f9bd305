"""Reading inputs, in such a way that they can be written back as they were."""

from __future__ import annotations

import codecs
import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import IO, Any, NamedTuple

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


def read_schema(path: str) -> Any:
    from almostjson.schema.validation import as_schema

    try:
        schema = json.loads(read_document(path).text)
        if not isinstance(schema, (dict, bool)):
            raise ValueError("a JSON Schema is an object")
        as_schema(schema)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    return schema


def is_same_file(path: str, other: str | int) -> bool:
    """`other` is a path or a descriptor."""
    try:
        return os.path.isfile(path) and os.path.samestat(os.stat(path), os.stat(other))
    except OSError:
        return False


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
