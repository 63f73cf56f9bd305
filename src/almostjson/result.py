"""What a repair hands back. All but the value is worked out when it is first asked for."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Sequence
from math import isfinite
from typing import TYPE_CHECKING, Any, Generic, NamedTuple

from almostjson import retry
from almostjson.rules import TRUNCATING, Risk, Stage
from almostjson.text.edits import Edit, Span, patch, risk_of, unbundled
from almostjson.text.lines import lines_and_columns
from almostjson.text.positions import Locator, OffsetMap, Path, format_path, paths_at

if TYPE_CHECKING:  # with a default, which typing has only from Python 3.13, a bare `Result` is a full type
    from typing_extensions import TypeVar

    Instance = TypeVar("Instance", default=Any)
else:
    from typing import TypeVar

    Instance = TypeVar("Instance")

REPORT_VERSION = 1
_NO_INSTANCE: Any = None
_DEEP = 100  # pickle and deepcopy take two calls for each level, where json takes one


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


class Result(Generic[Instance]):
    """A strict value, and the record of how the source was changed to give it.

    The `record` may hold bundles. Where listing it is slow, `risk` spares that: it gives the worst risk in
    the record, or None if only the record can tell.
    """

    __slots__ = (
        "_alternatives",
        "_extent",
        "_locator",
        "_record",
        "_rewrites",
        "_risk",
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
        risk: Risk | Callable[[], Risk | None] | None = None,
    ) -> None:
        self.value = value
        self.source = source
        self.span = span
        self.instance: Instance = _NO_INSTANCE  # what pydantic built, where the schema is a pydantic type
        self._alternatives = alternatives
        self._record = record
        self._extent = extent  # the part of the source that `text` stands for, if not all of it
        self._risk = risk
        self._text: str | None = None
        self._rewrites: list[Rewrite] | None = None
        self._locator: Locator | None = None

    @property
    def _bundled_edits(self) -> Sequence[Edit]:
        record = self._record
        if callable(record):
            record = self._record = record()
        elif record and type(record[0]) is tuple:  # from a pickle
            record = self._record = list(map(Edit._make, record))
        return record

    @property
    def _edits(self) -> Sequence[Edit]:
        edits = self._record = unbundled(self._bundled_edits)
        return edits

    @property
    def alternatives(self) -> list[Any]:
        """The other plausible values of an inferred result, best first."""
        if self.risk is not Risk.INFERRED:
            return []
        if callable(self._alternatives):
            self._alternatives = self._alternatives()
        return list(self._alternatives)

    @property
    def text(self) -> str:
        """Strict JSON: the source with the rewrites applied."""
        if self._text is None:
            self._text = patch(self.source, self._bundled_edits, *(self._extent or (0, len(self.source))))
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
        risk = self._risk() if callable(self._risk) else self._risk
        if risk is None:
            risk = risk_of(self._bundled_edits)
        self._risk = risk
        return risk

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
        return any(edit.rule.id in TRUNCATING for edit in reversed(self._bundled_edits))

    def locate(self, path: Iterable[str | int] = ()) -> Span:
        """Where the value at `path` stands in the source. Raises KeyError if there is none."""
        return _locator_of(self).span_of(tuple(path))

    def retry_message(self) -> str:
        """A short text that tells a model what was wrong with its reply. Empty if nothing was."""
        return _complaint_about(self.rewrites)

    def to_dict(self) -> dict[str, Any]:
        """The report, ready for json.dumps. A number too large for a float stands as a string."""
        return {
            "version": REPORT_VERSION,
            "value": json.loads(self.text, parse_float=_float_or_digits),
            "text": self.text,
            "stage": self.stage.value,
            "risk": self.risk.value,
            "truncated": self.truncated,
            "span": list(self.span),
            "rewrites": [rewrite.to_dict() for rewrite in self.rewrites],
        }

    def __reduce__(self) -> tuple[Any, ...]:
        value, *others = map(_portable, (self.value, *self.alternatives))
        arguments = value, self.source, self.span, list(map(tuple, self._edits)), self._extent, others
        return Result, arguments, (None, {"instance": _if_it_pickles(self.instance)})

    def __copy__(self) -> Result:
        twin = Result(self.value, self.source, self.span, self._edits, self._extent, self._alternatives)
        twin.instance = self.instance
        return twin

    def __deepcopy__(self, memo: dict[int, Any]) -> Result:
        from copy import deepcopy

        twin = self.__copy__()
        twin.value, *twin._alternatives = deepcopy([*map(_portable, (self.value, *self.alternatives))], memo)
        twin.instance = deepcopy(_portable(self.instance), memo)
        return twin

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Result):
            return NotImplemented
        return (self.source, self.span, self.rewrites) == (other.source, other.span, other.rewrites)

    def __hash__(self) -> int:
        return hash((self.span, self.text))

    def __repr__(self) -> str:
        summary = f"stage='{self.stage}', risk='{self.risk}', rewrites={len(self._edits)}"
        return f"Result(value={self.value!r}, {summary})"


def _float_or_digits(digits: str) -> float | str:
    number = float(digits)
    return number if isfinite(number) else digits


class _AsJson:
    """Pickles and copies as its value, by way of JSON."""

    def __init__(self, value: Any) -> None:
        self._value = value

    def __reduce__(self) -> tuple[Any, ...]:
        return json.loads, (json.dumps(self._value),)


def _portable(value: Any) -> Any:
    level = [value]
    for _ in range(_DEEP):
        containers = [
            each.values() if type(each) is dict else each for each in level if type(each) in (dict, list)
        ]
        if not containers:
            return value
        level = [entry for container in containers for entry in container]
    return _AsJson(value)


def _if_it_pickles(instance: Any) -> Any:
    """A result pickles even if its model is a local class, though it then loses its instance."""
    import pickle

    try:
        pickle.dumps(instance)
    except (pickle.PicklingError, AttributeError, TypeError, RecursionError):
        return None
    return instance


# What the rest of the package needs of a result. They are functions, so that they are not public methods.


def recorded_edits(result: Result) -> Sequence[Edit]:
    return result._edits


def extent_of(result: Result) -> Span | None:
    return result._extent


def offsets_of(result: Result) -> OffsetMap:
    return OffsetMap(result._edits, result._extent[0] if result._extent else 0)


def _locator_of(result: Result) -> Locator:
    if result._locator is None:
        result._locator = Locator(result.text, offsets_of(result))
    return result._locator


def start_of_key(result: Result, path: Path) -> int:
    """Where the last key of the path stands in the source. Raises KeyError if there is none."""
    return _locator_of(result).start_of_key(path)


def cause_of(rewrite: Rewrite) -> str:
    is_cut = rewrite.rule in TRUNCATING
    return retry.THE_TEXT_WAS + retry.cut_off_cause(rewrite.path) if is_cut else rewrite.message


def _complaint_about(rewrites: Sequence[Rewrite]) -> str:
    if not rewrites:
        return ""
    firsts: dict[str, Rewrite] = {}
    for rewrite in rewrites:
        if rewrite.rule in TRUNCATING:
            return f"Your reply was {retry.cut_off_cause(rewrite.path)}. {retry.ASK}"
        firsts.setdefault(rewrite.rule, rewrite)
    causes = [
        f"line {rewrite.line}, column {rewrite.column}, at {format_path(rewrite.path)}: {rewrite.message}"
        for rewrite in sorted(firsts.values(), key=lambda rewrite: rewrite.risk, reverse=True)
    ]
    return retry.listed("Your reply was not strict JSON", causes)
