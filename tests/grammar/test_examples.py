"""The built-in modules' `//@ example` lines."""

import pytest

from almostjson import repair
from almostjson.grammar.examples import examples_of
from almostjson.grammar.modules import built_in_modules
from docs.rule_tables import dialect_for

MODULES = built_in_modules().values()
FEATURES = [module for module in MODULES if module.dialects]


@pytest.mark.parametrize(
    "module, example",
    [
        pytest.param(module, example, id=f"{module.file}:{example.line}")
        for module in MODULES
        for example in examples_of(module)
    ],
)
def test_an_example_gives_its_json(module, example):
    assert repair(example.text, dialect=dialect_for(module)).text == example.json


def test_every_feature_has_an_example_that_needs_it():
    def is_shown(module):
        results = (repair(example.text, dialect=dialect_for(module)) for example in examples_of(module))
        return any(rewrite.rule in module.rules for result in results for rewrite in result.rewrites)

    assert [module.file for module in FEATURES if not is_shown(module)] == []
