"""How charts look. The colours are those of `base.css`. This module does not import matplotlib."""

from dataclasses import dataclass
from typing import Any

SURFACE = "#ffffff"
LINE = "#e2e6ed"
TEXT = "#1b2130"
MUTED = "#586174"

IN_THE_DARK = {
    SURFACE: "#1a1d24",
    LINE: "#2d323d",
    TEXT: "#e7eaf0",
    MUTED: "#a2aaba",
    "#334dc7": "#9db0ff",
    "#b3361a": "#ff9c80",
    "#0a6c78": "#62cfda",
    "#c99514": "#ecc463",
}
"""A chart is drawn in these colours alone, at any opacity, so that each can be exchanged for the dark."""

FONTS = 'system-ui, "Segoe UI", Roboto, "Hiragino Sans", "Yu Gothic UI", "Noto Sans CJK JP", sans-serif'


@dataclass(frozen=True, slots=True)
class Style:
    """A series differs from the others in pattern as well as in colour. `dashboard.css` draws its key."""

    name: str
    colour: str
    hatch: str
    dashes: str
    marker: str

    @property
    def area(self) -> dict[str, Any]:
        """For `bar`, `stairs` and `fill_between`."""
        return {"facecolor": self.colour, "edgecolor": SURFACE, "hatch": self.hatch, "linewidth": 0}

    @property
    def line(self) -> dict[str, Any]:
        """For `plot`."""
        return {"color": self.colour, "linestyle": self.dashes, "linewidth": 1.8}

    @property
    def points(self) -> dict[str, Any]:
        """For `scatter`."""
        return {"color": self.colour, "marker": self.marker, "s": 16, "linewidths": 0}


HAM = Style("ham", "#0a6c78", "", "--", "o")
SPAM = Style("spam", "#b3361a", "////", "-.", "^")
UNSURE = Style("unsure", "#c99514", "----", ":", "s")
ACCENT = Style("accent", "#334dc7", "\\\\\\\\", "-", "D")

SETTINGS: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "mailfilter",
    "font.size": 10,
    "text.color": TEXT,
    "text.parse_math": False,
    "axes.axisbelow": True,
    "axes.edgecolor": MUTED,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.labelcolor": MUTED,
    "axes.linewidth": 0.6,
    "axes.spines.left": False,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "grid.color": LINE,
    "hatch.linewidth": 0.7,
    "legend.frameon": False,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "ytick.major.size": 0,
}
