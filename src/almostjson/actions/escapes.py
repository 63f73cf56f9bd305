"""The edits inside a string, as the `//@ escape` terminals of a dialect tell them."""

from __future__ import annotations

import codecs
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable
from functools import lru_cache, partial
from itertools import islice
from json.encoder import encode_basestring, encode_basestring_ascii
from typing import NamedTuple

from almostjson.actions.backslashes import (
    Backslashes,
    Escape,
    Meanings,
    Pieces,
    Signs,
    Sorts,
    Writer,
    total,
    writer_of,
)
from almostjson.actions.hints import Hints
from almostjson.caching import cached_property
from almostjson.errors import RepairError
from almostjson.grammar.composed import Grammar, Terminal
from almostjson.grammar.names import RuleId, listed
from almostjson.rules import Risk, Rule
from almostjson.text.edits import BUNDLED, Bundle, Edit, new_edit, unbundled
from almostjson.text.regexes import compiled

_SPECIAL = r'"\\\x00-\x1f'
VALID_ESCAPE = r'\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})'
needs_work = compiled(f"[{_SPECIAL}]").search
_STARTS_A_TOKEN = compiled(rf"[{_SPECIAL}](?<!\r\n)").search  # unless a backslash escapes it
_make = tuple.__new__  # twice as fast as calling a named tuple
_TOKENS_IN_A_PIECE = 10_000  # a longer string is taken in pieces, each with one edit, to save memory
_NO_SIGNS = Signs()
_NO_TOKENS = frozenset[str]()
_SAFE = Risk.SAFE  # looking up a member of an enum is slow
_LONGEST_HALF = 20
_HALF_ESCAPE = compiled(r"""(?x) (?<!\\) (?:\\\\)*
    ( (?: \\u[dD][89abAB][0-9a-fA-F]{2} )?  # a high surrogate
      (?: \\ (?: u[0-9a-fA-F]{0,3} | x[0-9a-fA-F]? | U(?:0[0-9a-fA-F]{0,6})? )? )?
    )\Z""")


def escape(text: str) -> str:
    """As the inside of a JSON string. What cannot be seen is written as an escape."""
    written = encode_basestring(text)
    return (written if written.isprintable() else encode_basestring_ascii(text))[1:-1]


def _outside_pairs(text: str, start: int, pos: int) -> int:
    """`pos`, or the place before it if it is right after a backslash that escapes."""
    return pos - (pos - start - len(text[start:pos].rstrip("\\"))) % 2


def without_half_escape(text: str, start: int, end: int) -> int:
    """Where the inside of a string that was cut off ends: before half an escape, or half a surrogate pair."""
    tail = max(start, end - _LONGEST_HALF)
    if text.find("\\", tail, end) >= 0:
        half = _HALF_ESCAPE.search(text[_outside_pairs(text, start, tail) : end])
        end -= len(half[1]) if half else 0
    return end - 1 if end > start and "\ud800" <= text[end - 1] <= "\udbff" else end


class Quoting(NamedTuple):
    """How a string is delimited."""

    rule: Rule  # for what only the change of delimiters calls for, such as escaping a `"`
    closer: str = '"'
    is_block: bool = False  # it may span lines
    ends_in_backslash: bool = False  # one before the closer was kept as text


class Inside(NamedTuple):
    """The edits of one string, and what they rest on."""

    edits: list[Edit]
    signs: Signs
    writer: Writer | None  # None if any writer would mean the same
    backslashes: int


class _Change(NamedTuple):
    """What becomes of a token: an escape, or a character that JSON cannot hold as it is."""

    kind: str
    written: str | None  # None if it names no character
    rule: Rule | None  # None if it stays
    is_verbatim: bool = False  # it stands for its own characters


class _Table(NamedTuple):
    """What becomes of a set of tokens between given quotes, unless some are weighed otherwise."""

    changes: dict[str, _Change]
    written: dict[str, str]
    sorts: Sorts
    worst: Rule | None  # None if nothing changes
    only_requotes: bool
    is_verbatim: bool  # each token stands for its own characters


