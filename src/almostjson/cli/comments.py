"""Finds the comments that a rewrite would remove, by the grammar's own terminals, and keeps them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from almostjson.compiler.loader import grammar_of
from almostjson.dialect import Dialect
from almostjson.result import Result, Rewrite

_LINE_ENDS = re.compile(r"[ \t]*(?:[\r\n]|\Z)")


class _Comment(NamedTuple):
    opener: str
    text: str  # with its opener
    is_native: bool  # to the target


class Comments:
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

    def any_in(self, result: Result) -> bool:
        return any(self._within(rewrite, result) for rewrite in result.rewrites)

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
