"""Keys that repeat only because of a repair. The earlier value is lost, so the record must say so."""

from __future__ import annotations

import json
from bisect import bisect_left, bisect_right
from functools import cache
from typing import Any

from almostjson.grammar.modules import built_in_modules
from almostjson.grammar.names import RuleId
from almostjson.parser.reading import Reading
from almostjson.rules import KEY_COLLISION, TRUNCATING, Rule
from almostjson.text.edits import Bundle, Edit, Span, patch, unbundled
from almostjson.text.positions import OffsetMap, walk
from almostjson.text.regexes import compiled

_HARMLESS = TRUNCATING | {RuleId.TRAILING_COMMA}
_ENDS_OF_KEYS = compiled(r'"\s*:').findall
_ENDS_A_VALUE = compiled(r'"\s*[,}\]]').match


def is_guess(rule: Rule) -> bool:
    """Whether it may change the structure: its module says `//@ guess`."""
    return rule.feature in _guessing_features()


@cache
def _guessing_features() -> frozenset[str]:
    return frozenset(name for name, module in built_in_modules().items() if module.facts["guess"])


def _may_repeat_keys(strict: str) -> bool:
    objects: list[list[tuple[str, Any]]] = []
    try:
        json.JSONDecoder(object_pairs_hook=objects.append, parse_int=len).raw_decode(strict.lstrip())
    except RecursionError:
        return True  # too deep for the quick test, but not for the walk
    return sum(map(len, objects)) > sum(map(len, map(dict, objects)))


def repeated_keys(strict: str) -> list[tuple[Span, Span]]:
    """Each key that repeats one in its object, after the one that it repeats."""
    found = []
    keys: list[dict[str | int, Span]] = []
    for role, start, end, path in walk(strict) if _may_repeat_keys(strict) else ():
        if role == "open":
            keys.append({})
        elif role == "close":
            keys.pop()
        elif role == "key":
            if path[-1] in keys[-1]:
                found.append((keys[-1][path[-1]], (start, end)))
            keys[-1][path[-1]] = start, end
    return found


def _has_every_key(reading: Reading) -> bool:
    """True of most flat objects and lists of them, and quicker than decoding the text again."""
    records = reading.value if type(reading.value) is list else [reading.value]
    keys = sum([len(record) for record in records if type(record) is dict])
    return 0 < len(_ENDS_OF_KEYS(reading.strict)) <= keys


def _may_change_keys(text: str, edits: list[Edit]) -> bool:
    for _, end, replacement, rule in edits:
        is_text = type(replacement) is Bundle and rule.id != RuleId.INNER_QUOTE
        if not (rule.id in _HARMLESS or (is_text and _ENDS_A_VALUE(text, end))):
            return True
    return False


def mark_collisions(text: str, reading: Reading) -> None:
    reading.edits = with_collisions(text, reading)


def with_collisions(text: str, reading: Reading) -> list[Edit]:
    """The reading's own list of edits, unless some of them make a key repeat."""
    if not _may_change_keys(text, reading.edits) or _has_every_key(reading):
        return reading.edits
    repeats = repeated_keys(reading.strict or patch(text, reading.edits, reading.start, reading.end))
    if not repeats:
        return reading.edits
    edits, collides = list(unbundled(reading.edits)), False
    offsets = OffsetMap(edits, reading.start)
    starts = [edit.start for edit in edits]
    structural = [
        at for at, edit in enumerate(edits) if is_guess(edit.rule) or edit.rule.id == RuleId.INNER_QUOTE
    ]
    for pair in repeats:
        earlier, later = ((offsets.start_in_source(start), offsets.end_in_source(end)) for start, end in pair)
        if text[slice(*earlier)] != text[slice(*later)]:
            causes = [*_within(edits, starts, later), *_within(edits, starts, earlier)]
        else:
            first = bisect_left(structural, bisect_left(starts, earlier[1]))
            causes = [at for at in structural[first : first + 1] if edits[at].start <= later[0]]
        if causes and edits[causes[0]].rule.id not in TRUNCATING:
            edits[causes[0]], collides = edits[causes[0]]._replace(rule=KEY_COLLISION), True
    return edits if collides else reading.edits


def _within(edits: list[Edit], starts: list[int], span: Span) -> list[int]:
    nearby = range(bisect_left(starts, span[0]), bisect_right(starts, span[1]))
    return [at for at in nearby if edits[at].end <= span[1]]
