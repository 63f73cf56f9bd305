"""Showing characters to people."""

from __future__ import annotations

import unicodedata


def name_of(character: str) -> str:
    """`U+FF0C FULLWIDTH COMMA`."""
    return f"U+{ord(character):04X} {unicodedata.name(character, '')}".rstrip()


def describe(character: str) -> str:
    return repr(character) if character.isascii() and character.isprintable() else name_of(character)
