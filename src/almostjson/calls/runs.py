"""Follows one family's frame from one place, and gathers the calls in it."""

from __future__ import annotations

from almostjson.calls.documents import calls_in
from almostjson.calls.drafts import Argument, Draft, Evidence
from almostjson.calls.frames import Family, State, Step
from almostjson.calls.objects import as_arguments
from almostjson.calls.pieces import Piece, placed, quoted, rewritten
from almostjson.calls.raw_text import RawText
from almostjson.calls.reply import Reply
from almostjson.calls.rules import CALL_FRAME, CALL_SHAPE, RAW_TEXT, broken_call, cut_call
from almostjson.compiler.calls import SLOTS, Slot
from almostjson.rules import Risk, Rule
from almostjson.text.characters import describe
from almostjson.text.edits import patch
from almostjson.text.strict import skip_blank

_MOST_EMPTY_TOKENS = 8  # in a row; a user's rule might repeat one for ever


class Run:
    """A call needs `least` evidence, or a tool's name, before its values are repaired."""

    cost = 0
    begins_with_name = False
    has_arguments = False  # whether it got further than a name
    _draft: Draft | None = None
    _key: str | None = None

    def __init__(self, reply: Reply, family: Family, start: int, evidence: Evidence, least: Evidence) -> None:
        self._reply = reply
        self._least = least
        self._doubts: list[Rule] = []
        self.start = self.end = start
        self.evidence = evidence
        self.drafts: list[Draft] = []
        self.is_whole = self._follow(family.states[0])
        # A list with no keyword or tool, such as [sqrt(16)], is no better evidence than a lone plot(x=1).
        if self.evidence is Evidence.SHAPE and not any(
            draft.evidence or (self.is_whole and reply.is_tool(draft.name)) for draft in self.drafts
        ):
            self.evidence = Evidence.KEYWORDS
        for draft in self.drafts:
            draft.evidence = max(draft.evidence, self.evidence)

    @property
    def is_clean(self) -> bool:
        return self.is_whole and not any(draft.error for draft in self.drafts)

    def _follow(self, state: State) -> bool:
        text, pos = self._reply.text, self.start
        empty_tokens = 0
        while empty_tokens < _MOST_EMPTY_TOKENS and (found := state.token.match(text, pos)):
            group = found.lastindex or 0
            step = state.steps[group - 1]
            if step.token.doubt and self._lacks_tool(step.token.doubt):
                if not self.drafts:
                    return False
                break
            token, state, ends_call, evidence = step
            start, pos = found.span(group)
            if ends_call:
                self._finish()
            if evidence > self.evidence:
                self.evidence = evidence
            if token.doubt:
                self._doubts.append(token.doubt)
            if token.in_call:
                draft = self._draft = self._draft or Draft(start, pos)
                if token.name in SLOTS:
                    end = self._fill(draft, step, start, pos)
                    if end is None:
                        return False
                    pos = end
                draft.end = pos
            if pos > start:
                self.end, empty_tokens = pos, 0
            else:
                empty_tokens += 1
        if state.call_is_whole:
            self._finish()
        if not state.may_end:
            self._stuck(state, pos)
        return state.may_end

    def _lacks_tool(self, doubt: Rule) -> bool:
        """A frame that prose has too counts only after a tool's name."""
        return doubt.id == CALL_SHAPE.id and not (self._draft and self._reply.is_tool(self._draft.name))

    def _fill(self, draft: Draft, step: Step, start: int, end: int) -> int | None:
        """Reads a slot. Gives where the frame goes on, or None if this cannot be a call."""
        slot = step.token.name
        if slot == Slot.NAME:
            draft.name, draft.name_end = self._unescaped(start, end), end
            self.begins_with_name |= start == self.start
            return end
        self.has_arguments = True
        if slot == Slot.KEY:
            self._key, draft.evidence = self._unescaped(start, end), Evidence.KEYWORDS
            return end
        if slot in (Slot.ARGUMENTS, Slot.CALLS):
            return self._fill_container(draft, step, start)
        return (
            self._fill_argument(draft, step, start, end)
            if self._is_worth_repair(draft, draft.evidence)
            else None
        )

    def _unescaped(self, start: int, end: int) -> str:
        word = self._reply.text[start:end]
        return word if word.isidentifier() else self._reply.formats.terminals["ESCAPE"].sub("", word)

    def _is_worth_repair(self, draft: Draft, evidence: Evidence) -> bool:
        if self.evidence >= self._least or evidence >= self._least:
            return True
        return self._may_be_called(draft)

    def _may_be_called(self, draft: Draft) -> bool:
        may_stand_here = self._least < Evidence.MARKER or self.evidence >= Evidence.SHAPE
        return may_stand_here and self._reply.is_tool(draft.name)

    def _fill_argument(self, draft: Draft, step: Step, start: int, end: int) -> int:
        reply, slot = self._reply, step.token.name
        if slot == Slot.VALUE:
            piece = reply.values.value(start, step.state)
        elif step.token.regex:  # the family says itself where its raw text ends
            piece = rewritten((start, end), reply.text[start:end], quoted(reply.text[start:end]), RAW_TEXT)
        else:
            piece = RawText(reply, draft.name, self._key, start, slot, step.state).piece()
        draft.arguments.append(Argument(self._key, piece, slot in (Slot.TEXT, Slot.LINES)))
        draft.error, self._key = draft.error or piece.error, None
        if type(piece.value) is dict:
            draft.evidence = Evidence.KEYWORDS
        self.cost += piece.cost
        return piece.stop

    def _fill_container(self, draft: Draft, step: Step, start: int) -> int | None:
        reply, holds_calls = self._reply, step.token.name == Slot.CALLS
        repairs = self._is_worth_repair(draft, Evidence.SHAPE if holds_calls else Evidence.NONE)
        piece = reply.values.container(start, step.state, repairs)
        if piece is None:
            return None
        self.cost += piece.cost
        has_own_name = holds_calls or self._has_own_name(draft, piece)
        is_meant = self.evidence is Evidence.MARKER or step.state.has_marker_at(reply.text, piece.end)
        is_after_word = self.begins_with_name and reply.text[draft.name_end : start].isspace()
        if is_after_word and not is_meant and (has_own_name or not self._may_be_called(draft)):
            return None  # the word is the last of some prose, and the object stands for itself
        if has_own_name:
            self.drafts += calls_in(reply, piece, is_meant, _call_in_string)
            self._draft, self.begins_with_name = None, False
        else:
            draft.whole = as_arguments(reply, piece)
            draft.error = draft.whole.error
        return piece.end

    def _has_own_name(self, draft: Draft, piece: Piece) -> bool:
        """Whether the object is a whole call, so that the word before it is a repeat, or prose."""
        reply, members = self._reply, piece.value
        keys = reply.formats.keys
        if type(members) is not dict or members.keys().isdisjoint((*keys.arguments, *keys.name)):
            return False
        if reply.parameters(draft.name).keys() >= members.keys():
            return False
        names = [members[key] for key in (*keys.name, *keys.title) if key in members]
        return draft.name in names or (bool(names) and reply.text[draft.name_end : piece.start].isspace())

    def _finish(self) -> None:
        draft, self._draft = self._draft, None
        if draft and draft.name:
            if not (draft.arguments or draft.whole):
                draft.evidence = Evidence.KEYWORDS
            self.drafts.append(draft)
        if self._doubts and self.drafts:
            self.drafts[-1].doubts += self._doubts
            self._doubts = []

    def _stuck(self, state: State, pos: int) -> None:
        text = self._reply.text
        is_cut = self._reply.formats.terminals["BEGUN"].match(text, pos)
        draft = self._draft or Draft(pos, pos)
        if is_cut:
            draft.end = self.end = len(text)
        if not self._draft and self.drafts and self.drafts[-1].breaks_off:
            return  # one fault is enough
        if not is_cut:
            pos = skip_blank(text, pos)
            cause = f"the call is broken: {describe(text[pos])} is not expected here"
            draft.error = draft.error or broken_call(cause, text, pos, state.expected)
        elif draft.name and draft.name_end < len(text):
            draft.is_cut = True
        else:
            draft.error = draft.error or cut_call(text, len(text))
        draft.doubts += self._doubts
        self.drafts.append(draft)


