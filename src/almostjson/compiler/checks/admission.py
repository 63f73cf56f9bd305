"""Runs the checks when a module is added, each on what those before it have found sound."""

from __future__ import annotations

import warnings
from itertools import takewhile

from almostjson.compiler.checks import directives, names, output, terminals
from almostjson.compiler.checks.alone import Alone
from almostjson.compiler.checks.notation import check_notation
from almostjson.compiler.checks.source import ModuleText
from almostjson.compiler.checks.writes import Writes
from almostjson.compiler.loader import grammar_of, users_family
from almostjson.dialect import Dialect, Extension, extensions_of
from almostjson.errors import GrammarError, GrammarWarning
from almostjson.grammar.examples import examples_of
from almostjson.grammar.modules import Directives, Module, built_in_modules

_CALLER_OF_EXTEND = 5


def admit(added: Extension, dialect: Dialect) -> None:
    """Raises GrammarError, or warns of what is probably a slip. `dialect` has the module already."""
    source = ModuleText(added.file, added.text)
    check_notation(source)
    terminals.check_literals(source)
    near_misses = list(directives.near_misses(source))
    _warn(near_misses)
    examples_of(added.module())
    if added.module().is_call_family:
        users_family(added)
    else:
        others = [each.module() for each in takewhile(added.__ne__, extensions_of(dialect))]
        earlier = _notes_of([other for other in others if not other.is_call_family])
        _warn(_check(added, source, earlier, near_misses))
    try:
        grammar = grammar_of(dialect)
    except RecursionError:
        raise source.mistake("this module's rules are nested too deeply", 0) from None
    _warn(list(terminals.misspelt_classes(source, grammar.syntax.classes)))


def _check(
    added: Extension, source: ModuleText, earlier: dict[str, Directives], near_misses: list[GrammarWarning]
) -> list[GrammarWarning]:
    module, built_in = added.module(), _notes_of(list(built_in_modules().values()))
    notes = built_in | earlier | module.notes
    names.check_names(source, built_in, earlier)
    alone = Alone(source)
    terminals.check_terminals(alone)
    output.check_not_empty(alone)
    try:
        directives.check_directives(module, alone, dict(added.actions))
        output.check_rewritten(alone, notes)
        doubts = Writes(alone, notes).check()
    except GrammarError as error:
        raise _blaming(near_misses, error) from None
    return [
        *doubts,
        *names.unreached(source),
        *directives.overridden(source),
        *directives.idle_costs(module, alone),
        *directives.unused_rules(module, source),
    ]


def _blaming(near_misses: list[GrammarWarning], error: GrammarError) -> GrammarError:
    """A directive that was taken for a comment is the likeliest cause of a fault in rewriting."""
    cause = min(near_misses, key=lambda miss: abs(miss.line - error.line), default=None)
    if cause is None:
        return error
    message = f"{cause.msg} (as it is, line {error.line} fails: {error.msg})"
    return GrammarError(message, cause.file, cause.line, cause.column)


def _warn(doubts: list[GrammarWarning]) -> None:
    for doubt in sorted(doubts, key=lambda doubt: doubt.line):
        warnings.warn(doubt, stacklevel=_CALLER_OF_EXTEND)


def _notes_of(modules: list[Module]) -> dict[str, Directives]:
    return {name: note for module in modules for name, note in module.notes.items()}
