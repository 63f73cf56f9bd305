"""The built-in `//@ action`s: rewrites whose replacement depends on the text."""

from __future__ import annotations

import re
from collections.abc import Callable

from almostjson.actions.backslashes import Writer
from almostjson.actions.escapes import Escapes, Inside, Quoting, escape, needs_work
from almostjson.decoding import integer_too_long
from almostjson.errors import RepairError
from almostjson.grammar.composed import Grammar
from almostjson.grammar.plans import Spans, Step
from almostjson.rules import Rule
from almostjson.text.edits import Edit, new_edit, patch
from almostjson.text.regexes import compiled


class Join(Edit):
    """Deletes what stands between two strings. The editor then takes the quote on each side of it too."""

    __slots__ = ()


class Workbench:
    """What an action reads, and the list that it adds its edits to."""

    __slots__ = (
        "edits",
        "escapes",
        "grammar",
        "joiner",
        "respelled",
        "strings",
        "text",
        "unopened",
        "writer",
    )

    def __init__(self, text: str, escapes: Escapes, grammar: Grammar) -> None:
        self.text = text
        self.escapes = escapes
        self.grammar = grammar
        self.edits: list[Edit] = []
        self.joiner: Rule | None = None
        self.unopened = -1  # where the latest string that lacked its opening quote starts
        self.strings: dict[int, Inside] = {}  # those that were read, by where their inside starts
        self.respelled: list[Inside] = []  # those that were read ahead, in runs
        self.writer: Writer | None = None  # known once all of them were

    def inside(self, start: int, end: int, quoting: Quoting) -> list[Edit]:
        """The edits that make `text[start:end]` the inside of a JSON string."""
        if not (needs_work(self.text, start, end) or quoting.ends_in_backslash):
            return []
        known = self.strings.get(start)
        if known is None or known.writer not in (None, self.writer):
            known = self.strings[start] = self.escapes.read(self.text, start, end, quoting, self.writer)
        return known.edits


Action = Callable[[Workbench, Step, Spans, int, int], None]
ACTIONS: dict[str, Action] = {}


def action(function: Action) -> Action:
    ACTIONS[function.__name__] = function
    return function


def rule_of(step: Step) -> Rule:
    assert step.note.rule is not None
    return step.note.rule


def failure(text: str, pos: int, step: Step, cause: object) -> RepairError:
    message = f"the action {step.note.action} failed: {cause}"
    return RepairError(message, text, pos, code="action", rule=rule_of(step).id)


def respelling(respell: Callable[[str], str]) -> Callable[[str], str]:
    """An action that replaces its whole text."""

    def replace(bench: Workbench, step: Step, spans: Spans, start: int, end: int) -> None:
        try:
            bench.edits.append(new_edit((start, end, respell(bench.text[start:end]), rule_of(step))))
        except ValueError:
            raise integer_too_long(bench.text, start) from None

    ACTIONS[respell.__name__] = replace
    return respell


@respelling
def text(source: str) -> str:
    return '"' + escape(source.replace("\r\n", "\n")) + '"'


@respelling
def identifier(source: str) -> str:
    return f'"{source}"'  # its \u escapes are JSON's too


@respelling
def lower_case(source: str) -> str:
    return source.lower()


@respelling
def spaces(source: str) -> str:
    return " " * len(source)


@respelling
def escaped_spaces(source: str) -> str:
    return source.encode().decode("unicode_escape")


_DECIMAL = compiled(r"([0-9]*)(?:\.([0-9]*))?(.*)")


@respelling
def number(source: str) -> str:
    sign = "-" if source.startswith("-") else ""
    digits = source.lstrip("+-").lstrip().replace("_", "")
    if digits[1:2].lower() in ("x", "o", "b"):
        return f"{sign}{int(digits, 0)}"
    whole, fraction, exponent = _DECIMAL.match(digits).groups()  # type: ignore[union-attr]
    return f"{sign}{whole.lstrip('0') or 0}{'' if fraction is None else f'.{fraction or 0}'}{exponent}"


@respelling
def fraction(source: str) -> str:
    return '"' + "/".join(re.findall(r"-?[0-9]+", source)).removesuffix("/1") + '"'


@respelling
def cut_number(source: str) -> str:
    return number(re.sub(r"(?:[eE][+-]?|[_xXoObB])\Z", "", source))


def _time(bench: Workbench, step: Step, spans: Spans, start: int, end: int) -> None:
    from almostjson.actions import times  # only now, as it imports datetime

    found = bench.grammar.terminals[step.part.first_token].match(bench.text, start)
    try:
        written = getattr(times, step.note.action or "")(found)
    except (ValueError, TypeError, OverflowError, LookupError, OSError) as error:
        message = f"there is no such date, time or zone: {error}"
        raise RepairError(message, bench.text, start, rule=rule_of(step).id) from None
    bench.edits.append(Edit(start, end, f'"{written}"', rule_of(step)))


ACTIONS.update(moment=_time, timestamp=_time, duration=_time)


@action
def number_key(bench: Workbench, step: Step, spans: Spans, start: int, end: int) -> None:
    """Puts quotes around a number, as its own rule spelled it."""
    own = [edit for edit in bench.edits[-1:] if (edit.start, edit.end) == (start, end)]
    bench.edits.append(Edit(start, end, f'"{patch(bench.text, own, start, end)}"', rule_of(step)))


@action
def joiner(bench: Workbench, step: Step, spans: Spans, start: int, end: int) -> None:
    """Gives its rule to the `join` around it."""
    bench.joiner = rule_of(step)


@action
def join(bench: Workbench, step: Step, spans: Spans, start: int, end: int) -> None:
    left, *_, right = step.part.children
    bench.edits.append(Join(spans[left.end], spans[right.start], "", bench.joiner or rule_of(step)))
    bench.joiner = None


@action
def keep(bench: Workbench, step: Step, spans: Spans, start: int, end: int) -> None:
    """Deletes the text on each side of the child that `//@ keep` names."""
    # A child that is finished, or a frame, has a word before its name.
    kept = [child for child in step.part.children if child.symbol.split()[-1] == step.note.keep]
    if len(kept) != 1:
        raise failure(bench.text, start, step, f"there are {len(kept)} of {step.note.keep} to keep here")
    for first, last in ((start, spans[kept[0].start]), (spans[kept[0].end], end)):
        if first < last:
            bench.edits.append(Edit(first, last, "", rule_of(step)))
