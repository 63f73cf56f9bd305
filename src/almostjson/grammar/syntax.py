"""The grammar's punctuation, quotes and literals, for code and terminals that must look ahead."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple

from almostjson.caching import cached_property
from almostjson.text.regexes import compiled

_CLASS = compiled(r"\(\?#([a-z-]+)\)")
_LONGEST_KEY = 80
_MOST_PIECES = 2000
# An even run of backslashes. In blocks, since the matcher keeps a record of each round of a group.
_PAIRS = r"(?:\\{256})*(?:\\\\){0,127}"
_NOT_ESCAPED = rf"(?<!\\){_PAIRS}"


class Quotes(NamedTuple):
    """From a `//@ quotes` line. `rule` is the id of the rewrite above it, or empty for JSON's own."""

    opener: str
    closer: str
    rule: str


class Syntax:
    """In any regular expression, `(?#colon)` stands for every spelling of a colon; see `classes`."""

    def __init__(
        self, marks: dict[str, list[str]], literals: dict[str, str], quotes: list[Quotes], comments: list[str]
    ) -> None:
        self.marks = marks  # the expressions of each bracket, the comma and the colon, by class
        self.literals = literals  # each word, and the JSON that it safely becomes, or ""
        self.quotes = quotes
        self.comments = comments  # what opens one
        self.pattern: Callable[[str], re.Pattern[str]] = cache(lambda regex: compiled(self.expand(regex)))

    @cached_property
    def quotes_by_start(self) -> dict[str, list[Quotes]]:
        """By their first character, the longest opener first."""
        found: dict[str, list[Quotes]] = {}
        for quotes in sorted(self.quotes, key=lambda quotes: -len(quotes.opener)):
            found.setdefault(quotes.opener[0], []).append(quotes)
        return found

    @cached_property
    def classes(self) -> dict[str, str]:
        marks, literals = self.marks, self.literals
        # Three quotes begin with one, so a look-ahead need not know them.
        openers = {each.opener for each in self.quotes}
        quotes = [each for each in self.quotes if each.opener[0] not in openers - {each.opener}]
        begun = {
            f"begun-{json}": [
                word[:end] for word in literals if literals[word] == json for end in range(1, len(word))
            ]
            for json in filter(None, literals.values())
        }
        spellings = {
            **begun,
            "literal": literals,
            "comment-opener": self.comments,
            "opening-quote": [each.opener for each in quotes],
            "closing-quote": [each.closer for each in quotes],
            "quote-end": [each.closer[-1] for each in quotes],  # one character, so it can be looked back at
        }
        closers = {
            opener: [each.closer for each in self.quotes if each.opener == opener]
            for opener in sorted(openers)
        }
        expressions = {
            **marks,
            **{name: [re.escape(word) for word in words] for name, words in spellings.items()},
            "opener": marks["object-opener"] + marks["array-opener"],
            "closer": marks["object-closer"] + marks["array-closer"],
            "after-quote": [f"(?<={re.escape(each.closer)})" for each in quotes],  # takes no text
            "quoted-key": [_between(each, f"{{0,{_LONGEST_KEY}}}") for each in quotes],
            "quoted-line": [_between(each, "*") for each in quotes],
            "quoted-text": [_whole_string(*pair) for pair in closers.items()],
            "unclosed-string": [_unclosed_string(*pair) for pair in closers.items()],
        }
        found = {name: _any_of(choices) for name, choices in expressions.items()}
        return {**found, "mark-start": self._mark_start()}

    def _mark_start(self) -> str:
        """A set that holds the first character of each quote, bracket, comma and colon that is no word."""
        marks = [each for name, choices in self.marks.items() if name != "block-end" for each in choices]
        firsts = {each.removeprefix("\\") for each in marks}
        firsts.update(spelling[0] for each in self.quotes for spelling in each[:2])
        is_plain = all(len(each) == 1 and not (each.isalnum() or each in "_.") for each in firsts)
        return f"[{re.escape(''.join(sorted(firsts)))}]" if is_plain else r"[^\w\s]"

    def expand(self, regex: str) -> str:
        return _CLASS.sub(lambda name: self.classes.get(name.group(1), name.group()), regex)


def _between(quotes: Quotes, repeat: str) -> str:
    closer = re.escape(quotes.closer)
    inside = rf"[^{closer}\n]" if len(quotes.closer) == 1 else f"(?:(?!{closer}).)"
    return f"{re.escape(quotes.opener)}{inside}{repeat}{closer}"


def _whole_string(opener: str, closers: list[str]) -> str:
    """With escapes and line breaks. Each piece can match in one way only, so a failure takes linear time."""
    closer = _any_of(map(re.escape, closers))
    special = "".join(re.escape(each[0]) for each in closers) + r"\\"
    plain = f"[^{special}]*"
    piece = rf"(?!{closer})(?:\\[\s\S]|(?!\\)[{special}]){plain}"
    return f"{re.escape(opener)}{plain}(?:{piece}){{0,{_MOST_PIECES}}}{closer}"


def _unclosed_string(opener: str, closers: list[str]) -> str:
    closer = _any_of(map(re.escape, closers))
    if len(closers) > 1:
        return rf"{re.escape(opener)}(?!(?s:.*?){_NOT_ESCAPED}{closer})(?s:.*)\Z"
    # The same, but `re` looks back from the end for one character far faster.
    closer = re.escape(closers[0])
    bare, after_pairs = rf"{closer}(?<!\\{closer})", rf"\\(?<!\\\\)\\{_PAIRS}{closer}"
    return rf"{re.escape(opener)}(?!(?s:.*){bare})(?!(?s:.*){after_pairs})(?s:.*)\Z"


def _any_of(choices: Iterable[str]) -> str:
    longest_first = sorted(dict.fromkeys(choices), key=len, reverse=True)
    characters = [each for each in longest_first if len(each.removeprefix("\\")) == 1 and not each.isalpha()]
    rest = [each for each in longest_first if each not in characters]
    # A set that reaches beyond ASCII takes ten times as long to compile.
    apart = [each for each in characters if rest and not each.isascii()]
    characters = [each for each in characters if each not in apart]
    one_of = [f"[{''.join(characters)}]"] * bool(characters) + apart
    return f"(?:{'|'.join(rest + one_of)})" if rest else "".join(one_of) or "(?!)"
