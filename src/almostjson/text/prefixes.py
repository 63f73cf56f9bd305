"""Strict JSON that stops before its end."""

from __future__ import annotations

import re
from typing import NamedTuple

from almostjson.text.strict import NOT_JSON, OPEN_STRING, failure_offset, scan_once, skip_blank, value_at

_BLANK = " \t\r\n"
_LITERALS = ("true", "false", "null")
_REST_OF_LITERAL = {word[:at]: word[at:] for word in _LITERALS for at in range(1, len(word))}
_WORD_CHARACTERS = "".join(_LITERALS) + "0123456789+-.E"
_CLOSER_OF = {"{": "}", "[": "]"}
_STRING_OR_BRACKET = re.compile(rf'"[^"\\]*"|[{{}}\[\]]|{OPEN_STRING}(?:"|(?P<open>))')
_OPENER = re.compile(r"[{\[]")
_LAST_WORD = re.compile(r"\b[a-z]{1,4}\Z")
_HALF_ESCAPE = re.compile(r"\\(?:u[0-9a-fA-F]{0,3})?\Z")
_HALF_PAIR = re.compile(r"\\u[dD][89abAB][0-9a-fA-F]{2}\Z")
_ESCAPE_LENGTH = 6


class Closing(NamedTuple):
    """`prefix[:kept] + ending` is JSON, or blank if no value has begun."""

    kept: int
    ending: str


def may_become_json(text: str) -> bool:
    """Whether the text is a prefix of valid JSON: with its last token filled out, the scanner passes it."""
    word = _LAST_WORD.search(text, max(0, len(text) - 4))
    filler = "u0000 " if text.endswith("\\") else _REST_OF_LITERAL.get(word[0] if word else "", "0000 ")
    filled = text + filler
    try:
        reached = skip_blank(filled, scan_once(filled, skip_blank(text, 0))[1])
    except NOT_JSON as error:
        reached = len(text) if getattr(error, "msg", "").startswith("Unterminated") else failure_offset(error)
    return reached >= len(text)


def unfinished_container(text: str) -> tuple[int, int] | None:
    """If all containers are valid but the last has not ended: the end of the one before it, and its start."""
    end = 0
    while opener := _OPENER.search(text, end):
        whole = value_at(text, opener.start())
        if whole is None:
            return (end, opener.start()) if may_become_json(text[opener.start() :]) else None
        end = whole[1]
    return None


def closing_of(prefix: str, *, may_go_on: bool = True) -> Closing:
    """Drops a key with no value and half a literal or escape, and a last number if it `may_go_on`."""
    openers, string = _scan(prefix)
    ending = "".join(_CLOSER_OF[prefix[pos]] for pos in reversed(openers))
    if string and string.lastgroup == "open":
        if not _is_key(prefix, string.start(), ending):
            return Closing(whole_characters_end(prefix, len(prefix)), '"' + ending)
        whole = prefix[: string.start()]
    elif may_go_on and not prefix.endswith(_LITERALS):
        whole = prefix.rstrip(_WORD_CHARACTERS)
    else:
        whole = prefix
    whole = whole.rstrip(_BLANK + ":")
    if string and string.end() == len(whole) and _is_key(prefix, string.start(), ending):
        whole = whole[: string.start()]
    return Closing(len(whole.rstrip(_BLANK + ",")), ending)


def open_values(prefix: str) -> list[int]:
    """Where each container or string that has not ended starts, from the root inwards."""
    openers, string = _scan(prefix)
    return [*openers, string.start()] if string and string.lastgroup == "open" else openers


def _scan(prefix: str) -> tuple[list[int], re.Match[str] | None]:
    """The brackets that are open, and the last string."""
    openers, string = [], None
    for token in _STRING_OR_BRACKET.finditer(prefix):
        mark = prefix[token.start()]
        if mark == '"':
            string = token
        elif mark in _CLOSER_OF:
            openers.append(token.start())
        else:
            openers.pop()
    return openers, string


def _is_key(prefix: str, start: int, ending: str) -> bool:
    return ending.startswith("}") and not prefix[:start].rstrip(_BLANK).endswith(":")


def whole_characters_end(text: str, end: int) -> int:
    """Steps back from a place in a string, so that no escape or surrogate pair is split."""
    for half in (_HALF_ESCAPE, _HALF_PAIR):
        found = half.search(text, max(0, end - _ESCAPE_LENGTH), end)
        if found and (found.start() - len(text[: found.start()].rstrip("\\"))) % 2 == 0:
            end = found.start()
    return end
