"""The list of features, for people."""

from __future__ import annotations

from typing import Any

from almostjson.definition.modules import Module, built_in_modules
from almostjson.dialect import BUILT_IN, Dialect, extensions_of
from almostjson.rules import OUTSIDE_THE_GRAMMAR, SURROUNDING_TEXT


def describe_features(dialect: Dialect) -> list[dict[str, Any]]:
    """Every built-in feature and those added to `dialect`, by name."""
    modules = [module for module in built_in_modules().values() if module.dialects]
    modules += [Module(added.name, added.file, added.text) for added in extensions_of(dialect)]
    features = {module.name: (module.summary, list(module.rules.values())) for module in modules}
    features[SURROUNDING_TEXT] = (
        "Fences, prose, reasoning blocks and tags around the value.",
        [rule for rule in OUTSIDE_THE_GRAMMAR if rule.feature == SURROUNDING_TEXT],
    )
    return [
        {
            "name": name,
            "summary": summary,
            "enabled": name in dialect.features,
            "dialects": [each for each, built_in in BUILT_IN.items() if name in built_in.features],
            "rules": {rule.id: rule.risk.value for rule in rules},
        }
        for name, (summary, rules) in sorted(features.items())
    ]
