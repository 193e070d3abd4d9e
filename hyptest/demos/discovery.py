"""The demos of lesson 08."""

from functools import cache

import numpy as np
from scipy import stats

from .. import p_to_sigma, sigma_to_p
from ..arguments import Floats
from ..plots import CUT, H1, INK, RED, Area, legend_above
from .engine.canvas import panels
from .engine.controls import choice, new_sample, slider, stops
from .engine.demo import Demo
from .engine.readout import Readout, chance
from .engine.starting import Start, course_demo

__all__ = ["exposure"]

#: The background and the signal that each search expects in a year.
_SEARCHES = {"Many events": (100, 30), "Few events": (0.5, 3)}
#: Where to draw a significance of −∞, which is what no events at all give.
_FLOOR = -3.0


def _significance(counts: Floats, background: Floats) -> Floats:
    """Of the count at each exposure. A `Comparison` for each would be too slow for a slider."""
    return np.asarray(p_to_sigma(stats.poisson.sf(counts - 1, background)))


def _forecast(background: Floats, signal: Floats) -> tuple[Floats, Floats]:
    """At each exposure, five quantiles of the significance, and the chance that it reaches 5σ."""
    expected = background + signal
    counts = stats.poisson.ppf(stats.norm.cdf([[-2], [-1], [0], [1], [2]]), expected)
    most_below_five_sigma = stats.poisson.isf(sigma_to_p(5), background)
    return _significance(counts, background), stats.poisson.sf(most_below_five_sigma, expected)


def _in_sigma(z: float) -> str:
    return f"{z:z.1f}σ" if np.isfinite(z) else "none (p = 1)"


@course_demo
def exposure(start: Start) -> Demo:
    """One counting experiment gathers data, over the significance that it could expect.

    >>> exposure().readout["Median if H1"]
    '4.0σ'
    """
    controls = start(
        search=choice("Search", list(_SEARCHES)),
        truth=choice("Truth", ["H1: a signal", "H0: no signal"]),
        years=slider("Exposure (years)", 0.05, 6, value=2, step=0.05, limits=(0.001, 30)),
        seed=new_sample(seed=1),
    )
    figure, (left, right) = panels(2, width_ratios=[3, 2])
    times = np.array(stops(controls["years"]))
    forecast = cache(lambda search: _forecast(*np.outer(_SEARCHES[search], times)))
    span, highest = (0, 1.025 * times[-1]), 11 * np.sqrt(times[-1] / 6)
    left.set(xlim=span, ylim=(_FLOOR, highest), ylabel="Significance against H0 (σ)")
    right.set(xlim=span, ylim=(0, 1.03), ylabel="Chance of 5σ if H1 is true")
    (median,) = left.plot([], [], **H1, label="median if H1")
    inner = Area(left, color=RED, alpha=0.3, label="68%")
    outer = Area(left, color=RED, alpha=0.13, label="95%")
    (path,) = left.plot([], [], color=INK, linewidth=1.5, marker="o", markevery=[-1], label="seen")
    left.axhline(5, **CUT)
    legend_above(left)
    (power,) = right.plot([], [], **H1)
    (today,) = right.plot([], [], "o", color=INK)
    for ax in (left, right):
        ax.set_xlabel("Exposure (years)")

    def update(search: str, truth: str, years: float, seed: int) -> Readout:
        background, signal = _SEARCHES[search]
        quantiles, powers = forecast(search)
        drawn = np.maximum(quantiles, _FLOOR)
        median.set_data(times, drawn[2])
        inner.set(times, drawn[3], drawn[1])
        outer.set(times, drawn[4], drawn[0])
        power.set_data(times, powers)

        now = abs(times - years).argmin()
        rate = background + signal if truth.startswith("H1") else background
        counts = np.random.default_rng(seed).poisson(rate * np.diff(times, prepend=0)).cumsum()
        z = _significance(counts, background * times)
        path.set_data(times[: now + 1], np.maximum(z[: now + 1], _FLOOR))
        today.set_data([years], [powers[now]])
        return {
            "Events seen": f"{counts[now]}",
            "H0 expects": f"{background * years:.4g}",
            "Significance seen": _in_sigma(z[now]),
            "Highest so far": _in_sigma(z[: now + 1].max()),
            "Median if H1": _in_sigma(quantiles[2, now]),
            "Chance of 5σ if H1": chance(powers[now], ".0%"),
        }

    return Demo(
        figure,
        update,
        "Left: the expected significance grows as the square root of the exposure, in bands of "
        "constant width, and one experiment wanders among them. Right: the chance of reaching five "
        "sigma passes one half at three years.",
        **controls,
    )
