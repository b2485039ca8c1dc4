"""The text of an HTML part, whether or not its styles hide it."""

import re
from collections.abc import Iterable
from io import StringIO

from turbohtml import Token, TokenType, tokenize

from .pieces import substitute

UNSEEN = frozenset({"script", "style", "title", "iframe", "noembed", "noframes"})
_BREAKS = {
    **dict.fromkeys(("p", "h1", "h2", "h3", "h4", "h5", "h6", "blockquote", "pre", "hr", "table"), 2),
    **dict.fromkeys(("div", "tr", "li", "ul", "ol", "dl", "dt", "dd", "center", "form", "address"), 1),
    **dict.fromkeys(("section", "article", "header", "footer", "nav", "main", "caption", "option"), 1),
}
_CELLS = frozenset({"td", "th"})
_SPACES = re.compile(r"[ \t\r\n\f\xa0]{2,}|[\t\r\n\f\xa0]")
_NO_SPACE = re.compile(r"\S")


def html_to_text(html: str) -> str:
    """Lay the text out in lines and paragraphs.

    It reads tokens, not a tree: turbohtml's `to_text` drops deeply nested text and pads table cells.
    """
    return lay_out(tokenize(html, capture_attributes=False))


def lay_out(tokens: Iterable[Token]) -> str:
    text, has_begun = StringIO(), False
    breaks = 0
    space = unseen = preformatted = False
    text_token, start_tag = TokenType.TEXT, TokenType.START_TAG
    for token in tokens:
        kind = token.type
        if kind is text_token:
            data = token.data or ""
            if unseen or data.isspace():
                space = space or not unseen
                continue
            if not preformatted and ("  " in data or not data.isprintable()):
                data = substitute(_SPACES, " ", data, _NO_SPACE)
            if has_begun and (breaks or space or data.startswith(" ")):
                text.write("\n" * min(breaks, 2) or " ")
            text.write(data.strip(" "))
            breaks, space, has_begun = 0, data.endswith(" "), True
        elif (tag := token.tag) in _BREAKS:
            breaks = max(breaks, _BREAKS[tag])
            if tag == "pre":
                preformatted = kind is start_tag
        elif tag == "br":
            breaks += 1
        elif tag in _CELLS:
            space = True
        elif tag in UNSEEN:
            unseen = kind is start_tag
    return text.getvalue().replace("\0", "")
