"""The playground's page, in Chromium and in Firefox."""

import shutil
import socket

import pytest
from playwright.sync_api import expect

RUBY = "Ruby, by a grammar module"


def selection_in(page):
    return page.locator("#input").evaluate("box => box.value.slice(box.selectionStart, box.selectionEnd)")


def test_a_typo_is_marked_on_its_line_with_all_in_view(page):
    page.select_option("#example", RUBY)
    page.fill("#grammar", page.input_value("#grammar").replace("hash_rocket:", "hash_rocket"))
    line = page.locator("#grammar-box .lines > :nth-child(9).error")
    expect(line.locator(".bubble")).to_contain_text("a colon must follow")
    for part in (line, line.locator(".bubble"), page.locator("#input"), page.locator("#output")):
        expect(part).to_be_in_viewport(ratio=0.99)
    page.click("#grammar-remarks button")
    assert page.locator("#grammar").evaluate("box => box.value.slice(box.selectionStart)").startswith('"=>"')


def test_nothing_stale_can_be_copied(page):
    held = []
    page.route("**/api/repair", lambda route: held.append(route))
    page.fill("#input", "[2,]")
    expect(page.locator("#busy")).to_be_visible()
    expect(page.locator("#copy")).to_be_disabled()
    held[0].continue_()
    page.click("#copy")
    expect(page.locator("#copy")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == "[2]"
    expect(page.locator("#busy")).to_be_hidden()


def test_a_risky_change_comes_first_in_a_list_that_is_one_tab_stop(page):
    page.fill("#input", f"[{'None, ' * 2100}NaN]")
    expect(page.locator("#marked mark.lossy")).to_have_text("NaN")
    page.focus("#filter")
    page.keyboard.press("Tab")
    expect(page.locator("#changes .lossy")).to_be_focused()
    page.keyboard.press("ArrowDown")
    expect(page.locator("#changes .safe").first).to_be_focused()
    page.keyboard.press("Tab")
    expect(page.locator("#grammar")).to_be_focused()
    page.select_option("#least", "inferred")
    expect(page.locator("#listed")).to_have_text("1 of 2,101")
    page.fill("#filter", "no such rule")
    expect(page.locator("#changes li")).to_have_count(0)


def test_the_riskiest_change_of_a_new_text_is_in_view(page):
    many = "None, " * 200
    for tab in ("#changes-tab", "#features-tab"):
        page.fill("#input", f"[{many}]")
        expect(page.locator("#changes .lossy")).to_have_count(0)  # the text before has as many rows
        expect(page.locator("#changes li")).to_have_count(201)
        page.locator("#changes li").last.evaluate("row => row.scrollIntoView()")
        page.click(tab)
        page.fill("#input", f'[{many}"cut')
        expect(page.locator("#status")).to_contain_text("cut off")
        page.click("#changes-tab")
        expect(page.locator("#changes .lossy")).to_be_in_viewport(ratio=0.99)


def test_the_filter_searches_every_change(page):
    page.fill("#input", f"[{'None, ' * 20_999}0x1F]")
    expect(page.locator("#listed")).to_have_text("first 2,000 of 21,000")
    for words in ("[20999]", "0x1F"):
        page.fill("#filter", words)
        expect(page.locator("#listed")).to_have_text("1 of 21,000")
        expect(page.locator("#marked mark")).to_have_text("0x1F")
    page.click("#changes button")
    assert selection_in(page) == "0x1F"


def test_a_change_of_a_text_that_is_gone_selects_nothing(page):
    page.route("**/api/repair", lambda route: None)
    page.fill("#input", "x" * 300)
    for stale in ("#changes button", "#marked mark"):
        page.locator(stale).first.click()
        assert selection_in(page) == ""


def test_each_mode_keeps_its_own_coerce(page):
    page.fill("#input", '{"n": "1"}')
    page.fill("#schema", '{"properties": {"n": {"type": "integer"}}}')
    page.select_option("#mode", "calls")
    expect(page.locator("#coerce")).to_be_checked()
    page.select_option("#mode", "value")
    expect(page.locator("#coerce")).not_to_be_checked()
    expect(page.locator("#status")).to_contain_text("does not fit the schema")


def test_a_features_description_needs_no_mouse(page):
    page.click("#features-tab")
    page.keyboard.press("Tab")
    page.keyboard.press("End")
    description = page.locator("#features label:has(:focus) > span")
    expect(description).to_be_in_viewport(ratio=0.99)
    expect(description).to_contain_text(" ")


def test_readings_and_the_reference_by_keyboard(page):
    page.fill("#input", '{"tags": ["a", "b", "size": 27}')
    page.locator("#changes-tab").press("ArrowRight")
    expect(page.locator("#readings summary").first).to_contain_text("chosenmissing-bracket")
    page.keyboard.press("End")
    for words in ("object_start", "//@ keep CHILD", "spellings/tuples.lark"):
        expect(page.locator("#reference").get_by_text(words, exact=True)).to_be_visible()


def test_alternatives_coercion_and_tool_calls(page):
    output = page.locator("#output")
    page.fill("#input", 'Like {"n": 3}:\n```json\n{"n": 1}\n```')
    expect(page.locator("#alternatives")).to_contain_text('{"n": 3}')
    page.select_option("#example", "Coercion")
    expect(output).to_have_text('{"room_id": 12, "guests": ["Mina"], "paid": true}')
    page.uncheck("#coerce")
    expect(page.locator("#status")).to_contain_text("does not fit the schema")
    expect(output).to_contain_text('"Room ID"')
    page.select_option("#example", "Tool calls")
    expect(output).to_contain_text('{"city": "Busan", "days": 3}')


def test_marks_and_selection_stay_aligned_after_emoji(page):
    page.fill("#input", '["😀😀", True, "<img src=x> "b" c"]')
    expect(page.locator("#marked mark")).to_have_text(["True", '"', '"'])
    expect(page.locator("#changes .inferred")).to_have_count(2)
    expect(page.locator("img")).to_have_count(0)
    page.locator("#changes button").last.press("Enter")
    assert selection_in(page) == "True"
    page.click("#copy")
    assert page.evaluate("navigator.clipboard.readText()") == '["😀😀", true, "<img src=x> \\"b\\" c"]'


def test_refusal_cut_and_options(page):
    status = page.locator("#status")
    page.select_option("#example", "Cut off")
    expect(status).to_contain_text("cut off")
    page.select_option("#example", "Refused")
    expect(status).to_contain_text("Refused at line 2, column 12")
    page.select_option("#dialect", "salvage")
    expect(page.locator("#output")).to_contain_text('"117 * 3"')
    page.click("#features-tab")
    page.uncheck("input[value=unquoted-text]")
    expect(status).to_contain_text("switched off")
    page.select_option("#example", "Schema")
    expect(page.locator("#output")).to_have_text('{"name": "Mina", "age": 31}')


def test_a_module_edited_live_on_a_narrow_dark_screen(page):
    page.set_viewport_size({"width": 340, "height": 700})
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.emulate_media(color_scheme="dark")
    page.select_option("#example", "Ruby, by a grammar module")
    expect(page.locator("#tree")).to_contain_text("hash_rocket")
    page.fill("#grammar", page.input_value("#grammar").replace("write null", "write false"))
    expect(page.locator("#output")).to_contain_text("false")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != light
    assert page.evaluate("document.documentElement.scrollWidth") <= 340


@pytest.fixture
def firefox(unavailable, tmp_path):
    """Playwright drives only its own build of Firefox."""
    try:
        from marionette_driver.marionette import Marionette
    except ImportError:
        unavailable("marionette-driver is not installed")
    program = shutil.which("firefox-esr") or shutil.which("firefox") or unavailable("there is no Firefox")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    browser = Marionette(bin=program, port=port, headless=True, gecko_log=str(tmp_path / "gecko.log"))
    browser.start_session()
    browser.timeout.implicit = 20
    yield browser
    browser.quit(in_app=False)
    browser.cleanup()


def test_in_firefox(address, firefox):
    def find(path):
        return firefox.find_element("xpath", path)

    firefox.navigate(address)
    find(f"//option[. = '{RUBY}']").click()
    assert find("//*[@id = 'tree'][contains(., 'hash_rocket')]").is_displayed()
    find("//*[@id = 'grammar']").send_keys("oops (")
    assert "a colon must follow `oops`" in find("//*[@class = 'bubble']").text
    firefox.refresh()
    assert find("//*[@class = 'lines']/*[@class = 'error']/span").get_property("textContent") == "oops ("
    find("//*[@id = 'undo']").click()
    assert find("""//*[@id = 'output'][contains(., '"paid": true')]""").is_displayed()
