"""Lays strict JSON out again, token by token, so that digits and strings stay as they were written."""

from __future__ import annotations

import re

from almostjson.text.strict import tokens_in


def compact(strict: str) -> str:
    return "".join(token.group() for token in tokens_in(strict))


def indented(strict: str, width: int, newline: str = "\n") -> str:
    pieces = []
    depth = 0
    previous = ""
    for token in map(re.Match.group, tokens_in(strict)):
        opens, closes = previous in ("{", "["), token in ("}", "]")
        depth += opens - closes
        if opens != closes or previous == ",":
            pieces.append(newline + " " * (width * depth))
        pieces.append(": " if token == ":" else token)
        previous = token
    return "".join(pieces)
