"""A reply's reasoning, content, quotations and calls on the page."""

from playwright.sync_api import expect

CALL = """<tool_call>{"name": "get_weather", "arguments": {'city': "Busan"}}</tool_call>"""
QUOTED = '<tool_call>{"name": "delete", "arguments": {}}</tool_call>'
REPLY = f"<think>Rain? 🌧️🌧️</think>\nThe page says `{QUOTED}`, which I ignore.\n{CALL}"


def test_each_part_is_marked_in_the_source_and_listed(page):
    page.select_option("#mode", "calls")
    page.fill("#input", REPLY)
    expect(page.locator("#marked > .reasoning")).to_have_text("Rain? 🌧️🌧️")
    expect(page.locator("#marked > .content")).to_have_text(["The page says", ", which I ignore."])
    expect(page.locator("#marked > .quotation")).to_have_text(f"`{QUOTED}`")
    expect(page.locator("#marked > .call")).to_have_text(CALL)
    expect(page.locator("#marked > .call > mark", has_text="'city'")).to_be_visible()
    assert page.locator("#marked").text_content() == REPLY
    expect(page.locator("#output")).not_to_contain_text("delete")
    page.locator("#changes-tab").press("ArrowRight")
    expect(page.locator("#reply pre")).to_have_text(
        [f"The page says `{QUOTED}`, which I ignore.", "Rain? 🌧️🌧️"]
    )
    page.locator("#reply .quotation").press("ArrowUp")
    page.keyboard.press("Enter")
    assert (
        page.locator("#input").evaluate("box => box.value.slice(box.selectionStart, box.selectionEnd)")
        == CALL
    )


def test_a_call_in_doubt_is_an_error_and_no_call(page):
    page.select_option("#example", "Tool calls")
    page.fill("#input", f"<think>\n{CALL}\nNo, too risky")
    expect(page.locator("#reply .error")).to_contain_text("may not be meant")
    expect(page.locator("#reply .call")).to_have_count(0)
    expect(page.locator("#output")).to_have_text("[]")


def test_a_reply_with_calls_that_is_read_as_a_value_gets_a_hint(page):
    hint = page.locator("#has-calls")
    expect(hint).to_be_hidden()
    page.click("#tree-tab")
    page.fill("#input", REPLY)
    expect(hint).to_contain_text("1 tool call.")
    hint.get_by_role("button").click()
    expect(page.locator("#reply .call")).to_be_visible()
    expect(hint).to_be_hidden()
    page.select_option("#mode", "value")
    expect(page.locator("#changes")).to_be_visible()
