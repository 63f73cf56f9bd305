"""Goes through a reply once, and tells its calls from its prose, reasoning and samples."""

from __future__ import annotations

import re

from almostjson.calls.context import ReplyContext
from almostjson.calls.drafts import Draft, Evidence, failed
from almostjson.calls.rules import CALL_IN_PROSE, broken_call, cut_call
from almostjson.calls.runs import Run, best_run
from almostjson.calls.standing import Place, Standing, lead_of, standing_of
from almostjson.reply.blocks import REASONING_END
from almostjson.retry import clip
from almostjson.text.strict import skip_blank


class Scanner:
    def __init__(self, reply: ReplyContext) -> None:
        self._reply = reply
        self._text = reply.text
        self._formats = reply.formats
        self._terminals = reply.formats.terminals
        self._reasoning_may_close = True
        self._start_over(0)

    def _start_over(self, pos: int) -> int:
        self._drafts: list[Draft] = []
        self._floor = pos  # the end of the last call, marker, fence or reasoning
        self._last_call_end = -1
        self._last_quoted: Run | None = None
        self._is_adjacent = True  # no prose has come since the floor
        self._has_prose = False
        self._in_fence = False
        self._stray: re.Match[str] | None = None  # a marker that no call has accounted for yet
        return pos

    def drafts(self) -> list[Draft]:
        text, pos = self._text, 0
        while pos < len(text) and (found := self._formats.landmark.search(text, pos)):
            self._pass(found.start())
            pos = self._visit(found.start())
        self._pass(len(text))
        self._give_up_on_stray()
        if not self._has_prose:
            return self._drafts
        is_tool = self._reply.is_tool
        is_still_reasoning = not (self._reasoning_may_close or self._is_adjacent)
        kept = [draft for draft in self._drafts if draft.evidence >= Evidence.SHAPE or is_tool(draft.name)]
        for draft in kept:
            if draft.evidence < Evidence.MARKER or is_still_reasoning:
                draft.doubts.append(CALL_IN_PROSE)
        return kept

    def _pass(self, end: int) -> None:
        """Notes whether there is prose between the floor and `end`."""
        if self._is_adjacent and end > self._floor:
            text, terminals = self._text, self._terminals
            if terminals["SCENERY"].fullmatch(text, self._floor, end):
                return
            if self._in_fence and terminals["COMMENTS"].fullmatch(text, self._floor, end):
                return
            self._is_adjacent, self._has_prose = False, True
            self._give_up_on_stray()

    def _raise_floor(self, pos: int) -> int:
        self._floor, self._is_adjacent = pos, True
        return pos

    def _visit(self, pos: int) -> int:
        """Deals with what begins at `pos`. Gives where to look on."""
        lead = lead_of(self._reply, pos, self._floor, self._last_call_end)
        evidence = Evidence.MARKER if self._stray else Evidence.NONE
        # Code in prose is not worth repairing, and there may be much of it.
        least = Evidence.MARKER if not lead else Evidence.SHAPE if self._has_prose else Evidence.NONE
        run = best_run(self._reply, pos, evidence, least)
        if run and (run.is_whole or run.has_arguments or run.evidence < Evidence.MARKER):
            place = Place(
                lead,
                self._in_fence,
                self._is_adjacent,
                not self._has_prose,
                self._last_call_end,
                self._last_quoted,
            )
            standing = standing_of(self._reply, run, place)
            if standing is not Standing.QUOTED:
                return self._take(run, standing)
            if (
                run.is_whole
                and run.end > pos
                and not (run.evidence is Evidence.MARKER and run.begins_with_name)
            ):
                return self._leave(run)
        return self._visit_marker(pos, bool(lead))

    def _take(self, run: Run, standing: Standing) -> int:
        # A draft that breaks off runs on over the end of reasoning that the prompt opened.
        closer = self._has_prose and self._terminals["REASONING_ENDS"].search(self._text, run.start, run.end)
        if closer and any(draft.breaks_off for draft in run.drafts):
            return self._start_over(closer.end())
        for draft in run.drafts if standing is Standing.DOUBTFUL else ():
            draft.doubts.append(CALL_IN_PROSE)
        self._drafts += run.drafts
        self._stray, self._last_call_end = None, run.end
        return self._raise_floor(max(run.end, run.start + 1))

    def _leave(self, run: Run) -> int:
        """Data, or a call that is only quoted. What is inside it is no call either."""
        self._give_up_on_stray()
        if not run.has_arguments and not run.drafts:
            return self._raise_floor(run.end)
        last = self._drafts[-1].whole if self._drafts else None
        if last and self._terminals["JOINED"].fullmatch(self._text, last.end, run.start):
            error = broken_call("these arguments belong to no call", self._text, run.start, "a tool's name")
            self._drafts.append(failed(error, run.start, run.end, self._drafts[-1].evidence))
        self._is_adjacent, self._has_prose = False, True
        self._last_quoted = run if any(draft.evidence for draft in run.drafts) else None
        return run.end

    def _visit_marker(self, pos: int, stands_out: bool) -> int:
        text, patterns = self._text, self._formats.patterns
        if found := self._terminals["FENCE"].match(text, pos):
            is_labelled = found.group()[-1].isalnum()
            if stands_out or is_labelled or self._terminals["LINE_END"].match(text, found.end()):
                self._in_fence = is_labelled or not self._in_fence
            if self._is_adjacent and self._floor == self._last_call_end:
                self._last_call_end = found.end()
            return self._raise_floor(found.end())
        if found := patterns["(?#reasoning-opener)"].match(text, pos):
            return self._raise_floor(self._end_of_reasoning(found))
        if found := patterns["(?#reasoning-closer)"].match(text, pos):
            is_spoken_of = (
                self._drafts
                and self._formats.is_mention(text, pos)
                and self._terminals["GOES_ON"].match(text, found.end())
            )
            return found.end() if is_spoken_of else self._start_over(found.end())
        if found := self._formats.marker.match(text, pos):
            self._meet_marker(found, stands_out)
            return found.end()
        return pos + 1

    def _end_of_reasoning(self, opener: re.Match[str]) -> int:
        """Reasoning that is never closed may well end in a call, so only its opener is passed."""
        text, patterns = self._text, self._formats.patterns
        closer = patterns[REASONING_END].search(text, opener.end()) if self._reasoning_may_close else None
        self._reasoning_may_close = closer is not None
        if closer is None:
            return opener.end()
        return closer.start() if patterns["(?#channel)"].match(text, closer.start()) else closer.end()

    def _meet_marker(self, marker: re.Match[str], stands_out: bool) -> None:
        """One that begins no call. It is harmless beside a call, in other code, or where it is spoken of."""
        text, pos = self._text, marker.start()
        opens = self._formats.opener.match(text, pos)
        follows_call = self._floor == self._last_call_end and skip_blank(text, self._floor) == pos
        follows_fault = self._drafts and self._drafts[-1].error
        if not opens and (follows_call or follows_fault):
            self._last_call_end = self._raise_floor(marker.end())
        elif self._formats.is_mention(text, pos) or (text[pos].isalnum() and not stands_out):
            return
        elif not self._in_fence or (opens and self._is_adjacent):
            self._stray = self._stray or marker
            if not opens and (
                self._has_prose or self._drafts
            ):  # it is the rest of a call, whatever comes next
                self._give_up_on_stray()
            self._raise_floor(marker.end())

    def _give_up_on_stray(self) -> None:
        marker, self._stray = self._stray, None
        if marker is None:
            return
        text = self._text
        if self._formats.opener.match(text, marker.start()) and self._terminals["BEGUN"].match(
            text, marker.end()
        ):
            error = cut_call(text, len(text))
        else:
            cause = f"the call at {clip(marker.group().strip(), 40)} lacks a name or arguments"
            error = broken_call(cause, text, marker.start(), "a call")
        self._drafts.append(failed(error, marker.start(), marker.end(), Evidence.MARKER))
