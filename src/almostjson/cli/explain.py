"""`almostjson explain`."""

from __future__ import annotations

import re
from argparse import Namespace
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from almostjson.api import repair
from almostjson.cli.files import name_of, read_document, status_of
from almostjson.cli.inputs import dialect_by_name
from almostjson.cli.logs import BadLine, name_of_line, open_log, text_of
from almostjson.cli.options import dialect_of, options_of, reads_calls
from almostjson.cli.output import (
    OK,
    REFUSED,
    RISK_STYLES,
    WRONG_CALL,
    complain,
    console,
    counted,
    json_line,
    report_of,
    tell,
    visible,
    write_data,
)
from almostjson.diagnosis import Diagnosis, attempt, diagnose
from almostjson.errors import RepairError, SchemaError
from almostjson.result import Result, Rewrite, cause_of
from almostjson.retry import clip
from almostjson.rules import Risk
from almostjson.suspects import notes_on
from almostjson.text import characters
from almostjson.text.dumping import dumps
from almostjson.text.lines import line_and_column
from almostjson.text.positions import Path, format_path

if TYPE_CHECKING:
    from almostjson.cli.calls import ReadReply

_STYLES = {**RISK_STYLES, "error": "red", "note": "cyan"}
_DRAWN = {"safe": 1, "inferred": 3, "lossy": 3, "note": 2, "error": 20}  # of each rule; the rest are listed
_LISTED = 8
_MOST_ALTERNATIVES = 3
_LABEL = len("  alternative 1  ")
_LEAD = 20  # characters before the first that differs
_BEFORE = 0.4  # of the width: the most that goes to what precedes the underline
_LOOK_ALIKE = re.compile("[‘’“”„、…←\uff01-\uff0f\uff1a-\uff20\uff3b-\uff40\uff5b-\uff5e]")
_WORD = re.compile(r"[^\s,}\]]*")


class _Remark(NamedTuple):
    level: str
    rule: str
    message: str
    start: int
    end: int
    label: str = ""
    footnotes: tuple[str, ...] = ()
    path: str = ""


def run(arguments: Namespace) -> int:
    options = options_of(arguments)
    out = console()
    reader = None
    if reads_calls(arguments):
        from almostjson.cli.calls import call_reader

        reader = call_reader(arguments)

    def explain_calls(name: str, text: str, reply: ReadReply, place: dict[str, Any]) -> int:
        if arguments.format == "json":
            write_data("".join(map(json_line, reply.reports(place))))
        else:
            _draw_calls(out, name, text, reply)
        return reply.status

    def explain(name: str, text: str, own_dialect: str | None, place: dict[str, Any]) -> int:
        own = dialect_of(arguments, own_dialect) if own_dialect else None
        asked = {**options, "dialect": own} if own and isinstance(attempt(text, own), Result) else options
        diagnosis = diagnose(text, dialect=asked["dialect"])
        if arguments.max_risk or arguments.schema or arguments.prefer:
            diagnosis = _as_asked(diagnosis, text, asked)
        result = diagnosis.result
        if arguments.format == "json":
            answer = {
                "result": result and report_of(result),
                "alternatives": result.alternatives if result else [],
            }
            write_data(json_line({**place, **diagnosis.to_dict(), **answer}))
        else:
            draw(out, name, text, diagnosis)
        return OK if result else REFUSED

    def in_document(path: str) -> int:
        name, text = name_of(path), read_document(path, arguments.encoding).text
        if reader:
            return explain_calls(name, text, reader.in_text(text), {"file": name})
        return explain(name, text, dialect_by_name(path, arguments.dialect), {"file": name})

    def in_log(path: str) -> int:
        name, number = name_of(path), arguments.line
        with open_log(path, arguments.encoding, options["dialect"]) as log:
            line = next((line for line in log.lines() if line.number == number), None)
        if line is None:
            complain(f"{name}: there is no line {number}")
            return WRONG_CALL
        try:
            text = text_of(line, arguments.field).text
            reply = reader.in_line(line) if reader else None
        except BadLine as error:
            tell(f"{name}:{number}: {error}")
            return REFUSED
        label, place = name_of_line(name, number, arguments.field), {"file": name, "line": number}
        return explain_calls(label, text, reply, place) if reply else explain(label, text, None, place)

    if arguments.field and arguments.line is None:
        raise ValueError("--field goes with --line")
    return max(status_of(path, in_document if arguments.line is None else in_log) for path in arguments.files)


def _as_asked(diagnosis: Diagnosis, text: str, options: dict[str, Any]) -> Diagnosis:
    """With the result or the refusal that `fix` would give for the same flags."""
    try:
        result = repair(text, **options)
    except SchemaError as error:
        return diagnosis._replace(result=None, problems=_problems_in(error))
    except RepairError as error:
        return diagnosis._replace(result=None, problems=diagnosis.problems or [error])
    return diagnosis._replace(result=result, problems=[], notes=notes_on(result))


def _problems_in(error: RepairError) -> list[RepairError]:
    return [
        RepairError(
            f"{format_path(problem.path)}: {problem.message}", error.doc, problem.pos, code=error.code
        )
        for problem in (error.problems if isinstance(error, SchemaError) else ())
    ] or [error]


