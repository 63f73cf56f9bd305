"""What is wrong inside a string, as the `//@ escape` terminals of a dialect tell it."""

from __future__ import annotations

import codecs
import re
from collections.abc import Callable, Iterable
from functools import cached_property, partial
from itertools import islice
from json.encoder import encode_basestring, encode_basestring_ascii
from operator import attrgetter
from typing import NamedTuple

from almostjson.actions.backslashes import CUES, Doubt, Evidence, Habit, Kind
from almostjson.errors import RepairError
from almostjson.grammar.composed import Grammar, Terminal
from almostjson.grammar.names import RuleId
from almostjson.rules import SEVERITY, Risk, Rule
from almostjson.text.edits import BUNDLED, Bundle, Edit, patch
from almostjson.text.strict import value_at

_SPECIAL = r'"\\\x00-\x1f'
_VALID = r'\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})'
_NEEDS_WORK = re.compile(f"[{_SPECIAL}]").search
# These overrule a valid escape, so they are no rivals in a dialect that lacks them.
_JUDGEMENTS = (Kind.COMMAND, Kind.SUSPECT, Kind.NEEDLESS)
_TEXT = (Kind.STRAY, Kind.COMMAND)
_VALID_KINDS = (Kind.VALID, Kind.SUSPECT)
_make = tuple.__new__  # twice as fast as calling a named tuple
_GROUP = attrgetter("lastindex")
_BUNDLE_RULES = list(BUNDLED.values())
_TO_BE_WEIGHED = len(_BUNDLE_RULES)
_FEW_MARKS = 3  # with the two that end every scan
_MARKS_IN_A_PIECE = 10_000  # a longer string is taken in pieces, each with one edit, to save memory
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


class _Scanner(NamedTuple):
    pattern: re.Pattern[str]  # finds the next character that needs a look
    kinds: dict[int, tuple[str, Rule]]  # by the group that matched


