"""Follows the frames of a reply that is still arriving, with the tables and runs that read a whole one.

Their expressions match partially here, so a step that more text could change raises Incomplete, and is
taken again later. Values are followed by the incremental reader until they end.
"""

from __future__ import annotations

import re
import sys
from typing import Any, cast

from almostjson.calls.context import ReplyContext
from almostjson.calls.drafts import Draft, Evidence, Piece, quoted
from almostjson.calls.frames import Edge, Family, FrameState, Taken
from almostjson.calls.policy import RunFeatures, Verdict
from almostjson.calls.previews import CallsInJson, Preview, Tokens
from almostjson.calls.raw_text import RawText, unescaped
from almostjson.calls.runs import ID_RULE, Run, best_run
from almostjson.calls.scan import CallScan
from almostjson.grammar.rows import Field
from almostjson.parser.incremental import Status, ValueReader
from almostjson.reply.arriving import OpenPattern, OpenSource
from almostjson.reply.source import Incomplete
from almostjson.rules import Risk

_JSON_FIELDS = (Field.VALUE, Field.ARGUMENTS, Field.CALLS)
_LONGEST_LITERAL = 8  # raw text that is longer cannot be a null, a number or the like in a string's place
_UNFINISHED_TEXT = re.compile(r"(?:\r?\n|\r|&#?\w{0,8})?\Z")  # the last line break may be the frame's
_LONGEST_UNFINISHED = 10


class _JsonValue:
    """`follow` takes in the new text, and gives whether all of it is surely within the value."""

    def __init__(self, run: OpenRun, start: int, holds_calls: bool) -> None:
        options = run.reply.options
        self.start = self.pos = start
        self.reader = ValueReader(options.dialect, options.limits)
        self._run = run
        self._holds_calls = holds_calls
        self._previews, self._pieces = len(run.previews), len(run.preview.pieces) if run.preview else 0
        self._begin()

    def _begin(self) -> None:
        run, self._tokens = self._run, Tokens()
        is_marked = run.evidence is Evidence.MARKER
        self._calls = CallsInJson(run.reply, is_marked, run.begin) if self._holds_calls else None

    def follow(self, text: str) -> bool:
        run, reader = self._run, self.reader
        if reader.status is not Status.ENDED:
            reader.feed(text[self.pos :])
            self.pos = len(text)
            is_overturned, piece = reader.take()
            if is_overturned:
                run.take_back(self._previews, self._pieces)
                self._begin()
            if piece and self._calls:
                self._calls.write(piece)
            elif piece and run.preview:
                run.preview.write(self._tokens.respelled(piece))
        return reader.status is Status.INSIDE


class _RawValue:
    """Raw text is shown up to the first marker in it. From there only its end tells what is text."""

    def __init__(self, run: OpenRun, edge: Edge, start: int, key: str, types: frozenset[str]) -> None:
        self.start = self.pos = self._shown = start
        self._run = run
        self._field = edge.token.name
        stops = edge.state.family.brackets_of(self._field, key), edge.state.way_on
        self._stops = [cast(OpenPattern, each).scan for each in stops]
        self._is_text = self._field == Field.STRING or not types or "string" in types
        self._least = 0 if self._field == Field.STRING or len(types) < 2 else _LONGEST_LITERAL
        self._json = None if self._is_text else _JsonValue(run, 0, False)
        self._has_begun = self._has_stopped = False

    def follow(self, text: str) -> bool:
        if self._has_stopped:
            return False
        stops = [stop(text, self.pos) for stop in self._stops]
        self.pos = min(at for at, _ in stops)
        self._has_stopped = any(found and at == self.pos for at, found in stops)
        last = _UNFINISHED_TEXT.search(text, max(self._shown, self.pos - _LONGEST_UNFINISHED), self.pos)
        end = last.start() if last else self.pos
        if end > self._shown + (0 if self._has_begun else self._least):
            self._show(text[self._shown : end])
            self._shown = end
        return not self._has_stopped

    def _show(self, text: str) -> None:
        run, formats = self._run, self._run.reply.formats
        if self._field == Field.XML_TEXT:
            text = unescaped(text, formats)
        if not self._has_begun and self._field == Field.LINES:
            line_break = formats.terminals["LINE_BREAK"].match(text)
            text = text[line_break.end() :] if line_break else text
        if self._json:
            self._json.pos = 0
            self._json.follow(text)
        elif run.preview:
            run.preview.write(quoted(text)[self._has_begun : -1])
        self._has_begun = True

    def finish(self, value: Any) -> None:
        """With the text as the whole argument gave it."""
        preview = self._run.preview
        if self._json:
            self._json.pos = 0
            self._json.follow(" ")
        if preview is None:
            return
        if self._json:
            preview.is_stalled |= self._json.reader.status is not Status.ENDED
        elif self._least and not self._has_begun:
            preview.is_stalled = True
        else:
            self._run.complete(quoted(value) if isinstance(value, str) else "")


