"""How an element's text looks, given its parent's look and its own declarations."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from .css import Call, Colour, Declarations, Length, Value, attribute_colour, pixels

_SMALLEST_PIXELS = 3.5
_FAINTEST = 0.1
_OFF_SCREEN = 500
_FAR_OFF_SCREEN = 2000
_MAX_VARIABLES = 100
UNSHOWN_TAGS = frozenset({"template", "noscript", "datalist", "rp", "video", "audio", "desc", "metadata"})
_NAMED_SIZES = {
    **{"xx-small": 9, "x-small": 10, "small": 13, "medium": 16, "initial": 16},
    **{"large": 18, "x-large": 24, "xx-large": 32},
}
_OVERFLOWS = ("overflow", "overflow-x", "overflow-y")
_EXTENTS = ("height", "max-height", "width", "max-width")
_DISPLACING = frozenset(
    {
        *_OVERFLOWS,
        "text-indent",
        "margin-left",
        "margin-top",
        "position",
        "clip",
        "clip-path",
        "transform",
        "scale",
    }
)
_NO_SIZE = re.compile(r"\s*0+\s*")
_BLACK = Colour(0, 0, 0)
_LINK_BLUE = Colour(0, 0, 0.93)


class Look(NamedTuple):
    is_removed: bool = False
    """It is out of the picture, with all that it holds. The rest can be overruled further in."""
    is_invisible: bool = False
    opacity: float = 1.0
    size: float = 16.0
    colour: Colour = _BLACK
    background: Colour | None = Colour(1, 1, 1)
    """None over an image, where any colour may show."""
    variables: Declarations = {}

    @property
    def hides_text(self) -> bool:
        if self.is_removed or self.is_invisible or self.size < _SMALLEST_PIXELS:
            return True
        colour, behind = self.colour, self.background
        contrast = 1.0 if behind is None else max(abs(colour[part] - behind[part]) for part in range(3))
        return contrast * colour.alpha * self.opacity < _FAINTEST


def look_of(parent: Look, declared: Declarations) -> Look:
    variables = parent.variables
    if own := {name: value for name, value in declared.items() if name.startswith("--")}:
        variables = variables | own if len(variables) < _MAX_VARIABLES else own
    style = {name: _resolved(value, variables) for name, value in declared.items()}
    size = _size(style.get("font-size"), parent.size)
    colour = style.get("-webkit-text-fill-color", style.get("color"))
    if not isinstance(colour, Colour):
        colour = _BLACK if colour in ("initial", "unknown", "windowtext") else parent.colour
    visibility = style.get("visibility")
    return Look(
        is_removed=_is_removed(style, size),
        is_invisible=visibility in ("hidden", "collapse")
        or (parent.is_invisible and visibility != "visible"),
        opacity=parent.opacity * _opacity(style),
        size=size,
        colour=colour,
        background=_background(style, colour, parent.background),
        variables=variables,
    )


def presentation(tag: str, attributes: Mapping[str, str]) -> Declarations:
    """What the attributes of HTML say, which any CSS overrules."""
    found: Declarations = {}
    if "hidden" in attributes or (tag == "dialog" and "open" not in attributes):
        found["display"] = "none"
    if tag == "a" and "href" in attributes:
        found["color"] = _LINK_BLUE
    elif tag == "font":
        if colour := attributes.get("color"):
            found["color"] = attribute_colour(colour[:50])
        if size := attributes.get("size"):
            found["font-size"] = Length(0, "") if _NO_SIZE.fullmatch(size) else "medium"
    elif tag in ("body", "table", "tbody", "tr", "td", "th", "marquee"):
        if colour := attributes.get("bgcolor"):
            found["background-color"] = attribute_colour(colour[:50])
        if attributes.get("background"):
            found["background-image"] = Call("url", ())
        if tag == "body" and (colour := attributes.get("text")):
            found["color"] = attribute_colour(colour[:50])
    return found


def _resolved(value: Value, variables: Declarations) -> Value:
    if isinstance(value, Call) and value.name == "var" and value.arguments:
        return variables.get(str(value.arguments[0]), value.arguments[-1])
    return value


def _size(value: Value | None, inherited: float) -> float:
    if isinstance(value, str):
        return _NAMED_SIZES.get(value, inherited / 1.2 if value == "smaller" else inherited)
    size = pixels(value, inherited, inherited)
    return inherited if size is None or size < 0 else size


def _opacity(style: Mapping[str, Value]) -> float:
    opacity = 1.0
    for value in (style.get("opacity"), *_arguments(style.get("filter"), "opacity")):
        if (share := pixels(value, 1, 1)) is not None:
            opacity *= max(0, min(share, 1))
    return opacity


def _background(style: Mapping[str, Value], text: Colour, behind: Colour | None) -> Colour | None:
    own = style.get("background-color")
    if isinstance(style.get("background-image"), Call) or isinstance(own, Call) or own == "unknown":
        return None
    own = text if own == "currentcolor" else own
    if not isinstance(own, Colour):
        return behind
    if behind is None:
        return own if own.alpha == 1 else None
    return Colour(*(own[part] * own.alpha + behind[part] * (1 - own.alpha) for part in range(3)))


def _is_removed(style: Mapping[str, Value], em: float) -> bool:
    if style.get("display") == "none" or style.get("content-visibility") == "hidden":
        return True
    if _DISPLACING.isdisjoint(style):
        return False
    lengths = {name: size for name, value in style.items() if (size := pixels(value, em)) is not None}
    is_cut = any(style.get(name) in ("hidden", "clip", "auto", "scroll") for name in _OVERFLOWS)
    if is_cut and any(0 <= lengths.get(name, -1) < _SMALLEST_PIXELS for name in _EXTENTS):
        return True
    if any(lengths.get(name, 0) <= -_OFF_SCREEN for name in ("text-indent", "margin-left", "margin-top")):
        return True
    if style.get("position") in ("absolute", "fixed", "relative") and (
        any(lengths.get(side, 0) <= -_OFF_SCREEN for side in ("left", "top"))
        or any(abs(lengths.get(side, 0)) >= _FAR_OFF_SCREEN for side in ("left", "right", "bottom"))
    ):
        return True
    return _is_clipped(style, em) or _is_transformed_away(style, em)


def _is_clipped(style: Mapping[str, Value], em: float) -> bool:
    match [pixels(edge, em) for edge in _arguments(style.get("clip"), "rect")]:
        case [float(top), float(right), float(bottom), float(left)]:
            return min(bottom - top, right - left) < _SMALLEST_PIXELS
    path = style.get("clip-path")
    return any((pixels(inset, 0, 10_000) or 0) >= 5000 for inset in _arguments(path, "inset")) or any(
        pixels(radius, em) == 0 for radius in _arguments(path, "circle")[:1]
    )


def _is_transformed_away(style: Mapping[str, Value], em: float) -> bool:
    transform = style.get("transform")
    scales = [pixels(value, 1, 1) for value in (style.get("scale"), *_arguments(transform, "scale"))]
    return any(scale is not None and abs(scale) < _FAINTEST for scale in scales) or any(
        abs(pixels(shift, em, 100) or 0) >= _FAR_OFF_SCREEN for shift in _arguments(transform, "translate")
    )


def _arguments(value: Value | None, name: str) -> tuple[Value, ...]:
    return value.arguments if isinstance(value, Call) and value.name.startswith(name) else ()
