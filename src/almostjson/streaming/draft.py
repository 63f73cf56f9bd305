"""A reading of a payload that may go on: the grammar's cut-off reading, less its guesses at what was cut."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property, partial

from almostjson.errors import RepairError
from almostjson.grammar.names import RuleId
from almostjson.limits import Budget
from almostjson.options import Options
from almostjson.parser.policy import result_of, settle
from almostjson.reply import arriving
from almostjson.result import Result, extent_of, recorded_edits
from almostjson.rules import TRUNCATING
from almostjson.text.edits import Edit, Span, patch
from almostjson.text.positions import OffsetMap
from almostjson.text.prefixes import closing_of, may_become_json
from almostjson.text.strict import Entry

# Text that needs each of these rules, and that reads as it is written.
_SIGNS = {RuleId.RAW_NEWLINE: "\n", RuleId.STRAY_BACKSLASH: "\\d ", RuleId.LITERAL_BACKSLASH: "\\d "}
_MOST_FAULTS = 3
_CLOSERS = "]} \t\r\n"


class Draft:
    """`strict` is JSON. Up to `arrived` it is what the edits make of the `source` within `span`."""

    def __init__(self, source: str, span: Span, edits: Sequence[Edit], strict: str, arrived: int) -> None:
        self.source = source
        self.span = span
        self.edits = edits
        self.strict = strict
        self.arrived = arrived

    @cached_property
    def offsets(self) -> OffsetMap:
        return OffsetMap(self.edits, self.span[0])

    @property
    def has_ended(self) -> bool:
        return self.arrived == len(self.strict)

    @property
    def ends_between_tokens(self) -> bool:
        """For a draft of valid JSON: whether its source ends in blanks that are no part of a string."""
        return (
            self.source[-1:].isspace()
            and '"' not in self.source[self.arrived :] + self.strict[self.arrived :]
        )

    def in_source(self, start: int, end: int) -> Span:
        return self.offsets.start_in_source(start), self.offsets.end_in_source(end)

    def text_of(self, start: int, end: int) -> str:
        """How `strict[start:end]` was written."""
        return self.source[slice(*self.in_source(start, end))] if start < end else ""

    def is_whole(self, entry: Entry) -> bool:
        return entry.end <= self.arrived


def json_draft(text: str) -> Draft | None:
    """If the text is a prefix of valid JSON. Its `strict` is empty until a value shows."""
    return _closed(text, (0, len(text)), (), len(text)) if may_become_json(text) else None


def draft_before_any_fault(text: str, options: Options) -> Draft | None:
    """Of as much of the text as can be read."""
    for _ in range(_MOST_FAULTS):
        try:
            draft = json_draft(text) or repaired_draft(text, options)
        except RepairError as fault:
            text = text[: min(fault.pos, len(text) - 1)]
        else:
            return draft if draft.strict else None
    return None


def repaired_draft(text: str, options: Options) -> Draft:
    """Of a text that starts with its payload. Raises RepairError."""
    from almostjson.parser.reader import reader_for

    reader = reader_for(options.dialect, allows_cuts=True)
    found = reader.read(text, 0, Budget(options.limits, len(text)), arriving.rest_cost_of(options.dialect))
    reading = settle(text, found, options)
    span = reading.start, reading.end
    edits = recorded_edits(result_of(text, reading, partial(getattr, reading, "edits"), span))
    at = next((at for at in range(len(edits)) if _is_guess_at_end(text, edits, at)), None)
    if at is None:
        return _closed(text, span, edits, reading.end)
    cut, kept = edits[at], list(edits[:at])
    written = cut.replacement.rstrip(_CLOSERS)
    if len(written) > 1 and written.endswith('"'):  # the one edit also writes the string's text
        return _closed(text, span, [*kept, cut._replace(replacement=written[:-1])], cut.end)
    return _closed(text, span, kept, cut.start)


def _is_guess_at_end(text: str, edits: Sequence[Edit], at: int) -> bool:
    """The completion of a cut, or a quote put into a string that so far ends in brackets: more is coming."""
    start, end, replacement, rule = edits[at]
    if rule.id in TRUNCATING:
        return bool(replacement)
    return (
        start == end
        and replacement == '"'
        and not patch(text, edits[at + 1 :], end, len(text)).strip(_CLOSERS)
    )


def _closed(text: str, span: Span, edits: Sequence[Edit], stop: int) -> Draft:
    prefix = patch(text, edits, span[0], stop)
    if edits and not may_become_json(prefix):
        raise RepairError("the text so far has no reading", text, stop)
    kept, ending = closing_of(prefix, may_go_on=stop == len(text))
    prefix = prefix[:kept]  # in a step of its own, so that a long text is held twice at most
    return Draft(text, span, edits, prefix + ending, kept)


def cut_draft(result: Result) -> Draft:
    """Of a text that has ended. `strict` is the result's, and has `arrived` up to any cut."""
    source, edits, strict = result.source, recorded_edits(result), result.text
    draft = Draft(source, extent_of(result) or (0, len(source)), edits, strict, len(strict))
    for edit, (start, _) in zip(edits, draft.offsets.replacements, strict=True):
        if edit.rule.id in TRUNCATING and edit.replacement:
            # A number that the text ends with may lack digits.
            draft.arrived = start - (edit.start == len(source) and strict[start - 1 : start].isdigit())
            break
    return draft


def signs_of_no_escaping(edits: Iterable[Edit], known: str = "") -> str:
    """A little text for a string, which shows a later reading what these edits showed of their writer."""
    signs = {_SIGNS.get(edit.rule.id) for edit in edits}
    return "".join(sign for sign in dict.fromkeys(_SIGNS.values()) if sign in signs or sign in known)
