"""The list of features, for people."""

from __future__ import annotations

from typing import Any

from almostjson.dialect import BUILT_IN, Dialect, extensions_of
from almostjson.grammar.modules import built_in_modules, displaced
from almostjson.rules import OUTSIDE_THE_GRAMMAR, SURROUNDING_TEXT, Rule


def describe_features(dialect: Dialect) -> list[dict[str, Any]]:
    """Every built-in feature and those added to `dialect`, by name."""
    own = {added.name: added.module() for added in extensions_of(dialect)}
    features: list[tuple[str, str, list[Rule], list[str]]]
    features = [(name, module.summary, list(module.rules.values()), []) for name, module in own.items()]
    features += [
        (displaced(name) if name in own else name, summary, rules, _dialects_with(name))
        for name, (summary, rules) in _built_in_features().items()
    ]
    return [
        {
            "name": name,
            "summary": summary,
            "enabled": name in dialect.features,
            "dialects": dialects,
            "rules": {rule.id: rule.risk.value for rule in rules},
        }
        for name, summary, rules, dialects in sorted(features)
    ]


def _built_in_features() -> dict[str, tuple[str, list[Rule]]]:
    modules = [module for module in built_in_modules().values() if module.dialects]
    features = {module.name: (module.summary, list(module.rules.values())) for module in modules}
    features[SURROUNDING_TEXT] = (
        "Fences, prose, reasoning blocks and tags around the value.",
        [rule for rule in OUTSIDE_THE_GRAMMAR if rule.feature == SURROUNDING_TEXT],
    )
    return features


def _dialects_with(feature: str) -> list[str]:
    return [name for name, dialect in BUILT_IN.items() if feature in dialect.features]
