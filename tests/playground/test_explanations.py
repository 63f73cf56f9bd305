"""What the page says of an answer is so."""

import json
import re

import pytest
from playwright.sync_api import expect

ROOM = {
    "properties": {"room": {"properties": {"room_id": {"type": "string"}}}, "nights": {"type": "integer"}},
    "required": ["room", "nights"],
}


def readings_in(page):
    page.click("#readings-tab")
    return page.locator("#readings summary")


def tree_in(page):
    page.click("#tree-tab")
    return page.locator("#tree")


def test_a_coerced_answer_is_the_chosen_reading(page):
    page.select_option("#example", "Coercion")
    expect(readings_in(page)).to_contain_text(["chosen by the schema", "wins without the schema"])
    expect(readings_in(page).first).to_contain_text('{"room_id": 12, "guests": ["Mina"], "paid": true}')
    expect(tree_in(page)).to_contain_text(re.compile(r'The schema decided.*"room_id".*number  12', re.S))


def test_a_bracket_that_the_schema_moved_is_in_the_tree(page):
    page.fill("#input", '{"room": {"room_id": "b2", "nights": 3}')
    page.fill("#schema", json.dumps(ROOM))
    chosen = readings_in(page).first
    expect(chosen).to_contain_text(re.compile(r'chosen by the schema.*{"room_id": "b2"}, "nights": 3}'))
    expect(page.locator("#readings")).not_to_contain_text("not allowed")
    expect(tree_in(page)).to_contain_text(re.compile(r'"b2".*}.*"nights"', re.S))


def test_text_that_only_the_schema_makes_sense_of_is_not_called_refused(page):
    page.fill("#input", '{"paid": yes}')
    page.fill("#schema", '{"properties": {"paid": {"type": "boolean"}}}')
    page.check("#coerce")
    expect(readings_in(page)).to_have_text([re.compile(r'chosen by the schema.*{"paid": true}')])
    expect(page.locator("#readings")).to_contain_text("Without it the text is refused")


def test_only_real_rivals_are_listed(page):
    page.fill("#input", '{"a": 1, "ok": true}')
    expect(readings_in(page)).to_have_text([re.compile("cost 0, chosen")])
    expect(page.locator("#readings")).to_contain_text("There is no rival")
    page.select_option("#example", "Rival readings")
    expect(readings_in(page)).to_contain_text(["chosen", "rival"])
    expect(page.locator("#readings .error")).to_have_count(0)


def test_another_value_in_the_text_is_a_rival(page):
    page.fill("#input", 'Like {"n": 3}:\n```json\n{"n": 1}\n```')
    expect(readings_in(page)).to_contain_text(['{"n": 1}', 'rival{"n": 3}'])


@pytest.mark.parametrize("end", ["]", ', {"id": '])
def test_many_records_have_a_tree(page, end):
    page.fill("#input", json.dumps([{"id": n, "name": f"n{n}", "ok": True} for n in range(70)])[:-1] + end)
    expect(tree_in(page)).to_contain_text('"n69"')
    expect(page.locator("#status")).not_to_contain_text("Stopped")


@pytest.mark.parametrize(
    ("feature", "text"),
    [("surrounding-text", 'Here: {"a": 1}'), ("records", "Point(x=1, y=2)"), ("sets", '{"a": {1, 2}}')],
)
def test_a_switch_that_is_off_is_named_and_stays_in_view(page, feature, text):
    page.fill("#input", text)
    page.click("#features-tab")
    page.uncheck(f"input[value={feature}]")
    page.click("#changes-tab")
    expect(page.locator("#status")).to_contain_text(f"{feature} is switched off")
    page.get_by_role("button", name=f"Switch {feature} on").click()
    expect(page.locator("#status")).to_contain_text("The worst risk")
    expect(page.locator("#off")).to_be_hidden()


def test_a_refusal_says_what_was_found(page):
    page.fill("#input", '{"a": (1, 2)}')
    page.select_option("#dialect", "json")
    expect(page.locator("#status")).to_contain_text(re.compile(r"Refused at line 1, column 7.*tuple"))
    expect(page.locator("#status")).not_to_contain_text("became")


def marked_line(page, box):
    return page.locator(f".editor:has(#{box}) .lines > .error")


@pytest.mark.parametrize("in_request", [False, True])
def test_a_mistake_in_a_tool_is_on_its_own_line_before_any_call(page, in_request):
    tools = [
        {"type": "function", "function": {"name": name, "parameters": {"properties": {"n": {"type": kind}}}}}
        for name, kind in [("first", "string"), ("second", "whole")]
    ]
    text = json.dumps({"model": "m", "messages": [], "tools": tools} if in_request else tools, indent=2)
    page.select_option("#mode", "calls")
    page.fill("#input", '[first(n="a")]')
    page.fill("#tools", text)
    expect(marked_line(page, "tools")).to_contain_text(re.compile(r'"type": "whole".*second.*integer', re.S))
    page.fill("#tools", text.replace("whole", "int"))
    page.fill("#input", '[second(n="2")]')
    expect(page.locator("#output")).to_contain_text('{"n": 2}')


def test_a_schema_that_no_value_can_fit_is_itself_the_mistake(page):
    page.fill("#schema", "false")
    expect(marked_line(page, "schema")).to_contain_text("allows no value")
    page.fill("#schema", json.dumps({"$defs": {"a": {"$ref": "#/$defs/a"}}, "$ref": "#/$defs/a"}, indent=2))
    expect(marked_line(page, "schema")).to_contain_text('"$ref"')
    expect(page.locator("#status")).to_contain_text("JSON Schema: line 4")


@pytest.mark.parametrize(
    "schema", [{"properties": {"a": {}}, "additionalProperties": False}, {"properties": {"extra": False}}]
)
def test_a_forbidden_key_is_marked_itself(page, schema):
    page.fill("#input", '{"a": 1,\n "extra": 2}')
    page.fill("#schema", json.dumps(schema))
    expect(page.locator("#changes .error")).to_contain_text(re.compile("2:2 schema extra"))
    expect(page.locator("#status")).not_to_contain_text("top level")
