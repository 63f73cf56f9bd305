"""Makes the README's pictures. Needs the test extra, Chromium, and fonts for Korean and emoji.

On Debian those are fonts-wqy-microhei and fonts-noto-color-emoji.
"""

import io
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright
from rich.console import Console
from rich.terminal_theme import MONOKAI

from almostjson import diagnose
from almostjson.cli.explain import draw

DOCS = Path(__file__).parent
CHROMIUM_FLAGS = [
    *["--disable-gpu", "--disable-quic", "--no-first-run"],
    *["--disable-background-networking", "--disable-component-update", "--disable-sync"],
]
REPLY = '{"이름": "김민아"， "note": "a 27" screen", "tags": ["new", "sa'
MODULE = """// Ruby's nil.
%extend literal: nil

//@ rewrite ruby-nil safe JSON spells it null
//@ example [1, nil] ⟹ [1, null]
//@ write null
nil: "nil"
"""
SCHEMA = """{
  "required": ["customer", "items"],
  "properties": {
    "table": {"type": "integer"}
  }
}"""
# A terminal gives a wide character two cells. A browser must be told to.
WIDE = re.compile("[\uac00-\ud7a3\uff01-\uff60]")
PAGE = """<pre style="display: inline-block; margin: 0; padding: 1em; background: {background};
color: {foreground}; font: 14px/1.4 'DejaVu Sans Mono', monospace">{code}</pre>"""


def explain(page):
    console = Console(file=io.StringIO(), record=True, width=100, markup=False, highlight=False)
    console.print("$ almostjson explain reply.txt")
    draw(console, "reply.txt", REPLY, diagnose(REPLY))
    html = console.export_html(theme=MONOKAI, code_format=PAGE, inline_styles=True)
    page.set_content(WIDE.sub(r'<span style="display: inline-block; width: 2ch">\g<0></span>', html))
    page.locator("pre").screenshot(path=DOCS / "explain.png")


@contextmanager
def playground_address():
    command = [sys.executable, "-m", "almostjson", "playground", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+/", server.stderr.readline()).group()
        finally:
            server.terminate()


def playground(page):
    with playground_address() as address:
        page.goto(address)
        page.wait_for_selector("#changes button")
        page.fill("#grammar", MODULE)
        page.fill("#schema", SCHEMA)
        page.check("#coerce")
        page.fill(
            "#input", page.input_value("#input").replace("paid: True,", 'table: "12", tip: nil, paid: True,')
        )
        page.locator("#input").blur()
        page.wait_for_selector("body[aria-busy=false]")
        page.screenshot(path=DOCS / "playground.png")


if __name__ == "__main__":
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=CHROMIUM_FLAGS)
        for picture in (explain, playground):
            picture(browser.new_page(viewport={"width": 1366, "height": 740}))
