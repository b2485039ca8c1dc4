"""Tokens from the HTML's tags and from the links."""

import re
from itertools import islice

from ..links import unwrap_links
from ..parsed import Markup
from .names import TokenSource, spell

_MAX_SOURCE_LENGTH = 100_000
_MAX_TAGS = 60
_MAX_ATTRIBUTES = 150
_MAX_LINKS = 50
_MAX_LINK_WORDS = 150

_TAG_NAME = re.compile(r"[a-z][a-z0-9]{0,15}(?![a-z0-9])")
_SHORT_ATTRIBUTE = re.compile(r"[a-z\-]{2,20}:[\w#%+\-]{1,20}", re.ASCII)
_LINK = re.compile(r"://([\w.\-@%:]{1,200})([^\s\"'<>]{0,200})")
_PATH_WORD = re.compile(r"\b[a-z]{3,20}\b")


def markup_tokens(markup: Markup) -> list[str]:
    if not markup.tags:
        return []
    names = dict.fromkeys(found[0] for found in map(_TAG_NAME.match, markup.tags) if found)
    attributes = dict.fromkeys(f"{name}:{value}".lower() for name, value in markup.attributes)
    short = filter(_SHORT_ATTRIBUTE.fullmatch, attributes)
    return [
        *spell(TokenSource.HTML_TAG, islice(names, _MAX_TAGS)),
        *spell(
            TokenSource.HTML_ATTRIBUTE,
            islice(short, _MAX_ATTRIBUTES),
        ),
        *link_tokens(" ".join(markup.addresses).lower()),
    ]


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
