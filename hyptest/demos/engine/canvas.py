"""A figure that redraws only what has moved."""

from contextlib import nullcontext
from io import BytesIO
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.table import Cell
from PIL import Image

from ...plots.style import DPI, styled
from .snapshot import Snapshot
from .svg import Shape, Tracer


def panels(columns: int = 1, *, height: float = 3.3, **options: Any) -> tuple[Figure, Any]:
    """A figure of the demos' width and its axes, side by side. Options go to ``subplots``.

    >>> figure, (left, right) = panels(2, width_ratios=[2, 1])
    >>> len(figure.axes)
    2
    """
    figure = Figure(figsize=(9, height), dpi=DPI, layout="constrained")
    return figure, figure.subplots(ncols=columns, **options)


def _plotted(ax: Axes) -> list[Artist]:
    return sorted((*ax.collections, *ax.patches, *ax.lines, *ax.texts), key=Artist.get_zorder)


class Canvas:
    """Keeps the fixed parts of a figure as a background, and lays the moving parts over it.

    Nobody has to list the moving parts. Matplotlib marks an artist as stale when it changes, and
    the figure too, unless the artist is "animated". So a stale figure means that something in the
    background has changed: if that is a line, a patch or a text, it is animated from then on.
    Where Matplotlib leaves out a mark, the canvas adds it.
    """

    def __init__(self, figure: Figure) -> None:
        self.figure = figure
        figure.set_dpi(DPI)
        self._agg = FigureCanvasAgg(figure)
        self._tracer = Tracer(figure)
        self._background = None
        self._jpeg = b""
        #: The moving artists that the JPEG shows, or None if it must be made again.
        self._in_jpeg: list[Artist] | None = None
        #: How often the slow, full drawing was needed.
        self.full_draws = 0
        for artist in self._contents():
            artist.stale = False
        #: All that the background shows, and snapshots of the plotted artists that are pixels.
        self._fixed: list[Artist] = []
        self._in_background: list[Snapshot] = []
        self._painted: list[Snapshot] = []

    def _contents(self) -> list[Artist]:
        """Whatever can move, in the order of drawing."""
        return [artist for ax in self.figure.axes for artist in _plotted(ax)]

    def _mark_changes(self) -> None:
        for snapshot in self._in_background + self._painted:
            if snapshot.differs():
                snapshot.artist.stale = True
        if any(artist.stale for artist in self._fixed):  # an axis label does not tell the figure
            self.figure.stale = True

    def _draw_background(self) -> None:
        for artist in self._contents():
            if artist.stale:
                artist.set_animated(True)
                artist.set_in_layout(False)  # the axes must not shift as it moves
        self._in_jpeg = None
        # The first drawing makes the ticks, which later ones copy. Those may be on a callback's
        # thread, where swapping the global style would change the figures of a running cell.
        with nullcontext() if self.full_draws else styled():
            self._agg.draw()
        self._background = self._agg.copy_from_bbox(self.figure.bbox)
        self.full_draws += 1
        self._watch_background()

    def _watch_background(self) -> None:
        self._fixed = [artist for artist in self.figure.findobj() if not artist.get_animated()]
        plotted = [artist for ax in self._fixed if isinstance(ax, Axes) for artist in _plotted(ax)]
        plotted += [artist for artist in self._fixed if isinstance(artist, AxesImage | Cell)]
        self._in_background = [Snapshot(artist) for artist in plotted if not artist.get_animated()]
        for artist in self._fixed:
            artist.stale = False

    def _moving(self) -> list[Artist]:
        """The artists that the background, brought up to date, leaves out."""
        if not self.figure.stale:  # new limits would make a span seem to have moved
            self._mark_changes()
        if self._background is None or self.figure.stale:
            self._draw_background()
        return [artist for artist in self._contents() if artist.get_animated()]

    def _paint(self, artists: list[Artist]) -> Image.Image:
        self._in_jpeg = None  # drawing clears the stale marks that would show it to be out of date
        self._agg.restore_region(self._background)
        for artist in artists:
            self.figure.draw_artist(artist)
        self._painted = []
        self.figure.stale = False
        size, pixels = self._agg.get_width_height(), self._agg.buffer_rgba()
        return Image.frombuffer("RGBX", size, pixels, "raw", "RGBX", 0, 1)

    def draw(self) -> Image.Image:
        """The whole figure as it is now. The picture shares the canvas's memory."""
        return self._paint(self._moving())

    def layers(self) -> tuple[bytes, str]:
        """The figure for a browser: a JPEG, which seldom changes, and an SVG to lay over it.

        The SVG takes the moving artists from the top down, until one of them needs pixels.
        """
        artists, shapes = self._moving(), list[Shape]()
        while artists and (traced := self._tracer.trace(artists[-1])) is not None:
            shapes = traced + shapes
            artists.pop()
        if artists != self._in_jpeg or any(artist.stale for artist in artists):
            file = BytesIO()
            # A PNG would take ten times as long. Full colour, too, is only for what stays still.
            colour = "4:2:0" if artists else "4:4:4"
            self._paint(artists).save(file, "jpeg", quality=90, subsampling=colour)
            self._jpeg, self._in_jpeg = file.getvalue(), artists
            self._painted = [Snapshot(artist) for artist in artists]
        self.figure.stale = False
        return self._jpeg, self._tracer.svg(shapes)
