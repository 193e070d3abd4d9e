"""A slider's move to the new picture on screen, at pixel ratio 2.

The site and the lecture are recorded from nothing, which takes minutes, unless HYPTEST_CACHE names
a cache to use.
"""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
import numpy as np
from jupyter_browser import drag, jupyter_lab, open_notebook, open_window, run_command
from lecture_browser import COMMAND, lecturing
from lesson_files import DEMOS, FOLDER

from .harness import Row, duration, figures

IMPORTS = """
import io, ipywidgets as widgets, matplotlib.pyplot as plt, numpy as np
from PIL import Image
from hyptest import demos
%config InlineBackend.figure_format = "retina"
x = np.linspace(-4, 6, 300)
def curves(d):
    f0, f1 = np.exp(-x**2 / 2), np.exp(-(x - d)**2 / 2)
    return [(f0, f1), (f0 / (f0 + f1), f1 / (f0 + f1))]
def two_panels(d):
    figure, axes = plt.subplots(1, 2, figsize=(10.7, 3.6))
    lines = [ax.plot(x, y)[0] for ax, pair in zip(axes, curves(d)) for y in pair]
    for ax in axes:
        ax.set(xlabel="r", ylabel="density")
    return figure, lines
def slider():
    return widgets.FloatSlider(2, min=0, max=4, step=0.05)
"""
INTERACT = """
@widgets.interact(d=slider())
def draw(d):
    two_panels(d)
    plt.show()
"""
ROUND_TRIP = """
tiny, control = widgets.Image(width=8), slider()
def recolour(change):
    file = io.BytesIO()
    Image.new("L", (8, 8), round(60 * change.new)).save(file, "png")
    tiny.value = file.getvalue()
control.observe(recolour, "value")
widgets.VBox([control, tiny])
"""
IPYMPL = """
%matplotlib widget
with plt.ioff():
    figure, lines = two_panels(2)
def move(change):
    for line, y in zip(lines, [y for pair in curves(change.new) for y in pair]):
        line.set_ydata(y)
    figure.canvas.draw_idle()
control = slider()
control.observe(move, "value")
widgets.VBox([control, figure.canvas])
"""
MEMORY = "import gc, psutil; gc.collect(); print(psutil.Process().memory_info().rss / 1e6)"

