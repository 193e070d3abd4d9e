"""The lecture notebook, its numbers, and `hyptest lecture` in a real browser."""

import re
import secrets
from urllib.parse import urlsplit

import nbformat
import pytest
from jupyter_browser import drag, open_page, serve
from lesson_files import DEMOS, FOLDER
from playwright.sync_api import expect

from hyptest import demos
from hyptest.demos.lecture import Lecture, _Screen
from hyptest.results import Table, format_cell

NOTEBOOK = nbformat.read(FOLDER / "lecture_demos.ipynb", 4)
NUMBER = re.compile(r"(?<![\w.])\d+(?:,\d{3})*(?:\.\d+)?")  # but not the digit in H0


def at(*names, **settings):
    """With the demo set so, read these controls, read-out labels, (row, column)s or SENTENCEs."""
    return [(name, settings) for name in names]


SENTENCE = "sentence"
# Where the demo shows each number of a slide's question and then its answer, in order.
SOURCES = {
    "first_decision": at("height", height=210) + at("height", "Chance that he is a player"),
    "map_rule": at("Boundary") + at("noise", "Boundary", noise=2),
    "three_hypotheses": at("prior", prior=0.06),
    "likelihood_ratio": at("prior", prior=0.5)
    + at("Threshold η")
    + at("Threshold η", "Evidence Λ(r)", prior=0.5),
    "ratio_shapes": at("prior", SENTENCE, SENTENCE, family="Heavy tails (Cauchy)", prior=0.3),
    "prevalence": at("PPV")
    + at("sensitivity", "PPV", sensitivity=0.99)
    + at("PPV", specificity=0.99),
    "threshold": at("prior", prior=0.02) + at((2, 2)) + at((2, 2), prior=0.02),
    "parabola": at("mass", "S(X)", "minimum", "Rise", "B: in σ, two-sided"),
    "two_intervals": at("readings", readings=1000)
    + at("If not, median width")
    + at("If not, median width", "A is empty, long run", readings=1000),
    "chi2_scatter": at((0, 2), "chi2_cut", (0, 1), (1, 1), chi2_cut=86),
    "lyons_toy": at("bins", bins=1000)
    + at("bins", "χ² rejects a false H0")
    + at("χ² rejects a false H0", "λ", bins=1000),
    "undecided_zone": at("Wrong", "width", "Undecided", width=13.5),
    "observed_delta": at("delta", "Tail of H0, p₀", "Posterior of H1"),
    "mixture": at("Fitted θ", "Z against H1", truth=0.75),
    "solar_neutrinos": at("Δχ² rejects H0", "days", days=750)
    + at("days", "χ² alone rejects H0", days=1496),
    "daya_bay": at("one_in", "Δχ² rejects H0") + at("χ² alone rejects H0", "one_in", one_in=70),
    "exposure": at("years", "Median if H1", "Chance of 5σ if H1", years=3.1)
    + at("years", "Chance of 5σ if H1", years=5),
    "systematic": at("error", "Expected significance", error=10)
    + at("width", "Expected significance", error=10, width=30),
    "bump_hunt": at("width", "z", "Global p", "Global significance", "Trials factor", width=50),
    "random_walks": at("Mean size", "Fixed size") + at("Mean size", truth="neither: 0.25 V"),
    "your_verdict": at(SENTENCE)
    + at("prior", SENTENCE, prior=0.01)
    + at("P(H1 | data)")
    + at("P(H1 | data)", prior=0.01),
}


def load_lecture():
    names = {}
    for cell in NOTEBOOK.cells:
        if cell.cell_type == "code":
            exec(cell.source, names)
    return names["lecture"]


SLIDES = {slide.make_demo.__name__: slide for slide in load_lecture().slides.values()}


def shown(demo, name, **settings):
    demo.reset()
    demo.set(**settings)
    texts = {key: getattr(c, "label", None) or f"{c.value:g}" for key, c in sliders(demo).items()}
    for part in demo.readout if isinstance(demo.readout, tuple) else [demo.readout]:
        if isinstance(part, Table):
            texts |= {(i, j): x for i, row in enumerate(part.rows) for j, x in enumerate(row)}
        else:
            texts |= {SENTENCE: part} if isinstance(part, str) else part
    return format_cell(texts[name])


def sliders(demo):
    return {name: c for name, c in demo.controls.items() if "Slider" in type(c).__name__}


def test_it_holds_every_demo_of_the_lessons():
    assert set(SLIDES) >= set(DEMOS)


@pytest.mark.parametrize("name", SLIDES)
def test_every_number_is_one_that_the_demo_shows(name):
    slide = SLIDES[name]
    quoted = NUMBER.findall(f"{slide.question} {slide.answer}")
    for number, (source, settings) in zip(quoted, SOURCES[name], strict=True):
        number = number.replace(",", "")
        decimals = len(number.partition(".")[2])
        seen = NUMBER.findall(shown(slide.demo, source, **settings))
        assert number in [f"{float(x.replace(',', '')):.{decimals}f}" for x in seen], source


