"""A whole reply, taken apart while it arrives."""

from __future__ import annotations

import json
from collections import deque
from collections.abc import Iterable
from typing import Any, NamedTuple

from almostjson.calls.arriving import OpenScan
from almostjson.calls.call import Call, new_id
from almostjson.calls.context import ReplyContext
from almostjson.calls.drafts import Evidence
from almostjson.calls.frames import formats_of
from almostjson.calls.previews import Preview
from almostjson.calls.reply import Reply, Request, Texts, reply_of
from almostjson.calls.scan import Found
from almostjson.decoding import Decoder, undecodable
from almostjson.errors import LimitError, RepairError
from almostjson.reply.arriving import OpenSource, arriving, open_pattern
from almostjson.reply.segmenter import Role

_ALWAYS_RETRIED = 256  # characters; a longer wait is looked at again only when it has grown by a share
_SHARE = 8


class Event(NamedTuple):
    """`type` is content, reasoning, call-start, arguments, call, error or overturned."""

    type: str
    text: str | None = None
    index: int | None = None  # type: ignore[assignment]
    id: str | None = None
    name: str | None = None
    call: Call | None = None
    error: RepairError | None = None

    def to_delta(self) -> dict[str, Any] | None:
        """The `delta` of a chunk of OpenAI's chat completions, if this event has one."""
        if self.type in ("content", "reasoning"):
            return {"content" if self.type == "content" else "reasoning_content": self.text}
        if self.type == "call-start":
            function = {"name": self.name, "arguments": ""}
            return {
                "tool_calls": [{"index": self.index, "id": self.id, "type": "function", "function": function}]
            }
        if self.type == "arguments":
            return {"tool_calls": [{"index": self.index, "function": {"arguments": self.text}}]}
        return None

    def __repr__(self) -> str:
        fields = (
            f"{name}={value!r}" for name, value in zip(self._fields, self, strict=True) if value is not None
        )
        return f"Event({', '.join(fields)})"


class _Started:
    """What has been given of one call. `taken` counts the pieces of its `preview`."""

    def __init__(self, index: int, name: str, id: str | None) -> None:
        self.index = index
        self.name = name
        self.id = id or new_id()
        self.has_own_id = id is not None
        self.pieces: list[str] = []
        self.preview: Preview | None = None
        self.taken = 0


class _Events:
    """Gives the events that bring a caller from what it has been told to what is now known."""

    def __init__(self) -> None:
        self.new: list[Event] = []
        self.texts: dict[str, list[str]] = {"content": [], "reasoning": []}
        self.started: list[_Started] = []

    def add_text(self, kind: str, text: str) -> None:
        if text:
            self.texts[kind].append(text)
            self.new.append(Event(kind, text))

    def set_texts(self, content: str, reasoning: str) -> None:
        whole = {"reasoning": reasoning, "content": content}
        given = {kind: "".join(pieces) for kind, pieces in self.texts.items()}
        if not all(whole[kind].startswith(given[kind]) for kind in whole):
            self.new.append(Event("overturned"))
            self.texts, given = {kind: [] for kind in whole}, dict.fromkeys(whole, "")
        for kind, text in whole.items():
            self.add_text(kind, text[len(given[kind]) :])

    def add_arguments(self, started: _Started, text: str) -> None:
        if text:
            started.pieces.append(text)
            self.new.append(Event("arguments", text, started.index))

    def set_call(self, index: int, name: str, id: str | None, arguments: str) -> _Started:
        old = self.started[index] if index < len(self.started) else None
        given = "".join(old.pieces) if old else ""
        if old and old.name == name and id in (None, old.id) and arguments.startswith(given):
            started = old
        else:
            self.new += [Event("overturned", index=index)] if old else []
            started, given = _Started(index, name, id or (old.id if old and not old.has_own_id else None)), ""
            self.started[index : index + 1] = [started]
            self.new.append(Event("call-start", index=index, id=started.id, name=name))
        self.add_arguments(started, arguments[len(given) :])
        return started

    def show(self, index: int, preview: Preview) -> None:
        started = self.started[index] if index < len(self.started) else None
        if started and started.preview is preview:
            self.add_arguments(started, "".join(preview.shown[started.taken :]))
        else:
            started = self.set_call(index, preview.name, preview.id, "".join(preview.shown))
        started.preview, started.taken = preview, len(preview.shown)

    def drop_calls(self, count: int) -> None:
        """All but the first so many."""
        while len(self.started) > count:
            self.new.append(Event("overturned", index=self.started.pop().index))


