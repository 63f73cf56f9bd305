"""What is asked of jsonschema and of pydantic, which have the last word, and how their findings are shown."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from almostjson.errors import Problem, SchemaError
from almostjson.result import Result, start_of_key
from almostjson.retry import clip
from almostjson.schema.shapes import Slot, SlotTable
from almostjson.text.lines import lines_and_columns
from almostjson.text.positions import Path, format_path


class Violation(NamedTuple):
    path: Path
    message: str
    wrong_kind: bool = False  # its type, or it is not among the constants
    is_tag: bool = False  # only one value would do
    wanted: tuple[Any, ...] = ()  # the JSON Schemas that it missed, of which one would do
    of_key: bool = False  # the fault is the last key of the path, and not its value

    def under(self, path: Path) -> Violation:
        return self._replace(path=(*path, *self.path)) if path else self


class Verdict(NamedTuple):
    violations: Sequence[Violation] = ()
    instance: Any = None


class Validator(ABC):
    """Made once for a schema, and shared between calls and threads."""

    table: SlotTable
    runs_user_code = False

    @abstractmethod
    def check(self, value: Any, text: str, settings: dict[str, Any]) -> Verdict:
        """`text` is the value's JSON, and `settings` are for pydantic."""

    @abstractmethod
    def check_if_exact(self, value: Any, text: str, settings: dict[str, Any]) -> Verdict | None:
        """The verdict, if it can be seen at little cost that there is nothing to coerce."""

    def check_unread(self, text: str, settings: dict[str, Any]) -> Verdict | None:
        """The same for a text that may not be JSON at all, if the validator can read it by itself."""
        return None

    def takes_as_it_is(self, value: Any) -> bool:
        """Whether the value is valid, where that means that no part of it is converted or ignored."""
        return False

    def count_unset(self, instance: Any, value: Any) -> int:
        """How many fields of the instance were left at their defaults, of those that the value names."""
        return 0

    @abstractmethod
    def wishes(self, violations: Sequence[Violation]) -> dict[Path, Slot]:
        """Where a value that was refused may yet be coerced, and to what."""


def forbidden_key(path: Path) -> Violation:
    return Violation(path, f"the key {clip(repr(path[-1]), 60)} is not allowed", of_key=True)


def nearest(branches: Sequence[list[Violation]], depth: int) -> list[Violation]:
    """What to say of a union at this depth: what is wrong with the branch that the value was meant for."""

    def misfits(branch: list[Violation]) -> list[Violation]:
        return [each for each in branch if each.wrong_kind and len(each.path) == depth]

    def wrong_tags(branch: list[Violation]) -> list[Violation]:
        return [each for each in branch if each.is_tag and len(each.path) == depth + 1]

    for ruling_out in (misfits, wrong_tags):
        if left := [branch for branch in branches if not ruling_out(branch)]:
            branches = left
        elif len(branches) > 1:
            reasons = [ruling_out(branch)[0] for branch in branches]
            if len({reason.path for reason in reasons}) == 1:
                return [_any_of(reasons)]
    fewest = min(map(len, branches))
    closest = [branch for branch in branches if len(branch) == fewest]
    if fewest == 1 and len({branch[0].path for branch in closest}) == 1:
        return [_any_of([branch[0] for branch in closest])]
    return closest[0]


def _any_of(reasons: list[Violation]) -> Violation:
    """`'x' is not of type 'integer' or 'null'`: the words that all begin with are said once."""
    messages = dict.fromkeys(each.message.partition(", unable to ")[0] for each in reasons)
    first, *others = (message.split(" ") for message in messages)
    if not others:
        return reasons[0]
    shared = 0
    while all(len(words) > shared + 1 and words[shared] == first[shared] for words in (first, *others)):
        shared += 1
    message = " or ".join([" ".join(first), *(" ".join(words[shared:]) for words in others)])
    wanted = {id(schema): schema for each in reasons for schema in each.wanted}
    return reasons[0]._replace(message=message, wanted=tuple(wanted.values()))


def error_for(result: Result, violations: Sequence[Violation]) -> SchemaError:
    starts = [_start_of(each, result) for each in violations]
    placed = sorted(zip(starts, violations, strict=True), key=lambda pair: pair[0])
    places = lines_and_columns(result.source, (start for start, _ in placed))
    problems = [
        Problem(each.path, clip(each.message, 300), *place, start)
        for (start, each), place in zip(placed, places, strict=True)
    ]
    first = problems[0]
    message = f"the value does not fit the schema at {format_path(first.path)}: {first.message}"
    if len(problems) > 1:
        message += f" (and {len(problems) - 1} more)"
    if result.truncated:
        message += " (the text was cut off)"
    return SchemaError(message, result.source, first.pos, problems=problems, result=result)


def _start_of(violation: Violation, result: Result) -> int:
    # A missing field is shown at the object that lacks it.
    for path in (violation.path, violation.path[:-1]):
        with suppress(KeyError):
            return start_of_key(result, path) if violation.of_key else result.locate(path)[0]
    return result.span[0]
