"""Strings and documents from what is installed: docstrings, source lines, package metadata and JSON files.

Each folder belongs to one half, so that what is scored was not seen in development.
"""

import ast
import json
import random
import sysconfig
from functools import cache
from itertools import islice
from pathlib import Path

import pytest

_MOST_FILES = 60
_ROOTS = {Path(sysconfig.get_path("stdlib")), Path(pytest.__file__).parent.parent}


def files(pattern, half, sizes, seed=0):
    """The name and text of each, in a seeded order."""
    paths = [path for path in _paths(pattern) if sum(path.parent.name.encode()) % 2 == half]
    for path in random.Random(seed).sample(paths, len(paths)):
        if path.stat().st_size in sizes:
            yield path.name, path.read_text(encoding="utf-8", errors="replace")


@cache
def _paths(pattern):
    return sorted({path for root in _ROOTS for path in root.rglob(pattern)})


def _some(pattern, half):
    return [text for _, text in islice(files(pattern, half, range(300, 40_000)), _MOST_FILES)]


def _docstrings(source):
    try:
        nodes = ast.walk(ast.parse(source))
    except (SyntaxError, ValueError):
        return []
    return [ast.get_docstring(node) for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)]


@cache
def strings(half):
    """By kind. None has a backslash: how those are read is measured apart."""
    sources, metadata = _some("*.py", half), _some("METADATA", half)
    lines = [line for text in metadata for line in text.splitlines()]
    kinds = {
        "docstring": [docstring for source in sources for docstring in _docstrings(source)],
        "code": [code.strip() for source in sources for code in source.split("\n\n")],
        "field": [line.partition(": ")[2] for line in lines],
        "prose": [line.strip() for line in lines if ": " not in line[:30]],
    }
    return {
        kind: sorted({text for text in texts if text and len(text) < 600 and "\\" not in text})
        for kind, texts in kinds.items()
    }


def _containers(node):
    if isinstance(node, dict | list) and node:
        written = json.dumps(node)
        if 60 < len(written) < 900 and "\\\\" not in written:
            yield node
        else:
            for child in list(node.values() if isinstance(node, dict) else node)[:8]:
                yield from _containers(child)


@cache
def documents(half):
    """Small parts of JSON files."""
    found = []
    for text in _some("*.json", half):
        try:
            found += list(_containers(json.loads(text)))[:8]
        except ValueError:
            continue
    return found
