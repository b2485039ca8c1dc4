"""The text of an HTML part, less what its styles hide."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from turbohtml import Token, TokenType, tokenize

from ..html_text import UNSEEN, html_to_text, lay_out
from ..limits import Allowance
from ..pieces import ANYWHERE, substitute

_MAY_HIDE = re.compile(
    r"style|color|hidden|size|<img|text\s*=|<(?:template|noscript|d[aei][tsa]|rp|video|audio|metad)"
)
_NOT_LETTERS = re.compile(r"[\W\d_]+")
_POINTS_ELSEWHERE = re.compile(r"<img|<a\s|background")
_COST_OF_A_PART = 20
_PIXEL = re.compile(r"\s*[0-3](?:px)?\s*")


class Seen(NamedTuple):
    text: str
    hidden_characters: int = 0
    has_image_or_link: bool = False


def count_letters(text: str) -> int:
    return len(substitute(_NOT_LETTERS, "", text, ANYWHERE))


def may_hide_text(html: str) -> bool:
    return bool(_MAY_HIDE.search(html.lower()))


def has_image_or_link(html: str) -> bool:
    return bool(_POINTS_ELSEWHERE.search(html.lower()))


def see(html: str, allowance: Allowance) -> Seen:
    sifter = _Sifter(html, allowance)
    text = lay_out(sifter.shown_tokens())
    return Seen(text, count_letters("".join(sifter.hidden)), sifter.has_image_or_link)


class _Sifter:
    def __init__(self, html: str, allowance: Allowance) -> None:
        self._html = html
        self._allowance = allowance
        self.hidden: list[str] = []
        self.has_image_or_link = False

    def shown_tokens(self) -> Iterator[Token]:
        # Imported here so that a process which meets no styles never loads the CSS parser.
        from .elements import OpenElements
        from .sheets import Styles

        sheets, roots = self._page_styles()
        styles = Styles(sheets, self._allowance.css_characters)
        elements = OpenElements(styles, roots)
        tokens = tokenize(self._html)
        is_code = False
        text_token, start_tag, allowed = TokenType.TEXT, TokenType.START_TAG, self._allowance.elements
        for token in tokens:
            kind, element = token.type, elements.current
            if kind is text_token:
                if is_code:
                    continue
                if element.hides_text and not (data := token.data or "").isspace():
                    # The tokeniser gives the markup inside a noscript as text.
                    self.hidden.append(html_to_text(data) if element.tag == "noscript" else data)
                    continue
            elif (tag := token.tag) in UNSEEN:
                is_code = kind is start_tag
                continue
            elif tag and kind is start_tag:
                attributes = _attributes(token)
                element = elements.start(tag, attributes)
                if not (self.has_image_or_link or element.look.is_removed):
                    self.has_image_or_link = element.look.background is None or _leads_on(tag, attributes)
            elif tag:
                element = elements.end(tag)
            if not element.look.is_removed:
                yield token
            if elements.work + styles.work > allowed:
                break
        self._allowance.elements -= _COST_OF_A_PART + elements.work + styles.work
        self._allowance.css_characters = styles.characters_left
        yield from tokens

    def _page_styles(self) -> tuple[list[str], dict[str, dict[str, str]]]:
        """The style sheets, and the attributes of html and body: these apply wherever they stand."""
        from .sheets import is_for_screen

        sheets: list[str] = []
        roots: dict[str, dict[str, str]] = {"html": {}, "body": {}}
        is_sheet = False
        for token in tokenize(self._html):
            tag = token.tag
            if is_sheet and token.type is TokenType.TEXT:
                sheets.append(token.data or "")
            is_sheet = False
            if tag in ("style", "html", "body") and token.type is TokenType.START_TAG:
                is_sheet = tag == "style" and is_for_screen(token.attr("media") or "")
                for name, value in _attributes(token).items() if tag in roots else ():
                    roots[tag].setdefault(name, value)
        return sheets, roots


def _attributes(token: Token) -> dict[str, str]:
    given = token.attrs
    return {name: value or "" for name, value in given} if given else {}


def _leads_on(tag: str, attributes: dict[str, str]) -> bool:
    if tag == "img":
        return not any(_PIXEL.fullmatch(attributes.get(side, "")) for side in ("width", "height"))
    return tag == "a" and "href" in attributes
