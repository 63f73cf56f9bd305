"""`almostjson fix`."""

from __future__ import annotations

import os
from argparse import Namespace
from contextlib import suppress
from functools import cache, partial
from typing import Any, NamedTuple

from almostjson.api import repair, repair_all
from almostjson.cli.files import STDIN, Document, encode, is_an_input, open_output, read_document, replacing
from almostjson.cli.in_place import (
    REMOVE_IT,
    comments_in,
    refuse_comments,
    refuse_losses,
    refuse_other_text,
    refuse_repeated_keys,
    text_between,
)
from almostjson.cli.inputs import JSON, JSON5, JSONC, Inputs, dialect_by_name
from almostjson.cli.options import dialect_of, options_of
from almostjson.cli.output import (
    OK,
    REFUSED,
    WRONG_CALL,
    compact,
    indented,
    json_line,
    list_changes,
    list_removed,
    report_of,
    shows_on_terminal,
    tell,
    tell_error,
    write_bytes,
)
from almostjson.dialect import Dialect
from almostjson.errors import RepairError
from almostjson.result import Result, recorded_edits
from almostjson.rules import OTHER_VALUE, Risk, worst
from almostjson.schema.acceptance import accepted
from almostjson.text.strict import is_strict

# Each flag, the flags that it does not go with, and why.
_CLASHES = (
    ("jsonl", ("all", "diff", "indent", "to", "keep_text"), "writes one line of JSON for each line"),
    ("all", ("indent", "to", "keep_text", "prefer"), "writes every value as one line of JSON"),
    ("to", ("indent", "compact"), "keeps the layout"),
)
_SEVERAL_VALUES = "keep every value with --jsonl or --all, or only one with --to json --max-risk lossy"


def run(arguments: Namespace) -> int:
    _check_flags(arguments)
    inputs = Inputs(arguments, arguments.jsonl)
    _check_output(arguments, inputs.paths)
    overwrites = arguments.in_place or is_an_input(arguments.output, inputs.paths)
    options = options_of(arguments, Risk.SAFE if overwrites else Risk.LOSSY)
    if arguments.jsonl:
        from almostjson.cli.fix_log import LogFixer

        fixer: LogFixer | _Fixer = LogFixer(arguments, inputs, options, overwrites)
    else:
        fixer = _Fixer(arguments, inputs, options, overwrites or arguments.diff)
    status = fixer.run()
    changed = "fixed" if arguments.in_place and not arguments.diff else "to fix"
    inputs.sum_up({changed: fixer.changed, "unchanged": fixer.unchanged, "refused": inputs.count(REFUSED)})
    return max(status, REFUSED if arguments.exit_code and fixer.changed else OK)


def _check_flags(arguments: Namespace) -> None:
    given = {name for name, value in vars(arguments).items() if value is not None and value is not False}
    given -= {"to"} if arguments.to == JSON else set()
    if arguments.to == JSON and arguments.keep_text:
        raise ValueError("--to json removes comments and other text, so it does not go with --keep-text")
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
    if is_an_input(arguments.output, paths) and (arguments.diff or arguments.format == "json"):
        raise ValueError(f"{arguments.output}: -o would replace this input with a report on it")


class _Fixed(NamedTuple):
    text: str
    results: list[Result]


class _Fixer:
    def __init__(self, arguments: Namespace, inputs: Inputs, options: dict[str, Any], in_place: bool) -> None:
        """`in_place` is whether the output takes the input's place, or would."""
        self._in_place = in_place
        self.changed = self.unchanged = 0
        self._arguments = arguments
        self._inputs = inputs
        self._options = options
        self._dialect_named = cache(partial(dialect_of, arguments))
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
            error.hint = _SEVERAL_VALUES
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
        newline = "\r\n" if self._in_place and "\r\n" in text else "\n"
        if arguments.all:
            results = repair_all(text, **self._options)
            if self._in_place:
                refuse_losses(results, self._options["dialect"], removes=arguments.to == JSON)
            return _Fixed("".join(compact(result.text) + newline for result in results), results)
        result = self._repaired(text, dialect_by_name(document.path, arguments.dialect))
        if self._in_place and text.endswith("\n") and not result.text.endswith("\n"):
            from almostjson.cli.comments import sparing_final_newline

            result = sparing_final_newline(result, newline)
        if not (arguments.compact or arguments.indent is not None):
            return _Fixed(result.text, [result])
        if not is_strict(result.text):
            tell(f"{document.name}: not laid out again, since it is not strict JSON")
            return _Fixed(result.text, [result])
        laid_out = (
            compact(result.text) if arguments.compact else indented(result.text, arguments.indent, newline)
        )
        return _Fixed(laid_out + newline * text.endswith("\n"), [result])

    def _repaired(self, text: str, own: str | None) -> Result:
        """`own` is the dialect of the file's name."""
        arguments, dialect = self._arguments, self._options["dialect"]
        target = arguments.to or (own if self._in_place or arguments.keep_text else None)
        allows_comments = arguments.keep_text or (self._in_place and arguments.dialect in (JSONC, JSON5))
        written_in = own or (target if target != JSON else None) or (JSONC if arguments.keep_text else None)
        if not (self._in_place or allows_comments) and target in (None, JSON):
            return self._read(text, written_in, self._options)
        # Only the rewrites that are applied count towards max_risk, and they are not known yet.
        result = self._read(text, written_in, {**self._options, "max_risk": Risk.LOSSY})
        if target != JSON and (self._in_place or arguments.keep_text):
            has_others = any(edit.rule == OTHER_VALUE for edit in recorded_edits(result))
            refuse_other_text(
                [result], _SEVERAL_VALUES if has_others else f"move it into a comment, or {REMOVE_IT}"
            )
        if target is None and not allows_comments:
            refuse_comments(
                [result], dialect, f"keep it with --to jsonc or a name that ends in .jsonc, or {REMOVE_IT}"
            )
        elif target is None and any(comments_in([result], dialect)):
            target = JSONC
        if self._in_place:
            refuse_repeated_keys([result])
        if target and target != JSON and recorded_edits(result):
            from almostjson.cli.comments import narrowed

            result = narrowed(result, dialect, Dialect(target))
        return accepted(result, None, Risk(self._options["max_risk"]))

    def _read(self, text: str, written_in: str | None, options: dict[str, Any]) -> Result:
        """A text that is valid in its own dialect means what that dialect says."""
        if written_in:
            with suppress(RepairError):
                return repair(text, **{**options, "dialect": self._dialect_named(written_in)})
        return repair(text, **options)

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
        if arguments.all and self._in_place and not arguments.quiet:
            list_removed(name, document.text, text_between(fixed.results))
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
