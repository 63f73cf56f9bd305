"""Has Lark load the rules for the structure of a reply."""

from __future__ import annotations

from almostjson.compiler.lark_grammar import load
from almostjson.grammar.markers import Region, Structure
from almostjson.grammar.modules import modules_in

_START = "reply"


def compile_structure() -> Structure:
    modules = modules_in("surroundings")
    loaded = load("\n".join(module.text for module in modules), _START, lazily=False)
    regexes = {each.name: each.pattern().to_regexp() for each in loaded.terminals}
    ends = ((each.origin.name, each.expansion) for each in loaded.productions if len(each.expansion) > 1)
    regions = [
        Region(str(kind), regexes[first.name], regexes[last.name])
        for kind, (first, *_, last) in ends
        if first.name in regexes and last.name in regexes
    ]
    named = {name for module in modules for name in module.notes if not name.startswith("_")}
    return Structure(list(dict.fromkeys(regions)), {name: regexes[name] for name in regexes if name in named})
