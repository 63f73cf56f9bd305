"""A module's text as words and statements, each with its place."""

from __future__ import annotations

import re
from itertools import zip_longest
from typing import NamedTuple

from almostjson.caching import cached_property
from almostjson.errors import GrammarError, GrammarWarning
from almostjson.text.lines import line_and_column

# Comments and literals are told as Lark tells them, so that a name inside one is not taken for a name.
# Lark's own expressions take exponential time on an unclosed literal that is full of backslashes.
WORD = re.compile(
    r"""(?P<comment>(?://|[#])[^\n]*)
    | (?P<string>"(?:\\.|[^"\\\n])*"i?)
    | (?P<regex>/(?:\\[\s\S]|[^/\\])+/[imslux]*)
    | (?P<keyword>%\w*)
    | (?P<imported>common\.\w+)
    | (?P<name>[^\W\d]\w*)
    | (?P<continuation>\\[ ]*\n)
    | (?P<mark>\S)""",
    re.VERBOSE,
)


class Word(NamedTuple):
    kind: str  # a group of WORD
    text: str
    pos: int

    @property
    def end(self) -> int:
        return self.pos + len(self.text)


class Statement(NamedTuple):
    keyword: str  # "%extend", "%ignore" or "%import"; empty for a definition
    words: list[Word]  # after the keyword
    pos: int

    @property
    def names(self) -> list[Word]:
        return [word for word in self.words if word.kind == "name"]

    @property
    def head(self) -> Word | None:
        """The name that it defines or extends."""
        return self.names[0] if self.names and self.keyword in ("", "%extend") else None

    @property
    def body(self) -> list[Word]:
        """What it matches."""
        if self.keyword == "%ignore":
            return self.words
        colon = next((at for at, word in enumerate(self.words) if word.text == ":"), len(self.words))
        return self.words[colon + 1 :]

    @property
    def defined(self) -> list[Word]:
        if self.keyword != "%import":
            return [self.head] if self.head and not self.keyword else []
        if self.words[0].kind == "imported" and not self.names:
            return [self.words[0]._replace(text=self.words[0].text.removeprefix("common."))]
        return [word for word in self.names if word.text != "common"]

    @property
    def used(self) -> list[Word]:
        """The names in its body, but for a template's parameters and the aliases after `->`."""
        body = self.body
        local = {word.text for word in self.names[1:] if body and word.pos < body[0].pos}
        return [
            word
            for at, word in enumerate(body)
            if word.kind == "name" and word.text not in local and not (at and body[at - 1].text == ">")
        ]


class ModuleText:
    def __init__(self, file: str, text: str) -> None:
        self.file = file
        self.text = text
        self.words = [Word(each.lastgroup or "", each.group(), each.start()) for each in WORD.finditer(text)]

    @cached_property
    def statements(self) -> list[Statement]:
        statements: list[Statement] = []
        previous: Word | None = None
        for word in self.words:
            begins_line = previous is None or "\n" in self.text[previous.end : word.pos]
            previous = word
            if word.kind in ("comment", "continuation"):
                continue
            if not statements or (begins_line and word.text != "|"):
                statements.append(Statement(word.text if word.kind == "keyword" else "", [], word.pos))
                if word.kind == "keyword":
                    continue
            statements[-1].words.append(word)
        return statements

    @cached_property
    def definitions(self) -> dict[str, Word]:
        return {word.text: word for statement in self.statements for word in statement.defined}

    def use_of(self, spelling: str, rule: str | None = None) -> int:
        """Where a name or a literal is first used, in the statements about `rule` if that is given."""
        about = [each for each in self.statements if rule is None or (each.head and each.head.text == rule)]
        uses = (word.pos for each in about for word in each.body if word.text == spelling)
        return next(uses, about[0].pos if about else 0)

    def empty_alternative_of(self, rule: str) -> int:
        """The colon or bar that nothing follows, or else the rule, all of whose parts are optional."""
        for statement in self.statements:
            if statement.head and statement.head.text == rule:
                for word, after in zip_longest(statement.words, statement.words[1:]):
                    if word.text in (":", "|") and (after is None or after.text == "|"):
                        return int(word.pos)
        return self.use_of("", rule)

    def directive_above(self, name: str, directive: str) -> int:
        """Where the words of a definition's directive begin."""
        definition = self.definitions[name].pos if name in self.definitions else 0
        found = list(re.finditer(rf"(?m)^[ \t]*//@[ \t]*{directive}\b[ \t]*", self.text[:definition]))
        return found[-1].end() if found else definition

    def pos_of(self, line: int, column: int = 1) -> int:
        return min(
            sum(len(each) + 1 for each in self.text.split("\n")[: line - 1]) + column - 1, len(self.text)
        )

    def line_of(self, pos: int) -> int:
        return line_and_column(self.text, pos)[0]

    def mistake(self, message: str, pos: int) -> GrammarError:
        return GrammarError(message, self.file, *line_and_column(self.text, pos))

    def warning(self, message: str, pos: int) -> GrammarWarning:
        return GrammarWarning(message, self.file, *line_and_column(self.text, pos))
