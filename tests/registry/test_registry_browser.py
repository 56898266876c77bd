"""The site in Chromium, opened from its folder."""

import os
import shutil

import pytest
from registry_support import Publisher, runs

import vac
from support import CLAIM

pytestmark = pytest.mark.browser

HOSTILE = '"><img src=x onerror=alert(1)></script>{{7*7}}'
SCORES = {"nine": 9, "ten": 10, "negative": -0.5, HOSTILE: 0.25}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("registry")
    publisher, registry = Publisher(folder / "publisher"), vac.Registry.init(folder / "registry")
    claim = CLAIM.replace("A claim.", "<script>alert()</script>")
    for name, score in SCORES.items():
        assert registry.submit(publisher.bundle(runs(2, acc=score, model=name), claim=claim), name)
    assert registry.submit(publisher.bundle(runs(3, answered=0)), "down")
    registry.resolve(registry.challenge(HOSTILE, HOSTILE, by=HOSTILE).id, "confirmed", HOSTILE)
    assert registry.submit(publisher.bundle(1), "w" * 100)
    registry.resolve(registry.challenge("w" * 100, HOSTILE).id, "invalidated", HOSTILE)
    assert registry.site(folder / "site", jobs=1) == []
    return folder / "site"


@pytest.fixture(scope="module")
def tab(site):
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on the PATH")
    from playwright.sync_api import sync_playwright  # noqa: PLC0415 - the quick suite collects this file too

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(viewport={"width": 375, "height": 700})
        page.goto((site / "index.html").as_uri())
        yield page


def open_board(tab, site):
    tab.goto((site / "index.html").as_uri())
    tab.locator(".boards a").click()
    return tab.locator("#table-board")


def test_a_board_sorts_by_value_with_no_score_last(tab, site):
    board = open_board(tab, site)
    ranked = sorted(SCORES, key=SCORES.get)
    for order, expected in (("descending", ranked[::-1]), ("ascending", ranked)):
        board.get_by_role("button", name="score").click()
        assert board.locator("tbody th a").all_inner_texts() == [*expected, "down"]
        assert board.locator("[aria-sort]").get_attribute("aria-sort") == order
    assert board.locator("tr.outage td").all_inner_texts() == ["—", "0", "3", "0", "1"]


def test_a_reader_gets_from_the_board_to_a_bundle_that_verifies(tab, site, tmp_path):
    open_board(tab, site).get_by_role("link", name=HOSTILE).click()
    assert tab.get_by_role("heading", name=f"Entry: {HOSTILE}").is_visible()
    with tab.expect_download() as download:
        tab.get_by_role("link", name="Download the bundle").click()
    download.value.save_as(tmp_path / "bundle.zip")
    assert vac.verify(tmp_path / "bundle.zip").tables["board"] == [{"model": HOSTILE, "score": "0.25"}]


def test_every_page_fits_a_phone_loads_nothing_and_keeps_text_as_text(tab, site):
    pages, requests, complaints = sorted(site.rglob("*.html")), [], []
    tab.on("request", lambda request: requests.append(request.url))
    for event in ("console", "dialog", "pageerror"):
        tab.on(event, lambda complaint: complaints.append(complaint))  # noqa: PLW0108 - Playwright needs a function
    for path in pages:
        tab.goto(path.as_uri())
        assert tab.locator("img, [onerror], main script").count() == 0
        assert tab.evaluate("document.documentElement.scrollWidth") == 375
    assert (len(pages), requests, complaints) == (14, [path.as_uri() for path in pages], [])
