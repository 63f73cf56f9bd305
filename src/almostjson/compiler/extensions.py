"""Fits users' modules into the grammar, so that none of their names meets a built-in one."""

from __future__ import annotations

import re

from almostjson.compiler.checks.alone import in_plain_words
from almostjson.compiler.checks.notation import check_notation
from almostjson.compiler.checks.source import WORD, ModuleText, Statement
from almostjson.compiler.cuts import with_cuts
from almostjson.dialect import Extension
from almostjson.errors import GrammarError
from almostjson.grammar.modules import Module, displaced

# The parser acts on these names. The set may not grow, since a user's module may have any other.
_RESERVED_FEATURES = frozenset(
    {"json", "cut-off", "inner-quotes", "brackets", "missing-quotes", "mismatched-quotes", "missing-colons"}
)
_HANDICAP = 2  # more than the 1 that a user's rule pays for being made of JSON's own tokens
_KEPT_CHILD = re.compile(r"(?m)^([ \t]*//@[ \t]*keep[ \t]+)(\w+)")


def prepare(added: tuple[Extension, ...], built_in: list[Module]) -> list[Module]:
    """The users' modules, fit to be composed. The modules in `built_in` give way to them."""
    _check_feature_names(added)
    outranked = {name for extension in added for name in extension.module().outranks}
    built_in[:] = [
        _giving_way(module, {extension.name for extension in added}, outranked) for module in built_in
    ]
    modules: list[Module] = []
    for extension in added:
        if not extension.module().is_call_family:
            taken = {name for other in built_in + modules for name in other.notes}
            text = _renamed(ModuleText(extension.file, extension.text), taken, len(modules))
            text = with_cuts(Module(extension.name, extension.file, text), len(modules))
            modules.append(Module(extension.name, extension.file, text))
    return modules


def _check_feature_names(added: tuple[Extension, ...]) -> None:
    taken = set(_RESERVED_FEATURES)
    for name, file, *_ in added:
        if name in taken:
            raise GrammarError(f"there is already a feature named {name}; rename the file", file, 1)
        taken.add(name)


def _giving_way(module: Module, names: set[str], outranked: set[str]) -> Module:
    if names.isdisjoint((module.name, *module.supports)) and module.name not in outranked:
        return module
    copy = Module(displaced(module.name) if module.name in names else module.name, module.file, module.text)
    copy.supports = [displaced(name) if name in names else name for name in module.supports]
    for note in copy.notes.values() if module.name in outranked else ():
        note.cost += _HANDICAP * note.rewrites
    return copy


def _renamed(source: ModuleText, taken: set[str], number: int) -> str:
    """A module's own names stay its own, even if a later release gives one to a built-in rule."""
    names = {name: f"{name}_{number}" for name in taken.intersection(source.definitions)}
    text, imports = source.text, []
    for statement in reversed(source.statements):
        if statement.keyword == "%import" and any(word.text in names for word in statement.defined):
            text = text[: statement.pos] + text[statement.words[-1].end :]
            imports += _imports(statement, names)
    text = WORD.sub(lambda word: names.get(word.group(), word.group()), text)
    text = _KEPT_CHILD.sub(lambda keep: keep[1] + names.get(keep[2], keep[2]), text)
    return "\n".join([text, *imports])


def _imports(statement: Statement, names: dict[str, str]) -> list[str]:
    first = statement.words[0]
    return [
        f"%import {first.text if first.kind == 'imported' else f'common.{name}'} -> {names.get(name, name)}"
        for _, name, _ in statement.defined
    ]


def placed(error: Exception, modules: list[Module]) -> GrammarError:
    """Lark's complaint about the composed text, moved to the module and line that caused it.

    A user's module has been checked alone, so this is mostly about an edit to a built-in one.
    """
    sources = [ModuleText(module.file, module.text) for module in reversed(modules)]
    for source in sources:
        check_notation(source)
    quoted = re.findall(r"'([^']+)'|\((\w+)\)|<(\w+) :|regexp[^:]*: (.+)", str(error))
    for culprit in ("".join(groups) for groups in quoted):
        for source in sources:
            for word in source.words:
                if word.text in (culprit, f"/{culprit}/", f"common.{culprit}"):
                    return source.mistake(in_plain_words(error), word.pos)
    return GrammarError(in_plain_words(error), modules[-1].file, 1)
