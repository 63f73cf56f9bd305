"""What all streams share: the caller's options, and the text that has arrived."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from almostjson.decoding import Decoder
from almostjson.dialect import Dialect
from almostjson.errors import RepairError
from almostjson.limits import Limits
from almostjson.options import options_of
from almostjson.result import Result, recorded_edits
from almostjson.retry import finding_in
from almostjson.rules import Risk, as_risk
from almostjson.schema.acceptance import accepted
from almostjson.streaming.excerpts import Item, placed
from almostjson.text.buffer import Buffer
from almostjson.text.lines import Place
from almostjson.text.positions import Path

if TYPE_CHECKING:
    from almostjson.schema.validation import Schema


class Arrival:
    """`options` are for the whole text, and `early_options` for text that may go on."""

    def __init__(
        self,
        dialect: str | Dialect = "llm",
        max_risk: str | Risk = "inferred",
        schema: Any = None,
        limits: Limits | None = None,
        prefer: str = "first",
        coerce: bool = False,
    ) -> None:
        self.text = Buffer()
        self.decoder = Decoder()
        self.max_risk = as_risk(max_risk)
        self.schema: Schema | None = None
        self.options = self.early_options = options_of(dialect, limits, prefer, None, coerce)
        if schema is not None:
            from almostjson.schema.readings import with_unquoted_text
            from almostjson.schema.validation import as_schema

            self.schema = as_schema(schema, coerce=coerce, dialect=dialect, limits=limits)
            if coerce and (wider := with_unquoted_text(self.options.dialect)):
                self.early_options = self.options._replace(dialect=wider)
            self.options = self.options._replace(fit=self.schema.fit)

    def item(self, alone: Result, place: Place, stream: Buffer | None) -> Item[Any] | RepairError:
        """Holds an item to the dialect, the schema and `max_risk`."""
        try:
            self._check_unquoted_text(alone)
            return Item(accepted(alone, self.schema, self.max_risk), place, stream)
        except RepairError as error:
            return placed(error, place, stream).with_traceback(None)

    def _check_unquoted_text(self, alone: Result) -> None:
        """With `coerce` it is read, but stands only where the schema accounts for it."""
        added = self.early_options.dialect.features - self.options.dialect.features if self.schema else ()
        edit = added and next((edit for edit in recorded_edits(alone) if edit.rule.feature in added), None)
        if edit and self.schema and not self.schema.accounts_for(alone):
            raise RepairError(
                finding_in(edit.rule.message), alone.source, edit.start, code="not-allowed", rule=edit.rule.id
            )


def as_path(path: Iterable[str | int] | str | int) -> Path:
    return (path,) if isinstance(path, (str, int)) else tuple(path)


def overturned(index: int, text: str, pos: int) -> RepairError:
    message = f"later text changes the reading of item {index}, which was already handed out"
    return RepairError(message, text, pos, code="overturned", hint="discard the items from that one on")