def test_the_answers_turn_where_they_say():
    stranger, levels = SLIDES["first_decision"].demo, SLIDES["three_hypotheses"].demo
    assert "not a player" in shown(stranger, SENTENCE, height=209)
    assert "not a player" not in shown(stranger, SENTENCE, height=210)
    assert shown(levels, "H1 is announced", prior=0.07) != "never"
    assert shown(levels, "H1 is announced", prior=0.06) == "never"
    zone = SLIDES["undecided_zone"].demo
    narrower, quoted = (float(shown(zone, "Wrong", width=w).rstrip("%")) for w in (13, 13.5))
    assert narrower > 0.01 > quoted


def small_lecture(**makers):
    lecture = Lecture()
    for title, make in makers.items():
        lecture.add(make, title=title, formula="a<b", question="<b>Why?", answer=f"<i>{title}")
    return lecture


def test_a_demo_is_built_once_and_only_when_chosen():
    built = []

    def second():
        built.append(demos.first_decision())
        return built[-1]

    screen = _Screen(small_lecture(first=demos.first_decision, second=second).slides)
    assert not built
    for button in (screen.next, screen.next, screen.previous):
        button.click()
    assert [screen.stage.children[0]] == [demo.widget for demo in built]


def test_a_lecturers_words_stay_text():
    screen = _Screen(small_lecture(only=demos.first_decision).slides)
    screen.reveal.value = True
    values = screen.formula.value, screen.question.value, screen.answer.value
    assert values == ("$a&lt;b$", "&lt;b&gt;Why?", "&lt;i&gt;only")


def test_a_broken_demo_shows_its_error_and_the_lecture_goes_on():
    screen = _Screen(small_lecture(broken=lambda: 1 / 0, sound=demos.first_decision).slides)
    assert "ZeroDivisionError" in screen.stage.children[0].value
    screen.next.click()
    assert screen.stage.children == (screen.slides["sound"].demo.widget,)


def test_a_demo_already_made_is_refused():
    with pytest.raises(TypeError, match="without brackets"):
        small_lecture(made=SLIDES["first_decision"].demo)


def test_with_no_kernel_it_lists_its_demos():
    outputs = [output for cell in NOTEBOOK.cells for output in cell.get("outputs", [])]
    assert [set(output.data) for output in outputs] == [{"text/plain"}, {"text/html", "text/plain"}]
    assert outputs[1].data["text/plain"].splitlines()[1:] == list(load_lecture().slides)


# Whatever is cut off, or would need a scroll bar. MathJax's boxes are taller than their ink.
OVERFLOWING = """() => [document.documentElement, ...document.querySelectorAll(
    ".ht-lecture, .ht-lecture :is(.widget-box, .widget-htmlmath, .widget-label, .ht-readout)")]
    .filter(e => e.scrollWidth > e.clientWidth + 2
        || e.scrollHeight > e.clientHeight + 2 && !e.matches(".ht-top, .ht-formula"))
    .map(e => e.className)"""


@pytest.mark.usefixtures("chromium")
def test_a_whole_lecture_in_the_browser(tmp_path):
    rival = tmp_path / "kernels" / "python3"
    rival.mkdir(parents=True)
    (rival / "kernel.json").write_text('{"argv": ["/other/python"], "display_name": "Other"}')
    token = secrets.token_hex()
    env = {"JUPYTER_TOKEN": token, "JUPYTER_PATH": str(tmp_path)}

    with serve(["lecture"], env) as address, open_page(1280, 720, pixel_ratio=1) as page:
        assert "/login" in page.request.get(address, max_redirects=0).headers["location"]
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(f"{address}/?token={token}")
        menu, answer = page.get_by_label("Demo", exact=True), page.locator(".ht-answer")
        picture, shapes = page.locator(".ht-demo img"), page.locator(".ht-shapes")

        for title, slide in load_lecture().slides.items():
            expect(menu).to_have_value(title)
            expect(page.locator(".ht-question")).to_contain_text(slide.question)
            expect(answer).to_have_text("")
            page.keyboard.press("a")
            expect(answer).to_have_text(slide.answer)
            expect(page.locator(".ht-formula mjx-container")).to_be_visible()
            assert page.locator("mjx-merror").count() == 0, title
            for width, height in (1920, 1080), (1280, 720):
                page.set_viewport_size({"width": width, "height": height})
                # The layout follows the window a frame or two late.
                expect(page.locator(".ht-slide")).to_have_css(
                    "font-size", f"{22 * width // 1280}px"
                )
                assert page.evaluate(OVERFLOWING) == [], title
                assert picture.bounding_box()["height"] > 0.5 * height, title
                assert shapes.bounding_box() == pytest.approx(picture.bounding_box(), abs=0.1)
            page.keyboard.press("PageDown")

        menu.select_option("The MAP rule")
        expect(page.locator(".ht-readout")).to_contain_text("1.42 V")
        before = shapes.inner_html()
        drag(page, page.locator(".widget-hslider", has_text="Noise"), 1)
        expect(page.locator(".ht-readout")).to_contain_text("2.69 V")  # 1 + (4/2) ln(7/3)
        assert shapes.inner_html() != before
        page.get_by_role("button", name="Previous").press("Enter")
        expect(menu).to_have_value("A tall stranger")

        assert "lecture.add" not in page.content()
        fonts = page.evaluate(
            "[...document.fonts].filter(f => f.status == 'loaded').map(f => f.family).join()"
        )
        assert "Font Awesome" in fonts
        assert "MJX" in fonts
        hosts = {urlsplit(url.removeprefix("blob:")).hostname for url in requests}
        assert hosts - {None} == {"127.0.0.1"}
