"""The elements that are open at each point of a part, closed much as a browser closes them.

A full tree builder reopens misnested tags without bound, and flattens what is nested deeply.
"""

from collections import defaultdict
from dataclasses import dataclass

from .looks import UNSHOWN_TAGS, Look, look_of, presentation
from .sheets import Keys, Styles, keys_of
from .values import Declarations

VOID = frozenset({"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "param", "wbr"})
VOID |= {"source", "track", "basefont", "frame"}
_ROOTS = ("html", "body")
_FORMATTING = frozenset({"a", "b", "big", "code", "em", "font", "i", "s", "small", "strong", "tt", "u"})
_TABLE_PARTS = frozenset({"td", "th", "tr", "tbody", "thead", "tfoot", "caption"})
_BLOCKS = frozenset(
    {
        *("p", "div", "table", "ul", "ol", "dl", "li", "dd", "dt", "center", "blockquote", "pre", "form"),
        *("h1", "h2", "h3", "h4", "h5", "h6", "hr", "section", "article", "header", "footer", "nav", "main"),
    }
)
_IMPLIED_ENDS = {
    **dict.fromkeys(_BLOCKS, ("p",)),
    **dict.fromkeys(("td", "th"), ("td", "th")),
    **{"tr": ("td", "th", "tr"), "a": ("a",), "option": ("option",)},
    **{"li": ("p", "li"), "dd": ("p", "dd", "dt"), "dt": ("p", "dd", "dt")},
}
_FENCES = {
    **dict.fromkeys(_TABLE_PARTS, ("table", "template")),
    **{"table": ("template",), "template": (), "li": ("table", "ul", "ol", "template")},
}
_MAX_REOPENED = 4
_LOOKS_REMEMBERED = 1000
_NO_KEYS: Keys = frozenset()


@dataclass(slots=True)
class Element:
    tag: str
    attributes: dict[str, str]
    keys: Keys
    look: Look
    hides_text: bool


class OpenElements:
    def __init__(self, styles: Styles, roots: dict[str, dict[str, str]]) -> None:
        self._styles = styles
        self._stack = [Element("", {}, _NO_KEYS, Look(), False)]
        self._depths: defaultdict[str, list[int]] = defaultdict(list)
        self._keys: defaultdict[str, int] = defaultdict(int)
        self._looks: dict[tuple[object, ...], tuple[Look, Look, bool]] = {}
        self.work = 0
        """Grows with the time spent, which reopened elements and style rules can multiply."""
        self.current = self._stack[0]
        for tag in _ROOTS:
            self._push(tag, roots.get(tag, {}))

    def start(self, tag: str, attributes: dict[str, str]) -> Element:
        if tag in _ROOTS or tag == "head" or (tag in _TABLE_PARTS and not self._depths["table"]):
            return self.current
        for ended in _IMPLIED_ENDS.get(tag, ()):
            if self._depths[ended]:
                self.end(ended)
        if tag in ("td", "th") and self.current.tag == "table":
            self._push("tr", {})
        self._push(tag, attributes)
        return self._pop() if tag in VOID else self.current

    def end(self, tag: str) -> Element:
        """Close the innermost such element and return it. A stray end tag closes nothing."""
        depths = self._depths.get(tag)
        if not depths or tag in _ROOTS:
            return self.current
        depth = depths[-1]
        if depth == len(self._stack) - 1:
            return self._pop()
        if any(self._depths[fence][-1:] > [depth] for fence in _FENCES.get(tag, ("table", "template"))):
            return self.current
        is_inline = tag not in _BLOCKS and tag not in _FENCES and tag not in _FORMATTING
        if is_inline and any(self._depths[block][-1:] > [depth] for block in ("p", "div")):
            return self.current
        inner = [self._pop() for _ in range(len(self._stack) - depth - 1)]
        closed = self._pop()
        if tag not in _TABLE_PARTS and tag not in ("table", "template"):
            outliving = _FORMATTING | _BLOCKS if tag in _FORMATTING else _FORMATTING
            for element in reversed([each for each in inner if each.tag in outliving][:_MAX_REOPENED]):
                self._push(element.tag, element.attributes)
        return closed

    def _push(self, tag: str, attributes: dict[str, str]) -> None:
        parent = self.current
        keys, look, hides_text = _NO_KEYS, parent.look, parent.hides_text
        declared = {}
        if self._styles.rules:
            keys = keys_of(tag, attributes)
            self.work += len(keys) // 4
        if keys or "style" in attributes:
            declared = self._styles.cascade(attributes.get("style", ""), keys, parent.keys, self._keys)
            self.work += len(declared) // 4
            for key in keys:
                self._keys[key] += 1
        self.work += 1
        if attributes or tag == "dialog":
            declared = presentation(tag, attributes) | declared
        if tag in UNSHOWN_TAGS:
            look, hides_text = look._replace(is_removed=True), True
        elif declared and not look.is_removed:
            look, hides_text = self._styled(look, declared)
        self._depths[tag].append(len(self._stack))
        self.current = Element(tag, attributes, keys, look, hides_text)
        self._stack.append(self.current)

    def _styled(self, parent: Look, declared: Declarations) -> tuple[Look, bool]:
        """Remembered, since a page repeats a few styles in cell after cell."""
        key = (id(parent), *declared.items())
        if known := self._looks.get(key):
            return known[1:]
        look = look_of(parent, declared)
        hides_text = look.hides_text
        if len(self._looks) < _LOOKS_REMEMBERED:
            self._looks[key] = parent, look, hides_text  # holding the parent keeps its id unique
        return look, hides_text

    def _pop(self) -> Element:
        element = self._stack.pop()
        self.current = self._stack[-1]
        self._depths[element.tag].pop()
        for key in element.keys:
            self._keys[key] -= 1
        return element
