"""Feeds a reply to a stream, and holds the events to what they promise."""

import json

from almostjson import ReplyStream, parse_reply


def events_of(text, tools, size, **options):
    """Those before the stream is closed, those at its close, and the stream."""
    stream = ReplyStream(tools, **options)
    early = [event for at in range(0, len(text), size) for event in stream.feed(text[at : at + size])]
    return early, stream.close(), stream


def summed(events):
    """The texts, the calls that were started, and the calls and errors."""
    texts, started, outcomes = {"content": "", "reasoning": ""}, {}, []
    for event in events:
        if event.type in texts:
            texts[event.type] += event.text
        elif event.type == "call-start":
            assert event.index not in started and event.index <= len(started)
            started[event.index] = [event.id, event.name, ""]
        elif event.type == "arguments":
            started[event.index][2] += event.text
        elif event.type == "overturned" and event.index is None:
            texts = dict.fromkeys(texts, "")
        elif event.type == "overturned":
            assert event.index not in [each.index for each in outcomes]
            del started[event.index]
        else:
            outcomes.append(event)
    return texts, started, outcomes


def check_stream(text, tools, size, **options):
    """Gives the events before the close, and all."""
    early, late, stream = events_of(text, tools, size, **options)
    whole = parse_reply(text, tools, **options)
    texts, started, outcomes = summed(early + late)
    assert texts == {"content": whole.content, "reasoning": whole.reasoning}
    assert stream.reply[:3] == whole[:3]
    calls = [event for event in outcomes if event.type == "call"]
    assert [event.call for event in calls] == whole.calls
    assert [event.call.id for event in calls] == [call.id for call in stream.reply.calls]
    assert [event.error.code for event in outcomes if event.error] == [error.code for error in whole.errors]
    assert sorted(started) == [event.index for event in outcomes if event.index is not None]
    for event in calls:
        arguments = json.dumps(event.call.arguments, ensure_ascii=False)
        assert started[event.index] == [event.call.id, event.call.name, arguments]
    return early, early + late
