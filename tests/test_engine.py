"""The slider engine, without a browser."""

import gc
import re
import threading
from types import SimpleNamespace

import matplotlib as mpl
import numpy as np
import pytest
from ipywidgets.widgets import widget
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.transforms import Affine2D
from scipy import stats

from hyptest import Problem, demos
from hyptest.demos import Demo, panels, slider
from hyptest.demos.engine import demo as engine
from hyptest.demos.engine.controls import ends, stops
from hyptest.demos.engine.readout import readout_text
from hyptest.plots import styled


def demo_of(move):
    """A demo with one slider, whose update is `move(ax, line, value)`."""
    figure, ax = panels()
    (line,) = ax.plot([0, 1], [0, 1])
    ax.imshow([[0, 1]], extent=(0, 1, 0, 0.2), aspect="auto", alpha=0.5, vmin=0, vmax=9)
    ax.set(xlim=(0, 1), ylim=(0, 1))
    return Demo(figure, lambda x: move(ax, line, x), "A line.", x=slider("Size", 1, 9, value=2))


MOVES = {
    "data": lambda ax, line, x: line.set_ydata([0, 1 / x]),
    "late change": lambda ax, line, x: line.set_color("red") if x > 5 else None,
    "limits": lambda ax, line, x: ax.set_ylim(0, x) and None,
    "title": lambda ax, line, x: ax.set_title(str(x)) and None,
    "image": lambda ax, line, x: ax.images[0].set_data([[x, 0]]),
    "cleared axes": lambda ax, line, x: ax.clear() or (ax.plot([x, 0, 1]) and None),
}


@pytest.mark.parametrize("move", MOVES.values(), ids=MOVES)
def test_the_quick_picture_is_the_one_that_matplotlib_would_draw(move):
    with styled():
        demo = demo_of(move)
        for x in (4, 8, 7):
            demo.set(x=x)
        quick = np.array(demo.canvas.draw(), dtype=int)[..., :3]
        figure = demo.canvas.figure
        for artist in figure.findobj():
            artist.set_animated(False)
        plain = FigureCanvasAgg(figure)
        plain.draw()
    # Moving parts are painted over the axes' edges, not under them: a few pixels may differ.
    assert np.mean(abs(quick - np.asarray(plain.buffer_rgba())[..., :3]) > 8) < 0.002


def annotation(ax):
    return ax.annotate("cut", (1, 5), (5, 9), arrowprops={"width": 4}, bbox={"fc": "white"})


def shifted_line(ax):
    ax.plot([0, 1], [0, 9], transform=(shift := Affine2D()) + ax.transData)
    return shift


#: How to make an artist, and a change to it which Matplotlib does not report to the figure.
UNMARKED = {
    "an arrow's tip": (annotation, lambda note, x: setattr(note, "xy", (x, 5))),
    "an arrow's colour": (annotation, lambda note, x: note.arrow_patch.set_color(f"C{x}")),
    "a text's box": (annotation, lambda note, x: note.get_bbox_patch().set_facecolor(f"C{x}")),
    "an axis label": (lambda ax: ax.set_xlabel("0"), lambda label, x: label.set_text(f"Size {x}")),
    "a cell": (
        lambda ax: ax.table([["0"]], loc="center")[0, 0].get_text(),
        lambda text, x: text.set_text(str(x) * 9),
    ),
    "a mesh": (lambda ax: ax.pcolormesh([[0, 5]], vmax=9), lambda m, x: m.set_array([[x, 1]])),
    "a mesh, in place": (
        lambda ax: ax.pcolormesh([[0.0, 5]], vmax=9),
        lambda mesh, x: mesh.get_array().fill(x),
    ),
    "an inset": (
        lambda ax: ax.inset_axes((0.5, 0.5, 0.4, 0.4)).scatter(1, 1, s=900, c=1, vmin=0, vmax=9),
        lambda dots, x: dots.set_array([x]),
    ),
    "corners, in place": (
        lambda ax: ax.fill_between([0, 1], [1, 2]).get_paths()[0].vertices,
        lambda corners, x: np.put(corners, 4, x),
    ),
    "a slope": (lambda ax: ax.axline((1, 1), slope=1), lambda line, x: line.set_slope(x)),
    "a transform": (shifted_line, lambda shift, x: shift.clear().translate(x, 0)),
}


