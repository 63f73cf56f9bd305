"""Reads the values at the places that the segmenter stops at, and lists those that may be the answer."""

from __future__ import annotations

import re
from bisect import bisect_right
from enum import Enum
from operator import attrgetter
from typing import NamedTuple

from almostjson.dialect import extensions_of
from almostjson.grammar.markers import Kind
from almostjson.grammar.names import RegionKind
from almostjson.parser.policy import with_each_quote
from almostjson.parser.reading import Reading
from almostjson.reply import appearance, constructs, continuation
from almostjson.reply.blockquotes import Blockquote, blockquote_at
from almostjson.reply.candidates import Candidate, Grade, Setting
from almostjson.reply.other_formats import front_matter_end
from almostjson.reply.policy import grade_of
from almostjson.reply.quotations import Quotations
from almostjson.reply.segmenter import Fence, Role, Segmenter
from almostjson.reply.source import ITEM, KEY, QUOTE, SCALAR, VALUE_BEGINS, Source, users_first_tokens
from almostjson.rules import TRUNCATING
from almostjson.text.edits import Edit, Span
from almostjson.text.regexes import compiled
from almostjson.text.strict import skip_blank, value_at

# The places where a value may begin: a bracket, a quoted key, or the bracket before some arguments.
_STARTS = (
    "(?#opener)",
    rf"(?#quoted-key)[ \t]*(?#colon)(?={VALUE_BEGINS})",
    r"(?#call-opener)(?!\s*[^\W\d]+ [^\W\d]+[ :])"  # not words, but data
    r"(?=(?:(?!(?#call-closer))[\s\S]){0,400}?(?:=|(?#opening-quote)|(?#opener)|(?#call-opener)))",
)
_MAY_BE_STRICT = compiled(r"""\{\s*["}]|\[\s*[-0-9"tfn{\[\]]""")  # a failed scan is slow
_PREFIXED_STRING = rf"\w{{1,2}}(?:(?:{QUOTE}){{1,3}}\s*(?#opener)|(?#quoted-line)\s*\Z)"
_PROSE = rf"(?!{_PREFIXED_STRING}|(?#literal)\b)[^\W\d]|(?#emphasis)|(?#tag)|\Z"
_FENCE_OR_MEMBER = rf"(?#fence)|{KEY}{VALUE_BEGINS}"
_BARE_ITEMS = rf"{ITEM}(?#comma)(?!(?<=[0-9].)[0-9]{{3}}\b){VALUE_BEGINS}"  # but 1,000 is one number
PREFILLED = rf'\w[\w .$-]{{0,80}}"\s*(?#colon){VALUE_BEGINS}'
_DATA = rf"(?#opener)|{QUOTE}|[0-9](?#comma)"
_NOTATION = r"(?<=[A-Za-z0-9_^\\$])(?:(?#opener)[\w +*/^\\.-]{1,80}(?#closer))+"  # x[i], \frac{1}{2}
_IN_A_NAME = (  # as in 2-[4-(2-ethyl)phenoxy]propanol
    r"(?:(?#opener)|(?#call-opener)){1,9}[0-9][0-9,']{0,20}-(?:[A-Za-z]|(?#opener)|(?#call-opener))"
    r"(?:(?!(?#colon)).){1,200}?(?#closer)-?[A-Za-z0-9]"
)
_TAG_OR_MENTION = (
    r"(?!(?#opener)(?#literal)(?#closer))(?#tag)"
    r"|(?#after-quote)(?<=(?P<quote>.))(?#opener)(?P=quote)(?=[ .,;])"  # the character '['
)
_MEMBERS_AND_CLOSER = (
    r"(?:(?<=[^\W\d] )|(?<=[^\W\d]: ))"  # after a word
    rf"{KEY}\s*{SCALAR}\s*(?#comma)\s*{KEY}(?s:.){{0,2000}}?(?#object-closer)"
)
# Only the last two of a run of braces can open an object.
_BRACES = r"(?:(?#object-opener)\s*){1,1000}(?=(?#object-opener)\s*(?#object-opener))"
_FIELDS = r"(?#object-opener)\w+(?:=|(?#colon))"  # after a name, as Java and Go print an object
_REST_OF_STRING = r"(?:(?!(?#closing-quote)).){0,200}(?#closing-quote)\s*(?=(?#comma)|(?#closer))"
_MOST_DOUBTFUL = 50  # unlikely places are read only so many times, or code full of brackets would be slow


