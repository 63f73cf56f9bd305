"""Validation against any type that pydantic knows."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, lru_cache
from inspect import signature
from typing import Any, NamedTuple

from almostjson.extras import require
from almostjson.schema.core_schemas import Translation
from almostjson.schema.shapes import Document, Slot
from almostjson.schema.validator import Validator, Verdict
from almostjson.schema.violations import Violation, nearest
from almostjson.text.positions import Path, has_entry


def pydantic_validator(model: Any) -> PydanticValidator:
    if isinstance(model, type):
        return _compiled(model)
    try:
        hash(model)
    except TypeError:
        return PydanticValidator(model)
    return _compiled(model, repr(model))  # unions in another order are equal, but do not validate alike


@lru_cache(maxsize=256)
def _compiled(model: Any, spelling: str = "") -> PydanticValidator:
    return PydanticValidator(model)


class PydanticValidator(Validator):
    def __init__(self, model: Any) -> None:
        if isinstance(model, (str, bytes, int, float, list, tuple, set, dict)):
            raise ValueError(f"the schema must be a dict or a pydantic type, not this {type(model).__name__}")
        pydantic = require("pydantic", "pydantic")
        try:
            adapter = model if isinstance(model, pydantic.TypeAdapter) else pydantic.TypeAdapter(model)
            if hasattr(adapter, "rebuild"):
                adapter.rebuild()  # a type may put off being built
            translation = Translation(adapter.core_schema)
        except (pydantic.PydanticUserError, NameError, TypeError, AttributeError) as error:
            raise ValueError(f"the schema is not a type that pydantic validates: {error}") from error
        self._validate = adapter.validator.validate_json
        self._refusal = pydantic.ValidationError
        self.document = Document(translation.schema)
        self.runs_user_code = translation.runs_user_code
        can_forbid = "extra" in signature(adapter.validate_json).parameters  # from pydantic 2.12
        self._may_try_strictly = can_forbid and not (translation.runs_user_code or translation.needs_lax_mode)

    def check(self, value: Any, text: str, settings: dict[str, Any]) -> Verdict:
        try:
            return Verdict((), self._validate(text, **settings))
        except self._refusal as refusal:
            errors = [_located(value, error) for error in refusal.errors(include_url=False)]
        return Verdict(_of_nearest_branches(errors, 0, 0))

    def check_if_exact(self, value: Any, text: str, settings: dict[str, Any]) -> Verdict | None:
        # Walking the value in Python would cost several times what pydantic does.
        if self._may_try_strictly:
            return self._tried_strictly(text)
        return (
            self.check(value, text, settings) if self._exact.isinstance_python(value, strict=True) else None
        )

    def check_unread(self, text: str, settings: dict[str, Any]) -> Verdict | None:
        if "NaN" in text or "Infinity" in text:  # pydantic reads these too
            return None
        if self._may_try_strictly:
            return self._tried_strictly(text)
        try:
            value = self._exact.validate_json(text, strict=True)
        except self._refusal:
            return None
        return self.check(value, text, settings)

    def _tried_strictly(self, text: str) -> Verdict | None:
        try:
            return Verdict((), self._validate(text, strict=True, extra="forbid"))
        except self._refusal:
            return None

    @cached_property
    def _exact(self) -> Any:
        from almostjson.schema.exactness import exact_validator

        return exact_validator(self.document.root)

    def wishes(self, violations: Sequence[Violation]) -> dict[Path, Slot]:
        return {(): self.document.root}


class _Step(NamedTuple):
    part: str | int
    is_branch: bool  # the name of a union's member, which is not in the value


class _Located(NamedTuple):
    steps: list[_Step]
    violation: Violation


def _located(value: Any, error: Any) -> _Located:
    kind, location = error["type"], error["loc"]
    absent = 1 if kind.startswith("missing") and location else 0
    taken = _steps_to(error["input"], value, location[: len(location) - absent])
    taken += (len(location) - 1,) * absent
    steps = [_Step(part, at not in taken and part != "[key]") for at, part in enumerate(location)]
    is_constant = kind in ("literal_error", "enum")
    is_tag = is_constant and " or " not in error.get("ctx", {}).get("expected", "")
    wrong_kind = is_constant or kind.endswith(("_type", "_parsing")) or kind == "none_required"
    return _Located(steps, Violation(tuple(location[at] for at in taken), error["msg"], wrong_kind, is_tag))


def _steps_to(target: Any, value: Any, location: Path) -> tuple[int, ...]:
    """Which parts are keys. A union's tag may equal a key, so they must lead to `target`."""
    reached, taken = value, []
    for at, part in enumerate(location):
        if has_entry(reached, part):
            reached = reached[part]
            taken.append(at)
    if reached == target:
        return tuple(taken)
    routes: dict[int, tuple[Any, tuple[int, ...]]] = {id(value): (value, ())}
    for at, part in enumerate(location):
        for inner, route in list(routes.values()):
            if has_entry(inner, part):
                routes[id(inner[part])] = inner[part], (*route, at)
    return max((route for inner, route in routes.values() if inner == target), key=len, default=tuple(taken))


def _of_nearest_branches(errors: list[_Located], at: int, depth: int) -> list[Violation]:
    """For errors whose locations agree before `at`. pydantic lists those of every branch of a union."""
    if len(errors) == 1:
        return [errors[0].violation]
    violations, branches = [], []
    groups: dict[_Step, list[_Located]] = {}
    for error in errors:
        if at < len(error.steps):
            groups.setdefault(error.steps[at], []).append(error)
        else:
            violations.append(error.violation)
    for step, group in groups.items():
        if step.is_branch:
            branches.append(_of_nearest_branches(group, at + 1, depth))
        else:
            violations += _of_nearest_branches(group, at + 1, depth + 1)
    return violations + (nearest(branches, depth) if branches else [])
