"""An edit is a rewrite before anyone has asked for its line, column or path."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeVar

from almostjson.rules import ALWAYS, Risk, Rule

Span = tuple[int, int]
_SAFE, _LOSSY = Risk.SAFE, Risk.LOSSY  # looking up a member of an enum is slow


class Edit(NamedTuple):
    start: int
    end: int
    replacement: str
    rule: Rule


# Twice as fast as calling the class, for the places that make one for each token.
new_edit: Callable[[tuple[Any, ...]], Edit] = partial(tuple.__new__, Edit)

BUNDLED = {risk: Rule("bundle", risk, "", ALWAYS) for risk in Risk}


class Bundle(str):
    """The replacement of an edit that stands for many. They are listed only if someone asks."""

    unpack: Callable[[], list[Edit]]
    rule = BUNDLED[Risk.SAFE]  # has the worst of their risks


Edits = TypeVar("Edits", bound=Sequence[Edit])


def risk_of(edits: Iterable[Edit]) -> Risk:
    """The worst of their risks."""
    risk = _SAFE
    for edit in edits:
        if edit.rule.risk is not _SAFE:
            risk = edit.rule.risk
            if risk is _LOSSY:
                break
    return risk


def unbundled(edits: Edits) -> Edits | list[Edit]:
    for edit in edits:
        if type(edit.replacement) is Bundle:
            break
    else:
        return edits
    return [
        each
        for edit in edits
        for each in (edit.replacement.unpack() if isinstance(edit.replacement, Bundle) else (edit,))
    ]


def moved(edits: Iterable[Edit], by: int) -> list[Edit]:
    return [new_edit((start + by, end + by, replacement, rule)) for start, end, replacement, rule in edits]


def patch(text: str, edits: Iterable[Edit], start: int, end: int) -> str:
    """`text[start:end]` with sorted edits applied."""
    pieces = []
    for edit_start, edit_end, replacement, _ in edits:
        pieces.append(text[start:edit_start])
        pieces.append(replacement)
        start = edit_end
    pieces.append(text[start:end])
    return "".join(pieces)
