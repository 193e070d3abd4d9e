"""Matplotlib artists as SVG shapes, which a browser shows sooner than it can decode a picture.

Matplotlib's own SVG backend writes a style sheet, which makes the browser restyle the whole page,
ids, which clash when a demo is on show twice, and an element for every dot, which is slow.
"""

from collections.abc import Iterable
from itertools import groupby
from operator import itemgetter
from typing import Any, NoReturn

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.figure import Figure
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Transform
from numpy.typing import NDArray

#: Beyond these, an artist is quicker as pixels.
MOST_CORNERS, MOST_MARKERS, MOST_IN_COLLECTION = 3000, 500, 100
#: Lengths are whole numbers of this many to a pixel, and a browser's floats hold them up to 2²⁴.
FINE, FARTHEST = 10, 2**23
#: A line of many corners is cut into stretches of this many. A browser paints in tiles, and works
#: through the whole of each path for every tile that it touches.
LONG_LINE, STRETCH = 150, 25

_COMMANDS = np.empty(Path.CLOSEPOLY + 1, dtype=object)
_COMMANDS[[Path.MOVETO, Path.LINETO, Path.CLOSEPOLY]] = "m%d %d", "l%d %d", "z%.0s%.0s"

#: The rectangle that clips a shape, and the shape's markup.
Shape = tuple[list[int], str]


class _NeedsPixels(Exception):
    pass


def _colour(rgba: Iterable[float]) -> str:
    return "#" + bytes(round(255 * part) for part in rgba).hex()


def _whole(pixels: Any) -> NDArray[np.int_]:
    lengths = np.rint(FINE * np.asarray(pixels))
    if abs(lengths).max(initial=0) > FARTHEST:
        raise _NeedsPixels
    return lengths.astype(int)


def _steps(outline: Path, cuts: Iterable[int] = ()) -> list[str]:
    """A cleaned path as SVG paths, with a new one from each corner in `cuts`.

    Each command is relative to the last, so that an uncut path can start anywhere.
    """
    corners, codes = np.asarray(outline.vertices)[:-1], np.asarray(outline.codes)[:-1]
    if len(codes) > MOST_CORNERS:
        raise _NeedsPixels
    starts, closing = np.flatnonzero(codes == Path.MOVETO), np.flatnonzero(codes == Path.CLOSEPOLY)
    corners[closing] = corners[starts[starts.searchsorted(closing) - 1]]
    steps, commands = _whole(corners), _COMMANDS[codes].tolist()
    for cut in cuts:
        commands[cut] += "|m{} {}".format(*steps[cut].tolist())
    steps[1:] -= steps[:-1]
    return ("".join(commands) % tuple(steps.ravel().tolist())).split("|")


def _can_be_cut(gc: GraphicsContextBase, outline: Path) -> bool:
    """Whether a line looks the same as stretches with round ends, but for its own two ends."""
    plain = gc.get_rgb()[3] == 1 and gc.get_dashes()[1] is None
    blunt = gc.get_joinstyle() == "round" and gc.get_capstyle() != "butt"
    return plain and blunt and Path.CLOSEPOLY not in np.asarray(outline.codes)


def _paint(gc: GraphicsContextBase, face: Any, point: float) -> str:
    """The attributes that give a shape its fill and its outline. `point` is a point's length."""
    if face is not None and gc.get_forced_alpha():
        face = (*face[:3], gc.get_alpha())
    paint = f'fill="{"none" if face is None else _colour(face)}"'
    if width := gc.get_linewidth():
        cap = gc.get_capstyle().replace("projecting", "square")
        paint += f' stroke="{_colour(gc.get_rgb())}" stroke-width="{width * point:.1f}"'
        paint += f' stroke-linecap="{cap}" stroke-linejoin="{gc.get_joinstyle()}"'
        offset, dashes = gc.get_dashes()
        if dashes is not None:
            lengths = " ".join(f"{length * point:.1f}" for length in np.ravel(dashes))
            paint += f' stroke-dasharray="{lengths}" stroke-dashoffset="{offset * point:.1f}"'
    return paint


def _one_opaque_colour(gc: GraphicsContextBase, face: Any) -> bool:
    return face is not None and face[3] == 1 and (not gc.get_linewidth() or face == gc.get_rgb())


