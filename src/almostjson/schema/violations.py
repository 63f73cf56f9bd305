"""What a validator found wrong, made fit to be shown: one branch of a union, and a place for each."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from almostjson.errors import Problem, SchemaError
from almostjson.result import Result, locate_all
from almostjson.retry import clip
from almostjson.text.lines import lines_and_columns
from almostjson.text.positions import Path, format_path


class Violation(NamedTuple):
    path: Path
    message: str
    wrong_kind: bool = False  # its type, or it is not among the constants
    is_tag: bool = False  # only one value would do
    wanted: tuple[Any, ...] = ()  # the JSON Schemas that it missed, of which one would do

    def under(self, path: Path) -> Violation:
        return self._replace(path=(*path, *self.path)) if path else self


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
    # A missing field is shown at the object that lacks it.
    spans = locate_all(result, [path for each in violations for path in (each.path, each.path[:-1])])
    starts = [spans.get(each.path, spans.get(each.path[:-1], result.span))[0] for each in violations]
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
