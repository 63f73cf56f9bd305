"""Readings that only a schema can justify: bare words, a list with no brackets, and moved closers."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import lru_cache, reduce
from typing import NamedTuple

from almostjson.dialect import BUILT_IN, Dialect, with_modules_of
from almostjson.errors import RepairError
from almostjson.grammar.names import Feature, RuleId
from almostjson.limits import Budget
from almostjson.options import Options
from almostjson.reply.policy import MISFIT_VALUE
from almostjson.result import Result, Rewrite, offsets_of, recorded_edits
from almostjson.rules import BYTE_ORDER_MARK, OTHER_VALUE, PROSE, TRUNCATING, Rule
from almostjson.schema import rules
from almostjson.schema.editing import with_edits
from almostjson.schema.keys import echoes_answer
from almostjson.schema.shapes import ALL_TYPES, CONTAINERS, Slot, shown
from almostjson.text.edits import Edit, Span
from almostjson.text.positions import walk
from almostjson.text.strict import BOM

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
_CLOSER = {"{": "}", "[": "]"}
_KIND = {"{": "object", "[": "array"}

_PEERS = (OTHER_VALUE, MISFIT_VALUE)  # the rules for values that rank as high as the answer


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


def accounts_for(root: Slot, read: Result, coerce: Callable[[], Result]) -> bool:
    """Whether each unquoted text in the result was converted, or stands where a string is asked for."""
    edits = [edit for edit in recorded_edits(read) if _is_unquoted(edit.rule)]
    if not edits:
        return True
    if any(_GOES_ON.match(read.source, edit.end - 1) for edit in edits):
        return False
    rewrites = [rewrite for rewrite in coerce().rewrites if rewrite.original]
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


def lone_word(source: str, root: Slot) -> Result | None:
    """A whole reply such as `yes`. Never for a string at large, since any apology is one."""
    word = source.removeprefix(BOM).strip()
    if not CONTAINERS.isdisjoint(root.types) or any(
        "string" in each.types and not each.constants for each in root.shapes
    ):
        return None
    start = source.index(word)
    first = int(source.startswith(BOM))
    record = [
        *[Edit(0, 1, "", BYTE_ORDER_MARK)][:first],
        Edit(first, len(source), shown(word), rules.ENUM_SPELLING),
    ]
    return Result(word, source, (start, start + len(word)), record)


def read_gathered(read: Callable[[Options], Result], root: Slot, options: Options) -> Result:
    """What `read` gives, unless that is one of several objects of equal rank. Those are the list's items."""
    result = read(options)
    if "object" in root.types or not _is_item(result, root):
        return result
    start, end = result.locate()
    removals = [edit for edit in recorded_edits(result) if edit.end <= start or edit.start >= end]
    peers = sorted([(start, end), *((edit.start, edit.end) for edit in removals if edit.rule in _PEERS)])
    items = list(_items_within(peers, result.source, options, root)) if len(peers) > 1 else []
    if len(items) < 2:
        return result
    spans = [item.span for item in items]
    gaps = _removals_between([edit for edit in removals if edit.start < edit.end], spans)
    record = [*next(gaps), Edit(spans[0][0], spans[0][0], "[", rules.VALUES_TO_LIST)]
    for item, gap in zip(items, gaps, strict=True):
        is_last = item is items[-1]
        record += [
            *recorded_edits(item),
            Edit(item.span[1], item.span[1], "]" if is_last else ",", rules.VALUES_TO_LIST),
        ]
        record += (
            edit if is_last or edit.rule is not PROSE else edit._replace(rule=rules.TEXT_BETWEEN_ITEMS)
            for edit in gap
        )
    return Result([item.value for item in items], result.source, (spans[0][0], spans[-1][1]), record)


def _items_within(peers: list[Span], source: str, options: Options, root: Slot) -> Iterator[Result]:
    from almostjson.reply import records

    for outcome in records.all_results(source, options, Budget(options.limits, len(source))):
        pos = outcome.pos if isinstance(outcome, RepairError) else outcome.locate()[0]
        start, end = peers[bisect_right(peers, (pos, len(source))) - 1]
        if not start <= pos <= end:
            continue
        if isinstance(outcome, RepairError):
            raise outcome
        if _is_item(outcome, root):
            yield outcome


def _is_item(result: Result, root: Slot) -> bool:
    value, slot = result.value, root.at(0)
    if not isinstance(value, dict) or "object" not in slot.types:
        return False
    if echoes_answer(value, root) or echoes_answer(value, slot):
        return False
    return not slot.properties or any(map(slot.knows, value))


