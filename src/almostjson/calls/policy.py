"""Whether what looks like a call is one, by its form and by where it stands in the reply."""

from __future__ import annotations

from enum import Enum, IntEnum

from almostjson.caching import cached_property
from almostjson.calls.context import ReplyContext
from almostjson.calls.drafts import Evidence
from almostjson.calls.runs import Run
from almostjson.grammar.markers import Kind
from almostjson.grammar.names import RegionKind
from almostjson.reply.quotations import Quotation
from almostjson.reply.segmenter import Segmenter
from almostjson.reply.source import Source
from almostjson.reply.table import Table

_LOOK_BACK = 200  # characters


class Verdict(Enum):
    """The words of a doubt finish the sentence "the call may not be meant, since it"."""

    TEXT = ""
    MADE = "made"
    INFERRED = "inferred"
    QUOTED = "may be part of a quotation"
    IN_CODE = "stands in a block of code or text"
    SAMPLE = "is introduced as a sample"
    DRAFT = "stands in reasoning that never ends"


class Lead(IntEnum):
    """What a call has before it on its line."""

    SENTENCE = 0
    INTRODUCTION = 1  # a bullet, a label, or a sentence that has ended
    NOTHING = 2


class Before:
    """What the reply has shown up to a place."""

    floor = 0  # the end of the last call, marker, fence or reasoning
    is_adjacent = True  # no prose has come since the floor
    has_prose = False
    last_call_end = -1
    last_sample_end = -1  # what follows a sample at once is one too
    damaged_data_end = 0  # by a guess, which may have swallowed a real call

    def lead(self, source: Source, pos: int) -> Lead:
        if pos == self.floor:
            return Lead.NOTHING
        earliest = max(self.floor, pos - _LOOK_BACK)
        start = max(earliest, source.text.rfind("\n", earliest, pos) + 1)
        if source.fills("(?#JOINED)" if start == self.last_call_end else "(?#OWN_LINE)", start, pos):
            return Lead.NOTHING
        return Lead.INTRODUCTION if source.fills("(?#INTRODUCED)", start, pos) else Lead.SENTENCE


