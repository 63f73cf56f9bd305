"""Fits users' modules into the grammar, and reports their mistakes by file and line."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from lark.utils import get_regexp_width

from almostjson.automaton.guards import GUARDS
from almostjson.definition.modules import Module, displaced
from almostjson.definition.surface import ACTIONS, EXTENDABLE
from almostjson.dialect import Extension
from almostjson.errors import GrammarError
from almostjson.text.positions import line_and_column

if TYPE_CHECKING:
    from almostjson.compiler.composing import Composed

# The parser acts on these names. Neither set may grow, since a user's module may have any other name.
_RESERVED_FEATURES = frozenset(
    {"json", "cut-off", "inner-quotes", "brackets", "missing-quotes", "mismatched-quotes", "missing-colons"}
)
_RESERVED_RULES = frozenset(
    {
        *("cut-off", "missing-quote-or-cut", "missing-quote", "missing-bracket", "concatenation", "ellipsis"),
        *("inner-quote", "inner-apostrophe", "final-backslash", "raw-newline", "stray-backslash"),
    }
)

# Comments and literals come first, so that a name inside one is not taken for a name.
_WORD = re.compile(r'//[^\n]*|#[^\n]*|"(?:\\.|[^"\\\n])*"i?|/(?:\\.|[^/\\\n])+/[imslux]*|common\.\w+|(%?\w+)')
_IMPORT = re.compile(
    r"%import[ \t]+common(?:\.(\w+)(?:[ \t]*->[ \t]*(\w+))?|[ \t]*\(([\w, \t]+)\))[ \t]*(?://.*)?$", re.M
)
_EXTEND = re.compile(r"%extend\s+[?!]{0,2}(\w+)")


def prepare(added: tuple[Extension, ...], built_in: list[Module]) -> list[Module]:
    """The users' modules, fit to be composed. In `built_in`, a feature whose name they take is renamed."""
    modules: list[Module] = []
    _check_feature_names(added)
    built_in[:] = [_giving_way(module, {extension.name for extension in added}) for module in built_in]
    for extension in added:
        module = extension.module()
        if module.is_call_family:
            continue
        _check_statements(module, modules)
        taken = {name for other in built_in + modules for name in other.notes}
        module = Module(module.name, module.file, _renamed(module, taken, len(modules)))
        _check_directives(module, extension)
        modules.append(module)
    return modules


def _check_feature_names(added: tuple[Extension, ...]) -> None:
    taken = set(_RESERVED_FEATURES)
    for name, file, *_ in added:
        if name in taken:
            raise GrammarError(f"there is already a feature named {name}; rename the file", file, 1)
        taken.add(name)


def _giving_way(module: Module, names: set[str]) -> Module:
    if names.isdisjoint((module.name, *module.supports)):
        return module
    renamed = Module(
        displaced(module.name) if module.name in names else module.name, module.file, module.text
    )
    renamed.supports = [displaced(name) if name in names else name for name in module.supports]
    return renamed


def _line_of(module: Module, pos: int) -> int:
    return line_and_column(module.text, pos)[0]


def _check_statements(module: Module, earlier: list[Module]) -> None:
    own = {name for other in (module, *earlier) for name in other.notes}
    for word in _WORD.finditer(module.text):
        statement, line = word.group(1), _line_of(module, word.start())
        if statement == "%import" and not _IMPORT.match(module.text, word.start()):
            raise GrammarError(
                "only Lark's common terminals can be imported, as in %import common.INT", module.file, line
            )
        if statement in ("%override", "%declare"):
            raise GrammarError(
                f"a module cannot use {statement}; add a reading with %extend", module.file, line
            )
        target = _EXTEND.match(module.text, word.start())
        if target and target.group(1) not in EXTENDABLE and target.group(1) not in own:
            message = f"{target.group(1)} cannot be extended; these can: {', '.join(EXTENDABLE)}"
            raise GrammarError(message, module.file, line)


def _renamed(module: Module, taken: set[str], number: int) -> str:
    """A module's own names stay its own, even if a later release gives one to a built-in rule."""
    for name in taken.intersection(EXTENDABLE, module.notes):
        message = f"{name} is already defined; write `%extend {name}: ...`"
        raise GrammarError(message, module.file, module.notes[name].line)
    names = {name: f"{name}_{number}" for name in taken.intersection(module.notes)}
    return _WORD.sub(lambda word: names.get(word.group(1), word.group()), module.text)


