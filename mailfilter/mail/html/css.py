"""CSS declarations, cut down to the properties that can hide text and to plain values."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

from turbohtml.cssom import StyleDeclaration


class Colour(NamedTuple):
    red: float
    green: float
    blue: float
    alpha: float = 1.0


class Length(NamedTuple):
    number: float
    unit: str


class Call(NamedTuple):
    name: str
    arguments: tuple["Value", ...]


Value = Colour | Length | Call | str
Declarations = dict[str, Value]


class Block(NamedTuple):
    normal: Declarations
    important: Declarations


SCREEN_WIDTH = 800
_PIXELS = {
    **{"": 1, "px": 1, "pt": 4 / 3, "pc": 16, "in": 96, "cm": 37.8, "mm": 3.78, "q": 0.945, "rem": 16},
    **dict.fromkeys(("vw", "vh", "vmin", "vmax"), SCREEN_WIDTH / 100),
}
_EMS = {"em": 1, "ex": 0.5, "ch": 0.5, "lh": 1.2}
_PROPERTY = re.compile(
    r"display|(?:content-)?visibility|opacity|filter|font(?:-size)?|color|-webkit-text-fill-color"
    r"|background(?:-color|-image)?|(?:max-)?(?:height|width)|overflow(?:-[xy])?|clip(?:-path)?|position"
    r"|left|right|top|bottom|margin(?:-left|-top)?|text-indent|transform|scale|--.*"
)
_MAX_VALUES = 12
_MAX_CALL_DEPTH = 3
_LARGEST = 1e9
_LONGEST_REMEMBERED = 200
_URL = re.compile(r"url\([^()]{3,}+\)")
_HEX = re.compile(r"#?([0-9a-f]{6})")


def read_block(source: str) -> Block | None:
    """None if nothing in it bears on what is seen. Newsletters share most of their styles."""
    return (_remembered_block if len(source) < 2 * _LONGEST_REMEMBERED else _block)(source)


def _block(source: str) -> Block | None:
    block = Block({}, {})
    declarations = StyleDeclaration.parse(source)
    for name in declarations.properties():
        if _PROPERTY.fullmatch(name):
            value = _URL.sub("url(a)", declarations[name])
            read = _remembered if len(name) + len(value) < _LONGEST_REMEMBERED else _declaration
            (block.important if declarations.important(name) else block.normal).update(read(name, value))
    return block if block.normal or block.important else None


def _declaration(name: str, value: str) -> Declarations:
    import tinycss2  # only when first needed, as it is slow to load

    try:
        values = _values(tinycss2.parse_component_value_list(value, skip_comments=True))
    except ValueError:  # a number with thousands of digits
        return {}
    return {name: found[0] for name, found in _longhand(name.lower(), values).items()}


_remembered_block = lru_cache(maxsize=256)(_block)
_remembered = lru_cache(maxsize=1024)(_declaration)


def pixels(value: Value | None, em: float, whole: float = SCREEN_WIDTH) -> float | None:
    """A length in pixels, where 100% is `whole`. None for anything else."""
    if not isinstance(value, Length):
        return None
    if value.unit == "%":
        return value.number * whole / 100
    scale = _EMS[value.unit] * em if value.unit in _EMS else _PIXELS.get(value.unit)
    return None if scale is None else value.number * scale


@lru_cache(maxsize=512)
def attribute_colour(text: str) -> Value:
    """The colour in an attribute such as `bgcolor`, where the # may be left out."""
    digits = _HEX.match(text := text.strip().lower())
    return _colour(f"#{digits[1]}" if digits else text) or "unknown"


def _longhand(name: str, values: tuple[Value, ...]) -> dict[str, tuple[Value, ...]]:
    if not values:
        return {}
    if name == "font":
        size = values[: values.index("/")] if "/" in values else values
        lengths = [value for value in size if isinstance(value, Length) and (value.unit or not value.number)]
        return {"font-size": (lengths[0],)} if lengths else {}
    if name == "background":
        images = tuple(value for value in values if isinstance(value, Call) and value.name != "var")
        colours = tuple(value for value in values if not isinstance(value, Length) and value not in images)
        colours = tuple(value for value in colours if not isinstance(value, str) or value == "currentcolor")
        return {"background-color": colours or ("none",), "background-image": images or ("none",)}
    if name == "margin":
        return {"margin-top": values[:1], "margin-left": (values[3 if len(values) > 3 else len(values) > 1],)}
    return {name: values}


def _values(tokens: Iterable[Any], depth: int = 0) -> tuple[Value, ...]:
    values: list[Value] = []
    for token in tokens:
        if len(values) >= _MAX_VALUES:
            break
        if token.type in ("number", "percentage", "dimension"):
            unit = "%" if token.type == "percentage" else getattr(token, "lower_unit", "")
            values.append(Length(float(max(-_LARGEST, min(token.value, _LARGEST))), unit))
        elif token.type in ("ident", "hash", "function") and (colour := _colour(token)):
            values.append(colour)
        elif token.type == "ident":
            values.append(token.lower_value)
        elif token.type == "url":
            values.append(Call("url", ()) if token.value else "none")
        elif token.type == "function" and depth < _MAX_CALL_DEPTH:
            arguments = _values(token.arguments, depth + 1)
            is_plain = token.lower_name == "calc" and len(arguments) == 1
            values.append(arguments[0] if is_plain else Call(token.lower_name, arguments))
        elif token == "/":
            values.append("/")
    return tuple(values)


def _colour(source: Any) -> Colour | None:
    from tinycss2.color4 import parse_color

    try:
        colour = parse_color(source)
        if colour is None or isinstance(colour, str):
            return None
        return Colour(*(max(0.0, min(part or 0.0, 1.0)) for part in colour.to("srgb")))
    except (ValueError, ArithmeticError, NotImplementedError):
        return None