class RunFeatures:
    """The features of a run at its place."""

    def __init__(
        self, reply: ReplyContext, segmenter: Segmenter, run: Run, before: Before, lead: Lead
    ) -> None:
        self._reply = reply
        self._segmenter = segmenter
        self._source = segmenter.source
        self._run = run
        self._before = before
        self._first = run.drafts[0] if run.drafts else None
        self.marked = run.evidence is Evidence.MARKER
        self.listed = run.evidence is Evidence.SHAPE
        self.begins_with_name = run.begins_with_name
        self.whole = run.is_whole
        self.lead = lead is not Lead.SENTENCE
        self.own_line = lead is Lead.NOTHING
        self.first = not before.has_prose
        self.in_data = run.start < before.damaged_data_end
        self.clean = run.is_plain
        self.in_fence = segmenter.fence is not None
        self.in_code = self.in_fence and not before.is_adjacent

    # Its form.

    @property
    def names_tool(self) -> bool:
        return any(self._reply.is_tool(draft.name) for draft in self._run.drafts)

    @property
    def evidence(self) -> bool:
        return self.names_tool or any(draft.evidence for draft in self._run.drafts)

    @property
    def shaped(self) -> bool:
        return self._first is not None and self._first.evidence >= Evidence.SHAPE

    @property
    def name_only(self) -> bool:
        return not (self._run.has_arguments or self.whole or (self._first and self._first.is_cut))

    @property
    def one_word(self) -> bool:
        """No bracket shows that it is a call with no arguments."""
        run = self._run
        return not (run.has_arguments or self._source.search("(?#call-opener)", run.start, run.end))

    @property
    def link(self) -> bool:
        run = self._run
        has_lost_opener = self.names_tool and self._source.match("(?#LIKE_ARGUMENTS)", run.end)
        return bool(run.evidence) and run.end < len(self._source.text) and not has_lost_opener

    @property
    def keywords(self) -> bool:
        return bool(self._first and (self._first.whole or any(each.key for each in self._first.arguments)))

    @property
    def plain(self) -> bool:
        first = self._first
        return bool(first and not first.error and not any(each.piece.refusal for each in first.arguments))

    # The text beside it.

    @property
    def goes_on(self) -> bool:
        return bool(self._source.match("(?#GOES_ON)", self._run.end))

    @property
    def ends_sentence(self) -> bool:
        return bool(self._source.match("(?#SENTENCE_END)", self._run.end))

    @property
    def next_item(self) -> bool:
        end = self._before.last_call_end
        return end >= 0 and self._source.fills("(?#NEXT_ITEM)", end, self._run.start)

    @property
    def after_call_in_fence(self) -> bool:
        fence = self._segmenter.fence
        return fence is not None and self._before.last_call_end > fence.content

    @property
    def shown(self) -> bool:
        """In a fence that is labelled as text."""
        fence = self._segmenter.fence
        return bool(fence and self._source.patterns["(?#SHOWS_TEXT)"].fullmatch(fence.label))

    @property
    def indented(self) -> bool:
        start = self._run.start
        return bool(
            self._source.patterns["(?#INDENTED)"].search(self._source.text, start - _LOOK_BACK, start)
        )

    @property
    def ends_reply(self) -> bool:
        return bool(self._source.match(r"(?#SCENERY)\Z", self._run.end))

    @property
    def sample(self) -> bool:
        source, before, start = self._source, self._before, self._run.start
        earliest = max(0, before.last_call_end, start - _LOOK_BACK)
        if before.last_sample_end >= earliest and source.fills("(?#SCENERY)", before.last_sample_end, start):
            return True
        words = "(?#SAMPLE)|(?#SUPPOSED)" if self.marked else "(?#SAMPLE)"
        return bool(source.patterns[words].search(source.text, earliest, start))

    @cached_property
    def quotation(self) -> Quotation | None:
        """A frame may begin with a quote of its own, as in `"[f(x=1)]"`."""
        start, end = self._run.start, max(self._run.end, self._run.start + 1)
        is_wrapped = not self.first and self._source.match("(?#opening-quote)(?#array-opener)", start)
        if is_wrapped:
            return Quotation(RegionKind.INLINE_QUOTATION, start, end)
        found = self._segmenter.quotations.around(start, end if self.whole else start + 1)
        return None if found and found.kind == Kind.FOREIGN and not found.closed else found

    @property
    def quoted(self) -> bool:
        """One that ends within the call may only seem to be a quotation."""
        quotation = self.quotation
        if not (quotation and quotation.closed):
            return False
        return quotation.end >= self._run.end or not self.whole or quotation.kind == RegionKind.LINE_QUOTATION

    @property
    def all_of_reply(self) -> bool:
        """The reply is nothing but calls in backticks."""
        return self.first and bool(self._source.match(r"[\s`]*`(?#SCENERY)\Z", self._run.end))

    @property
    def in_element(self) -> bool:
        return self._segmenter.quotations.element_around(self._run.start, self._run.end) is not None


_is_call = Table(
    # Only a tool's name tells these from words: a call that has lost its opener, and one that is all name.
    ("marked !lead !names_tool begins_with_name", False),
    ("marked !lead !names_tool one_word", False),
    ("marked", True),
    ("!evidence", False),
    ("!names_tool !listed !whole !keywords", False),
    ("in_data !clean", False),
    ("name_only lead !begins_with_name !link", True),
    ("name_only", False),
    # A list of calls to known tools is seldom anything else.
    ("names_tool listed lead", True),
    ("names_tool listed ends_sentence", True),
    ("!lead", False),
    ("whole goes_on", False),
    ("in_code !names_tool", False),
    ("shaped", True),
    ("first", True),
    # A lone name(...) is also how a program calls a function, and how a list of tools shows one.
    ("in_code !after_call_in_fence", False),
    ("keywords", True),
    ("plain own_line", True),
    ("plain next_item", True),
    otherwise=False,
)

_verdict = Table(
    ("quotation all_of_reply", Verdict.MADE),
    ("quotation quoted", Verdict.TEXT),
    ("quotation", Verdict.QUOTED),
    ("in_data", Verdict.QUOTED),
    ("in_element", Verdict.QUOTED),
    ("in_fence shown !first", Verdict.IN_CODE),
    ("in_fence shown !ends_reply", Verdict.IN_CODE),
    ("first !begins_with_name", Verdict.MADE),
    ("in_code marked", Verdict.IN_CODE),
    ("in_code !shaped", Verdict.IN_CODE),
    ("!first !in_fence indented", Verdict.IN_CODE),
    ("!first sample", Verdict.SAMPLE),
    ("marked begins_with_name !names_tool", Verdict.INFERRED),
    ("marked !lead goes_on", Verdict.INFERRED),
    ("marked in_fence", Verdict.INFERRED),
    otherwise=Verdict.MADE,
)


def verdict_on(features: RunFeatures) -> Verdict:
    return _verdict(features) if _is_call(features) else Verdict.TEXT
