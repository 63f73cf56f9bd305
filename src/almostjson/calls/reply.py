"""A whole reply: its content, its reasoning and its calls."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple, overload

from almostjson.calls.assembly import result_of_call
from almostjson.calls.call import Call
from almostjson.calls.context import ReplyContext
from almostjson.calls.drafts import Draft
from almostjson.calls.frames import formats_of
from almostjson.calls.scan import CallScan, drafts_in
from almostjson.calls.tools import Tools
from almostjson.decoding import to_text
from almostjson.dialect import Dialect, as_dialect
from almostjson.errors import LimitError, RepairError
from almostjson.limits import DEFAULT_LIMITS, Limits, check_length
from almostjson.options import Options
from almostjson.reply.patterns import Patterns
from almostjson.reply.segmenter import Role, Segment
from almostjson.reply.source import Source
from almostjson.rules import Risk, as_risk

_LEADING_BLANK = re.compile(r"\s*\n|[ \t]*")  # but not the first line's indentation


class Reply(NamedTuple):
    """`content` and `reasoning` are the text that is no call, less the markers."""

    content: str
    reasoning: str
    calls: list[Call]
    errors: list[RepairError]

    def to_message(self) -> dict[str, Any]:
        """The assistant's message, in OpenAI's shape."""
        message: dict[str, Any] = {
            "role": "assistant",
            "content": self.content or (None if self.calls else ""),
        }
        if self.reasoning:
            message["reasoning_content"] = self.reasoning
        if self.calls:
            message["tool_calls"] = [call.to_dict() for call in self.calls]
        return message


class Request:
    """What a caller asked for. Raises ValueError for a mistake in it."""

    def __init__(
        self,
        tools: Iterable[Any] | None,
        *,
        families: Iterable[str] | None = None,
        in_reasoning: bool | None = None,
        dialect: str | Dialect = "llm",
        max_risk: str | Risk = "inferred",
        coerce: bool = True,
        limits: Limits | None = None,
    ) -> None:
        self.options = Options(
            as_dialect(dialect), limits or DEFAULT_LIMITS, coerce=coerce and tools is not None
        )
        self.formats = formats_of(self.options.dialect, families)
        self.tools = None if tools is None else Tools(tools, self.formats.keys.namespace)
        self.in_reasoning = in_reasoning
        self.max_risk = as_risk(max_risk)

    def context(self, text: str) -> ReplyContext:
        budget = check_length(text, self.options.limits)
        return ReplyContext(text, self.formats, self.tools, self.options, budget)

    def scan(self, text: str, finish_reason: str | None = None) -> CallScan:
        reply = self.context(text)
        scan = CallScan(reply, Source(text, self.options.dialect, reply.budget), self.in_reasoning)
        found = scan.finish()
        if finish_reason == "length" and found and found[-1].is_open and not text[found[-1].end :].strip():
            for draft in found[-1].drafts[-1:]:
                draft.is_cut = True
        return scan

    def outcome(self, reply: ReplyContext, draft: Draft) -> Call | RepairError:
        try:
            return Call(result_of_call(reply, draft, self.max_risk), draft.id)
        except LimitError:
            raise
        except RepairError as error:
            return error

    def outcomes(self, scan: CallScan) -> list[Call | RepairError]:
        return [self.outcome(scan.reply, draft) for draft in scan.drafts]


class Texts:
    """Sorts the segments into content and reasoning. They may come in any pieces.

    Blanks and separators that only part markers or calls are held, and left out unless text follows them.
    """

    def __init__(self, patterns: Patterns) -> None:
        self._is_separators = patterns["(?#SEPARATORS)"].fullmatch
        self._held = ""
        self._is_holding = True
        self._held_fence = False  # its opener is held, and goes with a call that follows
        self._in_fence = self._in_fence_of_calls = self._after_marker = self._after_call = False
        self._has_content = self._has_reasoning = False
        self._held_reasoning = ""

    def reasoning(self, text: str) -> str:
        if self._has_reasoning:
            return text
        self._held_reasoning += text
        self._has_reasoning = not text.isspace()
        return _less_leading_blank(self._held_reasoning) if self._has_reasoning else ""

    def content(self, role: Role, text: str) -> str:
        """What this segment adds to the content."""
        if role is Role.FENCE_MARKER:
            opens = self._in_fence = not self._in_fence or text[-1].isalnum()
            if opens:
                self._held, self._is_holding, self._held_fence = self._held + text, True, True
                self._in_fence_of_calls = False
            elif self._in_fence_of_calls and self._after_call:
                self._held = ""
            if opens or self._in_fence_of_calls:
                return ""
            self._held_fence = self._is_holding = False
        elif role is not Role.PROSE:
            if role is Role.CALL:
                self._in_fence_of_calls |= self._held_fence
                self._held, self._held_fence, self._after_call = "", False, True
            self._is_holding = self._after_marker = True
            return ""
        if self._is_holding and self._is_separators(text):
            self._held += text
            return ""
        return self._release(text)

    def rest(self) -> str:
        is_content = self._held_fence or not (
            self._after_call or (self._after_marker and self._held.isspace())
        )
        return self._release("") if is_content else ""

    def _release(self, text: str) -> str:
        text, self._held = self._held + text, ""
        if self._after_marker and not self._has_content:
            text = _less_leading_blank(text)
        self._is_holding = self._held_fence = self._after_call = False
        self._has_content = True
        return text


def _less_leading_blank(text: str) -> str:
    return text[_LEADING_BLANK.match(text).end() :]  # type: ignore[union-attr]


def segments_of(scan: CallScan) -> list[Segment]:
    """What only looked like a call, until the reply showed prose, is prose."""
    kept = {found.start for found in scan.found}
    return [
        each._replace(role=Role.PROSE) if each.role is Role.CALL and each.start not in kept else each
        for each in scan.segmenter.segments
    ]


def reply_of(scan: CallScan, outcomes: Sequence[Call | RepairError]) -> Reply:
    text, texts, segments = scan.source.text, Texts(scan.source.patterns), segments_of(scan)
    content = [texts.content(role, text[start:end]) for role, start, end in segments]
    reasoning = [texts.reasoning(text[start:end]) for role, start, end in segments if role is Role.REASONING]
    return Reply(
        "".join(content) + texts.rest(),
        "".join(reasoning),
        [each for each in outcomes if isinstance(each, Call)],
        [each for each in outcomes if isinstance(each, RepairError)],
    )


def parse_reply(
    text: str | bytes,
    tools: Iterable[Any] | None = None,
    *,
    families: Iterable[str] | None = None,
    in_reasoning: bool | None = None,
    finish_reason: str | None = None,
    **options: Any,
) -> Reply:
    """A model's reply, taken apart. The other options are those of `tool_calls`. Only a limit raises."""
    request = Request(tools, families=families, in_reasoning=in_reasoning, **options)
    try:
        source = to_text(text)
    except RepairError as error:
        return Reply("", "", [], [error])
    scan = request.scan(source, finish_reason)
    return reply_of(scan, request.outcomes(scan))


