"""Tells the valid JSON that the parser must still look at. It imports little, as every reply passes here."""

from __future__ import annotations

import re
from functools import cache

from almostjson.compiler.loader import grammar_of
from almostjson.dialect import BUILT_IN
from almostjson.grammar.names import Symbol


def may_hold_raw_backslashes(text: str, start: int, end: int) -> bool:
    r"""Whether valid JSON has an escape that may be text, as in `"\frac{1}{2}"` and `"C:\new\table"`.

    If so, and the text is not valid as a whole, the span is for the parser to read.
    """
    first = text.find("\\", start, end)
    return first >= 0 and _hint().search(text, first, end) is not None


@cache
def _hint() -> re.Pattern[str]:
    return grammar_of(BUILT_IN["llm"]).terminals[Symbol.RAW_BACKSLASH_HINT].pattern
