"""Lays strict JSON out again, token by token, so that digits and strings stay as they were written."""

from __future__ import annotations

from almostjson.text.positions import STRICT_TOKEN


def compact(strict: str) -> str:
    return "".join(STRICT_TOKEN.findall(strict))


def indented(strict: str, width: int, newline: str = "\n") -> str:
    pieces = []
    depth = 0
    previous = ""
    for token in STRICT_TOKEN.findall(strict):
        opens, closes = previous in ("{", "["), token in ("}", "]")
        depth += opens - closes
        if opens != closes or previous == ",":
            pieces.append(newline + " " * (width * depth))
        pieces.append(": " if token == ":" else token)
        previous = token
    return "".join(pieces)
