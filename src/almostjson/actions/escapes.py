"""The edits inside a string, as the `//@ escape` terminals of a dialect tell them."""

from __future__ import annotations

import codecs
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable
from functools import cached_property, lru_cache
from itertools import islice
from json.encoder import encode_basestring, encode_basestring_ascii
from typing import NamedTuple

from almostjson.actions.backslashes import Evidence, Kind, Signs, Tokens, Verdict, Writer, total, writer_of
from almostjson.actions.hints import Hints
from almostjson.errors import RepairError
from almostjson.grammar.composed import Grammar, Terminal
from almostjson.grammar.names import RuleId, listed
from almostjson.rules import SEVERITY, Risk, Rule
from almostjson.text.edits import BUNDLED, Bundle, Edit

_SPECIAL = r'"\\\x00-\x1f'
VALID_ESCAPE = r'\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})'
needs_work = re.compile(f"[{_SPECIAL}]").search
_make = tuple.__new__  # twice as fast as calling a named tuple
_TOKENS_IN_A_PIECE = 10_000  # a longer string is taken in pieces, each with one edit, to save memory
_LONGEST_HALF = 20
_HALF_ESCAPE = r"""(?<!\\) (?:\\\\)*
    ( (?: \\u[dD][89abAB][0-9a-fA-F]{2} )?  # a high surrogate
      (?: \\ (?: u[0-9a-fA-F]{0,3} | x[0-9a-fA-F]? | U(?:0[0-9a-fA-F]{0,6})? )? )?
    )\Z"""


def escape(text: str) -> str:
    """As the inside of a JSON string. What cannot be seen is written as an escape."""
    written = encode_basestring(text)
    return (written if written.isprintable() else encode_basestring_ascii(text))[1:-1]


def without_half_escape(text: str, start: int, end: int) -> int:
    """Where the inside of a string that was cut off ends: before half an escape, or half a surrogate pair."""
    tail = max(start, end - _LONGEST_HALF)
    if text.find("\\", tail, end) >= 0:
        tail -= (tail - start - len(text[start:tail].rstrip("\\"))) % 2  # not within a pair of backslashes
        half = re.search(_HALF_ESCAPE, text[tail:end], re.VERBOSE)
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


