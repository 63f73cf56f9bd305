"""Names that are missing, defined twice, or never reached."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from difflib import get_close_matches

from almostjson.compiler.checks.source import ModuleText, Word
from almostjson.errors import GrammarError, GrammarWarning
from almostjson.grammar.surface import EXTENDABLE, LATER_NAMES


def check_names(source: ModuleText, built_in: Collection[str], earlier: Collection[str]) -> None:
    """`earlier` are the names of the user's modules that were added before this one."""
    defined: dict[str, Word] = {}
    for statement in source.statements:
        head = statement.head
        if statement.keyword and head and head.text not in (*EXTENDABLE, *earlier, *defined):
            raise source.mistake(_why_not_extendable(head.text, source), head.pos)
        for word in statement.defined:
            if word.text in EXTENDABLE.keys() - LATER_NAMES or word.text in defined:
                place = f" on line {source.line_of(defined[word.text].pos)}" if word.text in defined else ""
                message = f"{word.text} is already defined{place}; write `%extend {word.text}: ...`"
                raise source.mistake(message, word.pos)
            defined[word.text] = word
    for statement in source.statements:
        for word in statement.used:
            if word.text not in defined and word.text not in built_in and word.text not in earlier:
                raise _undefined(word, source)


def _why_not_extendable(name: str, source: ModuleText) -> str:
    if name in source.definitions:
        return f"{name} cannot be extended above its definition"
    if meant := get_close_matches(name, EXTENDABLE, 1, 0.75):
        return f"{name} cannot be extended; did you mean {meant[0]}?"
    return f"{name} cannot be extended; these can: {', '.join(EXTENDABLE)}"


def _undefined(use: Word, source: ModuleText) -> GrammarError:
    """The slip may be in the use or in the definition. It is taken to be in the rarer spelling."""
    by_lower_case = {name.lower(): name for name in (*EXTENDABLE, *source.definitions)}
    unused = {word.text.lower(): word.text for word in _unreached(source)}
    for candidates in (unused, by_lower_case):
        for close in get_close_matches(use.text.lower(), candidates, 1):
            meant = source.definitions.get(candidates[close])
            if meant and candidates is unused and _mentions(meant, source) < _mentions(use, source):
                message = f"this defines {meant.text}, but line {source.line_of(use.pos)} uses {use.text}"
                return source.mistake(message, meant.pos)
            place = f" (line {source.line_of(meant.pos)})" if meant else ""
            return source.mistake(
                f"{use.text} is not defined; did you mean {candidates[close]}{place}?", use.pos
            )
    return source.mistake(f'{use.text} is not defined; define it, or write "{use.text}" to match it', use.pos)


def _mentions(name: Word, source: ModuleText) -> int:
    """Comments and rule ids count too."""
    return len(re.findall(rf"(?i)(?<![^\W_]){name.text.replace('_', '[-_ ]')}(?![^\W_])", source.text))


def unreached(source: ModuleText) -> Iterator[GrammarWarning]:
    for word in _unreached(source):
        use = f"%extend value: {word.text}" if word.text.islower() else f"%ignore {word.text}"
        yield source.warning(
            f"nothing reaches {word.text}; use it in a rule, or add a line like `{use}`", word.pos
        )


def _unreached(source: ModuleText) -> list[Word]:
    uses: dict[str | None, list[str]] = {}
    for statement in source.statements:
        is_own = statement.head and statement.head.text in source.definitions
        owner = statement.head.text if statement.head and is_own else None
        uses.setdefault(owner, []).extend(word.text for word in statement.used)
    pending = uses.pop(None, [])
    reached = set()
    while pending:
        reached.add(name := pending.pop())
        pending += uses.pop(name, [])
    return [word for name, word in source.definitions.items() if name not in reached]
