"""The demos of lesson 05."""

from functools import lru_cache

import numpy as np
from scipy import special

from .. import Comparison, Toys
from ..datasets import lyons_toy as predictions
from ..plots import BLUE, CUT, H0, H1, INK, RED, legend_above
from ..results import Table
from .engine.canvas import panels
from .engine.controls import ends, new_sample, slider, steps
from .engine.demo import Demo
from .engine.readout import Readout, chance
from .engine.starting import Start, course_demo

__all__ = ["chi2_scatter", "lyons_toy"]

#: How often Lyons' cut, at 130 for 100 bins, rejects the true hypothesis.
_SIZE = special.chdtrc(100, 130)


def _toy(amplitude: float, events: float, bins: int) -> Comparison:
    _, h0, h1 = predictions(amplitude, events / bins, bins)
    return Comparison(h0, h1, sigma=np.sqrt(events / bins))


def _experiments(pair: Comparison, n: int, seed: int) -> list[Toys]:
    return [pair.toys(n, truth=truth, rng=2 * seed + truth) for truth in (0, 1)]


@course_demo
def chi2_scatter(start: Start) -> Demo:
    """Both χ² of each of Lyons' experiments, with the cut on χ²(H0) and the cut on Δχ².

    >>> demo = chi2_scatter()
    >>> demo.set(delta_cut=-60)
    >>> demo.readout.rows[1]
    ('cut on Δχ²', '100.0%', '100.0%')
    """
    controls = start(
        chi2_cut=slider("Reject H0 if χ²(H0) is above", 60, 180, value=130, limits=(0, 300)),
        delta_cut=slider("Reject H0 if Δχ² is above", -60, 60, value=0, limits=(-120, 120)),
        seed=new_sample(),
    )
    _, h0, h1 = predictions()
    pair = Comparison(h0, h1, sigma=10)
    figure, ax = panels()
    span = np.add(ends(controls["chi2_cut"]), [-10, 10])
    ax.set(xlim=span, ylim=span, xlabel="χ²(H0), cosine", ylabel="χ²(H1), slope")
    clouds = [
        ax.plot([], [], "o", color=BLUE, mfc="none", ms=4, mew=0.9, label="H0 true")[0],
        ax.plot([], [], "+", color=RED, ms=5, mew=1, label="H1 true", rasterized=True)[0],
    ]
    upright = ax.axvline(130, **CUT, label="cut on χ²(H0)")
    (diagonal,) = ax.plot(span, span, color=INK, linewidth=1.4, label="cut on Δχ²")
    legend_above(ax, markerscale=1.6)

    # Rasterized, and left alone while the cuts move, the points need not be sent again.
    @lru_cache(maxsize=1)
    def scatter(seed: int) -> list[Toys]:
        runs = _experiments(pair, 500, seed)
        for cloud, toys in zip(clouds, runs, strict=True):
            cloud.set_data(*toys.chi2.T)
        return runs

    def update(chi2_cut: int, delta_cut: int, seed: int) -> Readout:
        runs = scatter(seed)
        upright.set_xdata([chi2_cut, chi2_cut])
        diagonal.set_ydata(span - delta_cut)
        rows = [
            ("cut on χ²(H0)", *(f"{np.mean(t.chi2[:, 0] > chi2_cut):.1%}" for t in runs)),
            ("cut on Δχ²", *(f"{np.mean(t.delta_chi2 > delta_cut):.1%}" for t in runs)),
        ]
        return Table(rows, header=("Share rejecting H0", "H0 true", "H1 true"))

    return Demo(
        figure,
        update,
        "Two long, thin clouds of points lie side by side along the diagonal. An upright line "
        "cuts through both of them, but a diagonal line passes between them.",
        **controls,
    )


