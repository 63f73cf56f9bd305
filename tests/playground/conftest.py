import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from docs.pictures import CHROMIUM_FLAGS, playground_address

expect.set_options(timeout=20_000)


@pytest.fixture(scope="package")
def address():
    with playground_address() as address:
        yield address


@pytest.fixture(scope="package")
def chromium():
    if not shutil.which("chromium"):
        yield None
        return
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=CHROMIUM_FLAGS)


@pytest.fixture
def new_tab(address, chromium, unavailable):
    """Opens the page in one more tab of one browser. It must raise no error and make no outside request."""
    browser = chromium or unavailable("there is no chromium on the PATH")
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
    requests, errors = [], []
    context.on("request", lambda request: requests.append(request.url))
    context.on("weberror", lambda event: errors.append(event.error))

    def opened():
        page = context.new_page()
        page.goto(address)
        expect(page.locator("#status")).not_to_be_empty()
        return page

    yield opened
    context.close()
    assert not errors and all(url.startswith(address) for url in requests)


@pytest.fixture
def page(new_tab):
    return new_tab()
