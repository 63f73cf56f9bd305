"""The errors for text that has no allowed reading, in a person's words."""

from __future__ import annotations

import re
from collections.abc import Sequence

from almostjson.automaton.plans import FOLDED
from almostjson.automaton.states import State
from almostjson.dialect import BUILT_IN, Dialect, extensions_of, switched_off
from almostjson.errors import RepairError
from almostjson.parsing.reading import Reading
from almostjson.retry import clip
from almostjson.rules import ALWAYS, TRUNCATING
from almostjson.text.characters import describe
from almostjson.text.edits import Edit

_WORDS = {
    "value": "a value",
    "key": "a key in double quotes",
    "colon": "':'",
    "comma": "','",
    "object_end": "'}'",
    "array_end": "']'",
}
_EXPECTED_INSTEAD_OF = {
    "unquoted-text": "a JSON value; text needs double quotes",
    "ellipsis": "the entries themselves",
    "missing-value": "a value",
    "wrapper": "a JSON value",
}
_GUESSES = ("brackets", "missing-quotes", "mismatched-quotes", "missing-colons", "cut-off")
_CLOSER_OF = {"{": "}", "[": "]"}
_MOST_KINDS_OF_GUESS = 2
_CLOSE_TOGETHER = 60  # characters
_FIRST_KEY = re.compile(r'[\[\s]*\{\s*("[^"\n]{1,80}")\s*:')


def unexpected(text: str, pos: int, state: State) -> RepairError:
    free = {name for name, cost in state.expects.items() if not cost}
    words = [words for symbol, words in _WORDS.items() if FOLDED + symbol in free]
    if "a key in double quotes" in words and "a value" in words:
        words.remove("a value")
    expected = "the end of the text" if state.endings else " or ".join(words) or "a value"
    found = describe(text[pos]) if pos < len(text) else "the end of the text"
    return RepairError(f"expected {expected}, found {found}", text, pos, expected=expected)


def not_allowed(
    text: str, edit: Edit, edits: list[Edit], failures: Sequence[int], dialect: Dialect
) -> RepairError:
    """For the first edit that the dialect does not allow."""
    start, end, _, rule = edit
    # In `3 * 4` the text is JSON up to the star.
    pos = next((at for at in failures if start <= at < end and rule.id in _EXPECTED_INSTEAD_OF), start)
    needed = {other.rule.feature for other in edits} - {
        ALWAYS,
        *(added.name for added in extensions_of(dialect)),
    }
    wider = next((name for name, other in BUILT_IN.items() if needed <= other.features), None)
    if rule.feature in switched_off(dialect):
        hint = f"the feature {rule.feature} is switched off"
    elif wider == "salvage":
        hint = 'the salvage dialect reads this as a best effort (dialect="salvage", --dialect salvage)'
    else:
        hint = f"the {wider} dialect accepts this" if wider else f"this needs the feature {rule.feature}"
    shown = " ".join(text[start : min(end, start + 200)].split()).removeprefix(", ")
    message = f"{rule.message}: {clip(shown, 40)!r}" if shown else rule.message
    expected = _EXPECTED_INSTEAD_OF.get(
        rule.id, "JSON" if dialect.name == "json" else f"{dialect.name} syntax"
    )
    return RepairError(message, text, pos, code="not-allowed", expected=expected, hint=hint, rule=rule.id)


def implausible(text: str, reading: Reading) -> RepairError | None:
    """The cheapest reading may still be too far-fetched to hand back."""
    return (_restarted(text, reading) or _contorted(text, reading)) if reading.failures else None


def _contorted(text: str, reading: Reading) -> RepairError | None:
    latest: dict[str, int] = {}
    opened: dict[str, int] = {}  # by the closer that would match: where an inner opener was put
    for start, _, replacement, rule in reading.edits:
        if rule.feature in _GUESSES:
            latest[rule.feature] = start
            near = [pos for pos in latest.values() if start - pos <= _CLOSE_TOGETHER]
            invents_container = rule.id == "missing-bracket" and replacement in opened
            if len(near) > _MOST_KINDS_OF_GUESS or invents_container:
                pos = opened[replacement] if invents_container else min(near)
                message = "too much is wrong here to tell what was meant"
                return RepairError(message, text, pos, expected="balanced quotes and brackets")
            if rule.id == "missing-bracket" and replacement in _CLOSER_OF and start > reading.start:
                opened[_CLOSER_OF[replacement]] = start
    return None


def _restarted(text: str, reading: Reading) -> RepairError | None:
    """A string that never ends and holds the document's own beginning is a second attempt, not text."""
    quotes = {edit.start for edit in reading.edits if edit.rule.id == "inner-quote"}
    head = _FIRST_KEY.match(text, reading.start)
    unended = TRUNCATING | {"missing-quote", "missing-bracket"}
    if not (quotes and head and any(edit.rule.id in unended for edit in reading.edits)):
        return None
    for again in re.compile(rf"(?:```json\s*)?\{{\s*({re.escape(head.group(1))})\s*:").finditer(
        text, head.end(), reading.end
    ):
        if again.start(1) in quotes:
            return RepairError(
                "the value breaks off and starts again here", text, again.start(), code="restarted"
            )
    return None
