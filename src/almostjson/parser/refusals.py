"""The errors for text that has no allowed reading, in a person's words."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence

from almostjson.dialect import BUILT_IN, Dialect, extensions_of, switched_off, with_modules_of
from almostjson.errors import RepairError
from almostjson.grammar.modules import built_in_modules
from almostjson.grammar.names import Symbol
from almostjson.grammar.plans import FOLDED
from almostjson.grammar.states import State
from almostjson.options import Options
from almostjson.parser.reading import Reading
from almostjson.result import Result, recorded_edits
from almostjson.retry import clip, finding_in
from almostjson.rules import ALWAYS
from almostjson.text.characters import describe
from almostjson.text.edits import Edit, unbundled

_WORDS = {
    Symbol.VALUE: "a value",
    Symbol.KEY: "a key in double quotes",
    Symbol.COLON: "':'",
    Symbol.COMMA: "','",
    Symbol.OBJECT_END: "'}'",
    Symbol.ARRAY_END: "']'",
}


def unexpected(text: str, pos: int, state: State) -> RepairError:
    free = {name for name, cost in state.expects.items() if not cost}
    words = [words for symbol, words in _WORDS.items() if FOLDED + symbol in free]
    if _WORDS[Symbol.KEY] in words and _WORDS[Symbol.VALUE] in words:
        words.remove(_WORDS[Symbol.VALUE])
    expected = "the end of the text" if state.endings else " or ".join(words) or "a value"
    found = describe(text[pos]) if pos < len(text) else "the end of the text"
    return RepairError(f"expected {expected}, found {found}", text, pos, expected=expected)


def not_allowed(
    text: str, edit: Edit, edits: list[Edit], failures: Sequence[int], dialect: Dialect
) -> RepairError:
    """For the first edit that the dialect does not allow."""
    start, end, _, rule = edit
    module = built_in_modules().get(rule.feature)
    instead = next((fact.text for fact in module.facts["expected"]), "") if module else ""
    # In `3 * 4` the text is JSON up to the star.
    pos = next((at for at in failures if start <= at < end and instead), start)
    needed = {other.rule.feature for other in edits} - {
        ALWAYS,
        *(added.name for added in extensions_of(dialect)),
    }
    wider = next((name for name, other in BUILT_IN.items() if needed <= other.features), None)
    if rule.feature in switched_off(dialect):
        hint = _switched_off([rule.feature])
    elif wider == "salvage":
        hint = 'the salvage dialect reads this as a best effort (dialect="salvage", --dialect salvage)'
    else:
        hint = f"the {wider} dialect accepts this" if wider else f"this needs the feature {rule.feature}"
    shown = " ".join(text[start : min(end, start + 200)].split()).removeprefix(", ")
    found = finding_in(rule.message)
    message = f"{found}: {clip(shown, 40)!r}" if shown else found
    expected = instead or ("JSON" if dialect.name == "json" else f"{dialect.name} syntax")
    return RepairError(message, text, pos, code="not-allowed", expected=expected, hint=hint, rule=rule.id)


def name_switches(error: RepairError, read: Callable[[Options], Result], options: Options) -> None:
    """If the text can be read with the features that are switched off, the hint names those it needs."""
    dialect, off = options.dialect, switched_off(options.dialect)
    if not off or error.code not in ("syntax", "not-allowed", "no-json"):
        return
    try:
        result = read(options._replace(dialect=with_modules_of(Dialect(dialect.name), dialect)))
    except RepairError:
        return
    if needed := off.intersection(edit.rule.feature for edit in unbundled(recorded_edits(result))):
        error.hint = _switched_off(sorted(needed))


def _switched_off(features: list[str]) -> str:
    names = ", ".join(features)
    return (
        f"the features {names} are switched off" if features[1:] else f"the feature {names} is switched off"
    )


def ambiguous(text: str, tied: list[Reading]) -> RepairError:
    one, other = tied[:2]
    pos = min((edit.start for edit in set(one.edits) ^ set(other.edits)), default=min(one.end, other.end))
    shown = [json.dumps(each.value, ensure_ascii=False) for each in (one, other)]
    same = next((at for at, (mine, theirs) in enumerate(zip(*shown, strict=False)) if mine != theirs), 0)
    first, second = (clip(("…" if same > 60 else "") + each[max(0, same - 60) :], 150) for each in shown)
    return RepairError(
        f"two readings are equally good: {first} or {second}",
        text,
        pos,
        code="ambiguous",
        expected="text with one reading",
        hint="mend the text here, or pass a schema that only one of them fits",
        readings=tuple(each.value for each in tied),
    )


def contorted(text: str, pos: int) -> RepairError:
    message = "too much is wrong here to tell what was meant"
    return RepairError(message, text, pos, expected="balanced quotes and brackets")


def restarted(text: str, pos: int) -> RepairError:
    return RepairError("the value breaks off and starts again here", text, pos, code="restarted")
