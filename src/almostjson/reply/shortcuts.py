"""The commonest inputs, answered with the least work. `choice` takes the rest, and would agree on these."""

from __future__ import annotations

from almostjson.dialect import finds_payload
from almostjson.limits import Budget
from almostjson.options import Options
from almostjson.reply.ordinary import ordinary_result
from almostjson.reply.page import Page
from almostjson.result import Result
from almostjson.text.strict import NOT_JSON, scan_once, skip_blank


def best_result(text: str, options: Options) -> Result:
    start = skip_blank(text, 0) if text[:1].isspace() else 0
    try:
        value, end = scan_once(text, start)
    except NOT_JSON:
        value, end = None, 0
    if end and (end == len(text) or skip_blank(text, end) == len(text)):
        return Result(value, text, (start, end))
    page = Page(text, options.dialect, Budget(options.limits, len(text)))
    outcome = (
        ordinary_result(page, options, (value, end) if end else None) if finds_payload(page.dialect) else None
    )
    if isinstance(outcome, Result):
        return outcome
    from almostjson.reply import choice

    return choice.best_result(text, options, page.budget, outcome)
