"""A decision table: rows of features, of which the first that fits gives the verdict."""

from __future__ import annotations

from typing import Generic, TypeVar

Verdict = TypeVar("Verdict")


class Table(Generic[Verdict]):
    """Features are attributes, worked out only when a row gets to them. After `!` one must be false."""

    def __init__(self, *rows: tuple[str, Verdict], otherwise: Verdict) -> None:
        self._rows = [
            ([(word.lstrip("!"), word[0] != "!") for word in features.split()], verdict)
            for features, verdict in rows
        ]
        self._otherwise = otherwise

    def __call__(self, subject: object) -> Verdict:
        for features, verdict in self._rows:
            for feature, wanted in features:
                if bool(getattr(subject, feature)) is not wanted:
                    break
            else:
                return verdict
        return self._otherwise
