"""What a repair hands back. All but the value is worked out when it is first asked for."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from almostjson import retry
from almostjson.rules import TRUNCATING, Risk, Stage, worst
from almostjson.text.edits import Edit, Span, patch
from almostjson.text.positions import OffsetMap, Path, find_values, lines_and_columns, paths_at

REPORT_VERSION = 1


class Rewrite(NamedTuple):
    """One change: `source[start:end]`, which is `original`, became `replacement`."""

    rule: str
    start: int
    end: int
    line: int
    column: int
    original: str
    replacement: str
    risk: Risk
    path: Path
    message: str

    def to_dict(self) -> dict[str, Any]:
        return {**self._asdict(), "risk": self.risk.value, "path": list(self.path)}


class Result:
    """A strict value, and the record of how the source was changed to give it."""

    __slots__ = (
        "_alternatives",
        "_extent",
        "_record",
        "_rewrites",
        "_text",
        "instance",
        "source",
        "span",
        "value",
    )

    def __init__(
        self,
        value: Any,
        source: str,
        span: Span,
        record: Sequence[Edit] | Callable[[], Sequence[Edit]] = (),
        extent: Span | None = None,
        alternatives: Sequence[Any] | Callable[[], Sequence[Any]] = (),
    ) -> None:
        self.value = value
        self.source = source
        self.span = span
        self.instance: Any = None  # what pydantic built, where the schema is a pydantic type
        self._alternatives = alternatives
        self._record = record
        self._extent = extent  # the part of the source that `text` stands for, if not all of it
        self._text: str | None = None
        self._rewrites: list[Rewrite] | None = None

    @property
    def _edits(self) -> Sequence[Edit]:
        record = self._record
        if callable(record):
            record = self._record = record()
        elif record and type(record[0]) is tuple:  # from a pickle
            record = self._record = list(map(Edit._make, record))
        return record

    @property
    def alternatives(self) -> list[Any]:
        """The other plausible values of a result that is not safe, best first."""
        if callable(self._alternatives):
            self._alternatives = () if self.risk is Risk.SAFE else self._alternatives()
        return list(self._alternatives)

    @property
    def text(self) -> str:
        """Strict JSON: the source with the rewrites applied."""
        if self._text is None:
            self._text = patch(self.source, self._edits, *(self._extent or (0, len(self.source))))
        return self._text

    @property
    def rewrites(self) -> list[Rewrite]:
        if self._rewrites is None:
            edits = self._edits
            places = lines_and_columns(self.source, (edit.start for edit in edits))
            paths = paths_at(self.text, offsets_of(self).replacements)
            self._rewrites = [
                Rewrite(
                    rule.id, start, end, *place, self.source[start:end], new, rule.risk, path, rule.message
                )
                for (start, end, new, rule), place, path in zip(edits, places, paths, strict=True)
            ]
        return self._rewrites

    @property
    def risk(self) -> Risk:
        """The worst risk of any rewrite."""
        return worst({edit.rule.risk for edit in self._edits})

    @property
    def stage(self) -> Stage:
        if not self._edits:
            return Stage.RAW
        first, last = self.span
        outside = all(
            not new and start < end and (end <= first or start >= last) for start, end, new, _ in self._edits
        )
        return Stage.EXTRACTED if outside else Stage.REPAIRED

    @property
    def truncated(self) -> bool:
        """Whether the source stops, or may stop, before the value was finished."""
        return any(edit.rule.id in TRUNCATING for edit in reversed(self._edits))

    def locate(self, path: Iterable[str | int] = ()) -> Span:
        """Where the value at `path` stands in the source. Raises KeyError if there is none."""
        path = tuple(path)
        return locate_all(self, [path])[path]

    def retry_message(self) -> str:
        """A short text that tells a model what was wrong with its reply. Empty if nothing was."""
        return retry.for_rewrites(self.rewrites)

    def to_dict(self) -> dict[str, Any]:
        """The report, ready for json.dumps."""
        return {
            "version": REPORT_VERSION,
            "value": self.value,
            "text": self.text,
            "stage": self.stage.value,
            "risk": self.risk.value,
            "truncated": self.truncated,
            "span": list(self.span),
            "rewrites": [rewrite.to_dict() for rewrite in self.rewrites],
        }

    def __reduce__(self) -> tuple[Any, ...]:
        return Result, (
            self.value,
            self.source,
            self.span,
            list(map(tuple, self._edits)),
            self._extent,
            self.alternatives,
        )

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Result):
            return NotImplemented
        return (self.source, self.span, self.rewrites) == (other.source, other.span, other.rewrites)

    def __hash__(self) -> int:
        return hash((self.source, self.span))

    def __repr__(self) -> str:
        summary = f"stage='{self.stage}', risk='{self.risk}', rewrites={len(self._edits)}"
        return f"Result(value={self.value!r}, {summary})"


# What the rest of the package needs of a result. They are functions, so that they are not public methods.


def recorded_edits(result: Result) -> Sequence[Edit]:
    return result._edits


def extent_of(result: Result) -> Span | None:
    return result._extent


def offsets_of(result: Result) -> OffsetMap:
    return OffsetMap(result._edits, result._extent[0] if result._extent else 0)


def locate_all(result: Result, paths: Iterable[Path]) -> dict[Path, Span]:
    offsets = offsets_of(result)
    return {
        path: (offsets.start_in_source(start), offsets.end_in_source(end))
        for path, (start, end) in find_values(result.text, paths).items()
    }
