"""A signed-in IMAP session over verified TLS, or a failure that names its cause."""

import re
import socket
import ssl
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from imapclient import IMAPClient, SocketTimeout
from imapclient.exceptions import CapabilityError, IMAPClientAbortError, IMAPClientError, LoginError

from .addresses import permitted_addresses
from .errors import Cause, ImapFailure
from .networks import Network
from .refusals import raise_if_throttled, refusal

CONNECT_SECONDS = 10
_ADDRESSES_TRIED = 3
# Microsoft's servers take nothing but OAuth2.
_OAUTH_ONLY_DOMAINS = ("office365.com", "outlook.com", "hotmail.com", "live.com", "office.com")


@dataclass(frozen=True, slots=True)
class Login:
    host: str
    port: int
    uses_starttls: bool
    username: str
    password: str = field(repr=False)
    allowed_networks: Sequence[Network] = ()
    ca_file: str = ""
    """Trusted beside the system's authorities."""
    is_token: bool = False
    """The password is an OAuth2 access token."""


class _NamedContext(ssl.SSLContext):
    """Checks the certificate against the host's name, though the connection is made to its address."""

    host: str

    def wrap_socket(self, sock: socket.socket, *args: Any, **kwargs: Any) -> ssl.SSLSocket:
        return super().wrap_socket(sock, server_hostname=self.host)


@contextmanager
def session(login: Login, read_seconds: float = 60) -> Iterator[IMAPClient]:
    """Whatever goes wrong with the server, here or in the body, is raised as `ImapFailure`."""
    needs_token = f".{login.host.lower()}".endswith(tuple(f".{domain}" for domain in _OAUTH_ONLY_DOMAINS))
    if needs_token and not login.is_token:
        raise ImapFailure(Cause.OAUTH)
    with _failures_named(otherwise=Cause.UNREACHABLE):
        client = _connect(login, read_seconds)
    try:
        with _failures_named(otherwise=Cause.DROPPED):
            if login.uses_starttls:
                _start_tls(client, login)
            _stop_when_throttled(client, login)
            _sign_in(client, login)
            _introduce(client)
            client.normalise_times = False
            yield client
            # Never CLOSE, which would destroy mail that another program has marked as deleted.
            client.logout()
    finally:
        with suppress(OSError):
            client.shutdown()


def _connect(login: Login, read_seconds: float) -> IMAPClient:
    def connect_to(address: str) -> IMAPClient:
        timeout = SocketTimeout(CONNECT_SECONDS, read_seconds)
        return IMAPClient(
            address, login.port, ssl=not login.uses_starttls, ssl_context=_context(login), timeout=timeout
        )

    *others, last = permitted_addresses(login.host, login.allowed_networks)[:_ADDRESSES_TRIED]
    for address in others:
        try:
            return connect_to(address)
        except ssl.SSLError:
            raise
        except OSError:
            continue
    return connect_to(last)


def _context(login: Login) -> ssl.SSLContext:
    return _shared_context(login.host, login.ca_file)


# Loading the authorities takes a megabyte, which every session would hold.
@lru_cache(maxsize=64)
def _shared_context(host: str, ca_file: str) -> ssl.SSLContext:
    context = _NamedContext(ssl.PROTOCOL_TLS_CLIENT)
    context.host = host
    context.load_default_certs()
    if ca_file:
        context.load_verify_locations(ca_file)
    return context


def _start_tls(client: IMAPClient, login: Login) -> None:
    try:
        client.starttls(_context(login))
    except CapabilityError:
        raise ImapFailure(Cause.TLS) from None


def _sign_in(client: IMAPClient, login: Login) -> None:
    try:
        if login.is_token:
            _send_token(client, login)
        else:
            _send_password(client, login)
    except LoginError as error:
        # IMAPClient wraps imaplib's error, which holds the reply. A lost connection comes the same way.
        original = error.__context__ or error
        refused = Cause.TOKEN if login.is_token else Cause.PASSWORD
        untagged = client._imap.untagged_responses
        notices = [_text(line) for kind in ("OK", "NO", "BYE") for line in untagged.get(kind, [])]
        if isinstance(original, IMAPClientAbortError):
            farewell = _text(untagged.get("BYE", [""])[-1])
            raise refusal(farewell, notices, login.password, Cause.DROPPED) from None
        raise refusal(_text(original.args[0]), notices, login.password, refused) from None


def _send_token(client: IMAPClient, login: Login) -> None:
    # A refusal comes as a second challenge, which wants an empty answer before the server says NO.
    answers = iter([f"user={login.username}\1auth=Bearer {login.password}\1\1"])
    client.sasl_login("XOAUTH2", lambda _challenge: next(answers, ""))


def _send_password(client: IMAPClient, login: Login) -> None:
    offered = set(client.capabilities())
    credentials = login.username + login.password
    is_plain_text = (
        credentials.isascii() and credentials.isprintable() and not set(login.username) & set(' "\\(){%*')
    )
    if is_plain_text and b"LOGINDISABLED" not in offered:
        # First choice, as iCloud may refuse the AUTHENTICATE that it offers.
        client.login(login.username, login.password)
    elif b"AUTH=PLAIN" in offered:
        # It carries any character, where LOGIN takes only ASCII.
        client.plain_login(login.username, login.password)
    elif b"LOGINDISABLED" in offered:
        raise ImapFailure(Cause.OAUTH if offered & {b"AUTH=XOAUTH2", b"AUTH=OAUTHBEARER"} else Cause.SERVER)
    else:
        raise ImapFailure(Cause.PASSWORD)


def _stop_when_throttled(client: IMAPClient, login: Login) -> None:
    """At any command, so that no folder or message takes the blame and no more is asked."""
    complete = client._imap._command_complete

    def complete_or_stop(name: str, tag: bytes) -> tuple[str, list[bytes]]:
        try:
            result, lines = complete(name, tag)
        except IMAPClientError as error:
            # imaplib wraps a BAD or a BYE in words of its own.
            reply = re.sub(r"^command: \w+ => |^.*?BAD \[b?['\"]|['\"]\]$", "", str(error))
            raise_if_throttled(reply, login.password)
            raise
        if result != "OK":
            raise_if_throttled(_text(lines[-1]), login.password)
        return result, lines

    client._imap._command_complete = complete_or_stop


def _introduce(client: IMAPClient) -> None:
    """163.com opens no folder for a client that has not named itself (RFC 2971)."""
    if client.has_capability("ID"):
        # If the connection is lost, the next command says so.
        with suppress(IMAPClientError):
            client.id_({"name": "mailfilter"})


def _text(line: object) -> str:
    return line.decode(errors="replace") if isinstance(line, bytes) else str(line)


@contextmanager
def _failures_named(otherwise: Cause) -> Iterator[None]:
    try:
        yield
    except ssl.SSLCertVerificationError:
        raise ImapFailure(Cause.CERTIFICATE) from None
    except ssl.SSLError:
        raise ImapFailure(Cause.TLS if otherwise is Cause.UNREACHABLE else otherwise) from None
    except (OSError, IMAPClientAbortError):
        raise ImapFailure(otherwise) from None
    except IMAPClientError:
        raise ImapFailure(Cause.SERVER) from None
