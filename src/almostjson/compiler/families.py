"""Makes the table of a family of tool calls, and reports the mistakes in a user's."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from functools import cache

from lark.exceptions import LarkError

from almostjson.compiler.checks.alone import in_plain_words
from almostjson.compiler.checks.source import WORD, ModuleText
from almostjson.compiler.lark_grammar import Loaded, load
from almostjson.compiler.rows import CALL, START, NotFinite, beginnings_in, rows_of, token_of
from almostjson.errors import GrammarError
from almostjson.grammar.modules import Directives, Module, modules_in
from almostjson.grammar.rows import FIELDS, THE_KEY, Field, Keys, RowTable, Token
from almostjson.grammar.syntax import Syntax

_ALIKE = ("ALIKE_BAR", "ALIKE_JOINT", "ALIKE_EQUALS", "ALIKE_TAG_END")
_RAW = (Field.TEXT, Field.LINES, Field.STRING, Field.XML_TEXT)


def table_of_family(module: Module, syntax: Syntax) -> RowTable:
    """Raises GrammarError."""
    _check_directives(module)
    text, notes = _with_parent(module)
    if CALL not in notes:
        raise GrammarError("a family needs a rule named call", module.file, module.facts["call"][0].line)
    start, line = START if START in notes else CALL, _line_with(CALL, module)
    try:
        loaded = load(f"{text}\n%declare {' '.join(sorted(FIELDS - notes.keys()))}\n", start, lazily=False)
        tokens = list(_tokens_of(loaded, notes, module, syntax))
        rows = rows_of(loaded, start, tokens)
    except (LarkError, re.error, OSError) as error:
        culprit = re.findall(r"'([^']+)'", str(error)) or [CALL]
        raise GrammarError(_plainly(error), module.file, _line_with(culprit[0], module)) from None
    except NotFinite:
        message = "a rule of a call cannot contain itself; write a repetition with * or +"
        raise GrammarError(message, module.file, line) from None
    inside = {tokens[each.token].name for row in rows for each in row.transitions if each.in_call}
    if inside.isdisjoint((Field.NAME, Field.CALLS)):
        raise GrammarError("a call needs a NAME, or CALLS", module.file, line)
    keys = [fact.words for fact in module.facts["call"] if fact.words]
    return RowTable(module.name, tokens, rows, module.supports, keys, list(_brackets(loaded, tokens)))


def _plainly(error: Exception) -> str:
    undefined = re.search(r"'(\w+)' used but not defined", str(error))
    return f"{undefined[1]} is used but not defined" if undefined else in_plain_words(error)


def _check_directives(module: Module) -> None:
    for fact in module.facts["call"]:
        if fact.words and (fact.words[0] not in Keys._fields or len(fact.words) < 2):
            message = (
                f"write `//@ call` alone, or `//@ call KIND KEY...` with one of {', '.join(Keys._fields)}"
            )
            raise GrammarError(message, module.file, fact.line)
    for note in module.notes.values():
        if note.rewrites:
            raise GrammarError("a call's frame takes no write, delete or action", module.file, note.line)
    if statement := re.search(r"(?m)^%(?!extend|import[ \t]+common\b)\w+", module.text):
        message = f"a family cannot use {statement.group()} like this; white space is ignored already"
        raise GrammarError(message, module.file, _line_with(statement.group(), module))


def _with_parent(module: Module) -> tuple[str, dict[str, Directives]]:
    """`//@ like FAMILY OLD NEW...` adds that family's definitions, respelled, but for the module's own."""
    facts = module.facts["like"]
    if not facts:
        return module.text, module.notes
    families = {each.name: each for each in modules_in("calls") if each is not module}
    for fact in facts:
        if len(fact.words) % 2 == 0 or fact.words[0] not in families or fact.words[0] != facts[0].words[0]:
            message = f"write `//@ like FAMILY OLD NEW...`, with just one of {', '.join(families)}"
            raise GrammarError(message, module.file, fact.line)
    parent = facts[0].words[0]
    text, notes = _with_parent(families[parent])
    for statement in reversed(ModuleText(parent, text).statements):
        if statement.head and statement.head.text in module.notes:
            text = text[: statement.pos] + text[statement.words[-1].end :]
    for fact in facts:
        for old, new in zip(fact.words[1::2], fact.words[2::2], strict=True):
            text, before = _respelled(text, old, new), text
            if text == before:
                raise GrammarError(f"no marker of {parent} has {old} in it", module.file, fact.line)
    return f"{text}\n{module.text}", notes | module.notes


def _respelled(text: str, old: str, new: str) -> str:
    def word(found: re.Match[str]) -> str:
        if found["string"]:
            return found[0].replace(
                json.dumps(old, ensure_ascii=False)[1:-1], json.dumps(new, ensure_ascii=False)[1:-1]
            )
        if found["regex"]:
            return found[0].replace(re.escape(old).replace("/", r"\/"), re.escape(new).replace("/", r"\/"))
        return found[0]

    return WORD.sub(word, text)


def _tokens_of(
    loaded: Loaded, notes: dict[str, Directives], module: Module, syntax: Syntax
) -> Iterator[Token]:
    forms = [[symbol.name for symbol in each.expansion] for each in loaded.productions]
    used = {name for form in forms for name in form}
    # The `</` before a key that is repeated is as common as the key's own `<`.
    beside_key = {name for form in forms if Field.SAME_KEY in form for name in form}
    own = {each.name: token_of(each, notes.get(each.name), syntax) for each in loaded.terminals}
    for name in sorted(used & FIELDS - own.keys()):
        twin = Field.KEY if name == Field.SAME_KEY else name
        regex = own[twin].regex if twin in own else _shared().get(twin, "")
        yield Token(name, regex, "", -1, None, beginnings_in(syntax, regex))
    for token in (each for each in own.values() if each.name in used):
        _check_regex(token, module)
        tags = notes[token.name].tags if token.name in notes else {}
        literal = "" if token.name in FIELDS else token.literal
        is_plain = literal.isascii() and (
            len(literal) < 2 or (token.name in beside_key and not any(map(str.isalpha, literal)))
        )
        regex = _loosely(literal) if literal else token.regex
        is_marker = "marked" in tags or not (is_plain or "unmarked" in tags)
        yield token._replace(
            regex=regex, literal=literal, beginnings=beginnings_in(syntax, regex), is_marker=is_marker
        )


def _check_regex(token: Token, module: Module) -> None:
    try:
        if not re.compile(f"(?:{token.regex})").groups:
            return
        mistake = "a terminal of a call may have no groups but (?:...)"
    except (re.error, OverflowError, RecursionError) as error:
        mistake = f"bad regular expression: {error}"
    place = token.name if token.name in module.notes else token.regex
    raise GrammarError(mistake, module.file, _line_with(place, module))


@cache
def _shared() -> dict[str, str]:
    (module,) = modules_in("calls/shared")
    return {
        each.name: each.pattern().to_regexp() for each in load(module.text, START, lazily=False).terminals
    }


def _loosely(literal: str) -> str:
    """An expression for a marker as models mangle it, and as vendors add to it."""
    shared = _shared()
    if not re.fullmatch(shared["LOOSE"], literal):
        # Each choice begins with one fixed character, which makes a search many times quicker.
        first = re.escape(literal[0]) + r"(?<!\w.)" * literal[0].isalnum()
        return first + re.escape(literal[1:]) + r"(?!\w)" * literal[-1].isalnum()
    alike = [shared[name] for name in _ALIKE]
    parts = [
        next((f"(?:{regex})" for regex in alike if re.fullmatch(regex, character)), re.escape(character))
        for character in literal
    ]
    if tag := re.match(shared["PLAIN_TAG"], literal):
        prefix = shared["PREFIX_OF_WORDS" if "_" in tag["name"] else "PREFIX"]
        parts.insert(tag.end("name"), f"(?:{shared['SUFFIX']})?")
        parts.insert(tag.start("name"), f"(?-i:{prefix})?")
    return f"{parts[0]}(?i:{''.join(parts[1:])})"


def _brackets(loaded: Loaded, tokens: list[Token]) -> Iterator[tuple[str, str, str]]:
    """One token on each side of raw text. If its closer repeats the key, all of its rule on each side."""
    regexes = {each.name: f"(?:{each.regex})" for each in tokens if each.name not in FIELDS and not each.rule}
    keyed = {**regexes, Field.KEY: THE_KEY, Field.SAME_KEY: THE_KEY}
    for production in loaded.productions:
        names = [symbol.name for symbol in production.expansion]
        for at, name in enumerate(names[:-1]):
            if name in _RAW and Field.SAME_KEY in names[at:]:
                head, tail = (
                    "".join(keyed.get(each, "") for each in part) for part in (names[:at], names[at:])
                )
                yield name, head, tail
            elif name in _RAW:
                yield name, regexes.get(names[0], ""), regexes.get(names[at + 1], "")


def _line_with(text: str, module: Module) -> int:
    if text in module.notes:
        return module.notes[text].line
    lines = enumerate(module.text.split("\n"), 1)
    return next((number for number, line in lines if text in line and not line.startswith("//")), 1)
