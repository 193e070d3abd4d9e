"""A lecturer's words as HTML: text stays text, and LaTeX becomes a drawing that needs no font."""

import re
import unicodedata
from contextlib import suppress
from html import escape
from xml.etree.ElementTree import tostring

# In a string without an r before it, Python turns the start of \alpha, \beta, \frac, \vec, \rho,
# \theta and \nu into a control character. A real new line, and tabs that indent one, are left.
_SWALLOWED = re.compile(
    r"[\a\b\f\v]|\r(?=[a-z])|(?<![\n\t])\t(?=[a-z])"
    r"|\n(?=(?:u|e|eq|eg|abla|ot|otin|leq|geq|mid)(?![a-zA-Z]))"
)
_LETTERS = dict(zip("\a\b\f\v\r\t\n", "abfvrtn", strict=True))

_MATHS = re.compile(
    r"""\\\$                                          # a dollar sign, escaped
    | \$\$(.+?)\$\$ | \\\((.+?)\\\) | \\\[(.+?)\\\]
    | \$(?![\ ,.;])((?:\\.|[^$\\])+)(?<![\ (])\$(?!\d)   # hugged by its signs, as no two prices are
    | \$([^$]*[\\^_=<>\a\b\f\v\r\t][^$]*|\ *[^\W\d]\ *)\$(?!\d)  # or plainly a formula
    """,
    re.VERBOSE | re.DOTALL,
)
_COMMAND = re.compile(r"\\([a-zA-Z]+) ?")
#: The font size at which a formula is drawn. Its lengths are then given in ems.
_SIZE = 24


def _mended(latex: str) -> str:
    return _SWALLOWED.sub(lambda found: "\\" + _LETTERS[found[0]], latex)


def split_maths(text: str) -> list[str]:
    r"""Words and formulas by turns, starting with words.

    >>> split_maths("Is $\alpha$ worth $5 and $200, or $ x $?")
    ['Is ', '\\alpha', ' worth $5 and $200, or ', ' x ', '?']
    """
    text, parts, end = str(text), [""], 0
    for found in _MATHS.finditer(text):
        parts[-1] += text[end : found.start()]
        if found.lastindex:
            parts += [_mended(found[found.lastindex]), ""]
        else:
            parts[-1] += "$"
        end = found.end()
    parts[-1] += text[end:]
    return parts


def plain_text(text: str) -> str:
    r"""`text` for a menu or a message, where nothing can be typeset.

    >>> plain_text(r"The size $\alpha$ of $\Delta \chi^2$")
    'The size α of Δχ^2'
    """
    parts = enumerate(split_maths(text))
    return "".join(_COMMAND.sub(_letter, part) if k % 2 else part for k, part in parts)


def _letter(command: re.Match[str]) -> str:
    """The Greek letter that a LaTeX command names, or else the command."""
    name = command[1].upper().replace("LAMBDA", "LAMDA")  # Unicode's spelling
    with suppress(KeyError):
        letter = unicodedata.lookup(f"GREEK SMALL LETTER {name}")
        return letter if command[1].islower() else letter.upper()
    return command[0]


def text_html(text: str) -> str:
    """Plain text, with any LaTeX between dollar signs, as HTML."""
    parts = enumerate(split_maths(text))
    return "".join(formula_html(part) if k % 2 else escape(part) for k, part in parts)


def formula_html(latex: str) -> str:
    """LaTeX as an SVG that sits on the line of text, or as its source if it cannot be read."""
    import ziamath  # slow to import, and only a lecture needs it

    latex = _mended(latex or "").strip()
    if enclosed := re.fullmatch(r"\$+([^$]+)\$+", latex):
        latex = enclosed[1]
    if not latex:
        return ""
    ziamath.config.svg2 = False  # which would give glyphs ids, and those clash within a page
    # ziamath reads the inside of \text as XML.
    safe = re.sub(r"\\text\w*\{[^{}]*\}", lambda found: escape(found[0], quote=False), latex)
    try:
        svg = ziamath.Latex(safe, size=_SIZE, inline=True, color="currentColor").svgxml()
    except Exception:  # its parsers' errors share no class
        return f'<code title="This LaTeX cannot be read">{escape(latex)}</code>'
    _, top, width, height = (float(length) / _SIZE for length in svg.attrib["viewBox"].split())
    style = f"width:{width:.3f}em;height:auto;vertical-align:{-top - height:.3f}em;overflow:visible"
    svg.attrib |= {"class": "ht-maths", "role": "img", "aria-label": latex, "style": style}
    return tostring(svg, encoding="unicode")
