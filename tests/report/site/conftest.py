"""Sites built once, a server that sends the documented policy, and a browser that tolerates no error."""

import re
import shutil
import threading
from dataclasses import dataclass
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

import medrl
from tests.report.site.cohorts import CASES

MANUAL = Path(__file__).parents[3] / "docs" / "intranet.md"
POLICY = re.search(r'Content-Security-Policy "(.+?)"', MANUAL.read_text(encoding="utf-8"))[1]
# As long as Playwright waits for anything else, so that a busy machine fails no test.
expect.set_options(timeout=30_000)


class Handler(SimpleHTTPRequestHandler):
    def end_headers(self):
        self.send_header("Content-Security-Policy", POLICY)
        super().end_headers()

    def log_message(self, *arguments):
        pass


@dataclass(frozen=True)
class Built:
    model: medrl.Model
    data: object
    explanation: medrl.Explanation
    folder: Path
    address: str


@pytest.fixture(scope="session")
def sites(tmp_path_factory):
    """`sites(name)` is that case's site, served under a sub-path."""
    root = tmp_path_factory.mktemp("served")
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=root))
    threading.Thread(target=server.serve_forever, daemon=True).start()

    @cache
    def build(name):
        case = CASES[name]()
        folder = root / "liver" / name
        medrl.write_site(case.model, case.data, out=folder, **case.options)
        address = f"http://127.0.0.1:{server.server_port}/liver/{name}/"
        return Built(case.model, case.data, medrl.predict(case.model, case.data), folder, address)

    yield build
    server.shutdown()
    server.server_close()


# Playwright keeps an event loop running in this thread, which tests elsewhere must not inherit.
@pytest.fixture(scope="module")
def browser():
    found = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    assert found, "These tests need Chromium on the PATH. `make test` installs it."
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=found)
        yield browser
        browser.close()


@pytest.fixture
def visit(browser, sites):
    """`visit(name, page)` opens a page. Any console message, failure or outside request fails the test."""
    faults, contexts = [], []

    def open_page(name, path, *, from_disk=False, **settings):
        site = sites(name)
        base = f"{site.folder.as_uri()}/" if from_disk else site.address
        contexts.append(browser.new_context(reduced_motion="reduce", **settings))
        page = contexts[-1].new_page()
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("dialog", lambda dialog: faults.append(dialog.message) or dialog.dismiss())
        page.on("request", lambda request: request.url.startswith(base) or faults.append(request.url))
        page.goto(base + path)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults
