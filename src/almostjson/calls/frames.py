"""The families' tables, with the expressions that match their tokens in a dialect.

A state has one expression for its few tokens. The markers of all the families are too many for that, so
they are picked by how the text begins at a place, and each is compiled when a text first may have it.
"""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, Generic, TypeVar

from almostjson.caching import cached_property
from almostjson.calls.drafts import Evidence
from almostjson.compiler.loader import COMPILING, beginnings_of, row_tables, users_family
from almostjson.compiler.tables import FAMILIES, SHARED
from almostjson.dialect import Dialect, extensions_of
from almostjson.grammar.composed import END_OF_TEXT
from almostjson.grammar.rows import ANY_OTHER, FIELDS, THE_KEY, Field, Keys, RowTable, Token
from almostjson.reply.patterns import any_of, patterns_of

_WORDS = (Field.NAME, Field.KEY, Field.SAME_KEY, Field.NESTED)
_READ_ON = FIELDS.difference(_WORDS)  # their expressions match only a beginning
_MOST_BEGINNINGS = 1000  # that one dispatch table keeps
_TAG_OPENER = "<"
_BLANK = r"\s*(?!\s)"
_past_blank = re.compile(r"\s*").match

Match = Callable[[str, int], "re.Match[str] | None"]
# For NAME or KEY: the tools' own words, longest first, which count even if the token does not match them.
Offered = Callable[[str], tuple[str, ...]]
Item = TypeVar("Item")


class Edge:
    """A transition, ready to be taken."""

    __slots__ = ("doubt", "ends_call", "evidence", "field", "in_call", "is_enough", "rule", "state", "token")

    def __init__(self, token: Token, state: FrameState, rule: str, in_call: bool, ends_call: bool) -> None:
        self.token = token
        self.state = state
        self.rule = rule
        self.in_call = in_call
        self.ends_call = ends_call
        self.field = token.name if token.name in FIELDS else None
        self.doubt = token.rule
        self.is_enough = self.field in _READ_ON or state.may_end  # as a first token, with no second
        self.evidence = Evidence.MARKER if token.is_marker else Evidence.NONE if in_call else Evidence.SHAPE


Wrap = Callable[["re.Pattern[str]"], "re.Pattern[str]"]  # for a reply that is still arriving
Taken = tuple[Edge, int, int]  # with the span of its token


class _Dispatch(dict[str, "list[tuple[Item, Match]]"], Generic[Item]):
    """By how a text begins, the items whose tokens may match there, in order."""

    def __init__(
        self,
        formats: Formats,
        items: Iterable[tuple[Item, Token]],
        is_late: Callable[[Token, str], bool] | None = None,
    ) -> None:
        self._formats = formats
        self._items = list(items)
        self._is_late = is_late

    def __missing__(self, beginning: str) -> list[tuple[Item, Match]]:
        if len(self) > _MOST_BEGINNINGS:
            self.clear()
        formats, letters, is_late = self._formats, letters_of(beginning), self._is_late
        items = [each for each in self._items if formats.may_begin(each[1], beginning[:1], letters)]
        if is_late:
            items.sort(key=lambda each: is_late(each[1], beginning))
        found = self[beginning] = [(item, formats.compiled[token.regex].match) for item, token in items]
        return found


def _is_unlikely(token: Token, beginning: str) -> bool:
    """Any word is a name, and one family's marker may be a mangled form of another's."""
    return token.name == Field.NAME or not (token.literal or beginning).startswith(beginning)