class Tracer(RendererBase):
    """A Matplotlib renderer that writes SVG, with y upwards."""

    def __init__(self, figure: Figure) -> None:
        super().__init__()
        self._figure = figure
        self._shapes: list[Shape] = []

    def trace(self, artist: Artist) -> list[Shape] | None:
        """The shapes of `artist`, or None if it is rasterized, too large or too intricate."""
        if artist.get_rasterized() or artist.get_agg_filter():
            return None
        self._shapes = []
        try:
            artist.draw(self)
        except _NeedsPixels:
            return None
        return self._shapes

    def svg(self, shapes: Iterable[Shape]) -> str:
        """`shapes` as an element that covers the whole figure."""
        body = ""
        for (x, y, wide, high), group in groupby(shapes, itemgetter(0)):
            box = f'x="{x}" y="{y}" width="{wide}" height="{high}" viewBox="{x} {y} {wide} {high}"'
            body += f"<svg {box}>{''.join(markup for _, markup in group)}</svg>"
        wide, high = _whole(self.get_canvas_width_height())
        return (
            f'<svg class="ht-shapes" viewBox="0 {-high} {wide} {high}" aria-hidden="true">'
            f'<g transform="scale(1 -1)">{body}</g></svg>'
        )

    def _add(self, gc: GraphicsContextBase, face: Any, outlines: Iterable[str]) -> None:
        if gc.get_hatch() or gc.get_sketch_params() or gc.get_clip_path()[0] is not None:
            raise _NeedsPixels
        if paths := "".join(f'<path d="{outline}"/>' for outline in outlines):
            paint = _paint(gc, face, FINE * self.points_to_pixels(1))
            clip = gc.get_clip_rectangle() or self._figure.bbox
            self._shapes.append((_whole(clip.bounds).tolist(), f"<g {paint}>{paths}</g>"))

    def _round_pen(self, gc: GraphicsContextBase) -> GraphicsContextBase:
        pen = self.new_gc()
        pen.copy_properties(gc)
        pen.set_capstyle("round")
        return pen

    def _add_dots(self, gc: GraphicsContextBase, face: Any, diameter: float, places: Any) -> None:
        """Dots as round-ended lines of no length, which a browser draws several times as fast."""
        pen = self._round_pen(gc)
        pen.set_foreground(face)
        pen.set_linewidth(gc.get_linewidth() + diameter / self.points_to_pixels(1))
        # In order, so that each path of fifty touches few of the browser's tiles.
        dots = [f"M{x} {y}h0" for x, y in sorted(places.tolist())]
        self._add(pen, None, ("".join(dots[k : k + 50]) for k in range(0, len(dots), 50)))

    def draw_path(
        self, gc: GraphicsContextBase, path: Path, transform: Transform, rgbFace: Any = None
    ) -> None:
        # Cropping an outline would spoil its fill.
        crop = (0, 0, *self.get_canvas_width_height()) if rgbFace is None else None
        outline = path.cleaned(
            transform, remove_nans=True, clip=crop, simplify=path.should_simplify
        )
        if len(outline) > LONG_LINE and rgbFace is None and _can_be_cut(gc, outline):
            cuts = range(STRETCH, len(outline) - 2, STRETCH)
            self._add(self._round_pen(gc), None, _steps(outline, cuts))
        else:
            self._add(gc, rgbFace, _steps(outline))

    def draw_markers(
        self,
        gc: GraphicsContextBase,
        marker_path: Path,
        marker_trans: Transform,
        path: Path,
        trans: Transform,
        rgbFace: Any = None,
    ) -> None:
        places = trans.transform(path.vertices)
        places = places[np.isfinite(places).all(axis=1)]
        radius = marker_trans.get_matrix()[0, 0]
        circle = marker_path is Path.unit_circle() and marker_trans == Affine2D().scale(radius)
        dots = circle and _one_opaque_colour(gc, rgbFace)
        if len(places) > (MOST_CORNERS if dots else MOST_MARKERS):
            raise _NeedsPixels
        if dots:
            self._add_dots(gc, rgbFace, 2 * radius, _whole(places))
        else:
            (steps,) = _steps(marker_path.cleaned(marker_trans))
            self._add(gc, rgbFace, (f"M{x} {y}{steps}" for x, y in _whole(places).tolist()))

    def draw_path_collection(self, *arguments: Any, **options: Any) -> None:
        _, _, paths, _, offsets, *_ = arguments
        if max(len(paths), len(offsets)) > MOST_IN_COLLECTION:
            raise _NeedsPixels
        super().draw_path_collection(*arguments, **options)

    def _refuse(self, *arguments: Any, **options: Any) -> NoReturn:
        raise _NeedsPixels

    draw_image = draw_quad_mesh = draw_gouraud_triangles = _refuse

    def flipy(self) -> bool:
        return False

    def get_canvas_width_height(self) -> tuple[float, float]:
        return self._figure.canvas.get_width_height()

    def points_to_pixels(self, points: Any) -> Any:
        return points * self._figure.dpi / 72