def _draw_remarks(out: Console, name: str, source: str, all_remarks: Iterable[_Remark]) -> None:
    groups: dict[tuple[str, str], list[_Remark]] = {}
    for remark in sorted(all_remarks, key=lambda remark: remark.start):
        groups.setdefault((remark.level, remark.rule), []).append(remark)
    gutter = len(str(source.count("\n") + 1))
    for (level, _), remarks in groups.items():
        drawn, others = remarks[: _DRAWN[level]], remarks[_DRAWN[level] :]
        if others:
            places = ", ".join(
                "{}:{}".format(*line_and_column(source, other.start)) for other in others[:_LISTED]
            )
            more = f"{len(others)} more at {places}{', …' * (len(others) > _LISTED)}"
            drawn[-1] = drawn[-1]._replace(footnotes=(*drawn[-1].footnotes, more))
        for at, remark in enumerate(drawn):
            _draw_remark(out, name, source, remark, gutter, headed=level == "error" or at == 0)
        out.print()


def _draw_calls(out: Console, name: str, source: str, reply: ReadReply) -> None:
    remarks, verdicts = [], []
    for outcome in reply.outcomes:
        if isinstance(outcome, RepairError):
            remarks += [_remark_on_error(source, problem) for problem in _problems_in(outcome)]
            verdicts.append(f"{outcome.name or 'a call'} is refused")
        else:
            remarks += map(_remark_on, outcome.result.rewrites)
            verdicts.append(f"{outcome.name} is {outcome.risk}")
    _draw_remarks(out, name, source, remarks)
    out.print(Text(visible(f"{name}: {', '.join(verdicts) or 'no call'}"), "bold"), soft_wrap=True)


def draw(out: Console, name: str, source: str, diagnosis: Diagnosis) -> None:
    _draw_remarks(out, name, source, _remarks(source, diagnosis))
    if diagnosis.result and diagnosis.result.alternatives:
        draw_alternatives(out, diagnosis.result)
    out.print(Text(visible(f"{name}: {_verdict(diagnosis)}"), "bold"), soft_wrap=True)
    out.print(_divergences(diagnosis), soft_wrap=True)


def _remarks(source: str, diagnosis: Diagnosis) -> Iterator[_Remark]:
    for rewrite in diagnosis.result.rewrites if diagnosis.result else ():
        yield _remark_on(rewrite)
    for problem in diagnosis.problems:
        yield _remark_on_error(source, problem)
    for note in diagnosis.notes:
        yield _Remark(
            "note",
            note.code,
            note.message,
            note.start,
            note.end,
            path=format_path(note.path) if note.path else "",
        )


def _remark_on(rewrite: Rewrite) -> _Remark:
    original = rewrite.original
    start = rewrite.start + (
        len(original) - len(original.lstrip(" \t\r\n")) if original.strip(" \t\r\n") else 0
    )
    label = "removed"
    if rewrite.replacement == original:
        label = "left as it is"
    elif rewrite.replacement:
        label = f"{'becomes' if original else 'added:'} {clip(rewrite.replacement, 40)}"
    elif lines := original.strip().count("\n"):
        label = f"removed, {lines + 1} lines"
    changed = [
        character
        for character in original[:1] + original[-1:] + original[:20]
        if character not in rewrite.replacement
    ]
    names = _names(changed) if rewrite.replacement or len(original) < 20 else ()
    message = cause_of(rewrite)
    path = format_path(rewrite.path) if rewrite.path else ""
    return _Remark(rewrite.risk.value, rewrite.rule, message, start, rewrite.end, label, names, path)


def _remark_on_error(source: str, error: RepairError) -> _Remark:
    end = _WORD.match(source, error.pos, error.pos + 200).end()  # type: ignore[union-attr]
    footnotes = (
        *_names(list(source[error.pos : error.pos + 1])),
        *([f"hint: {error.hint}"] if error.hint else []),
    )
    label = f"expected {error.expected}" if error.expected else ""
    return _Remark("error", error.rule or error.code, error.msg, error.pos, end, label, footnotes)


def _names(written: list[str]) -> tuple[str, ...]:
    odd = (each for each in written if _LOOK_ALIKE.match(each) or not (each.isprintable() or each in "\r\n"))
    return tuple(map(characters.name_of, dict.fromkeys(odd)))


