"""A browser must make the same picture from a demo's two layers as Matplotlib does alone."""

import re
from base64 import b64encode
from io import BytesIO

import numpy as np
import pytest
from jupyter_browser import open_page
from lesson_files import DEMOS
from matplotlib import patches, patheffects
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.markers import MarkerStyle
from PIL import Image
from scipy.ndimage import uniform_filter
from test_demos import stops

from hyptest import demos
from hyptest.demos.engine.canvas import Canvas
from hyptest.plots import styled

X = np.linspace(0, 1, 200)
WAVE = 0.5 + 0.7 * np.sin(12 * X)
NOISE = np.random.default_rng(1).random((2, 5000))
FEW = NOISE[:, :20]
JAGS = 1.2 * NOISE[0, :200] - 0.1
#: What JPEG and the rounding of a clipped edge can add to a mismatch.
TOLERANCE = 30

#: What a reader's own demo might move.
AS_SHAPES = {
    "dashes": lambda ax: ax.plot(X, WAVE, lw=4, ls=(3, (4, 2, 1, 2))),
    "gaps": lambda ax: ax.plot(X, np.select([X < 0.3, X < 0.4, X < 0.8], [X, np.nan, X], np.inf)),
    "a line to the far distance": lambda ax: ax.plot([0.2, 0.5, 0.9], [0.1, 0.5, 1e12], lw=4),
    "caps and joins": lambda ax: ax.plot([0.2, 0.5, 0.8], [0.2, 0.8, 0.2], lw=30),
    "a jagged line with gaps": lambda ax: ax.plot(X, np.where(X % 0.3 < 0.02, np.nan, JAGS), lw=3),
    "a faint jagged line": lambda ax: ax.plot(X, JAGS, lw=8, alpha=0.3),
    "a dashed jagged line": lambda ax: ax.plot(X, JAGS, lw=3, ls="--", dash_capstyle="round"),
    "a jagged line with sharp corners": lambda ax: ax.plot(X, JAGS, lw=9, solid_joinstyle="bevel"),
    "steps": lambda ax: ax.step(X[::10], WAVE[::10]),
    "half-filled markers": lambda ax: ax.plot(*FEW, "o", ms=20, fillstyle="left", mfcalt="red"),
    "overlapping markers": lambda ax: ax.plot(X[::4], X[::4], "s", ms=30, alpha=0.3),
    "dots": lambda ax: ax.plot(*NOISE[:, :2000], "."),
    "dots with a rim": lambda ax: ax.plot(*FEW, "o", ms=20, mew=4, mec="red"),
    "faint dots": lambda ax: ax.plot(X[::4], X[::4], "o", ms=30, mew=0, alpha=0.3),
    "stretched dots": lambda ax: ax.plot(*FEW, marker=MarkerStyle("o").scaled(3, 1), ms=15),
    "markers off the axes": lambda ax: ax.plot([0, 1, np.nan], [0, 1, 0.5], "o", ms=30),
    "no clipping": lambda ax: ax.plot([0, 0.5], [0, 0], "o", ms=20, clip_on=False),
    "scatter": lambda ax: ax.scatter(*FEW, s=900 * FEW[0], c=FEW[1], edgecolors="black"),
    "error bars": lambda ax: ax.errorbar(*FEW, 0.1, fmt="o", capsize=4),
    "bars": lambda ax: ax.bar(X[::20], WAVE[::20], 0.08, edgecolor="red", alpha=0.5),
    "a band": lambda ax: ax.fill_between(X, WAVE, X, where=X < WAVE),
    "a ring": lambda ax: ax.add_patch(patches.Annulus((0.5, 0.5), 0.3, 0.1)),
    "an arrow": lambda ax: ax.annotate("", (0.2, 0.2), (0.7, 0.7), arrowprops={"width": 8}),
    "text": lambda ax: ax.text(0.3, 0.3, "<b>\n$x^2$", size=30, rotation=20, bbox={"fc": "pink"}),
    "a halo": lambda ax: ax.plot(X, X, path_effects=[patheffects.withStroke(linewidth=15)]),
}
AS_PIXELS = {
    "many markers": lambda ax: ax.plot(*NOISE, "."),
    "a large scatter": lambda ax: ax.scatter(*NOISE),
    "a long line": lambda ax: ax.plot(*NOISE, lw=0.1),
    "rasterized": lambda ax: ax.plot(X, WAVE, rasterized=True),
    "hatching": lambda ax: ax.fill_between(X, WAVE, hatch="//", fc="none"),
    "a mesh": lambda ax: ax.pcolormesh(X[::20], X[::20], NOISE[0, :100].reshape(10, 10)),
    "a fill to the far distance": lambda ax: ax.fill([0.2, 0.9, 0.9], [0.1, 0.1, 1e4]),
    "a round clip": lambda ax: ax.plot(X, X, lw=30)[0].set_clip_path(
        patches.Circle((0.5, 0.5), 0.2, transform=ax.transData)
    ),
    "a large artist over a small": lambda ax: (ax.plot(X, X, "r", lw=30), ax.plot(*NOISE, ".")),
}


