"""Follows one family's frame from one place, and gathers the calls in it."""

from __future__ import annotations

from collections.abc import Callable

from almostjson.calls.context import ReplyContext
from almostjson.calls.documents import calls_in
from almostjson.calls.drafts import Argument, Draft, Evidence, Piece, placed, quoted, rewritten
from almostjson.calls.frames import Edge, Taken
from almostjson.calls.objects import as_arguments
from almostjson.calls.raw_text import RawText
from almostjson.calls.rules import (
    CALL_EXTRA,
    CALL_FRAME,
    CALL_SHAPE,
    MISSING_MARKER,
    RAW_TEXT,
    TOOL_NAME,
    broken_call,
    cut_call,
)
from almostjson.grammar.rows import Field
from almostjson.rules import Risk, Rule
from almostjson.text.characters import describe
from almostjson.text.edits import patch
from almostjson.text.strict import skip_blank

_MOST_EMPTY_TOKENS = 8  # in a row; a user's rule might repeat one for ever
_DEEPEST = 128  # elements within elements
ID_RULE = "id"  # the rule whose text is the call's id
_NAMESPACE = "namespace"  # the rule whose NAME may be a tool's, then a dot and any word


class Run:
    """All the state of a walk through one table. `advance` takes one token, and `close` ends the walk.

    A call needs `least` evidence, or a tool's name, before its values are repaired.
    """

    cost = 0
    is_whole = False
    is_clean = False  # it is whole, and no call in it is broken
    breaks_off = False  # some call in it does
    is_plain = False  # it is clean, and took no guess and no cut
    is_closed = False  # its last token is part of the frame, and no name or value
    begins_with_name = False
    has_arguments = False  # whether it got further than a name
    _is_no_call = False
    _empty_tokens = 0
    draft: Draft | None = None
    key: str | None = None  # that of the next value
    _open_key: str | None = None  # that of the last value, until a closer repeats it
    _id_start: int | None = None

    def __init__(self, reply: ReplyContext, first: Taken, evidence: Evidence, least: Evidence) -> None:
        self.reply = reply
        self._least = least
        self._doubts: list[Rule] = []
        self.elements: list[Argument] = []  # those that are open and hold others
        self._first: Taken | None = first
        self.state = first[0].state.family.start
        self.start = self.end = self.pos = first[1]
        self.evidence = evidence
        self.drafts: list[Draft] = []

    def walk(self) -> Run:
        taken = self._first or self.next()
        while taken and self._empty_tokens < _MOST_EMPTY_TOKENS and self.take(*taken):
            taken = self.next()
        self.close()
        return self

    def offered(self, field: str) -> tuple[str, ...]:
        if field == Field.NAME:
            return self.reply.odd_names
        return self.reply.odd_keys(self.draft.name) if self.draft else ()

    def next(self) -> Taken | None:
        """None if the frame does not go on."""
        offered = self.offered if self.state.word and self.reply.tools else None
        return self.state.next(self.reply.text, self.pos, offered) or self._past_stray_words()

    def take(self, edge: Edge, start: int, end: int) -> bool:
        field, doubt = edge.field, edge.doubt
        if doubt and self._lacks_tool(doubt):
            self._is_no_call = not self.drafts
            return False
        if field == Field.SAME_KEY and self.reply.text[start:end] != self._key_to_repeat:
            return False
        if edge.ends_call:
            self.finish()
        if edge.evidence > self.evidence:
            self.evidence = edge.evidence
        if doubt:
            self._doubts.append(doubt)
        if edge.in_call:
            draft = self.draft = self.draft or Draft(start, end)
            if edge.rule == ID_RULE:
                self._note_id(draft, field, start, end)
            stop = self._fill(draft, edge, start, end) if field else end
            if stop is None:
                self._is_no_call = True
                return False
            end = draft.end = stop
        self.state, self.pos, self._first = edge.state, end, None
        if end > start:
            self.end, self._empty_tokens, self.is_closed = end, 0, not field
        else:
            self._empty_tokens += 1
            self.is_closed &= not doubt  # a closer that is missing
        return True

    def _past_stray_words(self) -> Taken | None:
        """They may have been meant for the call, if its closer comes after them."""
        reply, state = self.reply, self.state
        if self.is_closed or not (state.may_end and self.has_arguments and self.evidence is Evidence.MARKER):
            return None
        words = reply.formats.terminals["STRAY_WORDS"].match(reply.text, self.pos)
        if not (words and state.has_marker_at(reply.text, words.end())):
            return None
        self._doubts.append(CALL_EXTRA)
        return state.next(reply.text, words.end())

    def close(self) -> None:
        if not self._is_no_call:
            if self.state.call_is_whole:
                self.finish()
            self.is_whole = self.state.may_end
            if not self.is_whole:
                self._stuck()
        # A list with no keyword or tool, such as [sqrt(16)], is no better evidence than a lone plot(x=1).
        if self.evidence is Evidence.SHAPE and not any(
            draft.evidence or (self.is_whole and self.reply.is_tool(draft.name)) for draft in self.drafts
        ):
            self.evidence = Evidence.KEYWORDS
        self.is_clean = self.is_whole
        for draft in self.drafts:
            if draft.evidence < self.evidence:
                draft.evidence = self.evidence
            if draft.breaks_off:
                self.breaks_off = True
                self.is_clean &= not draft.error
        self.is_plain = self.is_clean and not (self.cost or self.breaks_off)

    @property
    def expected(self) -> str:
        repeats_key = Field.SAME_KEY in [edge.field for edge in self.state.edges]
        return repr(self._key_to_repeat) if repeats_key else self.state.expected

    @property
    def _key_to_repeat(self) -> str | None:
        """With no argument open, a closer repeats the tool's name."""
        outer = self.elements[-1].key if self.elements else self.draft and self.draft.name
        return self._open_key or outer or None

    def _lacks_tool(self, doubt: Rule) -> bool:
        """A frame that prose has too counts only after a tool's name."""
        return doubt.id == CALL_SHAPE.id and not (self.draft and self.reply.is_tool(self.draft.name))

    def _note_id(self, draft: Draft, field: str | None, start: int, end: int) -> None:
        """An id may hold the name, but one that ends with it tells no two calls apart."""
        self._id_start = start if self._id_start is None else self._id_start
        draft.id = None if field == Field.NAME else self.reply.text[self._id_start : end]

    def _fill(self, draft: Draft, edge: Edge, start: int, end: int) -> int | None:
        """Reads a field. Gives where the frame goes on, or None if this cannot be a call."""
        field = edge.token.name
        if field == Field.NAME:
            draft.name, draft.name_end = self._unescaped(start, end), end
            self.begins_with_name |= start == self.start
            tools, tool = self.reply.tools, draft.name.partition(".")[0]
            if edge.rule == _NAMESPACE and tools and tool in tools.schemas and not tools.matches(draft.name):
                draft.name, draft.doubts = tool, [*draft.doubts, TOOL_NAME]
            return end
        self.has_arguments = True
        if field == Field.KEY:
            self.key, draft.evidence = self._unescaped(start, end), Evidence.KEYWORDS
        elif field == Field.NESTED:
            if len(self.elements) == _DEEPEST:
                draft.error = broken_call("the elements are nested too deeply", self.reply.text, start)
            element = Argument(self.key, Piece(start, end), False, [])
            self._add(draft, element)
            self.elements.append(element)
        elif field == Field.SAME_KEY:
            if self._open_key is None and self.elements:
                self.elements.pop()
            self._open_key = None
        elif field in (Field.ARGUMENTS, Field.CALLS):
            return self._fill_container(draft, edge, start)
        elif self.is_worth_repair(draft, draft.evidence):
            return self._fill_argument(draft, edge, start, end)
        else:
            return None
        return end

    def _add(self, draft: Draft, argument: Argument) -> None:
        members = self.elements[-1].members if self.elements else None
        (draft.arguments if members is None else members).append(argument)
        self.key = None

    def _unescaped(self, start: int, end: int) -> str:
        word = self.reply.text[start:end]
        return word if word.isidentifier() else self.reply.formats.terminals["ESCAPE"].sub("", word)

    def is_worth_repair(self, draft: Draft, evidence: Evidence) -> bool:
        if self.evidence >= self._least or evidence >= self._least:
            return True
        return self._may_be_called(draft)

    def _may_be_called(self, draft: Draft) -> bool:
        may_stand_here = self._least < Evidence.MARKER or self.evidence >= Evidence.SHAPE
        return may_stand_here and self.reply.is_tool(draft.name)

    def _fill_argument(self, draft: Draft, edge: Edge, start: int, end: int) -> int:
        reply, field = self.reply, edge.token.name
        if field == Field.VALUE:
            piece = reply.values.value(start, edge.state)
        elif edge.token.regex:  # the family says itself where its raw text ends
            piece = rewritten((start, end), reply.text[start:end], quoted(reply.text[start:end]), RAW_TEXT)
        else:
            piece = RawText(reply, draft, self.key, start, field, edge.state).piece()
        draft.error, self._open_key = draft.error or piece.error, self.key
        self._add(draft, Argument(self.key, piece, field not in (Field.VALUE, Field.STRING)))
        if type(piece.value) is dict:
            draft.evidence = Evidence.KEYWORDS
        self.cost += piece.cost
        return piece.stop

    def _fill_container(self, draft: Draft, edge: Edge, start: int) -> int | None:
        reply, holds_calls = self.reply, edge.token.name == Field.CALLS
        repairs = self.is_worth_repair(draft, Evidence.SHAPE if holds_calls else Evidence.NONE)
        piece = reply.values.container(start, edge.state, repairs)
        if piece is None:
            return None
        self.cost += piece.cost
        has_own_name = holds_calls or self._has_own_name(draft, piece)
        is_meant = self.evidence is Evidence.MARKER or edge.state.has_marker_at(reply.text, piece.end)
        is_after_word = self.begins_with_name and reply.text[draft.name_end : start].isspace()
        if is_after_word and not is_meant and (has_own_name or not self._may_be_called(draft)):
            return None  # the word is the last of some prose, and the object stands for itself
        if has_own_name:
            drafts = calls_in(reply, piece, is_meant, _call_in_string)
            for each in () if is_meant or start > self.start or reply.formats.has_plain_json else drafts:
                each.doubts.append(MISSING_MARKER)
            self.drafts += drafts
            self.draft, self.begins_with_name = None, False
        else:
            draft.whole = as_arguments(reply, piece)
            draft.error = draft.whole.error
        return piece.end

    def _has_own_name(self, draft: Draft, piece: Piece) -> bool:
        """Whether the object is a whole call, so that the word before it is a repeat, or prose."""
        reply, members = self.reply, piece.value
        keys = reply.formats.keys
        if type(members) is not dict or members.keys().isdisjoint((*keys.arguments, *keys.name)):
            return False
        if reply.parameters(draft.name).keys() >= members.keys():
            return False
        names = [members[key] for key in (*keys.name, *keys.title) if key in members]
        return draft.name in names or (bool(names) and reply.text[draft.name_end : piece.start].isspace())

    def finish(self) -> None:
        draft, self.draft = self.draft, None
        self._id_start = self._open_key = None
        if draft and self.elements:
            cause = f"the element {self.elements[-1].key!r} is never closed"
            draft.error = draft.error or broken_call(cause, self.reply.text, self.elements[-1].piece.start)
            self.elements = []
        if draft and draft.name:
            if not (draft.arguments or draft.whole):
                draft.evidence = Evidence.KEYWORDS
            self.drafts.append(draft)
        if self._doubts and self.drafts:
            self.drafts[-1].doubts += self._doubts
            self._doubts = []

    def _stuck(self) -> None:
        text, pos = self.reply.text, self.pos
        is_cut = self.reply.formats.terminals["BEGUN"].match(text, pos)
        draft = self.draft or Draft(pos, pos)
        if is_cut:
            draft.end = self.end = len(text)
        if not self.draft and self.drafts and self.drafts[-1].breaks_off:
            return  # one fault is enough
        if not is_cut:
            pos, expected = skip_blank(text, pos), self.expected
            cause = f"the call is broken: expected {expected}, found {describe(text[pos])}"
            draft.error = draft.error or broken_call(cause, text, pos, expected)
        elif draft.name and draft.name_end < len(text):
            draft.is_cut = True
        else:
            draft.error = draft.error or cut_call(text, len(text))
        draft.doubts += self._doubts
        self.drafts.append(draft)