class OpenRun(Run):
    """A run that waits wherever the text does not tell yet, and keeps previews of its calls."""

    preview: Preview | None = None  # of the call whose frame is open
    value: _JsonValue | _RawValue | None = None  # the one that is open
    is_sure = True  # no value was read before it was known to have ended
    may_skip_closers = True
    has_skipped_closers = False
    _is_over = False
    _first_piece = 0  # of that value, in the preview

    def __init__(self, reply: ReplyContext, first: Taken, evidence: Evidence, least: Evidence) -> None:
        super().__init__(reply, first, evidence, least)
        self.previews: list[Preview] = []
        self._has_keys = False

    def begin(self, name: str, id: str | None) -> Preview:
        matches = self.reply.tools.matches(name) if self.reply.tools else [name]
        schema = self.reply.schema_meant(name) if self.reply.options.coerce else None
        preview = Preview(matches[0] if len(matches) == 1 else "", id, schema.root if schema else None)
        self.previews.append(preview)
        return preview

    def take_back(self, previews: int, pieces: int) -> None:
        del self.previews[previews:]
        if self.preview:
            self.preview = self.previews[-1] = self.preview.cut_to(pieces)

    def complete(self, whole: str) -> None:
        """Writes what is missing of the open value."""
        if self.preview:
            shown = "".join(self.preview.pieces[self._first_piece :])
            self.preview.is_stalled |= not (whole and whole.startswith(shown))
            self.preview.write(whole[len(shown) :])

    def walk(self) -> Run:
        if not self._is_over:
            super().walk()
            self._is_over = True
        return self

    def next(self) -> Taken | None:
        try:
            return super().next()
        except Incomplete:
            if self.is_closed and self.may_skip_closers and _only_closers_follow(self.state):
                self.has_skipped_closers = True
                return None  # they change no call, and the scan passes them
            raise

    def offered(self, field: str) -> tuple[str, ...]:
        words, text = super().offered(field), self.reply.text
        rest = text[self.pos :].lstrip() if words and len(text) - self.pos <= 2 * len(words[0]) else None
        if rest is not None and any(word.startswith(rest) for word in words):
            raise Incomplete
        return words

    def take(self, edge: Edge, start: int, end: int) -> bool:
        field = edge.token.name
        if not edge.token.regex or field in _JSON_FIELDS:
            if edge.ends_call and not self.value:
                self.finish()
            self._wait_for_value(edge, start)
        was_sure, self.is_sure = self.is_sure, False  # in case it stops halfway
        is_taken = super().take(edge, start, end)
        value, draft, self.value, self.is_sure = self.value, self.draft, None, was_sure
        if not is_taken:
            return False
        if isinstance(value, _RawValue) and draft and draft.arguments:
            value.finish(draft.arguments[-1].piece.value)
        is_unfinished = isinstance(value, _JsonValue) and value.reader.status is not Status.ENDED
        if self.preview and (is_unfinished or field == Field.NESTED):
            self.preview.is_stalled = True
        # The name is whole once a token follows it, but the model's own id may come after it.
        is_named = draft and draft.name and field != Field.NAME and self.evidence is Evidence.MARKER
        if draft and is_named and all(each.rule != ID_RULE for each in (edge, *self.state.edges)):
            self._announce(draft)
        return True

    def _announce(self, draft: Draft) -> None:
        reply, evidence = self.reply, max(self.evidence, draft.evidence)
        is_evident = evidence >= (Evidence.MARKER if reply.tools else Evidence.SHAPE) or reply.is_tool(
            draft.name
        )
        if self.preview is None and draft.name and is_evident:
            self.preview, self._has_keys = self.begin(draft.name, draft.id), False

    def finish(self) -> None:
        if self.draft and (self.evidence or self.has_arguments):
            self._announce(self.draft)
        if self.preview and self._has_keys:
            self.preview.write("}")
        self.preview = None
        super().finish()

    def _wait_for_value(self, edge: Edge, start: int) -> None:
        """Raises Incomplete until the value can be read, with nothing changed but the previews."""
        reply, draft, field = self.reply, self.draft or Draft(start, start), edge.token.name
        repairs = self.is_worth_repair(draft, Evidence.SHAPE if field == Field.CALLS else draft.evidence)
        if field not in (Field.ARGUMENTS, Field.CALLS) and not repairs:
            return
        value = self.value = self.value or self._open_value(draft, edge, start)
        if value.follow(reply.text):
            raise Incomplete
        if isinstance(value, _RawValue):
            RawText(reply, draft, self.key, start, field, edge.state, value.pos).piece()
            return
        reader = value.reader
        if reader.status is not Status.ENDED and (repairs or reader.status is Status.INSIDE):
            # Damage that the reader cannot get past. Its paragraph is awaited, and the end has the last word.
            reply.formats.terminals["PARAGRAPH_END"].search(reply.text, start + reader.pos)
            self.is_sure = False
        if field == Field.VALUE:
            piece: Piece | None = reply.values.value(start, edge.state)
        elif piece := reply.values.container(start, edge.state, repairs):
            edge.state.next(reply.text, piece.end)
        # Later text may make another guess better: that a string goes on over the marker, say.
        if piece and any(edit.rule.risk is not Risk.SAFE for edit in piece.edits):
            self.is_sure = False

    def _open_value(self, draft: Draft, edge: Edge, start: int) -> _JsonValue | _RawValue:
        field, reply = edge.token.name, self.reply
        self._announce(draft)
        is_all = field == Field.VALUE and not (self.key or draft.arguments) and reply.text[start] == "{"
        if is_all or field in (Field.ARGUMENTS, Field.CALLS):
            if self.preview and field == Field.ARGUMENTS and reply.text[start] == '"':
                self.preview.is_stalled = True
            return _JsonValue(self, start, field == Field.CALLS and self.preview is None)
        parameters = reply.parameters(draft.name)
        key = self.key
        if self.preview:
            self.preview.is_stalled |= key is None or bool(self.elements)
            self.preview.write(f"{', ' if self._has_keys else '{'}{quoted(key or '')}: ")
            self._has_keys, self._first_piece = True, len(self.preview.pieces)
        if field == Field.VALUE:
            return _JsonValue(self, start, False)
        return _RawValue(self, edge, start, key or "", parameters.get(key or "", frozenset()))


