"""Text with no quotes, which `llm` refuses unless the schema says what it stands for."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable
from functools import lru_cache, reduce

from almostjson.dialect import BUILT_IN, Dialect, with_modules_of
from almostjson.grammar.names import Feature, RuleId
from almostjson.result import Result, Rewrite, recorded_edits
from almostjson.rules import Rule
from almostjson.schema import rules
from almostjson.schema.keywords import ALL_TYPES
from almostjson.schema.shapes import Slot

# The rewrites after which nothing is left of the text as a string of its own making.
_CONVERTED = frozenset(
    rule.id
    for rule in (
        rules.FORMATTED_NUMBER,
        rules.BOOLEAN_WORD,
        rules.NULL_WORD,
        rules.ENUM_SPELLING,
        rules.FORBIDDEN_KEY,
    )
)
_NOT_A_WORD = re.compile(
    r"""
    ["`<>{}\[\]] | \w\( | ^[('] # code, or a placeholder
    | \s[-+*/%=|?]+\s           # an expression
    | \.\.\.$ | … | ^\W+$       # something left out
    """,
    re.VERBOSE,
)
_GOES_ON = re.compile(r"\d,\d{3}")  # `[$1,234]` may be one amount or two
_TYPE_NAMES = ALL_TYPES | {"str"}


@lru_cache(maxsize=8)
def with_unquoted_text(dialect: Dialect) -> Dialect | None:
    """`llm` with that one feature more. None for the other dialects, which have it or are kept narrow."""
    if dialect.name != "llm":
        return None
    salvage = BUILT_IN["salvage"]
    others = salvage.features - dialect.features - {Feature.UNQUOTED_TEXT}
    return with_modules_of(salvage.without(*others), dialect)


def _is_unquoted(rule: Rule) -> bool:
    return rule.id == RuleId.UNQUOTED_TEXT and rule.feature == Feature.UNQUOTED_TEXT


def accounts_for(root: Slot, read: Result, bend: Callable[[], Result]) -> bool:
    """Whether each unquoted text in the result was converted, or stands where a string is asked for."""
    edits = [edit for edit in recorded_edits(read) if _is_unquoted(edit.rule)]
    if not edits:
        return True
    if any(_GOES_ON.match(read.source, edit.end - 1) for edit in edits):
        return False
    rewrites = [rewrite for rewrite in bend().rewrites if rewrite.original]
    places = [rewrite.start for rewrite in rewrites]
    return all(_is_wanted(rewrites[bisect_right(places, edit.start) - 1], root) for edit in edits)


def _is_wanted(rewrite: Rewrite, root: Slot) -> bool:
    if rewrite.rule != RuleId.UNQUOTED_TEXT:
        return rewrite.rule in _CONVERTED
    slot, text = reduce(Slot.at, rewrite.path, root), rewrite.original
    if any(text in (shape.constants or ()) for shape in slot.shapes):
        return True
    says_what_it_wants = any(shape.types != ALL_TYPES for shape in slot.shapes)
    return says_what_it_wants and text not in _TYPE_NAMES and not _NOT_A_WORD.search(text)
