"""A decision table: rows of features, of which the first that fits gives the verdict."""

from __future__ import annotations

from typing import Any, Generic, TypeVar

Verdict = TypeVar("Verdict")
_Row = tuple[dict[str, bool], Any]


class _Question:
    """The next feature that matters, of the rows that still may fit. What follows is made when it is met."""

    __slots__ = ("feature", "following", "rows", "verdict")

    def __init__(self, rows: list[_Row]) -> None:
        self.rows = rows
        features, self.verdict = rows[0]
        self.feature = next(iter(features), None)
        self.following: list[_Question | None] = [None, None]

    def answered(self, answer: bool) -> _Question:
        rows = [
            ({name: wanted for name, wanted in features.items() if name != self.feature}, verdict)
            for features, verdict in self.rows
            if features.get(self.feature or "", answer) is answer
        ]
        following = self.following[answer] = _Question(rows)
        return following


class Table(Generic[Verdict]):
    """Features are attributes, worked out once, and only when a row gets to them. After `!` one is false."""

    def __init__(self, *rows: tuple[str, Verdict], otherwise: Verdict) -> None:
        self._first = _Question(
            [
                ({word.lstrip("!"): word[0] != "!" for word in features.split()}, verdict)
                for features, verdict in (*rows, ("", otherwise))
            ]
        )

    def __call__(self, subject: object) -> Verdict:
        question = self._first
        while question.feature:
            answer = bool(getattr(subject, question.feature))
            question = question.following[answer] or question.answered(answer)
        verdict: Verdict = question.verdict
        return verdict
