"""Shows the other readings of an inferred repair, each by the part in which it differs."""

from __future__ import annotations

from typing import Any

from rich.console import Console
from rich.text import Text

from almostjson.cli.terminal import RISK_STYLES, visible
from almostjson.result import Result
from almostjson.retry import clip
from almostjson.text.dumping import dumps
from almostjson.text.positions import Path, format_path

_SHOWN = 3
_LABEL = len("  alternative 1  ")
_LEAD = 20  # characters before the first that differs


def draw_alternatives(out: Console, result: Result) -> None:
    style = f"bold {RISK_STYLES[result.risk]}"
    out.print(Text.assemble(("alternatives", style), (": the text may also be read another way", "bold")))
    width = max(2 * _LEAD, out.width - _LABEL)
    for number, other in enumerate(result.alternatives[:_SHOWN], 1):
        path, *parts = _difference(result.value, other)
        if path:
            out.print(Text(visible(f"  in {format_path(path)}"), "blue"), soft_wrap=True)
        texts = _clipped([visible(dumps(part, ensure_ascii=False)) for part in parts], width)
        for label, text in zip(("chosen", f"alternative {number}"), texts, strict=True):
            out.print(Text.assemble((f"  {label}".ljust(_LABEL), "blue"), text), soft_wrap=True)
    if len(result.alternatives) > _SHOWN:
        out.print(f"  and {len(result.alternatives) - _SHOWN} more, which --format json lists")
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