NAMES = list(dict.fromkeys(DEMOS))
STEPS, PEER_STEPS = 60, 10
# Steps a slider by its arrow keys. Each step that brings a new picture gives two times: to the
# frame that paints the last of it, and to that frame's presentation, from Chromium's Element
# Timing. That covers only images and text, so a demo's shapes are timed by the read-out, which is
# part of the same HTML: the mark makes even the web player write that label afresh. ipympl's
# canvas gets its painting for both. Uneven pauses avoid the frame rhythm.
TIME_STEPS = """async (slider, [steps, pause]) => {
  const output = slider.closest('.jp-Cell-outputArea, .ht-player');
  const find = css => output.querySelector(css), native = slider.querySelector('[type=range]');
  const handle = native ?? slider.querySelector('.noUi-handle'), times = [];
  const where = () => native?.value ?? handle.parentNode.style.transform;
  const sleep = time => new Promise(resolve => setTimeout(resolve, time));
  const look = () => ({image: find('img')?.src, shapes: find('.ht-shapes')?.innerHTML});
  const keys = ['ArrowRight', 'ArrowLeft'];
  const press = () => {
    if (!native) return handle.dispatchEvent(new KeyboardEvent('keydown', {key: keys[0]}));
    native.stepUp(keys[0] == 'ArrowRight' ? 1 : -1);  // a made-up key does not move one of these
    native.dispatchEvent(new Event('input'));
  };
  let shown = () => {};
  const mark = () => {
    find('img')?.setAttribute('elementtiming', 'image');
    find('.ht-number > div, .ht-readout td')?.setAttribute('elementtiming', 'shapes');
  };
  const marker = new MutationObserver(mark);
  marker.observe(output, {childList: true, subtree: true});
  const timer = new PerformanceObserver(list => list.getEntries().forEach(entry => shown(entry)));
  timer.observe({type: 'element'});
  const context = CanvasRenderingContext2D.prototype, drawImage = context.drawImage;
  context.drawImage = function (...all) {
    drawImage.apply(this, all);
    requestAnimationFrame(() => {
      shown({identifier: 'canvas', paintTime: performance.now(), renderTime: performance.now()});
    });
  };
  mark();
  handle.focus();
  for (let step = 0; step < steps; step++) {
    const before = look(), entries = {}, start = performance.now();
    const changed = () => Object.entries(look()).filter(([part, now]) => now != before[part]);
    await new Promise(resolve => {
      shown = entry => {
        if (entry.paintTime < start) return;
        entries[entry.identifier] ??= entry;
        if (changed().every(([part]) => entries[part])) resolve();
      };
      setTimeout(resolve, 700);
      const place = where();
      press();
      if (where() == place) {  // at an end, so turn back
        keys.reverse();
        press();
      }
    });
    await sleep(pause * (1 + step * 0.618 % 1));
    const ends = entries.canvas ? [entries.canvas] : changed().map(([part]) => entries[part]);
    const last = time => (Math.max(...ends.map(end => end?.[time] ?? Infinity)) - start) / 1000;
    if (ends.length) times.push([last('paintTime'), last('renderTime')]);
    else if (step > 2 && !times.length) break;  // this slider changes only the read-out
  }
  marker.disconnect();
  timer.disconnect();
  context.drawImage = drawImage;
  return times;
}"""
TIME_SETTLING = """demo => {
  window.pictures = [];
  document.addEventListener('mousemove', () => window.lastMove = performance.now(), true);
  new MutationObserver(() => requestAnimationFrame(() => pictures.push(performance.now())))
    .observe(demo.querySelector('.ht-overlay'), {childList: true, subtree: true});
}"""
# Seconds from a jump to a demo whose frames have not been fetched to the frame that shows one.
TIME_LOADING = """async demo => {
  const start = performance.now(), frame = () => new Promise(requestAnimationFrame);
  demo.scrollIntoView({block: 'center', behavior: 'instant'});
  while (!demo.querySelector('.ht-shapes')) await frame();
  await frame();
  return (performance.now() - start) / 1000;
}"""
# Moves a slider at each of the screen's frames. Gives the share of moves whose picture was in
# place within that frame, and the frames in a second. Neighbouring positions may look alike, so
# each picture is compared with the one that its position shows when given time.
TIME_DRAG = """async slider => {
  const input = slider.querySelector('input'), frame = () => new Promise(requestAnimationFrame);
  const find = css => slider.closest('.ht-player').querySelector(css);
  const look = () => find('img').src + find('.ht-frame').innerHTML;
  const start = await frame(), moves = 120, seen = [], settled = {};
  let now, direction = 1;
  for (let move = 0; move < moves; move++) {
    if (input.value == (direction > 0 ? input.max : 0)) direction = -direction;
    input.stepUp(direction);
    input.dispatchEvent(new Event('input'));
    now = await frame();
    seen.push([input.value, look()]);
  }
  for (const position of new Set(seen.map(([position]) => position))) {
    input.value = position;
    input.dispatchEvent(new Event('input'));
    await new Promise(resolve => setTimeout(resolve, 50));
    settled[position] = look();
  }
  if (new Set(Object.values(settled)).size < 2) throw new Error('The picture never changed.');
  const shown = seen.filter(([position, picture]) => picture == settled[position]);
  return [shown.length / moves, 1000 * moves / (now - start)];
}"""


@contextmanager
def _notebook(page: Any, *sources: str) -> Iterator[None]:
    with TemporaryDirectory() as folder, jupyter_lab(folder) as url:
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        cells = [nbformat.v4.new_code_cell(source) for source in (IMPORTS, *sources)]
        nbformat.write(
            nbformat.v4.new_notebook(cells=cells, metadata=kernel), Path(folder, "b.ipynb")
        )
        open_notebook(page, url("b.ipynb"))
        _run_cell(page, 0)
        yield
        page.goto("about:blank")


