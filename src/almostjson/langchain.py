"""For LangChain: an output parser, and a runnable that repairs a message's tool calls."""

from __future__ import annotations

import json
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import contextmanager
from inspect import isroutine
from typing import Any

from almostjson.api import repair
from almostjson.calls.call import Call, new_id
from almostjson.calls.native import repair_call
from almostjson.calls.reply import parse_reply
from almostjson.errors import RepairError
from almostjson.extras import require
from almostjson.result import Result
from almostjson.streaming.stream import Stream
from almostjson.text.strict import is_strict

require("langchain_core", "langchain")

from langchain_core.exceptions import OutputParserException
from langchain_core.messages import AIMessage, BaseMessage, message_chunk_to_message
from langchain_core.messages.tool import invalid_tool_call, tool_call
from langchain_core.output_parsers import BaseTransformOutputParser
from langchain_core.runnables import Runnable, RunnableLambda
from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import BaseModel, TypeAdapter

__all__ = ["AlmostJsonOutputParser", "repair_tool_calls"]

# LangChain passes on each provider's own words for a reply that met the token limit.
_STOP_KEYS = (
    "normalized_finish_reason",
    "finish_reason",
    "stop_reason",
    "stopReason",
    "done_reason",
    "status",
)
_CUT_WORDS = ("length", "max_tokens", "model_length", "model_context_window_exceeded", "incomplete")
_CALL_BLOCKS = ("tool_call", "tool_call_chunk", "invalid_tool_call")
_RISKS = "almostjson_risks"


class AlmostJsonOutputParser(BaseTransformOutputParser[Any]):
    """`pydantic_object` is a type that pydantic validates, or a JSON Schema. The options are `repair`'s.

    A stream gives the whole value so far each time that it changes, and then the validated one.
    """

    pydantic_object: Any = None
    coerce: bool = True
    max_risk: str = "inferred"
    prefer: str = "first"
    dialect: Any = "llm"
    limits: Any = None

    @property
    def _options(self) -> dict[str, Any]:
        names = ("coerce", "max_risk", "prefer", "dialect", "limits")
        return {"schema": self.pydantic_object, **{name: getattr(self, name) for name in names}}

    @property
    def _type(self) -> str:
        return "almostjson"

    @property
    def OutputType(self) -> Any:
        schema = self.pydantic_object
        return Any if schema is None or isinstance(schema, dict) else schema

    def get_format_instructions(self) -> str:
        schema = self.pydantic_object
        if schema is None:
            return "Reply with one JSON value and nothing else."
        shown = json.dumps(
            schema if isinstance(schema, dict) else TypeAdapter(schema).json_schema(), ensure_ascii=False
        )
        return f"Reply with one JSON value that fits this JSON Schema, and nothing else:\n{shown}"

    def parse(self, text: str) -> Any:
        with _as_parser_exception():
            return _answer(repair(text, **self._options))

    def _transform(self, input: Iterator[str | BaseMessage]) -> Iterator[Any]:
        values = _Values(Stream(**self._options))
        for chunk in input:
            yield from values.feed(chunk)
        yield values.close()

    async def _atransform(self, input: AsyncIterator[str | BaseMessage]) -> AsyncIterator[Any]:
        values = _Values(Stream(**self._options))
        async for chunk in input:
            for value in values.feed(chunk):
                yield value
        yield values.close()


class _PartialList(list[Any]):
    """LangChain joins a stream's chunks with `+` for the next step, which would repeat a list's items."""

    def __add__(self, later: Any) -> Any:
        return later


class _Values:
    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self._last: Any = None

    def feed(self, chunk: str | BaseMessage) -> Iterator[Any]:
        with _as_parser_exception():
            self._stream.feed(chunk if isinstance(chunk, str) else str(chunk.text))
            value = self._stream.partial
        if isinstance(value, (dict, list, BaseModel)) and value != self._last:
            self._last = value
            yield _PartialList(value) if isinstance(value, list) else value

    def close(self) -> Any:
        with _as_parser_exception():
            return _answer(self._stream.close())


def _answer(result: Result) -> Any:
    return result.value if result.instance is None else result.instance


@contextmanager
def _as_parser_exception() -> Iterator[None]:
    try:
        yield
    except RepairError as error:
        message = error.retry_message()
        raise OutputParserException(message, message, error.doc, send_to_llm=True) from error