@overload
def tool_calls(
    text: str | bytes,
    tools: Iterable[Any] | None = None,
    *,
    return_errors: Literal[False] = False,
    **options: Any,
) -> list[Call]: ...
@overload
def tool_calls(
    text: str | bytes, tools: Iterable[Any] | None = None, *, return_errors: bool, **options: Any
) -> list[Call | RepairError]: ...
def tool_calls(  # type: ignore[misc]
    text: str | bytes,
    tools: Iterable[Any] | None = None,
    *,
    dialect: str | Dialect = "llm",
    max_risk: str | Risk = "inferred",
    coerce: bool = True,
    return_errors: bool = False,
    limits: Limits | None = None,
    families: Iterable[str] | None = None,
) -> Sequence[Call | RepairError]:
    """The tool calls in a model's reply, in order. With `tools`, they are checked and coerced.

    A call that is broken, in doubt or riskier than `max_risk` raises RepairError. With `return_errors`, the
    error stands in the list instead.
    """
    request = Request(
        tools, families=families, dialect=dialect, max_risk=max_risk, coerce=coerce, limits=limits
    )
    outcomes = []
    reply = request.context(to_text(text))
    for draft in drafts_in(reply):
        outcome = request.outcome(reply, draft)
        if isinstance(outcome, RepairError) and not return_errors:
            raise outcome
        outcomes.append(outcome)
    return outcomes