@pytest.fixture(scope="module")
def page(chromium):
    with open_page(2000, 1000, pixel_ratio=1) as page:
        yield page


@pytest.fixture(autouse=True)
def unsnapped(monkeypatch):
    """Matplotlib would move straight lines, markers and letters to whole pixels."""
    monkeypatch.setattr(GraphicsContextBase, "get_snap", lambda _: False)
    as_paths = property(RendererBase.draw_markers.__get__, lambda *_: None)
    monkeypatch.setattr(RendererAgg, "draw_markers", as_paths, raising=False)
    monkeypatch.setattr(RendererAgg, "draw_text", RendererBase.draw_text)


def mismatch(page, canvas, jpeg, svg):
    """The largest difference in colour, out of 255, once a blur has hidden the pixel grid."""
    page.set_content(
        '<div style="position:absolute;top:0;left:0;line-height:0"><style>.ht-shapes{'
        "position:absolute;inset:0;width:100%;height:100%}</style>"
        f'<img src="data:image/jpeg;base64,{b64encode(jpeg).decode()}">{svg}</div>'
    )
    expected = np.array(canvas.draw().convert("RGB"), dtype=float)
    box = {"x": 0, "y": 0, "width": expected.shape[1], "height": expected.shape[0]}
    seen = np.array(Image.open(BytesIO(page.screenshot(clip=box))).convert("RGB"))
    return abs(uniform_filter(seen - expected, (9, 9, 0))).max()


def canvas_of(draw):
    with styled():
        figure, ax = demos.panels()
        ax.set(xlim=(0, 1), ylim=(0, 1))
        canvas = Canvas(figure)
        draw(ax)
    return canvas


@pytest.mark.parametrize("name", DEMOS)
def test_each_demo_at_the_ends_of_its_controls(page, name):
    demo = getattr(demos, name)()
    for end in (0, -1):
        demo.set(**{name: stops(control)[end] for name, control in demo.controls.items()})
        assert mismatch(page, demo.canvas, *demo.canvas.layers()) < TOLERANCE
    demo.close()


@pytest.mark.parametrize("name", AS_SHAPES | AS_PIXELS)
def test_any_artist(page, name):
    canvas = canvas_of((AS_SHAPES | AS_PIXELS)[name])
    jpeg, svg = canvas.layers()
    assert ("<path" in svg) == (name in AS_SHAPES)
    assert mismatch(page, canvas, jpeg, svg) < TOLERANCE


def test_a_long_line_is_cut_into_stretches_that_meet():
    svg = canvas_of(lambda ax: ax.plot(X, NOISE[0, :200])).layers()[1]
    paths = re.findall(r' d="(.*?)"', svg)
    corners = [np.array(re.findall(r"(-?\d+) (-?\d+)", path), int).cumsum(axis=0) for path in paths]
    assert len(paths) > 5
    assert [part[-1].tolist() for part in corners[:-1]] == [p[0].tolist() for p in corners[1:]]


def test_the_comparison_sees_one_thin_line_two_pixels_out(page):
    canvas = canvas_of(lambda ax: ax.plot([0, 1], [0.4, 0.5], lw=1))
    jpeg, svg = canvas.layers()
    assert mismatch(page, canvas, jpeg, svg.replace(' d="', ' d="M0 20')) > TOLERANCE
