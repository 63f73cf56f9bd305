"""Has Lark work out every move of a family's frame, so that reading a call needs only the table."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from lark import Lark, Transformer, Tree
from lark.exceptions import LarkError, UnexpectedToken
from lark.lexer import Lexer, PatternStr, TerminalDef
from lark.lexer import Token as LarkToken
from lark.parsers.lalr_interactive_parser import InteractiveParser

from almostjson.compiler.lark_grammar import load
from almostjson.dialect import Extension
from almostjson.errors import GrammarError
from almostjson.grammar.modules import Module, modules_in
from almostjson.grammar.names import listed
from almostjson.rules import Rule

_END = "$END"
_START = "start"
_CALL = "call"  # this rule is one call, and so is any whose name ends in `_call`
_DEEPEST = 60


class Slot:
    """The terminals that say what a call is. Any other is part of its frame."""

    NAME = "NAME"
    KEY = "KEY"
    VALUE = "VALUE"
    ARGUMENTS = "ARGUMENTS"
    CALLS = "CALLS"
    TEXT = "TEXT"
    LINES = "LINES"
    STRING = "STRING"


SLOTS = listed(Slot)


class Keys(NamedTuple):
    """From the lines `//@ call KIND KEY...`. grammars/calls/json.lark says what each kind is."""

    name: Sequence[str]
    title: Sequence[str]
    arguments: Sequence[str]
    id: Sequence[str]
    aside: Sequence[str]
    list: Sequence[str]
    within: Sequence[str]
    definition: Sequence[str]
    description: Sequence[str]
    namespace: Sequence[str]


class Token(NamedTuple):
    name: str
    regex: str  # empty for raw text
    literal: str  # its text, if it was written in quotes
    in_call: bool
    doubt: Rule | None  # that of the `rewrite` line above it
    priority: int


class Move(NamedTuple):
    token: Token
    row: int
    ends_call: bool  # the token is the first after a call


class Row(NamedTuple):
    moves: list[Move]
    may_end: bool


class Table(NamedTuple):
    module: Module
    rows: list[Row]  # the first is the start
    around: dict[str, tuple[set[str], set[str]]]  # by slot: what opens its rule, and what stands after it


class _NoLexer(Lexer):
    """Tokens are fed in by name."""

    def __init__(self, _: Any) -> None:
        pass

    def lex(self, *_: Any) -> Iterator[LarkToken]:
        return iter(())


class _CallCounter(Transformer[LarkToken, None]):
    calls = 0

    def __default__(self, rule: str, *_: Any) -> Any:
        self.calls += _is_call(rule)
        return Tree(rule, [])


def _is_call(rule: str) -> bool:
    return rule == _CALL or rule.endswith(f"_{_CALL}")


@cache
def shared_terminals() -> dict[str, str]:
    (module,) = modules_in("calls/shared")
    return {
        each.name: each.pattern().to_regexp() for each in load(module.text, _START, lazily=False).terminals
    }


@cache
def built_in_tables() -> list[Table]:
    return [_table_of(module) for module in modules_in("calls")]


@lru_cache(maxsize=32)
def check(extension: Extension) -> Table:
    """The table of a user's family. Raises GrammarError for a mistake in it."""
    return _table_of(extension.module())


def keys_of(tables: list[Table]) -> Keys:
    lines = [fact.words for table in tables for fact in table.module.facts["call"] if fact.words]
    return Keys(*([key for first, *keys in lines if first == kind for key in keys] for kind in Keys._fields))


def _table_of(module: Module) -> Table:
    _check_directives(module)
    declared = " ".join(sorted(SLOTS - module.notes.keys()))
    start = _START if _START in module.notes else _CALL
    counter = _CallCounter()
    try:
        text = f"{module.text}\n%declare {declared}\n"
        lark = Lark(text, parser="lalr", lexer=_NoLexer, start=start, transformer=counter)
    except (LarkError, re.error, OSError) as error:
        raise _placed(error, module) from None
    tokens = _tokens_of(lark, module)
    return Table(module, _rows_of(lark.parse_interactive(""), tokens, counter, module), _around_slots(lark))


