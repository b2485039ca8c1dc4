"""An HTML part is parsed once, for its text, the text that is shown, its links and its markup."""

import re
from collections.abc import Iterator
from hashlib import sha256
from typing import NamedTuple

from turbohtml import Element, Node, Text, parse, unescape

from ..limits import MAX_HTML_WORK
from ..parsed import Link, Markup
from ..pieces import count_letters, substitute
from .css import Block
from .sheets import Styles
from .visibility import UNSHOWN_TAGS, Look, look_of, presentation

MAX_CHARACTERS = 2_000_000
_WORK_OF_A_PART = 100
_WORK_OF_A_TAG = 15
_WORK_OF_A_LOOK = 10
_MAX_TAGS = 40_000
_MAX_DEPTH = 510
"""turbohtml, like a browser, flattens what lies deeper."""
_MAX_LISTED = 500
_MAX_ADDRESS_LENGTH = 2000
_MAX_LINK_TEXT = 300
_LAYOUTS_KEPT = 8
_LONGEST_TEXT_KEPT = 200_000

_NOT_TEXT = frozenset({"script", "style", "title", "iframe", "noembed", "noframes"})
_BREAKS = {
    **dict.fromkeys(("p", "h1", "h2", "h3", "h4", "h5", "h6", "blockquote", "pre", "hr", "table"), 2),
    **dict.fromkeys(("div", "tr", "li", "ul", "ol", "dl", "dt", "dd", "center", "form", "address"), 1),
    **dict.fromkeys(("section", "article", "header", "footer", "nav", "main", "caption", "option"), 1),
    **dict.fromkeys(("details", "summary"), 1),
}
# A text is collected as pieces. A number stands for that many line breaks, or a space if it is 0.
_ONE_MORE_BREAK = -1
_GAPS = {"td": 0, "th": 0, "br": _ONE_MORE_BREAK} | _BREAKS
_SPACES = re.compile(r"[ \t\r\n\f\xa0]{2,}|[\t\r\n\f\xa0]")
_NO_SPACE = re.compile(r"\S")
_PIXEL = re.compile(r"\s*[0-3](?:px)?\s*")
_EMBEDDED_FILE = re.compile(r"(?<=;base64,)(?>[A-Za-z0-9+/]{60,}+\n?)++")
_CODE = re.compile(r"<(?:!--.*?(?:-->|\Z)|(style|script)\b.*?(?:</\1\s*>|\Z))", re.S | re.I)
_TAG = re.compile(r"<[^<>]*>")
_TAG_END = re.compile(">")
_TAG_START = re.compile("<")
_NO_ATTRIBUTES: dict[str, str] = {}
_REMOVED = Look(is_removed=True)


class Layout(NamedTuple):
    text: str
    """Hidden or not."""
    seen_text: str
    hidden_letters: int = 0
    markup: Markup = Markup()
    has_image_or_link: bool = False
    is_cut_off: bool = False
    """A limit was met, so some of `seen_text` may be hidden, or some be missing."""
    work: int = 0


_kept: dict[tuple[bytes, int], Layout] = {}


def lay_out(html: str, allowed: int = MAX_HTML_WORK) -> Layout:
    """The last few are kept, since opening a message takes several requests."""
    key = sha256(html.encode(errors="replace")).digest(), allowed // 100_000
    if (layout := _kept.get(key)) is None:
        layout = _within_limits(html, allowed)
        if len(_kept) >= _LAYOUTS_KEPT:
            _kept.clear()
        if len(layout.text) <= _LONGEST_TEXT_KEPT:
            _kept[key] = layout
    return layout


def rough_layout(html: str) -> Layout:
    """With no styles and no lines."""
    text = _without_tags(_CODE.sub("", html))
    return Layout(text, text)


def _without_tags(html: str) -> str:
    text = unescape(substitute(_TAG, " ", html, _TAG_END))
    return substitute(_SPACES, " ", text, _NO_SPACE).strip()


