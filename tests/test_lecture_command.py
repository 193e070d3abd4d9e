"""`hyptest lecture`, served and exported, as a lecturer meets it."""

import os
import re
import subprocess
import sys
import time
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import nbformat
import pytest
from jupyter_browser import open_page
from lecture_browser import COMMAND, lecturing
from lesson_files import FOLDER
from playwright.sync_api import expect

from hyptest.launch import cli
from hyptest.player.notebook import read_cells, run_lecture

RELEASED = Path(__file__).parent / "releases" / "0.1.0" / "notebooks" / "lecture_demos.ipynb"
LONG_TITLE = "Why the likelihood ratio is all you need"
# As a lecturer might write it: a magic, a plot, a file beside it, and no last cell.
OWN = [
    """%matplotlib inline
import ipywidgets, matplotlib.pyplot as plt
from hyptest import demos
from hyptest.demos.lecture import Lecture
from beside import GAIN
plt.plot([0, 1]); plt.show()
def line(**more):
    figure, ax = demos.panels()
    (drawn,) = ax.plot([0, 1], [0, 1])
    def update(slope, shown, **_):
        drawn.set(ydata=[0, slope], visible=shown)
        return {"Run": GAIN / slope, "Shown": shown}
    slope = demos.slider("Slope", 0, 1, 0.5, 0.25)
    shown = ipywidgets.Checkbox(True, description="<b>Line")
    return demos.Demo(figure, update, "A line.", slope=slope, shown=shown, **more)
lecture = Lecture()""",
    f"""lecture.add(line, title="{LONG_TITLE}", formula="\\alpha = " + "x + " * 30 + "y",
    question="Is $\\alpha$ worth $5 and $200?", answer="</script><img src=x> & so on")
lecture.add(demos.first_decision, title="50% + <b>? & #", formula="", question="", answer="")""",
]
TYPED = """lecture.add(lambda: line(words=ipywidgets.Text()), title="Typed", formula="",
    question="", answer="")"""

# Whatever is cut off, or would need a scroll bar.
OVERFLOWING = """() => [...document.querySelectorAll(
    "html, header, footer, .ht-stage, .ht-player, .ht-bar, .ht-bar label, .ht-readout")]
    .filter(e => e.scrollWidth > e.clientWidth + 2 || e.scrollHeight > e.clientHeight + 4)
    .map(e => e.className || e.tagName)"""


def write_lecture(folder, *sources):
    (folder / "beside.py").write_text("GAIN = 3")
    cells = [nbformat.v4.new_code_cell(source) for source in sources]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), folder / "cours d'été.ipynb")
    return folder / "cours d'été.ipynb"


@pytest.fixture
def refusal(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)

    def run(*words):
        with pytest.raises(SystemExit) as stopped:
            cli.main(["lecture", *map(str, words)])
        return f"{stopped.value} {capsys.readouterr()}"

    return run


@pytest.mark.parametrize(
    ("word", "message"),
    [
        ("missing.ipynb", r"(?s)missing\.ipynb.*copy of.*lecture_demos\.ipynb"),
        (".", "cannot be read"),
        ("mine.html", "cannot be read"),
        ("--port=70000", "from 1 to 65535"),
        ("--ip=0.0.0.0", "unrecognised"),
        ("--export=mine.html", "exists, and was left as it is"),
        ("--export=talk.ipynb", r"ends in \.html"),
        ("--export=no/talk.html", "Cannot write in"),
    ],
)
def test_bad_arguments_are_refused_and_nothing_is_written(refusal, word, message):
    Path("mine.html").write_text("my work")
    assert re.search(message, refusal(word))
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"mine.html": "my work"}


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["x = 1"], "makes no slides"),
        (["x = 1", "x / 0"], "cell 2 failed with the ZeroDivisionError"),
        ([OWN[0], TYPED], r"Slide “Typed”: .* the control 'words' \(Text\)"),
        ([OWN[0], TYPED.replace("line(", "lime(")], "(?s)Slide “Typed” failed.*NameError"),
    ],
    ids=["empty", "error", "control", "demo"],
)
def test_a_notebook_that_cannot_be_exported_says_why(refusal, tmp_path, cells, message):
    assert re.search(message, refusal(write_lecture(tmp_path, *cells), "--export=out.html"))
    assert not Path("out.html").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="the browser is a shell script")
def test_the_server_opens_with_its_token_and_shares_nothing(tmp_path):
    (tmp_path / "exam.png").write_bytes(b"private")
    browser, opened = tmp_path / "browser", tmp_path / "opened"
    browser.write_text(f'#!/bin/sh\necho "$1" > {opened}.part && mv {opened}.part {opened}\n')
    browser.chmod(0o700)
    get = build_opener(ProxyHandler({})).open

    with lecturing(write_lecture(tmp_path, *OWN), BROWSER=str(browser)) as (server, address):
        while not opened.exists() and server.poll() is None:
            time.sleep(0.05)
        base, token = re.fullmatch(r"(http://localhost:\d+/)\?token=(\w{48})", address).groups()
        assert token not in opened.read_text()
        assert address in get(opened.read_text().strip()).read().decode()
        page = get(address).read().decode()
        assert LONG_TITLE in page
        assert "lecture.add" not in page
        refused = {"": 403, "?token=%C3%A9": 403, "frames": 403}
        for path, status in (refused | {f"exam.png?token={token}": 404}).items():
            with pytest.raises(HTTPError, match=str(status)):
                get(base + path)


