"""Optional dependencies."""

from __future__ import annotations

from importlib import import_module
from typing import Any


def require(module: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        how = f'run `pip install ".[{extra}]"` in its checkout ({module} is missing)'
        raise ImportError(f"this needs the extra almostjson[{extra}]: {how}") from error
