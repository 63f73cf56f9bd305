"""The functions that most programs need."""

from __future__ import annotations

import json
from functools import cache, partial
from importlib import import_module
from types import ModuleType
from typing import IO, TYPE_CHECKING, Any, Literal, TypeVar, overload

from almostjson.decoding import to_text, to_torn_text
from almostjson.dialect import Dialect, as_dialect
from almostjson.errors import RepairError
from almostjson.limits import DEFAULT_LIMITS, Limits, check_length
from almostjson.options import DEFAULT_OPTIONS, options_of
from almostjson.parser.refusals import name_switches
from almostjson.reply import shortcuts
from almostjson.result import Result
from almostjson.rules import TRUNCATING, Risk, as_risk
from almostjson.schema.acceptance import answer, answers, text_with_constants

if TYPE_CHECKING:
    import lark
    from typing_extensions import TypedDict, Unpack

    class _CommonOptions(TypedDict, total=False):
        dialect: str | Dialect
        max_risk: str | Risk
        limits: Limits | None
        coerce: bool


Model = TypeVar("Model")


@overload
def repair(
    text: str | bytes, *, schema: type[Model], prefer: str = ..., **options: Unpack[_CommonOptions]
) -> Result[Model]: ...
@overload
def repair(
    text: str | bytes, *, schema: Any = ..., prefer: str = ..., **options: Unpack[_CommonOptions]
) -> Result: ...
def repair(
    text: str | bytes,
    *,
    dialect: str | Dialect = "llm",
    max_risk: str | Risk = "lossy",
    schema: Any = None,
    limits: Limits | None = None,
    prefer: str = "first",
    coerce: bool = False,
) -> Result:
    """Reads almost-JSON. Gives its strict value with every change made, or raises RepairError."""
    source = text if type(text) is str else to_text(text)
    if len(source) > (limits or DEFAULT_LIMITS).max_length:
        check_length(source, limits)
    if schema is limits is None and dialect == "llm" and max_risk == "lossy" and prefer == "first":
        return shortcuts.best_result(source, DEFAULT_OPTIONS)
    risk, held_to = as_risk(max_risk), _schema(schema, coerce, dialect, limits)
    options = options_of(dialect, limits, prefer, held_to and held_to.fit, coerce)
    read = partial(shortcuts.best_result, source)
    try:
        return answer(read, options, held_to, risk)
    except RepairError as error:
        name_switches(error, read, options)
        raise


@overload
def repair_all(
    text: str | bytes,
    *,
    schema: type[Model],
    return_errors: Literal[False] = ...,
    **options: Unpack[_CommonOptions],
) -> list[Result[Model]]: ...
@overload
def repair_all(
    text: str | bytes, *, schema: type[Model], return_errors: bool, **options: Unpack[_CommonOptions]
) -> list[Result[Model] | RepairError]: ...
@overload
def repair_all(
    text: str | bytes,
    *,
    schema: Any = ...,
    return_errors: Literal[False] = ...,
    **options: Unpack[_CommonOptions],
) -> list[Result]: ...
@overload
def repair_all(
    text: str | bytes, *, schema: Any = ..., return_errors: bool, **options: Unpack[_CommonOptions]
) -> list[Result | RepairError]: ...
def repair_all(
    text: str | bytes,
    *,
    dialect: str | Dialect = "llm",
    max_risk: str | Risk = "lossy",
    schema: Any = None,
    limits: Limits | None = None,
    coerce: bool = False,
    return_errors: bool = False,
) -> list[Result] | list[Result | RepairError]:
    """Every value in the text, in order. Each result's text and rewrites cover its span alone.

    With `return_errors`, a RepairError stands in the list for each value that fails.
    """
    from almostjson.reply import records

    source, is_torn = to_torn_text(text)
    risk, held_to = as_risk(max_risk), _schema(schema, coerce, dialect, limits)
    options = options_of(dialect, limits, "first", held_to and held_to.fit, coerce)
    read = partial(records.all_results, source, budget=check_length(source, limits), is_torn=is_torn)
    outcomes: list[Result | RepairError] = []
    for outcome in answers(read, options, held_to, risk):
        if isinstance(outcome, RepairError) and not return_errors:
            raise outcome
        outcomes.append(outcome)
    return outcomes


def loads(
    text: str | bytes,
    *,
    dialect: str | Dialect = "llm",
    max_risk: str | Risk = "inferred",
    schema: Any = None,
    limits: Limits | None = None,
    prefer: str = "first",
    coerce: bool = False,
    **json_hooks: Any,
) -> Any:
    """The value alone. As the record is not handed back, by default it refuses to lose data."""
    keeps_constants = json_hooks.get("parse_constant") is not None
    risk = "lossy" if keeps_constants else max_risk
    result = repair(
        text, dialect=dialect, max_risk=risk, schema=schema, limits=limits, prefer=prefer, coerce=coerce
    )
    if keeps_constants:
        return json.loads(text_with_constants(result, as_risk(max_risk)), **json_hooks)
    return json.loads(result.text, **json_hooks) if json_hooks else result.value


def load(fp: IO[str] | IO[bytes], **options: Any) -> Any:
    """`loads` for an open file."""
    return loads(fp.read(), **options)


@overload
def parse(text: str | bytes, model: type[Model], **options: Any) -> Model: ...
@overload
def parse(text: str | bytes, model: Any, **options: Any) -> Any: ...
def parse(
    text: str | bytes,
    model: Any,
    *,
    max_risk: str | Risk = "inferred",
    strict: bool | None = None,
    context: Any = None,
    **options: Any,
) -> Any:
    """An instance of any type that pydantic validates. Takes `repair`'s options, and two of pydantic's."""
    schema = _validation().pydantic_schema(model, strict, context)
    is_plain = type(text) is str and len(text) <= DEFAULT_LIMITS.max_length and options.keys() <= {"coerce"}
    if is_plain and max_risk == "inferred" and (verdict := schema.passes_unread(text)):
        return verdict.instance
    return repair(text, max_risk=max_risk, schema=schema, **options).instance


def extract(text: str | bytes, *, dialect: str | Dialect = "llm", limits: Limits | None = None) -> str | None:
    """The payload that `repair` would choose, as it was written. None if there is none, or it is cut off."""
    from almostjson.reply import choice

    source = to_text(text)
    reading = choice.first_choice(source, as_dialect(dialect), check_length(source, limits))
    if reading is None or any(edit.rule.id in TRUNCATING for edit in reading.edits):
        return None
    return source[reading.start : reading.end]


def parse_tree(
    text: str | bytes, *, dialect: str | Dialect = "llm", limits: Limits | None = None
) -> lark.Tree[Any]:
    """The payload's derivation, by plain Earley with no folding. Its shape may change in any release."""
    from almostjson.parser.derivations import derivations

    source = to_text(text)
    result = repair(source, dialect=dialect, limits=limits)
    return derivations(source, result.span, as_dialect(dialect), check_length(source, limits))[0].tree


def _schema(schema: Any, coerce: bool, dialect: str | Dialect, limits: Limits | None) -> Any:
    return (
        None
        if schema is None
        else _validation().as_schema(schema, coerce=coerce, dialect=dialect, limits=limits)
    )


@cache
def _validation() -> ModuleType:
    """Imported once and late: an import statement costs as much as reading a small value."""
    return import_module("almostjson.schema.validation")
