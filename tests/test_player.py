"""Recordings: what they keep, when they are reused, and that a browser shows Python's frames."""

import re
import shutil
from base64 import b64decode
from io import BytesIO
from itertools import permutations
from math import prod

import ipywidgets as widgets
import numpy as np
import pytest
from jupyter_browser import open_page
from lesson_files import DEMOS, FOLDER, LESSONS
from PIL import Image, ImageFilter
from playwright.sync_api import expect

from hyptest import demos
from hyptest.demos.engine.readout import readout_html
from hyptest.demos.lecture import Lecture
from hyptest.player import cache
from hyptest.player.controls import CannotShow, describe
from hyptest.player.frames import Frames
from hyptest.player.lessons import demo_jobs
from hyptest.player.page import lecture_page
from hyptest.player.recording import MOST_STATES, record
from hyptest.player.thinning import choose_stops, named_positions
from hyptest.results import Table

JOBS = [job for name in LESSONS for job in demo_jobs(FOLDER / f"{name}.ipynb").values()]


def kept(make_demo, text, most_states):
    controls = Frames(make_demo).controls
    stops = choose_stops(controls, text, most_states)
    assert prod(map(len, stops)) <= most_states
    return {c.name: [c.value_at(k) for k in s] for c, s in zip(controls, stops, strict=True)}


def test_every_demo_of_the_lessons_is_found():
    found = " ".join(job.name for job in JOBS)
    assert all(f"demos.{name}(" in found for name in DEMOS)
    assert len(JOBS) > len(DEMOS), "lesson 11 builds one by hand"


@pytest.mark.parametrize("job", JOBS, ids=lambda job: job.name)
def test_a_lessons_demo_keeps_what_its_text_names(job):
    controls, stops = job.plan()
    assert prod(map(len, stops)) <= MOST_STATES
    numbers = {float(number) for number in re.findall(r"\b\d+\.\d+", job.text)}
    for control, positions, named in zip(
        controls, stops, named_positions(controls, job.text), strict=True
    ):
        if control.kind == "slider":
            plainly_named = {k for k, value in enumerate(control.values) if value in numbers}
            assert {0, control.start, len(control.values) - 1, *named, *plainly_named} <= {
                *positions
            }


def test_thinning_keeps_ends_start_named_and_round_values():
    text = "1. Set the prior to 41%, and r to −1.35 V.\n2. It flips at 3.72 V."
    values = kept(demos.map_rule, text, 30_000)
    assert {0.02, 0.2, 0.3, 0.41, 0.5, 0.98} <= set(values["prior"])
    assert {-2.5, -1.35, 0, 1.2, 3.7, 5.5} <= set(values["r"])
    assert len(kept(demos.parabola, "", 30_000)["mass"]) == 141  # 48.6 to 51.4 by 0.02


def test_samples_give_way_before_short_sliders_but_not_below_what_the_text_asks():
    values = kept(demos.two_intervals, "", 22)
    assert (len(values["readings"]), len(values["seed"])) == (7, 3)
    assert len(kept(demos.two_intervals, "Take twenty new samples.", 100)["seed"]) == 21


def test_a_text_that_names_too_much_is_refused():
    with pytest.raises(CannotShow, match=r"of mass × \d+ of minimum.*name fewer values"):
        kept(demos.parabola, "49.02 49.04 49.06 61 62 63", 20)


