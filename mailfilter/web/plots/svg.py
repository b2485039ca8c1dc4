"""Charts for pages: an SVG for an `<img>`, and what `parts/chart.html` shows around it.

Text stays text, so the browser's fonts draw it. The server cannot measure Japanese, so the title and the
legend are in the page, and words within a chart should be few and have room around them.
"""

import io
import re
import threading
import warnings
from base64 import b64encode
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from . import theme

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# In inches. Small enough that its text can be read at the width of a phone.
SIZE = (4.4, 2.6)

_COLOUR = re.compile(r'(?<=fill: )#\w{6}|(?<=stroke: )#\w{6}|(?<=fill=")#\w{6}')
# matplotlib's settings and fonts are shared by all threads.
_drawing = threading.Lock()


@dataclass(frozen=True, slots=True)
class Key:
    """An entry of a legend."""

    label: str
    style: theme.Style
    shape: Literal["area", "line", "points"] = "area"


@dataclass(frozen=True, slots=True)
class Chart:
    """`light` and `dark` are the picture's addresses. The first cell of each row is its heading."""

    name: str
    title: str
    description: str
    light: str
    dark: str
    columns: Sequence[str]
    rows: Sequence[Sequence[object]]
    keys: Sequence[Key] = ()
    note: str = ""


def render(draw: Callable[["Axes"], object]) -> str:
    """The SVG, in light colours, of what `draw` puts on a pair of axes."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    output = io.StringIO()
    with _drawing, rc_context(theme.SETTINGS):
        warnings.filterwarnings("ignore", r"Glyph \d+ .* missing from")
        figure = Figure(figsize=SIZE, layout="constrained")
        draw(figure.add_subplot())
        figure.savefig(output, format="svg", transparent=True, metadata={"Date": None, "Creator": None})
    fonts = f"<style>text {{ font-family: {theme.FONTS} !important }}</style>"
    return output.getvalue().replace("</svg>", f"{fonts}</svg>")


def darkened(svg: str) -> str:
    return _COLOUR.sub(lambda colour: theme.IN_THE_DARK.get(colour[0], colour[0]), svg)


def embedded(svg: str) -> tuple[str, str]:
    """Light and dark addresses that hold the picture themselves."""
    light, dark = (b64encode(one.encode()).decode() for one in (svg, darkened(svg)))
    return f"data:image/svg+xml;base64,{light}", f"data:image/svg+xml;base64,{dark}"
