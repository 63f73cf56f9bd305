"""Writes the tables of features and rules in rules.md, from the grammar modules. Usage: rule_tables.py"""

import pkgutil
import re
from collections import defaultdict
from importlib import import_module
from pathlib import Path

import almostjson
from almostjson import Dialect, repair
from almostjson.diagnosis.features import describe_features
from almostjson.grammar.examples import examples_of
from almostjson.grammar.modules import built_in_modules, modules_in
from almostjson.rules import Rule

PAGE = Path(__file__).with_name("rules.md")
GRAMMARS = PAGE.parent.parent / "grammars"


def dialect_for(module):
    """The widest dialect that has the module, short of salvage."""
    dialects = [name for name in module.dialects if name != "salvage"] or module.dialects or ["llm"]
    return dialects[-1]


def rules_by_folder():
    """Those that the modules declare and those that Python does, by their folder of grammars or of code."""
    rules = defaultdict(set)
    for folder in (path.name for path in GRAMMARS.iterdir() if path.is_dir() and path.name != "examples"):
        rules[folder].update(rule for module in modules_in(folder) for rule in module.rules.values())
    for found in pkgutil.walk_packages(almostjson.__path__, "almostjson."):
        folder = found.name.split(".")[1]
        if folder not in ("__main__", "cli", "playground", "grammars"):
            values = vars(import_module(found.name)).values()
            # One with no message is never reported.
            rules[folder].update(each for each in values if isinstance(each, Rule) and each.message)
    return rules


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


def repair_rules_table(rules):
    examples, rows = example_of_each_rule(), []
    for rule in sorted(rules):
        example = map(code, examples.get(rule.id, ("", "")))
        rows.append((code(rule.id), rule.risk, code(rule.feature), prose(rule.message), *example))
    return table(("rule", "risk", "feature", "meaning", "input", "result"), rows)


def short_table(heading, rules):
    rows = {rule.id: (code(rule.id), rule.risk, prose(rule.message)) for rule in sorted(rules)}
    return table((heading, "risk", "meaning"), rows.values())


def page():
    rules = rules_by_folder()
    of_schemas, of_calls = rules.pop("schema"), rules.pop("calls")
    of_repair = set().union(*rules.values())
    text = PAGE.read_text(encoding="utf-8")
    for made in (
        features_table(),
        repair_rules_table(of_repair),
        short_table("a schema's rule", of_schemas - of_repair),
        short_table("a call's rule", of_calls - of_repair - of_schemas),
    ):
        first_heading = made[: made.index(" | ")]
        text = text.replace(
            re.search(rf"^{re.escape(first_heading)} \|.*\n(?:\|.*\n)+", text, re.M).group(), made
        )
    return text


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