class Escapes:
    def __init__(self, grammar: Grammar, features: frozenset[str], bundles: bool = True) -> None:
        self.features = features
        self._bundles = bundles
        self._rules = grammar.rules
        self.json_quotes = Quoting(grammar.rules[RuleId.INNER_QUOTE])
        terminals = [terminal for terminal in grammar.terminals.values() if terminal.note.escape]
        faults = listed(Kind)
        self._faults = [each for each in terminals if each.note.escape in faults]
        self._cues = {
            each.note.escape or "": each
            for each in terminals
            if each.note.escape not in faults and self._allows(each)
        }
        self.weighs_evidence = "hint" in self._cues
        self._change_of = lru_cache(maxsize=4096)(self._work_out_change)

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
        return [*before, (VALID_ESCAPE, Kind.VALID, None), *after, ('"', Kind.QUOTE, None)]

    @cached_property
    def _token(self) -> re.Pattern[str]:
        """Its group is the next token, if there is one."""
        return re.compile(rf"[^{_SPECIAL}]*(?:({'|'.join(regex for regex, _, _ in self._choices)})|\Z)")

    @cached_property
    def _split_at_backslashes(self) -> Callable[[str], list[str]]:
        """With one literal start, this is several times as fast as looking for every token."""
        choices = "|".join(regex for regex, _, _ in self._choices if regex.startswith(r"\\"))
        return re.compile(f"({choices})").split

    @cached_property
    def _classifier(self) -> re.Pattern[str]:
        return re.compile("|".join(f"({regex})" for regex, _, _ in self._choices))

    def _work_out_change(self, token: str) -> _Change:
        found = self._classifier.fullmatch(token)
        assert found and found.lastindex
        _, kind, rule = self._choices[found.lastindex - 1]
        return _Change(kind, _meaning(kind, token), rule)

    def read(self, text: str, start: int, end: int, quoting: Quoting, writer: Writer | None = None) -> Inside:
        """The edits that make `text[start:end]` the inside of a JSON string.

        With no `writer`, the string is judged by itself. The edits may come as one bundle.
        """
        pieces = []
        while end - start > _TOKENS_IN_A_PIECE and (
            last := next(islice(self._token.finditer(text, start, end), _TOKENS_IN_A_PIECE, None), None)
        ):
            piece = self._piece(text, start, last.start(), quoting, writer)
            rules = piece.rules()
            edits = [Edit(start, last.start(), piece.rewritten(), self._worst(rules))] if rules else []
            pieces.append(piece.inside(edits))
            start = last.start()
        piece = self._piece(text, start, end, quoting, writer)
        inside = piece.inside(self._edits(piece, quoting.rule))
        return _joined([*pieces, inside]) if pieces else inside

    def _piece(self, text: str, start: int, end: int, quoting: Quoting, writer: Writer | None) -> _Piece:
        piece = _Piece(text[start:end], start, self._split_at_backslashes, self._token)
        changes = piece.changes
        for token in piece.raw:
            kind, written, rule = self._change_of(token)
            changes[token] = _make(
                _Change, (kind, written, quoting.rule if quoting.is_block else rule or quoting.rule)
            )
        if len(piece.parts) == 1:
            if not quoting.is_block:
                piece.signs = Signs(0, 0, piece.text.count("\n"), quoting.closer == '"' and '"' in piece.raw)
            return piece
        tokens, kinds = Tokens(piece.text, piece.parts, piece.raw), {}
        for token in tokens.counts:
            kinds[token], written, _ = changes[token] = self._change_of(token)
            if written is None:
                raise RepairError(f"{token} names no character", text, start + tokens.where({token})[0])
            if token[1:] == quoting.closer != '"':
                changes[token] = _Change(Kind.CHARACTER, quoting.closer, quoting.rule)
        piece.tokens = tokens
        if self.weighs_evidence:
            hints = Hints(piece.text, quoting.closer, self._cues)
            self._weigh(
                piece, Evidence(tokens, kinds, hints, quoting.closer, quoting.is_block), quoting, writer
            )
        return piece

    def _weigh(self, piece: _Piece, evidence: Evidence, quoting: Quoting, writer: Writer | None) -> None:
        signs = evidence.signs()
        if quoting.ends_in_backslash:
            signs = signs._replace(strays=signs.strays + 1)
        if quoting.is_block:  # it is written in a way of its own, whatever the other strings are like
            writer = None
        else:
            piece.signs = signs
        if evidence.has_choice:
            writer = writer or writer_of(signs)
            piece.writer = None if quoting.is_block else writer
            self._apply(piece, evidence.verdict(writer))

    def _apply(self, piece: _Piece, verdict: Verdict) -> None:
        as_text, dropped = self._rules[RuleId.LITERAL_BACKSLASH], self._rules[RuleId.NEEDLESS_ESCAPE]
        for names, kind, rule in (
            (verdict.text, Kind.STRAY, as_text),
            (verdict.dropped, Kind.CHARACTER, dropped),
        ):
            for name in names:
                token = name if isinstance(name, str) else piece.token_at(name)
                piece.changes[name] = _make(_Change, (kind, _meaning(kind, token), rule))
        for at in verdict.continued:
            piece.changes[at] = _Change(Kind.STRAY, "\\\\\\", as_text)
        if not (verdict.text or verdict.dropped) and all(rule.risk is Risk.SAFE for rule in piece.rules()):
            for at in islice(verdict.doubts, 1):  # one is enough to set the risk
                change = piece.changes[piece.token_at(at)]
                rules = [self._rules[RuleId.DOUBTFUL_ESCAPE], *filter(None, [change.rule])]
                piece.changes[at] = change._replace(rule=self._worst(rules))

    def _edits(self, piece: _Piece, quoting: Rule) -> list[Edit]:
        """A guess at a quote stays in sight, as does what the dialect forbids."""
        rules = piece.rules()
        if not rules:
            return []
        worst, is_guess = self._worst(rules), '"' in piece.raw and quoting.risk is not Risk.SAFE
        if is_guess or not self._bundles or worst.feature not in self.features:
            return piece.edits()
        bundle = Bundle(piece.rewritten())
        bundle.unpack, bundle.rule = piece.edits, BUNDLED[worst.risk]
        rule = quoting if rules.count(quoting) == len(rules) else bundle.rule
        return [_make(Edit, (piece.start, piece.start + len(piece.text), bundle, rule))]

    def _worst(self, rules: list[Rule]) -> Rule:
        """One that the dialect forbids, or else the riskiest."""
        return max(rules, key=lambda rule: (rule.feature not in self.features, SEVERITY[rule.risk]))


