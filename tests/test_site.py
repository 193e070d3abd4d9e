"""Builds the web site as a maintainer does, and reads it as a visitor does."""

import subprocess
import sys
from importlib import import_module
from inspect import getmembers, ismodule
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from jupyter_browser import open_page
from lesson_files import LESSONS, code, prose
from playwright.sync_api import expect

pytest.importorskip("myst_nb", reason="the web site needs the docs extra")


CLONE = Path(__file__).parent.parent


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("build") / "site"
    command = [sys.executable, "-m", "sphinx", "-q", "-W", "-c", "docs", ".", folder]
    build = subprocess.run(command, cwd=CLONE, capture_output=True, text=True)
    assert build.returncode == 0, build.stderr
    return folder


def article(path):
    return BeautifulSoup(path.read_bytes(), "html.parser").article


def test_lessons_keep_their_pictures_and_folds_and_lose_their_dead_widgets(site):
    for name in LESSONS:
        page = article(site / "notebooks" / f"{name}.html")
        demos = sum(cell.splitlines()[-1].startswith("demos.") for cell in code(name))
        assert len(page.select(".ht-still img[alt]")) >= demos > 0, name
        assert len(page.select("details")) == prose(name).count("<details"), name
        assert all(output.text.strip() or output.img for output in page.select(".output")), name
        assert "run the lesson to" not in page.text.lower(), name
        # A dollar sign left in the prose is a formula that MyST did not take for one.
        for part in page.select("pre, code, .math, .cell_output"):
            part.extract()
        assert "$" not in page.text, name


def test_reference_has_every_public_name(site):
    entries = "".join(page.read_text("utf-8") for page in site.glob("docs/api-*.html"))
    for part in ("", ".datasets", ".plots", ".demos", ".exercises"):
        for name, value in getmembers(import_module(f"hyptest{part}")):
            if not name.startswith("_") and not ismodule(value):
                assert f'id="hyptest{part}.{name}"' in entries
    assert 'id="hyptest.datasets.solar.Solution"' in entries


def test_no_coursework_is_published(site):
    assert not list(site.rglob("*.ipynb"))
    assert not list(site.glob("_downloads/*"))
    assert not list(site.glob("coursework/*/"))


def test_a_phone_can_search_read_and_unfold_without_a_network(site, chromium):
    with open_page(width=390, pixel_ratio=1) as page:
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.context.set_offline(True)

        page.goto(f"{(site / 'search.html').as_uri()}?q=basketball")
        page.locator("#search-results").get_by_role("link", name="Start here").click()
        page.locator("article").get_by_role("link", name="01 The MAP rule").click()
        expect(page.locator("h1")).to_contain_text("The MAP rule")
        expect(page.locator(".math mjx-container").first).to_be_visible()
        expect(page.locator(".math:not(:has(mjx-container)), mjx-merror")).to_have_count(0)

        solution = page.locator("details", has=page.get_by_text("Solution", exact=True)).first
        expect(solution.locator("pre")).to_be_hidden()
        solution.locator("summary").click()
        expect(solution.locator("pre")).to_be_visible()

        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        assert all(url.startswith(("file:", "data:")) for url in requests)
