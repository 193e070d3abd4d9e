"""Makes the lessons work on the site: recorded demos, answer boxes, and a notebook to download."""

import ast
import hashlib
import json
import re
import shutil
from fnmatch import fnmatch
from html import escape
from pathlib import Path
from typing import Any

import nbformat
from sphinx.application import Sphinx
from sphinx.errors import SphinxError
from sphinx.util import logging

from hyptest.exercises.checker.catalogue import catalogue, find
from hyptest.exercises.checker.saved import checked_names
from hyptest.player.batch import record_all
from hyptest.player.controls import CannotShow
from hyptest.player.lessons import STILL, demo_jobs
from hyptest.player.page import static_text
from hyptest.player.recording import Recording

STILL_NOTE = re.compile(r'(<p class="ht-still-note">).*?(</p>)')
#: It hides a still picture beside a live widget. Here it would only slow each step of a slider.
STAND_IN_STYLE = re.compile(r"<style>[^<]*-stand-in[^<]*</style>")
CAPTION = r"\1The demo at its starting values. Its sliders need JavaScript, or the notebook.\2"
DOWNLOAD = '<a href="{0}.ipynb" download>download this lesson</a>'
INSTALL = '<a href="../docs/install.html">install the course</a>'
ON_THE_SITE = f"""```{{note}}
The sliders work on this page: drag them, or step them with the arrow keys. Some stop only at chosen
values. Answers that are a number or a choice are checked here too. To run or change the code,
{DOWNLOAD} and {INSTALL}.
```"""
#: What only Jupyter can do, and the words that the page has in its place.
ONLY_IN_JUPYTER = {
    "function": "Your code is checked in Jupyter",
    "workings": "You can check your result here. The code above runs in Jupyter",
    "upload": "This page shows the example file. The button for your own is in Jupyter",
}

#: The opening tag of each recorded demo, by its lesson and the index of its cell.
demo_tags: dict[tuple[str, int], str] = {}


def lessons(app: Sphinx) -> list[str]:
    return sorted(name for name in app.env.found_docs if name.startswith("notebooks/"))


def record_demos(app: Sphinx, *_: object) -> list[str]:
    """Write the recordings, and have every lesson read again: its Python may have changed."""
    jobs = {
        (name, index): job
        for name in lessons(app)
        if fnmatch(Path(name).name, app.config.live_lessons)
        for index, job in demo_jobs(Path(app.env.doc2path(name))).items()
    }
    try:
        recordings = record_all(list(jobs.values())) if jobs else []
    except CannotShow as error:
        raise SphinxError(str(error)) from None
    folder = Path(app.outdir, "_static", "recordings")
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for (place, job), recording in zip(jobs.items(), recordings, strict=True):
        demo_tags[place] = write_recording(recording, folder)
        if recording.failures:
            logging.getLogger(__name__).warning(f"{job.name} fails at some settings")
    for name in "player.js", "player.css":
        (folder.parent / name).write_text(static_text(name), "utf-8")
    return lessons(app)


def write_recording(recording: Recording, folder: Path) -> str:
    """Write a demo's frames, and give the tag that makes its still picture live."""
    # Named for its contents, so that no browser pairs a new page with frames that it has kept.
    name = f"{hashlib.sha256(recording.packed.encode()).hexdigest()[:16]}.js"
    write_script(folder / name, recording.packed)
    demo = json_attribute(recording.demo)
    return f'<div class="ht-still" data-demo={demo} data-frames="../_static/recordings/{name}">'


def write_script(path: Path, text: str) -> None:
    """Store `text` in a script, the only kind of data that a page at a file: address may load."""
    path.write_text(f"document.currentScript.stored = {json.dumps(text)};\n")


def json_attribute(value: Any) -> str:
    return f'"{escape(json.dumps(value, separators=(",", ":")))}"'


def prepare_lesson(app: Sphinx, name: str, source: list[str]) -> None:
    """Put in what is live here, and drop the outputs that make sense only with a kernel."""
    if name not in lessons(app):
        return
    lesson, stem = nbformat.reads(source[0], 4), Path(name).name
    for index, cell in enumerate(lesson.cells):
        if cell.cell_type != "code":
            continue
        cell.outputs = [output for output in cell.outputs if worth_showing(output)]
        for output in cell.outputs:
            if html := output.get("data", {}).get("text/html"):
                html = html.replace(STILL, demo_tags.get((name, index), STILL))
                html = STAND_IN_STYLE.sub("", html)
                output.data["text/html"] = STILL_NOTE.sub(CAPTION, html)
        exercises = [each for each in checked_names(cell.source) if each in catalogue()]
        added = [answer_box(exercise, cell.source, stem) for exercise in exercises]
        if "upload_button(" in cell.source:
            added.append(in_jupyter("upload", stem))
        for html in added:
            cell.outputs.append(nbformat.v4.new_output("display_data", {"text/html": html}))
    note = ON_THE_SITE.replace("{0}", stem)
    lesson.cells.insert(1, nbformat.v4.new_markdown_cell(note))
    source[0] = nbformat.writes(lesson)


def worth_showing(output: nbformat.NotebookNode) -> bool:
    """False for what is left of a widget, and for the check of an untouched exercise."""
    text = output.get("data", {}).get("text/plain")
    return text is None or not re.search(r"\A\Z|use this upload button|Not attempted yet", text)


def in_jupyter(what: str, lesson: str) -> str:
    way = f"{DOWNLOAD.format(lesson)} and {INSTALL}"
    return f'<p class="ht-in-jupyter">{ONLY_IN_JUPYTER[what]}: {way}.</p>'


def answer_box(exercise: str, source: str, lesson: str) -> str:
    """What the page's script makes into a form or, for a function, how to get the notebook."""
    table = find(exercise).lookup()
    if table["kind"] == "function":
        return in_jupyter("function", lesson)
    # The cell's own names for the answers label the boxes.
    statements = ast.parse(source).body
    blanks = [re.fullmatch(r"(\w+) = \.\.\.", ast.unparse(line)) for line in statements[:-1]]
    checked = re.findall(r"\w+", ast.unparse(statements[-1]).partition(",")[2])
    size = table.get("size", 1)
    table["labels"] = checked if len(checked) == size else [f"Number {k + 1}" for k in range(size)]
    table["replaces_code"] = all(blanks)
    box = (
        f'<div class="ht-exercise" data-exercise={json_attribute(table)}>'
        "<p>Checking your answer here needs JavaScript.</p></div>"
    )
    return box if all(blanks) else box + in_jupyter("workings", lesson)


def offer_notebooks(app: Sphinx, error: Exception | None) -> None:
    for name in [] if error else lessons(app):
        copy = shutil.copyfile(app.env.doc2path(name), Path(app.outdir, f"{name}.ipynb"))
        write_script(copy.with_suffix(".ipynb.js"), copy.read_text("utf-8"))


def setup(app: Sphinx) -> None:
    app.add_config_value("live_lessons", "*", "")
    app.add_css_file("player.css", priority=400)
    app.add_js_file("player.js", priority=400, loading_method="defer")
    app.connect("env-get-outdated", record_demos)
    app.connect("source-read", prepare_lesson)
    app.connect("build-finished", offer_notebooks)