@pytest.mark.parametrize(
    ("widget", "values", "labels", "start"),
    [
        (widgets.FloatSlider(0.15, max=0.2), [0, 0.1, 0.15, 0.2], "0.00 0.10 0.15 0.20", 2),
        (widgets.FloatSlider(max=0.002, step=0.001), [0, 0.001, 0.002], "0 0.001 0.002", 0),
        (widgets.FloatLogSlider(10, max=2, step=1), [1, 10, 100], "1 10 100", 1),
        (widgets.IntSlider(3, min=1, max=6, step=2, readout_format=".2r"), [1, 3, 5], "1 3 5", 1),
        (widgets.RadioButtons(options={"a": None, "b": 2}, value=2), [None, 2], "a b", 1),
        (widgets.Dropdown(options=["H0", "H1"]), ["H0", "H1"], "H0 H1", 0),
    ],
    ids=["off the steps", "fine", "log", "d3 format", "radio", "menu"],
)
def test_ordinary_widgets_become_controls(widget, values, labels, start):
    control = describe("x", widget)
    assert (control.values, control.labels, control.start) == (values, labels.split(), start)


@pytest.mark.parametrize(
    "widget", [widgets.IntRangeSlider(), widgets.FloatText(), widgets.IntSlider(max=10**9)]
)
def test_other_widgets_are_refused_by_name(widget):
    with pytest.raises(CannotShow, match="control 'span'"):
        describe("span", widget)


def speckles():
    """Every frame needs pixels, so a recording of it is large."""
    figure, ax = demos.panels(height=1)
    (dots,) = ax.plot([0, 1], [0, 1], ".", rasterized=True)

    def update(n):
        dots.set_data(*np.random.default_rng(n).random((2, 50)))
        return {"n": n}

    return demos.Demo(figure, update, "Dots.", n=demos.slider("n", 0, 100, 50))


def test_a_recording_is_thinned_until_it_is_small_enough():
    recording = record(speckles, "Go to 37.", most_bytes=150_000)
    assert 50_000 < len(recording.packed) <= 150_000
    assert {0, 37, 50, 100} <= set(recording.demo["controls"][0]["stops"])


def test_a_recording_is_reused_until_something_behind_it_changes(tmp_path, monkeypatch):
    monkeypatch.setenv("HYPTEST_CACHE", str(tmp_path))
    monkeypatch.setattr(
        cache, "SOURCE_FOLDER", shutil.copytree(cache.SOURCE_FOLDER, tmp_path / "package")
    )

    def records_again(changed=None, text=""):
        if changed:
            with (cache.SOURCE_FOLDER / changed).open("a") as file:
                file.write("\n")
        steps = []
        record(demos.first_decision, text, "demos.first_decision()", steps.append, most_states=5)
        return bool(steps)

    assert records_again()
    assert not records_again(text="Reworded.")
    assert not records_again("demos/paradox.py")
    assert records_again(text="Go to 203.")
    for changed in "demos/intuition.py", "problem.py", "demos/engine/svg.py":
        assert records_again(changed)
    for file in tmp_path.glob("recordings/*"):
        file.write_text('{"packed": "cut sh')
    assert records_again()


def open_recorded(page, tmp_path, make_demo, text="", most_states=150):
    lecture = Lecture()
    lecture.add(make_demo, title="Demo", formula="", question="", answer="")
    recording = record(make_demo, text, most_states=most_states)
    (tmp_path / "demo.html").write_text(lecture_page(lecture, "Demo", [recording]), "utf-8")
    page.goto((tmp_path / "demo.html").as_uri())
    page.locator(".ht-readout").wait_for()
    return recording.demo["controls"]


def wait_for_frame(page, html):
    page.wait_for_function(
        """html => document.querySelector(".ht-frame").innerHTML
            == Object.assign(document.createElement("div"), {innerHTML: html}).innerHTML""",
        arg=html,
        timeout=20_000,
    )


def mismatch(shown, drawn):
    """The share of pixels that differ plainly, once blurring has forgiven half a pixel's shift."""
    a, b = (
        np.asarray(picture.convert("RGB").filter(ImageFilter.GaussianBlur(2)), float)
        for picture in (shown, drawn)
    )
    return (abs(a - b).max(axis=2) > 60).mean()