def _removals_between(removals: list[Edit], spans: list[Span]) -> Iterator[list[Edit]]:
    """What is still removed before, between and after the spans. An item is no longer a loss."""
    pending = removals[::-1]
    for start, end in spans:
        gap = []
        while pending and pending[-1].start < end:
            edit = pending.pop()
            if edit.end <= start:
                gap.append(edit)
                continue
            if edit.start < start:
                gap.append(Edit(edit.start, start, "", rules.VALUES_TO_LIST))
            if edit.end > end:
                pending.append(Edit(end, edit.end, "", rules.VALUES_TO_LIST))
        yield gap
    yield pending[::-1]


class _Open(NamedTuple):
    closer: str
    slot: Slot
    steps: dict[str | int, None]  # of its entries so far
    lacked_closer: bool  # it, or a container around it

    def wants(self, key: str | None, token: str) -> bool:
        """The next member, if it has a key, or else the next item, which starts with this token."""
        if key is not None:
            return self.closer == "}" and key not in self.steps and self.slot.knows(key)
        types = self.slot.at(len(self.steps)).types if self.closer == "]" else frozenset()
        return _KIND[token] in types if token in _KIND else bool(types)


def with_closers_moved(result: Result, root: Slot) -> Result | None:
    """A repair puts a lost closer last. This moves it before the entries that only a parent wants."""
    added = _added_text(result)
    if not added:
        return None
    text, lacking = result.text, _lacking_closers(result.text, added)
    stack: list[_Open] = []
    edits: list[Edit] = []
    owed: list[str] = []  # closers written early, each in place of one that was added later
    comma = None
    for role, start, end, path in walk(text):
        token = text[start:end]
        if role == "close" and start in added and token in owed:
            owed.remove(token)
            edits.append(Edit(start, end, "", rules.MOVED_BRACKET))
        elif role == "close":
            if not stack or stack.pop().closer != token:
                return None
        elif role not in ("comma", "colon"):
            key = str(path[-1]) if role == "key" else None
            if not stack and edits:
                return None
            if comma is not None and (early := _close_early(stack, key, token)):
                owed += early
                edits.append(Edit(comma, comma, early, rules.MOVED_BRACKET))
            if edits and stack and key in stack[-1].steps:
                return None  # one member would hide another
            _enter(stack, root, key, token, start in lacking)
        comma = start if role == "comma" else None
    try:
        return with_edits(result, edits) if edits and not owed else None
    except ValueError:  # members have come to stand in an array, or items in an object
        return None


def _close_early(stack: list[_Open], key: str | None, token: str) -> str:
    if not stack[-1].lacked_closer or stack[-1].wants(key, token) or key in stack[-1].steps:
        return ""
    for depth in reversed(range(len(stack) - 1)):
        if stack[depth].wants(key, token):
            closers = "".join(each.closer for each in reversed(stack[depth + 1 :]))
            del stack[depth + 1 :]
            return closers
    return ""


def _enter(stack: list[_Open], root: Slot, key: str | None, token: str, lacks_closer: bool) -> None:
    parent = stack[-1] if stack else None
    if parent and (key is not None or parent.closer == "]"):
        parent.steps.pop(key or "", None)  # so that a repeated key is the last again
        parent.steps[len(parent.steps) if key is None else key] = None
    if token in _CLOSER:
        slot = parent.slot.at(next(reversed(parent.steps), 0)) if parent else root
        stack.append(_Open(_CLOSER[token], slot, {}, lacks_closer or bool(parent and parent.lacked_closer)))


def _added_text(result: Result) -> set[int]:
    """The places in the strict text of the repairs that added a closer."""
    adding = [
        at
        for at, edit in enumerate(recorded_edits(result))
        if ("}" in edit.replacement or "]" in edit.replacement)
        and (edit.rule.id in TRUNCATING or not result.source[edit.start : edit.end].strip())
    ]
    spans = offsets_of(result).replacements if adding else []
    return {pos for at in adding for pos in range(*spans[at])}


def _lacking_closers(text: str, added: set[int]) -> set[int]:
    """Where the containers start whose closers were added."""
    opened, lacking = [], set()
    for role, start, _, _ in walk(text):
        if role == "open":
            opened.append(start)
        elif role == "close":
            opener = opened.pop()
            if start in added:
                lacking.add(opener)
    return lacking
