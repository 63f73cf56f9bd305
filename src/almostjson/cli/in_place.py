"""What a file must not lose when it is rewritten: its comments, and any other text that a person wrote."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from almostjson.cli.inputs import JSONC
from almostjson.dialect import Dialect
from almostjson.errors import RepairError
from almostjson.result import Result, extent_of, recorded_edits
from almostjson.retry import clip
from almostjson.rules import SURROUNDING_TEXT

if TYPE_CHECKING:
    from almostjson.suspects import Note

_SEPARATORS = " \t\r\n,;"  # beside a value, they say nothing
REMOVE_IT = "remove it with --to json"


def text_around(results: list[Result]) -> Iterator[tuple[int, str]]:
    """Each stretch beside the values that is left out, with its offset. One value's comments are apart."""
    for result in results:
        for start, end, _, rule in recorded_edits(result):
            if rule.feature == SURROUNDING_TEXT:
                yield from _unless_blank(result.source, start, end)
    yield from text_between(results)


def text_between(results: list[Result]) -> Iterator[tuple[int, str]]:
    """Several results of one text each speak of their own span, so what lies between is in no record."""
    source = results[0].source if results else ""
    edges = [0, *(edge for result in results for edge in extent_of(result) or (0, len(source))), len(source)]
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        yield from _unless_blank(source, start, end)


def _unless_blank(source: str, start: int, end: int) -> Iterator[tuple[int, str]]:
    if text := source[start:end].lstrip(_SEPARATORS):
        yield end - len(text), text.rstrip()


def comments_in(results: list[Result], dialect: Dialect) -> Iterator[tuple[int, str]]:
    """Each one that the rewrites remove, with its offset."""
    for result in results:
        if recorded_edits(result):
            from almostjson.cli.comments import comments_of

            yield from comments_of(dialect, JSONC).removed_by(result)


def refuse_removal(source: str, lost: Iterable[tuple[int, str]], what: str, hint: str) -> None:
    if first := min(lost, default=None):
        cause = f"{what} would be lost: {clip(first[1], 40)!r}"
        raise RepairError(cause, source, first[0], code="not-allowed", hint=hint)


def refuse_other_text(results: list[Result], hint: str) -> None:
    if results:
        refuse_removal(results[0].source, text_around(results), "text around the value", hint)


def refuse_comments(results: list[Result], dialect: Dialect, hint: str) -> None:
    if results:
        refuse_removal(results[0].source, comments_in(results, dialect), "a comment", hint)


def repeated_keys_in(result: Result) -> list[Note]:
    from almostjson.parser.collisions import repeated_keys

    if not repeated_keys(result.text):
        return []
    from almostjson.suspects import notes_on

    return [note for note in notes_on(result) if note.code == "duplicate-key"]


def refuse_repeated_keys(results: list[Result]) -> None:
    """No repair can tell which value was meant, and `check` would not pass the file."""
    for result in results:
        for note in repeated_keys_in(result):
            hint = "remove or rename one of the two"
            raise RepairError(
                note.message, result.source, note.start, code="not-allowed", hint=hint, rule=note.code
            )


def refuse_losses(results: list[Result], dialect: Dialect, removes: bool) -> None:
    """For output that has no room for comments. With `removes`, they may go, and other text too."""
    if not removes:
        refuse_other_text(results, REMOVE_IT)
        refuse_comments(results, dialect, REMOVE_IT)
    refuse_repeated_keys(results)
