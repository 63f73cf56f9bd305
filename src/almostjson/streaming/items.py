"""The finished items of a text that is still arriving."""

from __future__ import annotations

from collections.abc import AsyncIterable, AsyncIterator, Iterable, Iterator
from typing import Any, overload

from almostjson.result import Instance, Result
from almostjson.streaming.entries import EntryWatcher
from almostjson.streaming.request import as_path, request_of
from almostjson.streaming.transcript import Chunk
from almostjson.streaming.values import ValueWatcher
from almostjson.streaming.watcher import Watcher

Where = Iterable[str | int] | str | int | None


@overload
def iter_items(
    chunks: Iterable[Chunk], path: Where = ..., *, schema: type[Instance], **options: Any
) -> Iterator[Result[Instance]]: ...
@overload
def iter_items(chunks: Iterable[Chunk], path: Where = ..., **options: Any) -> Iterator[Result]: ...
def iter_items(chunks: Iterable[Chunk], path: Where = (), **options: Any) -> Iterator[Result]:
    """Each entry of the array at `path`, once no later text can plausibly change it.

    With `path=None`, each top-level value. The options are `repair`'s, but `schema` is that of one item, and
    `max_risk` is `inferred` by default. An item that is cut off or refused raises, after those before it.
    """
    return _items(_watcher(path, options), [chunks] if isinstance(chunks, (str, bytes)) else chunks)


@overload
def aiter_items(
    chunks: AsyncIterable[Chunk], path: Where = ..., *, schema: type[Instance], **options: Any
) -> AsyncIterator[Result[Instance]]: ...
@overload
def aiter_items(chunks: AsyncIterable[Chunk], path: Where = ..., **options: Any) -> AsyncIterator[Result]: ...
def aiter_items(chunks: AsyncIterable[Chunk], path: Where = (), **options: Any) -> AsyncIterator[Result]:
    """`iter_items` for chunks that are awaited."""
    return _awaited_items(_watcher(path, options), chunks)


def _watcher(path: Where, options: dict[str, Any]) -> Watcher:
    request = request_of(**options)
    return ValueWatcher(request) if path is None else EntryWatcher(request, as_path(path))


def _items(watcher: Watcher, chunks: Iterable[Chunk]) -> Iterator[Result]:
    for chunk in chunks:
        yield from watcher.feed(chunk)
    yield from watcher.finish()


async def _awaited_items(watcher: Watcher, chunks: AsyncIterable[Chunk]) -> AsyncIterator[Result]:
    async for chunk in chunks:
        for item in watcher.feed(chunk):
            yield item
    for item in watcher.finish():
        yield item
