"""Narrows a repair to the rewrites that JSONC or JSON5 needs, so that comments and spellings stay."""

from __future__ import annotations

import json
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from typing import Any, NamedTuple

from almostjson.api import repair
from almostjson.compiler.loader import grammar_of
from almostjson.dialect import Dialect
from almostjson.errors import RepairError
from almostjson.result import Result, Rewrite, offsets_of, recorded_edits
from almostjson.text.edits import Edit, Span
from almostjson.text.strict import skip_blank, tokens_in

_LINE_ENDS = re.compile(r"[ \t]*(?:[\r\n]|\Z)")
_PUNCTUATION = frozenset("{}[],:")


class _Amended(Result):
    """A result with other rewrites, so that what is reported is what is written. It need not be strict."""

    __slots__ = ("_amended", "_strict")

    def __init__(self, result: Result, rewrites: list[Rewrite]) -> None:
        rules = {edit.rule.id: edit.rule for edit in recorded_edits(result)}
        edits = [Edit(each.start, each.end, each.replacement, rules[each.rule]) for each in rewrites]
        super().__init__(result.value, result.source, result.span, edits)
        self._amended = rewrites
        self._strict = result

    @property
    def rewrites(self) -> list[Rewrite]:
        return self._amended

    def to_dict(self) -> dict[str, Any]:
        return self._strict.to_dict() | {
            "text": self.text,
            "stage": self.stage.value,
            "risk": self.risk.value,
            "rewrites": [rewrite.to_dict() for rewrite in self.rewrites],
        }


def sparing_final_newline(result: Result, newline: str) -> Result:
    """A file keeps its last line end, even where the text that was removed had it."""
    *earlier, last = result.rewrites
    if last.end == len(result.source) and last.original.endswith(newline) and last.original != newline:
        last = last._replace(end=last.end - len(newline), original=last.original.removesuffix(newline))
    else:
        last = last._replace(replacement=last.replacement + newline)
    return _Amended(result, [*earlier, last])


class _Comment(NamedTuple):
    opener: str
    text: str  # with its opener
    is_native: bool  # to the target


class _Comments:
    """The comments of `dialect`, as `target` can hold them."""

    def __init__(self, dialect: Dialect, target: Dialect) -> None:
        grammar = grammar_of(dialect)
        native = target.features
        terminals = [each for each in grammar.ignored if each.module.facts["comment"]]
        self._terminals = {each: each.module.name in native for each in terminals}
        self._rules = {each.note.rule.id for each in terminals if each.note.rule}
        self._opener = grammar.syntax.pattern(r"(?#comment-opener)")
        # A module names its line comment first.
        self._line_opener = next(
            each.module.facts["comment"][0].words[0] for each in terminals if self._terminals[each]
        )

    def removed_by(self, result: Result) -> Iterator[tuple[int, str]]:
        """Each comment, with the offset of the rewrite that removes it."""
        for rewrite in result.rewrites if self._may_have_one(result) else ():
            yield from ((rewrite.start, comment.text) for comment in self._within(rewrite, result))

    def _may_have_one(self, result: Result) -> bool:
        """Far quicker than to list the rewrites, which matters in a log."""
        return any(
            rule.id in self._rules or self._opener.search(result.source, start, end)
            for start, end, _, rule in recorded_edits(result)
        )

    def is_buried_in(self, rewrite: Rewrite, result: Result) -> bool:
        """Whether a comment goes as a part of some other rewrite."""
        return rewrite.rule not in self._rules and bool(self._within(rewrite, result))

    def kept_in(self, rewrite: Rewrite, result: Result) -> Rewrite:
        """The rewrite, with the comments of its original after its replacement."""
        lines = [line for comment in self._within(rewrite, result) for line in self._respelled(comment)]
        if not lines:
            return rewrite
        newline = "\r\n" if result.source.endswith("\r\n") or "\r\n" in rewrite.original else "\n"
        ending = "" if _LINE_ENDS.match(result.source, rewrite.end) else newline
        gap = "" if rewrite.rule in self._rules or not rewrite.start else " "
        return rewrite._replace(replacement=rewrite.replacement + gap + newline.join(lines) + ending)

    def _respelled(self, comment: _Comment) -> list[str]:
        if comment.is_native:
            return [comment.text]
        lines = comment.text.removeprefix(comment.opener).splitlines() or [""]
        return [self._line_opener + line for line in lines]

    def _within(self, rewrite: Rewrite, result: Result) -> list[_Comment]:
        found = self._scan(result.source, rewrite.start, rewrite.end)
        if rewrite.rule in self._rules:
            return list(found) or [_Comment("", rewrite.original, is_native=False)]
        first, last = result.span
        in_prose = rewrite.end <= first or rewrite.start >= last  # where # begins a heading
        # One that stands within a string is in the replacement too.
        gone = Counter(self._opener.findall(rewrite.original)) - Counter(
            self._opener.findall(rewrite.replacement)
        )
        return [each for each in found if each.opener in gone and (each.is_native or not in_prose)]

    def _scan(self, source: str, start: int, end: int) -> Iterator[_Comment]:
        pos = start
        while opener := self._opener.search(source, pos, end):
            at, pos = opener.span()
            if at > start and (source[at - 1].isalnum() or source[at - 1] in ":/"):
                continue  # as in a URL
            for terminal, is_native in self._terminals.items():
                if comment := terminal.match(source, at, end):
                    yield _Comment(opener.group(), comment.group(), is_native)
                    pos = comment.end()
                    break


@lru_cache(maxsize=8)
def comments_of(dialect: Dialect, target: str) -> _Comments:
    return _Comments(dialect, Dialect(target))


def narrowed(result: Result, dialect: Dialect, target: Dialect) -> Result:
    """The result whose text is in `target`, with the same value. Raises RepairError if there is none."""
    comments = comments_of(dialect, target.name)
    for keeps_spellings in (True, False):
        needed = _needed(result, target, keeps_spellings)
        amended = _Amended(result, [comments.kept_in(rewrite, result) for rewrite in needed])
        if _value_in(amended.text, target) == json.dumps(result.value):
            return amended
    rewrite = next((each for each in result.rewrites if comments.is_buried_in(each, result)), None)
    cause = "the repair here would lose a comment" if rewrite else f"the repair does not give {target.name}"
    hint = "mend it by hand, or remove the comments with --to json"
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
