"""Follows the value that `repair` would choose, if the text ended where it now does.

While the reader is inside that value, nothing else looks at the text. Outside it, the reply is scanned from
the scan's last checkpoint, where a bracket or marker may have changed the choice. That happens only at
punctuation and line ends, and on the text up to there, so the chunks make no difference.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from almostjson.dialect import finds_payload
from almostjson.errors import RepairError
from almostjson.limits import Budget, Pace
from almostjson.options import Fit, Options
from almostjson.parser.incremental import Status, ValueReader
from almostjson.parser.reading import Reading
from almostjson.reply import continuation
from almostjson.reply.candidates import Candidate, Grade
from almostjson.reply.choice import Contest, choose
from almostjson.reply.patterns import patterns_of
from almostjson.reply.scan import Checkpoint, Scan
from almostjson.reply.source import QUOTE, Source, users_first_tokens
from almostjson.result import Result, offsets_of, recorded_edits
from almostjson.rules import TRUNCATING
from almostjson.text.buffer import Buffer
from almostjson.text.partial import is_final, partial
from almostjson.text.positions import Path
from almostjson.text.strict import BOM, skip_blank

_PUNCTUATION = re.compile(r"[^\w\s]|\n")
_HOLDS_A_STRING = re.compile(r'[{\[][^"]*"').match
_ENDS_REASONING = "(?#reasoning-closer)|(?#thought-closer)|(?#channel)"
_ENDS_BROKEN_VALUE = rf"{_ENDS_REASONING}|(?#fence)|\n(?:\r?\n|(?#opener)|(?#closer))"
_LIKELY_START = (
    rf"{_ENDS_REASONING}|(?#fence)|(?<![^\n])[ \t]{{0,40}}(?#opener)"
    rf"|(?#opener)(?=\s{{0,40}}(?:{QUOTE}|(?#opener)))"
)
_NOTATION = r"(?:[^\w\n\"']|\d|\w(?!\w\w)){0,30}?(?#closer)"  # after the opener of [2] or {x, y}
_POSSIBLE_START = (
    rf"(?#opener)(?<![\w\\^}}].)(?:(?<=[:：=] .)|(?<=[:：=].)|(?!{_NOTATION}))|(?#after-quote)(?#colon)"
    rf"|(?#call-opener)(?={QUOTE}|(?#opener)|\w{{1,40}}=)"
)
_BLOCK = 8192  # characters that are looked at in one go
_LOOK_BEHIND = 16
_REACH = 400  # characters after which a scan's verdict is final
_LONGEST_ASIDE = 100  # a longer list is no citation or interval, whatever sentence it began in
_STEPS_PER_CHARACTER = 0.5
_STEPS_PER_SCAN = 10

_OUTSIDE = (Status.STUCK, Status.ENDED)
_NOT_JSON = (*_OUTSIDE, Status.UNSURE)


class Answer:
    """`fits` is the schema's say on a value, and is told whether that is unfinished."""

    def __init__(
        self,
        text: Buffer,
        options: Options,
        fits: Callable[[Any, bool], bool] | None = None,
        watched: Path | None = None,
    ) -> None:
        self.reader: ValueReader | None = None
        self.candidate: Candidate | None = None  # None while the text only begins like JSON
        self.is_final = False  # no other value is looked for
        self._text, self._options, self._fits, self._watched = text, options, fits, watched
        self._pos = 0
        self._is_blank = True
        self._is_inside = False
        self._is_trusted = False  # the reader may go on where the text is no JSON
        self._checkpoint: tuple[int, Checkpoint | None] = 0, None
        self._earlier: list[Candidate] = []  # the best one before the checkpoint
        self._rejected = -1  # no value up to here is the answer
        self._starts = self._look_for()
        self._searched = 0  # no start is under way before here
        self._cause = 0  # the last start that was found
        self._due: int | None = None  # of the next scan
        self._is_likely = False
        self._pace = Pace(_STEPS_PER_CHARACTER)

    @property
    def started(self) -> bool:
        return self._shown is not None

    @property
    def value(self) -> Any:
        shown = self._shown
        return shown and shown.value

    @property
    def path(self) -> Path | None:
        """Of the innermost value that is open. None once the whole has ended."""
        shown = self._shown
        return shown.path if isinstance(shown, ValueReader) else None if shown else ()

    @property
    def _shown(self) -> ValueReader | Reading | None:
        """Where the reader is stuck, as at the marks of a blockquote, the scan may have read the value."""
        reader, candidate = self.reader, self.candidate
        if reader and reader.status is Status.STUCK and candidate and not _may_go_on(candidate):
            return candidate.reading
        return reader if reader and reader.started else None

    @property
    def is_announced(self) -> bool:
        """Whether it leads the text or a fence, or stands in a json fence, and so is no mere sample."""
        return self.candidate is None or self.candidate.leads or self.candidate.in_json_fence

    @property
    def _is_going_well(self) -> bool:
        """Whether the reader has found more than opening brackets in a value that is meant as one."""
        return bool(self.reader and self._is_trusted and self.reader.json.shown > self.reader.json.depth)

    def reject(self) -> None:
        assert self.reader is not None
        self._rejected, self._earlier = self.reader.start, []
        self.reader, self.candidate, self._is_inside = None, None, False

    def advance(self, end: int) -> None:
        while self._pos < end:
            if self.reader and self.is_final:
                self._pos = self.reader.advance(end)
            elif self.reader and self._is_inside:
                self._follow(self.reader, end)
            elif self._is_blank:
                self._begin(end)
            else:
                self._look(min(end, self._pos + _BLOCK))

    def _begin(self, end: int) -> None:
        text = self._text.between(self._pos, min(end, self._pos + _BLOCK))
        first = skip_blank(text, not self._pos and text.startswith(BOM))
        self._pos += first
        if first < len(text):
            self._is_blank, self.is_final = False, not finds_payload(self._options.dialect)
            self._checkpoint = self._pos, None
            self._read_from(self._pos, is_embedded=False)

    def _read_from(self, start: int, *, is_embedded: bool) -> None:
        dialect, limits = self._options[:2]
        self.reader = ValueReader(
            dialect,
            limits,
            source=self._text,
            start=start,
            rest_cost=lambda text, pos: continuation.cost_in_any_text(dialect, Budget(limits, 0))(text, pos),
            is_embedded=is_embedded,
            watched=self._watched,
        )
        self._is_inside = True

    def _follow(self, reader: ValueReader, end: int) -> None:
        until = _OUTSIDE if self._is_trusted else _NOT_JSON
        pos = self._pos = reader.advance(end, until)
        if reader.status not in until:
            return
        is_whole = reader.status is Status.UNSURE and reader.json.has_ended  # but for its escapes
        if not self._is_trusted and (
            is_whole or _HOLDS_A_STRING(self._text.between(reader.start, reader.pos))
        ):
            self._is_trusted = True
            if reader.status is Status.UNSURE:
                return self._follow(reader, end)
        self._is_inside, self._searched, self._due = False, pos, None
        is_sure = self._is_going_well and self.is_announced  # then a scan would only read it again
        self._starts = self._look_for(
            _ENDS_BROKEN_VALUE if is_sure and reader.status is Status.STUCK else None
        )
        if not is_sure:
            self._note(pos, is_likely=not self._is_trusted)

    def _note(self, pos: int, *, is_likely: bool) -> None:
        self._cause = self._due = pos
        self._is_likely |= is_likely

    def _look(self, end: int) -> None:
        first = max(0, min(self._searched, self._pos) - _LOOK_BEHIND)
        text = self._text.between(first, end)
        for mark in _PUNCTUATION.finditer(text, self._pos - first):
            pos = self._pos = first + mark.end()
            self._find_starts(text, first, mark.end())
            if self._due is not None and self._due <= pos and self._pace.allows(pos, self._is_likely):
                self._scan(pos)
            if (reader := self.reader) and (self._is_trusted or reader.status is Status.ENDED):
                reader.advance(pos)
                if reader.status is not Status.UNSURE:
                    self._is_inside = reader.status is Status.INSIDE
                if self._is_inside:
                    return
        self._pos = end

    def _find_starts(self, text: str, shift: int, end: int) -> None:
        while found := self._starts.search(text, self._searched - shift, end):
            if not is_final(found):
                self._searched = shift + found.start()
                return
            self._searched = shift + max(found.end(), found.start() + 1)  # a marker may only look ahead
            self._note(self._searched + 1, is_likely=found["likely"] is not None)

    def _look_for(self, only: str | None = None) -> re.Pattern[str]:
        dialect = self._options.dialect
        others = () if only else (_POSSIBLE_START, *users_first_tokens(dialect))
        return partial(patterns_of(dialect)["|".join((f"(?P<likely>{only or _LIKELY_START})", *others))])

    def _scan(self, end: int) -> None:
        """After a start the scans grow ever rarer, until it is out of reach."""
        (start, context), distance = self._checkpoint, end - self._cause
        self._due, self._is_likely = end + max(2 * distance, 1) if distance < _REACH else None, False
        budget = Budget(self._options.limits, end)
        allowed = budget.steps
        with suppress(RepairError, RecursionError):  # a limit, on which the end of the stream decides
            source = Source(self._text.whole()[:end], self._options.dialect, budget)
            self._weigh(Scan(source, start, context=context).run(), end)
        self._pace.charge(allowed - budget.steps + _STEPS_PER_SCAN, end - start, end)

    def _weigh(self, scan: Scan, end: int) -> None:
        followed = self.reader.start if self.reader else None
        entrants = [
            each
            for each in ([] if scan.has_discarded else self._earlier) + scan.candidates
            if each.reading.start > self._rejected and _is_entrant(each, each.reading.start == followed, end)
        ]
        chosen = self._best(scan, entrants, end)
        only = self._all_that_matters(scan, chosen, end)
        self._starts, self._due = self._look_for(only), None if only == _ENDS_BROKEN_VALUE else self._due
        self.candidate, self._is_trusted = chosen, True
        if chosen is None:
            self.reader = None
        elif chosen.reading.start != followed:
            self._read_from(chosen.reading.start, is_embedded=True)
        elif self.reader and self.reader.status is Status.UNSURE:
            self._is_inside = True
        if checkpoint := scan.checkpoint(end - _REACH):
            self._checkpoint = checkpoint
            best = self._best(scan, [each for each in entrants if each.reading.start < checkpoint[0]], end)
            self._earlier = [best] if best else []

    def _all_that_matters(self, scan: Scan, chosen: Candidate | None, end: int) -> str | None:
        """An expression for the only text that could change the choice, if not any value could."""
        last = scan.candidates[-1] if scan.candidates else None
        if scan.segmenter.reasoning_start is not None:
            return _ENDS_REASONING
        if chosen and self._is_decided(chosen):
            return _ENDS_REASONING + "|(?#fence)" * (not chosen.in_json_fence)
        is_inside = last and last.reading.end == end > last.reading.start + _LONGEST_ASIDE
        return _ENDS_BROKEN_VALUE if last and is_inside and last.broken and last.grade is Grade.REAL else None

    def _is_decided(self, chosen: Candidate) -> bool:
        """Whether only a value in a better place could take over."""
        if chosen.grade is not Grade.REAL or chosen.in_quotation or chosen.quoted or _may_go_on(chosen):
            return False
        return self._options.prefer == "first" and (not self._fits or self._fits(chosen.reading.value, False))

    def _best(self, scan: Scan, entrants: list[Candidate], end: int) -> Candidate | None:
        def fit(value: Any) -> Fit:
            is_open = value is entrants[-1].reading.value and _is_open(entrants[-1], end)
            return Fit.FITS if self._fits and self._fits(value, is_open) else Fit.MISSES

        options = self._options._replace(fit=fit if self._fits else None)
        return choose(Contest(scan, entrants, entrants), options)[0] if entrants else None