def best_run(reply: Reply, start: int, evidence: Evidence, least: Evidence) -> Run | None:
    runs = []
    for family in reply.formats.families_at(reply.text, start):
        run = Run(reply, family, start, evidence, least)
        if (run.drafts or run.has_arguments) and run.is_whole and not run.cost:
            return run
        runs.append(run)
    return max(runs, key=_rank, default=None)


def _rank(run: Run) -> tuple[bool, bool, int, int]:
    """A run that shows no call is still something to pass over."""
    has_calls = bool(run.drafts) and (run.has_arguments or run.is_whole)
    return has_calls, run.is_clean, run.end, -run.cost


def _call_in_string(reply: Reply, string: Piece) -> list[Draft]:
    """The call that is all of a string. Its arguments are written anew, in the string's place."""
    text = string.value.strip()
    if not reply.formats.terminals["QUOTED_CALL"].match(text):
        return []
    run = best_run(reply.of_string(text), 0, Evidence.NONE, Evidence.NONE)
    if run is None or len(run.drafts) != 1 or (run.is_whole and run.end < len(text)):
        return []
    (draft,) = run.drafts
    if not (draft.evidence or reply.is_tool(draft.name)):
        return []
    draft.evidence = Evidence.SHAPE
    draft.start, draft.name_end, draft.end = string.start, string.start, string.end
    draft.doubts += [edit.rule for edit in string.edits if edit.rule.risk is not Risk.SAFE]
    for at, (key, piece, _) in enumerate(draft.arguments):
        draft.error = draft.error or piece.refusal
        strict, rules = patch(text, piece.edits, piece.start, piece.end), [edit.rule for edit in piece.edits]
        draft.arguments[at] = Argument(
            key, rewritten((string.start, string.start), piece.value, strict, CALL_FRAME, *rules)
        )
    if draft.error:
        placed(draft.error, reply.text, string.start)
    return [draft]
