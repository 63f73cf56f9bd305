"""Grammar modules: a .lark file and what its `//@` directives say. Needs no Lark."""

from __future__ import annotations

import os
import re
from functools import cache
from importlib import import_module
from typing import NamedTuple

from almostjson.errors import GrammarError
from almostjson.grammar import surface
from almostjson.grammar.names import Feature
from almostjson.rules import Risk, Rule
from almostjson.text.regexes import compiled

_FOLDERS = ("", "shared", "spellings", "damage", "salvage")
# A new directive is one word in one of these three tables.
# A fact stands on its own: `module.facts[word]`.
FACTS = ("quotes", "comment", "example", "marker", "call", "like", "guess", "expected")
# A tag stands above a definition, with or without more words: `note.tags[word]` is the rest of its line.
TAGS: tuple[str, ...] = ("only", "evidence", "fold", "marked", "unmarked")
# A list names other things, for the whole module: `module.needs`.
_LISTS = ("dialects", "supports", "needs", "outranks")
_NOTES = ("write", "delete", "keep", "action", "cost", "frame", "escape", "when", "eager", "place")
DIRECTIVE_WORDS = ("rewrite", "use", *_NOTES, *FACTS, *TAGS, *_LISTS)
DEFINITION = compiled(r"\s*[?!]{0,2}(\w+)(?:\{[\w, ]+\})?(?:\.[+-]?\d+)?\s*:")
_DIRECTIVE = compiled(r"\s*//@\s*(\S*)\s*(.*)")
_RULE_ID = compiled(r"[a-z][a-z0-9]*(?:-[a-z0-9]+)*")


class Directives:
    """The directives above one definition."""

    def __init__(self) -> None:
        self.line = 0
        self.rule: Rule | None = None
        self.write: str | None = None
        self.action: str | None = None
        self.escape: str | None = None
        self.guard: str | None = None
        self.cost = 0
        self.eager = False
        self.place = False  # the terminal matches a place, and no text
        self.keep: str | None = None  # the child that stays, when the rest of the rule's text is deleted
        self.frame = False
        self.verbatim = False
        self.borrowed_rule: str | None = None
        self.tags: dict[str, str] = {}
        self.rewrites = False  # whether there is a `write` or an `action`


class Fact(NamedTuple):
    """A directive that belongs to no definition. `rule` is that of the `rewrite` line above it."""

    text: str
    line: int
    rule: Rule | None

    @property
    def words(self) -> list[str]:
        return self.text.split()