class Reach(Enum):
    """How far a scan goes. The risk is known once the answer has an equal, and nothing can outrank it."""

    ANSWER = "stops there"
    RECORD = "stops there only if those are the first two candidates, as in a long run of values"
    EVERY_VALUE = "never stops"


class Checkpoint(NamedTuple):
    """What a scan that begins in the middle of a reply must know of the text before it."""

    fence: Fence | None = None
    is_settled: bool = False  # as the segmenter has it
    begins_block: bool = False


class Scan:
    """`candidates` are in order, none inside another. `foreign` are calls and the like that hold a container.

    `known` is a reading that was already made. Each `_at_` method gives the place to go on from.
    """

    def __init__(
        self,
        source: Source,
        start: int,
        known: Reading | None = None,
        is_quoted: bool = False,
        context: Checkpoint | None = None,
    ) -> None:
        self.source = source
        starts = (*_STARTS, *users_first_tokens(source.dialect))
        self.segmenter = Segmenter(source, starts, start, False if is_quoted else None)
        self.stopped_early: Reach | None = None  # the farthest reach that ends here
        self._known = known
        self._first = skip_blank(source.text, start)
        self._front_matter_end = front_matter_end(source, start)
        self._false_starts = 0
        self._quoted_line = len(source.text) if is_quoted else -1  # the last that was looked at
        self._reach = Reach.EVERY_VALUE
        self._compared = 0  # how many candidates there were when stopping was last thought of
        self._goes_on_at = -1
        self.discard()
        self.has_discarded = False
        if context:
            self.segmenter.fence, self.segmenter.is_settled = context.fence, context.is_settled
            self._goes_on_at, self._first = -1 if context.begins_block else start, -1

    def discard(self) -> None:
        self.has_discarded = True
        self.candidates: list[Candidate] = []
        self.foreign: list[Span] = []
        self._blocks: list[tuple[int, Setting]] = []  # the text, each fence, and what follows reasoning
        self._doubtful: list[tuple[int, Setting]] = []  # read only if nothing better is found
        self._bracket: Span = (0, 0)  # the outermost one that was taken for prose

    def run(self, reach: Reach = Reach.EVERY_VALUE) -> Scan:
        self._reach = reach
        self.segmenter.run(self)
        if not any(candidate.grade is Grade.REAL for candidate in self.candidates):
            self._read_the_doubtful()
        return self

    def is_in_code(self, pos: int) -> bool:
        """Whether it is in a fence of another language."""
        fence = self._fence_at(pos)
        return bool(fence and fence.label and not fence.is_json)

    def _fence_at(self, pos: int) -> Fence | None:
        fences, last = self.segmenter.fences, self.segmenter.fence
        at = bisect_right(fences, pos, key=lambda each: each[1])
        fence = fences[at][0] if at < len(fences) else last
        return fence if fence and fence.content <= pos else None

    def checkpoint(self, limit: int) -> tuple[int, Checkpoint] | None:
        """A place up to `limit` where a later scan can resume: after a value, reasoning or a sentence."""
        segments = self.segmenter.segments
        at = bisect_right(segments, limit, key=lambda segment: segment.end)
        if at == len(segments) or segments[at].role in (Role.REASONING, Role.REASONING_MARKER):
            return None
        role, pos, _ = segments[at]
        if role is Role.PROSE:
            pos = max(pos, *(self.source.text.rfind(mark, pos, limit) + 1 for mark in ("\n", ". ", "。")))
        spans = [
            self._bracket,
            *self.foreign,
            *((each.reading.start, each.reading.stop) for each in self.candidates),
        ]
        before = [each for each in self.candidates if each.reading.start < pos][-1:]
        if any(start < pos < end for start, end in spans) or any(each.in_quotation for each in before):
            return None
        first = before[0].reading.stop if before else self.segmenter.start
        markers = [each for each in segments if each.role is Role.REASONING_MARKER]
        passed = [each.end for each in markers if each.end <= pos]
        if pos == self.segmenter.start or Quotations(self.source, max([first, *passed])).around(pos, pos):
            return None
        is_settled, fence = self.segmenter.is_settled and bool(passed or not markers), self._fence_at(pos)
        return pos, Checkpoint(fence, is_settled, pos in passed or bool(fence and fence.content == pos))

    def begin_block(self, pos: int) -> int:
        """Reads a value that follows comments, or a scalar that is all of the text or fence."""
        if pos == self._goes_on_at:
            return pos
        source, first = self.source, skip_blank(self.source.text, pos)
        setting = self._setting_at(first, is_apart=True)
        self._blocks.append((first, setting))
        if source.match("(?#opener)", first) or self._false_starts > _MOST_DOUBTFUL:
            return first
        start, comments = appearance.margin_at(source, first)
        if start > first and source.match("(?#opener)", start):
            self.segmenter.quotations.pass_over(start)
            return self._at_opener(start, comments)
        if source.match(PREFILLED, start) and (end := self._at_prefilled(start, setting)):
            return end
        is_prose = not extensions_of(source.dialect) and source.match(_PROSE, start)
        if is_prose or source.match(_FENCE_OR_MEMBER if comments else "(?#fence)", start):
            return first
        if self.is_in_code(first) and not source.match("(?#call-opener)", start):
            return first
        return self._read_block(first, setting) or first

    def read(self, which: int, found: re.Match[str]) -> int:
        source, start = self.source, found.start()
        if len(self.candidates) > max(1, self._compared) and self._stops_at(start):
            return len(source.text)
        quotation = self.segmenter.quotations.block_at(start)
        if quotation and quotation.kind == Kind.FOREIGN:
            fence = None if quotation.closed else source.search(r"\n[ \t]*(?#fence)", start)
            self.segmenter.quotations.forget(quotation.start)
            return self._take_for_foreign(quotation.start, fence.start() if fence else quotation.end)
        if quotation and quotation.start > self._quoted_line and quotation.kind == RegionKind.LINE_QUOTATION:
            self._quoted_line = quotation.start
            if blockquote := blockquote_at(source, quotation.start):
                return self._in_blockquote(blockquote)
        if which == 0:
            return self._at_opener(start)
        return (self._at_member, self._at_call, self._at_construct)[min(which, len(_STARTS)) - 1](found)

    def _stops_at(self, pos: int) -> bool:
        candidates, is_first_time = self.candidates, not self._compared
        self._compared = len(candidates)
        if (
            is_first_time
            and self._reach is not Reach.EVERY_VALUE
            and self._is_decided(candidates[0], candidates[1], pos)
        ):
            self.stopped_early = Reach.RECORD
        elif self._reach is Reach.ANSWER and len(candidates) <= _MOST_DOUBTFUL and pos >= self._bracket[1]:
            best = max(candidates[:-1], key=attrgetter("rank"))
            if (best.in_json_fence or not self.segmenter.fence) and self._is_decided(
                best, candidates[-1], pos
            ):
                self.stopped_early = Reach.ANSWER
        return self.stopped_early is not None

    def _is_decided(self, best: Candidate, other: Candidate, pos: int) -> bool:
        if best.rank != other.rank or best.grade is not Grade.REAL:
            return False
        no_better_fence = best.in_json_fence or (
            best.setting >= Setting.BARE and not self.source.search("(?#fence)", pos)
        )
        return no_better_fence and self.segmenter.lone_closer(pos, len(self.source.text)) is None

    # The places.

    def _in_blockquote(self, blockquote: Blockquote) -> int:
        for inner in Scan(blockquote.inner, 0, is_quoted=True).run().candidates:
            candidate = Candidate(self.source, blockquote.placed(inner.reading), Setting.QUOTED)
            candidate.grade = inner.grade
            self.candidates.append(candidate)
            self.segmenter.take(Role.VALUE, candidate.reading.start, candidate.reading.end)
        return blockquote.end

    def _at_opener(self, start: int, comments: list[Edit] | None = None) -> int:
        source = self.source
        leads = comments is not None or self._leads(start)
        if not leads and (notation := source.match(_NOTATION, start)):
            return notation.end()
        known = self._known if self._known and self._known.start == start else None
        reading = None if known else _strict(source, start)
        if reading is None and (passed := self._pass_unread(start, leads)):
            return passed
        reading = reading or among_text(source, start, known)
        reading.margins += comments or []
        return self._consider(reading, leads) or self._take_for_prose(start)

    def _pass_unread(self, start: int, leads: bool) -> int | None:
        """Where to go on from, if this opener is not worth asking the parser about now."""
        source = self.source
        if no_value := source.match(_TAG_OR_MENTION, start):
            return no_value.end()
        if appearance.has_quoted_member(source, start):
            return None
        may_be_data = appearance.may_be_data(source, start)
        if not (self._may_try() and (may_be_data or leads or extensions_of(source.dialect))):
            return self._take_for_prose(start)
        flat = source.match(appearance.FLAT, start)
        if not (flat or leads) and source.match(_IN_A_NAME, start):
            return self._take_for_prose(start)
        if not flat or (leads and continuation.ends_block(source, flat.end())):
            return None
        if may_be_data and (appearance.stands_out(source, start, flat.end()) or self._previous(start)):
            return None
        self._doubtful.append((start, self._setting_at(start, leads)))
        return flat.end()

    def _at_prefilled(self, start: int, setting: Setting) -> int | None:
        """The prompt wrote the object's brace and its first quote."""
        source = self.source
        candidate = Candidate(source, among_text(source, start), setting, leads=True)
        is_object = candidate.object and not candidate.broken
        is_closed = is_object and source.before(r"(?#object-closer)\Z", candidate.reading.end)
        if is_closed or (candidate.fills_block and not candidate.reading.stuck):
            return self._add(candidate, Grade.REAL)
        return None

    def _at_member(self, member: re.Match[str]) -> int:
        """Members in a sentence are only talked about, unless they are an object that has lost its opener."""
        source, start = self.source, member.start()
        starts_line = source.match(QUOTE, start) and appearance.starts_line(source, start)
        if not (starts_line or (source.match(_MEMBERS_AND_CLOSER, start) and self._may_try())):
            return start
        reading = among_text(source, start)
        if not starts_line and (reading.error or not source.before(r"(?#object-closer)\Z", reading.end)):
            self._false_starts += 1
            return start
        if isinstance(reading.value, str) or (reading.error and reading.end <= member.end()):
            return member.end()
        if starts_line and source.before(r"(?#closing-quote)(?#comma)\s*\Z", start):
            reading.error = continuation.has_no_beginning(source.text, start)
        return self._add(Candidate(source, reading, self._setting_at(start, bool(starts_line))), Grade.LOOSE)

    def _at_call(self, opener: re.Match[str]) -> int:
        source = self.source
        call = constructs.call_at(source, opener)
        if call is None:
            return opener.end()
        is_transparent = constructs.is_transparent(source, call)
        may_be_value = constructs.may_be_construct(source, call) and not source.match(_IN_A_NAME, call.start)
        if may_be_value and self._may_try():
            reading = _construct_at(source, call)
            if reading is None:
                self._false_starts += 1
            elif pos := self._consider(reading, self._leads(call.start)):
                return pos
            elif call.is_named:
                is_transparent = False  # the dialect knows the name, so it is no mere wrapper
        return opener.end() if is_transparent else self._take_for_foreign(call.start, call.end)

    def _at_construct(self, token: re.Match[str]) -> int:
        source, start = self.source, token.start()
        if not self._may_try() or source.match(r"(?<=\w)\w", start):
            return start
        reading = among_text(source, start)
        if reading.end <= token.end() and not isinstance(reading.value, dict | list):
            self._false_starts += 1  # one scalar token, as any word may be
            return start
        if pos := self._consider(reading, self._leads(start)):
            return pos
        return self._take_for_foreign(start, reading.end) if reading.error else start

    def _read_block(self, first: int, setting: Setting, is_late: bool = False) -> int | None:
        start, comments = appearance.margin_at(self.source, first)
        reading = _whole_block(self.source, start, setting > Setting.BARE)
        if reading is None:
            self._false_starts += 1
            return None
        reading.margins = comments + reading.margins
        candidate = Candidate(self.source, reading, setting)
        # A number in a plain fence is often a program's output, shown before the answer.
        candidate.grade = Grade.SLIGHT if setting is Setting.FENCE and candidate.scalar else Grade.REAL
        if is_late:
            self.candidates.append(candidate)
            return None
        return self._add(candidate, candidate.grade)

    def _read_the_doubtful(self) -> None:
        source = self.source
        for start, setting in self._doubtful[:_MOST_DOUBTFUL]:
            candidate = Candidate(source, among_text(source, start), setting)
            candidate.grade, end = grade_of(candidate), candidate.reading.end
            overlaps = any(start < each.reading.end and each.reading.start < end for each in self.candidates)
            if candidate.grade and not overlaps and not continuation.is_entry(source, 0, start, end):
                self.candidates.append(candidate)
        self.candidates.sort(key=lambda candidate: candidate.reading.start)
        for start, setting in () if self.candidates else self._blocks[:_MOST_DOUBTFUL]:
            self._read_block(start, setting, is_late=True)

    # What was read.

    def _may_try(self) -> bool:
        fence = self.segmenter.fence
        return self._false_starts <= _MOST_DOUBTFUL or bool(fence and fence.is_json)

    def _leads(self, start: int) -> bool:
        return bool(self._blocks) and self._blocks[-1][0] == start

    def _previous(self, start: int) -> Candidate | None:
        last = self.candidates[-1] if self.candidates else None
        return last if last and skip_blank(self.source.text, last.reading.stop) == start else None

    def _setting_at(self, start: int, is_apart: bool) -> Setting:
        """In a fence of another language, a value is code unless it leads the fence or follows another."""
        fence = self.segmenter.fence
        if fence is None:
            return Setting.QUOTED if start < self._front_matter_end else Setting.BARE
        if fence.is_json:
            return Setting.JSON_FENCE
        return Setting.FENCE if is_apart or self._previous(start) else Setting.QUOTED

    def _consider(self, reading: Reading, leads: bool) -> int | None:
        """Gives None for a false start, whose inside is still to be seen."""
        source, start = self.source, reading.start
        candidate = Candidate(source, reading, self._setting_at(start, leads), leads, self._previous(start))
        grade = grade_of(candidate)
        if grade is Grade.NONE:
            is_false_start = reading.error or reading.cost
            self._false_starts += bool(is_false_start)
            return None if is_false_start else reading.end
        if constructs.holds_as_entry(source, self._bracket, reading):
            outer, self._bracket = among_text(source, self._bracket[0]), (0, 0)
            if outer.end >= reading.end:
                while self.candidates and self.candidates[-1].reading.start > outer.start:
                    self.candidates.pop()
                return self._add(Candidate(source, outer, candidate.setting), max(grade, Grade.SLIGHT))
        floor = max(self.candidates[-1].reading.stop if self.candidates else 0, self._bracket[1])
        if not reading.error and continuation.is_entry(source, floor, start, _own_end(reading)):
            reading.error, grade = continuation.has_no_beginning(source.text, start), min(grade, Grade.LOOSE)
        return self._add(candidate, grade)

    def _add(self, candidate: Candidate, grade: Grade) -> int:
        reading, segmenter = candidate.reading, self.segmenter
        if (reading.error or reading.cost) and reading.start > self._first:
            closer = segmenter.lone_closer(reading.start, reading.end)
            while closer and self._is_in_string(closer, reading):
                closer = segmenter.lone_closer(closer + 1, reading.end)
            if closer:
                segmenter.quotations.pass_over(closer)
                return closer  # it was a draft, which the model left open
        if reading.error and reading.error.code == "restarted":
            reading.end = reading.stop = reading.error.pos
            grade = Grade.LOOSE
        end = max(reading.stop, reading.start + 1)
        quotation = segmenter.quotations.around(reading.start, end)
        if (
            quotation
            and quotation.closed
            and not (quotation.kind == RegionKind.INLINE_QUOTATION and candidate.apart)
        ):
            candidate.setting = Setting.QUOTED
        candidate.grade = grade
        candidate.in_quotation = quotation is not None and quotation.kind != RegionKind.INLINE_QUOTATION
        self.candidates.append(candidate)
        return segmenter.take(Role.VALUE, reading.start, end)

    def _is_in_string(self, pos: int, reading: Reading) -> bool:
        """Whether it stands in one that ends well, before the reading's first trouble."""
        rest = self.source.match(_REST_OF_STRING, pos)
        last = with_each_quote(reading.edits[-1:])[-1:]
        trouble = [*reading.failures[:1], *(edit.start for edit in last), reading.end]
        return rest is not None and rest.end() <= min(trouble)

    def _take_for_prose(self, opener: int) -> int:
        source = self.source
        if opener >= self._bracket[1] and (
            source.match(_FIELDS, opener) or not appearance.is_subscript(source, opener)
        ):
            self._bracket = opener, appearance.balanced_end(source, opener, within_paragraph=True)
        run = source.match(_BRACES, opener)
        return run.end() if run else opener + 1

    def _take_for_foreign(self, start: int, end: int) -> int:
        if constructs.holds_container(self.source, start, end):
            self.foreign.append((start, end))
        return self.segmenter.lone_closer(max(start, self.segmenter.pos), end) or end