@pytest.mark.parametrize(("make", "move"), UNMARKED.values(), ids=UNMARKED)
def test_a_change_that_matplotlib_does_not_mark_is_drawn(make, move):
    def figure_and_artist():
        figure, ax = panels()
        ax.set(xlim=(0, 10), ylim=(0, 10))
        return figure, make(ax)

    def plain(x):
        figure, artist = figure_and_artist()
        move(artist, x)
        (canvas := FigureCanvasAgg(figure)).draw()
        return np.asarray(canvas.buffer_rgba(), dtype=int)[..., :3]

    with styled():
        figure, artist = figure_and_artist()
        demo = Demo(figure, lambda x: move(artist, x) and None, "", x=slider("Size", 1, 9, 2))
        layers = set()
        for x in (4, 6, 8):
            demo.set(x=x)
            layers.add((bytes(demo.backdrop.value), demo.overlay.value))
        assert len(layers) == 3
        quick, right, last = np.array(demo.canvas.draw())[..., :3], plain(8), plain(6)
    assert abs(quick - right).sum() < abs(last - right).sum() / 5


def test_new_limits_leave_a_band_under_the_lines():
    figure, ax = panels()
    band, _ = ax.axvspan(0, 1), ax.plot([0, 1], [0, 1])
    demo = Demo(figure, lambda x: ax.set_xlim(0, x) and None, "", x=slider("End", 1, 9, 2))
    demo.set(x=4)
    assert not band.get_animated()


def test_a_move_leaves_the_backdrop_alone_unless_a_large_artist_changes():
    def move(ax, line, x):
        if x != 8:
            line.set(data=np.random.default_rng(x).random((2, 5 if x < 6 else 5000)))

    demo, backdrops = demo_of(move), []
    for x in (2, 3, 6, 7, 8, 2):
        demo.set(x=x)
        backdrops.append(demo.backdrop.value)
        assert ("<path" in demo.overlay.value) == (x < 6)
    assert [backdrops.index(each) for each in backdrops] == [0, 0, 2, 3, 3, 0]


def test_an_error_in_a_callback_is_shown_until_the_next_good_move():
    demo = demo_of(lambda ax, line, x: {"Ratio": 6 / (x - 5)})
    demo.controls["x"].value = 5
    assert "ZeroDivisionError" in demo.overlay.value
    assert "ht-failed" in demo.widget._dom_classes
    demo.controls["x"].value = 8
    assert demo.readout == {"Ratio": 2}
    assert "ht-failed" not in demo.widget._dom_classes


def test_an_interrupted_drawing_leaves_no_old_background(monkeypatch):
    def move(ax, line, x):
        if x > 2 and ax.get_ylim() != (0, 5):
            ax.set_ylim(0, 5)

    def interrupt(bbox):
        raise KeyboardInterrupt

    demo, undisturbed = demo_of(move), demo_of(move)
    with monkeypatch.context() as patch:
        patch.setattr(demo.canvas.figure.canvas, "copy_from_bbox", interrupt)
        demo.controls["x"].value = 3
    assert "Interrupted" in demo.overlay.value
    for each in (demo, undisturbed):
        each.controls["x"].value = 4
    assert demo.backdrop.value == undisturbed.backdrop.value
    assert demo.overlay.value == undisturbed.overlay.value


def test_a_closed_demo_says_so():
    demo = demo_of(MOVES["data"])
    demo.close()
    with pytest.raises(RuntimeError, match="closed"):
        demo.set(x=3)


def test_text_in_the_readout_stays_text():
    demo = demo_of(lambda ax, line, x: ({"<i>": "<b>"}, "<script>"))
    assert not any(tag in demo.overlay.value for tag in ("<i>", "<b>", "<script>"))
    assert "&lt;script&gt;" in demo.overlay.value


def test_a_result_in_the_readout_is_its_table():
    rates = Problem([stats.norm(0, 1), stats.norm(2, 1)]).map_rule().rates
    demo = demo_of(lambda ax, line, x: (rates, "Words."))
    assert re.search("<tr><td[^>]*>miss</td>.*0.1587</td></tr>", demo.overlay.value)  # Φ(−1)


def test_an_unknown_control_is_named():
    with pytest.raises(ValueError, match=r"'y'.*'x'"):
        demo_of(MOVES["data"]).set(y=1)


def run_cell(monkeypatch, cell, run, *demos):
    request = {"metadata": {"cellId": cell}, "header": {"msg_id": run}}
    monkeypatch.setattr(engine, "get_ipython", lambda: SimpleNamespace(parent_header=request))
    for demo in demos:
        demo._ipython_display_()


def test_running_a_cell_again_frees_its_figures_and_widgets(monkeypatch):
    def census():
        gc.collect()
        return len(widget._instances), sum(type(o) is Figure for o in gc.get_objects())

    history, counts = [], []  # Jupyter's Out keeps every result
    for run in range(4):
        history += [demo_of(MOVES["data"]), demo_of(MOVES["data"])]
        run_cell(monkeypatch, "again", run, *history[-2:])
        counts.append(census())
    assert counts[1] == counts[-1]
    for demo in history[-2:]:
        demo.set(x=3)


