"""What the page knows before it asks anything: the features, and what a module may use."""

from __future__ import annotations

from importlib.resources import files
from typing import Any

from almostjson.diagnosis.features import describe_features
from almostjson.dialect import NAMES, Dialect
from almostjson.grammar import surface
from almostjson.grammar.modules import built_in_modules, modules_in

_EXAMPLES = ("ruby", "php", "lua", "mongo")


def setup_for(dialect: Dialect) -> dict[str, Any]:
    folder = files("almostjson.grammars.examples")
    modules = (*built_in_modules().values(), *modules_in("surroundings"), *modules_in("calls"))
    return {
        "dialect": dialect.name,
        "dialects": NAMES,
        "features": describe_features(dialect),
        "names": surface.EXTENDABLE,
        "directives": surface.DIRECTIVES,
        "actions": surface.ACTIONS,
        "classes": surface.CLASSES,
        "modules": [{"file": each.file, "summary": each.summary, "text": each.text} for each in modules],
        **{name: folder.joinpath(f"{name}.lark").read_text(encoding="utf-8") for name in _EXAMPLES},
    }