class Escapes:
    def __init__(self, grammar: Grammar, features: frozenset[str], bundles: bool = True) -> None:
        self.features = features
        self._bundles = bundles
        self._rules = grammar.rules
        self.json_quotes = Quoting(grammar.rules[RuleId.INNER_QUOTE])
        terminals = [terminal for terminal in grammar.terminals.values() if terminal.note.escape]
        faults = listed(Escape)
        self._faults = [each for each in terminals if each.note.escape in faults]
        self._cues = {
            each.note.escape or "": each
            for each in terminals
            if each.note.escape not in faults and self._allows(each)
        }
        self.weighs_evidence = "hint" in self._cues
        self._is_built_in = all(each.built_in for each in self._faults)
        self._change_of = lru_cache(maxsize=4096)(self._work_out_change)
        self._table_for = lru_cache(maxsize=512)(self._work_out_table)
        self._as_text = lru_cache(maxsize=256)(self._work_out_text)

    @cached_property
    def is_ordinary(self) -> Callable[[str], object]:
        """Whether the inside of a string has no fault but raw quotes, and means the same from any writer."""
        if not (self.weighs_evidence and self._is_built_in):
            return lambda inside: False
        # Where `fullmatch` fails, it backtracks over every character.
        match = self._cues["ordinary"].pattern.match
        return lambda inside: (found := match(inside)) and found.end() == len(inside)

    @cached_property
    def _command_in_latex(self) -> Callable[[str], re.Match[str] | None]:
        """Finds one if the string has no escape. It shows that brackets are text too, whoever the writer."""
        if not (self.weighs_evidence and self._is_built_in):
            return lambda inside: None
        rests = [(regex[2:], kind) for regex, kind, _ in self._choices if regex.startswith(r"\\")]
        command, escapes = rests[0][0], "|".join(rest for rest, kind in rests if kind != Escape.STRAY)
        find_command = compiled(rf"\\{command}").search
        find_other = compiled(rf"\\(?![()\[\]{{}}]|{command})(?:{escapes}|u|[^\sA-Za-z0-9])").search
        return lambda inside: None if find_other(inside) else find_command(inside)

    def _allows(self, terminal: Terminal) -> bool:
        return terminal.module.name in self.features

    @cached_property
    def _choices(self) -> list[tuple[str, str, Rule | None]]:
        """Each token's expression, kind and rule. Those of `llm` are there to be refused by their name."""
        before, after = [], []
        for each in sorted(self._faults, key=lambda each: (not self._allows(each), -each.priority)):
            choice = each.regex, each.note.escape or "", each.note.rule
            if self._allows(each) and each.priority > 0:
                before.append(choice)
            elif self._allows(each) or "llm" in each.module.dialects:
                after.append(choice)
        return [*before, (VALID_ESCAPE, Escape.VALID, None), *after, ('"', Escape.QUOTE, None)]

    @cached_property
    def _token(self) -> re.Pattern[str]:
        """Its group is the next token, if there is one."""
        return compiled(rf"[^{_SPECIAL}]*(?:({'|'.join(regex for regex, _, _ in self._choices)})|\Z)")

    @cached_property
    def _split_at_backslashes(self) -> Callable[[str], list[str]]:
        """With one literal start, this is several times as fast as looking for every token."""
        choices = "|".join(regex for regex, _, _ in self._choices if regex.startswith(r"\\"))
        return compiled(f"({choices})").split

    @cached_property
    def _classifier(self) -> re.Pattern[str]:
        return compiled("|".join(f"({regex})" for regex, _, _ in self._choices))

    def _work_out_change(self, token: str) -> _Change:
        found = self._classifier.fullmatch(token)
        assert found and found.lastindex
        _, kind, rule = self._choices[found.lastindex - 1]
        written = _meaning(kind, token)
        return _Change(kind, written, rule, written == encode_basestring(token)[1:-1])

    def _work_out_text(self, token: str) -> _Change:
        return _Change(Escape.STRAY, _meaning(Escape.STRAY, token), self._rules[RuleId.LITERAL_BACKSLASH])

    def _work_out_table(self, tokens: frozenset[str], raw: tuple[str, ...], quoting: Quoting) -> _Table:
        changes, written, kinds, rules, is_verbatim = {}, {}, {}, [], True
        own = "\\" + quoting.closer if quoting.closer != '"' else None
        for token in (*sorted(tokens), *raw):
            change = self._change_of(token)
            if token == own:
                change = _Change(Escape.CHARACTER, quoting.closer, quoting.rule)
            elif token in tokens:
                kinds[token] = change.kind
            elif quoting.is_block or token == '"':
                change = change._replace(rule=quoting.rule)
            changes[token], is_verbatim = change, is_verbatim and change.is_verbatim
            if change.written is not None:
                written[token] = change.written
            if change.rule and change.rule not in rules:
                rules.append(change.rule)
        worst = self._worst(rules) if rules else None
        return _make(_Table, (changes, written, Sorts(kinds), worst, rules == [quoting.rule], is_verbatim))

    def read(self, text: str, start: int, end: int, quoting: Quoting, writer: Writer | None = None) -> Inside:
        """The edits that make `text[start:end]` the inside of a JSON string. They may come as one bundle.

        With no `writer`, the string is judged by itself.
        """
        if quoting is self.json_quotes and (inside := self._read_as_it_stands(text, start, end)):
            return inside
        count = (
            _tokens_at_most(text[start:end]) // _TOKENS_IN_A_PIECE if end - start > _TOKENS_IN_A_PIECE else 0
        )
        if not count:
            return self._read_piece(text, start, end, quoting, writer)
        pieces, length = [], (end - start) // (count + 1)
        while (stop := _between_tokens(text, start, start + length, end)) < end:
            pieces.append(self._read_piece(text, start, stop, quoting, writer, merges=True))
            start = stop
        return _joined([*pieces, self._read_piece(text, start, end, quoting, writer)])

    def _read_as_it_stands(self, text: str, start: int, end: int) -> Inside | None:
        """The commonest strings need no tokens: they have raw line breaks, or LaTeX and no escape."""
        inside = text[start:end]
        if '"' in inside:
            return None
        backslashes, lines, commands = inside.count("\\"), inside.count("\n"), _NO_TOKENS
        if backslashes:
            if not (command := self._command_in_latex(inside)):
                return None
            commands = frozenset((command[0],))
        encoded = encode_basestring(inside)
        if not 0 < len(encoded) - 2 - len(inside) == backslashes + lines < _TOKENS_IN_A_PIECE:
            return None
        worst = self._table_for(commands, ("\n",) if lines else (), self.json_quotes).worst
        if not (self._bundles and worst and worst.feature in self.features):
            return None
        bundle = Bundle(encoded[1:-1])
        bundle.unpack, bundle.rule = partial(self._listed, text, start, end), BUNDLED[worst.risk]
        signs = _make(Signs, (backslashes, 0, lines, False, 0))
        return _make(Inside, ([new_edit((start, end, bundle, bundle.rule))], signs, None, backslashes))

    def _listed(self, text: str, start: int, end: int) -> list[Edit]:
        return unbundled(self._read_piece(text, start, end, self.json_quotes, None).edits)

    def _read_piece(
        self, text: str, start: int, end: int, quoting: Quoting, writer: Writer | None, merges: bool = False
    ) -> Inside:
        piece = _Piece(text[start:end], start, self._split_at_backslashes, self._token)
        table = piece.table = self._table_for(piece.distinct, tuple(piece.raw), quoting)
        piece.is_verbatim = table.is_verbatim
        if len(table.written) < len(table.changes):
            at = piece.where(table.changes.keys() - table.written.keys())[0]
            raise RepairError(f"{piece.token_at(at)} names no character", text, start + at)
        signs, writer = self._weigh(piece, quoting, None if quoting.is_block else writer)
        if quoting.is_block:  # it is written in a way of its own, whatever the other strings are like
            signs, writer = _NO_SIGNS, None
        worst, edits = table.worst, []
        if piece.weighed:
            worst = self._worst([*filter(None, {worst, *(change.rule for change in piece.weighed.values())})])
        if worst and merges:
            edits = [Edit(start, end, piece.rewritten(), worst)]
        elif worst:
            edits = self._edits(piece, worst, quoting.rule)
        return _make(Inside, (edits, signs, writer, piece.backslashes))

    def _weigh(self, piece: _Piece, quoting: Quoting, writer: Writer | None) -> tuple[Signs, Writer | None]:
        """The string's signs, and the writer by whom it was read, if that made a difference."""
        sorts = piece.table.sorts
        is_text = not (piece.tokens and self.weighs_evidence)
        if is_text or (not sorts.escapes and self._command_in_latex(piece.text)):
            raw_quotes = quoting.closer == '"' and '"' in piece.raw
            strays = len(piece.tokens) + quoting.ends_in_backslash
            return _make(Signs, (strays, 0, piece.lines, raw_quotes, 0)), None
        is_raw = quoting.is_block or quoting.ends_in_backslash or (piece.raw and quoting.closer == '"')
        if not is_raw and self.is_ordinary(piece.text):
            return _NO_SIGNS, None
        hints = Hints(piece.text, quoting.closer, self._cues)
        evidence = Backslashes(piece, sorts, hints, quoting.closer, quoting.is_block)
        signs = evidence.signs()
        if quoting.ends_in_backslash:
            signs = signs._replace(strays=signs.strays + 1)
        if not evidence.has_choice:
            return signs, None
        writer = writer or writer_of(signs)
        self._apply(piece, evidence.verdict(writer))
        return signs, writer

    def _apply(self, piece: _Piece, verdict: Meanings) -> None:
        weighed, rules, worst = piece.weighed, self._rules, piece.table.worst
        for name in verdict.text:
            weighed[name] = self._as_text(piece.token_at(name))
        for name in verdict.dropped:
            piece.is_verbatim = False
            weighed[name] = _Change(
                Escape.CHARACTER, escape(piece.token_at(name)[1:]), rules[RuleId.NEEDLESS_ESCAPE]
            )
        for at in verdict.continued:
            weighed[at] = _Change(Escape.STRAY, "\\\\\\", rules[RuleId.LITERAL_BACKSLASH])
        if not weighed and (worst is None or worst.risk is _SAFE):
            for at in islice(verdict.doubts, 1):  # one is enough to set the risk
                change = piece.table.changes[piece.token_at(at)]
                doubt = self._worst([rules[RuleId.DOUBTFUL_ESCAPE], *filter(None, [change.rule])])
                weighed[at] = change._replace(rule=doubt)

    def _edits(self, piece: _Piece, worst: Rule, quoting: Rule) -> list[Edit]:
        """What the dialect forbids stays in sight, and so does a guess at a quote, as the bundle's rule."""
        is_guess = '"' in piece.raw and quoting.risk is not _SAFE
        one_by_one = partial(self._one_by_one, piece.text, piece.start, piece.table, piece.weighed)
        if not self._bundles or worst.feature not in self.features:
            return one_by_one()
        if is_guess and (quoting is not self.json_quotes.rule or worst.risk is not quoting.risk):
            return one_by_one()
        bundle = Bundle(piece.rewritten())
        bundle.unpack, bundle.rule = one_by_one, BUNDLED[worst.risk]
        rule = quoting if is_guess or (piece.table.only_requotes and not piece.weighed) else bundle.rule
        return [new_edit((piece.start, piece.start + len(piece.text), bundle, rule))]

    def _one_by_one(
        self, text: str, start: int, table: _Table, weighed: dict[str | int, _Change]
    ) -> list[Edit]:
        edits, changes = [], table.changes | weighed
        for found in self._token.finditer(text):
            if token := found[1]:
                at = found.start(1)
                kind, written, rule, _ = changes.get(at) or changes[token]
                if rule is None:
                    continue
                if (
                    kind == Escape.STRAY and written == "\\" + token
                ):  # what follows the backslash is left alone
                    token, written = "\\", "\\\\"
                edits.append(new_edit((start + at, start + at + len(token), written, rule)))
        return edits

    def _worst(self, rules: list[Rule]) -> Rule:
        """One that the dialect forbids, or else the riskiest."""
        return max(rules, key=lambda rule: (rule.feature not in self.features, rule.risk))