class Module:
    """One feature's grammar, or the base grammar, or grammar that several features share."""

    def __init__(self, name: str, file: str, text: str) -> None:
        self.name = name
        self.file = file
        self.text = text
        self.dialects: list[str] = []
        self.supports: list[str] = []
        self.needs: list[str] = []
        self.outranks: list[str] = []
        self.rules: dict[str, Rule] = {}
        self.notes: dict[str, Directives] = {}
        self.facts: dict[str, list[Fact]] = {word: [] for word in FACTS}
        self._read_directives()

    @property
    def is_call_family(self) -> bool:
        """A format of tool calls has a grammar of its own, apart from that of values."""
        return bool(self.facts["call"] or self.facts["like"])

    @property
    def summary(self) -> str:
        """The first sentence of the opening comment."""
        comment = re.match(r"(?://(?!@).*\n)*", self.text)
        words = re.sub(r"(?m)^// ?", "", comment.group() if comment else "")
        return re.split(r"(?<=[^.]\.) (?=[A-Z`])", " ".join(words.split()))[0]

    def _read_directives(self) -> None:
        note, pending = Directives(), 0
        rule: Rule | None = None
        borrowed = None
        for number, line in enumerate(self.text.split("\n"), 1):
            if not line or line.startswith("// "):
                continue
            if directive := _DIRECTIVE.match(line):
                word, rest = directive.group(1), directive.group(2).strip()
                if word in _LISTS:
                    getattr(self, word).extend(rest.split())
                elif word == "rewrite":
                    rule, borrowed = self._declare(rest, number), None
                elif word in FACTS:
                    self.facts[word].append(Fact(rest, number, rule))
                elif word == "use":
                    borrowed = rest
                else:
                    self._annotate(note, word, rest, number)
                    pending = number
            elif definition := DEFINITION.match(line):
                note.line, note.rule, note.borrowed_rule = number, rule, borrowed
                self.notes[definition.group(1)] = note
                note, pending = Directives(), 0
            elif pending and line.lstrip().startswith("%"):
                break
        if pending:
            raise self._mistake("this directive must stand above a rule or terminal of its own", pending)

    def _mistake(self, message: str, line: int, word: int = 0) -> GrammarError:
        """At a word of a directive's line, counted from its name, or at the line's end."""
        text = self.text.split("\n")[line - 1]
        starts = [found.start() for found in re.compile(r"\S+").finditer(text, text.index("//@") + 3)]
        return GrammarError(message, self.file, line, 1 + (starts[word] if word < len(starts) else len(text)))

    def _declare(self, rest: str, line: int) -> Rule:
        rule_id, risk, message = [*rest.split(maxsplit=2), "", "", ""][:3]
        for word, (is_right, form) in enumerate(
            (
                (_RULE_ID.fullmatch(rule_id), "RULE-ID is in lower case with hyphens"),
                (risk in list(Risk), "RISK is safe, inferred or lossy"),
                (message, "MESSAGE tells people why the text was changed"),
            ),
            1,
        ):
            if not is_right:
                raise self._mistake(f"write `//@ rewrite RULE-ID RISK MESSAGE`, where {form}", line, word)
        rule = self.rules[rule_id] = Rule(rule_id, Risk(risk), message, self.name)
        return rule

    def _annotate(self, note: Directives, word: str, rest: str, line: int) -> None:
        if word in ("write", "action", "escape", "when") and rest:
            setattr(note, "guard" if word == "when" else word, rest)
        elif word == "delete":
            note.write = ""
        elif word == "cost" and rest.isdecimal() and len(rest) < 7:
            note.cost = int(rest)
        elif word in ("eager", "place"):
            setattr(note, word, True)
        elif word == "keep" and rest:
            note.action, note.keep = word, rest
        elif word in TAGS:
            note.tags[word] = rest
        elif word == "frame":
            note.frame, note.verbatim = True, rest == "verbatim"
        else:
            raise self._mistake(_advice_on(word), line, int(word in _NOTES))
        note.rewrites = note.write is not None or note.action is not None


def _advice_on(word: str) -> str:
    from difflib import get_close_matches

    forms = {form.split()[0]: form for form in surface.DIRECTIVES}
    if word in _NOTES:
        return f"write `//@ {forms.get(word, f'{word} NAME')}`" + ", where N is a whole number" * (
            word == "cost"
        )
    meant = get_close_matches(word.lower(), forms, 1)
    advice = f"did you mean `//@ {forms[meant[0]]}`?" if meant else f"these are: {', '.join(forms)}"
    return f"`{word}` is not a directive; {advice}"


def feature_name(file_name: str) -> str:
    return file_name.removesuffix(".lark").replace("_", "-")


def actions_named_in(text: str) -> set[str]:
    directives = filter(None, map(_DIRECTIVE.match, text.split("\n")))
    return {directive.group(2).strip() for directive in directives if directive.group(1) == "action"}


def displaced(feature: str) -> str:
    """What a built-in feature is called in a dialect where a user's module has its name."""
    return f"built-in-{feature}"


@cache
def modules_in(folder: str) -> list[Module]:
    """The modules in one folder of grammars/, by name."""
    # Not through importlib.resources, whose import would be a twentieth of the first repair's time.
    (root,) = import_module("almostjson.grammars").__path__
    modules = []
    for name in sorted(os.listdir(os.path.join(root, folder))):
        if name.endswith(".lark"):
            with open(os.path.join(root, folder, name), encoding="utf-8") as file:
                modules.append(Module(feature_name(name), f"{folder}/{name}".lstrip("/"), file.read()))
    return modules


@cache
def built_in_modules() -> dict[str, Module]:
    """By name, each after the modules that it extends."""
    found = {module.name: module for folder in _FOLDERS for module in modules_in(folder)}
    ordered: dict[str, Module] = {}

    def add(module: Module) -> None:
        for name in module.needs:
            add(found[name])
        ordered.setdefault(module.name, module)

    # Order breaks ties, so it goes by name whatever the folder.
    for module in sorted(
        found.values(), key=lambda module: (module.name != Feature.JSON, not module.supports, module.name)
    ):
        add(module)
    return ordered
