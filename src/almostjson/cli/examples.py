"""`almostjson grammar test`."""

from __future__ import annotations

from argparse import Namespace

from almostjson.cli.dialects import dialect_of, with_module
from almostjson.cli.terminal import OK, REFUSED, tell, visible
from almostjson.diagnosis.examples import failures_of, failures_of_calls
from almostjson.dialect import Dialect, extensions_of, read_grammar
from almostjson.grammar.examples import ARROW, examples_of
from almostjson.grammar.modules import Module, built_in_modules, modules_in


def run(arguments: Namespace) -> int:
    return max([_test(path, arguments) for path in arguments.modules])


def _test(path: str, arguments: Namespace) -> int:
    module, dialect = _loaded(path, arguments)
    examples = examples_of(module)
    if not examples:
        tell(f"{path}: there is nothing to test; add a line `//@ example TEXT {ARROW} JSON`")
        return REFUSED
    passed = 0
    for example in examples:
        failures = (failures_of_calls if module.is_call_family else failures_of)(example, dialect)
        passed += not failures
        for failure in failures:
            print(visible(f"{path}:{example.line}: fails {failure.setting}"))
            for label, text in (("text", failure.text), ("expected", failure.expected), ("got", failure.got)):
                print(visible(f"  {label:8}  {text}"))
    print(visible(f"{path}: {passed} of {len(examples)} examples passed"))
    return OK if passed == len(examples) else REFUSED


def _loaded(path: str, arguments: Namespace) -> tuple[Module, Dialect]:
    """The module, and a dialect that has it. A built-in module is in one already."""
    text = read_grammar(path)
    for module in (*built_in_modules().values(), *modules_in("calls"), *modules_in("surroundings")):
        if module.text == text:
            widest = module.dialects[-1] if module.dialects else None
            return module, dialect_of(arguments, arguments.dialect or widest)
    dialect = with_module(dialect_of(arguments), path, arguments.actions)
    return next(added for added in extensions_of(dialect) if added.file == path).module(), dialect