@pytest.mark.usefixtures("chromium")
@pytest.mark.parametrize("notebook", [FOLDER / "lecture_demos.ipynb", RELEASED], ids=["now", "0.1"])
def test_every_slide_fits_the_screen(notebook):
    with lecturing(notebook) as (_, address), open_page(1280, 720, pixel_ratio=1) as page:
        page.goto(address)
        picture, shapes = page.locator(".ht-player img"), page.locator(".ht-shapes")
        for title, slide in run_lecture(read_cells(notebook)).slides.items():
            expect(page.locator("h1")).to_have_text(title)
            expect(page.locator(".ht-question")).to_have_text(slide.question)
            expect(page.locator(".ht-answer")).to_be_hidden()
            page.keyboard.press("a")
            expect(page.get_by_text(slide.answer)).to_be_visible()
            expect(page.locator(".ht-formula svg")).to_be_visible()
            assert picture.bounding_box()["height"] > 720 / 2, title
            assert shapes.bounding_box() == pytest.approx(picture.bounding_box(), abs=0.1)
            assert page.evaluate(OVERFLOWING) == [], title
            page.keyboard.press("PageDown")


@pytest.mark.usefixtures("chromium")
def test_a_clicker_the_address_and_a_stopped_server():
    with lecturing() as (server, address), open_page(1280, 720, pixel_ratio=1) as page:
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(address)
        title, readout = page.locator("h1"), page.locator(".ht-readout")
        page.get_by_label("Demo").select_option("The MAP rule")
        noise = page.get_by_role("slider", name="Noise")
        noise.drag_to(page.get_by_role("button", name="Reset"))
        expect(readout).to_contain_text("2.69 V")  # 1 + (4/2) ln(7/3)

        page.keyboard.press("ArrowRight")
        expect(title).to_have_text("Three hypotheses")
        page.go_back()
        expect(readout).to_contain_text("2.69 V")
        noise.press("ArrowDown")
        assert page.evaluate("location.hash") == "#The%20MAP%20rule?noise=1.95"  # with no wait
        expect(page).to_have_url(re.compile(r":\d+/#The%20MAP%20rule\?noise=1.95$"))
        page.reload()
        expect(readout).to_contain_text("2.61 V")  # 1 + (1.95²/2) ln(7/3)
        noise.press("ArrowLeft")
        expect(title).to_have_text("A tall stranger")

        page.goto(f"{address}#The MAP rule?prior=.5&noise=nonsense&%")
        expect(readout).to_contain_text("1.00 V")
        assert all(url.startswith((address.partition("?")[0], "data:")) for url in requests)

        expect(page.get_by_role("alert")).to_be_hidden()
        server.terminate()
        expect(page.get_by_role("alert")).to_contain_text("The lecture has stopped")
        expect(page.locator("main")).to_have_attribute("inert", "")


@pytest.mark.usefixtures("chromium")
def test_a_refused_control_spoils_only_its_own_slide(tmp_path):
    notebook = write_lecture(tmp_path, OWN[0], TYPED, OWN[1])
    with lecturing(notebook) as (_, address), open_page(pixel_ratio=1) as page:
        page.goto(address)
        expect(page.locator("main")).to_contain_text("the control 'words' (Text)")
        page.get_by_role("button", name="Next").click()
        expect(page.locator(".ht-readout")).to_contain_text("Run6")


@pytest.mark.usefixtures("chromium")
def test_an_export_is_one_file_that_needs_nothing(tmp_path):
    (stick := tmp_path / "stick").mkdir()
    command = [*COMMAND, write_lecture(tmp_path, *OWN), "--export", "talk.html"]
    env = os.environ | {"HYPTEST_CACHE": str(tmp_path), "PYTHONUTF8": "1"}
    run = subprocess.run(command, cwd=stick, env=env, capture_output=True, encoding="utf-8")
    assert "Recording 2 demos: 100%" in run.stderr
    assert len(re.findall(r"(?s)At \{'slope': 0.*?ZeroDivisionError", run.stderr)) == 1
    assert "shows an error at 2 of its settings" in run.stdout
    assert [path.name for path in stick.iterdir()] == ["talk.html"]

    with open_page(1280, 720, pixel_ratio=1) as page:
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto((stick / "talk.html").as_uri())
        readout, slope = page.locator(".ht-frame"), page.get_by_role("slider", name="Slope")
        expect(readout).to_contain_text("Run6")
        page.keyboard.press("A")
        expect(page.locator(".ht-question")).to_have_text("Is  worth $5 and $200?")
        expect(page.locator(".ht-question svg")).to_have_attribute("aria-label", r"\alpha")
        expect(page.locator(".ht-answer")).to_have_text("</script><img src=x> & so on")
        assert page.evaluate(OVERFLOWING) == []
        expect(page.get_by_role("button", name="Next")).to_be_in_viewport(ratio=1)

        slope.press("Home")
        expect(readout).to_contain_text("ZeroDivisionError")
        slope.press("Shift+ArrowRight")
        page.get_by_label("<b>Line").uncheck()
        expect(readout).to_have_text("Run12ShownFalse")

        page.keyboard.press("ArrowRight")
        expect(readout).to_contain_text("1.1%")
        page.reload()
        expect(page.locator("h1")).to_have_text("50% + <b>? & #")
        page.go_back()
        expect(readout).to_have_text("Run12ShownFalse")
        assert {url.partition("#")[0] for url in requests if not url.startswith("data:")} == {
            (stick / "talk.html").as_uri()
        }