def _check_directives(module: Module, extension: Extension) -> None:
    for rule_id in _RESERVED_RULES.intersection(module.rules):
        line = _line_of(module, module.text.find(f"rewrite {rule_id}"))
        raise GrammarError(f"the rule id {rule_id} is taken", module.file, line)
    actions = (*dict(extension.actions), *ACTIONS)
    for note in module.notes.values():
        if note.rewrites and not note.rule:
            message = "this rewrite needs a `//@ rewrite RULE-ID RISK MESSAGE` line above it"
        elif note.action and not note.keep and note.action not in actions:
            message = (
                f"there is no action {note.action}; pass it to extend(), or use one of {', '.join(actions)}"
            )
        elif (
            note.escape
            or note.borrowed_rule
            or note.verbatim
            or note.place
            or (note.guard and note.guard not in GUARDS)
        ):
            message = "escape, use, when and verbatim are for the built-in modules"
        else:
            continue
        raise GrammarError(message, module.file, note.line)


def placed(error: Exception, modules: list[Module]) -> GrammarError:
    """Lark's complaint about the composed text, moved to the module and line that caused it."""
    message = " ".join(str(error).split("\n\n")[0].split())
    if at := re.search(r" at line (\d+) column \d+( in <modules>)?", message):
        line = int(at.group(1))
        for module in modules:
            length = module.text.count("\n") + 1
            if line <= length or module is modules[-1]:
                return GrammarError(
                    message.replace(at.group(), "").rstrip(":,"), module.file, min(line, length)
                )
            line -= length
    quoted = re.findall(r"'([^']+)'|\((\w+)\)|<(\w+) :|regexp[^:]*: (.+)", message)
    for culprit in ("".join(groups) for groups in quoted):
        for module in reversed(modules):
            for word in _WORD.finditer(module.text):
                if word.group() in (culprit, f"/{culprit}/", f"common.{culprit}"):
                    return GrammarError(message, module.file, _line_of(module, word.start()))
    return GrammarError(message, modules[-1].file, 1)


def check(grammar: Composed) -> None:
    """What can be seen only once the grammar is compiled."""
    used = {symbol.name for production in grammar.productions for symbol in production.expansion}
    used.update(terminal.name for terminal in grammar.ignored)
    for terminal in grammar.terminals.values():
        is_part = re.match(r"_[A-Z]", terminal.name) and terminal.name not in used
        if terminal.built_in or is_part:
            continue
        module, spelling = terminal.module, grammar.spelling_of(terminal.name)
        line = terminal.note.line or _line_of(module, max(0, module.text.find(spelling)))
        try:
            if terminal.pattern.match("") or get_regexp_width(terminal.regex)[0] == 0:
                raise GrammarError(f"{spelling} can match empty text", module.file, line)
        except (re.error, ValueError) as error:
            raise GrammarError(f"bad regular expression: {error}", module.file, line) from None
        if terminal in grammar.ignored and not terminal.note.rewrites:
            raise GrammarError(
                "ignored text needs a terminal of its own, with `//@ delete` above it", module.file, line
            )
    _check_everything_is_rewritten(grammar)


def _check_everything_is_rewritten(grammar: Composed) -> None:
    """Text that JSON does not have must pass through a rewrite on its way into the grammar."""
    foreign = {
        name: terminal.module
        for name, terminal in grammar.terminals.items()
        if not terminal.built_in and not terminal.note.rewrites
    }
    grown = True
    while grown:
        grown = False
        for production in grammar.productions:
            name = production.origin.name
            source = next((symbol.name for symbol in production.expansion if symbol.name in foreign), None)
            if source is None or name in foreign or (name in grammar.notes and grammar.notes[name].rewrites):
                continue
            module = foreign[source]
            if grammar.owner_of(production) not in grammar.user_modules:
                extend = re.search(rf"%extend\s+{name}\b", module.text)
                message = (
                    f"nothing rewrites this new {name}; give it a rule under `//@ write` or `//@ action`"
                )
                raise GrammarError(message, module.file, _line_of(module, extend.start() if extend else 0))
            foreign[name], grown = module, True
