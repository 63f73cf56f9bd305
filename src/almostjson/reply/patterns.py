"""Regular expressions that follow a dialect's grammar and markers."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache

from almostjson.caching import cached_property
from almostjson.dialect import Dialect, extensions_of
from almostjson.grammar.markers import Kind, Marker, Region, block_ends, markers_with
from almostjson.text.regexes import compiled

_TERMINAL = compiled(r"\(\?#([A-Z_]+)\)")
_CLASS = compiled(r"\(\?#([a-z-]+)\)")
_IS_A_CHOICE = compiled(r"(?:^|(?<=[^\\]\|))\(\?#[a-z-]+\)(?![^|])")
_FIRST_CHARACTER = compiled(r"(?P<group>\(\?:)?(?P<first>\\\W|[^\\(\[.^$])(?![*+?{])(?P<rest>.*)(?(group)\))")
_PIECE = compiled(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|[(|)]")


class Patterns(dict[str, "re.Pattern[str]"]):
    """Each expression, compiled when it is first asked for.

    It may use the classes of `grammar.syntax`, and those of markers: `(?#tag)` for any spelling of
    that kind, `(?#tag-opener)`, `(?#tag-closer)`, and `(?#block-end)`. The latter need no grammar.
    In capitals, `(?#STRING)` is a terminal of grammars/surroundings/.
    """

    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect

    @cached_property
    def markers(self) -> list[Marker]:
        return markers_with([added.module() for added in extensions_of(self._dialect)])

    def __missing__(self, regex: str) -> re.Pattern[str]:
        expanded = _CLASS.sub(self._class, _TERMINAL.sub(_terminal, regex))
        if _CLASS.search(expanded):
            from almostjson.compiler.loader import syntax_of

            expanded = syntax_of(self._dialect).expand(expanded)
        pattern = self[regex] = compiled(expanded)
        return pattern

    def _class(self, name: re.Match[str]) -> str:
        """A search skips to the first characters of its choices only if no group stands around them."""
        if name[1] not in self._classes:
            return name[0]
        is_a_choice = _IS_A_CHOICE.match(name.string, name.start())
        return self._classes[name[1]] if is_a_choice else f"(?:{self._classes[name[1]]})"

    @cached_property
    def _classes(self) -> dict[str, str]:
        spellings = {"block-end": block_ends(self.markers)}
        for kind, opener, closers in self.markers:
            spellings.setdefault(kind, []).extend((opener, *closers))
            spellings.setdefault(f"{kind}-opener", []).append(opener)
            spellings.setdefault(f"{kind}-closer", []).extend(closers or (opener,))
        return {name: _by_first_character(choices) for name, choices in spellings.items()}

    @cached_property
    def regions(self) -> dict[str, list[Region]]:
        """By kind: those of the rules, and those that a pair of markers makes."""
        from almostjson.compiler.loader import structure

        pairs = (each for each in self.markers if each.kind in (Kind.THOUGHT, Kind.QUOTATION, Kind.FOREIGN))
        paired = (Region(kind, opener, any_of(closers)) for kind, opener, closers in pairs)
        by_kind: dict[str, list[Region]] = {}
        for region in (*structure().regions, *paired):
            by_kind.setdefault(region.kind, []).append(region)
        return by_kind


def _terminal(name: re.Match[str]) -> str:
    from almostjson.compiler.loader import structure

    return f"(?:{structure().terminals[name[1]]})"


def _by_first_character(choices: list[str]) -> str:
    """One choice for each first character, since `re` tries them all in turn."""
    rests: dict[str, list[str]] = {}
    for choice in dict.fromkeys(choices):
        split = _FIRST_CHARACTER.fullmatch(choice)
        if not split or _has_choices(split["rest"]):
            return "|".join(choices)
        rests.setdefault(split["first"], []).append(split["rest"])
    return "|".join(first + (any_of(rest) if rest[1:] else rest[0]) for first, rest in rests.items())


def _has_choices(regex: str) -> bool:
    depth = 0
    for piece in _PIECE.findall(regex):
        depth += (piece == "(") - (piece == ")")
        if piece == "|" and not depth:
            return True
    return False


def any_of(choices: Iterable[str]) -> str:
    return f"(?:{'|'.join(choices) or '(?!)'})"


@lru_cache(maxsize=32)
def patterns_of(dialect: Dialect) -> Patterns:
    return Patterns(dialect)