@pytest.mark.usefixtures("chromium")
@pytest.mark.parametrize("name", ["map_rule", "chi2_scatter", "exposure"])
def test_the_page_shows_what_python_does_at_random_states(name, tmp_path):
    rng, demo = np.random.default_rng(12), getattr(demos, name)()
    seed = demo.values.get("seed")
    with open_page(1800, 1000, pixel_ratio=1) as page:
        controls = open_recorded(page, tmp_path, getattr(demos, name))
        width, height = demo.canvas.draw().size
        page.add_style_tag(
            content=f".ht-player {{ width: {width}px; grid-template-rows: 100px {height}px auto }}"
        )
        for _ in range(5):
            page.get_by_role("button", name="Reset").click()
            values = {}
            for control in controls:
                position, label = int(rng.choice(control["stops"])), control["description"]
                if control["kind"] == "sample":
                    for _ in range(position):
                        page.get_by_role("button", name=label).click()
                    values[control["name"]] = seed + position
                elif control["kind"] == "menu":
                    menu = page.get_by_label(label)
                    values[control["name"]] = menu.locator("option").nth(position).text_content()
                    menu.select_option(label=values[control["name"]])
                else:
                    slider = page.get_by_role("slider", name=label)
                    slider.fill(str(position))
                    shown = slider.get_attribute("aria-valuetext")
                    values[control["name"]] = float(shown.replace("−", "-"))
            demo.set(**values)

            backdrop, shapes = demo.canvas.layers()
            wait_for_frame(page, shapes + readout_html(demo.readout))
            picture = page.locator(".ht-player img")
            shown = Image.open(BytesIO(b64decode(picture.get_attribute("src").partition(",")[2])))
            assert mismatch(shown, Image.open(BytesIO(backdrop))) == 0
            screenshot = Image.open(BytesIO(picture.screenshot())).crop((0, 0, width, height))
            assert mismatch(screenshot, demo.canvas.draw()) < 2e-4, values


def shape_shifter():
    """From one position to the next, shapes, dashes and kinds of read-out come and go."""
    figure, ax = demos.panels()
    ax.set(xlim=(0, 5), ylim=(0, 5))
    (marks,), (line,) = ax.plot([], [], "s"), ax.plot([], [])
    table = Table([("MAP", 0.1)], header=("Rule", "Errors"))

    def update(k):
        marks.set_data(range(k), range(k))
        line.set(data=([0, 5], [1, k]), linestyle="--" if k % 2 else "-", visible=k != 3)
        return [{"k": k}, {"k": k, "2k": 2 * k}, "Words.", (table, "More."), None][k % 5]

    return demos.Demo(figure, update, "Squares.", k=demos.steps("k", [0, 1, 2, 3, 4, 5], value=0))


@pytest.mark.usefixtures("chromium")
def test_a_frame_leaves_nothing_of_the_last_and_keeps_what_is_the_same(tmp_path):
    frames = Frames(shape_shifter)
    with open_page(pixel_ratio=1) as page:
        open_recorded(page, tmp_path, shape_shifter)
        shapes = page.locator(".ht-shapes").element_handle()
        for position in np.ravel(list(permutations(range(6), 2))).tolist():
            page.get_by_role("slider").fill(str(position))
            wait_for_frame(page, frames.at([position]).html)
        assert shapes.evaluate("shapes => shapes.isConnected")


@pytest.mark.usefixtures("chromium")
def test_a_thinned_slider_stops_only_where_it_was_recorded(tmp_path):
    with open_page(pixel_ratio=1) as page:
        open_recorded(page, tmp_path, demos.first_decision, "Go to 203 cm.", most_states=10)
        slider, heights = page.get_by_role("slider"), []
        for _ in range(6):
            slider.press("ArrowUp")
            heights.append(slider.get_attribute("aria-valuetext"))
        assert heights == ["203", "205", "210", "215", "217", "217"]
        box = slider.bounding_box()
        slider.click(position={"x": box["width"] * (191 - 180) / 37, "y": box["height"] / 2})
        expect(slider).to_have_attribute("aria-valuetext", "190")
        expect(slider).to_have_value("10")
