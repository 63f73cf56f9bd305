"""Rules that would let text through unchanged, or match no text at all."""

from __future__ import annotations

from collections.abc import Mapping

from lark.lexer import PatternStr

from almostjson.compiler.checks.alone import Alone
from almostjson.grammar.modules import Directives
from almostjson.grammar.surface import EXTENDABLE

_HOW = "`//@ write`, `//@ keep` or `//@ action`"


def check_rewritten(alone: Alone, notes: Mapping[str, Directives]) -> None:
    """Text that JSON does not have must pass through a rewrite on its way into the grammar."""
    source = alone.source

    def rewrites(name: str) -> bool:
        return name in notes and notes[name].rewrites

    for name in alone.ignored:
        if alone.is_own(name) and not rewrites(name):
            message = "ignored text needs a terminal of its own, with `//@ delete` above it"
            raise source.mistake(message, alone.place_of(name))
    # Each symbol that lets such text through, and the innermost rule in which that text stands.
    foreign = {
        name: name
        for name, pattern in alone.patterns.items()
        if alone.is_own(name) and not rewrites(name) and not is_strict(pattern)
    }
    for _ in alone.productions_of:
        for production in alone.productions:
            name = str(production.origin.name)
            part = next((each.name for each in production.expansion if each.name in foreign), None)
            if part is None or name in foreign or rewrites(name):
                continue
            culprit = foreign[part]
            if alone.is_own(name):
                foreign[name] = name if culprit in alone.patterns and name in source.definitions else culprit
            if name not in EXTENDABLE or alone.is_own(name):
                continue
            is_named = culprit in source.definitions
            advice = f"put {_HOW} above {culprit}" if is_named else f"give it a rule of its own, under {_HOW}"
            pos = alone.place_of(culprit) if is_named else source.use_of(alone.spelling_of(culprit), name)
            raise source.mistake(f"nothing rewrites this new {name}; {advice}", pos)


def is_strict(pattern: object) -> bool:
    return isinstance(pattern, PatternStr) and pattern.value in (*"{}[],:", "true", "false", "null")


def check_not_empty(alone: Alone) -> None:
    # Each rule that can match nothing, and the place of the innermost named rule that lets it.
    empty: dict[str, int] = {}
    for _ in alone.productions_of:
        for production in alone.productions:
            name, parts = str(production.origin.name), [part.name for part in production.expansion]
            if all(part in empty for part in parts):
                inner = (empty[part] for part in parts if part in alone.source.definitions)
                pos = empty.setdefault(name, next(inner, alone.place_in(production)))
                if name in EXTENDABLE and not alone.is_own(name):
                    message = f"this lets a new {name} match empty text; make one of its parts required"
                    raise alone.source.mistake(message, pos)