def _draw_remark(out: Console, name: str, source: str, remark: _Remark, gutter: int, headed: bool) -> None:
    style = f"bold {_STYLES[remark.level]}"
    line, column = line_and_column(source, remark.start)
    code, carets = _underlined(source, remark.start, remark.end, max(30, out.width - gutter - 4), style)
    margin = " " * gutter
    rows = [
        Text.assemble(
            (f"{margin}--> ", "blue"),
            visible(f"{name}:{line}:{column}{remark.path and f' in {remark.path}'}"),
        ),
        Text.assemble((f"{line:>{gutter}} | ", "blue"), code),
    ]
    label = Text(visible(remark.label), style)
    footnotes = [Text(visible(footnote)) for footnote in remark.footnotes]
    if gutter + 4 + carets.cell_len + label.cell_len <= out.width:
        carets = Text.assemble(carets, " ", label) if label else carets
    else:
        footnotes.insert(0, label)
    rows.append(Text.assemble((f"{margin} | ", "blue"), carets))
    rows += [Text.assemble((f"{margin} = ", "blue"), footnote) for footnote in footnotes]
    if headed:
        rows.insert(
            0,
            Text.assemble(
                (f"{remark.level}[{remark.rule}]", style), (f": {visible(remark.message)}", "bold")
            ),
        )
    for row in rows:
        out.print(row, soft_wrap=True)


def _verdict(diagnosis: Diagnosis) -> str:
    result = diagnosis.result
    if result is None:
        return f"refused, with {counted(len(diagnosis.problems), 'problem')}"
    if not result.rewrites:
        return "valid JSON" + (f", with {counted(len(diagnosis.notes), 'note')}" if diagnosis.notes else "")
    risks = [rewrite.risk for rewrite in result.rewrites]
    counts = ", ".join(f"{risks.count(risk)} {risk}" for risk in Risk if risk in risks)
    return f"{result.stage}, with {counted(len(risks), 'rewrite')} ({counts})"


def _divergences(diagnosis: Diagnosis) -> Text:
    parts = [
        Text(f"{name} stops at {error.lineno}:{error.colno}", "dim")
        if error
        else Text(f"{name} accepts it", "green")
        for name, error in diagnosis.divergences.items()
    ]
    accepted = list(diagnosis.divergences).index(diagnosis.dialect) if diagnosis.dialect else len(parts)
    return Text("; ").join(parts[: accepted + 1])


def _shown(text: str) -> str:
    return visible(text.replace("\t", "    "))


def _last_cells(text: str, width: int) -> str:
    if cell_len(text) <= width:
        return text
    while cell_len(text) > width - 1:
        text = text[1:]
    return "…" + text


def _first_cells(text: str, width: int) -> str:
    if cell_len(text) <= width:
        return text
    while text and cell_len(text) > width - 1:
        text = text[:-1]
    return text + "…"


def _underlined(source: str, start: int, end: int, width: int, style: str) -> tuple[Text, Text]:
    """The line at `start`, clipped to `width` terminal cells, and the carets that go under it."""
    line_start = source.rfind("\n", max(0, start - 2 * width), start) + 1 or max(0, start - 2 * width)
    rest = source[start : start + 2 * width].split("\n")[0].removesuffix("\r")
    before, marked, after = map(_shown, (source[line_start:start], rest[: end - start], rest[end - start :]))
    before = _last_cells(before, max(int(width * _BEFORE), width - cell_len(marked + after)))
    room = width - cell_len(before)
    if cell_len(marked) >= room:
        marked, after = _first_cells(marked, room), ""
    after = _first_cells(after, room - cell_len(marked))
    carets = Text(" " * cell_len(before) + "^" * max(1, cell_len(marked)), style)
    return Text.assemble(before, (marked, style), after), carets


def draw_alternatives(out: Console, result: Result) -> None:
    style = f"bold {RISK_STYLES[result.risk]}"
    out.print(Text.assemble(("alternatives", style), (": the text may also be read another way", "bold")))
    width = max(2 * _LEAD, out.width - _LABEL)
    for number, other in enumerate(result.alternatives[:_MOST_ALTERNATIVES], 1):
        path, *parts = _difference(result.value, other)
        if path:
            out.print(Text(visible(f"  in {format_path(path)}"), "blue"), soft_wrap=True)
        texts = _clipped([visible(dumps(part, ensure_ascii=False)) for part in parts], width)
        for label, text in zip(("chosen", f"alternative {number}"), texts, strict=True):
            out.print(Text.assemble((f"  {label}".ljust(_LABEL), "blue"), text), soft_wrap=True)
    if len(result.alternatives) > _MOST_ALTERNATIVES:
        out.print(f"  and {len(result.alternatives) - _MOST_ALTERNATIVES} more, which --format json lists")
    out.print()


def _difference(one: Any, other: Any) -> tuple[Path, Any, Any]:
    """The smallest part that holds all that differs."""
    path: Path = ()
    while type(one) is type(other) and isinstance(one, (dict, list)) and _keys(one) == _keys(other):
        differing = [key for key in _keys(one) if one[key] != other[key]]
        if len(differing) != 1:
            break
        (key,) = differing
        path, one, other = (*path, key), one[key], other[key]
    return path, one, other


def _keys(container: dict[str, Any] | list[Any]) -> list[Any]:
    return list(container if isinstance(container, dict) else range(len(container)))


def _clipped(texts: list[str], width: int) -> list[str]:
    """Long ones begin shortly before they part."""
    parting = next((at for at, (one, other) in enumerate(zip(*texts, strict=False)) if one != other), 0)
    start = max(0, parting - _LEAD) if max(map(len, texts)) > width else 0
    return [clip("…" * bool(start) + text[start:], width) for text in texts]