def _check_directives(module: Module) -> None:
    for fact in module.facts["call"]:
        if fact.words and (fact.words[0] not in Keys._fields or len(fact.words) < 2):
            message = (
                f"write `//@ call` alone, or `//@ call KIND KEY...` with one of {', '.join(Keys._fields)}"
            )
            raise GrammarError(message, module.file, fact.line)
    if _CALL not in module.notes:
        raise GrammarError("a family needs a rule named call", module.file, module.facts["call"][0].line)
    for note in module.notes.values():
        if note.rewrites:
            raise GrammarError("a call's frame takes no write, delete or action", module.file, note.line)
    if statement := re.search(r"(?m)^%(?!extend|import[ \t]+common\b)\w+", module.text):
        message = f"a family cannot use {statement.group()} like this; white space is ignored already"
        raise GrammarError(message, module.file, _line_with(statement.group(), module))


def _tokens_of(lark: Lark, module: Module) -> dict[str, Token]:
    inside = {rule.origin.name for rule in lark.rules if _is_call(rule.origin.name)}
    while (
        more := {s.name for rule in lark.rules if rule.origin.name in inside for s in rule.expansion} - inside
    ):
        inside |= more
    if not {Slot.NAME, Slot.CALLS} & inside:
        raise GrammarError("a call needs a NAME, or CALLS", module.file, module.notes[_CALL].line)
    tokens = {name: Token(name, shared_terminals().get(name, ""), "", True, None, -1) for name in SLOTS}
    for terminal in lark.terminals:
        name, pattern, note = terminal.name, terminal.pattern, module.notes.get(terminal.name)
        literal = pattern.value if isinstance(pattern, PatternStr) and name not in SLOTS else ""
        regex = _checked_regex(terminal, module)
        tokens[name] = Token(
            name, regex, literal, name in inside, note.rule if note else None, terminal.priority
        )
    return tokens


def _checked_regex(terminal: TerminalDef, module: Module) -> str:
    regex = terminal.pattern.to_regexp()
    try:
        if not re.compile(f"(?:{regex})").groups:
            return regex
        mistake = "a terminal of a call may have no groups but (?:...)"
    except (re.error, OverflowError, RecursionError) as error:
        mistake = f"bad regular expression: {error}"
    raise GrammarError(mistake, module.file, _line_with(terminal.pattern.raw or terminal.name, module))


def _rows_of(
    first: InteractiveParser, tokens: dict[str, Token], counter: _CallCounter, module: Module
) -> list[Row]:
    """A row for each stack that Lark's parser can have. Repetitions leave it as it was, so they are few."""
    parsers = [first]
    numbers = {tuple(first.parser_state.state_stack): 0}
    rows = []
    for parser in parsers:
        moves, may_end = [], False
        for name in sorted(parser.choices().keys() & {_END, *tokens}):
            after, calls = parser.copy(deepcopy_values=False), counter.calls
            try:
                after.feed_token(LarkToken(name, ""))
            except UnexpectedToken:
                continue
            stack = tuple(after.parser_state.state_stack)
            if name == _END:
                may_end = True
                continue
            if len(stack) > _DEEPEST:
                message = "a rule of a call cannot contain itself; write a repetition with * or +"
                raise GrammarError(message, module.file, module.notes[_CALL].line)
            if stack not in numbers:
                numbers[stack] = len(parsers)
                parsers.append(after)
            moves.append(Move(tokens[name], numbers[stack], counter.calls > calls))
        rows.append(Row(moves, may_end))
    return rows


def _around_slots(lark: Lark) -> dict[str, tuple[set[str], set[str]]]:
    around: dict[str, tuple[set[str], set[str]]] = {name: (set(), set()) for name in SLOTS}
    for rule in lark.rules:
        names = [symbol.name for symbol in rule.expansion]
        for name, following in pairwise(names):
            if name in around:
                around[name][0].add(names[0])
                around[name][1].add(following)
    return around


def _placed(error: Exception, module: Module) -> GrammarError:
    message = " ".join(str(error).split("\n\n")[0].split())
    if at := re.search(r" at line (\d+) column \d+( in <\w+>)?", message):
        line = min(int(at.group(1)), module.text.rstrip().count("\n") + 1)
        return GrammarError(message.replace(at.group(), "").rstrip(":,"), module.file, line)
    names = re.findall(r"<(\w+) :", message) or re.findall(r"'([^']+)'", message)[:1] or [_CALL]
    lines = [module.notes[name].line if name in module.notes else _line_with(name, module) for name in names]
    return GrammarError(message, module.file, min(lines))


def _line_with(text: str, module: Module) -> int:
    lines = enumerate(module.text.split("\n"), 1)
    return next((number for number, line in lines if text in line and not line.startswith("//")), 1)
