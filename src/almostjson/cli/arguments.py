"""The commands and their flags."""

from __future__ import annotations

import argparse
import codecs
import sys
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from typing import Any

from almostjson.cli.inputs import JSON, JSON5, JSONC
from almostjson.cli.output import WRONG_CALL, visible
from almostjson.dialect import NAMES
from almostjson.options import PREFERENCES
from almostjson.rules import Risk

_RISKS = [risk.value for risk in Risk]
# To ask for the terminal's width, argparse would import shutil and three compression libraries on every run.
_FORMATTER = partial(argparse.HelpFormatter, width=80)


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any) -> None:
        print("almostjson", import_module("importlib.metadata").version("almostjson"))
        parser.exit()


def parse_arguments(argv: Sequence[str]) -> argparse.Namespace:
    parser = _build_parser(argv[0] if argv else None)
    if not argv:
        parser.print_help(sys.stderr)
        parser.exit(WRONG_CALL)
    arguments, rest = parser.parse_known_args(argv)
    # argparse takes only the first run of file names, and its intermixed parsing has no subcommands.
    names = getattr(arguments, "files", None) or getattr(arguments, "modules", None)
    if rest and names:
        later = argparse.ArgumentParser(add_help=False, formatter_class=_FORMATTER)
        later.add_argument("names", nargs="*")
        more, rest = later.parse_known_args(rest)
        names += more.names
    if rest:
        parser.error(visible(f"unrecognized arguments: {' '.join(rest)}"))
    return arguments


