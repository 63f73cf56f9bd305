"""The commonest inputs, answered with the least work: valid JSON, and one container between plain remarks.

`choice` takes the rest, and a property test holds it to the same answers on these.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache, partial
from typing import Any

from almostjson.actions.hints import may_hold_raw_backslashes
from almostjson.dialect import extensions_of, finds_payload
from almostjson.grammar.names import RegionKind
from almostjson.limits import Budget
from almostjson.options import Options
from almostjson.parser.policy import result_of, settle
from almostjson.parser.reading import Reading
from almostjson.reply.appearance import FLAT, has_quoted_member, may_be_data
from almostjson.reply.continuation import cost_among_text
from almostjson.reply.source import MARKER, Source, users_first_tokens
from almostjson.result import Result
from almostjson.rules import CODE_FENCE, PROSE, Risk
from almostjson.text.edits import Edit
from almostjson.text.regexes import compiled
from almostjson.text.strict import NOT_JSON, scan_once, skip_blank, value_at

# Words, names in backticks and the punctuation of sentences can begin no container, member, field or call.
_IN_SENTENCE = r"[a-z \w\s.,!?'’。，、！？-]"
_WORDS = rf"[^\W\d]{_IN_SENTENCE}*(?:`{_IN_SENTENCE}+){{0,100}}"
_FULL_STOPS = ".!?:。！？："
_BLANK = r"[ \t\r\n]*"
_CONTAINER = compiled(r"\{|\[(?![\[\s]*(?:[^\W\d]|#))")  # but not a tag, such as [RESULT]
# A look-ahead and a reference to it take the words all at once. A colon after a quote may end a key.
_OPENING = (
    rf"{_BLANK}(?:(?=(?P<remark>{_WORDS}(?:(?<!['’])[:：])?))(?P=remark){_BLANK}(?<=\n))?"
    rf"(?:(?P<fence>(?#fence-opener))(?: ?(?#label))?{_BLANK})?(?=[{{\[])"
)
_CLOSING = (
    rf"{_BLANK}(?:(?P<fence>(?#fence-closer)){_BLANK})?(?:(?<=\n)(?=(?P<remark>{_WORDS}))(?P=remark))?\Z"
)
_FENCE_ENDS = r"(?#fence-closer)[ \t\r]*(?![^\n])"
_LONGEST_OPENING = 1000
_SAFE = Risk.SAFE  # looking up a member of an enum is slow


def best_result(text: str, options: Options) -> Result:
    start = skip_blank(text, 0) if text[:1].isspace() else 0
    try:
        value, end = scan_once(text, start)
    except NOT_JSON:
        value, end = None, 0
    if end and (end == len(text) or skip_blank(text, end) == len(text)):
        return Result(value, text, (start, end))
    source = Source(text, options.dialect, Budget(options.limits, len(text)))
    outcome = (
        ordinary_result(source, options, (value, end) if end else None, options.prefer == "first")
        if finds_payload(source.dialect)
        else None
    )
    if isinstance(outcome, Result):
        return outcome
    return _choice()(text, options, source.budget, outcome)


@cache
def _choice() -> Callable[[str, Options, Budget, Reading | None], Result]:
    """Imported once and late: an import statement costs as much as reading a small value."""
    from almostjson.reply.choice import best_result

    return best_result


def ordinary_result(
    source: Source, options: Options, valid: tuple[Any, int] | None, wants_first: bool = False
) -> Result | Reading | None:
    """The result that `choice` would give. If the reply is not ordinary, any reading that was made of it.

    `valid` is the strict value that the text starts with, and its end.
    With `wants_first`, the text's later values are of no interest, so it may raise the first one's error.
    """
    text = source.text
    start = skip_blank(text, 0) if text[:1] <= " " else 0
    opening = None
    if not _CONTAINER.match(text, start):
        opening = source.match(_OPENING, 0, _LONGEST_OPENING)
        if not (opening and _CONTAINER.match(text, opening.end()) and _is_plain(source, opening)):
            return None
        start = opening.end()
        valid = value_at(text, start)
    if valid and opening and opening["fence"] and (result := _in_fence(source, opening, *valid)):
        return result
    if valid:
        reading, parsed = source.valid_reading(start, *valid), None
    else:
        refuse = partial(_refuse_if_the_answer, source, opening) if wants_first else None
        reading = parsed = source.reader.read(
            text, start, source.budget, cost_among_text(source), True, refuse
        )
        if refuse and reading.error:
            is_last = not reading.stuck and skip_blank(text, reading.end) == len(text)
            refuse(reading, is_last and not ((opening and opening["remark"]) or source.match(FLAT, start)))
    if reading.error or reading.rivals or (reading.cost and opening and _may_be_draft(source, reading)):
        return parsed
    closing = None
    if skip_blank(text, reading.end) < len(text):
        closing = source.match(_CLOSING, reading.end)
        if not (closing and _is_plain(source, closing)):
            return parsed
    if not _is_set_apart(opening, closing) or not (parsed is None or _is_meant(source, reading, opening)):
        return parsed
    reading = settle(text, reading, options)
    return result_of(text, reading, partial(_edits, reading, opening, closing), None, tuple, _SAFE)


def _refuse_if_the_answer(
    source: Source, opening: re.Match[str] | None, reading: Reading, is_alone: bool = False
) -> None:
    """A broken value is the answer if it is alone, or a record that comes first, unless a marker follows."""
    from almostjson.reply.candidates import Candidate, Setting

    candidate, error = Candidate(source, reading, Setting.BARE), reading.error
    if not error or error.code == "restarted":
        return
    if not is_alone and (not candidate.keyed or candidate.template):
        return
    marker = source.search(MARKER, reading.start)
    if marker and opening and opening["fence"] and source.match(_FENCE_ENDS, marker.start()):
        marker = source.search(MARKER, marker.end())
    _, *in_words = source.patterns.regions[RegionKind.REASONING]
    if not (marker or any(source.search(each.closer, reading.start) for each in in_words)):
        raise error


def _in_fence(source: Source, opening: re.Match[str], value: Any, end: int) -> Result | None:
    """Valid JSON in a closed fence is the commonest reply of all, so it makes no reading."""
    if may_hold_raw_backslashes(source.text, opening.end(), end):
        return None
    closing = source.match(_CLOSING, end)
    if not (closing and closing["fence"] and _is_plain(source, closing)):
        return None
    edits = partial(_edits, None, opening, closing)
    return Result(value, source.text, (opening.end(), end), edits, None, (), _SAFE)


def _is_meant(source: Source, reading: Reading, opening: re.Match[str] | None) -> bool:
    """Whether a damaged value is plainly meant as one. Between sentences, a set may be mathematics."""
    if opening and opening["fence"]:
        return True
    text, start = source.text, reading.start
    if not opening and skip_blank(text, reading.end) == len(text):
        return True
    is_object = type(reading.value) is dict
    if is_object and reading.value and not reading.cost:
        return True
    return (is_object or text[start] == "[") and (
        has_quoted_member(source, start) or may_be_data(source, start)
    )


def _is_set_apart(opening: re.Match[str] | None, closing: re.Match[str] | None) -> bool:
    """By a fence, or between sentences. A word alone may be a literal."""
    if opening and opening["fence"]:
        return not closing or bool(closing["fence"])
    if closing and closing["fence"]:
        return False
    above = opening["remark"] if opening else "."
    below = closing["remark"].partition("\n")[0] if closing else "."
    return above.rstrip()[-1] in _FULL_STOPS and below.rstrip()[-1] in _FULL_STOPS


def _is_plain(source: Source, frame: re.Match[str]) -> bool:
    """A marker may be a word, and so may the first token of a user's construct."""
    if not frame["remark"]:
        return True
    start, end = frame.span("remark")
    if extensions_of(source.dialect):
        for token in users_first_tokens(source.dialect):
            if source.search(token, start, end):
                return False
    return not source.search(MARKER, start, end)


def _may_be_draft(source: Source, reading: Reading) -> bool:
    return bool(source.search("(?#reasoning-closer)", reading.start, reading.end))


def _edits(
    reading: Reading | None, opening: re.Match[str] | None, closing: re.Match[str] | None
) -> list[Edit]:
    edits = reading.edits if reading else []
    if opening:
        edits = _removals(opening, ("remark", "fence")) + edits
    return edits + _removals(closing, ("fence", "remark")) if closing else edits


def _removals(frame: re.Match[str], parts: tuple[str, str]) -> list[Edit]:
    """The first part takes the blank text before it, and each takes that after it."""
    rules = {"remark": PROSE, "fence": CODE_FENCE}
    (start, end), (first, second) = frame.span(), parts
    if frame[first] and frame[second]:
        middle = frame.start(second)
        return [Edit(start, middle, "", rules[first]), Edit(middle, end, "", rules[second])]
    return [Edit(start, end, "", rules[part]) for part in parts if frame[part]]
