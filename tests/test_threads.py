"""What docs/api.md says may be shared between threads."""

# A new interpreter, so that the threads also meet in the caches that are filled on first use.
SHARED = r"""
import sys, threading
from concurrent.futures import ThreadPoolExecutor
import pydantic
import almostjson as aj

class Row(pydantic.BaseModel):
    n: int
    tags: list[str]

schema = Row.model_json_schema()
tools = [{"name": "add", "parameters": schema}]
dialect, limits = aj.Dialect().without("comments"), aj.Limits()
result, start = aj.repair("[" + "{a: None}, " * 200 + "]"), threading.Barrier(8)

def work(n):
    text = "{'N': '%d', tags: ['a \"b\" c' 'd'],}" % n
    stream, replies = aj.Stream(schema=Row, coerce=True), aj.ReplyStream(tools)
    partials = [(stream.feed(each), stream.partial)[1] for each in text]
    for each in f"<function=add><parameter=n>{n}</parameter><parameter=tags>[]</parameter></function>":
        replies.feed(each)
    replies.close()
    return (
        aj.parse(text, Row, coerce=True),
        aj.repair(text, schema=schema, coerce=True, dialect=dialect, limits=limits).to_dict(),
        aj.tool_calls(f"[add(n='{n}', tags=['a'])]", tools),
        aj.diagnose(text).to_dict(),
        partials,
        replies.reply.calls,
        (result.text, result.rewrites, result.locate((n, "a"))),
    )

sys.setswitchinterval(1e-5)
with ThreadPoolExecutor(8, initializer=start.wait) as pool:
    together = list(pool.map(work, range(32)))
print(together == [work(n) for n in range(32)], together[5][0].n, together[5][5][0].arguments["n"])
"""


def test_threads_share_all_but_streams(python):
    assert python(SHARED) == "True 5 5\n"
