"""The docs' examples run, and their tables are true."""

import doctest
import inspect
import os
import re
import subprocess
import sys
from pathlib import Path

import json_repair
import pytest

import almostjson
from almostjson import Dialect, compat, langchain
from almostjson.calls.reply import Request
from almostjson.compiler.loader import syntax_of
from almostjson.grammar.surface import ACTIONS, CLASSES, DIRECTIVES, EXTENDABLE
from almostjson.limits import check_length
from almostjson.reply import choice
from almostjson.streaming.arrival import Arrival
from docs import rule_tables

ROOT = Path(__file__).parent.parent
PAGES = {
    path.name: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", PAGES[page], re.M | re.S)


def pages_with(language):
    return [page for page in sorted(PAGES) if blocks(page, language)]


def table(page, first_heading):
    """The cells of each row, with their backticks taken off."""
    rows = re.search(rf"^\| {first_heading} \|.*\n.*\n((?:\|.*\n)+)", PAGES[page], re.M).group(1).splitlines()
    return [
        [re.sub(r"^`` (.*) ``$|^`([^`]*)`$", r"\1\2", cell.strip()) for cell in row.split("|")[1:-1]]
        for row in rows
    ]


def names_in(rows):
    return {name for row in rows for name in re.findall(r"[\w-]+", row)}


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    for name in ("grammars", "docs"):
        (tmp_path / name).symlink_to(ROOT / name)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", pages_with("python"))
def test_python_examples(page, checkout):
    test = doctest.DocTestParser().get_doctest("\n".join(blocks(page, "python")), {}, page, page, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test)
    assert attempted and not failed


@pytest.mark.parametrize("page", pages_with("console"))
def test_shell_examples(page, checkout):
    environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for example in re.split(r"^\$ ", "".join(blocks(page, "console")), flags=re.M)[1:]:
        command, expected = example.split("\n", 1)
        done = subprocess.run(command, shell=True, capture_output=True, encoding="utf-8", env=environment)
        assert doctest.OutputChecker().check_output(expected, done.stdout, doctest.ELLIPSIS), done


def test_the_tutorial_quotes_the_example_modules():
    modules = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("grammars/examples/*.lark"))
    assert {block in modules for block in blocks("grammars.md", "lark")} == {True}


def test_the_tables_of_features_and_rules_are_fresh():
    assert PAGES["rules.md"] == rule_tables.page(), "run `python docs/rule_tables.py`"


def test_a_rule_id_has_one_risk():
    risks = {(rule.id, rule.risk) for rules in rule_tables.rules_by_folder().values() for rule in rules}
    assert len(risks) == len(dict(risks))


def test_the_table_of_costs():
    stated = {example: int(total) for _, example, total in table("costs.md", "guess")}
    salvage = Dialect("salvage")
    assert {
        text: choice.first_choice(text, salvage, check_length(text, None)).cost for text in stated
    } == stated


def test_the_names_that_modules_may_use():
    assert names_in(row[0] for row in table("grammars.md", "name")) == set(EXTENDABLE)
    assert names_in(row[0] for row in table("grammars.md", "built-in action")) == set(ACTIONS)
    directives = table("grammars.md", "directive") + table("grammars.md", "fact")
    assert {row[0].removeprefix("//@ ") for row in directives} == set(DIRECTIVES)
    classes = names_in(row[0] for row in table("grammars.md", "class"))
    assert classes == set(CLASSES) <= set(syntax_of(Dialect()).classes)


def test_the_tables_of_error_codes_and_limits():
    source = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("src/**/*.py"))
    assert names_in(row[0] for row in table("api.md", "`code`")) == {
        "syntax",
        *re.findall(r'code="([\w-]+)"', source),
    }
    limits = {name: int(default.replace(",", "")) for name, default, _ in table("api.md", "limit")}
    assert limits == almostjson.Limits()._asdict()


def test_the_table_of_differences():
    for text, _, ours, _ in table("migration.md", "input"):
        assert compat.repair_json(text) == ours != json_repair.repair_json(text)


@pytest.mark.parametrize("page", sorted(PAGES))
def test_links_lead_somewhere(page):
    folder = ROOT if page == "README.md" else ROOT / "docs"
    targets = re.findall(r"\]\((?!https?:)([\w./-]+)", PAGES[page])
    assert [target for target in targets if not (folder / target).exists()] == []


def test_the_api_page_names_all_that_is_public():
    names = {*almostjson.__all__, *langchain.__all__}
    assert names - names_in(re.findall(r"`([^`\n]+)`", PAGES["api.md"])) == set()


def test_the_table_of_default_risks():
    """Those with no such parameter of their own pass their options on."""
    owners = {
        "load": almostjson.loads,
        **dict.fromkeys(["parse_reply", "ReplyStream", "repair_tool_calls"], Request),
        **dict.fromkeys(["iter_items", "aiter_items"], Arrival),
        "AlmostJsonOutputParser": langchain.AlmostJsonOutputParser,
    }
    for call, _, stated in table("api.md", "function"):
        name = call.partition("(")[0].rpartition(".")[2]
        parameter = inspect.signature(owners.get(name) or getattr(almostjson, name)).parameters.get(
            "max_risk"
        )
        assert (parameter.default if parameter else "") == stated, name
