"""The ways to leave a list that a message's header names (RFC 2369, section 3.2, and RFC 8058)."""

import re
from urllib.parse import urlsplit

from .parsed import ParsedMessage

FIELDS = ("list-unsubscribe", "list-unsubscribe-post")
ONE_CLICK = "List-Unsubscribe=One-Click"
LONGEST_ADDRESS = 4000

_BRACKETED = re.compile(r"<([^<>]*)>")
# A browser and a library may find different hosts around a backslash or a user's name.
_URL = re.compile(r"https?://[a-z0-9_.:\[\]-]+(?:[/?#][!-\[\]-~]*)?", re.I | re.A)
_MAILTO = re.compile(r"mailto:([\w.+=%~!$*'/-]+@[a-z0-9.-]+)(?:\?([!-~]*))?", re.I | re.A)


def web_address(parsed: ParsedMessage) -> str:
    """The first that is HTTPS, or else the first that is HTTP. Empty if there is none."""
    urls = [one for one in _addresses(parsed) if _URL.fullmatch(one) and host_of(one)]
    return min(urls, key=lambda url: not _is_https(url), default="")


def mail_address(parsed: ParsedMessage) -> str:
    """A `mailto:` with one recipient, a subject and a body. A stranger may not add a copy or a file."""
    for found in filter(None, map(_MAILTO.fullmatch, _addresses(parsed))):
        kept = [one for one in (found[2] or "").split("&") if one.lower().startswith(("subject=", "body="))]
        return f"mailto:{found[1]}?{'&'.join(kept)}".removesuffix("?")
    return ""


def asks_for_one_click(parsed: ParsedMessage) -> bool:
    """Each field must stand once: a signature covers the last of its name, and anyone can add another."""
    addresses, posts = (parsed.fields.get(field, ()) for field in FIELDS)
    is_asked = [post.strip().lower() for post in posts] == [ONE_CLICK.lower()]
    return is_asked and len(addresses) == 1 and _is_https(web_address(parsed))


def host_of(url: str) -> str:
    """Empty if the host or the port is malformed."""
    try:
        parts = urlsplit(url)
        return "" if parts.port == 0 else parts.hostname or ""
    except ValueError:
        return ""


def _is_https(url: str) -> bool:
    return url.lower().startswith("https:")


def _addresses(parsed: ParsedMessage) -> list[str]:
    field = parsed.header(FIELDS[0])[: 4 * LONGEST_ADDRESS]
    # White space inside the brackets comes from folding.
    found = ("".join(one.split()) for one in _BRACKETED.findall(field))
    return [one for one in found if len(one) <= LONGEST_ADDRESS]
