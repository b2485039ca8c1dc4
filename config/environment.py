"""Reading environment variables. One that is empty counts as unset."""

import os
import re
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

LOOPBACK = ("localhost", "127.0.0.1", "::1")
_SWITCH = dict.fromkeys(("1", "true", "yes", "on"), True) | dict.fromkeys(("0", "false", "no", "off"), False)


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def names(name: str) -> list[str]:
    return text(name).replace(",", " ").split()


def number(name: str, default: int) -> int:
    value = text(name, str(default))
    if not value.isdecimal():
        raise ImproperlyConfigured(f"{name} must be a whole number, not {value!r}.")
    return int(value)


def switch(name: str) -> bool:
    value = text(name, "off").lower()
    if value not in _SWITCH:
        raise ImproperlyConfigured(f"{name} must be on or off, not {value!r}.")
    return _SWITCH[value]


def choice(name: str, default: str, *others: str) -> str:
    value = text(name, default).upper()
    if value not in (default, *others):
        raise ImproperlyConfigured(f"{name} must be one of {', '.join([default, *others])}, not {value!r}.")
    return value


def networks(name: str) -> list[IPv4Network | IPv6Network]:
    try:
        return [ip_network(entry, strict=False) for entry in names(name)]
    except ValueError as error:
        raise ImproperlyConfigured(f"{name} must list networks such as 192.168.1.0/24: {error}.") from None


def existing_file(name: str) -> str:
    path = text(name)
    if path and not Path(path).is_file():
        raise ImproperlyConfigured(f"{name} names {path}, which is not a file.")
    return path


def server_address(name: str) -> str:
    address = text(name)
    has_port = re.fullmatch(r"(?:(?:[\w.-]+|\[[\w:.]+\]):)?(\d{1,5})", address)
    if address and not address.startswith("/") and not (has_port and 0 < int(has_port[1]) < 65536):
        raise ImproperlyConfigured(f"{name} must be HOST:PORT or a socket's full path, not {address!r}.")
    return address


def secure_url(name: str, default: str = "") -> str:
    url = text(name, default)
    parts = urlsplit(url)
    is_local = parts.scheme == "http" and parts.hostname in LOOPBACK
    if not (is_local or (parts.scheme == "https" and parts.hostname)):
        raise ImproperlyConfigured(f"{name} must begin with https://, unless it is on loopback.")
    return url


def site_url(name: str) -> str:
    return _origin(name, text(name))


def origins(name: str) -> list[str]:
    return [_origin(name, url) for url in names(name)]


def _origin(name: str, url: str) -> str:
    url = url.lower().removesuffix("/")
    if url and not re.fullmatch(r"https?://[^/\s]+", url):
        raise ImproperlyConfigured(f"{name} must look like https://mail.example.com, with no path.")
    return url
