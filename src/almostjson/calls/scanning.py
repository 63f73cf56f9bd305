"""Goes through a reply once, and tells its calls from its prose, reasoning and samples."""

from __future__ import annotations

import re
from enum import IntEnum

from almostjson.calls.drafts import Draft, Evidence, failed
from almostjson.calls.reply import Reply
from almostjson.calls.rules import CALL_IN_PROSE, broken_call, cut_call
from almostjson.calls.runs import Run, best_run
from almostjson.payload.blocks import REASONING_END
from almostjson.retry import clip

_LOOK_BACK = 200


class Lead(IntEnum):
    """What a call has before it on its line."""

    SENTENCE = 0
    INTRODUCTION = 1  # a bullet, a label, or a sentence that has ended
    NOTHING = 2


class Scanner:
    def __init__(self, reply: Reply) -> None:
        self._reply = reply
        self._text = reply.text
        self._formats = reply.formats
        self._terminals = reply.formats.terminals
        self._reasoning_may_close = True
        self._start_over(0)

    def _start_over(self, pos: int) -> None:
        self._drafts: list[Draft] = []
        self._floor = pos  # the end of the last call, marker, fence or reasoning
        self._last_call_end = -1
        self._has_prose = False
        self._in_fence = False
        self._stray: re.Match[str] | None = None  # a marker that no call has accounted for yet

    def drafts(self) -> list[Draft]:
        text, pos = self._text, 0
        while pos < len(text) and (found := self._formats.landmark.search(text, pos)):
            pos = self._visit(found.start())
        self._pass(len(text))
        self._give_up_on_stray()
        if not self._has_prose:
            return self._drafts
        kept = [draft for draft in self._drafts if self._counts_in_prose(draft)]
        for draft in kept:
            if draft.evidence < Evidence.MARKER:
                draft.doubts.append(CALL_IN_PROSE)
        return kept

    def _counts_in_prose(self, draft: Draft) -> bool:
        return draft.evidence >= Evidence.SHAPE or self._reply.is_tool(draft.name)

    def _visit(self, pos: int) -> int:
        """Deals with what begins at `pos`. Gives where to look on."""
        text, patterns = self._text, self._formats.patterns
        is_adjacent = pos == self._floor or bool(self._terminals["SCENERY"].fullmatch(text, self._floor, pos))
        lead = self._lead(pos)
        evidence = Evidence.MARKER if self._stray and is_adjacent else Evidence.NONE
        # Code in prose is not worth repairing, and there may be much of it.
        least = Evidence.KEYWORDS if is_adjacent and not self._has_prose else Evidence.SHAPE
        run = best_run(self._reply, pos, evidence, least if lead else Evidence.MARKER)
        if run and (run.is_whole or run.has_arguments or run.evidence < Evidence.MARKER):
            if self._take(run, lead):
                return run.end
            if run.is_whole and run.end > pos:
                self._has_prose = self._has_prose or run.has_arguments
                return self._leave(run)
        if found := patterns["(?#reasoning-opener)"].match(text, pos):
            return self._pass_reasoning(found)
        if found := patterns["(?#reasoning-closer)"].match(text, pos):
            self._start_over(found.end())
            return found.end()
        if found := self._formats.marker.match(text, pos):
            self._meet_marker(found, is_adjacent)
            return found.end()
        if found := self._terminals["FENCE"].match(text, pos):
            self._pass(pos)
            self._in_fence = not self._in_fence or found.group()[-1].isalnum()
            self._floor = found.end()
            return found.end()
        return pos + 1

    def _leave(self, run: Run) -> int:
        """Data, or a call that is only quoted. What is inside it is no call either."""
        self._give_up_on_stray()
        self._pass(run.start)
        self._floor = run.end
        return run.end

    def _pass(self, end: int) -> None:
        """Over the text since the last thing of note."""
        if end > self._floor and not self._terminals["SCENERY"].fullmatch(self._text, self._floor, end):
            if not (self._in_fence and self._terminals["COMMENTS"].fullmatch(self._text, self._floor, end)):
                self._has_prose = True
            self._give_up_on_stray()

    def _lead(self, pos: int) -> Lead:
        if pos == 0:
            return Lead.NOTHING
        text, terminals = self._text, self._terminals
        earliest = max(self._floor, pos - _LOOK_BACK)
        start = max(earliest, text.rfind("\n", earliest, pos) + 1)
        if terminals["JOINED" if start == self._last_call_end else "OWN_LINE"].fullmatch(text, start, pos):
            return Lead.NOTHING
        return Lead.INTRODUCTION if terminals["INTRODUCED"].fullmatch(text, start, pos) else Lead.SENTENCE

    def _take(self, run: Run, lead: Lead) -> bool:
        """Keeps the run's calls, if they are calls."""
        is_marked = run.evidence is Evidence.MARKER
        if not (self._marked_run_counts(run, lead) if is_marked else self._bare_run_counts(run, lead)):
            return False
        if self._terminals["SCENERY"].fullmatch(self._text, self._floor, run.start):
            self._stray = None
        self._pass(run.start)
        self._drafts += run.drafts
        self._floor = self._last_call_end = run.end
        return True

    def _marked_run_counts(self, run: Run, lead: Lead) -> bool:
        if run.start == 0:
            return True
        text, terminals = self._text, self._terminals
        is_sample = self._is_sample(run.start)
        in_code = terminals["INLINE_CODE"].match(text, run.start - 1) and (not lead or is_sample)
        if in_code or (is_sample and self._in_fence):
            return False
        if is_sample or (not lead and terminals["GOES_ON"].match(text, run.end)):
            for draft in run.drafts:
                draft.doubts.append(CALL_IN_PROSE)
        return True

    def _bare_run_counts(self, run: Run, lead: Lead) -> bool:
        reply, terminals = self._reply, self._terminals
        if not lead or not any(draft.evidence or reply.is_tool(draft.name) for draft in run.drafts):
            return False
        if (run.is_whole and terminals["GOES_ON"].match(self._text, run.end)) or self._is_sample(run.start):
            return False
        first = run.drafts[0]
        if first.evidence >= Evidence.SHAPE or run.evidence >= Evidence.SHAPE:
            return True
        # A lone name(...) is also how a program calls a function, and how a list of tools shows one.
        if self._in_fence and not terminals["COMMENTS"].fullmatch(self._text, self._floor, run.start):
            return False
        has_keyword = any(argument.key for argument in first.arguments)
        is_alone = terminals["SCENERY"].fullmatch(self._text, 0, run.start) if not self._has_prose else None
        if not (first.arguments or first.whole or first.is_cut or run.is_whole):
            return False
        return bool(has_keyword or first.whole or is_alone or (lead is Lead.NOTHING and not first.error))

    def _is_sample(self, pos: int) -> bool:
        earliest = max(0, self._last_call_end, pos - _LOOK_BACK)
        return pos > earliest and bool(self._terminals["SAMPLE"].search(self._text, earliest, pos))

    def _pass_reasoning(self, opener: re.Match[str]) -> int:
        """Reasoning that is never closed may well end in a call."""
        patterns = self._formats.patterns
        closer = (
            patterns[REASONING_END].search(self._text, opener.end()) if self._reasoning_may_close else None
        )
        self._reasoning_may_close = closer is not None
        self._pass(opener.start())
        if closer is None:
            self._floor = opener.end()
        else:
            is_channel = patterns["(?#channel)"].match(self._text, closer.start())
            self._floor = closer.start() if is_channel else closer.end()
        return self._floor

    def _meet_marker(self, marker: re.Match[str], is_adjacent: bool) -> None:
        """One that begins no call. It is harmless beside a call, in a fence, or where it is spoken of."""
        text, pos = self._text, marker.start()
        opens = self._formats.opener.match(text, pos)
        follows_call = self._floor == self._last_call_end and is_adjacent
        follows_fault = bool(self._drafts and self._drafts[-1].error)
        if not opens and (follows_call or follows_fault):
            self._last_call_end = self._floor = marker.end()
            return
        is_spoken_of = self._terminals["MENTION"].search(text, max(0, pos - 3), pos)
        if is_spoken_of or (marker.group()[0].isalnum() and not self._lead(pos)):
            return
        if not self._in_fence or is_adjacent:
            self._pass(pos)
            self._stray = self._stray or marker
            self._floor = marker.end()

    def _give_up_on_stray(self) -> None:
        marker, self._stray = self._stray, None
        if marker is None:
            return
        text = self._text
        if self._formats.opener.match(text, marker.start()) and self._terminals["BEGUN"].match(
            text, self._floor
        ):
            error = cut_call(text, len(text))
        else:
            cause = f"the call at {clip(marker.group(), 40)} is broken: it lacks a name or arguments"
            error = broken_call(cause, text, marker.start(), "a call")
        self._drafts.append(failed(error, marker.start(), marker.end(), Evidence.MARKER))
