"""`almostjson fix`."""

from __future__ import annotations

import os
from argparse import Namespace
from typing import Any, NamedTuple

from almostjson.api import repair, repair_all
from almostjson.cli import layout
from almostjson.cli.amended import sparing_final_newline
from almostjson.cli.changes import list_changes, list_text_between
from almostjson.cli.files import STDIN, Document, is_same_file, read_document
from almostjson.cli.inputs import Inputs, dialect_by_suffix
from almostjson.cli.reading import options_of, repair_keeping
from almostjson.cli.terminal import (
    OK,
    REFUSED,
    WRONG_CALL,
    json_line,
    report_of,
    shows_on_terminal,
    tell,
    tell_error,
    write_bytes,
)
from almostjson.cli.writing import encode, open_output, replacing
from almostjson.errors import RepairError
from almostjson.result import Result
from almostjson.rules import OTHER_VALUE, Risk, worst

# Each flag, the flags that it does not go with, and why.
_CLASHES = (
    ("jsonl", ("all", "diff", "indent", "to", "keep_text"), "writes one line of JSON for each line"),
    ("all", ("indent", "to", "keep_text", "prefer"), "writes every value as one line of JSON"),
    ("to", ("indent", "compact"), "keeps the layout"),
)


def run(arguments: Namespace) -> int:
    _check_flags(arguments)
    inputs = Inputs(arguments)
    _check_output(arguments, inputs.paths)
    options = options_of(arguments, Risk.SAFE if arguments.in_place else Risk.LOSSY)
    if arguments.jsonl:
        from almostjson.cli.fix_log import LogFixer

        fixer: LogFixer | _Fixer = LogFixer(arguments, inputs, options)
    else:
        fixer = _Fixer(arguments, inputs, options)
    status = fixer.run()
    changed = "fixed" if arguments.in_place and not arguments.diff else "to fix"
    inputs.sum_up({changed: fixer.changed, "unchanged": fixer.unchanged, "refused": inputs.count(REFUSED)})
    return max(status, REFUSED if arguments.exit_code and fixer.changed else OK)


def _check_flags(arguments: Namespace) -> None:
    given = {name for name, value in vars(arguments).items() if value is not None and value is not False}
    for flag, others, reason in _CLASHES:
        for other in others if flag in given else ():
            if other in given:
                raise ValueError(f"--{flag} {reason}, so it does not go with --{other.replace('_', '-')}")
    if arguments.in_place and STDIN in arguments.files:
        raise ValueError("-i needs files to replace, and cannot read standard input")
    if arguments.in_place and arguments.jsonl and arguments.format == "json":
        raise ValueError("with --jsonl, -i writes the log itself, so it does not go with --format json")


def _check_output(arguments: Namespace, paths: list[str]) -> None:
    if arguments.output == "":
        raise ValueError("-o needs the name of a file")
    if arguments.output and not paths:
        raise ValueError(f"{arguments.output}: not written, since no input was found")
    is_report = arguments.diff or arguments.format == "json"
    if arguments.output and is_report and any(is_same_file(path, arguments.output) for path in paths):
        raise ValueError(f"{arguments.output}: -o would replace this input with a report on it")


class _Fixed(NamedTuple):
    text: str
    results: list[Result]