def test_a_demo_that_is_shown_again_stays_alive(monkeypatch):
    demo = demo_of(lambda ax, line, x: {"x": x})
    for cell, run in [("first", 1), ("first", 2), ("second", 3), ("second", 4)]:
        run_cell(monkeypatch, cell, run, demo)
    demo.set(x=3)
    assert demo.readout == {"x": 3}


def test_a_callback_leaves_the_global_style_alone():
    demo, seen = demo_of(MOVES["limits"]), []
    demo.canvas.figure.canvas.mpl_connect(
        "draw_event", lambda _: seen.append(mpl.rcParams["font.size"])
    )
    with mpl.rc_context({"font.size": 7}):
        demo.controls["x"].value = 5
    assert seen == [7]


def test_two_threads_in_the_style_put_the_old_one_back():
    inside, left = threading.Event(), threading.Event()

    def outlast_the_first():
        with styled():
            inside.set()
            left.wait()

    second = threading.Thread(target=outlast_the_first)
    with mpl.rc_context({"font.size": 7}):
        with styled():
            second.start()
            inside.wait(0.1)
        left.set()
        second.join()
        assert mpl.rcParams["font.size"] == 7


@pytest.mark.parametrize(
    ("arguments", "kind"),
    [
        ((0.1, 2.5, 0.5), float),
        ((0, 1, 0.5), float),
        ((0.0, 1.0, 0.0), float),
        ((0.25, 2.5, 1), float),
        ((0.5, 9.5, 2.5, 1), float),
        ((1e-9, 9e-9, 2e-9), float),
        ((0, 1, 0.125, 0.1), float),
        ((0, 100, 5, 10), int),
        ((1, 1e3, 10, 1), int),
        ((np.int64(1), np.int64(9), 2), int),
    ],
)
def test_a_slider_keeps_its_range_and_can_stop_at_its_value(arguments, kind):
    low, high, value, *_ = arguments
    control = slider("Rate", *arguments)
    assert type(control.value) is kind
    assert control.value == value
    assert value in stops(control)
    assert ends(control) == (low, high)


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        (0.99997, "0.99997"),
        (0.999971234567, "0.99997"),
        (1000.03, "1,000.03"),
        (126.45, "126.45"),
        (0.5000312345, "0.50003"),
        (0.1 + 0.2, "0.3"),
        (2 / 3, "0.6667"),
        (np.float32(0.3), "0.3"),
        (np.inf, "inf"),
    ],
)
def test_a_number_is_not_rounded_into_a_rounder_one(value, shown):
    assert readout_text({"Cut": value}) == f"Cut: {shown}."


def test_a_demo_starts_where_it_is_told_and_says_so():
    demo = demos.map_rule(prior=0.5, noise=0.4)
    assert demo.readout["Boundary"] == "1.00 V"  # midway
    assert "1.00 V" in demo.alt
    assert "1.42" not in demo.alt
    assert ends(demo.controls["noise"]) == (0.4, 2)
    demo.set(prior=0.98)
    assert demo.canvas.figure.axes[0].get_ylim()[1] > 0.98 / (0.4 * np.sqrt(2 * np.pi))
    demo.reset()
    assert demo.values == {"prior": 0.5, "separation": 2, "noise": 0.4, "r": 1.2}


def test_a_starting_value_between_steps_is_used_exactly():
    readout = demos.prevalence(prior=0.003, sensitivity="99%", specificity=0.97).readout
    assert readout["PPV"] == f"{0.003 * 0.99 / (0.003 * 0.99 + 0.997 * 0.03):.1%}"
    assert demos.exposure(years=7.123).readout["H0 expects"] == "712.3"
    assert demos.bump_hunt(z=1.645).readout["Local p"] == "0.05"


@pytest.mark.parametrize(
    ("name", "start", "message"),
    [
        ("map_rule", {"sigma": 1}, r"no control named 'sigma'.*noise \(Noise σ"),
        ("map_rule", {"noise": 0}, "noise is 0: give a number from 0.1 to 10"),
        ("map_rule", {"prior": "half"}, "prior is 'half': give a number"),
        ("map_rule", {"prior": np.nan}, "prior is nan"),
        ("two_intervals", {"readings": 2.5}, "readings is 2.5: give a whole number"),
        ("two_intervals", {"seed": -1}, "seed is -1"),
        ("ratio_shapes", {"family": "Cauchy"}, "give one of 'Unequal widths'"),
    ],
)
def test_a_bad_starting_value_is_named(name, start, message):
    with pytest.raises((TypeError, ValueError), match=message):
        getattr(demos, name)(**start)
