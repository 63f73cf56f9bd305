"""Tries each `write` in samples of the rules that it is part of, to see that it can give JSON."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from itertools import accumulate, islice, product
from typing import NamedTuple

from lark.grammar import Rule as Production

from almostjson.compiler.checks.alone import Alone
from almostjson.compiler.checks.output import is_strict
from almostjson.errors import GrammarWarning
from almostjson.grammar.examples import is_json
from almostjson.grammar.modules import Directives

_MOST_SAMPLES = 500
_MOST_VISITS = 5000
_DEEPEST = 50
_IGNORED = "%ignore"


class _Role(NamedTuple):
    """JSON for a symbol, and documents in which it may stand for `§`."""

    sample: str
    places: tuple[str, ...]
    what: str


_VALUE = ("§", "[§]", "[0§]", '{"a":§}')
_MEMBER = ("{§}", '{"a":0§}')
_ROLES = {
    "value": _Role('"a"', _VALUE, "a value"),
    "object": _Role("{}", _VALUE, "an object"),
    "array": _Role("[]", _VALUE, "an array"),
    "string": _Role('"a"', _VALUE, "a string"),
    "number": _Role("1", _VALUE, "a number"),
    "literal": _Role("null", _VALUE, "a value"),
    "key": _Role('"a"', ("{§:0}",), "a key"),
    **dict.fromkeys(("member", "members", "object_body"), _Role('"a":0', _MEMBER, "a member")),
    **dict.fromkeys(("items", "array_body"), _Role('"a"', _VALUE, "an item")),
    "colon": _Role(":", ('{"a"§0}',), "a colon"),
    **dict.fromkeys(("comma", "separator"), _Role(",", ("[0§0]", '{"a":0§"b":0}'), "a comma")),
    "object_start": _Role("{", ('§"a":0}', "§}"), "an object's opening bracket"),
    "object_end": _Role("}", ('{"a":0§',), "an object's closing bracket"),
    "array_start": _Role("[", ("§0]", "§]"), "an array's opening bracket"),
    "array_end": _Role("]", ("[0§",), "an array's closing bracket"),
    _IGNORED: _Role("", ("[0§]", "[0§0]", "[§0]", '{"a"§0}', '{§"a":0}'), "ignored text"),
}
_PARTNERS = (("object_start", '"a":0', "object_end"), ("array_start", "0", "array_end"))


class _Piece(NamedTuple):
    text: str
    writer: str = ""  # the definition whose `write` gave it


_Sample = tuple[_Piece, ...]


class _Trial(NamedTuple):
    sample: _Sample
    is_json: bool


class _Unknown(Exception):
    """There are too many samples to try them all."""


class Writes:
    def __init__(self, alone: Alone, notes: Mapping[str, Directives]) -> None:
        self._alone = alone
        self._notes = notes
        self._visits = 0

    def check(self) -> list[GrammarWarning]:
        """Raises for a `write` that is in no sound sample. Warns of a role none of whose samples is sound."""
        source = self._alone.source
        try:
            trials = {role: self._trials(role) for role in _ROLES if not self._alone.is_own(role)}
        except _Unknown:
            return []
        sound = {
            piece.writer
            for each in trials.values()
            for trial in each
            if trial.is_json
            for piece in trial.sample
        }
        doubts = []
        for role, each in trials.items():
            for sample, is_sound in each:
                fault = f"`{_text_of(sample)}` is not JSON for {_ROLES[role].what}"
                writer = None if is_sound else _blamed(sample, _ROLES[role].places[0])
                if writer and writer not in sound:
                    pos = source.directive_above(writer, "(?:write|delete)")
                    raise source.mistake(f"this cannot give JSON where {writer} stands: {fault}", pos)
            if each and not any(trial.is_json for trial in each):
                doubts.append(source.warning(f"this never gives JSON: {fault}", source.use_of("", role)))
        return doubts

    def _trials(self, role: str) -> list[_Trial]:
        places = [*_ROLES[role].places, *self._places_with_partner(role)]
        return [
            _Trial(sample, any(is_json(place.replace("§", _text_of(sample), 1)) for place in places))
            for sample in self._new_forms(role)
        ]

    def _new_forms(self, role: str) -> list[_Sample]:
        if role == _IGNORED:
            return [sample for name in self._alone.ignored for sample in self._samples(name, ())]
        return [sample for each in self._alone.productions_of.get(role, ()) for sample in self._of(each, ())]

    def _places_with_partner(self, role: str) -> Iterator[str]:
        """An opener may write `{"data": {` if a closer writes `}}`."""
        for opener, inside, closer in _PARTNERS:
            if role == opener:
                yield from (f"§{inside}{_text_of(sample)}" for sample in self._new_forms(closer))
            if role == closer:
                yield from (f"{_text_of(sample)}{inside}§" for sample in self._new_forms(opener))

    def _samples(self, name: str, above: tuple[str, ...]) -> list[_Sample]:
        note = self._notes.get(name) or Directives()
        if name in _ROLES and not self._alone.is_own(name):
            return [(_Piece(_ROLES[name].sample),)]
        if note.write is not None:
            return [(_Piece(note.write, name if name in self._alone.source.definitions else ""),)]
        if note.keep:
            return self._samples(note.keep, (*above, name)) if above.count(name) < 2 else []
        if note.action:
            return [(_Piece('"a"'),), (_Piece("1"),)]
        if is_strict(pattern := self._alone.patterns.get(name)) and pattern:
            return [(_Piece(pattern.value),)]
        if name not in self._alone.productions_of:
            return [(_Piece('"a"'),), (_Piece("1"),), ()]
        productions = self._alone.productions_of[name] if above.count(name) < 2 else []
        return _bounded(sample for each in productions for sample in self._of(each, (*above, name)))

    def _of(self, production: Production, above: tuple[str, ...]) -> list[_Sample]:
        self._visits += 1
        if self._visits > _MOST_VISITS or len(above) > _DEEPEST:
            raise _Unknown
        parts = [self._samples(part.name, above) for part in production.expansion]
        return _bounded(sum(choice, ()) for choice in product(*parts))


def _text_of(sample: _Sample) -> str:
    return "".join(piece.text for piece in sample)


def _bounded(samples: Iterator[_Sample]) -> list[_Sample]:
    taken = list(islice(samples, _MOST_SAMPLES + 1))
    if len(taken) > _MOST_SAMPLES:
        raise _Unknown
    return taken


def _blamed(sample: _Sample, place: str) -> str | None:
    """The last writer at or before the point where the sample stops being JSON, or else the first."""
    before, after = place.split("§", 1)
    document, pos = before + _text_of(sample) + after, 0
    try:
        json.loads(re.sub("NaN|Inf", "???", document))  # Python's reader would let these pass
    except (ValueError, RecursionError) as error:
        pos = getattr(error, "pos", 0)
    starts = accumulate((len(piece.text) for piece in sample), initial=len(before))
    writers = [(start, piece.writer) for start, piece in zip(starts, sample, strict=False) if piece.writer]
    return next(
        (writer for start, writer in reversed(writers) if start <= pos), writers[0][1] if writers else None
    )
