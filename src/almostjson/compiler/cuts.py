"""Adds to a user's module the readings of its rules when the text is cut off inside them.

A container is closed, a wrapper keeps its child, joined strings stay joined, and anything else that is
unfinished is dropped.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice, pairwise, takewhile
from typing import NamedTuple

from lark.lexer import Pattern, PatternStr

from almostjson.caching import cached_property
from almostjson.compiler.checks.alone import Alone
from almostjson.compiler.checks.source import ModuleText
from almostjson.grammar.guards.context import Context, guard
from almostjson.grammar.modules import Module
from almostjson.grammar.names import RuleId, Symbol


class _Ending(NamedTuple):
    """How cut_off.lark closes one kind of container, and what it drops before that."""

    closer: str
    unfinished: str


# The rules and terminals of cut_off.lark that are used or extended here.
_BEGUN_VALUE, _BEGUN_MEMBER, _BEGUN_MARK = "BARELY_BEGUN", "unfinished_member", "CUT_COMMENT"
_NOTHING, _END = "NO_VALUE_YET", "_END"
_CUT_STRING, _CUT_JOIN, _CUT_JOINER = "cut_string", "cut_join", "cut_plus"
_ENDINGS = {"}": _Ending("cut_object", _BEGUN_MEMBER), "]": _Ending("cut_array", _BEGUN_VALUE)}

_BODIES = {Symbol.MEMBERS: "object_body", Symbol.ITEMS: "array_body"}
_CONTAINERS = (Symbol.VALUE, Symbol.OBJECT, Symbol.ARRAY)
_VALUES = (*_CONTAINERS, Symbol.STRING, Symbol.LITERAL, "number")
_MARKS = (Symbol.COMMA, Symbol.SEPARATOR, Symbol.OBJECT_END, Symbol.ARRAY_END)
_OPENERS = (Symbol.OBJECT_START, Symbol.ARRAY_START)
_NO_LITERAL = r"(?!(?:(?#literal)|(?#begun-true)|(?#begun-false)|(?#begun-null))\s*\Z)"
_ESCAPES = {"/": r"\/", "\n": r"\n", "\\\n": r"\n", '"': r"\x22", '\\"': r"\x22"}
_AT_THE_END = r"(?=\s*\Z)"
_ONE_TOKEN = (
    r"(?#opener)\s*(?:(?#comment-opener).*\n\s*)*"
    r"(?:(?#quoted-text)|(?#unclosed-string)|[\w.+-]+|\Z)\s*\Z"
)
_BEFORE_A_VALUE = r"(?:(?#colon)|(?#comma)|(?#opener))\Z"
_MADE_BY_LARK = re.compile(r"^__(?!ANON)|\}$")  # of a repetition or a template, so it cannot be written
_MOST_FORMS = 200
_LONGEST_DROPPED = 200  # characters


def with_cuts(module: Module, number: int) -> str:
    """The module's text, with each line where it was. `number` tells its new names from another module's."""
    cuts = _Cuts(module, number)
    lines = [cuts.closable(), *cuts.last_entries(), *cuts.keyed(), *cuts.wrappers(), *cuts.joins()]
    if begun := cuts.begun(*_VALUES, *_OPENERS):
        lines.append(f"%extend {_BEGUN_VALUE}: {_literal(_NO_LITERAL + begun)}")
    if begun := cuts.begun(Symbol.KEY):
        lines.append(f"%extend {_BEGUN_MEMBER}: {_literal(begun)}")
    if begun := cuts.begun(Symbol.COLON):
        lines.append(f"%extend {_BEGUN_MEMBER}: {Symbol.KEY} {_literal(begun)}")
    if begun := cuts.begun(*_MARKS):
        lines.append(f"%extend {_BEGUN_MARK}: {_literal(begun)}")
    openers = [word for fact in module.facts["comment"] for word in fact.words]
    for half in filter(None, (_halves(PatternStr(opener)) for opener in openers)):
        lines.append(f"%extend {_BEGUN_MARK}: {_literal(half + _AT_THE_END)}")
    return "\n".join(lines)


@guard
def cut_is_recorded(place: Context) -> bool:
    """A number may have lost digits. Only the closer of a container around it puts that on the record."""
    ends_in_a_digit = place.text[place.start - 1].isdigit()
    return (
        not ends_in_a_digit
        or place.depth > 0
        or bool(place.document.syntax.pattern("(?#opener)").search(place.so_far))
    )


@guard
def is_no_list(place: Context) -> bool:
    """A lone token might as well be a first item, unless it is a wrapper that asks for an object here."""
    before = place.text[max(place.document.origin, place.frame - _LONGEST_DROPPED) : place.frame].rstrip()
    is_wrapped = before and not place.document.syntax.pattern(_BEFORE_A_VALUE).search(before)
    return bool(is_wrapped) or not place.match(_ONE_TOKEN, place.frame)


class _Cuts:
    def __init__(self, module: Module, number: int) -> None:
        self._number = number
        self._notes = module.notes
        self._source = ModuleText(module.file, module.text)
        self._alone = Alone(self._source)
        self._kept = {note.keep for note in module.notes.values()}
        self._own_lists: set[_Ending] = set()

    def closable(self) -> str:
        """The text, in which a cut may stand for each closer, and the entries before it may be unfinished."""
        text = self._source.text
        closers = {name: _ENDINGS[note.write] for name, note in self._notes.items() if note.write in _ENDINGS}
        for statement in reversed(self._source.statements):
            words = [word for word in statement.body if word.text not in "?*+()[]"]
            for before, word in reversed(list(pairwise(words))):
                if word.text in closers and before.text != "|" and not statement.names[0].text.isupper():
                    cut = self._cut_for(closers[word.text], before.text)
                    text = f"{text[: word.pos]}({word.text} | {cut}){text[word.end :]}"
                if word.text in (*closers, Symbol.OBJECT_END, Symbol.ARRAY_END) and before.text in _BODIES:
                    text = text[: before.pos] + _BODIES[before.text] + text[before.end :]
        return text

    def _cut_for(self, ending: _Ending, entries: str) -> str:
        if entries in (*_BODIES, *_BODIES.values()):
            is_in_doubt = self._shares_an_opener and ending is _ENDINGS["}"]
            return f"KEYED_{self._number} " * is_in_doubt + ending.closer
        self._own_lists.add(ending)
        return f"{ending.closer}_entry_{self._number}? {ending.closer}"

    @cached_property
    def _shares_an_opener(self) -> bool:
        """Whether one of the module's objects begins as an array does, as PHP's do."""
        spellings: dict[str, set[tuple[str, ...]]] = {"{": set(), "[": {('"["',)}}
        for name, note in self._notes.items():
            for production in self._alone.productions_of.get(name, ()) if note.write in spellings else ():
                form = tuple(self._alone.spelling_of(part.name) for part in production.expansion)
                spellings[note.write or ""].add(form)
        return bool(spellings["{"] & spellings["["])

    def keyed(self) -> list[str]:
        """Dropping an unfinished key costs less than keeping an item, so the object must show itself."""
        return _place(f"KEYED_{self._number}", "is_no_list") if self._shares_an_opener else []

    def last_entries(self) -> Iterator[str]:
        """For a container that spells out its own list, the rule that drops an unfinished entry."""
        own = [name for name, note in self._notes.items() if note.write == ","]
        separator = " | ".join([Symbol.SEPARATOR, *own])
        for closer, unfinished in sorted(self._own_lists):
            yield from (f"//@ use {RuleId.CUT_OFF}", "//@ delete")
            yield f"{closer}_entry_{self._number}: ({separator}) ({unfinished} | {_NOTHING}) | {unfinished}"

    def wrappers(self) -> list[str]:
        """What follows a kept child may be missing."""
        lines: list[str] = []
        place = f"WRAPPER_CUT_{self._number}"
        for name, note in self._notes.items():
            for production in self._alone.productions_of.get(name, ()) if note.keep else ():
                symbols = [part.name for part in production.expansion]
                for end in range(symbols.index(note.keep or "") + 1, len(symbols)):
                    lines += self._cut_form(name, symbols[:end], place)
        return [*dict.fromkeys(lines), *_place(place, "cut_is_recorded")] if lines else []

    def joins(self) -> list[str]:
        """The last string may be cut off or missing, and so may a part of what joins it."""
        alone = self._alone
        lines: list[str] = []
        for name, note in self._notes.items():
            for production in alone.productions_of.get(name, ()) if note.action == "join" else ():
                *head, _ = (part.name for part in production.expansion)
                lines += self._cut_form(name, head, _CUT_STRING)
                if len(head) == 2 and isinstance(joiner := alone.patterns.get(head[1]), PatternStr):
                    begun = "|".join(filter(None, (joiner.to_regexp(), _halves(joiner))))
                    lines.append(f"%extend {_CUT_JOINER.upper()}: {_literal(f'(?:{begun}){_AT_THE_END}')}")
                    lines.append(f"%extend {_CUT_JOIN}: {name} {_CUT_JOINER}")
        return list(dict.fromkeys(lines))

    def _cut_form(self, rule: str, head: list[str], last: str) -> Iterator[str]:
        if not any(map(_MADE_BY_LARK.search, head)):
            yield f"%extend {rule}: {' '.join(map(self._alone.spelling_of, head))} {last}"

    def begun(self, *roles: str) -> str:
        """An expression for the unfinished beginnings of what the module adds to these rules, or ""."""
        forms = islice((form for role in roles for form in self._forms(role, ())), _MOST_FORMS)
        choices = dict.fromkeys(choice for form in forms for choice in self._beginnings(form))
        return f"(?:{'|'.join(choices)}){_AT_THE_END}" if choices else ""

    def _forms(self, rule: str, above: tuple[str, ...]) -> Iterator[list[str]]:
        for production in self._alone.productions_of.get(rule, ()):
            yield from self._spelled_out([part.name for part in production.expansion], (*above, rule))

    def _spelled_out(self, symbols: list[str], above: tuple[str, ...]) -> Iterator[list[str]]:
        """With the module's own rules at both ends replaced by what they are made of."""
        for at in (0, len(symbols) - 1) if symbols else ():
            name = symbols[at]
            if name in self._notes and name in self._alone.productions_of and name not in above:
                for form in islice(self._forms(name, above), _MOST_FORMS):
                    yield from self._spelled_out(symbols[:at] + form + symbols[at + 1 :], (*above, name))
                return
        yield symbols

    def _beginnings(self, form: list[str]) -> Iterator[str]:
        patterns = [self._alone.patterns.get(name) if self._alone.is_own(name) else None for name in form]
        run = [pattern for pattern in takewhile(bool, patterns) if pattern]
        if any(re.search(r"\(\?P", pattern.value) for pattern in filter(None, patterns)):
            return  # a named group cannot be used twice
        done = ""
        for at, pattern in enumerate(run):
            if half := _halves(pattern):
                yield done + half
            done += f"(?:{pattern.to_regexp()})"
            if at < len(run) - 1 and isinstance(run[0], PatternStr):
                yield done
            done += r"\s*"
        is_container = any(name in (*_BODIES, *_BODIES.values()) for name in form) or (
            self._own_lists and any(name == "member" or _MADE_BY_LARK.search(name) for name in form)
        )
        if run and len(run) < len(form) and not is_container:
            last = patterns[-1]
            inside = rf"(?:(?!{last.to_regexp()})[^\r\n])" if last else r"\w"
            if all(name in self._kept or name not in _CONTAINERS for name in form):
                inside = f"(?:(?!(?#opener)){inside})"  # a container in it is closed, not dropped
            yield f"{done}{inside}{{0,{_LONGEST_DROPPED}}}"


def _place(name: str, condition: str) -> list[str]:
    return ["//@ eager", "//@ place", f"//@ when {condition}", f"{name}: {_END}"]


def _halves(pattern: Pattern) -> str:
    """The proper beginnings of a terminal that is written in quotes."""
    if not isinstance(pattern, PatternStr) or len(pattern.value) < 2:
        return ""
    ends = range(min(len(pattern.value) - 1, _LONGEST_DROPPED), 0, -1)
    return f"(?{''.join(pattern.flags)}:{'|'.join(re.escape(pattern.value[:end]) for end in ends)})"


def _literal(regex: str) -> str:
    """In Lark's notation, which gives slashes, line breaks and quotes a meaning of its own."""
    escaped = re.sub(r"(?s)\\.|.", lambda piece: _ESCAPES.get(piece.group(), piece.group()), regex)
    return f"/{escaped}/"
