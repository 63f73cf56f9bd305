"""Regular expressions that follow a dialect's grammar and markers."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import NamedTuple

from almostjson.dialect import Dialect, extensions_of
from almostjson.grammar.markers import Kind, Marker, block_ends, markers_with

_CLASS = re.compile(r"\(\?#([a-z-]+)\)")


class Role(NamedTuple):
    """What a marker that was found in a text does there."""

    marker: Marker
    opens: bool


class Patterns(dict[str, "re.Pattern[str]"]):
    """Each expression, compiled when it is first asked for.

    It may use the classes of `automaton.syntax`, and those of markers: `(?#tag)` for any spelling of
    that kind, `(?#tag-opener)`, `(?#tag-closer)`, and `(?#block-end)`. The latter need no grammar.
    """

    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect

    @cached_property
    def markers(self) -> list[Marker]:
        return markers_with([added.module() for added in extensions_of(self._dialect)])

    def __missing__(self, regex: str) -> re.Pattern[str]:
        expanded = _CLASS.sub(lambda name: self._classes.get(name.group(1), name.group()), regex)
        if _CLASS.search(expanded):
            from almostjson.compiler.loader import syntax_of

            expanded = syntax_of(self._dialect).expand(expanded)
        pattern = self[regex] = re.compile(expanded)
        return pattern

    @cached_property
    def _classes(self) -> dict[str, str]:
        spellings = {"block-end": block_ends(self.markers)}
        for kind, opener, closers in self.markers:
            spellings.setdefault(kind, []).extend((opener, *closers))
            spellings.setdefault(f"{kind}-opener", []).append(opener)
            spellings.setdefault(f"{kind}-closer", []).extend(closers or (opener,))
        return {name: any_of(choices) for name, choices in spellings.items()}

    @cached_property
    def _roles(self) -> dict[str, Role]:
        """The markers that divide a text, by their spellings."""
        roles: dict[str, Role] = {}
        for marker in self.markers:
            if marker.kind in (Kind.REASONING, Kind.FENCE, Kind.FOREIGN):
                roles.setdefault(marker.opener, Role(marker, True))
                for closer in () if marker.kind == Kind.FOREIGN else marker.closers:
                    roles.setdefault(closer, Role(marker, False))
        return roles

    @cached_property
    def divider(self) -> re.Pattern[str]:
        """Finds a marker of reasoning, a fence or a foreign construct. `role_of` tells which."""
        return re.compile("|".join(f"{spelling}()" for spelling in self._roles))

    def role_of(self, divider: re.Match[str]) -> Role:
        return list(self._roles.values())[(divider.lastindex or 0) - 1]


def any_of(choices: Iterable[str]) -> str:
    return f"(?:{'|'.join(choices) or '(?!)'})"


@lru_cache(maxsize=32)
def patterns_of(dialect: Dialect) -> Patterns:
    return Patterns(dialect)