def _run_cell(page: Any, index: int) -> Any:
    page.evaluate("k => jupyterapp.shell.currentWidget.content.activeCellIndex = k", index)
    run_command(page, "notebook:run-cell")
    return page.locator(".jp-Cell").nth(index).locator(".jp-Cell-outputArea")


def _sliders_of_cell(page: Any, cell: int) -> Any:
    output = _run_cell(page, cell)
    output.locator(".noUi-handle").first.wait_for()
    output.evaluate("output => output.scrollIntoView({block: 'center'})")
    page.wait_for_timeout(700)
    return output.locator(".widget-hslider")


def _race(sliders: Any, interact: Any) -> np.ndarray:
    """The slowest slider's median times to paint and to present, then the same for `interact`.

    A machine's speed drifts within minutes, so `interact` is timed just before and just after.
    """

    def steps(slider: Any, count: int) -> list[list[float]]:
        slider.page.bring_to_front()
        return slider.evaluate(TIME_STEPS, [count, 50])

    peer = steps(interact, PEER_STEPS)
    runs = [steps(slider, STEPS) for slider in sliders.all()]
    peer += steps(interact, PEER_STEPS)
    sliders.page.bring_to_front()
    slowest = np.max([np.median(times, axis=0) for times in runs if times], axis=0)
    return np.array([slowest, np.median(peer, axis=0)])


def _row(name: str, times: np.ndarray, ratios: np.ndarray) -> Row:
    return {
        "Slider": name,
        "Painted": duration(times[0]),
        "Times as fast": figures(ratios[0]),
        "Presented": duration(times[1]),
        "Times as fast, presented": figures(ratios[1]),
    }


def _one_race(name: str, race: np.ndarray) -> Row:
    return _row(name, race[0], race[1] / race[0])


def _summary(place: str, races: list[np.ndarray]) -> Iterator[Row]:
    times, peer = np.swapaxes(races, 0, 1)
    ratios = peer / times
    yield _row(f"`interact`, beside the {place}", np.median(peer, axis=0), np.ones(2))
    yield _row(f"**median demo, {place}**", *np.median([times, ratios], axis=1))
    yield _one_race(f"**worst demo, {place}**", races[ratios[:, 1].argmin()])


def _in_jupyter(page: Any, interact: Any) -> Iterator[Row]:
    with _notebook(page, ROUND_TRIP, *(f"demos.{name}()" for name in NAMES), IPYMPL):

        def race(cell: int) -> np.ndarray:
            return _race(_sliders_of_cell(page, cell), interact)

        yield _one_race("round trip with a tiny picture", race(1))
        races = []
        for cell, name in enumerate(NAMES, 2):
            races.append(race(cell))
            yield _one_race(f"`{name}`", races[-1])
        yield from _summary("notebook", races)
        yield _one_race("ipympl", race(len(NAMES) + 2))


def _each_slide(page: Any, address: str, interact: Any) -> list[np.ndarray]:
    races = []
    page.goto(address)
    for _ in page.locator(".ht-titles option").all():
        page.locator(".ht-shapes").wait_for()
        races.append(_race(page.locator(".ht-slider"), interact))
        page.keyboard.press("PageDown")
    page.goto("about:blank")
    return races


def _in_a_served_lecture(page: Any, interact: Any) -> Iterator[Row]:
    with lecturing() as (_, address):
        yield from _summary("served lecture", _each_slide(page, address, interact))


def _in_an_exported_lecture(page: Any, interact: Any) -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        file, env = Path(folder, "lecture.html"), {"HYPTEST_CACHE": folder, **os.environ}
        subprocess.run([*COMMAND, f"--export={file}"], env=env, check=True, stdout=sys.stderr)
        yield from _summary("exported lecture", _each_slide(page, file.as_uri(), interact))