def _joined(pieces: list[Inside]) -> Inside:
    writers = {each.writer for each in pieces if each.writer}
    return Inside(
        [edit for each in pieces for edit in each.edits],
        total(each.signs for each in pieces),
        min(writers, default=None),  # the one that shows least, and so the first to differ from the whole
        sum(each.backslashes for each in pieces),
    )


class _Piece:
    """A string, or part of a long one, and what becomes of its tokens."""

    tokens: Tokens | None = None  # set if it has a backslash
    signs = Signs()
    writer: Writer | None = None

    def __init__(
        self, text: str, start: int, split: Callable[[str], list[str]], token: re.Pattern[str]
    ) -> None:
        self.text = text
        self.start = start
        self._token = token
        # By token, and by offset for those that differ from others with their spelling.
        self.changes: dict[str | int, _Change] = {}
        self.parts = split(text)
        plain = "\\".join(self.parts[::2])  # which leaves the parts apart when it is encoded
        self._encoded = encode_basestring(plain)[1:-1]
        self.raw: dict[str, int] = {}
        if surplus := len(self._encoded) - len(plain) - len(self.parts) // 2:
            self.raw = {each: count for each in '\n"' if (count := plain.count(each))}
            if surplus > sum(self.raw.values()):
                self.raw = Counter(filter(None, token.findall(plain.replace("\\", " "))))
                self._encoded = encode_basestring(plain.replace("\r\n", "\n"))[1:-1]

    def token_at(self, at: int) -> str:
        assert self.tokens
        return self.tokens.tokens[bisect_left(self.tokens.offsets, at)]

    def inside(self, edits: list[Edit]) -> Inside:
        return _make(Inside, (edits, self.signs, self.writer, self.text.count("\\")))

    def rules(self) -> list[Rule]:
        return [rule for _, _, rule in self.changes.values() if rule]

    def rewritten(self) -> str:
        if not self.tokens:
            return self._encoded
        parts, changes = self.parts.copy(), self.changes
        if self.raw:
            parts[::2] = self._encoded.split("\\\\")
        written = {name: change.written or "" for name, change in changes.items()}
        parts[1::2] = map(written.__getitem__, self.tokens.tokens)
        for name in changes:
            if isinstance(name, int):
                parts[2 * bisect_left(self.tokens.offsets, name) + 1] = written[name]
        return "".join(parts)

    def edits(self) -> list[Edit]:
        edits, start, changes = [], self.start, self.changes
        for found in self._token.finditer(self.text):
            if token := found[1]:
                at = found.start(1)
                kind, written, rule = changes.get(at) or changes[token]
                if rule is None:
                    continue
                if kind == Kind.STRAY and written == "\\" + token:  # what follows the backslash is left alone
                    token, written = "\\", "\\\\"
                edits.append(_make(Edit, (start + at, start + at + len(token), written, rule)))
        return edits


@lru_cache(maxsize=256)
def _meaning(kind: str, token: str) -> str | None:
    """As the inside of a JSON string."""
    if kind == Kind.VALID:
        return token
    if kind == Kind.NOTHING:
        return ""
    if kind == Kind.CHARACTER:
        return escape(token[1:])
    if kind != Kind.DECODE:
        return encode_basestring(token.replace("\r\n", "\n"))[1:-1]
    if token[1] in "01234567":  # the codec warns of those above \377
        return escape(chr(int(token[1:], 8)))
    try:
        return escape(codecs.decode(token, "unicode_escape"))
    except UnicodeError:
        return None
