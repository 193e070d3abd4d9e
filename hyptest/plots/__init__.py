"""The course's Matplotlib style, and the figures that lessons share."""

from .shapes import Area, Bars, RegionStrip, legend_above
from .still import show
from .style import (
    BLUE,
    CUT,
    DATA,
    GREEN,
    GREY,
    H0,
    H1,
    H2,
    HYPOTHESES,
    INK,
    PURPLE,
    RED,
    YELLOW,
    styled,
    use_style,
)
from .verdict import draw_delta_chi2, save_pdf, verdict_figure

__all__ = [
    "BLUE",
    "CUT",
    "DATA",
    "GREEN",
    "GREY",
    "H0",
    "H1",
    "H2",
    "HYPOTHESES",
    "INK",
    "PURPLE",
    "RED",
    "YELLOW",
    "Area",
    "Bars",
    "RegionStrip",
    "draw_delta_chi2",
    "legend_above",
    "save_pdf",
    "show",
    "styled",
    "use_style",
    "verdict_figure",
]
