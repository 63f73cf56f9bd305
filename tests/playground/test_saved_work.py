"""The page loses no work: not to a button, a reload or another tab."""

import json

import pytest
from playwright.sync_api import expect

MINE = {"input": "{mine: 1}", "schema": '{"type": "object"}', "grammar": "// My module."}
# As version 0.1 wrote it.
RELEASED = {
    "example": "", "input": "[f(n=1)]", "grammar": "// Mine.", "schema": "{}", "tools": '[{"name": "f"}]',
    "mode": "calls", "coerce": False, "last": True, "tab": "features", "dialect": "salvage",
    "without": ["sets"],
}  # fmt: skip


def save_as_released(page, saved):
    page.evaluate("saved => localStorage.setItem('almostjson-playground', saved)", json.dumps(saved))
    page.reload()


def expect_input(page, text):
    expect(page.locator("#input")).to_have_value(text)


def expect_work(page, work):
    for box, text in work.items():
        expect(page.locator(f"#{box}")).to_have_value(text)


def test_work_is_kept_until_it_is_cleared(page):
    for box, text in MINE.items():
        page.fill(f"#{box}", text)
    page.reload()
    expect_work(page, MINE)
    page.goto("about:blank")
    page.go_back()
    expect_work(page, MINE)
    for example in ("Cut off", "Schema"):
        page.select_option("#example", example)
    page.reload()
    page.click("#undo")
    expect_work(page, MINE)
    page.click("#clear")
    expect_work(page, dict.fromkeys(MINE, ""))
    assert page.evaluate("localStorage.length + sessionStorage.length") == 0
    page.click("#undo")
    expect_work(page, MINE)


@pytest.mark.parametrize(
    "replace",
    [lambda page: page.select_option("#example", "Cut off"), lambda page: page.click("#clear")],
    ids=["example", "clear"],
)
def test_redo_brings_back_what_undo_replaced(page, replace):
    page.fill("#input", "[1]")
    replace(page)
    page.fill("#input", "[2]")
    page.click("#undo")
    expect_input(page, "[1]")
    page.fill("#input", "[3]")
    page.reload()
    page.click("#redo")
    expect_input(page, "[2]")
    page.click("#undo")
    expect_input(page, "[3]")


def test_undo_reaches_all_earlier_work_even_after_clearing(page):
    for number in range(12):
        page.fill("#input", f"[{number}]")
        page.select_option("#example", "Cut off")
    page.fill("#input", "[12]")
    page.click("#clear")
    for number in reversed(range(13)):
        page.click("#undo")
        expect_input(page, f"[{number}]")


def test_each_tab_keeps_its_work(new_tab):
    first = new_tab()
    first.fill("#input", "[1]")
    second = new_tab()
    expect_input(second, "[1]")
    second.fill("#input", "[2]")
    first.click("#tree-tab")
    for tab, text in [(second, "[2]"), (first, "[1]")]:
        tab.reload()
        expect_input(tab, text)
        tab.close()
    third = new_tab()
    expect_input(third, "[1]")
    third.click("#undo")
    expect_input(third, "[2]")


def test_a_duplicated_tab_does_not_overwrite_its_original(new_tab):
    first = new_tab()
    first.fill("#input", "[1]")
    with first.expect_popup() as opened:
        first.evaluate("window.open(location.href)")  # which copies the session storage
    expect_input(opened.value, "[1]")
    for tab, text in [(opened.value, "[2]"), (first, "[3]")]:
        tab.fill("#input", text)
        tab.close()
    third = new_tab()
    third.click("#undo")
    expect_input(third, "[2]")


def test_work_saved_by_the_release_opens_whole(page):
    earlier = {**RELEASED, "input": "[0]", "mode": "value", "coerce": True}
    save_as_released(page, {"work": RELEASED, "earlier": [earlier], "server": '["llm",[]]'})
    expect_work(
        page, {box: RELEASED[box] for box in ("input", "grammar", "schema", "tools", "mode", "dialect")}
    )
    expect(page.locator("#coerce")).not_to_be_checked()
    expect(page.locator("#features input[value=sets]")).to_be_visible()
    expect(page.locator("#off button")).to_have_text("sets ✕")
    page.click("#undo")
    expect_input(page, "[0]")
    for box in ("#coerce", "#last"):
        expect(page.locator(box)).to_be_checked()


def test_saved_work_of_another_shape_does_no_harm(page):
    work = {"input": "[1,]", "grammar": 5, "tab": "gone", "without": ["gone"]}
    save_as_released(page, {"work": work, "earlier": []})
    expect(page.locator("#output")).to_have_text("[1]")
    expect(page.locator("#changes")).to_be_visible()


def test_a_full_storage_is_reported(page):
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full'); }; }")
    page.fill("#input", "[1]")
    expect(page.locator("#kept")).to_contain_text("does not keep")
    page.select_option("#example", "Cut off")
    page.click("#undo")
    expect_input(page, "[1]")
