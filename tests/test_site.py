"""Builds the web site as a maintainer does, and reads it as a visitor does."""

import os
import re
import subprocess
import sys
from importlib import import_module
from inspect import getmembers, ismodule
from pathlib import Path

import numpy as np
import pytest
from bs4 import BeautifulSoup
from jupyter_browser import open_page
from lesson_files import FOLDER, LESSONS, code, exercises, prose
from playwright.sync_api import expect

from hyptest.exercises.checker.catalogue import find

pytest.importorskip("myst_nb", reason="the web site needs the docs extra")


CLONE = Path(__file__).parent.parent


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("build") / "site"
    command = [sys.executable, "-m", "sphinx", "-q", "-W", "-c", "docs", ".", folder]
    command += ["-D", "live_lessons=[01][01]_[sy]*"]  # lessons 00 and 11, which are quick to record
    env = os.environ | {"HYPTEST_CACHE": str(folder.parent)}
    build = subprocess.run(command, cwd=CLONE, env=env, capture_output=True, text=True)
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


def test_what_only_jupyter_can_do_is_left_out_or_says_so(site):
    assert "Shift+Enter" not in article(site / "notebooks" / "00_start_here.html").text
    own_data = article(site / "notebooks" / "11_your_own_data.html")
    assert own_data.text.count("The button for your own is in Jupyter") == 2


def test_reference_has_every_public_name(site):
    entries = "".join(page.read_text("utf-8") for page in site.glob("docs/api-*.html"))
    for part in ("", ".datasets", ".plots", ".demos", ".exercises"):
        for name, value in getmembers(import_module(f"hyptest{part}")):
            if not name.startswith("_") and not ismodule(value):
                assert f'id="hyptest{part}.{name}"' in entries
    assert 'id="hyptest.datasets.solar.Solution"' in entries


def test_an_attributes_first_words_are_not_taken_for_its_type(site):
    entry = article(site / "docs" / "api-hyptest.html").find(id="hyptest.Comparison.lam").parent
    assert entry.dd.text.strip().startswith("λ")
    assert "Type" not in entry.dd.text


def test_no_coursework_is_published(site):
    assert {path.stem for path in site.rglob("*.ipynb")} == set(LESSONS)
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


def lesson_url(site, number):
    return next(site.glob(f"notebooks/{number}_*.html")).as_uri()


def test_demos_load_when_near_and_work_offline(site, chromium):
    with open_page(390, 600, pixel_ratio=1) as page:
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.context.set_offline(True)
        page.goto(lesson_url(site, "11"))
        by_hand = page.locator(".ht-player", has_text="Allowed false alarms")
        page.wait_for_timeout(300)
        assert not [url for url in requests if "/recordings/" in url]

        with page.expect_request("**/recordings/*"):
            by_hand.scroll_into_view_if_needed()
        by_hand.get_by_role("slider", name="Allowed false alarms").press("End")
        expect(by_hand.locator(".ht-number", has_text="Detection rate")).to_have_text(
            re.compile(r"rate1$")
        )
        assert page.evaluate("document.documentElement.scrollWidth") <= 390

        page.goto(lesson_url(site, "00"))
        page.get_by_role("slider").press("End")
        expect(page.locator(".ht-readout")).not_to_contain_text("not a player")
        page.get_by_role("button", name="Reset").click()
        expect(page.locator(".ht-readout")).to_contain_text("1.1%")


def test_a_phone_can_enlarge_a_picture_and_keep_its_controls_in_view(site, chromium):
    with open_page(390, 760, pixel_ratio=1) as page:
        page.goto(lesson_url(site, "00"))
        demo = page.locator(".ht-player")
        demo.get_by_role("button", name="Enlarge").click()
        demo.evaluate("demo => demo.scrollLeft = 999")
        demo.evaluate("demo => demo.scrollIntoView({block: 'center', behavior: 'instant'})")
        shapes = demo.locator(".ht-shapes").bounding_box()
        assert shapes == pytest.approx(demo.locator("img").bounding_box())
        assert shapes["x"] < -200 and shapes["x"] + shapes["width"] > 360
        for part in ".ht-bar", ".ht-readout":
            expect(demo.locator(part)).to_be_in_viewport(ratio=1)
        assert page.evaluate("document.documentElement.scrollWidth") <= 390

        demo.get_by_role("button", name="Shrink").click()
        expect(demo.locator("img")).to_be_in_viewport(ratio=1)


def test_the_theme_button_can_be_clicked(site, chromium):
    with open_page(pixel_ratio=1) as page:
        page.goto(lesson_url(site, "00"))
        page.locator(".content-icon-container .theme-toggle").click(timeout=10_000)
        expect(page.locator("body")).to_have_attribute("data-theme", "dark")


