"""The two commonest replies need no survey: one container alone, or in one json fence amid plain prose."""

from __future__ import annotations

import re

from almostjson.rules import CODE_FENCE
from almostjson.text.edits import Edit

# Prose is plain if it has nothing that could begin a value, a tag, a member or another fence.
_PROSE = r"""[^{\[<"`~◁“｛［]*"""
_OPENING = re.compile(rf"""(?:[ \t\r\n]*|(?:[^\W\d]{_PROSE}|\s*)(``` ?json)\s*)(?=[{{\[][{{\[\s]*["'0-9])""")
_CLOSING = re.compile(rf"\s*(```){_PROSE}\Z")
_NOTHING = re.compile(r"[ \t\r\n]*\Z")


def opening(text: str) -> re.Match[str] | None:
    """The text before the container, if it is plain."""
    found = _OPENING.match(text)
    return None if found is None or "':" in found.group() else found


def fences(text: str, before: re.Match[str], end: int) -> list[Edit] | None:
    """The fences' removals, or None if the text after the container is not plain."""
    marks: list[Edit] = [Edit(*before.span(1), "", CODE_FENCE)] if before.lastindex else []
    if _NOTHING.match(text, end):
        return marks
    after = _CLOSING.match(text, end) if marks else None
    return [*marks, Edit(*after.span(1), "", CODE_FENCE)] if after and "':" not in after.group() else None
