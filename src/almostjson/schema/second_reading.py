"""With `coerce`, the schema may make sense of a text that was refused for its unquoted words."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from almostjson.errors import RepairError
from almostjson.options import Fit, Options
from almostjson.result import Result
from almostjson.rules import BYTE_ORDER_MARK
from almostjson.schema.keywords import CONTAINERS, shown
from almostjson.schema.rules import ENUM_SPELLING
from almostjson.schema.unquoted import with_unquoted_text
from almostjson.text.edits import Edit
from almostjson.text.strict import BOM

if TYPE_CHECKING:
    from almostjson.schema.validation import Schema

Outcome = Result | RepairError


def read_again(
    refusal: RepairError, read: Callable[[Options], Result], options: Options, schema: Schema
) -> Result:
    """Raises the first refusal, unless the schema accounts for all that the second reading adds."""
    dialect = with_unquoted_text(options.dialect)
    if refusal.code == "no-json" and (word := _lone_word(refusal.doc, schema)):
        return word
    if dialect:
        with suppress(RepairError):
            if schema.accounts_for(result := read(options._replace(dialect=dialect))):
                return result
    raise refusal from None


def read_all_again(
    read: Callable[[Options], Iterable[Outcome]], options: Options, schema: Schema
) -> Iterator[Outcome]:
    """The same for each of several values."""
    outcomes = list(read(options))
    dialect = with_unquoted_text(options.dialect)
    again: list[Result] = []
    if dialect and any(isinstance(each, RepairError) for each in outcomes):
        with suppress(RepairError):
            again = [each for each in read(options._replace(dialect=dialect)) if isinstance(each, Result)]
    again.reverse()
    for outcome in outcomes:
        if isinstance(outcome, RepairError):
            while again and again[-1].span[1] <= outcome.pos:
                again.pop()
            if again and again[-1].span[0] <= outcome.pos and schema.accounts_for(again[-1]):
                outcome = again.pop()
        yield outcome


def _lone_word(source: str, schema: Schema) -> Result | None:
    """A whole reply such as `yes`. Never for a string at large, since any apology is one."""
    root, word = schema.root, source.removeprefix(BOM).strip()
    if not CONTAINERS.isdisjoint(root.types) or any(
        "string" in each.types and not each.constants for each in root.shapes
    ):
        return None
    start = source.index(word)
    first = int(source.startswith(BOM))
    record = [
        *[Edit(0, 1, "", BYTE_ORDER_MARK)][:first],
        Edit(first, len(source), shown(word), ENUM_SPELLING),
    ]
    result = Result(word, source, (start, start + len(word)), record)
    return result if schema.fit(word) is Fit.FITS else None
