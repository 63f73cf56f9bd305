"""Writes the tables of features and rules in rules.md, from the grammar modules. Usage: rule_tables.py"""

import pkgutil
import re
from importlib import import_module
from pathlib import Path

import almostjson
from almostjson import Dialect, repair
from almostjson.definition.examples import examples_of
from almostjson.definition.modules import built_in_modules, modules_in
from almostjson.diagnosis.features import describe_features
from almostjson.rules import Rule

PAGE = Path(__file__).with_name("rules.md")
GRAMMARS = PAGE.parent.parent / "grammars"


def dialect_for(module):
    """The widest dialect that has the module, short of salvage."""
    dialects = [name for name in module.dialects if name != "salvage"] or module.dialects or ["llm"]
    return dialects[-1]


def all_rules():
    """Those that the modules declare, and those that Python does."""
    folders = [path.name for path in GRAMMARS.iterdir() if path.is_dir() and path.name != "examples"]
    rules = {rule for folder in folders for module in modules_in(folder) for rule in module.rules.values()}
    for found in pkgutil.walk_packages(almostjson.__path__, "almostjson."):
        if not re.match(r"almostjson\.(__main__|cli|playground|grammars)\b", found.name):
            rules.update(each for each in vars(import_module(found.name)).values() if isinstance(each, Rule))
    return sorted(rule for rule in rules if rule.message)  # one with no message is never reported


def example_of_each_rule():
    """From the rule's own module if it has one; with the fewest other rules; then the shortest."""
    ranked = {}
    for module in (*built_in_modules().values(), *modules_in("surroundings")):
        for example in examples_of(module):
            used = {rewrite.rule for rewrite in repair(example.text, dialect=dialect_for(module)).rewrites}
            for rule in used:
                rank = rule not in module.rules, len(used), len(example.text)
                ranked.setdefault(rule, []).append((rank, example.text, example.json))
    return {rule: min(examples)[1:] for rule, examples in ranked.items()}


def code(text):
    shown = "".join(each if each.isprintable() else f"‹{ord(each):04X}›" for each in text.replace("\n", "⏎"))
    ticks = "`" * (1 + max(map(len, re.findall("`+", shown)), default=0))
    return f"{ticks} {shown} {ticks}" if "`" in shown else shown and f"`{shown}`"


def prose(text):
    """Escapes what Markdown would act on, outside code."""
    return re.sub(r"(`[^`]+`)|[\\<*_]", lambda found: found.group(1) or f"\\{found.group()}", text)


def table(headings, rows):
    lines = [" | ".join(cell.replace("|", r"\|") for cell in row) for row in (headings, *rows)]
    return "".join(f"| {line} |\n" for line in (lines[0], " | ".join(["---"] * len(headings)), *lines[1:]))


def features_table():
    rows = [
        (code(feature["name"]), " ".join(feature["dialects"]), prose(feature["summary"]))
        for feature in describe_features(Dialect())
    ]
    return table(("feature", "dialects", "what it accepts"), rows)


def rules_table():
    examples = example_of_each_rule()
    rows = [
        (
            code(rule.id),
            rule.risk,
            code(rule.feature),
            prose(rule.message),
            *map(code, examples.get(rule.id, ("", ""))),
        )
        for rule in all_rules()
    ]
    return table(("rule", "risk", "feature", "meaning", "input", "result"), rows)


def page():
    text = PAGE.read_text(encoding="utf-8")
    for heading, made in (("feature", features_table()), ("rule", rules_table())):
        old = re.search(rf"^\| {heading} \|.*\n(?:\|.*\n)+", text, re.M).group()
        text = text.replace(old, made)
    return text


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