class ReplyStream:
    """Takes a reply chunk by chunk, and gives events. The options are those of `parse_reply`."""

    def __init__(
        self,
        tools: Iterable[Any] | None = None,
        *,
        families: Iterable[str] | None = None,
        in_reasoning: bool | None = None,
        **options: Any,
    ) -> None:
        families = families if families is None or isinstance(families, str) else list(families)
        request = self._request = Request(tools, families=families, in_reasoning=in_reasoning, **options)
        dialect, limits = request.options.dialect, request.options.limits
        self._source = OpenSource(dialect, limits)
        formats = formats_of(dialect, families, open_pattern)
        context = ReplyContext("", formats, request.tools, request.options, self._source.budget)
        self._scan: OpenScan | None = OpenScan(context, self._source, in_reasoning)
        self._decoder = Decoder()
        self._events = _Events()
        self._given: list[Event] = []  # the calls and errors
        self._reply: Reply | None = None
        self._waits_since = self._tried_at = self._discards = 0
        self._start_over()

    def _start_over(self) -> None:
        self._texts = Texts(self._source.patterns)
        self._pos = self._segment = self._found = self._index = 0  # how far each has been gone through
        self._waiting: deque[tuple[Found, Event]] = deque()

    @property
    def reply(self) -> Reply:
        """After `close`, what `parse_reply` gives for the whole text. Before, what the events have given."""
        if self._reply:
            return self._reply
        content, reasoning = ("".join(self._events.texts[kind]) for kind in ("content", "reasoning"))
        calls = [event.call for event in self._given if event.call]
        return Reply(content, reasoning, calls, [each.error for each in self._given if each.error])

    def feed(self, chunk: str | bytes) -> list[Event]:
        if self._reply:
            raise ValueError("the stream is closed")
        source, scan = self._source, self._scan
        source.feed(self._decoder.decode(chunk))
        if scan and scan.waiting and scan.waiting.value and scan.waiting.value.follow(source.text):
            self._waits_since = len(source.text)
            self._show_previews(scan)
        elif scan and self._is_due(len(source.text)):
            self._advance(scan)
        return self._take_events()

    def close(self, finish_reason: str | None = None) -> list[Event]:
        """The rest of the events. `finish_reason="length"` makes a call with no closing marker a cut one."""
        if self._reply:
            return []
        self._source.feed(self._decoder.finish())
        request, events, text = self._request, self._events, self._source.text
        failure = self._decoder.failure
        scan = request.scan(text, "length" if failure else finish_reason)
        outcomes = request.outcomes(scan) + ([undecodable(failure, text)] if failure else [])
        reply = reply_of(scan, outcomes)
        events.set_texts(reply.content, reply.reasoning)
        self._index = sum(event.index is not None for event in self._given)
        drafts = scan.drafts
        for number, outcome in enumerate(outcomes):
            if number >= len(self._given):
                self._give(self._event_for(outcome, drafts[number].id if number < len(drafts) else None))
            elif self._given[number].id:
                outcome.id = self._given[number].id or ""
        events.drop_calls(self._index)
        self._reply, self._scan = reply, None
        return self._take_events()

    def _take_events(self) -> list[Event]:
        new, self._events.new = self._events.new, []
        return new

    def _is_due(self, length: int) -> bool:
        waited = length - self._waits_since
        return waited < _ALWAYS_RETRIED or (length - self._tried_at) * _SHARE >= waited

    def _advance(self, scan: OpenScan) -> None:
        source, segmenter = self._source, scan.segmenter
        before = segmenter.pos, scan.waiting and scan.waiting.pos
        token = arriving.set(source.text)
        scan.reply.read(source.text)
        try:
            segmenter.run(scan)
        except LimitError:
            self._scan = None  # the whole text has the last word
            return
        finally:
            scan.reply.read("")  # so that the text can grow in place
            arriving.reset(token)
        self._tried_at = len(source.text)
        if before != (segmenter.pos, scan.waiting and scan.waiting.pos):
            self._waits_since = self._tried_at
        if scan.discards > self._discards:
            self._discards = scan.discards
            self._events.drop_calls(0)
            self._events.set_texts("", "")
            self._start_over()
        if self._pass_segments(scan):
            self._show_previews(scan)
        while self._waiting and segmenter.is_settled and self._is_final(scan, self._waiting[0][0]):
            self._give(self._waiting.popleft()[1])

    def _pass_segments(self, scan: OpenScan) -> bool:
        """False if one must wait: a lone name(...) is a call only if no prose follows."""
        segments, text, events = scan.segmenter.segments, self._source.text, self._events
        for number in range(min(self._segment, len(segments) - 1) if segments else 0, len(segments)):
            role, start, end = segments[number]
            self._segment = number
            if end <= self._pos:
                continue
            while self._found < len(scan.found) and (found := scan.found[self._found]).start < end:
                drafts = [draft for draft in found.drafts if scan.holds_among_prose(draft)]
                if len(drafts) < len(found.drafts) and not scan.before.has_prose:
                    return False
                role = Role.PROSE if role is Role.CALL and found.start == start and not drafts else role
                self._found += 1
                for draft in drafts:
                    outcome = self._request.outcome(self._request.context(text), draft)
                    self._waiting.append((found, self._event_for(outcome, draft.id)))
                events.drop_calls(self._index)
            piece, self._pos = text[max(start, self._pos) : end], end
            events.add_text("content", self._texts.content(role, piece))
            if role is Role.REASONING:
                events.add_text("reasoning", self._texts.reasoning(piece))
        return True

    def _show_previews(self, scan: OpenScan) -> None:
        run = scan.run
        previews = run.previews if run and scan.is_shown else ()
        for at in range(max(0, len(self._events.started) - self._index - 2), len(previews)):
            if not previews[at].name:
                return  # an unknown tool's, which gets no index
            self._events.show(self._index + at, previews[at])
        if not (run and run.previews):
            self._events.drop_calls(self._index)

    def _is_final(self, scan: OpenScan, found: Found) -> bool:
        """Whether there is prose anywhere in the reply decides on a call with no marker."""
        return found.start < scan.sure_until and all(
            each.evidence is Evidence.MARKER for each in found.drafts
        )

    def _event_for(self, outcome: Call | RepairError, own_id: str | None) -> Event:
        """Completes what was shown of the next call."""
        events, index = self._events, self._index
        if isinstance(outcome, Call):
            arguments = json.dumps(outcome.arguments, ensure_ascii=False)
            outcome.id = events.set_call(index, outcome.name, own_id, arguments).id
            self._index += 1
            return Event("call", index=index, id=outcome.id, name=outcome.name, call=outcome)
        if index == len(events.started) or not self._names(outcome, events.started[index].name):
            return Event("error", name=outcome.name, error=outcome)
        outcome.id = outcome.id or events.started[index].id
        self._index += 1
        return Event("error", index=index, id=outcome.id, name=outcome.name, error=outcome)

    def _names(self, error: RepairError, tool: str) -> bool:
        tools = self._request.tools
        return error.name in (None, tool) or bool(tools and error.name and tool in tools.matches(error.name))

    def _give(self, event: Event) -> None:
        self._given.append(event)
        self._events.new.append(event)