def _build_parser(wanted: str | None) -> argparse.ArgumentParser:
    """With only the `wanted` command, if it is one: the others would be a twentieth of a short run."""
    parser = argparse.ArgumentParser(
        prog="almostjson",
        description="Turn almost-JSON into strict JSON, and see what changed, where, and at what risk.",
        epilog="Exit status: 0 done, 1 refused (check: needs a repair), 2 wrong call, or a file that "
        "cannot be read or written.",
        formatter_class=_FORMATTER,
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, (summary, add_flags) in _COMMANDS.items():
        if name == wanted or wanted not in _COMMANDS:
            add_flags(_command(commands, name, summary, takes_dialect=add_flags is not _add_grammar_actions))
    return parser


def _command(commands: Any, name: str, summary: str, takes_dialect: bool = True) -> argparse.ArgumentParser:
    parser: argparse.ArgumentParser = commands.add_parser(
        name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.", formatter_class=_FORMATTER
    )
    if takes_dialect:
        _add_dialect_flags(parser)
    return parser


def _add_fix_flags(fix: argparse.ArgumentParser) -> None:
    _add_files_or_logs(fix, "repair a log line by line")
    _add_max_risk(fix, "refuse a rewrite above this (default: lossy; with -i: safe)")
    _add_format(fix)
    _add_answer_flags(fix)
    fix.add_argument("--all", action="store_true", help="every value in the text, one a line")
    fix.add_argument(
        "--to",
        choices=[JSON, JSONC, JSON5],
        help="make only the changes that this dialect needs; json lets -i remove comments and other text",
    )
    fix.add_argument(
        "--keep-text",
        action="store_true",
        help="repair a file with comments as jsonc, and refuse one with text around its value",
    )
    fix.add_argument("--diff", action="store_true", help="print what -i would change, as a unified diff")
    fix.add_argument("--exit-code", action="store_true", help="exit with status 1 if there is a difference")
    layout = fix.add_mutually_exclusive_group()
    layout.add_argument("--indent", type=_count, metavar="N", help="lay out again, indented by N spaces")
    layout.add_argument("--compact", action="store_true", help="lay out again, with no spaces")
    target = fix.add_mutually_exclusive_group()
    target.add_argument("-o", "--output", metavar="FILE", help="write here, not to standard output")
    target.add_argument(
        "-i", "--in-place", action="store_true", help="replace each file; what a person wrote in it stays"
    )
    fix.add_argument("-q", "--quiet", action="store_true", help="do not list safe changes")


def _add_check_flags(check: argparse.ArgumentParser) -> None:
    _add_files_or_logs(check, "check a log line by line")
    _add_max_risk(check, "pass rewrites up to this")
    _add_format(check, "github")
    _add_schema(check)


def _add_explain_flags(explain: argparse.ArgumentParser) -> None:
    _add_files(explain)
    _add_max_risk(explain, "refuse a rewrite above this")
    _add_format(explain)
    _add_answer_flags(explain)
    explain.add_argument("--line", type=_count, metavar="N", help="explain this line of a log")
    _add_field(explain)
    _add_call_flags(explain, is_optional=True)


def _add_stats_flags(stats: argparse.ArgumentParser) -> None:
    _add_files(stats, "a log or a directory (default: standard input)")
    _add_log_options(stats)
    _add_format(stats)
    stats.add_argument("--by", metavar="PATH", help="also count for each value of this dotted field")
    _add_max_risk(stats, "count a rewrite above this as failed")
    _add_answer_flags(stats)
    _add_call_flags(stats, is_optional=True)


def _add_calls_flags(calls: argparse.ArgumentParser) -> None:
    _add_files(calls)
    _add_max_risk(calls, "refuse a rewrite above this (default: inferred)")
    _add_format(calls)
    calls.add_argument("--jsonl", action="store_true", help="read a log, with a reply on each line")
    _add_log_options(calls)
    _add_call_flags(calls)


def _add_grammar_actions(grammar: argparse.ArgumentParser) -> None:
    actions = grammar.add_subparsers(dest="action", required=True, metavar="ACTION")
    _command(actions, "show", "print the dialect's composed grammar")
    _add_format(_command(actions, "features", "list the features and their rules"))
    tree = _command(actions, "tree", "print the parse tree")
    _add_files(tree)
    _add_format(tree)
    tree.add_argument("--all", action="store_true", help="also the competing readings, with their costs")
    test = _command(actions, "test", "run the example lines of grammar modules")
    test.add_argument("modules", nargs="+", metavar="FILE", help="a .lark module")
    compare = _command(actions, "compare", "list a log's inputs whose outcome --grammar or --without alters")
    compare.add_argument("log", nargs="?", default="-", metavar="LOG", help="default: standard input")
    _add_encoding(compare)
    _add_log_options(compare)
    _add_format(compare)
    compare.add_argument(
        "--base", choices=NAMES, help="compare with this dialect (default: --dialect, unchanged)"
    )


def _add_playground_flags(playground: argparse.ArgumentParser) -> None:
    playground.add_argument("--port", type=_count, default=8765, help="0 takes any free port (default: 8765)")


_COMMANDS: dict[str, tuple[str, Callable[[argparse.ArgumentParser], None]]] = {
    "fix": ("print strict JSON, and the changes on standard error", _add_fix_flags),
    "check": ("list what is not JSON, or not the given --dialect", _add_check_flags),
    "explain": ("draw each change or problem on its source line", _add_explain_flags),
    "stats": ("count the outcomes, risks and rules in JSON Lines logs", _add_stats_flags),
    "calls": ("print the tool calls in a model's reply", _add_calls_flags),
    "grammar": ("look into the grammar", _add_grammar_actions),
    "playground": ("serve a page on 127.0.0.1 to try inputs and grammars", _add_playground_flags),
}


def _add_files(parser: argparse.ArgumentParser, meaning: str = "default: standard input") -> None:
    parser.add_argument("files", nargs="*", default=["-"], metavar="FILE", help=meaning)
    _add_encoding(parser)


def _add_files_or_logs(parser: argparse.ArgumentParser, jsonl: str) -> None:
    _add_files(parser, "a file or a directory (default: standard input)")
    parser.add_argument(
        "--exclude", action="append", default=[], metavar="PATTERN", help="leave out, as in a .gitignore"
    )
    parser.add_argument("--jsonl", action="store_true", help=jsonl)
    _add_log_options(parser)


def _add_answer_flags(parser: argparse.ArgumentParser) -> None:
    _add_schema(parser)
    parser.add_argument("--coerce", action="store_true", help="convert the value to fit the --schema")
    parser.add_argument("--prefer", choices=PREFERENCES, help="which of several values (default: first)")


def _add_schema(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--schema", metavar="FILE", help="validate against this JSON Schema")


def _add_call_flags(parser: argparse.ArgumentParser, is_optional: bool = False) -> None:
    if is_optional:
        parser.add_argument("--calls", action="store_true", help="read the text as a reply with tool calls")
    parser.add_argument(
        "--family", action="append", metavar="NAME", help="accept only this format of call; may be repeated"
    )
    tools = parser.add_mutually_exclusive_group()
    tools.add_argument("--tools", metavar="FILE", help="check names and arguments against this list of tools")
    tools.add_argument(
        "--tools-field", metavar="PATH", help="the same, with the tools in this field of each line"
    )


def _add_field(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--field", metavar="PATH", help="the dotted field that holds the text (default: the line)"
    )


def _add_log_options(parser: argparse.ArgumentParser) -> None:
    _add_field(parser)
    parser.add_argument(
        "--jobs", type=_count, default=1, metavar="N", help="processes; 0 is one for each CPU"
    )


def _add_encoding(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--encoding", type=_encoding, help="of the input (default: UTF-8, -16 or -32)")


def _add_max_risk(parser: argparse.ArgumentParser, meaning: str) -> None:
    parser.add_argument("--max-risk", choices=_RISKS, help=meaning)


def _add_format(parser: argparse.ArgumentParser, *more: str) -> None:
    parser.add_argument("--format", choices=["text", "json", *more], default="text", help="default: text")


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number")
    return int(text)


def _encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise argparse.ArgumentTypeError(f"unknown encoding {name!r}") from None
    return codecs.lookup(name).name


def _add_dialect_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("dialect")
    group.add_argument("--dialect", choices=NAMES, help="what to accept (default: llm)")
    group.add_argument(
        "--without", action="append", default=[], metavar="FEATURE", help="switch a feature off"
    )
    group.add_argument("--grammar", action="append", default=[], metavar="FILE", help="add a .lark module")
    group.add_argument(
        "--actions", action="append", default=[], metavar="FILE", help="run this Python file for its actions"
    )