def repair_tool_calls(
    tools: Iterable[Any] | None = None,
    *,
    families: Iterable[str] | None = None,
    in_reasoning: bool | None = None,
    **options: Any,
) -> Runnable[AIMessage, AIMessage]:
    """Follows a chat model. Mends `invalid_tool_calls`, or finds the calls in the content if there are none.

    A call that is broken, cut or in doubt is left in `invalid_tool_calls`, with a message for the model as
    its `error`. The options are those of `parse_reply`.
    """
    if tools is not None:
        tools = [convert_to_openai_tool(each) if isroutine(each) else each for each in tools]
    reading = {"families": families, "in_reasoning": in_reasoning, **options}
    parse_reply("", tools, **reading)  # a mistake in these is raised when the chain is built

    def repaired(message: AIMessage) -> AIMessage:
        metadata = message.response_metadata
        if _RISKS in metadata:  # a second pass would take a doubtful call for the server's, and mend it
            return message
        is_cut = any(str(metadata.get(key)).lower() in _CUT_WORDS for key in _STOP_KEYS)
        if message.tool_calls or message.invalid_tool_calls:
            return _with_calls(message, _native_calls(message, is_cut, tools, options))
        reply = parse_reply(str(message.text), tools, finish_reason="length" if is_cut else None, **reading)
        if not (reply.calls or reply.errors):
            return message
        reasoning = {"reasoning_content": reply.reasoning} if reply.reasoning else {}
        update = {
            "content": _with_text(message.content, reply.content),
            "additional_kwargs": {**reasoning, **message.additional_kwargs},
        }
        return _with_calls(message.model_copy(update=update), [*reply.calls, *reply.errors])

    return RunnableLambda(repaired, name="repair_tool_calls")


def _native_calls(message: AIMessage, is_cut: bool, tools: Any, options: dict[str, Any]) -> list[Any]:
    """Each is one of LangChain's own, a Call or a RepairError.

    LangChain completes the arguments of a streamed call that is cut off. So they are read again as they were
    written, and where that text is gone, the last call before the token limit is not trusted.
    """
    written = getattr(message, "tool_call_chunks", None)
    outcomes: list[Any] = [] if written else list(message.tool_calls)
    if is_cut and outcomes:
        outcomes[-1] = _as_cut(outcomes[-1], json.dumps(outcomes[-1]["args"]))
    calls = written or message.invalid_tool_calls
    for each in calls:
        name, arguments = each["name"] or "", each["args"] or ""
        if is_cut and each is calls[-1] and not arguments.strip():
            outcomes.append(_as_cut(each, arguments))
        elif written and name and is_strict(arguments) and isinstance(value := json.loads(arguments), dict):
            outcomes.append(tool_call(name=name, args=value, id=each["id"]))
        else:
            try:
                outcomes.append(repair_call(name, arguments, tools, id=each["id"], **options))
            except RepairError as error:
                outcomes.append(error)
    return outcomes


def _as_cut(call: Any, arguments: str) -> Any:
    error = f"Your call to {call['name']!r} was cut off at the token limit. Make the call again, complete."
    return invalid_tool_call(name=call["name"], args=arguments, id=call["id"], error=error)


def _as_langchain(outcome: Any) -> Any:
    if isinstance(outcome, Call):
        return tool_call(name=outcome.name, args=outcome.arguments, id=outcome.id)
    if isinstance(outcome, RepairError):
        id, error = outcome.id or new_id(), outcome.retry_message()
        return invalid_tool_call(name=outcome.name, args=outcome.raw_arguments, id=id, error=error)
    return outcome


def _with_calls(message: AIMessage, outcomes: list[Any]) -> AIMessage:
    calls, content = [_as_langchain(each) for each in outcomes], message.content
    repeats_calls = message.response_metadata.get("output_version") == "v1"
    if isinstance(content, list) and (
        repeats_calls or any(_kind_of(each) in _CALL_BLOCKS for each in content)
    ):
        content = [block for block in content if _kind_of(block) not in _CALL_BLOCKS] + calls
    risks = {each.id: each.risk.value for each in outcomes if isinstance(each, Call)}
    update = {
        "content": content,
        "tool_calls": [each for each in calls if "error" not in each],
        "invalid_tool_calls": [each for each in calls if "error" in each],
        "response_metadata": {**message.response_metadata, _RISKS: risks},
    }
    return message_chunk_to_message(message).model_copy(update=update)  # type: ignore[return-value]


def _with_text(content: str | list[Any], text: str) -> str | list[Any]:
    """Blocks that are not text, such as reasoning and images, stay."""
    if isinstance(content, str):
        return text
    first = [_kind_of(block) for block in content].index("text")
    others = [block for block in content[first:] if _kind_of(block) != "text"]
    return [*content[:first], *([{"type": "text", "text": text}] if text else []), *others]


def _kind_of(block: str | dict[str, Any]) -> Any:
    return "text" if isinstance(block, str) else block.get("type")
