"""Narrows a repair to the rewrites that JSONC or JSON5 needs, so that comments and spellings stay."""

from __future__ import annotations

import json
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby

from almostjson.api import repair
from almostjson.cli.amended import Amended
from almostjson.cli.comments import Comments
from almostjson.dialect import Dialect
from almostjson.errors import RepairError
from almostjson.result import Result, Rewrite, offsets_of, recorded_edits
from almostjson.text.edits import Span
from almostjson.text.strict import skip_blank, tokens_in

_PUNCTUATION = frozenset("{}[],:")


def narrowed(result: Result, target: Dialect, comments: Comments) -> Result:
    """The result whose text is in `target`, with the same value. Raises RepairError if there is none."""
    for keeps_spellings in (True, False):
        needed = _needed(result, target, keeps_spellings)
        amended = Amended(result, [comments.kept_in(rewrite, result) for rewrite in needed])
        if _value_in(amended.text, target) == json.dumps(result.value):
            return amended
    rewrite = next((each for each in result.rewrites if comments.is_buried_in(each, result)), None)
    cause = "the repair here would lose a comment" if rewrite else f"the repair does not give {target.name}"
    hint = "mend it by hand, or let `almostjson fix` make strict JSON"
    raise RepairError(cause, result.source, rewrite.start if rewrite else 0, code="not-allowed", hint=hint)


def _needed(result: Result, target: Dialect, keeps_spellings: bool) -> Iterator[Rewrite]:
    """The rewrites of one key, string or number go together: its escapes depend on its quotes."""
    offsets = offsets_of(result)
    features = target.features
    native = {edit.rule.id for edit in recorded_edits(result) if edit.rule.feature in features}
    placed = zip(_tokens_at(result.text, offsets.replacements), result.rewrites, strict=True)
    for token, pairs in groupby(placed, lambda pair: pair[0]):
        rewrites = [rewrite for _, rewrite in pairs]
        if token is None:
            yield from (each for each in rewrites if not (each.rule in native and _is_filler(each, target)))
            continue
        start = min(rewrites[0].start, offsets.start_in_source(token[0]))
        end = max(rewrites[-1].end, offsets.end_in_source(token[1]))
        written, strict = result.source[start:end], result.text[slice(*token)]
        is_key = result.text.startswith(":", skip_blank(result.text, token[1]))
        if not (keeps_spellings and _means_the_same(written, strict, is_key, target)):
            yield from rewrites


def _tokens_at(strict: str, places: list[Span]) -> Iterator[Span | None]:
    """The key or scalar that holds each place. What was deleted beside one is not part of it."""
    tokens = [token.span() for token in tokens_in(strict) if token.group() not in _PUNCTUATION]
    starts = [start for start, _ in tokens]
    for start, end in places:
        first, last = token = tokens[at - 1] if (at := bisect_right(starts, start)) else (0, 0)
        yield token if (end <= last if start < end else first < start < last) else None


@lru_cache(maxsize=4096)
def _means_the_same(written: str, strict: str, is_key: bool, target: Dialect) -> bool:
    frame = "{%s: 0}" if is_key else "[%s]"
    return _value_in(frame % written, target) == json.dumps(json.loads(frame % strict))


def _is_filler(rewrite: Rewrite, target: Dialect) -> bool:
    """Whether it only deletes what may follow an array's last item: a comment, a comma or a space."""
    return not rewrite.replacement and _means_the_same(f"0 {rewrite.original}\n", "0", False, target)


def _value_in(text: str, dialect: Dialect) -> str | None:
    """As strict JSON, so that `true` does not equal 1. None if the dialect refuses the text."""
    try:
        return json.dumps(repair(text, dialect=dialect).value)
    except RepairError:
        return None
