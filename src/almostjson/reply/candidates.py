"""A value that might be the answer, and the features by which `policy` judges it."""

from __future__ import annotations

from enum import IntEnum
from typing import Any

from almostjson.caching import cached_property
from almostjson.dialect import extensions_of
from almostjson.grammar.names import RuleId
from almostjson.parser.reading import Reading
from almostjson.reply import appearance, continuation
from almostjson.reply.source import QUOTE, SCALAR, Source
from almostjson.rules import TRUNCATING

_LONGEST_REMARK = 400  # more text than this beside a value is a long reply
_NEARBY = 200  # characters
_LINK_TARGET = r"\([^()\s]*\)|(?P<reference>\[[^\[\]\s]*\])|:[ \t]"  # after the text of a Markdown link
_FOOTNOTE = r"\[\d+\]:? +\w"
_PLACEHOLDER = (
    r"<[^<>\n]{1,80}>|\.\.\.(?![a-z])|…|\{\w+\}"  # a gap to fill
    r"|(?:str(?:ing)?|int(?:eger)?|float|number|bool(?:ean)?|(?i:list|dict|array)|\w+_\w+)\b"  # a type
)
_STRICT_OBJECT = r'[\[{\s]{1,200}\\?"'
_STRING_ITEM = rf"(?#array-opener)(?:\s|(?#array-opener)|(?#comma)|{SCALAR}\s*(?#comma)){{0,200}}?{QUOTE}"
_INTRODUCED = r"(?:[:：=]|\bis|\bare)\s*\Z"
_DATA = rf"{QUOTE}|(?#object-opener)|(?#colon)"
_MATHEMATICS = r"\\[(\[]|\$|\\boxed"


class Grade(IntEnum):
    """How much a candidate looks like an answer."""

    NONE = 0  # prose, code or mathematics
    MENTIONED = 1  # in a sentence of a long reply
    SLIGHT = 2  # a citation, an empty container, a template
    LOOSE = 3  # members with no bracket around them
    REAL = 4


class Setting(IntEnum):
    """Where a candidate stands."""

    DRAFT = 0  # in reasoning that is never closed
    QUOTED = 1  # in a quotation, in code or in front matter
    BARE = 2
    FENCE = 3
    JSON_FENCE = 4