def test_without_scripts_the_picture_shows(site, chromium):
    with open_page(pixel_ratio=1) as page:
        plain = page.context.browser.new_page(java_script_enabled=False)
        plain.goto(lesson_url(site, "00"))
        assert plain.locator(".ht-still img").bounding_box()["height"] > 200


# Fills in a form with each answer, and gives the replies.
REPLIES = """(place, answers) => answers.map(answer => {
  place.querySelectorAll("input").forEach((input, k) => {
    if (input.type == "radio") input.checked = input.parentNode.textContent == answer;
    else input.value = answer[k];
  });
  place.querySelector("button").click();
  return place.querySelector("[role=status]").textContent;
})"""


def answers_to_try(exercise, rng):
    if options := exercise.lookup().get("options"):
        return [option["option"] for option in options]
    right = np.ravel(exercise.right).astype(float)
    mistakes = [np.ravel(wrong).astype(float) for wrong, _ in exercise.mistakes]
    answers = [right, 100 * right, -right, right[::-1], *mistakes]
    answers += [answer * rng.normal(1, 0.004, right.size) for answer in answers]
    answers += [right * 10 ** rng.uniform(-9, 9, right.size) for _ in range(5)]
    return [answer.tolist() for answer in answers]


def test_every_exercise_replies_as_in_jupyter_or_offers_the_notebook(site, chromium):
    rng = np.random.default_rng(5)
    with open_page(pixel_ratio=1) as page:
        page.route("**/mathjax/*", lambda route: route.abort())  # which takes most of the time
        for name in LESSONS:
            page.goto(lesson_url(site, name[:2]))
            made = [find(exercise) for exercise, _, _ in exercises(name)]
            checked = [exercise for exercise in made if exercise.lookup()["kind"] != "function"]
            offers = page.locator(".ht-in-jupyter", has_text="Your code is checked")
            assert offers.locator("a[download]").count() == len(made) - len(checked)
            for exercise, place in zip(checked, page.locator(".ht-exercise").all(), strict=True):
                answers = answers_to_try(exercise, rng)
                replies = [exercise.judge(a[0] if len(a) == 1 else a).as_dict() for a in answers]
                expected = [f"{reply['heading']} {reply['message']}" for reply in replies]
                assert place.evaluate(REPLIES, answers) == expected


def test_a_reader_types_an_answer_and_downloads_the_lesson(site, chromium):
    with open_page(pixel_ratio=1) as page:
        page.goto(lesson_url(site, "01"))
        box, reply = page.get_by_label("p_bent"), page.locator(".ht-exercise", has_text="p_bent")
        # 0.1 × 0.8 / (0.1 × 0.8 + 0.9 × 0.5)
        typed = {"8 / 53": "Right", "": "Not attempted", "15%": "per cent", "0,151": "commas"}
        typed |= {"0.1*0.8 / (0.1 × 0.8 + .9*5e-1)": "Right", "1 − 45/53": "Right", "(8/53": "Type"}
        typed |= {"8 53": "Type", "1/0": "Type", "0x10": "Type", "2 +": "Type", "alert(1)": "Type"}
        for sums in "-2**2 + 1", "2**3**2", "24 / 2 / 3 - 5 - 6", "3 * -(1 - 2**-2) + +9":
            typed[sums] = f" {eval(sums):g} is not"
        for text, words in typed.items():
            box.fill(text)
            box.press("Enter")
            expect(reply.get_by_role("status")).to_contain_text(words)
        with page.expect_download() as download:
            page.get_by_role("link", name="download this lesson").first.click()
        assert download.value.path().read_bytes() == next(FOLDER.glob("01_*")).read_bytes()


def test_the_widest_formulas_wrap_on_a_phone(site, chromium):
    with open_page(width=360, pixel_ratio=1) as page:
        page.goto(lesson_url(site, "05"))
        page.evaluate("MathJax.startup.promise")
        formulas = page.locator(".ht-formula")
        assert formulas.count() > 3
        assert formulas.evaluate_all("all => all.filter(e => e.scrollWidth > 360).length") == 0


def test_a_search_result_quotes_symbols_and_no_latex(site, chromium):
    with open_page(pixel_ratio=1) as page:
        page.goto((site / "search.html").as_uri())
        quoted = {
            path.stem[:2]: page.evaluate("html => Search.htmlToText(html)", path.read_text("utf-8"))
            for path in site.glob("notebooks/*.html")
        }
        assert "Δχ²=χ²(H0)−χ²(H1)" in quoted["04"]
        assert not re.findall(r".{20}\\(?:[(\[]|frac|mid|text).{20}", " ".join(quoted.values()))
