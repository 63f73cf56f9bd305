"""The finished items of a text that is still arriving."""

from __future__ import annotations

from collections.abc import AsyncIterable, AsyncIterator, Iterable, Iterator
from typing import Any, Literal, overload

from almostjson.errors import RepairError
from almostjson.reply.outcomes import Outcome
from almostjson.result import Instance, Result
from almostjson.streaming.arrival import Arrival, as_path
from almostjson.streaming.entries import Entries
from almostjson.streaming.records import Records

Chunk = str | bytes
Where = Iterable[str | int] | str | int | None


@overload
def iter_items(
    chunks: Iterable[Chunk],
    path: Where = ...,
    *,
    schema: type[Instance],
    return_errors: Literal[False] = ...,
    **options: Any,
) -> Iterator[Result[Instance]]: ...
@overload
def iter_items(
    chunks: Iterable[Chunk], path: Where = ..., *, return_errors: Literal[False] = ..., **options: Any
) -> Iterator[Result]: ...
@overload
def iter_items(
    chunks: Iterable[Chunk], path: Where = ..., *, return_errors: bool, **options: Any
) -> Iterator[Result | RepairError]: ...
def iter_items(
    chunks: Iterable[Chunk], path: Where = (), *, return_errors: bool = False, **options: Any
) -> Iterator[Result | RepairError]:
    """Each entry of the array at `path`, once no later text can plausibly change it.

    With `path=None`, each top-level value. The options are `repair`'s, but `schema` is that of one item, and
    `max_risk` is `inferred` by default. An item that is cut off or refused raises, after those before it.
    With `return_errors`, its RepairError is yielded in its place.
    """
    chunks = [chunks] if isinstance(chunks, (str, bytes)) else chunks
    return _items(_reader(path, return_errors, options), chunks, return_errors)


@overload
def aiter_items(
    chunks: AsyncIterable[Chunk],
    path: Where = ...,
    *,
    schema: type[Instance],
    return_errors: Literal[False] = ...,
    **options: Any,
) -> AsyncIterator[Result[Instance]]: ...
@overload
def aiter_items(
    chunks: AsyncIterable[Chunk], path: Where = ..., *, return_errors: Literal[False] = ..., **options: Any
) -> AsyncIterator[Result]: ...
@overload
def aiter_items(
    chunks: AsyncIterable[Chunk], path: Where = ..., *, return_errors: bool, **options: Any
) -> AsyncIterator[Result | RepairError]: ...
def aiter_items(
    chunks: AsyncIterable[Chunk], path: Where = (), *, return_errors: bool = False, **options: Any
) -> AsyncIterator[Result | RepairError]:
    """`iter_items` for chunks that are awaited."""
    return _awaited_items(_reader(path, return_errors, options), chunks, return_errors)


def _reader(path: Where, return_errors: bool, options: dict[str, Any]) -> Entries | Records:
    arrival = Arrival(**options)
    return Records(arrival) if path is None else Entries(arrival, as_path(path), return_errors)


def _checked(outcome: Outcome, return_errors: bool) -> Outcome:
    if isinstance(outcome, RepairError) and not return_errors:
        raise outcome
    return outcome


def _items(reader: Entries | Records, chunks: Iterable[Chunk], return_errors: bool) -> Iterator[Outcome]:
    for chunk in chunks:
        for outcome in reader.feed(chunk):
            yield _checked(outcome, return_errors)
    for outcome in reader.finish():
        yield _checked(outcome, return_errors)


async def _awaited_items(
    reader: Entries | Records, chunks: AsyncIterable[Chunk], return_errors: bool
) -> AsyncIterator[Outcome]:
    async for chunk in chunks:
        for outcome in reader.feed(chunk):
            yield _checked(outcome, return_errors)
    for outcome in reader.finish():
        yield _checked(outcome, return_errors)
