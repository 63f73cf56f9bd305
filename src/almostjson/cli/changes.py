"""Tells a person, on standard error, what `fix` changed."""

from __future__ import annotations

from collections import Counter

from almostjson.cli.terminal import describe_change, tell
from almostjson.result import Result, extent_of
from almostjson.retry import cause_of, clip
from almostjson.rules import PROSE, TRUNCATING, Risk
from almostjson.text.lines import lines_and_columns

_SHOWN_OF_A_SAFE_RULE = 5


def list_changes(name: str, result: Result, quiet: bool) -> None:
    if quiet and result.risk is Risk.SAFE:
        return
    seen: Counter[str] = Counter()
    for rewrite in result.rewrites:
        if rewrite.risk is Risk.SAFE:
            seen[rewrite.rule] += 1
            if quiet or seen[rewrite.rule] > _SHOWN_OF_A_SAFE_RULE:
                continue
        what = describe_change(rewrite)
        if rewrite.rule in TRUNCATING:
            what = f"{cause_of(rewrite)}; {what}"
        tell(f"{name}:{rewrite.line}:{rewrite.column}: {rewrite.rule} ({rewrite.risk}): {what}")
    for rule, count in seen.items():
        if count > _SHOWN_OF_A_SAFE_RULE and not quiet:
            tell(
                f"{name}: {rule} (safe): {count - _SHOWN_OF_A_SAFE_RULE} more, which `almostjson check` lists"
            )


def list_text_between(name: str, results: list[Result]) -> None:
    """Several results of one text each speak of their own span, so what lies between is in no record."""
    source = results[0].source if results else ""
    edges = [0, *(edge for result in results for edge in extent_of(result) or (0, len(source))), len(source)]
    gaps = {
        end - len(text): text.rstrip()
        for start, end in zip(edges[::2], edges[1::2], strict=True)
        if (text := source[start:end].lstrip())
    }
    for (line, column), text in zip(lines_and_columns(source, gaps), gaps.values(), strict=True):
        tell(f"{name}:{line}:{column}: {PROSE.id} ({PROSE.risk}): removed {clip(text, 30)}")
