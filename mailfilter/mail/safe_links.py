"""Undoes Microsoft's Safe Links, which sends every link of a message through its own host."""

import re
from urllib.parse import unquote

# Only this host is known to lead where its parameter says. Anyone else's could lead anywhere.
_HOST = ".safelinks.protection.outlook.com"
_WRAPPED = re.compile(
    rf"""https://[a-z0-9-]{{1,63}}{re.escape(_HOST)}/[\w/-]{{0,60}}\?([^\s"'<>\x80-\U0010ffff]*)""",
    re.I | re.A,
)
_TARGET = re.compile(r"(?:^|&|&amp;)url=([^&#]*)", re.I)
_MAX_WRAPPINGS = 3  # a forwarded link is wrapped again


def unwrap_links(text: str) -> str:
    """The text, with each wrapped link replaced by the one that the sender wrote."""
    for _ in range(_MAX_WRAPPINGS):
        if _HOST not in text:
            break
        text = _WRAPPED.sub(_target, text)
    return text


def _target(link: re.Match[str]) -> str:
    targets = _TARGET.findall(link[1])
    target = unquote(targets[0]) if len(targets) == 1 else ""
    return target if target.lower().startswith(("http://", "https://")) else link[0]
