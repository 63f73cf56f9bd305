"""The cost of streaming a file as an argument, for each chunk, in `json.loads` of one OpenAI stream chunk."""

import inspect
import json

from almostjson import ReplyStream
from benchmarks.peers import print_table
from benchmarks.timing import least_seconds
from tests.support.call_formats import FORMATS, Known, tools_of

SIZE = 4  # characters in a chunk
CHUNK = json.dumps(
    {
        "id": "chatcmpl-0123456789abcdefghijklmnopqrs",
        "object": "chat.completion.chunk",
        "created": 1700000000,
        "model": "some-model",
        "choices": [{"index": 0, "delta": {"content": "abcd"}, "logprobs": None, "finish_reason": None}],
    }
)
PROSE = "The tide turns at six (roughly), so we can't leave before then; see the table [1] and `docs/`.\n"
DENSE = 'He said "go" [1], {x} and f(x) isn\'t `y` <b>bold</b> [link](http://a.b) a[0] = {"k": 1}.\n'


def per_chunk(text, tools):
    chunks = [text[at : at + SIZE] for at in range(0, len(text), SIZE)]

    def stream():
        reply = ReplyStream(tools)
        for chunk in chunks:
            reply.feed(chunk)
        reply.close()

    ours, unit = least_seconds(stream, lambda: [json.loads(CHUNK) for _ in chunks], rounds=3)
    return ours / unit


def main():
    source = inspect.getsource(inspect)
    rows = {}
    for name, write in FORMATS.items():
        calls = [
            [Known("write_file", {"path": "a.py", "content": source[:size]})] for size in (20_000, 80_000)
        ]
        rows[name] = [per_chunk(write(each), tools_of(each)) for each in calls]
    for name, head, line in (("prose", "", PROSE), ("brackets", "", DENSE), ("reasoning", "<think>", PROSE)):
        rows[name] = [per_chunk(head + line * count, None) for count in (200, 800)]
    print_table(
        ["format", "20 KB", "80 KB"], [[name, *(f"{each:.1f}" for each in row)] for name, row in rows.items()]
    )


if __name__ == "__main__":
    main()
