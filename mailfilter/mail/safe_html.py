"""Turns a message's HTML into a document that runs nothing, and the policy to serve it under."""

from collections.abc import Callable
from dataclasses import dataclass, field
from html import escape

import nh3
import turbohtml
from turbohtml import Element, Text

from .errors import OverLimit
from .faults import tolerating_faults
from .links import DeceptiveLink, check_link, click_counters
from .parsed import ParsedMessage
from .refusals import Refusal
from .resources import Resources

MAX_CHARACTERS = 4_000_000
MAX_TAGS = 50_000
# nh3's parser takes time in proportion to the depth for every tag.
MAX_DEPTH = 400

# With no scripts, the same origin gives the mail nothing. It lets the page measure the frame.
SANDBOX = "allow-same-origin allow-popups allow-popups-to-escape-sandbox"

_TAGS = nh3.ALLOWED_TAGS - {"area", "map"} | {"address", "big", "font", "main", "section", "style", "tfoot"}
_ATTRIBUTES = {
    "*": {
        *("align", "background", "bgcolor", "border", "bordercolor", "cellpadding", "cellspacing", "class"),
        *("clear", "color", "colspan", "dir", "face", "height", "hidden", "hspace", "id", "lang", "noshade"),
        *("nowrap", "rowspan", "size", "span", "start", "style", "type", "valign", "vspace", "width"),
    },
    "a": {"href", "title"},
    "img": {"alt", "src"},
}
_BODY_ATTRIBUTES = ("background", "bgcolor", "class", "dir", "id", "lang", "link", "style", "text")
_LINK_SCHEMES = ("http:", "https:", "mailto:", "tel:")
# Parsers disagree about what is inside these, so nh3 might find a deeper tree than the one measured.
_DROPPED = "script,template,svg,math,iframe,noembed,noframes,xmp,plaintext,textarea,select,title,frameset"
_HEAD = (
    '<!doctype html><html><head><meta charset="utf-8"><meta name="color-scheme" content="only light">'
    '<meta name="viewport" content="width=device-width, initial-scale=1">'
    "<style>body{margin:12px;font:15px/1.4 system-ui,sans-serif;overflow-wrap:break-word}"
    "pre{white-space:pre-wrap}</style></head>"
)
_WARNING_STYLE = (
    "all:initial!important;background:#b3261e!important;color:#fff!important;padding:1px 5px!important;"
    "margin:0 4px!important;border-radius:4px!important;font:bold 12px sans-serif!important"
)


@dataclass(frozen=True, slots=True)
class SafeHtml:
    document: str = field(repr=False)
    policy: str
    """The Content-Security-Policy, without which the document must not be served."""
    names_remote: bool
    deceptive_links: tuple[DeceptiveLink, ...]


def sanitise(
    parsed: ParsedMessage,
    *,
    is_good: bool = False,
    load_remote: bool = False,
    warning: Callable[[str], str] = "⚠ {}".format,
) -> SafeHtml:
    """`warning` words the mark after a deceptive link, given its real host. Raises `OverLimit`.

    Only good mail may send its links through a click counter, since a forger can imitate one.
    """
    if len(parsed.html) > MAX_CHARACTERS or parsed.html.count("<") > 2 * MAX_TAGS:
        raise OverLimit.of(Refusal.HTML_TOO_LARGE)
    with tolerating_faults():
        return _sanitised(parsed, is_good, load_remote, warning)
    raise OverLimit.of(Refusal.HTML_TOO_COMPLEX)


def _sanitised(
    parsed: ParsedMessage, is_good: bool, load_remote: bool, warning: Callable[[str], str]
) -> SafeHtml:
    tree = turbohtml.parse(parsed.html)
    tree.remove(_DROPPED)
    tree.strip_tags("noscript")
    head, body = tree.select_one("head"), tree.select_one("body") or Element("body")

    deceptive: dict[DeceptiveLink, None] = {}
    links = _measured_links(body)
    counters = click_counters(anchor.attr("href") or "" for anchor, _ in links if is_good)
    for anchor, texts in links:
        if link := check_link("".join(texts), anchor.attr("href") or "", counters):
            deceptive[link] = None
            mark = Element("span", {"style": _WARNING_STYLE})
            mark.set_text(warning(link.target_host))
            anchor.insert_after(mark)

    resources = Resources(parsed.inline_images, load_remote=load_remote)
    for style in tree.select("style"):
        # Rewriting must not join two pieces into an end tag.
        style.set_text(resources.css(style.text).replace("</", "<\\/"))

    def allowed(tag: str, name: str, value: str) -> str | None:
        if name in ("src", "background"):
            return resources.source(value)
        if name == "href":
            return value if value.strip().lower().startswith(_LINK_SCHEMES) else None
        return resources.css(value) if name == "style" else value

    head_styles = "".join(style.html for style in head.select("style")) if head else ""
    content = nh3.clean(
        head_styles + body.inner_html,
        tags=_TAGS,
        clean_content_tags={"script"},
        attributes=_ATTRIBUTES,
        attribute_filter=allowed,
        url_schemes={"http", "https", "mailto", "tel", "cid", "data"},
        set_tag_attribute_values={"a": {"target": "_blank"}},
        link_rel="noopener noreferrer",
    )
    # nh3 cleans fragments, which have no body to carry the page's colours.
    colours = "".join(
        f' {name}="{escape(value)}"'
        for name in _BODY_ATTRIBUTES
        if (value := allowed("body", name, body.attr(name) or ""))
    )
    document = f"{_HEAD}<body{colours}>{content}</body></html>"
    return SafeHtml(document, _policy(load_remote), resources.names_remote, tuple(deceptive))


def _policy(load_remote: bool) -> str:
    remote = " http: https:" if load_remote else ""
    return (
        f"default-src 'none'; img-src data:{remote}; style-src 'unsafe-inline'{remote}; "
        f"font-src data:{remote}; base-uri 'none'; form-action 'none'; frame-ancestors 'self'; "
        f"sandbox {SANDBOX}"
    )


def _measured_links(body: Element) -> list[tuple[Element, list[str]]]:
    """Each link with its text, from one walk that also holds the tree to the limits.

    The tree can be far larger than its source, as a parser repeats unclosed tags in every paragraph.
    """
    links: list[tuple[Element, list[str]]] = []
    tags = characters = 0
    waiting: list[tuple[object, int, list[str] | None]] = [(body, 0, None)]
    while waiting:
        node, depth, texts = waiting.pop()
        if isinstance(node, Text) and texts is not None:
            texts.append(node.text)
        elif isinstance(node, Element):
            tags += 1
            characters += sum(len(name) + len(node.attr(name) or "") for name in node.attrs)
            if depth > MAX_DEPTH or tags > MAX_TAGS or characters > MAX_CHARACTERS:
                raise OverLimit.of(Refusal.HTML_TOO_COMPLEX)
            if node.tag == "a":
                texts = []
                links.append((node, texts))
            if node.tag != "style":
                waiting.extend((child, depth + 1, texts) for child in reversed(list(node.children)))
    return links
