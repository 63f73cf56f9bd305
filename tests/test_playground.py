import re
import shutil
import subprocess
import sys

import pytest
from pictures import CHROMIUM_FLAGS
from playwright.sync_api import expect, sync_playwright

from almostjson import Dialect
from almostjson.playground.app import MOST_BYTES, create_app
from almostjson.playground.worker import Worker


@pytest.fixture(scope="module")
def client():
    with Worker(seconds=3) as worker:
        yield create_app(Dialect(), worker).test_client()


def test_only_its_own_host_and_origin(client):
    assert client.get("/", headers={"Host": "elsewhere.test"}).status_code == 400
    for origin, status in [("http://elsewhere.test", 403), ("null", 403), ("http://localhost", 200)]:
        assert (
            client.post("/api/repair", json={"text": "1"}, headers={"Origin": origin}).status_code == status
        )


@pytest.mark.parametrize(
    ("body", "status"),
    [({"text": "x" * MOST_BYTES}, 413), ({"text": 1}, 400), ([], 400), ({"dialect": "yaml"}, 400)],
)
def test_a_bad_request_gets_a_message(client, body, status):
    response = client.post("/api/repair", json=body)
    assert (response.status_code, response.json["error"]["code"]) == (status, "request")


def test_a_pasted_grammar_reads_no_file(client, tmp_path):
    error = client.post("/api/repair", json={"text": "[x]", "grammar": "\n%import .local.WORD"}).json["error"]
    assert error["message"].startswith("line 2: only Lark's common terminals")


def test_a_slow_grammar_is_stopped(client):
    grammar = "//@ rewrite slow safe s\n%extend value: slow\n//@ write 0\nslow: /(a+)+b/"
    assert (
        client.post("/api/repair", json={"text": f'{{"k": {"a" * 60}}}', "grammar": grammar}).json["error"][
            "code"
        ]
        == "timeout"
    )
    assert client.post("/api/repair", json={"text": "[1,]"}).json["text"] == "[1]"


@pytest.fixture(scope="module")
def address():
    command = [sys.executable, "-m", "almostjson", "playground", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        yield re.search(r"http://127\.0\.0\.1:\d+/", server.stderr.readline()).group()
        server.terminate()


@pytest.fixture
def page(address, unavailable):
    chromium = shutil.which("chromium") or unavailable("there is no chromium on the PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)
        page = browser.new_page(permissions=["clipboard-read", "clipboard-write"])
        requests, errors = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", errors.append)
        page.goto(address)
        expect(page.locator("#status")).to_contain_text("Repaired", timeout=20_000)
        yield page
        browser.close()
    assert not errors and all(url.startswith(address) for url in requests)


def test_marks_and_selection_stay_aligned_after_emoji(page):
    page.fill("#input", '["😀😀", True, "<img src=x> "b" c"]')
    expect(page.locator("#marked mark")).to_have_text(["True", '"', '"'])
    expect(page.locator("#changes .inferred")).to_have_count(2)
    expect(page.locator("img")).to_have_count(0)
    page.locator("#changes button").first.press("Enter")
    assert (
        page.locator("#input").evaluate("box => box.value.slice(box.selectionStart, box.selectionEnd)")
        == "True"
    )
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
    page.click("text=Features")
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
