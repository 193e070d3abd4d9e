"""The numbers under a demo's picture. They are HTML, which is far quicker than drawn text."""

import math
import re
from collections.abc import Mapping
from html import escape

import numpy as np

from ...arguments import Floats
from ...results import NO_MATHS, Result, Table, format_cell

Part = Mapping[str, object] | Table | Result | str
#: Labelled numbers, a table, a sentence, or several of these one above the other.
Readout = Part | tuple[Part, ...] | None


#: A number of up to this many figures was typed or read from a file, so it is shown whole.
_TYPED_FIGURES = 7
#: Figures beyond these are rounding error.
_MOST_FIGURES = 12


def chance(p: float | Floats, spec: str = ".3f") -> str:
    """A probability in the format `spec`, such as ".1%", but never rounded to a certainty.

    >>> chance(0.25), chance(0.99997), chance(2e-6, ".1%"), chance(0)
    ('0.250', '> 0.999', '< 0.1%', '0.000')
    """
    if np.isnan(p):  # given something that never happens
        return "none"
    least = 10.0 ** -(int(spec[1:-1]) + 2 * spec.endswith("%"))
    if 0 < p <= least / 2:
        return f"< {least:{spec}}"
    return f"> {1 - least:{spec}}" if 1 - least / 2 <= p < 1 else f"{p:{spec}}"


def _written(value: object) -> str:
    """Like `format_cell`, with more figures where four would pass for a round number."""
    text = format_cell(value)
    if not isinstance(value, float | np.floating) or "e" in text:
        return text
    number = float(f"{float(str(value)):.{_MOST_FIGURES}g}")  # str, for a 32-bit float's digits
    if not math.isfinite(number) or number == float(text.replace(",", "")):
        return text
    if number == float(f"{number:.{_TYPED_FIGURES}g}"):
        return f"{number:,}"
    for figures in range(4, _MOST_FIGURES + 1):
        if float(f"{number:.{figures}g}") != float(f"{number:.2g}"):
            return text if figures == 4 else f"{float(f'{number:.{figures}g}'):,}"
    return text


def _text(value: object) -> str:
    """`value` as HTML, with a true minus sign at the front of each negative number."""
    return escape(re.sub(r"(?<![\w.])-(?=\d)", "−", _written(value)))


def _part_html(part: Part) -> str:
    if isinstance(part, Table | Result):
        return part._repr_html_()
    if not isinstance(part, Mapping):
        return f'<div class="ht-sentence" style="margin:4px 0">{_text(part)}</div>'
    # Styles are inline because Jupyter strips style sheets from a notebook it has not yet run.
    # Equal widths keep each number in its place while its digits change.
    tile = (
        '<div class="ht-number" style="display:inline-block;vertical-align:top;margin:3px 0;'
        "box-sizing:border-box;padding-right:0.9em;"
        f'min-width:8.5em;width:{99 // max(len(part), 1)}%">'
    )
    tiles = (
        f'{tile}<div style="font-size:90%">{escape(str(label))}</div>'
        f'<strong style="font-size:125%">{_text(value)}</strong></div>'
        for label, value in part.items()
    )
    return f"<div>{''.join(tiles)}</div>"


def _parts(readout: Readout) -> list[Part]:
    parts = readout if isinstance(readout, tuple) else (readout,)
    return [part for part in parts if part is not None]


def readout_text(readout: Readout) -> str:
    """The read-out as one line of words.

    >>> readout_text(({"Cut": 0.99997, "Announce": "H1"}, "That is all."))
    'Cut: 0.99997; Announce: H1. That is all.'
    """
    return " ".join(
        "; ".join(f"{label}: {_written(value)}" for label, value in part.items()) + "."
        if isinstance(part, Mapping)
        else " ".join(str(part).replace("\n", "; ").split())
        for part in _parts(readout)
    )


def readout_html(readout: Readout) -> str:
    """The read-out as HTML, in which all text stays text."""
    body = "".join(map(_part_html, _parts(readout)))
    return f'<div class="ht-readout {NO_MATHS}" style="line-height:1.35">{body}</div>'