def _within_limits(html: str, allowed: int) -> Layout:
    if len(html) > MAX_CHARACTERS:
        html = _EMBEDDED_FILE.sub("", html)
    tags = min(_MAX_TAGS, (allowed - _WORK_OF_A_PART) // _WORK_OF_A_TAG)
    if tags <= 0:
        return rough_layout(html)._replace(is_cut_off=True)
    if len(html) <= MAX_CHARACTERS and html.count("<") <= tags:
        return _Page(html, allowed).layout()
    html = substitute(_SPACES, " ", _CODE.sub("", html), _NO_SPACE)
    starts = (found.start() for count, found in enumerate(_TAG_START.finditer(html)) if count >= tags)
    end = min(next(starts, len(html)), MAX_CHARACTERS)
    start, rest = _Page(html[:end], allowed).layout(), _without_tags(html[end:])
    text, seen_text = (f"{one}\n{rest}".strip() for one in (start.text, start.seen_text))
    return start._replace(text=text, seen_text=seen_text, is_cut_off=True)


class _Page:
    def __init__(self, html: str, allowed: int) -> None:
        page = parse(html, allow_declarative_shadow_roots=False)
        if page.select_one("html > frameset"):  # mail programs drop it, and show what follows
            page = parse(f"<body>{html}", allow_declarative_shadow_roots=False)
        self._page = page
        self._styles = Styles(allowed)
        self._styles.work = _WORK_OF_A_PART + len(html) // 20
        self._tags: dict[str, None] = {}
        self._distinct_attributes: dict[tuple[str, str], None] = {}
        self._attributes: dict[Element, dict[str, str]] = {}
        self._rules = self._styles.match(page, self._read_elements())
        self._looks: dict[tuple[object, ...], tuple[Look, bool]] = {}
        self._links: list[Link] = []
        self._images = 0
        self._has_image_or_link = False

    def layout(self) -> Layout:
        whole: list[str | int] = []
        seen: list[str | int] = []
        hidden: list[str] = []
        is_too_deep = False
        # Of the open element: what is left of it, its look, whether that hides text, and the gap after it.
        children: Iterator[Node] = iter(self._page.children)
        gap: int | None = None
        look, hides, is_preformatted, is_closed = Look(), False, False, False
        outer = []
        while True:
            for node in children:
                if type(node) is Text:
                    data = node.data
                    if data.isspace():
                        whole.append(0)
                        if not look.is_removed:
                            seen.append(0)
                        continue
                    if not is_preformatted and ("  " in data or not data.isprintable()):
                        data = substitute(_SPACES, " ", data, _NO_SPACE)
                    whole.append(data)
                    (hidden if hides or is_closed else seen).append(data)
                elif type(node) is Element:
                    tag = node.tag
                    attributes = self._attributes.get(node, _NO_ATTRIBUTES)
                    if tag in _NOT_TEXT:
                        continue
                    outer.append((children, look, hides, gap, is_preformatted, is_closed))
                    is_too_deep |= len(outer) > _MAX_DEPTH
                    if tag in UNSHOWN_TAGS or (is_closed and tag != "summary"):
                        look, hides = _REMOVED, True
                    elif not look.is_removed:
                        if attributes or tag == "dialog" or node in self._rules:
                            look, hides = self._look(node, tag, attributes, look, hides)
                        if attributes and not look.is_removed:
                            self._note_shown(node, tag, attributes, look)
                    if (gap := _GAPS.get(tag)) is not None:
                        whole.append(gap)
                        if not look.is_removed:
                            seen.append(gap)
                    is_preformatted |= tag == "pre"
                    is_closed = tag == "details" and "open" not in attributes
                    inside = node.children
                    children = iter(inside[0].children if tag == "template" and inside else inside)
                    break
            else:
                if gap is not None and gap != _ONE_MORE_BREAK:
                    whole.append(gap)
                    if not look.is_removed:
                        seen.append(gap)
                if not outer:
                    break
                children, look, hides, gap, is_preformatted, is_closed = outer.pop()
        text, styles = _joined(whole), self._styles
        return Layout(
            text,
            text if seen == whole else _joined(seen),
            count_letters("".join(hidden)),
            self._markup(),
            self._has_image_or_link,
            is_too_deep or styles.work > styles.allowed,
            styles.work,
        )

    def _read_elements(self) -> dict[Element, int]:
        """Collects tags and attributes, and returns each element's size.

        The tree can be far larger than its source, as a parser repeats unclosed tags in every paragraph.
        """
        sizes, styles = {}, self._styles
        for element in self._page.iter_elements():
            if element.source_line:  # the parser adds some, such as tbody
                self._tags[element.tag] = None
            attributes, size = {}, 1
            for name, given in element.attrs.items():
                attributes[name] = value = given if type(given) is str else " ".join(given or ())
                self._distinct_attributes[name, value] = None
                size += 1 + len(value) // 8
            self._attributes[element], sizes[element] = attributes, size
            styles.work += _WORK_OF_A_TAG + size // 4
            if styles.work > styles.allowed:
                break
        return sizes

    def _note_shown(self, element: Element, tag: str, attributes: dict[str, str], look: Look) -> None:
        if tag == "a" and "href" in attributes:
            self._has_image_or_link = True
            if len(self._links) < _MAX_LISTED:
                text = " ".join(element.text[: 10 * _MAX_LINK_TEXT].split())[:_MAX_LINK_TEXT]
                self._links.append(Link(attributes["href"][:_MAX_ADDRESS_LENGTH].strip(), text))
        elif tag == "img":
            if not any(_PIXEL.fullmatch(attributes.get(side, "")) for side in ("width", "height")):
                self._images += 1
                self._has_image_or_link = True
        elif look.background is None:
            self._has_image_or_link = True

    def _look(
        self, element: Element, tag: str, attributes: dict[str, str], parent: Look, hides: bool
    ) -> tuple[Look, bool]:
        """With whether it hides text. Each is worked out once, as a page repeats a few styles."""
        blocks: list[Block] = self._rules.get(element) or []
        if (style := attributes.get("style")) and (inline := self._styles.block(style)):
            blocks = [*blocks, inline]
        declared = presentation(tag, attributes)
        if not (blocks or declared):
            return parent, hides
        key = (id(parent), *declared.items(), *map(id, blocks))
        if key not in self._looks:
            self._styles.work += _WORK_OF_A_LOOK + sum(len(one.normal) + len(one.important) for one in blocks)
            if self._styles.work > self._styles.allowed:
                return parent, hides
            for block in blocks:
                declared |= block.normal
            for block in blocks:
                declared |= block.important
            look = look_of(parent, declared)
            self._looks[key] = (parent, hides) if look == parent else (look, look.hides_text)
        return self._looks[key]

    def _markup(self) -> Markup:
        short = [pair for pair in self._distinct_attributes if len(pair[0]) <= 20 and 0 < len(pair[1]) <= 20]
        addresses = [value[:_MAX_ADDRESS_LENGTH] for _, value in self._distinct_attributes if "://" in value]
        return Markup(
            tuple(tag[:20] for tag in self._tags)[:_MAX_LISTED],
            tuple(short[:_MAX_LISTED]),
            tuple(addresses[:_MAX_LISTED]),
            tuple(self._links),
            self._images,
        )


def _joined(pieces: list[str | int]) -> str:
    """In lines and paragraphs. Of the gaps that meet between two texts, the widest stands."""
    text: list[str] = []
    breaks, space = 0, False
    for piece in pieces:
        if isinstance(piece, int):
            space = True
            if piece:
                breaks = breaks + 1 if piece == _ONE_MORE_BREAK else max(breaks, piece)
        else:
            if text and (breaks or space or piece[0] == " "):
                text.append("\n" * min(breaks, 2) or " ")
            text.append(piece.strip(" "))
            breaks, space = 0, piece[-1] == " "
    return "".join(text)
