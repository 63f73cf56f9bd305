"""Follows one family's frame from one place, and gathers the calls in it."""

from __future__ import annotations

from almostjson.calls.drafts import Argument, Draft, Evidence, failed
from almostjson.calls.frames import Family, State, Step
from almostjson.calls.objects import Objects, arguments_in
from almostjson.calls.pieces import Piece, placed, quoted, rewritten
from almostjson.calls.raw_text import RawText
from almostjson.calls.reply import Reply
from almostjson.calls.rules import CALL_FRAME, RAW_TEXT, broken_call, cut_call
from almostjson.compiler.calls import SLOTS, Slot
from almostjson.rules import Rule
from almostjson.text.characters import describe
from almostjson.text.edits import patch
from almostjson.text.strict import skip_blank

_REACH = 2000  # characters in which broken JSON must show that it is a call


class Run:
    """With `least`, a call needs that much evidence, or a tool's name, before its values are repaired."""

    def __init__(self, reply: Reply, family: Family, start: int, evidence: Evidence, least: Evidence) -> None:
        self._reply = reply
        self._least = least
        self._draft: Draft | None = None
        self._key: str | None = None
        self._doubts: list[Rule] = []
        self.start = self.end = start
        self.evidence = evidence
        self.drafts: list[Draft] = []
        self.cost = 0
        self.begins_with_name = False
        self.has_arguments = False  # whether it got further than a name
        self.is_whole = self._follow(family.states[0])
        # A list with no keyword in it, such as [sqrt(16)], is no better evidence than a lone plot(x=1).
        is_vague = self.evidence is Evidence.SHAPE and not any(draft.evidence for draft in self.drafts)
        self.evidence = Evidence.KEYWORDS if is_vague else self.evidence
        for draft in self.drafts:
            draft.evidence = max(draft.evidence, self.evidence)

    def _follow(self, state: State) -> bool:
        text, pos = self._reply.text, self.start
        idle = 0  # tokens that match no text
        while (found := state.token.match(text, pos)) and idle <= len(state.steps) + 8:
            step = state.steps[found.lastindex - 1]  # type: ignore[operator]
            token = step.token
            start, end = found.span(found.lastindex or 0)
            if step.ends_call:
                self._finish()
            if step.is_marker:
                self.evidence = Evidence.MARKER
            elif not token.in_call:
                self.evidence = max(self.evidence, Evidence.SHAPE)
            if token.doubt:
                self._doubts.append(token.doubt)
            if token.in_call:
                draft = self._draft = self._draft or Draft(start, end)
                if token.name in SLOTS and (end := self._fill(draft, step, start, end)) < 0:
                    self._draft = None
                    return False
                draft.end = end
            idle = idle + 1 if end == self.end else 0
            if end > start:
                self.end = end
            pos, state = end, step.state
        if state.call_is_whole:
            self._finish()
        if not state.may_end:
            self._stuck(state, pos)
        return state.may_end

    def _fill(self, draft: Draft, step: Step, start: int, end: int) -> int:
        """Reads a slot. Gives where the frame goes on, or -1 if this cannot be a call."""
        reply, slot = self._reply, step.token.name
        if slot == Slot.NAME:
            draft.name, draft.name_end = self._unescaped(start, end), end
            self.begins_with_name |= start == self.start
            return end
        self.has_arguments = True
        if slot == Slot.KEY:
            self._key = self._unescaped(start, end)
            draft.evidence = Evidence.KEYWORDS
            return end
        piece: Piece | None
        if slot in (Slot.ARGUMENTS, Slot.CALLS):
            evidence = Evidence.SHAPE if slot == Slot.CALLS else Evidence.NONE
            piece = reply.values.container(start, step.state, self._is_worth_repair(draft, evidence))
        elif not self._is_worth_repair(draft, draft.evidence):
            piece = None
        elif slot == Slot.VALUE:
            piece = reply.values.value(start, step.state)
        elif step.token.regex:
            piece = rewritten((start, end), reply.text[start:end], quoted(reply.text[start:end]), RAW_TEXT)
        else:
            piece = RawText(reply, draft.name, start, slot, step.state).piece()
        if piece is None:
            return -1
        self.cost += piece.cost
        if slot == Slot.CALLS or (slot == Slot.ARGUMENTS and self._is_whole_call(draft, piece)):
            self._draft, self.begins_with_name = None, False
            self.drafts += self._calls_in(piece, step.state)
        elif slot == Slot.ARGUMENTS:
            draft.whole = piece if piece.error else arguments_in(reply, piece)
            draft.error = draft.error or draft.whole.error
        else:
            draft.arguments.append(Argument(self._key, piece, slot in (Slot.TEXT, Slot.LINES)))
            draft.error, self._key = draft.error or piece.error, None
            if isinstance(piece.value, dict):
                draft.evidence = Evidence.KEYWORDS
        return (
            max(piece.stop, start) if slot in (Slot.VALUE, Slot.TEXT, Slot.LINES, Slot.STRING) else piece.end
        )

    def _is_worth_repair(self, draft: Draft, evidence: Evidence) -> bool:
        if max(self.evidence, evidence) >= self._least:
            return True
        may_stand_here = self._least < Evidence.MARKER or self.evidence >= Evidence.SHAPE
        return may_stand_here and bool(draft.name) and self._reply.is_tool(draft.name)

    def _is_whole_call(self, draft: Draft, piece: Piece) -> bool:
        """Whether the object has a name of its own, so that the word before it is a repeat, or prose."""
        reply, members = self._reply, piece.value
        keys = reply.formats.keys
        if type(members) is not dict or members.keys().isdisjoint(keys["arguments"]):
            return False
        names = [members[key] for key in (*keys["name"], *keys["title"]) if key in members]
        is_loose = reply.text[draft.name_end : piece.start].isspace()
        return (
            bool(draft.name in names or (names and is_loose))
            and not reply.parameters(draft.name).keys() >= members.keys()
        )

    def _unescaped(self, start: int, end: int) -> str:
        word = self._reply.text[start:end]
        return word if word.isidentifier() else self._reply.formats.terminals["ESCAPE"].sub("", word)

    def _calls_in(self, piece: Piece, after: State) -> list[Draft]:
        is_marked = self.evidence is Evidence.MARKER or after.has_marker_at(self._reply.text, piece.end)
        if not piece.error:
            return Objects(self._reply, piece, self._in_string).drafts(is_marked)
        if is_marked or self._looks_like_calls(piece.start, max(piece.end, piece.start + _REACH)):
            return [failed(piece.error, piece.start, piece.end, Evidence.SHAPE)]
        return []

    def _looks_like_calls(self, start: int, end: int) -> bool:
        """For JSON that has no reading: whether it has the keys of a call, or a tool for a name."""
        reply = self._reply
        keys, pairs = reply.formats.keys, reply.formats.terminals["MEMBER"].findall(reply.text, start, end)
        words = [reply.formats.terminals["NAME"].findall(pair)[:2] for pair in pairs]
        found = {each[0] for each in words if each}
        names = [each[-1] for each in words if each and each[0] in keys["title"]] + [
            each[0] for each in words[:1] if each
        ]
        has_both = not (found.isdisjoint(keys["title"]) or found.isdisjoint(keys["arguments"]))
        return (
            has_both or not found.isdisjoint((*keys["name"], *keys["list"])) or any(map(reply.is_tool, names))
        )

    def _in_string(self, string: Piece) -> list[Draft]:
        """The call that is all of a string. Its arguments are written anew, in the string's place."""
        outer, text = self._reply, string.value.strip()
        if not outer.formats.terminals["QUOTED_CALL"].match(text):
            return []
        reply = Reply(text, outer.formats, outer.tools, outer.options, outer.budget)
        run = best_run(reply, 0, Evidence.NONE, Evidence.KEYWORDS)
        if run is None or len(run.drafts) != 1 or run.end < len(text):
            return []
        (draft,) = run.drafts
        draft.evidence = Evidence.SHAPE if draft.evidence else Evidence.NONE
        draft.start, draft.name_end, draft.end = string.start, string.start, string.end
        draft.doubts += [edit.rule for edit in string.edits if edit.rule.risk != "safe"]
        for at, (key, piece, is_raw) in enumerate(draft.arguments):
            draft.error = draft.error or piece.refusal
            strict = patch(text, piece.edits, piece.start, piece.end)
            rules = [edit.rule for edit in piece.edits]
            moved = rewritten((string.start, string.start), piece.value, strict, CALL_FRAME, *rules)
            draft.arguments[at] = Argument(key, moved, is_raw)
        if draft.error:
            placed(draft.error, outer.text, string.start)
        return [draft]

    def _finish(self) -> None:
        draft, self._draft = self._draft, None
        if draft and draft.name:
            if not (draft.arguments or draft.whole):
                draft.evidence = Evidence.KEYWORDS
            draft.doubts += self._doubts
            self.drafts.append(draft)
        elif self.drafts and self._doubts:
            self.drafts[-1].doubts += self._doubts
        self._doubts = []

    def _stuck(self, state: State, pos: int) -> None:
        text = self._reply.text
        is_cut = self._reply.formats.terminals["BEGUN"].match(text, pos)
        draft = self._draft or Draft(pos, pos)
        if is_cut:
            draft.end = self.end = len(text)
        if is_cut and draft.name and draft.name_end < len(text):
            draft.is_cut = True
        elif not self._draft and self.drafts and (self.drafts[-1].error or self.drafts[-1].is_cut):
            return  # one fault is enough
        elif is_cut:
            draft.error = draft.error or cut_call(text, len(text))
        else:
            pos = skip_blank(text, pos)
            cause = f"the call is broken: {describe(text[pos])} is not expected here"
            draft.error = draft.error or broken_call(cause, text, pos, state.expected)
        draft.doubts += self._doubts
        self.drafts.append(draft)

    @property
    def is_clean(self) -> bool:
        return self.is_whole and not any(draft.error for draft in self.drafts)


def best_run(reply: Reply, start: int, evidence: Evidence, least: Evidence) -> Run | None:
    runs = []
    for family in reply.formats.families_at(reply.text, start):
        run = Run(reply, family, start, evidence, least)
        if (run.drafts or run.has_arguments) and not run.cost and run.is_clean:
            return run
        runs.append(run)
    return max(runs, key=_rank, default=None)


def _rank(run: Run) -> tuple[bool, bool, int, int]:
    """A run that shows no call is still something to pass over."""
    has_calls = bool(run.drafts) and (run.has_arguments or run.is_whole)
    return has_calls, run.is_clean, run.end, -run.cost
