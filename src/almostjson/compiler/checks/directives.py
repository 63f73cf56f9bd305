"""Directives that lack something, or do not suit the definition below them."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from difflib import get_close_matches

from almostjson.compiler.checks.alone import Alone
from almostjson.compiler.checks.source import ModuleText
from almostjson.errors import GrammarWarning
from almostjson.grammar.guards import GUARDS
from almostjson.grammar.modules import DIRECTIVE_WORDS, TAGS, Directives, Module, built_in_modules
from almostjson.grammar.names import Symbol
from almostjson.grammar.surface import ACTIONS

# The parser acts on these ids. The set may not grow, since a user's rule may have any other.
_RESERVED_RULES = frozenset(
    {
        *("cut-off", "missing-quote-or-cut", "missing-quote", "missing-bracket", "concatenation", "ellipsis"),
        *("inner-quote", "inner-apostrophe", "final-backslash", "raw-newline", "stray-backslash"),
    }
)
_DIRECTIVE_IN_COMMENT = re.compile(r"(?:/{2,}|#)[ \t]*@[ \t]*(\w+)")
_BARE_DIRECTIVE = re.compile(
    r"//[ \t]*(?:(rewrite) \S+ (?:safe|inferred|lossy) .*|(write|action|keep) \S+|(delete))\s*"
)
_REWRITING = r"[ \t]*//@[ \t]*(?:write|delete|keep|action)\b"
_TWO_REWRITES = re.compile(rf"(?m)^{_REWRITING}.*\n(?=(?:[ \t]*(?://.*)?\n)*?{_REWRITING})")
_GROUP = re.compile(r"(?<!\\)\((?!\?)|\(\?P<")
_BEGINS_WITH_A_WORD = re.compile(r"\w\w")


def near_misses(source: ModuleText) -> Iterator[GrammarWarning]:
    """Comments that look as if they were meant as directives."""
    for word in source.words:
        found = _DIRECTIVE_IN_COMMENT.match(word.text) or _BARE_DIRECTIVE.fullmatch(word.text)
        directive = found and found.group(found.lastindex or 0)
        if word.kind != "comment" or directive not in DIRECTIVE_WORDS:
            continue
        if not word.text.startswith("//@"):
            yield source.warning(
                f"this is only a comment; the directive is written `//@ {directive}`", word.pos
            )
        elif source.text[: word.pos].rpartition("\n")[2].strip():
            yield source.warning("this is only a comment; a directive stands on a line of its own", word.pos)


def overridden(source: ModuleText) -> Iterator[GrammarWarning]:
    for found in _TWO_REWRITES.finditer(source.text):
        yield source.warning(
            "the directive below takes this one's place; is a definition missing?", found.start()
        )


def check_directives(module: Module, alone: Alone, passed_actions: Collection[str]) -> None:
    source = alone.source
    for rule_id in sorted(_RESERVED_RULES.intersection(module.rules)):
        raise source.mistake(f"the rule id {rule_id} is taken", _place_of_rule(rule_id, source))
    for word, form in (("quotes", "OPENER CLOSER"), ("comment", "OPENER")):
        for fact in module.facts[word]:
            if not fact.words:
                raise source.mistake(f"write `//@ {word} {form}`", source.pos_of(fact.line))
    for feature in module.outranks:
        if feature not in built_in_modules():
            pos = re.search(rf"//@\s*outranks.*?({re.escape(feature)})", source.text)
            raise source.mistake(f"there is no built-in feature {feature}", pos.start(1) if pos else 0)
    for name, note in module.notes.items():
        for directive, message in _mistakes_in(
            name, note, alone, passed_actions, bool(module.facts["quotes"])
        ):
            raise source.mistake(message, source.directive_above(name, directive))


def _mistakes_in(
    name: str, note: Directives, alone: Alone, passed: Collection[str], has_quotes: bool
) -> Iterator[tuple[str, str]]:
    """Each with the directive that it is about."""
    if note.rewrites and not note.rule:
        yield "(?:write|delete|action|keep)", "this needs a `//@ rewrite RULE-ID RISK MESSAGE` line above it"
    internal = (note.escape, note.borrowed_rule, note.verbatim, note.tags, note.place)
    if any(internal) or note.guard not in (None, *GUARDS):
        yield f"(?:escape|use|when|place|frame|{'|'.join(TAGS)})", "this is for the built-in modules"
    if note.frame and name.isupper():
        yield "frame", "only a rule can be a frame, not a terminal"
    if note.keep:
        yield from (("keep", message) for message in _mistakes_in_keep(name, note.keep, alone))
    elif note.action and note.action not in passed:
        if note.action not in ACTIONS:
            meant = get_close_matches(note.action, [*passed, *ACTIONS], 1, 0.75)
            choices = f"use one of {', '.join([*passed, *ACTIONS])}, or supply it from Python"
            advice = f"did you mean {meant[0]}?" if meant else choices
            yield "action", f"there is no action {note.action}; {advice}"
        elif note.action == "join" and not _has_strings_at_its_ends(name, alone):
            yield "action", f"each alternative must begin and end with `{Symbol.STRING}` or `{name}`"
        elif note.action.endswith("string") and not has_quotes and (word := _word_for_a_quote(name, alone)):
            cause = f"the action {note.action} takes off one character at each end, and {word} is no quote"
            yield "action", f"{cause}; use `//@ keep CHILD`, or mark the text with a group"


def _mistakes_in_keep(name: str, child: str, alone: Alone) -> Iterator[str]:
    if name.isupper():
        yield "a terminal has no child to keep; write it as a rule, in lower case"
    if child.startswith("_"):
        yield f"{child} leaves no node in the tree to keep; drop the underscore"
    for production in alone.productions_of.get(name, ()):
        children = [part.name for part in production.expansion]
        if children.count(child) != 1:
            named = [each for each in children if alone.spelling_of(each) == each and each[0] != "_"]
            choice = f"; it has {', '.join(named)}" if named else ""
            yield f"each alternative of {name} must have {child} exactly once{choice}"


def _has_strings_at_its_ends(name: str, alone: Alone) -> bool:
    forms = [[part.name for part in each.expansion] for each in alone.productions_of.get(name, ())]
    return bool(forms) and all(
        len(form) > 1 and {form[0], form[-1]} <= {Symbol.STRING, name} for form in forms
    )


def _word_for_a_quote(name: str, alone: Alone) -> str | None:
    firsts = [each.expansion[0].name for each in alone.productions_of.get(name, ()) if each.expansion]
    for terminal in firsts or [name]:
        pattern = alone.patterns.get(terminal)
        is_word = pattern and alone.is_own(terminal) and _BEGINS_WITH_A_WORD.match(pattern.value)
        if pattern and is_word and not _GROUP.search(pattern.to_regexp()):
            return pattern.raw or terminal
    return None


def unused_rules(module: Module, source: ModuleText) -> Iterator[GrammarWarning]:
    used = {note.rule.id for note in module.notes.values() if note.rule and note.rewrites}
    for rule_id in module.rules:
        if rule_id not in used:
            message = f"nothing is recorded as {rule_id}: no write, delete, keep or action follows it"
            yield source.warning(message, _place_of_rule(rule_id, source))


def idle_costs(module: Module, alone: Alone) -> Iterator[GrammarWarning]:
    for name, note in module.notes.items():
        if note.cost and name.isupper() and name not in alone.ignored:
            message = f"only a rule or an ignored terminal has a cost; move it to the rule that uses {name}"
            yield alone.source.warning(message, alone.source.directive_above(name, "cost"))


def _place_of_rule(rule_id: str, source: ModuleText) -> int:
    found = re.search(rf"//@\s*rewrite\s+({rule_id})\s", source.text)
    return found.start(1) if found else 0
