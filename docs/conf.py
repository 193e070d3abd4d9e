"""Settings for the web site. Build it in the top folder of a clone with

    sphinx-build -W -c docs . build/site

The whole clone is the source, so that a relative link means the same here as in JupyterLab.
Recording the demos takes minutes: ``-D live_lessons='05*'`` leaves those of other lessons still.
"""

import sys
from importlib import import_module, metadata
from inspect import getmembers, ismodule
from pathlib import Path

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

sys.path.append(str(Path(__file__).parent / "_extensions"))

project = "hyptest"
release = metadata.version(project)
extensions = [
    "myst_nb",
    "sphinx.ext.autodoc",
    "sphinx.ext.autosummary",
    "sphinx.ext.napoleon",
    "sphinx.ext.mathjax",
    "sphinx-mathjax-offline",
    "formulas",
    "live_lessons",
]

root_doc = "docs/index"
include_patterns = [
    "docs/*.md",
    "docs/*.rst",
    "notebooks/[0-9][0-9]_*.ipynb",
    "coursework/README.md",
    "CHANGELOG.md",
    "CONTRIBUTING.md",
]
exclude_patterns = [".*", "build"]  # spares a walk through .venv

nb_execution_mode = "off"
nb_merge_streams = True
myst_enable_extensions = ["dollarmath"]
myst_dmath_double_inline = True
myst_heading_anchors = 3

default_role = "code"
autodoc_default_options = {"members": True}
autodoc_typehints = "description"
autodoc_typehints_description_target = "documented_params"
autodoc_preserve_defaults = True
autosummary_generate = False
napoleon_google_docstring = False
napoleon_use_ivar = True
napoleon_use_rtype = False
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = "Choosing between two hypotheses"
pygments_dark_style = "github-dark"
html_static_path = ["_static"]
html_css_files = ["site.css"]
html_js_files = [(name, {"defer": "defer"}) for name in ("site.js", "answers.js")]
html_extra_path = ["index.html"]
html_copy_source = False
html_show_copyright = False


def keep_first_words(
    app: Sphinx, what: str, name: str, _: object, __: object, lines: list[str]
) -> None:
    """Napoleon takes whatever precedes an attribute's first colon for its type: give it nothing."""
    if what in ("attribute", "data", "property") and lines and lines[0]:
        lines[0] = f": {lines[0]}"


def unlink_other_files(app: Sphinx, page: nodes.document) -> None:
    """Keep only the text of a link to a file that is not a page.

    Sphinx would publish the file as a download, and it might hold the coursework's solutions.
    """
    for link in list(page.findall(addnodes.download_reference)):
        link.replace_self(link.children)
    for link in list(page.findall(addnodes.pending_xref)):
        if link["reftype"] != "myst" or link["reftarget"] in app.env.found_docs:
            continue
        # MyST has checked that a "doc" exists. Any other target may be a folder.
        folder = Path(app.env.relfn2path(link["reftarget"])[1])
        if link["refdomain"] == "doc" or folder.is_dir():
            link.replace_self(link.children)


class PublicNames(SphinxDirective):
    """``.. public-names:: PACKAGE`` gives a table of all that it offers, then an entry for each."""

    required_arguments = 1

    def run(self) -> list[nodes.Node]:
        package = import_module(self.arguments[0])
        table, entries = "", ""
        for name, value in getmembers(package):
            if name.startswith("_") or ismodule(value):
                continue
            if callable(value):
                table += f"   {name}\n"
                entries += f".. auto{'class' if isinstance(value, type) else 'function'}:: {name}\n"
            else:
                entries += f".. data:: {name}\n   :value: {value!r}\n"
        return self.parse_text_to_nodes(
            f".. automodule:: {package.__name__}\n   :no-members:\n\n"
            f".. autosummary::\n   :nosignatures:\n\n{table}\n{entries}"
        )


def setup(app: Sphinx) -> None:
    app.add_directive("public-names", PublicNames)
    app.connect("autodoc-process-docstring", keep_first_words, priority=400)  # before Napoleon
    app.connect("doctree-read", unlink_other_files, priority=400)  # before downloads are collected
