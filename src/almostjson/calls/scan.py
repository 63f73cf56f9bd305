"""Reads the calls at the places that the segmenter stops at."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import NamedTuple

from almostjson.calls.context import ReplyContext
from almostjson.calls.drafts import Draft, Evidence, failed
from almostjson.calls.policy import Before, Lead, RunFeatures, Verdict, verdict_on
from almostjson.calls.rules import CALL_IN_PROSE, broken_call, cut_call
from almostjson.calls.runs import Run, best_run
from almostjson.errors import LimitError
from almostjson.grammar.names import RegionKind
from almostjson.parser.reading import no_cost
from almostjson.reply.segmenter import Role, Segmenter
from almostjson.reply.source import Source
from almostjson.retry import clip
from almostjson.text.strict import skip_blank, value_at

_COPIED_PER_MATCHED = 100  # characters, in the same time
_BEFORE_FRAME = r"[ \t]*(?:\r?\n[ \t]*){0,9}(?!\s|(?#reasoning)|(?#thought-opener)|(?#fence))"


class Found(NamedTuple):
    """The calls of one frame. The text of those in doubt stays in the content."""

    start: int
    end: int
    drafts: list[Draft]
    is_in_doubt: bool = False
    is_open: bool = False  # no marker closes it


def drafts_in(reply: ReplyContext) -> list[Draft]:
    """Most replies are nothing but frames that plainly hold calls. A test holds the scan to their answers."""
    text, pos, drafts, runs = reply.text, 0, list[Draft](), {}
    patterns = reply.formats.patterns
    while gap := patterns[_BEFORE_FRAME].match(text, pos):
        if (start := gap.end()) == len(text):
            return drafts
        if text[start].isalnum() and not patterns[reply.formats.landmarks].match(text, start):
            break
        run = runs[start] = best_run(reply, start, Evidence.NONE, Evidence.NONE)
        if not (run and run.is_plain and run.drafts and run.drafts[0].evidence) or run.begins_with_name:
            break
        drafts += run.drafts
        pos = max(run.end, start + 1)
    scan = CallScan(reply, Source(text, reply.options.dialect, reply.budget), None)
    scan.known = runs
    scan.finish()
    return scan.drafts


class CallScan:
    """`found` is in order. It is complete after `finish`, which weighs what only the whole reply shows."""

    def __init__(
        self, reply: ReplyContext, source: Source, in_reasoning: bool | None, start: int = 0
    ) -> None:
        self.reply = reply
        self.source = source
        (self._answer,) = source.patterns.regions[RegionKind.ANSWER]
        self._in_answer = False
        self.known: dict[int, Run | None] = {}  # the runs that were made before the scan, by their starts
        starts = (reply.formats.landmarks, f"(?#token)|{self._answer.closer}")
        self.segmenter = Segmenter(source, starts, start, in_reasoning)
        self.segmenter.on_marker = self._note_marker
        self.discard()
        self.before.floor = start

    def discard(self) -> None:
        self.found: list[Found] = []
        self.before = Before()
        self._stray: re.Match[str] | None = None  # a marker that no call has accounted for yet

    def begin_block(self, pos: int) -> int:
        opener = self.source.match(self._answer.opener, pos) if pos else None
        self._in_answer |= opener is not None
        return self._raise_floor(self.segmenter.take(Role.TOKEN, *opener.span())) if opener else pos

    def _note_marker(self, start: int, end: int) -> None:
        """A fence between two calls does not part them."""
        if self.segmenter.reasoning_start is None:
            self._pass(start)
        before = self.before
        if before.is_adjacent and before.floor == before.last_call_end:
            before.last_call_end = end
        self._raise_floor(end)

    def finish(self) -> list[Found]:
        self.segmenter.run(self)
        reasoning = self.segmenter.reasoning_start
        if reasoning is None:
            self._pass(len(self.source.text))
        self._give_up_on_stray()
        if reasoning is not None:
            self._doubt_drafts_from(reasoning)
        if not self.before.has_prose:
            return self.found
        found, self.found = self.found, []
        for each in found:
            drafts = [draft for draft in each.drafts if self.holds_among_prose(draft)]
            for draft in drafts:
                draft.doubts += [CALL_IN_PROSE] * (draft.evidence < Evidence.MARKER)
            self.found += [each._replace(drafts=drafts)] if drafts else []
        return self.found

    @property
    def drafts(self) -> list[Draft]:
        return [draft for found in self.found for draft in found.drafts]

    def holds_among_prose(self, draft: Draft) -> bool:
        return draft.evidence >= Evidence.SHAPE or self.reply.is_tool(draft.name)

    def _doubt_drafts_from(self, start: int) -> None:
        drafted = CallScan(self.reply, self.source, False, start)
        drafted.segmenter.ignore_reasoning()
        for each in drafted.finish():
            self._doubt(each.start, each.end, each.drafts, Verdict.DRAFT)

    def read(self, which: int, found: re.Match[str]) -> int:
        pos = found.start()
        if which:
            return self._at_token(found)
        self._pass(pos)
        lead = self.before.lead(self.source, pos)
        # Code in prose is not worth repairing, and there may be much of it.
        least = Evidence.SHAPE if self.before.has_prose else Evidence.NONE
        if not lead or pos < self.before.damaged_data_end:
            least = Evidence.MARKER
        run = self.run_at(pos, Evidence.MARKER if self._stray else Evidence.NONE, least)
        run = run and self._within_valid_data(run, least)
        if run and (run.is_whole or run.has_arguments or run.evidence < Evidence.MARKER):
            features = RunFeatures(self.reply, self.segmenter, run, self.before, lead)
            verdict = self.verdict_on(run, features)
            if verdict is not Verdict.TEXT:
                return self._take(run, verdict)
            if end := self._end_of_text(run, features):
                return self._leave(run, end)
        marker = self.reply.formats.marker.match(self.source.text, pos)
        return self._at_marker(marker, lead) if marker else self._at_unknown_frame(pos)

    def verdict_on(self, run: Run, features: RunFeatures) -> Verdict:
        return verdict_on(features)

    def run_at(self, pos: int, evidence: Evidence, least: Evidence) -> Run | None:
        """In a fence, text with no marker ends with the fence, unless it plainly goes on."""
        reply, text = self.reply, self.source.text
        if pos in self.known and not (evidence or least):
            return self.known.pop(pos)
        is_fenced = self.segmenter.fence and not (evidence or reply.formats.marker.match(text, pos))
        end = self.segmenter.fence_end(pos) if is_fenced else None
        if end is None or least is Evidence.MARKER or end == len(text):
            return best_run(reply, pos, evidence, least)
        self.source.charge(pos, characters=end // _COPIED_PER_MATCHED)
        inside = best_run(reply.of_string(text[:end]), pos, evidence, least)
        for draft in inside.drafts if inside else ():
            if draft.error:
                draft.error.doc = text
        if inside and inside.drafts and (inside.cost or inside.breaks_off):
            with suppress(LimitError):
                beyond = best_run(reply, pos, evidence, least)
                if not (beyond and beyond.is_clean):
                    return inside
                if not beyond.cost or self._holds_fences(beyond, inside):
                    return beyond
                if beyond.end >= end and beyond.cost < inside.cost:
                    inside.drafts[-1].is_cut = True  # the fence is likelier a part of an argument
        return inside

    def _holds_fences(self, beyond: Run, inside: Run) -> bool:
        """Whether a guess fills its fence, and takes in whole blocks that begin no call of their own."""
        source, reply = self.source, self.reply
        if beyond.breaks_off or not (inside.breaks_off or beyond.cost < inside.cost):
            return False
        (fence,), text = source.patterns.regions[RegionKind.FENCE], source.text
        inner = [*source.patterns[fence.opener].finditer(text, beyond.start, beyond.end)]
        if not inner or len(inner) % 2 or not source.match(r"\s*(?#fence)", beyond.end):
            return False
        runs = (
            best_run(reply, skip_blank(text, each.end()), Evidence.NONE, Evidence.SHAPE) for each in inner
        )
        return not any(self.holds_among_prose(draft) for run in runs if run for draft in run.drafts)

    def _within_valid_data(self, run: Run, least: Evidence) -> Run:
        """A valid value that holds no call is data, whatever a guess would join to it."""
        text, is_plain = self.source.text, run.is_clean and not run.cost
        valid = None if is_plain or run.evidence is Evidence.MARKER else value_at(text, run.start)
        if valid is None or run.end < valid[1] or not isinstance(valid[0], dict | list):
            return run
        self.source.charge(run.start, characters=valid[1] // _COPIED_PER_MATCHED)
        alone = best_run(self.reply.of_string(text[: valid[1]]), run.start, Evidence.NONE, least)
        return alone if alone and alone.is_whole and not alone.drafts else run

    def _pass(self, end: int) -> None:
        """Notes whether there is prose between the floor and `end`."""
        source, before = self.source, self.before
        if not before.is_adjacent or end <= before.floor or source.fills("(?#SCENERY)", before.floor, end):
            return
        if not (self.segmenter.fence and source.fills("(?#COMMENTS)", before.floor, end)):
            self._note_prose()

    def _note_prose(self) -> None:
        self._give_up_on_stray()
        self.before.is_adjacent, self.before.has_prose = False, True

    def _raise_floor(self, pos: int) -> int:
        self.before.floor, self.before.is_adjacent = pos, True
        return pos

    def _take(self, run: Run, verdict: Verdict) -> int:
        segmenter, end = self.segmenter, max(run.end, run.start + 1)
        if self.before.has_prose and run.breaks_off:
            at = segmenter.lone_closer(run.start, run.end)
            closer = at and self.source.match("(?#reasoning-closer)", at)
            if closer and not self.source.is_mention(*closer.span()):
                segmenter.quotations.pass_over(closer.start())
                return closer.start()  # it was a draft, which the model left open
        self._stray = None
        if verdict not in (Verdict.MADE, Verdict.INFERRED):
            self._doubt(run.start, end, run.drafts, verdict)
            self._note_prose()
            self.before.last_sample_end = end if verdict is Verdict.SAMPLE else -1
            segmenter.quotations.pass_over(end)
            return end
        for draft in run.drafts if verdict is Verdict.INFERRED else ():
            draft.doubts.append(CALL_IN_PROSE)
        return self._add(Found(run.start, end, run.drafts, is_open=not run.is_closed))

    def _add(self, found: Found) -> int:
        self.found.append(found)
        self.before.last_call_end = found.end
        return self._raise_floor(self.segmenter.take(Role.CALL, found.start, found.end))

    def _doubt(self, start: int, end: int, drafts: list[Draft], verdict: Verdict) -> None:
        for draft in drafts:
            cause = f"the call may not be meant, since it {verdict.value}"
            draft.error = broken_call(cause, self.source.text, draft.start)
        self.found.append(Found(start, end, drafts, is_in_doubt=True))

    def _end_of_text(self, run: Run, features: RunFeatures) -> int | None:
        """Of data, or of a call that is only quoted, if it takes no guess to tell."""
        if run.end <= run.start or (features.marked and run.begins_with_name):
            return None
        quotation = features.quotation if features.marked else None
        if quotation and self.source.patterns["(?#PARAGRAPH_END)"].search(
            self.source.text, quotation.end, run.end
        ):
            return quotation.end  # raw text ran on over the end of the quotation
        if run.drafts or not run.has_arguments or features.marked:
            return run.end if run.is_whole and (features.marked or features.clean) else None
        if valid := value_at(self.source.text, run.start):
            return valid[1]
        if run.is_whole:
            plain = self.reply.values.plainly(run.start, no_cost)
            if plain and not plain.is_cut:
                return plain.end
            self.before.damaged_data_end = max(run.end, self.before.damaged_data_end)
        return None

    def _leave(self, run: Run, end: int) -> int:
        """What is inside it is no call either."""
        self.segmenter.quotations.around(run.start, end)
        self.segmenter.quotations.pass_over(end)
        last = self.found[-1].drafts[-1:] if self.found and not self.found[-1].is_in_doubt else []
        arguments = last[0].whole if last else None
        if arguments and not run.drafts and self.source.fills(r"\s*(?#JOINED)\s*", arguments.end, run.start):
            error = broken_call(
                "these arguments belong to no call", self.source.text, run.start, "a tool's name"
            )
            return self._add(Found(run.start, end, [failed(error, run.start, end, last[0].evidence)]))
        self._note_prose()
        return end

    def _at_token(self, token: re.Match[str]) -> int:
        start, end = token.span()
        if self.source.match("(?#quotation-opener)", start) or (
            not self._in_answer and self.source.match(self._answer.closer, start)
        ):
            return end
        if self.segmenter.is_text(start, end):
            return end
        self._note_marker(start, end)
        return self.segmenter.take(Role.TOKEN, start, end)

    def _at_marker(self, marker: re.Match[str], lead: Lead) -> int:
        """One that begins no call. It is harmless beside a call, in other code, or where it is spoken of."""
        (start, end), text, before = marker.span(), self.source.text, self.before
        formats = self.reply.formats
        if self.segmenter.is_quoted(start, end):
            return end
        opens = formats.opener.match(text, start)
        follows_call = before.floor == before.last_call_end and skip_blank(text, before.floor) == start
        last = self.found[-1].drafts[-1:] if self.found else []
        if not opens and (follows_call or (last and last[0].error)):
            before.last_call_end = end
        elif (
            self.reply.is_spoken_of(start)
            or (text[start].isalnum() and not lead)
            or (self.segmenter.fence and not (opens and before.is_adjacent))
        ):
            return end
        else:
            self._stray = self._stray or marker
            if not opens and (before.has_prose or self.found):
                self._give_up_on_stray()  # it is the rest of a call, whatever comes next
        return self._raise_floor(self.segmenter.take(Role.TOKEN, start, end))

    def _at_unknown_frame(self, pos: int) -> int:
        """A tool's name between special tokens is a call, in a format that cannot be read."""
        source, reply = self.source, self.reply
        frame = source.match("(?#UNKNOWN_FRAME)", pos) if reply.tools else None
        if frame is None or self.segmenter.is_quoted(pos, frame.start("inside")):
            return pos
        words = source.patterns["(?#NAME_IN_FRAME)"].finditer(source.text, *frame.span("inside"))
        names = (name for word in words for name in (word["name"], *re.findall(r"[\w-]+", word["name"])))
        name = next((name for name in names if reply.tools and name in reply.tools.schemas), None)
        if name is None:
            return pos
        if source.match("(?#NAMES_A_CALL)", pos):
            run = self.run_at(skip_blank(source.text, frame.start("inside")), Evidence.NONE, Evidence.NONE)
            if run and run.drafts and run.has_arguments and run.is_clean:
                return pos
        rest = source.match("(?#REST_OF_FRAME)", frame.end())
        end = rest.end() if rest else frame.end()
        token = clip(source.text[pos : frame.start("inside")], 40)
        error = broken_call(f"no family of calls has the marker {token}", source.text, pos, "a call")
        draft = failed(error, pos, end, Evidence.MARKER)
        draft.name = name
        self._pass(pos)
        return self._add(Found(pos, end, [draft]))

    def _give_up_on_stray(self) -> None:
        marker, self._stray = self._stray, None
        if marker is None:
            return
        text, formats, (start, end) = self.source.text, self.reply.formats, marker.span()
        shown = clip(marker.group().strip(), 40)
        if not formats.opener.match(text, start):
            error = broken_call(
                f"{shown} belongs to a call whose beginning is missing", text, start, "a call"
            )
        elif not self.source.is_open and formats.terminals["BEGUN"].match(text, end):
            error = cut_call(text, len(text))
        else:
            error = broken_call(f"no name and arguments follow {shown}", text, start, "a call")
        self.found.append(Found(start, end, [failed(error, start, end, Evidence.MARKER)]))