@course_demo
def lyons_toy(start: Start) -> Demo:
    """Lyons' toy with its settings freed: χ²(H0) and Δχ² on one scale, and what each rejects.

    >>> lyons_toy().readout["λ"]
    '20.8'
    """
    counts = [100, 200, 500, 1000, 2000, 5000, 10_000, 20_000]
    totals = [1000, 1500, 2500, 4000, 5000, 7500, 10_000, 12_500, 15_000, 20_000]
    controls = start(
        amplitude=slider("Amplitude", 0.01, 0.07, value=0.05, step=0.005, limits=(0.001, 0.2)),
        events=steps("Events in all", totals, value=10_000, limits=(100, 200000)),
        bins=steps("Bins", [5, 10, 20, 50, 100, 200, 500, 1000], value=100, limits=(3, 2000)),
        experiments=steps("Experiments per theory", counts, value=500, limits=(10, 50000)),
        seed=new_sample(),
    )
    most_events, most_experiments = ends(controls["events"])[1], ends(controls["experiments"])[1]
    # Δχ² under H1 is √λ widths along, and needs five more for its own spread.
    lam = max(_toy(amplitude, most_events, 100).lam for amplitude in ends(controls["amplitude"]))
    # χ² goes much further with few bins, so only its place at the start is kept in view.
    first = _toy(*(controls[name].value for name in ("amplitude", "events", "bins")))
    chi2_reach = (first.lam + 6 * first.lam**0.5) / np.sqrt(2 * first.h0.size) + 3
    edges = np.arange(-4, max(14, lam**0.5 + 5, chi2_reach) + 0.5, 0.5)
    figure, axes = panels(2, sharey=True)
    outlines = [
        [
            ax.stairs(0 * edges[1:], edges, **look, linewidth=2, label=f"H{truth} true")
            for truth, look in enumerate((H0, H1))
        ]
        for ax in axes
    ]
    cuts = [ax.axvline(2, **CUT, label="cut") for ax in axes]
    for ax, name in zip(axes, ("χ²(H0) alone", "Δχ²"), strict=True):
        ax.set(xlim=edges[[0, -1]], ylim=(0, 0.72))
        ax.locator_params(axis="x", nbins=10, steps=[1, 2, 5, 10])
        ax.set_xlabel(f"{name}, in widths from H0's mean")
        legend_above(ax)
    axes[0].set_ylabel("Density of experiments")

    def update(amplitude: float, events: int, bins: int, experiments: int, seed: int) -> Readout:
        pair = _toy(amplitude, events, bins)
        lam = pair.lam
        # Always drawing the most keeps the first experiments the same as more are added.
        runs = _experiments(pair, int(most_experiments), seed)
        chi2 = np.array([toys.chi2[:experiments, 0] for toys in runs])
        delta = np.array([toys.delta_chi2[:experiments] for toys in runs])
        scaled = (chi2 - bins) / np.sqrt(2 * bins), (delta + lam) / (2 * np.sqrt(lam))
        limits = (special.chdtri(bins, _SIZE) - bins) / np.sqrt(2 * bins), -special.ndtri(_SIZE)
        for panel, cut, values, limit in zip(outlines, cuts, scaled, limits, strict=True):
            cut.set_xdata([limit, limit])
            for outline, row in zip(panel, values.clip(edges[0], edges[-1]), strict=True):
                outline.set_data(np.histogram(row, edges, density=True)[0])
        wrong_signs = np.sum(delta[0] > 0) + np.sum(delta[1] <= 0)
        return {
            "λ": f"{lam:.1f}",
            "χ² rejects a false H0": chance(np.mean(scaled[0][1] > limits[0]), ".1%"),
            "Δχ² rejects a false H0": chance(np.mean(scaled[1][1] > limits[1]), ".1%"),
            "Δχ² has the wrong sign": f"{wrong_signs:,} of {delta.size:,}",
        }

    return Demo(
        figure,
        update,
        "Left: the histograms of χ²(H0) under the two hypotheses overlap heavily. Right: on the "
        "same scale, those of Δχ² are more than four widths apart and barely touch.",
        **controls,
    )