def _build_site(site: Path) -> float:
    """Seconds to build the site. The recordings' cache is beside it."""
    start, env = time.perf_counter(), {"HYPTEST_CACHE": str(site.parent), **os.environ}
    command = [sys.executable, "-m", "sphinx", "-q", "-c", "docs", ".", str(site)]
    subprocess.run(command, cwd=FOLDER.parent, env=env, check=True)
    return time.perf_counter() - start


def _on_the_site(page: Any, interact: Any) -> Iterator[Row]:
    races, loads, drags = [], [], []
    with TemporaryDirectory() as folder:
        site = Path(folder, "site")
        builds = _build_site(site), _build_site(site)
        sizes = [path.stat().st_size / 1e6 for path in site.glob("_static/recordings/*")]
        for lesson in sorted(site.glob("notebooks/*.html")):
            for k in range(lesson.read_text("utf-8").count("data-frames=")):
                page.goto("about:blank")  # so that no neighbour has loaded this demo
                page.goto(lesson.as_uri())
                page.evaluate("window.MathJax?.startup.promise")
                demo = page.locator(".ht-player").nth(k)
                loads.append(demo.evaluate(TIME_LOADING))
                page.wait_for_timeout(700)
                sliders = demo.locator(".ht-slider")
                races.append(_race(sliders, interact))
                drags += [slider.evaluate(TIME_DRAG) for slider in sliders.all()]
    yield from _summary("web site", races)
    shares, rates = np.transpose(drags)
    for test, result in {
        "building it, with every recording": duration(builds[0]),
        "building it again": duration(builds[1]),
        f"all {len(sizes)} recordings; the largest": f"{sum(sizes):.1f} MB, {max(sizes):.2f} MB",
        "a demo's loading, median and slowest": ", ".join(
            map(duration, [median(loads), max(loads)])
        ),
        "frames of a drag with their own picture, on the worst slider": f"{min(shares):.0%}",
        "frames a second in a drag, median and worst": f"{median(rates):.0f}, {min(rates):.0f}",
    }.items():
        yield {"The site": test, "Result": result}


def _endurance(page: Any) -> Iterator[Row]:
    with _notebook(page, "demos.map_rule()", MEMORY):

        def growth(work: Any, rounds: int) -> str:
            work(10)  # a few rounds first, to fill the caches
            before = float(_run_cell(page, 2).locator("pre").inner_text())
            work(rounds)
            return f"{float(_run_cell(page, 2).locator('pre').inner_text()) - before:+.1f} MB"

        demo = _run_cell(page, 1).locator(".ht-demo")
        slider = demo.locator(".widget-hslider").first
        demo.evaluate(TIME_SETTLING)
        lags, gaps = [], []
        for end in (0.95, 0.05) * 5:
            drag(page, slider, end, steps=20)
            page.wait_for_timeout(700)
            pictures, last_move = page.evaluate("[pictures.splice(0), lastMove]")
            lags.append((pictures[-1] - last_move) / 1000)
            gaps.append(np.diff(pictures).mean() / 1000)
        yield {"Test": "between the pictures of a quick drag", "Result": duration(median(gaps))}
        yield {"Test": "end of a quick drag to the last picture", "Result": duration(median(lags))}
        moves = growth(lambda rounds: slider.evaluate(TIME_STEPS, [rounds, 0]), 1000)
        yield {"Test": "kernel memory over 1,000 moves", "Result": moves}
        runs = growth(lambda rounds: [_run_cell(page, 1) for _ in range(rounds)], 50)
        yield {"Test": "kernel memory over 50 runs of the cell", "Result": runs}


def measure() -> Iterator[Row]:
    with open_window() as page, _notebook(peer := page.context.new_page(), INTERACT):
        interact = _sliders_of_cell(peer, 1)
        for place in _in_jupyter, _in_a_served_lecture, _in_an_exported_lecture, _on_the_site:
            yield from place(page, interact)
        yield from _endurance(page)