def best_run(
    reply: ReplyContext, start: int, evidence: Evidence, least: Evidence, run_of: Callable[..., Run] = Run
) -> Run | None:
    runs = []
    offered = {Field.NAME: reply.odd_names, Field.KEY: ()}.__getitem__ if reply.odd_names else None
    for first in reply.formats.frames_at(reply.text, start, offered):
        run = run_of(reply, first, evidence, least).walk()
        if (run.drafts or run.has_arguments) and run.is_whole and not run.cost:
            return run
        runs.append(run)
    return max(runs, key=_rank, default=None)


def _rank(run: Run) -> tuple[bool, bool, int, int]:
    """A run that shows no call is still something to pass over."""
    has_calls = bool(run.drafts) and (run.has_arguments or run.is_whole)
    return has_calls, run.is_clean, run.end, -run.cost


def _call_in_string(reply: ReplyContext, string: Piece) -> list[Draft]:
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
    for at, (key, piece, *_) in enumerate(draft.arguments):
        draft.error = draft.error or piece.refusal
        strict, rules = patch(text, piece.edits, piece.start, piece.end), [edit.rule for edit in piece.edits]
        draft.arguments[at] = Argument(
            key, rewritten((string.start, string.start), piece.value, strict, CALL_FRAME, *rules)
        )
    if draft.error:
        placed(draft.error, reply.text, string.start)
    return [draft]