class Candidate:
    """`leads` if it begins the text, its fence or what follows reasoning. `previous` is right before it."""

    grade = Grade.NONE
    misfit = False  # it misses the schema, and the answer does not
    in_quotation = False  # also in one that is not closed, or not yet

    def __init__(
        self,
        source: Source,
        reading: Reading,
        setting: Setting,
        leads: bool = False,
        previous: Candidate | None = None,
    ) -> None:
        self.source = source
        self.reading = reading
        self.setting = setting
        self.leads = leads
        self.previous = previous

    @property
    def rank(self) -> tuple[Grade, Setting]:
        return self.grade, self.setting

    # What it holds.

    @property
    def broken(self) -> bool:
        return self.reading.error is not None

    @property
    def guessed(self) -> bool:
        return self.reading.cost > 0

    @property
    def scalar(self) -> bool:
        return not isinstance(self.reading.value, dict | list)

    @property
    def object(self) -> bool:
        return isinstance(self.reading.value, dict)

    @property
    def trivial(self) -> bool:
        return is_trivial(self.reading.value)

    @property
    def nested(self) -> bool:
        """Or it was whole, and is refused only since it seems to go on."""
        value = self.reading.value
        entries = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
        return (self.broken and value is not None) or any(isinstance(entry, dict | list) for entry in entries)

    @property
    def numbers(self) -> bool:
        """A list with nothing else, as an interval or a matrix is."""
        return isinstance(self.reading.value, list) and _is_numeric(self.reading.value)

    @property
    def cut_off(self) -> bool:
        reading = self.reading
        if reading.error:
            return self.grade is Grade.REAL and not self.source.before(r"(?#closer)\Z", reading.end)
        is_begun = bool(reading.value) or (self.source.text[reading.start - 1].isspace() and self.apart)
        return is_begun and any(edit.rule.id in TRUNCATING for edit in reading.edits[-1:])

    # How it is written.

    @cached_property
    def keyed(self) -> bool:
        """Its first key is in quotes."""
        return appearance.has_quoted_member(self.source, self.reading.start)

    @property
    def double_quoted(self) -> bool:
        return bool(self.source.match(_STRICT_OBJECT, self.reading.start))

    @property
    def strings(self) -> bool:
        """A list of them, however damaged. It must be closed, or any bracket before a quote would be one."""
        source, reading = self.source, self.reading
        return bool(source.match(_STRING_ITEM, reading.start) and source.before(r"(?#closer)\Z", reading.end))

    @property
    def users(self) -> bool:
        """It took a user's module to read it."""
        features = [added.name for added in extensions_of(self.source.dialect)]
        return bool(features) and any(edit.rule.feature in features for edit in self.reading.edits)

    @property
    def notation(self) -> bool:
        """A set, a subscript or the text of a link."""
        source, (start, end), value = self.source, self._span, self.reading.value
        if isinstance(value, list) and source.match("(?#object-opener)", start):
            return not self.users
        target = isinstance(value, list) and len(value) == 1 and source.match(_LINK_TARGET, end)
        is_link = target and not (target["reference"] and appearance.stands_out(source, start, target.end()))
        return bool(is_link) or appearance.is_subscript(source, start)

    @property
    def formula(self) -> bool:
        """A repr with no string in it, such as Pr(x=1)."""
        return not (
            self.source.match("(?#opener)", self.reading.start) or self.source.search(QUOTE, *self._span)
        )

    @property
    def balanced(self) -> bool:
        return self.reading.end == appearance.balanced_end(self.source, self.reading.start, True)

    @property
    def template(self) -> bool:
        """It breaks at a gap. But dots in a document of its own are entries left out."""
        error = self.reading.error
        if error is None or (error.rule == RuleId.ELLIPSIS and self.starts_line):
            return False
        return bool(self.source.match(_PLACEHOLDER, error.pos))

    @property
    def loose_record(self) -> bool:
        return appearance.is_loose_record(self.source, self.reading.start)

    @property
    def begins_as_data(self) -> bool:
        return appearance.may_be_data(self.source, self.reading.start)

    @cached_property
    def holds_data(self) -> bool:
        return self._holds(_DATA)

    @property
    def holds_container(self) -> bool:
        return self._holds("(?#opener)")

    # Where it stands.

    @cached_property
    def apart(self) -> bool:
        return appearance.stands_out(self.source, *self._span)

    @property
    def starts_line(self) -> bool:
        return appearance.starts_line(self.source, self.reading.start)

    @cached_property
    def fills_block(self) -> bool:
        return self.leads and continuation.ends_block(self.source, self.reading.stop)

    @property
    def in_json_fence(self) -> bool:
        return self.setting is Setting.JSON_FENCE

    @property
    def quoted(self) -> bool:
        return self.setting is Setting.QUOTED

    @property
    def draft(self) -> bool:
        return self.setting is Setting.DRAFT

    @cached_property
    def ends_reply(self) -> bool:
        return appearance.ends_text(self.source, self.reading.end)

    @property
    def short_reply(self) -> bool:
        length = self.source.forgotten + len(self.source.text)
        return length - (self.reading.end - self.reading.start) <= _LONGEST_REMARK

    @property
    def buried(self) -> bool:
        """In the middle of a long reply, a value in a sentence is working, not an answer."""
        return not (self.ends_reply or self.short_reply)

    @property
    def evident(self) -> bool:
        """Enough of it is data for a guess to be worth making in a sentence."""
        return self.keyed or self.ends_reply or self.users or self.strings

    @property
    def in_mathematics(self) -> bool:
        start = self.reading.start
        return bool(self.source.search(_MATHEMATICS, max(0, start - _NEARBY), start)) and not self.users

    @property
    def citation(self) -> bool:
        return len(self.reading.value) < 2 and not self.source.before(_INTRODUCED, self.reading.start)

    @property
    def footnote(self) -> bool:
        return bool(self.source.match(_FOOTNOTE, self.reading.start))

    @property
    def _span(self) -> tuple[int, int]:
        return self.reading.start, self.reading.end

    def _holds(self, regex: str) -> bool:
        return bool(self.source.search(regex, self.reading.start + 1, self.reading.end))


class Rival:
    """A candidate beside the answer. It has that candidate's features, and these."""

    def __init__(self, candidate: Candidate, answer: Candidate) -> None:
        self._candidate = candidate
        self._answer = answer

    def __getattr__(self, feature: str) -> Any:
        return getattr(self._candidate, feature)

    @property
    def as_good(self) -> bool:
        return self._candidate.rank >= self._answer.rank

    @property
    def as_well_placed(self) -> bool:
        return self._candidate.setting >= self._answer.setting

    @property
    def real(self) -> bool:
        return self._candidate.grade is Grade.REAL

    @property
    def loose(self) -> bool:
        return self._candidate.grade is Grade.LOOSE

    @property
    def restarted(self) -> bool:
        error = self._candidate.reading.error
        return error is not None and error.code == "restarted"

    @property
    def repeat(self) -> bool:
        ours, theirs = self._candidate.reading.value, self._answer.reading.value
        return ours == theirs and repr(ours) == repr(theirs)  # 1 is not True

    @property
    def alike(self) -> bool:
        return _resembles(self._candidate.reading.value, self._answer.reading.value)

    @property
    def corrects(self) -> bool:
        """It ends the text and has the answer's keys, or is broken and may have them."""
        later = self._candidate
        if later.reading.start < self._answer.reading.start or later.quoted:
            return False
        is_alike = self.real if later.broken else self.alike
        return is_alike and appearance.ends_text(later.source, later.reading.stop)


def is_trivial(value: Any) -> bool:
    """Empty, or a citation such as `[1]`."""
    return not value or (isinstance(value, list) and len(value) == 1 and type(value[0]) is int)


def _is_numeric(value: Any) -> bool:
    return all(map(_is_numeric, value)) if isinstance(value, list) else type(value) in (int, float)


def _resembles(value: Any, answer: Any) -> bool:
    """Objects that share a key, or lists whose first items are of one kind."""
    if isinstance(value, dict) and isinstance(answer, dict):
        return any(key in answer for key in value)
    if not (isinstance(value, list) and isinstance(answer, list) and answer) or is_trivial(value):
        return False
    return (
        _resembles(value[0], answer[0]) if isinstance(value[0], dict) else type(value[0]) is type(answer[0])
    )
