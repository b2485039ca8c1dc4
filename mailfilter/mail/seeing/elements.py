"""The elements that are open at each point of a part, closed much as a browser closes them.

A full tree builder reopens misnested tags without bound, and flattens what is nested deeply.
"""

from collections import Counter, defaultdict
from typing import NamedTuple

from .looks import Look, look_of
from .sheets import Keys, Styles, keys_of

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
_NO_KEYS: Keys = frozenset()


class Element(NamedTuple):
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
        self._keys: Counter[str] = Counter()
        self.work = 0
        """Grows with the time spent, which reopened elements and style rules can multiply."""
        for tag in _ROOTS:
            self._push(tag, roots.get(tag, {}))

    @property
    def current(self) -> Element:
        return self._stack[-1]

    def start(self, tag: str, attributes: dict[str, str]) -> Element:
        if tag in _ROOTS or tag == "head" or (tag in _TABLE_PARTS and not self._depths["table"]):
            return self.current
        for ended in _IMPLIED_ENDS.get(tag, ()):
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
        parent = self._stack[-1]
        keys, look, hides_text = _NO_KEYS, parent.look, parent.hides_text
        declared = {}
        if self._styles.rules:
            keys = keys_of(tag, attributes)
        if keys or "style" in attributes:
            declared = self._styles.cascade(attributes.get("style", ""), keys, parent.keys, self._keys)
            self._keys.update(keys)
        self.work += 1 + (len(keys) + len(declared)) // 4
        look = look_of(look, tag, attributes, declared)
        if look is not parent.look:
            hides_text = look.hides_text
        self._depths[tag].append(len(self._stack))
        self._stack.append(Element(tag, attributes, keys, look, hides_text))

    def _pop(self) -> Element:
        element = self._stack.pop()
        self._depths[element.tag].pop()
        for key in element.keys:
            self._keys[key] -= 1
        return element
