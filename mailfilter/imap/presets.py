"""The IMAP servers of the large providers, known by the domain of an address. All take TLS on port 993."""

import re
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Preset:
    key: str
    host: str
    domains: str
    """A regular expression."""


_COUNTRY = r"(com|[a-z]{2}|com?\.[a-z]{2})"
_PRESETS = [
    Preset("google", "imap.gmail.com", r"(gmail|googlemail)\.com"),
    Preset(
        "microsoft",
        "outlook.office365.com",
        rf"(outlook|hotmail|live)\.{_COUNTRY}|msn\.com|[\w-]+\.onmicrosoft\.com",
    ),
    Preset("icloud", "imap.mail.me.com", r"(icloud|me|mac)\.com"),
    Preset("yahoo_japan", "imap.mail.yahoo.co.jp", r"yahoo\.co\.jp|ymail\.ne\.jp"),
    Preset("yahoo", "imap.mail.yahoo.com", rf"yahoo\.{_COUNTRY}|(ymail|rocketmail)\.com"),
    Preset("fastmail", "imap.fastmail.com", r"fastmail\.(com|fm|jp|net|org|co\.uk|com\.au)"),
]


def preset_for(address: str) -> Preset | None:
    _name, at, domain = address.lower().rpartition("@")
    return next((preset for preset in _PRESETS if at and re.fullmatch(preset.domains, domain)), None)
