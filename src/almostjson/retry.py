"""Short messages to send back to a model whose reply could not be used as it was."""

from __future__ import annotations

from bisect import bisect_right
from itertools import accumulate

from almostjson.text.positions import Path, format_path
from almostjson.text.regexes import compiled

_MOST_CAUSES = 12
_LONGEST_LIST = 810
LONGEST_CAUSE = 200
THE_TEXT_WAS = "the text was "
_REPAIR = compiled(
    r" (?:became|(?:is|was|were) (?:read|kept|dropped|replaced|joined|left out|taken|decoded))\b"
)
ASK = "Reply again with one complete, valid JSON value and nothing else."


def clip(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def cut_off_cause(path: Path) -> str:
    return f"cut off inside {clip(format_path(path), 120)}" if path else "cut off before its end"


def finding_in(message: str) -> str:
    """A rule's message without the repair, for a refusal: of "a tuple became an array", "found a tuple"."""
    fault = message.partition(", so ")[0]
    repair = _REPAIR.search(fault)
    return f"found {fault[: repair.start()]}" if repair else fault


def listed(heading: str, causes: list[str], request: str = ASK) -> str:
    lines = [f"- {clip(cause, LONGEST_CAUSE)}" for cause in causes[:_MOST_CAUSES]]
    shown = bisect_right(list(accumulate(map(len, lines))), _LONGEST_LIST)
    more = [f"- and {len(causes) - shown} more"] if len(causes) > shown else []
    return "\n".join([f"{heading}:", *lines[:shown], *more, request])
