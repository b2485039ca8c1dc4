"""Believes the one proxy's headers, however its address is written."""

from collections.abc import Iterable
from ipaddress import IPv6Address
from typing import cast
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from waitress.proxy_headers import proxy_headers_middleware

PROXY_HEADERS = {"x-forwarded-for", "x-forwarded-proto"}


def behind_proxy(application: WSGIApplication, address: str) -> WSGIApplication:
    """With no address, every request loses its proxy headers."""
    believing = proxy_headers_middleware(application, _plain(address) or None, 1, PROXY_HEADERS)

    def respond(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        environ["REMOTE_ADDR"] = _plain(environ["REMOTE_ADDR"])
        return cast(Iterable[bytes], believing(environ, start_response))

    return respond


def _plain(address: str) -> str:
    """An IPv6 socket shows an IPv4 peer as `::ffff:127.0.0.1`, and waitress compares addresses as text."""
    try:
        parsed = IPv6Address(address)
    except ValueError:
        return address
    return str(parsed.ipv4_mapped or parsed)