def _tokens_at_most(inside: str) -> int:
    """Each token makes the encoded text longer."""
    return len(encode_basestring(inside)) - len(inside)


def _between_tokens(text: str, start: int, pos: int, end: int) -> int:
    """A place from about `pos` on, or else `end`. A token begins at `start`."""
    special = _STARTS_A_TOKEN(text, pos, end)
    return _outside_pairs(text, start, special.start()) if special else end


def totals_by_writer(strings: list[Inside]) -> list[Inside]:
    """What they show, without their edits, which take most of the memory."""
    groups = (
        [each for each in strings if each.writer == writer] for writer in {each.writer for each in strings}
    )
    return [_joined(group)._replace(edits=[]) for group in groups]


def _joined(pieces: list[Inside]) -> Inside:
    writers = {each.writer for each in pieces if each.writer}
    return Inside(
        [edit for each in pieces for edit in each.edits],
        total(each.signs for each in pieces),
        min(writers, default=None),  # the one that shows least, and so the first to differ from the whole
        sum(each.backslashes for each in pieces),
    )


class _Piece(Pieces):
    """A string, or part of a long one, and what becomes of its tokens."""

    table: _Table
    is_verbatim: bool

    def __init__(
        self, text: str, start: int, split: Callable[[str], list[str]], token: re.Pattern[str]
    ) -> None:
        self.start = start
        self.weighed: dict[str | int, _Change] = {}  # by token or by offset: what differs from the table
        self.backslashes, self.lines, self.raw = text.count("\\"), 0, {}
        super().__init__(text, split(text) if self.backslashes else [text])
        self._encoded = encode_basestring(text)
        if surplus := len(self._encoded) - 2 - len(text) - self.backslashes:
            self.lines = text.count("\n")
            quotes = text.count('"') if surplus > self.lines else 0
            if surplus > self.lines + quotes:
                self.raw = Counter(filter(None, token.findall(" ".join(self.parts[::2]))))
            else:
                escaped = "".join(self.tokens)
                if lines := self.lines - escaped.count("\n"):
                    self.raw["\n"] = lines
                if quotes := quotes - escaped.count('"'):
                    self.raw['"'] = quotes

    def token_at(self, name: int | str) -> str:
        return name if isinstance(name, str) else self.tokens[bisect_left(self.offsets, name)]

    def rewritten(self) -> str:
        if self.is_verbatim:
            return self._encoded[1:-1]
        parts = self.parts.copy()
        if self.raw:  # a backslash leaves the parts apart when they are encoded
            plain = "\\".join(parts[::2]).replace("\r\n", "\n")
            parts[::2] = encode_basestring(plain)[1:-1].split("\\\\")
        written = self.table.written
        if self.weighed:
            written = written | {
                name: change.written or "" for name, change in self.weighed.items() if isinstance(name, str)
            }
        parts[1::2] = map(written.__getitem__, self.tokens)
        for name, change in self.weighed.items():
            if isinstance(name, int):
                parts[2 * bisect_left(self.offsets, name) + 1] = change.written or ""
        return "".join(parts)


def _meaning(kind: str, token: str) -> str | None:
    """As the inside of a JSON string."""
    if kind == Escape.VALID:
        return token
    if kind == Escape.NOTHING:
        return ""
    if kind == Escape.CHARACTER:
        return escape(token[1:])
    if kind != Escape.DECODE:
        return encode_basestring(token.replace("\r\n", "\n"))[1:-1]
    if token[1] in "01234567":  # the codec warns of those above \377
        return escape(chr(int(token[1:], 8)))
    try:
        return escape(codecs.decode(token, "unicode_escape"))
    except UnicodeError:
        return None