class FrameState:
    """A place in a frame."""

    def __init__(self, family: Family, number: int) -> None:
        self.family = family
        self._formats = family.formats
        self._transitions, self.may_end = family.table.row(number)
        self.call_is_whole = self.may_end or any(each.ends_call for each in self._transitions)
        self._end = self._formats.regexes["AFTER_FRAME"] if self.may_end else r"\s*\Z"

    @cached_property
    def edges(self) -> list[Edge]:
        tokens, state = self.family.table.tokens, self.family.state
        return [
            Edge(tokens[number], state(row), rule, in_call, ends_call)
            for number, row, rule, in_call, ends_call in self._transitions
        ]

    @cached_property
    def word(self) -> Edge | None:
        """The way on with a tool's name or an argument's key."""
        return next((edge for edge in self.edges if edge.token.name in (Field.NAME, Field.KEY)), None)

    @cached_property
    def _raw(self) -> Edge | None:
        return next((edge for edge in self.edges if not edge.token.regex), None)

    @cached_property
    def _tokens(self) -> tuple[Match, dict[Any, Edge]]:
        """One expression for them all, and the edge for each of its groups. The first group is the blank."""
        edges = {f"_{at}": edge for at, edge in enumerate(self.edges) if edge.token.regex}
        choices = (f"(?:{edge.token.regex})(?P<{group}>)" for group, edge in edges.items())
        return self._formats.compiled[f"({_BLANK}){any_of(choices)}"].match, edges

    def next(self, text: str, pos: int, offered: Offered | None = None) -> Taken | None:
        """The token after any white space. Raw text begins at once, where there is no other."""
        if offered and self.word and (words := offered(self.word.token.name)):
            for at in (at for at in (pos, skip_space(text, pos)) if text.startswith(words, at)):
                for end in (at + len(word) for word in words if text.startswith(word, at)):
                    if not text[end : end + 1].isalnum() and self.word.state.goes_on(text, end):
                        return self.word, at, end
        match, edges = self._tokens
        if found := match(text, pos):
            return edges[found.lastgroup], found.end(1), found.end()
        return (self._raw, pos, pos) if self._raw else None

    def goes_on(self, text: str, pos: int, offered: Offered | None = None) -> bool:
        """Whether a token follows, or nothing need."""
        found = self.next(text, pos, offered) if offered else self._raw or self._tokens[0](text, pos)
        return bool(found or self._formats.compiled[self._end].match(text, pos))

    def has_marker_at(self, text: str, pos: int) -> bool:
        taken = self.next(text, pos)
        return bool(taken and taken[0].token.is_marker)

    @cached_property
    def way_on(self) -> re.Pattern[str]:
        """Finds where the frame plainly goes on: for two tokens that are no guesses, or to its end."""
        pairs = [edge.state.after(edge.token) for edge in self.edges if _is_plain(edge.token)]
        return self._formats.compiled[any_of(pairs)]

    def after(self, token: Token) -> str:
        """An expression for a token that leads here, with a look at the next one."""
        if token.name in _READ_ON:
            return f"(?:{token.regex})"
        following = any_of(edge.token.regex for edge in self.edges if _is_plain(edge.token))
        return f"(?:{token.regex})(?={_BLANK}{following}|{self._end})"

    @cached_property
    def expected(self) -> str:
        tokens = [edge.token for edge in self.edges if not edge.token.rule]
        return " or ".join(each.literal or each.name.lower().replace("_", " ") for each in tokens)


def _is_plain(token: Token) -> bool:
    return not token.rule and token.name != Field.VALUE


class Family:
    def __init__(self, table: RowTable, formats: Formats) -> None:
        self.table = table
        self.formats = formats
        self._states: dict[int, FrameState] = {}
        self.start = self.state(0)

    def state(self, number: int) -> FrameState:
        return self._states.get(number) or self._states.setdefault(number, FrameState(self, number))

    @cached_property
    def reserved(self) -> Sequence[str]:
        return _keys_of([self.table]).reserved

    @cached_property
    def brackets(self) -> dict[str, str]:
        """By field: an expression for what closes raw text, and with a group, for what opens the next."""
        closers: dict[str, dict[str, None]] = {}
        openers: dict[str, dict[str, None]] = {}
        for field, opener, closer in self.table.brackets:
            closers.setdefault(field, {})[closer] = None
            openers.setdefault(field, {})[opener and f"{opener}()"] = None
        return {field: any_of(filter(None, (*closers[field], *openers[field]))) for field in closers}

    def brackets_of(self, field: str, key: str) -> re.Pattern[str]:
        regex = self.brackets.get(field) or any_of(())
        if field in self.keyed:  # left to the cache of `re`, which is bounded
            keyed = self.formats.compiled[regex].pattern.replace(THE_KEY, re.escape(key))
            return self.formats.wrap(re.compile(keyed))
        return self.formats.compiled[regex]

    @cached_property
    def keyed(self) -> set[str]:
        """The fields whose closer repeats the key."""
        return {field for field, regex in self.brackets.items() if THE_KEY in regex}


