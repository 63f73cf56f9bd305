"""`almostjson grammar`."""

from __future__ import annotations

import json
from argparse import Namespace
from functools import partial
from itertools import islice
from typing import Any

from almostjson.api import repair
from almostjson.cli.files import Document, for_each_document
from almostjson.cli.logs import open_log, text_of
from almostjson.cli.options import dialect_of, with_module
from almostjson.cli.output import OK, REFUSED, console, json_line, tell, tell_error, visible, write_data
from almostjson.compiler.composing import compose
from almostjson.diagnosis import attempt
from almostjson.diagnosis.competing import competing_readings
from almostjson.diagnosis.examples import failures_in
from almostjson.diagnosis.features import describe_features
from almostjson.dialect import Dialect, extensions_of, read_grammar
from almostjson.errors import RepairError
from almostjson.grammar.examples import ARROW, examples_of
from almostjson.grammar.modules import Module, built_in_modules, modules_in
from almostjson.grammar.names import Feature
from almostjson.reply.json_lines import Line
from almostjson.retry import clip

_SHOWN = 30  # characters


def run(arguments: Namespace) -> int:
    if arguments.action == "test":
        return max([_test(path, arguments) for path in arguments.modules])
    if arguments.action == "compare":
        return _compare(arguments, dialect_of(arguments))
    look = {"show": _show, "features": _features, "tree": _tree}[arguments.action]
    return look(arguments, dialect_of(arguments, stand_ins=True))


def _show(arguments: Namespace, dialect: Dialect) -> int:
    own = [added.module() for added in extensions_of(dialect)]
    grammar = compose(extensions_of(dialect))
    features = dialect.features | {Feature.JSON}
    for module in [module for module in grammar.modules if module not in grammar.user_modules] + own:
        if features.intersection((module.name, *module.supports)):
            write_data(f"// ==== {visible(module.file)} ====\n{module.text.rstrip()}\n\n")
    return OK


def _features(arguments: Namespace, dialect: Dialect) -> int:
    features = describe_features(dialect)
    if arguments.format == "json":
        write_data(json_line(features))
        return OK
    from rich.table import Column, Table

    table = Table(Column("feature", no_wrap=True), dialect.name, "what it accepts", box=None, pad_edge=False)
    for feature in features:
        cells = visible(feature["name"]), "on" if feature["enabled"] else "off", visible(feature["summary"])
        table.add_row(*cells, style=None if feature["enabled"] else "dim")
    console().print(table)
    return OK


def _tree(arguments: Namespace, dialect: Dialect) -> int:
    def show(document: Document) -> int:
        try:
            readings = _readings(document.text, dialect, arguments.all)
        except RepairError as error:
            tell_error(document.name, error)
            return REFUSED
        if arguments.format == "json":
            write_data(json_line({"file": document.name, "readings": readings}))
        for number, reading in enumerate(readings if arguments.format == "text" else (), 1):
            if arguments.all:
                outcome = reading["refused"] or json.dumps(reading["value"], ensure_ascii=False)
                cost = "" if reading["cost"] is None else f", cost {reading['cost']}"
                print(visible(f"reading {number}{cost}: {outcome}"))
                print(f"rules: {', '.join(reading['rules']) or 'none'}")
            print(*map(visible, reading["tree"]), sep="\n", end="\n\n" if number < len(readings) else "\n")
        return OK

    return for_each_document(arguments.files, arguments.encoding, show)


def _readings(text: str, dialect: Dialect, competing: bool) -> list[dict[str, Any]]:
    """With `competing`, a refused text has readings too: they show why."""
    outcome = attempt(text, dialect) if competing else repair(text, dialect=dialect)
    return [
        {**reading._asdict(), "refused": reading.refused and f"refused: {reading.refused}"}
        for reading in islice(competing_readings(outcome, dialect), None if competing else 1)
    ]


def _compare(arguments: Namespace, dialect: Dialect) -> int:
    base = Dialect(arguments.base or dialect.name)
    if base == dialect:
        raise ValueError("there is nothing to compare: pass --grammar, --without or --base")
    compared = altered = 0
    with open_log(arguments.log, arguments.encoding, dialect) as log:
        work = partial(_outcomes, arguments.field, base, dialect)
        for line, (before, after) in log.results(work, arguments.jobs):
            compared += 1
            if json.dumps(before) == json.dumps(after):
                continue
            altered += 1
            if arguments.format == "json":
                write_data(json_line({"line": line.number, "before": before, "after": after}))
            else:
                print(visible(f"{log.name}:{line.number}: {_brief(before)} → {_brief(after)}"))
    tell(f"{altered:,} of {compared:,} inputs changed")
    return OK


def _outcomes(field: str | None, base: Dialect, dialect: Dialect, line: Line) -> list[dict[str, Any]]:
    text = text_of(line, field).text
    return [
        {"outcome": "failed", "code": outcome.code}
        if isinstance(outcome, RepairError)
        else {"outcome": outcome.stage.value, "risk": outcome.risk.value, "value": outcome.value}
        for outcome in (attempt(text, base), attempt(text, dialect))
    ]


def _brief(outcome: dict[str, Any]) -> str:
    if "code" in outcome:
        return f"failed ({outcome['code']})"
    value = clip(json.dumps(outcome["value"], ensure_ascii=False), 40)
    return f"{outcome['outcome']} ({outcome['risk']}) {value}"


def _test(path: str, arguments: Namespace) -> int:
    module, dialect = _loaded(path, arguments)
    examples = examples_of(module)
    if not examples:
        tell(f"{path}: there is nothing to test; add a line `//@ example TEXT {ARROW} JSON`")
        return REFUSED
    passed = 0
    for example in examples:
        failures = failures_in(module, example, dialect)
        passed += not failures
        for failure in failures:
            print(visible(f"{path}:{example.line}: fails {failure.setting}"))
            for label, text in (("text", failure.text), ("expected", failure.expected), ("got", failure.got)):
                print(visible(f"  {label:8}  {text}"))
            if failure.stop:
                pos, expected = failure.stop
                found = repr(failure.text[pos : pos + _SHOWN]) if pos < len(failure.text) else "the end"
                print(visible(f"  stopped   after {pos} characters, at {found}; expected {expected}"))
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
