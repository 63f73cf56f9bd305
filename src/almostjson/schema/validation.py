"""Holds a result to a JSON Schema or a pydantic type, and coerces it where that is asked for."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial, reduce
from operator import getitem
from typing import Any

from almostjson.dialect import Dialect, as_dialect
from almostjson.errors import InvalidSchemaError, LimitError, RepairError, SchemaError
from almostjson.limits import DEFAULT_LIMITS, Limits
from almostjson.options import Fit, Options
from almostjson.raising import raise_alone
from almostjson.reply import shortcuts
from almostjson.result import Result, recorded_edits
from almostjson.rules import CODE_FENCE, SURROUNDING_TEXT, Risk
from almostjson.schema import editing, readings, rules
from almostjson.schema.acceptance import Outcome, check_risk
from almostjson.schema.coercion import Coercer, Gap, Plan
from almostjson.schema.json_schema import json_validator
from almostjson.schema.keys import ECHO, echoes_answer
from almostjson.schema.pydantic_types import pydantic_validator
from almostjson.schema.validator import Validator, Verdict, Violation, error_for
from almostjson.text.strict import holds_json

_MOST_ROUNDS = 3  # one condition may bring on another
_STARTS_OF_HELD_JSON = ('"{', '"[', '"\\')


def as_schema(
    schema: Any,
    *,
    coerce: bool = False,
    dialect: str | Dialect = "llm",
    limits: Limits | None = None,
    tool: str | None = None,
) -> Schema:
    """For one call or stream. The dialect and limits are for JSON inside strings.

    `tool` names the tool whose arguments the schema describes. Raises InvalidSchemaError.
    """
    if type(schema) is Schema:
        return schema.with_options(coerce or schema.coerce, dialect, limits)
    is_json = not isinstance(schema, type) and isinstance(schema, (dict, bool, Mapping))
    validator = json_validator(schema) if is_json else pydantic_validator(schema)
    return Schema(validator, coerce, dialect, limits, tool=tool)


def pydantic_schema(model: Any, strict: bool | None, context: Any) -> Schema:
    settings = None if strict is context is None else {"strict": strict, "context": context}
    return Schema(pydantic_validator(model), settings=settings)


class Schema:
    """A validator with a caller's options. It remembers its work on one answer, so it is for one thread."""

    def __init__(
        self,
        validator: Validator,
        coerce: bool = False,
        dialect: str | Dialect = "llm",
        limits: Limits | None = None,
        settings: dict[str, Any] | None = None,
        tool: str | None = None,
    ) -> None:
        self.validator = validator
        self.root = validator.table.root
        self.coerce = coerce
        self.settings = settings or {}
        self._dialect = dialect
        self._limits = limits
        self._verdicts: dict[str, Verdict] = {}  # so that user code does not see the answer twice
        self._tool = tool
        self._planner: Coercer | None = None
        self._last_coerced: tuple[Result, Result] | None = None

    @property
    def properties(self) -> dict[str, frozenset[str]]:
        """The declared members in their order, each with the JSON types that it may have."""
        return self.root.properties

    def with_options(self, coerce: bool, dialect: str | Dialect, limits: Limits | None) -> Schema:
        twin = Schema(self.validator, coerce, dialect, limits, self.settings, self._tool)
        twin._verdicts = self._verdicts
        return twin

    def passes_unread(self, text: str) -> Verdict | None:
        """The verdict on a text that is strict JSON, fits exactly and is valid."""
        verdict = self.validator.check_unread(text, self.settings)
        if verdict and verdict.violations:
            self._verdicts[json.dumps(json.loads(text))] = verdict
            return None
        return verdict

    def read(self, read: Callable[[Options], Result], options: Options) -> Result:
        """What `read` gives. With `coerce`, the schema may make more of the text."""
        if not self.coerce:
            return read(options)
        if "array" in self.root.types:
            read = partial(readings.read_gathered, read, self.root)
        try:
            return read(options)
        except RepairError as refusal:
            return self.read_again(refusal, read, options)

    def read_again(self, refusal: RepairError, read: Callable[[Options], Result], options: Options) -> Result:
        """With unquoted text allowed. Raises the first refusal, unless the schema accounts for it all."""
        word = readings.lone_word(refusal.doc, self.root) if refusal.code == "no-json" else None
        if word and self.fit(word.value) is Fit.FITS:
            return word
        if dialect := readings.with_unquoted_text(options.dialect):
            with suppress(RepairError):
                if self.accounts_for(result := read(options._replace(dialect=dialect))):
                    return result
        raise refusal from None

    def read_all(self, read: Callable[[Options], Iterable[Outcome]], options: Options) -> Iterator[Outcome]:
        """The same for each of several values."""
        dialect = readings.with_unquoted_text(options.dialect) if self.coerce else None
        if dialect is None:
            yield from read(options)
            return
        outcomes = list(read(options))
        again: list[Result] = []
        if any(isinstance(each, RepairError) for each in outcomes):
            with suppress(RepairError):
                again = [each for each in read(options._replace(dialect=dialect)) if isinstance(each, Result)]
        again.reverse()
        for outcome in outcomes:
            if isinstance(outcome, RepairError):
                while again and again[-1].span[1] <= outcome.pos:
                    again.pop()
                if again and again[-1].span[0] <= outcome.pos and self.accounts_for(again[-1]):
                    outcome = again.pop()
            yield outcome

    def accounts_for(self, result: Result) -> bool:
        """Whether each unquoted text in the result stands for something that the schema asks for."""
        try:
            return readings.accounts_for(
                self.root, result, lambda: self._coerced(self._with_closers_placed(result))
            )
        except (SchemaError, RecursionError):
            return False

    def fit(self, value: Any) -> Fit:
        """How well a value would do as the answer."""
        try:
            if echoes_answer(value, self.root):
                return Fit.ECHO
            plan = self._plan_for(value)
            if self._misses(value, plan):
                if not self._trusting.has_left_keys:
                    return Fit.MISSES
                if self._misses(
                    value, plan := self.coercer(self.coerce, trusting=False).plan(value, self.root)
                ):
                    return Fit.MISSES
        except (RecursionError, LimitError):
            return Fit.MISSES
        is_unrelated = plan.gap is Gap.UNRELATED or (value == {} and self.properties)
        is_far_fetched = plan.rule in (rules.LIST_TO_OBJECT, rules.ITEM_TO_LIST)
        return Fit.UNRELATED if is_unrelated or is_far_fetched else Fit.FITS

    def _misses(self, value: Any, plan: Plan) -> bool:
        runs_user_code = self.validator.runs_user_code
        # A user's validators may keep count, so they are spared the values that cannot be the answer.
        if plan.doubts or (plan.fails and runs_user_code and self.coercer(True).plan(value, self.root).fails):
            return True
        text = json.dumps(plan.value)
        verdict = self._verdicts.get(text) or self._check(plan.value, text)
        if (
            runs_user_code or verdict == Verdict()
        ):  # otherwise the instance is built from the digits as written
            self._verdicts[text] = verdict
        return bool(verdict.violations)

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
                result = check_risk(self._coerced(result), max_risk)
                verdict = self._verdict(result)
            if self._planner and self._planner.has_left_keys and self.coerce and not verdict.violations:
                result, verdict = self._with_ignored_keys_coerced(result, verdict, max_risk)
            for _ in range(_MOST_ROUNDS if verdict.violations else 0):
                if not (wished := self._coerced_as_wished(result, verdict.violations)):
                    break
                result = check_risk(wished, max_risk)
                verdict = self._verdict(result)
        except RecursionError:
            message = "values are nested too deeply to be validated"
            raise_alone(LimitError(message, result.source, result.span[0], limit="max_depth"))
        except LimitError as error:
            error.doc, error.pos = result.source, result.span[0]  # it came from inside a string
            raise
        except InvalidSchemaError as error:
            error.tool = self._tool
            raise
        finally:
            self._verdicts.clear()
            self._planner = self._last_coerced = None
        if verdict.violations:
            raise error_for(result, verdict.violations)
        result.instance = verdict.instance
        return result

    def _verdict(self, result: Result) -> Verdict:
        known = self._verdicts.get(json.dumps(result.value)) if self._verdicts else None
        return known or self._check(result.value, result.text)

    def _check(self, value: Any, text: str) -> Verdict:
        try:
            return self.validator.check(value, text, self.settings)
        except KeyError as error:  # a user's validator wanted a key that is spelled another way
            if not (self.coerce and self._trusting.has_left_keys):
                raise
            return Verdict([Violation((), f"the key {error} is missing")])

    def _with_closers_placed(self, result: Result) -> Result:
        moved = readings.with_closers_moved(result, self.root) if recorded_edits(result) else None
        if moved is None:
            return result
        coercer = self.coercer(True, trusting=False)
        before, after = (coercer.plan(each.value, self.root).score for each in (result, moved))
        return moved if after < before else result

    def _coerced(self, result: Result) -> Result:
        """Not yet validated."""
        if not self.coerce and not (
            self.validator.runs_user_code and any(start in result.text for start in _STARTS_OF_HELD_JSON)
        ):
            return result  # it is cheaper to validate, and to unwrap strings only if that fails
        if not (self._last_coerced and self._last_coerced[0] is result):
            coerced, plan = self._written(result, self._trusting, self._plan_for)
            if plan.doubts:
                raise error_for(coerced, plan.doubts)
            self._last_coerced = result, coerced
        return self._last_coerced[1]

    @staticmethod
    def _written(result: Result, coercer: Coercer, plan_for: Callable[[Any], Plan]) -> tuple[Result, Plan]:
        for _ in range(_MOST_ROUNDS):
            plan = plan_for(result.value)
            result = editing.written(result, plan.write, lambda other: plan_for(other).value)
            if not (plan.write and coercer.has_nested_keys):
                break
        return result, plan

    def _with_ignored_keys_coerced(
        self, result: Result, verdict: Verdict, max_risk: Risk
    ) -> tuple[Result, Verdict]:
        """Keys were left for a user's validator to read. If it did not, their fields must not stay empty."""
        coercer = self.coercer(True, trusting=False)
        other, plan = self._written(result, coercer, partial(coercer.plan, slot=self.root))
        if other is result or plan.fails or plan.doubts:
            return result, verdict
        if unset := self.validator.count_unset(verdict.instance, other.value):
            second = self._verdict(other)
            if not second.violations and self.validator.count_unset(second.instance, other.value) < unset:
                return check_risk(other, max_risk), second
        return result, verdict

    def _coerced_as_wished(self, result: Result, violations: Sequence[Violation]) -> Result | None:
        coercer = self.coercer(self.coerce, trusting=False)
        writers = {}
        for path, slot in self.validator.wishes(violations).items() if violations else ():
            plan = coercer.plan(reduce(getitem, path, result.value), slot, str(path[-1]) if path else "")
            if plan.write and not plan.doubts:
                writers[path] = plan.write
        return editing.written(result, editing.at_paths(writers)) if writers else None

    def _plan_for(self, value: Any) -> Plan:
        plan = self._trusting.plan(value, self.root)
        if plan.write and not plan.changes_keys and self.validator.takes_as_it_is(value):
            return plan._replace(value=value, write=None, doubts=())
        return plan

    @property
    def _trusting(self) -> Coercer:
        """One for the whole of an answer, which is planned when it is chosen and again when it is written."""
        self._planner = self._planner or self.coercer(self.coerce)
        return self._planner

    def coercer(self, coerce: bool, trusting: bool = True) -> Coercer:
        read = self._repaired if coerce else _strictly_read
        return Coercer(read, self._tool, coerce=coerce, trusting=trusting)

    def _repaired(self, text: str) -> Result | None:
        """The JSON that a string holds, unless it is only a part of the string."""
        if text.lstrip()[:1].isalnum():
            return None
        dialect = as_dialect(self._dialect)
        options = Options(readings.with_unquoted_text(dialect) or dialect, self._limits or DEFAULT_LIMITS)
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
