"""The request that unsubscribes (RFC 8058, section 3.2), to an address that a stranger chose."""

import socket
import ssl
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from enum import Enum, auto
from http.client import HTTPException, HTTPSConnection
from urllib.parse import urlsplit, urlunsplit

from mailfilter.imap.networks import Network, NotPermitted, resolve
from mailfilter.mail.unsubscribe import ONE_CLICK

SECONDS = 10.0
_ADDRESSES_TRIED = 3
_HEADERS = {"Content-Type": "application/x-www-form-urlencoded", "User-Agent": "mailfilter"}


class Answer(Enum):
    ACCEPTED = auto()
    REDIRECTED = auto()
    DECLINED = auto()
    PRIVATE_ADDRESS = auto()
    BAD_CERTIFICATE = auto()
    NONE = auto()


def post(url: str, allowed: Sequence[Network] = ()) -> Answer:
    """It sends no cookie, follows no redirect and reads no body. `http.client` bounds the reply's header."""
    parts = urlsplit(url)
    host, port = parts.hostname or "", parts.port or 443
    try:
        addresses = resolve(host, allowed)[:_ADDRESSES_TRIED]
        context, deadline = ssl.create_default_context(), time.monotonic() + SECONDS
        with (
            _connect(addresses, port) as plain,
            _cut_at(deadline, plain),
            closing(HTTPSConnection(host, port, context=context)) as connection,
        ):
            # Given a socket, it does not look the name up again.
            connection.sock = context.wrap_socket(plain, server_hostname=host)
            target = urlunsplit(("", "", "", parts.query, ""))
            connection.request("POST", (parts.path or "/") + target, ONE_CLICK, _HEADERS)
            with connection.getresponse() as response:
                return {2: Answer.ACCEPTED, 3: Answer.REDIRECTED}.get(response.status // 100, Answer.DECLINED)
    except NotPermitted:
        return Answer.PRIVATE_ADDRESS
    except ssl.SSLCertVerificationError:
        return Answer.BAD_CERTIFICATE
    except (OSError, HTTPException, ValueError):
        return Answer.NONE


def _connect(addresses: Sequence[str], port: int) -> socket.socket:
    for address in addresses:
        with suppress(OSError):
            connected = socket.create_connection((address, port), SECONDS / len(addresses))
            connected.settimeout(SECONDS)
            return connected
    raise ConnectionError


@contextmanager
def _cut_at(deadline: float, connected: socket.socket) -> Iterator[None]:
    """A socket's timeout is for each read, and would let a server drip its reply for ever."""

    def cut() -> None:
        with suppress(OSError):
            twin.shutdown(socket.SHUT_RDWR)

    # TLS takes the socket over, so it is cut through a duplicate.
    with connected.dup() as twin:
        timer = threading.Timer(deadline - time.monotonic(), cut)
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            timer.join()