class Escapes:
    def __init__(self, grammar: Grammar, features: frozenset[str], bundles: bool = True) -> None:
        self.features = features
        self._bundles = bundles
        self._rules = grammar.rules
        self._terminals = [terminal for terminal in grammar.terminals.values() if terminal.note.escape]
        self._cues = {
            terminal.note.escape or "": terminal
            for terminal in self._terminals
            if terminal.note.escape in CUES and self._allows(terminal)
        }
        self.weighs_evidence = bool(self._cues)

    def _allows(self, terminal: Terminal) -> bool:
        return terminal.module.name in self.features

    @cached_property
    def _scanner(self) -> _Scanner:
        before: list[str] = []
        after: list[str] = []
        # The caller has the rule for a quote, and a valid escape needs none.
        unused = self._rules[RuleId.INNER_QUOTE]
        kinds = {"valid": (Kind.VALID, unused), "quote": (Kind.QUOTE, unused)}
        for each in sorted(self._terminals, key=lambda each: (not self._allows(each), -each.priority)):
            kind = each.note.escape or ""
            is_rival = "llm" in each.module.dialects and kind not in _JUDGEMENTS
            if each.note.rule and kind not in CUES and (self._allows(each) or is_rival):
                overrules = each.priority > 0 and self._allows(each)
                (before if overrules else after).append(f"(?P<{each.name}>{each.regex})")
                kinds[each.name] = kind, each.note.rule
        valid = f"(?={_VALID})(?:{'|'.join([*before, f'(?P<valid>{_VALID})'])})"
        choices = "|".join([valid, *after, '(?P<quote>")', r"[\s\S]", r"\Z"])
        pattern = re.compile(f"[^{_SPECIAL}]*(?:{choices})")
        return _Scanner(pattern, {pattern.groupindex[name]: kind for name, kind in kinds.items()})

    @cached_property
    def _severity_of(self) -> Callable[[int | None], int]:
        """By group: its risk's, if the mark is text whatever else the string holds."""
        severities: dict[int | None, int] = {
            group: SEVERITY[rule.risk]
            if kind in (*_TEXT, Kind.NEWLINE) and rule.feature in self.features and self._bundles
            else _TO_BE_WEIGHED
            for group, (kind, rule) in self._scanner.kinds.items()
        }
        return (severities | {None: 0}).__getitem__

    def edits_in_bulk(self, text: str, start: int, end: int) -> list[Edit]:
        """`edits` between JSON's own quotes. Where there is nothing to weigh, they come as one bundle."""
        quoting = self._rules[RuleId.INNER_QUOTE]
        if not _NEEDS_WORK(text, start, end):
            return []
        if end - start > _MARKS_IN_A_PIECE:
            is_valid = (value_at(text, start - 1) or (None, 0))[1] == end + 1
            return [] if is_valid else self.edits(text, start, end, quoting, '"')
        marks = list(self._scanner.pattern.finditer(text, start, end))
        severity = max(map(self._severity_of, map(_GROUP, marks)))
        if severity == _TO_BE_WEIGHED or len(marks) <= _FEW_MARKS:
            evidence = Evidence(text, start, end, '"', Habit.ESCAPES, self._cues)
            return self._with_doubt(evidence, self._piece(marks, evidence, quoting, False))
        bundle = Bundle(encode_basestring(text[start:end].replace("\r\n", "\n"))[1:-1])
        bundle.unpack = partial(self.edits, text, start, end, quoting, '"')
        bundle.rule = _BUNDLE_RULES[severity]
        return [_make(Edit, (start, end, bundle, bundle.rule))]

    def edits(
        self,
        text: str,
        start: int,
        end: int,
        quoting: Rule,
        closer: str,
        multiline: bool = False,
        habit: Habit = Habit.ESCAPES,
    ) -> list[Edit]:
        """The edits that make `text[start:end]` the inside of a JSON string.

        What only the change of delimiters calls for, such as escaping a `"`, goes under `quoting`.
        `habit` is what is known of the writer from outside this text.
        """
        if not _NEEDS_WORK(text, start, end):
            return []
        marks = self._scanner.pattern.finditer(text, start, end)
        evidence = Evidence(text, start, end, closer, habit, self._cues)
        if end - start <= _MARKS_IN_A_PIECE:
            edits = self._piece(marks, evidence, quoting, multiline)
        else:
            edits = []
            while piece := list(islice(marks, _MARKS_IN_A_PIECE)):
                evidence.start, evidence.end = piece[0].start(), piece[-1].end()
                found = self._piece(piece, evidence, quoting, multiline)
                edits += self._merged(text, found) if len(piece) == _MARKS_IN_A_PIECE else found
        return self._with_doubt(evidence, edits)

    def _with_doubt(self, evidence: Evidence, edits: list[Edit]) -> list[Edit]:
        if evidence.kept and evidence.is_in_doubt and all(edit.rule.risk is Risk.SAFE for edit in edits):
            return self._flagged(evidence.text, edits, evidence.kept)
        return edits

    def _piece(
        self, marks: Iterable[re.Match[str]], evidence: Evidence, quoting: Rule, multiline: bool
    ) -> list[Edit]:
        text, end, closer, kinds = evidence.text, evidence.end, evidence.closer, self._scanner.kinds
        edits: list[Edit] = []
        doubts: list[Doubt] = []
        for mark in marks:
            group = mark.lastindex
            if group is None:
                continue
            at, to = mark.span(group)
            kind, rule = kinds[group]
            if kind in _TEXT and not text.startswith(closer, at + 1, end):  # the commonest come first
                evidence.strays += 1
                edits.append(_make(Edit, (at, at + 1, "\\\\", rule)))
            elif kind == Kind.NEWLINE:
                evidence.raw_newlines += not multiline
                edits.append(_make(Edit, (at, to, "\\n", quoting if multiline else rule)))
            elif kind in _VALID_KINDS:
                doubts.append(_make(Doubt, (at, text[at + 1], kind)))
            elif kind == Kind.QUOTE:
                evidence.raw_quotes += closer == '"'
                edits.append(Edit(at, to, '\\"', quoting))
            elif kind == Kind.CONTROL:
                edits.append(Edit(at, to, escape(text[at]), quoting if multiline else rule))
            elif text.startswith(closer, at + 1, end):
                edits.append(Edit(at, at + 2, closer, quoting))
            else:
                doubts.append(Doubt(at, text[at + 1], kind))
                edits.append(Edit(at, to, _meaning(kind, text, at, to), rule))
        if not (doubts and self.weighs_evidence and (literal := evidence.text_among(doubts))):
            return edits
        if undone := {doubt.at for doubt in literal if doubt.kind not in _VALID_KINDS}:
            edits = [edit for edit in edits if edit.start not in undone]
        return sorted(edits + [self._as_text(text, doubt) for doubt in literal])

    def _as_text(self, text: str, doubt: Doubt) -> Edit:
        """The character after the backslash is left alone, unless JSON cannot hold it as it is."""
        width = 3 if text.startswith("\r\n", doubt.at + 1) else 2 if _NEEDS_WORK(doubt.letter) else 1
        written = text[doubt.at : doubt.at + width].replace("\r\n", "\n")
        return Edit(doubt.at, doubt.at + width, escape(written), self._rules[RuleId.LITERAL_BACKSLASH])

    def _flagged(self, text: str, edits: list[Edit], kept: Doubt) -> list[Edit]:
        """Records that an escape may have been text, though that changes no character."""
        rule = self._rules[RuleId.DOUBTFUL_ESCAPE]
        for index, edit in enumerate(edits):
            if edit.start <= kept.at < edit.end:
                edits[index] = edit._replace(rule=self._worst(rule, edit.rule))
                return edits
        return sorted([*edits, Edit(kept.at, kept.at + 2, text[kept.at : kept.at + 2], rule)])

    def _merged(self, text: str, edits: list[Edit]) -> list[Edit]:
        if not edits:
            return []
        start, end = edits[0].start, edits[-1].end
        rules = {id(edit.rule): edit.rule for edit in edits}
        return [Edit(start, end, patch(text, edits, start, end), self._worst(*rules.values()))]

    def _worst(self, *rules: Rule) -> Rule:
        """One that the dialect forbids, or else the riskiest."""
        return max(rules, key=lambda rule: (rule.feature not in self.features, SEVERITY[rule.risk]))


def _meaning(kind: str, text: str, start: int, end: int) -> str:
    found = text[start:end]
    if kind == Kind.NOTHING:
        return ""
    if kind != Kind.DECODE:
        return escape(found[1:])
    if found[1] in "01234567":  # the codec warns of those above \377
        return escape(chr(int(found[1:], 8)))
    try:
        return escape(codecs.decode(found, "unicode_escape"))
    except UnicodeError:
        raise RepairError(f"{found} names no character", text, start) from None
