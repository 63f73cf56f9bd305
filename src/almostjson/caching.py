"""A `cached_property` with no lock. That of Python 3.10 and 3.11 takes one, which all instances share."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")


class cached_property(Generic[Value]):
    def __init__(self, work_out: Callable[[Any], Value]) -> None:
        self._work_out = work_out
        self._name = work_out.__name__

    def __get__(self, instance: object, owner: type | None = None) -> Value:
        value = self._work_out(instance)
        setattr(instance, self._name, value)
        return value