def among_text(source: Source, start: int, known: Reading | None = None, widens: bool = True) -> Reading:
    """The value at `start`, whatever follows it. `known` is the parser's reading there, if it was asked."""
    text = source.text
    rest_cost = continuation.cost_among_text(source)
    reading = known or source.reader.read(text, start, source.budget, rest_cost, widens)
    source.charge_for_reading(start, reading.end)
    if reading.stuck:
        if source.match("(?#opener)", start):
            reading.end = max(appearance.balanced_end(source, start), reading.end)
        reading.stop = reading.end
        return reading
    for each in (reading, *reading.rivals):
        _with_trailing_comments(source, each)
    if reading.edits and not reading.error and continuation.looks_like_more(source, reading.stop):
        is_plain = reading.cost <= continuation.STRAY_COST and continuation.is_member(source, reading.stop)
        reading.error = None if is_plain else continuation.ended_too_soon(text, reading.end)
    return reading


def _own_end(reading: Reading) -> int:
    """Before a last closer that was dropped as one too many."""
    last = reading.edits[-1] if reading.edits else None
    return last.start if last and last.end == reading.end and not last.replacement else reading.end


def _strict(source: Source, start: int) -> Reading | None:
    """A valid container that does not seem to go on."""
    found = value_at(source.text, start) if _MAY_BE_STRICT.match(source.text, start) else None
    if found is None or continuation.looks_like_more(source, found[1]):
        return None
    return _with_trailing_comments(source, source.valid_reading(start, *found))


