"""A dialect is a set of named features."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from functools import lru_cache
from importlib import import_module
from typing import Any, NamedTuple, NoReturn

from almostjson.decoding import to_text
from almostjson.errors import GrammarError, RepairError
from almostjson.grammar.modules import Module, built_in_modules, displaced, feature_name
from almostjson.raising import raise_alone
from almostjson.rules import SURROUNDING_TEXT

NAMES = ("json", "jsonc", "json5", "python", "llm", "salvage")  # narrowest first

Action = Callable[..., Any]


class Extension(NamedTuple):
    """A user's module. It holds the text, so that a dialect means the same in another process."""

    name: str
    file: str
    text: str
    actions: tuple[tuple[str, Action], ...]

    def module(self) -> Module:
        return Module(self.name, self.file, self.text)


class Dialect:
    """What counts as almost-JSON. Immutable, hashable and picklable."""

    __slots__ = ("_extensions", "_hash", "_removed", "name")
    name: str
    _hash: int
    _removed: frozenset[str]
    _extensions: tuple[Extension, ...]

    def __init__(self, name: str = "llm") -> None:
        if name not in NAMES:
            raise ValueError(f"unknown dialect {name!r}; choose from {', '.join(NAMES)}")
        self.__setstate__((name, frozenset(), ()))

    @property
    def features(self) -> frozenset[str]:
        if not (self._extensions or self._removed):
            return _features_of(self.name)
        added = {extension.name for extension in self._extensions}
        built_in = _features_of(self.name) - self._removed
        return (built_in - added) | added | {displaced(name) for name in built_in & added}

    def without(self, *features: str) -> Dialect:
        """This dialect less some features."""
        known = _features_of("salvage") | _features_of("json5") | _features_of("python") | self.features
        for feature in features:
            if feature not in known:
                raise ValueError(f"unknown feature {feature!r}; choose from {', '.join(sorted(known))}")
        own = {extension.name for extension in self._extensions}
        removed = self._removed | {
            name for name in _features_of(self.name) if (displaced(name) if name in own else name) in features
        }
        return _made(
            self.name, removed, tuple(added for added in self._extensions if added.name not in features)
        )

    def extend(self, path: str | os.PathLike[str], actions: Mapping[str, Action] | None = None) -> Dialect:
        """This dialect plus the feature in a .lark file. `actions` serve its `//@ action` directives."""
        file = os.fspath(path)
        return extended(self, file, read_grammar(file), actions or {})

    def __getstate__(self) -> tuple[str, frozenset[str], tuple[Extension, ...]]:
        return self.name, self._removed, self._extensions

    def __setstate__(self, state: tuple[str, frozenset[str], tuple[Extension, ...]]) -> None:
        for field, value in zip(("name", "_removed", "_extensions"), state, strict=True):
            object.__setattr__(self, field, value)
        object.__setattr__(self, "_hash", hash(state))  # every cache asks for it

    def __setattr__(self, field: str, value: object) -> NoReturn:
        raise AttributeError("a Dialect is immutable; use without() or extend()")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Dialect) and self.__getstate__() == other.__getstate__()

    def __hash__(self) -> int:
        return self._hash

    def __repr__(self) -> str:
        without = "".join(f".without({feature!r})" for feature in sorted(self._removed))
        return f"Dialect({self.name!r}){without}" + "".join(
            f".extend({added.file!r})" for added in self._extensions
        )


def _made(name: str, removed: frozenset[str], extensions: tuple[Extension, ...]) -> Dialect:
    dialect = Dialect.__new__(Dialect)
    dialect.__setstate__((name, removed, extensions))
    return dialect


# What the rest of the package needs of a dialect. They are functions, so that they are not public methods.


def read_grammar(file: str) -> str:
    with open(file, "rb") as stream:
        data = stream.read()
    try:
        return to_text(data).removeprefix("\ufeff").replace("\r\n", "\n")
    except RepairError as error:
        raise GrammarError(error.msg, file, error.lineno) from None


def extended(dialect: Dialect, file: str, text: str, actions: Mapping[str, Action]) -> Dialect:
    name = feature_name(os.path.basename(file))
    extension = Extension(name, file, text.replace("\r\n", "\n"), tuple(sorted(actions.items())))
    wider = _made(dialect.name, dialect._removed, tuple(dict.fromkeys((*dialect._extensions, extension))))
    try:
        # The one call upwards: a mistake is reported now, not at the first broken input.
        import_module("almostjson.compiler.checks.admission").admit(extension, wider)
    except GrammarError as error:
        raise_alone(error)
    return wider


def extensions_of(dialect: Dialect) -> tuple[Extension, ...]:
    return dialect._extensions


def switched_off(dialect: Dialect) -> frozenset[str]:
    return dialect._removed


def with_modules_of(dialect: Dialect, other: Dialect) -> Dialect:
    return _made(dialect.name, dialect._removed, other._extensions)


def finds_payload(dialect: Dialect) -> bool:
    # Not through `features`, so that fenced input reads no grammar file.
    return dialect.name in ("llm", "salvage") and SURROUNDING_TEXT not in dialect._removed


@lru_cache(maxsize=len(NAMES))
def _features_of(name: str) -> frozenset[str]:
    names = {name, "llm"} if name == "salvage" else {name}
    features = {module.name for module in built_in_modules().values() if names.intersection(module.dialects)}
    return frozenset(features | {SURROUNDING_TEXT} if "llm" in names else features)


BUILT_IN = {name: Dialect(name) for name in NAMES}


def as_dialect(dialect: str | Dialect) -> Dialect:
    if isinstance(dialect, Dialect):
        return dialect
    return BUILT_IN.get(dialect) or Dialect(dialect)