def _may_go_on(candidate: Candidate) -> bool:
    return candidate.broken or any(edit.rule.id in TRUNCATING for edit in candidate.reading.edits[-1:])


def _is_open(candidate: Candidate, end: int) -> bool:
    return len(candidate.source.text) == end and not candidate.broken and _may_go_on(candidate)


def _is_entrant(candidate: Candidate, is_followed: bool, end: int) -> bool:
    """A value that looks little like an answer is not taken up, but is not dropped either."""
    error = candidate.reading.error
    if error and error.pos <= candidate.reading.start:
        return False  # it is one part of something else
    if candidate.grade >= Grade.LOOSE or (is_followed and candidate.grade > Grade.MENTIONED):
        return True
    is_long = end - candidate.reading.start > _LONGEST_ASIDE
    return _is_open(candidate, end) and (is_long or candidate.keyed)


def up_to_cut(result: Result) -> str:
    """The result's JSON, less what was made up where the text was cut off."""
    if result.truncated:
        for edit, (start, _) in zip(recorded_edits(result), offsets_of(result).replacements, strict=True):
            if edit.rule.id in TRUNCATING and edit.replacement:
                # A number is whole only if something followed it.
                is_whole = edit.start < len(result.source) and result.text[start - 1 : start].isdigit()
                return result.text[:start] + " " * is_whole
    return result.text