class _Fixer:
    def __init__(self, arguments: Namespace, inputs: Inputs, options: dict[str, Any]) -> None:
        self.changed = self.unchanged = 0
        self._arguments = arguments
        self._inputs = inputs
        self._options = options
        self._kept_for_output: list[bytes] = []
        self._emit = self._kept_for_output.append if arguments.output else write_bytes
        if arguments.diff:
            from almostjson.cli.diff import labels_for

            self._labels = labels_for(inputs.paths)

    def run(self) -> int:
        arguments = self._arguments
        status = self._inputs.run(self._fix, self._refuse)
        # A JSON report is whole even then, since it holds the refusals.
        is_whole = status == OK or (arguments.format == "json" and status != WRONG_CALL)
        if arguments.output and is_whole:
            with open_output(arguments.output) as file:
                file.writelines(self._kept_for_output)
        elif arguments.output:
            tell(f"{arguments.output}: not written, since an input failed")
        return status

    def _refuse(self, name: str, error: RepairError) -> None:
        if error.code == "risk" and error.rule == OTHER_VALUE.id:  # "allow it" would cost a log its records
            error.hint = "keep every value with --jsonl or --all, or only one with --max-risk lossy"
        tell_error(name, error)
        if self._arguments.format == "json":
            self._emit_text(json_line({"file": name, "error": error.to_dict()}))

    def _emit_text(self, text: str) -> None:
        self._emit(encode(text, "utf-8"))

    def _fix(self, path: str) -> int:
        arguments = self._arguments
        original = os.stat(path) if arguments.in_place and not arguments.diff else None
        document = read_document(path, arguments.encoding)
        try:
            fixed = self._fixed(document)
        except RepairError as error:
            self._refuse(document.name, error)
            return REFUSED
        differs = fixed.text != document.text
        if original and differs:
            with replacing(path, original) as file:
                file.write(encode(document.bom + fixed.text, document.encoding))
        self.changed += differs
        self.unchanged += not differs
        self._report(document, fixed)
        return OK

    def _fixed(self, document: Document) -> _Fixed:
        arguments, text = self._arguments, document.text
        is_file = arguments.in_place or arguments.diff
        newline = "\r\n" if is_file and "\r\n" in text else "\n"
        target = self._inputs.own_dialect(document.path) or arguments.to
        if arguments.all and not target:
            results = repair_all(text, **self._options)
            return _Fixed("".join(layout.compact(result.text) + newline for result in results), results)
        if arguments.keep_text:
            target = target or dialect_by_suffix(document.path)
        if target or arguments.keep_text:
            result, target = repair_keeping(text, target, arguments.keep_text, self._options)
        else:
            result = repair(text, **self._options)
        if is_file:
            result = sparing_final_newline(result, newline)
        if not (arguments.compact or arguments.indent is not None):
            return _Fixed(result.text, [result])
        if target:
            tell(f"{document.name}: not laid out again, since it is kept as {target}")
            return _Fixed(result.text, [result])
        if arguments.compact:
            laid_out = layout.compact(result.text)
        else:
            laid_out = layout.indented(result.text, arguments.indent, newline)
        return _Fixed(laid_out + newline * text.endswith("\n"), [result])

    def _report(self, document: Document, fixed: _Fixed) -> None:
        arguments, name = self._arguments, document.name
        if arguments.format == "json":
            self._emit_text("".join(json_line({"file": name, **report_of(each)}) for each in fixed.results))
        elif arguments.diff:
            self._emit(self._diff(document, fixed))
        elif not arguments.in_place:
            self._emit_text(fixed.text if fixed.text.endswith("\n") else fixed.text + "\n")
        for result in fixed.results if arguments.format == "text" else ():
            list_changes(name, result, arguments.quiet)
        if arguments.all and arguments.in_place and not arguments.quiet:
            list_text_between(name, fixed.results)
        if arguments.diff and not arguments.max_risk:
            _warn_of_refusal(name, fixed.results)

    def _diff(self, document: Document, fixed: _Fixed) -> bytes:
        from almostjson.cli.diff import unified

        if shows_on_terminal() and not self._arguments.output:  # to be read, not applied
            document = document._replace(encoding="utf-8", bom="")
        rewrites = [rewrite for result in fixed.results for rewrite in result.rewrites]
        return unified(self._labels[document.path], document, fixed.text, rewrites)


def _warn_of_refusal(name: str, results: list[Result]) -> None:
    risk = worst(result.risk for result in results)
    for rewrite in (rewrite for result in results for rewrite in result.rewrites):
        if rewrite.risk is risk is not Risk.SAFE:
            cause = f"{rewrite.rule} is {risk}, so -i would refuse this file without --max-risk {risk}"
            tell(f"{name}:{rewrite.line}:{rewrite.column}: warning: {cause}")
            return
