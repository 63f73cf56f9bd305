"""The bounds that keep any input from exhausting time or memory."""

from __future__ import annotations

from typing import NamedTuple

from almostjson.errors import LimitError

_CHARACTERS_PER_BUDGET = 1_000_000
HORIZON = 150  # in a stream: the characters that must follow a fault before its repair is committed
_STEPS_IN_ADVANCE = 600
_CHARACTERS_PER_STEP = 16
_COPIED_PER_STEP = 4000


class Limits(NamedTuple):
    """`max_steps` is the budget for ambiguous parsing. Past a million characters it grows with the input."""

    max_length: int = 64_000_000
    max_depth: int = 500  # json.loads and json.dumps recurse, and Python's stack holds about 1,000 calls
    max_steps: int = 500_000


DEFAULT_LIMITS = Limits()


def exceeded(limit: str, limits: Limits, text: str, pos: int) -> LimitError:
    cause = {
        "max_length": "the input is longer than {:,} characters",
        "max_depth": "values are nested more than {:,} deep",
        "max_steps": "the damage has too many readings to weigh in {:,} steps",
    }[limit].format(getattr(limits, limit))
    hint = f"pass limits=Limits({limit}=...) to allow more"
    return LimitError(f"{cause} ({limit})", text, pos, limit=limit, hint=hint)


class Budget:
    """What one call may still spend."""

    __slots__ = ("limits", "steps")

    def __init__(self, limits: Limits, length: int) -> None:
        self.limits = limits
        self.steps = limits.max_steps
        if length > _CHARACTERS_PER_BUDGET:
            self.steps = self.steps * length // _CHARACTERS_PER_BUDGET


class Pace:
    """Keeps a stream's time linear: reading text again may cost so many steps for each character so far.

    Readings that are likely to matter have an account of their own, so that others cannot starve them.
    """

    __slots__ = ("_account", "_rate", "_spent")

    def __init__(self, steps_per_character: float) -> None:
        self._rate = steps_per_character
        self._spent = [0.0, 0.0]
        self._account = 0

    def allows(self, length: int, is_likely: bool) -> bool:
        earned = _STEPS_IN_ADVANCE + self._rate * length
        self._account = int(is_likely and self._spent[0] > earned)
        return self._spent[self._account] <= earned

    def charge(self, steps: int, characters: int, copied: int = 0) -> None:
        """For the reading that was last allowed: it searched, passed over characters, and copied some."""
        self._spent[self._account] += steps + characters / _CHARACTERS_PER_STEP + copied / _COPIED_PER_STEP


def check_length(source: str, limits: Limits | None) -> Budget:
    limits = limits or DEFAULT_LIMITS
    if len(source) > limits.max_length:
        raise exceeded("max_length", limits, source, limits.max_length)
    return Budget(limits, len(source))
