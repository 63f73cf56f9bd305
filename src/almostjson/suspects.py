"""What is valid JSON, but probably not what its writer meant."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from almostjson.dialect import BUILT_IN
from almostjson.parsing.collisions import repeated_keys
from almostjson.result import Result, offsets_of
from almostjson.text.positions import Path, lines_and_columns, walk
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


def notes_on(result: Result) -> list[Note]:
    offsets = offsets_of(result)
    found = [
        (code, message, offsets.start_in_source(start), offsets.end_in_source(end), path)
        for code, message, start, end, path in _suspects(result.text)
    ]
    found.sort(key=lambda note: note[2])
    places = lines_and_columns(result.source, (note[2] for note in found))
    return [Note(*note[:4], *place, note[4]) for note, place in zip(found, places, strict=True)]


def _suspects(strict: str) -> Iterator[tuple[str, str, int, int, Path]]:
    repeats = {later for _, later in repeated_keys(strict)}
    for role, start, end, path in walk(strict):
        if role == "key" and (start, end) in repeats:
            yield (
                "duplicate-key",
                "this key repeats an earlier one, whose value is lost",
                start,
                end,
                tuple(path),
            )
        if role != "scalar":
            continue
        token = strict[start:end]
        if token[0] == '"':
            if ("{" in token or "[" in token) and holds_json(json.loads(token)):
                yield (
                    "double-encoded",
                    "this string holds JSON, so it was encoded twice",
                    start,
                    end,
                    tuple(path),
                )
            for command in _latex_in(token):
                message = (
                    f"JSON reads {command.group()} as a {_CONTROL_NAMES[command.group()[1]]} and letters"
                )
                yield "latex-escape", message, start + command.start(), start + command.end(), tuple(path)
        elif token.lstrip("-").isdigit() and abs(int(token)) > _LARGEST_EXACT:
            yield (
                "big-integer",
                "beyond 2^53, JavaScript and many others round an integer",
                start,
                end,
                tuple(path),
            )


def _latex_in(string: str) -> Iterator[re.Match[str]]:
    if _MAY_BE_LATEX.search(string):
        from almostjson.parsing.reader import reader_for

        reader = reader_for(BUILT_IN["llm"])
        for edit in reader.escapes.edits(
            string, 1, len(string) - 1, reader.grammar.rules["inner-quote"], '"'
        ):
            if command := _MAY_BE_LATEX.match(string, edit.start):
                yield command
