"""A result with other rewrites than the repair gave, so that what is reported is what is written."""

from __future__ import annotations

from typing import Any

from almostjson.result import Result, Rewrite, recorded_edits
from almostjson.text.edits import Edit


class Amended(Result):
    """Its text need not be strict JSON."""

    __slots__ = ("_amended", "_strict")

    def __init__(self, result: Result, rewrites: list[Rewrite]) -> None:
        rules = {edit.rule.id: edit.rule for edit in recorded_edits(result)}
        edits = [Edit(each.start, each.end, each.replacement, rules[each.rule]) for each in rewrites]
        super().__init__(result.value, result.source, result.span, edits)
        self._amended = rewrites
        self._strict = result

    @property
    def rewrites(self) -> list[Rewrite]:
        return self._amended

    def to_dict(self) -> dict[str, Any]:
        return self._strict.to_dict() | {
            "text": self.text,
            "stage": self.stage.value,
            "risk": self.risk.value,
            "rewrites": [rewrite.to_dict() for rewrite in self.rewrites],
        }


def sparing_final_newline(result: Result, newline: str) -> Result:
    """A file keeps its last line end, even where the text that was removed had it."""
    if not result.source.endswith("\n") or result.text.endswith("\n"):
        return result
    *earlier, last = result.rewrites
    if last.end == len(result.source) and last.original.endswith(newline) and last.original != newline:
        last = last._replace(end=last.end - len(newline), original=last.original.removesuffix(newline))
    else:
        last = last._replace(replacement=last.replacement + newline)
    return Amended(result, [*earlier, last])
