"""Tokens from the HTML's tags and from the links. Patterns read them, so nesting costs nothing."""

import re

from ..safe_links import unwrap_links
from .names import TokenSource, spell

_MAX_SOURCE_LENGTH = 100_000
_MAX_TAGS = 60
_MAX_ATTRIBUTES = 150
_MAX_LINKS = 50
_MAX_LINK_WORDS = 150

_UNSEEN = re.compile(r"<(?:!--.*?(?:-->|\Z)|style\b.*?(?:</style|\Z))", re.DOTALL)
_PADDING = re.compile(r"\s{20,}")
_TAG = re.compile(r"<([a-z][a-z0-9]{0,15}(?![a-z0-9])[^<>]*)")
_TAG_NAME = re.compile(r"<([a-z0-9]+)")
_SHORT_ATTRIBUTE = re.compile(
    r"""\s([a-z\-]{2,20})=["']?([\w#%+\-]{1,20})(?=["']|\s+(?:[a-z\-]+=|[</]|$))""", re.ASCII
)
_LINK = re.compile(r"://([\w.\-@%:]{1,200})([^\s\"'<>]{0,200})")
_PATH_WORD = re.compile(r"\b[a-z]{3,20}\b")


def visible_markup(html: str) -> str:
    """The start of the HTML in lower case, less the comments and styles that could pad a long one."""
    markup = html.lower()
    if len(markup) > _MAX_SOURCE_LENGTH:
        markup = _PADDING.sub(" ", _UNSEEN.sub("", markup))
    return markup[:_MAX_SOURCE_LENGTH]


def tag_tokens(markup: str) -> list[str]:
    tags = "<" + " <".join(dict.fromkeys(_TAG.findall(markup))) + " "
    names = list(dict.fromkeys(_TAG_NAME.findall(tags)))[:_MAX_TAGS]
    attributes = list(dict.fromkeys(_SHORT_ATTRIBUTE.findall(tags)))[:_MAX_ATTRIBUTES]
    return spell(TokenSource.HTML_TAG, names) + spell(TokenSource.HTML_ATTRIBUTE, map(":".join, attributes))


def link_tokens(source: str) -> list[str]:
    """Each link's host, the domains above it and the words of its path."""
    first = source.find("://")
    if first < 0:
        return []
    source = unwrap_links(source[max(first - len("https"), 0) : first + _MAX_SOURCE_LENGTH])
    links = list(dict.fromkeys(_LINK.findall(source)))[:_MAX_LINKS]
    found: list[str] = []
    for authority in dict.fromkeys(authority for authority, _ in links):
        host = authority.rpartition("@")[2].partition(":")[0].strip(".").lower()
        if host:
            found += (host, ".".join(host.split(".")[-2:]))
    found += ["/" + word for word in _PATH_WORD.findall(" ".join(path for _, path in links).lower())]
    return spell(TokenSource.LINK, list(dict.fromkeys(found))[:_MAX_LINK_WORDS])
