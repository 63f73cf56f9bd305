"""Holds a result to a JSON Schema or a pydantic type, and bends it where that is asked for."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from functools import reduce
from operator import getitem
from typing import Any

from almostjson.dialect import Dialect, as_dialect
from almostjson.errors import LimitError, RepairError, SchemaError
from almostjson.limits import DEFAULT_LIMITS, Limits
from almostjson.options import Fit, Options
from almostjson.raising import raise_alone
from almostjson.reply import shortcuts
from almostjson.result import Result, recorded_edits
from almostjson.rules import CODE_FENCE, SURROUNDING_TEXT, Risk
from almostjson.schema import closers, editing, rules
from almostjson.schema.acceptance import check_risk
from almostjson.schema.coercion import Bender
from almostjson.schema.echoes import ECHO, echoes_answer
from almostjson.schema.json_schema import json_validator
from almostjson.schema.plans import Gap, Plan
from almostjson.schema.pydantic_types import pydantic_validator
from almostjson.schema.unquoted import accounts_for, with_unquoted_text
from almostjson.schema.validator import Validator, Verdict
from almostjson.schema.violations import Violation, error_for
from almostjson.text.strict import holds_json

_MOST_ROUNDS = 3  # one condition may bring on another
_STARTS_OF_HELD_JSON = ('"{', '"[', '"\\')


def as_schema(
    schema: Any, *, coerce: bool = False, dialect: str | Dialect = "llm", limits: Limits | None = None
) -> Schema:
    """For one call or stream. The dialect and limits are for JSON inside strings."""
    if type(schema) is Schema:
        return schema.with_options(coerce or schema.coerce, dialect, limits)
    is_json = not isinstance(schema, type) and isinstance(schema, (dict, bool, Mapping))
    return Schema(json_validator(schema) if is_json else pydantic_validator(schema), coerce, dialect, limits)


def pydantic_schema(model: Any, strict: bool | None, context: Any) -> Schema:
    settings = None if strict is context is None else {"strict": strict, "context": context}
    return Schema(pydantic_validator(model), settings=settings)


class Schema:
    __slots__ = ("_dialect", "_limits", "_verdicts", "coerce", "root", "settings", "validator")

    def __init__(
        self,
        validator: Validator,
        coerce: bool = False,
        dialect: str | Dialect = "llm",
        limits: Limits | None = None,
        settings: dict[str, Any] | None = None,
    ) -> None:
        self.validator = validator
        self.root = validator.document.root
        self.coerce = coerce
        self.settings = settings or {}
        self._dialect = dialect
        self._limits = limits
        self._verdicts: dict[str, Verdict] = {}  # so that user code does not see the answer twice

    @property
    def properties(self) -> dict[str, frozenset[str]]:
        """The declared members in their order, each with the JSON types that it may have."""
        return self.root.properties

    def with_options(self, coerce: bool, dialect: str | Dialect, limits: Limits | None) -> Schema:
        twin = Schema(self.validator, coerce, dialect, limits, self.settings)
        twin._verdicts = self._verdicts
        return twin

    def passes_unread(self, text: str) -> Verdict | None:
        """The verdict on a text that is strict JSON, fits exactly and is valid."""
        verdict = self.validator.check_unread(text, self.settings)
        if verdict and verdict.violations:
            self._verdicts[json.dumps(json.loads(text))] = verdict
            return None
        return verdict

    def fit(self, value: Any) -> Fit:
        """How well a value would do as the answer."""
        try:
            if echoes_answer(value, self.root):
                return Fit.ECHO
            plan = self._plan_for(value)
            if plan.doubts or self._is_hopeless(value, plan) or self._remembered(plan.value).violations:
                return Fit.MISSES
        except (RecursionError, LimitError):
            return Fit.MISSES
        is_unrelated = plan.gap is Gap.UNRELATED or (value == {} and self.properties)
        is_far_fetched = plan.rule in (rules.LIST_TO_OBJECT, rules.ITEM_TO_LIST)
        return Fit.UNRELATED if is_unrelated or is_far_fetched else Fit.FITS

    def _is_hopeless(self, value: Any, plan: Plan) -> bool:
        """Spares a user's validators, which may keep count, the values that cannot be the answer."""
        if not (plan.fails and self.validator.runs_user_code):
            return False
        return self.coerce or self._bender(True).bend(value, self.root).fails

    def _remembered(self, value: Any) -> Verdict:
        text = json.dumps(value)
        verdict = self._verdicts.get(text) or self.validator.check(value, text, self.settings)
        if self.validator.runs_user_code:
            self._verdicts[text] = verdict
        return verdict

    def validated(self, result: Result, max_risk: Risk = Risk.LOSSY) -> Result:
        """The result as the schema wants it, with its `instance`. Raises SchemaError, or for the risk."""
        try:
            result = check_risk(self._with_closers_placed(result), max_risk)
            if echoes_answer(result.value, self.root):
                raise error_for(result, [ECHO])
            verdict = None
            if self.coerce and not self._verdicts:
                verdict = self.validator.check_if_exact(result.value, result.text, self.settings)
            if verdict is None:
                result = check_risk(self._bent(result), max_risk)
                verdict = self._verdict(result)
            for _ in range(_MOST_ROUNDS if verdict.violations else 0):
                if not (wished := self._bent_as_wished(result, verdict.violations)):
                    break
                result = check_risk(wished, max_risk)
                verdict = self._verdict(result)
        except RecursionError:
            message = "values are nested too deeply to be validated"
            raise_alone(LimitError(message, result.source, result.span[0], limit="max_depth"))
        except LimitError as error:
            error.doc, error.pos = result.source, result.span[0]  # it came from inside a string
            raise
        finally:
            self._verdicts.clear()
        if verdict.violations:
            raise error_for(result, verdict.violations)
        result.instance = verdict.instance
        return result

    def accounts_for(self, result: Result) -> bool:
        """Whether each unquoted text in the result stands for something that the schema asks for."""
        try:
            return accounts_for(self.root, result, lambda: self._bent(self._with_closers_placed(result)))
        except (SchemaError, RecursionError):
            return False

    def _verdict(self, result: Result) -> Verdict:
        known = self._verdicts.get(json.dumps(result.value)) if self._verdicts else None
        return known or self.validator.check(result.value, result.text, self.settings)

    def _with_closers_placed(self, result: Result) -> Result:
        moved = closers.moved(result, self.root) if recorded_edits(result) else None
        if moved is None:
            return result
        bender = self._bender(True)
        before, after = (bender.bend(each.value, self.root).score for each in (result, moved))
        return moved if after < before else result

    def _bent(self, result: Result) -> Result:
        """Not yet validated."""
        if not self.coerce and not (
            self.validator.runs_user_code and any(start in result.text for start in _STARTS_OF_HELD_JSON)
        ):
            return result  # it is cheaper to validate, and to unwrap strings only if that fails
        plan = self._plan_for(result.value)
        result = editing.written(result, plan.write, lambda other: self._plan_for(other).value)
        if plan.doubts:
            raise error_for(result, plan.doubts)
        return result

    def _bent_as_wished(self, result: Result, violations: Sequence[Violation]) -> Result | None:
        bender = self._bender(self.coerce, trusting=False)
        writers = {}
        for path, slot in self.validator.wishes(violations).items() if violations else ():
            plan = bender.bend(reduce(getitem, path, result.value), slot)
            if plan.write and not plan.doubts:
                writers[path] = plan.write
        return editing.written(result, editing.at_paths(writers)) if writers else None

    def _plan_for(self, value: Any) -> Plan:
        return self._bender(self.coerce).bend(value, self.root)

    def _bender(self, coerce: bool, trusting: bool = True) -> Bender:
        return Bender(self._repaired if coerce else _strictly_read, coerce=coerce, trusting=trusting)

    def _repaired(self, text: str) -> Result | None:
        """The JSON that a string holds, unless it is only a part of the string."""
        if text.lstrip()[:1].isalnum():
            return None
        dialect = as_dialect(self._dialect)
        options = Options(with_unquoted_text(dialect) or dialect, self._limits or DEFAULT_LIMITS)
        try:
            held = shortcuts.best_result(text, options)
        except LimitError:
            raise  # or each of many strings could spend the whole budget
        except RepairError:
            return None
        around = {edit.rule for edit in recorded_edits(held) if edit.rule.feature == SURROUNDING_TEXT}
        return held if around <= {CODE_FENCE} and isinstance(held.value, (dict, list, str)) else None


def _strictly_read(text: str) -> Result | None:
    return Result(json.loads(text), text, (0, len(text))) if holds_json(text) else None