def _with_trailing_comments(source: Source, reading: Reading) -> Reading:
    """Comments belong to the value if nothing else follows. Otherwise one may be a Markdown heading."""
    stop, edits = appearance.margin_at(source, reading.end)
    is_margin = edits and continuation.ends_block(source, stop)
    reading.stop, reading.margins = (stop, edits) if is_margin else (reading.end, [])
    return reading


def _whole_block(source: Source, start: int, fenced: bool) -> Reading | None:
    """A scalar, tuple or bare list that is all of the text or of its fence."""
    text = source.text
    rest_cost = continuation.cost_if_whole_block(source) if fenced else continuation.cost_if_whole_text
    scalar = value_at(text, start)
    if scalar and rest_cost(text, scalar[1]) == 0:
        return source.valid_reading(start, *scalar)
    is_tuple = bool(source.match("(?#call-opener)", start))
    widens = is_tuple or bool(source.match(_BARE_ITEMS, start))
    reading = source.reader.read(text, start, source.budget, rest_cost, widens)
    source.charge_for_reading(start, reading.end)
    if reading.stuck:
        return None
    if reading.error:
        is_data = reading.error.code == "action" or (is_tuple and source.search(_DATA, start, reading.end))
        return reading if is_data else None
    # An apostrophe or a quoted word may open prose, and quotes may be put around a whole document.
    is_quoting = text[start] != '"' or source.match("(?#opener)", skip_blank(text, start + 1))
    is_prose = is_quoting or (widens and reading.edits[-1:] and reading.edits[-1].rule.id in TRUNCATING)
    return None if reading.cost and isinstance(reading.value, str) and is_prose else reading


def _construct_at(source: Source, call: constructs.Invocation) -> Reading | None:
    """The reading of a call that the dialect knows as a value, whole or broken: `OrderedDict(...)`."""
    reading = among_text(source, call.start, widens=False)
    if not constructs.begins_as_construct(source, reading, call):
        return None
    is_open = not (call.is_named or source.before(r"(?#call-closer)\Z", call.end))
    if reading.stuck and is_open and reading.failures[0] == skip_blank(source.text, call.opener[1]):
        return None  # a parenthesis that never closes, with no value right after it
    if reading.stuck:
        reading = among_text(source, call.start)
    if reading.error:
        reading.end = reading.stop = max(reading.stop, call.end)
    is_remark = (
        not call.is_named and reading.cost and not appearance.stands_out(source, call.start, reading.end)
    )
    return None if is_remark else reading