class Finder:
    """Stands for one expression of many tokens. `places` finds where `match` is worth trying."""

    def __init__(self, formats: Formats, places: str, match: Match) -> None:
        self._formats = formats
        self._places = places
        self.match = match

    def finditer(self, text: str, pos: int = 0, end: int = sys.maxsize) -> Iterator[re.Match[str]]:
        """The matches that begin before `end`."""
        search = self._formats.compiled[self._places].search
        while place := search(text, pos, end):
            found = self.match(text, place.start())
            if found:
                yield found
            pos = found.end() if found else place.start() + 1

    def search(self, text: str, pos: int = 0, end: int = sys.maxsize) -> re.Match[str] | None:
        return next(self.finditer(text, pos, end), None)


class _Compiled(dict[str, "re.Pattern[str]"]):
    def __init__(self, compile: Callable[[str], re.Pattern[str]]) -> None:
        self._compile = compile

    def __missing__(self, key: str) -> re.Pattern[str]:
        with COMPILING:
            pattern = self[key] = self._compile(key)
        return pattern


class Formats:
    """The families that a caller accepts. A user's come first, and so win a tie."""

    def __init__(self, dialect: Dialect, names: frozenset[str] | None, wrap: Wrap | None) -> None:
        added = [users_family(each) for each in extensions_of(dialect) if each.module().is_call_family]
        tables = [*added, *row_tables(FAMILIES)]
        known = sorted({table.name for table in tables if not table.supports})
        for name in sorted(names or ()):
            if name not in known:
                raise ValueError(f"unknown family {name!r}; choose from {', '.join(known)}")
        self._dialect = dialect
        self._beginnings: dict[str, tuple[str, str]] = {}
        self.patterns = patterns = patterns_of(dialect)
        self.wrap: Wrap = wrap or (lambda pattern: pattern)
        self.compiled = _Compiled(lambda regex: self.wrap(patterns[regex]))
        self.regexes = regexes = {token.name: token.regex for token in row_tables(SHARED)[0].tokens}
        self.terminals = _Compiled(lambda name: self.wrap(patterns[regexes[name]]))  # of shared/frames.lark
        # What tokens are picked by, after any white space: the first words of a marker, or one character.
        self.head: Callable[..., Any] = self.compiled[rf"\s*({regexes['MARKER_BEGINS']}|\S?)"].match
        self.keys = _keys_of(tables)
        self.families = [
            Family(table, self) for table in tables if names is None or names & {table.name, *table.supports}
        ]

    def may_begin(self, token: Token, character: str, letters: str) -> bool:
        beginnings, word = self._beginnings_of(token)
        is_other = not character.isascii() and ANY_OTHER in beginnings
        return word in letters and (is_other or (character or END_OF_TEXT) in beginnings)

    def _beginnings_of(self, token: Token) -> tuple[str, str]:
        """With the letters that a marker's beginning has, however it is mangled."""
        if token.regex not in self._beginnings:
            word = letters_of(self.head(token.literal)[1].partition(" ")[0])
            self._beginnings[token.regex] = beginnings_of(token, self._dialect), word
        return self._beginnings[token.regex]

    @cached_property
    def _first_edges(self) -> list[Edge]:
        return [edge for family in self.families for edge in family.start.edges]

    @cached_property
    def has_plain_json(self) -> bool:
        """Whether a family that has no markers to lose writes its calls as JSON."""
        families = (edge.state.family for edge in self._first_edges if edge.field == Field.CALLS)
        return any(not _literal_markers(family.table.tokens) for family in families)

    @cached_property
    def _first(self) -> _Dispatch[Edge]:
        return _Dispatch(self, ((edge, edge.token) for edge in self._first_edges), _is_unlikely)

    def frames_at(self, text: str, pos: int, offered: Offered | None = None) -> Iterator[Taken]:
        """The first token of each family whose first two are there."""
        seen = set()
        for edge, match in self._first[self.head(text, pos)[1]]:
            if (found := match(text, pos)) and (family := edge.state.family) not in seen:
                seen.add(family)
                taken = (offered and family.start.next(text, pos, offered)) or (edge, pos, found.end())
                if taken[0].is_enough or taken[0].state.goes_on(text, taken[2], offered):
                    yield taken

    @cached_property
    def _markers(self) -> list[Token]:
        return _literal_markers(token for family in self.families for token in family.table.tokens)

    @cached_property
    def marker(self) -> Finder:
        """Any family's marker."""
        return self._finder(self._markers)

    @cached_property
    def boundary(self) -> Finder:
        """The same, or a token that is `marked`. A damaged value ends there."""
        tokens = [token for family in self.families for token in family.table.tokens if token.is_marker]
        return self._finder(tokens)

    @cached_property
    def opener(self) -> Finder:
        """A marker that a call may begin with."""
        tokens = _literal_markers(edge.token for edge in self._first_edges)
        return self._finder(tokens)

    @cached_property
    def landmarks(self) -> str:
        """An expression for where a marker or a frame may begin. After a word, it looks at the next token."""
        edges = self._first_edges
        first = self._places([*self._markers, *(edge.token for edge in edges if edge.field != Field.NAME)])
        named = (edge.state for edge in edges if edge.field == Field.NAME)
        second = self._places([edge.token for state in named for edge in state.edges])
        word = rf"(?<![\w.\\-]){self.regexes['LONG_NAME']}{_BLANK}{second}"
        return rf"(?=\S)(?:(?<![A-Za-z])|(?![A-Za-z]))(?={first}|{word})\S"

    def _finder(self, tokens: Sequence[Token]) -> Finder:
        return Finder(self, self._places(tokens), self._any_of(tokens))

    def _any_of(self, tokens: Sequence[Token]) -> Match:
        dispatch = _Dispatch(
            self, ((None, token) for token in {each.regex: each for each in tokens}.values())
        )

        def match_any(text: str, pos: int) -> re.Match[str] | None:
            for _, match in dispatch[self.head(text, pos)[1]]:
                if found := match(text, pos):
                    return found
            return None

        return match_any

    def _places(self, tokens: Sequence[Token]) -> str:
        """Most tokens are tags, for which one character stands, so this hardly grows with the families."""
        others = [token.regex for token in tokens if self._beginnings_of(token)[0] != _TAG_OPENER]
        return any_of(dict.fromkeys([_TAG_OPENER] * (len(others) < len(tokens)) + others))


def _keys_of(tables: list[RowTable]) -> Keys:
    lines = [line for table in tables for line in table.keys]
    return Keys(*([key for first, *keys in lines if first == kind for key in keys] for kind in Keys._fields))


def _literal_markers(tokens: Iterable[Token]) -> list[Token]:
    found = [token for token in tokens if token.is_marker and token.literal]
    return sorted(found, key=lambda token: (-len(token.literal), token.literal))


def skip_space(text: str, pos: int) -> int:
    return _past_blank(text, pos).end()  # type: ignore[union-attr]


def letters_of(text: str) -> str:
    return "".join(filter(str.isalpha, text)).casefold()


def formats_of(dialect: Dialect, families: Iterable[str] | None = None, wrap: Wrap | None = None) -> Formats:
    """With `families`, only those. Raises ValueError for a name that none has."""
    names = None if families is None else frozenset([families] if isinstance(families, str) else families)
    with COMPILING:
        return _formats_of(dialect, names, wrap)


_formats_of = lru_cache(maxsize=32)(Formats)
