"""Imports run downward, make no cycle, and take no other module's private names."""

import ast
from collections import namedtuple
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parent.parent / "src" / "almostjson"

# From the top. A module may import from its own layer and from those below it.
LAYERS = [
    "__main__ cli playground langchain precompile build_hook",
    "__init__ api compat",
    "diagnosis streaming schema calls suspects",
    "reply",
    "parser",
    "actions",
    "compiler",
    # A dialect is made of modules, whose mistakes are errors, so these cannot be put in order by folder.
    "grammar result errors retry dialect limits options decoding extras",
    "text raising caching",
    "rules grammar.names",
]
DEPTHS = {name: depth for depth, layer in enumerate(LAYERS) for name in layer.split()}


def name_of(path):
    return ".".join(("almostjson", *path.relative_to(PACKAGE).with_suffix("").parts)).removesuffix(
        ".__init__"
    )


TREES = {name_of(path): ast.parse(path.read_text(encoding="utf-8")) for path in sorted(PACKAGE.rglob("*.py"))}


def nodes_that_run(node):
    """All but what only a type checker sees. An import within a function counts."""
    yield node
    only_for_types = isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"
    for child in node.orelse if only_for_types else ast.iter_child_nodes(node):
        yield from nodes_that_run(child)


def imports_of(module, nodes_of=nodes_that_run):
    imported = set()
    for node in nodes_of(TREES[module]):
        if isinstance(node, ast.Import):
            imported.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{module} has a relative import"
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            imported.update(name if name in TREES else node.module for name in names)
    return imported


IMPORTS = {module: imports_of(module) for module in TREES}


def depth_of(module):
    name = module.partition(".")[2] or "__init__"
    return DEPTHS[name if name in DEPTHS else name.partition(".")[0]]


def test_imports_run_downward():
    assert [
        f"{module} imports {other}"
        for module, imported in IMPORTS.items()
        for other in sorted(imported & TREES.keys())
        if depth_of(other) < depth_of(module)
    ] == []


def test_imports_make_no_cycle():
    """Not even with those that only a type checker sees."""
    order = TopologicalSorter({module: imports_of(module, ast.walk) & TREES.keys() for module in TREES})
    assert set(order.static_order()) == set(TREES)


def test_only_the_compiler_and_the_reference_route_import_lark():
    users = {module for module in TREES if any(name.split(".")[0] == "lark" for name in IMPORTS[module])}
    outside = {module for module in users if not module.startswith("almostjson.compiler.")}
    assert outside == {"almostjson.parser.derivations"}


def private_names(tree):
    """Those that a module defines, and those that it reaches for."""
    defined, used = set(), set()
    for node in ast.walk(tree):
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            defined.add(node.name)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            defined.add(node.id)
        elif isinstance(node, ast.Attribute):
            is_own = isinstance(node.ctx, ast.Store) and ast.unparse(node.value) == "self"
            (defined if is_own else used).add(node.attr)
        elif isinstance(node, ast.ImportFrom):
            used.update(alias.name for alias in node.names)
    return [{name for name in names if name[0] == "_" != name[-1]} for names in (defined, used)]


PRIVATE = {module: private_names(tree) for module, tree in TREES.items()}


def test_no_module_uses_anothers_private_names():
    ours = set().union(*(defined for defined, _ in PRIVATE.values())) - set(dir(namedtuple("Any", ())))
    assert {module: names for module, (own, used) in PRIVATE.items() if (names := used & ours - own)} == {}


@pytest.mark.parametrize("text", ["[1]", "{a: 1,}", "{'a': (True, None)}", '{"a": "x "y" z"}'])
def test_a_plain_repair_imports_nothing_heavy(copy, text):
    code = f"import almostjson, sys; almostjson.repair({text!r}); print(*sys.modules)"
    features = {
        f"almostjson.{name}" for name in ("calls", "cli", "diagnosis", "streaming", "schema.validation")
    }
    assert set(copy.run("-c", code).split()) & {"lark", "rich", "pydantic", "dataclasses", *features} == set()