def _only_closers_follow(state: FrameState, depth: int = 3) -> bool:
    closers = (edge.token.is_marker and not (edge.in_call or edge.token.rule) for edge in state.edges)
    if not (state.may_end and depth and all(closers)):
        return False
    return all(_only_closers_follow(edge.state, depth - 1) for edge in state.edges)


class OpenScan(CallScan):
    """`waiting` is the run that needs more text, and `run` the one to show.

    From `sure_until` on, readings may yet change.
    """

    def __init__(self, reply: ReplyContext, source: OpenSource, in_reasoning: bool | None) -> None:
        self.discards = -1
        super().__init__(reply, source, in_reasoning)

    def discard(self) -> None:
        super().discard()
        self.discards += 1
        self.waiting: OpenRun | None = None
        self.is_shown = False  # whether its previews are worth showing
        self.sure_until = sys.maxsize
        self._place: tuple[int, Evidence, Evidence] | None = None
        self._runs: dict[Family, OpenRun] = {}
        self._may_skip_closers = True

    @property
    def run(self) -> OpenRun | None:
        for run in reversed(self._runs.values()):
            if run.previews:
                return run
        return self.waiting

    def read(self, which: int, found: re.Match[str]) -> int:
        end = super().read(which, found)
        self.waiting = self._place = None
        self._runs = {}
        return end

    def run_at(self, pos: int, evidence: Evidence, least: Evidence) -> Run | None:
        if self._place != (pos, evidence, least):
            self.is_shown = (
                not self.segmenter.quotations.is_open_at(pos) and pos >= self.before.damaged_data_end
            )
            self._place, self._runs, self._may_skip_closers = (pos, evidence, least), {}, True
        best = best_run(self.reply, pos, evidence, least, self._run_of)
        if not all(run.is_sure for run in self._runs.values()) or (best and self._may_go_on(best)):
            self.sure_until = min(self.sure_until, pos)
        return best

    def verdict_on(self, run: Run, features: RunFeatures) -> Verdict:
        """Unless it is plainly a call, it matters where the frame ends."""
        verdict = super().verdict_on(run, features)
        is_plain = verdict is Verdict.MADE and features.lead and not (features.in_fence or features.quotation)
        if isinstance(run, OpenRun) and run.has_skipped_closers and not is_plain:
            self._runs, self._may_skip_closers = {}, False
            raise Incomplete
        return verdict

    def _run_of(self, reply: ReplyContext, first: Taken, evidence: Evidence, least: Evidence) -> Run:
        family = first[0].state.family
        if family not in self._runs:
            self._runs[family] = OpenRun(reply, first, evidence, least)
            self._runs[family].may_skip_closers = self._may_skip_closers
        self.waiting = self._runs[family]
        return self.waiting

    def _may_go_on(self, run: Run) -> bool:
        """Text after a call that no marker closes may turn out to be more of it."""
        if run.evidence is not Evidence.MARKER or not run.drafts:
            return False
        is_over = self.reply.formats.terminals["SOMETHING_ELSE"].match
        return run.breaks_off or not (run.is_closed or is_over(self.reply.text, run.end))
