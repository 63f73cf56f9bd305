"""What is asked of jsonschema and of pydantic, which have the last word on whether a value fits."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

from almostjson.schema.shapes import Document, Slot
from almostjson.schema.violations import Violation
from almostjson.text.positions import Path


class Verdict(NamedTuple):
    violations: Sequence[Violation] = ()
    instance: Any = None


class Validator(ABC):
    """Made once for a schema, and shared between calls and threads."""

    document: Document
    runs_user_code = False

    @abstractmethod
    def check(self, value: Any, text: str, settings: dict[str, Any]) -> Verdict:
        """`text` is the value's JSON, and `settings` are for pydantic."""

    @abstractmethod
    def check_if_exact(self, value: Any, text: str, settings: dict[str, Any]) -> Verdict | None:
        """The verdict, if it can be seen at little cost that there is nothing to coerce."""

    def check_unread(self, text: str, settings: dict[str, Any]) -> Verdict | None:
        """The same for a text that may not be JSON at all, if the validator can read it by itself."""
        return None

    @abstractmethod
    def wishes(self, violations: Sequence[Violation]) -> dict[Path, Slot]:
        """Where a value that was refused may yet be bent, and to what."""
