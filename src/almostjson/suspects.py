"""What is valid JSON, but probably not what its writer meant."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from almostjson.dialect import BUILT_IN
from almostjson.grammar.names import RuleId
from almostjson.parser.collisions import repeated_keys
from almostjson.result import Result, offsets_of
from almostjson.text.edits import unbundled
from almostjson.text.lines import lines_and_columns
from almostjson.text.positions import Path, walk
from almostjson.text.strict import holds_json

_LARGEST_EXACT = 2**53
_MAY_BE_LATEX = re.compile(r"\\[bfnrt][a-z]+")
_CONTROL_NAMES = {"b": "backspace", "f": "form feed", "n": "line break", "r": "carriage return", "t": "tab"}


class Note(NamedTuple):
    code: str
    message: str
    start: int
    end: int
    line: int
    column: int
    path: Path


class _Suspect(NamedTuple):
    """At its place in the strict text."""

    code: str
    message: str
    start: int
    end: int


def notes_on(result: Result) -> list[Note]:
    offsets = offsets_of(result)
    found = sorted(_suspects(result.text), key=lambda pair: pair[0].start)
    starts = [offsets.start_in_source(suspect.start) for suspect, _ in found]
    places = lines_and_columns(result.source, starts)
    return [
        Note(suspect.code, suspect.message, start, offsets.end_in_source(suspect.end), *place, path)
        for (suspect, path), start, place in zip(found, starts, places, strict=True)
    ]


def _suspects(strict: str) -> Iterator[tuple[_Suspect, Path]]:
    repeats = {later for _, later in repeated_keys(strict)}
    for role, start, end, path in walk(strict):
        if role == "key" and (start, end) in repeats:
            message = "this key repeats an earlier one, whose value is lost"
            yield _Suspect("duplicate-key", message, start, end), tuple(path)
        elif role == "scalar":
            yield from ((suspect, tuple(path)) for suspect in _in_scalar(strict[start:end], start, end))


def _in_scalar(token: str, start: int, end: int) -> Iterator[_Suspect]:
    if token.startswith('"'):
        if ("{" in token or "[" in token) and holds_json(json.loads(token)):
            yield _Suspect("double-encoded", "this string holds JSON, so it was encoded twice", start, end)
        for command in _latex_in(token):
            message = f"JSON reads {command.group()} as a {_CONTROL_NAMES[command.group()[1]]} and letters"
            yield _Suspect("latex-escape", message, start + command.start(), start + command.end())
    elif token.lstrip("-").isdigit() and abs(int(token)) > _LARGEST_EXACT:
        yield _Suspect("big-integer", "beyond 2^53, JavaScript and many others round an integer", start, end)


def _latex_in(string: str) -> Iterator[re.Match[str]]:
    if _MAY_BE_LATEX.search(string):
        from almostjson.parser.reader import reader_for

        escapes = reader_for(BUILT_IN["llm"]).escapes
        for edit in unbundled(escapes.read(string, 1, len(string) - 1, escapes.json_quotes).edits):
            if edit.rule.id == RuleId.LITERAL_BACKSLASH and (
                command := _MAY_BE_LATEX.match(string, edit.start)
            ):
                yield command
