"""Pages in Chromium, served from a port of the test's own."""

import os
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from markupsafe import Markup
from page_support import HOSTILE, hostile

import vac
from support import ROOT
from vac.api import examine_bundle
from vac.page import Section, render_page

pytestmark = pytest.mark.browser

EXAMPLES = ["first", "agent-cost", "drift-board"]
PAGES = [*EXAMPLES, "hostile", "refused"]
INJECTED = Markup('<script>alert(1)</script><img src="/spy.png"><link rel="stylesheet" href="/spy.css">')


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on the PATH")
    from playwright.sync_api import sync_playwright  # noqa: PLC0415 - the quick suite collects this file too

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-quic", "--disable-gpu"])


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    pages = {"hostile": render_page(hostile(folder))}
    (folder / "out" / ("<img src=x onerror=alert(1)>" + "w" * 200)).touch()
    pages["refused"] = render_page(examine_bundle(folder / "out"))
    for name in EXAMPLES:
        assert vac.bundle(ROOT / "bundles" / name, folder / name)
        pages[name] = render_page(examine_bundle(folder / name))
    pages["injected"] = render_page(examine_bundle(folder / "first"), sections=[Section("Injected", INJECTED)])
    for name, page in pages.items():
        (folder / f"{name}.html").write_text(page, encoding="utf-8")

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            server.requested.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        server.requested = []
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


@pytest.fixture
def tab(browser, site):
    site.requested.clear()
    page = browser.new_page(viewport={"width": 375, "height": 700}, base_url=f"http://127.0.0.1:{site.server_port}")
    page.dialogs = []
    page.on("dialog", lambda dialog: (page.dialogs.append(dialog.message), dialog.dismiss()))
    yield page
    page.close()


@pytest.mark.parametrize("name", PAGES)
def test_page_asks_for_nothing_and_runs_nothing(tab, name):
    requests, complaints = [], []
    tab.on("request", lambda request: requests.append(request.url))
    tab.on("console", lambda message: complaints.append(message.text))
    tab.goto(f"/{name}.html", wait_until="networkidle")
    assert (requests, complaints, tab.dialogs) == ([tab.url], [], [])
    assert tab.locator("script, img, [onerror]").count() == 0


def test_policy_stops_markup_that_got_in(tab, site):
    tab.goto("/injected.html", wait_until="networkidle")
    assert tab.locator("script, img").count() == 2
    assert (site.requested, tab.dialogs) == (["/injected.html"], [])


def test_hostile_names_are_read_as_they_were_written(tab):
    tab.goto("/hostile.html")
    shown = tab.locator(".table tbody th").all_inner_texts()
    assert {name.replace("\n", r"\n") + " outage" for name in HOSTILE} < set(shown)


@pytest.mark.parametrize("name", PAGES)
def test_nothing_scrolls_sideways_on_a_phone(tab, name):
    tab.goto(f"/{name}.html")
    tab.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    overflows = "[...document.querySelectorAll('html, .scroll')].map(each => each.scrollWidth - each.clientWidth)"
    assert set(tab.evaluate(overflows)) == {0}
    assert tab.locator(".verdict").bounding_box()["y"] < 50


def test_dark_and_light_differ_in_the_charts_too(tab):
    def brightness(selector, style):
        color = tab.locator(selector).first.evaluate(f"each => getComputedStyle(each).{style}")
        return sum(map(int, color.removeprefix("rgb(").removesuffix(")").split(","))) / 3

    tab.goto("/drift-board.html")
    for scheme, sign in (("light", 1), ("dark", -1)):
        tab.emulate_media(color_scheme=scheme)
        for ink in (brightness("h1", "color"), brightness("svg text", "fill"), brightness("g.floor path", "stroke")):
            assert sign * (brightness("body", "backgroundColor") - ink) > 100
